"""Fast path for srtf and las: finds the nodes on which evictions can make room for a pod, without a dry run.

Pods have *sizes*, one for each doubling of their GPUs. For each size, a node has a *key*: evicting from the end of the
order, the least pod of that size first fits when the job with that key has gone. A tree over the nodes has the greatest
key below each branch. Keys are only upper bounds, since a pod may ask for more than the least of its size.

A node is marked *stale* when its jobs change, and measured again at the next `refresh`.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.inputs import DEVICE, GPU, Change, ChangeKind
from lab.kernel.jit import NEVER, NONE, Int32, Table, kernel, lowest_bit
from lab.kernel.queueing.places import times_within
from lab.schedulers.classic.kernel.dry_run import as_waiting
from lab.schedulers.classic.kernel.state import Classic, Discipline, VictimIndex

ROOT = 1
NO_ROOM, HAS_ROOM = -1, NEVER + 1  # keys
MIXED, NO_NODES = -1, -2  # profiles
FEW_JOBS = 100  # in a trace
MOST_JOBS_A_NODE = 32  # on average; with more, a walk over a node's jobs costs more than a dry run


@kernel
def open_victim_index(s: Classic) -> None:
    sim, index, trace = s.sim, s.preemption.index, s.sim.inputs.traces[s.sim.clock.trace]
    is_large = sim.clock.nodes >= sim.settings.index_from or trace.end_job - trace.first_job > FEW_JOBS
    index.head.is_on = sim.settings.fast_paths and s.rules.preemptive and is_large
    if not index.head.is_on:
        return
    index.head.leaves, index.head.stale, index.head.may_be_overfull = 1, 0, False
    while index.head.leaves < sim.clock.nodes:
        index.head.leaves *= 2
    for branch in range(ROOT, 2 * index.head.leaves):
        index.profiles[branch] = NO_NODES
        for size in range(len(index.least)):
            index.keys[branch][size] = NO_ROOM
    for node in range(sim.clock.nodes):
        index.is_stale[node] = False
        mark_node_stale(index, node)
    _find_least_requests(s)


@kernel
def _find_least_requests(s: Classic) -> None:
    """Larger sizes count too, so that the result also bounds a shape that is made up from several."""
    sim, least, trace = s.sim, s.preemption.index.least, s.sim.inputs.traces[s.sim.clock.trace]
    for size in range(len(least)):
        for resource in range(len(sim.total)):
            least[size][resource] = NEVER
    for job_class in range(trace.first_job_class, trace.first_job_class + trace.job_classes):
        shape = sim.inputs.job_classes[job_class].shape
        _lower(least[_size_of(s, shape)], sim.requests[shape])
    for size in range(len(least) - 1, 0, -1):
        _lower(least[size - 1], least[size])


@kernel
def _lower(least: Table[int], request: Table[int]) -> None:
    for resource in range(len(request)):
        least[resource] = min(least[resource], request[resource])


@kernel
def _size_of(s: Classic, shape: int) -> int:
    size = 0
    while size + 1 < len(s.preemption.index.least) and s.sim.requests[shape][GPU] >= DEVICE << size:
        size += 1
    return size


@kernel
def update_victim_index(index: VictimIndex, change: Change) -> None:
    if change.kind == ChangeKind.QUEUE or change.kind == ChangeKind.RESOURCE_QUOTA:
        index.head.may_be_overfull = True
    elif (
        change.kind == ChangeKind.ADD_NODE
        or change.kind == ChangeKind.REMOVE_NODE
        or change.kind == ChangeKind.SET_NODE
    ):
        mark_node_stale(index, change.target)


@kernel
def is_usable(s: Classic) -> bool:
    return s.preemption.index.head.is_on and s.preemption.running.head.size <= MOST_JOBS_A_NODE * s.sim.clock.nodes


@kernel
def mark_stale(s: Classic, allocation: int) -> None:
    """Marks the nodes of a list of allocations."""
    while allocation != NONE and s.preemption.index.head.is_on:
        mark_node_stale(s.preemption.index, s.sim.allocations[allocation].node)
        allocation = s.sim.allocations[allocation].next


@kernel
def mark_node_stale(index: VictimIndex, node: int) -> None:
    if index.head.is_on and not index.is_stale[node]:
        index.is_stale[node], index.stale[index.head.stale] = True, node
        index.head.stale += 1


@kernel
def refresh(s: Classic) -> None:
    """No dry run may be under way."""
    index = s.preemption.index
    for place in range(index.head.stale):
        node = index.stale[place]
        index.is_stale[node], index.profiles[index.head.leaves + node] = False, s.sim.cluster.nodes[node].profile
        _measure(s, node, index.keys[index.head.leaves + node])
        _update_above(index, index.head.leaves + node)
    index.head.stale = 0


@kernel
def _measure(s: Classic, node: int, keys: Table[int]) -> None:
    sim, index, room = s.sim, s.preemption.index, s.room
    left, key = _sort_victims(s, node), HAS_ROOM
    for resource in range(len(room)):
        room[resource] = sim.cluster.free[node][resource]
    for size in range(len(keys)):
        while left != NONE and not _covers(room, index.least[size]):
            left -= 1
            key = NO_ROOM if left == NONE else index.victims[left].key
            for resource in range(len(room) if left != NONE else 0):
                room[resource] += index.victims[left].pods * sim.requests[index.victims[left].shape][resource]
        keys[size] = key if sim.cluster.nodes[node].up else NO_ROOM


@kernel
def _sort_victims(s: Classic, node: int) -> int:
    """Lists the node's preemptible allocations by key. Returns their number, or NONE if there are too many."""
    sim, victims, count = s.sim, s.preemption.index.victims, 0
    index = sim.node_allocations[node]
    while index != NONE:
        allocation, task = sim.allocations[index], sim.inputs.tasks[sim.allocations[index].task]
        if s.preemption.running.position[task.job] != 0:
            if count == len(victims):
                return NONE
            place, key = count, s.keys[task.job]
            while place > 0 and victims[place - 1].key > key:
                row, later = victims[place], victims[place - 1]
                row.key, row.shape, row.pods, place = later.key, later.shape, later.pods, place - 1
            victims[place].key, victims[place].shape, victims[place].pods = key, task.shape, allocation.pods
            count += 1
        index = allocation.next_on_node
    return count


@kernel
def _covers(room: Table[int], request: Table[int]) -> bool:
    is_covered = True
    for resource in range(len(room)):
        is_covered &= request[resource] <= max(room[resource], 0)
    return is_covered


@kernel
def _update_above(index: VictimIndex, branch: int) -> None:
    has_changed = True
    while branch > ROOT and has_changed:
        own, other = index.profiles[branch], index.profiles[branch ^ 1]
        profile = own if own == other or other == NO_NODES else MIXED
        has_changed, index.profiles[branch >> 1] = index.profiles[branch >> 1] != profile, profile
        keys, beside, above = index.keys[branch], index.keys[branch ^ 1], index.keys[branch >> 1]
        for size in range(len(keys)):
            has_changed |= above[size] != max(keys[size], beside[size])
            above[size] = max(keys[size], beside[size])
        branch >>= 1


@kernel
def hide(index: VictimIndex, node: int) -> None:
    """Keeps a node out of all searches until the next `refresh`."""
    for size in range(len(index.least)):
        index.keys[index.head.leaves + node][size] = NO_ROOM
    _update_above(index, index.head.leaves + node)
    mark_node_stale(index, node)


@kernel
def as_running(s: Classic, key: int) -> int:
    """The inverse of `as_waiting`."""
    return min(key + s.sim.clock.now, NEVER) if s.rules.discipline == Discipline.SRTF else key


@kernel
def _reaches(s: Classic, branch: int, shape: int, size: int, least_key: int) -> bool:
    index = s.preemption.index
    if index.keys[branch][size] < least_key:
        return False
    return index.profiles[branch] == MIXED or s.sim.inputs.allowed[s.sim.constraints[shape]][index.profiles[branch]]


@kernel
def _next_leaf(s: Classic, shape: int, size: int, least_key: int, after: int) -> int:
    """The next leaf, or with NONE the first, whose node the shape may use and whose key is at least this."""
    branch = ROOT if after == NONE else _to_the_right(after)
    while branch != NONE:
        if not _reaches(s, branch, shape, size, least_key):
            branch = _to_the_right(branch)
        elif branch < s.preemption.index.head.leaves:
            branch *= 2
        else:
            break
    return branch


@kernel
def _to_the_right(branch: int) -> int:
    """The largest branch that begins where this one ends, or NONE."""
    beside = branch + 1 >> lowest_bit(branch + 1)
    return NONE if beside == ROOT else beside


@kernel
def best_node(s: Classic, shape: int, least_key: int) -> int:
    """Of the nodes that the shape may use, one with the greatest key, if that is at least this. Otherwise NONE."""
    index, size = s.preemption.index, _size_of(s, shape)
    best = _next_leaf(s, shape, size, max(least_key, index.keys[ROOT][size]), NONE)
    leaf = _next_leaf(s, shape, size, least_key, NONE) if best == NONE else NONE
    while leaf != NONE:
        best, leaf = leaf, _next_leaf(s, shape, size, index.keys[leaf][size] + 1, leaf)
    return NONE if best == NONE else best - index.head.leaves


@kernel
def may_fit(s: Classic, shape: int, pods: int, key: int, job: int) -> bool:
    """Whether the nodes may have room for the pods, with the jobs after (key, job) evicted."""
    size, least_key, leaf = _size_of(s, shape), as_running(s, key), NONE
    while pods > 0:
        leaf = _next_leaf(s, shape, size, least_key, leaf)
        if leaf == NONE:
            return False
        pods -= most_places(s, leaf - s.preemption.index.head.leaves, shape, key, job)
    return True


@kernel
def may_fit_on_any(s: Classic, nodes: Table[Int32], count: int, shape: int, key: int, job: int) -> bool:
    """Whether one of the first `count` nodes may have room for a pod, with the jobs after (key, job) evicted."""
    size, least_key, leaves = _size_of(s, shape), as_running(s, key), s.preemption.index.head.leaves
    for place in range(count):
        node = nodes[place]
        if _reaches(s, leaves + node, shape, size, least_key) and most_places(s, node, shape, key, job) > 0:
            return True
    return False


@kernel
def most_places(s: Classic, node: int, shape: int, key: int, job: int) -> int:
    """An upper bound on the pods that fit the node, with the jobs after (key, job) evicted."""
    sim, room, index = s.sim, s.room, s.sim.node_allocations[node]
    for resource in range(len(room)):
        room[resource] = sim.cluster.free[node][resource]
    while index != NONE:
        allocation, task = sim.allocations[index], sim.inputs.tasks[sim.allocations[index].task]
        if is_victim(s, task.job, key, job):
            for resource in range(len(room)):
                room[resource] += allocation.pods * sim.requests[task.shape][resource]
        index = allocation.next_on_node
    return times_within(sim.requests[shape], room)


@kernel
def is_victim(s: Classic, other: int, key: int, job: int) -> bool:
    """Whether the other job holds its room, may be evicted, and comes after (key, job)."""
    return s.preemption.running.position[other] != 0 and precedes(key, job, as_waiting(s, s.keys[other]), other)
