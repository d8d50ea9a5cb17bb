"""The series of one pod, node or Job, from any number of answers and of scrape targets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf

from lab.formats.kubernetes.prometheus import metrics
from lab.formats.kubernetes.prometheus.answers import Series, Span
from lab.formats.kubernetes.prometheus.resource_names import resource_name


class Subject:
    def __init__(self, found: Sequence[Series]) -> None:
        self.labels, self.file = found[0].labels, found[0].file
        self.is_range = any(each.is_range for each in found)
        self.last_seen = max(each.spans[-1].last for each in found)
        self.series: dict[str, list[Series]] = {}
        """By name, with the latest last."""
        for each in sorted(found, key=lambda each: each.spans[-1].last):
            self.series.setdefault(each.name, []).append(each)

    def spans(self, name: str, **labels: str) -> list[Span]:
        """In the order of time, those in which the metric is not 0."""
        same = (each for each in self.series.get(name, ()) if labels.items() <= each.labels.items())
        return sorted(span for each in same for span in each.spans if float(span.value))

    def values(self, *names: str) -> list[float]:
        return [float(span.value) for name in names for span in self.spans(name)]

    def label(self, key: str, *names: str) -> str | None:
        """From the first of these metrics that has it. On any other, it may be the scrape target's own."""
        found = (each.labels.get(key) for name in names for each in reversed(self.series.get(name, ())))
        return next((each for each in found if each and each != "<none>"), None)

    @cached_property
    def created(self) -> float | None:
        return min(self.values(metrics.CREATED, metrics.JOB_CREATED), default=None)

    @cached_property
    def amounts(self) -> dict[tuple[bool, str], dict[str, dict[str, str]]]:
        """The latest, by whether it is an init container and by container, then by kind, then by resource."""
        found: dict[tuple[bool, str], dict[str, dict[str, str]]] = {}
        for name, same in self.series.items():
            if match := metrics.AMOUNTS.fullmatch(name):
                for each in same:
                    container = found.setdefault((bool(match["init"]), each.labels.get("container", "")), {})
                    resource = resource_name(match["old"] or each.labels.get("resource", ""))
                    container.setdefault(match["kind"], {})[resource] = each.spans[-1].value
        return found


def subjects_of(found: Sequence[Series], kind: str) -> list[Subject]:
    own = [each for each in found if metrics.subject_kind(each.name) == kind]
    keys = [metrics.SUBJECT_LABELS[kind], *["namespace"] * (kind != "node")]
    keys += ["uid"] * (kind == "pod" and all("uid" in each.labels for each in own))
    by_key: dict[tuple[str | None, ...], list[Series]] = {}
    for each in sorted(own, key=lambda each: each.spans[-1].last):
        by_key.setdefault(tuple(map(each.labels.get, keys)), []).append(each)
    return [each for same in by_key.values() for each in _namesakes(same)]


def _namesakes(found: Sequence[Series]) -> Iterator[Subject]:
    """Without a UID, the series of one object go on with the next of its name. Only the time of creation changes."""
    whole, first_seen = Subject(found), dict[float, float]()
    for span in whole.spans(metrics.CREATED) + whole.spans(metrics.JOB_CREATED):
        first_seen.setdefault(float(span.value), span.first)
    if len(first_seen) < 2:
        yield whole
        return
    cuts = sorted(set(first_seen.values()))[1:]
    for begin, end in zip([-inf, *cuts], [*cuts, inf], strict=True):
        created = [each for each in found if each.name in (metrics.CREATED, metrics.JOB_CREATED)]
        last = max(span.last for each in created for span in each.spans if begin <= span.first < end)
        parts = (replace(each, spans=_within(each.spans, begin, last)) for each in found)
        yield Subject([each for each in parts if each.spans])


def _within(spans: Sequence[Span], first: float, last: float) -> list[Span]:
    overlapping = (each for each in spans if each.first <= last and each.last >= first)
    return [Span(max(each.first, first), min(each.last, last), each.value) for each in overlapping]
