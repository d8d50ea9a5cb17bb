"""Makes a case as simple as possible while a test still holds.

`complexity` is a total order and every step lowers it, so shrinking ends. A pass only proposes cases. They need not be
valid, since they are normalised before they are tested. To add a pass, write a function from a case to proposals, and
list it in `PASSES`. The second group of passes is tried when the first makes no progress.
"""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from lab.commands.fuzz.space import SearchSpace
from lab.kernel.generator.choices import (
    AMOUNTS,
    FLAVOR_RESOURCES,
    JOBS,
    NODES,
    QUEUES,
    TASKS_A_JOB,
    EditChoice,
    JobChoice,
    NodeChoice,
    QueueChoice,
    ResourceQuotaChoice,
    TaskChoice,
)
from lab.kernel.generator.setup import WIDTH, Array, Choices, tables_of

Test = Callable[[Choices], NDArray[np.bool_]]

_NODE_TIMES = [NodeChoice.ADDED_AT, NodeChoice.REMOVED_AFTER, NodeChoice.TAINTED_AT, NodeChoice.TAINTED_FOR]
_AT = tables_of(np.arange(WIDTH, dtype=np.int32))
"""The index of each choice in a case, by table, row and choice."""
_QUOTAS = _AT["queues"][:, QueueChoice.CAPABILITY :]
_RESOURCE_QUOTA = _AT["resource_quotas"][0]
_KEY = _RESOURCE_QUOTA[ResourceQuotaChoice.KEY]
_HARD = _RESOURCE_QUOTA[[ResourceQuotaChoice.HARD, ResourceQuotaChoice.EDITED_HARD]]
_TIMES = np.concatenate(
    [
        _AT["nodes"][:, _NODE_TIMES].ravel(),
        _AT["edits"][:, EditChoice.AFTER],
        _RESOURCE_QUOTA[[ResourceQuotaChoice.EDITED_AT]],
        _AT["jobs"][:, [JobChoice.SUBMIT, JobChoice.DURATION, JobChoice.ESTIMATE, JobChoice.CANCELLED_AFTER]].ravel(),
    ]
)
_NAMES = np.concatenate([_AT["edits"][:, EditChoice.CHOICE], _AT["tasks"][:, TaskChoice.OTHER_KIND], [_KEY]])
"""These choices name something, so a lower value is not simpler."""
_AMOUNTS = np.concatenate(
    [_AT["nodes"][:, NodeChoice.AMOUNTS :], _QUOTAS.reshape(-1, AMOUNTS), _AT["tasks"][:, TaskChoice.AMOUNTS :]]
)
"""The choices that are amounts, with a column for each resource."""
_WEIGHTS = np.ones(WIDTH, np.int64)
_WEIGHTS[_AMOUNTS], _WEIGHTS[_NAMES] = (2, 1, 3, 4), 0
_MOST_PAIRS = 40  # choices


def complexity(cases: Choices) -> NDArray[np.int64]:
    """Orders cases by their jobs, nodes, queues, changes, tasks and nonzero choices, and then by a weighted sum."""
    tables = tables_of(cases)
    changes = np.concatenate(
        [tables["edits"][..., EditChoice.AFTER], tables["jobs"][..., JobChoice.CANCELLED_AFTER]]
        + [tables["resource_quotas"][..., ResourceQuotaChoice.EDITED_AT]]
        + [tables["nodes"][..., choice] for choice in _NODE_TIMES],
        axis=-1,
    )
    key, rows = np.zeros(len(cases), np.int64), {name: table[..., JobChoice.PRESENT] for name, table in tables.items()}
    for part in (rows["jobs"], rows["nodes"], rows["queues"], changes, rows["tasks"]):
        key = key * 32 + np.count_nonzero(part, axis=-1)
    zero_quotas = (cases[:, _QUOTAS.ravel()] == 1).sum(axis=1)  # a quota of 0 reads worse than a small one
    total = np.minimum(np.einsum("ij,j", cases, _WEIGHTS) + 8 * zero_quotas, 2**24 - 1)
    ordered: NDArray[np.int64] = (key * 1024 + np.count_nonzero(cases, axis=1)) * 2**24 + total
    return ordered


def shrink(space: SearchSpace, case: Choices, test: Test) -> Choices:
    while True:
        rounds = ([proposal for each in passes for proposal in each(case)] for passes in PASSES)
        steps = (_step(space, case, np.array(proposals, np.int32).reshape(-1, WIDTH), test) for proposals in rounds)
        simpler = next((each for each in steps if each is not None), None)
        if simpler is None:
            return case
        case = simpler


def _step(space: SearchSpace, case: Choices, proposals: Choices, test: Test) -> Choices | None:
    """Returns the simplest proposal that passes, combined with as many of the next best as still pass."""
    good = _passing(space, case, proposals, test)
    if not len(good):
        return None
    together = _passing(space, good[0], np.minimum.accumulate(good)[1:], test)
    best: Choices = together[0] if len(together) else good[0]
    return best


def _passing(space: SearchSpace, case: Choices, proposals: Choices, test: Test) -> Choices:
    """Returns the normalised proposals that are simpler than the case and pass the test, the simplest first."""
    normalised = space.choices(proposals) if len(proposals) else proposals
    keys = complexity(normalised)
    order = np.argsort(keys, kind="stable")[: (keys < complexity(case[None])[0]).sum()]
    simpler = normalised[list({normalised[row].tobytes(): row for row in order}.values())]
    return simpler[test(simpler)] if len(simpler) else simpler


def _with(case: Choices, places: Array | int, values: Array | int) -> Choices:
    proposal = case.copy()
    proposal[places] = values
    return proposal


def _set(case: Choices) -> Array:
    return np.setdiff1d(np.flatnonzero(case), _NAMES)


def _drop_rows(case: Choices) -> Iterator[Choices]:
    for table in _AT.values():
        yield from (_with(case, place, 0) for place in table[:, JobChoice.PRESENT] if case[place])


def _lower_each(case: Choices) -> Iterator[Choices]:
    for place in _set(case):
        choice = int(case[place])
        lower = {0, 1, 2, choice // 2, choice * 3 // 4, choice - choice // 10, choice - 1}
        yield from (_with(case, place, value) for value in lower - {choice} if value < choice or place in _QUOTAS)


def _lower_groups(case: Choices) -> Iterator[Choices]:
    """Lowers related choices together, so that amounts keep their proportions and times keep their order."""
    for group, least in _groups(case):
        choices = case[group]
        if choices.any():
            above = np.maximum(choices - least, 0)
            halves = above // 2, (above + 1) // 2
            for lower in (above * 0, *halves, np.maximum(above - 1, above > 0), above - (above > 0)):
                yield _with(case, group, choices - above + lower)
            yield _with(case, group, 0)


def _groups(case: Choices) -> Iterator[tuple[Array, Array | int]]:
    """Yields each group of related choices, with the values that stand for an amount of 0."""
    yield _TIMES, 0
    for table in _AT.values():
        is_shared = np.count_nonzero(case[table], axis=0) > 1
        yield from ((column, 0) for column in table.T[1:][is_shared[1:]] if column[0] not in _NAMES)
    yield _AT["tasks"][:, [TaskChoice.MORE, TaskChoice.SLACK]].ravel(), 0
    edits = tables_of(case)["edits"][:, EditChoice.CHOICE] - QueueChoice.CAPABILITY
    for resource in range(AMOUNTS):
        edited = _AT["edits"][(edits >= 0) & (edits % AMOUNTS == resource), EditChoice.VALUE]
        quotas = np.concatenate([_QUOTAS[:, resource::AMOUNTS].ravel(), edited])
        nodes, requests = _AT["nodes"][:, NodeChoice.AMOUNTS + resource], _AT["tasks"][:, TaskChoice.AMOUNTS + resource]
        for others in ([nodes, requests], [nodes], [nodes, _AT["tasks"][:, TaskChoice.MORE]]):
            group = np.concatenate([quotas, *others, *([_HARD] if case[_KEY] == resource else [])])
            yield group, np.arange(len(group)) < len(quotas)
    cells = _QUOTAS.reshape(QUEUES, -1, FLAVOR_RESOURCES).transpose(0, 2, 1).reshape(QUEUES * FLAVOR_RESOURCES, -1)
    yield from ((cell, 1) for cell in cells[np.count_nonzero(case[cells], axis=1) > 1])


def _lower_pairs(case: Choices) -> Iterator[Choices]:
    """Lowers two choices at once, such as a request and the quota that it just exceeds."""
    places = np.setdiff1d(_set(case), np.concatenate([table[:, JobChoice.PRESENT] for table in _AT.values()]))
    for pair in itertools.combinations(places[np.argsort(-case[places], kind="stable")][:_MOST_PAIRS], 2):
        yield _with(case, np.array(pair), case[list(pair)] - 1)


def _merge_rows(case: Choices) -> Iterator[Choices]:
    """Merges two nodes, two jobs, or the pods of one task."""
    tables = tables_of(case)
    for kept, gone in itertools.permutations(np.flatnonzero(tables["nodes"][:NODES, NodeChoice.PRESENT]), 2):
        amounts = tables["nodes"][[kept, gone], NodeChoice.AMOUNTS :].sum(axis=0)
        yield _with(_with(case, _AT["nodes"][gone], 0), _AT["nodes"][kept, NodeChoice.AMOUNTS :], amounts)
    for kept, gone in itertools.permutations(np.flatnonzero(tables["jobs"][:JOBS, JobChoice.PRESENT]), 2):
        one, other = (tables["tasks"][each * TASKS_A_JOB] for each in (kept, gone))
        without, places = _with(case, _AT["jobs"][gone], 0), _AT["tasks"][kept * TASKS_A_JOB]
        yield _with(without, places[TaskChoice.AMOUNTS :], one[TaskChoice.AMOUNTS :] + other[TaskChoice.AMOUNTS :])
        yield _with(without, places[TaskChoice.MORE], one[TaskChoice.MORE] + other[TaskChoice.MORE] + 1)
    for task, places in zip(tables["tasks"], _AT["tasks"], strict=True):
        if task[TaskChoice.MORE]:
            amounts = task[TaskChoice.AMOUNTS :] * (task[TaskChoice.MORE] + 1)
            yield _with(_with(case, places[TaskChoice.MORE], 0), places[TaskChoice.AMOUNTS :], amounts)


def _merge_tasks(case: Choices) -> Iterator[Choices]:
    """Merges a job's tasks into one, and also tries that on nodes that each hold exactly one pod."""
    tables = tables_of(case)
    for job in np.flatnonzero(tables["tasks"][1::TASKS_A_JOB, TaskChoice.PRESENT]):
        tasks, places = (each["tasks"][job * TASKS_A_JOB :][:TASKS_A_JOB] for each in (tables, _AT))
        for task in tasks:
            merged = _with(_with(case, places, 0), places[0], task)
            merged[places[0, TaskChoice.MORE]] = tasks[:, TaskChoice.MORE].sum() + 1
            yield from (merged, _with(merged, _AT["nodes"][:, NodeChoice.AMOUNTS :], task[TaskChoice.AMOUNTS :]))


def _swap_resources(case: Choices) -> Iterator[Choices]:
    """Swaps two resources. GPUs weigh least in `complexity`, since most readers think in GPUs."""
    edited = tables_of(case)["edits"][:, EditChoice.CHOICE]
    for one, other in itertools.combinations(range(AMOUNTS), 2):
        resource = np.where(edited >= QueueChoice.CAPABILITY, (edited - QueueChoice.CAPABILITY) % AMOUNTS, -1)
        choices = edited + (other - one) * ((resource == one).astype(int) - (resource == other))
        swapped = _with(case, _AMOUNTS[:, [one, other]], case[_AMOUNTS[:, [other, one]]])
        swapped[_KEY] = {one: other, other: one}.get(case[_KEY], case[_KEY])
        yield _with(swapped, _AT["edits"][:, EditChoice.CHOICE], choices)


def _drop_and_lower(case: Choices) -> Iterator[Choices]:
    """Drops a row and lowers a limit, which the remaining rows may no longer reach."""
    for without in _drop_rows(case):
        for place in np.intersect1d(_set(without), np.append(_QUOTAS, _AT["nodes"][:, NodeChoice.AMOUNTS :])):
            choice = int(case[place])
            yield from (
                _with(without, place, value) for value in {choice - 1, choice - 2, (choice + 1) // 2} if value > 0
            )


PASSES = (
    (_drop_rows, _lower_each, _lower_groups),
    (_merge_rows, _merge_tasks, _swap_resources, _drop_and_lower, _lower_pairs),
)
