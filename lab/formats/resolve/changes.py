"""Puts changes in order, and finds the jobs that they name."""

import json
from collections.abc import Callable

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import Row, Schema, SourceTable
from lab.model.errors import quoted, suggestion
from lab.model.fields import NODE_STATE
from lab.model.trace import JOB_CHANGES

_KINDS = ("queue", "node", *JOB_CHANGES, "remove_node", "add_node")


def ordered_changes(changes: SourceTable, ids: pl.Series) -> SourceTable:
    changes.refuse(pl.col("at").is_null(), "at", "this is required; say when the change happens")
    has_set, has_subject = pl.col("set").is_not_null(), pl.any_horizontal(pl.col("queue", "node").is_not_null())
    changes.refuse(has_set & ~has_subject, "queue", "`set` changes a queue or a node; name it")
    for subject, example in (("queue", "weight: 2"), ("node", "unschedulable: true")):
        changes.refuse(pl.col(subject).is_not_null() & ~has_set, "set", f"say what changes, like set: {{{example}}}")
    kinds = pl.sum_horizontal(pl.col(_KINDS).is_not_null())
    changes.refuse(kinds != 1, "at", f"a change is exactly one of: {', '.join(_KINDS)}, apply")
    _refuse_foreign_fields(changes)
    completes = pl.col("complete").is_not_null()
    changes.refuse(completes & pl.col("pods").is_null(), "pods", "this is required; say how many pods succeed")
    for key in ("pods", "task"):
        changes.refuse(~completes & pl.col(key).is_not_null(), key, "this goes only with `complete`; remove it")
    frame = raw_trace.for_each_trace(changes.completed(raw_trace.FROM_MANIFEST).frame, ids)
    return changes.holding(frame).sort("trace", "at").with_columns(order=pl.int_range(pl.len()))


def _refuse_foreign_fields(changes: SourceTable) -> None:
    fields = {text: set(json.loads(text)["fields"]) for text in changes.frame["set"].drop_nulls().unique()}
    of_nodes = [text for text, names in fields.items() if names & set(NODE_STATE)]
    of_queues = [text for text, names in fields.items() if names - set(NODE_STATE)]
    for subject, foreign, problem in (
        ("queue", of_nodes, f"a queue has none of {', '.join(NODE_STATE)}; write `node` in place of `queue`"),
        ("node", of_queues, f"of a node, a change can set only {', '.join(NODE_STATE)}; remove the rest"),
    ):
        changes.refuse(pl.col(subject).is_not_null() & pl.col("set").is_in(foreign), "set", problem)


def unfolded(changes: SourceTable, column: str, schema: Schema) -> SourceTable:
    """The changes of one kind, with the entry that `column` holds spread over columns."""
    frame = changes.frame.filter(pl.col(column).is_not_null())
    frame = frame.select("trace", "origin", "at", "order", "is_manifest", "queue", "node", column)
    rows = [json.loads(text) | {column: text} for text in frame[column].unique(maintain_order=True)]
    own = {name: dtype for name, dtype in schema.items() if name not in frame.columns}
    entries = raw_trace.frame_of(rows, {**own, column: pl.String, "fields": pl.List(pl.String)})
    joined = frame.join(entries, column, "left", maintain_order="left").drop(column)
    return SourceTable(joined, lambda origin, _: changes.locate(origin, column))


def no_such(what: str, column: str, known: pl.DataFrame, name: str) -> Callable[[Row], str]:
    def problem(row: Row) -> str:
        names = known.filter(pl.col("trace").fill_null(row["trace"]) == row["trace"])[name].head(5000).cast(pl.String)
        return f"there is no {what} {quoted(row[column])}; {suggestion(row[column], names)}"

    return problem


def _for_whole_groups(found: pl.DataFrame, jobs: pl.DataFrame) -> pl.DataFrame:
    """To cancel a Deployment, or an entry with a `count`, is to cancel each of its jobs."""
    named = jobs.select("trace", pl.col("job", "group").cast(pl.String))
    members = named.drop_nulls().select("trace", cancel="group", member="job").unique(maintain_order=True)
    members = members.join(
        named, left_on=["trace", "cancel"], right_on=["trace", "job"], how="anti", maintain_order="left"
    )
    found = found.join(members, ["trace", "cancel"], "left", maintain_order="left_right")
    return found.with_columns(job=pl.coalesce("member", "job")).drop("member")


def job_changes(changes: SourceTable, jobs: pl.DataFrame) -> pl.DataFrame:
    """The target of each is the row of the task that it names, or else the job's first."""
    kind = pl.coalesce(pl.when(pl.col(each).is_not_null()).then(pl.lit(each)) for each in JOB_CHANGES)
    found = changes.frame.with_columns(job=pl.coalesce(JOB_CHANGES), kind=kind).drop_nulls("job")
    found = _for_whole_groups(found, jobs) if found.height and "group" in jobs.columns else found
    rows = (jobs if found.height else jobs.clear()).select("trace", pl.col("job", "task").cast(pl.String))
    for column, keys in (("job_row", ["trace", "job"]), ("task_row", ["trace", "job", "task"])):
        firsts = rows.select(keys).with_row_index(column).unique(keys, keep="first")
        found = found.join(firsts, keys, "left", maintain_order="left")
    table, names_task = changes.holding(found), pl.col("task").is_not_null()
    for each in JOB_CHANGES:
        table.refuse((pl.col("kind") == each) & pl.col("job_row").is_null(), each, no_such("job", each, jobs, "job"))
    table.refuse(
        names_task & pl.col("task_row").is_null(),
        "task",
        lambda row: no_such("task", "task", rows.filter(job=row["job"]).drop_nulls("task"), "task")(row),
    )
    target = pl.coalesce("task_row", "job_row").cast(pl.Int32)
    return found.select("trace", "at", "order", "kind", "pods", target=target, names_task=names_task)
