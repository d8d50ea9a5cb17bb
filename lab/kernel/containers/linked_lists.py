"""Doubly linked lists of items. An item is in at most one of the lists, and NONE is beyond either end."""

import numpy as np

from lab.kernel.jit import NONE, Int32, Record, State, Table, kernel


class Ends(Record):
    first: Int32
    last: Int32


class Neighbours(Record):
    previous: Int32
    next: Int32


class LinkedLists(State):
    ends: Table[Ends]  # by list; unless made by `empty_lists`, each needs `clear_list` before its first use
    neighbours: Table[Neighbours]  # by item


def empty_lists(lists: int, items: int) -> LinkedLists:
    return LinkedLists(ends={"first": np.full(lists, NONE), "last": NONE}, neighbours=items)


@kernel
def clear_list(lists: LinkedLists, number: int) -> None:
    lists.ends[number].first = lists.ends[number].last = NONE


@kernel
def append(lists: LinkedLists, number: int, item: int) -> None:
    insert_after(lists, number, lists.ends[number].last, item)


@kernel
def insert_after(lists: LinkedLists, number: int, previous: int, item: int) -> None:
    """After NONE, the item comes first."""
    following = lists.ends[number].first if previous == NONE else lists.neighbours[previous].next
    _link(lists, number, previous, item)
    _link(lists, number, item, following)


@kernel
def unlink(lists: LinkedLists, number: int, item: int) -> None:
    """The item's own row still names its neighbours, so a walk can go on from it."""
    _link(lists, number, lists.neighbours[item].previous, lists.neighbours[item].next)


@kernel
def _link(lists: LinkedLists, number: int, previous: int, following: int) -> None:
    if previous == NONE:
        lists.ends[number].first = following
    else:
        lists.neighbours[previous].next = following
    if following == NONE:
        lists.ends[number].last = previous
    else:
        lists.neighbours[following].previous = previous
