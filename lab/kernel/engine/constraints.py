"""A task's rules for nodes. Under Kueue they include the labels and tolerations of the flavors that it was given."""

from lab.kernel.engine.state import Sim
from lab.kernel.jit import kernel


@kernel
def constraint_of(sim: Sim, task: int) -> int:
    own = sim.inputs.shapes[sim.inputs.tasks[task].shape].constraint
    return own + sim.flavor_sets[task] * len(sim.inputs.quotas.suits[0]) if len(sim.flavor_sets) > 0 else own


@kernel
def use_flavors(sim: Sim, shape: int, flavor_set: int) -> None:
    """Makes the searches for a node treat pods of the shape as having these flavors, until the next call."""
    sim.constraints[shape] = sim.inputs.shapes[shape].constraint + flavor_set * len(sim.inputs.quotas.suits[0])
    sim.score_cache.head.first_key = flavor_set * len(sim.inputs.shapes)
