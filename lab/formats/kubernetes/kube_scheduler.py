"""A KubeSchedulerConfiguration. Each of its profiles is an object, named by its `schedulerName`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from lab.formats import fields
from lab.formats.kubernetes.inventory import Inventory, KueueObject
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Section, choice, resource_named, whole
from lab.model.errors import quoted
from lab.model.kube_scheduler import (
    AFFINITY,
    BALANCE,
    BY_SHAPE,
    DEFAULT_PROFILE,
    FIT,
    KIND,
    MOST_WEIGHT,
    POD_AFFINITY,
    SPREAD,
    STRATEGIES,
    TAINTS,
    TOP_OF_SHAPE,
    WEIGHTS,
    Scoring,
)
from lab.model.kueue.table import from_text
from lab.model.trace import Trace

GROUP = "kubescheduler.config.k8s.io"

_FILTERS = (FIT, TAINTS, AFFINITY, "NodeUnschedulable", "NodeName", POD_AFFINITY)
"""The plugins whose filters the lab always applies."""
_BUILT_IN = (
    *(*WEIGHTS, *_FILTERS, "SchedulingGates", "PrioritySort", "NodePorts", "ImageLocality"),
    *("VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding", "VolumeZone", "EBSLimits", "GCEPDLimits"),
    *("AzureDiskLimits", "DynamicResources", "NodeDeclaredFeatures", "DefaultPreemption", "DefaultBinder"),
)
_POINTS = (
    *("multiPoint", "preEnqueue", "queueSort", "preFilter", "filter", "postFilter", "preScore", "score", "reserve"),
    *("permit", "preBind", "bind", "postBind", "placementGenerate", "placementScore"),
)
_HARMLESS = (
    *("metadata", "parallelism", "leaderElection", "clientConnection", "enableProfiling", "enableContentionProfiling"),
    *("podInitialBackoffSeconds", "podMaxBackoffSeconds", "delayCacheUntilActive", "healthzBindAddress"),
    "metricsBindAddress",
)
_HARMLESS_ARGS = (
    *("apiVersion", "kind", "minCandidateNodesPercentage", "minCandidateNodesAbsolute"),
    *("bindTimeoutSeconds", "filterTimeout", "bindingTimeout"),
)
_percent = whole(0, 100)


def read_configuration(manifest: Manifest, found: Inventory) -> None:
    body, seen = manifest.body, set()
    percentage = body.get("percentageOfNodesToScore", _percent) or 0
    profiles = body.sections("profiles")
    for profile in profiles or [Section(replace(body.place, value={}), body.omissions)]:
        name = profile.require("schedulerName", fields.name) if len(profiles) > 1 else profile.text("schedulerName")
        if (name := name or DEFAULT_PROFILE) in seen:
            raise profile.place.at("schedulerName").error(f"another profile is called {quoted(name)}; rename one")
        seen.add(name)
        scoring = _read_profile(profile, percentage)
        found.objects.append(KueueObject(manifest, name, scoring, stored=as_manifest({name: scoring})))
    body.omit_unread(KIND, _HARMLESS)


def _read_profile(profile: Section, percentage: int) -> Scoring:
    own = profile.get("percentageOfNodesToScore", _percent)
    scoring = Scoring(weights=_read_plugins(profile.section("plugins")), percentage=percentage if own is None else own)
    seen = set()
    for entry in profile.sections("pluginConfig"):
        name, args = entry.require("name", fields.name), entry.section("args")
        if name in seen:
            raise entry.place.at("name").error(f"{quoted(name)} is configured twice; keep one")
        seen.add(name)
        if name == FIT and args.written.get("scoringStrategy") is not None:
            scoring = _with_strategy(scoring, args.section("scoringStrategy"))
        elif name == BALANCE:
            scoring = replace(scoring, balanced=_read_balanced(args) or scoring.balanced)
        elif name == POD_AFFINITY and (weight := args.get("hardPodAffinityWeight", _percent)) is not None:
            scoring = replace(scoring, hard_affinity_weight=weight)
        elif name == SPREAD:
            scoring = replace(
                scoring, spreads_by_default=args.get("defaultingType", choice("System", "List")) != "List"
            )
        args.omit_unread(f"kube-scheduler's {name}", _HARMLESS_ARGS)
        entry.omit_unread("kube-scheduler's pluginConfig")
    profile.omit_unread("kube-scheduler's profile")
    return scoring


def _with_strategy(scoring: Scoring, section: Section) -> Scoring:
    strategy = section.require("type", choice(*STRATEGIES))
    weights: dict[str, int] = {}
    for each in section.sections("resources"):
        resource = each.require("name", resource_named)
        weights[resource] = weights.get(resource, 0) + (each.get("weight", _percent) or 1)
        each.refuse_unread()
    ratio = section.section("requestedToCapacityRatio")
    # Older releases ignore a shape under another strategy.
    shape = _read_shape(ratio) if strategy == BY_SHAPE else scoring.shape
    if strategy != BY_SHAPE:
        ratio.get("shape", lambda written: written)
    section.refuse_unread()
    return replace(scoring, strategy=strategy, resources=weights or scoring.resources, shape=shape)


def _read_shape(ratio: Section) -> dict[int, int]:
    points: dict[int, int] = {}
    for each in ratio.sections("shape", at_least_one=True):
        used = each.get("utilization", _percent) or 0
        if used <= max(points, default=-1):
            raise each.place.at("utilization").error(f"this must be above the {max(points)} before it; sort the points")
        points[used] = each.get("score", whole(0, TOP_OF_SHAPE)) or 0
        each.refuse_unread()
    return points


def _read_balanced(args: Section) -> list[str]:
    resources: list[str] = []
    for each in args.sections("resources"):
        if (resource := each.require("name", resource_named)) in resources:
            raise each.place.at("name").error(f"{quoted(resource)} is listed twice; keep one")
        if (each.get("weight", _percent) or 1) != 1:
            raise each.place.at("weight").error("kube-scheduler takes no other weight here; write 1")
        resources.append(resource)
        each.refuse_unread()
    return resources


def _read_plugins(plugins: Section) -> dict[str, int]:
    """The score plugins' weights. An extension point starts from `multiPoint`, and that from the defaults."""
    points = {point: plugins.section(point) for point in _POINTS}
    everywhere = _changed(dict.fromkeys(_BUILT_IN, 1) | WEIGHTS, points.pop("multiPoint"))
    at = {point: _changed(everywhere, section) for point, section in points.items()}
    for name in dict.fromkeys(name for enabled in at.values() for name in enabled if name not in _BUILT_IN):
        plugins.omit(f"kube-scheduler's plugin {quoted(name)}")
    for name in (each for each in _FILTERS if each not in at["filter"]):
        plugins.omit(f"kube-scheduler without the filter {quoted(name)}", "; the lab still applies it")
    plugins.refuse_unread()
    return {name: at["score"].get(name, 0) for name in WEIGHTS}


def _changed(before: dict[str, int], section: Section) -> dict[str, int]:
    """A plugin that is enabled without a weight has 1, whatever its default."""
    disabled = dict(_listed(section, "disabled"))
    kept = {name: weight for name, weight in before.items() if name not in disabled and "*" not in disabled}
    return kept | dict(_listed(section, "enabled"))


def _listed(section: Section, key: str) -> Iterator[tuple[str, int]]:
    for each in section.sections(key):
        yield each.require("name", fields.name), each.get("weight", whole(0, MOST_WEIGHT)) or 1
        each.refuse_unread()


def profiles_of(trace: Trace) -> dict[str, Scoring]:
    """Those of the first trace, by name."""
    rows = trace.objects.filter(pl.col("at").is_null(), trace=trace.ids[0], kind=KIND)
    return {name: from_text(KIND, spec) for name, spec in rows.select("name", "spec").rows()}


def as_manifest(profiles: dict[str, Scoring]) -> dict[str, Any]:
    written = [{"schedulerName": name, **_as_profile(scoring)} for name, scoring in profiles.items()]
    return {"apiVersion": f"{GROUP}/v1", "kind": KIND, "profiles": written}


def _as_profile(scoring: Scoring) -> dict[str, Any]:
    resources = [{"name": name, "weight": weight} for name, weight in scoring.resources.items() if weight]
    weights = {**scoring.weights} | ({} if resources else {FIT: 0}) | ({} if scoring.balanced else {BALANCE: 0})
    changed = {name: weight for name, weight in weights.items() if weight != WEIGHTS[name]}
    score = {
        "enabled": [{"name": name, "weight": weight} for name, weight in changed.items() if weight],
        "disabled": [{"name": name} for name, weight in changed.items() if not weight],
    }
    strategy: dict[str, Any] = {"type": scoring.strategy, "resources": resources}
    if scoring.strategy == BY_SHAPE:
        shape = [{"utilization": used, "score": points} for used, points in scoring.shape.items()]
        strategy["requestedToCapacityRatio"] = {"shape": shape}
    config: list[dict[str, Any]] = [{"name": FIT, "args": {"scoringStrategy": strategy}}]
    if scoring.balanced != Scoring().balanced:
        config += [{"name": BALANCE, "args": {"resources": [{"name": name, "weight": 1} for name in scoring.balanced]}}]
    if scoring.hard_affinity_weight != Scoring().hard_affinity_weight:
        config += [{"name": POD_AFFINITY, "args": {"hardPodAffinityWeight": scoring.hard_affinity_weight}}]
    if not scoring.spreads_by_default:
        config += [{"name": SPREAD, "args": {"defaultingType": "List"}}]
    profile = {
        "percentageOfNodesToScore": scoring.percentage,
        "plugins": {"score": {key: listed for key, listed in score.items() if listed}} if changed else None,
        "pluginConfig": config,
    }
    return {key: value for key, value in profile.items() if value}


KINDS = {(GROUP, KIND): read_configuration}
