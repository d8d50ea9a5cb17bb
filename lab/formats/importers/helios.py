"""`cluster_log.csv` of SenseTime's Helios clusters (Hu et al., SC 2021)."""

from pathlib import Path

import polars as pl

from lab.formats import columns, draft
from lab.formats.draft import Draft, Sheet
from lab.formats.importers.totals import into_pods, without
from lab.formats.tables import require_columns, spelt_as_known, unknown_column
from lab.model import limits
from lab.model.trace import RESOURCE, Notes
from lab.model.units import CPU, GPU

NAME = "helios"
GPUS_A_NODE = 8

_REQUIRED = ("job_id", "vc", "gpu_num", "cpu_num", "submit_time", "duration")
_OPTIONAL = ("user", "node_num", "start_time", "end_time")
_IMPLIED = ("state", "queue")  # a failed job held its GPUs like any other, and `queue` is start less submit
_WRITTEN_AS = {
    "job": "job_id",
    "queue": "vc",
    "submit": "submit_time",
    "recorded_start": "start_time",
    "recorded_end": "end_time",
    "replicas": "node_num",
    RESOURCE + GPU: "gpu_num",
    RESOURCE + CPU: "cpu_num",
}


def recognises(header: list[str]) -> bool:
    return len({"job_id", "vc", "gpu_num", "cpu_num", "submit_time"} & set(header)) >= 3 and "submit" not in header


def read(raw: Sheet, path: Path, timezone: str) -> Draft:
    known = [*_REQUIRED, *_OPTIONAL, *_IMPLIED, "origin"]
    raw = raw.holding(raw.frame.rename(spelt_as_known(raw.frame.columns, known)))
    require_columns(raw, _REQUIRED, path)
    unknown = [
        each for name in raw.frame.columns if name not in known for each in unknown_column(raw, "jobs", name, known)
    ]
    has_starts = "start_time" in raw.frame.columns
    raw = raw.completed(dict.fromkeys(_OPTIONAL, pl.String))
    for column in ("job_id", "gpu_num", "cpu_num", "submit_time"):
        raw.refuse(pl.col(column).is_null(), column, "this is empty; fill it in, or remove the row")
    jobs = raw.frame.select(
        "origin",
        trace=pl.lit(0, pl.Int64),
        job=columns.names(raw, "job_id"),
        queue=columns.names(raw, "vc"),
        user=columns.names(raw, "user"),
        duration=columns.seconds(raw, "duration"),
        gpus=columns.whole_numbers(raw, "gpu_num", least=0, most=limits.REPLICAS, dtype=pl.Int64),
        millicores=columns.amounts(raw, "cpu_num", CPU),
        pods=columns.whole_numbers(raw, "node_num", least=0, most=limits.REPLICAS),
        **{
            name: columns.instants(raw, _WRITTEN_AS[name], timezone)
            for name in ("submit", "recorded_start", "recorded_end")
        },
    )
    kept, skipped = without(
        Sheet(jobs, lambda origin, column: raw.locate(origin, _WRITTEN_AS.get(column, column))),
        {
            "never-started": pl.col("duration").is_null() | (pl.col("recorded_start").is_null() & has_starts),
            "zero-duration": pl.col("duration") == 0,
            "no-resources": (pl.col("gpus") == 0) & (pl.col("millicores") == 0),
        },
    )
    full_nodes = ((pl.col("gpus") + GPUS_A_NODE - 1) // GPUS_A_NODE).clip(1)
    tasks = into_pods(kept.frame.with_columns(pods=pl.when(pl.col("pods") > 0).then("pods").otherwise(full_nodes)))
    sheet = kept.holding(tasks).completed(draft.JOBS)
    return Draft(draft.trace_ids(), sheet, notes=Notes(skipped=skipped), passed_over=unknown)
