"""How sure a difference is. The samples are paired differences over seeds or traces: jobs are not independent."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl

from lab.model.metrics import Metric, is_same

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
