"""`volcano-scheduler.conf`, with the version that reads it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from lab.formats.kubernetes.controllers import VOLCANO_RELEASES
from lab.model.policy import Policy, SchedulerConfig, Traits
from lab.model.trace import not_modelled
from lab.schedulers.volcano.releases import lacks
from lab.schedulers.volcano.versions import NEWEST, SWITCHES, VERSIONS, differences, policy_name, switches_of

ACTIONS = ("enqueue", "allocate", "backfill", "preempt", "reclaim")
METRICS_SOURCE = "Volcano's metrics source"
PLUGINS = (
    *("priority", "gang", "conformance", "overcommit", "drf", "predicates"),
    *("proportion", "capacity", "nodeorder", "binpack", "sla", "nodegroup", "resourcequota"),
)
QUEUE_PLUGINS = ("proportion", "capacity")
OVERCOMMIT_FACTOR = 1.2


@dataclass(frozen=True)
class Entry:
    """A plugin in a tier, or an action under `configurations`. Its arguments have been checked.

    One that the lab does not read is empty, since it may hold a password."""

    name: str
    flags: Mapping[str, bool] = field(default_factory=dict)
    arguments: Mapping[str, Any] = field(default_factory=dict)
    mistyped: Mapping[str, tuple[Any, str]] = field(default_factory=dict, compare=False)
    """The arguments that the version ignores for their type, each with what was meant and how to write that."""

    def as_written(self) -> dict[str, Any]:
        return {"name": self.name, **self.flags} | ({"arguments": dict(self.arguments)} if self.arguments else {})


Tiers = tuple[tuple[Entry, ...], ...]


@dataclass(frozen=True)
class LeftOut:
    """Something that a conf names and the lab does not read."""

    is_ignored_upstream: bool = False
    remark: str = ""

    @property
    def hint(self) -> str:
        return ("; Volcano ignores it too" if self.is_ignored_upstream else "") + self.remark


@dataclass(frozen=True)
class Conf(SchedulerConfig):
    version: str
    actions: tuple[str, ...]
    tiers: Tiers = field(hash=False)
    configurations: tuple[Entry, ...] = field(default=(), hash=False)
    flipped: Mapping[str, str] = field(default_factory=dict, hash=False)
    unmodelled: Mapping[str, LeftOut] = field(default_factory=dict, compare=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def switches(self) -> dict[str, str]:
        return switches_of(self.version, self.flipped)

    @cached_property
    def traits(self) -> Traits:
        switches, divides = self.switches, self.plugin("proportion") is not None
        judged = {
            "no-negative-resource": True,
            "accounting-agrees": True,
            "no-false-rejection": switches["admission"] != "none",
            "fair-share-complete": divides,
        }
        # Priority may order the jobs of one class, unless it decides more than their order, or age overrides it.
        priority_splits = "preempt" in self.actions or self.plugin("sla") or switches["backfill"] != "scored"
        return Traits(
            admits=True,
            uses_placement=False,
            uses_quota_objects=False,
            pools_nodes=False,
            repeats_record=False,
            keeps_guarantees=True,
            shares_by_weight=divides,
            runs_undeclared_queues=False,
            rotates_namespaces=switches["queue_pick"].startswith("scan"),
            autoscales=False,
            reported_state=tuple(name for name, is_judged in judged.items() if is_judged),
            job_class_keys=("task_min_replicas", "priority") if priority_splits else ("task_min_replicas",),
        )

    @property
    def lost_in_writing(self) -> tuple[str, ...]:
        return (METRICS_SOURCE,) if METRICS_SOURCE in self.unmodelled else ()

    @property
    def all_warnings(self) -> list[str]:
        return [*self.warnings, *(not_modelled(name, each.hint) for name, each in self.unmodelled.items())]

    def has(self, plugin: str) -> bool:
        """Whether the version has it at all."""
        needs = {
            "overcommit": self.switches["admission"] == "vote",
            "sla": self.switches["admission"] == "vote",
            "capacity": self.switches["capacity"] != "no",
            "nodegroup": self.switches["nodegroup"] != "no",
            "resourcequota": not lacks(self.version, "resourcequota"),
            "binpack": self.switches["binpack"] != "no",
        }
        return plugin in PLUGINS and needs.get(plugin, True)

    def plugin(self, name: str) -> Entry | None:
        """If it is listed and takes effect. Of two entries, the last gives the arguments."""
        listed = [entry for tier in self.tiers for entry in tier if entry.name == name]
        return listed[-1] if listed and self.has(name) else None

    def argument(self, plugin: str, key: str, default: Any) -> Any:
        entry = self.plugin(plugin)
        return entry.arguments.get(key, default) if entry else default

    @property
    def overcommit_factor(self) -> float:
        """That of the plugin, which ignores one below 1."""
        factor: float = self.argument("overcommit", "overcommit-factor", OVERCOMMIT_FACTOR)
        return factor if factor >= 1 else OVERCOMMIT_FACTOR

    @property
    def task_rules(self) -> list[str]:
        """The fields of a task that the version's job controller follows."""
        needs = {"depends_on": "depends_on", "partition_size": "partitions"}
        return ["max_retry", *(rule for rule, switch in needs.items() if self.switches[switch] == "yes")]

    @property
    def is_tree(self) -> bool:
        entry = self.plugin("capacity")
        return bool(entry and entry.flags.get("enableHierarchy") and self.switches["queue_tree"] != "no")

    def as_written(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "switches": dict(self.flipped),
            "actions": ", ".join(self.actions),
            "tiers": [{"plugins": [entry.as_written() for entry in tier]} for tier in self.tiers],
            "configurations": [entry.as_written() for entry in self.configurations],
        }

    def describe(self) -> dict[str, Any]:
        """How it differs from the next version. The newest is compared with the one before it."""
        other = VERSIONS[VERSIONS.index(self.version) + (-1 if self.version == NEWEST else 1)]
        found = [
            {"switch": name, "value": own, "does": SWITCHES[name].words[own]}
            | {"other_value": theirs, "other_does": SWITCHES[name].words[theirs]}
            for name, (own, theirs) in differences(self.version, other).items()
        ]
        return {
            "compared_with": other,
            "differences": found,
            "has_other_defaults": installed(self.version) != installed(other),
            "all_switches": self.switches,
            "warnings": self.all_warnings,
        }

    def is_release(self, version: str) -> bool:
        return VOLCANO_RELEASES.get(version, version) == self.version

    def with_flips(self, flips: Mapping[str, str]) -> "Conf":
        return replace(self, flipped={**self.flipped, **flips})


def later_versions(policy: Policy, read_bundled: Callable[[str], Policy]) -> list[Policy]:
    """Each keeps the policy's actions and tiers, unless those are just what its version installs."""
    conf, later = Conf.of(policy), []
    own = (conf.actions, conf.tiers)
    for version in VERSIONS[VERSIONS.index(conf.version) + 1 :]:
        actions, tiers = installed(version) if own == installed(conf.version) else own
        name, config = policy_name(version), replace(conf, version=version, actions=actions, tiers=tiers)
        later.append(replace(policy, name=name, config=config, waive=read_bundled(name).waive))
    return later


def installed(version: str) -> tuple[tuple[str, ...], Tiers]:
    """The actions and tiers that the version's installer writes."""
    later = VERSIONS[VERSIONS.index(version) :]
    flags = {} if "1.6" in later else {"enablePreemptable": False}
    gang, drf = Entry("gang", flags), Entry("drf", flags)
    common = (drf, Entry("predicates"), Entry("capacity" if version == "1.10" else "proportion"), Entry("nodeorder"))
    if "kube-batch-0.5" in later:
        return ("allocate", "backfill"), ((Entry("priority"), gang), common)
    overcommit = () if "0.4.2" in later else (Entry("overcommit"),)
    first, second = (Entry("priority"), gang, Entry("conformance")), (*overcommit, *common, Entry("binpack"))
    return ("enqueue", "allocate", "backfill"), (first, second)
