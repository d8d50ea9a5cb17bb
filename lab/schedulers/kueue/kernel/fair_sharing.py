"""Fair sharing: its search for victims, and the tournament that orders the heads of a cycle."""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.candidates import (
    add_victim,
    fill_back,
    first_candidate,
    is_evicted_before,
    is_victim_queue,
    next_candidate,
    restore_victims,
)
from lab.schedulers.kueue.kernel.fast_paths import has_fixed_share, no_candidate_can_pass
from lab.schedulers.kueue.kernel.queue_manager import goes_before, is_prioritized
from lab.schedulers.kueue.kernel.quota_tree import (
    add_head_usage,
    add_job_usage,
    almost_lca,
    borrows,
    exceeds_quota,
    fits,
    queue_of,
    share,
    spec_of,
)
from lab.schedulers.kueue.kernel.state import Kueue, Search, Strategy


@kernel
def search_fairly(s: Kueue, row: int) -> bool:
    """The victim search under fair sharing. It leaves its result as `preemption.search_victims` describes."""
    queue, first = s.heads[row].queue, s.status.victims
    for quota_node in range(s.status.quota_nodes):
        s.searches[quota_node].is_open = is_victim_queue(s, queue, quota_node) and exceeds_quota(
            s, row, quota_node, True
        )
    add_head_usage(s, row, TAKE, True)
    if not _list_candidates(s, row):
        add_head_usage(s, row, GIVE, True)
        return False
    by_shares = not s.configuration.preempts_within_nominal or exceeds_quota(s, row, queue, True)
    has_room = _first_round(s, row, by_shares) or (s.configuration.has_second_round and _second_round(s, row))
    add_head_usage(s, row, GIVE, True)
    if has_room:
        fill_back(s, row, first, True)
        has_room = not (s.configuration.rechecks_shares and by_shares) or _shares_still_allow(s, row, first)
    if not has_room:
        restore_victims(s, first)
        s.status.victims = first
    return has_room


@kernel
def _shares_still_allow(s: Kueue, row: int, first: int) -> bool:
    """Whether the head's side, with the victims gone, has no higher share than each victim's side has now."""
    own, allow = s.heads[row].queue, True
    for index in range(first, s.status.victims):
        queue = queue_of(s, s.victims[index])
        if queue != own:
            add_head_usage(s, row, TAKE, True)
            mine = share(s, almost_lca(s, own, queue))
            add_head_usage(s, row, GIVE, True)
            restore_victims(s, first)
            allow &= mine <= share(s, almost_lca(s, queue, own))
            for other in range(first, s.status.victims):
                add_job_usage(s, s.victims[other], GIVE)
    return allow


@kernel
def _list_candidates(s: Kueue, row: int) -> bool:
    """Points each queue's cursor at its first candidate. Returns whether there is any."""
    queue, own = s.heads[row].queue, first_candidate(s, row, s.heads[row].queue)
    is_fixed, any_found = has_fixed_share(s, row, own), own != NONE
    for quota_node in range(s.status.quota_nodes):
        search = s.searches[quota_node]
        takes_part = search.is_open and not (is_fixed and share(s, queue) > share(s, almost_lca(s, quota_node, queue)))
        search.cursor, search.first = first_candidate(s, row, quota_node) if takes_part else NONE, NONE
        any_found |= search.cursor != NONE
    s.searches[queue].cursor = own
    return any_found


@kernel
def _makes_room(s: Kueue, row: int, job: int) -> bool:
    add_victim(s, job)
    add_head_usage(s, row, GIVE, True)
    has_room = fits(s, row, True, True)
    add_head_usage(s, row, TAKE, True)
    return has_room


@kernel
def _first_round(s: Kueue, row: int, by_shares: bool) -> bool:
    own = s.heads[row].queue
    queue = _choose_queue(s, own)
    while queue != NONE:
        search = s.searches[queue]
        job = _first_that_passes(s, row, queue) if by_shares and queue != own else search.cursor
        search.cursor = NONE if job == NONE else next_candidate(s, row, queue, job)
        if job != NONE and _makes_room(s, row, job):
            return True
        queue = _choose_queue(s, own)
    return False


@kernel
def _first_that_passes(s: Kueue, row: int, queue: int) -> int:
    """The queue's next candidate that the first strategy allows, or NONE.

    The first one that it refuses is kept for the second round, which takes at most one job from a queue.
    """
    search, own = s.searches[queue], s.heads[row].queue
    lca_child, job = almost_lca(s, queue, own), search.cursor
    mine, theirs = share(s, almost_lca(s, own, queue)), share(s, lca_child)
    none_can_pass = no_candidate_can_pass(s, queue, lca_child, mine)
    while job != NONE:
        if s.configuration.strategy == Strategy.INITIAL_SHARE:
            passes = mine < theirs
        else:
            add_job_usage(s, job, GIVE)
            passes = mine <= share(s, lca_child) and not (s.configuration.spares_equal_shares and mine == theirs)
            add_job_usage(s, job, TAKE)
        if passes:
            return job
        search.first = job if search.first == NONE else search.first
        job = NONE if none_can_pass else next_candidate(s, row, queue, job)
    return NONE


@kernel
def _second_round(s: Kueue, row: int) -> bool:
    own = s.heads[row].queue
    for quota_node in range(s.status.quota_nodes):
        s.searches[quota_node].cursor = s.searches[quota_node].first
    queue = _choose_queue(s, own)
    while queue != NONE:
        job, s.searches[queue].cursor = s.searches[queue].cursor, NONE
        if share(s, almost_lca(s, own, queue)) < share(s, almost_lca(s, queue, own)) and _makes_room(s, row, job):
            return True
        queue = _choose_queue(s, own)
    return False


@kernel
def _choose_queue(s: Kueue, own: int) -> int:
    """The queue to take the next victim from, or NONE.

    It descends from the root, always to the child with the highest share.
    """
    for quota_node in range(s.status.quota_nodes):
        s.searches[quota_node].is_open = s.searches[quota_node].cursor != NONE
    for index in range(s.status.quota_nodes - 1, -1, -1):
        quota_node = s.tree.top_down[index]
        search, parent = s.searches[quota_node], s.quota_nodes[quota_node].parent
        search.is_open = search.is_open and (_is_on_path_to(s, quota_node, own) or borrows(s, quota_node))
        if search.is_open and parent != NONE:
            s.searches[parent].is_open = True
    best = s.quota_nodes[own].root
    if not s.searches[best].is_open:
        return NONE
    while not spec_of(s, best).is_queue:
        child, best = s.quota_nodes[best].first_child, NONE
        while child != NONE:
            if s.searches[child].is_open and (best == NONE or _is_chosen_over(s, child, best, own)):
                best = child
            child = s.quota_nodes[child].next_sibling
    return best


@kernel
def _is_on_path_to(s: Kueue, quota_node: int, queue: int) -> bool:
    """Whether the quota node is that queue or one of its ancestors."""
    while s.quota_nodes[queue].depth > s.quota_nodes[quota_node].depth:
        queue = s.quota_nodes[queue].parent
    return queue == quota_node


@kernel
def _is_chosen_over(s: Kueue, child: int, earlier: int, own: int) -> bool:
    """Whether a child beats an earlier sibling. Cohorts are listed first, by name, and so they win ties."""
    if share(s, child) != share(s, earlier):
        return share(s, child) > share(s, earlier)
    if not spec_of(s, earlier).is_queue or child == own:
        return False
    return earlier == own or is_evicted_before(s, s.searches[child].cursor, s.searches[earlier].cursor)


@kernel
def run_tournament(s: Kueue) -> None:
    """Finds the head of each tree that is decided next, and leaves its queue in the root's `Search.winner`."""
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
    add_head_usage(s, queue, TAKE, False)
    over, its_share = exceeds_quota(s, queue, child, False), share(s, child)
    add_head_usage(s, queue, GIVE, False)
    if cohort.winner == NONE:
        wins = True
    elif is_prioritized(s, s.heads[queue]) != is_prioritized(s, s.heads[cohort.winner]):
        wins = is_prioritized(s, s.heads[queue])
    elif over != cohort.winner_borrows:
        wins = not over
    elif its_share != cohort.winner_share:
        wins = its_share < cohort.winner_share
    else:
        wins = goes_before(s, s.heads[queue].job, s.heads[cohort.winner].job)
    if wins:
        cohort.winner, cohort.winner_borrows, cohort.winner_share = queue, over, its_share
