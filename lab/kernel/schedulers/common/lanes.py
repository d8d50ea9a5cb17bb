"""Lanes: disjoint sets of waiting items, each ordered by (key, item).

A lane is a treap, since it must take any item in or out, and find the first one after a given place whose length is at
most a given one. Each entry knows the shortest length below it.
"""

from lab.kernel.engine.heap import precedes
from lab.kernel.jit import NONE, Int32, Record, State, Table, kernel


class Entry(Record):
    key: int
    length: int
    shortest: int
    left: Int32
    right: Int32
    parent: Int32
    present: bool


class Lanes(State):
    roots: Table[Int32]
    entries: Table[Entry]  # by item


@kernel
def insert(lanes: Lanes, lane: int, item: int, key: int, length: int) -> None:
    entry = lanes.entries[item]
    entry.key, entry.length, entry.shortest, entry.present = key, length, length, True
    entry.left = entry.right = parent = NONE
    below, to_left = lanes.roots[lane], False
    while below != NONE:
        parent, above = below, lanes.entries[below]
        above.shortest = min(above.shortest, length)
        to_left = precedes(key, item, above.key, parent)
        below = above.left if to_left else above.right
    _attach(lanes, lane, parent, to_left, item)
    while entry.parent != NONE and _rank(item) > _rank(entry.parent):
        _rotate_up(lanes, lane, item)


@kernel
def remove(lanes: Lanes, lane: int, item: int) -> None:
    entry = lanes.entries[item]
    while entry.left != NONE and entry.right != NONE:
        _rotate_up(lanes, lane, entry.left if _rank(entry.left) > _rank(entry.right) else entry.right)
    parent = entry.parent
    _attach(lanes, lane, parent, _is_left_child(lanes, item), max(entry.left, entry.right))
    entry.present = False
    while parent != NONE and _recount(lanes, parent):
        parent = lanes.entries[parent].parent


@kernel
def first_after(lanes: Lanes, lane: int, key: int, item: int, longest: int) -> int:
    """The first item that comes after (key, item) and is no longer than `longest`."""
    found, below = NONE, lanes.roots[lane]
    while below != NONE and lanes.entries[below].shortest <= longest:
        if precedes(key, item, lanes.entries[below].key, below):
            # This entry and all to its right qualify by place. Anything better is to its left.
            right = lanes.entries[below].right
            if lanes.entries[below].length <= longest or (right != NONE and lanes.entries[right].shortest <= longest):
                found = below
            below = lanes.entries[below].left
        else:
            below = lanes.entries[below].right
    while found != NONE and lanes.entries[found].length > longest:
        found = lanes.entries[found].right
        while lanes.entries[found].left != NONE and lanes.entries[lanes.entries[found].left].shortest <= longest:
            found = lanes.entries[found].left
    return found


@kernel
def last_of(lanes: Lanes, lane: int) -> int:
    return _rightmost(lanes, lanes.roots[lane])


@kernel
def previous(lanes: Lanes, item: int) -> int:
    if lanes.entries[item].left != NONE:
        return _rightmost(lanes, lanes.entries[item].left)
    while _is_left_child(lanes, item):
        item = lanes.entries[item].parent
    return lanes.entries[item].parent


@kernel
def _rightmost(lanes: Lanes, item: int) -> int:
    while item != NONE and lanes.entries[item].right != NONE:
        item = lanes.entries[item].right
    return item


@kernel
def _rank(item: int) -> int:
    """The treap's priority: as good as random, and the same in every run."""
    mixed = item * 0x61C8_8647 & 0x7FFF_FFFF
    return (mixed ^ mixed >> 15) * 0x2C1B_3C6D & 0x7FFF_FFFF


@kernel
def _is_left_child(lanes: Lanes, item: int) -> bool:
    parent = lanes.entries[item].parent
    return parent != NONE and lanes.entries[parent].left == item


@kernel
def _attach(lanes: Lanes, lane: int, parent: int, to_left: bool, child: int) -> None:
    if child != NONE:
        lanes.entries[child].parent = parent
    if parent == NONE:
        lanes.roots[lane] = child
    elif to_left:
        lanes.entries[parent].left = child
    else:
        lanes.entries[parent].right = child


@kernel
def _rotate_up(lanes: Lanes, lane: int, item: int) -> None:
    entry, parent = lanes.entries[item], lanes.entries[item].parent
    was_left = _is_left_child(lanes, item)
    _attach(lanes, lane, lanes.entries[parent].parent, _is_left_child(lanes, parent), item)
    _attach(lanes, lane, parent, was_left, entry.right if was_left else entry.left)
    _attach(lanes, lane, item, not was_left, parent)
    entry.shortest = lanes.entries[parent].shortest
    _recount(lanes, parent)


@kernel
def _recount(lanes: Lanes, item: int) -> bool:
    """True if the shortest length below the item changed."""
    entry = lanes.entries[item]
    before, shortest = entry.shortest, entry.length
    if entry.left != NONE:
        shortest = min(shortest, lanes.entries[entry.left].shortest)
    if entry.right != NONE:
        shortest = min(shortest, lanes.entries[entry.right].shortest)
    entry.shortest = shortest
    return shortest != before
