"""allocate: the best queue's best job has the next turn. A gang takes its minimum in one, and then a pod a turn."""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.actions.enqueue import admit
from lab.schedulers.volcano.kernel.agenda import (
    add_job,
    add_queue,
    best_queue,
    clear_jobs,
    drop_queue,
    drop_queue_at,
    end_turn,
    first_job,
    has_job,
    keeps_every_queue,
    open_agenda,
    pop_job,
    take_job,
)
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.places import await_shape, lacks_places, note_places, review_awaited
from lab.schedulers.volcano.kernel.ranking import best_node, is_feasible
from lab.schedulers.volcano.kernel.session.files import is_watched
from lab.schedulers.volcano.kernel.session.jobs import has_pod_left, ready_in_role, ready_pods
from lab.schedulers.volcano.kernel.session.nodes import fits_idle
from lab.schedulers.volcano.kernel.session.refusals import object_to, object_to_pods, refuse, refuse_queue
from lab.schedulers.volcano.kernel.session.transactions import commit, discard, leave_open, pipeline, place
from lab.schedulers.volcano.kernel.state import File, Job, Pod, Volcano
from lab.schedulers.volcano.kernel.tiers import is_allocatable, is_overused, is_pipelined, is_ready, is_valid


@kernel
def allocate(s: Volcano) -> None:
    if not s.conf.listed.enqueue and s.switches.enqueue_optional == Is.YES:
        _admit_all(s)
    is_lagged = s.switches.queue_pick == Is.LAGGED
    _gather(s, s.cycle.skips, False)
    if is_lagged and s.agenda.head.queues > 1:
        _gather(s, False, True)  # every turn lets the choice catch up, even one that does nothing
    queue = best_queue(s)
    while queue != NONE:
        following = NONE
        if is_overused(s, queue):
            object_to(s, Reason.OVERUSED, queue)
            refuse_queue(s, queue, Stage.ALLOCATE)
            drop_queue(s, queue)
        elif has_job(s, queue):
            following = best_queue(s) if is_lagged else NONE
            _give_turn(s, take_job(s, queue))
        elif s.switches.queue_pick == Is.SCAN_STOP:
            _stop_behind(s, queue)
        else:
            drop_queue(s, queue)
        queue = best_queue(s) if following == NONE else following


@kernel
def _admit_all(s: Volcano) -> None:
    for queue in range(s.cycle.queues):
        while s.files.first[File.PENDING][queue] != NONE:
            admit(s, s.jobs[s.files.first[File.PENDING][queue]])


@kernel
def _stop_behind(s: Volcano, queue: int) -> None:
    object_to(s, Reason.QUEUE_AHEAD, queue)
    while s.agenda.head.queues > 0:
        refuse_queue(s, s.agenda.queues[0], Stage.ALLOCATE)
        drop_queue(s, s.agenda.queues[0])


@kernel
def _gather(s: Volcano, skips: bool, with_idle_jobs: bool) -> None:
    open_agenda(s)
    s.agenda.head.skips = skips
    review_awaited(s)
    lists_idle_queues = s.switches.queue_pick == Is.SCAN_STOP or keeps_every_queue(s)
    visits_all, is_spent = lists_idle_queues or not skips, True
    if visits_all or s.cycle.spent_as_of != s.cycle.gains:
        for queue in range(s.cycle.queues):
            if visits_all or s.queues[queue].spent_as_of != s.cycle.gains:
                _gather_queue(s, queue, skips, with_idle_jobs)
                is_spent &= s.queues[queue].spent_as_of == s.cycle.gains
        s.cycle.spent_as_of = s.cycle.gains if is_spent else NONE


@kernel
def _gather_queue(s: Volcano, queue: int, skips: bool, with_idle_jobs: bool) -> None:
    clear_jobs(s, queue)
    has_admitted, wants, is_spent = s.files.first[File.FULL][queue] != NONE, False, True
    row = s.files.first[File.WANTING][queue]
    while row != NONE:
        job = s.jobs[row]
        if skips and lacks_places(s, job):
            await_shape(s, job.shape)
            has_admitted = wants = True
        else:
            is_spent, job.next_pod, has_pods = False, job.first_pod, job.pending > job.best_effort
            if is_valid(s, job):
                has_admitted, wants = True, wants or has_pods
                if with_idle_jobs or (has_pods and not (skips and _is_hopeless(s, job))):
                    add_job(s, job)
        row = job.next
    s.queues[queue].spent_as_of = s.cycle.gains if is_spent else NONE
    row = s.files.first[File.FULL][queue] if with_idle_jobs else NONE
    while row != NONE:
        add_job(s, s.jobs[row])
        row = s.jobs[row].next
    may_stop_others = has_admitted and s.switches.queue_pick == Is.SCAN_STOP
    if has_job(s, queue) or may_stop_others or (wants and keeps_every_queue(s)):
        add_queue(s, queue)


@kernel
def _is_hopeless(s: Volcano, job: Job) -> bool:
    """No pod of the job has room in its queue and on a node. It stays so, since this action frees neither."""
    if not job.is_in_job_class and (job.nominated > 0 or is_watched(s, job)):
        return False
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if role.pending > 0 and not role.is_best_effort and is_allocatable(s, job.queue, role.shape):
            if best_node(s, role.shape) != NONE:
                return False
            note_places(s, role.shape, 0)
    return True


@kernel
def _give_turn(s: Volcano, job: Job) -> None:
    if s.agenda.head.skips and lacks_places(s, job):
        _drop_spent(s)
        return
    may_return = _take_pods(s, job)
    if is_ready(s, job):
        commit(s)
    elif s.switches.failed_gang == Is.KEPT or (s.switches.failed_gang == Is.VOTE and is_pipelined(s, job)):
        may_return = False
        leave_open(s)
    else:
        may_return = False
        discard(s)
    end_turn(s, job, may_return and has_pod_left(s, job, False) and not (s.agenda.head.skips and _is_hopeless(s, job)))


@kernel
def _drop_spent(s: Volcano) -> None:
    """When one job lacks places, its like in other queues do. Those need not wait for their turns to be dropped."""
    if s.switches.queue_pick == Is.LAGGED or s.switches.queue_pick == Is.SCAN_STOP or keeps_every_queue(s):
        return
    for index in range(s.agenda.head.queues - 1 if s.agenda.head.parked == 0 else -1, -1, -1):
        queue = s.agenda.queues[index]
        while has_job(s, queue) and not s.queues[queue].is_disordered and lacks_places(s, first_job(s, queue)):
            pop_job(s, queue)
        if not (has_job(s, queue) or is_overused(s, queue)):
            drop_queue_at(s, index)


@kernel
def _take_pods(s: Volcano, job: Job) -> bool:
    """False if the job is to have no further turn, ready or not."""
    while has_pod_left(s, job, False):
        pod = s.pods[job.next_pod]
        job.next_pod += 1
        if not is_allocatable(s, job.queue, pod.shape):
            refuse(s, job, Stage.ALLOCATE)
        elif s.roles[pod.role].failed_in != s.cycle.number or s.switches.no_node == Is.STOP:
            if _find_node(s, pod):
                if is_ready(s, job):
                    break
            elif s.switches.no_node == Is.STOP or not _can_go_on(s, job):
                return s.switches.no_node != Is.STOP
    return True


@kernel
def _find_node(s: Volcano, pod: Pod) -> bool:
    pod.examined_in = s.cycle.number
    node = pod.nominated if _keeps_to_nomination(s, pod) else best_node(s, pod.shape)
    if node == NONE:
        s.roles[pod.role].failed_in = s.cycle.number
        if s.jobs[pod.job].shape != NONE:
            note_places(s, pod.shape, s.cycle.steps)
        object_to_pods(s, Reason.NO_NODE, s.jobs[pod.job])
        refuse(s, s.jobs[pod.job], Stage.ALLOCATE)
    elif fits_idle(s, pod.shape, node):
        place(s, pod, node)
    else:
        pipeline(s, pod, node, False)
    return node != NONE


@kernel
def _keeps_to_nomination(s: Volcano, pod: Pod) -> bool:
    if pod.nominated == NONE or not is_feasible(s, pod.shape, pod.nominated):
        return False
    return s.switches.nomination == Is.BIND or fits_idle(s, pod.shape, pod.nominated)


@kernel
def _can_go_on(s: Volcano, job: Job) -> bool:
    possible = ready_pods(s, job)
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if role.failed_in != s.cycle.number:
            possible += 0 if role.is_best_effort else role.pending
        elif ready_in_role(s, role) < role.minimum:
            return False
    return job.minimum < job.replicas and (job.role_minima_apply or possible >= job.minimum)
