"""A batch's figures job by job, group by group and trace by trace: what two variants are compared on."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from lab.kernel.audit.state import JobState
from lab.model.slo import SIZES, Size
from lab.model.trace import RESOURCE, amount
from lab.model.units import GPU, HOUR, MILLI, SECOND
from lab.replay.driver import Replayed
from lab.replay.metrics import JCT, NEED_END_TIMES, PERCENTILES, SLOWDOWN, known_outcomes
from lab.replay.unpack import gpu_time, spans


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


_FACTS = ("trace", "job", "submit", "start", "end", "duration", "wait", "preemptions", "job_state", "reason")
IS_REJECTED = pl.col("job_state") == int(JobState.REJECTED)
IS_UNSERVED = pl.col("start").is_null()


def job_facts(replayed: Replayed) -> pl.DataFrame:
    """A row for each job, in the order of the input. Its `gpus` and `size` are there if the requests are."""
    jobs, tasks = known_outcomes(replayed), replayed.trace.jobs
    jobs = jobs.select(_FACTS).with_columns(
        queue=replayed.trace.queues["name"].cast(pl.Categorical).gather(jobs["queue"])
    )
    if RESOURCE + GPU not in tasks.columns:
        return jobs
    asked = tasks.select("trace", "job", gpus=amount(GPU) * pl.col("replicas"))
    if tasks.height != jobs.height:  # jobs of several tasks, or a warm-up
        asked = jobs.join(asked.group_by("trace", "job").sum(), ["trace", "job"], "left", maintain_order="left")
    titles = [each.title for each in SIZES]
    size = pl.Series([each.most for each in SIZES]).search_sorted(asked["gpus"])
    return jobs.with_columns(asked["gpus"], size=pl.Series(titles, dtype=pl.Enum(titles)).gather(size))


def is_of(size: Size) -> pl.Expr:
    return pl.col("gpus").is_between(size.least, size.most)


def figures_of(jobs: pl.DataFrame, sizes: Iterable[Size]) -> dict[str, Any]:
    """The metrics that rest on jobs alone, laid out as in a summary."""
    queues = jobs.group_by(pl.col("queue").cast(pl.String), maintain_order=True).agg(_of_jobs())
    return {
        "metrics": jobs.select(_of_jobs()).row(0, named=True),
        "queues": {row.pop("queue"): row for row in queues.iter_rows(named=True)},
        "sizes": figures_by_size(jobs, sizes),
    }


def figures_by_size(jobs: pl.DataFrame, sizes: Iterable[Size]) -> dict[str, Any]:
    """By title, for those sizes that have jobs."""
    rows = {size.title: jobs.lazy().filter(is_of(size)).select(_of_jobs()).collect() for size in sizes}
    return {title: row.row(0, named=True) for title, row in rows.items() if row["jobs"].item()}


def _of_jobs() -> list[pl.Expr]:
    return [
        pl.len().alias("jobs"),
        *_waits(),
        SLOWDOWN.mean().alias("slowdown_mean"),
        (JCT.mean() / SECOND).alias("jct_mean"),
        pl.col("preemptions").cast(pl.Int64).sum(),
        (IS_UNSERVED & ~IS_REJECTED).sum().alias("never_started"),
        IS_REJECTED.sum().alias("rejected"),
    ]


def _waits() -> list[pl.Expr]:
    wait = pl.col("wait")
    ranks = ((wait.quantile(rank / 100, "linear") / SECOND).alias(f"wait_p{rank}") for rank in PERCENTILES)
    mean = wait.cast(pl.Int128).sum().cast(pl.Float64) / wait.count() / SECOND
    return [mean.fill_nan(None).alias("wait_mean"), *ranks]


def by_group(jobs: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """By queue and by size, as `by` and `name` say. `unserved` counts the jobs that never ran."""
    figures = [pl.len().alias("jobs"), IS_UNSERVED.sum().alias("unserved"), *_waits()]
    groups = (
        jobs.lazy().group_by(*keys, name=by).agg(figures).sort(*keys, "name").with_columns(by=pl.lit(by))
        for by in ("queue", "size")
    )
    return pl.concat(
        each.cast({"name": pl.String, "jobs": pl.Int64, "unserved": pl.Int64}) for each in groups
    ).collect()


def by_trace(replayed: Replayed) -> pl.DataFrame:
    """Each metric of a summary, for each trace. A summary of each would take a millisecond a trace."""
    jobs, mean = replayed.outcomes.lazy(), pl.col("slowdown_mean")
    figures = jobs.group_by("trace").agg(_of_jobs()).drop("jobs")
    queues = jobs.group_by("trace", "queue").agg(_of_jobs()).sort("trace", "queue").group_by("trace")
    fairness = queues.agg(fairness=mean.sum() ** 2 / (mean.count() * (mean**2).sum()))
    held = replayed.queue_tallies.with_columns(replayed.trace.queues["trace"]).lazy().group_by("trace")
    whole = figures.join(fairness, "trace").join(held.agg(pl.col("held", "lost").sum()), "trace")
    has_gpus, unknown = pl.col("available") > 0, NEED_END_TIMES if replayed.trace.notes.lacks_end_times else ()
    return (
        whole.join(replayed.trace_tallies.lazy(), "trace")
        .select(
            *figures.collect_schema(),
            "fairness",
            makespan=pl.col("makespan") / SECOND,
            gpu_hours=pl.col("held") / (MILLI * HOUR),
            lost_gpu_hours=pl.col("lost") / (MILLI * HOUR),
            gpu_utilization=pl.when(has_gpus).then(pl.col("held") / pl.col("available")),
            gpu_fragmentation=pl.when(has_gpus).then((pl.col("fragmented") / pl.col("free")).fill_nan(0)),
        )
        .with_columns(pl.exclude("trace").cast(pl.Float64).fill_nan(None))
        .with_columns(pl.lit(None, pl.Float64).alias(name) for name in unknown)
        .sort("trace")
        .collect()
    )
