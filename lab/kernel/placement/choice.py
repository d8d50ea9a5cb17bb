"""Chooses among the nodes on which a pod fits."""

from lab.kernel.engine.node_index import count_fits, next_fit, nth_fit, pod_fits
from lab.kernel.engine.score_cache import UNFIT, Rank, arrears, winner
from lab.kernel.engine.state import Cluster
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.chance import FOR_NODE, draw
from lab.kernel.placement.scores import score
from lab.kernel.placement.state import Placer, Rule

DOUBT = 64  # with each use of a board, the last scan is believed to have cost one part in so many less


@kernel
def choose_node(placer: Placer, cluster: Cluster, shape: int, first: int) -> int:
    """The highest score, and the first node among equals. `first` is the first that fits.

    A scan rates the nodes that fit, and a board those that have changed. A shape takes to its board once its scans
    have cost as much as the board would.
    """
    sim, scans = placer.sim, placer.scans[shape]
    if placer.placement.rule == Rule.RANDOM:
        return nth_fit(sim, cluster, shape, draw(placer, cluster, FOR_NODE, count_fits(sim, cluster, shape)))
    may_use_board = cluster.head.is_followed and not sim.clock.bars_any
    if may_use_board and scans.spent + scans.last >= arrears(sim.tournament, shape):
        scans.spent, scans.last = 0, scans.last - scans.last // DOUBT - (scans.last > 0)
        return winner(sim.tournament, shape, placer, _rate)
    best, best_score, node, scans.last = first, -NEVER, first, 0
    while node != NONE:
        points = score(placer, cluster, shape, node)
        if points > best_score:
            best, best_score = node, points
        node = next_fit(sim, cluster, shape, node + 1)
        scans.last += 1
    scans.spent += scans.last
    return best


@kernel
def _rate(placer: Placer, shape: int, node: int, rank: Rank) -> None:
    rank.node, rank.grade, rank.score = node, UNFIT, 0.0
    if pod_fits(placer.sim, placer.sim.cluster, shape, node):
        rank.grade, rank.score = UNFIT + 1, float(score(placer, placer.sim.cluster, shape, node))
