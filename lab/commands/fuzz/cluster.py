"""Turns the cluster of `--cluster` into scenario entries, and into the summary from which jobs are drawn."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from lab.commands.fuzz.scenarios import STEP, Environment
from lab.formats.kubernetes.kube_scheduler import as_manifest, profiles_of
from lab.formats.kueue.specs import manifests
from lab.formats.written import Entry, node_entry, node_state, quantities
from lab.kernel.generator.state import ClusterSummary
from lab.kernel.inputs import Inputs
from lab.kernel.jit import NEVER, NONE
from lab.model.errors import InputError
from lab.model.kueue.objects import Objects
from lab.model.kueue.plain import amounts_in
from lab.model.kueue.table import with_rows
from lab.model.taints import taints_in
from lab.model.trace import DEFAULT_QUEUE, QUOTAS, RESOURCE, Row, Trace
from lab.model.units import GPU, MILLI, PODS, SECOND, unit_of

_MOST_MODELS, _MOST_KINDS = 16, 64
_GPUS_A_NODE, _MOST_MADE_UP = 8, 2000
_MOST_AMOUNT = 2**30
_STEPS_TO_LAST = 4
_USUAL: Entry = {"weight": 1, "priority": 0, "reclaimable": True, "parent": "", "state": "open"} | {
    key: {} for key in QUOTAS
}


def environment_of(cluster: Trace, needs_nodes: bool, warnings: list[str]) -> Environment:
    """Chooses the step of time so that jobs can arrive before, between and after the cluster's changes."""
    queues = cluster.queues.filter(~pl.col("missing"))
    names = dict(cluster.queues.select("number", "name").rows())
    plain = queues.filter(~pl.col("name").is_in(cluster.objects["queue"].drop_nulls().implode()))
    nodes = cluster.nodes.filter("from_start")
    entries = {
        "nodes": list(_counted([_node(row) for row in nodes.to_dicts()])),
        "queues": [_queue(row, names) for row in plain.to_dicts()],
        "manifests": manifests(with_rows(Objects(), 0, cluster.objects.filter(pl.col("at").is_null()).to_dicts())),
    }
    if profiles := profiles_of(cluster):
        entries["manifests"].append(as_manifest(profiles))
    entries["changes"] = sorted(
        [*_changes(cluster, names, plain["name"]), *_applied(cluster)], key=lambda each: each["at"]
    )
    step = STEP * max(math.ceil(max((each["at"] for each in entries["changes"]), default=0) / _STEPS_TO_LAST / STEP), 1)
    if needs_nodes and not nodes.height:
        entries["nodes"] = [_nodes_for(queues, cluster.resources)]
        warnings.append("--cluster has no nodes, so the search makes up some that hold twice all its quotas")
    is_leaf = ~pl.col("number").is_in(queues["parent"].drop_nulls().implode()) & (pl.col("name") != "root")
    cohorts = cluster.objects.filter(kind="Cohort")["queue"].implode()
    leaves = queues.filter(is_leaf, ~pl.col("name").is_in(cohorts))["name"].to_list() or [DEFAULT_QUEUE]
    models = sorted(nodes["gpu_model"].drop_nulls().unique())[:_MOST_MODELS]
    selectors = [{}, *({"gpu_models": [model]} for model in models if len(models) > 1)]
    if taints := sorted({each for cell in nodes["taints"].unique() for each in taints_in(cell)}):
        selectors = [each | {"tolerations": [taint.as_written() for taint in taints]} for each in selectors]
    return Environment(entries, leaves, selectors, cluster.resources, step)


def _seconds(milliseconds: int) -> float:
    return milliseconds / SECOND if milliseconds % SECOND else milliseconds // SECOND


def _changes(cluster: Trace, names: dict[int, str], plain: pl.Series) -> Iterator[Entry]:
    for row in cluster.changes.to_dicts():
        at = {"at": _seconds(row["at"])}
        if row["kind"] == "queue" and row["name"] in plain:
            fields = _USUAL | _queue(row, names)
            yield at | {"queue": fields.pop("name"), "set": fields}
        elif row["kind"] == "set_node":
            yield at | {"node": cluster.nodes["name"][row["target"]], "set": node_state(row)}
        elif row["kind"] in ("add_node", "remove_node"):
            node = _node(cluster.nodes.row(row["target"], named=True))
            yield at | {row["kind"]: node if row["kind"] == "add_node" else node["name"]}


def _applied(cluster: Trace) -> Iterator[Entry]:
    for (at,), rows in cluster.objects.drop_nulls("at").group_by("at", maintain_order=True):
        yield {"at": _seconds(at), "apply": manifests(with_rows(Objects(), 0, rows.to_dicts()))}


def _amounts(row: Row, prefix: str) -> dict[str, int]:
    return {resource: cell for resource, cell in amounts_in(row, prefix).items() if cell is not None}


def _node(row: Row) -> Entry:
    offered = {name: cell for name, cell in _amounts(row, RESOURCE[:-1]).items() if cell or name == PODS}
    return node_entry(row, offered)


def _counted(nodes: Sequence[Entry]) -> Iterator[Entry]:
    """Merges equal nodes that are numbered from 0 into one entry with a count."""
    index = 0
    while index < len(nodes):
        first, count = nodes[index], 1
        stem = re.sub(r"-0$", "", first["name"])
        while stem != first["name"] and nodes[index + count :][:1] == [first | {"name": f"{stem}-{count}"}]:
            count += 1
        yield first if count == 1 else {"name": stem, "count": count} | {key: first[key] for key in list(first)[1:]}
        index += count


def _queue(row: Row, names: dict[int, str]) -> Entry:
    fields: Entry = {key: row[key] for key in ("name", "weight", "priority", "reclaimable")}
    fields |= {"parent": names.get(row["parent"], ""), "state": "closed" if row["closed"] else "open"}
    fields |= {quota: quantities(_amounts(row, quota)) for quota in QUOTAS}
    return {key: value for key, value in fields.items() if value != _USUAL.get(key)}


def _nodes_for(queues: pl.DataFrame, resources: Sequence[str]) -> Entry:
    def total(resource: str) -> int:
        largest = pl.max_horizontal(f"{quota}:{resource}" for quota in QUOTAS).cast(pl.Float64)
        return 2 * int(queues.select(largest.sum()).item())

    count = min(max(-(-total(GPU) // (_GPUS_A_NODE * MILLI)), 1), _MOST_MADE_UP)
    each = {name: max(-(-total(name) // count // unit_of(name)), 64) * unit_of(name) for name in resources}
    each = {name: min(amount, 2**50) for name, amount in each.items() if name != PODS}
    return {"name": "node", "count": count, "resources": quantities(each | {GPU: _GPUS_A_NODE * MILLI})}


def summary_of(
    base: Inputs, resources: Sequence[str], queues: Sequence[int], constraints: Sequence[int]
) -> ClusterSummary:
    """Summarises the packed cluster. A limit that the nodes cannot reach is left out."""
    arrays, units = base.arrays, np.array([unit_of(resource) for resource in resources])
    capacity = np.where(arrays["divisible"], arrays["capacity"], 0) // units
    leaves: dict[str, list[int]] = {"queue": [], "first_limit": [], "end_limit": []}
    limits: list[tuple[int, int]] = []
    for choice, queue in enumerate(queues):
        own = sorted(set(_limits(arrays, queue, units, capacity)))
        if own:
            for column, value in zip(leaves.values(), (choice, len(limits), len(limits) + len(own)), strict=True):
                column.append(value)
            limits += own
    if not limits:
        raise InputError("--cluster: its nodes and queues have no resources to ask for; list some")
    if not len(capacity):
        capacity = np.full((1, len(units)), _GPUS_A_NODE) * np.where(np.array(resources) == GPU, 1, 2**10)
        kinds, selectors = capacity, np.zeros(1)
    else:
        rows = np.unique(np.column_stack([capacity, arrays["nodes"]["profile"]]), axis=0)[:_MOST_KINDS]
        kinds, selectors = rows[:, :-1], _selectors(arrays["allowed"][constraints], rows[:, -1])
    return ClusterSummary(
        size={"leaves": len(leaves["queue"]), "limits": len(limits), "kinds": len(kinds)},
        leaves=leaves,
        limits=dict(zip(("resource", "amount"), np.array(limits).T, strict=True)),
        kinds=np.minimum(kinds, _MOST_AMOUNT),
        selectors=selectors,
        changes=arrays["changes"],
    )


def _limits(arrays: dict[str, Any], queue: int, units: Any, capacity: Any) -> Iterator[tuple[int, int]]:
    """The cluster's total, what others' guarantees leave of it, and the quotas of the queue and its ancestors."""
    total = capacity.sum(axis=0) if len(capacity) else np.full(len(units), _MOST_AMOUNT)
    amounts = []
    while queue != NONE:
        amounts += [np.where(arrays[quota][queue] == NEVER, 0, arrays[quota][queue] // units) for quota in QUOTAS]
        top, queue = queue, arrays["queues"]["parent"][queue]
    if len(capacity):
        tops = np.flatnonzero(arrays["queues"]["parent"][: arrays["traces"]["queues"][0]] == NONE)
        promised = arrays["guarantee"][tops].sum(axis=0) - arrays["guarantee"][top]
        amounts += [total, total - promised // units]
    for row in amounts:
        is_near = (row > 0) & (row <= np.minimum(total, _MOST_AMOUNT)) & arrays["divisible"]
        yield from ((int(resource), int(row[resource])) for resource in np.flatnonzero(is_near))


def _selectors(allowed: Any, profiles: Any) -> Any:
    """For each profile, the first selector that it satisfies, beyond the one that selects nothing."""
    return (allowed[:, profiles] & (np.arange(len(allowed)) > 0)[:, None]).argmax(axis=0)
