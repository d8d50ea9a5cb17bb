"""Writes a sketch's queues as Kueue reads them."""

from lab.kernel.generator.genes import AMOUNTS, EDITS, FLAVORS, NODES, QUEUES, Fungibility, NodeGene, QueueGene
from lab.kernel.generator.rows import is_leaf, node_at
from lab.kernel.generator.state import Sketcher
from lab.kernel.inputs import TraceSpec
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.quotas import Victims

UNLABELLED, LABELLED = 0, FLAVORS
"""Where each pair begins in `Quotas.flavors`. Two flavors stand for the two zones, if nodes have zones."""
EPOCHS = EDITS + 1


@kernel
def pack_layout(s: Sketcher, trace: TraceSpec, number: int) -> None:
    quotas, layout = s.inputs.quotas, s.inputs.quotas.layouts[number]
    layout.first_revision = s.packing.revisions
    for is_queue in (False, True):
        for slot in range(QUEUES):
            if s.edited[slot][QueueGene.PRESENT] and is_leaf(s.edited, 0, slot) == is_queue:
                s.quota_node_numbers[slot] = layout.quota_nodes
                quotas.quota_node_of[trace.first_queue + s.queue_numbers[slot]] = (
                    layout.quota_nodes if is_queue else NONE
                )
                layout.quota_nodes += 1
                layout.has_choice |= is_queue and s.edited[slot][QueueGene.FLAVORS] > 0
    pack_revision(s, number, 0, NONE)


@kernel
def pack_revision(s: Sketcher, number: int, step: int, edited: int) -> None:
    layout, revision = s.inputs.quotas.layouts[number], s.inputs.quotas.revisions[s.packing.revisions]
    revision.at, revision.first_quota_node = step * s.rules.step, s.packing.quota_nodes
    has_flavors = has_zones = False
    for slot in range(QUEUES):
        if s.edited[slot][QueueGene.PRESENT]:
            row = revision.first_quota_node + s.quota_node_numbers[slot]
            _describe_quota_node(s, slot, row)
            _describe_quotas(s, s.edited[slot], row)
            s.inputs.quotas.quota_nodes[row].is_edited = slot == edited
            has_flavors |= s.edited[slot][QueueGene.FLAVORS] > 0
    for slot in range(NODES):
        has_zones |= node_at(s, slot)[NodeGene.ZONE] > 0
    revision.first_flavor = LABELLED if has_flavors and has_zones else UNLABELLED
    s.packing.revisions, s.packing.quota_nodes = s.packing.revisions + 1, s.packing.quota_nodes + layout.quota_nodes
    layout.end_revision = s.packing.revisions


@kernel
def _describe_quota_node(s: Sketcher, slot: int, row: int) -> None:
    queue, spec = s.edited[slot], s.inputs.quotas.quota_nodes[row]
    spec.weight = queue[QueueGene.WEIGHT] + 1.0
    spec.parent = s.quota_node_numbers[queue[QueueGene.PARENT] - 1] if queue[QueueGene.PARENT] else NONE
    spec.weak_up_to = NEVER if queue[QueueGene.WHILE_BORROWING] else -NEVER
    spec.within_queue = queue[QueueGene.WITHIN_QUEUE]
    spec.within_cohort = (Victims.NEVER, Victims.LOWER_PRIORITY, Victims.ANY)[queue[QueueGene.WITHIN_COHORT]]
    spec.stop, spec.is_queue = queue[QueueGene.STOPPED], is_leaf(s.edited, 0, slot)
    spec.is_active, spec.is_strict = spec.is_queue and not queue[QueueGene.STOPPED], queue[QueueGene.STRICT_FIFO] > 0
    spec.stops_on_borrow = queue[QueueGene.FUNGIBILITY] < Fungibility.TRIES_ALL
    spec.stops_on_preempt = queue[QueueGene.FUNGIBILITY] == Fungibility.STOPS_AT_EITHER
    spec.prefers_preemption = queue[QueueGene.FUNGIBILITY] == Fungibility.PREFERS_PREEMPTION


@kernel
def _describe_quotas(s: Sketcher, queue: Table[int], row: int) -> None:
    """It has one resource group."""
    quotas, resources, leader = s.inputs.quotas, len(s.units), NONE
    for resource in range(resources):
        is_covered = resource < AMOUNTS and queue[QueueGene.DESERVED + resource] > 0
        leader = resource if is_covered and leader == NONE else leader
        quotas.leaders[row][resource] = leader if is_covered else NONE
        choices = quotas.choices[row * resources + resource]
        choices[0] = int(queue[QueueGene.FLAVORS] == 2) if is_covered else NONE
        choices[1], choices[2] = 1 - choices[0] if is_covered and queue[QueueGene.FLAVORS] else NONE, NONE
        for flavor in range(FLAVORS):
            fr, gene, unit = flavor * resources + resource, flavor * AMOUNTS + resource, s.units[resource]
            nominal = queue[QueueGene.DESERVED + gene] if is_covered else 0
            most = queue[QueueGene.CAPABILITY + gene] if is_covered else 0
            least = queue[QueueGene.GUARANTEE + gene] if is_covered else 0
            quotas.nominal[row][fr] = max(nominal - 1, 0) * unit
            quotas.borrowing_limit[row][fr] = (most - nominal) * unit if most else NEVER
            quotas.lending_limit[row][fr] = (nominal - least) * unit if least else NEVER
