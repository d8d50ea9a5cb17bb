"""Turns a raw trace into a trace: fills in defaults, replaces names by numbers, and refuses inconsistent input."""

import json
from dataclasses import replace

import polars as pl

from lab.formats.raw_trace import OPTIONAL_JOB_COLUMNS, RawTrace, check_resource_count
from lab.formats.resolve.changes import job_changes, ordered_changes
from lab.formats.resolve.jobs import resolve_jobs, resolve_snapshots, unknown_classes
from lab.formats.resolve.lacking_objects import warn_of_lacking_objects
from lab.formats.resolve.limit_ranges import defaulted_resources, with_limit_ranges
from lab.formats.resolve.local_queues import to_their_queues
from lab.formats.resolve.nodes import resolve_nodes
from lab.formats.resolve.objects import resolve_objects
from lab.formats.resolve.queues import resolve_queues
from lab.formats.resolve.tolerations import with_assumed_tolerations
from lab.formats.resolve.under_kueue import as_read_by
from lab.formats.resolve.warnings import (
    note_skipped,
    note_unmodelled,
    warn_of_alike_queues,
    warn_of_missing_resources,
    warn_of_quotas,
)
from lab.model.kueue.objects import FLAVOR
from lab.model.trace import QUOTAS, RESOURCE, Notes, Trace, resources_in
from lab.model.units import CPU, GPU, MEMORY


def resolve(written: RawTrace, for_kueue: bool = False) -> Trace:
    """`for_kueue` says whose tags count, and Kueue reads some input that other schedulers do not."""
    written, notes = as_read_by(written, for_kueue), Notes()
    notes.add(written.notes)
    given = written.objects.frame
    objects, written = resolve_objects(written)
    written = _with_every_resource(written)
    unranked = unknown_classes(written.jobs)
    named_jobs = to_their_queues(resolve_jobs(written.jobs), written, objects, notes)
    named_jobs = with_limit_ranges(named_jobs, objects, notes)
    changes = ordered_changes(written.changes, written.ids)
    queues, queue_changes, jobs = resolve_queues(written.queues, changes, named_jobs, written.ids, notes)
    nodes, node_changes, drained = resolve_nodes(written.nodes, changes, jobs.frame, written.ids)
    if not (for_kueue and FLAVOR in objects["kind"]):  # a flavor says what its pods tolerate
        jobs = with_assumed_tolerations(jobs, nodes, notes)
    placed = resolve_snapshots(jobs, nodes)
    passed_over = [each for each in written.passed_over if not (for_kueue and each.kueue_reads_it)]
    passed_over += unranked
    note_unmodelled([*passed_over, *drained], named_jobs.frame, notes)
    note_skipped(jobs.frame, notes)
    all_changes = pl.concat([queue_changes, node_changes, job_changes(changes, jobs.frame)], how="diagonal_relaxed")
    unused = [name for name in OPTIONAL_JOB_COLUMNS if name in jobs.frame.columns and jobs.frame[name].is_null().all()]
    trace = Trace(
        ids=written.ids,
        jobs=jobs.frame.drop("origin", "placed", "task_placed", "count", "group", "entry", *unused, strict=False),
        nodes=nodes.drop("up_from", "up_until"),
        queues=queues,
        changes=all_changes.sort("order", maintain_order=True).drop("order"),
        placed=placed,
        notes=notes,
        objects=objects,
    )
    warn_of_missing_resources(trace, written)
    warn_of_quotas(trace)
    warn_of_lacking_objects(trace, given)
    warn_of_alike_queues(trace)
    return trace


def _with_every_resource(written: RawTrace) -> RawTrace:
    """Gives the jobs a column for each resource that a job, a node, a quota or a LimitRange names, in a fixed order."""
    named = resources_in(written.jobs.frame) + resources_in(written.nodes.frame)
    named += [resource for quota in QUOTAS for resource in resources_in(written.queues.frame, f"{quota}:")]
    named += defaulted_resources(written.objects.frame)
    for column in ("set", "add_node"):
        for text in written.changes.frame[column].drop_nulls().unique():
            named += [key.partition(":")[2] for key in json.loads(text) if ":" in key]
    columns = [RESOURCE + resource for resource in dict.fromkeys([CPU, GPU, MEMORY, *sorted(named)])]
    check_resource_count(columns, "the input")
    jobs = written.jobs.completed(dict.fromkeys(columns, pl.Int64))
    others = [column for column in jobs.frame.columns if column not in columns]
    return replace(written, jobs=jobs.holding(jobs.frame.select(*others, *columns)))
