"""Some of the queues, in an order that changes little from one turn to the next."""

from collections.abc import Callable
from typing import TypeVar

from lab.kernel.jit import Int32, Record, State, Table, kernel

Context = TypeVar("Context")


class OrderHead(Record):
    count: int


class QueueOrder(State):
    head: OrderHead
    queues: Table[Int32]
    places: Table[Int32]  # by queue, from 1; 0 if it is not listed


def new_order(queues: int) -> QueueOrder:
    return QueueOrder(queues=queues, places=queues)


@kernel
def open_order(order: QueueOrder) -> None:
    for place in range(order.head.count):
        order.places[order.queues[place]] = 0
    order.head.count = 0


@kernel
def list_queue(order: QueueOrder, queue: int) -> None:
    if order.places[queue] == 0:
        _put(order, order.head.count, queue)
        order.head.count += 1


@kernel
def sort_queues(
    order: QueueOrder,
    context: Context,
    belongs: Callable[[Context, int], bool],
    goes_before: Callable[[Context, int, int], bool],
) -> None:
    """Also drops the queues that no longer belong. An insertion sort is the fastest on a list that is nearly sorted."""
    kept = 0
    for index in range(order.head.count):
        queue, place = order.queues[index], kept
        if not belongs(context, queue):
            order.places[queue] = 0
            continue
        while place > 0 and goes_before(context, queue, order.queues[place - 1]):
            _put(order, place, order.queues[place - 1])
            place -= 1
        _put(order, place, queue)
        kept += 1
    order.head.count = kept


@kernel
def _put(order: QueueOrder, place: int, queue: int) -> None:
    order.queues[place], order.places[queue] = queue, place + 1
