"""Writes a case's nodes, queues and changes as a scheduler's inputs, just as loading its scenario would."""

from lab.kernel.generator.choices import (
    AMOUNTS,
    EDITS,
    FLAVOR_RESOURCES,
    FLAVORS,
    NODES,
    QUEUES,
    ZONES,
    EditChoice,
    Fungibility,
    NodeChoice,
    QueueChoice,
)
from lab.kernel.generator.pack_jobs import ONE_POD, add_change
from lab.kernel.generator.state import CaseGenerator, copy, edit_at, is_leaf, node_at, queue_at
from lab.kernel.inputs import GPU, ChangeKind, NodeSpec, TraceSpec
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.quotas import Victims

UNLABELLED, LABELLED = 0, FLAVORS
"""Where each pair begins in `Quotas.flavors`. Two flavors stand for the two zones, if nodes have zones."""
REVISIONS = EDITS + 1


@kernel
def pack_layout(s: CaseGenerator, trace: TraceSpec, number: int) -> None:
    quotas, layout = s.inputs.quotas, s.inputs.quotas.layouts[number]
    layout.first_revision = s.packing.revisions
    for is_queue in (False, True):
        for slot in range(QUEUES):
            if s.edited[slot][QueueChoice.PRESENT] and is_leaf(s.edited, 0, slot) == is_queue:
                s.quota_node_numbers[slot] = layout.quota_nodes
                quotas.quota_node_of[trace.first_queue + s.queue_numbers[slot]] = (
                    layout.quota_nodes if is_queue else NONE
                )
                layout.quota_nodes += 1
                layout.has_choice |= is_queue and s.edited[slot][QueueChoice.FLAVORS] > 0
    pack_revision(s, number, 0, NONE)


@kernel
def pack_revision(s: CaseGenerator, number: int, step: int, edited: int) -> None:
    layout, revision = s.inputs.quotas.layouts[number], s.inputs.quotas.revisions[s.packing.revisions]
    revision.at, revision.first_quota_node = step * s.rules.step, s.packing.quota_nodes
    has_flavors = has_zones = False
    for slot in range(QUEUES):
        if s.edited[slot][QueueChoice.PRESENT]:
            row = revision.first_quota_node + s.quota_node_numbers[slot]
            _describe_quota_node(s, slot, row)
            _describe_quotas(s, s.edited[slot], row)
            s.inputs.quotas.quota_nodes[row].is_edited = slot == edited
            has_flavors |= s.edited[slot][QueueChoice.FLAVORS] > 0
    for slot in range(NODES):
        has_zones |= node_at(s, slot)[NodeChoice.ZONE] > 0
    revision.first_flavor = LABELLED if has_flavors and has_zones else UNLABELLED
    s.packing.revisions, s.packing.quota_nodes = s.packing.revisions + 1, s.packing.quota_nodes + layout.quota_nodes
    layout.end_revision = s.packing.revisions


@kernel
def _describe_quota_node(s: CaseGenerator, slot: int, row: int) -> None:
    queue, spec = s.edited[slot], s.inputs.quotas.quota_nodes[row]
    spec.weight = queue[QueueChoice.WEIGHT] + 1.0
    spec.parent = s.quota_node_numbers[queue[QueueChoice.PARENT] - 1] if queue[QueueChoice.PARENT] else NONE
    spec.priority_threshold = NEVER if queue[QueueChoice.WHILE_BORROWING] else -NEVER
    spec.within_queue = queue[QueueChoice.WITHIN_QUEUE]
    spec.within_cohort = (Victims.NEVER, Victims.LOWER_PRIORITY, Victims.ANY)[queue[QueueChoice.WITHIN_COHORT]]
    spec.stop, spec.is_queue = queue[QueueChoice.STOPPED], is_leaf(s.edited, 0, slot)
    spec.is_active, spec.is_strict = (
        spec.is_queue and not queue[QueueChoice.STOPPED],
        queue[QueueChoice.STRICT_FIFO] > 0,
    )
    spec.stops_on_borrow = queue[QueueChoice.FUNGIBILITY] < Fungibility.TRIES_ALL
    spec.stops_on_preempt = queue[QueueChoice.FUNGIBILITY] == Fungibility.STOPS_AT_EITHER
    spec.prefers_preemption = queue[QueueChoice.FUNGIBILITY] == Fungibility.PREFERS_PREEMPTION


@kernel
def _describe_quotas(s: CaseGenerator, queue: Table[int], row: int) -> None:
    """A generated queue has one resource group."""
    quotas, resources, leader = s.inputs.quotas, len(s.units), NONE
    for resource in range(resources):
        is_covered = resource < AMOUNTS and queue[QueueChoice.DESERVED + resource] > 0
        leader = resource if is_covered and leader == NONE else leader
        quotas.leaders[row][resource] = leader if is_covered else NONE
        choices = quotas.choices[row * resources + resource]
        choices[0] = int(queue[QueueChoice.FLAVORS] == 2) if is_covered else NONE
        choices[1], choices[2] = 1 - choices[0] if is_covered and queue[QueueChoice.FLAVORS] else NONE, NONE
        for flavor in range(FLAVORS):
            fr, choice, unit = flavor * resources + resource, flavor * AMOUNTS + resource, s.units[resource]
            nominal = queue[QueueChoice.DESERVED + choice] if is_covered else 0
            most = queue[QueueChoice.CAPABILITY + choice] if is_covered else 0
            least = queue[QueueChoice.GUARANTEE + choice] if is_covered else 0
            quotas.nominal[row][fr] = max(nominal - 1, 0) * unit
            quotas.borrowing_limit[row][fr] = (most - nominal) * unit if most else NEVER
            quotas.lending_limit[row][fr] = (nominal - least) * unit if least else NEVER


@kernel
def pack_nodes(s: CaseGenerator, trace: TraceSpec) -> None:
    trace.first_node, trace.nodes, devices = s.packing.nodes, 0, 0
    for slot in range(NODES):
        node = node_at(s, slot)
        if not node[NodeChoice.PRESENT]:
            continue
        spec, capacity = s.inputs.nodes[s.packing.nodes], s.inputs.capacity[s.packing.nodes]
        spec.from_start = node[NodeChoice.ADDED_AT] == 0
        _pack_taint(s, trace, node, spec)
        spec.first_device, spec.devices = devices, node[NodeChoice.AMOUNTS + GPU]
        for resource in range(AMOUNTS):
            capacity[resource] = node[NodeChoice.AMOUNTS + resource] * s.units[resource]
        limit = node[NodeChoice.POD_LIMIT] * ONE_POD
        capacity[s.packing.pods_column] = limit if limit else s.packing.pods_a_node
        if node[NodeChoice.ADDED_AT]:
            add_change(s, trace, node[NodeChoice.ADDED_AT], ChangeKind.ADD_NODE, trace.nodes, 0)
        if node[NodeChoice.REMOVED_AFTER]:
            step = node[NodeChoice.ADDED_AT] + node[NodeChoice.REMOVED_AFTER]
            add_change(s, trace, step, ChangeKind.REMOVE_NODE, trace.nodes, 0)
        devices, trace.nodes, s.packing.nodes = devices + spec.devices, trace.nodes + 1, s.packing.nodes + 1


@kernel
def _pack_taint(s: CaseGenerator, trace: TraceSpec, node: Table[int], spec: NodeSpec) -> None:
    plain, begin, span = node[NodeChoice.ZONE], node[NodeChoice.TAINTED_AT], node[NodeChoice.TAINTED_FOR]
    tainted = plain + ZONES * node[NodeChoice.TAINT]
    spec.profile, spec.any_profile = plain if begin else tainted, plain if begin or span else tainted
    if begin:
        add_change(s, trace, begin, ChangeKind.SET_NODE, trace.nodes, tainted)
    if span:
        add_change(s, trace, begin + span, ChangeKind.SET_NODE, trace.nodes, plain)


@kernel
def number_queues(s: CaseGenerator, trace: TraceSpec) -> None:
    """Numbers the queues as loading would, with ClusterQueues before Cohorts."""
    trace.first_queue, trace.queues = s.packing.queues, 0
    for slot in range(QUEUES):
        copy(queue_at(s, slot), s.edited[slot])
    for is_late in (False, True):
        for slot in range(QUEUES):
            is_cohort = s.rules.has_objects and not is_leaf(s.edited, 0, slot)
            if s.edited[slot][QueueChoice.PRESENT] and is_cohort == is_late:
                s.queue_numbers[slot], trace.queues = trace.queues, trace.queues + 1
    s.packing.queues += trace.queues


@kernel
def pack_queues(s: CaseGenerator, trace: TraceSpec, number: int) -> None:
    for slot in range(QUEUES):
        if s.edited[slot][QueueChoice.PRESENT]:
            _describe(s, slot, trace.first_queue + s.queue_numbers[slot])
    if s.packing.with_quotas:
        pack_layout(s, trace, number)
    step = 0
    for index in range(EDITS):
        edit = edit_at(s, index)
        if edit[EditChoice.AFTER]:
            step, slot = step + edit[EditChoice.AFTER], edit[EditChoice.QUEUE]
            s.edited[slot][edit[EditChoice.CHOICE]] = edit[EditChoice.VALUE]
            _change(s, trace, step, slot, s.rules.has_objects and edit[EditChoice.CHOICE] >= QueueChoice.DESERVED)
            if s.packing.with_quotas:
                pack_revision(s, number, step, slot)


@kernel
def _change(s: CaseGenerator, trace: TraceSpec, step: int, slot: int, with_ancestors: bool) -> None:
    """Adds the change of a queue. A cohort's plain quotas include its members', so ancestors may change before it."""
    for each in range(slot + 1):
        if each == slot or (with_ancestors and _is_below(s, slot, each)):
            _describe(s, each, s.packing.queues)
            add_change(s, trace, step, ChangeKind.QUEUE, s.queue_numbers[each], s.packing.queues)
            s.packing.queues += 1


@kernel
def _is_below(s: CaseGenerator, slot: int, ancestor: int) -> bool:
    while slot > ancestor:
        slot = s.edited[slot][QueueChoice.PARENT] - 1
    return slot == ancestor


@kernel
def _describe(s: CaseGenerator, slot: int, row: int) -> None:
    inputs, queue, spec = s.inputs, s.edited[slot], s.inputs.queues[row]
    spec.weight, spec.priority = queue[QueueChoice.WEIGHT] + 1, queue[QueueChoice.PRIORITY]
    spec.parent = s.queue_numbers[queue[QueueChoice.PARENT] - 1] if queue[QueueChoice.PARENT] else NONE
    spec.closed, spec.reclaimable = queue[QueueChoice.STOPPED] > 0, not queue[QueueChoice.UNRECLAIMABLE]
    inputs.capability[row][s.packing.pods_column] = inputs.deserved[row][s.packing.pods_column] = NEVER
    for resource in range(AMOUNTS):
        capability, guarantee, deserved = _summed(s, slot, resource) if s.rules.has_objects else _plain(queue, resource)
        unit = s.units[resource]
        inputs.capability[row][resource] = NEVER if capability == NONE else capability * unit
        inputs.deserved[row][resource] = NEVER if deserved == NONE else deserved * unit
        inputs.guarantee[row][resource] = max(guarantee, 0) * unit
        inputs.states_guarantee[row][resource] = guarantee != NONE
        spec.names_deserved |= deserved != NONE


@kernel
def _plain(queue: Table[int], fr: int) -> tuple[int, int, int]:
    """The capability, the guarantee and `deserved`, each NONE if it is not given."""
    return (
        queue[QueueChoice.CAPABILITY + fr] - 1,
        queue[QueueChoice.GUARANTEE + fr] - 1,
        queue[QueueChoice.DESERVED + fr] - 1,
    )


@kernel
def _summed(s: CaseGenerator, slot: int, resource: int) -> tuple[int, int, int]:
    """Like `_plain`, for one of Kueue's objects. It must agree with `lab.model.kueue.plain`."""
    capability = guarantee = deserved = 0
    is_covered = is_uncapped = False
    for fr in range(resource, FLAVOR_RESOURCES, AMOUNTS):
        most, least, own = _plain(s.edited[slot], fr)
        nominal, is_there = 0, False
        for quota_node in range(slot, QUEUES):
            if s.edited[quota_node][QueueChoice.DESERVED + fr] > 0 and _is_below(s, quota_node, slot):
                nominal, is_there = nominal + s.edited[quota_node][QueueChoice.DESERVED + fr] - 1, True
        deserved, is_covered = deserved + nominal, is_covered or is_there
        capability += nominal + (0 if most == NONE else most - own)
        guarantee += 0 if least == NONE else nominal - own + least
        is_uncapped |= is_there and most == NONE and s.edited[slot][QueueChoice.PARENT] > 0
    if not is_covered:
        return NONE, NONE, NONE
    return NONE if is_uncapped else capability, guarantee if guarantee > 0 else NONE, deserved
