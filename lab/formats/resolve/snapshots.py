"""`placed`: a job's pods by node, dealt out to its tasks in order. `task_placed`: those of one task."""

import json

import polars as pl

from lab.formats.raw_trace import SourceTable
from lab.formats.resolve.changes import no_such
from lab.model.errors import quoted

_SCHEMA = {"row": pl.UInt32, "node": pl.Int32, "pods": pl.Int32}


def resolve_snapshots(jobs: SourceTable, nodes: pl.DataFrame) -> pl.DataFrame:
    if not jobs.frame["task_placed"].count():
        return _dealt(jobs, nodes)
    jobs.refuse(
        pl.col("placed").is_not_null() & pl.col("task_placed").is_not_null(),
        "task_placed",
        "`placed` says this too; keep one",
    )
    each_alone = jobs.with_columns(placed="task_placed", job_replicas="replicas", ordinal=pl.int_range(pl.len()))
    return pl.concat([_dealt(jobs, nodes), _dealt(each_alone, nodes)]).sort("row", maintain_order=True)


def _dealt(jobs: SourceTable, nodes: pl.DataFrame) -> pl.DataFrame:
    if jobs.frame["placed"].null_count() == jobs.frame.height:
        return pl.DataFrame(schema=_SCHEMA)
    tasks = jobs.frame.with_row_index("row").drop_nulls("placed")
    pairs = [(text, name, pods) for text in tasks["placed"].unique() for name, pods in json.loads(text).items() if pods]
    listed = pl.DataFrame(pairs, {"placed": pl.String, "name": pl.String, "pods": pl.Int64}, orient="row")
    heads = tasks.unique("ordinal", keep="first", maintain_order=True).select(
        "trace", "origin", "ordinal", "submit", "job_replicas", "placed"
    )
    shares = heads.join(listed, "placed", maintain_order="left_right").with_columns(
        pods_end=pl.col("pods").cum_sum().over("ordinal")
    )
    jobs.holding(shares).refuse(
        pl.col("pods_end") > pl.col("job_replicas"),
        "placed",
        lambda row: f"this places more pods than the job's {row['job_replicas']} replicas; place fewer",
    )
    shares = _on_nodes(jobs.holding(shares), nodes)
    spans = tasks.select("row", "ordinal", "replicas", task_end=pl.col("replicas").cum_sum().over("ordinal"))
    begin = pl.max_horizontal(pl.col("task_end") - pl.col("replicas"), pl.col("pods_end") - pl.col("pods"))
    both = spans.join(shares, "ordinal", maintain_order="left_right")
    dealt = both.select("row", node="number", pods=pl.min_horizontal("task_end", "pods_end") - begin)
    return dealt.filter(pl.col("pods") > 0).cast(pl.Schema(_SCHEMA))


def _on_nodes(shares: SourceTable, nodes: pl.DataFrame) -> pl.DataFrame:
    named = shares.frame.join(nodes, ["trace", "name"], "left", maintain_order="left")
    shares.holding(named).refuse(pl.col("number").is_null(), "placed", no_such("node", "name", nodes, "name"))
    submit = pl.col("submit")
    is_up = (pl.col("up_from") <= submit).fill_null(True) & (submit < pl.col("up_until")).fill_null(True)
    shares.holding(named).refuse(
        ~is_up.any().over("ordinal", "name"),
        "placed",
        lambda row: f"the node {quoted(row['name'])} is not there when the job is submitted; name another",
    )
    return named.filter(is_up)
