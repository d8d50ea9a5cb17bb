"""What a lint rule yields: a candidate finding, with the small scenarios whose runs would confirm it."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from lab.diagnosis.lint_context import LintContext, SourceLocation
from lab.formats.written import Entry, quantities
from lab.model import limits
from lab.model.errors import quoted
from lab.model.policy import Policy
from lab.model.units import GPU, MILLI, format_amount, joined, scale_of, short_name

LATER, LOOK = 10, 20
"""In seconds: when a reproducer's second job is submitted, and when its state is judged."""


@dataclass(frozen=True)
class Reproducer:
    """A small scenario, as plain data in the scenario format. Its state is judged at the second `at`."""

    story: str
    policy: Policy
    _: KW_ONLY
    nodes: Sequence[Entry] = ()
    queues: Sequence[Entry] = ()
    jobs: Sequence[Entry] = ()
    manifests: Sequence[Entry] = ()
    changes: Sequence[Entry] = ()
    at: int = LOOK


def changed(policy: Policy, **fields: Any) -> Policy:
    """The policy with other values in its scheduler's config."""
    config: Any = policy.config
    return replace(policy, name="changed", config=replace(config, **fields))


def job_of(name: str, queue: str, requests: Mapping[str, int], **more: Any) -> Entry:
    return {"name": name, "queue": queue, **more, "requests": quantities(requests)}


def amount_text(amount: int, resource: str) -> str:
    """An amount with its resource, as a message shows it."""
    return f"{format_amount(amount, resource)} {short_name(resource)}"


def listing(names: Sequence[str], most: int = 4) -> str:
    return joined([*map(quoted, names[:most]), *([f"{len(names) - most:,} more"] if len(names) > most else [])])


def unused(name: str, taken: Container[str | None]) -> str:
    while name in taken:
        name += "-2"
    return name


class Pool:
    """Puts a whole cluster's amount of one resource on one node, so that a short reproducer has the user's figures.

    An amount that no node or pod could have, such as 40,000 GPUs or 1.5, is given another resource name, which
    schedulers count in the same way.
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
        return job_of(name, queue, {self.name: self.amount(amount)}, **more)


def largest(amounts: Mapping[str, int], most: int, taken: Container[str | None] = ()) -> dict[str, int]:
    """At most `most` amounts, largest first. If there are more, the smallest are added up under the name `others`."""
    ranked = sorted(amounts.items(), key=lambda each: -each[1])
    if len(ranked) <= most:
        return dict(ranked)
    kept = dict(ranked[: most - 1])
    return kept | {unused(unused("others", taken), kept): sum(amount for _, amount in ranked[most - 1 :])}


@dataclass(frozen=True)
class RunOutcome:
    """Each job's state at the reproducer's instant, and the invariants that the whole run broke."""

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
    """A test of a candidate. It passes if `repro` shows the harm, and `fixed`, if there is one, does not."""

    repro: Reproducer
    harm: Harm | None
    """If this is None, any difference from the fixed reproducer counts as harm."""
    effect: str
    """The harm in words."""
    fix: str
    fixed: Reproducer | None = None
    without_cause: Reproducer | None = None
    """With the suspected cause taken away in another way. It must not show the harm either."""


@dataclass(frozen=True)
class Refused:
    """In place of a confirmation: the real system refuses the input, so there is nothing to run."""

    fix: str


@dataclass(frozen=True)
class Candidate:
    """A problem that a rule suspects. It becomes a finding only if one of its confirmations passes."""

    rule: str
    location: SourceLocation
    cause: str
    confirmations: Confirmation | Iterable[list[Confirmation]] | Refused
    """One confirmation, or rounds of them. No further round is run once one has passed."""
    topic: str = ""
    """Tells apart the findings of one rule on one line."""

    @property
    def rounds(self) -> Iterable[list[Confirmation]]:
        if isinstance(self.confirmations, Refused):
            return []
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
    exposures: Mapping[str, LintRule] = field(default_factory=dict)
    """By the name of a known cause, the rule that tells whether a configuration is open to it. These only warn."""
    unlimited_at_zero: tuple[str, ...] = ()
    """The resources for which a queue's capability of 0 means no limit."""
    inherited_keys: Callable[[Policy], Mapping[str, str]] = lambda _: {}
    """The keys that a linted file takes from the bundled policy that it replaces, unless it sets them itself."""


DEFAULT_LINTER = Linter()
