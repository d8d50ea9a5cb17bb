"""nodegroup: a queue's pods use only the groups of nodes that it names. Under this plugin a shape has one queue."""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.state import Volcano

POINT = 720_720
"""One point of the plugin's score in `Inputs.preference`, which holds whole numbers. All of 1 to 16 divide it."""


@kernel
def is_in_groups(s: Volcano, shape: int, node: int) -> bool:
    row = constraint_of(s, s.shapes[shape].queue)
    return row == 0 or s.sim.inputs.allowed[row][s.sim.cluster.nodes[node].profile]


@kernel
def nodegroup_score(s: Volcano, shape: int, node: int) -> float:
    if len(s.sim.inputs.preference) == 0:
        return 0.0
    return s.sim.inputs.preference[constraint_of(s, s.shapes[shape].queue)][s.sim.cluster.nodes[node].profile] / POINT


@kernel
def constraint_of(s: Volcano, queue: int) -> int:
    """That of the queue, or of the nearest queue above it that has an affinity."""
    queues, specs = s.sim.queues, s.sim.inputs.queues
    while specs[queues[queue].spec].inherits_nodes and queues[queue].parent != NONE:
        queue = queues[queue].parent
    return specs[queues[queue].spec].constraint
