"""Gives the kubelet's default pod limit to nodes that list none, under the Kubernetes schedulers."""

from dataclasses import replace

import polars as pl

from lab.model.trace import QUOTAS, RESOURCE, Trace, amount
from lab.model.units import MILLI, PODS

PODS_A_NODE = 110


def with_pod_limits(trace: Trace) -> Trace:
    trace = with_resource(trace, PODS, on_nodes=None)
    return replace(trace, nodes=trace.nodes.with_columns(amount(PODS).fill_null(PODS_A_NODE * MILLI)))


def with_resource(trace: Trace, resource: str, on_nodes: int | None) -> Trace:
    """Adds the columns of a resource that nothing in the trace names."""
    if resource in trace.resources:
        return trace
    quotas = {f"{quota}:{resource}": pl.lit(None, pl.Int64) for quota in QUOTAS}
    return replace(
        trace,
        jobs=trace.jobs.with_columns(pl.lit(0, pl.Int64).alias(RESOURCE + resource)),
        nodes=trace.nodes.with_columns(pl.lit(on_nodes, pl.Int64).alias(RESOURCE + resource)),
        queues=trace.queues.with_columns(**quotas),
        changes=trace.changes.with_columns(**quotas),
    )
