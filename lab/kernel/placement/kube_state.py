"""kube-scheduler's profiles, and its scratch space."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lab.kernel.engine.state import Sim
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import Int8, Int32, KernelEnum, Record, State, Table, kernel
from lab.kernel.placement.pod_scores import PodWeights


class Strategy(KernelEnum):
    LEAST_ALLOCATED = 0
    MOST_ALLOCATED = 1
    BY_SHAPE = 2


class Profile(Record):
    """A profile of the configuration. The weights are those of the plugins."""

    strategy: int
    fit_weight: int
    balance_weight: int
    taints_weight: int
    affinity_weight: int
    first_fitted: int  # rows of `KubeScheduler.scored`
    first_balanced: int
    end_balanced: int
    first_of_curve: int  # its row of `KubeScheduler.curves`
    percentage: int
    scores_balance_gain: bool  # as from 1.36


class Scored(Record):
    resource: Int32
    weight: Int32
    is_native: bool  # it counts even for a pod that asks for none


class Search(Record):
    first_node: int  # this trace's first row of `Inputs.capacity`
    nodes: int  # that are up
    most_taints: int  # on a node of the sample
    most_preference: int
    has_bounds: bool  # `kube_bounds.py` may be used, as every node has CPU and memory


class PerUnit(Record):
    """1 over a node's capacity."""

    cpu: float
    gpu: float
    memory: float


class Formula(Record):
    """The terms of the bound on a node's score, for one shape."""

    base: float
    cpu: float  # these three multiply the parts that the pod would leave free
    gpu: float
    memory: float
    gap: float  # between those of CPU and memory
    gap_before: float  # likewise, without the pod


class Bound(Record):
    points: float
    node: int


class KubeScheduler(State):
    search: Search
    profiles: Table[Profile]  # by `Shape.kube_profile`
    pod_weights: Table[PodWeights]  # likewise
    scored: Table[Scored]
    curves: Table[Int8]  # under `Strategy.BY_SHAPE`, the score at each percentage in use
    has_preferences: Table[bool]  # by constraint: some node has soft taints for it, or is preferred
    sample: Table[int]  # by word: a bit for each node that the last search found
    parts: Table[float]  # the part in use of each resource that is balanced
    per_unit: Table[PerUnit]  # by node
    formula: Formula
    bounds: Table[Bound]  # of the nodes of the sample


@kernel
def open_kube_scheduler(kube: KubeScheduler, sim: Sim) -> None:
    search = kube.search
    search.first_node, search.has_bounds = sim.inputs.traces[sim.clock.trace].first_node, sim.cluster.head.indexed
    count_nodes(kube, sim)
    for node in range(sim.clock.nodes if search.has_bounds else 0):
        capacity, per_unit = sim.inputs.capacity[search.first_node + node], kube.per_unit[node]
        search.has_bounds &= capacity[CPU] > 0 and capacity[MEMORY] > 0
        per_unit.cpu, per_unit.memory = 1 / max(capacity[CPU], 1), 1 / max(capacity[MEMORY], 1)
        per_unit.gpu = 1 / max(capacity[GPU], 1)


@kernel
def count_nodes(kube: KubeScheduler, sim: Sim) -> None:
    """Call this whenever a node comes or goes."""
    kube.search.nodes = 0
    for node in range(sim.clock.nodes):
        kube.search.nodes += sim.cluster.nodes[node].up


@dataclass(frozen=True)
class Profiles:
    """The contents of the tables of these names. They are empty under any other placement."""

    profiles: Mapping[str, ArrayLike]
    pod_weights: Mapping[str, ArrayLike]
    scored: Mapping[str, ArrayLike]
    curves: Sequence[int]


def new_kube_scheduler(sim: Sim, given: Profiles) -> KubeScheduler:
    inputs = sim.inputs.arrays
    has_preferences = np.zeros(len(inputs["allowed"]), np.bool_)
    for grid in (inputs["soft_taints"], inputs["preference"]):
        has_preferences[: len(grid)] |= grid.any(axis=1)
    return KubeScheduler(
        **vars(given),
        has_preferences=has_preferences,
        sample=len(sim.cluster.arrays["nodes_reaching"]),
        parts=len(sim.arrays["total"]),
        per_unit=len(sim.cluster.arrays["nodes"]),
        bounds=len(sim.cluster.arrays["nodes"]),
    )
