"""Finds and numbers the distinct rows of a table.

Nearly every job may differ from the others. A join of the jobs with their distinct rows would then take more time
and memory than all the rest of packing. So each row becomes one integer, with a digit for each column.
"""

import numpy as np
import polars as pl

from lab.replay.arrays import Array

_MOST_VALUES = 2**31  # of a digit or a rank, so that the product of two fits 64 bits


def distinct_rows(frame: pl.DataFrame, by_appearance: bool = False) -> tuple[pl.DataFrame, pl.Series]:
    """Returns the distinct rows, and each row's number among them.

    They are in the order of their first appearance, or else sorted by the columns, with nulls first.
    """
    varying = [column for column in frame if not column.eq_missing(column.first()).all()]
    numbers, count = _numbered(varying, frame.height) if varying else (np.zeros(frame.height, np.uint32), 1)
    firsts = np.full(min(count, frame.height), frame.height, np.uint32)
    np.minimum.at(firsts, numbers, np.arange(frame.height, dtype=np.uint32))
    if by_appearance:
        numbers, firsts = _ranked(firsts, frame.height)[0][numbers], np.sort(firsts)
    gathered = {column.name: column.gather(firsts) for column in varying}
    constant = (pl.first(name) for name in frame.columns if name not in gathered)  # so they take no memory
    rows = frame.select(*constant, **gathered).select(frame.columns) if varying else frame.head(1)
    return rows, pl.Series(numbers)


def _numbered(columns: list[pl.Series], rows: int) -> tuple[Array, int]:
    keys, count = np.zeros(rows, np.int64), 1
    for digits, base in map(_digits, columns):
        if count * base > _MOST_VALUES**2:
            ranks, count = _ranked(keys, count)
            keys = ranks.astype(np.int64)
        keys *= base
        keys += digits
        count *= base
    return _ranked(keys, count)


def _digits(column: pl.Series) -> tuple[Array, int]:
    """Small numbers from 0 that sort as the values do, and a number above them all. Some values must differ."""
    if column.dtype == pl.String:
        names = column.unique().drop_nulls().sort()
        return (column.cast(pl.Enum(names)).to_physical().cast(pl.Int32) + 1).fill_null(0).to_numpy(), len(names) + 1
    if column.dtype.is_signed_integer() and not column.has_nulls():
        values = column.to_numpy()
        step = int(np.gcd.reduce(values))  # amounts are multiples of a unit, such as a GiB
        least, most = int(values.min()) // step, int(values.max()) // step
        if most - least < _MOST_VALUES:
            digits = np.floor_divide(values, step, dtype=np.int64)
            return np.subtract(digits, least, out=digits), most - least + 1
    ranks = column.rank("dense").fill_null(0).to_numpy()
    return ranks, int(ranks.max()) + 1


def _ranked(keys: Array, bound: int) -> tuple[Array, int]:
    """Each key's dense rank, and how many differ. All are below `bound`."""
    if bound > 4 * len(keys):
        ranks = (pl.Series(keys).rank("dense") - 1).to_numpy()
    else:
        occurs = np.zeros(bound, bool)
        occurs[keys] = True
        ranks = (np.cumsum(occurs, dtype=np.uint32) - 1)[keys]
    return ranks, int(ranks.max(initial=0)) + 1
