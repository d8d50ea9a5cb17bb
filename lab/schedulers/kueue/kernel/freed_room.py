"""Fast path: a pod that has found no node is tried again only on the nodes that have gained room since."""

from lab.kernel.engine.affinity import has_links, speaks_for_class
from lab.kernel.engine.constraints import use_flavors
from lab.kernel.engine.node_index import has_node, next_fit, pod_fits
from lab.kernel.jit import NONE, kernel
from lab.kernel.quotas import WIDEST_FLAVOR_SET
from lab.schedulers.kueue.kernel.state import Kueue

REMEMBERED_NODES = 16  # for more, a search of the node index is as quick


@kernel
def note_freed_node(s: Kueue, node: int) -> None:
    s.freed_nodes[s.status.freed % REMEMBERED_NODES] = node
    s.status.freed += 1


@kernel
def note_freed_nodes(s: Kueue, job: int) -> None:
    """Call it before pods of the job leave their nodes."""
    allocation = s.sim.jobs[job].allocations
    while allocation != NONE:
        note_freed_node(s, s.sim.allocations[allocation].node)
        allocation = s.sim.allocations[allocation].next


@kernel
def forget_freed_nodes(s: Kueue) -> None:
    s.status.freed += REMEMBERED_NODES + 1


@kernel
def is_known_to_lack_room(s: Kueue, shape: int) -> bool:
    """Whether a pod of this shape has found no node, and no node has gained room since."""
    return s.sim.settings.fast_paths and s.no_room_at[shape] == s.status.freed


@kernel
def no_node_has_room(s: Kueue, job: int) -> bool:
    """Whether no node has room for any pod of the job. The same then holds for its whole job class."""
    sim = s.sim
    if not sim.settings.fast_paths or sim.clock.nodes == 0:
        return False
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        shape = sim.inputs.tasks[task].shape
        if s.no_room_at[shape] != s.status.freed:
            if not _some_node_has_room(s, shape):
                s.no_room_at[shape] = s.status.freed
            elif not (has_links(sim, task) and speaks_for_class(sim, task)) or has_node(sim, sim.cluster, task):
                return False
    return True


@kernel
def _some_node_has_room(s: Kueue, shape: int) -> bool:
    sim = s.sim
    if len(sim.flavor_sets) > 0:
        use_flavors(sim, shape, WIDEST_FLAVOR_SET)
    if s.status.freed - s.no_room_at[shape] > REMEMBERED_NODES:
        return next_fit(sim, sim.cluster, shape, 0) != NONE
    for freed in range(s.no_room_at[shape], s.status.freed):
        if pod_fits(sim, sim.cluster, shape, s.freed_nodes[freed % REMEMBERED_NODES]):
            return True
    return False
