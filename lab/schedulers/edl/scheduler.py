"""PaddlePaddle's elastic autoscaler."""

from lab.replay.simulator import Simulator
from lab.schedulers.edl import pack
from lab.schedulers.edl.kernel.setup import EDL
from lab.schedulers.interface import Scheduler

SCHEDULER = Scheduler(
    simulator=Simulator(
        entry_point=EDL,
        new_state=pack.new_state,
        prepare=pack.prepare,
    ),
)
