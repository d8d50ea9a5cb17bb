"""The kinds of value that a document can hold, and how a mistake in one is reported."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from lab.formats import json_schema
from lab.formats.documents import Key, Place
from lab.model import limits, units
from lab.model.errors import quoted, suggestion


class BadKeyError(ValueError):
    """A problem that belongs to one key of the mapping that is being read, or to a path of keys."""

    def __init__(self, key: Key | tuple[Key, ...], problem: str) -> None:
        super().__init__(problem)
        self.keys = key if isinstance(key, tuple) else (key,)


class Entry(BaseModel):
    """A mapping with known keys. A key that is null counts as left out."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, written: Any) -> Any:
        known = cls.model_fields
        for key in mapping(written):
            if key not in known:
                raise BadKeyError(key, f"unknown key {quoted(key)}; {suggestion(key, known)}")
        return {key: value for key, value in written.items() if value is not None}


AnyEntry = TypeVar("AnyEntry", bound=Entry)


def read_entry(kind: type[AnyEntry], place: Place, is_literal: bool = False) -> AnyEntry:
    """Validates a mapping. With `is_literal`, a tiny size is accepted as bytes, as in what the lab has stored."""
    try:
        return kind.model_validate(place.value, context=is_literal)
    except ValidationError as errors:
        problem = _first_problem(errors)
        raise place.at(*problem.keys).error(str(problem)) from None


def _first_problem(errors: ValidationError) -> BadKeyError:
    error = errors.errors(include_url=False, include_input=False)[0]
    cause = error.get("ctx", {}).get("error")
    keys = (*error["loc"], *cause.keys) if isinstance(cause, BadKeyError) else error["loc"]
    plain = {"missing": "this is required; add it", "list_type": "write a list here, like [a, b]"}
    return BadKeyError(keys, str(cause) if cause else plain.get(error["type"], error["msg"]))


@dataclass(frozen=True)
class Document:
    """A value with parts, which a table holds as JSON text. `form` is a type made of lists and entries."""

    form: Any

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.form)

    def parse(self, written: Any) -> str:
        """Equal values give equal text, and an empty one gives none."""
        try:
            value = self._adapter.dump_python(self._adapter.validate_python(written), exclude_none=True)
        except ValidationError as errors:
            raise _first_problem(errors) from None
        return json.dumps(value) if value else ""

    @property
    def key_type(self) -> Any:
        """For a key of an `Entry`."""
        return Annotated[str, PlainValidator(self.parse, json_schema_input_type=self.form)]


def text(written: Any) -> str:
    if isinstance(written, str):
        return written
    if written is None:
        raise ValueError("this is empty; write a value")
    if isinstance(written, dict | list | tuple):
        raise ValueError("write a single value here, not a list or a mapping")
    return str(written).lower() if isinstance(written, bool) else str(written)


def name(written: Any) -> str:
    if not text(written).strip():
        raise ValueError("this is empty; write a name")
    return text(written)


def mapping(written: Any) -> dict[str, Any]:
    if not isinstance(written, dict):
        found = "a list" if isinstance(written, list) else "nothing" if written is None else quoted(written)
        raise ValueError(f"write a mapping here, like {{key: value}}, not {found}")
    return written


def by_key(read: Callable[[str, Any], Any]) -> Callable[[Any], dict[str, Any]]:
    def read_each(written: Any) -> dict[str, Any]:
        values = {}
        for key, value in mapping(written).items():
            try:
                values[name(key)] = read(str(key), value)
            except ValueError as error:
                raise BadKeyError((key, *getattr(error, "keys", ())), str(error)) from None
        return values

    return read_each


def amounts(written: Any, parse: Callable[[str, str], int] = units.parse_quantity) -> dict[str, int]:
    if "gpu" in mapping(written) and units.GPU in written:
        raise BadKeyError("gpu", f"this is short for {units.GPU}, which is there too; keep one")
    read = by_key(lambda key, value: parse(text(value), units.resource_name(key)))
    return {units.resource_name(key): amount for key, amount in read(written).items()}


def _quotas(written: Any) -> dict[str, int]:
    return amounts(written, units.parse_quota)


def _amounts_with_units(written: Any, info: ValidationInfo) -> dict[str, int]:
    return _with_units(amounts(written), written, info)


def _quotas_with_units(written: Any, info: ValidationInfo) -> dict[str, int]:
    return _with_units(_quotas(written), written, info)


def _with_units(read: dict[str, int], written: Any, info: ValidationInfo) -> dict[str, int]:
    for key, value in () if info.context else written.items():
        is_few = units.scale_of(key) == 1 and 0 < read[key] < units.LEAST_BYTES
        if is_few and re.search(units.WITHOUT_UNIT, text(value)):
            raise BadKeyError(key, units.few_bytes(text(value)))
    return read


def models(written: Any) -> str | None:
    """Turns a list of GPU models, or text like `A100,H100`, into the tables' form `A100|H100`."""
    if isinstance(written, list):
        return "|".join(name(model) for model in written) or None
    listed = re.split(r"""[|,;'"]""", text(written).strip("[] "))
    return "|".join(filter(None, map(str.strip, listed))) or None


def parser(parse: Callable[..., Any], schema: json_schema.Schema) -> PlainValidator:
    """Reads a value with `parse`. `schema` tells editors what that accepts."""
    return PlainValidator(parse, json_schema_input_type=Annotated[Any, WithJsonSchema(schema)])


def read_later(kind: Any) -> PlainValidator:
    """Keeps a value as it is written, for another reader. `kind` is a type or a schema, and tells editors its form."""
    form = Annotated[Any, WithJsonSchema(kind)] if isinstance(kind, dict) else kind
    return PlainValidator(lambda written: written, json_schema_input_type=form)


def scalar(parse: Callable[[str], Any], schema: json_schema.Schema = json_schema.TEXT) -> PlainValidator:
    return parser(lambda written: parse(text(written)), schema)


def scalars_by_name(parse: Callable[[str], Any], schema: json_schema.Schema) -> PlainValidator:
    return parser(by_key(lambda _, value: parse(text(value))), json_schema.by_name(schema))


def whole(least: int, most: int) -> PlainValidator:
    return scalar(partial(units.parse_whole, least=least, most=most), json_schema.whole(least, most))


def wholes_by_name(least: int, most: int) -> PlainValidator:
    return scalars_by_name(partial(units.parse_whole, least=least, most=most), json_schema.whole(least, most))


def number(least: float, most: float) -> PlainValidator:
    return scalar(partial(units.parse_between, least=least, most=most), json_schema.number(least, most))


def one_of(*choices: str) -> PlainValidator:
    return scalar(partial(units.parse_choice, choices=choices), json_schema.one_of(choices))


def optional(description: str, **schema: Any) -> Any:
    """A key that may be left out. `schema` adds keywords to its JSON Schema."""
    return Field(None, description=description, json_schema_extra=schema or None)


Text = Annotated[str, parser(text, json_schema.TEXT)]
Name = Annotated[str, parser(name, json_schema.NAME)]
Boolean = Annotated[bool, scalar(units.parse_boolean, json_schema.BOOLEAN)]
Time = Annotated[int, scalar(units.parse_time, json_schema.time(limits.TIME_MS))]
Duration = Annotated[int, scalar(partial(units.parse_time, most=limits.DURATION_MS), json_schema.DURATION)]
Priority = Annotated[int, whole(-limits.PRIORITY, limits.PRIORITY)]
Replicas = Annotated[int, whole(1, limits.REPLICAS)]
Amounts = Annotated[dict[str, int], parser(_amounts_with_units, json_schema.AMOUNTS)]
Quotas = Annotated[dict[str, int], parser(_quotas_with_units, json_schema.AMOUNTS)]
Ceilings = Annotated[dict[str, int], parser(_quotas, json_schema.AMOUNTS)]
"""It accepts memory without a unit, because `lab lint` reports that mistake with a scenario that must load."""
Models = Annotated[
    str | None, parser(models, {"type": [*json_schema.TEXT["type"], "array"], "items": json_schema.NAME})
]
Labels = Annotated[dict[str, str], scalars_by_name(str, json_schema.TEXT)]
PodCounts = Annotated[dict[str, int], wholes_by_name(0, limits.REPLICAS)]
KubernetesObject = Annotated[Any, WithJsonSchema(json_schema.KUBERNETES)]
PolicyOrName = Annotated[Any, WithJsonSchema(json_schema.POLICY)]
"""The reader of policies validates it later."""
