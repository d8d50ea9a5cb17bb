"""The lint rules for nodegroup and dependsOn: a queue that gets no node, and a gang that waits for itself."""

import json
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from lab.diagnosis.candidates import Candidate, Confirmation, Reproducer, short_of
from lab.diagnosis.lint_context import Job, LintContext
from lab.model.errors import quoted
from lab.model.trace import Row
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.lint.conf_edits import without
from lab.schedulers.volcano.node_groups import LABEL, Affinity, filters, is_inherited, is_strict


def outside_every_group(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    if not filters(conf):
        return
    cells, groups = dict(context.trace.queues["name", "affinity"].rows()), {each.get(LABEL) for each in context.labels}
    for name in context.leaves:
        cell = next(filter(None, map(cells.get, context.lineage(name) if is_inherited(conf) else [name])), None)
        affinity = Affinity.of(cell)
        wanted: set[str | None] = {None} if affinity.is_empty and not is_strict(conf) else {*affinity.groups}
        if not wanted or (groups and wanted.isdisjoint(groups)):
            yield _without_nodes(context, name, cell, min(filter(None, groups), default=None))


def _without_nodes(context: LintContext, name: str, cell: str | None, group: str | None) -> Candidate:
    node = {"name": "node", "resources": {"cpu": 8}, "labels": {LABEL: group} if group else {}}
    queue = {"name": name} | ({"affinity": json.loads(cell)} if cell else {})
    job = {"name": "work", "queue": name, "requests": {"cpu": 1}}
    repro = Reproducer("A small job, on an idle node.", context.policy, nodes=[node], queues=[queue], jobs=[job])
    fixed = replace(repro, policy=without(context.policy, "nodegroup"))
    fix = f"name one of the nodes' values of {LABEL} in its nodeGroupAffinity, or remove the plugin"
    return Candidate(
        "queue-without-group",
        context.queue_location(name),
        f"under nodegroup, queue {quoted(name)} {'names no group that has a node' if cell else 'has no affinity'}",
        Confirmation(repro, short_of("work"), "none of its jobs starts", fix, fixed),
    )


def waits_for_itself(context: LintContext) -> Iterator[Candidate]:
    """A gang that counts on pods which are created only once its other pods run."""
    jobs = context.trace.jobs
    if "depends_on" not in jobs.columns or "depends_on" not in Conf.of(context.policy).task_rules:
        return
    at_first = pl.col("replicas").filter(pl.col("depends_on").is_null()).sum().over("ordinal")
    stuck = jobs.filter(pl.col("min_replicas") > at_first).with_columns(at_first=at_first)
    for job in context.jobs:
        if rows := stuck.filter(pl.col("job").cast(pl.String) == job.name).to_dicts():
            yield _stuck(context, job, rows)


def _stuck(context: LintContext, job: Job, rows: list[Row]) -> Candidate:
    tasks = [
        {"name": row["task"], "replicas": row["replicas"], "min_replicas": row["task_min_replicas"]}
        | {"requests": {"cpu": "1m"}, "depends_on": json.loads(row["depends_on"] or "null")}
        for row in rows
    ]
    node = {"name": "node", "resources": {"cpu": 1000, "pods": rows[0]["job_replicas"]}}
    work = {"name": "work", "min_replicas": job.min_replicas, "tasks": tasks}
    repro = Reproducer("The job's tasks, with small pods, on an idle node.", context.policy, nodes=[node], jobs=[work])
    fixed = replace(repro, jobs=[work | {"min_replicas": rows[0]["at_first"]}])
    return Candidate(
        "gang-waits-for-itself",
        context.job_location(job, "min_replicas"),
        f"job {quoted(job.name)} needs {job.min_replicas:,} pods at once, and some exist only once the others run",
        Confirmation(repro, short_of("work"), "it never starts", f"set minAvailable to {rows[0]['at_first']:,}", fixed),
    )


RULES = (outside_every_group, waits_for_itself)
