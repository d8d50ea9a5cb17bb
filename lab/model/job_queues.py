"""Moves jobs to another queue, for a scheduler that does not send them where the trace does."""

from dataclasses import replace

import polars as pl

from lab.model.trace import Trace


def moved_to_queue(trace: Trace, rows: pl.Series, name: str, is_missing: bool) -> Trace:
    """A trace that lacks the queue gets it, with weight 1 and no quota."""
    if not rows.any():
        return trace
    lacking = trace.queues.filter(
        pl.col("trace").is_in(trace.jobs["trace"].filter(rows).unique().implode()),
        ~(pl.col("name") == name).any().over("trace"),
    )
    added = lacking.group_by("trace", maintain_order=True).agg(number=pl.len())
    added = added.with_columns(
        name=pl.lit(name), weight=1, priority=0, reclaimable=True, closed=False, missing=is_missing
    )
    added = added.cast({column: trace.queues.schema[column] for column in added.columns})
    queues = pl.concat([trace.queues, added], how="diagonal").sort("trace", maintain_order=True)
    numbers = queues.filter(name=name)
    number = pl.col("trace").replace_strict(numbers["trace"], numbers["number"], default=None, return_dtype=pl.Int32)
    jobs = trace.jobs.with_columns(queue=pl.when(rows).then(number).otherwise("queue"))
    return replace(trace, jobs=jobs, queues=queues)
