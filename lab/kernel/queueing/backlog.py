"""A backlog: waiting items, grouped by job class, and a search for the first item that can start.

The job classes are the leaves of a tree (`class_tree.py`). A search skips a branch whose first item is later than the
best so far, or whose bound does not fit. The backlog must not change while a search is under way.
"""

from collections.abc import Callable
from typing import TypeVar

from numpy.typing import ArrayLike

from lab.kernel.containers.heap import precedes
from lab.kernel.containers.treap import Treaps, first_after, insert, remove
from lab.kernel.engine.state import Sim
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit import NEVER, NONE, Int32, KernelEnum, Record, State, Table, kernel, prefetch
from lab.kernel.placement.gang import pods_fit
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.class_tree import (
    EMPTY,
    NO_BRANCH,
    Branch,
    ClassTree,
    add_leaf,
    branches_for,
    open_tree,
    remove_leaf,
    set_first,
)

Context = TypeVar("Context")

DEEPEST = 64
JOBS_AHEAD = 2


class Pruning(KernelEnum):
    NO_BOUNDS = 0
    BY_MINIMUM = 1
    BY_ONE_POD = 2


class Search(Record):
    pruning: int
    items: int
    depth: int
    after_key: int  # only items after this place count
    after_item: int


class Backlog(State):
    search: Search
    tree: ClassTree
    treaps: Treaps  # one for each leaf
    stack: Table[Int32]


def spare_shapes_for(inputs: Inputs, backlogs: int) -> int:
    return backlogs * branches_for(Sizes.of(inputs).job_classes)


def new_backlog(
    sim: Sim, items: int, pruning: Pruning, *, nth: int = 0, by_queue: bool = False, cells: ArrayLike | None = None
) -> Backlog:
    """`nth` numbers the backlogs that share the spare shapes of `sim`. `by_queue` gives each queue a tree.

    One with `cells` (see `class_tree.py`) must come last, since it needs `branches_for(items)` spare shapes.
    """
    sizes, inputs = Sizes.of(sim.inputs), sim.inputs.arrays
    head = {
        "has_bounds": True,
        "by_queue": by_queue,
        "splits_queues": bool((inputs["capability"] < NEVER).any()),
        "first_shape": len(inputs["shapes"]) + spare_shapes_for(sim.inputs, nth),
    }
    leaves = sizes.job_classes if cells is None else items
    return _new_backlog(
        sim, head, sizes.queues if by_queue else 1, leaves, items, pruning, [] if cells is None else cells
    )


def new_plain_backlog(sim: Sim, groups: int, items: int) -> Backlog:
    """One without bounds, in which any numbers below `groups` may stand for job classes."""
    return _new_backlog(sim, {}, 1, groups, items, Pruning.NO_BOUNDS, [])


def _new_backlog(
    sim: Sim, head: dict[str, int], roots: int, leaves: int, items: int, pruning: Pruning, cells: ArrayLike
) -> Backlog:
    rows, resources = branches_for(leaves), len(sim.arrays["total"])
    return Backlog(
        search={"pruning": pruning},
        tree=ClassTree(
            sim=sim, head=head, roots=roots, leaves=leaves, cells=cells, branches=rows, most=(rows, resources)
        ),
        treaps=Treaps(roots=rows, entries=items),
        stack=DEEPEST,
    )


@kernel
def job_class_of(sim: Sim, job_class: int) -> int:
    """Converts a row of `Inputs.job_classes` to the class's number in the trace."""
    return job_class - sim.inputs.traces[sim.clock.trace].first_job_class


@kernel
def open_backlog(backlog: Backlog) -> None:
    backlog.search.items = 0
    open_tree(backlog.tree)


@kernel
def prefetch_leaf(backlog: Backlog, job: int) -> None:
    """Prepares for a job that arrives soon after this one. With many job classes, its row is not in the cache."""
    sim = backlog.tree.sim
    if job + JOBS_AHEAD < len(sim.inputs.jobs):
        prefetch(backlog.tree.leaves, job_class_of(sim, sim.inputs.jobs[job + JOBS_AHEAD].job_class))


@kernel
def add(backlog: Backlog, job_class: int, item: int, key: int, length: int) -> None:
    index = backlog.tree.leaves[job_class]
    if index == NO_BRANCH:
        index = add_leaf(backlog.tree, job_class)
        backlog.treaps.roots[index] = NONE
    backlog.search.items += 1
    insert(backlog.treaps, index, item, key, length)
    leaf = backlog.tree.branches[index]
    if precedes(key, item, leaf.key, leaf.item):
        set_first(backlog.tree, index, key, item, min(length, leaf.shortest))
    elif length < leaf.shortest:
        set_first(backlog.tree, index, leaf.key, leaf.item, length)


@kernel
def withdraw(backlog: Backlog, job_class: int, item: int) -> None:
    """Does nothing if the item is not there."""
    if backlog.search.items == 0 or not backlog.treaps.entries[item].present:
        return
    treaps, index = backlog.treaps, backlog.tree.leaves[job_class]
    backlog.search.items -= 1
    remove(treaps, index, item)
    if treaps.roots[index] == NONE:
        remove_leaf(backlog.tree, index)
    else:
        first = first_after(treaps, index, -NEVER, NONE, NEVER)
        set_first(backlog.tree, index, key_of(backlog, first), first, treaps.entries[treaps.roots[index]].shortest)


@kernel
def first_item(backlog: Backlog) -> int:
    return root_of(backlog, 0).item


@kernel
def root_of(backlog: Backlog, queue: int) -> Branch:
    """The top of a queue's tree, or with 0 of the only one. If nothing waits there, its item is NONE."""
    return backlog.tree.branches[backlog.tree.roots[queue]]


@kernel
def leaf_of(backlog: Backlog, job_class: int) -> Branch:
    """Its shape, pods and queue are the class's, as long as some item waits there."""
    return backlog.tree.branches[backlog.tree.leaves[job_class]]


@kernel
def head_of(backlog: Backlog, job_class: int) -> int:
    return leaf_of(backlog, job_class).item


@kernel
def next_in_class(backlog: Backlog, job_class: int, item: int) -> int:
    return first_after(backlog.treaps, backlog.tree.leaves[job_class], key_of(backlog, item), item, NEVER)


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
    begin_search_in(backlog, 0)


@kernel
def begin_search_in(backlog: Backlog, queue: int) -> None:
    backlog.stack[0] = backlog.tree.roots[queue]
    backlog.search.depth = 1


@kernel
def next_job_class(placer: Placer, backlog: Backlog, best: int) -> int:
    """The search's next job class that may have an item which fits and comes before `best`, or NONE at its end."""
    return next_job_class_where(backlog, best, placer, _bound_fits)


@kernel
def next_job_class_where(
    backlog: Backlog, best: int, context: Context, is_promising: Callable[[Context, Backlog, int], bool]
) -> int:
    """Like `next_job_class`, with the caller's own test of a row of `tree.branches`. No leaf is tested."""
    search, branches = backlog.search, backlog.tree.branches
    best_key = EMPTY if best == NONE else key_of(backlog, best)
    while search.depth > 0:
        search.depth -= 1
        index = backlog.stack[search.depth]
        branch = branches[index]
        if not precedes(branch.key, branch.item, best_key, best):
            continue
        while branch.split != 0:
            early = branch.low if branches[branch.low].item == branch.item else branch.high
            late = branch.low + branch.high - early
            if precedes(branches[late].key, branches[late].item, best_key, best):
                if not is_promising(context, backlog, index):
                    break
                backlog.stack[search.depth] = late
                search.depth += 1
            index, branch = early, branches[early]
        if branch.split == 0:
            return branch.low
    return NONE


@kernel
def _bound_fits(placer: Placer, backlog: Backlog, index: int) -> bool:
    if backlog.search.pruning == Pruning.NO_BOUNDS:
        return True
    bound = backlog.tree.branches[index]
    pods = bound.pods if backlog.search.pruning == Pruning.BY_MINIMUM else 1
    return pods_fit(placer, placer.sim.cluster, bound.queue, bound.shape, pods)


@kernel
def candidate(backlog: Backlog, job_class: int, longest: int, best: int) -> int:
    """The class's first item after the search's place and no longer than `longest`, if it comes before `best`."""
    search, head = backlog.search, leaf_of(backlog, job_class)
    item = head.item
    if item != NONE and (longest != NEVER or not precedes(search.after_key, search.after_item, head.key, item)):
        leaf = backlog.tree.leaves[job_class]
        item = first_after(backlog.treaps, leaf, search.after_key, search.after_item, longest)
    if item == NONE or best == NONE or precedes(key_of(backlog, item), item, key_of(backlog, best), best):
        return item
    return NONE
