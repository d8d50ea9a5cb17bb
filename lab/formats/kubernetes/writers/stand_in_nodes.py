"""Nodes for a scenario that has none, and in which every admitted pod therefore runs."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl

from lab.formats.kubernetes.writers.plan import Plan
from lab.model import limits
from lab.model.kueue.objects import Flavor
from lab.model.node_matching import GPU_MODEL_LABEL, HOSTNAME_LABEL, Constraint, Term, index_nodes, may_use, suits
from lab.model.trace import RESOURCE, Row, resources_in
from lab.model.units import MILLI, PODS

Choices = Sequence[Sequence[Flavor]]
"""The flavors of each resource group, of which a pod gets one."""

_USABLE = {"taints": None, "ready": True, "unschedulable": False}
_MOST_COMBINATIONS = 100


def stand_in_nodes(plan: Plan, jobs: pl.DataFrame, choices: Iterable[tuple[Row, Choices]]) -> list[Row]:
    """Rows of nodes. Each task finds one under any of its flavors, and each has room for all the pods."""
    nodes: list[Row] = []
    wishes = {
        (pod, flavors): str(task["job"])
        for task, groups in choices
        for pod in [Constraint.of(task)]
        for flavors in _combinations(pod, groups)
    }
    for (pod, flavors), job in wishes.items():
        if _serves(nodes, pod, flavors):
            continue
        made = (_node(pod, flavors, term, f"node-{len(nodes)}") for term in pod.required_terms or [{}])
        node = next((each for each in made if _serves([each], pod, flavors)), None)
        if node is None or any(each["name"] == node["name"] for each in nodes):
            plan.differs("no node suits both the pods and each of their flavors", job)
        else:
            nodes.append(node)
    room = _room(jobs)
    return [each | room for each in nodes or [_node(Constraint(), (), {}, "node-0")]]


def _combinations(pod: Constraint, groups: Choices) -> Iterator[tuple[Flavor, ...]]:
    suited = [[each for each in group if suits(each, pod)] for group in groups]
    return itertools.islice(itertools.product(*suited), _MOST_COMBINATIONS)


def _serves(nodes: Sequence[Row], pod: Constraint, flavors: Sequence[Flavor]) -> bool:
    if not nodes:
        return False
    table = pl.DataFrame(nodes, schema_overrides={"gpu_model": pl.String, "taints": pl.String})
    return bool(may_use(index_nodes(table), pod, flavors).any())


def _node(pod: Constraint, flavors: Sequence[Flavor], term: Term, name: str) -> Row:
    labels = {key: value for flavor in flavors for key, value in flavor.labels} | json.loads(pod.node_selector or "{}")
    for rule in sorted(term.get("matchExpressions", ()), key=lambda rule: rule["operator"] == "Exists"):
        if (value := _meeting(rule, term)) is not None:
            labels.setdefault(rule["key"], value)
    named = (rule["values"][0] for rule in term.get("matchFields", ()) if rule["operator"] == "In")
    name = pod.node_name or next(named, None) or labels.get(HOSTNAME_LABEL, name)
    model = labels.get(GPU_MODEL_LABEL) or (pod.gpu_models and pod.gpu_models.split("|")[0])
    return {"name": name, "gpu_model": model, "labels": json.dumps(labels)} | _USABLE


def _meeting(rule: Mapping[str, Sequence[str]], term: Term) -> str | None:
    """A value of the label that meets this rule, or None if the node needs no such label."""
    others = (each for each in term["matchExpressions"] if (each["key"], each["operator"]) == (rule["key"], "NotIn"))
    barred = {value for each in others for value in each["values"]}
    match rule["operator"]:
        case "In":
            return next((value for value in rule["values"] if value not in barred), None)
        case "Gt" | "Lt":
            return str(int(rule["values"][0]) + (1 if rule["operator"] == "Gt" else -1))
    return "any" if rule["operator"] == "Exists" else None


def _room(jobs: pl.DataFrame) -> Row:
    """Twice what all pods ask for, since a pod's replacement may come while it still terminates."""
    replicas = jobs["replicas"].to_list()
    asked = {each: jobs[RESOURCE + each].fill_null(0).to_list() for each in resources_in(jobs)}
    asked[PODS] = [MILLI] * len(replicas)
    return {
        RESOURCE + resource: min(2 * sum(map(int.__mul__, _whole(amounts), replicas)), limits.TOTAL_AMOUNT)
        for resource, amounts in asked.items()
    }


def _whole(amounts: Sequence[int]) -> list[int]:
    """A cluster rounds a share of a device up."""
    return [-(-each // MILLI) * MILLI for each in amounts]
