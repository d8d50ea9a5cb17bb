"""kube-scheduler's scores for a node. Each plugin gives a whole number from 0 to 100, which its weight multiplies."""

import math

from lab.kernel.engine.state import Cluster
from lab.kernel.inputs import CPU, MEMORY
from lab.kernel.jit import kernel
from lab.kernel.placement.kube_state import Profile, Scored, Strategy
from lab.kernel.placement.pod_scores import TOP
from lab.kernel.placement.state import Placer


@kernel
def profile_of(placer: Placer, shape: int) -> Profile:
    return placer.kube.profiles[placer.sim.inputs.shapes[shape].kube_profile]


@kernel
def resource_score(placer: Placer, cluster: Cluster, shape: int, node: int) -> int:
    """The part of the score that does not depend on which other nodes have room."""
    profile = profile_of(placer, shape)
    fit = profile.fit_weight * fit_score(placer, profile, cluster, shape, node)
    return fit + profile.balance_weight * balance_score(placer, profile, cluster, shape, node)


@kernel
def fit_score(placer: Placer, profile: Profile, cluster: Cluster, shape: int, node: int) -> int:
    """NodeResourcesFit: the weighted mean of the resources' scores."""
    sim, kube = placer.sim, placer.kube
    request, capacity = sim.requests[shape], sim.inputs.capacity[kube.search.first_node + node]
    total = weights = 0
    for index in range(profile.first_fitted, profile.first_balanced):
        scored = kube.scored[index]
        resource = scored.resource
        if _counts(scored, request[resource], capacity[resource]):
            left = cluster.free[node][resource] - request[resource] - stand_ins(placer, cluster, shape, node, resource)
            points = _fit_of_resource(placer, profile, max(left, 0), capacity[resource])
            if points > 0 or profile.strategy != Strategy.BY_SHAPE:
                total, weights = total + points * scored.weight, weights + scored.weight
    if weights == 0:
        return 0
    return int(total / weights + (0.5 if profile.strategy == Strategy.BY_SHAPE else 0.0))


@kernel
def _counts(scored: Scored, request: int, capacity: int) -> bool:
    return capacity > 0 and (scored.is_native or request > 0)


@kernel
def stand_ins(placer: Placer, cluster: Cluster, shape: int, node: int, resource: int) -> int:
    """What counts for the containers that name no request: those of the pod, and those on the node."""
    if len(cluster.stand_ins) == 0:
        return 0
    own, others = placer.sim.inputs.shapes[shape], cluster.stand_ins[node]
    if resource == CPU:
        return own.stand_in_cpu + others.cpu
    return own.stand_in_memory + others.memory if resource == MEMORY else 0


@kernel
def _fit_of_resource(placer: Placer, profile: Profile, left: int, capacity: int) -> int:
    if profile.strategy == Strategy.LEAST_ALLOCATED:
        return _percent(left, capacity)
    used = _percent(capacity - left, capacity)
    return used if profile.strategy == Strategy.MOST_ALLOCATED else placer.kube.curves[profile.first_of_curve + used]


@kernel
def _percent(part: int, whole: int) -> int:
    """Rounded down. Up to 90 TB this is exactly the integer division, which is slower."""
    return int(100.0 * part / whole)


@kernel
def balance_score(placer: Placer, profile: Profile, cluster: Cluster, shape: int, node: int) -> int:
    """NodeResourcesBalancedAllocation."""
    if not is_balanced(placer, profile, shape):
        return 0
    balance = _balance(placer, profile, cluster, shape, node, 1)
    if not profile.scores_balance_gain:
        return balance
    return TOP // 2 + (TOP // 2 + balance - _balance(placer, profile, cluster, shape, node, 0)) // 2


@kernel
def is_balanced(placer: Placer, profile: Profile, shape: int) -> bool:
    """A pod that asks for none of the balanced resources gets no score for balance."""
    asks = False
    for index in range(profile.first_balanced, profile.end_balanced):
        asks |= placer.sim.requests[shape][placer.kube.scored[index].resource] > 0
    return asks


@kernel
def _balance(placer: Placer, profile: Profile, cluster: Cluster, shape: int, node: int, pods: int) -> int:
    """Falls with the standard deviation of the parts in use, with so many more pods. The floats' order matters."""
    sim, kube = placer.sim, placer.kube
    request, capacity = sim.requests[shape], sim.inputs.capacity[kube.search.first_node + node]
    count, total = 0, 0.0
    for index in range(profile.first_balanced, profile.end_balanced):
        resource = kube.scored[index].resource
        if _counts(kube.scored[index], request[resource], capacity[resource]):
            used = capacity[resource] - cluster.free[node][resource] + pods * request[resource]
            kube.parts[count] = part = min(used / capacity[resource], 1.0)
            count, total = count + 1, total + part
    deviation = 0.0
    if count == 2:
        deviation = abs((kube.parts[0] - kube.parts[1]) / 2)
    elif count > 2:
        mean, squares = total / count, 0.0
        for index in range(count):
            squares += (kube.parts[index] - mean) * (kube.parts[index] - mean)
        deviation = math.sqrt(squares / count)
    return int((1 - deviation) * TOP)


@kernel
def preference_score(placer: Placer, profile: Profile, cluster: Cluster, shape: int, node: int) -> int:
    """TaintToleration and NodeAffinity. Each is relative to the most that a node of the sample has."""
    inputs, search = placer.sim.inputs, placer.kube.search
    constraint, kind = placer.sim.constraints[shape], cluster.nodes[node].profile
    points = 0
    if search.most_taints > 0:
        points += profile.taints_weight * (TOP - _percent(inputs.soft_taints[constraint][kind], search.most_taints))
    if search.most_preference > 0:
        points += profile.affinity_weight * _percent(inputs.preference[constraint][kind], search.most_preference)
    return points
