"""The column `recorded_runs`: jobs that stopped and started again, or of which some pods ended early."""

from dataclasses import replace

import numpy as np
import polars as pl

from lab.kernel.jit import NEVER
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.replay.arrays import Array

_SUCCESS = pl.Struct({"at": pl.Int64, "task": pl.Int64, "pods": pl.Int64})
_RUNS = pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, "successes": pl.List(_SUCCESS)}))
_start, _end = pl.col("start"), pl.col("end")


def with_runs(trace: Trace, policy: Policy) -> Trace:
    """Gives such a job the duration of its runs, and as `recorded_turns` the instants at which it starts and stops."""
    jobs = trace.jobs.with_row_index("row").with_columns(tasks=pl.len().over("ordinal"))
    listed = jobs.filter(pl.col("recorded_runs").is_not_null(), pl.col("ordinal").is_first_distinct())
    run = pl.col("recorded_runs").cast(pl.String).str.json_decode(_RUNS)
    runs = listed.select("trace", "row", "tasks", "ordinal", "submit", run=run).explode("run").unnest("run")
    runs = runs.filter(_end.is_null() | (_end > _start)).with_columns(pl.col("start", "end") + pl.col("submit"))
    lengths = _end - _start
    summed = runs.group_by("ordinal").agg(
        ran=pl.when(_end.null_count() == 0).then(lengths.last() if policy.restart == "scratch" else lengths.sum()),
        recorded_turns=_start.append(_end.drop_nulls()).sort(),
    )
    jobs = trace.jobs.join(summed, "ordinal", "left", maintain_order="left")
    has_runs, has_ended = pl.col("recorded_runs").is_not_null(), pl.col("duration").is_not_null()
    jobs = jobs.with_columns(
        duration=pl.when(has_runs & has_ended).then(pl.coalesce("ran", "duration")).otherwise("duration"),
        recorded_turns=pl.when(has_runs).then(pl.col("recorded_turns").fill_null([])),
    )
    return replace(trace, jobs=jobs.drop("ran"), changes=_with_successes(trace.changes, runs))


def _with_successes(changes: pl.DataFrame, runs: pl.DataFrame) -> pl.DataFrame:
    listed = runs.select("trace", "row", "tasks", "submit", "successes").explode("successes").unnest("successes")
    successes = listed.filter(pl.col("task") < pl.col("tasks")).select(
        "trace",
        "pods",
        at=pl.col("submit") + pl.col("at"),
        kind=pl.lit("complete"),
        target=pl.col("row") + pl.col("task"),
        names_task=pl.lit(True),
    )
    successes = successes.cast({name: changes.schema[name] for name in successes.columns})
    return pl.concat([changes, successes], how="diagonal").sort("trace", "at", maintain_order=True)


def later_turns(jobs: pl.DataFrame) -> tuple[Array, Array, Array]:
    """Each job's first start, where its later turns begin, and those turns. NEVER ends each job's."""
    starts = jobs["recorded_start"].fill_null(NEVER).to_numpy(writable=True)
    firsts = np.zeros(jobs.height, np.int64)
    if "recorded_turns" not in jobs.columns:
        return starts, firsts, np.array([NEVER])
    rows = jobs["recorded_turns"].is_not_null().arg_true().to_numpy()
    own = jobs["recorded_turns"].drop_nulls().list.concat(pl.Series([[NEVER, NEVER]]))
    turns, sizes = own.explode().to_numpy(), own.list.len().to_numpy().astype(np.int64)
    begins = sizes.cumsum() - sizes
    starts[rows], firsts[rows] = turns[begins], begins + 2
    return starts, firsts, np.concatenate([[NEVER], turns])
