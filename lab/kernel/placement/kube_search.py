"""kube-scheduler's search: it goes round the nodes until enough have room, and scores only that sample.

The next search begins where this one ended. Only an accepted plan moves that place for good, so a fast path may skip
attempts and dry runs without changing the result.
"""

from lab.kernel.engine.node_index import WORD, count_bits, count_words, fits_in_word
from lab.kernel.engine.state import Cluster
from lab.kernel.jit import NONE, kernel, lowest_bit
from lab.kernel.placement.kube_scores import balance_score, fit_score, preference_score, profile_of
from lab.kernel.placement.pod_scores import TOP, compare_node, pod_points, score_by_pods
from lab.kernel.placement.state import Placer

FEWEST_SAMPLED = 100
LEAST_PERCENTAGE, MOST_PERCENTAGE, NODES_A_PERCENT = 5, 50, 125


@kernel
def begin_plan(cluster: Cluster) -> None:
    """Keeps the searches of the last plan if it was accepted, and otherwise forgets them."""
    head = cluster.head
    if head.searched_at != head.plans:
        head.searched_at, head.accepted_search_end = head.plans, head.search_end
    head.search_end = head.accepted_search_end


@kernel
def take_sample(placer: Placer, cluster: Cluster, shape: int) -> int:
    """Fills the sample, and returns its size. The search ends at the first node with room that is one too many."""
    sample, enough, words = placer.kube.sample, _enough(placer, shape), count_words(placer.sim)
    for word in range(words):
        sample[word] = 0
    word, found = cluster.head.search_end // WORD, 0
    before_start = (1 << (cluster.head.search_end - word * WORD)) - 1
    for step in range(words + (before_start != 0)):
        unseen = ~before_start if step == 0 else before_start if step == words else -1
        bits = fits_in_word(placer.sim, cluster, shape, word) & unseen
        sample[word] |= bits
        if found + count_bits(bits) > enough:
            for _ in range(enough - found):
                bits &= bits - 1
            sample[word] ^= bits
            cluster.head.search_end = word * WORD + lowest_bit(bits)
            return enough
        found += count_bits(bits)
        word = word + 1 if word + 1 < words else 0
    return found


@kernel
def _enough(placer: Placer, shape: int) -> int:
    """`percentageOfNodesToScore`, in nodes. By default the percentage falls as the cluster grows."""
    nodes, percentage = placer.kube.search.nodes, profile_of(placer, shape).percentage
    if percentage == 0:
        percentage = max(MOST_PERCENTAGE - nodes // NODES_A_PERCENT, LEAST_PERCENTAGE)
    return max(nodes * percentage // 100, FEWEST_SAMPLED)


@kernel
def is_sampled(placer: Placer, node: int) -> bool:
    return placer.kube.sample[node // WORD] >> (node % WORD) & 1 == 1


@kernel
def measure_preferences(placer: Placer, cluster: Cluster, shape: int) -> bool:
    """Finds the most soft taints and the highest preference in the sample. Returns whether there are any."""
    inputs, search, constraint = placer.sim.inputs, placer.kube.search, placer.sim.constraints[shape]
    search.most_taints = search.most_preference = 0
    if not placer.kube.has_preferences[constraint]:
        return False
    for word in range(count_words(placer.sim)):
        bits = placer.kube.sample[word]
        while bits != 0:
            kind = cluster.nodes[word * WORD + lowest_bit(bits)].profile
            if len(inputs.soft_taints) > 0:
                search.most_taints = max(search.most_taints, inputs.soft_taints[constraint][kind])
            if len(inputs.preference) > 0:
                search.most_preference = max(search.most_preference, inputs.preference[constraint][kind])
            bits &= bits - 1
    return search.most_taints > 0 or search.most_preference > 0


@kernel
def best_among_pods(placer: Placer, cluster: Cluster, task: int) -> int:
    """As `best_of_sample`, for a pod whose scores also depend on where other pods are."""
    sim, scores, shape = placer.sim, placer.pod_scores, placer.sim.inputs.tasks[task].shape
    for node in range(sim.clock.nodes):
        if is_sampled(placer, node):
            compare_node(scores, node)
    score_by_pods(scores, sim, cluster.tally, task, placer.kube.pod_weights[sim.inputs.shapes[shape].kube_profile])
    best, scores.head.nodes = best_of_sample(placer, cluster, shape), 0
    return best


@kernel
def best_of_sample(placer: Placer, cluster: Cluster, shape: int) -> int:
    """The node with the highest score, and the first among equals."""
    profile = profile_of(placer, shape)
    best, best_score = NONE, -1
    for word in range(count_words(placer.sim)):
        bits = placer.kube.sample[word]
        while bits != 0:
            node = word * WORD + lowest_bit(bits)
            points = preference_score(placer, profile, cluster, shape, node) + pod_points(placer.pod_scores, node)
            points += profile.fit_weight * fit_score(placer, profile, cluster, shape, node)
            if points + profile.balance_weight * TOP > best_score:
                points += profile.balance_weight * balance_score(placer, profile, cluster, shape, node)
                if points > best_score:
                    best, best_score = node, points
            bits &= bits - 1
    return best
