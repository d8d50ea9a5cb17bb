"""reclaim: a job evicts pods of other queues."""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.actions.claimants import gather_claimants, list_claimants, take_claimant
from lab.schedulers.volcano.kernel.agenda import best_queue, drop_queue, end_turn, has_job
from lab.schedulers.volcano.kernel.conf import Is, Question
from lab.schedulers.volcano.kernel.session.amounts import at_most
from lab.schedulers.volcano.kernel.session.jobs import has_pod_left
from lab.schedulers.volcano.kernel.session.nodes import fits_future
from lab.schedulers.volcano.kernel.session.refusals import object_to, object_to_pods, refuse, refuse_queue
from lab.schedulers.volcano.kernel.session.transactions import commit, discard, evict, leave_open, pipeline, undo_from
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano
from lab.schedulers.volcano.kernel.tiers import is_overused, is_pipelined, is_starving, may_reclaim, passes
from lab.schedulers.volcano.kernel.victims import choose_victims, list_candidates, take_victim, victims_suffice


@kernel
def reclaim(s: Volcano) -> None:
    list_claimants(s, s.switches.reclaim_claimants == Is.STARVING, False)
    for index in range(s.agenda.head.queues):
        gather_claimants(s, s.agenda.queues[index])
    while s.agenda.head.queues > 0:
        queue = best_queue(s)
        if is_overused(s, queue):
            object_to(s, Reason.OVERUSED, queue)
            refuse_queue(s, queue, Stage.RECLAIM)
        elif s.switches.reclaim == Is.BY_JOB:
            while has_job(s, queue):
                _for_job(s, take_claimant(s, queue))
        elif has_job(s, queue) and _for_one_pod(s, take_claimant(s, queue)):
            continue
        drop_queue(s, queue)


@kernel
def _is_claiming(s: Volcano, job: Job) -> bool:
    return (s.switches.reclaim_claimants == Is.PENDING or is_starving(s, job)) and has_pod_left(s, job, True)


@kernel
def _for_job(s: Volcano, job: Job) -> None:
    failed_role = NONE
    while _is_claiming(s, job):
        pod = s.pods[job.next_pod]
        job.next_pod += 1
        if not may_reclaim(s, job.queue, pod.shape):
            refuse(s, job, Stage.RECLAIM)
        elif pod.role == failed_role and s.cycle.skips:  # nothing has changed since its twin failed
            pod.examined_in = s.cycle.number
        else:
            failed_role = NONE if _visit_nodes(s, pod) else pod.role
    if is_pipelined(s, job):
        commit(s)
    else:
        discard(s)
    end_turn(s, job, False)


@kernel
def _for_one_pod(s: Volcano, job: Job) -> bool:
    """False if the queue is done for this cycle. There is no transaction."""
    if not _is_claiming(s, job):
        return False
    pod = s.pods[job.next_pod]
    job.next_pod += 1
    if not may_reclaim(s, job.queue, pod.shape):
        refuse(s, job, Stage.RECLAIM)
        return False
    succeeds = _visit_nodes(s, pod)
    leave_open(s)
    end_turn(s, job, succeeds)
    return True


@kernel
def _visit_nodes(s: Volcano, pod: Pod) -> bool:
    pod.examined_in = s.cycle.number
    for node in range(s.sim.clock.nodes):
        if _has_victims(s, pod, node) and _make_room(s, pod, node):
            return True
    object_to_pods(s, Reason.NO_VICTIMS, s.jobs[pod.job])
    refuse(s, s.jobs[pod.job], Stage.RECLAIM)
    return False


@kernel
def _has_victims(s: Volcano, pod: Pod, node: int) -> bool:
    if not passes(s, pod.shape, node, s.switches.pods_scalar == Is.NO):
        return False
    if list_candidates(s, pod, node, Stage.RECLAIM) == 0 or not victims_suffice(s, pod, node):
        return False
    choose_victims(s, pod, Question.RECLAIM_VICTIMS)
    return victims_suffice(s, pod, node)


@kernel
def _make_room(s: Volcano, pod: Pod, node: int) -> bool:
    first_step, is_by_job = s.cycle.steps, s.switches.reclaim == Is.BY_JOB
    while not (fits_future(s, pod.shape, node) if is_by_job else _has_evicted_enough(s, pod, first_step)):
        victim = take_victim(s, pod, s.switches.reclaim_order == Is.AFRESH)
        if victim == NONE:
            undo_from(s, first_step if is_by_job else s.cycle.steps)
            return False
        evict(s, s.pods[victim], s.jobs[pod.job], Reason.RECLAIMED)
    pipeline(s, pod, node, s.cycle.steps > first_step and s.switches.nomination == Is.BIND)
    return True


@kernel
def _has_evicted_enough(s: Volcano, pod: Pod, first_step: int) -> bool:
    for resource in range(len(s.units)):
        evicted = 0
        for step in range(first_step, s.cycle.steps):
            evicted += s.requests[s.pods[s.steps[step].pod].shape][resource]
        if not at_most(s, resource, float(s.requests[pod.shape][resource]), float(evicted)):
            return False
    return s.cycle.steps > first_step
