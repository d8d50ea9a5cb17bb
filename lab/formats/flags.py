"""Parses the flags that have a syntax of their own: `--set`, `--slo`, `--vary`, `--minimize` and `--maximize`."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from lab.formats.documents import parse_yaml
from lab.model import units
from lab.model.errors import InputError, quoted, suggestion
from lab.model.fields import JOB_DURATIONS
from lab.model.metrics import METRICS, Metric
from lab.model.slo import EVERY_QUEUE, OPERATORS, UNSERVED, Size, Slo, parse_sizes
from lab.model.sweep import GPUS, Goal, Term

SECTIONS = ("nodes", "queues", "resource_quotas", "jobs", "changes", "policy", "load")
EVERY = "*"


@dataclass(frozen=True)
class Setting:
    written: str
    section: str
    path: str  # what follows the section
    value: Any

    @property
    def where(self) -> str:
        return f"--set {quoted(self.written)}"

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")


def nested(path: str, value: Any) -> Any:
    """Turns `a.b` and 1 into {a: {b: 1}}."""
    for key in reversed(path.split(".")):
        value = {key: value}
    return value


def parse_settings(texts: Sequence[str]) -> list[Setting]:
    return [_parse(text) for text in texts]


def _parse(text: str) -> Setting:
    target, equals, value = text.partition("=")
    section, _, path = target.strip().partition(".")
    where = f"--set {quoted(text)}"
    if not equals or not value.strip():
        raise InputError(f"{where}: write PATH=VALUE, like queues.a.capability.gpu=16")
    if section not in SECTIONS:
        raise InputError(f"{where}: unknown section {quoted(section)}; {suggestion(section, SECTIONS)}")
    if (section == "load") == bool(path):
        raise InputError(f"{where}: write a path like load, policy.placement or nodes.NAME.count")
    is_structured = value.strip().startswith(("[", "{", "'", '"')) or value.strip() in ("null", "~")
    return Setting(text, section, path, parse_yaml(value, where)[0].value if is_structured else value.strip())


_SIZE = "size:"
_LONGEST = 1000
_MOST = 10**15
# A queue's name may hold any sign, and a value holds no comparison: so the last one counts.
_PARTS = re.compile(r"(.*?)([<>=!]+)([^<>=!]*)", re.DOTALL)
_RELATIVE = re.compile(r"(?:([^*]+)\*)?base(?:\*([^*+-]+))?(?:([+-])(.+))?")


def parse_slos(texts: Iterable[str], has_base: bool = False) -> list[Slo]:
    slos = []
    for text in dict.fromkeys(map(str, texts)):
        try:
            slos.append(_parse_slo(text.strip(), has_base))
        except ValueError as error:
            raise InputError(f"--slo {quoted(text)}: {error}") from None
    return [replace(each, missed_by=_missed_by(each, slos)) for each in slos]


def _missed_by(slo: Slo, slos: Sequence[Slo]) -> tuple[str, ...]:
    """Jobs that never run miss a ceiling on waits, unless another SLO says how many of them there may be.

    Against a base, each job that the change turns away is a failure of its own.
    """
    if not slo.is_on_waits or slo.is_relative or slo.operator not in ("<", "<=", "=="):
        return ()
    scopes = ((slo.queue, slo.sizes), (None, ()), (EVERY_QUEUE, ()))
    allowing = (each for each in slos if each.operator in ("<", "<=") and (each.offset or each.is_relative))
    allowed = {each.metric for each in allowing if (each.queue, each.sizes) in scopes}
    return tuple(name for name in UNSERVED if name not in allowed)


def _parse_slo(text: str, has_base: bool) -> Slo:
    parts = _PARTS.fullmatch(text) if len(text) <= _LONGEST else None
    if not parts or not parts[1].strip() or not parts[3].strip():
        raise ValueError("write [QUEUE.]METRIC OP VALUE, like 'wait_p95 < 30m', in quotes for the shell")
    queue, dot, name = parts[1].strip().rpartition(".")
    if name not in METRICS:
        raise ValueError(f"unknown metric {quoted(name)}; {suggestion(name, METRICS)}")
    if parts[2] not in OPERATORS:
        raise ValueError(f"{quoted(parts[2])} is not a comparison; use one of: {', '.join(OPERATORS)}")
    if dot and not METRICS[name].by_queue:
        raise ValueError(f"{name} is measured only for the whole cluster; remove {quoted(queue + dot)}")
    if dot and not queue:
        raise ValueError("name a queue before the dot, or * for each")
    sizes = _sizes(queue, name)
    offset, factor = _bound("".join(parts[3].split()), METRICS[name])
    if factor is not None and not has_base:
        raise ValueError("`base` needs the files as they were; add --against BASE, or write a fixed value")
    named = queue if dot and not sizes else None
    return Slo(written=text, queue=named, metric=name, operator=parts[2], offset=offset, factor=factor, sizes=sizes)


def _sizes(group: str, metric: str) -> tuple[Size, ...]:
    if not group.startswith(_SIZE):
        return ()
    if metric.endswith("gpu_hours"):
        raise ValueError(f"{metric} is not counted by job size; name a queue, or remove {quoted(group + '.')}")
    return parse_sizes(group.removeprefix(_SIZE).strip())


def _bound(text: str, metric: Metric) -> tuple[float, float | None]:
    if "base" not in text:
        return _amount(text, metric), None
    parts = _RELATIVE.fullmatch(text)
    if not parts or (parts[1] and parts[2]):
        raise ValueError(f"{quoted(text)} is not a bound; write one like base, base*1.1, base+5m or base*1.1+5m")
    factor = units.parse_between(parts[1] or parts[2] or "1", 0, _MOST)
    if parts[4] and parts[4].endswith("%"):
        raise ValueError(
            f"{quoted(parts[4])} is ambiguous, since it may be relative or absolute; write base*1.1 or base+0.1"
        )
    offset = _amount(parts[4], metric) if parts[4] else 0.0
    return (-offset if parts[3] == "-" else offset), factor


def _amount(text: str, metric: Metric) -> float:
    if metric.unit == "time":
        return units.parse_time(text.replace("min", "m")) / units.SECOND  # as the lab prints minutes
    if metric.unit == "number":
        return units.parse_between(text, 0, _MOST)
    if text.endswith("%"):
        return units.parse_between(text.removesuffix("%"), 0, 100) / 100
    if units.parse_number(text) > 1:
        raise ValueError(f"{quoted(text)} is above 1; write a share like 0.7 or 70%")
    return units.parse_between(text, 0, 1)


MOST_VALUES = 1_000_000
_END = r"([0-9]{1,18}(?:\.[0-9]{1,9})?)([A-Za-z]{0,2})"
_RANGE = re.compile(rf"(-?){_END}\.\.(-?){_END}(?::{_END})?")
_TOKENS = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|.""", re.DOTALL)


@dataclass(frozen=True)
class Axis:
    path: str
    values: tuple[str, ...]

    @property
    def settings(self) -> list[str]:
        """One `--set` argument for each value."""
        return [f"{self.path}={value}" for value in self.values]


def parse_axes(texts: Iterable[str]) -> list[Axis]:
    axes: dict[str, Axis] = {}
    for text in texts:
        try:
            axis = _parse_axis(text)
            if axis.path in axes:
                raise ValueError("this path is varied twice; list all its values in one --vary")
            parse_settings(axis.settings[:1000])
        except ValueError as error:
            problem = str(error).split("': ", 1)[-1] if isinstance(error, InputError) else error
            raise InputError(f"--vary {quoted(text)}: {problem}") from None
        axes[axis.path] = axis
    return list(axes.values())


def _parse_axis(text: str) -> Axis:
    path, _, listed = text.partition("=")
    items = [item.strip() for item in _split(listed)]
    if not all(items):
        raise ValueError("write PATH=V1,V2, like queues.a.capability.gpu=8,16 or nodes.gpu.count=8..64:8")
    values: dict[str, None] = {}
    for item in items:
        values |= dict.fromkeys(_unfolded(item, MOST_VALUES - len(values)))
    return Axis(path.strip(), tuple(values))


def _split(text: str) -> Iterator[str]:
    """Splits at the commas that are outside brackets and quotes."""
    depth, item = 0, ""
    for token in _TOKENS.findall(text):
        depth += (token in "[{") - (token in "]}")
        if token == "," and not depth:
            yield item
        item = "" if token == "," and not depth else item + token
    yield item


def _unfolded(item: str, room: int) -> list[str]:
    if not re.match(r"-?[0-9][^/]*\.\.[^/]*$", item):
        return [item]
    parts = _RANGE.fullmatch(item.replace(" ", ""))
    if not parts:
        raise ValueError(f"{quoted(item)} is not a range; write FIRST..LAST or FIRST..LAST:STEP, like 8..64:8")
    first, last, step = Decimal(parts[1] + parts[2]), Decimal(parts[4] + parts[5]), Decimal(parts[7] or 1)
    unit = parts[6]
    if (first and parts[3] != unit) or (parts[7] and parts[8] != unit):
        raise ValueError(f"{quoted(item)} mixes units; give each number the same, like 1h..6h:1h")
    if last < first or not step:
        raise ValueError(f"{quoted(item)} is empty or endless; put the lower end first, and use a step above 0")
    count = int((last - first) / step) + 1
    if count > room:
        raise ValueError(f"this is more than the limit of {MOST_VALUES:,} values; use a larger step")
    return [f"{(first + index * step).normalize():f}{unit}" for index in range(count)]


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
