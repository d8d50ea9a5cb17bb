"""Admission fair sharing: what each LocalQueue has used, as an average that forgets with a half-life.

Kueue samples a LocalQueue at each admission, and then once in every interval. Between two changes of what is admitted,
all those samples have one closed form, so they are no events. Resources are summed by their weights beforehand.
"""

from math import inf

from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.quota_tree import booked_pods, queue_of, request_of, spec_of
from lab.schedulers.kueue.kernel.state import Kueue, LocalUsage

RESOLUTION = 1e-9  # Kueue rounds amounts to this, so an idle LocalQueue comes back to exactly 0


@kernel
def shares_by_usage(s: Kueue, queue: int) -> bool:
    return len(s.local_usages) > 0 and spec_of(s, queue).shares_by_usage


@kernel
def local_usage_of(s: Kueue, job: int) -> LocalUsage:
    return s.local_usages[s.sim.inputs.quotas.memberships[job].account]


@kernel
def weighted_usage(s: Kueue, job: int, at: int) -> float:
    """The usage of the job's LocalQueue over its weight, at a time until which nothing is admitted or released."""
    quotas, usage = s.sim.inputs.quotas, local_usage_of(s, job)
    local = quotas.memberships[job].local
    weight = 1.0 if local == NONE else quotas.local_weights[quotas.revisions[s.status.revision].first_local + local]
    return _consumed_at(s, usage, last_sample(s, usage, at)) / weight if weight > 0 else inf


@kernel
def last_sample(s: Kueue, usage: LocalUsage, at: int) -> int:
    return at - (at - usage.sampled_at) % s.configuration.sampling_interval


@kernel
def _remembered(s: Kueue, elapsed: int) -> float:
    half_life = s.configuration.half_life
    return float(0.5 ** (elapsed / half_life)) if half_life > 0 else 1.0


@kernel
def _consumed_at(s: Kueue, usage: LocalUsage, at: int) -> float:
    if at <= usage.sampled_at:  # until the present of a snapshot, usage is what its status says
        return usage.consumed
    gap = (usage.consumed - usage.admitted) * _remembered(s, at - usage.sampled_at)
    return usage.admitted + gap if abs(gap) >= RESOLUTION else usage.admitted


@kernel
def _sample(s: Kueue, usage: LocalUsage, at: int) -> None:
    usage.consumed = _consumed_at(s, usage, at)
    usage.sampled_at = max(at, usage.sampled_at)


@kernel
def count_local_usage(s: Kueue, job: int, sign: int) -> None:
    """Adds an admitted job's quota to its LocalQueue, or subtracts it. The next sample is the first to see that."""
    if len(s.local_usages) == 0:
        return
    usage, amounts = local_usage_of(s, job), s.local_amounts[s.sim.inputs.quotas.memberships[job].account]
    _sample(s, usage, last_sample(s, usage, s.sim.clock.now))
    usage.admitted = 0.0
    for resource in range(len(amounts)):
        for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
            if s.pod_sets.flavors[task][resource] != NONE:
                amounts[resource] += sign * booked_pods(s, task) * request_of(s, task)[resource]
        usage.admitted += amounts[resource] * s.resource_weights[resource]


@kernel
def charge_entry_penalty(s: Kueue, job: int) -> None:
    """Samples the LocalQueue of a job that has just been admitted, and adds one interval's worth of all it asks for."""
    if not shares_by_usage(s, queue_of(s, job)) or s.sim.clock.now < local_usage_of(s, job).sampled_at:
        return
    usage, asked = local_usage_of(s, job), 0.0
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        for resource in range(len(s.sim.total)):
            if resource != s.status.pods:
                asked += (
                    s.sim.inputs.tasks[task].replicas * request_of(s, task)[resource] * s.resource_weights[resource]
                )
    _sample(s, usage, s.sim.clock.now)
    usage.consumed += asked * (1.0 - _remembered(s, s.configuration.sampling_interval))
