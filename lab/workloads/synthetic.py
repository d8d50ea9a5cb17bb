"""Draws jobs from a recipe. They arrive in bursts, with a daily rhythm, over exactly the time that gives the load."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.model import limits
from lab.model.errors import InputError
from lab.model.recipe import Recipe
from lab.model.trace import RESOURCE
from lab.model.units import DAY, GPU, MILLI, MINUTE, SECOND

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


_JOBS_A_PIECE = 1_000_000
_OF_A_KIND = ("priority", "preemptible", "gpu_models", "median", "spread", "longest")
_ESTIMATE_STEP = 15 * MINUTE
_MOST_PADDING = 3  # users ask for up to this many times the time that they need


def draw(recipe: Recipe, traces: int, seed: int) -> Iterator[pl.DataFrame]:
    """Whole traces, a piece at a time. Times are milliseconds, and amounts as in `Trace`."""
    menu, step = _menu(recipe), max(_JOBS_A_PIECE // recipe.jobs, 1)
    for first in range(0, traces, step):
        yield _piece(recipe, menu, range(first, min(first + step, traces)), np.random.default_rng([seed, first]))


def _menu(recipe: Recipe) -> pl.DataFrame:
    """Each combination of kind, size and queue, with its chance."""
    rows = [
        {
            "chance": kind.share
            * size.share
            / sum(each.share for each in kind.sizes)
            * share
            / sum(kind.queues.values()),
            "queue": queue,
            "replicas": size.replicas,
            "min_replicas": size.min_replicas,
            **{name: getattr(kind, name) for name in _OF_A_KIND},
            **{RESOURCE + resource: asked for resource, asked in size.requests.items()},
        }
        for kind in recipe.kinds
        for size in kind.sizes
        for queue, share in kind.queues.items()
    ]
    menu = pl.DataFrame(
        rows, infer_schema_length=None, schema_overrides={"gpu_models": pl.String, "spread": pl.Float64}
    )
    return menu.with_columns(pl.selectors.starts_with(RESOURCE).fill_null(0), pl.col("gpu_models").str.split("|"))


def _piece(recipe: Recipe, menu: pl.DataFrame, traces: range, rng: np.random.Generator) -> pl.DataFrame:
    count, chances = len(traces) * recipe.jobs, menu["chance"].to_numpy()
    picks = rng.choice(menu.height, count, p=chances / chances.sum())
    median, spread, longest = (menu[name].to_numpy()[picks] for name in ("median", "spread", "longest"))
    unbounded = median * np.exp(spread * rng.standard_normal(count))
    durations = np.maximum(np.minimum(unbounded, longest) // SECOND, 1) * SECOND
    estimates = np.ceil(durations * rng.uniform(1, _MOST_PADDING, count) / _ESTIMATE_STEP) * _ESTIMATE_STEP
    gpus = (menu[RESOURCE + GPU] * menu["replicas"]).to_numpy()[picks] / MILLI
    spans = (gpus * durations).reshape(len(traces), -1).sum(axis=1) / (recipe.gpus * recipe.load)
    if spans.max() > limits.TIME_MS:
        raise InputError(
            f"--load: at {recipe.load}, so many jobs arrive over more than 3,000 years; raise it, or lower --jobs"
        )
    submits = arrival_times(rng, spans, recipe.jobs, recipe.burst, recipe.daily_swing)
    drawn = {
        "trace": np.repeat(np.arange(traces.start, traces.stop), recipe.jobs),
        "job": np.tile(np.arange(recipe.jobs), len(traces)),
        "submit": submits.ravel(),
        "duration": durations,
        "estimate": np.minimum(estimates, limits.DURATION_MS),
    }
    return pl.DataFrame(drawn).hstack(menu.drop("chance", "median", "spread", "longest")[picks])
