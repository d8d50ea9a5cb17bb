"""What a policy says to Kueue, in the lab's keys or as Kueue's own Configuration."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from lab.formats import fields
from lab.formats.compared_values import Keys, Values, children, hidden, shown
from lab.formats.documents import Place
from lab.formats.kubernetes.controllers import (
    FAST_RELEASE,
    GATES,
    KUEUE_DATA_KEY,
    KUEUE_GATES,
    KUEUE_RELEASES,
    PREEMPTORS_FIRST,
    WITHIN_NOMINAL,
)
from lab.formats.kubernetes.sections import Section, boolean, choice, duration, listing, parsed, whole
from lab.formats.kueue.configuration import configuration_in, read_resources
from lab.formats.kueue.specs import api_version, read_rules
from lab.model import kube_scheduler
from lab.model.errors import quoted, suggestion
from lab.model.kueue.objects import USAGE_ACCOUNT, Rules
from lab.model.kueue.resources import Resources
from lab.model.policy import SchedulerConfig, Traits
from lab.model.units import MINUTE, SECOND
from lab.schedulers.kueue.keys import STRATEGIES, SWITCHES, VERSION, KueueKeys
from lab.schedulers.kueue.management import FRAMEWORK_KEYS, INTEGRATIONS, MANAGEMENT_KEYS, Management, read_management
from lab.schedulers.kueue.usage_sharing import UsageSharing, read_usage_sharing
from lab.schedulers.settings import Given, Layer, NativeFormat, Settings

UNPROMISED = {
    "gang-atomic": "Kueue admits a job by quota, and Kubernetes then places its pods one at a time",
    "work-conserving": "Kueue does not look at nodes, and holds quota for a job whether or not its pods run",
    "elastic-floor-first": "Kueue admits a job as large as it can, and never resizes it",
}
_TAKING_BACK = Rules(within_cluster_queue="LowerPriority", reclaim_within_cohort="Any")
"""Under Kueue's own defaults, `deserved` could not be taken back."""


@dataclass(frozen=True)
class Configuration(SchedulerConfig):
    strategies: tuple[str, ...] = ()
    """Fair sharing is on if there are any."""
    queue_defaults: Rules = _TAKING_BACK
    """For plain queues."""
    pods_ready_timeout: int | None = 30 * MINUTE
    recovery_timeout: int | None = 30 * MINUTE
    """For a job that has been ready, and loses a node."""
    backoff_base: int = 60 * SECOND
    backoff_max: int = 3600 * SECOND
    ages_from_eviction: bool = True
    prioritizes_preemptors: bool = False
    """The feature gate PrioritizePreemptorWorkloads."""
    switches: tuple[str, ...] = ()
    """The proposed fixes that are on. `keeps_assignment` includes that gate."""
    preempts_within_nominal: bool = True
    """The feature gate FairSharingPreemptWithinNominal."""
    releases_groups_at_once: bool = False
    """The feature gate FastQuotaReleaseInPodIntegration."""
    usage_sharing: UsageSharing | None = None
    """Admission fair sharing, for the ClusterQueues that ask for it."""
    resources: Resources = field(default_factory=Resources)
    management: Management = field(default_factory=Management)
    unmodelled: tuple[str, ...] = field(default=(), compare=False)
    """The settings that the lab passes over."""

    traits = Traits(
        admits=True,
        uses_placement=True,
        uses_quota_objects=True,
        pools_nodes=False,
        repeats_record=False,
        keeps_guarantees=True,
        shares_by_weight=False,
        runs_undeclared_queues=False,
        rotates_namespaces=False,
        autoscales=False,
        reported_state=("no-false-rejection",),
        job_class_keys=("priority", "task", "task_min_replicas", USAGE_ACCOUNT),
    )

    @property
    def all_warnings(self) -> list[str]:
        return [f"not modelled, and passed over: {name}" for name in self.unmodelled]

    @property
    def lost_in_writing(self) -> tuple[str, ...]:
        return self.unmodelled

    def describe(self) -> dict[str, Any]:
        return {"warnings": self.all_warnings}

    def is_release(self, version: str) -> bool:
        return KUEUE_RELEASES.get(version, version) == VERSION

    def as_written(self) -> dict[str, Any]:
        waiting = {
            "enable": self.pods_ready_timeout is not None,
            "timeout": self.pods_ready_timeout and self.pods_ready_timeout / SECOND,
            "recoveryTimeout": (self.recovery_timeout or 0) / SECOND,
            "requeuingStrategy": {
                "timestamp": "Eviction" if self.ages_from_eviction else "Creation",
                "backoffBaseSeconds": self.backoff_base // SECOND,
                "backoffMaxSeconds": self.backoff_max // SECOND,
            },
        }
        gates = {PREEMPTORS_FIRST: True} if self.prioritizes_preemptors else {}
        gates |= {} if self.preempts_within_nominal else {WITHIN_NOMINAL: False}
        gates |= {FAST_RELEASE: True} if self.releases_groups_at_once else {}
        return {
            "fairSharing": {"preemptionStrategies": list(self.strategies)} if self.strategies else None,
            "queue_defaults": self.queue_defaults.as_written(),
            "resources": self.resources.as_written() or None,
            "waitForPodsReady": waiting,
            **self.management.as_written(),
            "admissionFairSharing": self.usage_sharing and self.usage_sharing.as_written(),
            GATES: gates or None,
            **({"switches": dict.fromkeys(self.switches, True)} if self.switches else {}),
        }

    def with_switch(self, name: str, is_on: bool) -> Self:
        states = {each: each in self.switches for each in SWITCHES} | {name: is_on}
        return replace(self, switches=tuple(each for each in SWITCHES if states[each]))


HARMLESS = (
    *("apiVersion", "kind", "metadata", "namespace", "health", "metrics", "webhook", "leaderElection", "controller"),
    *("clientConnection", "internalCertManagement", "pprofBindAddress", "objectRetentionPolicies"),
    *("queueVisibility", "visibilityServer", "tls"),
)
_V1BETA1_TIMEOUT = 5 * MINUTE
_OF_PODS_READY = ("pods_ready_timeout", "recovery_timeout", "backoff_base", "backoff_max", "ages_from_eviction")
_seconds = whole(0, 2**31 - 1)


def _not_modelled(version: str) -> str:
    return f"{quoted(version)} is not modelled; the only modelled version of Kueue is kueue-{VERSION}"


def read_configuration(given: Given) -> Configuration:
    found = Configuration()
    version = given.places.get("version")
    if version and not found.is_release(parsed(version, fields.text).removeprefix("kueue-").removeprefix("v")):
        raise version.error(_not_modelled(version.value))
    for layer in given.layers:
        body = Section(layer.place, [])
        is_v1beta1 = layer.is_native and api_version(body.place.at("apiVersion")) == "v1beta1"
        if is_v1beta1:  # only v1beta2 waits for pods by default
            found = replace(found, pods_ready_timeout=None, recovery_timeout=None)
        for key, read in _READERS.items():
            if key in body.written:
                found = _with_key(found, read, body.place.at(key), is_v1beta1)
        found = replace(found, management=read_management(body, found.management))
        if layer.is_native:
            found = _passing_over(found, *_other_settings(body))
        if GATES in body.written:
            found = _with_gates(found, body.section(GATES), layer.is_native)
    for section in (Section(place, []) for place in given.switches):
        for name in SWITCHES:
            if (is_on := section.get(name, boolean)) is not None:
                found = found.with_switch(name, is_on)
        section.refuse_unread()
    return found


def _with_key(
    found: Configuration, read: Callable[[Configuration, Section, bool], Configuration], place: Place, is_v1beta1: bool
) -> Configuration:
    """As Kueue does, refuses a key that is not known."""
    is_switch = isinstance(place.value, str | bool) and read in (_with_fair_sharing, _with_pods_ready)
    section = Section(replace(place, value={"enable": parsed(place, boolean)}) if is_switch else place, [])
    found = read(found, section, is_v1beta1)
    section.refuse_unread()
    return found


def _is_enabled(section: Section, is_v1beta1: bool) -> bool:
    """In v1beta2 it is enough to be there."""
    enable = section.get("enable", boolean)
    return not is_v1beta1 if enable is None else enable


def _with_fair_sharing(found: Configuration, section: Section, is_v1beta1: bool) -> Configuration:
    strategies = section.get("preemptionStrategies", _strategies) or found.strategies or STRATEGIES
    is_on = _is_enabled(section, is_v1beta1) and section.place.value is not None
    return replace(found, strategies=strategies if is_on else ())


def _strategies(written: Any) -> tuple[str, ...]:
    strategies = tuple(map(choice(*STRATEGIES), [written] if isinstance(written, str) else listing(written)))
    if len(strategies) > 1 and strategies != STRATEGIES:
        raise ValueError(f"Kueue refuses {quoted(', '.join(strategies))}; write one, or [{', '.join(STRATEGIES)}]")
    return strategies


def _with_usage_sharing(found: Configuration, section: Section, _: bool) -> Configuration:
    return replace(found, usage_sharing=read_usage_sharing(section, found.usage_sharing))


def _with_queue_defaults(found: Configuration, section: Section, _: bool) -> Configuration:
    base = Configuration() if section.place.value is None else found
    return replace(found, queue_defaults=read_rules(section, base.queue_defaults))


def _with_resources(found: Configuration, section: Section, _: bool) -> Configuration:
    resources = read_resources(section, Resources() if section.place.value is None else found.resources)
    if section.get("quotaCheckStrategy", choice("BlockUndeclared", "IgnoreUndeclared")) == "IgnoreUndeclared":
        found = _passing_over(found, "resources.quotaCheckStrategy")
    if any(each.written.get("sources") for each in section.sections("deviceClassMappings")):  # parts of a device
        found = _passing_over(found, "resources.deviceClassMappings")
    return replace(found, resources=resources)


def _with_pods_ready(found: Configuration, section: Section, is_v1beta1: bool) -> Configuration:
    usual, requeuing = Configuration(), section.section("requeuingStrategy")
    if section.place.value is None:
        return found if is_v1beta1 else replace(found, **{name: getattr(usual, name) for name in _OF_PODS_READY})
    timeout, recovery = section.get("timeout", duration), section.get("recoveryTimeout", duration)
    if timeout == 0 and is_v1beta1 and _is_enabled(section, is_v1beta1):
        raise section.place.at("timeout").error("Kueue refuses 0 here in v1beta1; write more, or `enable: false`")
    # Kueue takes a timeout of 0 for none, and gives it the default.
    default = _V1BETA1_TIMEOUT if is_v1beta1 else usual.pods_ready_timeout
    timeout = (found.pods_ready_timeout if timeout is None else timeout) or default
    if recovery is None:
        recovery = timeout if found.recovery_timeout == found.pods_ready_timeout else found.recovery_timeout
    base, most = (requeuing.get(key, _seconds) for key in ("backoffBaseSeconds", "backoffMaxSeconds"))
    ages_from = requeuing.get("timestamp", choice("Eviction", "Creation"))
    blocks, limit = section.get("blockAdmission", boolean), requeuing.get("backoffLimitCount", _seconds)
    found = replace(
        found,
        backoff_base=found.backoff_base if base is None else base * SECOND,
        backoff_max=found.backoff_max if most is None else most * SECOND,
        ages_from_eviction=found.ages_from_eviction if ages_from is None else ages_from == "Eviction",
    )
    if not _is_enabled(section, is_v1beta1):
        return replace(found, pods_ready_timeout=None, recovery_timeout=None)
    if blocks or (blocks is None and is_v1beta1):
        found = _passing_over(found, "waitForPodsReady.blockAdmission")
    if limit is not None:
        found = _passing_over(found, "waitForPodsReady.requeuingStrategy.backoffLimitCount")
    return replace(found, pods_ready_timeout=timeout, recovery_timeout=recovery or None)


def _with_gates(found: Configuration, section: Section, is_native: bool) -> Configuration:
    """Kueue's own Configuration may have any gate, and a policy only those that are modelled."""
    prioritizes, never_waits, within_nominal, at_once = (section.get(gate, boolean) for gate in KUEUE_GATES)
    if not is_native:
        section.refuse_unread()
    if prioritizes is not None or section.place.value is None:
        found = replace(found, prioritizes_preemptors=bool(prioritizes))
    if within_nominal is not None or section.place.value is None:
        found = replace(found, preempts_within_nominal=within_nominal is not False)
    if at_once is not None or section.place.value is None:
        found = replace(found, releases_groups_at_once=bool(at_once))
    return replace(found, pods_ready_timeout=None, recovery_timeout=None) if never_waits else found


def _other_settings(body: Section) -> list[str]:
    paths = [f"{GATES}.{gate}" for gate in body.section(GATES).written if gate not in KUEUE_GATES]
    known = (*HARMLESS, *_READERS, *MANAGEMENT_KEYS, GATES)
    for key in ("fairsharing", "waitforpodsready"):
        for written in (each for each in body.written if each.lower() == key and each not in known):
            raise body.place.at(written).error(f"unknown key {quoted(written)}; {suggestion(written, known)}")
    return paths + [key for key, value in body.written.items() if key not in known and value not in (None, "false")]


def _passing_over(found: Configuration, *paths: str) -> Configuration:
    return replace(found, unmodelled=(*found.unmodelled, *map(_setting, paths)))


_READERS = {
    "fairSharing": _with_fair_sharing,
    "admissionFairSharing": _with_usage_sharing,
    "queue_defaults": _with_queue_defaults,
    "resources": _with_resources,
    "waitForPodsReady": _with_pods_ready,
}


_UNREAD = ("blockAdmission", "backoffLimitCount", "quotaCheckStrategy", "deviceClassMappings")


def _compare(place: Place, keys: Keys) -> Values:
    for inner, own in children(place, keys):
        if own[-1] in _READERS:
            yield own, hidden(Place(inner.value is not None, inner.file, inner.line))
            for at, value in shown(inner, own):
                unread = next((key for key in at if key in _UNREAD), None)
                yield at, hidden(value.place, _setting(unread)) if unread else value
        elif own[-1] == GATES:
            for at, value in shown(inner, own):
                yield at, value if at[-1] in KUEUE_GATES else hidden(value.place, _setting(GATES))
        elif own[-1] == INTEGRATIONS:
            yield from (each for each in shown(inner, own) if not set(FRAMEWORK_KEYS).isdisjoint(each[0]))
        elif own[-1] in MANAGEMENT_KEYS:
            yield from shown(inner, own)
        elif own[-1] not in HARMLESS:
            yield own, hidden(inner, _setting(own[-1]))


def _setting(key: str) -> str:
    return f"Kueue's setting {quoted(key)}"


SETTINGS = Settings(
    title="Kueue",
    keys=KueueKeys,
    layered_keys=(*_READERS, *MANAGEMENT_KEYS, GATES),
    fixed_keys=("version",),
    read_config=read_configuration,
    defaults=lambda _: {"placement": kube_scheduler.PLACEMENT, "waive": UNPROMISED},
    native=NativeFormat(
        data_key=KUEUE_DATA_KEY,
        find=configuration_in,
        as_policy=lambda place, _: {"layers": (Layer(place, is_native=True),)},
        compare=_compare,
    ),
    refuse_version=lambda name: _not_modelled(name) if re.fullmatch(r"kueue-v?[0-9][0-9.]*", name) else None,
)
