"""Packing numbers distinct rows by arithmetic. Polars' own `unique` is the plain twin."""

import numpy as np
import polars as pl
import pytest

from lab.replay.distinct import distinct_rows

POOLS = [
    pl.Series([7]),
    pl.Series([None], dtype=pl.String),
    pl.Series([-5, 0, 10, 15], dtype=pl.Int32),
    pl.Series([-(2**31), 2**31 - 1, 0], dtype=pl.Int32),
    pl.Series([0, 2**30, 3 * 2**35]),
    pl.Series([0, 1, 2**31 - 2]),
    pl.Series([-(2**62), 1, 2**62]),
    pl.Series([None, 0, -3]),
    pl.Series([0, 2**32 - 1], dtype=pl.UInt32),
    pl.Series([None, True, False]),
    pl.Series([None, "", "b", "B", "ä"]),
    pl.Series([f"n{number}" for number in range(256)]),
]


@pytest.mark.parametrize("by_appearance", [False, True])
def test_the_rows_and_their_numbers_are_those_that_polars_finds(by_appearance):
    rng = np.random.default_rng(0)
    for _ in range(150):
        rows, pools = rng.choice([0, 1, 5, 2000]), [POOLS[each] for each in rng.choice(len(POOLS), rng.integers(1, 12))]
        frame = pl.DataFrame({f"c{place}": pool[rng.choice(len(pool), rows)] for place, pool in enumerate(pools)})
        expected = frame.unique(maintain_order=True)
        distinct, numbers = distinct_rows(frame, by_appearance)
        assert distinct.equals(expected if by_appearance else expected.sort(frame.columns))
        assert distinct.schema == frame.schema
        assert distinct[numbers].equals(frame)
