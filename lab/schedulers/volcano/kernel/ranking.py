"""The best node for a pod. Volcano scores every node for every pod; the lab holds a tournament."""

from lab.kernel.engine.score_cache import UNFIT, Rank, top_node, top_node_by_scan
from lab.kernel.jit import KernelEnum, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.nodes import fits_future, fits_idle
from lab.schedulers.volcano.kernel.state import Volcano
from lab.schedulers.volcano.kernel.tiers import node_score, passes


class Grade(KernelEnum):
    FEASIBLE = UNFIT + 1
    IDLE = UNFIT + 2


@kernel
def is_feasible(s: Volcano, shape: int, node: int) -> bool:
    return fits_future(s, shape, node) and passes(s, shape, node, True)


@kernel
def best_node(s: Volcano, shape: int) -> int:
    """Or NONE. Of equal nodes it is the first."""
    if s.sim.clock.nodes < s.cycle.boards_from:
        return top_node_by_scan(s.sim.score_cache, shape, s, _rate)
    return top_node(s.sim.score_cache, shape, s, _rate)


@kernel
def _rate(s: Volcano, shape: int, node: int, rank: Rank) -> None:
    rank.node, rank.grade, rank.score = node, UNFIT, 0.0
    if s.is_best_effort[shape]:
        if passes(s, shape, node, True):
            rank.grade = Grade.IDLE
    elif is_feasible(s, shape, node):
        is_idle = s.switches.idle_first == Is.NO or s.nodes[node].in_motion == 0 or fits_idle(s, shape, node)
        rank.grade = Grade.IDLE if is_idle else Grade.FEASIBLE
    if rank.grade != UNFIT and not (s.is_best_effort[shape] and s.switches.backfill == Is.FIRST):
        rank.score = node_score(s, shape, node)
