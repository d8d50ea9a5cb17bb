"""What the importers share: leaving out rows that are no jobs, and cutting a job's totals into pods."""

from collections.abc import Mapping

import polars as pl

from lab.formats.draft import Sheet
from lab.model.trace import RESOURCE
from lab.model.units import CPU, GPU, MILLI


def without(sheet: Sheet, reasons: Mapping[str, pl.Expr]) -> tuple[Sheet, dict[str, int]]:
    """A row counts under the first reason that applies."""
    reason = sheet.frame.select(pl.coalesce(pl.when(applies).then(pl.lit(why)) for why, applies in reasons.items()))
    counts = {why: int((reason.to_series() == why).sum()) for why in reasons}
    return sheet.holding(sheet.frame.filter(reason.to_series().is_null())), {why: n for why, n in counts.items() if n}


def into_pods(jobs: pl.DataFrame) -> pl.DataFrame:
    """From `gpus`, `millicores` and `pods` to one gang. If the GPUs do not divide, a second task has one more each."""
    pods, larger = pl.col("pods"), pl.col("gpus") % pl.col("pods")
    cpu = ((pl.col("millicores") + pods - 1) // pods).alias(RESOURCE + CPU)

    def task(name: pl.Expr, replicas: pl.Expr, extra_gpus: int) -> pl.DataFrame:
        gpu = ((pl.col("gpus") // pods + extra_gpus) * MILLI).alias(RESOURCE + GPU)
        return jobs.with_columns(cpu, gpu, task=name, replicas=replicas.cast(pl.Int32)).filter(pl.col("replicas") > 0)

    tasks = [task(pl.lit("larger"), larger, 1), task(pl.when(larger > 0).then(pl.lit("smaller")), pods - larger, 0)]
    return pl.concat(tasks).sort("origin", maintain_order=True).drop("gpus", "millicores", "pods")
