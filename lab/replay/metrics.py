"""Adds up batches into the figures of a summary. Of each job it keeps only the waits, for the percentiles."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from lab.kernel.audit.state import JobState
from lab.kernel.events import Reason
from lab.model.closeness import distance, rank_correlation
from lab.model.metrics import METRICS
from lab.model.units import HOUR, MILLI, MINUTE, SECOND
from lab.replay.arrays import Array
from lab.replay.driver import Replayed
from lab.replay.unpack import words_of
from lab.replay.violations import AUDITED, GUARANTEE_KEPT


def paired_waits(outcomes: pl.DataFrame) -> dict[int, Array]:
    """Each queue's recorded and simulated waits. A job that never starts waits until the run ends."""
    pairs = outcomes.lazy().drop_nulls(["recorded_start", "wait"])
    waits = pairs.select(
        "queue",
        recorded=(pl.col("recorded_start") - pl.col("submit")).clip(0),
        simulated=(pl.col("start") - pl.col("submit")).fill_null(pl.col("wait")),
    )
    queues = waits.collect().partition_by("queue", as_dict=True, include_key=False)
    return {queue: each.to_numpy() for (queue,), each in queues.items()}


def closeness(by_queue: Mapping[str, Sequence[Array]]) -> dict[str, Any] | None:
    queues = {name: np.concatenate(pieces) for name, pieces in by_queue.items() if pieces}
    if not queues:
        return None
    whole = np.concatenate(list(queues.values()))
    return _compared(whole) | {"queues": {name: _compared(pairs) for name, pairs in queues.items()}}


def _compared(pairs: Array) -> dict[str, Any]:
    recorded, simulated = pairs.T
    errors = np.abs(simulated - recorded)
    return {
        "jobs": len(pairs),
        "recorded": _spread(recorded),
        "simulated": _spread(simulated),
        "error_mean": _mean(errors),
        "error_p50": float(np.median(errors)) / SECOND,
        "within_a_minute": float((errors <= MINUTE).mean()),
        "distance": distance(recorded, simulated),
        "rank_correlation": rank_correlation(recorded, simulated),
    }


def _spread(waits: Array) -> dict[str, float]:
    median, high = (np.percentile(waits, (50, 95)) / SECOND).tolist()
    return {"wait_mean": _mean(waits), "wait_p50": median, "wait_p95": high}


def _mean(times: Array) -> float:
    return float(times.sum(dtype=np.float64)) / len(times) / SECOND


PERCENTILES = (50, 95, 99)
EXAMPLES = 3
JCT = pl.when(pl.col("job_state") == int(JobState.FINISHED)).then(pl.col("end") - pl.col("submit"))
SLOWDOWN = (JCT / pl.col("duration").clip(MINUTE)).clip(1)
_GPU_HOUR = MILLI * HOUR


@dataclass(frozen=True)
class Tally:
    """One batch, added up by the name of the queue."""

    sums: pl.DataFrame
    waits: dict[str, Array]
    paired_waits: dict[str, Array]
    cluster: dict[str, Any]
    rejections: Counter[str]
    violations: Counter[str]
    examples: pl.DataFrame
    applicable: frozenset[str]
    unchecked: frozenset[str]
    lacks_end_times: bool


NEED_END_TIMES = [name for name, metric in METRICS.items() if metric.needs_end_times]


def known_outcomes(replayed: Replayed) -> pl.DataFrame:
    """Without end times, a pending job's wait says only when the replay stopped. So no job has a wait or an end."""
    unknown = ("wait", "end") if replayed.trace.notes.lacks_end_times else ()
    return replayed.outcomes.with_columns(pl.lit(None, pl.Int64).alias(name) for name in unknown)


def tally(replayed: Replayed) -> Tally:
    names = replayed.trace.queues["name"]
    distinct = names.unique(maintain_order=True)
    codes = names.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
    outcomes = known_outcomes(replayed).with_columns(queue=codes.gather(replayed.outcomes["queue"]))
    held = replayed.queue_tallies.with_columns(queue=codes).group_by("queue").agg(pl.all().implode().list.sum())
    sums = _sums(outcomes).join(held, "queue", "left").sort("queue")
    waits = outcomes.lazy().drop_nulls("wait").group_by("queue").agg("wait").collect()
    reasons = outcomes["reason"].filter(outcomes["job_state"] == int(JobState.REJECTED)).value_counts().sort("reason")
    traces = replayed.trace_tallies
    return Tally(
        sums=sums.with_columns(queue=distinct.gather(sums["queue"])),
        waits={distinct[queue]: each.to_numpy() for queue, each in zip(waits["queue"], waits["wait"], strict=True)},
        paired_waits={distinct[queue]: pairs for queue, pairs in paired_waits(outcomes).items()},
        cluster={
            "traces": traces.height,
            "makespan": traces["makespan"].max(),
            **{name: traces[name].to_numpy().sum() for name in ("available", "free", "fragmented")},
            "guarantees_judged": traces["guarantees_judged"].any(),
        },
        rejections=Counter({words_of(Reason)[reason]: count for reason, count in reasons.iter_rows()}),
        violations=Counter(dict(replayed.violations["invariant"].value_counts().iter_rows())),
        examples=_first_of_each(replayed.violations),
        applicable=frozenset(replayed.applicable),
        unchecked=frozenset(replayed.unchecked),
        lacks_end_times=replayed.trace.notes.lacks_end_times,
    )


def _first_of_each(violations: pl.DataFrame) -> pl.DataFrame:
    return violations.filter(pl.int_range(pl.len()).over("invariant") < EXAMPLES)


def _sums(outcomes: pl.DataFrame) -> pl.DataFrame:
    """Sums are of whole numbers, so that the order of adding cannot change a digit."""
    job_state = pl.col("job_state")
    return (
        outcomes.lazy()
        .group_by("queue")
        .agg(
            *(
                (job_state == int(each)).sum().cast(pl.Int64).alias(word)
                for each, word in zip(JobState, words_of(JobState), strict=True)
            ),
            jobs=pl.len().cast(pl.Int64),
            never_started=(pl.col("start").is_null() & (job_state != int(JobState.REJECTED))).sum().cast(pl.Int64),
            preemptions=pl.col("preemptions").cast(pl.Int64).sum(),
            jct=JCT.cast(pl.Int128).sum().cast(pl.Float64),
            slowdown=(SLOWDOWN * 2**30).cast(pl.Int128).sum().cast(pl.Float64) / 2**30,
            slowdowns=SLOWDOWN.count().cast(pl.Int64),  # a job without a duration can finish too, and has none
        )
        .collect()
    )


def summarise(tallies: list[Tally]) -> dict[str, Any]:
    queues: dict[str, Counter[str]] = {}
    for row in (row for each in tallies for row in each.sums.iter_rows(named=True)):
        queues.setdefault(row.pop("queue"), Counter()).update(row)
    whole: Counter[str] = Counter()
    waits: dict[str, list[Array]] = {name: [] for name in queues}
    for sums in queues.values():
        whole.update(sums)
    for name, pieces in (item for each in tallies for item in each.waits.items()):
        waits[name].append(pieces)
    pairs = {name: [each.paired_waits[name] for each in tallies if name in each.paired_waits] for name in queues}
    by_queue = {name: _counts(sums) | _figures(sums, waits[name]) | _caps(sums) for name, sums in queues.items()}
    cluster = {
        name: sum(each.cluster[name] for each in tallies) for name in ("traces", "available", "free", "fragmented")
    }
    metrics = _figures(whole, [piece for pieces in waits.values() for piece in pieces]) | {
        "makespan": max(each.cluster["makespan"] for each in tallies) / SECOND,
        "gpu_utilization": _ratio(whole["held"], cluster["available"]),
        "gpu_fragmentation": _ratio(cluster["fragmented"], cluster["free"]) or (0.0 if cluster["available"] else None),
        "fairness": _jain([each["slowdown_mean"] for each in by_queue.values() if each["slowdown_mean"]]),
    }
    if lacks_end_times := any(each.lacks_end_times for each in tallies):
        for figures in (metrics, *by_queue.values()):
            figures |= dict.fromkeys(figures.keys() & {*NEED_END_TIMES, *_caps(whole)})
    return {
        "traces": cluster["traces"],
        **_counts(whole),
        "outcomes": {word: whole[word] for word in words_of(JobState)},
        "rejections": dict(sum((each.rejections for each in tallies), Counter())),
        "metrics": metrics,
        "queues": by_queue,
        "recorded_waits": closeness(pairs),
        "lacks_end_times": lacks_end_times,
        **_violations(tallies),
    }


def _counts(sums: Counter[str]) -> dict[str, Any]:
    return {"jobs": sums["jobs"], "finished": sums["finished"]}


def _caps(sums: Counter[str]) -> dict[str, Any]:
    return {
        "at_capability": sums["capped"] / SECOND,
        "idle_gpus_at_capability": _ratio(sums["free_while_capped"] / MILLI, sums["capped"]),
    }


def _figures(sums: Counter[str], pieces: list[Array]) -> dict[str, Any]:
    waits = np.concatenate(pieces) if pieces else np.zeros(0)
    mean = _ratio(waits.sum(dtype=np.float64) / SECOND, len(waits))
    percentiles = (
        (np.percentile(waits, PERCENTILES, overwrite_input=True) / SECOND).tolist() if len(waits) else [None] * 3
    )
    return {
        "wait_mean": mean,
        **{f"wait_p{rank}": value for rank, value in zip(PERCENTILES, percentiles, strict=True)},
        "jct_mean": _ratio(sums["jct"] / SECOND, sums["finished"]),
        "slowdown_mean": _ratio(sums["slowdown"], sums["slowdowns"]),
        "gpu_hours": sums["held"] / _GPU_HOUR,
        "lost_gpu_hours": sums["lost"] / _GPU_HOUR,
        **{name: sums[name] for name in ("preemptions", "never_started", "rejected")},
    }


def _violations(tallies: list[Tally]) -> dict[str, Any]:
    counts = sum((each.violations for each in tallies), Counter[str]())
    judged = any(each.cluster["guarantees_judged"] for each in tallies)
    unchecked = [name for name in AUDITED if any(name in each.unchecked for each in tallies)]
    applicable = {name for each in tallies for name in each.applicable}
    checked = [name for name in applicable if name not in unchecked and (judged or name != GUARANTEE_KEPT)]
    return {
        "violations": {name: counts[name] for name in AUDITED if name in checked or counts[name]},
        "unchecked": unchecked,
        "first_violations": _first_of_each(pl.concat(each.examples for each in tallies)).to_dicts(),
    }


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _jain(values: list[float]) -> float | None:
    return _ratio(sum(values) ** 2, len(values) * sum(value**2 for value in values))
