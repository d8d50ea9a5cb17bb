"""Saved answers of Prometheus about kube-state-metrics. They become the Pods and Nodes that the metrics describe."""

from collections.abc import Sequence
from pathlib import Path

from lab.formats.column_maps import Reading
from lab.formats.documents import Place
from lab.formats.kubernetes.prometheus import metrics, objects
from lab.formats.kubernetes.prometheus.answers import Series, series_in
from lab.formats.kubernetes.prometheus.pod_times import times_of
from lab.formats.kubernetes.prometheus.resource_names import is_guessed, resource_name
from lab.formats.kubernetes.prometheus.subjects import Subject, subjects_of
from lab.formats.sniff import FileHead
from lab.model.errors import InputError, quoted
from lab.model.trace import Caveat, Notes
from lab.model.units import counted

NAME = "prometheus"


def recognises(file: FileHead) -> bool:
    is_bare = file.has_keys("metric", "values?", "__name__")
    return is_bare or file.has_keys("resultType") or file.has_keys("status", "errorType")


def read_objects(paths: Sequence[Path], how: Reading) -> tuple[list[Place], Notes]:
    notes = Notes()
    found = [each for path in paths for each in series_in(path, how, notes)]
    if paths and not found:
        partial = notes.caveats.get("partial-answer")
        problem = f"{paths[0]}: there is no series of kube-state-metrics here; docs/import.md has the query"
        raise InputError(partial.message if partial else problem)
    pods, nodes, jobs = (subjects_of(found, kind) for kind in ("pod", "node", "job"))
    if pods and not any(pod.created for pod in pods):
        raise InputError(
            f"{paths[0]}: no series is {metrics.CREATED}, which gives the submit times; add it to the query"
        )
    _warn_of_the_query(found, pods, notes)
    last = max((node.last_seen for node in nodes if node.amounts), default=0)
    there = [node for node in nodes if node.amounts and (node.last_seen == last or not node.is_range)]
    described = [*((node, objects.node(node)) for node in there), *_pods(pods, objects.Owners(jobs), notes)]
    return [Place(body, f"{each.file}: {body['kind']} {body['metadata']['name']}") for each, body in described], notes


def _pods(pods: Sequence[Subject], owners: objects.Owners, notes: Notes) -> list[tuple[Subject, objects.Object]]:
    has_starts = any(name in pod.series for pod in pods for name in metrics.STARTS)
    if pods and not has_starts:
        notes.warnings.append("no series is kube_pod_start_time, so a pod runs from its creation, including its wait")
    timed = [(pod, times_of(pod, has_starts)) for pod in pods if pod.created]
    kept = [(pod, times) for pod, times in timed if times]
    skipped = {"no-submit-time": len(pods) - len(timed), "no-end-time": len(timed) - len(kept)}
    notes.add(Notes(skipped={reason: count for reason, count in skipped.items() if count}))
    if cut := sum(times.is_cut for _, times in kept):
        notes.warnings.append(f"{counted(cut, 'pod')} without a recorded end ran until the last sample")
    return [(pod, objects.pod(pod, times, owners)) for pod, times in kept]


def _warn_of_the_query(found: Sequence[Series], pods: Sequence[Subject], notes: Notes) -> None:
    if pods and not any(pod.amounts for pod in pods):
        notes.warnings.append("no series is kube_pod_container_resource_requests, so the pods ask for nothing")
        notes.add_caveat(Caveat("no-requests", "the requests of the pods", notes.warnings[-1]))
    if pods and not any(metrics.PHASE in pod.series for pod in pods):
        notes.warnings.append(
            f"no series is {metrics.PHASE}, so a pod that failed may seem to run on, and one of which a container "
            "ended may seem to have ended; add it to the query"
        )
    if len(clusters := sorted({name for each in found if (name := each.labels.get("cluster"))})) > 1:
        notes.warnings.append(
            f'the series of {len(clusters):,} clusters are read as one; to keep one, add cluster="{clusters[0]}" to '
            "the query"
        )
    asked = {each.labels.get("resource", "") for each in found if each.name.startswith("kube_pod")}
    notes.warnings += [
        f"the resource {quoted(each)} is taken to be {quoted(resource_name(each))}, since a metric has `_` for any mark"
        for each in sorted(filter(is_guessed, asked))
    ]
