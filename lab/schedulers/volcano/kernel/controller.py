"""The admission webhook and the job controller, which create and delete jobs and their pods.

Rows of jobs, roles and pods are reused, so that memory grows with the backlog and not with the trace.
"""

from lab.kernel.containers.heap import discard, top
from lab.kernel.engine.allocations import split_plan
from lab.kernel.engine.node_changes import must_leave, stop_leaving
from lab.kernel.engine.operations import EVERY_NODE, admit, end_admission, reject, start, stop
from lab.kernel.engine.pod_creation import want_no_pods
from lab.kernel.engine.prefetching import JOBS_AHEAD
from lab.kernel.engine.termination import has_graces
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind, InDump
from lab.kernel.jit import NONE, kernel, prefetch
from lab.kernel.placement.snapshot import plan_snapshot
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.convergence import Fact, toggle_fact
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty, relist, track_refusals, unlist
from lab.schedulers.volcano.kernel.framework.statement import set_status
from lab.schedulers.volcano.kernel.lifecycle import (
    await_resource_quotas,
    begin_termination,
    count_absent,
    create_missing_pods,
    hold_back,
    lose_pod,
    set_absent,
)
from lab.schedulers.volcano.kernel.plugins.water_filling import invalidate_deserved
from lab.schedulers.volcano.kernel.session.jobs import end_pod
from lab.schedulers.volcano.kernel.session.nodes import count_on_node
from lab.schedulers.volcano.kernel.session.queues import account_request, update_accounts
from lab.schedulers.volcano.kernel.session.resources import is_scalar
from lab.schedulers.volcano.kernel.state import Blocks, Job, Phase, Pod, Status, Volcano


@kernel
def receive(s: Volcano, number: int) -> None:
    spec = s.sim.inputs.jobs[number]
    is_admitted = spec.in_snapshot or spec.in_dump == InDump.ADMITTED
    # A job that is in the cluster has passed the webhook, even if its queue has closed since.
    has_passed = is_admitted or (spec.in_dump == InDump.PENDING and _webhook(s, spec.queue) == Reason.QUEUE_CLOSED)
    if not has_passed and _webhook(s, spec.queue) != Reason.NO_REASON:
        reject(s.sim, number, _webhook(s, spec.queue))
        return
    _prefetch_arrival(s, number + JOBS_AHEAD // 2)
    job = _new_job(s, number)
    _add_up_requests(s, job)
    if is_admitted or s.switches.admission == Is.NONE:
        job.phase = Phase.INQUEUE
        admit(s.sim, number, job.replicas, Reason.SNAPSHOT if is_admitted else Reason.NO_REASON)
        create_pods(s, job)
        if spec.in_snapshot:
            _start_snapshot(s, job)
        update_accounts(s, job)
    track_refusals(s, job, True)


@kernel
def _prefetch_arrival(s: Volcano, number: int) -> None:
    """With many shapes and job classes, the rows of a job that is about to arrive are not in the processor's cache."""
    inputs = s.sim.inputs
    if number < len(inputs.jobs):
        shape = inputs.tasks[inputs.jobs[number].first_task].shape
        job_class = 2 * (inputs.jobs[number].job_class - inputs.traces[s.sim.clock.trace].first_job_class)
        prefetch(s.requests[shape], 0)
        prefetch(s.requests[shape], len(s.units) - 1)
        prefetch(s.shapes, shape)
        prefetch(s.is_best_effort, shape)
        prefetch(s.job_lists.heads, job_class)
        prefetch(s.job_lists.job_classes.roots, job_class)


@kernel
def _webhook(s: Volcano, queue: int) -> int:
    spec = s.sim.inputs.queues[s.sim.queues[queue].spec]
    if s.switches.admission != Is.NONE and (spec.closed or spec.missing):
        return Reason.QUEUE_CLOSED if spec.closed else Reason.QUEUE_MISSING
    has_trees = s.switches.queue_tree != Is.NO
    return Reason.QUEUE_NOT_LEAF if has_trees and s.queues[queue].children > 0 else Reason.NO_REASON


@kernel
def _new_job(s: Volcano, number: int) -> Job:
    """Takes a free row. All its counts are 0 already, since `delete_job` leaves them so."""
    spec, row = s.sim.inputs.jobs[number], take_rows(s.job_rows, 1)
    job, s.row_of[number] = s.jobs[row], row
    job.row, job.number, job.queue, job.submit = row, number, spec.queue, spec.submit
    job.job_class = spec.job_class - s.sim.inputs.traces[s.sim.clock.trace].first_job_class
    job.priority, job.preemptible, job.preempts = spec.priority, spec.preemptible, spec.preempts
    job.retries, job.restarted_in, job.has_task_rules = 0, NONE, False
    job.created = s.cycle.created = s.cycle.created + 1
    job.minimum, job.replicas = spec.minimum, spec.replicas
    job.is_live, job.has_logged_unrequested, job.job_list, job.first_pod = True, False, NONE, NONE
    job.first_role = take_rows(s.role_rows, spec.end_task - spec.first_task)
    job.end_role = job.first_role + spec.end_task - spec.first_task
    job.role_minima_apply = s.switches.role_minima and job.minimum >= _role_minima(s, job)
    for task in range(spec.first_task, spec.end_task):
        role, written = s.roles[job.first_role + task - spec.first_task], s.sim.inputs.tasks[task]
        role.task, role.shape, role.replicas = task, written.shape, written.replicas
        role.minimum = written.own_minimum if job.role_minima_apply else 0
        role.is_best_effort = s.is_best_effort[role.shape]
        job.has_task_rules |= written.depends_on != 0 or written.partition_size > 0 or written.max_retry > 0
    first = s.roles[job.first_role]
    job.shape = first.shape if first.replicas == job.replicas and not first.is_best_effort else NONE
    _count_job(s, job, 1)
    return job


@kernel
def _count_job(s: Volcano, job: Job, sign: int) -> None:
    queue = s.queues[job.queue]
    if queue.jobs == 0 or queue.jobs + sign == 0:
        invalidate_deserved(s)
    s.cycle.jobs += sign
    queue.jobs += sign


@kernel
def _role_minima(s: Volcano, job: Job) -> int:
    spec, minima = s.sim.inputs.jobs[job.number], 0
    for task in range(spec.first_task, spec.end_task):
        minima += s.sim.inputs.tasks[task].own_minimum
    return minima


@kernel
def _add_up_requests(s: Volcano, job: Job) -> None:
    minimum, whole, rule = s.min_resources[job.row], s.whole_request[job.row], s.switches.min_resources
    is_by_role = rule == Is.BY_ROLE and job.minimum >= _role_minima(s, job)
    left = job.minimum - (_role_minima(s, job) if is_by_role else 0)
    for resource in range(len(whole)):
        minimum[resource] = whole[resource] = 0
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        own = s.sim.inputs.tasks[role.task].own_minimum if is_by_role else 0
        more = min(role.replicas - own, left)
        left, role.in_min_resources = left - more, own + more
        for resource in range(len(whole)):
            whole[resource] += role.replicas * s.requests[role.shape][resource]
            if rule != Is.FIRST_NO_GPU or not is_scalar(resource):
                minimum[resource] += (own + more) * s.requests[role.shape][resource]


@kernel
def create_pods(s: Volcano, job: Job) -> None:
    job.first_pod = row = take_rows(s.pod_rows, job.replicas)
    index = 0
    while row < end_pod(job):
        for role in range(job.first_role, job.end_role):
            end = min(index + 1, s.roles[role].replicas) if s.switches.pod_order == Is.INDEX else s.roles[role].replicas
            for each in range(index, end):
                _create_pod(s, row, job, role, each)
                row += 1
        index += 1
    s.cycle.best_effort += job.best_effort
    s.convergence.moves += 1
    account_request(s, job.queue, s.whole_request[job.row], 1)
    if s.sim.inputs.jobs[job.number].in_snapshot:
        return
    if job.has_task_rules:
        for each in range(job.first_pod, end_pod(job)):
            hold_back(s, job, s.pods[each])
        create_missing_pods(s, job)
    await_resource_quotas(s, job)


@kernel
def _create_pod(s: Volcano, row: int, job: Job, role: int, index: int) -> None:
    pod = s.pods[row]
    pod.row, pod.job, pod.role, pod.shape, pod.index = row, job.row, role, s.roles[role].shape, index
    pod.node = pod.counted_on = pod.nominated = pod.proposed = pod.evicted_in = NONE
    set_status(s, pod, Status.PENDING, NONE)


@kernel
def _start_snapshot(s: Volcano, job: Job) -> None:
    plan = plan_snapshot(s.placer, job.number)
    split_plan(s.sim, plan)
    for role in range(job.first_role, job.end_role):
        allocation, row = plan, job.first_pod
        while allocation != NONE:
            if s.sim.allocations[allocation].task == s.roles[role].task:
                while s.pods[row].role != role:
                    row += 1
                s.pods[row].allocation = allocation
                set_status(s, s.pods[row], Status.RUNNING, s.sim.allocations[allocation].node)
                count_on_node(s, s.pods[row], s.pods[row].node)
                row += 1
            allocation = s.sim.allocations[allocation].next
    start(s.sim, job.number, plan, Reason.SNAPSHOT)
    if job.running >= job.minimum and s.switches.admission != Is.NONE:
        job.phase = Phase.RUNNING
    await_resource_quotas(s, job)
    mark_dirty(s, job)


@kernel
def lose_pods(s: Volcano, change: Change) -> None:
    reason = Reason.NODE_REMOVED if change.kind == ChangeKind.REMOVE_NODE else Reason.TAINTED
    while _first_to_leave(s, change) != NONE:
        job = s.jobs[s.pods[_first_to_leave(s, change)].job]
        mark_dirty(s, job)
        track_refusals(s, job, True)
        for row in range(job.first_pod, end_pod(job)):
            if s.pods[row].node == change.target and _must_leave(s, change, s.pods[row]):
                lose_pod(s, job, s.pods[row], reason)
        stop_leaving(s.sim, job.number, change)
        update_accounts(s, job)
        follow_losses(s, job)


@kernel
def _first_to_leave(s: Volcano, change: Change) -> int:
    row = s.nodes[change.target].first_pod
    while row != NONE and not _must_leave(s, change, s.pods[row]):
        row = s.pods[row].next_on_node
    return row


@kernel
def _must_leave(s: Volcano, change: Change, pod: Pod) -> bool:
    return pod.status == Status.RUNNING and must_leave(s.sim, change, s.sim.constraints[pod.shape])


@kernel
def follow_losses(s: Volcano, job: Job) -> None:
    """Call this once the pods that `lose_pod` was told of are stopped."""
    if job.retry_limit > 0:
        restart(s, job)
    else:
        create_missing_pods(s, job)


@kernel
def restart(s: Volcano, job: Job) -> None:
    """Deletes the job's pods and its PodGroup. It then fails, or waits for admission as the youngest job."""
    history, limit = s.convergence, job.retry_limit
    job.retries, job.retry_limit, s.cycle.has_restarted = job.retries + 1, 0, True
    job.retries_at_once = job.retries_at_once + 1 if job.restarted_in == history.instant else 1
    job.restarted_in = history.instant
    toggle_fact(s, Fact.PODS, job.number, job.retries, 2)
    stop(s.sim, job.number, EVERY_NODE, Reason.RESTARTED, NONE)
    end_admission(s.sim, job.number, job.replicas, Reason.RESTARTED)
    _kill_pods(s, job)
    if job.retries >= limit:
        delete_job(s, job)
        reject(s.sim, job.number, Reason.OUT_OF_RETRIES)
        return
    unlist(s, job)
    job.phase, job.submit = Phase.PENDING, s.sim.clock.now
    job.created = s.cycle.created = s.cycle.created + 1
    if s.switches.admission == Is.NONE:
        job.phase = Phase.INQUEUE
        admit(s.sim, job.number, job.replicas, Reason.NO_REASON)
    create_missing_pods(s, job)
    update_accounts(s, job)
    track_refusals(s, job, True)
    relist(s, job)


@kernel
def _kill_pods(s: Volcano, job: Job) -> None:
    """For a restart, which does not undo a success. The exits that follow cause no further restart."""
    for row in range(job.first_pod, end_pod(job)):
        pod = s.pods[row]
        is_running = pod.status == Status.RUNNING
        if pod.status == Status.PENDING or (is_running and not begin_termination(s, job, pod, Reason.RESTARTED)):
            set_absent(s, job, pod, True)
            count_on_node(s, pod, NONE)
        pod.nominated, pod.is_out_of_sync = NONE, True
    job.nominated = 0
    s.cycle.room_generation += 1
    want_no_pods(s.sim, job.number)


@kernel
def retire(s: Volcano, number: int, reason: int) -> None:
    """Stops and deletes a job that is about to finish or be cancelled."""
    job = s.jobs[s.row_of[number]]
    stop(s.sim, number, EVERY_NODE, reason, NONE)
    for row in range(job.first_pod, end_pod(job) if has_graces(s.sim) else NONE):
        if s.pods[row].status == Status.RUNNING:
            begin_termination(s, job, s.pods[row], reason)
    if job.phase != Phase.PENDING:
        end_admission(s.sim, number, job.replicas, reason)
    delete_job(s, job)
    _prefetch_job(s, top(s.sim.completions))


@kernel
def _prefetch_job(s: Volcano, number: int) -> None:
    """The next job to end began long ago, so its rows have left the processor's cache."""
    if number != NONE:
        job = s.jobs[s.row_of[number]]
        prefetch(s.pods, job.first_pod)
        prefetch(s.roles, job.first_role)
        prefetch(s.dirty_jobs.position, job.row)
        prefetch(s.tracked_jobs.position, job.row)


@kernel
def delete_job(s: Volcano, job: Job) -> None:
    unlist(s, job)
    discard(s.dirty_jobs, job.row)
    discard(s.tracked_jobs, job.row)
    _delete_pods(s, job)
    job.is_live = False
    _count_job(s, job, -1)
    if job.terminating == 0:
        free_rows(s, job)


@kernel
def _delete_pods(s: Volcano, job: Job) -> None:
    want_no_pods(s.sim, job.number)
    for row in range(job.first_pod, end_pod(job)):
        pod = s.pods[row]
        s.cycle.best_effort -= s.roles[pod.role].is_best_effort
        if pod.status == Status.ABSENT or pod.status == Status.TERMINATING:
            count_absent(s, job, pod, -1)
        else:
            set_status(s, pod, Status.ABSENT, NONE)
            count_on_node(s, pod, NONE)
    s.cycle.room_generation += 1
    if job.first_pod != NONE:
        account_request(s, job.queue, s.whole_request[job.row], -1)
    job.phase, job.nominated = Phase.PENDING, 0
    update_accounts(s, job)


@kernel
def free_rows(s: Volcano, job: Job) -> None:
    if job.first_pod != NONE:
        return_rows(s.pod_rows, job.first_pod, job.replicas)
    return_rows(s.role_rows, job.first_role, job.end_role - job.first_role)
    return_rows(s.job_rows, job.row, 1)


@kernel
def take_rows(blocks: Blocks, length: int) -> int:
    first = blocks.first_free[length]
    if first != NONE:
        blocks.first_free[length] = blocks.next_free[first]
        return first
    if blocks.used[0] + length > len(blocks.next_free):
        raise OverflowError("pods at once")
    blocks.used[0] += length
    return blocks.used[0] - length


@kernel
def return_rows(blocks: Blocks, first: int, length: int) -> None:
    blocks.next_free[first], blocks.first_free[length] = blocks.first_free[length], first
