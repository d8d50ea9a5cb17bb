"""preempt: a starving job evicts pods of its own queue."""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.actions.claimants import (
    add_claimants,
    gather_claimants,
    list_claimants,
    take_claimant,
)
from lab.schedulers.volcano.kernel.agenda import POOL, best_queue, clear_jobs, drop_queue, end_turn, has_job
from lab.schedulers.volcano.kernel.conf import Is, Question
from lab.schedulers.volcano.kernel.ranking import best_node
from lab.schedulers.volcano.kernel.session.jobs import has_pod_left
from lab.schedulers.volcano.kernel.session.nodes import fits_future
from lab.schedulers.volcano.kernel.session.refusals import object_to_pods, refuse
from lab.schedulers.volcano.kernel.session.transactions import commit, discard, evict, pipeline, undo_from
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano
from lab.schedulers.volcano.kernel.tiers import (
    is_allocatable,
    is_asked,
    is_overused,
    is_pipelined,
    is_starving,
    node_score,
    passes,
)
from lab.schedulers.volcano.kernel.victims import (
    WITHIN_JOB,
    choose_victims,
    list_candidates,
    take_victim,
    victims_suffice,
)


@kernel
def preempt(s: Volcano) -> None:
    is_in_order = s.switches.node_undo == Is.YES
    list_claimants(s, True, not is_in_order)
    if is_in_order:
        while s.agenda.head.queues > 0:
            queue = best_queue(s)
            _between_jobs(s, queue, 0)
            _within_jobs(s, queue)
            drop_queue(s, queue)
        return
    for index in range(s.agenda.head.queues):
        _between_jobs(s, s.agenda.queues[index], int(index > 0))
        _within_jobs(s, NONE)


@kernel
def _between_jobs(s: Volcano, queue: int, lost: int) -> None:
    """A job that is still in its job class has `lost` pods to a pass within jobs."""
    s.agenda.head.by_creation = False
    gather_claimants(s, queue)
    while has_job(s, queue):
        job = take_claimant(s, queue)
        job.next_pod += lost * job.is_in_job_class
        returns = _try_while_starving(s, job)
        if is_pipelined(s, job):
            commit(s)
        else:
            returns = False
            discard(s)
        end_turn(s, job, returns)


@kernel
def _try_while_starving(s: Volcano, job: Job) -> bool:
    """Whether the job is returned after a commit."""
    returns, failed_role = False, NONE
    while is_starving(s, job) and has_pod_left(s, job, True):
        pod, steps = s.pods[job.next_pod], s.cycle.steps
        job.next_pod += 1
        is_futile = pod.role == failed_role and s.cycle.skips  # nothing has changed since its twin failed
        succeeds = _may_try(s, pod) and not is_futile and _try(s, pod, Stage.PREEMPT)
        if s.cycle.steps != steps:
            failed_role = NONE
        elif pod.nominated == NONE:
            failed_role = pod.role
        if not succeeds:
            object_to_pods(s, Reason.NO_VICTIMS, job)
            refuse(s, job, Stage.PREEMPT)
        returns = succeeds or (returns and s.switches.preempt_return == Is.ANY)
    return returns


@kernel
def _within_jobs(s: Volcano, queue: int) -> None:
    """Of one queue, or with NONE of all."""
    s.agenda.head.by_creation = True
    clear_jobs(s, POOL)
    for index in range(s.agenda.head.queues):
        if queue == NONE or queue == s.agenda.queues[index]:
            add_claimants(s, s.agenda.queues[index])
    while has_job(s, POOL):
        job, succeeds = take_claimant(s, POOL), True
        job.next_pod = job.first_pod
        while succeeds and has_pod_left(s, job, True):
            pod = s.pods[job.next_pod]
            job.next_pod += 1
            succeeds = _may_try(s, pod) and not _is_hopeless_alone(s, job, pod) and _try(s, pod, WITHIN_JOB)
            commit(s)
        end_turn(s, job, False)


@kernel
def _is_hopeless_alone(s: Volcano, job: Job, pod: Pod) -> bool:
    """With no pod of its own to evict, it needs a node that has room already."""
    if not s.cycle.skips or job.running > 0:
        return False
    role = s.roles[pod.role]
    counts_alike = s.switches.pods_scalar == Is.NO or s.switches.undo == Is.CLEAN
    return s.switches.needs_victim == Is.YES or (
        counts_alike and not role.is_best_effort and best_node(s, role.shape) == NONE
    )


@kernel
def _may_try(s: Volcano, pod: Pod) -> bool:
    if pod.nominated != NONE and s.switches.nomination == Is.BIND:
        if not s.sim.cluster.nodes[pod.nominated].up:
            return False
        # Until the pod is examined the filters return an error, which upstream takes as leave to preempt.
        filters_work = pod.examined_in == s.cycle.number or not is_asked(s, Question.PREDICATE)
        if filters_work and passes(s, pod.shape, pod.nominated, True):
            return False
    pod.examined_in = s.cycle.number
    return True


@kernel
def _try(s: Volcano, pod: Pod, scope: int) -> bool:
    nodes, scores, count = s.scratch.nodes, s.scratch.scores, 0
    for node in range(s.sim.clock.nodes):
        if passes(s, pod.shape, node, s.switches.pods_scalar == Is.NO):
            list_candidates(s, pod, node, scope)
            if victims_suffice(s, pod, node):  # were every candidate a victim
                nodes[count], scores[count] = node, node_score(s, pod.shape, node)
                count += 1
    while count > 0:
        best = 0
        for index in range(count):
            if scores[index] > scores[best] or (scores[index] == scores[best] and nodes[index] < nodes[best]):
                best = index
        if _try_node(s, pod, nodes[best], scope):
            return True
        count -= 1
        nodes[best], scores[best] = nodes[count], scores[count]
    return False


@kernel
def _try_node(s: Volcano, pod: Pod, node: int, scope: int) -> bool:
    list_candidates(s, pod, node, scope)
    choose_victims(s, pod, Question.PREEMPT_VICTIMS)
    if not victims_suffice(s, pod, node):
        return False
    first_step, has_freed = s.cycle.steps, False
    while not _has_room(s, pod, node):
        victim = take_victim(s, pod, True)
        if victim == NONE:
            undo_from(s, first_step if s.switches.node_undo == Is.YES else s.cycle.steps)
            return False
        evict(s, s.pods[victim], s.jobs[pod.job], Reason.PREEMPTED)
        has_freed |= not s.roles[s.pods[victim].role].is_best_effort
    pipeline(s, pod, node, has_freed and s.switches.nomination != Is.NO)
    return True


@kernel
def _has_room(s: Volcano, pod: Pod, node: int) -> bool:
    queue, until = s.jobs[pod.job].queue, s.switches.preempt_until
    if not fits_future(s, pod.shape, node):
        return False
    return (
        is_allocatable(s, queue, pod.shape)
        if until == Is.ALLOCATABLE
        else until == Is.ROOM or not is_overused(s, queue)
    )
