"""Nodes that a change applies. Each comes as a removal and, unless it is cordoned, an addition."""

import polars as pl

from lab.formats.raw_trace import PassedOver, SourceTable
from lab.model.fields import (
    NODE_PROPERTIES,
)
from lab.model.trace import RESOURCE

_KEY = ["trace", "name"]


def without_idle_steps(nodes: SourceTable, removed: pl.DataFrame) -> tuple[SourceTable, pl.DataFrame]:
    """There is nothing to remove of a node that is not up, and nothing to do for one that is applied as it is."""
    if not removed["is_manifest"].any():
        return nodes, removed
    steps = pl.concat([nodes.frame.with_columns(adds=True), removed.with_columns(adds=False)], how="diagonal")
    described = [*_KEY, *NODE_PROPERTIES, *(name for name in steps.columns if name.startswith(RESOURCE))]

    def alike(columns: list[str], before: int, after: int) -> pl.Expr:
        return pl.all_horizontal(pl.col(name).shift(before).eq_missing(pl.col(name).shift(-after)) for name in columns)

    adds, applied = pl.col("adds"), pl.col("is_manifest")
    finds_it_up = adds.shift().fill_null(False) & alike(_KEY, 1, 0)
    removes_in_vain = ~adds & finds_it_up & (adds & applied).shift(-1) & alike(described, 1, 1)
    is_idle = applied & ((~adds & ~finds_it_up) | removes_in_vain | (removes_in_vain & applied).shift())
    idle = steps.sort(*_KEY, "order", maintain_order=True).filter(is_idle)["order"]
    kept = ~pl.col("order").is_in(idle.implode()).fill_null(False)
    return nodes.holding(nodes.frame.filter(kept)), removed.filter(kept)


def drained(removed: pl.DataFrame) -> list[PassedOver]:
    """In Kubernetes a node keeps its pods when it is cordoned or changed. The engine can only remove it."""
    traces = frozenset(removed.filter("is_manifest")["trace"])
    name = "pods that stay on a node when it is cordoned or changed"
    return [PassedOver(name, "; they are evicted", traces)] if traces else []
