"""The states that changes give to nodes, and the moments at which a toleration of their taints runs out."""

import numpy as np
import polars as pl

from lab.model.fields import NODE_STATE
from lab.model.taints import NO_EXECUTE, taints_in
from lab.model.trace import Trace
from lab.model.units import SECOND
from lab.replay.selectors import Selectors

_IS_SET = pl.col("kind") == "set_node"
_NODE = ("trace", "target")


def later_states(trace: Trace) -> pl.DataFrame | None:
    """For each `set_node`, the node as it is from then on, and as `row` its place in `Trace.nodes`."""
    sets = trace.changes.filter(_IS_SET).select("trace", *NODE_STATE, number="target")
    if not sets.height:
        return None
    nodes = trace.nodes.select("trace", "number", "name", "gpu_model").with_row_index("row")
    return sets.join(nodes, ["trace", "number"], "left", maintain_order="left")


def with_profiles(trace: Trace, selectors: Selectors) -> pl.DataFrame:
    """`Trace.changes`, with each `set_node`'s `profile` and `tainted_for`. It comes again when a toleration ends."""
    changes = trace.changes.with_columns(profile=0, tainted_for=pl.lit(0, pl.Int64))
    if not len(selectors.later_profiles):
        return changes
    changes = changes.with_row_index("order")
    sets = changes.filter(_IS_SET).with_columns(profile=selectors.later_profiles)
    sets = sets.with_columns(tainted_for=pl.col("at") - _tainted_since(trace, sets))
    sets = sets.with_columns(until=pl.col("at").shift(-1).over(_NODE))
    seconds = selectors.seconds_to_stay
    rows, profiles = np.nonzero(np.isfinite(seconds) & (seconds > 0))
    spans = pl.DataFrame({"profile": profiles, "span": (seconds[rows, profiles] * SECOND).astype(np.int64)})
    ends = sets.join(spans.cast({"profile": pl.Int32}).unique().sort("span"), "profile", maintain_order="left_right")
    ends = ends.filter(pl.col("span") > pl.col("tainted_for"))
    ends = ends.with_columns(at=pl.col("at") - pl.col("tainted_for") + pl.col("span"), tainted_for="span")
    ends = ends.filter((pl.col("at") < pl.col("until")).fill_null(True))
    together = pl.concat([changes.filter(~_IS_SET), sets, ends], how="diagonal_relaxed")
    return together.sort("trace", "at", "order")


def _tainted_since(trace: Trace, sets: pl.DataFrame) -> pl.Series:
    """For each change, the time from which the node has had some `NoExecute` taint without a break."""
    first = trace.nodes.select("trace", "taints", "ready", target="number", at=pl.lit(0, pl.Int64))
    states = pl.concat([first.join(sets, _NODE, "semi"), sets.select(first.columns)], how="vertical_relaxed")
    kinds = states.select("taints", "ready").unique()
    evicts = [any(each.effect == NO_EXECUTE for each in taints_in(*row)) for row in kinds.iter_rows()]
    kinds = kinds.with_columns(evicts=pl.Series(evicts, dtype=pl.Boolean))
    states = states.join(kinds, ["taints", "ready"], "left", nulls_equal=True, maintain_order="left")
    goes_on = pl.col("evicts") & pl.col("evicts").shift().fill_null(False)
    return states.select(pl.when(~goes_on).then("at").forward_fill().over(_NODE)).to_series().tail(sets.height)
