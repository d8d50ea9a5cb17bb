"""From a Kueue policy to its kernel."""

from dataclasses import replace

import polars as pl

from lab.kernel.engine.setup import Tuning
from lab.kernel.jit import NEVER
from lab.model.kueue.objects import Objects
from lab.model.policy import Policy
from lab.model.trace import Trace, amount
from lab.model.units import GPU, MILLI, counted
from lab.replay.pack import Packed
from lab.replay.pod_limits import with_pod_limits
from lab.replay.quota_layouts import Layouts
from lab.schedulers.kueue.histories import histories
from lab.schedulers.kueue.kernel.controllers import MOST_TIMEOUTS
from lab.schedulers.kueue.kernel.setup import new_kueue
from lab.schedulers.kueue.kernel.state import Kueue, Strategy
from lab.schedulers.kueue.keys import STRATEGIES
from lab.schedulers.kueue.settings import Configuration


def layouts(trace: Trace, policy: Policy) -> Layouts:
    if trace.jobs.select((amount(GPU) % MILLI != 0).any()).item():
        trace.notes.warnings.append("Kueue counts whole GPUs, so a pod that shares one takes a whole one of the quota")
    return Layouts(*histories(trace, policy))


def first_objects(trace: Trace, policy: Policy) -> Objects:
    found, indices = histories(trace, policy)
    return found[int(indices[0])][0]


def prepare(trace: Trace, _: Policy) -> Trace:
    return _with_min_counts(with_pod_limits(trace) if trace.nodes.height else trace)


def _with_min_counts(trace: Trace) -> Trace:
    """Lets only one task of each job shrink, as Kueue does.

    A task with a minimum of its own is preferred, then the largest, and then the last.
    """
    jobs, replicas, own = trace.jobs, pl.col("replicas"), pl.col("task_min_replicas")
    slack = pl.col("job_replicas") - pl.col("min_replicas")
    if jobs.select((replicas == pl.col("job_replicas")).all()).item():
        return replace(trace, jobs=jobs.with_columns(task_min_replicas="min_replicas"))
    preference = (own < replicas).cast(pl.Int64) * 2**60 + replicas.cast(pl.Int64) * 2**32 + pl.int_range(pl.len())
    jobs = jobs.with_columns(preference=preference)
    shrinks = pl.col("preference") == pl.col("preference").max().over("ordinal")
    has_own = (own < replicas) & (replicas < pl.col("job_replicas"))
    least = pl.when(~shrinks).then(replicas).when(has_own).then(own).otherwise((replicas - slack).clip(1))
    jobs = jobs.with_columns(task_min_replicas=least.cast(pl.Int32))
    jobs = jobs.with_columns(gang=own.sum().over("ordinal").cast(pl.Int32))
    if changed := jobs.filter(pl.col("gang") != pl.col("min_replicas"))["ordinal"].n_unique():
        trace.notes.warnings.append(
            f"Kueue lets only one task of a job shrink, which changes the minimum of {counted(changed, 'job')}"
        )
    return replace(trace, jobs=jobs.with_columns(min_replicas="gang").drop("preference", "gang"))


def new_state(batch: Packed, policy: Policy, tuning: Tuning) -> Kueue:
    given = Configuration.of(policy)
    first = next((STRATEGIES.index(each) + Strategy.FINAL_SHARE for each in given.strategies), Strategy.NONE)
    configuration = {
        "strategy": first,
        "has_second_round": len(given.strategies) > 1,
        "timeout": given.pods_ready_timeout or NEVER,
        "recovery_timeout": given.recovery_timeout or NEVER,
        "backoff_base": given.backoff_base,
        "backoff_max": given.backoff_max,
        "ages_from_eviction": given.ages_from_eviction,
    }
    return new_kueue(batch.inputs, tuning, batch.placement, configuration)


def warnings(state: Kueue) -> list[str]:
    if not state.record("status")["has_given_up"]:
        return []
    return [
        "jobs whose pods find no nodes would time out for ever; "
        f"after the last input, each had {MOST_TIMEOUTS} more tries"
    ]
