"""Only a scheduler that admits by Kueue's objects deactivates jobs. Any other runs them, and says so."""

from dataclasses import replace

import polars as pl

from lab.model.trace import ACTIVATIONS, Trace, passing_over

_HINT = "; only Kueue heeds it"


def without_deactivation(trace: Trace) -> Trace:
    jobs, is_activation = trace.jobs, pl.col("kind").is_in(ACTIVATIONS)
    if "max_execution_time" in jobs.columns:
        trace.notes.add(passing_over("a job's maximum execution time", _HINT, jobs.drop_nulls("max_execution_time")))
    ordinals = jobs["ordinal"].gather(trace.changes.filter(is_activation)["target"])
    if ordinals.is_empty():
        return trace
    trace.notes.add(
        passing_over("the deactivation of a job", _HINT, jobs.filter(pl.col("ordinal").is_in(ordinals.implode())))
    )
    return replace(trace, changes=trace.changes.filter(~is_activation))
