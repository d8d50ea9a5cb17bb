"""predicates: selectors, and a node's limit on pods. Room is for the actions to test."""

from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.session.nodes import size_of
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def matches(s: Volcano, shape: int, node: int) -> bool:
    sim = s.sim
    return not s.conf.arguments.selectors or sim.inputs.allowed[sim.constraints[shape]][sim.cluster.nodes[node].profile]


@kernel
def takes_a_pod(s: Volcano, shape: int, node: int) -> bool:
    pods = s.pod_limit[0]
    return (s.nodes[node].pods + 1) * s.sim.requests[shape][pods] <= size_of(s, node)[pods]
