"""The textbook disciplines, and policies in Python."""

from lab.replay.simulator import Simulator
from lab.schedulers.classic import pack
from lab.schedulers.classic.kernel.setup import CLASSIC
from lab.schedulers.interface import Scheduler

SCHEDULER = Scheduler(
    simulator=Simulator(entry_point=CLASSIC, new_state=pack.new_state, warnings=pack.warnings),
)
