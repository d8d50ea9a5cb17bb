"""The search for victims under fair sharing."""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.candidates import (
    add_source,
    add_victim,
    fill_back,
    first_candidate,
    is_evicted_before,
    is_victim_queue,
    next_candidate,
    restore_victims,
)
from lab.schedulers.kueue.kernel.fast_paths import lowest_victim_share, no_candidate_can_pass
from lab.schedulers.kueue.kernel.quota_tree import (
    add_head_usage,
    add_job_usage,
    almost_lca,
    borrows,
    exceeds_quota,
    fits,
    queue_of,
    share,
)
from lab.schedulers.kueue.kernel.state import Kueue, Strategy


@kernel
def search_fairly(s: Kueue, row: int) -> bool:
    """The victim search under fair sharing. It leaves its result as `preemption.search_victims` describes."""
    first = s.status.victims
    add_head_usage(s, row, TAKE, True)
    by_shares = not s.configuration.preempts_within_nominal or exceeds_quota(s, row, s.heads[row].queue, True)
    _list_sources(s, row, by_shares)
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
def _list_sources(s: Kueue, row: int, by_shares: bool) -> None:
    own, s.status.sources = s.heads[row].queue, 0
    _offer(s, row, own)
    lowest = lowest_victim_share(s, row) if by_shares else 0.0
    for other in range(s.status.quota_nodes):
        may_lose = is_victim_queue(s, own, other) and share(s, almost_lca(s, other, own)) >= lowest
        if may_lose and exceeds_quota(s, row, other, True):
            _offer(s, row, other)


@kernel
def _offer(s: Kueue, row: int, queue: int) -> None:
    search = s.searches[queue]
    search.cursor, search.first = first_candidate(s, row, queue), NONE
    if search.cursor != NONE:
        add_source(s, queue)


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
    for index in range(s.status.sources):
        search = s.searches[s.sources[index]]
        search.cursor = search.first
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

    It is the one that is reached from the root by always going to the child with the highest share.
    """
    best = NONE
    for index in range(s.status.sources):
        queue = s.sources[index]
        if s.searches[queue].cursor == NONE or (best != NONE and not _is_chosen_over(s, queue, best, own)):
            continue
        if queue == own or _borrows_up_to_lca(s, queue, own):
            best = queue
    return best


@kernel
def _borrows_up_to_lca(s: Kueue, quota_node: int, own: int) -> bool:
    lca_child = almost_lca(s, quota_node, own)
    while quota_node != lca_child and borrows(s, quota_node):
        quota_node = s.quota_nodes[quota_node].parent
    return borrows(s, quota_node)


@kernel
def _is_chosen_over(s: Kueue, queue: int, rival: int, own: int) -> bool:
    """Compares two queues where their paths part. Cohorts are numbered first, by name, and so they win ties."""
    child, rival_child = almost_lca(s, queue, rival), almost_lca(s, rival, queue)
    if share(s, child) != share(s, rival_child):
        return share(s, child) > share(s, rival_child)
    if child != queue or rival_child != rival:
        return child < rival_child
    if queue == own or rival == own:
        return rival == own
    return is_evicted_before(s, s.searches[queue].cursor, s.searches[rival].cursor)
