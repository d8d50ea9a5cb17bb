"""Runs the cases of `lab check`, and checks each one's events against its expectations and the invariants."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from lab.commands.batches import replay_with_events
from lab.commands.check.cases import Case
from lab.commands.check.outcomes import Broken, Outcome
from lab.commands.inputs import Inputs
from lab.model.invariants import SAFETY
from lab.model.policy import Policy
from lab.model.result import Failure
from lab.model.scenario import Expectation
from lab.model.trace import Caveat, Trace
from lab.model.units import SECOND, format_amount, resource_name, short_name
from lab.replay.driver import Options, Replayed
from lab.replay.samples import after_warmup
from lab.replay.unpack import jobs_table
from lab.replay.violations import GUARANTEE_KEPT

_EVICTIONS = ("preempted", "reclaimed", "node-removed", "tainted", "drained", "timed-out")
_SHARE_TOLERANCE = 0.001
_RUNNING = pl.when(pl.col("kind") == "stop").then(-pl.col("pods")).when(pl.col("kind") == "start").then("pods").sum()


@dataclass(frozen=True)
class History:
    """One trace's run."""

    jobs: pl.DataFrame  # `job` and `queue` by name, and `submit` in seconds
    events: pl.DataFrame
    parents: Sequence[tuple[int, str, str | None]]  # from a time on, a queue and its parent
    shares: pl.DataFrame  # empty if the policy computes none
    has_admissions: bool
    has_flavors: bool
    has_plans: bool

    def unmet(self, expectation: Expectation, policy: str) -> Iterator[str]:
        for key, expected in expectation.state.items():
            assert expectation.at is not None
            when = f"at {expectation.at / SECOND:.15g}"
            if key == "deserved" and self.shares.height:
                yield from (f"{when}: {each}" for each in self._wrong_shares(expectation.at, expected))
                continue
            if key == "flavor" and self.has_flavors:
                yield from (f"{when}: {each}" for each in self._wrong_flavors(expectation.at, expected))
                continue
            if key == "nodes":
                yield from (f"{when}: {each}" for each in self._wrong_nodes(expectation.at, expected))
                continue
            found = self.state(key, expectation.at, list(expected))
            if found is None:
                yield f"{when}: `{key}` is not applicable: {policy} has no such thing"
                continue
            for name, value in expected.items():
                actual = type(value)(found.get(name, 0))
                if actual != value:
                    yield f"{when}: {key} of {name} is {str(actual).lower()}, expected {str(value).lower()}"

    def _wrong_shares(self, at: int, expected: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
        past = self.shares.filter(pl.col("at") <= at).select("queue", "resource", "amount")
        shares = {(queue, resource): amount for queue, resource, amount in past.iter_rows()}
        for queue, amounts in expected.items():
            for resource, amount in amounts.items():
                actual = shares.get((queue, resource))
                if actual is None or abs(actual - amount) > max(amount * _SHARE_TOLERANCE, 1):
                    found = "not set" if actual is None else format_amount(actual, resource)
                    wanted = format_amount(amount, resource)
                    yield f"deserved {short_name(resource)} of {queue} is {found}, expected {wanted}"

    def _wrong_flavors(self, at: int, expected: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
        moves = self.events.filter(pl.col("time") <= at / SECOND, pl.col("kind").is_in(("admit", "release")))
        grants = dict(moves.select("job", "flavors").rows())
        for job, flavors in expected.items():
            for resource, flavor in flavors.items():
                found = {
                    each["flavor"] for each in grants.get(job) or () if each["resource"] == resource_name(resource)
                }
                if found != {flavor}:
                    yield f"{job} has {resource} of {' and '.join(sorted(found)) or 'no flavor'}, expected {flavor}"

    def _wrong_nodes(self, at: int, expected: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
        past = self.events.filter(pl.col("time") <= at / SECOND, pl.col("job").is_in(list(expected)))
        places = past.drop_nulls("node").group_by("job", "node").agg(_RUNNING).rows()
        for job, nodes in expected.items():
            found = {node: pods for own, node, pods in places if own == job and pods}
            if found != (wanted := {node: pods for node, pods in nodes.items() if pods}):
                yield f"the placement of {job} is {_placement(found)}, expected {_placement(wanted)}"

    def state(self, key: str, at: int, names: list[str]) -> Mapping[str, Any] | None:
        past = self.events.filter(pl.col("time") <= at / SECOND)
        if key == "queue_running":
            return self._with_descendants(dict(past.join(self.jobs, "job").group_by("queue").agg(_RUNNING).rows()), at)
        past = past.filter(pl.col("job").is_in(names))
        if key == "running":
            return dict(past.group_by("job").agg(_RUNNING).rows())
        if key == "evictions":
            evictions = past.filter(pl.col("reason").is_in(_EVICTIONS), kind="stop")
            return dict(evictions.group_by("job").agg(pl.col("pods").sum()).rows())
        if key == "planned" and self.has_plans:
            return dict(past.filter(kind="plan").select("job", "pods").rows())
        if key == "admitted" and self.has_admissions:
            is_move = pl.col("kind").is_in(("admit", "release")) & pl.col("reason").ne_missing("finished")
            moves = past.filter(is_move | (pl.col("kind") == "finish") & (pl.col("reason") == "succeeded"))
            return dict(moves.select("job", pl.col("kind") == "admit").rows())
        if key == "admitted":
            # The textbook policies admit whatever they do not reject, for as long as it is there.
            gone = set(past.filter(pl.col("kind").is_in(("reject", "cancel")))["job"])
            submitted = self.jobs.filter(pl.col("job").is_in(names), pl.col("submit") <= at / SECOND)["job"]
            return {job: job not in gone for job in submitted}
        return None

    def _with_descendants(self, own: Mapping[str, int], at: int) -> dict[str, int]:
        parents = {queue: parent for since, queue, parent in self.parents if since <= at}
        totals: dict[str, int] = {}
        for name, pods in own.items():
            queue: str | None = name
            while queue is not None:
                totals[queue], queue = totals.get(queue, 0) + pods, parents[queue]
        return totals


def _placement(pods: Mapping[str, int]) -> str:
    return " and ".join(f"{count} on {node}" for node, count in sorted(pods.items())) or "no pod"


def by_trace(
    replayed: Replayed, events: list[pl.DataFrame], policy: Policy
) -> Iterator[tuple[int, History, Broken, Sequence[str]]]:
    trace = replayed.trace
    jobs = jobs_table(replayed.outcomes, trace.queues["name"]).select("trace", "job", "queue", "submit")
    tables = [jobs, pl.concat(events) if events else jobs.clear(), _parents(trace), replayed.violations]
    tables.append(jobs.clear() if replayed.shares is None else replayed.shares)
    parts = [table.partition_by("trace", as_dict=True) for table in tables]
    for number, judged in replayed.trace_tallies.select("trace", "guarantees_judged").iter_rows():
        own_jobs, own_events, parents, violations, shares = (
            part.get((number,), table.clear()) for part, table in zip(parts, tables, strict=True)
        )
        broken = Broken()
        if violations.height:
            broken.add(violations, numbered=False)
        logs = (replayed.has_admissions, policy.traits.uses_quota_objects, policy.traits.autoscales)
        history = History(own_jobs, own_events, parents.drop("trace").rows(), shares, *logs)
        yield number, history, broken, audited_in(replayed, judged)


def audited_in(replayed: Replayed, has_judged_guarantees: bool | None = None) -> list[str]:
    """The invariants that apply to one trace of the batch, or by default to any of them."""
    if has_judged_guarantees is None:
        has_judged_guarantees = replayed.trace_tallies["guarantees_judged"].any()
    return [name for name in replayed.applicable if has_judged_guarantees or name != GUARANTEE_KEPT]


def _parents(trace: Trace) -> pl.DataFrame:
    states = pl.concat([trace.queues, trace.changes.filter(pl.col("kind") == "queue")], how="diagonal_relaxed")
    names = trace.queues.select("trace", parent="number", parent_name="name")
    named = states.join(names, ["trace", "parent"], "left", maintain_order="left")
    return named.select("trace", pl.col("at").fill_null(0), "name", "parent_name")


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
