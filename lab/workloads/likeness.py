"""How close generated jobs come to those that they take after."""

from typing import Any

import numpy as np
import polars as pl

from lab.model.closeness import distance, rank_correlation
from lab.model.units import DAY, HOUR, MILLI, SECOND


def likeness(source: pl.DataFrame, made: pl.DataFrame) -> dict[str, Any]:
    """Both have a row for each job: `trace`, `queue`, `submit` from 0, `size` and `duration`."""
    queues = made.partition_by("queue", as_dict=True)
    hours = [each["submit"] % DAY // HOUR for each in (source, made)]
    overall = _compared(source, made, source, made)
    overall["distances"] |= {"queue": _misplaced(source["queue"], made["queue"]), "hour_of_day": _misplaced(*hours)}
    return overall | {
        "queues": {
            key[0]: _compared(own, queues.get(key, made.clear()), source, made)
            for key, own in source.sort("queue").partition_by("queue", as_dict=True).items()
        }
    }


def _compared(source: pl.DataFrame, made: pl.DataFrame, *wholes: pl.DataFrame) -> dict[str, Any]:
    one, other = (
        {"gap": _gaps(jobs), "size": jobs["size"], "duration": jobs["duration"].drop_nulls()} for jobs in (source, made)
    )
    return {
        "source": _figures(source, wholes[0]),
        "generated": _figures(made, wholes[1]),
        "distances": {name: distance(one[name].to_numpy(), other[name].to_numpy()) for name in one},
    }


def _gaps(jobs: pl.DataFrame) -> pl.Series:
    return jobs.select(pl.col("submit").sort().diff().over("trace")).to_series().drop_nulls()


def _figures(jobs: pl.DataFrame, whole: pl.DataFrame) -> dict[str, Any]:
    span = whole.group_by("trace").agg(pl.col("submit").max())["submit"].to_numpy().sum(dtype=np.float64)
    ended = jobs.drop_nulls("duration")
    sizes, durations = ended["size"].to_numpy(), ended["duration"].to_numpy()
    return {
        "share": jobs.height / whole.height,
        "jobs_a_day": float(jobs.height * DAY / span) if span else None,
        "size_mean": float(jobs["size"].to_numpy().mean()) / MILLI if jobs.height else None,
        "duration_p50": float(np.median(durations)) / SECOND if len(durations) else None,
        "duration_mean": float(durations.mean()) / SECOND if len(durations) else None,
        "demand": float((sizes / MILLI * durations).sum() / span) if span else None,
        "size_duration_correlation": rank_correlation(sizes, durations),
    }


def _misplaced(one: pl.Series, other: pl.Series) -> float:
    """The share of the jobs that would have to change their class for the two to agree."""
    shares = (each.alias("class").value_counts(normalize=True, name="share") for each in (one, other))
    both = next(shares).join(next(shares), "class", "full", coalesce=True).sort("class").fill_null(0)
    return float(np.abs((both["share"] - both["share_right"]).to_numpy()).sum() / 2)
