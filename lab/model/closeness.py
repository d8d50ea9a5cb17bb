"""How alike two samples are."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray


def distance(one: NDArray[Any], other: NDArray[Any]) -> float | None:
    """The Kolmogorov-Smirnov distance: the widest gap between the two cumulative distributions."""
    if not len(one) or not len(other):
        return None
    one, other = np.sort(one), np.sort(other)
    values = np.concatenate([one, other])
    shares = [np.searchsorted(each, values, "right") / len(each) for each in (one, other)]
    return float(np.abs(shares[0] - shares[1]).max())


def rank_correlation(one: NDArray[Any], other: NDArray[Any]) -> float | None:
    """Spearman's rank correlation of paired values, or None if either is constant."""
    first, second = (pl.Series(each).rank().to_numpy() - (len(each) + 1) / 2 for each in (one, other))
    spread = np.sqrt((first * first).sum() * (second * second).sum())
    return float((first * second).sum() / spread) if spread else None
