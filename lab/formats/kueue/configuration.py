"""Finds Kueue's Configuration in a manifest, and reads its section `resources`."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from lab.formats import fields
from lab.formats.documents import Place, parse_yaml
from lab.formats.kubernetes.controllers import KUEUE_DATA_KEY, holds_configuration
from lab.formats.kubernetes.sections import Section, choice, listing, parsed, resource_named
from lab.model import limits, units
from lab.model.errors import quoted
from lab.model.kueue.resources import Resources, Transformation


def configuration_in(place: Place) -> Place | None:
    if not holds_configuration(place):
        return None
    text = place.at("data", KUEUE_DATA_KEY)
    if text.value is None:
        return place
    # The empty lines make those of the text count as they do in the file, if it is written as a block.
    documents = parse_yaml("\n" * (text.line or 0) + parsed(text, fields.text), place.file)
    if len(documents) != 1 or documents[0].value is None:
        raise text.error("this is not one document; write Kueue's Configuration here")
    return documents[0]


def read_resources(section: Section, base: Resources) -> Resources:
    """What the section leaves out stays as in the base."""
    prefixes, parts = section.get("excludeResourcePrefixes", _prefixes), section.sections("transformations")
    if "excludeResourcePrefixes" in section.written:
        base = replace(base, excluded_prefixes=prefixes or ())
    transformations: dict[str, Transformation] = {}
    for part in parts:
        found = _transformation(part)
        if transformations.setdefault(found.input, found) is not found:
            raise part.place.at("input").error(f"{quoted(found.input)} is transformed twice; keep one")
    if "transformations" in section.written:
        base = replace(base, transformations=tuple(transformations.values()))
    base = replace(base, transformations=(*base.transformations, *_of_device_classes(section)))
    if len(base.outputs) > limits.RESOURCES:
        raise section.place.at("transformations").error(f"these have more than {limits.RESOURCES} outputs; merge some")
    return base


def _of_device_classes(section: Section) -> list[Transformation]:
    """A claimed device is a resource with the name of its class, and a mapping gives it another in the quotas."""
    return [
        Transformation(name, ((mapping.require("name", resource_named), Fraction(1)),), "Replace")
        for mapping in section.sections("deviceClassMappings")
        for name in mapping.get("deviceClassNames", _prefixes) or ()
    ]


def _prefixes(written: Any) -> tuple[str, ...]:
    return tuple(map(fields.text, [written] if isinstance(written, str) else listing(written)))


def _transformation(section: Section) -> Transformation:
    outputs, multiplier = section.get("outputs", fields.by_key(_factor)) or {}, section.text("multiplyBy")
    found = Transformation(
        input=section.require("input", resource_named),
        outputs=tuple((resource_named(name), factor) for name, factor in outputs.items()),
        strategy=section.get("strategy", lambda written: written and choice("Retain", "Replace")(written)) or "Retain",
        multiply_by=multiplier and resource_named(multiplier),
    )
    section.refuse_unread()
    return found


def _factor(_: str, written: Any) -> Fraction:
    return units.parse_amount(fields.text(written))
