"""Writes a pod's labels, pod affinity, spread and host ports into its template."""

import json
from collections.abc import Collection, Iterator

import polars as pl

from lab.formats.kubernetes.writers.values import Body, Instead, instead, valid_labels
from lab.model.pod_affinity import (
    DEFAULT_SKEWS,
    JOB_LABELS,
    SELECTING_COLUMNS,
    TASK_LABEL,
    pod_labels,
    selected_keys,
    written_terms,
)
from lab.model.trace import Row

_OWN_KEYS = {key: "exported-" + key.replace("/", ".") for key in (*JOB_LABELS, TASK_LABEL)}
"""Which of these a pod gets, and with what value, depends on the kind of job. So the terms select on stand-ins."""
_FIELDS = {"podAffinity": "pod_affinity", "podAntiAffinity": "pod_anti_affinity"}
_KINDS = {
    "requiredDuringSchedulingIgnoredDuringExecution": "",
    "preferredDuringSchedulingIgnoredDuringExecution": "preferred_",
}


def pod_label_keys(jobs: pl.DataFrame) -> set[str]:
    return {key for cell in _cells(jobs) for key in selected_keys(cell)}


def topology_keys(jobs: pl.DataFrame) -> set[str]:
    by_default = filter(None, DEFAULT_SKEWS) if "spread_with" in jobs.columns else ()
    return {*by_default, *(term["topologyKey"] for cell in _cells(jobs) for term in written_terms(cell))}


def _cells(jobs: pl.DataFrame) -> Iterator[str]:
    return (cell for name in SELECTING_COLUMNS if name in jobs.columns for cell in jobs[name].drop_nulls().unique())


def with_pod_rules(spec: Body, task: Row, selected: Collection[str], has_nodes: bool) -> Body:
    """The template with this spec. `selected` has the keys of the labels that any term selects on.

    In a scenario without nodes these rules hold no pod back, so the cluster does not get them.
    """
    rules = {
        field: own
        for field, name in _FIELDS.items()
        if (own := {kind: terms for kind, prefix in _KINDS.items() if (terms := _terms(task.get(prefix + name)))})
    }
    if spread := _terms(task.get("topology_spread")):
        spec["topologySpreadConstraints"] = spread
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


def _terms(cell: str | None) -> list[Body]:
    return list(map(_term, json.loads(cell or "[]")))


def _term(term: Body) -> Body:
    if "podAffinityTerm" in term:
        return term | {"podAffinityTerm": _term(term["podAffinityTerm"])}
    selector = term.get("labelSelector", {})
    if "matchLabels" in selector:
        selector["matchLabels"] = {_key(key): value for key, value in selector["matchLabels"].items()}
    for each in selector.get("matchExpressions", ()):
        each["key"] = _key(each["key"])
    return term | {
        name: list(map(_key, term[name])) for name in ("matchLabelKeys", "mismatchLabelKeys") if name in term
    }
