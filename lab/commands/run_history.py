"""What one trace's run did: its state at any instant, and the invariants that it broke."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from lab.model.policy import Policy
from lab.model.scenario import Expectation
from lab.model.trace import Trace
from lab.model.units import SECOND, format_amount, resource_name, short_name, times
from lab.replay.driver import Replayed
from lab.replay.unpack import jobs_table
from lab.replay.violations import GUARANTEE_KEPT

_EVICTIONS = ("preempted", "reclaimed", "node-removed", "tainted", "drained", "timed-out")
_SHARE_TOLERANCE = 0.001
_RUNNING = pl.when(pl.col("kind") == "stop").then(-pl.col("pods")).when(pl.col("kind") == "start").then("pods").sum()


@dataclass
class Broken:
    """The violations of one run."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, str] = field(default_factory=dict)
    queue: dict[str, str | None] = field(default_factory=dict)

    def add(self, violations: pl.DataFrame, numbered: bool) -> None:
        firsts = violations.group_by("invariant", maintain_order=True).agg(
            pl.len(), pl.col("trace", "time", "message", "queue").first()
        )
        for invariant, count, trace, time, message, queue in firsts.iter_rows():
            self.counts[invariant] += count
            self.queue.setdefault(invariant, queue)
            self.first.setdefault(invariant, f"{f'in trace {trace} ' if numbered else ''}at {time:.15g}: {message}")

    def failure(self, invariant: str) -> str:
        count = self.counts[invariant]
        return f"{invariant} is broken {times(count)}, {'first ' if count > 1 else ''}{self.first[invariant]}"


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
