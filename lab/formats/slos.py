"""`--slo '[QUEUE.|size:GPUS.]METRIC OP VALUE'`, taken apart."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lab.model import units
from lab.model.errors import InputError, quoted, suggestion
from lab.model.metrics import METRICS, Metric
from lab.model.sizes import Size, parse_sizes
from lab.model.slo import EVERY_QUEUE, OPERATORS, UNSERVED, Slo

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
            slos.append(_parse(text.strip(), has_base))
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


def _parse(text: str, has_base: bool) -> Slo:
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
    return Slo(
        written=text,
        queue=queue if dot and not sizes else None,
        metric=name,
        operator=parts[2],
        offset=offset,
        factor=factor,
        sizes=sizes,
    )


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
