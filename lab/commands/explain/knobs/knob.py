"""A path of `--set` with a range of values, and the ways to make one."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

from lab.commands.explain.scene import Scene
from lab.model.units import GPU, MILLI, format_amount, scale_of, short_name

MOST_OTHERS = 2  # queues, groups of nodes or changes, for one rule
GIBI, MEBI = 2**30, 2**20


class Kind(IntEnum):
    """In the order in which remedies are listed."""

    QUOTA = 0
    HARDWARE = 1
    HISTORY = 2
    POLICY = 3
    JOB = 4


@dataclass(frozen=True)
class Knob:
    """Its values are numbered from 1, the smallest edit, to `most`."""

    path: str
    kind: Kind
    value: Callable[[int], str]
    words: Callable[[int], str]
    most: int = 1
    guess: int = 1

    def edit(self, turn: int) -> str:
        return f"{self.path}={self.value(turn)}"


def distinct(knobs: Iterable[Knob]) -> list[Knob]:
    """The first for each path, by kind."""
    found: dict[str, Knob] = {}
    for knob in knobs:
        if knob.most > 0:
            found.setdefault(knob.path, knob)
    return sorted(found.values(), key=lambda knob: knob.kind)


def switch(path: str, kind: Kind, words: str, value: str) -> Knob:
    return Knob(path, kind, lambda _: value, lambda _: words)


def choice(path: str, kind: Kind, words: str, *values: str) -> Knob:
    """The value ends the words."""
    return Knob(path, kind, lambda turn: values[turn - 1], lambda turn: f"{words} {values[turn - 1]}", len(values))


def count(path: str, kind: Kind, what: str, base: int, bound: int) -> Knob:
    sign, verb = (1, "raise") if bound > base else (-1, "lower")

    def value(turn: int) -> str:
        return str(base + sign * turn)

    return Knob(path, kind, value, lambda turn: f"{verb} {what} from {base} to {value(turn)}", abs(bound - base))


def amounts(scene: Scene, path: str, kind: Kind, what: str, resource: int, base: int, bound: int, by: int) -> Knob:
    """From `base` towards `bound`. `by` is what the job is short of."""
    name, step = scene.resources[resource], _step(scene, resource)
    sign, verb = (1, "raise") if bound > base else (-1, "lower")
    origin = sign * (sign * base // step)

    def value(turn: int) -> str:
        amount = (origin + sign * turn) * step
        if scale_of(name) == MILLI:
            return format_amount(amount, name).replace(",", "")
        return f"{amount // GIBI}Gi" if amount % GIBI == 0 else f"{amount // MEBI}Mi"

    def words(turn: int) -> str:
        return f"{verb} {what} from {scene.amount(base, resource)} to {value(turn)} {short_name(name)}"

    most = math.ceil((sign * bound - sign * origin * step) / step) if bound != base else 0
    return Knob(path, kind, value, words, most, min(max(math.ceil(by / step), 1), most))


def _step(scene: Scene, resource: int) -> int:
    """A GPU; or a core or a Gi, unless the job asks for finer amounts."""
    name = scene.resources[resource]
    asked = [int(scene.request(task)[resource]) for task in scene.tasks_of(scene.job)]
    if scale_of(name) != MILLI:
        return max(math.gcd(GIBI, *asked), MEBI)
    return MILLI if name == GPU else math.gcd(MILLI, *asked)
