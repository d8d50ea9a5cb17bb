"""The textbook disciplines, and policies in Python."""

from dataclasses import replace

from lab.kernel.generator.choices import Feature
from lab.replay.simulator import Simulator
from lab.schedulers.classic import pack
from lab.schedulers.classic.kernel.setup import CLASSIC
from lab.schedulers.fuzzing import COMMON_FEATURES, PLAIN_FUZZING
from lab.schedulers.interface import Scheduler, lazy

SCHEDULER = Scheduler(
    simulator=Simulator(entry_point=CLASSIC, new_state=pack.new_state, warnings=pack.warnings),
    fuzzing=lambda _: replace(PLAIN_FUZZING, reads=COMMON_FEATURES | {Feature.ESTIMATES}),
    explainer=lazy("lab.schedulers.classic.explain:EXPLAINER"),
)
