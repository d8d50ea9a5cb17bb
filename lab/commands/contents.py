"""What a trace holds, in figures, for `lab show` and `lab import`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import polars as pl

from lab.commands.inputs import Inputs
from lab.commands.mapping import mapping_of
from lab.model.policy import Policy
from lab.model.trace import Notes, Trace, amount, gpu_hours
from lab.model.units import CPU, GPU, HOUR, MILLI, SECOND, iso_time


def describe(inputs: Inputs, parts: Iterable[Trace], policy: Policy | None) -> dict[str, Any]:
    notes, sums = Notes(), Counter[str]()
    queues: dict[str, Counter[str]] = {}
    mappings, submits = [], pl.Series(dtype=pl.Int64)
    for trace in parts:
        submits.append(pl.Series([trace.jobs["submit"].min(), trace.jobs["submit"].max()], dtype=pl.Int64))
        mappings.append(mapping_of(trace, policy))
        notes.add(trace.notes)
        sums.update(_sums(trace))
        for row in _by_queue(trace).iter_rows(named=True):
            queues.setdefault(row.pop("name"), Counter()).update(row)
    traces = sums["traces"]
    return {
        "format": inputs.source.format,
        "about": inputs.source.scenarios[0].about if len(inputs.source.scenarios) == 1 else None,
        **{
            name: sums[name]
            for name in ("traces", "jobs", "pods", "gpu_hours", "core_hours", "endless_jobs", "changes")
        },
        **{name: sums[name] / traces for name in ("arrival_seconds", "nodes", "gpus", "cores")},
        "rows": sums["jobs"] + sum(notes.skipped.values()),
        "first_submit": _as_recorded(submits.min(), notes),
        "last_submit": _as_recorded(submits.max(), notes),
        "core_load": sums["core_hours"] / sums["offered_cores"] if sums["offered_cores"] else None,
        "load": sums["gpu_hours"] / sums["offered"] if sums["offered"] else None,
        "recorded_wait_mean": sums["recorded_wait"] / sums["recorded"] if sums["recorded"] else None,
        "queues": {name: dict(figures) for name, figures in queues.items()},
        "mapping": mappings[0],
        "skipped": notes.skipped,
        "unmodelled": [asdict(each) for each in notes.unmodelled],
        "warnings": notes.warnings,
    }


def _as_recorded(time: Any, notes: Notes) -> str | float | None:
    """A timestamp in UTC if the input had such, and otherwise seconds."""
    if time is None:
        return None
    return time / SECOND if notes.clock_start is None else iso_time(notes.clock_start + time)


def _sums(trace: Trace) -> dict[str, Any]:
    is_job = pl.col("ordinal").ne_missing(pl.col("ordinal").shift())
    recorded_wait = (pl.col("recorded_start") - pl.col("submit")).filter(is_job) / SECOND
    jobs = trace.jobs.select(
        jobs=pl.col("ordinal").n_unique(),
        pods=pl.col("replicas").cast(pl.Int64).sum(),
        gpu_hours=gpu_hours().sum(),
        core_hours=(amount(CPU) / MILLI * pl.col("replicas") * (pl.col("duration") / HOUR)).sum(),
        endless_jobs=(pl.col("duration").is_null() & is_job).sum(),
        recorded=recorded_wait.count(),
        recorded_wait=recorded_wait.sum(),
    )
    clusters = (
        trace.nodes.filter("from_start")
        .group_by("trace")
        .agg(nodes=pl.len(), gpus=amount(GPU).sum() // MILLI, cores=amount(CPU).sum() / MILLI)
    )
    is_shared = clusters["trace"].null_count() > 0
    clusters = trace.ids.to_frame().join(clusters.drop("trace"), how="cross") if is_shared else clusters
    spans = trace.jobs.group_by("trace").agg(span=pl.col("submit").max() - pl.col("submit").min())
    offered = spans.join(clusters, "trace").select((pl.col("gpus", "cores") * (pl.col("span") / HOUR)).sum())
    return jobs.row(0, named=True) | {
        "traces": len(trace.ids),
        "changes": trace.changes.height,
        "nodes": clusters["nodes"].sum(),
        "gpus": clusters["gpus"].sum(),
        "arrival_seconds": spans["span"].cast(pl.Float64).sum() / SECOND,
        "cores": clusters["cores"].sum(),
        "offered": offered["gpus"].item(),
        "offered_cores": offered["cores"].item(),
    }


def _by_queue(trace: Trace) -> pl.DataFrame:
    used = trace.jobs.group_by("trace", number="queue").agg(
        jobs=pl.col("ordinal").n_unique(), gpu_hours=gpu_hours().sum()
    )
    named = trace.queues.join(used, ["trace", "number"], "left", maintain_order="left")
    return named.group_by("name", maintain_order=True).agg(pl.col("jobs", "gpu_hours").sum())
