"""Chooses, for each pod, between scoring the nodes that fit and asking the score cache. Both give the same node.

A scan scores the nodes that fit, and the cache those that have changed since the shape was last asked for. A shape gets
a tree once that would have saved as much as building it costs. So one that seldom comes back never does.
"""

from lab.kernel.engine.score_cache import refresh_cost
from lab.kernel.engine.state import Cluster
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.state import Placer, Scans

SCAN_DECAY = 64  # each use of the score cache lowers the estimated cost of a scan by one part in this many


@kernel
def scans_of(placer: Placer, shape: int) -> Scans:
    """A shape takes its row over from any other that had it."""
    scans = placer.scans[shape & (len(placer.scans) - 1)]
    if scans.shape != shape:
        scans.shape, scans.nodes, scans.saved, scans.asked_at = shape, 0, 0, placer.sim.score_cache.head.cleared_at - 1
    return scans


@kernel
def takes_cache(placer: Placer, cluster: Cluster, scans: Scans, markup: int) -> bool:
    """`markup` is how many times more a node costs in the cache than in a scan."""
    cache = placer.sim.score_cache
    if not cluster.head.has_score_cache or placer.sim.clock.affine_task != NONE:
        return False
    funds, upkeep = scans.saved + scans.nodes, markup * min(2 * (cache.head.changes - scans.asked_at), cache.head.nodes)
    scans.asked_at = cache.head.changes
    if funds < upkeep or funds < markup * refresh_cost(cache, scans.shape):
        scans.saved = max(funds - upkeep, 0)
        return False
    scans.saved = min(funds - upkeep, markup * cache.head.nodes)
    scans.nodes -= scans.nodes // SCAN_DECAY + (scans.nodes > 0)
    return True
