"""Kubernetes' filters for pod affinity, anti-affinity and host ports, over a tally of where the pods are."""

from lab.kernel.containers.tally import ANYWHERE, Tally, add_pods, pods_in
from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.jit import NONE, kernel
from lab.kernel.links import Link, Relation


@kernel
def has_links(sim: Sim, task: int) -> bool:
    """Whether other pods can keep the task off a node, or it can keep them off."""
    if len(sim.inputs.links) == 0:
        return False
    span = sim.inputs.link_spans[task]
    return span.first < span.end and not span.is_soft


@kernel
def has_needs(sim: Sim, task: int) -> bool:
    return len(sim.inputs.links) > 0 and sim.inputs.link_spans[task].has_needs


@kernel
def speaks_for_class(sim: Sim, task: int) -> bool:
    """Whether all tasks of its class lack a node if this one does. Its job's own pods may be what keeps it out."""
    return not has_links(sim, task) or (sim.jobs[sim.inputs.tasks[task].job].pods == 0 and not has_needs(sim, task))


@kernel
def domain_of(sim: Sim, key: int, node: int) -> int:
    """NONE if the node lacks the key."""
    return sim.inputs.domains[key][sim.inputs.traces[sim.clock.trace].first_node + node]


@kernel
def count_pods(sim: Sim, tally: Tally, task: int, node: int, pods: int) -> None:
    """`pods` is negative for pods that leave."""
    span = sim.inputs.link_spans[task]
    for index in range(span.first, span.end):
        link = sim.inputs.links[index]
        domain = domain_of(sim, link.key, node)
        if (link.relation <= Relation.PEER or link.relation == Relation.COUNTED) and domain != NONE:
            add_pods(tally, link.group, domain, pods)
            if link.relation == Relation.PEER:
                add_pods(tally, link.group, ANYWHERE, pods)


@kernel
def may_join(sim: Sim, cluster: Cluster, task: int, node: int) -> bool:
    """Whether the pods of the cluster let one more of the task onto the node."""
    return not has_links(sim, task) or (
        not is_repelled(sim, cluster.tally, task, node, Relation.AVOIDS)
        and not is_repelled(sim, cluster.tally, task, node, Relation.AVOIDS_PORT)
        and finds_peers(sim, cluster.tally, task, node, cluster.head.expects_peers)
    )


@kernel
def is_repelled(sim: Sim, tally: Tally, task: int, node: int, relation: int) -> bool:
    span = sim.inputs.link_spans[task]
    for index in range(span.first, span.end):
        link = sim.inputs.links[index]
        if link.relation == relation and _avoided_pods(tally, link, domain_of(sim, link.key, node)) > 0:
            return True
    return False


@kernel
def avoids_own_pods(sim: Sim, task: int, node: int) -> bool:
    """Whether the node takes at most one pod of the task."""
    if has_links(sim, task):
        for index in range(sim.inputs.link_spans[task].first, sim.inputs.link_spans[task].end):
            link = sim.inputs.links[index]
            if link.is_mutual and link.relation != Relation.NEEDS and domain_of(sim, link.key, node) != NONE:
                return True
    return False


@kernel
def _avoided_pods(tally: Tally, link: Link, domain: int) -> int:
    if domain == NONE:
        return 0
    return pods_in(tally, link.group, domain) - (0 if link.exempt == NONE else pods_in(tally, link.exempt, domain))


@kernel
def finds_peers(sim: Sim, tally: Tally, task: int, node: int, expects_peers: bool) -> bool:
    """The node must have every key, and a peer in each domain. The first of pods that need each other needs none."""
    span, has_all, is_first = sim.inputs.link_spans[task], True, True
    for index in range(span.first, span.end if span.has_needs else span.first):
        link = sim.inputs.links[index]
        if link.relation == Relation.NEEDS:
            domain = domain_of(sim, link.key, node)
            if domain == NONE:
                return False
            has_all = has_all and (pods_in(tally, link.group, domain) > 0 or (expects_peers and link.has_founder))
            is_first = is_first and link.is_mutual and pods_in(tally, link.group, ANYWHERE) == 0
    return has_all or is_first


@kernel
def needed_key(sim: Sim, job: int) -> int:
    """The topology key of the job's first term of pod affinity, or NONE."""
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        for index in range(sim.inputs.link_spans[task].first, sim.inputs.link_spans[task].end):
            if sim.inputs.links[index].relation == Relation.NEEDS:
                return sim.inputs.links[index].key
    return NONE
