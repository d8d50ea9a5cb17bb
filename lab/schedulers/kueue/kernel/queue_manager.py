"""The waiting jobs of each queue, and which of them are inadmissible.

Kueue marks equivalent jobs inadmissible together, so the mark belongs to the job class. Marking and requeueing only
record a tick: a job class is inadmissible if it was marked after its queue was last requeued.
"""

from lab.kernel.containers.treap import first_after, insert, remove
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.local_usage import shares_by_usage, weighted_usage
from lab.schedulers.kueue.kernel.quota_tree import queue_of, request_of
from lab.schedulers.kueue.kernel.state import Head, JobClass, Kueue, QuotaNode, WorkloadState


@kernel
def job_class_of(s: Kueue, job: int) -> int:
    return s.sim.inputs.jobs[job].job_class - s.sim.inputs.traces[s.sim.clock.trace].first_job_class


@kernel
def tick(s: Kueue) -> int:
    s.status.tick += 1
    return s.status.tick


@kernel
def goes_before(s: Kueue, one: int, other: int) -> bool:
    priority, other_priority = s.sim.inputs.jobs[one].priority, s.sim.inputs.jobs[other].priority
    return priority > other_priority if priority != other_priority else s.jobs[one].timestamp < s.jobs[other].timestamp


@kernel
def is_prioritized(s: Kueue, head: Head) -> bool:
    """Whether the gate PrioritizePreemptorWorkloads puts the head before the others, and lets it reserve quota."""
    return s.quota_nodes[head.queue].preemptor == head.job


@kernel
def _is_inadmissible(queue: QuotaNode, job_class: JobClass) -> bool:
    is_marked_with_all = (
        job_class.head != NONE
        and job_class.listed_at < queue.all_inadmissible_at
        and queue.all_inadmissible_at > queue.requeued_at
    )
    return job_class.inadmissible_at > queue.requeued_at or is_marked_with_all


@kernel
def enqueue(s: Kueue, job: int) -> None:
    number, queue = job_class_of(s, job), s.quota_nodes[queue_of(s, job)]
    job_class, s.jobs[job].state = s.job_classes[number], WorkloadState.QUEUED
    insert(s.waiting, number, job, s.jobs[job].timestamp, 0)
    if job_class.head == NONE:
        job_class.head, job_class.listed_at = job, tick(s)
        _count_job_class(s, queue, job_class, 1)
        _set_class_min_request(s, number, job)
        _link(s, queue, number, queue.last_job_class)
    elif s.jobs[job].timestamp < s.jobs[job_class.head].timestamp:
        _move(s, queue, number, job)


@kernel
def dequeue(s: Kueue, job: int) -> None:
    number, queue = job_class_of(s, job), s.quota_nodes[queue_of(s, job)]
    job_class, s.jobs[job].state = s.job_classes[number], WorkloadState.ABSENT
    remove(s.waiting, number, job)
    if queue.sticky == job:
        queue.sticky = NONE
    if queue.preemptor == job:
        queue.preemptor = NONE
    if job_class.head != job:
        return
    following = first_after(s.waiting, number, s.jobs[job].timestamp, job, 0)
    if following != NONE:
        _move(s, queue, number, following)
        return
    if _is_inadmissible(queue, job_class):
        job_class.inadmissible_at = tick(s)  # a like job that comes later is inadmissible too
    _count_job_class(s, queue, job_class, -1)
    _unlink(s, queue, number)
    job_class.head = NONE


@kernel
def _count_job_class(s: Kueue, queue: QuotaNode, job_class: JobClass, sign: int) -> None:
    queue.job_classes += sign
    queue.ready += 0 if _is_inadmissible(queue, job_class) else sign
    queue.is_min_request_stale, queue.prefiltered_at, queue.lacking_fr = True, NONE, NONE


@kernel
def _set_class_min_request(s: Kueue, job_class: int, job: int) -> None:
    inputs, request = s.sim.inputs, s.class_min_request[job_class]
    for resource in range(len(request)):
        request[resource] = 0
        for task in range(inputs.jobs[job].first_task, inputs.jobs[job].end_task):
            request[resource] += inputs.tasks[task].own_minimum * request_of(s, task)[resource]


@kernel
def _move(s: Kueue, queue: QuotaNode, number: int, head: int) -> None:
    near = s.job_classes[number].previous
    _unlink(s, queue, number)
    s.job_classes[number].head = head
    _link(s, queue, number, near)


@kernel
def _link(s: Kueue, queue: QuotaNode, number: int, previous: int) -> None:
    """Inserts a job class into its queue's list. The search for its place begins at `previous`."""
    job_class = s.job_classes[number]
    while previous != NONE and goes_before(s, job_class.head, s.job_classes[previous].head):
        previous = s.job_classes[previous].previous
    following = queue.first_job_class if previous == NONE else s.job_classes[previous].next
    while following != NONE and goes_before(s, s.job_classes[following].head, job_class.head):
        previous, following = following, s.job_classes[following].next
    _join(s, queue, previous, number)
    _join(s, queue, number, following)
    if queue.cursor == NONE or goes_before(s, job_class.head, s.job_classes[queue.cursor].head):
        queue.cursor = number


@kernel
def _unlink(s: Kueue, queue: QuotaNode, number: int) -> None:
    if queue.cursor == number:
        queue.cursor = s.job_classes[number].next
    _join(s, queue, s.job_classes[number].previous, s.job_classes[number].next)


@kernel
def _join(s: Kueue, queue: QuotaNode, previous: int, following: int) -> None:
    if previous == NONE:
        queue.first_job_class = following
    else:
        s.job_classes[previous].next = following
    if following == NONE:
        queue.last_job_class = previous
    else:
        s.job_classes[following].previous = previous


@kernel
def head_of(s: Kueue, queue: QuotaNode) -> int:
    """The job that the queue puts forward. The queue must have a job class that is not inadmissible."""
    while _is_inadmissible(queue, s.job_classes[queue.cursor]):
        queue.cursor = s.job_classes[queue.cursor].next
    is_sticky = queue.sticky != NONE and not _is_inadmissible(queue, s.job_classes[job_class_of(s, queue.sticky)])
    head = queue.sticky if is_sticky else s.job_classes[queue.cursor].head
    return _least_used(s, queue, head) if shares_by_usage(s, queue_of(s, head)) else head


@kernel
def _least_used(s: Kueue, queue: QuotaNode, head: int) -> int:
    """The first job of the LocalQueues that have used least. The usual head, even a sticky one, wins only a tie."""
    least, number = weighted_usage(s, head, s.sim.clock.now), queue.cursor
    while number != NONE:
        job_class = s.job_classes[number]
        if not _is_inadmissible(queue, job_class):
            usage = weighted_usage(s, job_class.head, s.sim.clock.now)
            if usage < least:
                head, least = job_class.head, usage
        number = job_class.next
    return head


@kernel
def mark_inadmissible(s: Kueue, queue: QuotaNode, job: int) -> None:
    s.job_classes[job_class_of(s, job)].inadmissible_at = tick(s)
    queue.ready -= 1


@kernel
def mark_all_inadmissible(s: Kueue, queue: QuotaNode) -> None:
    queue.all_inadmissible_at, queue.ready, queue.cursor = tick(s), 0, NONE


@kernel
def request_requeue(s: Kueue, quota_node: int) -> None:
    """Asks that the inadmissible jobs of the quota node's whole tree be tried again."""
    s.quota_nodes[s.quota_nodes[quota_node].root].needs_requeue = s.status.needs_requeue = True


@kernel
def requeue_inadmissible(s: Kueue) -> None:
    now, s.status.needs_requeue = tick(s), False
    for index in range(s.status.quota_nodes):
        quota_node = s.quota_nodes[index]
        if s.quota_nodes[quota_node.root].needs_requeue:
            requeue_all(quota_node, now)
    for index in range(s.status.quota_nodes):
        s.quota_nodes[index].needs_requeue = False


@kernel
def requeue_all(queue: QuotaNode, now: int) -> None:
    queue.requeued_at, queue.ready, queue.cursor = now, queue.job_classes, queue.first_job_class
