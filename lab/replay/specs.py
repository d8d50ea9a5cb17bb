"""Fills the records of `kernel/inputs.py` from tables."""

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl

from lab.kernel.inputs import DEVICE, ChangeKind, JobSpec, NodeSpec, Shape, TaskSpec
from lab.kernel.jit import NEVER, NONE, Record
from lab.model.groups import sum_before
from lab.model.trace import JOB_CHANGES, Trace, amount
from lab.model.units import GPU
from lab.replay.arrays import Array, records
from lab.replay.selectors import Selectors
from lab.replay.task_rules import task_rules

_JOB_COLUMNS = {"replicas": "job_replicas", "minimum": "min_replicas"}
"""The members of `JobSpec` whose column has another name."""


def of_tasks(tasks: pl.DataFrame, first_tasks: Array, task_job_classes: Array, job_classes: pl.DataFrame) -> Array:
    jobs = np.arange(len(first_tasks), dtype=np.int32)
    fields = {
        "job": jobs if len(jobs) == tasks.height else jobs.repeat(np.diff(first_tasks, append=tasks.height)),
        "job_class": task_job_classes,
        "shape": job_classes["shape"].to_numpy()[task_job_classes],
        **columns(tasks.select("replicas", "minimum", own_minimum="task_min_replicas")),
    }
    return records(TaskSpec, tasks.height, fields | task_rules(tasks))


def of_jobs(tasks: pl.DataFrame, first_tasks: Array, task_specs: Array) -> Array:
    has_siblings = len(first_tasks) < tasks.height
    fields = {"first_task": first_tasks, "end_task": np.append(first_tasks[1:], np.int32(tasks.height))}
    fields["job_class"] = (
        task_specs["job_class"][_leading_tasks(task_specs, first_tasks)] if has_siblings else task_specs["job_class"]
    )
    for name in _declared_members(JobSpec, [*fields, "in_snapshot", "in_dump"]):
        values = filled(tasks[_JOB_COLUMNS.get(name, name)])
        fields[name] = values[first_tasks] if has_siblings else values
    return records(JobSpec, len(first_tasks), fields)


def _leading_tasks(task_specs: Array, first_tasks: Array) -> Array:
    """A job waits in the class of its largest required task, which gives the best lower bound on what it needs."""
    order: Array = np.lexsort((-task_specs["job_class"], task_specs["minimum"] == 0, task_specs["job"]))[first_tasks]
    return order


def placed_pods(trace: Trace, task_rows: Array) -> pl.DataFrame:
    rows = trace.placed["row"]
    placed = trace.placed.with_columns(task=_tasks_of_rows(task_rows, rows), trace=trace.jobs["trace"].gather(rows))
    return placed.drop("row").sort("task", maintain_order=True)


def of_changes(trace: Trace, task_rows: Array, task_specs: Array) -> dict[str, Array]:
    kinds = trace.changes["kind"].replace_strict(
        {kind.name.lower(): int(kind) for kind in ChangeKind}, return_dtype=pl.Int8
    )
    is_of_job, targets = trace.changes["kind"].is_in(JOB_CHANGES), trace.changes["target"].to_numpy(writable=True)
    tasks = np.full(len(targets), NONE)
    tasks[is_of_job.to_numpy()] = _tasks_of_rows(task_rows, trace.changes["target"].filter(is_of_job))
    targets[tasks != NONE] = task_specs["job"][tasks[tasks != NONE]]
    tasks[~trace.changes["names_task"].fill_null(False).to_numpy()] = NONE
    successes = {"task": tasks, "pods": trace.changes["pods"].fill_null(0).to_numpy()}
    specs = (kinds == int(ChangeKind.QUEUE)).cum_sum().to_numpy().astype(np.int64) + trace.queues.height - 1
    return {
        "at": trace.changes["at"].to_numpy(),
        "kind": kinds.to_numpy(),
        "target": targets,
        "spec": np.where(kinds == int(ChangeKind.SET_NODE), trace.changes["profile"], specs),
        "tainted_for": trace.changes["tainted_for"].to_numpy(),
        **successes,
    }


def _tasks_of_rows(task_rows: Array, rows: pl.Series) -> Array:
    tasks = np.zeros(len(task_rows), np.int32)
    if len(rows):
        tasks[task_rows] = np.arange(len(task_rows))
    return tasks.take(rows.to_numpy())


def of_shapes(shapes: pl.DataFrame) -> dict[str, Array]:
    """Members that no column gives stay zero."""
    shapes = shapes.with_columns(gpu_kind=(amount(GPU) // DEVICE).rank("dense") - (amount(GPU).min() < DEVICE))
    return columns(shapes.select(name for name in Shape.dtype.names or () if name in shapes.columns))


def of_nodes(nodes: pl.DataFrame, selectors: Selectors) -> dict[str, Array]:
    devices = amount(GPU) // DEVICE
    specs = columns(nodes.select("from_start", devices=devices, first_device=sum_before(devices, "trace")))
    specs |= {"profile": selectors.profiles, "any_profile": selectors.any_profiles}
    return specs | {name: filled(nodes[name]) for name in _declared_members(NodeSpec, specs)}


def of_queues(queues: pl.DataFrame, resources: list[str]) -> dict[str, Any]:
    """Their records, and a table for each kind of quota."""
    records = queues.select(
        *["constraint", "inherits_nodes"] * ("inherits_nodes" in queues.columns),
        "weight",
        "priority",
        "closed",
        "missing",
        "reclaimable",
        pl.col("parent").fill_null(NONE),
        names_deserved=pl.any_horizontal(pl.col("^deserved:.*$").is_not_null()),
        is_root=(pl.col("name") == "root") & pl.col("parent").is_null(),
    )
    return {
        "queues": columns(records),
        "capability": grid(queues, "capability:", resources, NEVER),
        "guarantee": grid(queues, "guarantee:", resources, 0),
        "states_guarantee": grid(queues, "guarantee:", resources, NONE) != NONE,
        "deserved": grid(queues, "deserved:", resources, NEVER),
    }


def of_traces(trace: Trace, job_traces: pl.Series, job_classes: pl.DataFrame, placed: pl.DataFrame) -> dict[str, Array]:
    specs = {"id": trace.ids.to_numpy()}
    for name, ids in (("job", job_traces), ("change", trace.changes["trace"]), ("placed", placed["trace"])):
        specs[f"first_{name}"], specs[f"end_{name}"] = spans(trace.ids, ids)
    counted = (("node", "nodes", trace.nodes), ("queue", "queues", trace.queues))
    for name, plural, table in (*counted, ("job_class", "job_classes", job_classes)):
        first, end = spans(trace.ids, table["trace"])
        specs[f"first_{name}"], specs[plural] = first, end - first
    return specs


def spans(ids: pl.Series, sorted_ids: pl.Series) -> tuple[Array, Array]:
    if len(ids) == 1 or sorted_ids.null_count():
        return np.zeros(len(ids), np.int64), np.full(len(ids), len(sorted_ids))
    values, wanted = sorted_ids.to_numpy(), ids.to_numpy()
    return np.searchsorted(values, wanted, "left"), np.searchsorted(values, wanted, "right")


def columns(frame: pl.DataFrame) -> dict[str, Array]:
    return {column.name: column.to_numpy() for column in frame}


def grid(frame: pl.DataFrame, prefix: str, resources: list[str], default: int) -> Array:
    return np.column_stack([frame[prefix + resource].fill_null(default).to_numpy() for resource in resources])


def _declared_members(record: type[Record], computed: Collection[str]) -> list[str]:
    """Each member that packing does not compute is copied from the declared field of the same name."""
    return [name for name in record.dtype.names or () if name not in computed]


def filled(column: pl.Series) -> Array:
    """An empty time becomes NEVER, and any other empty number NONE."""
    return (column.fill_null(NEVER if column.dtype == pl.Int64 else NONE) if column.null_count() else column).to_numpy()
