"""Starts and stops as plain numbers, and the GPU time that follows from them."""

import numpy as np
import polars as pl

from lab.kernel.events import Kind, Log
from lab.kernel.jit import NONE
from lab.model.trace import Trace, amount
from lab.model.units import GPU
from lab.replay.pack import Batch


def moves_table(batch: Batch, log: Log, first_trace: int) -> pl.DataFrame:
    """`row` is one of the trace's jobs and `node` one of its nodes, if it has any. A stop has negative `pods`."""
    events = log.arrays["events"][: log.record("size")["events"]]
    is_move = (events["kind"] == Kind.START) | (events["kind"] == Kind.STOP)
    of_trace = (first_trace + np.cumsum(events["kind"] == Kind.END_OF_TRACE))[is_move]
    events, first_nodes = events[is_move], batch.inputs.arrays["traces"]["first_node"][of_trace]
    return pl.DataFrame(
        {
            "time": events["time"].copy(),
            "row": batch.task_rows[events["task"]].astype(np.uint32),
            "node": np.where(events["node"] == NONE, NONE, first_nodes + events["node"]).astype(np.int32),
            "pods": np.where(events["kind"] == Kind.START, events["pods"], -events["pods"]),
            "reason": events["reason"].copy(),
        }
    )


def node_moves(trace: Trace) -> pl.DataFrame:
    """Nodes come up, with `sign` 1, and go down. A null `trace` is each trace."""
    nodes = trace.nodes.select("trace", "number", "from_start", node=pl.int_range(pl.len(), dtype=pl.Int32))
    first = nodes.filter("from_start").select("trace", "node", time=pl.lit(0, pl.Int64), sign=pl.lit(1, pl.Int64))
    later = trace.changes.filter(pl.col("kind").is_in(("add_node", "remove_node"))).select(
        "trace", number="target", time="at", sign=(pl.col("kind") == "add_node").cast(pl.Int64) * 2 - 1
    )
    later = later.join(nodes, ["trace", "number"], maintain_order="left")
    return pl.concat([first, later.select(first.columns)])


def spans(trace: Trace, tallies: pl.DataFrame) -> pl.DataFrame:
    """For each trace, when its first job came and when its last event was."""
    began = trace.jobs.group_by("trace").agg(began=pl.col("submit").min())
    both = tallies.join(began, "trace", "left", maintain_order="left").with_columns(pl.col("began").fill_null(0))
    return both.select("trace", "began", ended=pl.col("began") + pl.col("makespan"))


def gpu_time(trace: Trace, moves: pl.DataFrame, windows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Between each trace's `began` and `ended`, in the auditor's units: by trace what is `available`, `free` and
    `fragmented`, and by trace and number of the queue what is `held`."""
    lasts = (pl.col("ended") - pl.col("time").clip("began")).clip(0).cast(pl.Int128)
    taken = trace.jobs.select("trace", "queue", used=amount(GPU))[moves["row"]].hstack(moves.select("time", "node"))
    taken = taken.with_columns(pl.col("used") * moves["pods"])
    held = taken.join(windows, "trace").group_by("trace", "queue").agg(held=(lasts * pl.col("used")).sum())
    nodes = node_moves(trace)
    nodes = nodes.with_columns(up=trace.nodes.select(amount(GPU)).to_series().gather(nodes["node"]) * nodes["sign"])
    is_shared = pl.col("trace").is_null()
    shared = nodes.filter(is_shared).select(pl.col("up").sum()).item()
    # Of the nodes that all traces share, only those that a trace uses can be partly used.
    used = taken.select("trace", "node").unique().join(nodes.filter(is_shared).drop("trace"), "node")
    own = nodes.filter(~is_shared)
    steps = pl.concat([used, own, taken.filter(pl.col("node") != NONE)], how="diagonal").fill_null(0)
    steps = steps.sort("trace", "node", "time", maintain_order=True)
    is_first = pl.any_horizontal(pl.col(key).ne_missing(pl.col(key).shift()) for key in ("trace", "node"))

    def level(column: str) -> pl.Expr:
        so_far = pl.col(column).cum_sum()
        return so_far - pl.when(is_first).then(so_far - pl.col(column)).forward_fill()

    def rise(column: str) -> pl.Expr:
        return (pl.col(column) - pl.when(is_first).then(0).otherwise(pl.col(column).shift())).alias(column)

    steps = steps.with_columns(up=level("up"), used=level("used"))
    steps = steps.with_columns(busy=pl.min_horizontal("up", "used"))
    steps = steps.with_columns(fragmented=(pl.col("up") - pl.col("busy")) * (pl.col("used") > 0))
    steps = steps.select("trace", "time", rise("busy"), rise("fragmented"))
    sums = pl.concat([steps, own.select("trace", "time", "up")], how="diagonal").join(windows, "trace")
    sums = sums.group_by("trace").agg((pl.col("busy", "fragmented", "up") * lasts).sum())
    whole = windows.join(sums, "trace", "left", maintain_order="left").fill_null(0)
    available = pl.col("up") + (pl.col("ended") - pl.col("began")).cast(pl.Int128) * shared
    whole = whole.select("trace", "fragmented", available=available, free=available - pl.col("busy"))
    return whole.with_columns(pl.exclude("trace").cast(pl.Float64)), held.cast({"held": pl.Float64})
