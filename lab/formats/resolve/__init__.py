"""From a draft to a trace: fills in the defaults, turns names into numbers, and refuses what makes no sense."""

import json
from dataclasses import replace

import polars as pl

from lab.formats.draft import Draft, PassedOver, check_resource_count
from lab.formats.resolve.changes import cancellations, ordered_changes
from lab.formats.resolve.jobs import resolve_jobs
from lab.formats.resolve.nodes import resolve_nodes
from lab.formats.resolve.queues import resolve_queues
from lab.formats.resolve.snapshots import resolve_snapshots
from lab.formats.resolve.unwise import warn_of_missing_resources, warn_of_quotas
from lab.model.trace import QUOTAS, RESOURCE, Notes, Trace, Unmodelled, gpu_hours, resources_in
from lab.model.units import CPU, GPU, MEMORY


def resolve(written: Draft) -> Trace:
    notes = Notes()
    notes.add(written.notes)
    written = _with_every_resource(written)
    jobs = resolve_jobs(written.jobs)
    changes = ordered_changes(written.changes, written.ids)
    queues, queue_changes, jobs = resolve_queues(written.queues, changes, jobs, written.ids, notes)
    nodes, node_changes = resolve_nodes(written.nodes, changes, jobs.frame, written.ids)
    placed = resolve_snapshots(jobs, nodes)
    for each in written.passed_over:
        _note(each, jobs.frame, notes)
    happenings = pl.concat([queue_changes, node_changes, cancellations(changes, jobs.frame)], how="diagonal_relaxed")
    trace = Trace(
        ids=written.ids,
        jobs=jobs.frame.drop("origin", "placed", "count", "group", "entry", strict=False),
        nodes=nodes.drop("up_from", "up_until"),
        queues=queues,
        changes=happenings.sort("order").drop("order"),
        placed=placed,
        notes=notes,
    )
    warn_of_missing_resources(trace)
    warn_of_quotas(trace)
    return trace


def _with_every_resource(written: Draft) -> Draft:
    """Whatever a job, a node or a quota names gets a column in the jobs, in one order."""
    named = resources_in(written.jobs.frame) + resources_in(written.nodes.frame)
    named += [resource for quota in QUOTAS for resource in resources_in(written.queues.frame, f"{quota}:")]
    for column in ("set", "add_node"):
        for text in written.changes.frame[column].drop_nulls().unique():
            named += [key.partition(":")[2] for key in json.loads(text) if ":" in key]
    columns = [RESOURCE + resource for resource in dict.fromkeys([CPU, GPU, MEMORY, *sorted(named)])]
    check_resource_count(columns, "the input")
    jobs = written.jobs.completed(dict.fromkeys(columns, pl.Int64))
    others = [column for column in jobs.frame.columns if column not in columns]
    return replace(written, jobs=jobs.holding(jobs.frame.select(*others, *columns)))


def _note(passed_over: PassedOver, jobs: pl.DataFrame, notes: Notes) -> None:
    touched = pl.lit(True)
    if passed_over.traces is not None:
        touched = pl.col("trace").is_in(list(passed_over.traces))
    elif passed_over.origins is not None:
        touched = pl.col("origin").is_in(passed_over.origins.implode())
    count, hours = jobs.lazy().filter(touched).select(pl.col("ordinal").n_unique(), gpu_hours().sum()).collect().row(0)
    warning = f"not modelled, and passed over: {passed_over.name}{passed_over.hint}"
    notes.add(Notes([warning], [Unmodelled(passed_over.name, count, hours)]))
