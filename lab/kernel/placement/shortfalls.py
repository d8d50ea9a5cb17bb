"""What placing a watched job notes when a task gets fewer pods than it asked for."""

from lab.kernel.engine.notes import note
from lab.kernel.engine.queues import pods_within
from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, Table, kernel
from lab.kernel.placement.state import Placer


@kernel
def note_limits(placer: Placer, cluster: Cluster, task: int, pods: int) -> None:
    sim = placer.sim
    own = queue = sim.inputs.jobs[sim.inputs.tasks[task].job].queue
    while queue != NONE:
        capability = sim.inputs.capability[sim.queues[queue].spec]
        _note_limit(sim, Reason.OVER_CAPABILITY, queue, capability, cluster.usage[queue], task, pods)
        queue = sim.queues[queue].parent
    _note_limit(sim, Reason.GUARANTEES, own, placer.ceiling, cluster.usage[own], task, pods)


@kernel
def _note_limit(sim: Sim, rule: int, queue: int, limit: Table[int], used: Table[int], task: int, pods: int) -> None:
    """Puts each resource to the test alone."""
    request, alone = sim.requests[sim.inputs.tasks[task].shape], sim.watch.request
    for resource in range(len(request)):
        alone[resource] = request[resource]
        if pods_within(alone, limit, used, pods) < pods:
            row = note(sim.watch, Stage.ALLOCATE, rule, queue, resource)
            row.task, row.asked, row.used = task, pods * request[resource], used[resource]
            row.available = limit[resource] - used[resource]
        alone[resource] = 0


@kernel
def note_no_node(sim: Sim, task: int, asked: int, placed: int) -> None:
    row = note(sim.watch, Stage.PLACEMENT, Reason.NO_NODE, NONE, NONE)
    row.task, row.asked, row.available = task, asked, placed
