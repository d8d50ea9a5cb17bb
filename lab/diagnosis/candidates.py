"""What a rule hands over: a trap that it suspects, and the runs that would confirm it."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lab.diagnosis.lint_context import LintContext, SourceLocation
from lab.formats.written import Entry, quantities
from lab.model import limits
from lab.model.policy import Policy
from lab.model.units import GPU, MILLI, format_amount, scale_of, short_name

LATER, LOOK = 10, 20
"""In seconds: when a demo's second job comes, and when its state is looked at."""


@dataclass(frozen=True)
class Reproducer:
    story: str
    policy: Policy
    nodes: Sequence[Entry] = ()
    queues: Sequence[Entry] = ()
    jobs: Sequence[Entry] = ()
    manifests: Sequence[Entry] = ()
    at: int = LOOK


def amount_text(amount: int, resource: str) -> str:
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


@dataclass(frozen=True)
class RunOutcome:
    """By job, the state at the demo's instant; and the invariants that the whole run broke."""

    running: Mapping[str, int]
    admitted: Mapping[str, bool]  # empty if the policy has no admission
    evictions: Mapping[str, int]
    broken: tuple[str, ...]


Harm = Callable[[RunOutcome], bool]


def short_of(job: str, pods: int = 1) -> Harm:
    return lambda seen: seen.running[job] < pods


def evicts(job: str) -> Harm:
    return lambda seen: seen.evictions[job] > 0


def breaks(invariant: str) -> Harm:
    return lambda seen: invariant in seen.broken


@dataclass(frozen=True)
class Confirmation:
    """It confirms if the demo shows the harm, and the mended one, where there is one, does not."""

    repro: Reproducer
    harm: Harm | None
    """None: whatever the mended demo does differently."""
    effect: str
    """The harm in words."""
    fix: str
    fixed: Reproducer | None = None


@dataclass(frozen=True)
class Candidate:
    rule: str
    location: SourceLocation
    cause: str
    confirmations: Confirmation | Iterable[list[Confirmation]]
    """One, or rounds of them. The first that confirms is the proof, and no further round is run."""
    topic: str = ""
    """Tells apart the findings of one rule on one line."""

    @property
    def rounds(self) -> Iterable[list[Confirmation]]:
        return [[self.confirmations]] if isinstance(self.confirmations, Confirmation) else self.confirmations

    @property
    def identity(self) -> tuple[SourceLocation, str, str]:
        return self.location, self.rule, self.topic


LintRule = Callable[[LintContext], Iterable[Candidate]]
"""A rule only has to guess well, since runs decide. It must not flag what an operator chose knowingly."""


@dataclass(frozen=True, kw_only=True)
class Linter:
    """What `lab lint` needs of a scheduler."""

    rules: Sequence[LintRule] = ()
    """They run after the rules that all schedulers share."""
    unlimited_at_zero: tuple[str, ...] = ()
    """The resources for which a queue's capability of 0 means no limit."""
    inherited_keys: Callable[[Policy], Mapping[str, str]] = lambda _: {}
    """The keys that a linted file takes from the bundled policy that it replaces, unless it sets them itself."""


DEFAULT_LINTER = Linter()
