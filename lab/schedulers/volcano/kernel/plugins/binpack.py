"""binpack: the fuller a node would be, in the weighted resources that the pod asks for, the better."""

from lab.kernel.inputs import GPU, MEMORY
from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.nodes import size_of
from lab.schedulers.volcano.kernel.state import Volcano

TOP_SCORE = 100


@kernel
def score(s: Volcano, shape: int, node: int) -> float:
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
