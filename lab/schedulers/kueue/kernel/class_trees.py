"""For each queue, a treap of the job classes that have waiting jobs, in the order of their first jobs.

Each node knows how many classes of its subtree are ready, and the least that any of them requests. If none or all are
ready, the nodes below need not know yet. So a whole tree is requeued in one step, and any number of its first classes
are marked inadmissible in one descent.
"""

from lab.kernel.jit import NEVER, Grid, Int32, Record, State, Table, kernel

EMPTY = 0
"""The slot of the empty subtree."""


class ClassNode(Record):
    timestamp: int  # that of its first job
    head: Int32  # its first job
    priority: Int32
    top_priority: Int32  # in its subtree, as are the next two
    size: Int32
    ready: Int32
    left: Int32
    right: Int32  # of a free slot, the next free one
    weight: Int32  # heavier nodes are nearer to the root
    is_ready: bool


class SlotPool(Record):
    used: int
    first_free: int
    weight: int  # the last that was drawn


class ClassTrees(State):
    """Slots are used again, so the memory that is touched follows the backlog."""

    pool: SlotPool
    roots: Table[Int32]
    nodes: Table[ClassNode]  # by slot
    requests: Grid[int]  # by slot and resource: the least that one of its jobs can be admitted with
    least: Grid[int]  # likewise, over its subtree
    path: Table[Int32]  # the slots from a root down to the one at hand


def new_class_trees(trees: int, job_classes: int, resources: int) -> ClassTrees:
    slots = job_classes + 1
    return ClassTrees(roots=trees, nodes=slots, requests=(slots, resources), least=(slots, resources), path=slots)


@kernel
def clear_trees(trees: ClassTrees, count: int) -> None:
    trees.pool.used, trees.pool.first_free = 0, EMPTY
    for tree in range(count):
        trees.roots[tree] = EMPTY
    for resource in range(len(trees.least[EMPTY])):
        trees.least[EMPTY][resource] = NEVER


@kernel
def take_slot(trees: ClassTrees) -> int:
    pool, slot = trees.pool, trees.pool.first_free
    if slot == EMPTY:
        slot = pool.used = pool.used + 1
    else:
        pool.first_free = trees.nodes[slot].right
    trees.nodes[slot].weight = pool.weight = (pool.weight * 1_103_515_245 + 12_345) & 0x7FFF_FFFF
    return slot


@kernel
def free_slot(trees: ClassTrees, slot: int) -> None:
    trees.nodes[slot].right, trees.pool.first_free = trees.pool.first_free, slot


@kernel
def root_of(trees: ClassTrees, tree: int) -> ClassNode:
    return trees.nodes[trees.roots[tree]]


@kernel
def is_ahead(one: ClassNode, other: ClassNode) -> bool:
    return (one.priority > other.priority) | ((one.priority == other.priority) & (one.timestamp < other.timestamp))


@kernel
def attach(trees: ClassTrees, tree: int, slot: int) -> None:
    node, path, depth = trees.nodes[slot], trees.path, _descend(trees, tree, slot)
    node.left = node.right = EMPTY
    _hang(trees, tree, depth, node, slot)
    while depth > 0 and node.weight > trees.nodes[path[depth - 1]].weight:
        depth -= 1
        _rotate(trees, path[depth], slot)
        _hang(trees, tree, depth, node, slot)
    path[depth] = slot
    _recount_path(trees, depth + 1)


@kernel
def detach(trees: ClassTrees, tree: int, slot: int) -> None:
    """Leaves `is_ready` up to date."""
    node, depth = trees.nodes[slot], _descend(trees, tree, slot)
    while node.left != EMPTY and node.right != EMPTY:
        child = node.left if trees.nodes[node.left].weight > trees.nodes[node.right].weight else node.right
        push_down(trees, child)
        _rotate(trees, slot, child)
        _hang(trees, tree, depth, node, child)
        trees.path[depth] = child
        depth += 1
    _hang(trees, tree, depth, node, max(node.left, node.right))
    _recount_path(trees, depth)


@kernel
def is_ready(trees: ClassTrees, tree: int, slot: int) -> bool:
    _descend(trees, tree, slot)
    return trees.nodes[slot].is_ready


@kernel
def nth_ready(trees: ClassTrees, tree: int, nth: int) -> ClassNode:
    """It counts from 0, and that class must exist."""
    slot = trees.roots[tree]
    while True:
        push_down(trees, slot)
        node = trees.nodes[slot]
        before = trees.nodes[node.left].ready
        if nth == before and node.is_ready:
            return node
        slot = node.left if nth < before else node.right
        nth = nth if nth < before else nth - before - node.is_ready


@kernel
def mark_one(trees: ClassTrees, tree: int, slot: int) -> None:
    """Marks a ready class inadmissible."""
    for depth in range(_descend(trees, tree, slot)):
        trees.nodes[trees.path[depth]].ready -= 1
    trees.nodes[slot].ready -= 1
    trees.nodes[slot].is_ready = False


@kernel
def mark_first(trees: ClassTrees, tree: int, count: int) -> None:
    """Marks the first ready classes inadmissible."""
    slot = trees.roots[tree]
    while 0 < count < trees.nodes[slot].ready:
        push_down(trees, slot)
        node = trees.nodes[slot]
        left = trees.nodes[node.left]
        node.ready -= count
        if count <= left.ready:
            slot = node.left
        else:
            count -= left.ready + node.is_ready
            slot, left.ready, node.is_ready = node.right, 0, False
    trees.nodes[slot].ready -= count


@kernel
def push_down(trees: ClassTrees, slot: int) -> None:
    """Tells a node's own class and its children if none or all of its subtree is ready."""
    node = trees.nodes[slot]
    if node.ready == 0 or node.ready == node.size:
        left, right, node.is_ready = trees.nodes[node.left], trees.nodes[node.right], node.ready > 0
        left.ready = left.size * node.is_ready
        right.ready = right.size * node.is_ready


@kernel
def _descend(trees: ClassTrees, tree: int, slot: int) -> int:
    """Fills the path down to the slot, or to where it belongs, and returns the depth of that place."""
    node, below, depth = trees.nodes[slot], trees.roots[tree], 0
    while below != EMPTY:
        push_down(trees, below)
        if below == slot:
            break
        above, trees.path[depth] = trees.nodes[below], below
        below, depth = above.left if is_ahead(node, above) else above.right, depth + 1
    return depth


@kernel
def _hang(trees: ClassTrees, tree: int, depth: int, side: ClassNode, slot: int) -> None:
    """Puts the slot below the path's first `depth` nodes, where the class `side` belongs."""
    if depth == 0:
        trees.roots[tree] = slot
    elif is_ahead(side, trees.nodes[trees.path[depth - 1]]):
        trees.nodes[trees.path[depth - 1]].left = slot
    else:
        trees.nodes[trees.path[depth - 1]].right = slot


@kernel
def _rotate(trees: ClassTrees, parent: int, child: int) -> None:
    upper, lower = trees.nodes[parent], trees.nodes[child]
    if upper.left == child:
        upper.left, lower.right = lower.right, parent
    else:
        upper.right, lower.left = lower.left, parent
    _recount(trees, parent)


@kernel
def _recount_path(trees: ClassTrees, length: int) -> None:
    for depth in range(length - 1, -1, -1):
        _recount(trees, trees.path[depth])


@kernel
def _recount(trees: ClassTrees, slot: int) -> None:
    node = trees.nodes[slot]
    left, right = trees.nodes[node.left], trees.nodes[node.right]
    node.size = left.size + right.size + 1
    node.ready = left.ready + right.ready + node.is_ready
    node.top_priority = node.priority if node.left == EMPTY else left.top_priority
    least, own = trees.least[slot], trees.requests[slot]
    of_left, of_right = trees.least[node.left], trees.least[node.right]
    for resource in range(len(least)):
        least[resource] = min(own[resource], of_left[resource], of_right[resource])
