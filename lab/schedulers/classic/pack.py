"""From a textbook policy to its kernel."""

from lab.kernel.engine.setup import Tuning
from lab.kernel.jit import NEVER
from lab.model.policy import Policy
from lab.model.units import MILLI
from lab.replay.pack import Packed
from lab.schedulers.classic.cells import cells_for
from lab.schedulers.classic.kernel.setup import new_classic
from lab.schedulers.classic.kernel.state import Classic, Discipline


def new_state(batch: Packed, policy: Policy, tuning: Tuning) -> Classic:
    thresholds = [threshold * MILLI for threshold in policy.thresholds]
    discipline = Discipline[policy.rules.upper()]
    is_hooked = policy.code is not None and not policy.code.only_scores
    hooking = (is_hooked, NEVER if policy.reorder_every is None or not is_hooked else policy.reorder_every)
    backfills = discipline == Discipline.EASY and tuning.fast_paths
    cells = cells_for(batch.inputs, batch.placement.rule) if backfills else None
    return new_classic(
        batch.inputs, tuning, batch.placement, discipline, thresholds, policy.promote_after, *hooking, cells
    )


def warnings(state: Classic) -> list[str]:
    if not state.levels.record("order")["withheld_promotions"]:
        return []
    return ["las stopped promoting jobs whose turns brought them no nearer to an end; they would take turns for ever"]
