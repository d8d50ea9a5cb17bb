"""Fast path: the nodes that pods have left since some moment. Pods that had no room then need one of these now."""

from lab.kernel.engine.node_index import pod_fits
from lab.kernel.engine.state import Sim
from lab.kernel.jit import NONE, Int32, Record, State, Table, kernel

MOST_VACATED = 16  # with more, a search of all nodes is as fast


class VacatedHead(Record):
    count: int
    is_complete: bool  # no other node has gained room


class VacatedNodes(State):
    head: VacatedHead
    nodes: Table[Int32]


def new_vacated() -> VacatedNodes:
    return VacatedNodes(nodes=MOST_VACATED)


@kernel
def clear_vacated(vacated: VacatedNodes) -> None:
    vacated.head.count, vacated.head.is_complete = 0, True


@kernel
def vacate_any(vacated: VacatedNodes) -> None:
    """Says that any node may have gained room."""
    vacated.head.is_complete = False


@kernel
def vacate_nodes_of(sim: Sim, vacated: VacatedNodes, job: int) -> None:
    """Call this before any of the job's pods stop."""
    head, index = vacated.head, sim.jobs[job].allocations
    while index != NONE and head.is_complete:
        head.is_complete = head.count < len(vacated.nodes)
        if head.is_complete:
            vacated.nodes[head.count] = sim.allocations[index].node
            head.count += 1
        index = sim.allocations[index].next


@kernel
def may_have_gained(sim: Sim, vacated: VacatedNodes, shape: int) -> bool:
    """Whether more pods of the shape may fit than at that moment."""
    if not vacated.head.is_complete:
        return True
    for index in range(vacated.head.count):
        if pod_fits(sim, sim.cluster, shape, vacated.nodes[index]):
            return True
    return False
