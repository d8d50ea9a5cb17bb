"""A manifest may say one thing to Volcano and another to Kueue. The column `under_kueue` has what differs for Kueue."""

import json
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from lab.formats.raw_trace import OPTIONAL_JOB_COLUMNS, PriorityClasses, RawTrace, Row, SourceTable, expand
from lab.model import limits
from lab.model.kueue.objects import LOCAL_QUEUE

COLUMN = "under_kueue"
RETRIES = "Job field 'backoffLimit'"
_POD_BY_POD = "is_pod_by_pod"
_GOES_WITH = {
    "queue": ["local_queue"],
    "priority": ["priority_class"],
    "min_replicas": [_POD_BY_POD],
}


def as_read_by(written: RawTrace, is_kueue: bool) -> RawTrace:
    """The trace as Kueue reads it, or as the other schedulers do."""
    # Kueue stops a job by suspending it, which uses up no retry. Only the loss of a node does.
    if is_kueue and written.changes.frame.select(pl.coalesce("remove_node", "node").is_null().all()).item():
        written = replace(written, passed_over=[each for each in written.passed_over if each.name != RETRIES])
    jobs = written.jobs
    if COLUMN not in jobs.frame.columns:
        return written
    if is_kueue and jobs.frame[COLUMN].count():
        has_local_queues = LOCAL_QUEUE in written.objects.frame["kind"]
        texts = jobs.frame[COLUMN].drop_nulls().unique()
        jobs = _with_cells(jobs, {text: _cells(text, has_local_queues, written.priority_classes) for text in texts})
    return replace(written, jobs=jobs.holding(jobs.frame.drop(COLUMN)))


def _cells(text: str, has_local_queues: bool, classes: PriorityClasses) -> Row:
    cells: Row = json.loads(text)
    if not (has_local_queues or cells.get("local_queue")):  # Volcano's queues stand in for Kueue's
        cells.pop("queue", None)
    if given := classes.get(cells.get("priority_class", "")):
        cells["priority"] = given.value
    return cells | {
        name: None for name in ("queue", "local_queue", "priority_class", "min_replicas") if cells.get(name) in ("", 0)
    }


def _with_cells(jobs: SourceTable, by_text: dict[str, Row]) -> SourceTable:
    for name in {name for cells in by_text.values() for name in cells} - {_POD_BY_POD}:
        jobs = jobs.completed({name: OPTIONAL_JOB_COLUMNS.get(name)})
        values = {text: cells[name] for text, cells in by_text.items() if name in cells}
        own = pl.col(COLUMN).replace_strict(values, default=None, return_dtype=jobs.frame.schema[name])
        jobs = jobs.with_columns(pl.when(pl.col(COLUMN).is_in(list(values))).then(own).otherwise(name).alias(name))
    split = [text for text, cells in by_text.items() if cells.get(_POD_BY_POD)]
    return _pod_by_pod(jobs, pl.col(COLUMN).is_in(split) & (pl.col("replicas") > 1)) if split else jobs


def _pod_by_pod(jobs: SourceTable, rows: pl.Expr) -> SourceTable:
    """Makes a job of each pod. The pods of a snapshot are where they are, and stay one job."""
    rows &= pl.col("placed").is_null()
    jobs = jobs.completed({"group": pl.String}).with_columns(
        count=pl.when(rows).then("replicas"),
        replicas=pl.when(rows).then(1).otherwise("replicas"),
        task_min_replicas=pl.when(rows).then(None).otherwise("task_min_replicas"),
        earlier_group="group",
    )
    jobs = expand(jobs, "job", limits.COUNTED_JOBS)
    return jobs.holding(jobs.frame.with_columns(group=pl.coalesce("group", "earlier_group")).drop("earlier_group"))


def after_edit(jobs: SourceTable, rows: pl.Expr, columns: Collection[str]) -> SourceTable:
    """What `--set` writes holds under Kueue too."""
    if COLUMN not in jobs.frame.columns or not jobs.frame[COLUMN].count():
        return jobs
    edited = {*columns, *(other for name in columns for other in _GOES_WITH.get(name, ()))}
    kept = {
        text: json.dumps({name: cell for name, cell in json.loads(text).items() if name not in edited})
        for text in jobs.frame[COLUMN].drop_nulls().unique()
    }
    return jobs.with_columns(pl.when(rows).then(pl.col(COLUMN).replace(kept)).otherwise(COLUMN).alias(COLUMN))
