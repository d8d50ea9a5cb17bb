"""Older versions count less of a pod than Kubernetes does, and so may bind one that its kubelet then refuses."""

from dataclasses import replace

import polars as pl

from lab.model.containers import INIT, OVERHEAD, POD, SIDECAR, containers_of, pod_resources
from lab.model.trace import Trace, passing_over

_MISCOUNTED = {"containers": (OVERHEAD, SIDECAR, POD), "overhead": (SIDECAR, POD), "sidecars": (POD,), "whole": ()}
"""By the value of the switch `pod_request`."""
_WORDS = {OVERHEAD: "overhead", SIDECAR: "sidecars", POD: "own resources"}


def note_miscounted_pods(trace: Trace, rule: str) -> None:
    for role in _MISCOUNTED[rule] if "containers" in trace.jobs else ():
        texts = [text for text in trace.jobs["containers"].drop_nulls().unique() if _matters(role, text)]
        if texts:
            name = f"how this version of Volcano counts a pod's {_WORDS[role]}"
            jobs = trace.jobs.filter(pl.col("containers").is_in(texts))
            trace.notes.add(passing_over(name, "; the lab counts as Kubernetes does", jobs))


def _matters(role: str, text: str) -> bool:
    written = containers_of(text, {})
    seen = [replace(each, role=INIT) if each.role == role == SIDECAR else each for each in written]
    return pod_resources([each for each in seen if each.role != role]).requests != pod_resources(written).requests
