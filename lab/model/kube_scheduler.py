"""How kube-scheduler scores nodes: what a KubeSchedulerConfiguration sets, and what a policy may set over that."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lab.model.units import CPU, MEMORY

PLACEMENT = "kube-scheduler"
KIND = "KubeSchedulerConfiguration"
DEFAULT_PROFILE = "default-scheduler"

LEAST_ALLOCATED, MOST_ALLOCATED, BY_SHAPE = STRATEGIES = ("LeastAllocated", "MostAllocated", "RequestedToCapacityRatio")
FIT, BALANCE, TAINTS, AFFINITY = (
    "NodeResourcesFit",
    "NodeResourcesBalancedAllocation",
    "TaintToleration",
    "NodeAffinity",
)
POD_AFFINITY, SPREAD = "InterPodAffinity", "PodTopologySpread"
WEIGHTS = {FIT: 1, BALANCE: 1, TAINTS: 3, AFFINITY: 2, POD_AFFINITY: 2, SPREAD: 2}
"""The score plugins that are modelled, with their default weights."""
VERSIONS = ("1.34", "1.36")
"""In the first a node scores by its balance with the pod, and in the second by how much the pod improves that."""
STAND_INS = {CPU: 100, MEMORY: 200 * 2**20}
"""What NodeResourcesFit counts for a container that names no request."""
TOP_OF_SHAPE = 10
MOST_WEIGHT = 2**31 - 1


@dataclass(frozen=True)
class Scoring:
    """One profile. A weight of 0 leaves a resource or a plugin out."""

    strategy: str = LEAST_ALLOCATED
    resources: Mapping[str, int] = field(default_factory=lambda: {CPU: 1, MEMORY: 1})
    shape: Mapping[int, int] = field(default_factory=lambda: {0: 0, 100: TOP_OF_SHAPE})
    """Of RequestedToCapacityRatio: rising percentages in use, each with its score."""
    balanced: list[str] = field(default_factory=lambda: [CPU, MEMORY])
    weights: Mapping[str, int] = field(default_factory=lambda: dict(WEIGHTS))
    percentage: int = 0
    """Of the nodes, to score. At 0 it depends on their number."""
    version: str = "1.34"
    hard_affinity_weight: int = 1
    """With which a running pod's required affinity draws the pods that meet it."""
    spreads_by_default: bool = True

    def edited(self, keys: Mapping[str, Any]) -> "Scoring":
        """With a policy's `kube_scheduler`."""
        return replace(self, **overlaid(vars(self), keys))

    def as_written(self) -> dict[str, Any]:
        """As the keys of a policy's `kube_scheduler`."""
        shape = {str(used): score for used, score in self.shape.items()} if self.strategy == BY_SHAPE else None
        return vars(self) | {"shape": shape}

    def score_at(self, percent: int) -> int:
        """The shape's score, from 0 to 100. It is level beyond its ends, and a step is cut towards zero."""
        points = [(used, score * 100 // TOP_OF_SHAPE) for used, score in self.shape.items()]
        for (left, low), (right, high) in itertools.pairwise(points):
            if left < percent <= right:
                return low + int((high - low) * (percent - left) / (right - left))
        return points[0 if percent <= points[0][0] else -1][1]


def overlaid(base: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Each weight replaces only that of its name."""
    return {**base, **own} | {key: {**base.get(key, {}), **own[key]} for key in own.keys() & {"resources", "weights"}}
