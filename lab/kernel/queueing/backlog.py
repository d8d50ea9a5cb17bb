"""A backlog: waiting items, grouped by job class, and a search for the first item that can start.

The job classes are the leaves of a binary tree. Each branch knows the first item below it, and a *bound*: the least
that any class below it needs. A search skips a branch whose first item is later than the best so far, or whose bound
does not fit. Similar classes are neighbours, so the bounds are tight, and a search visits few of the classes.
"""

from collections.abc import Callable
from typing import TypeVar

from lab.kernel.containers.heap import precedes
from lab.kernel.containers.treap import Treaps, first_after, insert, remove
from lab.kernel.engine.state import Sim
from lab.kernel.jit import NEVER, NONE, Int32, KernelEnum, Record, State, Table, kernel
from lab.kernel.placement.gang import pods_fit
from lab.kernel.placement.state import Placer

Context = TypeVar("Context")

ROOT = 1
EMPTY = NEVER + 1
ANY_NODE = 0  # the first row of `Inputs.allowed`


class Pruning(KernelEnum):
    NO_BOUNDS = 0
    BY_MINIMUM = 1
    BY_ONE_POD = 2


class Branch(Record):
    key: int  # of the first item below; EMPTY if there is none
    item: int


class Bound(Record):
    shape: Int32
    pods: Int32
    queue: Int32  # NONE if the job classes below are not all in one


class Search(Record):
    pruning: int
    leaves: int
    depth: int
    after_key: int  # only items after this place count
    after_item: int


class Backlog(State):
    search: Search
    treaps: Treaps  # one for each job class
    tree: Table[Branch]
    stack: Table[int]


def leaves_for(job_classes: int) -> int:
    return 1 << max(job_classes - 1, 0).bit_length()


def new_backlog(job_classes: int, items: int, pruning: Pruning) -> Backlog:
    leaves = leaves_for(job_classes)
    return Backlog(
        search={"pruning": pruning},
        treaps=Treaps(roots=leaves, entries=items),
        tree=2 * leaves,
        stack=leaves.bit_length() + 1,
    )


@kernel
def job_class_of(sim: Sim, job_class: int) -> int:
    """Converts a row of `Inputs.job_classes` to the class's number in the trace."""
    return job_class - sim.inputs.traces[sim.clock.trace].first_job_class


@kernel
def open_backlog(backlog: Backlog, job_classes: int) -> None:
    leaves = 1
    while leaves < job_classes:
        leaves *= 2
    backlog.search.leaves = leaves
    for job_class in range(job_classes):
        backlog.treaps.roots[job_class] = NONE
    for branch in range(ROOT, 2 * leaves):
        backlog.tree[branch].key, backlog.tree[branch].item = EMPTY, NONE


@kernel
def build_bounds(sim: Sim, bounds: Table[Bound], leaves: int) -> None:
    """Gives each branch a made-up shape, in a spare row, that asks for the least of each resource below it."""
    trace = sim.inputs.traces[sim.clock.trace]
    if trace.job_classes == 0:
        return
    for leaf in range(leaves):
        job_class = sim.inputs.job_classes[trace.first_job_class + min(leaf, trace.job_classes - 1)]
        bound = bounds[leaves + leaf]
        bound.shape, bound.pods, bound.queue = job_class.shape, job_class.minimum, job_class.queue
    for branch in range(leaves - 1, 0, -1):
        left, right, bound = bounds[2 * branch], bounds[2 * branch + 1], bounds[branch]
        bound.shape, bound.pods = len(sim.inputs.shapes) + branch, min(left.pods, right.pods)
        bound.queue = left.queue if left.queue == right.queue else NONE
        same = sim.constraints[left.shape] == sim.constraints[right.shape]
        sim.constraints[bound.shape] = sim.constraints[left.shape] if same else ANY_NODE
        for resource in range(len(sim.total)):
            least = left if sim.requests[left.shape][resource] < sim.requests[right.shape][resource] else right
            sim.requests[bound.shape][resource] = sim.requests[least.shape][resource]
            sim.thresholds.by_shape[bound.shape][resource] = sim.thresholds.by_shape[least.shape][resource]


@kernel
def add(backlog: Backlog, job_class: int, item: int, key: int, length: int) -> None:
    insert(backlog.treaps, job_class, item, key, length)
    branch = backlog.search.leaves + job_class
    while branch >= ROOT and precedes(key, item, backlog.tree[branch].key, backlog.tree[branch].item):
        backlog.tree[branch].key, backlog.tree[branch].item = key, item
        branch >>= 1


@kernel
def withdraw(backlog: Backlog, job_class: int, item: int) -> None:
    """Does nothing if the item is not there."""
    if backlog.tree[ROOT].item == NONE or not backlog.treaps.entries[item].present:
        return
    remove(backlog.treaps, job_class, item)
    branch = backlog.search.leaves + job_class
    first = first_after(backlog.treaps, job_class, -NEVER, NONE, NEVER)
    key = EMPTY if first == NONE else backlog.treaps.entries[first].key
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
def head_of(backlog: Backlog, job_class: int) -> int:
    return backlog.tree[backlog.search.leaves + job_class].item


@kernel
def key_of(backlog: Backlog, item: int) -> int:
    return backlog.treaps.entries[item].key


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
def next_job_class(placer: Placer, backlog: Backlog, bounds: Table[Bound], best: int) -> int:
    """The search's next job class that may have an item which fits and comes before `best`, or NONE at its end."""
    return next_job_class_where(backlog, best, (placer, bounds), _bound_fits)


@kernel
def next_job_class_where(
    backlog: Backlog, best: int, context: Context, is_promising: Callable[[Context, Backlog, int], bool]
) -> int:
    """Like `next_job_class`, with the caller's own test of a branch."""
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
                if not is_promising(context, backlog, branch):
                    break
                backlog.stack[search.depth] = early ^ 1
                search.depth += 1
            branch = early
        if branch >= search.leaves:
            return branch - search.leaves
    return NONE


@kernel
def _bound_fits(context: tuple[Placer, Table[Bound]], backlog: Backlog, branch: int) -> bool:
    if backlog.search.pruning == Pruning.NO_BOUNDS:
        return True
    placer, bound, pruning = context[0], context[1][branch], backlog.search.pruning
    pods = bound.pods if pruning == Pruning.BY_MINIMUM else 1
    return pods_fit(placer, placer.sim.cluster, bound.queue, bound.shape, pods)


@kernel
def candidate(backlog: Backlog, job_class: int, longest: int, best: int) -> int:
    """The class's first item after the search's place and no longer than `longest`, if it comes before `best`."""
    search, head = backlog.search, backlog.tree[backlog.search.leaves + job_class]
    item = head.item
    if longest != NEVER or not precedes(search.after_key, search.after_item, head.key, item):
        item = first_after(backlog.treaps, job_class, search.after_key, search.after_item, longest)
    if item == NONE or best == NONE or precedes(key_of(backlog, item), item, key_of(backlog, best), best):
        return item
    return NONE
