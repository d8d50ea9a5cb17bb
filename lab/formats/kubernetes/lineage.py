"""Which object is which, and whose, by UID. Afterwards a name stands for one object, and each knows its topmost job.

Nothing here validates an object, since it may be of a kind that the lab does not read.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lab.formats.kubernetes.inventory import is_job_kind
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.owners import OWNER_LABELS, WORKLOAD_ANNOTATION
from lab.formats.kubernetes.services import SERVICE_KINDS

_JOBSET_NAME, _JOBSET_UID = "jobset.sigs.k8s.io/jobset-name", "jobset.sigs.k8s.io/jobset-uid"
_NAMING_TAGS = {
    **OWNER_LABELS,
    WORKLOAD_ANNOTATION: "Workload",
    "kueue.x-k8s.io/pod-group-name": "Workload",
    "scheduling.k8s.io/group-name": "PodGroup",
}
"""The tags by which a pod names an object of some kind, without its UID."""
_SHOWN_BY_PODS = (*SERVICE_KINDS, "Pod")

_Name = tuple[str, str, str]
"""Namespace, kind and name."""


@dataclass(slots=True)
class _Namesake:
    created: str
    """If it is known only as an owner, this is when its first child was."""
    manifest: Manifest | None = None
    name: str = ""


def of_metadata(manifest: Manifest, key: str) -> str:
    return _text(_metadata(manifest), key)


def one_of_each_name(manifests: list[Manifest]) -> list[Manifest]:
    """Resolves reused names. A later job becomes NAME#2; any other later object replaces the earlier one."""
    reused = {name: same for name, same in _namesakes(manifests).items() if len(same) > 1}
    replaced = set[int]()
    renamed: dict[_Name, dict[str, _Namesake]] = {}
    for name, same in reused.items():
        if not _is_job(name[1]):
            replaced.update(_outdated(list(same.values())))
        else:
            renamed[name] = dict(sorted(same.items(), key=lambda each: each[1].created))
            for turn, each in enumerate(renamed[name].values(), 1):
                each.name = name[2] if turn == 1 else f"{name[2]}#{turn}"
    if renamed:
        _rename(manifests, renamed)
    return [each for each in manifests if id(each) not in replaced]


def _outdated(same: Sequence[_Namesake]) -> Iterator[int]:
    """All but the latest of each API group, by `id`."""
    listed = [each.manifest for each in sorted(same, key=lambda each: each.created) if each.manifest]
    latest = {each.group: each for each in listed}
    return (id(each) for each in listed if latest[each.group] is not each)


def _is_job(kind: str) -> bool:
    return kind in JOB_KINDS or is_job_kind(kind)


def _namesakes(manifests: Sequence[Manifest]) -> dict[_Name, dict[str, _Namesake]]:
    """By name and UID, the objects and the owners that they name."""
    found: dict[_Name, dict[str, _Namesake]] = {}
    for manifest in manifests:
        namespace, created = _namespace(manifest), of_metadata(manifest, "creationTimestamp")
        if manifest.uid and (name := of_metadata(manifest, "name")):
            found.setdefault((namespace, manifest.kind, name), {})[manifest.uid] = _Namesake(created, manifest)
        for kind, name, uid in _owners(manifest):
            if uid and _is_job(kind):
                owner = found.setdefault((namespace, kind, name), {}).setdefault(uid, _Namesake(created))
                owner.created = owner.created if owner.manifest else min(owner.created, created)
    return found


def _rename(manifests: Sequence[Manifest], renamed: dict[_Name, dict[str, _Namesake]]) -> None:
    groups = {uid: each.uid for each in manifests if each.kind == "Workload" for _, _, uid in _owners(each) if uid}
    for manifest in manifests:
        namespace, metadata = _namespace(manifest), _metadata(manifest)
        if manifest.uid and (same := renamed.get((namespace, manifest.kind, _text(metadata, "name")))):
            metadata["name"] = same[manifest.uid].name
        uids = [*(uid for _, _, uid in _owners(manifest)), groups.get(manifest.uid or "")]
        for holder, key, kind in _mentions(manifest):
            if same := renamed.get((namespace, kind, _text(holder, key))):
                meant = next((same[uid] for uid in (_text(holder, "uid"), *uids) if uid and uid in same), None)
                holder[key] = (meant or _at_the_time(list(same.values()), _text(metadata, "creationTimestamp"))).name


def _at_the_time(same: Sequence[_Namesake], time: str) -> _Namesake:
    return next((each for each in reversed(same) if each.created <= time), same[0])


def _mentions(manifest: Manifest) -> Iterator[tuple[dict[str, Any], str, str]]:
    """Each mapping and key that name another object, with that object's kind."""
    yield from ((each, "name", _text(each, "kind")) for each in _references(manifest))
    template = _mapping(_mapping(manifest.body.written, "spec"), "template")
    for metadata in (_metadata(manifest), _mapping(template, "metadata")):
        for tags in (_mapping(metadata, "labels"), _mapping(metadata, "annotations")):
            yield from ((tags, key, kind) for key, kind in _NAMING_TAGS.items() if key in tags)


def link(manifests: Sequence[Manifest]) -> None:
    """Sets `belongs_to`, through any depth of owners, and of whatever kinds."""
    by_uid = {each.uid: each for each in manifests if each.uid}
    queued = {
        uid
        for each in manifests
        if each.kind == "Workload"
        for kind, _, uid in _owners(each)
        if uid and kind not in _SHOWN_BY_PODS
    }
    parts = {part: each for each in manifests if (part := _part_of(each))}
    for manifest in (each for each in manifests if each.kind in JOB_KINDS and each.uid not in queued):
        seen = set[int]()
        at: Manifest | None = manifest
        while at and id(at) not in seen and (owner := next(_owners(at), None)):
            seen.add(id(at))
            kind, name, uid = owner
            if uid not in by_uid and (whole := parts.get((_namespace(at), kind, name))):
                kind, name, uid = whole.kind, of_metadata(whole, "name"), whole.uid or ""
            if uid in queued or is_job_kind(kind):
                manifest.belongs_to = kind, name
            # What a pod creates is not among its job's tasks. A job with a Workload is queued by itself.
            at = None if kind == "Pod" or uid in queued else by_uid.get(uid)


def _part_of(job: Manifest) -> _Name | None:
    """What a job runs as, which a dump may lack. A RayJob deletes its RayCluster when it ends."""
    if job.kind == "RayJob":
        return _namespace(job), "RayCluster", _text(_mapping(job.body.written, "status"), "rayClusterName")
    return (_namespace(job), "JobSet", of_metadata(job, "name")) if job.kind == "TrainJob" else None


def _owners(manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    """The kind, name and UID of each, the controller first."""
    for each in sorted(_references(manifest), key=lambda each: each.get("controller") is not True):
        yield _text(each, "kind"), _text(each, "name"), _text(each, "uid")
    labels = _mapping(_metadata(manifest), "labels")
    if manifest.kind == "Pod" and _JOBSET_UID in labels:
        yield "JobSet", _text(labels, _JOBSET_NAME), _text(labels, _JOBSET_UID)


def _references(manifest: Manifest) -> list[dict[str, Any]]:
    listed = _metadata(manifest).get("ownerReferences")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _namespace(manifest: Manifest) -> str:
    return of_metadata(manifest, "namespace") or "default"


def _metadata(manifest: Manifest) -> dict[str, Any]:
    return _mapping(manifest.body.written, "metadata")


def _mapping(owner: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := owner.get(key), dict) else {}


def _text(owner: dict[str, Any], key: str) -> str:
    return value if isinstance(value := owner.get(key), str) else ""
