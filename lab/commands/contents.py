"""What a trace holds, in figures, for `lab show` and `lab import`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import polars as pl

from lab.commands.inputs import Inputs
from lab.formats.kubernetes.kube_scheduler import profiles_of
from lab.formats.kueue.specs import QUOTA_FIELDS
from lab.model import limits
from lab.model.kube_scheduler import DEFAULT_PROFILE, Scoring
from lab.model.kueue.objects import ClusterQueue, Objects, Tree, quotas_of
from lab.model.kueue.plain import amounts_in, lost
from lab.model.kueue.table import with_rows
from lab.model.policy import Policy
from lab.model.trace import QUOTAS, Notes, Trace, amount, gpu_hours
from lab.model.units import CPU, GPU, HOUR, MILLI, SECOND, format_amount, iso_time, short_name
from lab.schedulers.registry import scheduler_named

_TOTALS = ("traces", "jobs", "pods", "gpu_hours", "core_hours", "endless_jobs", "changes")


def mapping_of(trace: Trace, policy: Policy | None) -> dict[str, Any] | None:
    """Of the first trace. There is none for plain queues under another scheduler."""
    is_first = pl.col("trace") == trace.ids[0]
    rows = trace.objects.filter(is_first, pl.col("at").is_null())
    given = with_rows(Objects(), 0, rows.iter_rows(named=True))
    seen = given
    if policy and (quota_objects := scheduler_named(policy.scheduler).quota_objects):
        seen = quota_objects(trace, policy)
    if not (seen.cluster_queues or seen.cohorts):
        return None
    queues = trace.queues.filter(is_first)
    names = dict(queues.select("number", "name").rows())
    standing_in = queues.join(rows.select(name="queue"), "name", "semi", maintain_order="left")
    return {
        "trace": trace.ids[0],
        "objects": _objects(seen),
        "local_queues": {name: each.cluster_queue for name, each in seen.local_queues.items()},
        "plain_queues": [_plain(row, names) for row in standing_in.iter_rows(named=True)],
        "not_carried_over": [f"{name}: {instead}" for name, instead in lost(given, Tree(given))],
    }


def kube_profiles_of(trace: Trace, policy: Policy | None) -> dict[str, dict[str, Any]]:
    """Of the first trace, with what the policy sets over them."""
    edits = policy.kube_scheduler if policy and policy.places_as_kubernetes else {}
    profiles = profiles_of(trace) or ({DEFAULT_PROFILE: Scoring()} if edits else {})
    return {name: each.edited(edits).as_written() for name, each in profiles.items()}


def _amount(amount: int | None, resource: str) -> str | None:
    if amount is None:
        return None
    return "unlimited" if amount >= limits.AMOUNT else format_amount(amount, resource)


def _objects(objects: Objects) -> list[dict[str, Any]]:
    tree = Tree(objects)
    described = []
    for kind, name in tree.depths:
        node = tree.nodes[kind, name]
        quotas = [
            {"flavor": flavor, "resource": short_name(resource)}
            | {key: _amount(getattr(quota, field), resource) for key, field in QUOTA_FIELDS.items()}
            for (flavor, resource), quota in quotas_of(node).items()
        ]
        rules = node.rules.as_written() if isinstance(node, ClusterQueue) else {}
        described.append(
            {"kind": kind, "name": name, "cohort": node.parent, "weight": node.weight, "quotas": quotas, **rules}
        )
    return described


def _plain(row: dict[str, Any], names: dict[int, str]) -> dict[str, Any]:
    quotas = {
        quota: {
            short_name(each): _amount(cell, each) for each, cell in amounts_in(row, quota).items() if cell is not None
        }
        for quota in QUOTAS
    }
    state = "closed" if row["closed"] else "open"
    return {"name": row["name"], "parent": names.get(row["parent"]), "weight": row["weight"], "state": state, **quotas}


def describe(inputs: Inputs, parts: Iterable[Trace], policy: Policy | None) -> dict[str, Any]:
    notes, sums = Notes(), Counter[str]()
    queues: dict[str, Counter[str]] = {}
    mappings, profiles, submits = [], [], pl.Series(dtype=pl.Int64)
    for trace in parts:
        submits.append(pl.Series([trace.jobs["submit"].min(), trace.jobs["submit"].max()], dtype=pl.Int64))
        mappings.append(mapping_of(trace, policy))
        profiles.append(kube_profiles_of(trace, policy))
        notes.add(trace.notes)
        sums.update(_sums(trace))
        for row in _by_queue(trace).iter_rows(named=True):
            queues.setdefault(row.pop("name"), Counter()).update(row)
    traces = sums["traces"]
    return {
        "format": inputs.source.format,
        "about": inputs.source.scenarios[0].about if len(inputs.source.scenarios) == 1 else None,
        **{name: sums[name] for name in _TOTALS},
        **{name: sums[name] / traces for name in ("arrival_seconds", "nodes", "gpus", "cores")},
        "rows": sums["jobs"] + sum(notes.skipped.values()),
        "first_submit": _as_recorded(submits.min(), notes),
        "last_submit": _as_recorded(submits.max(), notes),
        "core_load": sums["core_hours"] / sums["offered_cores"] if sums["offered_cores"] else None,
        "load": sums["gpu_hours"] / sums["offered"] if sums["offered"] else None,
        "recorded_wait_mean": sums["recorded_wait"] / sums["recorded"] if sums["recorded"] else None,
        "queues": {name: dict(figures) for name, figures in queues.items()},
        "mapping": mappings[0],
        "kube_scheduler": profiles[0],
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
