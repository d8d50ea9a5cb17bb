"""Writes a sketch's nodes, queues and their changes as a scheduler's inputs, just as loading its scenario would."""

from lab.kernel.generator.genes import AMOUNTS, EDITS, FLAVOR_RESOURCES, NODES, QUEUES, EditGene, NodeGene, QueueGene
from lab.kernel.generator.pack_jobs import ONE_POD, add_change
from lab.kernel.generator.pack_quotas import pack_layout, pack_revision
from lab.kernel.generator.rows import copy, edit_at, is_leaf, node_at, queue_at
from lab.kernel.generator.state import Sketcher
from lab.kernel.inputs import GPU, ChangeKind, TraceSpec
from lab.kernel.jit import NEVER, NONE, Table, kernel


@kernel
def pack_nodes(s: Sketcher, trace: TraceSpec) -> None:
    trace.first_node, trace.nodes, devices = s.packing.nodes, 0, 0
    for slot in range(NODES):
        node = node_at(s, slot)
        if not node[NodeGene.PRESENT]:
            continue
        spec, capacity = s.inputs.nodes[s.packing.nodes], s.inputs.capacity[s.packing.nodes]
        spec.profile, spec.from_start = node[NodeGene.ZONE], node[NodeGene.ADDED_AT] == 0
        spec.first_device, spec.devices = devices, node[NodeGene.AMOUNTS + GPU]
        for resource in range(AMOUNTS):
            capacity[resource] = node[NodeGene.AMOUNTS + resource] * s.units[resource]
        limit = node[NodeGene.POD_LIMIT] * ONE_POD
        capacity[s.packing.pods_column] = limit if limit else s.packing.pods_a_node
        if node[NodeGene.ADDED_AT]:
            add_change(s, trace, node[NodeGene.ADDED_AT], ChangeKind.ADD_NODE, trace.nodes, 0)
        if node[NodeGene.REMOVED_AFTER]:
            step = node[NodeGene.ADDED_AT] + node[NodeGene.REMOVED_AFTER]
            add_change(s, trace, step, ChangeKind.REMOVE_NODE, trace.nodes, 0)
        devices, trace.nodes, s.packing.nodes = devices + spec.devices, trace.nodes + 1, s.packing.nodes + 1


@kernel
def number_queues(s: Sketcher, trace: TraceSpec) -> None:
    """Of Kueue's objects, the ClusterQueues come first."""
    trace.first_queue, trace.queues = s.packing.queues, 0
    for slot in range(QUEUES):
        copy(queue_at(s, slot), s.edited[slot])
    for is_late in (False, True):
        for slot in range(QUEUES):
            is_cohort = s.rules.has_objects and not is_leaf(s.edited, 0, slot)
            if s.edited[slot][QueueGene.PRESENT] and is_cohort == is_late:
                s.queue_numbers[slot], trace.queues = trace.queues, trace.queues + 1
    s.packing.queues += trace.queues


@kernel
def pack_queues(s: Sketcher, trace: TraceSpec, number: int) -> None:
    for slot in range(QUEUES):
        if s.edited[slot][QueueGene.PRESENT]:
            _describe(s, slot, trace.first_queue + s.queue_numbers[slot])
    if s.packing.with_quotas:
        pack_layout(s, trace, number)
    step = 0
    for index in range(EDITS):
        edit = edit_at(s, index)
        if edit[EditGene.AFTER]:
            step, slot = step + edit[EditGene.AFTER], edit[EditGene.QUEUE]
            s.edited[slot][edit[EditGene.GENE]] = edit[EditGene.VALUE]
            _change(s, trace, step, slot, s.rules.has_objects and edit[EditGene.GENE] >= QueueGene.DESERVED)
            if s.packing.with_quotas:
                pack_revision(s, number, step, slot)


@kernel
def _change(s: Sketcher, trace: TraceSpec, step: int, slot: int, with_ancestors: bool) -> None:
    """A cohort's plain quotas include its members'. Parents change first."""
    for each in range(slot + 1):
        if each == slot or (with_ancestors and _is_below(s, slot, each)):
            _describe(s, each, s.packing.queues)
            add_change(s, trace, step, ChangeKind.QUEUE, s.queue_numbers[each], s.packing.queues)
            s.packing.queues += 1


@kernel
def _is_below(s: Sketcher, slot: int, ancestor: int) -> bool:
    while slot > ancestor:
        slot = s.edited[slot][QueueGene.PARENT] - 1
    return slot == ancestor


@kernel
def _describe(s: Sketcher, slot: int, row: int) -> None:
    inputs, queue, spec = s.inputs, s.edited[slot], s.inputs.queues[row]
    spec.weight, spec.priority = queue[QueueGene.WEIGHT] + 1, queue[QueueGene.PRIORITY]
    spec.parent = s.queue_numbers[queue[QueueGene.PARENT] - 1] if queue[QueueGene.PARENT] else NONE
    spec.closed, spec.reclaimable = queue[QueueGene.STOPPED] > 0, not queue[QueueGene.UNRECLAIMABLE]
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
        queue[QueueGene.CAPABILITY + fr] - 1,
        queue[QueueGene.GUARANTEE + fr] - 1,
        queue[QueueGene.DESERVED + fr] - 1,
    )


@kernel
def _summed(s: Sketcher, slot: int, resource: int) -> tuple[int, int, int]:
    """Likewise for one of Kueue's objects, as `lab.model.kueue.to_plain` has it."""
    capability = guarantee = deserved = 0
    is_covered = is_uncapped = False
    for fr in range(resource, FLAVOR_RESOURCES, AMOUNTS):
        most, least, own = _plain(s.edited[slot], fr)
        nominal, is_there = 0, False
        for quota_node in range(slot, QUEUES):
            if s.edited[quota_node][QueueGene.DESERVED + fr] > 0 and _is_below(s, quota_node, slot):
                nominal, is_there = nominal + s.edited[quota_node][QueueGene.DESERVED + fr] - 1, True
        deserved, is_covered = deserved + nominal, is_covered or is_there
        capability += nominal + (0 if most == NONE else most - own)
        guarantee += 0 if least == NONE else nominal - own + least
        is_uncapped |= is_there and most == NONE and s.edited[slot][QueueGene.PARENT] > 0
    if not is_covered:
        return NONE, NONE, NONE
    return NONE if is_uncapped else capability, guarantee if guarantee > 0 else NONE, deserved
