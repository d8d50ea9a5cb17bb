"""Finds the next sample of usage that can change a decision: one that gives a StrictFIFO queue another head.

In any other queue the jobs that do not fit are parked, and no sample wakes them.
"""

from lab.kernel.engine.clock import inputs_are_exhausted
from lab.kernel.jit import NEVER, kernel
from lab.schedulers.kueue.kernel.class_trees import nth_ready
from lab.schedulers.kueue.kernel.local_usage import last_sample, local_usage_of, shares_by_usage, weighted_usage
from lab.schedulers.kueue.kernel.outlook import failing_classes
from lab.schedulers.kueue.kernel.queue_manager import goes_before, head_of
from lab.schedulers.kueue.kernel.quota_tree import spec_of
from lab.schedulers.kueue.kernel.state import Kueue, LocalUsage

HALF_LIVES_TO_SETTLE = 128
MOST_ADMISSIONS_IN_VAIN = 1000  # at samples after the last input, while no job finishes


@kernel
def plan_next_sample(s: Kueue, has_admitted: bool) -> None:
    """Usage settles unless jobs are admitted, so only jobs that preempt each other could keep a run from ending."""
    status = s.status
    if has_admitted and status.next_sample == s.sim.clock.now and inputs_are_exhausted(s.sim):
        status.admissions_in_vain += 1
    status.next_sample = NEVER
    if len(s.local_usages) == 0 or status.is_livelocked or status.admissions_in_vain >= MOST_ADMISSIONS_IN_VAIN:
        return
    if not _any_job_may_be_admitted(s):
        return
    for queue in range(status.quota_nodes):
        spec = spec_of(s, queue)
        if spec.is_strict and spec.is_active and s.quota_nodes[queue].ready > 1 and shares_by_usage(s, queue):
            status.next_sample = min(status.next_sample, _next_change_of_head(s, queue))


@kernel
def _any_job_may_be_admitted(s: Kueue) -> bool:
    """A fast path: if none can fit or preempt, it does not matter which is the head."""
    for queue in range(s.status.quota_nodes):
        if s.quota_nodes[queue].ready > 0 and spec_of(s, queue).is_active and failing_classes(s, queue, False) != NEVER:
            return True
    return False


@kernel
def _next_change_of_head(s: Kueue, queue: int) -> int:
    head, soonest = head_of(s, queue), NEVER
    memberships = s.sim.inputs.quotas.memberships
    for nth in range(s.quota_nodes[queue].ready):
        rival = nth_ready(s.classes, queue, nth).head
        if memberships[rival].account != memberships[head].account:
            soonest = min(soonest, _first_overtaking(s, rival, head, local_usage_of(s, rival)))
            soonest = min(soonest, _first_overtaking(s, rival, head, local_usage_of(s, head)))
    return soonest


@kernel
def _first_overtaking(s: Kueue, rival: int, head: int, sampled: LocalUsage) -> int:
    """The first sample of one LocalQueue at which the rival goes first, or NEVER.

    From each of these samples to the next, the difference between two usages moves the same way, so it bisects.
    """
    interval = s.configuration.sampling_interval
    first = last_sample(s, sampled, s.sim.clock.now) + interval
    if _overtakes(s, rival, head, first):
        return first
    low, high = 0, HALF_LIVES_TO_SETTLE * s.configuration.half_life // interval + 1
    if not _overtakes(s, rival, head, first + high * interval):
        return NEVER
    while high - low > 1:
        middle = (low + high) // 2
        if _overtakes(s, rival, head, first + middle * interval):
            high = middle
        else:
            low = middle
    return first + high * interval


@kernel
def _overtakes(s: Kueue, rival: int, head: int, at: int) -> bool:
    usage, heads_usage = weighted_usage(s, rival, at), weighted_usage(s, head, at)
    return usage < heads_usage if usage != heads_usage else goes_before(s, rival, head)
