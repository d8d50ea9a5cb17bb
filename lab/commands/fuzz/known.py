"""Says which of a scheduler's known causes explains each violation in a batch of cases.

A cause that no change to the policy ends is told by its sign. Otherwise it is the first cause whose remedy ends the
violation. A case may have several causes, so signs and remedies are also tried together. The last names the cause.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from lab.commands.fuzz.space import fuzzing_of
from lab.commands.fuzz.versions import later_versions
from lab.kernel.audit.state import ViolationKind
from lab.kernel.generator.setup import Array
from lab.model.policy import Policy
from lab.replay.cases import Runner, Verdicts, invariant_of, kinds_of
from lab.schedulers.causes import KnownCause
from lab.schedulers.fuzzing import Sign
from lab.schedulers.registry import scheduler_named

UNBROKEN, UNKNOWN = -2, -1
"""The labels that are not the index of a cause."""


@dataclass(frozen=True)
class _Trial:
    """A run in which the cause with this label cannot occur."""

    label: int
    runner: Runner


@dataclass(frozen=True)
class Catalogue:
    """The known causes that one policy may be open to. A remedy that ends a violation is proof in any version."""

    causes: Sequence[KnownCause]
    runner: Runner
    trials: Sequence[_Trial]
    signs: Sequence[tuple[int, Sign | None]]
    newest: Runner | None
    """What the newest version mends is left unknown, and is told by the switches that mend it."""

    @classmethod
    def of(cls, runner: Callable[[Policy], Runner], policy: Policy) -> Self:
        causes = [
            each
            for each in scheduler_named(policy.scheduler).causes
            if each.ended(policy) or any(map(policy.config.is_release, each.versions))
        ]
        trials = [_Trial(label, runner(changed)) for label, changed in _remedied(causes, policy)]
        signs = fuzzing_of(policy).signs
        told = [(label, signs.get(each.name)) for label, each in enumerate(causes) if each.ended(policy) is None]
        later = later_versions(policy) if causes else []
        return cls(causes, runner(policy), trials, told, runner(later[-1]) if later else None)

    def labels(self, cases: Array, invariants: Collection[str]) -> Array:
        """For each kind of violation (row) and each case (column), the index of its cause."""
        labels = self._by_signs(self.runner, cases, invariants)
        is_mended = np.zeros(labels.shape, np.bool_)
        if self.newest:
            kinds = list({kind for each in self.causes for kind in each.kinds})
            is_mended = _ended(self.newest.violations, cases, labels != UNBROKEN, kinds)
            labels[is_mended] = UNKNOWN
        for trial in self.trials:
            is_open, kinds_ended = (labels == UNKNOWN) & ~is_mended, self.causes[trial.label].kinds
            labels[_ended(partial(self._unsigned, trial.runner), cases, is_open, kinds_ended)] = trial.label
        return labels

    def _by_signs(self, runner: Runner, cases: Array, invariants: Collection[str]) -> Array:
        verdicts = runner.verdicts(cases, invariants)
        labels = np.where(verdicts.found, UNKNOWN, UNBROKEN).astype(np.int8)
        so_far = defaultdict[ViolationKind, list[Sign | None]](list)
        for label, sign in self.signs:
            for kind in self.causes[label].kinds:
                so_far[kind].append(sign)
                labels[kind, _have_signs(so_far[kind], verdicts, kind, labels[kind] == UNKNOWN)] = label
        return labels

    def _unsigned(self, runner: Runner, cases: Array, invariants: Collection[str]) -> Array:
        return np.asarray(self._by_signs(runner, cases, invariants) == UNKNOWN)


def _ended(
    violations: Callable[[Array, Collection[str]], Array], cases: Array, is_open: Array, kinds: Sequence[ViolationKind]
) -> Array:
    """Those of the open violations that another run does not have. One that only changes its kind has not ended."""
    ended = np.zeros_like(is_open)
    columns = np.flatnonzero(is_open[list(kinds)].any(axis=0))
    if len(columns):
        left = violations(cases[columns], {invariant_of(kind) for kind in kinds})
        for kind in kinds:
            alike = [each for each in kinds_of(invariant_of(kind)) if each in kinds]
            ended[kind, columns] = is_open[kind, columns] & ~left[alike].any(axis=0)
    return ended


def _remedied(causes: Sequence[KnownCause], policy: Policy) -> Iterator[tuple[int, Policy]]:
    """Each cause's label with its remedy alone, and then with those of the earlier causes that show in the same way."""
    alone = {label: changed for label, each in enumerate(causes) if (changed := each.ended(policy))}
    yield from ((label, changed) for label, changed in alone.items() if changed != policy)
    for label, changed in alone.items():
        together = changed
        for earlier in (each for each in causes[:label] if set(each.kinds) & set(causes[label].kinds)):
            together = earlier.ended(together) or together
        if policy != changed != together:
            yield label, together


def _have_signs(signs: Sequence[Sign | None], verdicts: Verdicts, kind: ViolationKind, cases: Array) -> Array:
    """Those of the cases in which each violation of this kind has one of the signs. Every violation has None."""
    have = cases.copy()
    for violation in verdicts.violations[verdicts.violations["kind"] == kind] if all(signs) else ():
        if have[violation["trace"]]:
            have[violation["trace"]] = any(sign and sign(verdicts.inputs, violation) for sign in signs)
    return have
