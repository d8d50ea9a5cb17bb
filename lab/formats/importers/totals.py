"""Cuts the totals of a job into the pods of one gang."""

import polars as pl

from lab.model.trace import RESOURCE
from lab.model.units import CPU, GPU, MEMORY, MILLI

TOTAL = "total:"
GPUS, CORES, BYTES = (TOTAL + resource for resource in (GPU, CPU, MEMORY))
GPUS_A_NODE = 8


def into_pods(jobs: pl.DataFrame) -> pl.DataFrame:
    """Divides each job's totals among its pods, by default one per 8 GPUs. A second task takes any remainder."""
    totals = [name for name in jobs.columns if name.startswith(TOTAL)]
    gpus = pl.col(GPUS).fill_null(0) if GPUS in totals else pl.lit(0, pl.Int64)
    given = pl.col("pods") if "pods" in jobs.columns else pl.lit(0)
    full_nodes = ((gpus + GPUS_A_NODE * MILLI - 1) // (GPUS_A_NODE * MILLI)).clip(1)
    jobs = jobs.with_columns(pods=pl.when(given > 0).then(given).otherwise(full_nodes).cast(pl.Int64))
    pods, is_whole = pl.col("pods"), gpus % MILLI == 0
    shares = {name.replace(TOTAL, RESOURCE): (pl.col(name) + pods - 1) // pods for name in totals}
    if GPUS in totals:
        shares[RESOURCE + GPU] = pl.when(is_whole).then(gpus // MILLI // pods * MILLI).otherwise(shares[RESOURCE + GPU])
    larger = pl.when(is_whole).then(gpus // MILLI % pods).otherwise(0)
    jobs = jobs.with_columns(**shares, replicas=pods - larger, larger=larger).drop(*totals, "pods")
    uneven = jobs.filter(pl.col("larger") > 0)
    if uneven.height:
        more = uneven.with_columns(pl.col(RESOURCE + GPU) + MILLI, task=pl.lit("larger"), replicas="larger")
        fewer = jobs.with_columns(task=pl.when(pl.col("larger") > 0).then(pl.lit("smaller")))
        jobs = pl.concat([more, fewer]).sort("origin", maintain_order=True)
    return jobs.drop("larger")
