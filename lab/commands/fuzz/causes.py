"""Groups the failing cases by cause, and shrinks one case for each cause.

The search has already told apart the known causes (`known.py`). The other cases that break an invariant are first
grouped by the version of the scheduler from which on they keep it. In each group the simplest case is shrunk. Next
comes the simplest case that lacks a feature which the shrunk one needs, since it may have another cause, and so on. Two
shrunk cases have the same cause if the same switches fix both. If no version fixes them, they have the same cause if
one needs all the features that the other does.

Cases on which two policies differ (`--against`) are grouped by the switch that makes the difference.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from lab.commands.fuzz.known import UNKNOWN, Catalogue
from lab.commands.fuzz.shrink import Test, complexity, shrink
from lab.commands.fuzz.space import SearchSpace
from lab.commands.fuzz.versions import fewest, flipped, flips_between, later_versions
from lab.kernel.audit.state import ViolationKind
from lab.kernel.generator.choices import (
    FLAVOR_RESOURCES,
    TASKS_A_JOB,
    ZONES,
    EditChoice,
    JobChoice,
    NodeChoice,
    QueueChoice,
    ResourceQuotaChoice,
    TaskChoice,
)
from lab.kernel.generator.setup import Array, Choices, tables_of
from lab.model.policy import Policy
from lab.replay.cases import invariant_of
from lab.schedulers.causes import KnownCause
from lab.schedulers.interface import Flips


def needs_of(case: Choices) -> frozenset[str]:
    """Names the case's features. Those that survive shrinking are needed for the failure."""
    tables = tables_of(case)
    nodes, queues, edits, resource_quotas, jobs, tasks = (table.T for table in tables.values())
    edited = edits[EditChoice.CHOICE]
    has = {
        "a lost node": nodes[NodeChoice.REMOVED_AFTER],
        "a new node": nodes[NodeChoice.ADDED_AT],
        "a taint or a cordon": nodes[NodeChoice.TAINT],
        "a limit on pods": nodes[NodeChoice.POD_LIMIT],
        "a change to a queue": edits[EditChoice.AFTER],
        "a tree of queues": queues[QueueChoice.PARENT],
        **{
            words: np.append(
                queues[first : first + FLAVOR_RESOURCES], (first <= edited) & (edited < first + FLAVOR_RESOURCES)
            )
            for words, first in (("a capability", QueueChoice.CAPABILITY), ("a guarantee", QueueChoice.GUARANTEE))
        },
        "two flavors": queues[QueueChoice.FLAVORS],
        "strict FIFO": queues[QueueChoice.STRICT_FIFO],
        "preemption within a queue": queues[QueueChoice.WITHIN_QUEUE],
        "preemption while borrowing": queues[QueueChoice.WHILE_BORROWING],
        "a refused namespace": jobs[JobChoice.GUEST],
        "a ResourceQuota": jobs[JobChoice.BOUNDED],
        "a change to a ResourceQuota": resource_quotas[ResourceQuotaChoice.EDITED_AT],
        "a grace": jobs[JobChoice.GRACE],
        "priorities": jobs[JobChoice.PRIORITY],
        "a job that is not preemptible": jobs[JobChoice.PINNED],
        "a job of two tasks": tasks[TaskChoice.PRESENT][1::TASKS_A_JOB],
        "an elastic job": np.append(tasks[TaskChoice.SLACK], jobs[JobChoice.LOOSE]),
        "a selector": tasks[TaskChoice.SELECTOR] % ZONES,
        "a node affinity": tasks[TaskChoice.ZONE_RULE],
        "pods that keep apart": tasks[TaskChoice.APART],
        "a shared GPU": tasks[TaskChoice.QUARTERS],
    }
    return frozenset(words for words, choices in has.items() if choices.any())


MOST_GROUPS = 3
TRIES, TRIES_IF_FIXED = 4, 2  # for one group
FEW_JOBS = 2  # beyond these, a second case of the same kind often shrinks further


@dataclass
class Cause:
    case: Choices
    number: int
    """The number of the case that it was shrunk from."""
    count: float
    """An estimate of how many traces have this cause."""
    kind: int = 0
    flips: Flips = field(default_factory=dict)
    fixed_in: Policy | None = None
    known: KnownCause | None = None

    @property
    def needs(self) -> frozenset[str]:
        return needs_of(self.case)

    def is_like(self, other: "Cause") -> bool:
        return self.kind == other.kind and (self.needs <= other.needs or other.needs <= self.needs)

    def absorb(self, other: "Cause") -> None:
        self.count += other.count
        if complexity(other.case[None]) < complexity(self.case[None]):
            self.case, self.number, self.kind = other.case, other.number, other.kind


@dataclass(frozen=True)
class Sample:
    cases: Choices
    numbers: Array
    weight: float
    """How many traces each case stands for."""

    def grouped_by(self, labels: Array) -> Iterator[tuple[int, "Sample"]]:
        """Yields each label with its cases, the commonest label first."""
        kinds, counts = np.unique(labels, return_counts=True)
        for kind in kinds[np.argsort(-counts, kind="stable")].tolist():
            yield kind, Sample(self.cases[labels == kind], self.numbers[labels == kind], self.weight)

    def shrunk(self, shrinker: Callable[[Choices], Choices], tries: int) -> Iterator[Cause]:
        left = np.argsort(complexity(self.cases), kind="stable").tolist()
        for attempt in range(1, tries + 1):
            if left:
                case = shrinker(self.cases[left[0]])
                needs, jobs = needs_of(case), tables_of(case)["jobs"][:, JobChoice.PRESENT].sum()
                others = left[1:] if attempt < tries else []
                if attempt > 1 or jobs <= FEW_JOBS:
                    others = [row for row in others if not needs <= needs_of(self.cases[row])]
                yield Cause(case, int(self.numbers[left[0]]), (len(left) - len(others)) * self.weight)
                left = others


def example_of(space: SearchSpace, catalogue: Catalogue, label: int, kind: ViolationKind, sample: Sample) -> Cause:
    """Shrinks cases of a known cause, in such a way that they keep it, and returns the simplest."""

    def has_it(cases: Choices) -> NDArray[np.bool_]:
        return np.asarray(catalogue.labels(cases, [invariant_of(kind)])[kind] == label)

    examples = sample.shrunk(partial(shrink, space, test=has_it), TRIES_IF_FIXED)
    simplest = min(examples, key=lambda each: complexity(each.case[None])[0])
    return replace(simplest, kind=kind, known=catalogue.causes[label])


@dataclass
class CauseFinder:
    """Finds the causes for which a policy breaks one invariant, beyond the known ones."""

    space: SearchSpace
    policy: Policy
    invariant: str
    catalogue: Catalogue
    found: list[Cause] = field(default_factory=list)
    _firsts: dict[bytes, int] = field(default_factory=dict)

    @cached_property
    def _later(self) -> list[Policy]:
        return later_versions(self.policy)

    def causes(self, samples: Mapping[int, Sample]) -> list[Cause]:
        """Takes a sample of cases for each kind of violation."""
        for kind, sample in samples.items():
            for first, group in list(sample.grouped_by(self._first_to_keep_it(sample.cases)))[:MOST_GROUPS]:
                tries = TRIES_IF_FIXED if first < len(self._later) else TRIES
                for cause in group.shrunk(partial(self._shrink, kind, first), tries):
                    cause.kind = kind
                    self._record(cause)
        return self.found

    def _shrink(self, kind: int, first: int, case: Choices) -> Choices:
        """Shrinks a case. If that changes which version fixes it, starts again and first keeps to that version."""
        shrunk = shrink(self.space, case, partial(self._fails, kind))
        if first == len(self._later) or self._first_for(shrunk) == first:
            return shrunk
        held = shrink(self.space, case, partial(self._fails_until, kind, first))
        return shrink(self.space, held, partial(self._fails, kind))

    def _fails(self, kind: int, cases: Choices) -> NDArray[np.bool_]:
        return np.asarray(self.catalogue.labels(cases, [self.invariant])[kind] == UNKNOWN)

    def _fails_until(self, kind: int, first: int, cases: Choices) -> NDArray[np.bool_]:
        """Whether a case fails, and is mended by that later version and not by the one before it."""
        does = self._fails(kind, cases)
        for version in range(max(first - 1, 0), first + 1):
            if does.any():
                does[does] = self._keeps(self._later[version], cases[does]) == (version == first)
        return does

    def _keeps(self, policy: Policy, cases: Choices) -> NDArray[np.bool_]:
        return np.asarray(~self.space.runner(policy).violations(cases, [self.invariant]).any(axis=0))

    def _first_to_keep_it(self, cases: Choices) -> Array:
        """For each case, the index of the version from which on all keep the invariant, or the number of versions."""
        firsts = np.full(len(cases), len(self._later))
        for index in reversed(range(len(self._later))):
            rows = np.flatnonzero(firsts == index + 1)
            if len(rows):
                firsts[rows] -= self._keeps(self._later[index], cases[rows])
        return firsts

    def _first_for(self, case: Choices) -> int:
        if case.tobytes() not in self._firsts:
            self._firsts[case.tobytes()] = int(self._first_to_keep_it(case[None])[0])
        return self._firsts[case.tobytes()]

    def _record(self, cause: Cause) -> None:
        def fixes(flips: Flips) -> bool:
            return bool(self._keeps(flipped(self.policy, flips), cause.case[None])[0])

        first = self._first_for(cause.case)
        cause.fixed_in = self._later[first] if first < len(self._later) else None
        for other in (each for each in self.found if each.fixed_in is cause.fixed_in):
            if fixes(other.flips) if other.flips else other.is_like(cause):
                other.absorb(cause)
                return
        if cause.fixed_in:
            news = flips_between([self.policy, *self._later][first], cause.fixed_in)
            cause.flips = fewest(flips_between(self.policy, cause.fixed_in), fixes, news)
        self.found.append(cause)


MOST_DIFFERENCES = 12


@dataclass(frozen=True)
class DifferenceFinder:
    """Finds the causes for which two policies run different pods."""

    space: SearchSpace
    policy: Policy
    base: Policy

    def differ(self, cases: Array, base: Policy | None = None) -> NDArray[np.bool_]:
        one, other = (self.space.runner(each).decisions(cases) for each in (self.policy, base or self.base))
        return np.asarray(one != other)

    def causes(self, sample: Sample) -> list[Cause]:
        """A cause's flips make the base decide as the policy does. They are empty if no switches do that."""
        flips, known = flips_between(self.base, self.policy), list[Cause]()
        singles = [{name: value} for name, value in flips.items()]
        labels = np.full(len(sample.numbers), len(singles))
        for label, flip in enumerate(singles):
            rows = np.flatnonzero(labels == len(singles))
            if len(rows):
                labels[rows[~self.differ(sample.cases[rows], flipped(self.base, flip))]] = label
        for label, group in list(sample.grouped_by(labels))[:MOST_DIFFERENCES]:
            test, tries = (self._is_down_to(singles[label]), 1) if label < len(singles) else (self.differ, TRIES)
            for cause in group.shrunk(partial(shrink, self.space, test=test), tries):
                cause.flips = (
                    singles[label] if label < len(singles) else fewest(flips, partial(self._explains, cause.case))
                )
                alike = (each for each in known if each.flips == cause.flips and (cause.flips or each.is_like(cause)))
                if other := next(alike, None):
                    other.absorb(cause)
                else:
                    known.append(cause)
        return known

    def _explains(self, case: Choices, flips: Flips) -> bool:
        return bool(self._is_down_to(flips)(case[None])[0])

    def _is_down_to(self, flips: Flips) -> Test:
        def test(cases: Choices) -> NDArray[np.bool_]:
            own, base, changed = (
                self.space.runner(each).decisions(cases) for each in (self.policy, self.base, flipped(self.base, flips))
            )
            return np.asarray((own != base) & (own == changed))

        return test
