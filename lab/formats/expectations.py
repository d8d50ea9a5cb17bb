"""A scenario's `expect` entries."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import polars as pl
from pydantic import PlainValidator

from lab.formats import fields
from lab.formats.documents import Place
from lab.formats.raw_trace import SourceTable
from lab.formats.resolve.changes import no_such
from lab.model import limits, units
from lab.model.invariants import INVARIANTS
from lab.model.scenario import Expectation, PolicyChoice, Scenario
from lab.model.trace import Trace

STATE_KEYS = ("running", "queue_running", "admitted", "deserved", "evictions", "planned", "flavor")
_OF_QUEUES = ("queue_running", "deserved")


def _each(parse: Any) -> PlainValidator:
    return PlainValidator(fields.by_key(lambda _, value: parse(fields.text(value))))


Counts = Annotated[dict[str, int], _each(partial(units.parse_whole, least=0, most=limits.AMOUNT))]
Invariant = Annotated[str, fields.one_of(*INVARIANTS)]


class ExpectEntry(fields.Entry):
    at: fields.Time | None = None
    policy: Any = None
    running: Counts | None = None
    queue_running: Counts | None = None
    evictions: Counts | None = None
    admitted: Annotated[dict[str, bool], _each(units.parse_boolean)] | None = None
    planned: Annotated[dict[str, int], _each(partial(units.parse_whole, least=-(2**62), most=2**62))] | None = None
    deserved: (
        Annotated[dict[str, Any], PlainValidator(fields.by_key(lambda _, value: fields.amounts(value)))] | None
    ) = None
    flavor: Annotated[dict[str, Any], PlainValidator(fields.by_key(lambda _, value: fields.mapping(value)))] | None = (
        None
    )
    violates: list[Invariant] | None = None
    holds: list[Invariant] | None = None


def expectation(entry: ExpectEntry, place: Place, folder: Path) -> Expectation:
    state = {key: getattr(entry, key) for key in STATE_KEYS if getattr(entry, key) is not None}
    if state and entry.at is None:
        raise place.at("at").error(f"`{next(iter(state))}` looks at one instant; add `at`")
    if not state and entry.violates is None and entry.holds is None:
        raise place.error(f"this expects nothing; add one of: {', '.join(STATE_KEYS)}, violates, holds")
    return Expectation(
        policy=policy_choice(place, folder),
        at=entry.at,
        state=state,
        violates=tuple(entry.violates or ()),
        holds=tuple(entry.holds or ()),
        places={key: str(place.at(key)) for key in state},
    )


def check_names(scenarios: Mapping[int, Scenario], trace: Trace) -> None:
    """Refuses an expectation that names no job or queue."""
    named = [
        (number, name, key in _OF_QUEUES, each.places[key])
        for number in trace.ids
        for each in scenarios[number].expectations
        for key, expected in each.state.items()
        for name in expected
    ]
    if not named:
        return
    schema = {"trace": pl.Int64, "name": pl.String, "is_queue": pl.Boolean, "place": pl.String}
    table = pl.DataFrame(named, schema, orient="row").with_row_index("origin")
    for what, known in (("job", trace.jobs.select("trace", name="job")), ("queue", trace.queues)):
        unknown = table.filter(is_queue=what == "queue").join(known, ["trace", "name"], "anti", maintain_order="left")
        sheet = SourceTable(unknown, lambda origin, _: named[origin][-1])
        sheet.refuse(pl.col("name").is_not_null(), "name", no_such(what, "name", known, "name"))


def policy_choice(parent: Place, folder: Path) -> PolicyChoice | None:
    place = parent.at("policy")
    return None if place.value is None else PolicyChoice(place.value, place.file, place.line, place.keys, folder)
