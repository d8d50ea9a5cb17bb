"""What a preemptive pass has promised to pods with affinity or host ports, which no restored job may break."""

from lab.kernel.containers.tally import ANYWHERE, add_pods, pods_in
from lab.kernel.engine.affinity import count_pods, domain_of, is_repelled
from lab.kernel.engine.state import Allocation
from lab.kernel.jit import NONE, kernel
from lab.kernel.links import Relation
from lab.schedulers.classic.kernel.state import Classic


@kernel
def promise(s: Classic, plan: int) -> None:
    """Counts the plan's pods that others avoid, and those that were placed as the first of their peers."""
    _count_plan(s, plan, -1)
    index = plan
    while index != NONE:
        _promise_pods(s, s.sim.allocations[index])
        index = s.sim.allocations[index].next
    _count_plan(s, plan, 1)


@kernel
def _count_plan(s: Classic, plan: int, sign: int) -> None:
    while plan != NONE:
        allocation = s.sim.allocations[plan]
        count_pods(s.sim, s.sim.cluster.tally, allocation.task, allocation.node, sign * allocation.pods)
        plan = allocation.next


@kernel
def _promise_pods(s: Classic, allocation: Allocation) -> None:
    sim, span = s.sim, s.sim.inputs.link_spans[allocation.task]
    for index in range(span.first, span.end):
        link = sim.inputs.links[index]
        domain = domain_of(sim, link.key, allocation.node)
        is_first = link.relation == Relation.NEEDS and pods_in(sim.cluster.tally, link.group, ANYWHERE) == 0
        if domain != NONE and (link.relation == Relation.MEMBER or is_first):
            add_pods(s.preemption.promised, link.group, domain, allocation.pods)
        if is_first:
            add_pods(s.preemption.promised, link.group, ANYWHERE, allocation.pods)


@kernel
def breaks_promise(s: Classic, allocation: Allocation) -> bool:
    """Whether the pods are beside a promised pod that they avoid, or are peers elsewhere of one that came first."""
    sim, promised, span = s.sim, s.preemption.promised, s.sim.inputs.link_spans[allocation.task]
    for index in range(span.first, span.end):
        link = sim.inputs.links[index]
        domain = domain_of(sim, link.key, allocation.node)
        is_rival_peer = (
            link.relation == Relation.PEER and domain != NONE and pods_in(promised, link.group, ANYWHERE) > 0
        )
        if is_rival_peer and pods_in(promised, link.group, domain) == 0:
            return True
    return is_repelled(sim, promised, allocation.task, allocation.node, Relation.AVOIDS) or is_repelled(
        sim, promised, allocation.task, allocation.node, Relation.AVOIDS_PORT
    )
