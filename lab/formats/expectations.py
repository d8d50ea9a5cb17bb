"""A scenario's `expect` entries."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import polars as pl

from lab.formats import fields, json_schema
from lab.formats.documents import Place
from lab.formats.fields import optional
from lab.formats.raw_trace import SourceTable
from lab.formats.resolve.changes import no_such
from lab.model import limits, units
from lab.model.invariants import INVARIANTS
from lab.model.scenario import Expectation, PolicyChoice, Scenario
from lab.model.trace import Trace

STATE_KEYS = ("running", "queue_running", "admitted", "deserved", "evictions", "planned", "flavor")
_OF_QUEUES = ("queue_running", "deserved")


_Counts = Annotated[dict[str, int], fields.wholes_by_name(0, limits.AMOUNT)]
_Plans = Annotated[dict[str, int], fields.wholes_by_name(-(2**62), 2**62)]
_Flags = Annotated[dict[str, bool], fields.scalars_by_name(units.parse_boolean, json_schema.BOOLEAN)]
_Shares = Annotated[
    dict[str, Any],
    fields.parser(fields.by_key(lambda _, value: fields.amounts(value)), json_schema.by_name(json_schema.AMOUNTS)),
]
_Flavors = Annotated[
    dict[str, Any],
    fields.parser(fields.by_key(lambda _, value: fields.mapping(value)), json_schema.by_name({"type": "object"})),
]
_Invariant = Annotated[
    str, fields.scalar(partial(units.parse_choice, choices=tuple(INVARIANTS)), json_schema.one_of(INVARIANTS))
]


class ExpectEntry(fields.Entry):
    at: fields.Time | None = optional("The instant to look at, after everything that happens in it.")
    policy: fields.PolicyOrName | None = optional("The policy under which this holds. Default: the scenario's own.")
    running: _Counts | None = optional("Running pods, by job.")
    queue_running: _Counts | None = optional("Running pods by queue, with those of the queues below.")
    evictions: _Counts | None = optional("By job, the pods lost so far to preemption or with a node.")
    admitted: _Flags | None = optional("By job, whether it is past admission.")
    planned: _Plans | None = optional("By job, the trainers that EDL asks for.")
    deserved: _Shares | None = optional("By queue, the share that the policy works out, within 0.1 %.")
    flavor: _Flavors | None = optional("By job, the flavor that Kueue gives each resource.")
    violates: list[_Invariant] | None = optional("Invariants that the run breaks.")
    holds: list[_Invariant] | None = optional("Invariants that the run keeps.")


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
        source = SourceTable(unknown, lambda origin, _: named[origin][-1])
        source.refuse(pl.col("name").is_not_null(), "name", no_such(what, "name", known, "name"))


def policy_choice(parent: Place, folder: Path) -> PolicyChoice | None:
    place = parent.at("policy")
    return None if place.value is None else PolicyChoice(place.value, place.file, place.line, place.keys, folder)
