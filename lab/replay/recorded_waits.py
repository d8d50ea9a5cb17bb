"""How close a run's waits come to those that the trace recorded."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from lab.model.closeness import distance, rank_correlation
from lab.model.units import MINUTE, SECOND
from lab.replay.pack import Array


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
