"""With fair sharing, which head of each tree is decided next."""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.demands import add_demand, is_over
from lab.schedulers.kueue.kernel.quota_tree import share
from lab.schedulers.kueue.kernel.state import Kueue, Search
from lab.schedulers.kueue.kernel.waiting import goes_before


@kernel
def hold_tournament(s: Kueue) -> None:
    """Leaves each root's winner in `Kueue.searches`."""
    for quota_node in range(s.status.quota_nodes):
        s.searches[quota_node].winner = NONE
    for index in range(s.status.heads):
        if not s.heads[s.order[index]].is_decided:
            s.searches[s.order[index]].winner = s.order[index]
    for index in range(s.status.quota_nodes - 1, -1, -1):
        child = s.tree.top_down[index]
        if s.searches[child].winner != NONE and s.quota_nodes[child].parent != NONE:
            _contend(s, child, s.searches[child].winner, s.searches[s.quota_nodes[child].parent])


@kernel
def _contend(s: Kueue, child: int, queue: int, cohort: Search) -> None:
    add_demand(s, queue, TAKE, False)
    over, its_share = is_over(s, queue, child, False), share(s, child)
    add_demand(s, queue, GIVE, False)
    if cohort.winner == NONE:
        wins = True
    elif over != cohort.winner_is_over:
        wins = not over
    elif its_share != cohort.winner_share:
        wins = its_share < cohort.winner_share
    else:
        wins = goes_before(s, s.heads[queue].job, s.heads[cohort.winner].job)
    if wins:
        cohort.winner, cohort.winner_is_over, cohort.winner_share = queue, over, its_share
