"""The record behind which a scheduler keeps all that is particular to it."""

from collections.abc import Callable
from dataclasses import dataclass

from lab.model.policy import Policy
from lab.replay.simulator import Simulator
from lab.schedulers.fuzzing import Fuzzing, NotFuzzable


@dataclass(frozen=True, kw_only=True)
class Scheduler:
    simulator: Simulator
    fuzzing: Callable[[Policy], Fuzzing] | NotFuzzable
