"""`count`: one entry stands for NAME-0, NAME-1 and so on."""

import polars as pl

from lab.formats.raw_trace import SourceTable
from lab.model.errors import quoted


def expand(table: SourceTable, name: str, most: int) -> SourceTable:
    """Expands `count`. The original name stays in `group`, and the tasks of a job stay together."""
    frame = table.frame
    if frame["count"].null_count() == frame.height:
        return table.with_columns(group=pl.lit(None, pl.String))
    table.refuse(
        pl.col("count").cast(pl.Int64).cum_sum() > most,
        "count",
        lambda row: f"{quoted(row['count'])} takes the file above the limit of {most:,} made by `count`; lower it",
    )
    copies = frame.select(
        row=pl.int_range(pl.len(), dtype=pl.UInt32), copy=pl.int_ranges(pl.col("count").fill_null(1), dtype=pl.Int32)
    )
    copies = copies.explode("copy").drop_nulls()
    frame = frame[copies["row"]].with_columns(copies["copy"])
    if "entry" in frame.columns and frame["task"].null_count() < frame.height:
        frame = frame.sort("entry", "copy", maintain_order=True)
    counted = pl.col("count").is_not_null()
    numbered = pl.when(counted).then(pl.format("{}-{}", name, "copy")).otherwise(name)
    named = frame.with_columns(numbered.alias(name), group=pl.when(counted).then(name), count=pl.lit(None, pl.Int32))
    return table.holding(named.drop("copy"))
