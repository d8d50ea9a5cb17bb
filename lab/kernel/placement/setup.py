"""Makes the placement's state for a batch."""

from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from lab.kernel.engine.state import Sim
from lab.kernel.jit import NEVER
from lab.kernel.placement.state import Placer, Rule


@dataclass(frozen=True)
class PlacementChoice:
    rule: Rule
    seed: int
    targets: Mapping[str, ArrayLike]  # these two are empty but for fgd
    classes: Mapping[str, ArrayLike]


def new_placer(sim: Sim, choice: PlacementChoice) -> Placer:
    return Placer(
        sim=sim,
        placement={"rule": choice.rule, "seed": choice.seed},
        targets=choice.targets,
        classes=choice.classes,
        scans=len(sim.inputs.arrays["requests"]),
        parts=int(sim.inputs.arrays["nodes"]["devices"].max(initial=0)),
        charged=len(sim.arrays["total"]),
        ceiling=[NEVER] * len(sim.arrays["total"]),
    )
