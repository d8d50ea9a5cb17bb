"""The placer's settings and scratch space."""

from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from lab.kernel.engine.score_cache import invalidate_all
from lab.kernel.engine.state import Sim
from lab.kernel.inputs import CPU, GPU, Change, ChangeKind
from lab.kernel.jit import NEVER, Int32, KernelEnum, Record, State, Table, kernel
from lab.kernel.placement.kube_state import (
    KubeScheduler,
    Profiles,
    count_nodes,
    new_kube_scheduler,
    open_kube_scheduler,
)
from lab.kernel.placement.pod_scores import PodScores, new_pod_scores

LEAST_CPU_SCALE, LEAST_GPU_SCALE = 128_000, 8_000
MOST_SCANS = 1024


class Rule(KernelEnum):
    FIRST_FIT = 0
    BEST_FIT = 1
    SPREAD = 2
    RANDOM = 3
    DOT_PRODUCT = 4
    GPU_PACKING = 5
    GPU_CLUSTERING = 6
    FGD = 7
    HOOKED = 8
    KUBE_SCHEDULER = 9


class Placement(Record):
    rule: int
    seed: int
    cpu_scale: int
    gpu_scale: int
    job: int  # that is being placed
    task: int
    pods_planned: int  # in the plan under way
    ignores_quotas: bool


class TargetClass(Record):
    """A kind of pod that `fgd` keeps room for."""

    cpu: int
    gpu: int
    count: int
    constraint: Int32


class Target(Record):
    """One trace's rows of `Placer.classes`."""

    first: int
    end: int
    count: int


class Scans(Record):
    """What placing a shape has cost of late, in nodes to score. See `cache_choice.py`."""

    shape: int
    nodes: int  # in its last scan
    saved: int  # by the score cache, or what that would have saved
    asked_at: int  # in changes to nodes


class Placer(State):
    sim: Sim
    placement: Placement
    kube: KubeScheduler
    pod_scores: PodScores
    targets: Table[Target]
    classes: Table[TargetClass]
    scans: Table[Scans]  # a power of 2
    parts: Table[int]  # the free part of each device of a node, as `measure_devices` left it
    charged: Table[int]  # by resource
    ceiling: Table[int]  # by resource: a scheduler's own limit on the queue of the job that it is placing


@kernel
def open_placer(placer: Placer) -> None:
    head, rule = placer.sim.cluster.head, placer.placement.rule
    # A hook's score may depend on the job and the time.
    head.has_score_cache = head.indexed and rule != Rule.FIRST_FIT and rule != Rule.RANDOM and rule != Rule.HOOKED
    placer.placement.cpu_scale, placer.placement.gpu_scale = LEAST_CPU_SCALE, LEAST_GPU_SCALE
    for node in range(placer.sim.clock.nodes):
        if placer.sim.cluster.nodes[node].up:
            _scale_to(placer, node)
    if rule == Rule.KUBE_SCHEDULER:
        open_kube_scheduler(placer.kube, placer.sim)


@kernel
def rescale(placer: Placer, change: Change) -> None:
    """Follows a change. Call this after `apply_change`."""
    if placer.placement.rule == Rule.KUBE_SCHEDULER:
        if change.kind == ChangeKind.ADD_NODE or change.kind == ChangeKind.REMOVE_NODE:
            count_nodes(placer.kube, placer.sim)
    elif change.kind == ChangeKind.ADD_NODE:
        _scale_to(placer, change.target)
        invalidate_all(placer.sim.score_cache, placer.sim.clock.nodes)


@kernel
def _scale_to(placer: Placer, node: int) -> None:
    """Scores are relative to the largest node seen so far. This node has just come up, so all of it is free."""
    free = placer.sim.cluster.free[node]
    placer.placement.cpu_scale = max(placer.placement.cpu_scale, free[CPU])
    placer.placement.gpu_scale = max(placer.placement.gpu_scale, free[GPU])


@dataclass(frozen=True)
class PlacementChoice:
    rule: Rule
    seed: int
    targets: Mapping[str, ArrayLike]  # these two are empty but for fgd
    classes: Mapping[str, ArrayLike]
    kube_profiles: Profiles


def new_placer(sim: Sim, choice: PlacementChoice) -> Placer:
    return Placer(
        sim=sim,
        placement={"rule": choice.rule, "seed": choice.seed},
        kube=new_kube_scheduler(sim, choice.kube_profiles),
        pod_scores=new_pod_scores(sim),
        targets=choice.targets,
        classes=choice.classes,
        scans=min(1 << len(sim.inputs.arrays["requests"]).bit_length(), MOST_SCANS),
        parts=int(sim.inputs.arrays["nodes"]["devices"].max(initial=0)),
        charged=len(sim.arrays["total"]),
        ceiling=[NEVER] * len(sim.arrays["total"]),
    )
