"""Linked lists keep the order that Python's lists do."""

import random

from lab.kernel.containers.linked_lists import LinkedLists, append, clear_list, insert_after, unlink
from lab.kernel.jit import NONE
from lab.kernel.jit.interpreter import interpret

ITEMS = 12


def walk(lists, item, direction):
    return [] if item == NONE else [item, *walk(lists, getattr(lists.neighbours[item], direction), direction)]


def edit_at_random(lists):
    rng, expected = random.Random(0), [[], []]
    for number in range(len(expected)):
        clear_list(lists, number)
    for item in rng.choices(range(ITEMS), k=500):
        number = item % len(expected)
        items = expected[number]
        place = rng.randint(0, len(items))
        if item in items:
            unlink(lists, number, item)
            items.remove(item)
        elif place == len(items):
            append(lists, number, item)
            items.append(item)
        else:
            insert_after(lists, number, items[place - 1] if place else NONE, item)
            items.insert(place, item)
        assert walk(lists, lists.ends[number].first, "next") == items
        assert walk(lists, lists.ends[number].last, "previous") == items[::-1]


def test_lists_keep_their_order_in_both_directions():
    interpret(edit_at_random, LinkedLists(ends=2, neighbours=ITEMS))
