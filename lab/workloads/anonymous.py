"""A trace's jobs, nodes and queues, with numbers in place of its names. Models and resources keep theirs."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from lab.model.fields import (
    JOB_FIELDS,
    NODE_FIELDS,
    Field,
    Kind,
    column_names,
)
from lab.model.trace import Trace

_NOT_KEPT = {"node_selector": "node selectors", "node_rules": "tolerations and affinity"}


@dataclass(frozen=True)
class Anonymous:
    """In the units of a `Trace`, and with the columns of the files."""

    tasks: pl.DataFrame
    """With the `ordinal` of the job, and a `submit` from 0."""
    nodes: pl.DataFrame
    queues: pl.DataFrame
    left_out: list[str]


def without_names(trace: Trace) -> Anonymous:
    amounts, jobs = pl.selectors.contains(":"), trace.jobs
    prefixes = {"queue": "queue-", "user": "user-", "task": "task-", "node": "node-"}
    taken = pl.concat([jobs["user"], jobs["task"], trace.queues["name"], trace.nodes["name"]])
    for what, prefix in prefixes.items():  # a trace may have such names itself
        while taken.str.starts_with(prefix).any():
            prefix = prefixes[what] = f"new-{prefix}"

    def numbered(what: str, number: pl.Expr) -> pl.Expr:
        width = len(str(trace.queues.height - 1)) if what == "queue" else 0
        return prefixes[what] + number.cast(pl.String).str.zfill(width)

    def in_turn(column: str) -> pl.Expr:
        names = jobs[column].drop_nulls().unique(maintain_order=True)
        numbers = pl.col(column).replace_strict(names, pl.int_range(len(names), eager=True), default=None)
        return numbered(column, numbers).alias(column)

    tasks = jobs.select(
        "ordinal",
        in_turn("task"),
        numbered("queue", pl.col("queue")).alias("queue"),
        in_turn("user"),
        pl.col("submit") - pl.col("submit").min(),
        *_numbers(JOB_FIELDS, first=("duration", "estimate", "priority", "preemptible")),
        amounts,
        pl.col("gpu_models").str.split("|"),
    )
    name = numbered("node", pl.int_range(pl.len())).alias("name")
    nodes = trace.nodes.filter("from_start").select(name, "gpu_model", *_numbers(NODE_FIELDS), amounts)
    queues = trace.queues.select(
        numbered("queue", pl.col("number")).alias("name"),
        numbered("queue", pl.col("parent")).alias("parent"),
        *("weight", "priority", "reclaimable", amounts),
        state=pl.when("closed").then(pl.lit("closed")),
    )
    left_out = [words for column, words in _NOT_KEPT.items() if column in jobs.columns and jobs[column].count()]
    tables = {"changes": trace.changes, "placed pods": trace.placed, "Kueue's objects": trace.objects}
    left_out += [words for words, table in tables.items() if table.height]
    return Anonymous(_filled(tasks), _filled(nodes), _filled(queues), left_out)


def _numbers(fields: Sequence[Field], first: Sequence[str] = ()) -> list[str]:
    """The columns that are kept as they are, since they can hold no name."""
    return [
        name for name in column_names(fields, Kind.DURATION, Kind.WHOLE, Kind.BOOLEAN, first=first) if name != "count"
    ]


def _filled(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(each.name for each in table if each.count() or each.name in ("name", "duration", "estimate"))
