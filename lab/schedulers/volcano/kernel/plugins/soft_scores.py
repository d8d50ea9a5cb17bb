"""nodeorder's scores for soft taints and preferred node affinity.

Each is relative to the highest figure among the nodes that are being compared, which `Shape` holds.
"""

from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.state import Volcano

TOP_SCORE = 100


@kernel
def soft_taints_on(s: Volcano, shape: int, node: int) -> int:
    if not s.shapes[shape].has_soft_taints:
        return 0
    return s.sim.inputs.soft_taints[s.sim.constraints[shape]][s.sim.cluster.nodes[node].profile]


@kernel
def preference_for(s: Volcano, shape: int, node: int) -> int:
    if not s.shapes[shape].has_preference:
        return 0
    return s.sim.inputs.preference[s.sim.constraints[shape]][s.sim.cluster.nodes[node].profile]


@kernel
def soft_score(s: Volcano, shape: int, node: int) -> float:
    scale, weights, preference = s.shapes[shape], s.conf.arguments, preference_for(s, shape, node)
    if weights.scales_preference:
        preference = TOP_SCORE * preference // max(scale.most_preference, 1)
    taints = TOP_SCORE - TOP_SCORE * soft_taints_on(s, shape, node) // max(scale.most_taints, 1)
    return float(weights.preference_weight * preference + weights.taint_weight * taints)
