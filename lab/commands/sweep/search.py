"""The space of a sweep's variants, and which of them are tried. That never depends on the threads or the journal."""

import itertools
import math
import random
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lab.commands.inputs import PolicyLike
from lab.commands.variants import Variant
from lab.formats.flags import Axis, numbers_of
from lab.model.errors import InputError, quoted, suggestion
from lab.model.slo import Slo
from lab.model.sweep import Goal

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


SEARCHES = ("auto", "grid", "bisect")
MOST_VARIANTS = 100_000
_WORTH_BISECTING = 64
_MISSES_BELOW = 3
_MOST_AFTER_BISECTING = 1000
_NOT_EASED_BY_ROOM = ("gpu_utilization", "gpu_fragmentation", "gpu_hours", "fairness")

Meets = Callable[[Sequence[Point]], list[bool]]
"""Tries variants side by side, and tells which meet the SLOs."""


@dataclass
class Search:
    space: Space
    method: str
    """`grid`, `sample` or `bisect`."""
    budget: int
    seed: int
    goal: Goal
    is_a_guess: bool = False
    """Nobody asked for the bisection."""
    is_cut_short: bool = False

    @classmethod
    def of(cls, space: Space, wanted: str, budget: int | None, seed: int, goal: Goal, slos: Sequence[Slo]) -> "Search":
        if wanted not in SEARCHES:
            raise InputError(f"--search: {quoted(wanted)} is not known; {suggestion(str(wanted), SEARCHES)}")
        can_bisect = bool(slos) and len(goal.terms) == 1 and goal.terms[0].name in space.numbers
        if wanted == "bisect" and not can_bisect:
            raise InputError("--search bisect: this needs an --slo, and one varied path to --minimize or --maximize")
        is_one_long_line = space.size == max(space.shape) > min(_WORTH_BISECTING, budget or math.inf)
        is_plain = all(each.operator in ("<", "<=") or (each.operator, each.offset) == ("==", 0) for each in slos)
        is_plain &= not any(each.metric in _NOT_EASED_BY_ROOM for each in slos)
        bisects = wanted == "bisect" or (
            wanted == "auto"
            and can_bisect
            and is_plain
            and is_one_long_line
            and len(space.numbers[goal.terms[0].name]) == space.size
        )
        count = space.size // len(space.numbers[goal.terms[0].name]) if bisects else space.size
        if budget is None and count > MOST_VARIANTS:
            raise InputError(
                f"--vary: {count:,} variants are more than the limit of {MOST_VARIANTS:,}; vary less, or try a sample "
                "with --budget N"
            )
        most = budget or MOST_VARIANTS
        method = "bisect" if bisects else "sample" if space.size > most else "grid"
        return cls(space, method, most, seed, goal, bisects and wanted == "auto")

    @property
    def expected(self) -> int:
        """Roughly how many variants will be tried."""
        if self.method != "bisect":
            return min(self.space.size, self.budget)
        length = self.space.shape[self._axis]
        return min(self.space.size // length * min(length.bit_length() + _MISSES_BELOW, length), self.budget)

    def run(self, meets: Meets) -> None:
        tried: dict[Point, bool] = {}
        if self.method == "bisect":
            tried = self._bisect(meets)
            if any(tried.values()) or not self.is_a_guess:
                return
            # The most generous value misses, and one queue's quota may be what harms another.
            self.budget = min(self.budget, _MOST_AFTER_BISECTING)
            self.method = "sample" if self.space.size > self.budget else "grid"
        is_sample = self.method == "sample"
        points = self.space.shuffled(self.seed) if is_sample else map(self.space.point, range(self.space.size))
        meets(list(itertools.islice((each for each in points if each not in tried), self.budget - len(tried))))

    @property
    def _axis(self) -> int:
        return 1 + [axis.path for axis in self.space.axes].index(self.goal.terms[0].name)

    def _bisect(self, meets: Meets) -> dict[Point, bool]:
        """Bisects the goal's axis for each combination of the other values. All bisections advance together."""
        axis, numbers, left = self._axis, self.space.numbers[self.goal.terms[0].name], self.budget
        order = sorted(range(len(numbers)), key=lambda index: self.goal.cost(numbers[index]))
        others = (range(1 if at == axis else length) for at, length in enumerate(self.space.shape))
        lines = [(each, _boundary(len(order))) for each in itertools.islice(itertools.product(*others), left + 1)]
        steps = [(start, line, next(line)) for start, line in lines]
        tried: dict[Point, bool] = {}
        while steps and left:
            self.is_cut_short |= len(steps) > left
            taken, steps = steps[:left], []
            left -= len(taken)
            points = [(*start[:axis], order[step], *start[axis + 1 :]) for start, _, step in taken]
            tried |= zip(points, answers := meets(points), strict=True)
            for (start, line, _), answer in zip(taken, answers, strict=True):
                if (step := line.send(answer)) >= 0:
                    steps.append((start, line, step))
        self.is_cut_short |= bool(steps)
        return tried


def _boundary(length: int) -> Generator[int, bool, None]:
    """Yields the positions to try, the best being 0, and at last -1.

    Schedulers have anomalies: one node more can make a wait longer. So it ends only below several misses in a row.
    """
    known = {length - 1: (yield length - 1)}
    missed, met = -1, length - 1
    while known[met] and met > 0:
        is_halving = met - missed > 1
        below = range(met - 1, max(met - 1 - _MISSES_BELOW, -1), -1)
        step = (missed + met) // 2 if is_halving else next((each for each in below if each not in known), None)
        if step is None:
            break
        known[step] = yield step
        if known[step]:
            missed, met = max((each for each in known if each < step), default=-1), step
        elif is_halving:
            missed = step
    yield -1
