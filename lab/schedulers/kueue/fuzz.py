"""Which fuzz cases suit Kueue, and how their queues become ClusterQueues and Cohorts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lab.formats.kueue.specs import manifests
from lab.formats.written import Entry
from lab.kernel.generator.choices import AMOUNTS, Feature, Fungibility, QueueChoice
from lab.kernel.inputs import ChangeKind, Inputs
from lab.kernel.jit import NEVER, NONE
from lab.model.kueue.objects import ClusterQueue, Cohort, Flavor, Group, Objects, Quota, Rules
from lab.model.labels import Requirement, Selector
from lab.model.namespaces import NAME_LABEL
from lab.model.policy import Policy
from lab.model.units import unit_of
from lab.schedulers.fuzzing import (
    COMMON_FEATURES,
    FIRST_QUOTA_CHOICES,
    GUESTS,
    RESOURCES,
    ZONES,
    Fuzzing,
    QueueObjects,
    Row,
)
from lab.schedulers.kueue.causes import EDIT_EVICTS_NOTHING, QUOTA_WITHOUT_NODES
from lab.schedulers.kueue.settings import Configuration

_FLAVORS = ("first", "second")
_NO_GUESTS = Selector((Requirement(NAME_LABEL, "NotIn", (GUESTS,)),))
_NO_DEFAULTS = "`queue_defaults` has no effect without --cluster: the search makes up each queue's own rules"
_OF_PLAIN_QUEUES = {Feature.PINNED, Feature.UNRECLAIMABLE, Feature.QUEUE_PRIORITIES}
_FUNGIBILITY: dict[int, Entry] = {
    Fungibility.USUAL: {},
    Fungibility.STOPS_AT_EITHER: {"when_can_preempt": "MayStopSearch"},
    Fungibility.TRIES_ALL: {"when_can_borrow": "TryNextFlavor"},
    Fungibility.PREFERS_PREEMPTION: {"when_can_borrow": "TryNextFlavor", "preference": "PreemptionOverBorrowing"},
}


def fuzzing(policy: Policy) -> Fuzzing:
    has_defaults = Configuration.of(policy).queue_defaults != Configuration().queue_defaults
    return Fuzzing(
        reads=COMMON_FEATURES
        | {Feature.NO_NODES, Feature.FLAVORS, Feature.PREEMPTION, Feature.STRICT_FIFO, Feature.NAMESPACES},
        refuses={Feature.SHARING, Feature.LOOSE_GANGS, *_OF_PLAIN_QUEUES},
        nests_quotas=False,
        one_elastic_task=True,
        queue_objects=QueueObjects(manifests=_manifests, flavors=_every_flavor()),
        is_model=True,
        without_cluster=[_NO_DEFAULTS] if has_defaults else [],
        signs={QUOTA_WITHOUT_NODES.name: _quotas_exceed_nodes, EDIT_EVICTS_NOTHING.name: _follows_an_edit},
    )


def _follows_an_edit(inputs: Inputs, violation: np.void) -> bool:
    return bool((_changes_before(inputs, violation)["kind"] == ChangeKind.QUEUE).any())


def _changes_before(inputs: Inputs, violation: np.void) -> NDArray[np.void]:
    trace = inputs.arrays["traces"][violation["trace"]]
    changes = inputs.arrays["changes"][trace["first_change"] : trace["end_change"]]
    return np.asarray(changes[changes["at"] <= violation["time"]])


def _quotas_exceed_nodes(inputs: Inputs, violation: np.void) -> bool:
    """In the resource of the violation, and at its time."""
    arrays, resource = inputs.arrays, violation["resource"]
    trace = arrays["traces"][violation["trace"]]
    queues, nodes = trace["first_queue"] + np.arange(trace["queues"]), trace["first_node"] + np.arange(trace["nodes"])
    is_up = arrays["nodes"]["from_start"][nodes]
    for change in _changes_before(inputs, violation):
        if change["kind"] == ChangeKind.QUEUE:
            queues[change["target"]] = change["spec"]
        elif change["kind"] in (ChangeKind.ADD_NODE, ChangeKind.REMOVE_NODE):
            is_up[change["target"]] = change["kind"] == ChangeKind.ADD_NODE
    quotas = arrays["deserved"][queues[arrays["queues"]["parent"][queues] == NONE], resource]
    return bool(len(nodes) and quotas[quotas != NEVER].sum() > arrays["capacity"][nodes[is_up], resource].sum())


def _manifests(queues: list[Row], names: Sequence[str], has_zones: bool, has_guests: bool) -> list[Entry]:
    return manifests(_objects(queues, names, has_zones), keeps_selectors=has_guests)


def _flavors(has_two: bool, has_zones: bool) -> dict[str, Flavor]:
    labels = ZONES[1:] if has_two and has_zones else ({}, {})
    return {name: Flavor(tuple(own.items())) for name, own in zip(_FLAVORS[: 1 + has_two], labels, strict=False)}


def _objects(queues: list[Row], names: Sequence[str], has_zones: bool) -> Objects:
    parents = {queue[QueueChoice.PARENT] - 1 for queue in queues}
    cohorts, cluster_queues = {}, {}
    for slot, queue in enumerate(queues):
        parent = names[queue[QueueChoice.PARENT] - 1] if queue[QueueChoice.PARENT] else None
        shared = (parent, list(_groups(queue)), queue[QueueChoice.WEIGHT] + 1.0)
        if slot in parents:
            cohorts[names[slot]] = Cohort(*shared)
        elif queue[QueueChoice.PRESENT]:
            cluster_queues[names[slot]] = ClusterQueue(*shared, _rules(queue), _NO_GUESTS)
    return Objects(0, _flavors(any(queue[QueueChoice.FLAVORS] for queue in queues), has_zones), cohorts, cluster_queues)


def _groups(queue: Row) -> Iterator[Group]:
    def quota(cell: int, unit: int) -> Quota:
        most, least, nominal = (queue[first + cell] for first in FIRST_QUOTA_CHOICES.values())
        return Quota(
            (nominal - 1) * unit, (most - nominal) * unit if most else None, (nominal - least) * unit if least else None
        )

    covered = [(index, resource) for index, resource in enumerate(RESOURCES) if queue[QueueChoice.DESERVED + index]]
    if covered:
        yield {
            _FLAVORS[flavor]: {
                resource: quota(flavor * AMOUNTS + index, unit_of(resource)) for index, resource in covered
            }
            for flavor in ((0,), (0, 1), (1, 0))[queue[QueueChoice.FLAVORS]]
        }


def _rules(queue: Row) -> Rules:
    rules = Rules(
        queueing_strategy=("BestEffortFIFO", "StrictFIFO")[queue[QueueChoice.STRICT_FIFO]],
        within_cluster_queue=("Never", "LowerPriority", "LowerOrNewerEqualPriority")[queue[QueueChoice.WITHIN_QUEUE]],
        reclaim_within_cohort=("Never", "LowerPriority", "Any")[queue[QueueChoice.WITHIN_COHORT]],
        borrow_within_cohort=("Never", "LowerPriority")[queue[QueueChoice.WHILE_BORROWING]],
        stop_policy=("None", "Hold", "HoldAndDrain")[queue[QueueChoice.STOPPED]],
    )
    return replace(rules, **_FUNGIBILITY[queue[QueueChoice.FUNGIBILITY]])


def _every_flavor() -> list[Flavor]:
    """Two flavors without labels, and then one for each zone."""
    return [flavor for has_zones in (False, True) for flavor in _flavors(True, has_zones).values()]
