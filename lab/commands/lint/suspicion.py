"""What a rule hands over: a trap that it suspects, and the runs that would confirm it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from lab.commands.lint.demo import Demo
from lab.commands.lint.subject import Site


@dataclass(frozen=True)
class Outcome:
    """By job, the state at the demo's instant; and the invariants that the whole run broke."""

    running: Mapping[str, int]
    admitted: Mapping[str, bool]  # empty if the policy has no admission
    evictions: Mapping[str, int]
    broken: tuple[str, ...]


Harm = Callable[[Outcome], bool]


def short_of(job: str, pods: int = 1) -> Harm:
    return lambda seen: seen.running[job] < pods


def evicts(job: str) -> Harm:
    return lambda seen: seen.evictions[job] > 0


def breaks(invariant: str) -> Harm:
    return lambda seen: invariant in seen.broken


@dataclass(frozen=True)
class Trial:
    """It confirms if the demo shows the harm, and the mended one, where there is one, does not."""

    demo: Demo
    harm: Harm | None
    """None: whatever the mended demo does differently."""
    effect: str
    """The harm in words."""
    mend: str
    mended: Demo | None = None


@dataclass(frozen=True)
class Suspicion:
    rule: str
    site: Site
    cause: str
    trials: Trial | Iterable[list[Trial]]
    """One, or rounds of them. The first that confirms is the proof, and no further round is run."""
    topic: str = ""
    """Tells apart the findings of one rule on one line."""

    @property
    def rounds(self) -> Iterable[list[Trial]]:
        return [[self.trials]] if isinstance(self.trials, Trial) else self.trials

    @property
    def identity(self) -> tuple[Site, str, str]:
        return self.site, self.rule, self.topic
