"""Makes up nodes for a trace that has none."""

from dataclasses import replace

import polars as pl

from lab.model import limits
from lab.model.caveats import Caveat
from lab.model.fields import (
    NODE_FIELDS,
    with_defaults,
)
from lab.model.trace import RESOURCE, Trace, amount
from lab.model.units import CPU, GPU, MILLI, PODS, counted, format_amount

LOAD = 0.8
NODE_SIZES = {GPU: 8 * MILLI, CPU: 64 * MILLI}
_MOST_NODES = 10_000


def size_clusters(trace: Trace) -> Trace:
    """Adds enough nodes for the largest gang and for a load of `LOAD`. Only GPUs are scarce, or without them CPUs."""
    if trace.nodes["trace"].null_count():
        return trace
    is_bare = ~pl.col("trace").is_in(trace.nodes["trace"].unique().implode())
    if not trace.jobs.select(is_bare.any()).item():
        return trace
    plans = _plans(trace.jobs.lazy().filter(is_bare), trace.resources).collect()
    nodes = plans.with_columns(number=pl.int_ranges("count", dtype=pl.Int32)).explode("number")
    nodes = nodes.with_columns(name=pl.format("node-{}", "number"), from_start=True).drop("count", "binds")
    trace.notes.warnings.append(announcement := _announcement(plans, len(trace.ids)))
    trace.notes.add_caveat(Caveat("made-up-cluster", "the real nodes", announcement, traces=plans["trace"]))
    unbound = (pl.when(~is_bare).then(column).alias(column) for column in ("gpu_models", "node_selector"))
    nodes = pl.concat([trace.nodes, nodes], how="diagonal_relaxed").sort("trace", maintain_order=True)
    return replace(trace, nodes=with_defaults(nodes, NODE_FIELDS), jobs=trace.jobs.with_columns(unbound))


def _plans(jobs: pl.LazyFrame, resources: list[str]) -> pl.LazyFrame:
    binds = pl.when(amount(GPU).max() > 0).then(pl.lit(GPU)).otherwise(pl.lit(CPU))
    needs = [expression for resource in NODE_SIZES for expression in _need(resource)]
    others = [resource for resource in resources if resource != PODS]
    asked = [(amount(each).cast(pl.Float64) * pl.col("replicas")).sum().alias(f"asked:{each}") for each in others]
    plans = jobs.group_by("trace").agg(*needs, *asked, binds=binds).sort("trace")
    count = pl.when(pl.col("binds") == GPU).then(f"count:{GPU}").otherwise(f"count:{CPU}").clip(1, _MOST_NODES)

    def capacity(resource: str) -> pl.Expr:
        plenty = pl.col(f"asked:{resource}").clip(0, limits.TOTAL_AMOUNT / count).cast(pl.Int64)
        if resource in NODE_SIZES:
            plenty = pl.when(pl.col("binds") == resource).then(f"size:{resource}").otherwise(plenty)
        return plenty.alias(RESOURCE + resource)

    return plans.select("trace", "binds", *map(capacity, others), count=count.cast(pl.Int32))


def _need(resource: str) -> list[pl.Expr]:
    request, replicas, duration = amount(resource), pl.col("replicas"), pl.col("duration")
    size = request.max().clip(NODE_SIZES[resource], limits.GPUS_A_NODE * MILLI if resource == GPU else None)
    span = pl.max_horizontal(pl.col("submit").max() - pl.col("submit").min(), duration.max(), 1)
    demand = (request.cast(pl.Float64) * replicas * (duration / span).fill_null(1)).sum()
    pods_a_node = (
        size // request
        if resource == CPU
        else pl.when(request < MILLI).then(size // MILLI * (MILLI // request)).otherwise(size // request)
    )
    nodes_by_task = (replicas / pods_a_node).ceil().fill_null(0).clip(0, _MOST_NODES)
    so_far = nodes_by_task.cum_sum()
    is_first = pl.col("ordinal").ne_missing(pl.col("ordinal").shift())
    gang = (so_far - pl.when(is_first).then(so_far - nodes_by_task).forward_fill()).max()
    return [
        size.alias(f"size:{resource}"),
        pl.max_horizontal((demand / LOAD / size).ceil(), gang).alias(f"count:{resource}"),
    ]


def _announcement(plans: pl.DataFrame, traces: int) -> str:
    if traces > 1:
        return f"a trace without nodes runs on a cluster sized for a load of about {LOAD}; give yours with --cluster"
    plan = plans.row(0, named=True)
    size = format_amount(plan[RESOURCE + plan["binds"]], plan["binds"]) + (
        " GPUs" if plan["binds"] == GPU else " cores"
    )
    return (
        f"no nodes are given, so the cluster is sized from the jobs: {counted(plan['count'], 'node')} of {size}, "
        "on which no other resource and no selector binds; give yours with --cluster"
    )
