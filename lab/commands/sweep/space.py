"""All variants of a sweep, numbered, without listing them."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import cached_property

from lab.commands.inputs import PolicyLike
from lab.commands.variants import Variant
from lab.formats.axes import Axis
from lab.formats.goals import numbers_of

Point = tuple[int, ...]
"""The index of its policy, and of its value on each axis. Points sort as `lab compare` orders its grid."""


class Space:
    def __init__(self, policies: Sequence[PolicyLike], axes: Sequence[Axis]) -> None:
        self.policies: list[PolicyLike | None] = list({repr(each): each for each in policies}.values()) or [None]
        self.axes = axes
        self.shape = (len(self.policies), *(len(axis.values) for axis in axes))
        self.size = math.prod(self.shape)

    @cached_property
    def numbers(self) -> dict[str, list[float]]:
        """The numeric values of each axis that has only numbers, by path."""
        return {axis.path: numbers for axis in self.axes if (numbers := numbers_of(axis))}

    def variant(self, point: Point, seed: int = 0) -> Variant:
        varied = (f"{axis.path}={axis.values[index]}" for axis, index in zip(self.axes, point[1:], strict=True))
        return Variant(self.policies[point[0]], tuple(varied), seed)

    def numbers_at(self, point: Point) -> dict[str, float]:
        indexes = zip((axis.path for axis in self.axes), point[1:], strict=True)
        return {path: self.numbers[path][index] for path, index in indexes if path in self.numbers}

    def point(self, number: int) -> Point:
        indexes = []
        for length in reversed(self.shape):
            number, index = divmod(number, length)
            indexes.append(index)
        return tuple(reversed(indexes))

    def shuffled(self, seed: int) -> Iterator[Point]:
        """Yields all points in random order, so that a larger sample extends a smaller one."""
        chance, moved = random.Random(seed), dict[int, int]()
        for first in range(self.size):
            drawn = chance.randrange(first, self.size)
            yield self.point(moved.get(drawn, drawn))
            moved[drawn] = moved.pop(first, first)
