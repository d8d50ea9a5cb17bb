"""Fast path: a check of a wait list sleeps for as long as one thing that a violation needs is lacking.

That is room on some node, or headroom in the list's queue. A sleeper has a *need* of each resource, and is in the
*group* of those that lack the same thing. A group knows the least need of its sleepers, so a round costs one comparison
for each group, however many jobs wait.
"""

from lab.kernel.audit.checking import charge, is_on
from lab.kernel.audit.efficiency.first_fit import allowance, count_places, pods_of, request_of
from lab.kernel.audit.efficiency.making_room import add_up_need
from lab.kernel.audit.efficiency.node_sets import gpu_level
from lab.kernel.audit.efficiency.shares import has_a_claim, share_of
from lab.kernel.audit.efficiency.state import GPU_LEVELS, WAITING_CHECKS, Check
from lab.kernel.audit.node_rules import constraint_of
from lab.kernel.audit.quotas.ledger import follow_revisions, quota_node_of_queue, rounded_request
from lab.kernel.audit.quotas.waiting import quota_left
from lab.kernel.audit.state import Audit
from lab.kernel.containers.heap import pop, push, top_key
from lab.kernel.containers.linked_lists import append, unlink
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, Table, kernel


@kernel
def falls_asleep(a: Audit, number: int, check: int) -> bool:
    """Puts the check to sleep if it cannot find a violation now, and returns whether it has."""
    e, job = a.efficiency, a.efficiency.wait_lists[number].last
    if not e.progress.may_sleep or pods_of(a, job) > 0:
        return False
    queue = a.inputs.jobs[job].queue
    _measure_need(a, job, check)
    if not _has_headroom(a, queue, check, e.need):
        _sleep(a, number, check, _room_groups(a) + queue * WAITING_CHECKS + check, e.need)
    elif check == Check.WORK_CONSERVING:
        task = _task_without_room(a, job)
        if task != NONE:
            request = request_of(a, task)
            _sleep(a, number, check, constraint_of(a, task) * GPU_LEVELS + gpu_level(request[GPU]), request)
    charge(a, check)
    return e.wait_lists[number].asleep >> check & 1 == 1


@kernel
def _measure_need(a: Audit, job: int, check: int) -> None:
    """Leaves in `need` the least headroom that the job's queue must have."""
    spec, need = a.inputs.jobs[job], a.efficiency.need
    if check == Check.SHARE_RECLAIMABLE and not a.position.has_quotas:
        add_up_need(a, job)
        has_share = False
        for resource in range(len(need)):
            has_share |= need[resource] > 0 and share_of(a, spec.queue)[resource] != NEVER
        if not (has_share and has_a_claim(a, spec.queue) and a.efficiency.progress.follows_pods and spec.preempts):
            need[GPU] = NEVER  # until the queues change
        return
    for resource in range(len(need)):
        need[resource] = int(check == Check.ELASTIC_FLOOR_FIRST)
        for task in range(spec.first_task, spec.end_task if check != Check.ELASTIC_FLOOR_FIRST else 0):
            request = rounded_request(a, task) if a.position.has_quotas else request_of(a, task)
            need[resource] = max(need[resource], _least_pods(a, task) * request[resource])


@kernel
def _least_pods(a: Audit, task: int) -> int:
    return a.inputs.tasks[task].own_minimum if a.position.has_quotas else a.inputs.tasks[task].minimum


@kernel
def _headroom(a: Audit, queue: int, check: int, resource: int) -> int:
    """For elastic-floor-first, it is 1 if some job of the queue has surplus."""
    if a.position.has_quotas:
        follow_revisions(a)
        quota_node = quota_node_of_queue(a, queue)
        if quota_node == NONE:
            return NONE
        if check == Check.ELASTIC_FLOOR_FIRST:
            return int(a.ledger.first_elastic[quota_node] != NONE)
        return quota_left(a, quota_node, resource, check == Check.SHARE_RECLAIMABLE)
    if check == Check.WORK_CONSERVING:
        return allowance(a, queue, resource)
    if check == Check.ELASTIC_FLOOR_FIRST:
        return int(a.efficiency.queues[queue].surplus > 0)
    return min(max(share_of(a, queue)[resource] - a.queue_use[queue][resource], 0), NEVER - 1)


@kernel
def _has_headroom(a: Audit, queue: int, check: int, need: Table[int]) -> bool:
    """GPUs are tried first, since they are most often what is lacking."""
    a.efficiency.progress.steps += 1
    if need[GPU] > _headroom(a, queue, check, GPU):
        return False
    for resource in range(len(need)):
        if resource != GPU and need[resource] > _headroom(a, queue, check, resource):
            return False
    return True


@kernel
def _task_without_room(a: Audit, job: int) -> int:
    """NONE also where the flavors that a job would get now decide which nodes it may use."""
    if a.inputs.traces[a.position.trace].nodes > 0 and len(a.ledger.flavor_sets) == 0:
        for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
            if count_places(a, a.use, task, _least_pods(a, task)) < _least_pods(a, task):
                return task
    return NONE


@kernel
def _room_groups(a: Audit) -> int:
    """Those that lack room come first, by constraint and level of GPUs. The others are by queue and check."""
    return len(a.inputs.allowed) * GPU_LEVELS


@kernel
def _sleep(a: Audit, number: int, check: int, group: int, need: Table[int]) -> None:
    sleepers, sleeper = a.efficiency.sleepers, number * WAITING_CHECKS + check
    least, is_first = sleepers.least[group], sleepers.groups.ends[group].first == NONE
    if is_first:
        append(sleepers.occupied, 0, group)
    append(sleepers.groups, group, sleeper)
    sleepers.group_of[sleeper] = group
    a.efficiency.wait_lists[number].asleep |= 1 << check
    for resource in range(len(need)):
        sleepers.needs[sleeper][resource] = need[resource]
        least[resource] = need[resource] if is_first else min(least[resource], need[resource])


@kernel
def _wake(a: Audit, sleeper: int) -> None:
    sleepers, group, number = a.efficiency.sleepers, a.efficiency.sleepers.group_of[sleeper], sleeper // WAITING_CHECKS
    unlink(sleepers.groups, group, sleeper)
    if sleepers.groups.ends[group].first == NONE:
        unlink(sleepers.occupied, 0, group)
    a.efficiency.wait_lists[number].asleep &= ~(1 << sleeper % WAITING_CHECKS)
    _recall(a, number)


@kernel
def _recall(a: Audit, number: int) -> None:
    wait_list = a.efficiency.wait_lists[number]
    if wait_list.is_resting:
        wait_list.is_resting = False
        push(a.efficiency.sleepers.recalled, number, wait_list.listed_at)


@kernel
def wake_list(a: Audit, number: int) -> None:
    """Call this when a job has joined the list or left it. But for quotas, all its jobs need the same room."""
    wait_list = a.efficiency.wait_lists[number]
    is_alike = wait_list.last != NONE and not a.position.has_quotas
    for check in range(WAITING_CHECKS if wait_list.asleep != 0 else 0):
        sleeper = number * WAITING_CHECKS + check
        if wait_list.asleep >> check & 1 == 1 and not (
            is_alike and a.efficiency.sleepers.group_of[sleeper] < _room_groups(a)
        ):
            _wake(a, sleeper)
    _recall(a, number)


@kernel
def wake_all(a: Audit) -> None:
    sleepers = a.efficiency.sleepers
    while sleepers.occupied.ends[0].first != NONE:
        _wake(a, sleepers.groups.ends[sleepers.occupied.ends[0].first].first)
    _list_recalled(a)


@kernel
def wake_sleepers(a: Audit) -> None:
    """Wakes those that no longer lack what they need."""
    sleepers = a.efficiency.sleepers
    group = sleepers.occupied.ends[0].first
    while group != NONE:
        if group < _room_groups(a):
            _offer_room(a, group)
        else:
            _offer_headroom(a, group)
        group = sleepers.occupied.neighbours[group].next
    _list_recalled(a)


@kernel
def _offer_room(a: Audit, group: int) -> None:
    e, first_node = a.efficiency, a.inputs.traces[a.position.trace].first_node
    if not is_on(a, Check.WORK_CONSERVING):
        return
    for index in range(e.progress.freed):
        node, offer = e.freed[index], e.sleepers.offer
        for resource in range(len(offer)):
            offer[resource] = max(a.inputs.capacity[first_node + node][resource] - a.use.amounts[node][resource], 0)
        if _is_offered(a, e.sleepers.least[group]) and a.inputs.allowed[group // GPU_LEVELS][a.use.profiles[node]]:
            _offer(a, group)
    e.progress.steps += e.progress.freed
    charge(a, Check.WORK_CONSERVING)


@kernel
def _offer_headroom(a: Audit, group: int) -> None:
    sleepers = a.efficiency.sleepers
    queue, check = (group - _room_groups(a)) // WAITING_CHECKS, (group - _room_groups(a)) % WAITING_CHECKS
    if not is_on(a, check):
        return
    if _has_headroom(a, queue, check, sleepers.least[group]):
        for resource in range(len(sleepers.offer)):
            sleepers.offer[resource] = _headroom(a, queue, check, resource)
        _offer(a, group)
    charge(a, check)


@kernel
def _offer(a: Audit, group: int) -> None:
    """Wakes the group's sleepers whose need is within `offer`, and finds the least need of the others."""
    sleepers = a.efficiency.sleepers
    sleeper, least = sleepers.groups.ends[group].first, sleepers.least[group]
    for resource in range(len(least)):
        least[resource] = NEVER
    while sleeper != NONE:
        a.efficiency.progress.steps += 1
        if _is_offered(a, sleepers.needs[sleeper]):
            _wake(a, sleeper)
        else:
            for resource in range(len(least)):
                least[resource] = min(least[resource], sleepers.needs[sleeper][resource])
        sleeper = sleepers.groups.neighbours[sleeper].next


@kernel
def _is_offered(a: Audit, need: Table[int]) -> bool:
    is_offered = True
    for resource in range(len(need)):
        is_offered &= need[resource] <= a.efficiency.sleepers.offer[resource]
    return is_offered


@kernel
def _list_recalled(a: Audit) -> None:
    """Merges them into `listed`, so that lists are judged in the same order whether or not they have rested."""
    e, recalled = a.efficiency, a.efficiency.sleepers.recalled
    others = e.progress.wait_lists
    e.progress.wait_lists += recalled.head.size
    while recalled.head.size > 0:
        place = others + recalled.head.size - 1
        if others > 0 and e.wait_lists[e.listed[others - 1]].listed_at > top_key(recalled):
            e.listed[place], others = e.listed[others - 1], others - 1
        else:
            e.listed[place] = pop(recalled)
