"""The waiting jobs of each queue. Jobs of one shape are parked together, so being parked is a property of their job class.

A wake, and parking all of a queue's job classes, only note the time. A job class is parked if it was so after the last wake.
"""

from lab.kernel.containers.treap import first_after, insert, remove
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.kueue.kernel.demands import request_of
from lab.schedulers.kueue.kernel.quota_tree import queue_of
from lab.schedulers.kueue.kernel.state import JobClass, Kueue, QuotaNode, WorkloadState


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
    return priority > other_priority if priority != other_priority else s.jobs[one].age < s.jobs[other].age


@kernel
def is_parked(queue: QuotaNode, job_class: JobClass) -> bool:
    is_swept = (
        job_class.head != NONE and job_class.listed_at < queue.all_parked_at and queue.all_parked_at > queue.woken_at
    )
    return job_class.parked_at > queue.woken_at or is_swept


@kernel
def enqueue(s: Kueue, job: int) -> None:
    number, queue = job_class_of(s, job), s.quota_nodes[queue_of(s, job)]
    job_class, s.jobs[job].state = s.job_classes[number], WorkloadState.QUEUED
    insert(s.waiting, number, job, s.jobs[job].age, 0)
    if job_class.head == NONE:
        job_class.head, job_class.listed_at = job, tick(s)
        _count_job_class(s, queue, job_class, 1)
        _measure_need(s, number, job)
        _link(s, queue, number, queue.last_job_class)
    elif s.jobs[job].age < s.jobs[job_class.head].age:
        _move(s, queue, number, job)


@kernel
def dequeue(s: Kueue, job: int) -> None:
    number, queue = job_class_of(s, job), s.quota_nodes[queue_of(s, job)]
    job_class, s.jobs[job].state = s.job_classes[number], WorkloadState.ABSENT
    remove(s.waiting, number, job)
    if queue.sticky == job:
        queue.sticky = NONE
    if job_class.head != job:
        return
    following = first_after(s.waiting, number, s.jobs[job].age, job, 0)
    if following != NONE:
        _move(s, queue, number, following)
        return
    if is_parked(queue, job_class):
        job_class.parked_at = tick(s)  # its shape stays blocked
    _count_job_class(s, queue, job_class, -1)
    _unlink(s, queue, number)
    job_class.head = NONE


@kernel
def _count_job_class(s: Kueue, queue: QuotaNode, job_class: JobClass, sign: int) -> None:
    queue.job_classes += sign
    queue.ready += 0 if is_parked(queue, job_class) else sign
    queue.has_stale_least, queue.hope_at = True, NONE


@kernel
def _measure_need(s: Kueue, job_class: int, job: int) -> None:
    inputs, need = s.sim.inputs, s.needs[job_class]
    for resource in range(len(need)):
        need[resource] = 0
        for task in range(inputs.jobs[job].first_task, inputs.jobs[job].end_task):
            need[resource] += inputs.tasks[task].own_minimum * request_of(s, task)[resource]


@kernel
def measure_least(s: Kueue, quota_node: int) -> None:
    least, number = s.least[quota_node], s.quota_nodes[quota_node].first_job_class
    s.quota_nodes[quota_node].has_stale_least = False
    for resource in range(len(least)):
        least[resource] = NEVER
    while number != NONE:
        for resource in range(len(least)):
            least[resource] = min(least[resource], s.needs[number][resource])
        number = s.job_classes[number].next


@kernel
def _move(s: Kueue, queue: QuotaNode, number: int, head: int) -> None:
    near = s.job_classes[number].previous
    _unlink(s, queue, number)
    s.job_classes[number].head = head
    _link(s, queue, number, near)


@kernel
def _link(s: Kueue, queue: QuotaNode, number: int, previous: int) -> None:
    """The search for its place begins behind `previous`."""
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
    """For a queue that has a ready job class."""
    if queue.sticky != NONE and not is_parked(queue, s.job_classes[job_class_of(s, queue.sticky)]):
        return queue.sticky
    while is_parked(queue, s.job_classes[queue.cursor]):
        queue.cursor = s.job_classes[queue.cursor].next
    return s.job_classes[queue.cursor].head


@kernel
def park(s: Kueue, queue: QuotaNode, job: int) -> None:
    s.job_classes[job_class_of(s, job)].parked_at = tick(s)
    queue.ready -= 1


@kernel
def park_all(s: Kueue, queue: QuotaNode) -> None:
    queue.all_parked_at, queue.ready, queue.cursor = tick(s), 0, NONE


@kernel
def owe_wake(s: Kueue, quota_node: int) -> None:
    s.quota_nodes[s.quota_nodes[quota_node].root].owes_wake = s.status.owes_wake = True


@kernel
def deliver_wakes(s: Kueue) -> None:
    now, s.status.owes_wake = tick(s), False
    for index in range(s.status.quota_nodes):
        quota_node = s.quota_nodes[index]
        if s.quota_nodes[quota_node.root].owes_wake:
            quota_node.woken_at, quota_node.ready, quota_node.cursor = (
                now,
                quota_node.job_classes,
                quota_node.first_job_class,
            )
    for index in range(s.status.quota_nodes):
        s.quota_nodes[index].owes_wake = False
