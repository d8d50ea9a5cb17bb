"""Bounds a node's score in a few operations. Its record is `ScoreBounds`.

Before rounding down, nodeorder and binpack are linear in the parts of a node's CPU, memory and GPUs that would be used,
less a multiple of the deviation of those parts. That bounds the score of a node with room and no pod in transition.
"""

import math

from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is, Plugin
from lab.schedulers.volcano.kernel.state import Volcano

TOP = 100.0
MARGIN = 1e-9  # of the highest score, for errors of rounding


@kernel
def open_nodes(s: Volcano) -> None:
    first = s.sim.inputs.traces[s.sim.clock.trace].first_node
    for node in range(s.sim.clock.nodes if s.sim.cluster.head.indexed else 0):
        parts, size = s.score_bounds.parts[node], s.sim.inputs.capacity[first + node]
        parts.per_cpu, parts.per_memory = 1 / max(size[CPU], 1), 1 / max(size[MEMORY], 1)
        parts.per_gpu = 1 / max(size[GPU], 1)


@kernel
def measure_node(s: Volcano, node: int) -> None:
    parts, counted = s.score_bounds.parts[node], s.nodes[node]
    parts.cpu, parts.memory = counted.cpu * parts.per_cpu, counted.memory * parts.per_memory
    parts.gpu = counted.gpu * parts.per_gpu


@kernel
def prepare_bound(s: Volcano, shape: int) -> bool:
    """Readies `most_score` for a shape. Returns False if its scores have no such bound."""
    bound, request, own = s.score_bounds.bound, s.sim.requests[shape], s.shapes[shape]
    applies = bound.applies and s.sim.cluster.head.indexed and not (own.has_soft_taints or own.has_preference)
    if not applies or request[CPU] == 0 or request[MEMORY] == 0:
        return False
    bound.cpu, bound.memory, bound.gpu = float(request[CPU]), float(request[MEMORY]), float(request[GPU])
    bound.base = bound.for_cpu = bound.for_memory = bound.for_gpu = 0.0
    chain, index, balance, weights = s.conf.chains[ExtensionPoint.NODE_ORDER], 0, 0.0, s.conf.arguments
    while chain[index] != Plugin.END:
        if chain[index] == Plugin.NODEORDER:
            balance += TOP * weights.balanced_weight
            bound.base += TOP * (weights.least_weight + weights.balanced_weight)
            bound.for_cpu += TOP / 2 * (weights.most_weight - weights.least_weight)
            bound.for_memory += TOP / 2 * (weights.most_weight - weights.least_weight)
        elif chain[index] == Plugin.BINPACK:
            _add_binpack(s, shape)
        index += 1
    bound.base += MARGIN * (bound.base + abs(bound.for_cpu) + abs(bound.for_memory) + bound.for_gpu)
    has_three = s.switches.scores == Is.STD and request[GPU] > 0
    bound.for_skew = balance * balance * (1 / 9 if has_three else 1 / 4 if s.switches.scores == Is.STD else 1.0)
    bound.for_gpu_skew = bound.for_skew if has_three else 0.0
    return True


@kernel
def _add_binpack(s: Volcano, shape: int) -> None:
    """Any further resource counts as full."""
    bound, request, weights, total = s.score_bounds.bound, s.sim.requests[shape], s.conf.binpack_weights, 0
    for resource in range(len(request)):
        total += weights[resource] * (request[resource] > 0)
    scale, gpu = TOP * s.conf.arguments.binpack_weight / max(total, 1), weights[GPU] * (request[GPU] > 0)
    bound.for_cpu += scale * weights[CPU]
    bound.for_memory += scale * weights[MEMORY]
    bound.for_gpu += scale * gpu
    bound.base += scale * (total - weights[CPU] - weights[MEMORY] - gpu)


@kernel
def most_score(s: Volcano, node: int) -> float:
    bound, parts = s.score_bounds.bound, s.score_bounds.parts[node]
    cpu, memory = parts.cpu + bound.cpu * parts.per_cpu, parts.memory + bound.memory * parts.per_memory
    gpu = parts.gpu + bound.gpu * parts.per_gpu
    linear = bound.base + bound.for_cpu * cpu + bound.for_memory * memory + bound.for_gpu * gpu
    gpu_skew = (cpu - gpu) * (cpu - gpu) + (memory - gpu) * (memory - gpu)
    return linear - math.sqrt(bound.for_skew * (cpu - memory) * (cpu - memory) + bound.for_gpu_skew * gpu_skew)
