"""Finds the nodes on which evictions could make room for a pod, and asks no plugin. Its record is `VictimIndex`.

A pod is a *possible victim* if some tier could offer it. A node is ruled out unless the preemptor fits once all its
possible victims are gone. Within a turn that room only shrinks, so the index is brought up to date between turns.

Two numbers for each queue and node rule out most nodes before their pods are read: the GPUs that the queue holds there,
and its *exposure*, which is the higher the lower the priority of its pods.
"""

from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.caches import borrowers
from lab.schedulers.volcano.kernel.eviction_rules import is_evictable, is_in_scope
from lab.schedulers.volcano.kernel.eviction_state import Offers, Scope
from lab.schedulers.volcano.kernel.session import node_log
from lab.schedulers.volcano.kernel.session.jobs import held_pods, is_at_rest
from lab.schedulers.volcano.kernel.session.nodes import fits_future_with
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano

ABOVE_ANY_PRIORITY = 2**32


@kernel
def refresh(s: Volcano, scope: int) -> None:
    head = s.evictions.node_log.head
    if head.touched > 0 or head.cycle != s.cycle.number:
        _measure_touched(s)
    if scope == Scope.OTHER_QUEUES:
        borrowers.refresh(s)


@kernel
def _measure_touched(s: Volcano) -> None:
    log = s.evictions.node_log
    if log.head.cycle != s.cycle.number:
        node_log.touch_unsettled(s)
    for index in range(log.head.touched):
        _measure(s, log.touched[index])
    log.head.touched, log.head.last_job = 0, NONE


@kernel
def _measure(s: Volcano, node: int) -> None:
    index, has_pipelined, has_decisions = s.evictions.victim_index, False, False
    row = s.nodes[node].first_pod
    while row != NONE:
        pod = s.pods[row]
        job = s.jobs[pod.job]
        index.gpus[job.queue][node] = index.exposure[job.queue][node] = 0
        if pod.status == Status.PIPELINED:
            has_pipelined = True
        elif pod.status != Status.TERMINATING:
            has_decisions |= not is_at_rest(job)
        row = pod.next_on_node
    index.future_gpus[node] = s.sim.cluster.free[node][GPU] + s.future_gain[node][GPU]
    index.reclaimable_gpus[node], row = index.future_gpus[node], s.nodes[node].first_pod
    while row != NONE:
        if s.pods[row].status == Status.RUNNING:
            _count_pod(s, s.pods[row])
        row = s.pods[row].next_on_node
    node_log.log_change(s, node, has_pipelined, has_decisions)


@kernel
def _count_pod(s: Volcano, pod: Pod) -> None:
    index, job, gpus = s.evictions.victim_index, s.jobs[pod.job], s.sim.requests[pod.shape][GPU]
    if is_evictable(s, job, Scope.JOB):
        index.gpus[job.queue][pod.node] += gpus
        index.exposure[job.queue][pod.node] = max(index.exposure[job.queue][pod.node], _exposure(s, job))
        reasons = int(_is_always_reclaimable(s, job, pod)) + int(borrowers.did_borrow(s, job.queue))
        index.reclaimable_gpus[pod.node] += reasons * gpus


@kernel
def _is_always_offered(s: Volcano, offers: Offers, job: Job) -> bool:
    return offers.any_pod or (offers.surplus and held_pods(s, job) > job.minimum)


@kernel
def _exposure(s: Volcano, job: Job) -> int:
    offers = s.evictions.victim_index.preempt
    return NEVER if _is_always_offered(s, offers, job) else offers.lower_priority * _rank(job)


@kernel
def _rank(job: Job) -> int:
    """The job can preempt the pods whose exposure is above this."""
    return ABOVE_ANY_PRIORITY - job.priority


@kernel
def _is_always_reclaimable(s: Volcano, job: Job, pod: Pod) -> bool:
    offers = s.evictions.victim_index.reclaim
    return _is_always_offered(s, offers, job) or (
        offers.borrowed and borrowers.holds_undeserved(s, job.queue, s.requests[pod.shape])
    )


@kernel
def may_evict_own_pods(s: Volcano, job: Job) -> bool:
    return job.running > 0 and _exposure(s, job) == NEVER


@kernel
def next_node(s: Volcano, job: Job, shape: int, scope: int, first: int, needs_victims: bool) -> int:
    """The first node from this one on that is not ruled out, or NONE. Without the index, none is."""
    if not node_log.is_logged(s):
        return first if first < s.sim.clock.nodes else NONE
    index, too_few, is_reclaim = s.evictions.victim_index, _too_few_gpus(s, shape), scope == Scope.OTHER_QUEUES
    room = index.reclaimable_gpus if is_reclaim else index.future_gpus
    held = index.gpus[len(index.gpus) - 1 if is_reclaim else job.queue]
    for node in range(first, s.sim.clock.nodes):
        if room[node] + held[node] > too_few and _may_have_room(s, job, shape, scope, node, needs_victims):
            return node
    return NONE


@kernel
def _too_few_gpus(s: Volcano, shape: int) -> int:
    return s.sim.requests[shape][GPU] - s.slack[GPU] if s.sim.requests[shape][GPU] > 0 else -NEVER


@kernel
def rules_out(s: Volcano, job: Job, shape: int, scope: int, node: int) -> bool:
    index = s.evictions.victim_index
    if scope == Scope.OTHER_QUEUES:
        room = index.reclaimable_gpus[node]
    else:
        room = index.future_gpus[node] + index.gpus[job.queue][node]
    return room <= _too_few_gpus(s, shape) or not _may_have_room(s, job, shape, scope, node, False)


@kernel
def _may_have_room(s: Volcano, job: Job, shape: int, scope: int, node: int, needs_victims: bool) -> bool:
    index, needs_victims = s.evictions.victim_index, needs_victims or s.switches.needs_victim
    lacks_victims = scope != Scope.OTHER_QUEUES and index.exposure[job.queue][node] <= _rank(job)
    if lacks_victims and (needs_victims or index.future_gpus[node] <= _too_few_gpus(s, shape)):
        return False
    if not tiers.passes_predicates(s, shape, node, False):
        return False
    return sum_victims(s, job, scope, node) >= int(needs_victims) and fits_future_with(s, shape, node, s.scratch.freed)


@kernel
def sum_victims(s: Volcano, preemptor: Job, scope: int, node: int) -> int:
    """Sums the possible victims in `Scratch.freed`. Returns their number, or NONE if reclaim has no candidate."""
    freed, victims, is_reclaim = s.scratch.freed, 0, scope == Scope.OTHER_QUEUES
    for resource in range(len(freed)):
        freed[resource] = 0
    if not is_reclaim and s.evictions.victim_index.exposure[preemptor.queue][node] <= _rank(preemptor):
        return 0
    row, has_candidate = s.nodes[node].first_pod, not is_reclaim
    while row != NONE:
        pod = s.pods[row]
        job, row = s.jobs[pod.job], pod.next_on_node
        if pod.status == Status.RUNNING and is_in_scope(s, preemptor, job, scope):
            has_candidate = True
            if _is_reclaimable(s, job, pod) if is_reclaim else _exposure(s, job) > _rank(preemptor):
                victims += 1
                for resource in range(len(freed)):
                    freed[resource] += s.sim.requests[pod.shape][resource]
    return victims if has_candidate else NONE


@kernel
def _is_reclaimable(s: Volcano, job: Job, pod: Pod) -> bool:
    offers = s.evictions.victim_index.reclaim
    return _is_always_reclaimable(s, job, pod) or (offers.borrowed and borrowers.borrows(s, job.queue))
