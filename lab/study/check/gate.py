"""Runs each case, before and after the change, and gives the verdicts."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from lab.formats.files import bundled
from lab.formats.frames import Frames, opened
from lab.formats.policies import UnknownPolicyError, named_choice
from lab.formats.reading import AS_IT_IS, MapLike, Reading
from lab.formats.slos import parse_slos
from lab.formats.sources import find
from lab.model.errors import InputError
from lab.model.invariants import SAFETY
from lab.model.policy import Policy
from lab.model.result import CheckResult, Edit, Failure, Verdict
from lab.model.scenario import Expectation
from lab.replay.driver import Options, Replayed
from lab.replay.parts import after_warmup
from lab.replay.progress import Watcher
from lab.study.batches import invariant_names, replay_all
from lab.study.check.bounds import Bounds
from lab.study.check.cases import Broken, Case, Outcome, as_it_was
from lab.study.check.expectations import History
from lab.study.check.folders import checkable
from lab.study.check.histories import by_trace
from lab.study.check.locating import located
from lab.study.inputs import ClusterLike, Inputs, Named, PolicyLike, Work, listed
from lab.study.variants import Bench, Variant, Warmup, explainer, parse_warmup


def check(
    paths: ClusterLike,
    policy: PolicyLike | Iterable[PolicyLike] = (),
    *,
    expect_only: bool = False,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    timezone: str = "UTC",
    invariant: str | Iterable[str] = (),
    map: MapLike = (),
    skip_bad_rows: bool = False,
    slo: str | Iterable[str] = (),
    against: ClusterLike = (),
    warmup: Warmup = 0,
) -> CheckResult:
    """Checks scenarios, traces, and folders of them. The arguments are the flags of `lab check`."""
    return Gate(
        policies=listed(policy),
        expect_only=expect_only,
        cluster=listed(cluster),
        settings=listed(set),
        seed=seed,
        threads=threads,
        timezone=timezone,
        invariants=listed(invariant),
        slos=listed(slo),
        against=listed(against),
        warmup=warmup,
        reading=Reading(map, skip_bad_rows),
    ).check(listed(paths))


@dataclass
class Gate:
    policies: Sequence[PolicyLike]
    expect_only: bool
    cluster: Sequence[Named]
    settings: Sequence[str]
    seed: int
    threads: int | None
    timezone: str
    invariants: Sequence[str] = ()
    slos: Sequence[str] = ()
    against: Sequence[Named] = ()
    warmup: Warmup = 0
    watcher: Watcher = field(default_factory=Watcher)
    warnings: list[str] = field(default_factory=list)
    reading: Reading = AS_IT_IS

    def __post_init__(self) -> None:
        self.named = invariant_names(each for each in self.invariants if each != "all")
        self.invariants = invariant_names(self.invariants)
        self._warmup, slos = parse_warmup(self.warmup), parse_slos(self.slos, bool(self.against))
        if slos and self.expect_only:
            self.warnings.append("with --expect-only, --slo is passed over")
        if self._warmup and not slos:
            self.warnings.append("--warmup leaves jobs out of the SLOs, and there is none; add --slo")
        self._bounds = Bounds([] if self.expect_only else slos, self.warnings)

    def check(self, paths: Sequence[Named | Frames]) -> CheckResult:
        verdicts: list[Verdict] = []
        edits: list[Edit] = []
        frames = [each for each in paths if isinstance(each, Frames)]
        names = [each for each in map(opened, paths) if not isinstance(each, Frames)]
        files = dict.fromkeys(
            each for name in names for each in checkable(find(name), self.cluster, self.reading, self.warnings)
        )
        for path in list[Path | Frames]([*files, *frames]):
            bench = Bench(path, self.cluster, self.settings, self.against, self.timezone, self.reading)
            stem = Path(str(path)).stem
            own = list(self._verdicts(bench, stem if bundled("traces").get(stem) == path else None))
            if not own and not self.expect_only and path in [Path(each) for each in names]:
                self.warnings.append(
                    f"{path}: this has no jobs, and is not checked; each cluster needs its own --cluster"
                )
            verdicts += located(own, bench, self.policies, edits)
        if not verdicts:
            wanted = (
                "scenario with `expect` entries for the policy" if self.expect_only else "scenario or trace with jobs"
            )
            raise InputError(f"{', '.join(map(str, paths)) or 'PATH'}: there is nothing to check; name a {wanted}")
        self._bounds.refuse_unread(has_warmup=self._warmup > 0)
        return CheckResult(tuple(verdicts), tuple(dict.fromkeys(self.warnings)), tuple(dict.fromkeys(edits)))

    def _replay(
        self, works: Sequence[Work], expected: Sequence[Expectation] = ()
    ) -> Iterator[tuple[Policy, Replayed, list[pl.DataFrame]]]:
        events: list[pl.DataFrame] = []
        options = Options(
            self.seed,
            with_events=any(each.state for each in expected),
            with_shares=any("deserved" in each.state for each in expected),
            invariants={*self.invariants, *(name for each in expected for name in each.violates + each.holds)},
            only_named=True,
            with_moves=bool(self._warmup),
            with_requests=bool(self._warmup),
            watcher=self.watcher,
        )
        with contextlib.closing(
            replay_all(works, options, self.threads, lambda work, done: (work.policy, done))
        ) as items:
            for item in items:
                if isinstance(item, pl.DataFrame):
                    events.append(item)
                    continue
                self.warnings += item[1].trace.notes.warnings
                self.warnings += [
                    f"{name} is not applicable here" for name in self.named if name not in item[1].applicable
                ]
                yield *item, events
                events = []

    def _verdicts(self, bench: Bench, bundled_name: str | None) -> Iterator[Verdict]:
        inputs, cases = bench.inputs, self._cases(bench.inputs)
        before: Sequence[Outcome | None] = [None] * len(cases)
        of_base: list[str] = []
        if bench.base:
            heard = len(self.warnings)
            base = bench.inputs_of(Variant(is_base=True))
            before = self._outcomes(base, [replace(each, policy=as_it_was(bench, each)) for each in cases], before)
            of_base, self.warnings[heard:] = self.warnings[heard:], []
        outcomes = self._outcomes(inputs, cases, before)
        self.warnings += [f"in the base: {each}" for each in of_base if each not in self.warnings]
        for case, now, then in zip(cases, outcomes, before, strict=True):
            if not now or not (now.has_jobs or case.expected):
                continue
            failures, figures, base_figures = now.failures, None, None
            if now.evidence.tallies and now.has_jobs:
                explain = (
                    explainer(bench, Variant(case.choice, seed=self.seed), bundled_name) if case.is_main else _mute
                )
                found, figures, base_figures = self._bounds.judge(
                    case.name, now.evidence, then.evidence if then else None, explain
                )
                failures = failures + found
            messages = tuple(each.message for each in failures)
            yield Verdict(
                case.name, case.policy.name, messages, inputs.source.name, tuple(failures), figures, base_figures
            )

    def _cases(self, inputs: Inputs) -> list[Case]:
        chosen = {inputs.policy(named_choice(each)): each for each in self.policies}
        if not inputs.source.scenarios:
            policies = [] if self.expect_only else chosen or [inputs.own_policy()]
            return [Case(inputs.source.name, None, each, [], True, chosen.get(each)) for each in policies]
        return [
            Case(
                scenario.name, trace, each, expected, bool(chosen) or each == inputs.own_policy(trace), chosen.get(each)
            )
            for trace, scenario in inputs.source.scenarios.items()
            for each, expected in self._plan(inputs, trace, list(chosen)).items()
        ]

    def _outcomes(self, inputs: Inputs, cases: list[Case], before: Sequence[Outcome | None]) -> list[Outcome]:
        """Scenarios that share a policy run as one batch."""
        outcomes, is_measured = [Outcome() for _ in cases], bool(self.slos or self.against) and not self.expect_only
        by_policy: dict[Policy, dict[int | None, list[int]]] = {}
        for index, case in enumerate(cases):
            by_policy.setdefault(case.policy, {}).setdefault(case.trace, []).append(index)
        works = [
            work
            for policy, traces in by_policy.items()
            for work in (inputs.works_under(policy) if None in traces else [inputs.work_for(sorted(traces), policy)])  # type: ignore[arg-type]
        ]
        for policy, replayed, events in self._replay(works, [one for each in cases for one in each.expected]):
            warm, indexes = after_warmup(replayed, self._warmup), by_policy[policy]
            whole = [(None, None, Broken(), ())] if None in indexes else by_trace(replayed, events, policy)
            for trace, history, broken, audited in whole:
                for index in indexes[trace]:
                    outcome, then = outcomes[index], before[index]
                    outcome.has_jobs |= bool((history.jobs if history else replayed.outcomes).height)
                    if history:
                        outcome.unmet = list(self._judge(cases[index].expected, policy, history, broken, audited))
                    if broken.counts or not history:
                        found = replayed.violations if trace is None else replayed.violations.filter(trace=trace)
                        outcome.add(found, then, inputs.source.numbered and trace is None)
                    if is_measured and outcome.has_jobs:
                        outcome.evidence.add(replayed, warm, trace)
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
        self.warnings += [f"{case.name}: {each}; so it was in the base, and it does not count" for each in old]

    def _plan(self, inputs: Inputs, trace: int, chosen: list[Policy]) -> dict[Policy, list[Expectation]]:
        """Under which policies a scenario runs, and what is expected of each."""
        scenario = inputs.source.scenarios[trace]
        general = [each for each in scenario.expectations if each.policy is None]
        plan = {policy: list(general) for policy in chosen or [inputs.own_policy(trace)]}
        for expectation in scenario.expectations:
            if expectation.policy is None:
                continue
            policy = None
            with contextlib.suppress(UnknownPolicyError) if chosen else contextlib.nullcontext():
                policy = inputs.policy(expectation.policy)
            same = [each for each in chosen if policy and each.decides_as(policy)] if chosen else [policy]
            for each in filter(None, same):
                plan.setdefault(each, []).append(expectation)
            if not same:
                self.warnings.append(
                    f"{inputs.source.name}: with -p, `expect` entries about other policies are passed over"
                )
        return {policy: expected for policy, expected in plan.items() if expected or not self.expect_only}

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
        return () if self.expect_only else dict.fromkeys((*SAFETY, *self.invariants))

    def _unsafe(self, broken: Broken, policy: Policy, expected: Sequence[str]) -> Iterator[Failure]:
        for name in self._counting:
            if broken.counts[name] and name not in expected and name in policy.waive:
                self.warnings.append(f"{name} is broken, and {policy.name} waives it: {policy.waive[name]}")
            elif broken.counts[name] and name not in expected:
                yield Failure("invariant", broken.failure(name), broken.queue[name])


def _subject(unmet: str) -> str:
    """What an unmet expectation is about, whatever was found."""
    return unmet.split(" is ")[0]


def _mute(*_: object) -> None:
    """For a policy that only an `expect` entry names, which no flag can."""
