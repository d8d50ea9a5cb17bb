"""Gives the kubelet's default pod limit to nodes that list none, under the Kubernetes schedulers."""

from dataclasses import replace

import polars as pl

from lab.model.trace import QUOTAS, RESOURCE, Trace, amount
from lab.model.units import MILLI, PODS

PODS_A_NODE = 110


def with_pod_limits(trace: Trace) -> Trace:
    if PODS not in trace.resources:
        unset = pl.lit(None, pl.Int64)
        quotas = {f"{quota}:{PODS}": unset for quota in QUOTAS}
        trace = replace(
            trace,
            jobs=trace.jobs.with_columns(pl.lit(0, pl.Int64).alias(RESOURCE + PODS)),
            nodes=trace.nodes.with_columns(unset.alias(RESOURCE + PODS)),
            queues=trace.queues.with_columns(**quotas),
            changes=trace.changes.with_columns(**quotas),
        )
    return replace(trace, nodes=trace.nodes.with_columns(amount(PODS).fill_null(PODS_A_NODE * MILLI)))
