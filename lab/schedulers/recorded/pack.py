"""From a history's start times to the kernel that repeats them."""

from dataclasses import replace

import numpy as np
import polars as pl

from lab.kernel.engine.setup import Tuning
from lab.kernel.jit import NEVER
from lab.model.errors import InputError
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.model.units import counted
from lab.replay.pack import Batch, Packed
from lab.schedulers.recorded.kernel.loop import Recorded, new_recorded


def prepare(trace: Trace, _: Policy) -> Trace:
    """A job without a duration runs to its recorded end."""
    jobs = trace.jobs
    is_placed = pl.col("ordinal").is_in(jobs["ordinal"].gather(trace.placed["row"]).implode())
    unstarted = jobs.filter(pl.col("recorded_start").is_null(), ~is_placed)
    if jobs.height and unstarted.height == jobs.height:
        raise InputError(
            "-p recorded: no job has a `recorded_start`; import a history that has start times, or name another policy"
        )
    if count := unstarted["ordinal"].n_unique():
        trace.notes.warnings.append(f"`recorded` never starts {counted(count, 'job')} without a recorded start")
    ran = (pl.col("recorded_end") - pl.col("recorded_start")).clip(0)
    return replace(trace, jobs=jobs.with_columns(pl.col("duration").fill_null(ran)))


def new_state(batch: Packed, _: Policy, tuning: Tuning) -> Recorded:
    assert isinstance(batch, Batch), "`prepare` has refused jobs that come from no record"
    specs = batch.inputs.arrays["jobs"]
    starts = batch.trace.jobs["recorded_start"].fill_null(NEVER).to_numpy()[batch.task_rows[specs["first_task"]]]
    return new_recorded(batch.inputs, tuning, batch.placement, np.maximum(starts, specs["submit"]))
