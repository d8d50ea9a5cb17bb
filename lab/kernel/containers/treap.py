"""Job classes: disjoint sets of waiting items, each ordered by (key, item).

A job class is a treap, since it must take any item in or out, and find the first one after a given place whose length is at
most a given one. Each entry knows the shortest length below it.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.jit import NONE, Int32, Record, State, Table, kernel


class Entry(Record):
    key: int
    length: int
    shortest: int
    left: Int32
    right: Int32
    parent: Int32
    present: bool


class Treaps(State):
    roots: Table[Int32]
    entries: Table[Entry]  # by item


@kernel
def insert(job_classes: Treaps, job_class: int, item: int, key: int, length: int) -> None:
    entry = job_classes.entries[item]
    entry.key, entry.length, entry.shortest, entry.present = key, length, length, True
    entry.left = entry.right = parent = NONE
    below, to_left = job_classes.roots[job_class], False
    while below != NONE:
        parent, above = below, job_classes.entries[below]
        above.shortest = min(above.shortest, length)
        to_left = precedes(key, item, above.key, parent)
        below = above.left if to_left else above.right
    _attach(job_classes, job_class, parent, to_left, item)
    while entry.parent != NONE and _rank(item) > _rank(entry.parent):
        _rotate_up(job_classes, job_class, item)


@kernel
def remove(job_classes: Treaps, job_class: int, item: int) -> None:
    entry = job_classes.entries[item]
    while entry.left != NONE and entry.right != NONE:
        _rotate_up(job_classes, job_class, entry.left if _rank(entry.left) > _rank(entry.right) else entry.right)
    parent = entry.parent
    _attach(job_classes, job_class, parent, _is_left_child(job_classes, item), max(entry.left, entry.right))
    entry.present = False
    while parent != NONE and _recount(job_classes, parent):
        parent = job_classes.entries[parent].parent


@kernel
def first_after(job_classes: Treaps, job_class: int, key: int, item: int, longest: int) -> int:
    """The first item that comes after (key, item) and is no longer than `longest`."""
    found, below = NONE, job_classes.roots[job_class]
    while below != NONE and job_classes.entries[below].shortest <= longest:
        if precedes(key, item, job_classes.entries[below].key, below):
            # This entry and all to its right qualify by place. Anything better is to its left.
            right = job_classes.entries[below].right
            if job_classes.entries[below].length <= longest or (
                right != NONE and job_classes.entries[right].shortest <= longest
            ):
                found = below
            below = job_classes.entries[below].left
        else:
            below = job_classes.entries[below].right
    while found != NONE and job_classes.entries[found].length > longest:
        found = job_classes.entries[found].right
        while (
            job_classes.entries[found].left != NONE
            and job_classes.entries[job_classes.entries[found].left].shortest <= longest
        ):
            found = job_classes.entries[found].left
    return found


@kernel
def last_of(job_classes: Treaps, job_class: int) -> int:
    return _rightmost(job_classes, job_classes.roots[job_class])


@kernel
def previous(job_classes: Treaps, item: int) -> int:
    if job_classes.entries[item].left != NONE:
        return _rightmost(job_classes, job_classes.entries[item].left)
    while _is_left_child(job_classes, item):
        item = job_classes.entries[item].parent
    return job_classes.entries[item].parent


@kernel
def _rightmost(job_classes: Treaps, item: int) -> int:
    while item != NONE and job_classes.entries[item].right != NONE:
        item = job_classes.entries[item].right
    return item


@kernel
def _rank(item: int) -> int:
    """The treap's priority: as good as random, and the same in every run."""
    mixed = item * 0x61C8_8647 & 0x7FFF_FFFF
    return (mixed ^ mixed >> 15) * 0x2C1B_3C6D & 0x7FFF_FFFF


@kernel
def _is_left_child(job_classes: Treaps, item: int) -> bool:
    parent = job_classes.entries[item].parent
    return parent != NONE and job_classes.entries[parent].left == item


@kernel
def _attach(job_classes: Treaps, job_class: int, parent: int, to_left: bool, child: int) -> None:
    if child != NONE:
        job_classes.entries[child].parent = parent
    if parent == NONE:
        job_classes.roots[job_class] = child
    elif to_left:
        job_classes.entries[parent].left = child
    else:
        job_classes.entries[parent].right = child


@kernel
def _rotate_up(job_classes: Treaps, job_class: int, item: int) -> None:
    entry, parent = job_classes.entries[item], job_classes.entries[item].parent
    was_left = _is_left_child(job_classes, item)
    _attach(job_classes, job_class, job_classes.entries[parent].parent, _is_left_child(job_classes, parent), item)
    _attach(job_classes, job_class, parent, was_left, entry.right if was_left else entry.left)
    _attach(job_classes, job_class, item, not was_left, parent)
    entry.shortest = job_classes.entries[parent].shortest
    _recount(job_classes, parent)


@kernel
def _recount(job_classes: Treaps, item: int) -> bool:
    """True if the shortest length below the item changed."""
    entry = job_classes.entries[item]
    before, shortest = entry.shortest, entry.length
    if entry.left != NONE:
        shortest = min(shortest, job_classes.entries[entry.left].shortest)
    if entry.right != NONE:
        shortest = min(shortest, job_classes.entries[entry.right].shortest)
    entry.shortest = shortest
    return shortest != before
