"""Packs what a snapshot says of Workloads: the quota that each holds, and how long it still backs off."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lab.kernel.jit import NONE
from lab.model.job_namespaces import cells_of
from lab.model.kueue.resources import Resources
from lab.model.observations import ADMISSION, RESERVED
from lab.model.trace import RESOURCE, Row, Trace
from lab.model.units import PODS
from lab.replay.pack import Batch, Packed
from lab.schedulers.kueue.kernel.state import Snapshot
from lab.schedulers.kueue.queued_amounts import EXCESS


def with_booked_usage(trace: Trace, rules: Resources) -> Trace:
    """An admitted pod counts for its `resourceUsage`, but for the resources that the Configuration rewrites."""
    if ADMISSION not in trace.jobs.columns:
        return trace
    rewritten = {
        PODS,
        *rules.outputs,
        *(name for each in rules.transformations for name in (each.input, each.multiply_by)),
    }
    resources = [each for each in trace.resources if each not in rewritten]
    pods = trace.jobs.select(ADMISSION, cells_of(trace.jobs, EXCESS), *(RESOURCE + each for each in resources))
    kinds = pods.unique()
    excess = pl.Series([_excess(pod, resources) for pod in kinds.iter_rows(named=True)], dtype=pl.String)
    if not excess.count():
        return trace
    found = pods.join(kinds.with_columns(booked=excess), pods.columns, "left", nulls_equal=True, maintain_order="left")
    return replace(trace, jobs=trace.jobs.with_columns(found["booked"].alias(EXCESS)))


def _excess(pod: Row, resources: Sequence[str]) -> str | None:
    usage = json.loads(pod[ADMISSION] or "{}").get("usage", {})
    booked = {each: usage[each] - pod[RESOURCE + each] for each in resources if each in usage}
    excess = {name: amount for name, amount in (json.loads(pod[EXCESS] or "{}") | booked).items() if amount}
    return json.dumps(excess) if excess else None


def snapshot_tables(batch: Packed) -> Snapshot:
    if not isinstance(batch, Batch) or batch.observed is None:
        return Snapshot(jobs=0, pod_sets=0, flavors=(0, 0))
    observed, arrays = batch.observed, batch.inputs.arrays
    pods = np.full(len(arrays["tasks"]), NONE)
    flavors = np.full((len(pods), len(batch.resources)), NONE)
    firsts = batch.inputs.quotas.arrays["layouts"]["first_flavor_name"]
    first_of_job = np.repeat(firsts, arrays["traces"]["end_job"] - arrays["traces"]["first_job"])
    tasks = pl.DataFrame({"text": observed.admissions, "first": first_of_job[arrays["tasks"]["job"]]})
    alike = tasks.with_row_index("tasks").drop_nulls("text").group_by("text", "first").agg("tasks")
    for text, first, rows in alike.iter_rows():
        names = batch.flavors[first : firsts[firsts > first].min(initial=len(batch.flavors))].to_list()
        admission = json.loads(text)
        given = (admission.get("flavors", {}).get(resource) for resource in batch.resources)
        pods[rows], flavors[rows] = admission["pods"], [names.index(each) if each in names else NONE for each in given]
    jobs = {name: observed.jobs[name].to_numpy() for name in ("requeue_in", "requeues")}
    jobs["awaits_checks"] = observed.where(pl.col("state") == RESERVED)
    return Snapshot(jobs=jobs, pod_sets={"pods": pods}, flavors=flavors)
