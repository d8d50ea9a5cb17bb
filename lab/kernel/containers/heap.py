"""A binary heap of items, ordered by (key, item), from which any item can be removed."""

from lab.kernel.jit import NONE, Int32, Record, State, Table, kernel


class Slot(Record):
    key: int
    item: int


class HeapHead(Record):
    size: int
    sign: int  # slots hold keys and items times this, so -1 puts the greatest on top


class Heap(State):
    head: HeapHead
    slots: Table[Slot]  # from 1
    position: Table[Int32]  # by item; 0 when it is not in the heap


def new_heap(items: int, greatest_first: bool = False) -> Heap:
    return Heap(head={"sign": -1 if greatest_first else 1}, slots=items + 2, position=items)


@kernel
def precedes(key: int, item: int, other_key: int, other_item: int) -> bool:
    return (key < other_key) | ((key == other_key) & (item < other_item))  # no branch to mispredict


@kernel
def top(heap: Heap) -> int:
    return heap.slots[1].item * heap.head.sign if heap.head.size > 0 else NONE


@kernel
def top_key(heap: Heap) -> int:
    return heap.slots[1].key * heap.head.sign


@kernel
def push(heap: Heap, item: int, key: int) -> None:
    heap.head.size += 1
    _rise(heap, heap.head.size, key * heap.head.sign, item * heap.head.sign)


@kernel
def pop(heap: Heap) -> int:
    item = top(heap)
    discard(heap, item)
    return item


@kernel
def discard(heap: Heap, item: int) -> bool:
    """Removes the item; false if it was not there."""
    hole = heap.position[item]
    if hole == 0:
        return False
    heap.position[item] = 0
    size = heap.head.size - 1
    heap.head.size = size
    if hole <= size:
        # Sink the hole to a leaf and let the last slot rise from there: it seldom rises far.
        while 2 * hole <= size:
            left, right = heap.slots[2 * hole], heap.slots[2 * hole + 1]
            child = 2 * hole + ((2 * hole < size) & precedes(right.key, right.item, left.key, left.item))
            _put(heap, hole, heap.slots[child].key, heap.slots[child].item)
            hole = child
        _rise(heap, hole, heap.slots[size + 1].key, heap.slots[size + 1].item)
    return True


@kernel
def _rise(heap: Heap, hole: int, key: int, item: int) -> None:
    while hole > 1:
        parent = heap.slots[hole >> 1]
        if not precedes(key, item, parent.key, parent.item):
            break
        _put(heap, hole, parent.key, parent.item)
        hole >>= 1
    _put(heap, hole, key, item)


@kernel
def _put(heap: Heap, hole: int, key: int, item: int) -> None:
    heap.slots[hole].key = key
    heap.slots[hole].item = item
    heap.position[abs(item)] = hole
