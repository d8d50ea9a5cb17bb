"""The placement's settings and scratch space."""

from lab.kernel.engine.state import Sim
from lab.kernel.inputs import CPU, GPU
from lab.kernel.jit import Code, Int32, Record, State, Table, kernel

LEAST_CPU_SCALE, LEAST_GPU_SCALE = 128_000, 8_000


class Rule(Code):
    FIRST_FIT = 0
    BEST_FIT = 1
    SPREAD = 2
    RANDOM = 3
    DOT_PRODUCT = 4
    GPU_PACKING = 5
    GPU_CLUSTERING = 6
    FGD = 7


class Placement(Record):
    rule: int
    seed: int
    cpu_scale: int
    gpu_scale: int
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


class Placer(State):
    sim: Sim
    placement: Placement
    targets: Table[Target]
    classes: Table[TargetClass]
    parts: Table[int]  # the free part of each device of the node under study
    charged: Table[int]  # by resource
    ceiling: Table[int]  # by resource: a scheduler's own limit on the queue of the job that it is placing


@kernel
def open_placer(placer: Placer) -> None:
    placer.placement.cpu_scale, placer.placement.gpu_scale = LEAST_CPU_SCALE, LEAST_GPU_SCALE
    for node in range(placer.sim.clock.nodes):
        if placer.sim.cluster.nodes[node].up:
            scale_to(placer, node)


@kernel
def scale_to(placer: Placer, node: int) -> None:
    """Scores are relative to the largest node seen so far. This one has just come up, and is empty."""
    free = placer.sim.cluster.free[node]
    placer.placement.cpu_scale = max(placer.placement.cpu_scale, free[CPU])
    placer.placement.gpu_scale = max(placer.placement.gpu_scale, free[GPU])
