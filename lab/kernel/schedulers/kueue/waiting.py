"""The waiting jobs of each queue. Jobs of one shape are parked together, so being parked is a property of their lane.

A wake, and parking all of a queue's lanes, only note the time. A lane is parked if it was so after the last wake.
"""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.schedulers.common.lanes import first_after, insert, remove
from lab.kernel.schedulers.kueue.demands import request_of
from lab.kernel.schedulers.kueue.state import Kueue, Lane, Member, Standing
from lab.kernel.schedulers.kueue.tree import queue_of


@kernel
def lane_of(s: Kueue, job: int) -> int:
    return s.sim.inputs.jobs[job].lane - s.sim.inputs.traces[s.sim.clock.trace].first_lane


@kernel
def tick(s: Kueue) -> int:
    s.status.tick += 1
    return s.status.tick


@kernel
def goes_before(s: Kueue, one: int, other: int) -> bool:
    priority, other_priority = s.sim.inputs.jobs[one].priority, s.sim.inputs.jobs[other].priority
    return priority > other_priority if priority != other_priority else s.jobs[one].age < s.jobs[other].age


@kernel
def is_parked(queue: Member, lane: Lane) -> bool:
    is_swept = lane.head != NONE and lane.listed_at < queue.all_parked_at and queue.all_parked_at > queue.woken_at
    return lane.parked_at > queue.woken_at or is_swept


@kernel
def enqueue(s: Kueue, job: int) -> None:
    number, queue = lane_of(s, job), s.members[queue_of(s, job)]
    lane, s.jobs[job].standing = s.lanes[number], Standing.QUEUED
    insert(s.waiting, number, job, s.jobs[job].age, 0)
    if lane.head == NONE:
        lane.head, lane.listed_at = job, tick(s)
        _count_lane(s, queue, lane, 1)
        _measure_need(s, number, job)
        _link(s, queue, number, queue.last_lane)
    elif s.jobs[job].age < s.jobs[lane.head].age:
        _move(s, queue, number, job)


@kernel
def dequeue(s: Kueue, job: int) -> None:
    number, queue = lane_of(s, job), s.members[queue_of(s, job)]
    lane, s.jobs[job].standing = s.lanes[number], Standing.ABSENT
    remove(s.waiting, number, job)
    if queue.sticky == job:
        queue.sticky = NONE
    if lane.head != job:
        return
    following = first_after(s.waiting, number, s.jobs[job].age, job, 0)
    if following != NONE:
        _move(s, queue, number, following)
        return
    if is_parked(queue, lane):
        lane.parked_at = tick(s)  # its shape stays blocked
    _count_lane(s, queue, lane, -1)
    _unlink(s, queue, number)
    lane.head = NONE


@kernel
def _count_lane(s: Kueue, queue: Member, lane: Lane, sign: int) -> None:
    queue.lanes += sign
    queue.ready += 0 if is_parked(queue, lane) else sign
    queue.has_stale_least, queue.hope_at = True, NONE


@kernel
def _measure_need(s: Kueue, lane: int, job: int) -> None:
    inputs, need = s.sim.inputs, s.needs[lane]
    for resource in range(len(need)):
        need[resource] = 0
        for task in range(inputs.jobs[job].first_task, inputs.jobs[job].end_task):
            need[resource] += inputs.tasks[task].own_minimum * request_of(s, task)[resource]


@kernel
def measure_least(s: Kueue, member: int) -> None:
    least, number = s.least[member], s.members[member].first_lane
    s.members[member].has_stale_least = False
    for resource in range(len(least)):
        least[resource] = NEVER
    while number != NONE:
        for resource in range(len(least)):
            least[resource] = min(least[resource], s.needs[number][resource])
        number = s.lanes[number].next


@kernel
def _move(s: Kueue, queue: Member, number: int, head: int) -> None:
    near = s.lanes[number].previous
    _unlink(s, queue, number)
    s.lanes[number].head = head
    _link(s, queue, number, near)


@kernel
def _link(s: Kueue, queue: Member, number: int, previous: int) -> None:
    """The search for its place begins behind `previous`."""
    lane = s.lanes[number]
    while previous != NONE and goes_before(s, lane.head, s.lanes[previous].head):
        previous = s.lanes[previous].previous
    following = queue.first_lane if previous == NONE else s.lanes[previous].next
    while following != NONE and goes_before(s, s.lanes[following].head, lane.head):
        previous, following = following, s.lanes[following].next
    _join(s, queue, previous, number)
    _join(s, queue, number, following)
    if queue.cursor == NONE or goes_before(s, lane.head, s.lanes[queue.cursor].head):
        queue.cursor = number


@kernel
def _unlink(s: Kueue, queue: Member, number: int) -> None:
    if queue.cursor == number:
        queue.cursor = s.lanes[number].next
    _join(s, queue, s.lanes[number].previous, s.lanes[number].next)


@kernel
def _join(s: Kueue, queue: Member, previous: int, following: int) -> None:
    if previous == NONE:
        queue.first_lane = following
    else:
        s.lanes[previous].next = following
    if following == NONE:
        queue.last_lane = previous
    else:
        s.lanes[following].previous = previous


@kernel
def head_of(s: Kueue, queue: Member) -> int:
    """For a queue that has a ready lane."""
    if queue.sticky != NONE and not is_parked(queue, s.lanes[lane_of(s, queue.sticky)]):
        return queue.sticky
    while is_parked(queue, s.lanes[queue.cursor]):
        queue.cursor = s.lanes[queue.cursor].next
    return s.lanes[queue.cursor].head


@kernel
def park(s: Kueue, queue: Member, job: int) -> None:
    s.lanes[lane_of(s, job)].parked_at = tick(s)
    queue.ready -= 1


@kernel
def park_all(s: Kueue, queue: Member) -> None:
    queue.all_parked_at, queue.ready, queue.cursor = tick(s), 0, NONE


@kernel
def owe_wake(s: Kueue, member: int) -> None:
    s.members[s.members[member].root].owes_wake = s.status.owes_wake = True


@kernel
def deliver_wakes(s: Kueue) -> None:
    now, s.status.owes_wake = tick(s), False
    for index in range(s.status.members):
        member = s.members[index]
        if s.members[member.root].owes_wake:
            member.woken_at, member.ready, member.cursor = now, member.lanes, member.first_lane
    for index in range(s.status.members):
        s.members[index].owes_wake = False
