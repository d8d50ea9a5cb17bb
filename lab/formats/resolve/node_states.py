"""Resolves the changes that a node's pods may outlast: to its labels, its taints, its readiness and its cordon."""

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import SourceTable
from lab.formats.resolve.changes import no_such, unfolded
from lab.model.errors import quoted
from lab.model.fields import NODE_FIELDS, NODE_PROPERTIES, NODE_STATE, with_defaults
from lab.model.trace import RESOURCE

KEY = ["trace", "name"]
_STEP = [*KEY, "origin", "at", "order", "fields", *NODE_STATE]


def written_sets(changes: SourceTable) -> SourceTable:
    sets = unfolded(changes.filter(pl.col("node").is_not_null()), "set", raw_trace.NODES)
    return SourceTable(sets.frame.with_columns(name="node").select(_STEP), changes.locate)


def applied_again(nodes: SourceTable, removed: pl.DataFrame) -> tuple[SourceTable, pl.DataFrame, SourceTable]:
    """Applying a Node is read as its removal and its addition. This returns both tables without the idle steps.

    A node that is not up needs no removal. One whose hardware stays the same needs neither step, and its new state is
    in the third table.
    """
    steps = pl.concat([nodes.frame.with_columns(adds=True), removed.with_columns(adds=False)], how="diagonal")
    amounts = (name for name in steps.columns if name.startswith(RESOURCE))
    hardware = [*KEY, *(name for name in NODE_PROPERTIES if name not in NODE_STATE), *amounts]

    def alike(columns: list[str], before: int, after: int) -> pl.Expr:
        return pl.all_horizontal(pl.col(name).shift(before).eq_missing(pl.col(name).shift(-after)) for name in columns)

    adds, applied = pl.col("adds"), pl.col("is_manifest")
    finds_it_up = adds.shift().fill_null(False) & alike(KEY, 1, 0)
    removes_in_vain = ~adds & finds_it_up & (adds & applied).shift(-1) & alike(hardware, 1, 1)
    is_idle = applied & ((~adds & ~finds_it_up) | removes_in_vain | (removes_in_vain & applied).shift())
    idle = (steps if removed["is_manifest"].any() else steps.clear()).sort(*KEY, "order", maintain_order=True)
    idle = idle.filter(is_idle)
    kept = ~pl.col("order").is_in(idle["order"].implode()).fill_null(False)
    sets = idle.filter(adds).with_columns(fields=pl.lit(NODE_STATE)).select(_STEP)
    return nodes.filter(kept), removed.filter(kept), nodes.holding(sets)


def node_states(nodes: pl.DataFrame, removed: pl.DataFrame, sets: SourceTable) -> pl.DataFrame:
    """The rows of `Trace.changes`, each with the node's whole state from then on. Those that change nothing go."""
    if not sets.frame.height:
        return pl.DataFrame(schema={name: raw_trace.NODES[name] for name in NODE_STATE})
    added = nodes.select(*KEY, "order", *NODE_STATE, fields=pl.lit(NODE_STATE), target="number")
    gone = removed.select(*KEY, "order", target=pl.lit(-1, pl.Int32))
    steps = pl.concat([added, gone, with_defaults(sets.frame, NODE_FIELDS)], how="diagonal_relaxed")
    steps = steps.sort(*KEY, "order", maintain_order=True).with_columns(pl.col("target").forward_fill().over(KEY))
    found = sets.holding(steps.drop_nulls("origin"))
    found.refuse(~pl.col("name").is_in(nodes["name"].implode()), "node", no_such("node", "name", nodes, "name"))
    found.refuse(
        pl.col("target").fill_null(-1) < 0,
        "node",
        lambda row: f"the node {quoted(row['name'])} is not there at that time; correct `at`",
    )
    last_set = {name: pl.when(pl.col("fields").list.contains(name)).then(pl.int_range(pl.len())) for name in NODE_STATE}
    steps = steps.with_columns(pl.col(name).gather(row.forward_fill()) for name, row in last_set.items())
    differs = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in NODE_STATE)
    changed = steps.filter(pl.col("origin").is_not_null(), differs)
    return changed.select("trace", "at", "order", "target", *NODE_STATE, kind=pl.lit("set_node"))
