"""The work of a job that the real cluster evicted. No record says whether the job kept it, so the policy does."""

from dataclasses import replace

import polars as pl

from lab.model.policy import Policy
from lab.model.trace import Trace


def with_its_work(trace: Trace, policy: Policy) -> Trace:
    column, sign = ("evicted_time", -1) if policy.restart == "scratch" else ("unseen_time", 1)
    if column not in trace.jobs.columns:
        return trace
    duration, estimate = pl.col("duration"), pl.col("estimate")
    changed = duration + sign * pl.col(column).fill_null(0)
    changed = pl.when(changed > 0).then(changed).otherwise(duration)  # `--set` may have shortened it
    told = pl.when(estimate == duration).then(changed).otherwise(estimate)
    return replace(trace, jobs=trace.jobs.with_columns(duration=changed, estimate=told).drop(column))
