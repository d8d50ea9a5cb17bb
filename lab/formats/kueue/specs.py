"""Reads and writes the spec of a ClusterQueue or a Cohort, and refuses what Kueue's webhooks refuse."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lab.formats import fields
from lab.formats.documents import Key, Place
from lab.formats.kubernetes.sections import Section, choice, listing, parsed, resource_named, whole
from lab.formats.kueue.checks import check_manifest, checks_as_written
from lab.formats.written import Entry, quantity
from lab.model import limits, units
from lab.model.errors import quoted
from lab.model.kueue.objects import (
    BY_USAGE,
    CLUSTER_QUEUE,
    COHORT,
    FLAVOR,
    LOCAL_QUEUE,
    ClusterQueue,
    Cohort,
    Group,
    Objects,
    Quota,
    Rules,
)
from lab.model.kueue.plain import rounded_up
from lab.model.labels import EVERYTHING

QUOTA_FIELDS = {"nominalQuota": "nominal", "borrowingLimit": "borrowing_limit", "lendingLimit": "lending_limit"}
stop_policy = choice("None", "Hold", "HoldAndDrain")

_SEARCH = ("MayStopSearch", "TryNextFlavor")
RULES = {
    "queueingStrategy": ("queueing_strategy", choice("BestEffortFIFO", "StrictFIFO")),
    "preemption.withinClusterQueue": (
        "within_cluster_queue",
        choice("Never", "LowerPriority", "LowerOrNewerEqualPriority"),
    ),
    "preemption.reclaimWithinCohort": ("reclaim_within_cohort", choice("Never", "LowerPriority", "Any")),
    "preemption.borrowWithinCohort.policy": ("borrow_within_cohort", choice("Never", "LowerPriority")),
    "preemption.borrowWithinCohort.maxPriorityThreshold": ("max_priority_threshold", whole(-(2**31), 2**31 - 1)),
    "flavorFungibility.whenCanBorrow": ("when_can_borrow", choice(*_SEARCH, Borrow="MayStopSearch")),
    "flavorFungibility.whenCanPreempt": ("when_can_preempt", choice(*_SEARCH, Preempt="MayStopSearch")),
    "flavorFungibility.preference": ("preference", choice("BorrowingOverPreemption", "PreemptionOverBorrowing")),
    "admissionScope.admissionMode": ("admission_mode", choice(BY_USAGE, "NoAdmissionFairSharing")),
    "stopPolicy": ("stop_policy", stop_policy),
}
"""By their path in a spec: the field of `Rules`, and how to read it."""


def read_rules(spec: Section, base: Rules) -> Rules:
    """What the spec leaves out stays as in the base."""
    sections = {"": spec, **{key: spec.section(key) for key in ("preemption", "flavorFungibility", "admissionScope")}}
    sections["preemption.borrowWithinCohort"] = sections["preemption"].section("borrowWithinCohort")
    given: dict[str, Any] = {}
    for path, (field, parse) in RULES.items():
        owner, _, key = path.rpartition(".")
        if (value := sections[owner].get(key, parse)) is not None:
            given[field] = value
    rules = replace(base, **given)
    if rules.borrow_within_cohort != "Never" and rules.reclaim_within_cohort == "Never":
        raise spec.place.at("preemption", "borrowWithinCohort").error(
            f"Kueue refuses {quoted(rules.borrow_within_cohort)} here while reclaimWithinCohort is Never; "
            "set that to LowerPriority or Any"
        )
    has_preference = "preference" in given or rules.preference != Rules().preference
    if has_preference and "MayStopSearch" in (rules.when_can_borrow, rules.when_can_preempt):
        raise spec.place.at("flavorFungibility", "preference").error(
            f"Kueue refuses {quoted(rules.preference)} unless whenCanBorrow and whenCanPreempt are both TryNextFlavor; "
            "set them so, or remove this"
        )
    for path, section in sections.items():
        if path:
            section.omit_unread(path.rpartition(".")[2])
    return rules


def weight(written: Any) -> float:
    value = units.parse_amount(fields.text(written))
    if value and not (value * 10**9 > 1 and value <= limits.WEIGHT):
        raise ValueError(
            f"{quoted(written)} is out of range; write 0, or a weight above 1n and up to {limits.WEIGHT:,}"
        )
    return float(value)


def read_weight(spec: Section) -> float:
    sharing = spec.section("fairSharing")
    value = sharing.get("weight", weight)
    sharing.omit_unread("fairSharing")
    return 1.0 if value is None else value


def quota_amount(written: Any, resource: str) -> int:
    return rounded_up(units.parse_quota(fields.text(written), resource), resource)


def read_groups(spec: Section) -> list[Group]:
    groups: list[Group] = []
    resources: set[str] = set()
    flavors: set[str] = set()
    for section in spec.sections("resourceGroups"):
        covered = []
        for index in range(len(section.get("coveredResources", listing) or ())):
            place = section.place.at("coveredResources", index)
            covered.append(parsed(place, resource_named))
            if covered[-1] in resources:
                raise place.error(f"{quoted(place.value)} is covered twice; keep it in one resource group, once")
            resources.add(covered[-1])
            if len(resources) > limits.RESOURCES:
                raise place.error(f"{quoted(place.value)} is beyond the limit of {limits.RESOURCES} kinds of resource")
        if not covered:
            raise section.place.at("coveredResources").error("this is required; list at least one")
        group = {}
        for flavor in section.sections("flavors", at_least_one=True):
            name = flavor.require("name", fields.name)
            if name in flavors:
                raise flavor.place.at("name").error(f"{quoted(name)} is listed twice; keep it in one group, once")
            flavors.add(name)
            if len(flavors) > limits.FLAVORS:
                raise flavor.place.at("name").error(too_many_flavors(name))
            group[name] = _quotas(flavor, covered)
        groups.append(group)
        section.omit_unread("resource group")
    return groups


def too_many_flavors(name: str) -> str:
    return f"{quoted(name)} is beyond the limit of {limits.FLAVORS:,} flavors; merge some"


def _quotas(flavor: Section, covered: list[str]) -> dict[str, Quota]:
    sections = flavor.sections("resources")
    names = [each.require("name", resource_named) for each in sections]
    if sorted(names) != sorted(covered):
        raise flavor.place.at("resources").error(
            f"this lists {quoted(', '.join(names))}, and coveredResources {quoted(', '.join(covered))}; make them alike"
        )
    flavor.omit_unread("flavor")
    return {name: _quota(each, name) for name, each in zip(names, sections, strict=True)}


def _quota(section: Section, resource: str) -> Quota:
    def amount(written: Any) -> int:
        return quota_amount(written, resource)

    nominal = section.require("nominalQuota", amount)
    quota = Quota(nominal, section.get("borrowingLimit", amount), section.get("lendingLimit", amount))
    section.omit_unread("quota")
    return quota


def bad_limits(node: Cohort) -> Iterator[tuple[tuple[Key, ...], str]]:
    """Yields each limit that Kueue would refuse, with its path in the spec."""
    for number, group in enumerate(node.groups):
        for position, (flavor, quotas) in enumerate(group.items()):
            for index, (resource, quota) in enumerate(quotas.items()):
                for key, problem in _bad_limits(node, quota, resource):
                    path = ("resourceGroups", number, "flavors", position, "resources", index, key)
                    limit = units.format_amount(getattr(quota, QUOTA_FIELDS[key]), resource)
                    yield path, f"the {key} of {limit} {units.short_name(resource)} in {quoted(flavor)} {problem}"


def _bad_limits(node: Cohort, quota: Quota, resource: str) -> Iterator[tuple[str, str]]:
    for key, limit in (("borrowingLimit", quota.borrowing_limit), ("lendingLimit", quota.lending_limit)):
        if limit is not None and node.parent is None:
            yield key, "needs a cohort above it, and there is none; name one, or remove the limit"
    if isinstance(node, ClusterQueue) and (quota.lending_limit or 0) > quota.nominal:
        yield "lendingLimit", f"is above the nominalQuota of {units.format_amount(quota.nominal, resource)}; lower it"


def api_version(place: Place) -> str:
    return parsed(place, lambda written: choice("v1beta1", "v1beta2")(fields.text(written).rpartition("/")[2]))


def manifest(kind: str, name: str, spec: Entry) -> Entry:
    namespace, _, name = name.partition("/") if kind == LOCAL_QUEUE else ("", "", name)
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    body = {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": metadata}
    return body | ({"spec": spec} if spec else {})


def manifests(objects: Objects, keeps_selectors: bool = False) -> list[Entry]:
    """They are for jobs that are made up, so as a rule their ClusterQueues take every namespace."""
    written = []
    for name, flavor in objects.flavors.items():
        spec = {
            "nodeLabels": dict(flavor.labels),
            "nodeTaints": [each.as_written() for each in flavor.taints],
            "tolerations": [each.as_written() for each in flavor.tolerations],
        }
        written.append(manifest(FLAVOR, name, {key: value for key, value in spec.items() if value}))
    for name, cohort in objects.cohorts.items():
        written.append(manifest(COHORT, name, _spec(cohort, "parentName")))
    for name, queue in objects.cluster_queues.items():
        rules = _unusual(queue.rules.as_written(), Rules().as_written())
        selector = queue.namespace_selector if keeps_selectors else EVERYTHING
        rules = ({"namespaceSelector": selector.as_written()} if selector else {}) | rules
        written.append(
            manifest(
                CLUSTER_QUEUE,
                name,
                rules | _spec(queue, "cohortName") | checks_as_written(queue),
            )
        )
    written += [check_manifest(name, check) for name, check in objects.admission_checks.items()]
    for name, local in objects.local_queues.items():
        sharing = {} if local.weight == 1 else {"fairSharing": {"weight": local.weight}}
        written.append(manifest(LOCAL_QUEUE, name, {"clusterQueue": local.cluster_queue} | sharing))
    return written


def _unusual(own: Entry, usual: Entry) -> Entry:
    return {
        key: _unusual(value, usual.get(key, {})) if isinstance(value, dict) else value
        for key, value in own.items()
        if value != usual.get(key)
    }


def _spec(node: Cohort, parent_key: str) -> Entry:
    groups = [
        {
            "coveredResources": list(next(iter(group.values()))),
            "flavors": [
                {"name": flavor, "resources": [_quota_as_written(*each) for each in quotas.items()]}
                for flavor, quotas in group.items()
            ],
        }
        for group in node.groups
    ]
    spec = {
        parent_key: node.parent,
        "fairSharing": node.weight != 1 and {"weight": node.weight},
        "resourceGroups": groups,
    }
    return {key: value for key, value in spec.items() if value}


def _quota_as_written(resource: str, quota: Quota) -> Entry:
    amounts = {key: getattr(quota, field) for key, field in QUOTA_FIELDS.items()}
    return {"name": resource} | {key: quantity(each, resource) for key, each in amounts.items() if each is not None}
