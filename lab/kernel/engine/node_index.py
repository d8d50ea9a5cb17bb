"""Fast path: finds the nodes on which a pod fits, without visiting the others.

Each resource has *thresholds*, which are amounts that pods ask for. Each threshold has a bit set of the nodes with that
much room. The candidates for a pod are the intersection of one set for each resource, 62 nodes at a time. Unlike a tree
of maxima, this is not misled by one node with spare GPUs beside another with spare CPUs. Not every request is a
threshold, so each candidate is checked.
"""

from lab.kernel.engine.affinity import has_links, may_join
from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.jit import NONE, kernel, lowest_bit

WORD = 62  # bits used, so that Python's integers and the machine's agree


@kernel
def pod_fits(sim: Sim, cluster: Cluster, shape: int, node: int) -> bool:
    request, room = sim.requests[shape], cluster.room[node]
    for resource in range(len(request)):
        if request[resource] > room[resource]:
            return False
    if sim.clock.affine_task != NONE and not may_join(sim, cluster, sim.clock.affine_task, node):
        return False
    return sim.inputs.allowed[sim.constraints[shape]][cluster.nodes[node].profile]


@kernel
def next_fit(sim: Sim, cluster: Cluster, shape: int, node: int) -> int:
    """The first node, from this one on, with room for a pod of the shape."""
    while node < sim.clock.nodes:
        if cluster.head.indexed:
            node = _next_candidate(sim, cluster, shape, node)
        if node == NONE or pod_fits(sim, cluster, shape, node):
            return node
        node += 1
    return NONE


@kernel
def has_node(sim: Sim, cluster: Cluster, task: int) -> bool:
    """Whether some node would take one more pod of the task."""
    sim.clock.affine_task = task if has_links(sim, task) else NONE
    node = next_fit(sim, cluster, sim.inputs.tasks[task].shape, 0)
    sim.clock.affine_task = NONE
    return node != NONE


@kernel
def _next_candidate(sim: Sim, cluster: Cluster, shape: int, node: int) -> int:
    by_shape, eligible = sim.thresholds.by_shape[shape], cluster.eligible[sim.constraints[shape]]
    first, second, third = by_shape[0], by_shape[1], by_shape[2]
    word = node // WORD
    unseen = -1 << (node - word * WORD)
    while word * WORD < sim.clock.nodes:
        sets = cluster.nodes_reaching[word]
        bits = unseen & eligible[word] & sets[first] & sets[second] & sets[third]
        if bits != 0:
            for resource in range(3, len(by_shape)):
                bits &= sets[by_shape[resource]]
            if bits != 0:
                return word * WORD + lowest_bit(bits)
        word += 1
        unseen = -1
    return NONE


@kernel
def count_fits(sim: Sim, cluster: Cluster, shape: int) -> int:
    count = 0
    for word in range(count_words(sim)):
        count += count_bits(fits_in_word(sim, cluster, shape, word))
    return count


@kernel
def nth_fit(sim: Sim, cluster: Cluster, shape: int, nth: int) -> int:
    """The nth node with room, counting from 0. `nth` must be less than `count_fits`."""
    word, bits = 0, fits_in_word(sim, cluster, shape, 0)
    while nth >= count_bits(bits):
        nth -= count_bits(bits)
        word += 1
        bits = fits_in_word(sim, cluster, shape, word)
    for _ in range(nth):
        bits &= bits - 1
    return word * WORD + lowest_bit(bits)


@kernel
def count_words(sim: Sim) -> int:
    return (sim.clock.nodes + WORD - 1) // WORD


@kernel
def candidates_in_word(sim: Sim, cluster: Cluster, shape: int, word: int) -> int:
    """Returns a bit for each node with room, and perhaps for some others."""
    if not cluster.head.indexed:
        return (1 << min(sim.clock.nodes - word * WORD, WORD)) - 1
    by_shape, sets = sim.thresholds.by_shape[shape], cluster.nodes_reaching[word]
    bits = cluster.eligible[sim.constraints[shape]][word] & sets[by_shape[0]] & sets[by_shape[1]] & sets[by_shape[2]]
    for resource in range(3, len(by_shape)):
        bits &= sets[by_shape[resource]]
    return bits


@kernel
def fits_in_word(sim: Sim, cluster: Cluster, shape: int, word: int) -> int:
    """Returns a bit for each node with room."""
    bits = unchecked = candidates_in_word(sim, cluster, shape, word)
    if bits != 0 and cluster.head.indexed and sim.clock.affine_task == NONE:
        unchecked &= ~_sure_in_word(sim, cluster, shape, word)
    while unchecked != 0:
        bit = lowest_bit(unchecked)
        bits ^= int(not pod_fits(sim, cluster, shape, word * WORD + bit)) << bit
        unchecked &= unchecked - 1
    return bits


@kernel
def _sure_in_word(sim: Sim, cluster: Cluster, shape: int, word: int) -> int:
    """The nodes that reach, in each resource, the lowest threshold that is not below the request."""
    by_shape, request, bits = sim.thresholds.by_shape[shape], sim.requests[shape], -1
    for resource in range(len(by_shape)):
        threshold = by_shape[resource] + (sim.thresholds.amounts[by_shape[resource]] < request[resource])
        bits &= cluster.nodes_reaching[word][threshold]
    return bits


@kernel
def count_bits(bits: int) -> int:
    """The compiler makes this one instruction."""
    count = 0
    while bits != 0:
        bits &= bits - 1
        count += 1
    return count


@kernel
def reindex(sim: Sim, cluster: Cluster, node: int) -> None:
    """Updates a node's bits to match the room that it has now."""
    amounts, room, reached = sim.thresholds.amounts, cluster.room[node], cluster.reached[node]
    word = node // WORD
    sets, bit = cluster.nodes_reaching[word], 1 << (node - word * WORD)
    for resource in range(len(room)):
        threshold, amount = reached[resource], room[resource]
        while amounts[threshold + 1] <= amount:
            threshold += 1
            sets[threshold] |= bit
        while amounts[threshold] > amount:
            sets[threshold] &= ~bit
            threshold -= 1
        reached[resource] = threshold


@kernel
def clear_index(sim: Sim, cluster: Cluster) -> None:
    for word in range(count_words(sim)):
        for threshold in range(len(sim.thresholds.amounts)):
            cluster.nodes_reaching[word][threshold] = 0
    for node in range(sim.clock.nodes):
        for resource in range(len(sim.total)):
            cluster.reached[node][resource] = sim.thresholds.first[resource]


@kernel
def index_profile(sim: Sim, cluster: Cluster, node: int) -> None:
    """Updates the node's bit for each constraint."""
    word, bit, profile = node // WORD, 1 << (node % WORD), cluster.nodes[node].profile
    for constraint in range(len(sim.inputs.allowed)):
        eligible = cluster.eligible[constraint]
        eligible[word] = (eligible[word] & ~bit) | (bit if sim.inputs.allowed[constraint][profile] else 0)
