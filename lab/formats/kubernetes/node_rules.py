"""Taints, tolerations and required node affinity, by which Kueue chooses among flavors."""

import json
from dataclasses import asdict, astuple
from typing import Any

from lab.formats import fields
from lab.formats.documents import Place
from lab.formats.kubernetes.manifests import items_of
from lab.formats.kubernetes.sections import Omission, Section, choice, listing
from lab.model.errors import quoted
from lab.model.kueue.objects import Taint, Toleration
from lab.model.node_matching import INTEGER

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_effect = choice("NoSchedule", "PreferNoSchedule", "NoExecute")
_operator = choice("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")


def read_taints(spec: Section) -> tuple[Taint, ...]:
    return tuple(map(_taint, spec.sections("nodeTaints")))


def _taint(section: Section) -> Taint:
    taint = Taint(section.require("key", fields.name), section.text("value") or "", section.require("effect", _effect))
    section.omit_unread("taint", ["timeAdded"])
    return taint


def read_tolerations(spec: Section) -> tuple[Toleration, ...]:
    return tuple(sorted(set(map(_toleration, spec.sections("tolerations"))), key=astuple))


def _toleration(section: Section) -> Toleration:
    toleration = Toleration(
        key=section.text("key") or "",
        operator=section.require("operator", choice("Equal", "Exists")) if section.text("operator") else "Equal",
        value=section.text("value") or "",
        effect=section.require("effect", _effect) if section.text("effect") else "",
    )
    if not toleration.key and toleration.operator != "Exists":
        raise section.place.at("key").error("this is required unless the operator is Exists; add it")
    if toleration.value and toleration.operator == "Exists":
        raise section.place.at("value").error(f"the operator Exists takes no value; remove {quoted(toleration.value)}")
    section.omit_unread("toleration", ["tolerationSeconds"])
    return toleration


def read_node_rules(pod: Section) -> str | None:
    """As the column `node_rules` holds them: a list of tolerations, and a list of terms of which one must be met."""
    # Whatever else an affinity says goes under one name.
    others: list[Omission] = []
    affinity = Section(pod.section("affinity").place, others)
    of_nodes = affinity.section("nodeAffinity")
    required = of_nodes.section(_REQUIRED)
    terms = required.sections("nodeSelectorTerms")
    rules = {
        "affinity": [[_requirement(each) for each in term.sections("matchExpressions")] for term in terms],
        "tolerations": [asdict(each) for each in read_tolerations(pod)],
    }
    for section in (affinity, of_nodes, required, *terms):
        section.omit_unread("affinity")
    if others:
        pod.omit("pod field 'affinity'")
    rules = {key: listed for key, listed in rules.items() if listed}
    return json.dumps(rules, sort_keys=True) if rules else None


def checked_node_rules(place: Place) -> str | None:
    """Validates a cell of the column `node_rules`."""
    rules = Section(place, [])
    terms = [[_requirement(Section(each, [])) for each in items_of(term)] for term in items_of(place.at("affinity"))]
    rules.get("affinity", listing)
    read = {"affinity": terms, "tolerations": [asdict(each) for each in read_tolerations(rules)]}
    rules.refuse_unread()
    return json.dumps({key: listed for key, listed in read.items() if listed}, sort_keys=True)


def _requirement(section: Section) -> dict[str, Any]:
    operator = section.require("operator", _operator)
    values = section.get("values", lambda written: sorted(map(fields.text, listing(written)))) or []
    if operator in ("Gt", "Lt") and not (len(values) == 1 and INTEGER.fullmatch(values[0])):
        raise section.place.at("values").error(f"{operator} takes one whole number, not {quoted(values)}; write one")
    if operator in ("In", "NotIn") and not values:
        raise section.place.at("values").error(f"{operator} needs values; list at least one")
    return {"key": section.require("key", fields.name), "operator": operator, "values": values}
