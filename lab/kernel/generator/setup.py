"""Allocates the state in which a batch of cases is drawn and packed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.kernel.events import Reason
from lab.kernel.generator import choices
from lab.kernel.generator.choices import EditChoice, JobChoice, NodeChoice, QueueChoice, ResourceQuotaChoice, TaskChoice
from lab.kernel.generator.loop import make_cases
from lab.kernel.generator.pack_cluster import REVISIONS
from lab.kernel.generator.pack_resource_quota import LIMITS
from lab.kernel.generator.state import CaseGenerator, ClusterSummary
from lab.kernel.inputs import Inputs
from lab.kernel.jit import NONE
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.links import Link, Relation
from lab.kernel.quotas import Quotas, no_quotas
from lab.kernel.resource_quotas import ResourceQuotas, no_resource_quotas

GENERATOR = EntryPoint(make_cases, CaseGenerator)

Array = NDArray[Any]
Choices = NDArray[np.int32]
"""One row for each case, which holds its tables end to end."""

TABLES = {
    "nodes": (choices.NODES, int(NodeChoice.END)),
    "queues": (choices.QUEUES, int(QueueChoice.END)),
    "edits": (choices.EDITS, int(EditChoice.END)),
    "resource_quotas": (1, int(ResourceQuotaChoice.END)),
    "jobs": (choices.JOBS, int(JobChoice.END)),
    "tasks": (choices.JOBS * choices.TASKS_A_JOB, int(TaskChoice.END)),
}
"""The number of rows of each table, and of choices in a row."""
WIDTH = sum(rows * width for rows, width in TABLES.values())

_BY_QUOTA_NODE = ("quota_nodes", "nominal", "borrowing_limit", "lending_limit", "leaders")


@dataclass(frozen=True, kw_only=True)
class Template:
    """All that the generator needs for one scheduler, apart from the cases."""

    rules: Mapping[str, int]
    packing: Mapping[str, int]
    units: Sequence[int]
    constraints: Sequence[int]
    base: Inputs
    """One packed trace, which supplies the tables that cases do not generate."""
    summary: ClusterSummary | None = None
    queue_numbers: Sequence[int] = ()


def tables_of(cases: Choices) -> dict[str, Array]:
    """Returns a view of each table, indexed by case, row and choice."""
    ends = np.cumsum([rows * width for rows, width in TABLES.values()])
    parts = np.split(cases, ends[:-1], axis=-1)
    return {name: part.reshape(*part.shape[:-1], *TABLES[name]) for name, part in zip(TABLES, parts, strict=True)}


def choices_of(s: CaseGenerator) -> Choices:
    count = int(s.record("batch")["cases"])
    return np.hstack([s.arrays[name].reshape(count, -1) for name in TABLES])


def new_generator(template: Template, cases: Array, seed: int, keeps: bool) -> CaseGenerator:
    """`cases` holds either the numbers of the cases to draw, or their choices."""
    count, draws = len(cases), cases.ndim == 1
    tables: dict[str, Any] = {name: (rows * (count if keeps else 1), width) for name, (rows, width) in TABLES.items()}
    if not draws:
        tables = {name: table.reshape(-1, table.shape[-1]).copy() for name, table in tables_of(cases).items()}
    return CaseGenerator(
        rules=template.rules,
        batch={"cases": count, "draws": draws, "keeps": keeps or not draws, "seed": seed},
        summary=template.summary or _empty_summary(),
        packing=template.packing,
        numbers=cases if draws else 0,
        **tables,
        edited=(2 * choices.QUEUES, int(QueueChoice.END)),
        order=choices.JOBS,
        queue_numbers=list(template.queue_numbers) or choices.QUEUES,
        quota_node_numbers=choices.QUEUES,
        constraints=list(template.constraints),
        units=list(template.units),
        inputs=_blank_inputs(template, count),
    )


def _empty_summary() -> ClusterSummary:
    return ClusterSummary(
        leaves=choices.QUEUES,
        limits=5 * choices.QUEUES,
        kinds=(choices.NODES, choices.AMOUNTS),
        selectors=choices.NODES,
        changes=0,
    )


def _own_tables(template: Template) -> dict[str, tuple[int, tuple[str, ...]]]:
    """For each count in `Packing`: the most rows that one case adds, and the input tables that it counts."""
    tasks, edits = TABLES["tasks"][0], choices.EDITS * (choices.QUEUES if template.rules["has_objects"] else 1)
    of_jobs = {
        "jobs": (choices.JOBS, ("jobs",)),
        "tasks": (tasks, ("tasks", "graces", "link_spans")),
        "job_classes": (tasks, ("job_classes", "shapes", "requests")),
        "changes": (2 * choices.NODES + 2 + choices.JOBS + edits + len(template.base.arrays["changes"]), ("changes",)),
    }
    of_the_cluster = {
        "nodes": (choices.NODES, ("nodes", "capacity")),
        "queues": (choices.QUEUES + edits, ("queues", "capability", "guarantee", "states_guarantee", "deserved")),
    }
    return of_jobs | ({} if template.summary else of_the_cluster)


def _blank_inputs(template: Template, count: int) -> Inputs:
    base = template.base.arrays
    blank = {
        name: (count * rows, *base[name].shape[1:]) for rows, names in _own_tables(template).values() for name in names
    }
    traces = np.repeat(base["traces"], count)
    return Inputs(
        **base | blank | {"traces": traces, "quotas": _blank_quotas(template, count)},
        resource_quotas=no_resource_quotas() if template.summary else _blank_resource_quotas(count),
    )


def _blank_resource_quotas(count: int) -> ResourceQuotas:
    shapes, revisions = count * TABLES["tasks"][0], 2 * count
    return ResourceQuotas(
        of_shape=shapes,
        charges=shapes,
        resources=[*range(choices.AMOUNTS), NONE],
        hard=(revisions, LIMITS),
        since=revisions,
        first_revisions=count,
    )


def _blank_quotas(template: Template, count: int) -> Quotas:
    if not template.packing["with_quotas"] or template.summary:
        return no_quotas()
    quota_nodes, resources = count * REVISIONS * choices.QUEUES, len(template.units)
    blank = dict.fromkeys(
        ("nominal", "borrowing_limit", "lending_limit"), (quota_nodes, choices.FLAVORS * resources)
    ) | {
        "leaders": (quota_nodes, resources),
        "choices": (quota_nodes * resources, choices.FLAVORS + 1),
    }
    sizes = {"layouts": count, "revisions": count * REVISIONS, "quota_nodes": quota_nodes, "quota_node_of": quota_nodes}
    verdicts = np.repeat([[Reason.NO_REASON], [Reason.NAMESPACE]], REVISIONS, axis=1)  # by `JobChoice.GUEST`
    guests = {"verdicts": verdicts, "verdicts_of": count * choices.JOBS}
    return Quotas(**template.base.quotas.arrays | blank | sizes | guests)


def _links(spans: Array, nodes: int) -> dict[str, Any]:
    """The groups that `pack_jobs.py` links tasks to. Each node is a domain of its own."""
    if not spans["end"].any():
        return {"link_spans": 0}
    links = np.zeros(2 * (len(spans) + 1), Link.dtype)
    links["group"], links["exempt"] = np.arange(len(links)) // 2, NONE
    links["relation"][1::2], links["is_mutual"][1::2] = Relation.AVOIDS, True
    links["relation"][1] = Relation.AVOIDS_PORT
    return {"links": links, "domains": np.arange(nodes)[np.newaxis]}


def _resource_quotas(quotas: ResourceQuotas, shapes: int) -> ResourceQuotas:
    return ResourceQuotas(**quotas.arrays | {name: quotas.arrays[name][:shapes] for name in ("of_shape", "charges")})


def packed_inputs(template: Template, s: CaseGenerator, grace: int | None) -> Inputs:
    """Returns the generator's inputs, cut to the rows that were filled. A `grace` replaces that of every job."""
    filled, arrays = s.record("packing"), s.inputs.arrays
    cut = {name: arrays[name][: filled[key]] for key, (_, names) in _own_tables(template).items() for name in names}
    inputs: dict[str, Any] = arrays | cut | _links(cut["link_spans"], len(arrays["nodes"]))
    graces = cut["graces"] if grace is None else np.full_like(cut["graces"], grace)
    inputs["graces"] = graces if graces.any() else 0
    inputs["resource_quotas"] = _resource_quotas(s.inputs.resource_quotas, filled["job_classes"])
    if not template.packing["with_quotas"]:
        return Inputs(**inputs, quotas=no_quotas())
    if template.summary:
        quotas = template.base.quotas.arrays | {
            "local_of": np.full(filled["jobs"], -1),
            "verdicts_of": np.zeros(0, np.int32),
            **{name: no_quotas().arrays[name] for name in ("memberships", "time_limits")},
        }
        quotas["layouts"] = np.repeat(quotas["layouts"], len(arrays["traces"]))
    else:
        quotas = s.inputs.quotas.arrays
        quotas = quotas | {name: quotas[name][: filled["quota_nodes"]] for name in _BY_QUOTA_NODE}
    return Inputs(**inputs, quotas=Quotas(**quotas | {"requests": inputs["requests"]}))
