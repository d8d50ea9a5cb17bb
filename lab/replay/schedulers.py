"""From a policy to the kernel that runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lab.kernel.engine.setup import Tuning
from lab.kernel.jit import NEVER
from lab.kernel.jit.entry import Entry
from lab.kernel.schedulers.classic.setup import CLASSIC, new_classic
from lab.kernel.schedulers.classic.state import Classic, Discipline
from lab.kernel.schedulers.edl.setup import EDL
from lab.kernel.schedulers.kueue.setup import KUEUE
from lab.kernel.schedulers.recorded.setup import RECORDED
from lab.kernel.schedulers.strict.setup import STRICT, new_strict
from lab.kernel.schedulers.strict.state import Strict
from lab.kernel.schedulers.volcano.setup import VOLCANO
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.model.units import MILLI
from lab.replay import edl, recorded, volcano
from lab.replay.kueue import scheduler as kueue
from lab.replay.kueue.layouts import Layouts
from lab.replay.pack import Packed


@dataclass(frozen=True)
class Scheduler:
    entry: Entry[Any]
    new_state: Callable[[Packed, Policy, Tuning], Any]
    """The state has the engine's as `sim`."""
    warnings: Callable[[Any], list[str]] = lambda _: []
    """From the state after the run."""
    prepare: Callable[[Trace, Policy], Trace] = lambda trace, _: trace
    by_weight: Callable[[Policy], bool] = lambda _: False
    """It gives a share by weight to a queue that names no `deserved`."""
    beliefs: Callable[[Policy], tuple[str, ...]] = lambda _: ()
    """Of the invariants that need them, those for which it logs its beliefs."""
    lane_keys: Callable[[Policy], tuple[str, ...]] = lambda _: ()
    """Further columns by which it tells jobs apart."""
    layouts: Callable[[Trace, Policy], Layouts | None] = lambda *_: None
    """A scheduler that has them can run on quotas alone, with no nodes."""
    admits: bool = False
    """It logs admissions."""
    pools_nodes: bool = False
    """It does not know where pods ran, so the nodes are judged by their sum. It too can run with none."""


def _new_strict(batch: Packed, _: Policy, tuning: Tuning) -> Strict:
    return new_strict(batch.inputs, tuning, batch.placement)


def _new_classic(batch: Packed, policy: Policy, tuning: Tuning) -> Classic:
    thresholds = [threshold * MILLI for threshold in policy.thresholds]
    discipline = Discipline[policy.rules.upper()]
    is_hooked = policy.code is not None and not policy.code.only_scores
    hooking = (is_hooked, NEVER if policy.reorder_every is None or not is_hooked else policy.reorder_every)
    return new_classic(batch.inputs, tuning, batch.placement, discipline, thresholds, policy.promote_after, *hooking)


def _classic_warnings(state: Classic) -> list[str]:
    if not state.levels.record("order")["withheld_promotions"]:
        return []
    return ["las stopped promoting jobs whose turns brought them no nearer to an end; they would take turns for ever"]


SCHEDULERS = {
    "strict": Scheduler(STRICT, _new_strict, by_weight=lambda _: True),
    "classic": Scheduler(CLASSIC, _new_classic, _classic_warnings),
    "volcano": Scheduler(
        VOLCANO,
        volcano.new_state,
        prepare=volcano.prepare,
        by_weight=lambda policy: "fair-share-complete" in volcano.beliefs(policy),
        beliefs=volcano.beliefs,
        lane_keys=volcano.lane_keys,
        admits=True,
    ),
    "kueue": Scheduler(
        KUEUE,
        kueue.new_state,
        kueue.warnings,
        prepare=kueue.prepare,
        beliefs=lambda _: ("no-false-rejection",),
        lane_keys=lambda _: kueue.SHAPE,
        layouts=kueue.layouts,
        admits=True,
    ),
    "recorded": Scheduler(RECORDED, recorded.new_state, prepare=recorded.prepare, pools_nodes=True),
    "edl": Scheduler(
        EDL, edl.new_state, prepare=edl.prepare, beliefs=lambda _: ("replica-bounds", "accounting-agrees")
    ),
}
