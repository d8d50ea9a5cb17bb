"""Finds the traces of a batch that have identical rows, so that Python reads only one of each group."""

import polars as pl

from lab.model.trace import Row


def first_alike(ids: pl.Series, *tables: pl.DataFrame) -> pl.DataFrame:
    """Gives each `trace` a column `like`: the first trace that has identical rows in all the tables."""
    found = ids.to_frame("trace").with_columns(key=pl.lit(""))
    for table in tables:
        rows = table.select("trace", rows=table.drop("trace").hash_rows().cast(pl.String))
        joined = rows.group_by("trace").agg(pl.col("rows").str.join(","))
        found = found.join(joined, "trace", "left", maintain_order="left")
        found = found.select("trace", key=pl.format("{};{}", "key", pl.col("rows").fill_null("")))
    return found.select("trace", like=pl.col("trace").first().over("key"))


def rows_of_firsts(table: pl.DataFrame, alike: pl.DataFrame) -> dict[int, list[Row]]:
    rows: dict[int, list[Row]] = {trace: [] for trace in alike["like"].unique(maintain_order=True)}
    for row in table.filter(pl.col("trace").is_in(list(rows))).iter_rows(named=True):
        rows[row["trace"]].append(row)
    return rows
