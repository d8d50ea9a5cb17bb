"""Fast path for easy: rules out a whole branch of the backlog, whose jobs all lack room or would delay the head.

A job that outlasts the shadow time costs the head *places* on the nodes that it takes. The head can spare as many as
the availability profile has beyond its pods. Under first-fit, a branch's largest request also tells which nodes its
jobs cannot get past.
"""

from lab.kernel.engine.cluster import pods_allowed
from lab.kernel.engine.node_index import next_fit
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import are_all_uniform, pods_fit
from lab.kernel.placement.pods import pods_that_fit
from lab.kernel.placement.state import Rule
from lab.kernel.queueing.backlog import Backlog
from lab.kernel.queueing.class_tree import has_one_constraint, last_possible_item
from lab.kernel.queueing.places import places_on, times_within
from lab.schedulers.classic.kernel.passes import is_blocked
from lab.schedulers.classic.kernel.state import Classic


@kernel
def may_backfill(context: tuple[Classic, int], backlog: Backlog, branch: int) -> bool:
    """The context has the window, which is the time until the shadow time."""
    s, window = context
    sim, bound = s.sim, backlog.tree.branches[branch]
    if not sim.settings.fast_paths:
        return True
    if last_possible_item(backlog.tree, bound) <= backlog.search.after_item:
        return False
    if bound.queue != NONE and backlog.tree.head.splits_queues and is_blocked(s, bound.queue):
        return False
    if bound.shortest <= window:
        return pods_fit(s.placer, sim.cluster, bound.queue, bound.shape, bound.pods)
    is_allowed = pods_allowed(sim, sim.cluster, bound.queue, bound.shape, bound.pods) == bound.pods
    return is_allowed and _may_leave_room(s, backlog, branch)


@kernel
def _may_leave_room(s: Classic, backlog: Backlog, branch: int) -> bool:
    """Whether some job of the branch may find room now, on nodes where it costs the head no more than it can spare."""
    sim, bound, reserved = s.sim, backlog.tree.branches[branch], s.availability.reservation
    spare, lost = reserved.places - reserved.pods, 0
    harmless = fewest = most = 0  # pods, on the nodes so far
    node = NONE
    while harmless < bound.pods:
        node = next_fit(sim, sim.cluster, bound.shape, node + 1) if fewest < bound.pods else NONE
        if node == NONE:
            return False
        fitting, taken = (
            pods_that_fit(s.placer, sim.cluster, bound.shape, node, bound.pods),
            _surely_taken(s, backlog, branch, node),
        )
        cost, sure = _places_lost(s, bound.shape, node, 1), min(taken, bound.pods - most)
        if sure > 0:
            lost += cost if sure == 1 else _places_lost(s, bound.shape, node, sure)
        if lost > spare:
            return False
        harmless, fewest, most = harmless + (fitting if cost <= spare else 0), fewest + taken, most + fitting
    return True


@kernel
def _surely_taken(s: Classic, backlog: Backlog, branch: int, node: int) -> int:
    """How many pods any job of the branch puts on the node, if it has that many left when it gets there."""
    sim, bound = s.sim, backlog.tree.branches[branch]
    if (
        s.placer.placement.rule != Rule.FIRST_FIT
        or not are_all_uniform(sim)
        or not has_one_constraint(backlog.tree, bound)
    ):
        return 0
    largest = backlog.tree.most[branch]
    may_share = largest[GPU] > 0 and sim.requests[bound.shape][GPU] < DEVICE
    return min(times_within(largest, sim.cluster.room[node]), 1 if may_share else bound.pods)


@kernel
def _places_lost(s: Classic, shape: int, node: int, pods: int) -> int:
    """A lower bound on the places that the head loses, if the pods are still on the node at the shadow time."""
    reserved, then, room = s.availability.reservation, s.availability.cluster, s.room
    places = places_on(s.placer, then, reserved.shape, reserved.pods, node) if reserved.pods > 0 else 0
    if places == 0:
        return 0
    for resource in range(len(room)):
        room[resource] = then.free[node][resource] - pods * s.sim.requests[shape][resource]
    return max(places - times_within(s.sim.requests[reserved.shape], room), 0)
