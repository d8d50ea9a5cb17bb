"""The kinds Namespace, LimitRange and ResourceQuota."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from lab.formats import fields
from lab.formats.kubernetes.inventory import Inventory, KueueObject
from lab.formats.kubernetes.manifests import Manifest, speaks_to_a_scheduler
from lab.formats.kubernetes.sections import Section, amounts, choice, listing, parsed
from lab.formats.kubernetes.selectors import read_requirement
from lab.formats.written import Entry, quantity
from lab.model import units
from lab.model.errors import quoted
from lab.model.labels import Requirement
from lab.model.namespaces import LIMIT_RANGE, NAMESPACE, RESOURCE_QUOTA, LimitRange, Limits, Namespace, ResourceQuota
from lab.model.resource_quotas import resource_counted_by

QUEUE_ANNOTATION = "scheduling.volcano.sh/queue-name"
_COUNTS_PODS = re.compile(
    r"(requests\.|limits\.)(?!storage$).*|cpu|memory|hugepages-.*|ephemeral-storage|.*(pod|job|workload).*"
)
_scope = choice(
    *("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass"),
    *("CrossNamespacePodAffinity", "VolumeAttributesClass"),
)


def read_namespace(manifest: Manifest, found: Inventory) -> None:
    metadata = manifest.metadata
    value = Namespace(tuple(sorted(metadata.labels.items())), metadata.annotations.get(QUEUE_ANNOTATION) or None)
    unread = [key for key in metadata.annotations if key != QUEUE_ANNOTATION and places_pods(key)]
    for key in unread:
        metadata.section.omit(f"Namespace key {quoted(key)}", keys=("annotations", key))
    stored = manifest_of(NAMESPACE, manifest.name, value)
    if unread:  # their values may hold anything, so a table keeps only their names
        stored["metadata"].setdefault("annotations", {}).update(dict.fromkeys(unread, "..."))
    found.objects.append(KueueObject(manifest, manifest.name, value, stored))


def places_pods(annotation: str) -> bool:
    return speaks_to_a_scheduler(annotation) or annotation.endswith(("/node-selector", "Tolerations"))


def read_limit_range(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    items = [(each.require("type", _limit_type), each) for each in spec.sections("limits")]
    limits = tuple(_limits(kind, each) for kind, each in items if kind in ("Container", "Pod"))
    _add(manifest, spec, found, LimitRange(limits))


def _limit_type(written: Any) -> str:
    return fields.text(written) if "/" in str(written) else choice("Container", "Pod", "PersistentVolumeClaim")(written)


def _limits(kind: str, item: Section) -> Limits:
    given = {key: item.get(key, amounts) or {} for key in ("min", "defaultRequest", "default", "max")}
    ratios = item.get("maxLimitRequestRatio", fields.by_key(_ratio)) or {}
    item.omit_unread(LIMIT_RANGE)
    for key in ("default", "defaultRequest") if kind == "Pod" else ():
        if given[key]:
            raise item.place.at(key).error("Kubernetes refuses this for the type Pod; write `type: Container`")
    _refuse_disorder(item, given)
    default = given["max"] | given["default"] if kind == "Container" else {}
    request = given["min"] | default | given["defaultRequest"] if kind == "Container" else {}
    return Limits(kind, request, default, given["min"], given["max"], ratios)


def _ratio(_: str, written: Any) -> float:
    if (ratio := units.parse_amount(fields.text(written))) < 1:
        raise ValueError(f"{quoted(written)} is below 1; a limit is at least its request")
    return float(ratio)


def _refuse_disorder(item: Section, ascending: Mapping[str, Mapping[str, int]]) -> None:
    floors: dict[str, tuple[str, int]] = {}
    for key, own in ascending.items():
        for resource, amount in own.items():
            lower, least = floors.get(resource, (key, amount))
            if amount < least:
                name = units.short_name(resource)
                raise item.place.at(key).error(f"Kubernetes refuses less {name} here than in `{lower}`; raise it")
            floors[resource] = key, amount


def read_resource_quota(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    section, selector = spec.section("hard"), spec.section("scopeSelector")
    keys = filter(_COUNTS_PODS.fullmatch, map(str, section.written))
    hard = {key: section.require(key, partial(hard_amount, key)) for key in keys}
    listed = range(len(spec.get("scopes", listing) or ()))
    scopes = [Requirement(parsed(spec.place.at("scopes", index), _scope), "Exists") for index in listed]
    scopes += [read_requirement(each, "scopeName", _scope) for each in selector.sections("matchExpressions")]
    selector.refuse_unread()
    for key in hard:
        if key.startswith("count/") and not resource_counted_by(key):
            spec.omit(f"ResourceQuota key {quoted(key)}", "; the lab counts only pods", ("hard", key))
    if hard and any(each.key == "CrossNamespacePodAffinity" for each in scopes):
        spec.omit("the scope 'CrossNamespacePodAffinity'", "; no pod counts as within it")
    _add(manifest, spec, found, ResourceQuota(hard, tuple(scopes)))


def hard_amount(key: str, written: Any) -> int:
    return units.parse_quota(fields.text(written), _resource_of(key))


def _resource_of(key: str) -> str:
    return key.removeprefix("requests.").removeprefix("limits.")


def _add(manifest: Manifest, spec: Section, found: Inventory, value: LimitRange | ResourceQuota) -> None:
    name = f"{manifest.namespace}/{manifest.name}"
    found.objects.append(KueueObject(manifest, name, value, manifest_of(manifest.kind, name, value)))
    spec.omit_unread(manifest.kind)
    manifest.body.omit_unread(manifest.kind, ["status"])


def manifest_of(kind: str, name: str, value: Namespace | LimitRange | ResourceQuota) -> Entry:
    """A manifest that reads as this object. A LimitRange or a ResourceQuota is named NAMESPACE/NAME."""
    head = {"apiVersion": "v1", "kind": kind}
    if isinstance(value, Namespace):
        annotations = value.volcano_queue and {QUEUE_ANNOTATION: value.volcano_queue}
        return head | {"metadata": _filled(name=name, labels=dict(value.labels), annotations=annotations)}
    namespace, _, name = name.partition("/")
    spec = {"limits": list(map(_as_item, value.limits))} if isinstance(value, LimitRange) else _as_quota_spec(value)
    return head | {"metadata": {"name": name, "namespace": namespace}, "spec": spec}


def _as_item(limits: Limits) -> Entry:
    given = {"min": limits.min, "defaultRequest": limits.default_request, "default": limits.default, "max": limits.max}
    written = {key: _quantities(own) for key, own in given.items()}
    return _filled(type=limits.type, **written, maxLimitRequestRatio=dict(limits.max_ratio))


def _as_quota_spec(quota: ResourceQuota) -> Entry:
    scopes = [_filled(scopeName=each.key, operator=each.operator, values=list(each.values)) for each in quota.scopes]
    return _filled(hard=_quantities(quota.hard), scopeSelector=_filled(matchExpressions=scopes))


def _quantities(own: Mapping[str, int]) -> Entry:
    return {key: quantity(amount, _resource_of(key)) for key, amount in own.items()}


def _filled(**entry: Any) -> Entry:
    return {key: value for key, value in entry.items() if value}


KINDS = {
    ("", NAMESPACE): read_namespace,
    ("", LIMIT_RANGE): read_limit_range,
    ("", RESOURCE_QUOTA): read_resource_quota,
}
