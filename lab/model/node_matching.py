"""Which nodes a pod may use. `may_use` is the one place that decides it, for nodes and for Kueue's flavors.

Kernels do no matching. `match_selectors` gives them a table of the answers, by constraint and by node profile.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.kueue.objects import Flavor, Taint, Toleration

GPU_MODEL_LABEL = "nvidia.com/gpu.product"
INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
CONSTRAINT = ["gpu_models", "node_selector", "node_rules"]
"""The columns of `Trace.jobs` that restrict a pod's nodes, in the order in which `may_use` takes them."""

Mask = NDArray[np.bool_]

_GPU_MODEL = None  # the key under which an index holds GPU models, which no label can have
_MOST_WARNINGS = 5


@dataclass(frozen=True, kw_only=True)
class NodeIndex:
    """Nodes or flavors, indexed by their labels, so that one pod is matched against all of them at once."""

    size: int
    positions: Mapping[str | None, Mapping[str, list[int]]]
    """By a label's key and then its value, the nodes that have it."""
    taints: Mapping[int, Sequence[Taint]] = field(default_factory=dict)
    """By node, the taints that a pod must tolerate."""
    are_flavors: bool = False
    """Kueue compares only the keys that a flavor has, so a missing label rules nothing out."""


def index_nodes(nodes: pl.DataFrame) -> NodeIndex:
    """From the columns `gpu_model` and `labels`."""
    described = ((model, json.loads(labels or "{}")) for model, labels in nodes["gpu_model", "labels"].iter_rows())
    return NodeIndex(size=nodes.height, positions=_positions(described))


def index_flavors(flavors: Sequence[Flavor]) -> NodeIndex:
    labels = [dict(each.labels) for each in flavors]
    taints = {
        position: [each for each in flavor.taints if not _is_tolerated(each, flavor.tolerations)]
        for position, flavor in enumerate(flavors)
    }
    positions = _positions((each.get(GPU_MODEL_LABEL), each) for each in labels)
    return NodeIndex(size=len(flavors), positions=positions, taints=taints, are_flavors=True)


def _positions(nodes: Iterable[tuple[str | None, Mapping[str, str]]]) -> dict[str | None, dict[str, list[int]]]:
    positions: dict[str | None, dict[str, list[int]]] = {}
    for position, (model, labels) in enumerate(nodes):
        for key, value in [(_GPU_MODEL, model), *labels.items()]:
            if value is not None:
                positions.setdefault(key, {}).setdefault(value, []).append(position)
    return positions


def may_use(nodes: NodeIndex, gpu_models: str | None, node_selector: str | None, node_rules: str | None = None) -> Mask:
    """For each node, whether a pod with these cells of `Trace.jobs` may use it.

    Only callers that ask about flavors pass `node_rules`: the lab does not apply tolerations and affinity to nodes.
    """
    allowed = _matching(nodes, _GPU_MODEL, "In", gpu_models.split("|")) if gpu_models else np.ones(nodes.size, bool)
    for key, value in json.loads(node_selector or "{}").items():
        allowed &= _matching(nodes, key, "In", [value])
    rules = json.loads(node_rules) if node_rules else {}
    if terms := rules.get("affinity"):  # a node must match every expression of at least one term
        matches = [[allowed, *(_matching(nodes, **expression) for expression in term)] for term in terms]
        allowed = np.logical_or.reduce([np.logical_and.reduce(each) for each in matches])
    tolerations = [Toleration(**each) for each in rules.get("tolerations", ())]
    for position, taints in nodes.taints.items():
        allowed[position] &= all(_is_tolerated(each, tolerations) for each in taints)
    return allowed


def suits(flavor: Flavor, gpu_models: str | None, node_selector: str | None, node_rules: str | None) -> bool:
    """`may_use` for a single flavor."""
    return bool(may_use(index_flavors([flavor]), gpu_models, node_selector, node_rules)[0])


def _matching(nodes: NodeIndex, key: str | None, operator: str, values: Sequence[str]) -> Mask:
    """The nodes that satisfy one of Kubernetes' match expressions."""
    by_value = nodes.positions.get(key, {})
    if_missing = nodes.are_flavors or operator in ("NotIn", "DoesNotExist")
    found = np.full(nodes.size, if_missing)
    for label in values if operator == "In" and not if_missing else by_value:  # a key may have a value for each node
        found[by_value.get(label, [])] = _satisfies(label, operator, values)
    return found


def _satisfies(label: str, operator: str, values: Sequence[str]) -> bool:
    if operator in ("Gt", "Lt") and INTEGER.fullmatch(label):
        return int(label) > int(values[0]) if operator == "Gt" else int(label) < int(values[0])
    return {"In": label in values, "NotIn": label not in values, "Exists": True}.get(operator, False)


def _is_tolerated(taint: Taint, tolerations: Iterable[Toleration]) -> bool:
    return taint.effect == "PreferNoSchedule" or any(
        each.effect in ("", taint.effect)
        and each.key in ("", taint.key)
        and (each.operator == "Exists" or each.value == taint.value)
        for each in tolerations
    )


@dataclass(frozen=True)
class Selectors:
    """The answers of `may_use` for a batch of traces."""

    constraints: pl.DataFrame
    """The distinct values of the `CONSTRAINT` columns, numbered. The first admits every node."""
    profiles: NDArray[np.int32]
    """Each node's profile. Nodes share one if they agree in GPU model and in every label that some selector names."""
    allowed: Mask
    """By constraint and profile."""

    def numbered(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.join(self.constraints, CONSTRAINT, "left", nulls_equal=True, maintain_order="left")

    def unmet(self, asked: pl.Series) -> list[str]:
        """Warnings for those of the constraints that admit no node."""
        rows = np.intersect1d(asked.to_numpy(), np.flatnonzero(~self.allowed.any(axis=1)))[:_MOST_WARNINGS]
        parts = (
            [f"{key} {quoted(value)}" for key, value in row.items() if value and key != "node_rules"]
            for row in self.constraints[rows].select(CONSTRAINT).iter_rows(named=True)
        )
        return [f"jobs ask for {' with '.join(each)}, which no node has" for each in parts if each]


def match_selectors(asked: list[pl.DataFrame], nodes: pl.DataFrame) -> Selectors:
    anywhere = pl.DataFrame({name: pl.Series([None], dtype=pl.String) for name in CONSTRAINT})
    constraints = pl.concat([anywhere, *(frame.select(CONSTRAINT) for frame in asked)]).unique(maintain_order=True)
    keys = {key for text in constraints["node_selector"].drop_nulls() for key in json.loads(text)}
    relevant = {
        text: json.dumps({key: value for key, value in json.loads(text).items() if key in keys}, sort_keys=True)
        for text in nodes["labels"].drop_nulls().unique()
    }
    described = nodes.select("gpu_model", pl.col("labels").replace(relevant).fill_null("{}"))
    profiles = described.unique(maintain_order=True).with_row_index("profile")
    if constraints.height * profiles.height > limits.SELECTOR_PAIRS:
        raise InputError(
            f"node_selector: {constraints.height:,} selectors on {profiles.height:,} kinds of node are above the "
            f"limit of {limits.SELECTOR_PAIRS:,} pairs; use fewer"
        )
    numbers = described.join(profiles, described.columns, "left", nulls_equal=True, maintain_order="left")["profile"]
    index, allowed = index_nodes(profiles), np.empty((constraints.height, profiles.height), bool)
    for row, (gpu_models, node_selector, _) in enumerate(constraints.iter_rows()):
        allowed[row] = may_use(index, gpu_models, node_selector)
    return Selectors(constraints.with_row_index("constraint"), numbers.to_numpy().astype(np.int32), allowed)
