"""Reads label selectors, and refuses what the API server refuses."""

import re
from collections.abc import Callable
from typing import Any

from lab.formats import fields
from lab.formats.kubernetes.sections import Section, choice, listing, parsed
from lab.model.errors import quoted
from lab.model.labels import Requirement, Selector

_NAME = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_KEY = re.compile(rf"([a-z0-9]([-a-z0-9.]{{0,251}}[a-z0-9])?/)?{_NAME}")
_VALUE = re.compile(f"({_NAME})?")
_FORM = "up to 63 letters, digits, dashes, underscores and dots"
_operator = choice("In", "NotIn", "Exists", "DoesNotExist")


def read_selector(owner: Section, key: str) -> Selector | None:
    """None if it is left out, which to Kubernetes matches nothing."""
    if owner.get(key, fields.mapping) is None:
        return None
    section = owner.section(key)
    pairs = section.get("matchLabels", fields.by_key(_label)) or {}
    expressions = [read_requirement(each, "key", label_key) for each in section.sections("matchExpressions")]
    section.refuse_unread()
    return Selector((*(Requirement(name, "In", (value,)) for name, value in sorted(pairs.items())), *expressions))


def read_requirement(section: Section, key: str, parse_key: Callable[[Any], str]) -> Requirement:
    name, operator = section.require(key, parse_key), section.require("operator", _operator)
    count = len(section.get("values", listing) or ())
    values = tuple(parsed(section.place.at("values", index), label_value) for index in range(count))
    section.refuse_unread()
    if bool(values) != (operator in ("In", "NotIn")):
        problem = "takes no values; remove them" if values else "needs values; list at least one"
        raise section.place.at("values").error(f"the operator {operator} {problem}")
    return Requirement(name, operator, values)


def _label(key: str, value: Any) -> str:
    label_key(key)
    return label_value(value)


def label_key(written: Any) -> str:
    if not _KEY.fullmatch(key := fields.name(written)):
        raise ValueError(f"{quoted(key)} is not the key of a label; write {_FORM}, after an optional DOMAIN/")
    return key


def label_value(written: Any) -> str:
    if not _VALUE.fullmatch(value := "" if written is None else fields.text(written)):
        raise ValueError(f"{quoted(value)} is not the value of a label; write {_FORM}")
    return value
