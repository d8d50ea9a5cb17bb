"""The plugins that filter and score nodes.

- predicates: selectors, taints, and a node's limit on pods. The actions test for room themselves.
- nodeorder: Kubernetes' scores for the least requested, the most requested and the best balanced node.
- binpack: the fuller a node would be, in the weighted resources that the pod asks for, the better.
"""

import math

from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.plugins.soft_scores import TOP_SCORE
from lab.schedulers.volcano.kernel.session.nodes import non_zero, size_of
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def matches_selectors(s: Volcano, shape: int, node: int) -> bool:
    """Its selector, affinity and tolerations, as far as the plugin's arguments leave those filters on."""
    inputs, arguments, profile = s.sim.inputs, s.conf.arguments, s.sim.cluster.nodes[node].profile
    if arguments.heeds_as_usual or len(inputs.obstacles) == 0:
        return not arguments.selectors or inputs.allowed[s.sim.constraints[shape]][profile]
    return inputs.obstacles[s.sim.constraints[shape]][profile] & arguments.heeded == 0


@kernel
def is_under_pod_limit(s: Volcano, shape: int, node: int) -> bool:
    pods = s.pod_limit[0]
    return (s.nodes[node].pods + 1) * s.sim.requests[shape][pods] <= size_of(s, node)[pods] or (
        s.switches.awaits_victims and s.switches.pods_scalar and not s.is_best_effort[shape]
    )


@kernel
def nodeorder_score(s: Volcano, shape: int, node: int) -> float:
    request, size, counted, weights = s.sim.requests[shape], size_of(s, node), s.nodes[node], s.conf.arguments
    cpu, memory = counted.non_zero_cpu + non_zero(request, CPU), counted.non_zero_memory + non_zero(request, MEMORY)
    top = 10 if s.switches.scores == Is.TEN else 100
    halves = int(size[CPU] > 0 and size[MEMORY] > 0)
    least = (_part(size[CPU] - cpu, size[CPU], top) + _part(size[MEMORY] - memory, size[MEMORY], top)) >> halves
    total = weights.least_weight * least
    if weights.most_weight != 0 and s.switches.scores != Is.TEN:
        total += weights.most_weight * ((_part(cpu, size[CPU], top) + _part(memory, size[MEMORY], top)) >> halves)
    if s.switches.balanced_empty == Is.ZERO and request[CPU] == request[MEMORY] == request[GPU] == 0:
        return float(total)
    if s.switches.scores == Is.STD:
        return float(total + weights.balanced_weight * int((1 - _deviation(s, shape, node)) * top))
    of_cpu, of_memory = _fraction(cpu, size[CPU]), _fraction(memory, size[MEMORY])
    is_full = s.switches.scores == Is.TEN and max(of_cpu, of_memory) >= 1
    return float(total + (0 if is_full else weights.balanced_weight * int((1 - abs(of_cpu - of_memory)) * top)))


@kernel
def _part(amount: int, size: int, top: int) -> int:
    return min(amount, size) * top // size if amount > 0 and size > 0 else 0


@kernel
def _fraction(amount: int, size: int) -> float:
    return min(float(amount) / float(size), 1.0) if size > 0 else 1.0


@kernel
def _deviation(s: Volcano, shape: int, node: int) -> float:
    request, size, counted = s.sim.requests[shape], size_of(s, node), s.nodes[node]
    cpu = _fraction(counted.cpu + request[CPU], size[CPU])
    memory = _fraction(counted.memory + request[MEMORY], size[MEMORY])
    gpu = _fraction(counted.gpu + request[GPU], size[GPU])
    has_cpu, has_memory, has_gpu = size[CPU] > 0, size[MEMORY] > 0, size[GPU] > 0 and request[GPU] > 0
    if has_cpu and has_memory and has_gpu:
        mean = (cpu + memory + gpu) / 3
        return math.sqrt(
            ((cpu - mean) * (cpu - mean) + (memory - mean) * (memory - mean) + (gpu - mean) * (gpu - mean)) / 3
        )
    if has_cpu and has_memory:
        return abs(cpu - memory) / 2
    return abs((cpu if has_cpu else memory) - gpu) / 2 if has_gpu and (has_cpu or has_memory) else 0.0


@kernel
def binpack_score(s: Volcano, shape: int, node: int) -> float:
    request, size, idle = s.sim.requests[shape], size_of(s, node), s.sim.cluster.free[node]
    total, weights = 0.0, 0
    for place in range(len(request)):
        resource = MEMORY if place == GPU else GPU if place == MEMORY else place  # upstream adds in this order
        weight = s.conf.binpack_weights[resource]
        if request[resource] > 0 and weight > 0:
            weights += weight
            used = size[resource] - idle[resource] + request[resource]
            if used <= size[resource]:
                total += float(used) * weight / size[resource]
            elif size[resource] > 0 and s.switches.binpack == Is.ZERO:
                return 0.0
    top = TOP_SCORE // 10 if s.switches.scores == Is.TEN else TOP_SCORE
    return total / weights * (top * s.conf.arguments.binpack_weight) if weights > 0 else 0.0
