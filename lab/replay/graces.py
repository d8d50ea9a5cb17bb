"""The grace of each task: how long its pods hold their nodes after an eviction or a cancellation."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.model.trace import Trace


def with_grace(trace: Trace, grace: int | None) -> Trace:
    """Gives every job this grace in place of its own. None leaves them as they are."""
    if grace is None or not (grace or "grace" in trace.jobs.columns):
        return trace
    return replace(trace, jobs=trace.jobs.with_columns(grace=pl.lit(grace, pl.Int64)))


def graces_of(tasks: pl.DataFrame) -> NDArray[Any]:
    """Empty if no task has a grace, so that the kernels skip all that concerns one."""
    if "grace" not in tasks.columns or not tasks["grace"].max():
        return np.zeros(0, np.int64)
    return tasks["grace"].fill_null(0).to_numpy(writable=True)
