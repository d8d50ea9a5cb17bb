"""Kueue's objects, checked and with their defaults. Amounts are in the lab's units, and whole in Kueue's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

UNLIMITED = 2**61
"""A nominal quota that never binds."""


@dataclass(frozen=True)
class Taint:
    key: str
    value: str
    effect: str


@dataclass(frozen=True)
class Toleration:
    key: str = ""
    operator: str = "Equal"
    value: str = ""
    effect: str = ""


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
        }


@dataclass(frozen=True)
class ClusterQueue(Cohort):
    rules: Rules = Rules()


@dataclass(frozen=True)
class LocalQueue:
    cluster_queue: str
    stop_policy: str = "None"


@dataclass(frozen=True)
class Objects:
    """All objects in force from a given time, by name. A cohort or a flavor may be referred to but absent."""

    at: int = 0
    flavors: Mapping[str, Flavor] = field(default_factory=dict)
    cohorts: Mapping[str, Cohort] = field(default_factory=dict)
    cluster_queues: Mapping[str, ClusterQueue] = field(default_factory=dict)
    local_queues: Mapping[str, LocalQueue] = field(default_factory=dict)  # by NAMESPACE/NAME


History = Sequence[Objects]
"""In the order of time. The first is at 0, and so may the second be."""
