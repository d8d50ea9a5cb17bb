"""`--minimize` and `--maximize`, taken apart."""

import contextlib
import re
from collections.abc import Sequence

from lab.formats.axes import Axis
from lab.model import units
from lab.model.errors import InputError, quoted, suggestion
from lab.model.fields import (
    JOB_DURATIONS,
)
from lab.model.metrics import METRICS
from lab.model.sweep import GPUS, Goal, Term

_LONGEST = 1000
_WEIGHT = r"[0-9]{1,15}(?:\.[0-9]{1,9})?"
_WEIGHED = re.compile(rf"(?:({_WEIGHT})\s*\*\s*)?(.+?)(?:\s*\*\s*({_WEIGHT}))?", re.DOTALL)
_PLAIN = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,9})?")
_OF_TIME = ("submit", *JOB_DURATIONS, "at", "restart_cost", "thresholds", "timeout", "sla-waiting-time")


def numbers_of(axis: Axis) -> list[float] | None:
    """Its values, if each is a number, an amount, or a time in seconds."""
    is_time = axis.path.rpartition(".")[2] in _OF_TIME  # only the field tells whether 5m is minutes or thousandths

    def number(text: str) -> float:
        if _PLAIN.fullmatch(text):
            return float(text)
        return units.parse_time(text) / units.SECOND if is_time else float(units.parse_amount(text))

    with contextlib.suppress(ValueError):
        return [number(each) for each in axis.values]
    return None


def parse_goals(minimize: Sequence[str], maximize: Sequence[str], axes: Sequence[Axis]) -> list[Goal]:
    goals: dict[str, Goal] = {}
    for flag, sign, texts in (("--minimize", 1, minimize), ("--maximize", -1, maximize)):
        for text in (str(each).strip() for each in texts):
            try:
                if goals.setdefault(text, Goal(text, _terms(text, axes), sign)).sign != sign:
                    raise ValueError("this is minimized too; keep one")
            except ValueError as error:
                raise InputError(f"{flag} {quoted(text)}: {error}") from None
    return list(goals.values())


def _terms(text: str, axes: Sequence[Axis]) -> tuple[Term, ...]:
    by_path = {axis.path: axis for axis in axes}
    return tuple(_term(each.strip(), by_path) for each in ([text] if text in by_path else text.split("+")))


def _term(text: str, axes: dict[str, Axis]) -> Term:
    parts = _WEIGHED.fullmatch(text) if len(text) <= _LONGEST else None
    if not parts:
        raise ValueError(f"write a metric, {GPUS}, a varied path, or a sum like 'nodes.a.count*3 + nodes.b.count'")
    name, weight = parts[2], float(parts[1] or 1) * float(parts[3] or 1)
    if name in axes and numbers_of(axes[name]) is None:
        raise ValueError(f"the values of {name} are not all numbers; name a metric instead")
    if name in (*axes, GPUS):
        return Term(name, None, weight)
    queue, dot, metric = name.rpartition(".")
    if metric not in METRICS or (dot and not queue):
        raise ValueError(
            f"{quoted(name)} is neither a metric nor a varied path; {suggestion(name, [*axes, GPUS, *METRICS])}"
        )
    if dot and not METRICS[metric].by_queue:
        raise ValueError(f"{metric} is measured only for the whole cluster; remove {quoted(queue + dot)}")
    return Term(metric, queue or None, weight)
