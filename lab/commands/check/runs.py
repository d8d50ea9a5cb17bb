"""Runs the cases of `lab check`, and holds each against its expectations and the invariants."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from lab.commands.batches import replay_all
from lab.commands.check.cases import Case
from lab.commands.check.expectations import History
from lab.commands.check.histories import audited_in, by_trace
from lab.commands.check.outcomes import Broken, Outcome
from lab.commands.inputs import BatchRequest, Inputs
from lab.model.caveats import Caveat
from lab.model.invariants import SAFETY
from lab.model.policy import Policy
from lab.model.result import Failure
from lab.model.scenario import Expectation
from lab.replay.driver import Options, Replayed
from lab.replay.parts import after_warmup


@dataclass
class Runner:
    options: Options
    threads: int | None
    named: Collection[str]
    """The invariants that were asked for one by one."""
    expect_only: bool
    is_measured: bool
    has_base: bool
    warmup: int
    warnings: list[str]

    def outcomes(self, inputs: Inputs, cases: list[Case], before: Sequence[Outcome | None]) -> list[Outcome]:
        """Scenarios that share a policy run as one batch."""
        outcomes = [Outcome() for _ in cases]
        by_policy: dict[Policy, dict[int | None, list[int]]] = {}
        for index, case in enumerate(cases):
            by_policy.setdefault(case.policy, {}).setdefault(case.trace, []).append(index)
        batches = [
            batch
            for policy, traces in by_policy.items()
            for batch in (
                inputs.batches_under(policy) if None in traces else [inputs.batch_for(sorted(traces), policy)]  # type: ignore[arg-type]
            )
        ]
        for policy, replayed, events in self._replay(batches, [one for each in cases for one in each.expected]):
            warm, indexes = after_warmup(replayed, self.warmup), by_policy[policy]
            caveats = replayed.trace.notes.caveats
            whole = (
                [(None, None, Broken(), audited_in(replayed))]
                if None in indexes
                else by_trace(replayed, events, policy)
            )
            for trace, history, broken, audited in whole:
                for index in indexes[trace]:
                    outcome, then = outcomes[index], before[index]
                    outcome.has_jobs |= bool((history.jobs if history else replayed.outcomes).height)
                    if history:
                        outcome.unmet = list(self._judge(cases[index].expected, policy, history, broken, audited))
                    if broken.counts or not history:
                        found = replayed.violations if trace is None else replayed.violations.filter(trace=trace)
                        outcome.add(found, then, inputs.source.numbered and trace is None)
                    if self.is_measured and outcome.has_jobs:
                        outcome.evidence.add(replayed, warm, trace)
                    if self.is_measured and self.has_base:
                        outcome.names.add(replayed.trace, trace)
                    outcome.caveats |= {name: each for name, each in caveats.items() if each.is_about(trace)}
                    outcome.caveats |= {each.name: each for each in _inapplicable(self.named, audited, policy)}
        for case, outcome, then in zip(cases, outcomes, before, strict=True):
            outcome.failures = list(self._failures(case, outcome, then))
        return outcomes

    def _failures(self, case: Case, outcome: Outcome, then: Outcome | None) -> Iterator[Failure]:
        known = {_subject(each) for each in then.unmet} if then else set()
        yield from (Failure("expectation", each) for each in outcome.unmet if _subject(each) not in known)
        expected = [name for each in case.expected for name in each.violates + each.holds]
        yield from self._unsafe(outcome.broken, case.policy, expected)
        old = [each for each in outcome.unmet if _subject(each) in known]
        old += [f"{name} is broken" for name in self._counting if name in outcome.excused and name not in expected]
        self.warnings += [
            f"{case.name}: {each}; this does not count, since the base failed in the same way" for each in old
        ]

    def _replay(
        self, batches: Sequence[BatchRequest], expected: Sequence[Expectation] = ()
    ) -> Iterator[tuple[Policy, Replayed, list[pl.DataFrame]]]:
        events: list[pl.DataFrame] = []
        options = replace(
            self.options,
            with_events=any(each.state for each in expected),
            with_shares=any("deserved" in each.state for each in expected),
            invariants={*self.options.invariants, *(name for each in expected for name in each.violates + each.holds)},
            only_named=True,
            with_moves=bool(self.warmup),
            with_requests=bool(self.warmup) or self.is_measured,
        )
        with contextlib.closing(
            replay_all(batches, options, self.threads, lambda batch, done: (batch.policy, done))
        ) as items:
            for item in items:
                if isinstance(item, pl.DataFrame):
                    events.append(item)
                    continue
                self.warnings += item[1].trace.notes.warnings
                yield *item, events
                events = []

    def _judge(
        self, expected: list[Expectation], policy: Policy, history: History, broken: Broken, audited: Sequence[str]
    ) -> Iterator[str]:
        violates = dict.fromkeys(name for each in expected for name in each.violates)
        holds = dict.fromkeys(name for each in expected for name in each.holds)
        for expectation in expected:
            yield from history.unmet(expectation, policy.name)
        for name in violates | holds:
            if name not in audited:
                yield f"{name} is expected to {'hold' if name in holds else 'be broken'}, and is not applicable here"
            elif name in holds and broken.counts[name]:
                yield f"expected to hold: {broken.failure(name)}"
            elif name in violates and not broken.counts[name]:
                yield f"{name} is expected to be broken, and holds"

    @property
    def _counting(self) -> Iterable[str]:
        return () if self.expect_only else dict.fromkeys((*SAFETY, *self.options.invariants))

    def _unsafe(self, broken: Broken, policy: Policy, expected: Sequence[str]) -> Iterator[Failure]:
        for name in self._counting:
            if broken.counts[name] and name not in expected and name in policy.waive:
                self.warnings.append(f"{name} is broken, and {policy.name} waives it: {policy.waive[name]}")
            elif broken.counts[name] and name not in expected:
                yield Failure("invariant", broken.failure(name), broken.queue[name])


def _inapplicable(named: Iterable[str], audited: Sequence[str], policy: Policy) -> Iterator[Caveat]:
    for name in (each for each in named if each not in audited):
        yield Caveat(f"not-applicable:{name}", name, f"{name} is not applicable here, under {policy.name}")


def _subject(unmet: str) -> str:
    """The subject of an unmet expectation, without the value that was found."""
    return unmet.split(" is ")[0]
