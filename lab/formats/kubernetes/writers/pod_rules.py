"""Writes a pod's labels, pod affinity and host ports into its template."""

import json
from collections.abc import Collection, Iterator

import polars as pl

from lab.formats.kubernetes.writers.values import Body, Instead, instead, valid_labels
from lab.model.pod_affinity import JOB_LABELS, TASK_LABEL, TERM_COLUMNS, pod_labels, selected_keys
from lab.model.trace import Row

_OWN_KEYS = {key: "exported-" + key.replace("/", ".") for key in (*JOB_LABELS, TASK_LABEL)}
"""Which of these a pod gets, and with what value, depends on the kind of job. So the terms select on stand-ins."""
_FIELDS = dict(zip(TERM_COLUMNS, ("podAffinity", "podAntiAffinity"), strict=True))


def pod_label_keys(jobs: pl.DataFrame) -> set[str]:
    return {key for cell in _cells(jobs) for key in selected_keys(cell)}


def topology_keys(jobs: pl.DataFrame) -> set[str]:
    return {term["topologyKey"] for cell in _cells(jobs) for term in json.loads(cell)}


def _cells(jobs: pl.DataFrame) -> Iterator[str]:
    return (cell for name in TERM_COLUMNS if name in jobs.columns for cell in jobs[name].drop_nulls().unique())


def with_pod_rules(spec: Body, task: Row, selected: Collection[str], has_nodes: bool) -> Body:
    """The template with this spec. `selected` has the keys of the labels that any term selects on.

    In a scenario without nodes these rules hold no pod back, so the cluster does not get them.
    """
    rules = {
        field: {"requiredDuringSchedulingIgnoredDuringExecution": list(map(_term, json.loads(task[name])))}
        for name, field in _FIELDS.items()
        if task.get(name)
    }
    if rules:
        given = spec["affinity"]
        on_cluster, meant = (given.real, given.meant) if isinstance(given, Instead) else (given, given)
        spec["affinity"] = instead((on_cluster or {}) | (rules if has_nodes else {}), (meant or {}) | rules)
    if ports := [{"containerPort": each["hostPort"], **each} for each in json.loads(task.get("host_ports") or "[]")]:
        spec["containers"][0]["ports"] = instead(ports if has_nodes else [], ports)
    labels = pod_labels(task.get("pod_labels"), str(task["job"]), task["task"] and str(task["task"]))
    kept = valid_labels({_key(key): value for key, value in labels.items() if key in selected})
    return {"metadata": {"labels": kept}, "spec": spec} if kept else {"spec": spec}


def _key(key: str) -> str:
    return _OWN_KEYS.get(key, key)


def _term(term: Body) -> Body:
    selector = term.get("labelSelector", {})
    if "matchLabels" in selector:
        selector["matchLabels"] = {_key(key): value for key, value in selector["matchLabels"].items()}
    for each in selector.get("matchExpressions", ()):
        each["key"] = _key(each["key"])
    return term | {
        name: list(map(_key, term[name])) for name in ("matchLabelKeys", "mismatchLabelKeys") if name in term
    }
