"""From the policy `strict` to its kernel."""

from lab.kernel.engine.setup import Tuning
from lab.model.policy import Policy
from lab.replay.pack import Packed
from lab.schedulers.strict.kernel.setup import new_strict
from lab.schedulers.strict.kernel.state import Strict


def new_state(batch: Packed, _: Policy, tuning: Tuning) -> Strict:
    return new_strict(batch.inputs, tuning, batch.placement)
