"""Expressions over a table in which the rows of each group are adjacent. They are far quicker than `over`."""

import polars as pl


def starts_group(*keys: str) -> pl.Expr:
    differs = (pl.col(key).ne_missing(pl.col(key).shift()) for key in keys)
    return pl.any_horizontal(pl.int_range(pl.len()) == 0, *differs)


def sum_before(values: pl.Expr, *keys: str) -> pl.Expr:
    """For each row, the sum over the earlier rows of its group."""
    before = values.cum_sum() - values
    return before - pl.when(starts_group(*keys)).then(before).forward_fill()
