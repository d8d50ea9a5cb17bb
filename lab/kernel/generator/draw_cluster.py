"""Draws a sketch's nodes, queues and edits. What a scheduler would refuse is mended afterwards."""

from lab.kernel.generator.dice import below, below_if, has, near, one_in
from lab.kernel.generator.genes import (
    AMOUNTS,
    EDITS,
    NODES,
    OTHER,
    QUEUES,
    SPARE,
    EditGene,
    Feature,
    NodeGene,
    QueueGene,
)
from lab.kernel.generator.rows import clear, copy, edit_at, is_leaf, node_at, queue_at
from lab.kernel.generator.state import Sketcher
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import Table, kernel

AMPLE = 99
WITHOUT_NODES = 8  # stands for the cluster, and for a node
LAST_STEP = 6


@kernel
def draw_cluster(s: Sketcher) -> None:
    s.dice.focus = (GPU, GPU, GPU, GPU, CPU, CPU, MEMORY, OTHER if has(s, Feature.EXTENDED) else GPU)[below(s, 8)]
    _draw_nodes(s)
    queues = 2 + below(s, QUEUES - 1) if has(s, Feature.TREE) else 1 + below(s, 3)
    for slot in range(QUEUES):
        clear(queue_at(s, slot))
        if slot < queues:
            _draw_queue(s, slot)
    for slot in range(EDITS):
        clear(edit_at(s, slot))
        if has(s, Feature.QUEUE_CHANGES) and (slot == 0 or one_in(s, 3)):
            _draw_edit(s, edit_at(s, slot), below(s, queues))
    if s.rules.nests_quotas:
        _make_room_for_children(s)


@kernel
def _draw_nodes(s: Sketcher) -> None:
    nodes = 0 if has(s, Feature.NO_NODES) else (1, 1, 2, 2, 3)[below(s, 5)]
    for slot in range(NODES):
        node = node_at(s, slot)
        clear(node)
        if slot < nodes or (nodes > 0 and slot == SPARE and has(s, Feature.NODE_CHANGES) and one_in(s, 2)):
            if slot == 0 or has(s, Feature.UNLIKE_NODES):
                _draw_node(s, node, slot > 0)
            else:
                copy(node_at(s, 0), node)
            node[NodeGene.ZONE] = below_if(s, Feature.SELECTORS, 3)
            node[NodeGene.ADDED_AT] = 1 + below(s, LAST_STEP) if slot == SPARE else 0
            is_lost = has(s, Feature.NODE_CHANGES) and one_in(s, 3)
            node[NodeGene.REMOVED_AFTER] = 1 + below(s, LAST_STEP) if is_lost else 0


@kernel
def _draw_node(s: Sketcher, node: Table[int], may_lack_gpus: bool) -> None:
    has_gpus = (s.dice.focus == GPU and not may_lack_gpus) or not one_in(s, 3)
    node[NodeGene.PRESENT] = 1
    node[NodeGene.AMOUNTS + CPU] = (2, 4, 8, 16)[below(s, 4)]
    node[NodeGene.AMOUNTS + GPU] = (1, 2, 3, 4, 4, 8)[below(s, 6)] * has_gpus
    node[NodeGene.AMOUNTS + MEMORY] = (4, 8, 16, 64)[below(s, 2 if s.dice.focus == MEMORY else 4)]
    node[NodeGene.AMOUNTS + OTHER] = below_if(s, Feature.EXTENDED, 5)
    node[NodeGene.POD_LIMIT] = below_if(s, Feature.POD_LIMITS, 6)


@kernel
def total_of(s: Sketcher, resource: int) -> int:
    total = 0
    for slot in range(SPARE):
        total += node_at(s, slot)[NodeGene.AMOUNTS + resource]
    return total if node_at(s, 0)[NodeGene.PRESENT] else WITHOUT_NODES


@kernel
def _draw_queue(s: Sketcher, slot: int) -> None:
    queue = queue_at(s, slot)
    queue[QueueGene.PRESENT] = 1
    if has(s, Feature.TREE) and slot > 0:
        queue[QueueGene.PARENT] = 1 if one_in(s, 2) else below(s, slot + 1)
    queue[QueueGene.WEIGHT] = below_if(s, Feature.WEIGHTS, 3)
    queue[QueueGene.PRIORITY] = below_if(s, Feature.QUEUE_PRIORITIES, 2)
    queue[QueueGene.UNRECLAIMABLE] = below_if(s, Feature.UNRECLAIMABLE, 3) == 1
    queue[QueueGene.FLAVORS] = below_if(s, Feature.FLAVORS, 3)
    queue[QueueGene.FUNGIBILITY] = below_if(s, Feature.FLAVORS, 4)
    queue[QueueGene.STRICT_FIFO] = below_if(s, Feature.STRICT_FIFO, 2)
    queue[QueueGene.WITHIN_QUEUE] = below_if(s, Feature.PREEMPTION, 3)
    queue[QueueGene.WITHIN_COHORT] = min(below_if(s, Feature.PREEMPTION, 4), 2)
    queue[QueueGene.WHILE_BORROWING] = below_if(s, Feature.PREEMPTION, 3) == 1
    for fr in range(AMOUNTS * (2 if queue[QueueGene.FLAVORS] else 1)):
        resource = fr % AMOUNTS
        is_there = resource != OTHER or has(s, Feature.EXTENDED)
        if resource == s.dice.focus or (has(s, Feature.WIDE_QUOTAS) and is_there):
            _draw_quotas(s, queue, fr)
        elif s.rules.has_objects and is_there:
            queue[QueueGene.DESERVED + fr] = AMPLE + 1


@kernel
def _draw_quotas(s: Sketcher, queue: Table[int], fr: int) -> None:
    total = total_of(s, fr % AMOUNTS)
    one, other = _draw_amount(s, total), _draw_amount(s, total)
    low, high = min(one, other), max(one, other)
    is_guaranteed = has(s, Feature.GUARANTEE) and one_in(s, 2)
    if has(s, Feature.CAPABILITY) and not one_in(s, 4):
        queue[QueueGene.CAPABILITY + fr] = high + 1
    if (
        s.rules.has_objects
        or (has(s, Feature.DESERVED) and not one_in(s, 5))
        or (is_guaranteed and s.rules.nests_quotas)
    ):
        queue[QueueGene.DESERVED + fr] = low + 1
    if is_guaranteed:
        queue[QueueGene.GUARANTEE + fr] = (low if one_in(s, 2) else low // 2) + 1


@kernel
def _draw_amount(s: Sketcher, total: int) -> int:
    return 0 if one_in(s, 12) else near(s, total)


@kernel
def _draw_edit(s: Sketcher, edit: Table[int], slot: int) -> None:
    """Only of what the sketch's features allow. One that changes nothing is dropped."""
    choice, gene, value = below(s, 8), QueueGene.STOPPED + 0, below(s, 3)
    if choice == 1 and has(s, Feature.WEIGHTS):
        gene = QueueGene.WEIGHT
    elif choice > 1:
        quota = below(s, 3)
        if not has(s, (Feature.CAPABILITY, Feature.GUARANTEE, Feature.DESERVED)[quota]):
            quota = 0 if has(s, Feature.CAPABILITY) else 1
        if has(s, (Feature.CAPABILITY, Feature.GUARANTEE, Feature.DESERVED)[quota]):
            gene = (QueueGene.CAPABILITY, QueueGene.GUARANTEE, QueueGene.DESERVED)[quota] + s.dice.focus
            value = _draw_amount(s, total_of(s, s.dice.focus)) + 1
    edit[EditGene.AFTER], edit[EditGene.QUEUE] = 1 + below(s, 3), slot
    edit[EditGene.GENE], edit[EditGene.VALUE] = gene, value


@kernel
def _make_room_for_children(s: Sketcher) -> None:
    """Raises each parent to what its children add up to. Mending would lower the children, mostly to nothing."""
    for slot in range(QUEUES - 2, -1, -1):
        parent = queue_at(s, slot)
        for resource in range(0 if is_leaf(s.queues, s.task.row * QUEUES, slot) else AMOUNTS):
            for quota in (QueueGene.GUARANTEE, QueueGene.DESERVED):
                total = 0
                for child in range(slot + 1, QUEUES):
                    if queue_at(s, child)[QueueGene.PARENT] == slot + 1:
                        total += max(queue_at(s, child)[quota + resource] - 1, 0)
                parent[quota + resource] = max(parent[quota + resource], total + (total > 0))
            if parent[QueueGene.CAPABILITY + resource] > 0:
                least = parent[QueueGene.DESERVED + resource]
                parent[QueueGene.CAPABILITY + resource] = max(parent[QueueGene.CAPABILITY + resource], least)


@kernel
def survey(s: Sketcher) -> None:
    """Describes the mended cluster as a site."""
    site, size = s.site, s.site.size
    size.teams = size.limits = size.kinds = 0
    for slot in range(NODES):
        node = node_at(s, slot)
        if node[NodeGene.PRESENT] or slot == 0:
            for resource in range(AMOUNTS):
                amount = node[NodeGene.AMOUNTS + resource] if node[NodeGene.PRESENT] else WITHOUT_NODES
                site.kinds[size.kinds][resource] = amount
            site.selectors[size.kinds] = node[NodeGene.ZONE]
            size.kinds += 1
    for slot in range(QUEUES):
        if is_leaf(s.queues, s.task.row * QUEUES, slot):
            team = site.teams[size.teams]
            team.queue, team.first_limit = slot, size.limits
            _list_limits(s, queue_at(s, slot))
            team.end_limit, size.teams = size.limits, size.teams + 1


@kernel
def _list_limits(s: Sketcher, queue: Table[int]) -> None:
    focus = s.dice.focus
    _add_limit(s, focus, total_of(s, focus))
    _add_limit(s, CPU, total_of(s, CPU))
    for quota in (QueueGene.CAPABILITY, QueueGene.GUARANTEE, QueueGene.DESERVED):
        if queue[quota + focus] > 0:
            _add_limit(s, focus, queue[quota + focus] - 1)


@kernel
def _add_limit(s: Sketcher, resource: int, amount: int) -> None:
    limit = s.site.limits[s.site.size.limits]
    limit.resource, limit.amount = resource, amount
    s.site.size.limits += 1
