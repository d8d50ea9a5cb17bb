"""Kubernetes' scores for the pods around a node: InterPodAffinity and PodTopologySpread.

Both are relative to the nodes that are being compared, so `score_by_pods` scores all those at once.
"""

import math

from lab.kernel.containers.tally import Tally, pods_in
from lab.kernel.engine.affinity import domain_of
from lab.kernel.engine.state import Sim
from lab.kernel.jit import NEVER, NONE, Int32, Record, State, Table, kernel
from lab.kernel.links import Link, Relation

TOP = 100
IGNORED = -1.0  # the crowding of a node that lacks the key of some constraint


class PodWeights(Record):
    affinity: int
    required_affinity: int  # with which a running pod's required term draws the pods that meet it
    top_affinity: int  # the best node's score
    affinity_from_zero: bool  # the range of the scores includes 0, as it did up to Kubernetes 1.19
    spread: int
    spreads_by_default: bool


class Comparison(Record):
    nodes: int  # how many are being compared. It is 0 whenever no pod is being placed by these scores
    surveys: int


class Compared(Record):
    node: Int32
    affinity: int
    crowding: float


class PodScores(State):
    head: Comparison
    compared: Table[Compared]
    points: Table[int]  # by node
    surveyed: Table[int]  # by domain: the last survey that found it


def new_pod_scores(sim: Sim) -> PodScores:
    nodes = len(sim.cluster.arrays["nodes"]) if len(sim.inputs.arrays["links"]) else 0
    return PodScores(compared=nodes, points=nodes, surveyed=nodes)


@kernel
def heeds_pods(sim: Sim, task: int) -> bool:
    return len(sim.inputs.links) > 0 and sim.inputs.link_spans[task].has_scores


@kernel
def compare_node(scores: PodScores, node: int) -> None:
    entry = scores.compared[scores.head.nodes]
    entry.node, entry.affinity, entry.crowding, scores.points[node] = node, 0, 0.0, 0
    scores.head.nodes += 1


@kernel
def pod_points(scores: PodScores, node: int) -> int:
    return scores.points[node] if scores.head.nodes > 0 else 0


@kernel
def score_by_pods(scores: PodScores, sim: Sim, tally: Tally, task: int, weights: PodWeights) -> None:
    """Works out the `pod_points` of the nodes that were given to `compare_node`."""
    span = sim.inputs.link_spans[task]
    for index in range(span.first, span.end):
        link = sim.inputs.links[index]
        if link.relation == Relation.PREFERS:
            _add_affinity(scores, sim, tally, link, link.weight)
        elif link.relation == Relation.IS_NEEDED:
            _add_affinity(scores, sim, tally, link, link.weight * weights.required_affinity)
        elif link.relation == Relation.SPREADS:
            _ignore_nodes_without(scores, sim, link.key)
    for index in range(span.first, span.end):
        link = sim.inputs.links[index]
        if link.relation == Relation.SPREADS or (
            link.relation == Relation.SPREADS_BY_DEFAULT and weights.spreads_by_default
        ):
            _add_crowding(scores, sim, tally, link)
    _scale_affinity(scores, weights)
    _scale_crowding(scores, weights.spread)


@kernel
def _add_affinity(scores: PodScores, sim: Sim, tally: Tally, link: Link, weight: int) -> None:
    for index in range(scores.head.nodes):
        entry = scores.compared[index]
        domain = domain_of(sim, link.key, entry.node)
        if domain != NONE:
            entry.affinity += weight * pods_in(tally, link.group, domain)


@kernel
def _ignore_nodes_without(scores: PodScores, sim: Sim, key: int) -> None:
    for index in range(scores.head.nodes):
        if domain_of(sim, key, scores.compared[index].node) == NONE:
            scores.compared[index].crowding = IGNORED


@kernel
def _add_crowding(scores: PodScores, sim: Sim, tally: Tally, link: Link) -> None:
    """A pod weighs more if there are more domains to choose from. The link's weight is the `maxSkew`."""
    weight = math.log(_count_domains(scores, sim, link.key) + 2)
    for index in range(scores.head.nodes):
        entry = scores.compared[index]
        domain = domain_of(sim, link.key, entry.node)
        if domain != NONE and entry.crowding != IGNORED:
            entry.crowding += pods_in(tally, link.group, domain) * weight + (link.weight - 1)


@kernel
def _count_domains(scores: PodScores, sim: Sim, key: int) -> int:
    """The nodes that lack the key count as one more."""
    scores.head.surveys += 1
    domains, is_lacking = 0, False
    for index in range(scores.head.nodes):
        if scores.compared[index].crowding != IGNORED:
            domain = domain_of(sim, key, scores.compared[index].node)
            is_lacking |= domain == NONE
            if domain != NONE and scores.surveyed[domain] != scores.head.surveys:
                scores.surveyed[domain], domains = scores.head.surveys, domains + 1
    return domains + is_lacking


@kernel
def _scale_affinity(scores: PodScores, weights: PodWeights) -> None:
    least, most = (0, 0) if weights.affinity_from_zero else (NEVER, -NEVER)
    for index in range(scores.head.nodes):
        least, most = min(least, scores.compared[index].affinity), max(most, scores.compared[index].affinity)
    for index in range(scores.head.nodes if most > least else 0):
        entry = scores.compared[index]
        score = int(weights.top_affinity * ((entry.affinity - least) / (most - least)))
        scores.points[entry.node] += weights.affinity * score


@kernel
def _scale_crowding(scores: PodScores, weight: int) -> None:
    least, most = NEVER, 0
    for index in range(scores.head.nodes):
        if scores.compared[index].crowding != IGNORED:
            crowding = int(scores.compared[index].crowding + 0.5)
            least, most = min(least, crowding), max(most, crowding)
    for index in range(scores.head.nodes):
        entry = scores.compared[index]
        if entry.crowding != IGNORED:
            score = TOP * (most + least - int(entry.crowding + 0.5)) // most if most > 0 else TOP
            scores.points[entry.node] += weight * score
