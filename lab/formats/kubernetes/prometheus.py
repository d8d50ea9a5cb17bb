"""Saved answers of Prometheus about kube-state-metrics. They become the Pods and Nodes that the metrics describe."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.formats import fields
from lab.formats.column_maps import Reading
from lab.formats.documents import Place, read_json
from lab.formats.kubernetes.manifests import VOLCANO_QUEUE, items_of
from lab.formats.kubernetes.sections import labels, listing, parsed
from lab.formats.raw_trace import BadRows
from lab.formats.sniff import FileHead
from lab.model import units
from lab.model.errors import InputError, quoted
from lab.model.trace import Caveat, Notes

NAME = "prometheus"

_STARTS = ("kube_pod_container_state_started", "kube_pod_start_time", "kube_pod_status_scheduled_time")
_CREATED, _ENDS = "kube_pod_created", ("kube_pod_completion_time", "kube_pod_deletion_timestamp")
_PHASE, _CORDONED = "kube_pod_status_phase", "kube_node_spec_unschedulable"
_FACTS = ("kube_pod_info", "kube_pod_owner", "kube_pod_labels", "kube_pod_annotations", "kube_node_labels")
_AMOUNTS = re.compile(
    r"kube_(?:pod_(?P<init>init_)?container_resource|node_status)_(?P<kind>requests|limits|allocatable|capacity)"
    r"(?:_(?P<old>cpu|memory|pods|nvidia_gpu)(?:_cores|_bytes|_devices|_cards)?)?"
)
_PLAIN = (_CREATED, *_STARTS, *_ENDS, _PHASE, _CORDONED, *_FACTS)
# A metric's labels have `_` for every mark.
_RESOURCES = {"nvidia_com_gpu": units.GPU, "nvidia_gpu": units.GPU, "ephemeral_storage": "ephemeral-storage"}
_TAGS = (
    *("scheduling.k8s.io/group-name", "volcano.sh/queue-name", VOLCANO_QUEUE, "volcano.sh/task-spec"),
    *(f"kueue.x-k8s.io/{name}" for name in ("queue-name", "pod-group-name")),
    *("jobset.sigs.k8s.io/jobset-name", "nvidia.com/gpu.product"),
)
_TAG_OF = {f"{kind}_{re.sub(r'[^a-z0-9]', '_', tag)}": tag for tag in _TAGS for kind in ("label", "annotation")}
_LAST_SECOND = 3_976_214_399  # of 2095


def recognises(file: FileHead) -> bool:
    is_bare = file.has_keys("metric", "values?", "__name__")
    return is_bare or file.has_keys("resultType") or file.has_keys("status", "errorType")


@dataclass(frozen=True, kw_only=True)
class _Series:
    name: str
    labels: dict[str, str]
    value: str
    time: float
    """Of its last sample."""
    is_range: bool
    file: str


@dataclass
class _Subject:
    """What the series say about one pod or node. Later samples override earlier ones."""

    first: _Series
    last_seen: float = 0
    values: dict[str, float] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    amounts: dict[tuple[bool, str], dict[str, dict[str, str]]] = field(default_factory=dict)
    """By container and whether it is an init container, then by kind, then by resource."""
    is_range: bool = False

    def add(self, series: _Series) -> None:
        self.last_seen, self.is_range = series.time, self.is_range or series.is_range
        self.facts |= {key: value for key, value in series.labels.items() if value and key != "phase"}
        if match := _AMOUNTS.fullmatch(series.name):
            resource = match["old"] or series.labels.get("resource", "")
            container = self.amounts.setdefault((bool(match["init"]), series.labels.get("container", "")), {})
            own = _RESOURCES.get(resource) or re.sub(r"^hugepages_", "hugepages-", resource)
            container.setdefault(match["kind"], {})[own] = series.value
        elif series.name == _PHASE and float(series.value):
            self.facts["phase"] = series.labels.get("phase", "")
        else:
            self.values[series.name] = float(series.value)

    @property
    def tags(self) -> dict[str, str]:
        return {_TAG_OF[key]: value for key, value in self.facts.items() if key in _TAG_OF}


def read_objects(paths: Sequence[Path], how: Reading) -> tuple[list[Place], Notes]:
    notes = Notes()
    found = sorted((each for path in paths for each in _series_in(path, how, notes)), key=lambda each: each.time)
    of_pods = [each for each in found if each.name.startswith("kube_pod")]
    has_uids = all("uid" in each.labels for each in of_pods)
    pods = _gathered(of_pods, ("namespace", "pod", "uid") if has_uids else ("namespace", "pod"))
    nodes = _gathered([each for each in found if each.name.startswith("kube_node")], ("node",))
    if paths and not found:
        raise InputError(f"{paths[0]}: there is no series of kube-state-metrics here; docs/import.md has the query")
    if pods and not any(_CREATED in pod.values for pod in pods):
        raise InputError(f"{paths[0]}: no series is {_CREATED}, which gives the submit times; add it to the query")
    if pods and not any(pod.amounts for pod in pods):
        notes.warnings.append("no series is kube_pod_container_resource_requests, so the pods ask for nothing")
        notes.add_caveat(Caveat("no-requests", "the requests of the pods", notes.warnings[-1]))
    has_starts = any(name in pod.values for pod in pods for name in _STARTS)
    if pods and not has_starts:
        notes.warnings.append("no series is kube_pod_start_time, so a pod runs from its creation, including its wait")
    if unborn := sum(_CREATED not in pod.values for pod in pods):
        notes.add(Notes(skipped={"no-submit-time": unborn}))
    if cut := sum(pod.is_range and _end_of(pod) is None and _start_of(pod) is not None for pod in pods):
        notes.warnings.append(f"{units.counted(cut, 'pod')} without a recorded end ran until the last sample")
    last = max((node.last_seen for node in nodes if node.amounts), default=0)
    there = [node for node in nodes if node.amounts and (node.last_seen == last or not node.is_range)]
    objects = [(node, _node(node)) for node in there]
    objects += [(pod, _pod(pod, has_starts)) for pod in pods if _CREATED in pod.values]
    places = [Place(body, f"{each.first.file}: {body['kind']} {body['metadata']['name']}") for each, body in objects]
    return places, notes


def _gathered(found: Sequence[_Series], keys: Sequence[str]) -> list[_Subject]:
    subjects: dict[tuple[str | None, ...], _Subject] = {}
    for series in found:
        key = tuple(map(series.labels.get, keys))
        (subjects.get(key) or subjects.setdefault(key, _Subject(series))).add(series)
    return list(subjects.values())


def _series_in(path: Path, how: Reading, notes: Notes) -> Iterator[_Series]:
    others, problems = Counter[str](), []
    for answer in read_json(path):
        if isinstance(answer.value, dict) and answer.value.get("status") == "error":
            raise answer.error(
                f"Prometheus refused the query: {quoted(answer.value.get('error'))}; correct it, and retry"
            )
        for key in ("data", "result"):
            answer = answer.at(key) if isinstance(answer.value, dict) and key in answer.value else answer
        for place in [answer] if isinstance(answer.value, dict) else items_of(answer):
            try:
                series = _series(place, path)
            except InputError as error:
                if not how.skip_bad_rows:
                    raise
                problems.append(str(error))
                continue
            if _is_read(series.name):
                yield series
            else:
                others[series.name] += 1
    notes.warnings += [f"not modelled, and passed over: the metric {quoted(name)}" for name in others]
    notes.add(BadRows(unread=len(problems), example=problems[0]).notes if problems else Notes())


def _is_read(name: str) -> bool:
    return name in _PLAIN or _AMOUNTS.fullmatch(name) is not None


def _series(place: Place, path: Path) -> _Series:
    is_range = "values" in parsed(place, fields.mapping)
    own = parsed(place.at("metric"), labels)
    # Where Prometheus put its target's labels on a series, the pod's own have stepped aside.
    own |= {key.removeprefix("exported_"): value for key, value in own.items() if key.startswith("exported_")}
    # Most functions drop a series' name, and then the file's has to tell it.
    name = own.get("__name__") or next(iter(re.findall(r"kube_[a-z_]*[a-z]", path.name)), None)
    if name is None:
        raise place.at("metric").error("this has no __name__; keep it in the query, or name the file after the metric")
    samples = parsed(place.at("values"), listing) if is_range else []
    sample = place.at("values", len(samples) - 1) if samples else place.at("value")
    time, value = parsed(sample, lambda written: _sample(written, name))
    subject = "pod" if name.startswith("kube_pod") else "node"
    if _is_read(name) and not own.get(subject):
        raise place.at("metric").error(f"this has no label {quoted(subject)}; keep it in the query")
    return _Series(name=name, labels=own, value=value, time=time, is_range=is_range, file=str(path))


def _sample(written: Any, name: str) -> tuple[float, str]:
    if len(listing(written)) != 2:
        raise ValueError("a sample is a time and a value; save the answer as it comes")
    time, value = map(fields.text, written)
    if _is_read(name):
        units.parse_between(value, 0, _LAST_SECOND if name in (_CREATED, *_STARTS, *_ENDS) else 1e30)
    return units.parse_between(time, 0, _LAST_SECOND), value


def _stamp(seconds: float | None) -> str | None:
    return units.iso_time(round(seconds * units.SECOND)) + "Z" if seconds else None


def _start_of(pod: _Subject) -> float | None:
    return next(filter(None, map(pod.values.get, _STARTS)), None)


def _end_of(pod: _Subject) -> float | None:
    return next(filter(None, map(pod.values.get, _ENDS)), None)


def _node(node: _Subject) -> dict[str, Any]:
    status = {kind: amounts for container in node.amounts.values() for kind, amounts in container.items()}
    metadata = {"name": node.facts["node"], "labels": node.tags}
    spec = {"unschedulable": bool(node.values.get(_CORDONED))}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}


def _pod(pod: _Subject, has_starts: bool) -> dict[str, Any]:
    facts, namespace = pod.facts, pod.facts.get("namespace", "default")
    start = _start_of(pod) if has_starts else pod.values[_CREATED]
    is_over = pod.is_range or facts.get("phase") in ("Succeeded", "Failed")
    end = _end_of(pod) or (pod.last_seen if is_over else None)
    state = {"terminated" if end else "running": {"startedAt": _stamp(start), "finishedAt": _stamp(end)}}
    kind, name = (facts.get(f"owner_{key}") or facts.get(f"created_by_{key}") for key in ("kind", "name"))
    has_queue = any(tag.endswith("/queue-name") for tag in pod.tags)
    tags = pod.tags | ({} if has_queue else {VOLCANO_QUEUE: namespace})
    metadata = {
        "name": facts["pod"],
        "namespace": namespace,
        "uid": pod.first.labels.get("uid"),
        "creationTimestamp": _stamp(pod.values[_CREATED]),
        "labels": {key: value for key, value in tags.items() if not key.startswith("scheduling.")},
        "annotations": {key: value for key, value in tags.items() if key.startswith("scheduling.")},
        "ownerReferences": [{"kind": kind, "name": name}] if name and kind not in (None, "<none>") else [],
    }
    containers = {
        is_init: [{"resources": each} for (own, _), each in pod.amounts.items() if own == is_init]
        for is_init in (False, True)
    }
    spec = {
        "nodeName": facts.get("node") if start else None,
        "priorityClassName": facts.get("priority_class"),
        "containers": containers[False] or [{}],
        "initContainers": containers[True],
    }
    status = {
        "phase": "Succeeded" if end else "Running" if start else "Pending",
        "containerStatuses": [{"state": state}],
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}
