"""A CronJob: a Job at each time of its schedule, for as long as anything else happens in the scenario."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lab.formats import fields
from lab.formats.kubernetes import core
from lab.formats.kubernetes.inventory import Inventory, Job, Times
from lab.formats.kubernetes.manifests import Manifest, Metadata
from lab.formats.kubernetes.sections import Omission, Section, boolean, choice, duration, parsed
from lab.formats.kubernetes.services import takes_room
from lab.model.errors import quoted
from lab.model.units import SECOND

MOST_RUNS = 10_000

_MACROS = {
    **dict.fromkeys(("@yearly", "@annually"), "0 0 1 1 *"),
    **dict.fromkeys(("@daily", "@midnight"), "0 0 * * *"),
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@hourly": "0 * * * *",
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_NAMES = dict(zip(_MONTHS, itertools.count(1))) | dict(zip(_WEEKDAYS, itertools.count()))
_RANGES = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 6))
_PART = re.compile(r"(?:[*?]|(\w{1,3})(?:-(\w{1,3}))?)(?:/([1-9][0-9]{0,3}))?", re.ASCII)
_LONGEST_GAP = 8 * 366
"""In days, between two leap days."""
_HARMLESS = ("successfulJobsHistoryLimit", "failedJobsHistoryLimit", "startingDeadlineSeconds")


@dataclass(frozen=True)
class Schedule:
    minutes: list[int]
    hours: list[int]
    days: list[int]
    months: list[int]
    weekdays: list[int]
    needs_both_days: bool
    """If the day of the month and that of the week are both restricted, either will do."""
    zone: tzinfo = UTC

    def times(self, since: int) -> Iterator[int]:
        """In milliseconds since 1970."""
        day, idle = datetime.fromtimestamp(since / SECOND, self.zone).date(), 0
        while idle < _LONGEST_GAP:
            idle = 0 if self._has(day) else idle + 1
            for hour, minute in () if idle else itertools.product(self.hours, self.minutes):
                if (at := round(datetime.combine(day, time(hour, minute), self.zone).timestamp()) * SECOND) >= since:
                    yield at
            day += timedelta(days=1)

    def _has(self, day: date) -> bool:
        matches = (day.day in self.days, day.isoweekday() % 7 in self.weekdays)
        return day.month in self.months and (all(matches) if self.needs_both_days else any(matches))


def _schedule(written: Any) -> Schedule:
    text = fields.text(written).strip().lower()
    words = _MACROS.get(text, text).split()
    if len(words) != len(_RANGES):
        raise ValueError(f"{quoted(text)} is not a schedule; write five fields, like `*/15 * * * *`")
    minutes, hours, days, months, weekdays = (_values(word, *ends) for word, ends in zip(words, _RANGES, strict=True))
    return Schedule(minutes, hours, days, months, weekdays, not {words[2], words[4]}.isdisjoint(("*", "?", "*/1")))


def _values(word: str, least: int, most: int) -> list[int]:
    values = set[int]()
    for part in word.split(","):
        first, last = -1, -1
        if found := _PART.fullmatch(part):
            first = _number(found[1]) if found[1] else least
            last = _number(found[2]) if found[2] else first if found[1] and not found[3] else most
        if not found or not least <= first <= last <= most:
            raise ValueError(f"{quoted(part)} cannot stand here; write `*`, or numbers from {least} to {most}")
        values.update(range(first, last + 1, int(found[3] or 1)))
    return sorted(values)


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _NAMES.get(word, -1)


def _zone(written: Any) -> tzinfo:
    try:
        return ZoneInfo(fields.name(written))
    except (ZoneInfoNotFoundError, OSError, ValueError):
        raise ValueError(f"{quoted(written)} is not a time zone; write one like Europe/Paris") from None


def read_cron_job(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    schedule = replace(spec.require("schedule", _schedule), zone=spec.get("timeZone", _zone) or UTC)
    template = spec.section("jobTemplate")
    tags = Metadata(template)
    own_tags = {key: value for key, value in manifest.metadata.annotations.items() if key.startswith("lab/")}
    annotations = {key: value for key, value in (own_tags | tags.annotations).items() if key != "lab/at"}
    metadata = {
        "name": manifest.name,
        "namespace": manifest.namespace,
        "labels": tags.labels,
        "annotations": annotations,
    }
    place = replace(template.place, value={"metadata": metadata, "spec": template.written.get("spec")})
    core.read_job(Manifest("batch", "Job", Section(place, template.omissions), "batch/v1"), own := Inventory())
    if (policy := spec.get("concurrencyPolicy", choice("Allow", "Forbid", "Replace"))) not in (None, "Allow"):
        spec.omit(f"concurrencyPolicy {quoted(policy)}", "; the runs of a CronJob may overlap")
    if not spec.get("suspend", boolean):
        at = manifest.metadata.tag("lab/at")
        delay = parsed(at, duration) if at else 0
        found.jobs.append(replace(own.jobs[0], schedule=lambda since: schedule.times(since + delay)))
    manifest.omit_unread(spec, _HARMLESS)


def is_planned(manifest: Manifest) -> bool:
    """What a CronJob on a cluster has run is told by its Jobs."""
    return not manifest.uid and takes_room(manifest)


def runs_of(job: Job, clock_start: int, until: int) -> list[Job]:
    """Its runs up to a time of the trace's clock, and at least the first."""
    assert job.schedule
    times = (at - clock_start for at in job.schedule(clock_start + (job.times.submit or 0)))
    submits = [*itertools.islice(times, 1), *itertools.islice(itertools.takewhile(until.__ge__, times), MOST_RUNS)]
    too_many = [Omission(f"the runs of a CronJob after the first {MOST_RUNS:,}")] * (len(submits) > MOST_RUNS)
    run = replace(job, schedule=None, omissions=[*job.omissions, *too_many])
    return [replace(run, name=f"{job.name}-{turn}", times=Times(at)) for turn, at in enumerate(submits[:MOST_RUNS])]


KINDS = {("batch", "CronJob"): read_cron_job}
