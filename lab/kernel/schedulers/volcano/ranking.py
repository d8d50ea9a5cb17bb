"""The best node for a pod.

Volcano scores every node for every pod. The lab keeps a board for each shape: a knock-out tournament of the nodes,
which it brings up to date, when the shape is next asked for, with the nodes that have changed since.
"""

from lab.kernel.jit import NONE, Code, Table, kernel
from lab.kernel.schedulers.volcano.conf import Is
from lab.kernel.schedulers.volcano.session.nodes import fits_future, fits_idle
from lab.kernel.schedulers.volcano.state import Rank, Role, Volcano
from lab.kernel.schedulers.volcano.tiers import node_score, passes

FINAL = 1  # the root of a tournament


class Grade(Code):
    UNFIT = 0
    FEASIBLE = 1
    IDLE = 2


@kernel
def open_ranking(s: Volcano) -> None:
    head = s.ranking.head
    head.is_on = s.sim.settings.shortcuts and s.sim.clock.nodes >= s.ranking.head.least_nodes
    head.changes += head.leaves  # so that every board is out of date
    head.last_node = NONE


@kernel
def is_feasible(s: Volcano, shape: int, node: int) -> bool:
    return fits_future(s, shape, node) and passes(s, shape, node, True)


@kernel
def best_node(s: Volcano, role: Role) -> int:
    """Or NONE. Of equal nodes it is the first."""
    head, number = s.ranking.head, role.shape % len(s.ranking.boards)
    board, ranks = s.ranking.boards[number], s.ranking.ranks[number]
    if not head.is_on:
        _scan(s, role, ranks[FINAL], ranks[0])
    elif board.shape != role.shape or board.seen != head.changes:
        if board.shape != role.shape or 2 * (head.changes - board.seen) > s.sim.clock.nodes:
            _play_all(s, role, ranks)
        else:
            for change in range(board.seen, head.changes):
                _play(s, role, ranks, s.ranking.changed[change & (head.leaves - 1)])
        board.shape, board.seen, head.last_node = role.shape, head.changes, NONE
    return ranks[FINAL].node if ranks[FINAL].grade != Grade.UNFIT else NONE


@kernel
def _rate(s: Volcano, role: Role, node: int, rank: Rank) -> None:
    rank.node, rank.grade, rank.score = node, Grade.UNFIT, 0.0
    if role.is_best_effort:
        if not passes(s, role.shape, node, True):
            return
        rank.grade = Grade.IDLE
    elif is_feasible(s, role.shape, node):
        is_idle = s.switches.idle_first == Is.NO or s.nodes[node].in_motion == 0 or fits_idle(s, role.shape, node)
        rank.grade = Grade.IDLE if is_idle else Grade.FEASIBLE
    if rank.grade != Grade.UNFIT and not (role.is_best_effort and s.switches.backfill == Is.FIRST):
        rank.score = node_score(s, role.shape, node)


@kernel
def _beats(one: Rank, earlier: Rank) -> bool:
    return (one.grade > earlier.grade) | ((one.grade == earlier.grade) & (one.score > earlier.score))


@kernel
def _promote(winner: Rank, place: Rank) -> bool:
    """True if that changes anything."""
    is_new = (place.node != winner.node) | (place.grade != winner.grade) | (place.score != winner.score)
    place.node, place.grade, place.score = winner.node, winner.grade, winner.score
    return is_new


@kernel
def _scan(s: Volcano, role: Role, best: Rank, rank: Rank) -> None:
    best.grade, best.score = Grade.UNFIT, 0.0
    for node in range(s.sim.clock.nodes):
        _rate(s, role, node, rank)
        if _beats(rank, best):
            _promote(rank, best)


@kernel
def _play_match(ranks: Table[Rank], match: int) -> bool:
    return _promote(ranks[2 * match + _beats(ranks[2 * match + 1], ranks[2 * match])], ranks[match])


@kernel
def _play(s: Volcano, role: Role, ranks: Table[Rank], node: int) -> None:
    place = s.ranking.head.leaves + node
    _rate(s, role, node, ranks[0])
    is_new = _promote(ranks[0], ranks[place])
    while is_new and place > FINAL:
        place >>= 1
        is_new = _play_match(ranks, place)


@kernel
def _play_all(s: Volcano, role: Role, ranks: Table[Rank]) -> None:
    leaves = s.ranking.head.leaves
    for node in range(s.sim.clock.nodes):
        _rate(s, role, node, ranks[leaves + node])
    for place in range(leaves + s.sim.clock.nodes, 2 * leaves):
        ranks[place].grade, ranks[place].score = Grade.UNFIT, 0.0
    for match in range(leaves - 1, 0, -1):
        _play_match(ranks, match)
