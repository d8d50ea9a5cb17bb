"""Jobs keep the name of their priority class, so that a class that is given later still ranks them."""

import polars as pl

from lab.formats.raw_trace import WORKLOAD_CLASS, PassedOver, PriorityClasses, SourceTable
from lab.model.errors import quoted

_MOST_NAMES = 20


def with_classes(jobs: SourceTable, classes: PriorityClasses) -> SourceTable:
    """A class prevails over the priority that a history recorded. A job that a change applies has that of its time."""
    if not classes or "priority_class" not in jobs.frame.columns:
        return jobs
    values = {name: each.value for name, each in classes.items()}
    if "entry" not in jobs.frame.columns:  # a table may name one of Kueue's classes without its kind
        values = {name.removeprefix(WORKLOAD_CLASS): value for name, value in values.items()} | values
    is_applied = pl.col("change").is_not_null() if "change" in jobs.frame.columns else pl.lit(False)
    name = pl.col("priority_class")
    given = pl.when(~is_applied).then(name.replace_strict(values, default=None, return_dtype=pl.Int32))
    return jobs.with_columns(priority=given.fill_null(pl.col("priority")))


def unknown_classes(jobs: SourceTable) -> list[PassedOver]:
    """Of a table's jobs that have a class, and no priority."""
    if "priority_class" not in jobs.frame.columns:
        return []
    unranked = jobs.frame.filter(pl.col("priority").is_null(), pl.col("priority_class").is_not_null())
    by_class = unranked.group_by("priority_class", maintain_order=True).agg("origin").head(_MOST_NAMES)
    return [
        PassedOver(f"priority class {quoted(name)}", "; there is no such class; give it with --cluster", origins=rows)
        for name, rows in zip(by_class["priority_class"], by_class["origin"], strict=True)
    ]
