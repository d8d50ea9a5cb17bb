"""Finds the best node for a pod, and counts the pods that fit.

Fast paths: only the *candidates* are looked at, which are the nodes that have room by the engine's index, and those
with pods in transition. A shape that is asked for often enough uses the engine's cache of scores instead.
"""

import math

from lab.kernel.engine.affinity import has_links
from lab.kernel.engine.node_index import WORD, fits_in_word
from lab.kernel.engine.score_cache import UNFIT, Rank, refresh_cost, top_node, top_node_by_scan
from lab.kernel.jit import NONE, KernelEnum, kernel, lowest_bit
from lab.kernel.placement.pod_scores import compare_node, heeds_pods, score_by_pods
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.indexes import score_bounds
from lab.schedulers.volcano.kernel.plugins.soft_scores import preference_for, soft_taints_on
from lab.schedulers.volcano.kernel.session.nodes import fits_idle
from lab.schedulers.volcano.kernel.state import Pod, Volcano

BOUNDS_A_SCORE = 8  # so many cost as much


class Grade(KernelEnum):
    FEASIBLE = UNFIT + 1
    IDLE = UNFIT + 2


@kernel
def best_node_for(s: Volcano, pod: Pod) -> int:
    """As `best_node`, among the nodes that the pod's affinity and host ports leave it."""
    task = s.roles[pod.role].task
    s.sim.clock.affine_task = task if has_links(s.sim, task) else NONE
    node = best_node(s, pod.shape)
    if node != NONE and heeds_pods(s.sim, task):
        node = _best_among_pods(s, task, pod.shape, _grade(s, pod.shape, node))
    s.sim.clock.affine_task = NONE
    return node


@kernel
def _best_among_pods(s: Volcano, task: int, shape: int, grade: int) -> int:
    """Compares the nodes of the best grade again, with the scores that depend on where other pods are."""
    scores = s.placer.pod_scores
    for node in range(s.sim.clock.nodes):
        if _grade(s, shape, node) == grade:
            compare_node(scores, node)
    score_by_pods(scores, s.sim, s.tally, task, s.conf.pod_weights)
    best, scores.head.nodes = top_node_by_scan(s.sim.score_cache, shape, s, _rate_node), 0
    return best


@kernel
def best_node(s: Volcano, shape: int) -> int:
    """The feasible node with the best score, the first of equals, or NONE."""
    node = _top_node(s, shape)
    if node != NONE and tiers.is_scaled(s, shape) and _rescale(s, shape, _grade(s, shape, node)):
        return _top_node(s, shape)
    return node


@kernel
def _rescale(s: Volcano, shape: int, grade: int) -> bool:
    """Scales the scores to the nodes of this grade. Returns whether that changed them."""
    taints, preference = 0, 0
    for node in range(s.sim.clock.nodes):
        own_taints, own_preference = soft_taints_on(s, shape, node), preference_for(s, shape, node)
        if (own_taints > taints or own_preference > preference) and _grade(s, shape, node) == grade:
            taints, preference = max(taints, own_taints), max(preference, own_preference)
    return tiers.set_scale(s, shape, taints, preference)


@kernel
def _top_node(s: Volcano, shape: int) -> int:
    """A shape takes the cache once the cache would have saved it as much as a refresh costs."""
    cache, use = s.sim.score_cache, s.shapes[shape]
    if s.sim.clock.nodes < s.cycle.tournament_from or s.sim.clock.affine_task != NONE:
        return top_node_by_scan(cache, shape, s, _rate_node)
    upkeep, use.asked_at = min(2 * (cache.head.changes - use.asked_at), s.sim.clock.nodes), cache.head.changes
    use.saving = max(use.saving + use.scan_cost - upkeep, 0)
    if use.saving + use.scan_cost < refresh_cost(cache, shape):
        return _top_candidate(s, shape)
    use.saving, use.scan_cost = 0, max(use.scan_cost - 1, 0)  # so that it is measured again some time
    return top_node(cache, shape, s, _rate_node)


@kernel
def _top_candidate(s: Volcano, shape: int) -> int:
    """The node with the highest bound is scored first, since its score rules out most others."""
    best, bounded = s.score_bounds.best, s.score_bounds.nodes
    best.node, best.grade, best.to_beat, best.empty_node, best.scored = NONE, UNFIT, -math.inf, NONE, 0
    count, highest = _bound_candidates(s, shape)
    if count > 0:
        _compare(s, shape, bounded[highest].node, True)
    for index in range(count):
        node = bounded[index].node
        if bounded[index].score >= best.to_beat and index != highest and not _is_like_an_earlier(s, node):
            _compare(s, shape, node, True)
    s.shapes[shape].scan_cost = best.scored + count // BOUNDS_A_SCORE
    return best.node


@kernel
def _bound_candidates(s: Volcano, shape: int) -> tuple[int, int]:
    """Compares the candidates that have no bound, and lists the others. Returns their number, and the highest."""
    bounded, is_bounded = s.score_bounds.nodes, score_bounds.prepare_bound(s, shape)
    count, highest, most = 0, 0, -math.inf
    for word in range(_words(s)):
        bits = _candidates(s, shape, word)
        unbounded = bits & s.nodes_in_transition[word] if is_bounded else bits
        bits ^= unbounded
        while unbounded != 0:
            _compare(s, shape, word * WORD + lowest_bit(unbounded), False)
            unbounded &= unbounded - 1
        while bits != 0:
            node = word * WORD + lowest_bit(bits)
            score = score_bounds.most_score(s, node)
            bounded[count].node, bounded[count].score = node, score
            highest, most = count if score > most else highest, score if score > most else most
            bits, count = bits & (bits - 1), count + 1
    return count, highest


@kernel
def _compare(s: Volcano, shape: int, node: int, is_bounded: bool) -> None:
    best, grade = s.score_bounds.best, _grade(s, shape, node)
    best.scored += 1
    if grade != UNFIT and grade >= best.grade:
        score = _score(s, shape, node)
        if grade > best.grade or score > best.score or (score == best.score and node < best.node):
            best.node, best.grade, best.score = node, grade, score
            best.to_beat = score if grade == Grade.IDLE else -math.inf
        if is_bounded and s.nodes[node].pods == 0:
            best.empty_node = node


@kernel
def _is_like_an_earlier(s: Volcano, node: int) -> bool:
    """Empty nodes of one size have one score."""
    earlier = s.score_bounds.best.empty_node
    if not 0 <= earlier < node or s.nodes[node].pods > 0:
        return False
    is_alike = True
    for resource in range(len(s.units)):
        is_alike &= s.sim.cluster.free[node][resource] == s.sim.cluster.free[earlier][resource]
    return is_alike


@kernel
def _words(s: Volcano) -> int:
    return (s.sim.clock.nodes + WORD - 1) // WORD


@kernel
def _candidates(s: Volcano, shape: int, word: int) -> int:
    sim = s.sim
    if not sim.cluster.head.indexed or s.is_best_effort[shape]:
        return (1 << min(sim.clock.nodes - word * WORD, WORD)) - 1
    return fits_in_word(sim, sim.cluster, shape, word) | s.nodes_in_transition[word]


@kernel
def has_node(s: Volcano, shape: int) -> bool:
    """For a shape that asks for something."""
    return most_pods(s, shape, 1) > 0


@kernel
def most_pods(s: Volcano, shape: int, enough: int) -> int:
    """No more pods of the shape fit the cluster, and one does unless this is 0. It stops counting at `enough`."""
    pods = 0
    for word in range(_words(s)):
        bits = _candidates(s, shape, word)
        while bits != 0:
            pods += most_pods_on(s, shape, word * WORD + lowest_bit(bits), enough - pods)
            if pods == enough:
                return pods
            bits &= bits - 1
    return pods


@kernel
def most_pods_on(s: Volcano, shape: int, node: int, enough: int) -> int:
    """As `most_pods`, for one node."""
    if not tiers.is_feasible(s, shape, node):
        return 0
    request, pods = s.sim.requests[shape], enough
    for resource in range(len(request) if enough > 1 else 0):
        room = s.sim.cluster.free[node][resource] + s.future_gain[node][resource] + s.slack[resource] - 1
        if request[resource] > 0 and pods * request[resource] > room:
            pods = max(room // request[resource], 1)
    return pods


@kernel
def _grade(s: Volcano, shape: int, node: int) -> int:
    if s.is_best_effort[shape]:
        return Grade.IDLE if tiers.passes_predicates(s, shape, node, True) else UNFIT
    if not tiers.is_feasible(s, shape, node):
        return UNFIT
    is_idle = not s.switches.idle_first or s.nodes[node].in_transition == 0 or fits_idle(s, shape, node)
    return Grade.IDLE if is_idle else Grade.FEASIBLE


@kernel
def _score(s: Volcano, shape: int, node: int) -> float:
    return 0.0 if s.is_best_effort[shape] and s.switches.backfill == Is.FIRST else tiers.node_score(s, shape, node)


@kernel
def _rate_node(s: Volcano, shape: int, node: int, rank: Rank) -> None:
    rank.node, rank.grade = node, _grade(s, shape, node)
    rank.score = 0.0 if rank.grade == UNFIT else _score(s, shape, node)
