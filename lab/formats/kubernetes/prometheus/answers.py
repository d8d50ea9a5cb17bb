"""The series in an answer of Prometheus, and what the answer says of itself."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lab.formats import fields
from lab.formats.column_maps import Reading
from lab.formats.documents import Place, read_json
from lab.formats.kubernetes.manifests import items_of
from lab.formats.kubernetes.prometheus import metrics
from lab.formats.kubernetes.sections import labels, listing, parsed
from lab.formats.raw_trace import BadRows
from lab.model import units
from lab.model.errors import InputError, quoted
from lab.model.trace import Caveat, Notes

_LAST_SECOND = 3_976_214_399  # of 2095
_GO_ZERO_TIME = -62_135_596_800
_LONGEST_MESSAGE = 300


class Span(NamedTuple):
    """Consecutive samples with one value."""

    first: float
    last: float
    value: str


@dataclass(frozen=True, kw_only=True)
class Series:
    name: str
    labels: dict[str, str]
    spans: list[Span]
    is_range: bool
    file: str


def series_in(path: Path, how: Reading, notes: Notes) -> Iterator[Series]:
    others, problems = dict[str, None](), []
    for answer in read_json(path):
        _heed_status(answer, notes)
        for key in ("data", "result"):
            answer = answer.at(key) if isinstance(answer.value, dict) and key in answer.value else answer
        for place in [answer] if isinstance(answer.value, dict) else items_of(answer):
            try:
                series = _series(place, path)
            except InputError as error:
                if not how.skip_bad_rows:
                    raise
                problems.append(str(error))
                continue
            if metrics.is_read(series.name):
                yield series
            else:
                others[series.name] = None
    notes.warnings += [f"not modelled, and passed over: the metric {quoted(name)}" for name in others]
    notes.add(BadRows(unread=len(problems), example=problems[0]).notes if problems else Notes())


def _heed_status(answer: Place, notes: Notes) -> None:
    """A server that cannot reach a part of its storage answers with the rest, and a warning."""
    if not isinstance(answer.value, dict):
        return
    if answer.value.get("status") == "error":
        raise answer.error(f"Prometheus refused the query: {_said(answer.value.get('error'))}; correct it, and retry")
    warnings = [_said(each.value) for each in items_of(answer.at("warnings"))]
    for warning in warnings + ["'isPartial'"] * (answer.value.get("isPartial") is True):
        message = f"{answer.file}: the answer may be partial, since Prometheus warns: {warning}; query again"
        notes.warnings.append(message)
        notes.add_caveat(Caveat("partial-answer", "what a partial answer of Prometheus lacks", message))


def _said(message: Any) -> str:
    return repr(str(message)[:_LONGEST_MESSAGE])


def _series(place: Place, path: Path) -> Series:
    is_range = "values" in parsed(place, fields.mapping)
    own = parsed(place.at("metric"), labels)
    # Where Prometheus put its target's labels on a series, the series' own have stepped aside.
    own |= {key.removeprefix("exported_"): value for key, value in own.items() if key.startswith("exported_")}
    # Most functions drop a series' name, and then the file's has to tell it.
    name = own.get("__name__") or next(iter(re.findall(r"kube_[a-z_]*[a-z]", path.name)), None)
    if name is None:
        raise place.at("metric").error("this has no __name__; keep it in the query, or name the file after the metric")
    if not metrics.is_read(name):
        return Series(name=name, labels=own, spans=[], is_range=is_range, file=str(path))
    spans = list(_spans(place, name))
    if not own.get(subject := metrics.SUBJECT_LABELS[metrics.subject_kind(name)]):
        raise place.at("metric").error(f"this has no label {quoted(subject)}; keep it in the query")
    return Series(name=name, labels=own, spans=spans, is_range=is_range, file=str(path))


def _spans(place: Place, name: str) -> Iterator[Span]:
    def read(sample: Place) -> tuple[float, str]:
        return parsed(sample, lambda written: _sample(written, name))

    samples = parsed(place.at("values"), listing) if "values" in place.value else []
    if not samples:
        time, value = read(place.at("value"))
        yield Span(time, time, value)
    first = 0
    for _, same in itertools.groupby(samples, lambda each: each[1:] if type(each) is list else each):
        last = first + len(list(same)) - 1
        time, value = read(place.at("values", first))
        yield Span(time, read(place.at("values", last))[0], value)
        first = last + 1


def _sample(written: Any, name: str) -> tuple[float, str]:
    """A time that is not set comes as Go's zero time, and becomes 0."""
    if len(listing(written)) != 2:
        raise ValueError("a sample is a time and a value; save the answer as it comes")
    time, value = map(fields.text, written)
    is_time = name in metrics.TIMES
    if is_time and value.startswith("-") and units.parse_number(value) == _GO_ZERO_TIME:
        value = "0"
    units.parse_between(value, 0, _LAST_SECOND if is_time else 1e30)
    return units.parse_between(time, 0, _LAST_SECOND), value
