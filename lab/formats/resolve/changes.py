"""Puts changes in order, and finds the jobs that they cancel."""

import json
from collections.abc import Callable

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import Row, Schema, SourceTable
from lab.model.errors import quoted, suggestion

_KINDS = ("queue", "cancel", "remove_node", "add_node")


def ordered_changes(changes: SourceTable, ids: pl.Series) -> SourceTable:
    changes.refuse(pl.col("at").is_null(), "at", "this is required; say when the change happens")
    changes.refuse(pl.col("set").is_not_null() & pl.col("queue").is_null(), "queue", "`set` changes a queue; name it")
    changes.refuse(
        pl.col("queue").is_not_null() & pl.col("set").is_null(), "set", "say what changes, like set: {weight: 2}"
    )
    kinds = pl.sum_horizontal(pl.col(_KINDS).is_not_null())
    changes.refuse(kinds != 1, "at", f"a change is exactly one of: {', '.join(_KINDS)}, apply")
    frame = raw_trace.for_each_trace(changes.completed(raw_trace.FROM_MANIFEST).frame, ids)
    return changes.holding(frame).sort("trace", "at").with_columns(order=pl.int_range(pl.len()))


def unfolded(changes: SourceTable, column: str, schema: Schema) -> SourceTable:
    """The changes of one kind, with the entry that `column` holds spread over columns."""
    frame = changes.frame.filter(pl.col(column).is_not_null())
    frame = frame.select("trace", "origin", "at", "order", "is_manifest", "queue", column)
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
    rows = named.with_row_index("target").unique(["trace", "cancel"], keep="first")
    found = changes.holding(cancels.join(rows, ["trace", "cancel"], "left", maintain_order="left"))
    found.refuse(pl.col("target").is_null(), "cancel", no_such("job", "cancel", jobs, "job"))
    return found.frame.select("trace", "at", "order", pl.col("target").cast(pl.Int32), kind=pl.lit("cancel"))
