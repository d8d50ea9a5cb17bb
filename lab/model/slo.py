"""A bound on a metric, and whether a run keeps it."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lab.model.metrics import METRICS, is_same

EVERY_QUEUE = "*"
OPERATORS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}

Figures = Mapping[str, Any]
"""A summary, or anything with its `metrics` and `queues`."""


@dataclass(frozen=True)
class Slo:
    """The bound is `offset`, plus `factor` times the base's value."""

    written: str
    queue: str | None
    metric: str
    operator: str
    offset: float
    factor: float | None = None

    @property
    def is_relative(self) -> bool:
        return self.factor is not None

    def readings(self, figures: Figures, base: Figures | None = None) -> Iterator["Reading"]:
        """One for the whole run, or for each queue that it names and that has jobs."""
        queues: list[str | None] = [None]
        if self.queue is not None:
            queues = [name for name in figures["queues"] if self.queue in (name, EVERY_QUEUE)]
        for queue in queues:
            before = None if base is None else self._value(base, queue)
            yield Reading(self, queue, self._value(figures, queue), before)

    def _value(self, figures: Figures, queue: str | None) -> float | None:
        own = figures["metrics"] if queue is None else figures["queues"].get(queue, {})
        value: float | None = own.get(self.metric)
        return value


@dataclass(frozen=True)
class Reading:
    slo: Slo
    queue: str | None
    value: float | None
    base: float | None

    @property
    def bound(self) -> float | None:
        """None if it rests on a value that the base does not have."""
        if self.slo.factor is None:
            return self.slo.offset
        return None if self.base is None else self.base * self.slo.factor + self.slo.offset

    @property
    def is_met(self) -> bool:
        """A metric that has no value meets nothing."""
        if self.value is None or self.bound is None:
            return False
        value = self.bound if is_same(self.value, self.bound) else self.value
        return bool(OPERATORS[self.slo.operator](value, self.bound))

    @property
    def message(self) -> str:
        metric, numbers = METRICS[self.slo.metric], (self.value, self.base, self.bound)
        value, base, bound = map(metric.shown, numbers)
        if len({value, base, bound}) < len(set(numbers)):  # rounding would hide the difference
            value, base, bound = (f"{each or 0:.10g}{' s' if metric.unit == 'time' else ''}" for each in numbers)
        subject = f"the {metric.title}" + ("" if self.queue is None else f" of queue {self.queue}")
        if self.value is None:
            state = "has no value"
        elif self.base is None or is_same(self.base, self.value):
            state = f"is {value}"
        else:
            state = f"goes from {base} to {value}"
        limit = f" = {bound}" if self.slo.is_relative and self.bound is not None else ""
        return f"{subject} {state}, which {'meets' if self.is_met else 'misses'} the SLO {self.slo.written}{limit}"
