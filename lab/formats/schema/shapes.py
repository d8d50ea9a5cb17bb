"""The schemas of single values, and of an `Entry`.

The lab reads every scalar as text, and an editor gives it a type. So a number may be text, and a name a number.
"""

from collections.abc import Iterable, Mapping
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from lab.formats import fields
from lab.model import limits, units

Schema = dict[str, Any]
Words = Mapping[str, str | tuple[str, Schema]]
"""For each key its description; and its schema, unless the type in the entry tells it."""

_NUMBER = r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def whole(least: int, most: int) -> Schema:
    return number(least, most) | {"type": ["integer", "string"]}


def number(least: float, most: float) -> Schema:
    return {"type": ["number", "string"], "minimum": least, "maximum": most, "pattern": f"^[+-]?{_NUMBER}$"}


def _time(most: int) -> Schema:
    return number(0, most // units.SECOND) | {
        "pattern": rf"^(\+?{_NUMBER}|({_NUMBER}(ms|[smhdw]))+|{units.CLOCK})$",
        "patternErrorMessage": "Write seconds, or a duration like 90s, 15m, 2h, 3d or 1:30:00.",
    }


def one_of(choices: Iterable[Any]) -> Schema:
    """A mapping says what each choice means."""
    listed = {"enum": list(choices)}
    return listed | {"enumDescriptions": list(choices.values())} if isinstance(choices, Mapping) else listed


def either(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def by_name(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def mapping(keys: Mapping[str, tuple[str, Schema]]) -> Schema:
    """With these keys and no others. One that is null counts as left out."""
    properties = {key: {"description": about} | or_null(schema) for key, (about, schema) in keys.items()}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def or_null(schema: Schema) -> Schema:
    if "type" in schema:
        return schema | {"type": [*([schema["type"]] if isinstance(schema["type"], str) else schema["type"]), "null"]}
    if "enum" in schema:
        return schema | {"enum": [*schema["enum"], None]}
    return either(*schema.get("anyOf", [schema]), {"type": "null"})


def entry(kind: type[fields.Entry], words: Words, required: Iterable[str] = ()) -> Schema:
    """`words` may have more keys than the entry, so that entries with a common base share them."""
    hints, keys = get_type_hints(kind, include_extras=True), {}
    for key in kind.model_fields:
        assert key in words, f"{kind.__name__} has a new key; describe `{key}` in lab/formats/schema"
        said = words[key]
        keys[key] = (said, _of_hint(hints[key])) if isinstance(said, str) else said
    return mapping(keys) | ({"required": list(required)} if required else {})


def _of_hint(hint: Any) -> Schema:
    if get_origin(hint) in (Union, UnionType):
        (hint,) = set(get_args(hint)) - {NoneType}
    return _OF_FIELD[hint]


TEXT: Schema = {"type": ["string", "number", "boolean"]}
NAME = TEXT | {"pattern": r"\S"}
BOOLEAN = one_of([True, False, "true", "false", "yes", "no", "on", "off", 1, 0, "1", "0"])
DURATION = _time(limits.DURATION_MS)
QUANTITY: Schema = {
    "type": ["number", "string"],
    "minimum": 0,
    "pattern": rf"^\+?{_NUMBER}([numkMGTPE]|[KMGTPE]i)?$",
    "patternErrorMessage": "Write a quantity like 4, 1.5, 500m or 64Gi.",
}
AMOUNTS = by_name(QUANTITY) | {"properties": dict.fromkeys(("cpu", "memory", "gpu"), QUANTITY)}
KUBERNETES: Schema = {"type": "object"}

_OF_FIELD: dict[Any, Schema] = {
    fields.Text: TEXT,
    fields.Name: NAME,
    fields.Boolean: BOOLEAN,
    fields.Time: _time(limits.TIME_MS),
    fields.Duration: DURATION,
    fields.Priority: whole(-limits.PRIORITY, limits.PRIORITY),
    fields.Replicas: whole(1, limits.REPLICAS),
    fields.Amounts: AMOUNTS,
    fields.Ceilings: AMOUNTS,
    fields.Models: {"type": [*TEXT["type"], "array"], "items": NAME},
    fields.Labels: by_name(TEXT),
    fields.PodCounts: by_name(whole(0, limits.REPLICAS)),
}
