"""Which pods may evict, whom they may evict, and how far their queue lets them go."""

from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is
from lab.schedulers.volcano.kernel.eviction_state import Scope
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano


@kernel
def may_try(s: Volcano, pod: Pod, is_examined: bool) -> bool:
    """Whether preempt looks for a node for the pod."""
    if not s.jobs[pod.job].preempts:
        return False
    if pod.nominated == NONE or s.switches.nomination != Is.BIND:
        return True
    if not s.sim.cluster.nodes[pod.nominated].up:
        return False
    # Until the pod is examined the filters return an error, which upstream takes as permission to preempt.
    filters_work = is_examined or not tiers.has_plugins(s, ExtensionPoint.PREDICATE)
    passes = filters_work and tiers.passes_predicates(s, pod.shape, pod.nominated, True)
    if passes and tiers.suits_other_pods(s, pod, pod.nominated, False):
        return False
    is_resolvable = not filters_work or tiers.suits_other_pods(s, pod, pod.nominated, True)
    return not (
        is_resolvable and _awaits_victims(s, pod) and tiers.passes_predicates(s, pod.shape, pod.nominated, False)
    )


@kernel
def _awaits_victims(s: Volcano, pod: Pod) -> bool:
    """Whether a pod of lower priority that the scheduler has evicted is terminating on the nominated node."""
    node = s.nodes[pod.nominated]
    row = node.first_pod if node.in_transition > 0 else NONE
    while row != NONE:
        other = s.pods[row]
        was_evicted = other.reason == Reason.PREEMPTED or other.reason == Reason.RECLAIMED
        if other.status == Status.TERMINATING and was_evicted and s.jobs[other.job].priority < s.jobs[pod.job].priority:
            return True
        row = other.next_on_node
    return False


@kernel
def is_evictable(s: Volcano, job: Job, scope: int) -> bool:
    flag = s.switches.preemptible_flag
    return job.preemptible or flag == Is.NO or (flag == Is.PARTLY and scope == Scope.JOB)


@kernel
def is_in_scope(s: Volcano, preemptor: Job, job: Job, scope: int) -> bool:
    if scope == Scope.OTHER_QUEUES:
        is_covered = job.queue != preemptor.queue and s.queues[job.queue].reclaimable
    else:
        is_covered = job.queue == preemptor.queue and (job.row == preemptor.row) == (scope == Scope.JOB)
    return is_covered and is_evictable(s, job, scope)


@kernel
def queue_allows(s: Volcano, queue: int, shape: int, scope: int) -> bool:
    """Whether a pod may reclaim, or has preempted enough. The more its queue has allocated, the less it allows."""
    if scope == Scope.OTHER_QUEUES:
        return tiers.may_reclaim(s, queue, shape)
    if s.switches.preempt_until == Is.ALLOCATABLE:
        return tiers.is_allocatable(s, queue, shape)
    return s.switches.preempt_until == Is.ROOM or not tiers.is_overused(s, queue)
