"""Reads a policy's `speedup`."""

import itertools
from typing import Annotated, Any

from lab.formats import fields, json_schema
from lab.formats.documents import Place
from lab.formats.fields import optional
from lab.model import limits, units
from lab.model.errors import quoted
from lab.model.speedup import Speedup

_MOST_POINTS = 1000
_SPEEDS = (1e-6, 1e6)  # a job's time is scaled by the ratio of two, which has to stay finite


def _table(written: Any) -> tuple[tuple[int, float], ...]:
    if not 0 < len(fields.mapping(written)) <= _MOST_POINTS:
        raise ValueError(f"this has {len(written):,} points; write 1 to {_MOST_POINTS:,}, like {{1: 1, 2: 1.8, 8: 5}}")
    points = fields.by_key(_point)(written)
    for fewer, more in itertools.pairwise(sorted(points, key=points.__getitem__)):
        if points[fewer][0] == points[more][0]:
            raise fields.BadKeyError(more, f"{quoted(more)} is as many pods as {quoted(fewer)}; keep one")
        if (speed := points[more][1]) < (least := points[fewer][1]):
            raise fields.BadKeyError(more, f"the speed {speed:g} is below that of fewer pods; write {least:g} or more")
    return tuple(sorted(points.values()))


def _point(pods: Any, speed: Any) -> tuple[int, float]:
    return units.parse_whole(fields.text(pods), 1, limits.REPLICAS), units.parse_between(fields.text(speed), *_SPEEDS)


class SpeedupEntry(fields.Entry):
    serial: Annotated[float, fields.number(0, 1)] | None = optional(
        "Amdahl's law: the share of the work that is no faster on more pods."
    )
    table: (
        Annotated[
            tuple[tuple[int, float], ...], fields.parser(_table, json_schema.by_name(json_schema.number(*_SPEEDS)))
        ]
        | None
    ) = optional("Speeds by pods, like {1: 1, 2: 1.8, 8: 5}.", minProperties=1)


def read_speedup(place: Place) -> Speedup:
    if not isinstance(place.value, dict):
        if str(place.value).strip().lower() == "linear":
            return Speedup()
        found = "a list" if isinstance(place.value, list) else quoted(place.value)
        raise place.error(f"{found} is not a speed-up; write linear, {{serial: 0.05}} or {{table: {{1: 1, 8: 5}}}}")
    entry = fields.read_entry(SpeedupEntry, place)
    if entry.serial is not None and entry.table:
        raise place.error("this has both `serial` and `table`; keep one")
    return Speedup(entry.serial or 0.0, entry.table or ())
