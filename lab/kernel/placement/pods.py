"""Places the pods of one task, one at a time, each seeing the ones before it."""

from lab.kernel.engine.affinity import has_links, may_join
from lab.kernel.engine.allocations import plan_pods
from lab.kernel.engine.constraints import use_flavors
from lab.kernel.engine.node_index import count_fits, next_fit, nth_fit, pod_fits
from lab.kernel.engine.score_cache import UNFIT, Rank, refresh_cost, top_node, top_node_from
from lab.kernel.engine.state import Cluster
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.devices import (
    count_fitting,
    is_sharing,
    measure_devices,
    nth_fitting,
    roomiest_device,
    tightest_device,
)
from lab.kernel.placement.kube_search import (
    begin_plan,
    best_among_pods,
    best_of_sample,
    is_sampled,
    measure_preferences,
    take_sample,
)
from lab.kernel.placement.pod_scores import heeds_pods
from lab.kernel.placement.scores import fgd_score, score
from lab.kernel.placement.state import Placer, Rule

LOW_HALF = 0xFFFF_FFFF
FOR_NODE, FOR_DEVICE = 0, 1
SCAN_DECAY = 64  # each use of the score cache lowers the estimated cost of a scan by one part in this many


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
    sim, scans = placer.sim, placer.scans[shape]
    if placer.placement.rule == Rule.RANDOM:
        return nth_fit(sim, cluster, shape, draw(placer, cluster, FOR_NODE, count_fits(sim, cluster, shape)))
    if placer.placement.rule == Rule.KUBE_SCHEDULER:
        return _choose_from_sample(placer, cluster, shape, first)
    if _takes_cache(placer, cluster, shape):
        return top_node(sim.score_cache, shape, placer, _rate)
    best, best_score, node, scans.last = first, -NEVER, first, 0
    while node != NONE:
        points = score(placer, cluster, shape, node)
        if points > best_score:
            best, best_score = node, points
        node = next_fit(sim, cluster, shape, node + 1)
        scans.last += 1
    scans.spent += scans.last
    return best


@kernel
def _choose_from_sample(placer: Placer, cluster: Cluster, shape: int, first: int) -> int:
    """As kube-scheduler does. The cache has no scores that are relative to the sample."""
    cache, scans, start = placer.sim.score_cache, placer.scans[shape], cluster.head.search_end
    found = take_sample(placer, cluster, shape)
    if found == 1:
        return first
    has_preferences = measure_preferences(placer, cluster, shape)
    if heeds_pods(placer.sim, placer.placement.task):
        return best_among_pods(placer, cluster, placer.placement.task)
    if not has_preferences and _takes_cache(placer, cluster, shape):
        best = top_node(cache, shape, placer, _rate)
        return best if is_sampled(placer, best) else top_node_from(cache, shape, start, cluster.head.search_end)
    scans.last, scans.spent = found, scans.spent + found
    return best_of_sample(placer, cluster, shape)


@kernel
def _takes_cache(placer: Placer, cluster: Cluster, shape: int) -> bool:
    """Whether to ask the score cache this time.

    A scan scores the nodes that fit, and the cache those that have changed. A shape uses the cache once its scans have
    cost as much as refreshing the cache would.
    """
    sim, scans = placer.sim, placer.scans[shape]
    may_use_cache = cluster.head.has_score_cache and sim.clock.affine_task == NONE
    if not may_use_cache or scans.spent + scans.last < refresh_cost(sim.score_cache, shape):
        return False
    scans.spent, scans.last = 0, scans.last - scans.last // SCAN_DECAY - (scans.last > 0)
    return True


@kernel
def _rate(placer: Placer, shape: int, node: int, rank: Rank) -> None:
    rank.node, rank.grade, rank.score = node, UNFIT, 0.0
    if pod_fits(placer.sim, placer.sim.cluster, shape, node):
        rank.grade, rank.score = UNFIT + 1, float(score(placer, placer.sim.cluster, shape, node))
