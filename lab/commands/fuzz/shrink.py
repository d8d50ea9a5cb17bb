"""Makes a sketch as simple as it can be while a test still holds.

`complexity` is a total order, and only a step down it is taken, so shrinking ends. Passes only propose: they may leave
any genes, since these are mended before they are judged. To add a pass, write a function from a sketch to proposals,
and list it in `PASSES`. The second group is tried when the first is stuck.
"""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from lab.commands.fuzz.world import World
from lab.kernel.generator.genes import (
    AMOUNTS,
    FLAVOR_RESOURCES,
    JOBS,
    NODES,
    QUEUES,
    TASKS_A_JOB,
    EditGene,
    JobGene,
    NodeGene,
    QueueGene,
    TaskGene,
)
from lab.kernel.generator.setup import WIDTH, Array, Genes, tables_of

Test = Callable[[Genes], NDArray[np.bool_]]

_AT = tables_of(np.arange(WIDTH, dtype=np.int32))
"""Each gene's place in a sketch, by table, row and gene."""
_QUOTAS = _AT["queues"][:, QueueGene.CAPABILITY :]
_TIMES = np.concatenate(
    [
        _AT["nodes"][:, [NodeGene.ADDED_AT, NodeGene.REMOVED_AFTER]].ravel(),
        _AT["edits"][:, EditGene.AFTER],
        _AT["jobs"][:, [JobGene.SUBMIT, JobGene.DURATION, JobGene.ESTIMATE, JobGene.CANCELLED_AFTER]].ravel(),
    ]
)
_NAMES = np.concatenate([_AT["edits"][:, EditGene.GENE], _AT["tasks"][:, TaskGene.OTHER_KIND]])
"""These name something, and a lower one is not simpler."""
_AMOUNTS = np.concatenate(
    [_AT["nodes"][:, NodeGene.AMOUNTS :], _QUOTAS.reshape(-1, AMOUNTS), _AT["tasks"][:, TaskGene.AMOUNTS :]]
)
"""By resource, in the second index."""
_WEIGHTS = np.ones(WIDTH, np.int64)
_WEIGHTS[_AMOUNTS], _WEIGHTS[_NAMES] = (2, 1, 3, 4), 0
_MOST_PAIRS = 40  # genes


def complexity(sketches: Genes) -> NDArray[np.int64]:
    """Jobs, nodes, queues, changes, tasks, genes that are set, and at last their sum, in which GPUs weigh least."""
    tables = tables_of(sketches)
    changes = np.concatenate(
        [tables["edits"][..., EditGene.AFTER], tables["jobs"][..., JobGene.CANCELLED_AFTER]]
        + [tables["nodes"][..., gene] for gene in (NodeGene.ADDED_AT, NodeGene.REMOVED_AFTER)],
        axis=-1,
    )
    key, rows = np.zeros(len(sketches), np.int64), {name: table[..., JobGene.PRESENT] for name, table in tables.items()}
    for part in (rows["jobs"], rows["nodes"], rows["queues"], changes, rows["tasks"]):
        key = key * 32 + np.count_nonzero(part, axis=-1)
    total = np.einsum("ij,j", sketches, _WEIGHTS) + 8 * (sketches[:, _QUOTAS.ravel()] == 1).sum(
        axis=1
    )  # 0 is no round quota
    ordered: NDArray[np.int64] = (key * 1024 + np.count_nonzero(sketches, axis=1)) * 2**24 + np.minimum(
        total, 2**24 - 1
    )
    return ordered


def shrink(world: World, sketch: Genes, test: Test) -> Genes:
    while True:
        rounds = ([proposal for each in passes for proposal in each(sketch)] for passes in PASSES)
        steps = (_step(world, sketch, np.array(proposals, np.int32).reshape(-1, WIDTH), test) for proposals in rounds)
        simpler = next((each for each in steps if each is not None), None)
        if simpler is None:
            return sketch
        sketch = simpler


def _step(world: World, sketch: Genes, proposals: Genes, test: Test) -> Genes | None:
    """Of the proposals that pass, the best; or better, as many of the best at once as still pass."""
    good = _passing(world, sketch, proposals, test)
    if not len(good):
        return None
    together = _passing(world, good[0], np.minimum.accumulate(good)[1:], test)
    best: Genes = together[0] if len(together) else good[0]
    return best


def _passing(world: World, sketch: Genes, proposals: Genes, test: Test) -> Genes:
    """Mended, and the simplest first."""
    mended = world.genes(proposals) if len(proposals) else proposals
    keys = complexity(mended)
    order = np.argsort(keys, kind="stable")[: (keys < complexity(sketch[None])[0]).sum()]
    simpler = mended[list({mended[row].tobytes(): row for row in order}.values())]
    return simpler[test(simpler)] if len(simpler) else simpler


def _with(sketch: Genes, places: Array | int, values: Array | int) -> Genes:
    proposal = sketch.copy()
    proposal[places] = values
    return proposal


def _set(sketch: Genes) -> Array:
    return np.setdiff1d(np.flatnonzero(sketch), _NAMES)


def _drop_rows(sketch: Genes) -> Iterator[Genes]:
    for table in _AT.values():
        yield from (_with(sketch, place, 0) for place in table[:, JobGene.PRESENT] if sketch[place])


def _lower_each(sketch: Genes) -> Iterator[Genes]:
    for place in _set(sketch):
        gene = int(sketch[place])
        lower = {0, 1, 2, gene // 2, gene * 3 // 4, gene - gene // 10, gene - 1}
        yield from (_with(sketch, place, value) for value in lower - {gene} if value < gene or place in _QUOTAS)


def _lower_groups(sketch: Genes) -> Iterator[Genes]:
    """Amounts of one resource keep their proportions if they fall together, and times their order."""
    for group, least in _groups(sketch):
        genes = sketch[group]
        if genes.any():
            above = np.maximum(genes - least, 0)
            for lower in (
                above * 0,
                above // 2,
                (above + 1) // 2,
                np.maximum(above - 1, above > 0),
                above - (above > 0),
            ):
                yield _with(sketch, group, genes - above + lower)
            yield _with(sketch, group, 0)


def _groups(sketch: Genes) -> Iterator[tuple[Array, Array | int]]:
    """Each with the genes' values for an amount of 0."""
    yield _TIMES, 0
    for table in _AT.values():
        is_shared = np.count_nonzero(sketch[table], axis=0) > 1
        yield from ((column, 0) for column in table.T[1:][is_shared[1:]] if column[0] not in _NAMES)
    yield _AT["tasks"][:, [TaskGene.MORE, TaskGene.SLACK]].ravel(), 0
    edits = tables_of(sketch)["edits"][:, EditGene.GENE] - QueueGene.CAPABILITY
    for resource in range(AMOUNTS):
        edited = _AT["edits"][(edits >= 0) & (edits % AMOUNTS == resource), EditGene.VALUE]
        quotas = np.concatenate([_QUOTAS[:, resource::AMOUNTS].ravel(), edited])
        nodes, requests = _AT["nodes"][:, NodeGene.AMOUNTS + resource], _AT["tasks"][:, TaskGene.AMOUNTS + resource]
        for others in ([nodes, requests], [nodes], [nodes, _AT["tasks"][:, TaskGene.MORE]]):
            group = np.concatenate([quotas, *others])
            yield group, np.arange(len(group)) < len(quotas)
    cells = _QUOTAS.reshape(QUEUES, -1, FLAVOR_RESOURCES).transpose(0, 2, 1).reshape(QUEUES * FLAVOR_RESOURCES, -1)
    yield from ((cell, 1) for cell in cells[np.count_nonzero(sketch[cells], axis=1) > 1])


def _lower_pairs(sketch: Genes) -> Iterator[Genes]:
    """A request and the quota that it just exceeds can only fall together."""
    places = np.setdiff1d(_set(sketch), np.concatenate([table[:, JobGene.PRESENT] for table in _AT.values()]))
    for pair in itertools.combinations(places[np.argsort(-sketch[places], kind="stable")][:_MOST_PAIRS], 2):
        yield _with(sketch, np.array(pair), sketch[list(pair)] - 1)


def _merge_rows(sketch: Genes) -> Iterator[Genes]:
    """One job or node does the work of two; a job's pods become one."""
    tables = tables_of(sketch)
    for kept, gone in itertools.permutations(np.flatnonzero(tables["nodes"][:NODES, NodeGene.PRESENT]), 2):
        amounts = tables["nodes"][[kept, gone], NodeGene.AMOUNTS :].sum(axis=0)
        yield _with(_with(sketch, _AT["nodes"][gone], 0), _AT["nodes"][kept, NodeGene.AMOUNTS :], amounts)
    for kept, gone in itertools.permutations(np.flatnonzero(tables["jobs"][:JOBS, JobGene.PRESENT]), 2):
        one, other = (tables["tasks"][each * TASKS_A_JOB] for each in (kept, gone))
        without, places = _with(sketch, _AT["jobs"][gone], 0), _AT["tasks"][kept * TASKS_A_JOB]
        yield _with(without, places[TaskGene.AMOUNTS :], one[TaskGene.AMOUNTS :] + other[TaskGene.AMOUNTS :])
        yield _with(without, places[TaskGene.MORE], one[TaskGene.MORE] + other[TaskGene.MORE] + 1)
    for task, places in zip(tables["tasks"], _AT["tasks"], strict=True):
        if task[TaskGene.MORE]:
            amounts = task[TaskGene.AMOUNTS :] * (task[TaskGene.MORE] + 1)
            yield _with(_with(sketch, places[TaskGene.MORE], 0), places[TaskGene.AMOUNTS :], amounts)


def _merge_tasks(sketch: Genes) -> Iterator[Genes]:
    """A job's tasks become one, also on nodes that each hold one of its pods."""
    tables = tables_of(sketch)
    for job in np.flatnonzero(tables["tasks"][1::TASKS_A_JOB, TaskGene.PRESENT]):
        tasks, places = (each["tasks"][job * TASKS_A_JOB :][:TASKS_A_JOB] for each in (tables, _AT))
        for task in tasks:
            merged = _with(_with(sketch, places, 0), places[0], task)
            merged[places[0, TaskGene.MORE]] = tasks[:, TaskGene.MORE].sum() + 1
            yield from (merged, _with(merged, _AT["nodes"][:, NodeGene.AMOUNTS :], task[TaskGene.AMOUNTS :]))


def _swap_resources(sketch: Genes) -> Iterator[Genes]:
    """Most readers think in GPUs."""
    edited = tables_of(sketch)["edits"][:, EditGene.GENE]
    for one, other in itertools.combinations(range(AMOUNTS), 2):
        resource = np.where(edited >= QueueGene.CAPABILITY, (edited - QueueGene.CAPABILITY) % AMOUNTS, -1)
        genes = edited + (other - one) * ((resource == one).astype(int) - (resource == other))
        swapped = _with(sketch, _AMOUNTS[:, [one, other]], sketch[_AMOUNTS[:, [other, one]]])
        yield _with(swapped, _AT["edits"][:, EditGene.GENE], genes)


def _drop_and_lower(sketch: Genes) -> Iterator[Genes]:
    """With a row less, the limit that the rows passed together may have to be lower."""
    for without in _drop_rows(sketch):
        for place in np.intersect1d(_set(without), np.append(_QUOTAS, _AT["nodes"][:, NodeGene.AMOUNTS :])):
            gene = int(sketch[place])
            yield from (_with(without, place, value) for value in {gene - 1, gene - 2, (gene + 1) // 2} if value > 0)


PASSES = (
    (_drop_rows, _lower_each, _lower_groups),
    (_merge_rows, _merge_tasks, _swap_resources, _drop_and_lower, _lower_pairs),
)
