"""What the queue tree allows."""

from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.jit import NONE, Table, kernel


@kernel
def is_closed(sim: Sim, queue: int) -> bool:
    """Closing a queue closes those below it."""
    while queue != NONE and not sim.inputs.queues[sim.queues[queue].spec].closed:
        queue = sim.queues[queue].parent
    return queue != NONE


@kernel
def is_below(sim: Sim, queue: int, ancestor: int) -> bool:
    """Every queue is below itself, and below NONE, the cluster."""
    while queue != ancestor and queue != NONE:
        queue = sim.queues[queue].parent
    return queue == ancestor


@kernel
def pods_within(request: Table[int], limit: Table[int], used: Table[int], pods: int) -> int:
    """How many of the pods fit under a limit. Only resources that they ask for count."""
    for resource in range(len(request)):
        spare = max(limit[resource] - used[resource], 0)
        if pods * request[resource] > spare:
            pods = spare // request[resource]
    return pods


@kernel
def pods_allowed(sim: Sim, cluster: Cluster, queue: int, shape: int, pods: int) -> int:
    """How many of the pods keep the queue and its ancestors within their capabilities."""
    asked = pods
    while queue != NONE:
        capability = sim.inputs.capability[sim.queues[queue].spec]
        pods = pods_within(sim.requests[shape], capability, cluster.usage[queue], pods)
        queue = sim.queues[queue].parent
    if pods < asked:
        sim.clock.quota_refusals += 1
    return pods
