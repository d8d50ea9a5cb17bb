"""Which nodes a pod may use. `may_use` is the one place that decides it, for nodes and for Kueue's flavors."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.model.kueue.objects import Flavor
from lab.model.taints import NO_EXECUTE, NO_SCHEDULE, Taint, Toleration, taints_in, tolerations_in, untolerated

GPU_MODEL_LABEL = "nvidia.com/gpu.product"
HOSTNAME_LABEL = "kubernetes.io/hostname"
NAME_FIELD = "metadata.name"
INTEGER = re.compile(r"[+-]?[0-9]{1,18}")

Mask = NDArray[np.bool_]
Term = Mapping[str, Any]
"""A node selector term, as in a pod's spec."""

_GPU_MODEL, _NAME = 0, 1  # the keys under which an index holds these, which no label can have
_Key = str | int


class Constraint(NamedTuple):
    """The cells of `Trace.jobs` that say which nodes a pod may use, and which it likes."""

    gpu_models: str | None = None
    node_selector: str | None = None
    tolerations: str | None = None
    node_affinity: str | None = None
    preferred_node_affinity: str | None = None
    node_name: str | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        return cls(*map(row.get, cls._fields))

    @property
    def required_terms(self) -> list[Term]:
        return list(json.loads(self.node_affinity or "[]"))

    @property
    def preferred_terms(self) -> list[tuple[int, Term]]:
        """Each with its weight."""
        return [(each["weight"], each["preference"]) for each in json.loads(self.preferred_node_affinity or "[]")]

    @property
    def repelling_effects(self) -> tuple[str, ...]:
        """A pod that names its node passes no scheduler, and the kubelet heeds only `NoExecute`."""
        return (NO_EXECUTE,) if self.node_name else (NO_SCHEDULE, NO_EXECUTE)


CONSTRAINT = list(Constraint._fields)


def label_keys(pods: Sequence[Constraint]) -> set[str]:
    """The labels of a node that these pods look at."""
    keys = {key for pod in pods for key in json.loads(pod.node_selector or "{}")}
    return keys | {each["key"] for each in _requirements(pods, "matchExpressions")}


def node_names(pods: Sequence[Constraint]) -> set[str]:
    """The nodes that these pods name."""
    names = {name for each in _requirements(pods, "matchFields") for name in each["values"]}
    return names | {pod.node_name for pod in pods if pod.node_name}


def _requirements(pods: Sequence[Constraint], kind: str) -> list[Mapping[str, Any]]:
    terms = (term for pod in pods for term in (*pod.required_terms, *(term for _, term in pod.preferred_terms)))
    return [each for term in terms for each in term.get(kind, ())]


def with_constraints(jobs: pl.DataFrame) -> pl.DataFrame:
    """Adds those of the `CONSTRAINT` columns that no job fills."""
    return jobs.with_columns(pl.lit(None, pl.String).alias(name) for name in CONSTRAINT if name not in jobs.columns)


@dataclass(frozen=True, kw_only=True)
class NodeIndex:
    """Nodes or flavors, indexed by their labels, so that one pod is matched against all of them at once."""

    size: int
    positions: Mapping[_Key, Mapping[str, list[int]]]
    """By a label's key and then its value, the nodes that have it."""
    taints: Mapping[tuple[Taint, ...], list[int]]
    """The nodes that have each set of taints."""
    unready: Sequence[int] = field(default_factory=list)
    are_flavors: bool = False
    """Kueue compares only the keys that a flavor has, so a missing label rules nothing out."""


def labels_of(name: str | None, labels: str | None) -> dict[str, str]:
    """A node's labels, with the one that every kubelet sets."""
    return {**({HOSTNAME_LABEL: name} if name else {}), **json.loads(labels or "{}")}


def index_nodes(nodes: pl.DataFrame) -> NodeIndex:
    """From the columns of `Trace.nodes`."""
    described = nodes["name", "gpu_model", "labels"].iter_rows()
    keys = ({_NAME: name, _GPU_MODEL: model, **labels_of(name, labels)} for name, model, labels in described)
    taints = _by_taints(taints_in(*each) for each in nodes["taints", "ready", "unschedulable"].iter_rows())
    unready = (~nodes["ready"]).arg_true().to_list()
    return NodeIndex(size=nodes.height, positions=_positions(keys), taints=taints, unready=unready)


def index_flavors(flavors: Sequence[Flavor]) -> NodeIndex:
    labels = [dict(each.labels) for each in flavors]
    positions = _positions({_GPU_MODEL: each.get(GPU_MODEL_LABEL), **each} for each in labels)
    taints = _by_taints(tuple(untolerated(each.taints, each.tolerations, NO_SCHEDULE, NO_EXECUTE)) for each in flavors)
    return NodeIndex(size=len(flavors), positions=positions, taints=taints, are_flavors=True)


def _positions(nodes: Iterable[Mapping[Any, str | None]]) -> dict[_Key, dict[str, list[int]]]:
    positions: dict[_Key, dict[str, list[int]]] = {}
    for position, labels in enumerate(nodes):
        for key, value in labels.items():
            if value is not None:
                positions.setdefault(key, {}).setdefault(value, []).append(position)
    return positions


def _by_taints(nodes: Iterable[tuple[Taint, ...]]) -> dict[tuple[Taint, ...], list[int]]:
    positions: dict[tuple[Taint, ...], list[int]] = {}
    for position, taints in enumerate(nodes):
        if taints:
            positions.setdefault(taints, []).append(position)
    return positions


def may_use(nodes: NodeIndex, pod: Constraint, flavors: Sequence[Flavor] = ()) -> Mask:
    """For each node, whether the pod may use it. Kueue adds the labels and tolerations of its `flavors` to a pod."""
    allowed = selects(nodes, pod) & tolerates(nodes, pod, flavors)
    for flavor in flavors:
        allowed &= with_labels(nodes, dict(flavor.labels))
    return allowed


def suits(flavor: Flavor, pod: Constraint) -> bool:
    """`may_use` for a single flavor."""
    return bool(may_use(index_flavors([flavor]), pod)[0])


def selects(nodes: NodeIndex, pod: Constraint) -> Mask:
    """The nodes that have the name, the GPU model and the labels that the pod asks for."""
    allowed = with_labels(nodes, json.loads(pod.node_selector or "{}"))
    if pod.gpu_models:
        allowed &= _matching(nodes, _GPU_MODEL, "In", pod.gpu_models.split("|"))
    if pod.node_name:
        allowed &= _matching(nodes, _NAME, "In", [pod.node_name])
    if terms := pod.required_terms:
        allowed &= np.logical_or.reduce([meeting(nodes, each) for each in terms])
    return allowed


def tolerates(nodes: NodeIndex, pod: Constraint, flavors: Sequence[Flavor] = ()) -> Mask:
    """The nodes whose taints let the pod in. None that is not ready does, since it would start no pod."""
    allowed, tolerations = np.ones(nodes.size, bool), tolerations_of(pod, flavors)
    effects = Constraint().repelling_effects if nodes.are_flavors else pod.repelling_effects
    for taints, positions in nodes.taints.items():
        allowed[positions] = not untolerated(taints, tolerations, *effects)
    allowed[list(nodes.unready)] = False
    return allowed


def tolerations_of(pod: Constraint, flavors: Sequence[Flavor] = ()) -> list[Toleration]:
    return [*tolerations_in(pod.tolerations), *(each for flavor in flavors for each in flavor.tolerations)]


def with_labels(nodes: NodeIndex, labels: Mapping[str, str]) -> Mask:
    found = np.ones(nodes.size, bool)
    for key, value in labels.items():
        found &= _matching(nodes, key, "In", [value])
    return found


def meeting(nodes: NodeIndex, term: Term) -> Mask:
    """The nodes that satisfy all of a term's requirements. An empty term matches no node, and every flavor."""
    requirements = [(each["key"], each) for each in term.get("matchExpressions", ())]
    requirements += [(_NAME, each) for each in term.get("matchFields", ())]
    found = np.full(nodes.size, bool(requirements) or nodes.are_flavors)
    for key, each in requirements:
        found &= _matching(nodes, key, each["operator"], each.get("values", ()))
    return found


def _matching(nodes: NodeIndex, key: _Key, operator: str, values: Sequence[str]) -> Mask:
    """The nodes that satisfy one of Kubernetes' match expressions."""
    by_value = nodes.positions.get(key, {})
    if_missing = nodes.are_flavors or operator in ("NotIn", "DoesNotExist")
    found = np.full(nodes.size, if_missing)
    is_listed = operator == "NotIn" or (operator == "In" and not if_missing)
    for label in values if is_listed else by_value:  # a key may have a value for each node
        found[by_value.get(label, [])] = _satisfies(label, operator, values)
    return found


def _satisfies(label: str, operator: str, values: Sequence[str]) -> bool:
    if operator in ("Gt", "Lt") and INTEGER.fullmatch(label):
        return int(label) > int(values[0]) if operator == "Gt" else int(label) < int(values[0])
    return {"In": label in values, "NotIn": label not in values, "Exists": True}.get(operator, False)
