"""What the real cluster did: as a policy, and as the measure of a run's waits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from lab.kernel.engine.setup import Tuning
from lab.kernel.jit import NEVER
from lab.kernel.schedulers.recorded.setup import new_recorded
from lab.kernel.schedulers.recorded.state import Recorded
from lab.model.closeness import distance, rank_correlation
from lab.model.errors import InputError
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.model.units import MINUTE, SECOND, counted
from lab.replay.pack import Array, Batch, Packed


def prepare(trace: Trace, _: Policy) -> Trace:
    """A job without a duration runs to its recorded end."""
    jobs = trace.jobs
    is_placed = pl.col("ordinal").is_in(jobs["ordinal"].gather(trace.placed["row"]).implode())
    unstarted = jobs.filter(pl.col("recorded_start").is_null(), ~is_placed)
    if jobs.height and unstarted.height == jobs.height:
        raise InputError(
            "-p recorded: no job has a `recorded_start`; import a history that has start times, or name another policy"
        )
    if count := unstarted["ordinal"].n_unique():
        trace.notes.warnings.append(f"`recorded` never starts {counted(count, 'job')} without a recorded start")
    ran = (pl.col("recorded_end") - pl.col("recorded_start")).clip(0)
    return replace(trace, jobs=jobs.with_columns(pl.col("duration").fill_null(ran)))


def new_state(batch: Packed, _: Policy, tuning: Tuning) -> Recorded:
    assert isinstance(batch, Batch), "`prepare` has refused jobs that come from no record"
    specs = batch.inputs.arrays["jobs"]
    starts = batch.trace.jobs["recorded_start"].fill_null(NEVER).to_numpy()[batch.task_rows[specs["first_task"]]]
    return new_recorded(batch.inputs, tuning, batch.placement, np.maximum(starts, specs["submit"]))


def paired_waits(outcomes: pl.DataFrame) -> dict[int, Array]:
    """By queue, the recorded and the simulated wait for the first start. One that never came ends with the run."""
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
