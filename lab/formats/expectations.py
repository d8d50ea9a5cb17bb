"""A scenario's `expect` entries."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from lab.formats import fields
from lab.formats.documents import Place
from lab.model import limits, units
from lab.model.invariants import INVARIANTS
from lab.model.scenario import Expectation, PolicyChoice

STATE_KEYS = ("running", "queue_running", "admitted", "deserved", "evictions", "planned", "flavor")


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


def policy_choice(parent: Place, folder: Path) -> PolicyChoice | None:
    place = parent.at("policy")
    return None if place.value is None else PolicyChoice(place.value, place.file, place.line, place.keys, folder)
