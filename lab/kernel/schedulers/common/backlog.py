"""A backlog: lanes of waiting items, and a search for the first item that can go.

The lanes are the leaves of a binary tree. Each branch knows the first item below it, and a *bound*: the least that
any lane below it needs. A search skips a branch whose first item is later than the best so far, or whose bound does
not fit. Like lanes are neighbours, so bounds are tight, and a search costs far less than a walk over the lanes.
"""

from collections.abc import Callable
from typing import TypeVar

from lab.kernel.engine.heap import precedes
from lab.kernel.engine.state import Sim
from lab.kernel.jit import NEVER, NONE, Code, Int32, Record, State, Table, kernel
from lab.kernel.placement.gang import pods_fit
from lab.kernel.placement.state import Placer
from lab.kernel.schedulers.common.lanes import Lanes, first_after, insert, remove

Judge = TypeVar("Judge")

ROOT = 1
EMPTY = NEVER + 1
ANY_NODE = 0  # the first row of `Inputs.allowed`


class Pruning(Code):
    NO_BOUNDS = 0
    BY_MINIMUM = 1
    BY_ONE_POD = 2


class Branch(Record):
    key: int  # of the first item below; EMPTY if there is none
    item: int


class Bound(Record):
    shape: Int32
    pods: Int32
    queue: Int32  # NONE if the lanes below are not all in one


class Search(Record):
    pruning: int
    leaves: int
    depth: int
    after_key: int  # only items after this place count
    after_item: int


class Backlog(State):
    search: Search
    lanes: Lanes
    tree: Table[Branch]
    stack: Table[int]


def leaves_for(lanes: int) -> int:
    return 1 << max(lanes - 1, 0).bit_length()


def new_backlog(lanes: int, items: int, pruning: Pruning) -> Backlog:
    leaves = leaves_for(lanes)
    return Backlog(
        search={"pruning": pruning},
        lanes=Lanes(roots=leaves, entries=items),
        tree=2 * leaves,
        stack=leaves.bit_length() + 1,
    )


@kernel
def lane_of(sim: Sim, lane: int) -> int:
    """From a row of `Inputs.lanes` to its number in the trace."""
    return lane - sim.inputs.traces[sim.clock.trace].first_lane


@kernel
def open_backlog(backlog: Backlog, lanes: int) -> None:
    leaves = 1
    while leaves < lanes:
        leaves *= 2
    backlog.search.leaves = leaves
    for lane in range(lanes):
        backlog.lanes.roots[lane] = NONE
    for branch in range(ROOT, 2 * leaves):
        backlog.tree[branch].key, backlog.tree[branch].item = EMPTY, NONE


@kernel
def build_bounds(sim: Sim, bounds: Table[Bound], leaves: int) -> None:
    """A branch's bound is a made-up shape, in a spare row, that asks for the least of each resource."""
    trace = sim.inputs.traces[sim.clock.trace]
    for leaf in range(leaves if trace.lanes > 0 else 0):
        lane, bound = sim.inputs.lanes[trace.first_lane + min(leaf, trace.lanes - 1)], bounds[leaves + leaf]
        bound.shape, bound.pods, bound.queue = lane.shape, lane.minimum, lane.queue
    for branch in range(leaves - 1, 0, -1):
        left, right, bound = bounds[2 * branch], bounds[2 * branch + 1], bounds[branch]
        bound.shape, bound.pods = len(sim.inputs.shapes) + branch, min(left.pods, right.pods)
        bound.queue = left.queue if left.queue == right.queue else NONE
        same = sim.constraints[left.shape] == sim.constraints[right.shape]
        sim.constraints[bound.shape] = sim.constraints[left.shape] if same else ANY_NODE
        for resource in range(len(sim.total)):
            least = left if sim.requests[left.shape][resource] < sim.requests[right.shape][resource] else right
            sim.requests[bound.shape][resource] = sim.requests[least.shape][resource]
            sim.ladders.rungs[bound.shape][resource] = sim.ladders.rungs[least.shape][resource]


@kernel
def add(backlog: Backlog, lane: int, item: int, key: int, length: int) -> None:
    insert(backlog.lanes, lane, item, key, length)
    branch = backlog.search.leaves + lane
    while branch >= ROOT and precedes(key, item, backlog.tree[branch].key, backlog.tree[branch].item):
        backlog.tree[branch].key, backlog.tree[branch].item = key, item
        branch >>= 1


@kernel
def withdraw(backlog: Backlog, lane: int, item: int) -> None:
    """Does nothing if the item is not there."""
    if backlog.tree[ROOT].item == NONE or not backlog.lanes.entries[item].present:
        return
    remove(backlog.lanes, lane, item)
    branch = backlog.search.leaves + lane
    first = first_after(backlog.lanes, lane, -NEVER, NONE, NEVER)
    key = EMPTY if first == NONE else backlog.lanes.entries[first].key
    while branch >= ROOT and backlog.tree[branch].item == item:
        backlog.tree[branch].key, backlog.tree[branch].item = key, first
        sibling = backlog.tree[branch ^ 1]
        if branch > ROOT and precedes(sibling.key, sibling.item, key, first):
            key, first = sibling.key, sibling.item
        branch >>= 1


@kernel
def first_item(backlog: Backlog) -> int:
    return backlog.tree[ROOT].item


@kernel
def head_of(backlog: Backlog, lane: int) -> int:
    return backlog.tree[backlog.search.leaves + lane].item


@kernel
def key_of(backlog: Backlog, item: int) -> int:
    return backlog.lanes.entries[item].key


@kernel
def move_past(backlog: Backlog, key: int, item: int) -> None:
    backlog.search.after_key, backlog.search.after_item = key, item


@kernel
def rewind(backlog: Backlog) -> None:
    move_past(backlog, -NEVER, NONE)


@kernel
def begin_search(backlog: Backlog) -> None:
    backlog.stack[0] = ROOT
    backlog.search.depth = 1


@kernel
def next_lane(placer: Placer, backlog: Backlog, bounds: Table[Bound], best: int) -> int:
    """Goes on to a lane that may hold an item which fits and comes before `best`. NONE ends the search."""
    return next_lane_where(backlog, best, (placer, bounds), _bound_fits)


@kernel
def next_lane_where(
    backlog: Backlog, best: int, judge: Judge, is_promising: Callable[[Judge, Backlog, int], bool]
) -> int:
    """The same, with the caller's own test of a branch."""
    search, tree = backlog.search, backlog.tree
    best_key = EMPTY if best == NONE else key_of(backlog, best)
    while search.depth > 0:
        search.depth -= 1
        branch = backlog.stack[search.depth]
        if not precedes(tree[branch].key, tree[branch].item, best_key, best):
            continue
        while branch < search.leaves:
            early = 2 * branch + (tree[2 * branch].item != tree[branch].item)
            late = tree[early ^ 1]
            if precedes(late.key, late.item, best_key, best):
                if not is_promising(judge, backlog, branch):
                    break
                backlog.stack[search.depth] = early ^ 1
                search.depth += 1
            branch = early
        if branch >= search.leaves:
            return branch - search.leaves
    return NONE


@kernel
def _bound_fits(judge: tuple[Placer, Table[Bound]], backlog: Backlog, branch: int) -> bool:
    if backlog.search.pruning == Pruning.NO_BOUNDS:
        return True
    placer, bound, pruning = judge[0], judge[1][branch], backlog.search.pruning
    pods = bound.pods if pruning == Pruning.BY_MINIMUM else 1
    return pods_fit(placer, placer.sim.cluster, bound.queue, bound.shape, pods)


@kernel
def candidate(backlog: Backlog, lane: int, longest: int, best: int) -> int:
    """The lane's first item past the search's place and no longer than `longest`, if it comes before `best`."""
    search, head = backlog.search, backlog.tree[backlog.search.leaves + lane]
    item = head.item
    if longest != NEVER or not precedes(search.after_key, search.after_item, head.key, item):
        item = first_after(backlog.lanes, lane, search.after_key, search.after_item, longest)
    if item == NONE or best == NONE or precedes(key_of(backlog, item), item, key_of(backlog, best), best):
        return item
    return NONE
