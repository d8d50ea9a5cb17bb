"""A batch's run, taken apart into those of its scenarios."""

from collections.abc import Iterator, Sequence

import polars as pl

from lab.commands.check.expectations import History
from lab.commands.check.outcomes import Broken
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.replay.driver import Replayed
from lab.replay.unpack import jobs_table
from lab.replay.violations import GUARANTEE_KEPT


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
