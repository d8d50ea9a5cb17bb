"""Puts changes in order, and finds the jobs that they cancel."""

import json
from collections.abc import Callable

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import Row, Schema, SourceTable
from lab.model.errors import quoted, suggestion
from lab.model.fields import NODE_STATE

_KINDS = ("queue", "node", "cancel", "remove_node", "add_node")


def ordered_changes(changes: SourceTable, ids: pl.Series) -> SourceTable:
    changes.refuse(pl.col("at").is_null(), "at", "this is required; say when the change happens")
    has_set, has_subject = pl.col("set").is_not_null(), pl.any_horizontal(pl.col("queue", "node").is_not_null())
    changes.refuse(has_set & ~has_subject, "queue", "`set` changes a queue or a node; name it")
    for subject, example in (("queue", "weight: 2"), ("node", "unschedulable: true")):
        changes.refuse(pl.col(subject).is_not_null() & ~has_set, "set", f"say what changes, like set: {{{example}}}")
    kinds = pl.sum_horizontal(pl.col(_KINDS).is_not_null())
    changes.refuse(kinds != 1, "at", f"a change is exactly one of: {', '.join(_KINDS)}, apply")
    _refuse_foreign_fields(changes)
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


def cancellations(changes: SourceTable, jobs: pl.DataFrame) -> pl.DataFrame:
    cancels = changes.frame.filter(pl.col("cancel").is_not_null())
    named = (jobs if cancels.height else jobs.clear()).select("trace", cancel=pl.col("job").cast(pl.String))
    rows = named.with_row_index("target").unique(["trace", "cancel"], keep="first", maintain_order=True)
    if cancels.height and "group" in jobs.columns:  # the name of a Deployment, or of a `count`, stands for its jobs
        groups = rows.with_columns(cancel=jobs["group"].gather(rows["target"])).drop_nulls("cancel")
        rows = pl.concat([rows, groups.join(rows, ["trace", "cancel"], "anti", maintain_order="left")])
    found = changes.holding(cancels.join(rows, ["trace", "cancel"], "left", maintain_order="left_right"))
    found.refuse(pl.col("target").is_null(), "cancel", no_such("job", "cancel", jobs, "job"))
    return found.frame.select("trace", "at", "order", pl.col("target").cast(pl.Int32), kind=pl.lit("cancel"))
