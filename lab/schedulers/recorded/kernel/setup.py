"""Makes the state of `recorded` for a batch."""

from numpy.typing import ArrayLike

from lab.kernel.containers.heap import new_heap
from lab.kernel.engine.setup import Tuning, new_sim
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.placement.state import PlacementChoice, Rule, new_placer
from lab.schedulers.recorded.kernel.loop import simulate_recorded
from lab.schedulers.recorded.kernel.state import Recorded

RECORDED = EntryPoint(simulate_recorded, Recorded)


def new_recorded(inputs: Inputs, tuning: Tuning, placement: PlacementChoice, starts: ArrayLike) -> Recorded:
    sim = new_sim(inputs, tuning, spare_shapes=0, count_gpu_kinds=placement.rule == Rule.GPU_CLUSTERING)
    return Recorded(sim=sim, placer=new_placer(sim, placement), starts=starts, due=new_heap(Sizes.of(inputs).jobs))
