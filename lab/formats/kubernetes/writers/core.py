"""What both schedulers need: fake nodes, pods, and the annotations of a job."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from lab.formats.kubernetes.annotations import FAKE, OF_JOBS, OF_NODES, READY
from lab.formats.kubernetes.writers import values
from lab.formats.kubernetes.writers.containers import can_be_written, container_fields
from lab.formats.kubernetes.writers.plan import Plan, annotate, manifest
from lab.formats.kubernetes.writers.pod_rules import with_pod_rules
from lab.formats.kubernetes.writers.values import Body, Instead, instead, quantities, seconds, valid_labels
from lab.model.containers import containers_of
from lab.model.fields import Field, Kind, SameAs
from lab.model.kueue.plain import amounts_in
from lab.model.namespaces import DEFAULT_NAMESPACE
from lab.model.node_matching import GPU_MODEL_LABEL, HOSTNAME_LABEL, Constraint
from lab.model.trace import Row
from lab.model.units import CPU, MEMORY, PODS, SECOND

_PODS_A_NODE = "110"
_TAINT = {"key": FAKE, "value": "fake", "effect": "NoSchedule"}
_ONLY_TASK = "main"


@dataclass(frozen=True)
class Job:
    tasks: Sequence[Row]
    """Its rows of `Trace.jobs`."""
    queue: str
    placed: Mapping[str, int]

    @property
    def row(self) -> Row:
        """For the cells that all its rows share."""
        return self.tasks[0]

    @property
    def name(self) -> str:
        return str(self.row["job"])


def node(plan: Plan, row: Row, selected: Collection[str]) -> Body:
    """`selected` has the keys of the labels by which anything is selected."""
    name, labels, model = str(row["name"]), json.loads(row["labels"] or "{}"), row["gpu_model"]
    amounts = amounts_in(row, "resource")
    amounts = {each: amount for each, amount in amounts.items() if amount or (each == PODS and amount == 0)}
    offered: Body = plan.accepted(amounts, name)
    allocatable: Any = offered | ({} if PODS in amounts else {PODS: Instead(_PODS_A_NODE, None)})
    if offered != quantities(amounts):
        allocatable = Instead({PODS: _PODS_A_NODE} | offered, quantities(amounts))
    status = {"allocatable": allocatable, "capacity": {PODS: _PODS_A_NODE} | offered}
    spec = {"taints": [*json.loads(row["taints"] or "[]"), _TAINT], "unschedulable": row["unschedulable"] or None}
    if not row["ready"]:
        status["conditions"] = [{"type": "Ready", "status": "False"}]
    body = manifest("v1", "Node", values.object_name(name), spec=without_blanks(spec), status=status)
    modelled = {GPU_MODEL_LABEL: model} if model else {}
    meant = labels if GPU_MODEL_LABEL in selected else modelled | labels
    if model and GPU_MODEL_LABEL in selected and labels.get(GPU_MODEL_LABEL) != model:
        plan.differs(f"a node's gpu_model is its label {GPU_MODEL_LABEL}, which selectors then match", name)
    named = {HOSTNAME_LABEL: name} if HOSTNAME_LABEL in selected else {}  # a kubelet would add it
    body["metadata"]["labels"] = _with_fake(valid_labels(named | labels | modelled), meant)
    body["metadata"]["annotations"] |= {FAKE: "fake"} | ({} if row["ready"] else {READY: "false"})
    if meant.get(GPU_MODEL_LABEL) != model or (model is None and labels):
        annotate(body, gpu_model=model or "")
    _annotate_fields(body, row, OF_NODES)
    return body


def _with_fake(labels: Mapping[str, str], meant: Mapping[str, str]) -> Any:
    marked = {**labels, FAKE: "fake"}
    return marked if labels == meant and FAKE not in meant else Instead(marked, meant)


def pod(plan: Plan, job: Job, task: Row) -> Body:
    """A template. It runs until it is deleted."""
    amounts = {resource: amount for resource, amount in amounts_in(task, "resource").items() if amount}
    requests = plan.accepted(amounts, job.name)
    limits = {resource: text for resource, text in requests.items() if resource not in (CPU, MEMORY)}
    resources: Any = {"requests": requests} | ({"limits": limits} if limits else {})
    if requests != quantities(amounts):
        resources = Instead(resources, {"requests": quantities(amounts)})
    constraint, selector = Constraint.of(task), json.loads(task["node_selector"] or "{}")
    spec = {
        "restartPolicy": "Never",
        "nodeSelector": _with_fake(valid_labels(selector), selector),
        "nodeName": constraint.node_name and values.object_name(constraint.node_name),
        "affinity": _affinity(constraint),
        "tolerations": [*json.loads(constraint.tolerations or "[]"), _TAINT | {"operator": "Equal"}],
        "containers": [{"name": "main", "image": "busybox", "command": ["sleep", "infinity"], "resources": resources}],
    }
    own = task.get("grace") or 0  # left out, it would be 30 s
    whole = -(-(own if plan.grace is None else plan.grace) // SECOND)
    spec["terminationGracePeriodSeconds"] = whole if whole * SECOND == own else Instead(whole, seconds(own))
    if task.get("containers"):
        containers = containers_of(task["containers"], amounts)
        if requests == quantities(amounts) and can_be_written(containers, amounts):
            spec |= container_fields(containers)
        else:
            plan.differs("one container asks for all that the pod's containers do", job.name)
    if task.get("spread_with") and plan.has_nodes:
        plan.differs("a cluster spreads the pods by default only if they are a JobSet's", job.name)
    return with_pod_rules(spec, task, plan.pod_label_keys, plan.has_nodes)


def without_blanks(fields: Mapping[str, Any]) -> Body:
    return {key: value for key, value in fields.items() if value}


def _affinity(pod: Constraint) -> Any:
    def with_more(more: list[Body]) -> Body | None:
        terms = [
            without_blanks({**term, "matchExpressions": [*term.get("matchExpressions", ()), *(more if term else ())]})
            for term in pod.required_terms
        ] or [{"matchExpressions": more}] * bool(more)
        rules = {
            "requiredDuringSchedulingIgnoredDuringExecution": terms and {"nodeSelectorTerms": terms},
            "preferredDuringSchedulingIgnoredDuringExecution": json.loads(pod.preferred_node_affinity or "[]"),
        }
        return without_blanks({"nodeAffinity": without_blanks(rules)}) or None

    named = list(map(values.label_value, pod.gpu_models.split("|"))) if pod.gpu_models else []
    return instead(
        with_more([{"key": GPU_MODEL_LABEL, "operator": "In", "values": named}] * bool(named)), with_more([])
    )


def task_name(task: Row) -> Any:
    return _ONLY_TASK if task["task"] is None else values.task_name(str(task["task"]))


def annotate_job(plan: Plan, body: Body, job: Job, more: Sequence[Body] = (), native: Collection[str] = ()) -> None:
    """`more` has, for each task, what this kind of job has no field for. `native` names fields that it does have."""
    tasks = [
        ({"name": ""} if task["task"] is None else {})
        | ({"gpu_models": task["gpu_models"].split("|")} if task["gpu_models"] else {})
        | (more[index] if more else {})
        for index, task in enumerate(job.tasks)
    ]
    fields = [each for each in OF_JOBS if each.name not in native]
    _annotate_fields(body, job.row, [each for each in fields if each.default is None])
    annotate(body, tasks=tasks if any(tasks) else None, placed=job.placed or None)
    _annotate_fields(body, job.row, [each for each in fields if each.default is not None])
    if job.placed:
        plan.differs("the scheduler itself places the pods of a snapshot", job.name)


def _annotate_fields(body: Body, row: Row, fields: Sequence[Field]) -> None:
    """Leaves out those that have their default."""
    for each in fields:
        cell, default = row.get(each.name), row[each.default.name] if isinstance(each.default, SameAs) else each.default
        if cell not in (None, default):
            annotate(body, **{each.name: seconds(cell) if each.kind == Kind.DURATION else cell})


def namespace_of(job: Job) -> str:
    return job.row.get("namespace") or DEFAULT_NAMESPACE


def own_estimate(job: Job) -> str | None:
    estimate = job.row["estimate"]
    return None if estimate in (None, job.row["duration"]) else seconds(estimate)


def priority_name(priority: int) -> str | None:
    return f"lab-{'minus' if priority < 0 else 'plus'}-{abs(priority)}" if priority else None


def config_map(name: str, namespace: str, key: str, configuration: Body, policy: Body) -> Body:
    """`policy` has the keys that the scheduler's configuration cannot hold."""
    body = manifest("v1", "ConfigMap", name, namespace, data={key: yaml.safe_dump(configuration, sort_keys=False)})
    annotate(body, policy=policy)
    return body
