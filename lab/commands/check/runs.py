"""Runs the cases of `lab check`, and checks each one's events against its expectations and the invariants."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from lab.commands.batches import replay_with_events
from lab.commands.check.cases import Case
from lab.commands.check.outcomes import Outcome
from lab.commands.inputs import BatchRequest, Inputs
from lab.commands.known_causes import Examining
from lab.commands.run_history import Broken, History, audited_in, by_trace
from lab.model.invariants import SAFETY
from lab.model.policy import Policy
from lab.model.result import Failure
from lab.model.scenario import Expectation
from lab.model.trace import Caveat
from lab.replay.driver import Options
from lab.replay.samples import after_warmup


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

    def outcomes(
        self, inputs: Inputs, cases: list[Case], before: Sequence[Outcome | None], examining: Examining | None
    ) -> list[Outcome]:
        """Scenarios that share a policy run as one batch."""
        outcomes = [Outcome() for _ in cases]
        by_policy: dict[Policy, dict[int | None, list[int]]] = {}
        for index, case in enumerate(cases):
            by_policy.setdefault(case.policy, {}).setdefault(case.trace, []).append(index)
        batches: list[BatchRequest] = []
        for policy, traces in by_policy.items():
            own = inputs.batches_under(policy) if None in traces else [inputs.batch_for(sorted(traces), policy)]  # type: ignore[arg-type]
            examined = [trace for trace, each in traces.items() if any(cases[index].is_examined for index in each)]
            batches += [examining(own[0], examined), *own[1:]] if examining and own else own
        options = self._options_for([one for each in cases for one in each.expected])
        for policy, replayed, events in replay_with_events(batches, options, self.threads):
            self.warnings += replayed.trace.notes.warnings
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

    def _options_for(self, expected: Sequence[Expectation]) -> Options:
        return replace(
            self.options,
            with_events=any(each.state for each in expected),
            with_shares=any("deserved" in each.state for each in expected),
            invariants={*self.options.invariants, *(name for each in expected for name in each.violates + each.holds)},
            only_named=True,
            with_moves=bool(self.warmup),
            with_requests=bool(self.warmup) or self.is_measured,
        )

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
            if not broken.counts[name] or name in expected:
                continue
            if name in policy.waive:
                self.warnings.append(f"{name} is broken, and {policy.name} waives it: {policy.waive[name]}")
            else:
                yield Failure("invariant", broken.failure(name), broken.queue[name])


def _inapplicable(named: Iterable[str], audited: Sequence[str], policy: Policy) -> Iterator[Caveat]:
    for name in (each for each in named if each not in audited):
        yield Caveat(f"not-applicable:{name}", name, f"{name} is not applicable here, under {policy.name}")


def _subject(unmet: str) -> str:
    """The subject of an unmet expectation, without the value that was found."""
    return unmet.split(" is ")[0]
