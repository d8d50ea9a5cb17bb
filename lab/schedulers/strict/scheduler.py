"""The lab's reference scheduler, which keeps every invariant."""

from lab.replay.simulator import Simulator
from lab.schedulers.fuzzing import PLAIN_FUZZING
from lab.schedulers.interface import Scheduler, lazy
from lab.schedulers.strict import pack
from lab.schedulers.strict.kernel.setup import STRICT

SCHEDULER = Scheduler(
    simulator=Simulator(entry_point=STRICT, new_state=pack.new_state),
    fuzzing=lambda _: PLAIN_FUZZING,
    explainer=lazy("lab.schedulers.strict.explain:EXPLAINER"),
)
