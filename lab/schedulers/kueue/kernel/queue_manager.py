"""The waiting jobs of each queue, and which of them are inadmissible.

Kueue marks equivalent jobs inadmissible together, so the mark belongs to the job class. Heads that are skipped only
lower `QuotaNode.ready`, and the queue's tree is told when it is next needed. Often a requeue comes first.
"""

from lab.kernel.containers.treap import first_after, insert, remove
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.class_trees import (
    EMPTY,
    attach,
    detach,
    free_slot,
    is_ready,
    mark_first,
    mark_one,
    nth_ready,
    root_of,
    take_slot,
)
from lab.schedulers.kueue.kernel.local_usage import shares_by_usage, weighted_usage
from lab.schedulers.kueue.kernel.quota_tree import queue_of, request_of, spec_of
from lab.schedulers.kueue.kernel.state import Head, Kueue, WorkloadState


@kernel
def job_class_of(s: Kueue, job: int) -> int:
    return s.sim.inputs.jobs[job].job_class - s.sim.inputs.traces[s.sim.clock.trace].first_job_class


@kernel
def slot_of(s: Kueue, job: int) -> int:
    return s.class_slots[job_class_of(s, job)]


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
def enqueue(s: Kueue, job: int) -> None:
    number, queue = job_class_of(s, job), queue_of(s, job)
    slot, s.jobs[job].state = s.class_slots[number], WorkloadState.QUEUED
    insert(s.waiting, number, job, s.jobs[job].timestamp, 0)
    if slot == EMPTY:
        s.class_slots[number] = slot = _new_class(s, job)
        s.classes.nodes[slot].is_ready = s.emptied_inadmissible_at[number] < s.quota_nodes[queue].requeued_at
        s.outlooks[queue].is_blocked = False
        _list_class(s, queue, slot, job)
    elif s.jobs[job].timestamp < s.classes.nodes[slot].timestamp:
        _unlist_class(s, queue, slot)
        _list_class(s, queue, slot, job)


@kernel
def dequeue(s: Kueue, job: int) -> None:
    number, queue = job_class_of(s, job), queue_of(s, job)
    slot, quota_node, s.jobs[job].state = s.class_slots[number], s.quota_nodes[queue], WorkloadState.ABSENT
    remove(s.waiting, number, job)
    mark_skipped_heads(s, queue)
    s.outlooks[queue].found_at = NONE
    if quota_node.sticky == job:
        quota_node.sticky = NONE
    if quota_node.preemptor == job:
        quota_node.preemptor = NONE
    if s.classes.nodes[slot].head != job:
        return
    _unlist_class(s, queue, slot)
    following = first_after(s.waiting, number, s.jobs[job].timestamp, job, 0)
    if following != NONE:
        _list_class(s, queue, slot, following)
        return
    if not s.classes.nodes[slot].is_ready:
        s.emptied_inadmissible_at[number] = tick(s)
    s.class_slots[number] = EMPTY
    free_slot(s.classes, slot)


@kernel
def _new_class(s: Kueue, job: int) -> int:
    inputs, slot = s.sim.inputs, take_slot(s.classes)
    request, s.classes.nodes[slot].priority = s.classes.requests[slot], inputs.jobs[job].priority
    for resource in range(len(request)):
        request[resource] = 0
        for task in range(inputs.jobs[job].first_task, inputs.jobs[job].end_task):
            request[resource] += inputs.tasks[task].own_minimum * request_of(s, task)[resource]
    return slot


@kernel
def _list_class(s: Kueue, queue: int, slot: int, head: int) -> None:
    node = s.classes.nodes[slot]
    mark_skipped_heads(s, queue)
    node.head, node.timestamp = head, s.jobs[head].timestamp
    attach(s.classes, queue, slot)
    s.quota_nodes[queue].ready += node.is_ready
    s.outlooks[queue].found_at = NONE


@kernel
def _unlist_class(s: Kueue, queue: int, slot: int) -> None:
    mark_skipped_heads(s, queue)
    detach(s.classes, queue, slot)
    s.quota_nodes[queue].ready -= s.classes.nodes[slot].is_ready


@kernel
def has_sticky_head(s: Kueue, queue: int) -> bool:
    sticky = s.quota_nodes[queue].sticky
    return sticky != NONE and is_ready(s.classes, queue, slot_of(s, sticky))


@kernel
def head_of(s: Kueue, queue: int) -> int:
    """The job that the queue puts forward. The queue must have a job class that is not inadmissible."""
    mark_skipped_heads(s, queue)
    head = s.quota_nodes[queue].sticky if has_sticky_head(s, queue) else nth_ready(s.classes, queue, 0).head
    return _least_used(s, queue, head) if shares_by_usage(s, queue) else head


@kernel
def _least_used(s: Kueue, queue: int, head: int) -> int:
    """The first job of the LocalQueues that have used least. The usual head, even a sticky one, wins only a tie."""
    least = weighted_usage(s, head, s.sim.clock.now)
    for nth in range(s.quota_nodes[queue].ready):
        rival = nth_ready(s.classes, queue, nth).head
        usage = weighted_usage(s, rival, s.sim.clock.now)
        if usage < least:
            head, least = rival, usage
    return head


@kernel
def mark_inadmissible(s: Kueue, queue: int, head: int) -> None:
    mark_one(s.classes, queue, slot_of(s, head))
    s.quota_nodes[queue].ready -= 1


@kernel
def skip_heads(s: Kueue, queue: int, cycles: int) -> int:
    """Lets the queue's head fail in that many cycles. Returns how many classes that marks inadmissible."""
    quota_node = s.quota_nodes[queue]
    count = 0 if spec_of(s, queue).is_strict else min(cycles, quota_node.ready)
    if count < quota_node.ready and shares_by_usage(s, queue):
        for _ in range(count):
            mark_inadmissible(s, queue, head_of(s, queue))
    else:
        quota_node.ready -= count
    return count


@kernel
def mark_skipped_heads(s: Kueue, queue: int) -> None:
    root, quota_node = root_of(s.classes, queue), s.quota_nodes[queue]
    if root.ready > quota_node.ready:
        if quota_node.ready > 0 and has_sticky_head(s, queue):
            mark_one(s.classes, queue, slot_of(s, quota_node.sticky))
        mark_first(s.classes, queue, root.ready - quota_node.ready)


@kernel
def request_requeue(s: Kueue, quota_node: int) -> None:
    """Asks that the inadmissible jobs of the quota node's whole tree be tried again."""
    s.quota_nodes[s.quota_nodes[quota_node].root].needs_requeue = s.status.needs_requeue = True


@kernel
def requeue_inadmissible(s: Kueue) -> None:
    now, s.status.needs_requeue = tick(s), False
    for index in range(s.status.quota_nodes):
        if s.quota_nodes[s.quota_nodes[index].root].needs_requeue:
            requeue_all(s, index, now)
    for index in range(s.status.quota_nodes):
        s.quota_nodes[index].needs_requeue = False


@kernel
def requeue_all(s: Kueue, queue: int, now: int) -> None:
    quota_node, root, outlook = s.quota_nodes[queue], root_of(s.classes, queue), s.outlooks[queue]
    quota_node.requeued_at = now
    if quota_node.ready < root.size:
        quota_node.ready = root.ready = root.size
        outlook.found_at, outlook.is_blocked = NONE, outlook.is_blocked and not outlook.awaits_requeue
