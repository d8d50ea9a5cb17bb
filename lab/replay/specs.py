"""Fills the records of `kernel/inputs.py` from tables."""

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.inputs import DEVICE, ChangeKind, JobSpec, NodeSpec, TaskSpec
from lab.kernel.jit import NEVER, NONE, Record
from lab.model.trace import JOB_CHANGES, Trace, amount
from lab.model.units import GPU
from lab.replay.selectors import Selectors
from lab.replay.task_rules import task_rules

Array = NDArray[Any]

_ROWS_IN_CACHE = 8192  # records are filled field by field, so in pieces that stay in the processor's cache
_JOB_COLUMNS = {"replicas": "job_replicas", "minimum": "min_replicas"}
"""The members of `JobSpec` whose column has another name."""


def of_tasks(tasks: pl.DataFrame, is_first: Array, task_job_classes: Array, job_classes: pl.DataFrame) -> Array:
    specs = np.zeros(tasks.height, TaskSpec.dtype)
    specs["job"] = np.cumsum(is_first, dtype=np.int32) - 1
    specs["job_class"], specs["shape"] = task_job_classes, job_classes["shape"].to_numpy()[task_job_classes]
    specs["replicas"], specs["minimum"] = tasks["replicas"].to_numpy(), tasks["minimum"].to_numpy()
    specs["own_minimum"] = tasks["task_min_replicas"].to_numpy()
    for name, values in task_rules(tasks).items():
        specs[name] = values
    return specs


def of_jobs(tasks: pl.DataFrame, first_tasks: Array, task_specs: Array, has_siblings: bool) -> Array:
    specs = np.zeros(len(first_tasks), JobSpec.dtype)
    fields = {"first_task": first_tasks, "end_task": np.append(first_tasks[1:], tasks.height)[: len(specs)]}
    fields["job_class"] = (
        task_specs["job_class"][_leading_tasks(task_specs, first_tasks)] if has_siblings else task_specs["job_class"]
    )
    for name in _declared_members(JobSpec, [*fields, "in_snapshot", "in_dump"]):
        values = filled(tasks[_JOB_COLUMNS.get(name, name)])
        fields[name] = values[first_tasks] if has_siblings else values
    for first in range(0, len(specs), _ROWS_IN_CACHE):
        for name, values in fields.items():
            specs[name][first : first + _ROWS_IN_CACHE] = values[first : first + _ROWS_IN_CACHE]
    return specs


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


def of_nodes(nodes: pl.DataFrame, selectors: Selectors) -> dict[str, Array]:
    devices = amount(GPU) // DEVICE
    before = devices.cum_sum() - devices
    first_device = before - pl.when(pl.col("number") == 0).then(before).forward_fill()
    specs = columns(nodes.select("from_start", devices=devices, first_device=first_device))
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
