"""`lab check`: expectations and safety invariants, as a gate."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from lab.formats.kubernetes.folders import is_scheduler_conf, read_folder
from lab.formats.policies import UnknownPolicyError, is_policy, named_choice
from lab.formats.recipes import is_recipe
from lab.formats.sources import find, tables_in
from lab.model.errors import InputError
from lab.model.invariants import SAFETY
from lab.model.policy import Policy
from lab.model.result import CheckResult, Verdict
from lab.model.scenario import Expectation
from lab.model.trace import Trace
from lab.model.units import counted
from lab.replay.driver import Options, Replayed, Watcher
from lab.replay.unpack import jobs_table
from lab.replay.violations import GUARANTEE_KEPT
from lab.study.batches import invariant_names, replay_all
from lab.study.expectations import History
from lab.study.inputs import Inputs, Named, PolicyLike, Work, listed

_FOUND_IN_FOLDERS = (".yaml", ".yml", ".jsonl", ".ndjson")


def check(
    paths: Named | Iterable[Named],
    policy: PolicyLike | Iterable[PolicyLike] = (),
    *,
    expect_only: bool = False,
    cluster: Named | Iterable[Named] = (),
    set: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    timezone: str = "UTC",
    invariant: str | Iterable[str] = (),
) -> CheckResult:
    """Checks scenarios, traces, and folders of them. The arguments are the flags of `lab check`."""
    gate = Gate(listed(policy), expect_only, listed(cluster), listed(set), seed, threads, timezone, listed(invariant))
    return gate.check(listed(paths))


@dataclass
class _Broken:
    """The violations of one run."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, str] = field(default_factory=dict)

    def add(self, violations: pl.DataFrame, numbered: bool) -> None:
        firsts = violations.group_by("invariant", maintain_order=True).agg(
            pl.len(), pl.col("trace", "time", "message").first()
        )
        for invariant, count, trace, time, message in firsts.iter_rows():
            self.counts[invariant] += count
            self.first.setdefault(invariant, f"{f'in trace {trace} ' if numbered else ''}at {time:.15g}: {message}")

    def failure(self, invariant: str) -> str:
        return f"{invariant} is broken {counted(self.counts[invariant], 'time')}, first {self.first[invariant]}"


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
    watcher: Watcher = field(default_factory=Watcher)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.named = invariant_names(each for each in self.invariants if each != "all")
        self.invariants = invariant_names(self.invariants)

    def check(self, paths: Sequence[Named]) -> CheckResult:
        verdicts: list[Verdict] = []
        for path in dict.fromkeys(
            each for name in paths for each in self._checkable(find(name if isinstance(name, str) else Path(name)))
        ):
            inputs = Inputs(path, self.cluster, self.settings, self.timezone)
            chosen = list(dict.fromkeys(inputs.policy(named_choice(each)) for each in self.policies))
            own = list((self._check_scenarios if inputs.source.scenarios else self._check_trace)(inputs, chosen))
            if not own and not self.expect_only and path in map(Path, paths):
                self.warnings.append(
                    f"{path}: this has no jobs, and is not checked; each cluster needs its own --cluster"
                )
            verdicts += own
        if not verdicts:
            wanted = (
                "scenario with `expect` entries for the policy" if self.expect_only else "scenario or trace with jobs"
            )
            raise InputError(f"{', '.join(map(str, paths))}: there is nothing to check; name a {wanted}")
        return CheckResult(tuple(verdicts), tuple(dict.fromkeys(self.warnings)))

    def _checkable(self, path: Path) -> Iterator[Path]:
        if not path.is_dir():
            yield path
            return
        if "jobs" in tables_in(path):
            yield path
            clusters = [Path(each).resolve() for each in self.cluster]
            self.warnings += [
                f"{inner}: in a trace folder, only the trace is checked; name this file to check it"
                for inner in sorted(path.iterdir())
                if inner.suffix.lower() in _FOUND_IN_FOLDERS and inner.resolve() not in clusters
            ]
            return
        manifests = read_folder(path)
        if manifests.has_jobs:
            yield path
        for inner in sorted(set(path.iterdir()) - set(manifests.documents)):
            if inner.name.startswith(".") or (
                inner.is_dir() and (inner.is_symlink() or (inner / "events.parquet").exists())
            ):
                continue
            if inner.is_dir():
                yield from self._checkable(inner)
            elif inner.suffix.lower() in _FOUND_IN_FOLDERS:
                if not (is_policy(inner) or is_recipe(inner) or is_scheduler_conf(inner)):
                    yield inner
            elif inner.suffix.lower() in (".csv", ".parquet", ".json"):
                self.warnings.append(
                    f"{inner}: in a folder, only scenarios and trace folders are checked; name it to check it"
                )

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

    def _check_trace(self, inputs: Inputs, chosen: list[Policy]) -> Iterator[Verdict]:
        for policy in [] if self.expect_only else chosen or [inputs.own_policy()]:
            broken, works = _Broken(), inputs.works_under(policy)
            for _, replayed, _ in self._replay(works):
                broken.add(replayed.violations, inputs.source.numbered)
            if any(work.rows for work in works):
                yield Verdict(
                    inputs.source.name, policy.name, tuple(self._unsafe(broken, policy, ())), inputs.source.name
                )

    def _check_scenarios(self, inputs: Inputs, chosen: list[Policy]) -> list[Verdict]:
        scenarios = inputs.source.scenarios
        plans = {trace: self._plan(inputs, trace, chosen) for trace in scenarios}
        by_policy: dict[Policy, list[int]] = {}
        for trace, plan in plans.items():
            for policy in plan:
                by_policy.setdefault(policy, []).append(trace)
        works = [inputs.work_for(traces, policy) for policy, traces in by_policy.items()]
        failures: dict[tuple[int, Policy], tuple[str, ...]] = {}
        for policy, replayed, events in self._replay(
            works, [each for one in scenarios.values() for each in one.expectations]
        ):
            for trace, history, broken, audited in _by_trace(replayed, events, policy.kueue is not None):
                if plans[trace][policy] or history.jobs.height:
                    failures[trace, policy] = tuple(self._judge(plans[trace][policy], policy, history, broken, audited))
        return [
            Verdict(scenarios[trace].name, policy.name, failures[trace, policy], inputs.source.name)
            for trace, plan in plans.items()
            for policy in plan
            if (trace, policy) in failures
        ]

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
        self, expected: list[Expectation], policy: Policy, history: History, broken: _Broken, audited: Sequence[str]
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
        yield from self._unsafe(broken, policy, [*violates, *holds])

    def _unsafe(self, broken: _Broken, policy: Policy, expected: Sequence[str]) -> Iterator[str]:
        for name in () if self.expect_only else dict.fromkeys((*SAFETY, *self.invariants)):
            if broken.counts[name] and name not in expected and name in policy.waive:
                self.warnings.append(f"{name} is broken, and {policy.name} waives it: {policy.waive[name]}")
            elif broken.counts[name] and name not in expected:
                yield broken.failure(name)


def _by_trace(
    replayed: Replayed, events: list[pl.DataFrame], has_flavors: bool
) -> Iterator[tuple[int, History, _Broken, Sequence[str]]]:
    trace = replayed.trace
    jobs = jobs_table(replayed.outcomes, trace.queues["name"]).select("trace", "job", "queue", "submit")
    tables = [jobs, pl.concat(events) if events else jobs.clear(), _parents(trace), replayed.violations]
    tables.append(jobs.clear() if replayed.shares is None else replayed.shares)
    parts = [table.partition_by("trace", as_dict=True) for table in tables]
    for number, judged in replayed.trace_tallies.select("trace", "guarantees_judged").iter_rows():
        own_jobs, own_events, parents, violations, shares = (
            part.get((number,), table.clear()) for part, table in zip(parts, tables, strict=True)
        )
        broken = _Broken()
        if violations.height:
            broken.add(violations, numbered=False)
        audited = [name for name in replayed.applicable if judged or name != GUARANTEE_KEPT]
        history = History(
            own_jobs, own_events, parents.drop("trace").rows(), shares, replayed.has_admissions, has_flavors
        )
        yield number, history, broken, audited


def _parents(trace: Trace) -> pl.DataFrame:
    states = pl.concat([trace.queues, trace.changes.filter(pl.col("kind") == "queue")], how="diagonal_relaxed")
    names = trace.queues.select("trace", parent="number", parent_name="name")
    named = states.join(names, ["trace", "parent"], "left", maintain_order="left")
    return named.select("trace", pl.col("at").fill_null(0), "name", "parent_name")
