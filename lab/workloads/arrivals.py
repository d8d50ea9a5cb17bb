"""When jobs arrive: in bursts, with a daily rhythm, over exactly the time that gives the load."""

import numpy as np
from numpy.typing import NDArray

from lab.model.units import DAY

Times = NDArray[np.float64]

_WITHIN_A_BURST = 0.002  # of the gap between bursts
_STEPS_A_DAY = 24 * 60


def arrival_times(rng: np.random.Generator, spans: Times, jobs: int, burst: float, daily_swing: float) -> Times:
    """A row for each span, from 0 to the span itself, in milliseconds."""
    gaps = rng.exponential(size=(len(spans), jobs))
    gaps[rng.random(gaps.shape) >= 1 / burst] *= _WITHIN_A_BURST
    gaps[:, 0] = 0
    fractions = gaps.cumsum(axis=1)
    fractions /= np.maximum(fractions[:, -1:], np.finfo(float).tiny)
    clock = np.linspace(0, DAY, _STEPS_A_DAY + 1)
    arrived = clock - daily_swing * DAY / (2 * np.pi) * np.sin(2 * np.pi * clock / DAY)
    return _warped(fractions * _warped(spans, clock, arrived)[:, None], arrived, clock).round()


def _warped(times: Times, before: Times, after: Times) -> Times:
    days, rest = np.divmod(times, DAY)
    warped: Times = days * DAY + np.interp(rest, before, after)
    return warped
