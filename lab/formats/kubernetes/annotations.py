"""The annotations `lab/…`, which say what manifests cannot: when things happen, and what Kubernetes would refuse."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from lab.formats import fields
from lab.formats.documents import Key, Place, parse_json
from lab.formats.entries import JobEntry, NodeEntry, cells
from lab.formats.kubernetes.inventory import Job, Node
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.kubernetes.manifests import Manifest, manifests_in
from lab.formats.kubernetes.sections import Omission, boolean, choice, duration, listing, parsed, pod_count, whole
from lab.formats.raw_trace import Row
from lab.model import limits, units
from lab.model.errors import quoted, suggestion
from lab.model.fields import JOB_FIELDS, NODE_FIELDS, Field, Kind, Source, written_in
from lab.model.trace import ACTIVATIONS

Value = TypeVar("Value")

STEP = "lab/step"
"""A label, by which `kubectl apply` picks the objects of one step."""
FAKE = "kwok.x-k8s.io/node"
"""The key of the label and the taint that keep exported pods on fake nodes, and other pods off them."""
READY = "lab/ready"
"""An annotation by which a Stage of KWOK's keeps a Node from becoming ready. The lab reads the Node's status."""
IGNORED = "lab/ignored"
"""An annotation of an object that a cluster needs, and that is no part of the scenario."""

OF_JOBS = sorted(written_in(Source.ANNOTATION, JOB_FIELDS), key=lambda each: each.kind != Kind.DURATION)
OF_NODES = written_in(Source.ANNOTATION, NODE_FIELDS)
"""The fields that an annotation of the same name gives."""
_KNOWN_OF_JOBS = ("at", "deleted-at", *(each.name.replace("_", "-") for each in OF_JOBS), "placed", "tasks", "changes")
_KNOWN = {
    "Node": ("at", "deleted-at", "gpu-model", "ready", *(each.name.replace("_", "-") for each in OF_NODES)),
    "Queue": ("at", "weight"),
    "ConfigMap": ("policy",),
}
_PARSERS: dict[Kind, Callable[[Any], Any]] = {Kind.NAME: fields.name, Kind.BOOLEAN: boolean, Kind.DURATION: duration}
_step = whole(0, 2**31 - 1)


@dataclass
class Timeline:
    start: list[Place] = field(default_factory=list)
    """With all the jobs, whenever they come."""
    changes: list[tuple[Row, Place]] = field(default_factory=list)
    """In order. A row with nothing but `at` applies the object at that place."""
    omissions: list[Omission] = field(default_factory=list)
    is_exported: bool = False


def timeline(places: Sequence[Place]) -> Timeline:
    """Edits the documents as `lab/reads` says."""
    manifests = list(manifests_in(places))
    if not any(map(_own_keys, manifests)):
        return Timeline(list(places))
    manifests = [each for each in manifests if not (IGNORED in _own_keys(each) and _read(each, "ignored", boolean))]
    start, changes = [], list[tuple[int, int, Row, Place]]()
    omissions = [each for manifest in manifests for each in _unknown(manifest)]
    for manifest in manifests:
        place = manifest.body.place
        place.value.update(apiVersion=manifest.version, kind=manifest.kind)  # an item of a typed list has neither
        if not _own_keys(manifest):
            start.append(place)
            continue
        step = _restore(manifest)
        at = None if manifest.kind in JOB_KINDS else _read(manifest, "at", _time)
        if at is None:
            start.append(place)
        else:
            changes.append((at, step, {}, place))
        deletions = _annotation(manifest, "deleted-at")
        for step, at in _deletions(deletions) if manifest.kind in ("Node", *JOB_KINDS) else ():
            row = {"remove_node" if manifest.kind == "Node" else "cancel": manifest.name}
            changes.append((at, step, row, deletions))
        changes += _job_changes(manifest) if manifest.kind in JOB_KINDS else ()
    changes.sort(key=lambda each: each[:2])
    return Timeline(start, [(row | {"at": at}, place) for at, _, row, place in changes], omissions, is_exported=True)


class _JobChange(fields.Entry):
    step: Any = None
    at: Any = None
    kind: Any = None
    pods: Any = None
    task: fields.Name | None = None


def _job_changes(manifest: Manifest) -> Iterator[tuple[int, int, Row, Place]]:
    """The time, step, row and place of each change that is neither the job's submission nor its deletion."""
    if (listed := _json(manifest, "changes")) is None:
        return
    for index in range(len(parsed(listed, listing))):
        place = listed.at(index)
        entry = fields.read_entry(_JobChange, place)
        kind = parsed(place.at("kind"), choice("complete", *ACTIVATIONS))
        pods = None if entry.pods is None else parsed(place.at("pods"), whole(1, limits.REPLICAS))
        row = {kind: manifest.name, "pods": pods, "task": entry.task}
        yield parsed(place.at("at"), _time), parsed(place.at("step"), _step), row, place


def annotated_cells(job: Job, is_applied: bool) -> tuple[Row, list[Row]]:
    """What the annotations say of a job, and of each of its tasks that has pods."""
    manifest, tasks = job.manifest, [task for task in job.tasks if task.replicas]
    if not _own_keys(manifest):
        return {}, [{} for _ in tasks]
    submit = None if is_applied else _read(manifest, "at", _time)
    row = _annotated(manifest, OF_JOBS)
    if "duration" in row:
        row |= {"evicted_time": None, "unseen_time": None}
    if submit is not None:
        # What the cluster recorded is on its own clock.
        row |= {"submit": submit, "recorded_start": None, "recorded_end": None, "recorded_runs": None}
    if placed := _json(manifest, "placed"):
        row |= cells(fields.read_entry(JobEntry, replace(placed, value={"placed": placed.value})))
    listed = _json(manifest, "tasks")
    if listed and len(parsed(listed, listing)) != len(tasks):
        raise listed.error(f"this lists {len(listed.value)} tasks, and the job has {len(tasks)}; make them alike")
    of_tasks = [_task_cells(listed.at(index)) if listed else {} for index in range(len(tasks))]
    return row | ({"min_replicas": None} if any("task_min_replicas" in each for each in of_tasks) else {}), of_tasks


def annotated_node(node: Node) -> NodeEntry:
    """The node's entry, with the fields that its annotations give."""
    given = _annotated(node.manifest, OF_NODES)
    return node.entry.model_copy(update=given) if given else node.entry


def _annotated(manifest: Manifest, declared: Sequence[Field]) -> Row:
    row = {}
    for each in declared:
        parse = whole(*each.bounds) if each.kind == Kind.WHOLE else _PARSERS[each.kind]
        if (cell := _read(manifest, each.name.replace("_", "-"), parse)) is not None:
            row[each.name] = cell
    return row


class _TaskEntry(fields.Entry):
    name: fields.Text | None = None
    min_replicas: Any = None
    gpu_models: fields.Models = None


def _task_cells(place: Place) -> Row:
    entry = fields.read_entry(_TaskEntry, place)
    row: Row = {"gpu_models": entry.gpu_models} | ({} if entry.name is None else {"task": entry.name or None})
    if entry.min_replicas is not None:
        row["task_min_replicas"] = parsed(place.at("min_replicas"), pod_count)
    return row


def _own_keys(manifest: Manifest) -> list[str]:
    """The object's `lab/` keys. This validates nothing, since the object may be of an unknown kind."""
    metadata = manifest.body.written.get("metadata")
    if not isinstance(metadata, dict) or metadata.get("ownerReferences"):  # a controller copies them from the owner
        return []
    labels, annotations = metadata.get("labels"), metadata.get("annotations")
    keys = [key for key in annotations if key.startswith("lab/")] if isinstance(annotations, dict) else []
    return keys + [STEP] * (isinstance(labels, dict) and STEP in labels)


def _annotation(manifest: Manifest, name: str) -> Place:
    return manifest.body.place.at("metadata", "annotations", f"lab/{name}")


def _read(manifest: Manifest, name: str, parse: Callable[[Any], Value]) -> Value | None:
    place = _annotation(manifest, name)
    return None if place.value is None else parsed(place, parse)


def _json(manifest: Manifest, name: str) -> Place | None:
    place = _annotation(manifest, name)
    return None if place.value is None else _decoded(place)


def _decoded(place: Place) -> Place:
    return replace(place, value=parse_json(parsed(place, fields.text), str(place)).value)


def _time(written: Any) -> int:
    return units.parse_time(fields.text(written))


def _deletions(place: Place) -> list[tuple[int, int]]:
    """Reads when an object is deleted: one time, or a time for each step."""
    if place.value is None:
        return []
    if not parsed(place, fields.text).lstrip().startswith("{"):
        return [(0, parsed(place, _time))]
    return list(parsed(_decoded(place), fields.by_key(lambda step, at: (_step(step), _time(at)))).values())


def _unknown(manifest: Manifest) -> Iterator[Omission]:
    names = _KNOWN_OF_JOBS if manifest.kind in JOB_KINDS else _KNOWN.get(manifest.kind, ("at",))
    known = [f"lab/{name}" for name in (*names, "reads", "ignored")]
    for key in (key for key in _own_keys(manifest) if key not in (*known, STEP)):
        yield Omission(f"annotation {quoted(key)} of a {manifest.kind}", f"; {suggestion(key, known)}")


def _restore(manifest: Manifest) -> int:
    """Undoes the changes that `lab export` made for a real cluster, and returns the object's step."""
    place = manifest.body.place
    label = place.at("metadata", "labels", STEP)
    if label.value is not None:
        _without_kwok(place.value)
        del place.value["metadata"]["labels"][STEP]
    if reads := _json(manifest, "reads"):
        for pointer, value in parsed(reads, fields.mapping).items():
            _replace(place, pointer, value, reads)
    return 0 if label.value is None else parsed(label, _step)


def _without_kwok(value: Any) -> None:
    if isinstance(value, dict):
        value.pop(FAKE, None)
    elif isinstance(value, list):
        value[:] = [each for each in value if not (isinstance(each, dict) and each.get("key") == FAKE)]
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _without_kwok(part)


def _replace(body: Place, pointer: str, value: Any, written_at: Place) -> None:
    """Replaces the value at a JSON pointer, which must exist. Null removes it."""
    owner: Any = None
    key: Key = ""
    found = body.value
    for part in pointer.removeprefix("/").split("/"):
        owner, key = found, part.replace("~1", "/").replace("~0", "~")
        if isinstance(owner, list) and part in map(str, range(len(owner))):
            key = int(part)
        elif not isinstance(owner, dict) or key not in owner:
            raise written_at.error(f"the object has nothing at {quoted(pointer)}; remove that entry")
        found = owner[key]
    if value is None:
        del owner[key]
    else:
        owner[key] = value
