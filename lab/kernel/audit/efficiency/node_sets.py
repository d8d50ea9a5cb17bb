"""Fast path: lets a search for room pass over the nodes that a pod may not use, or that have too few GPUs free.

The nodes are kept in bit sets, by constraint and by their free GPUs. A set may hold more nodes than have room.
"""

from lab.kernel.audit.efficiency.state import GPU_LEVELS, WORD, NodeUse
from lab.kernel.audit.node_rules import constraint_of
from lab.kernel.audit.state import Audit
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import kernel, lowest_bit

FEWEST_NODES = 12  # on fewer, a scan is quicker


@kernel
def gpu_level(gpu: int) -> int:
    """Counts from 0 for no GPU, through a part of one, to 1, 2, 4, and 8 or more."""
    return int(gpu > 0) + int(gpu >= DEVICE) + int(gpu >= 2 * DEVICE) + int(gpu >= 4 * DEVICE) + int(gpu >= 8 * DEVICE)


@kernel
def open_node_sets(a: Audit, use: NodeUse, is_searched: bool) -> None:
    nodes = a.inputs.traces[a.position.trace].nodes
    use.head.has_sets = is_searched and a.efficiency.progress.fast_paths and nodes >= FEWEST_NODES
    use.head.edits += 1
    for node in range(nodes if use.head.has_sets else 0):
        sort_node(a, use, node)


@kernel
def sort_node(a: Audit, use: NodeUse, node: int) -> None:
    """Call this whenever the node's use has changed."""
    if use.head.has_sets:
        capacity = a.inputs.capacity[a.inputs.traces[a.position.trace].first_node + node]
        reached, sets = gpu_level(capacity[GPU] - use.amounts[node][GPU]), use.with_gpus[node // WORD]
        for level in range(GPU_LEVELS):
            sets[level] = sets[level] & ~(1 << node % WORD) | int(level <= reached) << node % WORD


@kernel
def next_candidate(a: Audit, use: NodeUse, task: int, node: int) -> int:
    """The first node, from this one on, that may have room for a pod. It is beyond the last if there is none."""
    if not use.head.has_sets:
        return node
    constraint, nodes = constraint_of(a, task), a.inputs.traces[a.position.trace].nodes
    if use.allowed_at[constraint] != use.head.edits:
        _find_allowed(a, use, constraint)
    level, word = gpu_level(a.inputs.requests[a.inputs.tasks[task].shape][GPU]), node // WORD
    unseen = -1 << node % WORD
    while word * WORD < nodes:
        bits = unseen & use.allowed[constraint][word] & use.with_gpus[word][level]
        if bits != 0:
            return word * WORD + lowest_bit(bits)
        word, unseen = word + 1, -1
        a.efficiency.progress.steps += word & 1
    return nodes


@kernel
def _find_allowed(a: Audit, use: NodeUse, constraint: int) -> None:
    allowed, use.allowed_at[constraint] = use.allowed[constraint], use.head.edits
    for word in range(len(allowed)):
        allowed[word] = 0
    for node in range(a.inputs.traces[a.position.trace].nodes):
        allowed[node // WORD] |= int(a.inputs.allowed[constraint][use.profiles[node]]) << node % WORD
