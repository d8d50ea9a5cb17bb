"""GPUs in use and jobs that wait, as exact means over equal steps of a run."""

import numpy as np
import polars as pl

from lab.model.units import GPU, MILLI
from lab.replay.pack import Array
from lab.replay.profile.run_timeline import RunTimeline

STEPS = 1200
MOST_QUEUES = 200

_GPUS = (pl.col("gpu") * pl.col("pods") / MILLI).alias("step")


def cluster_levels(run: RunTimeline) -> pl.DataFrame:
    steps = {
        "available": run.nodes.select("time", step=pl.col("gpu") * pl.col("sign") / MILLI),
        "used": run.moves.select("time", _GPUS),
        "waiting": run.waiting,
    }
    return pl.DataFrame({name: _means(run, each) for name, each in steps.items()})


def queue_levels(run: RunTimeline) -> dict[str, pl.DataFrame]:
    """The levels of each queue that has GPU jobs."""
    asking = run.trace.jobs.lazy().filter(pl.col(f"resource:{GPU}") > 0, trace=run.number).group_by("queue").len()
    busiest = asking.sort("len", "queue", descending=[True, False]).head(MOST_QUEUES).collect()["queue"]
    moves = run.moves.select("queue", "time", _GPUS).partition_by("queue", as_dict=True)
    middles = run.began + (np.arange(STEPS) + 0.5) / STEPS * (run.ended - run.began)
    levels = {}
    for queue in busiest:
        states = run.queues.filter(number=queue)
        quotas = states.select(**{name: pl.col(f"{name}:{GPU}") / MILLI for name in ("deserved", "capability")})
        used = _means(run, moves[queue,]) if (queue,) in moves else np.zeros(STEPS)
        in_force = np.searchsorted(states["at"].to_numpy(), middles, "right") - 1
        levels[run.queue_names[queue]] = quotas[in_force].with_columns(used=used)
    return levels


def _means(run: RunTimeline, steps: pl.DataFrame) -> Array:
    """Averages a step function over equal intervals. A change counts in its own interval only from when it occurs."""
    places = ((steps["time"].to_numpy() - run.began) / max(run.ended - run.began, 1) * STEPS).clip(0, STEPS)
    sizes, stretches = steps["step"].to_numpy().astype(np.float64), places.astype(np.int64)
    whole = np.bincount(stretches, sizes, STEPS + 1).cumsum()
    means: Array = (whole - np.bincount(stretches, sizes * (places - stretches), STEPS + 1))[:STEPS].clip(0)
    return means
