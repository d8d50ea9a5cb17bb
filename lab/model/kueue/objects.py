"""Kueue's objects, and the trees that they form. Amounts are in the lab's units, and whole in Kueue's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lab.model.labels import EVERYTHING, Selector
from lab.model.namespaces import LimitRange, Namespace, ResourceQuota
from lab.model.taints import Taint, Toleration

FLAVOR, COHORT, CLUSTER_QUEUE, LOCAL_QUEUE = "ResourceFlavor", "Cohort", "ClusterQueue", "LocalQueue"

BY_USAGE = "UsageBasedAdmissionFairSharing"
CONSUMED, CONSUMED_AT = "consumed", "consumed_at"
"""Columns of jobs: the weighted usage that their LocalQueue is known to have, and when."""
USAGE_ACCOUNT = "usage_account"
"""Under admission fair sharing, the column of jobs that names the LocalQueue in whose usage each counts."""
ADMISSION_CHECK = "AdmissionCheck"

UNLIMITED = 2**61
"""A nominal quota that never binds."""


@dataclass(frozen=True)
class Flavor:
    labels: tuple[tuple[str, str], ...] = ()
    taints: tuple[Taint, ...] = ()
    tolerations: tuple[Toleration, ...] = ()


@dataclass(frozen=True)
class Quota:
    nominal: int
    borrowing_limit: int | None = None
    lending_limit: int | None = None


Group = Mapping[str, Mapping[str, Quota]]
"""A resource group: by flavor, in order, and then by resource."""


@dataclass(frozen=True)
class Cohort:
    parent: str | None = None
    groups: Sequence[Group] = ()
    weight: float = 1.0


@dataclass(frozen=True)
class Rules:
    """A ClusterQueue's queueing and preemption rules, named as in v1beta2."""

    queueing_strategy: str = "BestEffortFIFO"
    within_cluster_queue: str = "Never"
    reclaim_within_cohort: str = "Never"
    borrow_within_cohort: str = "Never"
    max_priority_threshold: int | None = None
    when_can_borrow: str = "MayStopSearch"
    when_can_preempt: str = "TryNextFlavor"
    preference: str = "BorrowingOverPreemption"
    stop_policy: str = "None"
    admission_mode: str = "NoAdmissionFairSharing"

    def as_written(self) -> dict[str, Any]:
        """As in a spec. Kueue refuses a preference that cannot matter."""
        searches = {"whenCanBorrow": self.when_can_borrow, "whenCanPreempt": self.when_can_preempt}
        preference = {} if "MayStopSearch" in searches.values() else {"preference": self.preference}
        threshold = {} if self.max_priority_threshold is None else {"maxPriorityThreshold": self.max_priority_threshold}
        return {
            "queueingStrategy": self.queueing_strategy,
            "preemption": {
                "withinClusterQueue": self.within_cluster_queue,
                "reclaimWithinCohort": self.reclaim_within_cohort,
                "borrowWithinCohort": {"policy": self.borrow_within_cohort, **threshold},
            },
            "flavorFungibility": searches | preference,
            "stopPolicy": self.stop_policy,
            **({"admissionScope": {"admissionMode": BY_USAGE}} if self.admission_mode == BY_USAGE else {}),
        }


@dataclass(frozen=True)
class ClusterQueue(Cohort):
    rules: Rules = Rules()
    admission_checks: tuple[tuple[str, tuple[str, ...]], ...] = field(default=(), kw_only=True)
    """Each with the flavors that it is for, or with none if it is for all."""
    namespace_selector: Selector | None = EVERYTHING
    """None matches no namespace."""


@dataclass(frozen=True)
class AdmissionCheck:
    controller: str
    is_active: bool = True


@dataclass(frozen=True)
class LocalQueue:
    cluster_queue: str
    stop_policy: str = "None"
    weight: float = 1.0
    consumed: tuple[tuple[str, float], ...] = ()
    """Its status under admission fair sharing, in cores, devices and bytes."""


@dataclass(frozen=True)
class Objects:
    """All objects in force from a given time, by name. A cohort or a flavor may be referred to but absent."""

    at: int = 0
    flavors: Mapping[str, Flavor] = field(default_factory=dict)
    cohorts: Mapping[str, Cohort] = field(default_factory=dict)
    cluster_queues: Mapping[str, ClusterQueue] = field(default_factory=dict)
    local_queues: Mapping[str, LocalQueue] = field(default_factory=dict)  # by NAMESPACE/NAME
    namespaces: Mapping[str, Namespace] = field(default_factory=dict)
    limit_ranges: Mapping[str, LimitRange] = field(default_factory=dict)  # these two by NAMESPACE/NAME too
    resource_quotas: Mapping[str, ResourceQuota] = field(default_factory=dict)
    admission_checks: Mapping[str, AdmissionCheck] = field(default_factory=dict)


History = Sequence[Objects]
"""In the order of time. The first is at 0, and so may the second be."""


Key = tuple[str, str]
"""A kind and a name."""
Cell = tuple[str, str]
"""A flavor and a resource."""


def quotas_of(node: Cohort) -> dict[Cell, Quota]:
    return {
        (flavor, resource): quota
        for group in node.groups
        for flavor, quotas in group.items()
        for resource, quota in quotas.items()
    }


class Tree:
    """The cohort tree, including cohorts that are only referred to. Cohorts that form a loop become roots."""

    def __init__(self, objects: Objects) -> None:
        self.nodes: dict[Key, Cohort] = {(CLUSTER_QUEUE, name): each for name, each in objects.cluster_queues.items()}
        self.nodes |= {(COHORT, name): each for name, each in objects.cohorts.items()}
        for node in list(self.nodes.values()):
            if node.parent:
                self.nodes.setdefault((COHORT, node.parent), Cohort())
        self.parents = {key: (COHORT, node.parent) for key, node in self.nodes.items() if node.parent}
        self.looped: list[Key] = []
        self.depths: dict[Key, int] = {}
        """Parents come before their children."""
        for key in self.nodes:
            self._climb(key)

    def _climb(self, start: Key) -> None:
        path: dict[Key, None] = {}
        key: Key | None = start
        while key and key not in self.depths and key not in path:
            path[key] = None
            key = self.parents.get(key)
        while key in path and key in self.parents:
            self.looped.append(key)
            key = self.parents.pop(key)
        for step in reversed(path):
            self.depths[step] = self.depths[self.parents[step]] + 1 if step in self.parents else 0

    @cached_property
    def totals(self) -> dict[Key, Counter[Cell]]:
        """The nominal quota of each node together with all below it."""
        totals = {
            key: Counter({cell: quota.nominal for cell, quota in quotas_of(node).items()})
            for key, node in self.nodes.items()
        }
        for key in reversed(self.depths):
            if key in self.parents:
                totals[self.parents[key]].update(totals[key])
        return totals

    def below(self, key: Key) -> dict[Cell, int]:
        """The nominal quota of a cohort's members."""
        own = quotas_of(self.nodes[key])
        return {cell: total - own.get(cell, Quota(0)).nominal for cell, total in self.totals[key].items()}
