"""Counts the jobs and GPU-hours that each thing touches which the lab passes over."""

from collections.abc import Sequence

import polars as pl

from lab.formats.draft import PassedOver
from lab.model.trace import Notes, Unmodelled, gpu_hours


def note_unmodelled(passed_over: Sequence[PassedOver], jobs: pl.DataFrame, notes: Notes) -> None:
    """The jobs still have their queues by name. One that is touched twice by the same thing counts once."""
    by_name: dict[str, list[PassedOver]] = {}
    for each in passed_over:
        by_name.setdefault(each.name, []).append(each)
    found = Notes()
    for name, same in by_name.items():
        touched = jobs.lazy().filter(pl.any_horizontal(map(_touches, same)))
        count, hours = touched.select(pl.col("ordinal").n_unique(), gpu_hours().sum()).collect().row(0)
        found.warnings.append(f"not modelled, and passed over: {name}{same[0].hint}")
        found.unmodelled.append(Unmodelled(name, count, hours))
    notes.add(found)


def _touches(passed_over: PassedOver) -> pl.Expr:
    touches = pl.lit(True)
    if passed_over.traces is not None:
        touches &= pl.col("trace").is_in(list(passed_over.traces))
    if passed_over.origins is not None:
        touches &= pl.col("origin").is_in(passed_over.origins.implode())
    if passed_over.queues is not None:
        touches &= pl.col("queue").is_in(list(passed_over.queues))
    return touches
