"""A binary tree over the job classes that have waiting items. Its size follows the backlog, and not the trace.

Each branch knows the first item below it, and a *bound*: the least that any class below it needs. The tree is a radix
tree, which splits by GPUs, then pods, constraint and queue, and last by the class's number, which rises with CPUs. So
the classes of a branch differ in little but memory, and one request that does not fit rules out all larger ones.

With *cells*, each job has a leaf of its own, and its number stands for the class's. The tree then splits by the cell of
the job's class in place of its queue, and last by arrival.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.engine.state import Sim
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NEVER, NONE, Grid, Int16, Int32, Record, State, Table, kernel

NO_BRANCH = 0  # a row of `ClassTree.branches` that stays empty
EMPTY = NEVER + 1
ANY_NODE = 0  # the first row of `Inputs.allowed`
GPU_BITS, POD_BITS, CONSTRAINT_BITS, QUEUE_BITS, CLASS_BITS = 4, 5, 10, 12, 31


class Branch(Record):
    """A leaf is a branch with one job class."""

    key: int  # of the first item below
    shortest: int  # the least length of any item below
    code: int  # of some class that is or was below; all agree above the bit `split`
    split: int  # 0 in a leaf
    item: Int32
    low: Int32  # in a leaf, the job class; in a row that is not in use, the next such row
    high: Int32
    parent: Int32
    shape: Int32  # a made-up one, except in a leaf
    pods: Int32
    queue: Int32  # NONE if the job classes below are not all in one
    is_alike: bool  # they all have the same pods and constraint


class TreeHead(Record):
    has_bounds: bool  # if not, a "job class" is any small number
    by_queue: bool  # each queue has a tree of its own
    splits_queues: bool  # some have a capability, so one may fit where another does not
    first_shape: int  # of its spare rows in `Sim.requests`
    used: int
    first_free: int


class ClassTree(State):
    sim: Sim
    head: TreeHead
    roots: Table[Int32]
    leaves: Table[Int32]  # by job class
    cells: Table[Int16]  # by row of `Inputs.job_classes`, or empty
    branches: Table[Branch]
    most: Grid[int]  # by branch and resource: the largest request below


def branches_for(job_classes: int) -> int:
    return 2 * job_classes + 1


@kernel
def open_tree(tree: ClassTree) -> None:
    for index in range(1, tree.head.used + 1):  # the last trace may have left some waiting
        if tree.branches[index].split == 0:
            tree.leaves[tree.branches[index].code & (1 << CLASS_BITS) - 1] = NO_BRANCH
            tree.roots[_root_for(tree, tree.branches[index])] = NO_BRANCH
    tree.head.used, tree.head.first_free = 0, NO_BRANCH
    empty = tree.branches[NO_BRANCH]
    empty.key, empty.shortest, empty.item = EMPTY, EMPTY, NONE


@kernel
def add_leaf(tree: ClassTree, job_class: int) -> int:
    """Returns a new leaf, without items. Call `set_first` next."""
    index = _allocate(tree)
    leaf, tree.leaves[job_class] = tree.branches[index], index
    leaf.key, leaf.shortest, leaf.item = EMPTY, EMPTY, NONE
    leaf.code, leaf.split, leaf.low, leaf.parent, leaf.queue = job_class, 0, job_class, NO_BRANCH, NONE
    if tree.head.has_bounds:
        _describe(tree, index, job_class)
    below = tree.roots[_root_for(tree, leaf)]
    if below == NO_BRANCH:
        tree.roots[_root_for(tree, leaf)] = index
        return index
    branch = tree.branches[below]
    while branch.code ^ leaf.code < 2 * branch.split:
        below = branch.high if leaf.code & branch.split else branch.low
        branch = tree.branches[below]
    _join(tree, below, index)
    return index


@kernel
def _describe(tree: ClassTree, index: int, job_class: int) -> None:
    sim, leaf = tree.sim, tree.branches[index]
    first = sim.inputs.traces[sim.clock.trace].first_job_class
    row = sim.inputs.jobs[job_class].job_class if has_cells(tree) else first + job_class
    spec = sim.inputs.job_classes[row]
    leaf.shape, leaf.pods, leaf.queue, leaf.is_alike = spec.shape, spec.minimum, spec.queue, True
    request = sim.requests[spec.shape]
    for resource in range(len(request)):
        tree.most[index][resource] = request[resource]
    code = min(request[GPU] // DEVICE, (1 << GPU_BITS) - 1) << POD_BITS | min(spec.minimum, (1 << POD_BITS) - 1)
    code = code << CONSTRAINT_BITS | sim.inputs.shapes[spec.shape].constraint & (1 << CONSTRAINT_BITS) - 1
    cell = tree.cells[row] if has_cells(tree) else spec.queue * tree.head.splits_queues
    leaf.code = (code << QUEUE_BITS | cell & (1 << QUEUE_BITS) - 1) << CLASS_BITS | job_class


@kernel
def has_cells(tree: ClassTree) -> bool:
    return len(tree.cells) > 0


@kernel
def has_one_constraint(tree: ClassTree, branch: Branch) -> bool:
    """Whether all pods below are known to have the same rules for nodes."""
    is_told_apart = len(tree.sim.inputs.allowed) <= 1 << CONSTRAINT_BITS
    return branch.split == 0 or (is_told_apart and branch.split < 1 << QUEUE_BITS + CLASS_BITS)


@kernel
def last_possible_item(tree: ClassTree, branch: Branch) -> int:
    """No job below has a higher number. Only the branches within a cell have a real bound."""
    if not has_cells(tree) or branch.split >= 1 << CLASS_BITS:
        return NEVER
    return (branch.code | max(2 * branch.split - 1, 0)) & (1 << CLASS_BITS) - 1


@kernel
def _join(tree: ClassTree, old: int, new: int) -> None:
    """Puts a branch in the place of `old`, with that and the leaf `new` below it."""
    index = _allocate(tree)
    branch, sibling, leaf = tree.branches[index], tree.branches[old], tree.branches[new]
    _replace(tree, old, index, _root_for(tree, leaf))
    sibling.parent = leaf.parent = index
    branch.key, branch.shortest, branch.item = sibling.key, sibling.shortest, sibling.item
    branch.code, branch.split = leaf.code, _highest_bit(leaf.code ^ sibling.code)
    branch.low, branch.high = (old, new) if leaf.code & branch.split else (new, old)
    branch.shape, branch.pods = tree.head.first_shape + index, NONE
    _update_bounds(tree, index)


@kernel
def remove_leaf(tree: ClassTree, index: int) -> None:
    leaf = tree.branches[index]
    tree.leaves[leaf.low] = NO_BRANCH
    if leaf.parent == NO_BRANCH:
        tree.roots[_root_for(tree, leaf)] = NO_BRANCH
    else:
        parent = tree.branches[leaf.parent]
        _replace(tree, leaf.parent, parent.low + parent.high - index, _root_for(tree, leaf))
        _update_firsts(tree, parent.parent)
        _update_bounds(tree, parent.parent)
        _release(tree, leaf.parent)
    _release(tree, index)


@kernel
def set_first(tree: ClassTree, index: int, key: int, item: int, shortest: int) -> None:
    leaf = tree.branches[index]
    leaf.key, leaf.item, leaf.shortest = key, item, shortest
    _update_firsts(tree, leaf.parent)


@kernel
def _update_firsts(tree: ClassTree, index: int) -> None:
    while index != NO_BRANCH:
        branch = tree.branches[index]
        low, high = tree.branches[branch.low], tree.branches[branch.high]
        first = tree.branches[branch.low if precedes(low.key, low.item, high.key, high.item) else branch.high]
        shortest = min(low.shortest, high.shortest)
        if branch.item == first.item and branch.shortest == shortest:
            return
        branch.key, branch.item, branch.shortest, index = first.key, first.item, shortest, branch.parent


@kernel
def _update_bounds(tree: ClassTree, index: int) -> None:
    while tree.head.has_bounds and index != NO_BRANCH and _update_bound(tree, index):
        index = tree.branches[index].parent


@kernel
def _update_bound(tree: ClassTree, index: int) -> bool:
    """Returns whether the bound has changed."""
    sim, branch = tree.sim, tree.branches[index]
    low, high = tree.branches[branch.low], tree.branches[branch.high]
    pods, queue = min(low.pods, high.pods), low.queue if low.queue == high.queue else NONE
    constraint, is_shared = sim.constraints[low.shape], sim.constraints[low.shape] == sim.constraints[high.shape]
    constraint = constraint if is_shared else ANY_NODE
    is_alike = low.is_alike & high.is_alike & is_shared & (low.pods == high.pods)
    has_changed = (pods != branch.pods) | (queue != branch.queue) | (is_alike != branch.is_alike)
    has_changed |= constraint != sim.constraints[branch.shape]
    branch.pods, branch.queue, branch.is_alike, sim.constraints[branch.shape] = pods, queue, is_alike, constraint
    request, by_shape = sim.requests[branch.shape], sim.thresholds.by_shape
    for resource in range(len(request)):
        least = min(sim.requests[low.shape][resource], sim.requests[high.shape][resource])
        most = max(tree.most[branch.low][resource], tree.most[branch.high][resource])
        has_changed |= (least != request[resource]) | (most != tree.most[index][resource])
        request[resource], tree.most[index][resource] = least, most
        by_shape[branch.shape][resource] = min(by_shape[low.shape][resource], by_shape[high.shape][resource])
    return has_changed


@kernel
def _replace(tree: ClassTree, old: int, new: int, root: int) -> None:
    parent = tree.branches[new].parent = tree.branches[old].parent
    if parent == NO_BRANCH:
        tree.roots[root] = new
    elif tree.branches[parent].low == old:
        tree.branches[parent].low = new
    else:
        tree.branches[parent].high = new


@kernel
def _root_for(tree: ClassTree, leaf: Branch) -> int:
    return leaf.queue if tree.head.by_queue else 0


@kernel
def _highest_bit(number: int) -> int:
    for step in range(6):
        number |= number >> (1 << step)
    return number ^ number >> 1


@kernel
def _allocate(tree: ClassTree) -> int:
    index = tree.head.first_free
    if index == NO_BRANCH:
        tree.head.used += 1
        return tree.head.used
    tree.head.first_free = tree.branches[index].low
    return index


@kernel
def _release(tree: ClassTree, index: int) -> None:
    tree.branches[index].low, tree.head.first_free = tree.head.first_free, index
