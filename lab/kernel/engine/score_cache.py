"""Fast path: finds the best node for a shape, without scoring every node for every pod.

Each shape has a tournament tree of the nodes. When the shape is next asked for, only the nodes that have been
invalidated since are scored again. The caller supplies the function that scores a node.
"""

from collections.abc import Callable
from typing import TypeVar

from lab.kernel.jit import NONE, Grid, Int32, Record, State, Table, kernel

Context = TypeVar("Context")

UNFIT = 0  # the lowest grade
SCRATCH, FINAL = 0, 1  # places in a tree
MOST_RANKS = 2**22  # over all trees


class Rank(Record):
    """A higher grade wins, then a higher score, then the earlier node."""

    score: float
    node: Int32
    grade: Int32


class Tree(Record):
    key: int
    seen: int  # how many of the changes to nodes it has taken in


class ScoreCacheHead(Record):
    nodes: int
    leaves: int
    first_key: int  # a tree's key is this plus its shape, so that a shape has a tree for each flavor set
    changes: int
    cleared_at: int  # in changes
    last_node: int  # changed, and no tree has seen that yet


class ScoreCache(State):
    head: ScoreCacheHead
    trees: Table[Tree]
    ranks: Grid[Rank]  # by tree
    changed: Table[Int32]  # a ring of nodes
    changed_at: Table[int]  # by node: its latest change, so that it is rated once for all of them


def new_score_cache(shapes: int, nodes: int) -> ScoreCache:
    leaves = 1 << max(nodes - 1, 1).bit_length()
    trees = max(min(shapes, MOST_RANKS // (2 * leaves)), 1)
    return ScoreCache(
        head={"leaves": leaves}, trees=trees, ranks=(trees, 2 * leaves), changed=leaves, changed_at=leaves
    )


@kernel
def invalidate_all(cache: ScoreCache, nodes: int) -> None:
    """Marks every score as stale: for a new trace, or when all scores change."""
    head = cache.head
    head.changes += head.leaves
    head.nodes, head.cleared_at, head.last_node = nodes, head.changes, NONE


@kernel
def invalidate_node(cache: ScoreCache, node: int) -> None:
    """Marks the node's scores as stale."""
    head = cache.head
    if node != head.last_node:
        cache.changed[head.changes & (head.leaves - 1)] = head.last_node = node
        cache.changed_at[node] = head.changes
        head.changes += 1


@kernel
def invalidate_shape(cache: ScoreCache, shape: int) -> None:
    """Marks the shape's scores as stale, on every node."""
    key = cache.head.first_key + shape
    tree = cache.trees[key % len(cache.trees)]
    tree.key = NONE if tree.key == key else tree.key


@kernel
def refresh_cost(cache: ScoreCache, shape: int) -> int:
    """The cost of updating the shape's tree, in nodes to score. Replaying a node's matches counts as one more."""
    head, tree = cache.head, cache.trees[(cache.head.first_key + shape) % len(cache.trees)]
    return min(2 * (head.changes - tree.seen), head.nodes) if tree.key == head.first_key + shape else head.nodes


@kernel
def top_node(cache: ScoreCache, shape: int, context: Context, rate: Callable[[Context, int, int, Rank], None]) -> int:
    """The best node for the shape, or NONE if all are unfit. `rate` fills in the rank of one node."""
    head, number = cache.head, (cache.head.first_key + shape) % len(cache.trees)
    tree, ranks = cache.trees[number], cache.ranks[number]
    if tree.key != head.first_key + shape or tree.seen != head.changes:
        if refresh_cost(cache, shape) == head.nodes:
            is_blank = tree.key != head.first_key + shape or tree.seen < head.cleared_at
            for node in range(head.nodes):
                if is_blank or cache.changed_at[node] >= tree.seen:
                    rate(context, shape, node, ranks[head.leaves + node])
            _play_all(head, ranks)
        else:
            for change in range(tree.seen, head.changes):
                node = cache.changed[change & (head.leaves - 1)]
                if cache.changed_at[node] == change:
                    rate(context, shape, node, ranks[SCRATCH])
                    _play_up(ranks, head.leaves + node)
        tree.key, tree.seen, head.last_node = head.first_key + shape, head.changes, NONE
    return ranks[FINAL].node if ranks[FINAL].grade != UNFIT else NONE


@kernel
def top_node_from(cache: ScoreCache, shape: int, first: int, end: int) -> int:
    """The best node from `first` to before `end`, going round after the last node. Call `top_node` before this."""
    ranks, leaves = cache.ranks[(cache.head.first_key + shape) % len(cache.trees)], cache.head.leaves
    if first < end:
        return ranks[_best_place(ranks, leaves + first, leaves + end, leaves + first)].node
    best = _best_place(ranks, leaves + first, 2 * leaves, leaves + first)
    return ranks[_best_place(ranks, leaves, leaves + end, best)].node


@kernel
def _best_place(ranks: Table[Rank], low: int, high: int, best: int) -> int:
    """The place that has the winner of the leaves from `low` to before `high`, unless the place `best` beats it."""
    while low < high:
        best = low if (low & 1 == 1) & _wins(ranks[low], ranks[best]) else best
        best = high - 1 if (high & 1 == 1) & _wins(ranks[high - 1], ranks[best]) else best
        low, high = (low + 1) >> 1, high >> 1
    return best


@kernel
def _wins(one: Rank, other: Rank) -> bool:
    return _beats(one, other) | ((one.grade == other.grade) & (one.score == other.score) & (one.node < other.node))


@kernel
def top_node_by_scan(
    cache: ScoreCache, shape: int, context: Context, rate: Callable[[Context, int, int, Rank], None]
) -> int:
    """Gives the same answer as `top_node` by scoring every node, which is quicker when there are few."""
    best, rank = cache.ranks[0][FINAL], cache.ranks[0][SCRATCH]
    best.grade, best.score, cache.trees[0].key = UNFIT, 0.0, NONE  # that tree's winner is lost
    for node in range(cache.head.nodes):
        rate(context, shape, node, rank)
        if _beats(rank, best):
            _promote(rank, best)
    return best.node if best.grade != UNFIT else NONE


@kernel
def _beats(one: Rank, earlier: Rank) -> bool:
    return (one.grade > earlier.grade) | ((one.grade == earlier.grade) & (one.score > earlier.score))


@kernel
def _promote(rank: Rank, place: Rank) -> bool:
    """Copies a rank to a place in the tree. Returns True if that changed the place."""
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
def _play_all(head: ScoreCacheHead, ranks: Table[Rank]) -> None:
    for place in range(head.leaves + head.nodes, 2 * head.leaves):
        ranks[place].grade, ranks[place].score = UNFIT, 0.0
    for match in range(head.leaves - 1, 0, -1):
        _play_match(ranks, match)
