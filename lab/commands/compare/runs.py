"""What is kept of each run, and how a variant differs from its baseline: overall, by queue and by job size."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist, fmean
from typing import Any

import numpy as np
import polars as pl

from lab.commands.harms import job_figures
from lab.commands.summary import Done
from lab.model.comparison import Profile
from lab.model.metrics import METRICS, Metric, is_same
from lab.model.policy import Policy
from lab.model.slo import SIZES
from lab.model.units import SECOND
from lab.replay.driver import Replayed
from lab.replay.profile import profile
from lab.replay.samples import after_warmup, by_group, by_trace
from lab.report.conclusion import conclusion

WAIT_MARKS = np.append(0, 10 ** (np.arange(0, 12 * 11 + 1) / 12))
"""Seconds, twelve to a decade, at which the distribution of waits is read."""
_AVERAGED = ("jobs", "finished", "outcomes", "metrics", "queues")


@dataclass(frozen=True)
class Measured:
    """One batch."""

    done: Done
    jobs: pl.DataFrame
    traces: pl.DataFrame | None
    profile: Profile | None


def measure(replayed: Replayed, policy: Policy, warmup: int, with_traces: bool, with_profile: bool) -> Measured:
    counted = after_warmup(replayed, warmup)
    return Measured(
        Done.of(counted),
        job_figures(counted),
        by_trace(counted) if with_traces else None,
        profile(replayed, policy, warmup) if with_profile and not replayed.trace.notes.lacks_end_times else None,
    )


@dataclass
class Runs:
    """The runs of one variant, one for each seed."""

    name: str
    baseline: "Runs | None" = None
    summaries: list[dict[str, Any]] = field(default_factory=list)
    harms: dict[str, Any] | None = None
    profile: Profile | None = None
    _groups: list[pl.DataFrame] = field(default_factory=list)
    _samples: list[pl.DataFrame] = field(default_factory=list)
    _group_samples: list[pl.DataFrame] = field(default_factory=list)
    _longer: list[Any] = field(default_factory=list)

    def add(self, summary: dict[str, Any], batches: Sequence[Measured]) -> pl.DataFrame:
        """Adds one seed's run. Returns its jobs, which are not kept here."""
        jobs = pl.concat((each.jobs for each in batches), how="vertical_relaxed")
        self.summaries.append(summary)
        self.profile = self.profile or batches[0].profile
        self._groups.append(_by_group(jobs))
        traces = [each.traces for each in batches if each.traces is not None]
        if summary["traces"] > 1 and traces:
            self._samples.append(pl.concat(traces).rename({"trace": "sample"}))
            self._group_samples.append(_by_group(jobs, "trace").rename({"trace": "sample"}))
        else:
            figures = pl.DataFrame([summary["metrics"]], dict.fromkeys(summary["metrics"], pl.Float64))
            self._samples.append(figures.with_columns(sample=len(self.summaries)))
            self._group_samples.append(self._groups[-1].with_columns(sample=len(self.summaries)))
        waits = jobs["wait"].drop_nulls().sort().to_numpy()
        if len(waits):
            self._longer.append(1 - np.searchsorted(waits, WAIT_MARKS * SECOND, "right") / len(waits))
        return jobs

    @property
    def summary(self) -> dict[str, Any]:
        """Figures are means over the seeds. Violations add up, so that none is averaged away."""
        all_of, first = self.summaries, self.summaries[0]
        names = dict.fromkeys(name for each in all_of for name in each["violations"])
        examples: dict[str, list[dict[str, Any]]] = {}
        for each in all_of:
            for name in {one["invariant"] for one in each["first_violations"]} - set(examples):
                examples[name] = [one for one in each["first_violations"] if one["invariant"] == name]
        return first | {
            **{key: _mean([each[key] for each in all_of]) for key in _AVERAGED},
            "violations": {name: sum(each["violations"].get(name, 0) for each in all_of) for name in names},
            "first_violations": [one for name in names for one in examples.get(name, ())],
            "warnings": list(dict.fromkeys(warning for each in all_of for warning in each["warnings"])),
        }

    @property
    def groups(self) -> pl.DataFrame:
        return _means(self._groups, "by", "name")

    @property
    def samples(self) -> pl.DataFrame:
        """A row for each trace or, if there is only one trace, for each seed."""
        return _means(self._samples, "sample")

    @property
    def group_samples(self) -> pl.DataFrame:
        return _means(self._group_samples, "sample", "by", "name")

    @property
    def is_fixed(self) -> bool:
        """Whether all samples are the same run."""
        return self.summaries[0]["traces"] == 1 and self.samples.drop("sample").n_unique() == 1

    @property
    def waits(self) -> list[dict[str, float]]:
        """The share of the jobs that waited longer than each mark, up to the first that none did."""
        shares = np.mean(self._longer, axis=0) if self._longer else np.zeros(0)
        marks = zip(WAIT_MARKS, shares[: np.count_nonzero(shares) + 1], strict=False)
        return [{"seconds": float(mark), "longer": float(share)} for mark, share in marks]


def _by_group(jobs: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """The figures of each queue and size, with the count, running time and completion time of finished jobs."""
    ran = pl.col("ran")
    figures = {
        "finished": ran.count().cast(pl.Int64),
        "ran_mean": ran.mean() / SECOND,
        "jct_mean": (ran + pl.col("wait")).mean() / SECOND,
    }
    finished = pl.concat(
        jobs.group_by(*keys, name=by).agg(**figures).with_columns(pl.col("name").cast(pl.String), by=pl.lit(by))
        for by in ("queue", "size")
    )
    return by_group(jobs, *keys).join(finished, [*keys, "by", "name"], maintain_order="left")


def _means(frames: list[pl.DataFrame], *keys: str) -> pl.DataFrame:
    return frames[0] if len(frames) == 1 else pl.concat(frames).group_by(keys, maintain_order=True).mean()


def _mean(values: Sequence[Any]) -> Any:
    given = [each for each in values if each is not None]
    if all(each == given[0] for each in given):
        return given[0] if given else None
    if isinstance(given[0], dict):
        keys = dict.fromkeys(key for each in given for key in each)
        return {key: _mean([each.get(key) for each in given]) for key in keys}
    return fmean(given)


FEWEST_FOR_BOOTSTRAP = 10
FEWEST_FOR_A_VERDICT = 6  # five differences all fall on one side by chance once in 16 times
_MOST_FOR_BOOTSTRAP = 1000
_RESAMPLES = 2000
_NORMAL = NormalDist()


def interval(differences: pl.Series) -> dict[str, Any] | None:
    """A 95 % interval for the mean, or the range if there are too few for that."""
    values = differences.drop_nulls().cast(pl.Float64).to_numpy()
    count = len(values)
    if count < 2:
        return None
    if count < FEWEST_FOR_BOOTSTRAP:
        method, (low, high) = "range", (values.min(), values.max())
    elif count > _MOST_FOR_BOOTSTRAP:
        reach = _student(count - 1) * values.std(ddof=1) / math.sqrt(count)
        method, (low, high) = "normal", (values.mean() - reach, values.mean() + reach)
    else:
        means = np.random.default_rng(0).choice(values, (_RESAMPLES, count)).mean(axis=1)
        # Plain percentiles are too narrow for few samples, by the ratio of Student's quantile to the normal one.
        tail = _NORMAL.cdf(-_student(count - 1) * math.sqrt(count / (count - 1)))
        method, (low, high) = "bootstrap", np.quantile(means, (tail, 1 - tail))
    return {"mean": float(values.mean()), "low": float(low), "high": float(high), "samples": count, "method": method}


def _student(freedom: int) -> float:
    """The 97.5 % quantile, by the first terms of its expansion around the normal one."""
    z = _NORMAL.inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def difference(
    metric: Metric, before: float | None, after: float | None, samples: pl.Series | None = None
) -> dict[str, Any]:
    found = None if samples is None else interval(samples)
    return {"before": before, "after": after, "interval": found, "verdict": _verdict(metric, before, after, found)}


def _verdict(metric: Metric, before: float | None, after: float | None, found: dict[str, Any] | None) -> str:
    if before is None or after is None:
        return "same" if before == after else "changed"
    if is_same(before, after) and (not found or found["low"] == found["high"] == 0):
        return "same"
    if found and found["low"] <= 0 <= found["high"]:
        return "noise"
    if found and found["samples"] < FEWEST_FOR_A_VERDICT:
        return "too-few"
    change = found["mean"] if found else after - before
    if not metric.better or change * (after - before) <= 0:  # the pooled jobs may disagree with the typical trace
        return "changed"
    return "better" if change * metric.better > 0 else "worse"


NOTABLE = 0.05
"""The smallest relative change in its wait that makes a group a winner or a loser."""
_WAITS = ("wait_p95", "wait_mean")
_GROUP = ("by", "name")


def comparison(
    trace: str, variants: Sequence[Runs], command: str, seeds: int = 1, warmup: float = 0, named: Sequence[str] = ()
) -> dict[str, Any]:
    """What `--format json` prints. `named` are the invariants that were asked for."""
    entries = [_entry(each) for each in variants]
    warnings = list(dict.fromkeys(warning for each in entries for warning in each["warnings"]))
    if sum(each.startswith("no nodes are given") for each in warnings) > 1:
        warnings.append("the variants ran on clusters of different sizes; to compare them on one, give --cluster")
    if seeds > 1 and all(each.is_fixed for each in variants):
        warnings.append(
            "every seed gave the same run, so there are no intervals: the jobs are fixed and no policy here is random; "
            "to vary the jobs, compare on a recipe or on many traces"
        )
    summary = {"trace": trace, "variants": entries, "seeds": seeds, "warmup": warmup, "command": command}
    summary["invariants"] = list(named)
    return summary | {"conclusion": ["".join(each) for each in conclusion(summary)], "warnings": warnings}


def _entry(runs: Runs) -> dict[str, Any]:
    summary, base = runs.summary, runs.baseline
    sizes = {row.pop("name"): row for row in runs.groups.filter(by="size").drop("by").iter_rows(named=True)}
    is_timed = not any(each.summary["lacks_end_times"] for each in (runs, base or runs))
    moved = sorted(_moved(base, runs), key=_by_gravity) if base and is_timed else []
    return {
        "name": runs.name,
        **summary,
        "sizes": {each.title: sizes[each.title] for each in SIZES if each.title in sizes},
        "waits": runs.waits,
        **({"idle_gpu_hours": runs.profile.idle} if runs.profile else {}),
        "baseline": base and base.name,
        "differences": {} if base is None else _differences(base, runs),
        "winners": [each for each in moved if each["verdict"] == "better"],
        "losers": [each for each in moved if each["verdict"] == "worse"],
        "harms": runs.harms,
    }


def _differences(base: Runs, runs: Runs) -> dict[str, Any]:
    paired = None if base.is_fixed and runs.is_fixed else _paired(base.samples, runs.samples, "sample")
    before, after = base.summary["metrics"], runs.summary["metrics"]
    return {
        name: difference(metric, before[name], after[name], None if paired is None else paired[name])
        for name, metric in METRICS.items()
    }


def _paired(before: pl.DataFrame, after: pl.DataFrame, *keys: str) -> pl.DataFrame:
    both = after.join(before, keys, maintain_order="left")
    return both.select(*keys, *(pl.col(name) - pl.col(f"{name}_right") for name in after.columns if name not in keys))


def _moved(base: Runs, runs: Runs) -> Iterator[dict[str, Any]]:
    samples = {}
    if not (base.is_fixed and runs.is_fixed):
        samples = _paired(base.group_samples, runs.group_samples, "sample", *_GROUP).partition_by(_GROUP, as_dict=True)
    for row in runs.groups.join(base.groups, _GROUP, maintain_order="left").iter_rows(named=True):
        own = samples.get((row["by"], row["name"]))
        for name in _deciding(row):
            spread = None if own is None else own[name]
            if name == "unserved" and spread is not None and not ((spread < 0).any() and (spread > 0).any()):
                spread = None  # a job that is turned away in one sample, and never the reverse, is no noise
            found = difference(METRICS.get(name, METRICS["rejected"]), row[f"{name}_right"], row[name], spread)
            if found["verdict"] in ("better", "worse"):
                yield {"by": row["by"], "name": row["name"], "jobs": row["jobs"], "metric": name, **found}
                break


def _deciding(row: dict[str, Any]) -> list[str]:
    """Those of a group's figures that have moved, the weightiest first.

    Turning a job away shortens the waits of the rest. And waits tell the whole story only while jobs run as long as
    before, which elastic ones need not; but the times of those that finish say nothing if fewer or more do.
    """
    has_other_pace = _has_moved(row, "ran_mean") and row["finished"] == row["finished_right"]
    names = ["unserved", "jct_mean", *_WAITS] if has_other_pace else ["unserved", *_WAITS]
    return [name for name in names if _has_moved(row, name)]


def _has_moved(row: dict[str, Any], name: str) -> bool:
    before, after, least = row[f"{name}_right"], row[name], 0 if name == "unserved" else NOTABLE
    return before is not None and after is not None and abs(after - before) > least * max(before, after)


def _by_gravity(moved: dict[str, Any]) -> tuple[bool, float]:
    return moved["metric"] != "unserved", -abs(moved["after"] - moved["before"])
