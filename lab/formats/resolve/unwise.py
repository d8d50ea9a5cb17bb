"""Warns of quotas that are legal, but cannot be kept."""

import polars as pl

from lab.model.errors import quoted
from lab.model.trace import Trace, amount
from lab.model.units import format_amount, short_name

_MOST_WARNINGS = 5


def warn_of_quotas(trace: Trace) -> None:
    states = pl.concat([trace.queues, trace.changes.filter(pl.col("kind") == "queue").select(trace.queues.columns)])
    for resource in trace.resources:
        guarantee, capability = f"guarantee:{resource}", f"capability:{resource}"
        if states[guarantee].null_count() == states.height:
            continue
        above = states.filter(pl.col(guarantee) > pl.col(capability)).select("name", guarantee, capability)
        for name, promised, most in above.unique(maintain_order=True).head(_MOST_WARNINGS).rows():
            trace.notes.warnings.append(
                f"queue {quoted(name)} is guaranteed {format_amount(promised, resource)} {short_name(resource)}, "
                f"above its capability of {format_amount(most, resource)}"
            )
        for promised, total in _above_the_cluster(trace, resource).head(_MOST_WARNINGS).rows():
            trace.notes.warnings.append(
                f"the queues are guaranteed {format_amount(int(promised), resource)} {short_name(resource)} in all, "
                f"and the cluster has {format_amount(total, resource)}"
            )


def _above_the_cluster(trace: Trace, resource: str) -> pl.DataFrame:
    tops = trace.queues.filter(pl.col("parent").is_null())
    promised = tops.group_by("trace").agg(promised=pl.col(f"guarantee:{resource}").cast(pl.Float64).sum()).sort("trace")
    totals = trace.nodes.filter("from_start").group_by("trace").agg(total=amount(resource).sum())
    is_shared = totals["trace"].null_count() > 0
    both = promised.join(totals, how="cross") if is_shared else promised.join(totals, "trace", maintain_order="left")
    return both.filter(pl.col("promised") > pl.col("total")).select("promised", "total").unique(maintain_order=True)
