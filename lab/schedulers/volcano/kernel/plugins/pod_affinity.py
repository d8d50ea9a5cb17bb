"""The predicates for pod affinity, anti-affinity and host ports. They see the pods as `count_on_node` counts them."""

from lab.kernel.engine.affinity import finds_peers, has_links, is_repelled
from lab.kernel.jit import kernel
from lab.kernel.links import Relation
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def admits_task(s: Volcano, task: int, node: int, may_evict: bool) -> bool:
    """With `may_evict`, the conflicts that the version takes an eviction to resolve are passed over.

    The victims are then chosen for their room alone, so the pod in the way may well stay.
    """
    sim, arguments = s.sim, s.conf.arguments
    if not has_links(sim, task):
        return True
    heeds_ports = arguments.host_ports and not (may_evict and s.switches.ports_resolvable)
    if heeds_ports and is_repelled(sim, s.tally, task, node, Relation.AVOIDS_PORT):
        return False
    if not arguments.pod_affinity:
        return True
    return finds_peers(sim, s.tally, task, node, False) and (
        (may_evict and s.switches.affinity_resolvable) or not is_repelled(sim, s.tally, task, node, Relation.AVOIDS)
    )
