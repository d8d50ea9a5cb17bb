"""The record behind which a scheduler keeps all that is particular to it."""

from dataclasses import dataclass

from lab.replay.simulator import Simulator


@dataclass(frozen=True, kw_only=True)
class Scheduler:
    simulator: Simulator
