"""Whether a finding rests on what the lab fixes and a real cluster does not: the order of ties, and prompt exits."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from lab.commands.fuzz.scenarios import Run
from lab.formats.written import Entry
from lab.model.policy import Policy
from lab.model.units import SECOND

DELAY = 30  # seconds: Kubernetes' default grace
_MOST_ORDERS = 12
_LISTS = ("jobs", "nodes", "queues", "manifests")


@dataclass(frozen=True)
class Robustness:
    orders: int
    """Those that were tried, with the scenario's own."""
    orders_broken: int
    survives_delay: bool

    @classmethod
    def of(cls, scenario: Entry, policy: Policy, invariant: str) -> Self:
        def broken(scenarios: list[Entry], policy: Policy) -> int:
            return Run.of(scenarios, policy, [invariant]).violations.filter(invariant=invariant)["trace"].n_unique()

        orders = list({json.dumps(each): each for each in _reordered(scenario)}.values())[:_MOST_ORDERS]
        return cls(len(orders), broken(orders, policy), broken([scenario], replace(policy, grace=DELAY * SECOND)) > 0)

    @property
    def survives_ties(self) -> bool:
        return self.orders_broken == self.orders

    def __str__(self) -> str:
        ties = f"in {'all' if self.survives_ties else f'{self.orders_broken} of'} {self.orders} orders of ties tried"
        delay = f"{'also' if self.survives_delay else 'not'} when pods take {DELAY} s to exit"
        return f"It has no ties, and happens {delay}" if self.orders == 1 else f"It happens {ties}, and {delay}"


def _reordered(scenario: Entry) -> Iterator[Entry]:
    """The lab breaks ties by the order of the input. Each list is reversed alone, and then all are shuffled."""
    lists, rng = {key: scenario[key] for key in _LISTS if key in scenario}, random.Random(0)
    orders = [{}, *({key: own[::-1]} for key, own in lists.items())]
    orders += [{key: rng.sample(own, len(own)) for key, own in lists.items()} for _ in range(2 * _MOST_ORDERS)]
    for order in orders:
        other = scenario | order
        yield other | {"jobs": sorted(other["jobs"], key=lambda job: job.get("submit", 0))}
