"""From an EDL policy to its kernel."""

from dataclasses import asdict, replace

import polars as pl

from lab.kernel.engine.setup import Tuning
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.model.units import counted
from lab.replay.pack import Packed
from lab.replay.pod_limits import with_pod_limits
from lab.schedulers.edl import settings
from lab.schedulers.edl.kernel.setup import new_edl
from lab.schedulers.edl.kernel.state import Edl


def prepare(trace: Trace, _: Policy) -> Trace:
    """Only a job's last task, its trainers, may run with fewer than all replicas."""
    trace, replicas, own = with_pod_limits(trace), pl.col("replicas"), pl.col("task_min_replicas")
    fixed = pl.col("job_replicas") - replicas
    is_trainer = pl.col("ordinal").ne_missing(pl.col("ordinal").shift(-1))
    least = pl.when(own < replicas).then(own).otherwise((pl.col("min_replicas") - fixed).clip(1))
    least = pl.when(~is_trainer).then(replicas).when(fixed == 0).then(least.clip(1)).otherwise(least)
    jobs = trace.jobs.with_columns(task_min_replicas=least.cast(pl.Int32))
    gangs = jobs.select(pl.when(is_trainer).then(fixed + own).backward_fill().cast(pl.Int32)).to_series()
    if changed := jobs["ordinal"].filter(gangs != jobs["min_replicas"]).n_unique():
        trace.notes.warnings.append(
            f"EDL scales only a job's last task, which changes the minimum of {counted(changed, 'job')}"
        )
    return replace(trace, jobs=jobs.with_columns(min_replicas=gangs))


def new_state(batch: Packed, policy: Policy, tuning: Tuning) -> Edl:
    return new_edl(batch.inputs, tuning, batch.placement, asdict(settings.Edl.of(policy)))
