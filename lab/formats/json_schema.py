"""The JSON Schemas of single values, and the schema that pydantic generates for an `Entry`.

The lab reads every scalar as text, and an editor gives it a type. So a number may be text, and a name a number.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from lab.model import limits, units

Schema = dict[str, Any]

_NUMBER = r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def whole(least: int, most: int) -> Schema:
    return number(least, most) | {"type": ["integer", "string"]}


def number(least: float, most: float) -> Schema:
    return {"type": ["number", "string"], "minimum": least, "maximum": most, "pattern": f"^[+-]?{_NUMBER}$"}


def time(most: int) -> Schema:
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


def defined(name: str) -> Schema:
    """Refers to one of the file's `definitions`. Pydantic would try to follow a `$ref`, so that is written last."""
    return {"definition": name}


class _InOrder(GenerateJsonSchema):
    def sort(self, value: Schema, parent_key: str | None = None) -> Schema:
        return value


def schema_of(kind: type[BaseModel]) -> Schema:
    """Pydantic's schema, with nested entries written in place, and without titles, defaults or class docstrings."""
    generated = kind.model_json_schema(schema_generator=_InOrder)
    nested = generated.pop("$defs", {})

    def tidied(schema: Any) -> Any:
        if not isinstance(schema, dict):
            return schema
        own = {key: value for key, value in schema.items() if key not in ("title", "default")}
        if "definition" in own:
            return {"$ref": f"#/definitions/{own.pop('definition')}"} | own
        if "$ref" in own:
            return entry_of(nested[own.pop("$ref").rpartition("/")[2]]) | own
        if own.get("anyOf", [])[1:] == [{"type": "null"}]:
            value = or_null(tidied(own.pop("anyOf")[0]))
            return own | value | own
        for key in own.keys() & {"items", "additionalProperties"}:
            own[key] = tidied(own[key])
        if "anyOf" in own:
            own["anyOf"] = [tidied(each) for each in own["anyOf"]]
        if "properties" in own:
            own["properties"] = {key: tidied(each) for key, each in own["properties"].items()}
        return own

    def entry_of(schema: Schema) -> Schema:
        return dict(tidied({key: value for key, value in schema.items() if key != "description"}))

    return entry_of(generated)


TEXT: Schema = {"type": ["string", "number", "boolean"]}
NAME = TEXT | {"pattern": r"\S"}
BOOLEAN = one_of([True, False, "true", "false", "yes", "no", "on", "off", 1, 0, "1", "0"])
DURATION = time(limits.DURATION_MS)
QUANTITY: Schema = {
    "type": ["number", "string"],
    "minimum": 0,
    "pattern": rf"^\+?{_NUMBER}([numkMGTPE]|[KMGTPE]i)?$",
    "patternErrorMessage": "Write a quantity like 4, 1.5, 500m or 64Gi.",
}
AMOUNTS = by_name(QUANTITY) | {"properties": dict.fromkeys(("cpu", "memory", "gpu"), QUANTITY)}
KUBERNETES: Schema = {"type": "object"}
POLICY = either(defined("policy_name"), defined("policy"))
