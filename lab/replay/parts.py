"""Parts of a batch that has run: one of its traces, or what follows a warm-up."""

from dataclasses import replace

import polars as pl

from lab.replay.driver import Replayed
from lab.replay.moves import gpu_time, spans


def after_warmup(replayed: Replayed, warmup: int) -> Replayed:
    """Drops the first `warmup` milliseconds of each trace, and the jobs submitted then. It needs the moves."""
    if not warmup:
        return replayed
    assert replayed.moves is not None
    windows = spans(replayed.trace, replayed.trace_tallies).with_columns(cut=pl.col("began") + warmup)
    outcomes = replayed.outcomes.join(windows.select("trace", "cut"), "trace", maintain_order="left")
    windows = windows.with_columns(began=pl.min_horizontal("cut", "ended"))
    whole, held = gpu_time(replayed.trace, replayed.moves, windows.drop("cut"))
    held = replayed.trace.queues.select("trace", queue="number").join(
        held, ["trace", "queue"], "left", maintain_order="left"
    )
    return replace(
        replayed,
        outcomes=outcomes.filter(pl.col("submit") >= pl.col("cut")).drop("cut"),
        trace_tallies=replayed.trace_tallies.with_columns(*whole, makespan=windows["ended"] - windows["began"]),
        queue_tallies=replayed.queue_tallies.with_columns(held["held"].fill_null(0)),
    )


def one_trace(replayed: Replayed, number: int) -> Replayed:
    """Selects one trace of a batch, with only the tables that a tally needs."""
    is_its = replayed.trace.queues["trace"] == number
    return replace(
        replayed,
        outcomes=replayed.outcomes.filter(trace=number),
        violations=replayed.violations.filter(trace=number),
        trace_tallies=replayed.trace_tallies.filter(trace=number),
        queue_tallies=replayed.queue_tallies.select(pl.all() * is_its),
    )
