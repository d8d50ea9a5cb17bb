"""The victim search with fair sharing."""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.candidates import (
    first_candidate,
    is_evicted_before,
    is_rival,
    minimise,
    next_candidate,
    put_back,
    take_out,
    weakest_of,
)
from lab.schedulers.kueue.kernel.demands import add_demand, fits, held_in, hold, is_over
from lab.schedulers.kueue.kernel.quota_tree import borrows, queue_of, share, side_of, spec_of, use
from lab.schedulers.kueue.kernel.state import Kueue, Strategy


@kernel
def search_fairly(s: Kueue, row: int) -> bool:
    """Adds the victims to `Kueue.victims`, and leaves them out of the usage."""
    queue, first = s.heads[row].queue, s.status.victims
    for quota_node in range(s.status.quota_nodes):
        s.searches[quota_node].is_open = is_rival(s, queue, quota_node) and is_over(s, row, quota_node, True)
    add_demand(s, row, TAKE, True)
    if not _list_candidates(s, row):
        add_demand(s, row, GIVE, True)
        return False
    has_room = _first_round(s, row) or (s.configuration.has_second_round and _second_round(s, row))
    add_demand(s, row, GIVE, True)
    if has_room:
        minimise(s, row, first, True)
    else:
        put_back(s, first)
        s.status.victims = first
    return has_room


@kernel
def _list_candidates(s: Kueue, row: int) -> bool:
    """Where the head's share cannot fall, a side whose share is lower already can lose nothing to it."""
    queue, own = s.heads[row].queue, first_candidate(s, row, s.heads[row].queue)
    is_fixed = (
        s.sim.settings.fast_paths and own == NONE and s.quota_nodes[queue].depth == 1 and is_over(s, row, queue, True)
    )
    any_found = own != NONE
    for quota_node in range(s.status.quota_nodes):
        search = s.searches[quota_node]
        takes_part = search.is_open and not (is_fixed and share(s, queue) > share(s, side_of(s, quota_node, queue)))
        search.cursor, search.first = first_candidate(s, row, quota_node) if takes_part else NONE, NONE
        any_found |= search.cursor != NONE
    s.searches[queue].cursor = own
    return any_found


@kernel
def next_share(s: Kueue, queue: int) -> float:
    """Without any one of its jobs, it has no more than this. It is kept, and so is not for use during a search."""
    quota_node = s.quota_nodes[queue]
    if not quota_node.has_next_share:
        quota_node.next_share, quota_node.has_next_share = _share_without_lightest(s, queue, queue), True
    return quota_node.next_share


@kernel
def _share_without_lightest(s: Kueue, queue: int, side: int) -> float:
    _hold_lightest(s, queue, GIVE)
    left = share(s, side)
    _hold_lightest(s, queue, TAKE)
    return left


@kernel
def _hold_lightest(s: Kueue, queue: int, sign: int) -> None:
    for fr in range(len(s.tree.lightest[queue])):
        use(s, queue, fr, sign * s.tree.lightest[queue][fr])


@kernel
def note_lightest(s: Kueue, job: int) -> None:
    """For a job that is about to join the admitted ones."""
    queue = queue_of(s, job)
    lightest, is_alone = s.tree.lightest[queue], weakest_of(s, queue) == NONE
    for fr in range(len(lightest) if s.configuration.strategy != Strategy.NONE else 0):
        lightest[fr] = held_in(s, job, fr) if is_alone else min(lightest[fr], held_in(s, job, fr))


@kernel
def _makes_room(s: Kueue, row: int, job: int) -> bool:
    take_out(s, job)
    add_demand(s, row, GIVE, True)
    has_room = fits(s, row, True, True)
    add_demand(s, row, TAKE, True)
    return has_room


@kernel
def _first_round(s: Kueue, row: int) -> bool:
    own = s.heads[row].queue
    is_entitled, queue = not is_over(s, row, own, True), _choose_queue(s, own)
    while queue != NONE:
        search = s.searches[queue]
        job = search.cursor if queue == own or is_entitled else _first_that_passes(s, row, queue)
        search.cursor = NONE if job == NONE else next_candidate(s, row, queue, job)
        if job != NONE and _makes_room(s, row, job):
            return True
        queue = _choose_queue(s, own)
    return False


@kernel
def _first_that_passes(s: Kueue, row: int, queue: int) -> int:
    """Of those that it sets aside, only the first can matter later."""
    search, own = s.searches[queue], s.heads[row].queue
    side, job = side_of(s, queue, own), search.cursor
    mine, theirs = share(s, side_of(s, own, queue)), share(s, side)
    none_can_pass = s.sim.settings.fast_paths and mine > _share_without_lightest(s, queue, side)
    while job != NONE:
        if s.configuration.strategy == Strategy.INITIAL_SHARE:
            passes = mine < theirs
        else:
            hold(s, job, GIVE)
            passes = mine <= share(s, side)
            hold(s, job, TAKE)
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
        if share(s, side_of(s, own, queue)) < share(s, side_of(s, queue, own)) and _makes_room(s, row, job):
            return True
        queue = _choose_queue(s, own)
    return False


@kernel
def _choose_queue(s: Kueue, own: int) -> int:
    """From the root down, always to the open child with the highest share."""
    for quota_node in range(s.status.quota_nodes):
        s.searches[quota_node].is_open = s.searches[quota_node].cursor != NONE
    for index in range(s.status.quota_nodes - 1, -1, -1):
        quota_node = s.tree.top_down[index]
        search, parent = s.searches[quota_node], s.quota_nodes[quota_node].parent
        search.is_open = search.is_open and (_lies_above(s, quota_node, own) or borrows(s, quota_node))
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
def _lies_above(s: Kueue, quota_node: int, queue: int) -> bool:
    """Or is that queue."""
    while s.quota_nodes[queue].depth > s.quota_nodes[quota_node].depth:
        queue = s.quota_nodes[queue].parent
    return queue == quota_node


@kernel
def _is_chosen_over(s: Kueue, child: int, earlier: int, own: int) -> bool:
    """Cohorts come before queues among the children, and in the order of their names."""
    if share(s, child) != share(s, earlier):
        return share(s, child) > share(s, earlier)
    if not spec_of(s, earlier).is_queue or child == own:
        return False
    return earlier == own or is_evicted_before(s, s.searches[child].cursor, s.searches[earlier].cursor)
