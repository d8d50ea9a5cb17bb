"""From a history's start times to the kernel that repeats them."""

from dataclasses import replace

import numpy as np
import polars as pl

from lab.kernel.engine.setup import Tuning
from lab.model.errors import InputError
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.model.units import counted
from lab.replay.pack import Batch, Packed
from lab.schedulers.recorded.kernel.loop import Recorded, new_recorded
from lab.schedulers.recorded.runs import later_turns, with_runs


def prepare(trace: Trace, policy: Policy) -> Trace:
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
    trace = replace(trace, jobs=jobs.with_columns(pl.col("duration").fill_null(ran)))
    return with_runs(trace, policy) if "recorded_runs" in jobs.columns else trace


def new_state(batch: Packed, _: Policy, tuning: Tuning) -> Recorded:
    assert isinstance(batch, Batch), "`prepare` has refused jobs that come from no record"
    specs = batch.inputs.arrays["jobs"]
    jobs = batch.trace.jobs.select("^recorded_.*$")[batch.task_rows[specs["first_task"]]]
    starts, first_turns, turns = later_turns(jobs)
    return new_recorded(batch.inputs, tuning, batch.placement, np.maximum(starts, specs["submit"]), first_turns, turns)
