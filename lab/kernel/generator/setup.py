"""Makes the state in which a batch of sketches is drawn and packed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.kernel.generator import genes
from lab.kernel.generator.genes import EditGene, JobGene, NodeGene, QueueGene, TaskGene
from lab.kernel.generator.loop import make_sketches
from lab.kernel.generator.pack_quotas import EPOCHS
from lab.kernel.generator.state import Site, Sketcher
from lab.kernel.inputs import Inputs
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.quotas import Quotas, no_quotas

SKETCHER = EntryPoint(make_sketches, Sketcher)

Array = NDArray[Any]
Genes = NDArray[np.int32]
"""A row for each sketch, with its tables end to end."""

TABLES = {
    "nodes": (genes.NODES, int(NodeGene.END)),
    "queues": (genes.QUEUES, int(QueueGene.END)),
    "edits": (genes.EDITS, int(EditGene.END)),
    "jobs": (genes.JOBS, int(JobGene.END)),
    "tasks": (genes.JOBS * genes.TASKS_A_JOB, int(TaskGene.END)),
}
"""Rows and genes."""
WIDTH = sum(rows * width for rows, width in TABLES.values())

_BY_QUOTA_NODE = ("quota_nodes", "nominal", "borrowing_limit", "lending_limit", "leaders")


@dataclass(frozen=True)
class Stage:
    """All but the sketches themselves, for one scheduler."""

    rules: Mapping[str, int]
    packing: Mapping[str, int]
    units: Sequence[int]
    base: Inputs
    """One trace, whose tables serve wherever sketches have nothing to say."""
    site: Site | None = None
    queue_numbers: Sequence[int] = ()


def tables_of(sketches: Genes) -> dict[str, Array]:
    """Views by sketch, row and gene."""
    ends = np.cumsum([rows * width for rows, width in TABLES.values()])
    parts = np.split(sketches, ends[:-1], axis=-1)
    return {name: part.reshape(*part.shape[:-1], *TABLES[name]) for name, part in zip(TABLES, parts, strict=True)}


def genes_of(s: Sketcher) -> Genes:
    count = int(s.record("task")["sketches"])
    return np.hstack([s.arrays[name].reshape(count, -1) for name in TABLES])


def new_sketcher(stage: Stage, sketches: Array, seed: int, keeps: bool) -> Sketcher:
    """`sketches` are the numbers of those to draw, or their genes."""
    count, draws = len(sketches), sketches.ndim == 1
    tables: dict[str, Any] = {name: (rows * (count if keeps else 1), width) for name, (rows, width) in TABLES.items()}
    if not draws:
        tables = {name: table.reshape(-1, table.shape[-1]).copy() for name, table in tables_of(sketches).items()}
    return Sketcher(
        rules=stage.rules,
        task={"sketches": count, "draws": draws, "keeps": keeps or not draws, "seed": seed},
        site=stage.site or _empty_site(),
        packing=stage.packing,
        numbers=sketches if draws else 0,
        **tables,
        edited=(2 * genes.QUEUES, int(QueueGene.END)),
        order=genes.JOBS,
        queue_numbers=list(stage.queue_numbers) or genes.QUEUES,
        quota_node_numbers=genes.QUEUES,
        units=list(stage.units),
        inputs=_blank_inputs(stage, count),
    )


def _empty_site() -> Site:
    return Site(
        teams=genes.QUEUES,
        limits=5 * genes.QUEUES,
        kinds=(genes.NODES, genes.AMOUNTS),
        selectors=genes.NODES,
        changes=0,
    )


def _own_tables(stage: Stage) -> dict[str, tuple[int, tuple[str, ...]]]:
    """By the count in `Packing`: the most rows of one sketch, and the tables of the inputs that have so many."""
    tasks, edits = TABLES["tasks"][0], genes.EDITS * (genes.QUEUES if stage.rules["has_objects"] else 1)
    of_jobs = {
        "jobs": (genes.JOBS, ("jobs",)),
        "tasks": (tasks, ("tasks",)),
        "job_classes": (tasks, ("job_classes", "shapes", "requests")),
        "changes": (genes.NODES + 1 + genes.JOBS + edits + len(stage.base.arrays["changes"]), ("changes",)),
    }
    of_the_cluster = {
        "nodes": (genes.NODES, ("nodes", "capacity")),
        "queues": (genes.QUEUES + edits, ("queues", "capability", "guarantee", "states_guarantee", "deserved")),
    }
    return of_jobs | ({} if stage.site else of_the_cluster)


def _blank_inputs(stage: Stage, count: int) -> Inputs:
    base = stage.base.arrays
    blank = {
        name: (count * rows, *base[name].shape[1:]) for rows, names in _own_tables(stage).values() for name in names
    }
    traces = np.repeat(base["traces"], count)
    return Inputs(**base | blank | {"traces": traces, "quotas": _blank_quotas(stage, count)})


def _blank_quotas(stage: Stage, count: int) -> Quotas:
    if not stage.packing["with_quotas"] or stage.site:
        return no_quotas()
    quota_nodes, resources = count * EPOCHS * genes.QUEUES, len(stage.units)
    blank = dict.fromkeys(("nominal", "borrowing_limit", "lending_limit"), (quota_nodes, genes.FLAVORS * resources)) | {
        "leaders": (quota_nodes, resources),
        "choices": (quota_nodes * resources, genes.FLAVORS + 1),
    }
    sizes = {"layouts": count, "revisions": count * EPOCHS, "quota_nodes": quota_nodes, "quota_node_of": quota_nodes}
    return Quotas(**stage.base.quotas.arrays | blank | sizes)


def packed_inputs(stage: Stage, s: Sketcher) -> Inputs:
    """The rows that were filled."""
    filled, arrays = s.record("packing"), s.inputs.arrays
    cut = {name: arrays[name][: filled[key]] for key, (_, names) in _own_tables(stage).items() for name in names}
    inputs = arrays | cut
    if not stage.packing["with_quotas"]:
        return Inputs(**inputs, quotas=no_quotas())
    if stage.site:
        quotas = stage.base.quotas.arrays | {"local_of": np.full(filled["jobs"], -1)}
        quotas["layouts"] = np.repeat(quotas["layouts"], len(arrays["traces"]))
    else:
        quotas = s.inputs.quotas.arrays
        quotas = quotas | {name: quotas[name][: filled["quota_nodes"]] for name in _BY_QUOTA_NODE}
    return Inputs(**inputs, quotas=Quotas(**quotas | {"requests": inputs["requests"]}))
