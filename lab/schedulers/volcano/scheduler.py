"""Volcano, and kube-batch before it."""

from lab.replay.simulator import Simulator
from lab.schedulers.interface import Scheduler, lazy
from lab.schedulers.volcano import pack
from lab.schedulers.volcano.fuzz import fuzzing
from lab.schedulers.volcano.kernel.setup import VOLCANO

SCHEDULER = Scheduler(
    simulator=Simulator(
        entry_point=VOLCANO,
        new_state=pack.new_state,
        prepare=pack.prepare,
    ),
    fuzzing=fuzzing,
    explainer=lazy("lab.schedulers.volcano.explain:EXPLAINER"),
    linter=lazy("lab.schedulers.volcano.lint:LINTER"),
)
