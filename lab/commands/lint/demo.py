"""Small scenarios, as plain data in the scenario format."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lab.formats.written import Entry, quantities
from lab.model import limits
from lab.model.policy import Policy
from lab.model.units import GPU, MILLI, format_amount, scale_of, short_name
from lab.schedulers.policies import policy_as_written

LATER, LOOK = 10, 20
"""In seconds: when a demo's second job comes, and when its state is looked at."""


@dataclass(frozen=True)
class Demo:
    story: str
    policy: Policy
    nodes: Sequence[Entry] = ()
    queues: Sequence[Entry] = ()
    jobs: Sequence[Entry] = ()
    manifests: Sequence[Entry] = ()
    at: int = LOOK

    def as_written(self) -> Entry:
        tables = {key: list(getattr(self, key)) for key in ("nodes", "queues", "manifests", "jobs")}
        return {"policy": policy_as_written(self.policy), **tables}


def spelt(amount: int, resource: str) -> str:
    """For a message."""
    return f"{format_amount(amount, resource)} {short_name(resource)}"


def unused(name: str, taken: Container[str | None]) -> str:
    while name in taken:
        name += "-2"
    return name


class Pool:
    """One resource of a whole cluster, on one node. It keeps the user's figures at any size, in a few lines.

    What no node or pod could have (40,000 GPUs, or 1.5) goes by another name, which schedulers count alike.
    """

    def __init__(self, resource: str, amounts: Iterable[int]) -> None:
        listed = list(amounts)
        self._is_huge = max(listed) > limits.AMOUNT and scale_of(resource) == 1
        is_odd = resource == GPU and (max(listed) > limits.GPUS_A_NODE * MILLI or any(each % MILLI for each in listed))
        self.name = f"pooled/{short_name(resource)}" if is_odd or self._is_huge else resource
        stand_in = f" `{self.name}` stands for {resource}{' in MiB' if self._is_huge else ''}."
        self.note = stand_in if self.name != resource else ""

    def amount(self, amount: int) -> int:
        return (amount >> 20) * MILLI if self._is_huge else amount

    def of(self, amount: int) -> Entry:
        return quantities({self.name: self.amount(amount)})

    def node(self, amount: int) -> Entry:
        return {"name": "cluster", "resources": self.of(amount)}

    def job(self, name: str, queue: str, amount: int, **more: Any) -> Entry:
        return {"name": name, "queue": queue, **more, "requests": self.of(amount)}


def largest(amounts: Mapping[str, int], most: int, taken: Container[str | None] = ()) -> dict[str, int]:
    """Beyond `most`, the smaller ones become one, `others`."""
    ranked = sorted(amounts.items(), key=lambda each: -each[1])
    if len(ranked) <= most:
        return dict(ranked)
    kept = dict(ranked[: most - 1])
    return kept | {unused(unused("others", taken), kept): sum(amount for _, amount in ranked[most - 1 :])}
