"""Counts the *places* that a cluster has for like pods, so that a gang need not be fitted anew after each change."""

from lab.kernel.engine.cluster import account
from lab.kernel.engine.node_index import next_fit, pod_fits
from lab.kernel.engine.state import Cluster
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.placement.pods import pods_that_fit
from lab.kernel.placement.state import Placer


@kernel
def places_on(placer: Placer, cluster: Cluster, shape: int, pods: int, node: int) -> int:
    """How many of the pods fit the node."""
    return pods_that_fit(placer, cluster, shape, node, pods) if pod_fits(placer.sim, cluster, shape, node) else 0


@kernel
def count_places(placer: Placer, cluster: Cluster, shape: int, pods: int) -> int:
    """The sum of `places_on` over all nodes. The pods find room if it is at least their number."""
    places, node = 0, next_fit(placer.sim, cluster, shape, 0)
    while node != NONE:
        places += pods_that_fit(placer, cluster, shape, node, pods)
        node = next_fit(placer.sim, cluster, shape, node + 1)
    return places


@kernel
def account_places(placer: Placer, cluster: Cluster, shape: int, pods: int, index: int, sign: int) -> int:
    """Takes or gives back a list of allocations, and returns the change in `count_places`."""
    change = 0
    while index != NONE:
        allocation = placer.sim.allocations[index]
        change -= places_on(placer, cluster, shape, pods, allocation.node)
        account(placer.sim, cluster, allocation, sign)
        change += places_on(placer, cluster, shape, pods, allocation.node)
        index = allocation.next
    return change


@kernel
def times_within(request: Table[int], room: Table[int]) -> int:
    """How often the request fits into the room, taking no heed of devices. NEVER if it asks for nothing."""
    for resource in range(len(room)):
        if request[resource] > max(room[resource], 0):
            return 0
    for resource in range(len(room)):
        if request[resource] > 0 and 2 * request[resource] > room[resource]:  # which saves the divisions
            return 1
    times = NEVER
    for resource in range(len(room)):
        times = min(times, room[resource] // request[resource]) if request[resource] > 0 else times
    return times
