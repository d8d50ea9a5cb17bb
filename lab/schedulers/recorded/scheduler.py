"""What the real cluster did: each job starts when its record says."""

from lab.replay.simulator import Simulator
from lab.schedulers.fuzzing import NotFuzzable
from lab.schedulers.interface import Scheduler, lazy
from lab.schedulers.recorded import pack
from lab.schedulers.recorded.kernel.loop import RECORDED

SCHEDULER = Scheduler(
    simulator=Simulator(entry_point=RECORDED, new_state=pack.new_state, prepare=pack.prepare),
    fuzzing=NotFuzzable("made-up jobs have no recorded starts"),
    explainer=lazy("lab.schedulers.recorded.explain:EXPLAINER"),
)
