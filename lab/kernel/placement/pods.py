"""Places the pods of one task, one at a time, each seeing the ones before it."""

from collections.abc import Callable

from lab.kernel.engine.affinity import has_links, may_join
from lab.kernel.engine.allocations import plan_pods
from lab.kernel.engine.constraints import use_flavors
from lab.kernel.engine.node_index import (
    WORD,
    count_bits,
    count_fits,
    count_words,
    fits_in_word,
    next_fit,
    nth_fit,
    pod_fits,
)
from lab.kernel.engine.score_cache import UNFIT, Rank, top_node, top_node_from
from lab.kernel.engine.state import Cluster
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel, lowest_bit
from lab.kernel.placement.cache_choice import scans_of, takes_cache
from lab.kernel.placement.devices import (
    count_fitting,
    is_sharing,
    measure_devices,
    nth_fitting,
    roomiest_device,
    tightest_device,
)
from lab.kernel.placement.kube_bounds import best_by_bounds, make_formula
from lab.kernel.placement.kube_search import (
    begin_plan,
    best_among_pods,
    best_of_sample,
    is_sampled,
    measure_preferences,
    take_sample,
)
from lab.kernel.placement.pod_scores import heeds_pods
from lab.kernel.placement.scores import fgd_score, is_linear, linear_score, score
from lab.kernel.placement.state import Placer, Rule

LOW_HALF = 0xFFFF_FFFF
FOR_NODE, FOR_DEVICE = 0, 1
CHEAP_SCAN = 4  # under most placements, a node costs about so many times more in the score cache than in a scan


@kernel
def place_pods(placer: Placer, cluster: Cluster, plan: int, task: int, wanted: int) -> int:
    """Adds to the plan as many of the wanted pods as find room, and counts them in `pods_planned`."""
    clock, placement = placer.sim.clock, placer.placement
    if clock.first_node != NONE and wanted > 0:
        plan = _place_first(placer, cluster, plan, task)
        wanted = wanted - 1 if plan != NONE else 0
    if not has_links(placer.sim, task):
        return _place_alike(placer, cluster, plan, task, wanted)
    clock.affine_task = task
    for _ in range(wanted):  # each may close nodes to the next
        planned = placement.pods_planned
        plan = _place_alike(placer, cluster, plan, task, 1)
        if placement.pods_planned == planned:
            break
    clock.affine_task = NONE
    return plan


@kernel
def _place_first(placer: Placer, cluster: Cluster, plan: int, task: int) -> int:
    """Begins the plan with a pod on `Clock.first_node`, if it may go there."""
    sim, shape, node = placer.sim, placer.sim.inputs.tasks[task].shape, placer.sim.clock.first_node
    sim.clock.first_node = NONE
    if not (pod_fits(sim, cluster, shape, node) and may_join(sim, cluster, task, node)):
        return plan
    if placer.placement.rule == Rule.KUBE_SCHEDULER:
        begin_plan(cluster)
    device = choose_device(placer, cluster, shape, node) if is_sharing(sim.requests[shape][GPU]) else NONE
    placer.placement.pods_planned += 1
    return plan_pods(sim, cluster, plan, task, node, 1, device)


@kernel
def _place_alike(placer: Placer, cluster: Cluster, plan: int, task: int, wanted: int) -> int:
    sim = placer.sim
    shape, placer.placement.job = sim.inputs.tasks[task].shape, sim.inputs.tasks[task].job
    placer.placement.task = task
    sharing = is_sharing(sim.requests[shape][GPU])
    first_fit = placer.placement.rule == Rule.FIRST_FIT
    if plan == NONE and placer.placement.rule == Rule.KUBE_SCHEDULER:
        begin_plan(cluster)
    if len(sim.flavor_sets) > 0:
        use_flavors(sim, shape, sim.flavor_sets[task])
    first = 0
    while wanted > 0:
        first = next_fit(sim, cluster, shape, first if sim.settings.fast_paths else 0)
        if first == NONE:
            break
        node = first if first_fit else choose_node(placer, cluster, shape, first)
        in_bulk = (first_fit or sim.clock.nodes == 1) and sim.settings.fast_paths and not sharing
        pods = pods_that_fit(placer, cluster, shape, node, wanted) if in_bulk else 1
        device = choose_device(placer, cluster, shape, node) if sharing else NONE
        plan = plan_pods(sim, cluster, plan, task, node, pods, device)
        placer.placement.pods_planned += pods
        wanted -= pods
    return plan


@kernel
def has_room(placer: Placer, cluster: Cluster, shape: int, pods: int) -> bool:
    """Whether that many like pods find room, which is the same under every placement. Pod affinity is not heeded."""
    node = NONE
    while pods > 0:
        node = next_fit(placer.sim, cluster, shape, node + 1)
        if node == NONE:
            return False
        pods -= pods_that_fit(placer, cluster, shape, node, pods)
    return True


@kernel
def pods_that_fit(placer: Placer, cluster: Cluster, shape: int, node: int, pods: int) -> int:
    """How many of the pods fit a node on which one does."""
    if pods == 1:
        return 1
    request, room = placer.sim.requests[shape], cluster.room[node]
    for resource in range(len(request)):
        spare = room[resource]
        if resource == GPU and is_sharing(request[GPU]):
            spare = min(_shareable(placer, cluster, node, request[GPU]), cluster.free[node][GPU])
        if pods * request[resource] > spare:
            pods = spare // request[resource]
    return pods


@kernel
def _shareable(placer: Placer, cluster: Cluster, node: int, gpu: int) -> int:
    total = 0
    for device in range(measure_devices(placer, cluster, node)):
        total += placer.parts[device] // gpu * gpu
    return total


@kernel
def choose_device(placer: Placer, cluster: Cluster, shape: int, node: int) -> int:
    rule, gpu = placer.placement.rule, placer.sim.requests[shape][GPU]
    devices = measure_devices(placer, cluster, node)
    if rule == Rule.FGD:
        device = fgd_score(placer, cluster, shape, node)[1]
    elif rule == Rule.SPREAD:
        device = roomiest_device(placer, devices)
    elif rule == Rule.RANDOM:
        device = nth_fitting(placer, gpu, draw(placer, cluster, FOR_DEVICE, count_fitting(placer, devices, gpu)))
    else:
        device = tightest_device(placer, devices, gpu)
    return cluster.nodes[node].first_device + device


@kernel
def draw(placer: Placer, cluster: Cluster, purpose: int, choices: int) -> int:
    """A random number from 0 to choices - 1.

    It depends only on the seed, the trace and what has been decided so far. A failed attempt uses up no number, so a
    fast path may skip attempts without changing the result.
    """
    trace = placer.sim.inputs.traces[placer.sim.clock.trace].id
    state = _mix(_mix(_mix(0, placer.placement.seed), trace), cluster.head.plans)
    return _mix(state, 2 * placer.placement.pods_planned + purpose) * choices >> 32


@kernel
def _mix(state: int, number: int) -> int:
    # Factors below 2**31 keep each product within 63 bits, where Python and the machine agree.
    state = (state + (number & LOW_HALF) + (number >> 32) + 0x3C6E_F372) & LOW_HALF
    state = (state ^ state >> 16) * 0x21F0_AAAD & LOW_HALF
    state = (state ^ state >> 15) * 0x735A_2D97 & LOW_HALF
    return state ^ state >> 15


@kernel
def choose_node(placer: Placer, cluster: Cluster, shape: int, first: int) -> int:
    """The node with the highest score, and the first among equals. `first` is the first node that fits."""
    sim, rule = placer.sim, placer.placement.rule
    if rule == Rule.RANDOM:
        return nth_fit(sim, cluster, shape, draw(placer, cluster, FOR_NODE, count_fits(sim, cluster, shape)))
    if rule == Rule.KUBE_SCHEDULER:
        return _choose_from_sample(placer, cluster, shape, first)
    if takes_cache(placer, cluster, scans_of(placer, shape), 1 if rule == Rule.FGD else CHEAP_SCAN):
        return top_node(sim.score_cache, shape, placer, _rate)
    if is_linear(rule):  # a loop of its own is several times quicker
        return _scan(placer, cluster, shape, first, linear_score)
    return _scan(placer, cluster, shape, first, score)


@kernel
def _scan(
    placer: Placer, cluster: Cluster, shape: int, first: int, rate: Callable[[Placer, Cluster, int, int], int]
) -> int:
    best, best_score, nodes = first, -NEVER, 0
    for word in range(first // WORD, count_words(placer.sim)):
        bits = fits_in_word(placer.sim, cluster, shape, word)
        nodes += count_bits(bits)
        while bits != 0:
            node = word * WORD + lowest_bit(bits)
            points = rate(placer, cluster, shape, node)
            best, best_score = node if points > best_score else best, max(points, best_score)
            bits &= bits - 1
    scans_of(placer, shape).nodes = nodes
    return best


@kernel
def _choose_from_sample(placer: Placer, cluster: Cluster, shape: int, first: int) -> int:
    """As kube-scheduler does. The cache has no scores that are relative to the sample."""
    cache, start = placer.sim.score_cache, cluster.head.search_end
    found = take_sample(placer, cluster, shape)
    if found == 1:
        return first
    has_preferences = measure_preferences(placer, cluster, shape)
    if heeds_pods(placer.sim, placer.placement.task):
        return best_among_pods(placer, cluster, placer.placement.task)
    scans, has_bounds = scans_of(placer, shape), cluster.head.indexed and make_formula(placer, shape)
    scans.nodes = found
    if not has_preferences and takes_cache(placer, cluster, scans, CHEAP_SCAN if has_bounds else 1):
        best = top_node(cache, shape, placer, _rate)
        return best if is_sampled(placer, best) else top_node_from(cache, shape, start, cluster.head.search_end)
    return best_by_bounds(placer, cluster, shape, found) if has_bounds else best_of_sample(placer, cluster, shape)


@kernel
def _rate(placer: Placer, shape: int, node: int, rank: Rank) -> None:
    rank.node, rank.grade, rank.score = node, UNFIT, 0.0
    if pod_fits(placer.sim, placer.sim.cluster, shape, node):
        rank.grade, rank.score = UNFIT + 1, float(score(placer, placer.sim.cluster, shape, node))
