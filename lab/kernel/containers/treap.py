"""Treaps: disjoint sets of items, each ordered by (key, item).

Any item can be inserted or removed. Each item also has a *length*, and each tree node knows the shortest length below
it, so a search can find the first item after a given place that is short enough.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.jit import NONE, Int32, Record, State, Table, kernel


class TreapNode(Record):
    key: int
    length: int
    shortest: int
    left: Int32
    right: Int32
    parent: Int32
    present: bool


class Treaps(State):
    roots: Table[Int32]
    entries: Table[TreapNode]  # by item


@kernel
def insert(treaps: Treaps, treap: int, item: int, key: int, length: int) -> None:
    parent, below, to_left = NONE, treaps.roots[treap], False
    while below != NONE:
        parent, above = below, treaps.entries[below]
        above.shortest = min(above.shortest, length)
        to_left = precedes(key, item, above.key, parent)
        below = above.left if to_left else above.right
    insert_below(treaps, treap, parent, to_left, item, key, length)


@kernel
def insert_below(treaps: Treaps, treap: int, parent: int, to_left: bool, item: int, key: int, length: int) -> None:
    """For a caller that has found the item's place by an order of its own."""
    entry = treaps.entries[item]
    entry.key, entry.length, entry.shortest, entry.present = key, length, length, True
    entry.left = entry.right = NONE
    _attach(treaps, treap, parent, to_left, item)
    while entry.parent != NONE and _rank(item) > _rank(entry.parent):
        _rotate_up(treaps, treap, item)


@kernel
def remove(treaps: Treaps, treap: int, item: int) -> None:
    entry = treaps.entries[item]
    while entry.left != NONE and entry.right != NONE:
        _rotate_up(treaps, treap, entry.left if _rank(entry.left) > _rank(entry.right) else entry.right)
    parent = entry.parent
    _attach(treaps, treap, parent, _is_left_child(treaps, item), max(entry.left, entry.right))
    entry.present = False
    while parent != NONE and _recount(treaps, parent):
        parent = treaps.entries[parent].parent


@kernel
def first_after(treaps: Treaps, treap: int, key: int, item: int, longest: int) -> int:
    """The first item that comes after (key, item) and is no longer than `longest`."""
    found, below = NONE, treaps.roots[treap]
    while below != NONE and treaps.entries[below].shortest <= longest:
        if precedes(key, item, treaps.entries[below].key, below):
            # This entry and all to its right qualify by place. Anything better is to its left.
            right = treaps.entries[below].right
            if treaps.entries[below].length <= longest or (right != NONE and treaps.entries[right].shortest <= longest):
                found = below
            below = treaps.entries[below].left
        else:
            below = treaps.entries[below].right
    while found != NONE and treaps.entries[found].length > longest:
        found = treaps.entries[found].right
        while treaps.entries[found].left != NONE and treaps.entries[treaps.entries[found].left].shortest <= longest:
            found = treaps.entries[found].left
    return found


@kernel
def last_of(treaps: Treaps, treap: int) -> int:
    return _rightmost(treaps, treaps.roots[treap])


@kernel
def previous(treaps: Treaps, item: int) -> int:
    if treaps.entries[item].left != NONE:
        return _rightmost(treaps, treaps.entries[item].left)
    while _is_left_child(treaps, item):
        item = treaps.entries[item].parent
    return treaps.entries[item].parent


@kernel
def _rightmost(treaps: Treaps, item: int) -> int:
    while item != NONE and treaps.entries[item].right != NONE:
        item = treaps.entries[item].right
    return item


@kernel
def _rank(item: int) -> int:
    """The treap's priority: as good as random, and the same in every run."""
    mixed = item * 0x61C8_8647 & 0x7FFF_FFFF
    return (mixed ^ mixed >> 15) * 0x2C1B_3C6D & 0x7FFF_FFFF


@kernel
def _is_left_child(treaps: Treaps, item: int) -> bool:
    parent = treaps.entries[item].parent
    return parent != NONE and treaps.entries[parent].left == item


@kernel
def _attach(treaps: Treaps, treap: int, parent: int, to_left: bool, child: int) -> None:
    if child != NONE:
        treaps.entries[child].parent = parent
    if parent == NONE:
        treaps.roots[treap] = child
    elif to_left:
        treaps.entries[parent].left = child
    else:
        treaps.entries[parent].right = child


@kernel
def _rotate_up(treaps: Treaps, treap: int, item: int) -> None:
    entry, parent = treaps.entries[item], treaps.entries[item].parent
    was_left = _is_left_child(treaps, item)
    _attach(treaps, treap, treaps.entries[parent].parent, _is_left_child(treaps, parent), item)
    _attach(treaps, treap, parent, was_left, entry.right if was_left else entry.left)
    _attach(treaps, treap, item, not was_left, parent)
    entry.shortest = treaps.entries[parent].shortest
    _recount(treaps, parent)


@kernel
def _recount(treaps: Treaps, item: int) -> bool:
    """True if the shortest length below the item changed."""
    entry = treaps.entries[item]
    before, shortest = entry.shortest, entry.length
    if entry.left != NONE:
        shortest = min(shortest, treaps.entries[entry.left].shortest)
    if entry.right != NONE:
        shortest = min(shortest, treaps.entries[entry.right].shortest)
    entry.shortest = shortest
    return shortest != before
