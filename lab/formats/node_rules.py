"""Taints, tolerations and node affinity, which scenarios, tables and manifests all write as Kubernetes does."""

import json
import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from lab.formats import fields, json_schema
from lab.formats.fields import BadKeyError, Entry, Name, Text, whole
from lab.formats.kubernetes.sections import choice
from lab.formats.kubernetes.selectors import label_key
from lab.model.errors import quoted
from lab.model.node_matching import INTEGER, NAME_FIELD
from lab.model.taints import EFFECTS, NO_EXECUTE

LabelKey = Annotated[str, BeforeValidator(label_key)]

_AS_KUBECTL_WRITES = re.compile(r"(?P<key>[^=:\s]+)(=(?P<value>[^:\s]*))?:(?P<effect>\w+)")


def one_word_of(*words: str) -> Any:
    return fields.parser(choice(*words), json_schema.one_of(words))


def _without_blanks(written: Any) -> Any:
    """As in Go, an empty string is one that is not set."""
    return {key: value for key, value in written.items() if value != ""} if isinstance(written, dict) else written


def _taint(written: Any) -> Any:
    if isinstance(written, str) and not (written := _AS_KUBECTL_WRITES.fullmatch(text := written.strip())):
        raise ValueError(f"{quoted(text)} is not a taint; write one like nvidia.com/gpu=present:NoSchedule")
    written = written.groupdict() if isinstance(written, re.Match) else fields.mapping(written)
    return _without_blanks({key: value for key, value in written.items() if key != "timeAdded"})


def _split(written: Any) -> Any:
    return (
        [each for each in written.split(",") if each.strip() not in ("", "<none>")] if type(written) is str else written
    )


class _Taint(Entry):
    key: LabelKey
    value: Text | None = None
    effect: Annotated[str, one_word_of(*EFFECTS)]


class _Toleration(Entry):
    key: LabelKey | None = None
    operator: Annotated[str, one_word_of("Equal", "Exists")] = "Equal"
    value: Text | None = None
    effect: Annotated[str, one_word_of(*EFFECTS)] | None = None
    tolerationSeconds: Annotated[int, whole(-(2**31), 2**40)] | None = None

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if not self.key and self.operator != "Exists":
            raise BadKeyError("key", "this is required unless the operator is Exists; add it")
        if self.value and self.operator == "Exists":
            raise BadKeyError("value", f"the operator Exists takes no value; remove {quoted(self.value)}")
        if self.tolerationSeconds is not None and self.effect != NO_EXECUTE:
            raise BadKeyError("tolerationSeconds", f"this needs `effect: {NO_EXECUTE}`; add that, or remove this")
        return self


class _Requirement(Entry):
    key: LabelKey
    operator: Annotated[str, one_word_of("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")]
    values: list[Text] | None = None

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        values = self.values = sorted(self.values or ()) or None
        if self.operator in ("Gt", "Lt") and not (values and len(values) == 1 and INTEGER.fullmatch(values[0])):
            given = ", ".join(map(quoted, (values or ())[:3])) or "none"
            raise BadKeyError("values", f"{self.operator} takes one whole number, not {given}; write one")
        if self.operator in ("In", "NotIn") and not values:
            raise BadKeyError("values", f"{self.operator} needs values; list at least one")
        if self.operator in ("Exists", "DoesNotExist") and values:
            raise BadKeyError("values", f"{self.operator} takes no values; remove them, or use In or NotIn")
        return self


class _NameRequirement(Entry):
    key: Annotated[str, one_word_of(NAME_FIELD)]
    operator: Annotated[str, one_word_of("In", "NotIn")]
    values: list[Name]

    @model_validator(mode="after")
    def _has_one_value(self) -> Self:
        if len(self.values) != 1:
            raise BadKeyError("values", "matchFields takes exactly one name; give each node a term of its own")
        return self


class _Term(Entry):
    matchExpressions: list[_Requirement] | None = None
    matchFields: list[_NameRequirement] | None = None


class _PreferredTerm(Entry):
    weight: Annotated[int, whole(1, 100)]
    preference: _Term


TAINTS = fields.Document(Annotated[list[Annotated[_Taint, BeforeValidator(_taint)]], BeforeValidator(_split)])
TOLERATIONS = fields.Document(list[Annotated[_Toleration, BeforeValidator(_without_blanks)]])
REQUIRED_TERMS = fields.Document(list[_Term])
PREFERRED_TERMS = fields.Document(list[_PreferredTerm])


class _Rules(Entry):
    tolerations: Any = None
    affinity: list[Any] | None = None


def of_node_rules(name: str, written: Any) -> str | None:
    """The cell `tolerations` or `node_affinity`, from a cell of the column `node_rules` that format 1 has for both."""
    rules = json.loads(fields.Document(_Rules).parse(written) or "{}")
    if name == "tolerations":
        return TOLERATIONS.parse(rules.get("tolerations", []))
    terms = rules.get("affinity", [])  # an empty term stood for one that format 1 could not hold
    return REQUIRED_TERMS.parse([{"matchExpressions": each} for each in terms]) if all(terms) else None
