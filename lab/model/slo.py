"""A bound on a metric of all jobs, a queue or a job size, and whether a run keeps it."""

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lab.model.errors import quoted
from lab.model.metrics import METRICS, is_same
from lab.model.units import MILLI, MINUTE, SECOND, counted

_ANY = 2**63 - 1


@dataclass(frozen=True)
class Size:
    title: str
    least: int
    most: int
    """Both in thousandths of a GPU."""


SIZES = (
    Size("no GPU", 0, 0),
    Size("part of a GPU", 1, MILLI - 1),
    Size("1 GPU", MILLI, MILLI),
    Size("2-4 GPUs", MILLI + 1, 4 * MILLI),
    Size("5-8 GPUs", 4 * MILLI + 1, 8 * MILLI),
    Size("9-32 GPUs", 8 * MILLI + 1, 32 * MILLI),
    Size("over 32 GPUs", 32 * MILLI + 1, _ANY),
)
"""Each job is of exactly one of these."""


def parse_sizes(text: str) -> tuple[Size, ...]:
    """`*` for each of `SIZES`, or one range: `8`, `9-32` or `33+`."""
    if text == "*":
        return SIZES
    parts = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9})|([+-]))?", text)
    if not parts or int(parts[1]) > int(parts[2] or parts[1]):
        raise ValueError(f"{quoted(text)} is not a size; write GPUs like size:8, size:9-32 or size:33+, or size:*")
    least, most = int(parts[1]) * MILLI, _ANY if parts[3] else int(parts[2] or parts[1]) * MILLI
    title = f"{parts[1]} GPUs or more" if parts[3] else f"{text} GPUs"
    same = (each for each in SIZES if each.most == most and -(-each.least // MILLI) * MILLI == least)
    return (next(same, Size(title, least, most)),)


EVERY_QUEUE = "*"
OPERATORS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
UNSERVED = {"rejected": ("is rejected", "are rejected"), "never_started": ("never starts", "never start")}
"""The metrics that count jobs which never run, with the words for one and for more."""

Figures = Mapping[str, Any]
"""A summary, or anything with its `metrics` and `queues`. For an SLO on job sizes, it has `sizes` too."""


@dataclass(frozen=True, kw_only=True)
class Slo:
    """The bound is `offset`, plus `factor` times the base's value."""

    written: str
    queue: str | None
    metric: str
    operator: str
    offset: float
    factor: float | None = None
    sizes: tuple[Size, ...] = ()
    missed_by: tuple[str, ...] = ()
    """Those of `UNSERVED` whose jobs miss it, however short the waits of the others are."""

    @property
    def is_relative(self) -> bool:
        return self.factor is not None

    @property
    def is_on_waits(self) -> bool:
        return self.metric.startswith("wait")

    def readings(self, figures: Figures, base: Figures | None = None) -> Iterator["Reading"]:
        """One for the whole run, or for each queue or size that it names and that has jobs."""
        groups: list[tuple[str | None, Size | None]] = [(None, None)]
        if self.sizes:
            groups = [(None, size) for size in self.sizes if size.title in figures["sizes"]]
        elif self.queue is not None:
            groups = [(name, None) for name in figures["queues"] if self.queue in (name, EVERY_QUEUE)]
        for queue, size in groups:
            own, before = _of_group(figures, queue, size), _of_group(base, queue, size) if base else {}
            unserved = {name: own[name] for name in self.missed_by if own[name]}
            yield Reading(self, queue, size, own[self.metric], before.get(self.metric), unserved)


def _of_group(figures: Figures, queue: str | None, size: Size | None) -> Figures:
    if size:
        return dict(figures["sizes"].get(size.title, {}))
    return dict(figures["metrics"] if queue is None else figures["queues"].get(queue, {}))


HARM_BOUND = "base*1.1+5m"
_ALLOWANCE = 5 * MINUTE / SECOND
HARM_RULE = tuple(
    Slo(written=HARM_BOUND, queue=queue, metric=metric, operator="<=", offset=_ALLOWANCE, factor=1.1, sizes=sizes)
    for queue, sizes in ((EVERY_QUEUE, ()), (None, SIZES))
    for metric in ("wait_p95", "wait_mean")
)
"""What a change must keep if no SLO is given."""


@dataclass(frozen=True)
class Reading:
    slo: Slo
    queue: str | None
    size: Size | None
    value: float | None
    base: float | None
    unserved: Mapping[str, int]
    """The jobs that miss the SLO by never running."""

    @property
    def bound(self) -> float | None:
        """None if it rests on a value that the base does not have."""
        if self.slo.factor is None:
            return self.slo.offset
        return None if self.base is None else self.base * self.slo.factor + self.slo.offset

    @property
    def is_met(self) -> bool:
        return self._is_within and not self.unserved

    @property
    def _is_within(self) -> bool:
        """Whether the value is within the bound. A missing value never is."""
        if self.value is None or self.bound is None:
            return False
        value = self.bound if is_same(self.value, self.bound) else self.value
        return bool(OPERATORS[self.slo.operator](value, self.bound))

    @property
    def excess(self) -> float:
        """By how much the value misses its bound."""
        if self.value is None or self.bound is None:
            return float("inf")
        return 0 if self._is_within else abs(self.value - self.bound)

    def is_worse_than(self, other: "Reading") -> bool:
        if sum(self.unserved.values()) > sum(other.unserved.values()):
            return True
        return self.excess > other.excess and not is_same(self.excess, other.excess)

    @property
    def whose(self) -> str:
        if self.size:
            return f" of jobs with {self.size.title}"
        return "" if self.queue is None else f" of queue {self.queue}"

    @property
    def change(self) -> str:
        """The value in words, beside that of the base."""
        value, base, _ = self._shown
        if self.value is None:
            state = "has no value"
        elif self.base is None or is_same(self.base, self.value):
            state = f"is {value}"
        else:
            state = f"goes from {base} to {value}"
        return f"the {METRICS[self.slo.metric].title}{self.whose} {state}"

    @property
    def message(self) -> str:
        limit = f" = {self._shown[2]}" if self.slo.is_relative and self.bound is not None else ""
        if self.slo in HARM_RULE:
            return f"{self.change}, and the harm rule allows {HARM_BOUND}{limit}"
        cause = self.change
        if self.unserved:
            jobs = [f"{counted(count, 'job')} {UNSERVED[name][count > 1]}" for name, count in self.unserved.items()]
            cause += f", {'but' if self._is_within else 'and'} {' and '.join(jobs)}"
        return f"{cause}, which {'meets' if self.is_met else 'misses'} the SLO {self.slo.written}{limit}"

    @property
    def _shown(self) -> list[str]:
        metric, numbers = METRICS[self.slo.metric], (self.value, self.base, self.bound)
        shown = list(map(metric.shown, numbers))
        if len(set(shown)) < len(set(numbers)):  # rounding would hide the difference
            return [f"{each or 0:.10g}{' s' if metric.unit == 'time' else ''}" for each in numbers]
        return shown
