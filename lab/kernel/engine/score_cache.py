"""The best node for a shape, without rating every node for every pod.

Each shape has a board: a knock-out tournament of the nodes. When the shape is next asked for, the board is brought up
to date with the nodes that have changed since. What makes a node good is for the caller to say.
"""

from collections.abc import Callable
from typing import TypeVar

from lab.kernel.jit import NONE, Grid, Int32, Record, State, Table, kernel

Judge = TypeVar("Judge")

UNFIT = 0  # the lowest grade
SCRATCH, FINAL = 0, 1  # places on a board
MOST_RANKS = 2**23  # over all boards


class Rank(Record):
    """A higher grade wins, then a higher score, then the earlier node."""

    score: float
    node: Int32
    grade: Int32


class Board(Record):
    shape: int
    seen: int  # of the changes to nodes


class TournamentHead(Record):
    nodes: int
    leaves: int
    changes: int
    cleared_at: int  # in changes
    last_node: int  # changed, and no board has seen that yet


class ScoreCache(State):
    head: TournamentHead
    boards: Table[Board]
    ranks: Grid[Rank]  # by board
    changed: Table[Int32]  # a ring of nodes
    changed_at: Table[int]  # by node: its latest change, so that it is rated once for all of them


def new_score_cache(shapes: int, nodes: int) -> ScoreCache:
    leaves = 1 << max(nodes - 1, 1).bit_length()
    boards = max(min(shapes, MOST_RANKS // (2 * leaves)), 1)
    return ScoreCache(
        head={"leaves": leaves}, boards=boards, ranks=(boards, 2 * leaves), changed=leaves, changed_at=leaves
    )


@kernel
def invalidate_all(score_cache: ScoreCache, nodes: int) -> None:
    """For a new trace, or when all scores change."""
    head = score_cache.head
    head.changes += head.leaves
    head.nodes, head.cleared_at, head.last_node = nodes, head.changes, NONE


@kernel
def invalidate_node(score_cache: ScoreCache, node: int) -> None:
    """Its rank may have changed."""
    head = score_cache.head
    if node != head.last_node:
        score_cache.changed[head.changes & (head.leaves - 1)] = head.last_node = node
        score_cache.changed_at[node] = head.changes
        head.changes += 1


@kernel
def arrears(score_cache: ScoreCache, shape: int) -> int:
    """What it costs to bring the shape's board up to date, in nodes to rate. A match counts as one more."""
    head, board = score_cache.head, score_cache.boards[shape % len(score_cache.boards)]
    return min(2 * (head.changes - board.seen), head.nodes) if board.shape == shape else head.nodes


@kernel
def top_node(score_cache: ScoreCache, shape: int, judge: Judge, rate: Callable[[Judge, int, int, Rank], None]) -> int:
    """Or NONE if all are unfit. `rate` fills in the rank of a node for the shape."""
    head, number = score_cache.head, shape % len(score_cache.boards)
    board, ranks = score_cache.boards[number], score_cache.ranks[number]
    if board.shape != shape or board.seen != head.changes:
        if arrears(score_cache, shape) == head.nodes:
            is_blank = board.shape != shape or board.seen < head.cleared_at
            for node in range(head.nodes):
                if is_blank or score_cache.changed_at[node] >= board.seen:
                    rate(judge, shape, node, ranks[head.leaves + node])
            _play_all(head, ranks)
        else:
            for change in range(board.seen, head.changes):
                node = score_cache.changed[change & (head.leaves - 1)]
                if score_cache.changed_at[node] == change:
                    rate(judge, shape, node, ranks[SCRATCH])
                    _play_up(ranks, head.leaves + node)
        board.shape, board.seen, head.last_node = shape, head.changes, NONE
    return ranks[FINAL].node if ranks[FINAL].grade != UNFIT else NONE


@kernel
def top_node_by_scan(
    score_cache: ScoreCache, shape: int, judge: Judge, rate: Callable[[Judge, int, int, Rank], None]
) -> int:
    """The same with no board, which is quicker on few nodes."""
    best, rank = score_cache.ranks[0][FINAL], score_cache.ranks[0][SCRATCH]
    best.grade, best.score = UNFIT, 0.0
    for node in range(score_cache.head.nodes):
        rate(judge, shape, node, rank)
        if _beats(rank, best):
            _promote(rank, best)
    return best.node if best.grade != UNFIT else NONE


@kernel
def _beats(one: Rank, earlier: Rank) -> bool:
    return (one.grade > earlier.grade) | ((one.grade == earlier.grade) & (one.score > earlier.score))


@kernel
def _promote(rank: Rank, place: Rank) -> bool:
    """True if that changes anything."""
    is_new = (place.node != rank.node) | (place.grade != rank.grade) | (place.score != rank.score)
    place.node, place.grade, place.score = rank.node, rank.grade, rank.score
    return is_new


@kernel
def _play_match(ranks: Table[Rank], match: int) -> bool:
    return _promote(ranks[2 * match + _beats(ranks[2 * match + 1], ranks[2 * match])], ranks[match])


@kernel
def _play_up(ranks: Table[Rank], place: int) -> None:
    is_new = _promote(ranks[SCRATCH], ranks[place])
    while is_new and place > FINAL:
        place >>= 1
        is_new = _play_match(ranks, place)


@kernel
def _play_all(head: TournamentHead, ranks: Table[Rank]) -> None:
    for place in range(head.leaves + head.nodes, 2 * head.leaves):
        ranks[place].grade, ranks[place].score = UNFIT, 0.0
    for match in range(head.leaves - 1, 0, -1):
        _play_match(ranks, match)
