"""Resolves the nodes of the start and those that changes add, and makes up nodes for a trace that has none."""

from dataclasses import replace

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import PassedOver, SourceTable, expand
from lab.formats.resolve.changes import no_such, unfolded
from lab.formats.resolve.node_states import KEY, applied_again, node_states, written_sets
from lab.model import limits
from lab.model.errors import quoted
from lab.model.fields import NODE_FIELDS, NODE_PROPERTIES, with_defaults
from lab.model.groups import sum_before
from lab.model.node_matching import CONSTRAINT
from lab.model.observations import OTHER_PODS
from lab.model.pod_affinity import RULE_COLUMNS
from lab.model.trace import RESOURCE, Caveat, Trace, amount, resources_in
from lab.model.units import CPU, GPU, MILLI, PODS, counted, format_amount


def resolve_nodes(
    declared: SourceTable, changes: SourceTable, jobs: pl.DataFrame, ids: pl.Series
) -> tuple[pl.DataFrame, pl.DataFrame, list[PassedOver]]:
    """Returns the nodes, their changes, and warnings. A node that comes back is a new one."""
    added = expand(unfolded(changes, "add_node", raw_trace.NODES), "name", limits.COUNTED_NODES)
    removed = changes.frame.drop_nulls("remove_node").select(
        "trace", "origin", "at", "order", "is_manifest", name="remove_node"
    )
    sets = written_sets(changes)
    is_changed = added.frame.height or removed.height or sets.frame.height
    is_named = is_changed or jobs["placed"].count() or jobs["task_placed"].count()
    if is_named or declared.frame["trace"].null_count() < declared.frame.height:
        declared.refuse(
            pl.col("trace").is_null().cum_sum().cast(pl.Int64) * len(ids) > limits.COUNTED_NODES * 2,
            "name",
            "so many nodes, for each of so many traces that change them, are above the limit; split the input",
        )
        declared = declared.holding(raw_trace.for_each_trace(declared.frame, ids))
    amounts = [RESOURCE + resource for resource in resources_in(jobs)]
    nodes = SourceTable.joined([declared, added]).completed(dict.fromkeys(amounts, pl.Int64))
    nodes = nodes.with_columns(*(pl.col(column).fill_null(0) for column in amounts if column != RESOURCE + PODS))
    nodes = nodes.holding(with_defaults(nodes.frame, NODE_FIELDS))
    nodes, removed, applied = applied_again(nodes, removed)
    nodes = nodes.sort("trace").with_columns(number=raw_trace.position_in_trace())
    _check(nodes)
    removals = _removals(nodes, changes.holding(removed))
    until = removals.select("trace", number="target", up_until="at")
    frame = nodes.frame.join(until, ["trace", "number"], "left", maintain_order="left")
    additions = frame.drop_nulls("order").select("trace", "at", "order", target="number", kind=pl.lit("add_node"))
    kept = ["trace", "name", "number", *NODE_PROPERTIES, OTHER_PODS, *amounts, "up_until"]
    frame = frame.select(*kept, from_start=pl.col("order").is_null(), up_from="at")
    states = node_states(nodes.frame, removed, SourceTable.joined([sets, applied]))
    return frame, pl.concat([additions, removals, states], how="diagonal_relaxed"), _drained(removed)


def _check(nodes: SourceTable) -> None:
    gpu = amount(GPU)
    nodes.refuse(pl.col("name").is_null(), "name", "this is required; add it")
    nodes.refuse(pl.col("number") >= limits.NODES, "count", f"a trace has at most {limits.NODES:,} nodes; use fewer")
    nodes.refuse(
        (gpu % MILLI != 0) | (gpu > limits.GPUS_A_NODE * MILLI),
        RESOURCE + GPU,
        lambda row: (
            f"{quoted(format_amount(row[RESOURCE + GPU], GPU))} is not a whole number up to {limits.GPUS_A_NODE}"
        ),
    )
    for resource in resources_in(nodes.frame):
        most = limits.GPUS * MILLI if resource == GPU else limits.TOTAL_AMOUNT
        values = amount(resource).cast(pl.Float64)
        if nodes.frame.select(values.sum()).item() > most:
            problem = f"the nodes add up to more than the limit of {format_amount(most, resource)}; use fewer"
            nodes.refuse(values.cum_sum().over("trace") > most, RESOURCE + resource, problem)


def _removals(nodes: SourceTable, removed: SourceTable) -> pl.DataFrame:
    """Finds the node that each removal means. For any one name, additions and removals must alternate."""
    steps = pl.concat([nodes.frame.select(*KEY, "origin", "at", "order", "number"), removed.frame], how="diagonal")
    steps = steps.sort(*KEY, "order", maintain_order=True)
    same_name = pl.all_horizontal(pl.col(key).eq_missing(pl.col(key).shift()) for key in KEY)
    steps = steps.with_columns(target=pl.when(same_name).then(pl.col("number").shift()))
    is_removal, is_up = pl.col("number").is_null(), pl.col("target").is_not_null()
    nodes.holding(steps).refuse(
        ~is_removal & is_up, "name", lambda row: f"there are two nodes named {quoted(row['name'])}; rename one"
    )
    unknown = removed.holding(removed.frame.join(nodes.frame, KEY, "anti", maintain_order="left"))
    unknown.refuse(pl.col("name").is_not_null(), "remove_node", no_such("node", "name", nodes.frame, "name"))
    removed.holding(steps).refuse(
        is_removal & ~is_up,
        "remove_node",
        lambda row: f"the node {quoted(row['name'])} is not there at that time; correct `at`",
    )
    return steps.filter(is_removal).select("trace", "at", "order", "target", kind=pl.lit("remove_node"))


def _drained(removed: pl.DataFrame) -> list[PassedOver]:
    """In Kubernetes a node keeps its pods when its resources change. The engine can only replace it."""
    traces = frozenset(removed.filter("is_manifest")["trace"])
    name = "pods that stay on a node when its resources change"
    return [PassedOver(name, "; they are evicted", traces)] if traces else []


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
    rules = (column for column in (*CONSTRAINT, *RULE_COLUMNS) if column in trace.jobs.columns)
    unbound = (pl.when(~is_bare).then(column).alias(column) for column in rules)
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
    pods_a_node = size // request
    if resource == GPU:
        pods_a_node = pl.when(request < MILLI).then(size // MILLI * (MILLI // request)).otherwise(pods_a_node)
    nodes_by_task = (replicas / pods_a_node).ceil().fill_null(0).clip(0, _MOST_NODES)
    gang = (sum_before(nodes_by_task, "ordinal") + nodes_by_task).max()
    count = pl.max_horizontal((demand / LOAD / size).ceil(), gang)
    return [size.alias(f"size:{resource}"), count.alias(f"count:{resource}")]


def _announcement(plans: pl.DataFrame, traces: int) -> str:
    if traces > 1:
        return f"a trace without nodes runs on a cluster sized for a load of about {LOAD}; give yours with --cluster"
    plan = plans.row(0, named=True)
    binds = plan["binds"]
    size = format_amount(plan[RESOURCE + binds], binds) + (" GPUs" if binds == GPU else " cores")
    return (
        f"no nodes are given, so the cluster is sized from the jobs: {counted(plan['count'], 'node')} of {size}, "
        "on which no other resource and no selector binds; give yours with --cluster"
    )
