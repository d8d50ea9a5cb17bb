"""Fast path: finds the best node of kube-scheduler's sample, and scores only the nodes that may win.

But for its rounding down, the score for fit is linear in the parts of a node that the pod would leave free, and that
for balance falls with the gap between those of CPU and memory. So a few multiplications give each node an upper bound.
"""

import math

from lab.kernel.engine.node_index import WORD, count_words
from lab.kernel.engine.state import Cluster
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import NONE, Table, kernel, lowest_bit
from lab.kernel.placement.kube_scores import is_balanced, preference_score, profile_of, resource_score, stand_ins
from lab.kernel.placement.kube_state import Formula, Profile, Strategy
from lab.kernel.placement.pod_scores import TOP
from lab.kernel.placement.state import Placer

SLACK = 1e-7  # for each unit of a plugin's weight; far above the error of the floats


@kernel
def make_formula(placer: Placer, shape: int) -> bool:
    """Prepares the bound for a shape. Returns False if its profile has none."""
    profile, formula = profile_of(placer, shape), placer.kube.formula
    formula.base = SLACK * (profile.fit_weight + profile.balance_weight)
    formula.cpu = formula.gpu = formula.memory = formula.gap = formula.gap_before = 0.0
    if is_balanced(placer, profile, shape):
        _add_balance(placer, profile, placer.sim.requests[shape], formula)
    return placer.kube.search.has_bounds and _add_fit(placer, profile, placer.sim.requests[shape], formula)


@kernel
def _add_fit(placer: Placer, profile: Profile, request: Table[int], formula: Formula) -> bool:
    for index in range(profile.first_fitted, profile.first_balanced):
        scored = placer.kube.scored[index]
        if scored.resource == CPU:
            formula.cpu += scored.weight
        elif scored.resource == MEMORY:
            formula.memory += scored.weight
        elif scored.resource == GPU and request[GPU] > 0:
            formula.gpu += scored.weight
        elif scored.is_native or request[scored.resource] > 0:
            return False
    scale = TOP * profile.fit_weight / max(formula.cpu + formula.gpu + formula.memory, 1.0)
    if profile.strategy == Strategy.MOST_ALLOCATED:
        formula.base, scale = formula.base + TOP * profile.fit_weight, -scale
    formula.cpu, formula.gpu, formula.memory = scale * formula.cpu, scale * formula.gpu, scale * formula.memory
    return profile.strategy != Strategy.BY_SHAPE


@kernel
def _add_balance(placer: Placer, profile: Profile, request: Table[int], formula: Formula) -> None:
    """The standard deviation of n numbers is at least the gap between any two, over the root of 2n."""
    count, of_gap, top = 0, 0, float(TOP * profile.balance_weight)
    for index in range(profile.first_balanced, profile.end_balanced):
        scored = placer.kube.scored[index]
        count += scored.is_native or request[scored.resource] > 0
        of_gap += scored.resource == CPU or scored.resource == MEMORY
    if profile.scores_balance_gain and count == 2 and of_gap == 2:
        formula.base += 0.75 * top + 0.5 * profile.balance_weight  # the balance before may be rounded down by 1
        formula.gap = formula.gap_before = top / 4
    else:
        formula.base += top
        if of_gap == 2 and not profile.scores_balance_gain:
            formula.gap = top / math.sqrt(2.0 * count)


@kernel
def best_by_bounds(placer: Placer, cluster: Cluster, shape: int, found: int) -> int:
    """Gives the answer of `best_of_sample`. Call `make_formula` first."""
    bounds, highest = placer.kube.bounds, _bound_sample(placer, cluster, shape)
    best, best_bound = bounds[highest].node, bounds[highest].points
    best_score = _score(placer, cluster, shape, best)
    for index in range(found):
        bound, node = bounds[index].points, bounds[index].node
        if bound < best_score or index == highest:
            continue
        if node > best and (
            bound < best_score + 1 or (bound == best_bound and _are_alike(placer, cluster, node, best))
        ):
            continue
        points = _score(placer, cluster, shape, node)
        if points > best_score or (points == best_score and node < best):
            best, best_score, best_bound = node, points, bound
    return best


@kernel
def _score(placer: Placer, cluster: Cluster, shape: int, node: int) -> int:
    preference = preference_score(placer, profile_of(placer, shape), cluster, shape, node)
    return resource_score(placer, cluster, shape, node) + preference


@kernel
def _bound_sample(placer: Placer, cluster: Cluster, shape: int) -> int:
    """Lists the nodes of the sample with their bounds, and returns the row of the highest."""
    kube, count, highest, most = placer.kube, 0, NONE, -math.inf
    for word in range(count_words(placer.sim)):
        bits = kube.sample[word]
        while bits != 0:
            node = word * WORD + lowest_bit(bits)
            points = _bound(placer, cluster, shape, node)
            kube.bounds[count].node, kube.bounds[count].points = node, points
            highest, most = count if points > most else highest, max(points, most)
            count, bits = count + 1, bits & (bits - 1)
    return highest


@kernel
def _bound(placer: Placer, cluster: Cluster, shape: int, node: int) -> float:
    formula, search, per_unit = placer.kube.formula, placer.kube.search, placer.kube.per_unit[node]
    request, free = placer.sim.requests[shape], cluster.free[node]
    cpu, memory = max(free[CPU] - request[CPU], 0), max(free[MEMORY] - request[MEMORY], 0)
    points = formula.base - formula.gap * abs(cpu * per_unit.cpu - memory * per_unit.memory)
    if formula.gap_before > 0:
        points += formula.gap_before * abs(max(free[CPU], 0) * per_unit.cpu - max(free[MEMORY], 0) * per_unit.memory)
    if formula.gpu != 0:
        points += formula.gpu * ((free[GPU] - request[GPU]) * per_unit.gpu)
    if search.most_taints > 0 or search.most_preference > 0:
        points += preference_score(placer, profile_of(placer, shape), cluster, shape, node)
    if len(cluster.stand_ins) > 0:
        cpu = max(cpu - stand_ins(placer, cluster, shape, node, CPU), 0)
        memory = max(memory - stand_ins(placer, cluster, shape, node, MEMORY), 0)
    return points + formula.cpu * (cpu * per_unit.cpu) + formula.memory * (memory * per_unit.memory)


@kernel
def _are_alike(placer: Placer, cluster: Cluster, one: int, other: int) -> bool:
    """Whether two nodes get the same score for any pod, as the idle nodes of a pool do."""
    capacity, first = placer.sim.inputs.capacity, placer.kube.search.first_node
    are_alike = cluster.nodes[one].profile == cluster.nodes[other].profile or not (
        placer.kube.search.most_taints > 0 or placer.kube.search.most_preference > 0
    )
    for resource in range(len(placer.sim.total)):
        are_alike &= cluster.free[one][resource] == cluster.free[other][resource]
        are_alike &= capacity[first + one][resource] == capacity[first + other][resource]
    if len(cluster.stand_ins) > 0:
        are_alike &= cluster.stand_ins[one].cpu == cluster.stand_ins[other].cpu
        are_alike &= cluster.stand_ins[one].memory == cluster.stand_ins[other].memory
    return are_alike
