"""Tells the known causes of a written scenario, as the search does for a case."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from lab.commands.fuzz.known import UNBROKEN, Catalogue
from lab.commands.fuzz.scenarios import loaded
from lab.formats.written import Entry
from lab.kernel.audit.state import ViolationKind
from lab.kernel.generator.setup import Array
from lab.model.policy import Policy
from lab.replay.cases import Compiled, Runner
from lab.replay.pack import Packed, pack
from lab.replay.simulator import jit_mode
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.registry import simulator_of


@dataclass(frozen=True, kw_only=True)
class _ScenarioRunner(Runner):
    scenario: Entry

    def pack(self, cases: Array) -> Packed:
        trace = self.simulator.prepared(loaded([self.scenario], self.policy), self.policy)
        return pack(trace, self.policy, 0, True, (), self.simulator.layouts(trace, self.policy))


def _runner(scenario: Entry, policy: Policy) -> Runner:
    compiles, entries = jit_mode() == "always", {key: scenario[key] for key in scenario.keys() - {"policy", "expect"}}
    compiled = Compiled(compiles, compiles)
    return _ScenarioRunner(policy=policy, simulator=simulator_of(policy), compiled=compiled, scenario=entries)


def causes_of(scenario: Entry, invariants: Collection[str]) -> dict[ViolationKind, str | None]:
    """For each kind of violation that occurs under the scenario's policy, the name of its cause, or None."""
    catalogue = Catalogue.of(partial(_runner, scenario), read_policy(named_choice(scenario["policy"])))
    labels = catalogue.labels(np.arange(1), invariants)[:, 0]
    names = {label: cause.name for label, cause in enumerate(catalogue.causes)}
    return {ViolationKind(kind): names.get(label) for kind, label in enumerate(labels) if label != UNBROKEN}
