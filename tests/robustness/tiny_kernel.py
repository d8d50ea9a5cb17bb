"""A kernel that compiles in a moment."""

from lab.kernel.jit import State, Table, kernel
from lab.kernel.jit.entry_point import EntryPoint

ANSWER = [0, 1, 4, 9]


class Numbers(State):
    values: Table[int]


@kernel
def square_all(numbers: Numbers) -> None:
    for index in range(len(numbers.values)):
        numbers.values[index] = index * index


def answer():
    """With an entry of its own, so that the kernel comes from the cache or is compiled."""
    numbers = Numbers(values=len(ANSWER))
    EntryPoint(square_all, Numbers)(numbers, compiled=True)
    return numbers.arrays["values"].tolist()
