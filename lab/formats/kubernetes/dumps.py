"""Repeated dumps of one cluster. An object is known by its UID, and counts as it was last seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lab.formats.documents import Place
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.kubernetes.manifests import Manifest, manifests_in
from lab.formats.kubernetes.sections import timestamp

HISTORY, SNAPSHOT = "kubernetes-history", "kubernetes-snapshot"
"""The names by which `--from` says what a dump is to become."""


@dataclass
class Merged:
    manifests: list[Manifest] = field(default_factory=list)
    gone: dict[int, int] = field(default_factory=dict)
    """By the `id` of a job's manifest: the time of the first dump that lacks it."""
    gone_nodes: int = 0
    is_repeated: bool = False


@dataclass
class _Dump:
    """One document, which is a list if `kubectl get` wrote it."""

    manifests: list[Manifest]

    @cached_property
    def uids(self) -> set[str | None]:
        return {each.uid for each in self.manifests} - {None}

    @cached_property
    def holds(self) -> set[tuple[str | None, ...]]:
        kinds = {_scope(each) for each in self.manifests}
        return kinds | {kind[:2] for kind in kinds}

    @cached_property
    def time(self) -> str:
        """The latest change that the dump records. This stands in for when it was taken, which no dump says."""
        return max(map(_last_change, self.manifests), default="")

    @cached_property
    def first_job(self) -> str:
        born = (_field(each, "creationTimestamp") for each in self.manifests if each.kind in JOB_KINDS)
        return min(filter(None, born), default="")

    def would_list(self, scope: tuple[str | None, ...], before: "_Dump") -> bool:
        """Whether this dump repeats the query of `before`: it shares objects with it, or has only later jobs."""
        if scope[:2] not in self.holds or self.time <= before.time:
            return False
        is_later = scope[1] in JOB_KINDS and scope in self.holds and self.first_job > before.time
        return is_later or not self.uids.isdisjoint(before.uids)


def merged(places: Sequence[Place]) -> Merged:
    dumps = [_Dump(list(manifests_in([place]))) for place in places]
    latest: dict[object, tuple[Manifest, _Dump]] = {}
    for dump in dumps:
        for manifest in dump.manifests:
            key = (manifest.kind, manifest.uid) if manifest.uid else id(manifest)
            if key not in latest or _age(manifest, dump) >= _age(*latest[key]):
                latest[key] = manifest, dump
    found = Merged(is_repeated=len(latest) < sum(len(dump.manifests) for dump in dumps))
    lists = [dump for dump, place in zip(dumps, places, strict=True) if _is_list(place.value)]
    lists = sorted(lists, key=lambda dump: dump.time) if len(lists) > 1 else []
    ends: dict[tuple[object, ...], int | None] = {}
    for manifest, dump in latest.values():
        end = None
        if lists and manifest.uid and manifest.kind in (*JOB_KINDS, "Node"):
            if (case := (id(dump), *_scope(manifest))) not in ends:
                ends[case] = _first_without(_scope(manifest), dump, lists)
            end = ends[case]
        if end and manifest.kind == "Node":
            found.gone_nodes += 1
            continue
        found.manifests.append(manifest)
        if end:
            found.gone[id(manifest)] = end
    found.manifests = _one_of_each_name(found.manifests)
    return found


def _is_list(value: Any) -> bool:
    return isinstance(value, list) or "items" in value


def _first_without(scope: tuple[str | None, ...], last_seen: _Dump, lists: Sequence[_Dump]) -> int | None:
    for dump in (dump for dump in lists if dump.would_list(scope, last_seen)):
        try:
            return timestamp(dump.time)
        except ValueError:
            return None
    return None


def _scope(manifest: Manifest) -> tuple[str | None, ...]:
    return manifest.group, manifest.kind, _field(manifest, "namespace") or "default"


def _field(manifest: Manifest, key: str) -> str:
    """Reads a metadata field without validating it, since a later dump may replace the object."""
    metadata = manifest.body.written.get("metadata")
    value = metadata.get(key) if isinstance(metadata, dict) else None
    return value if isinstance(value, str) else ""


def _age(manifest: Manifest, dump: _Dump) -> tuple[object, ...]:
    """A sort key that puts later states of an object last. Timestamps in UTC sort as text."""
    return _field(manifest, "resourceVersion").zfill(20), _last_change(manifest), dump.time


def _last_change(manifest: Manifest) -> str:
    return max(_field(manifest, "creationTimestamp"), *_times_in(manifest.body.written.get("status")), "")


def _times_in(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _times_in(each)
    elif isinstance(value, dict):
        for key, each in value.items():
            if not isinstance(each, str):
                yield from _times_in(each)
            elif key.endswith(("Time", "edAt")) and key != "requeueAt":
                yield each


def _one_of_each_name(manifests: list[Manifest]) -> list[Manifest]:
    """Resolves reused names. A later job becomes NAME#2; any other later object replaces the earlier one."""
    namesakes: dict[tuple[object, ...], list[Manifest]] = {}
    for manifest in manifests:
        if manifest.uid and (name := _field(manifest, "name")):
            namesakes.setdefault((*_scope(manifest), name), []).append(manifest)
    replaced, renamed = set[int](), {}
    for same in (same for same in namesakes.values() if len(same) > 1):
        same.sort(key=lambda each: _field(each, "creationTimestamp"))
        if same[0].kind not in JOB_KINDS:
            replaced.update(map(id, same[:-1]))
            continue
        for turn, each in enumerate(same[1:], 2):
            each.body.written["metadata"]["name"] = renamed[each.uid] = f"{_field(each, 'name')}#{turn}"
    for reference in _references(manifests if renamed else ()):
        reference["name"] = renamed.get(str(reference.get("uid")), reference.get("name"))
    return [each for each in manifests if id(each) not in replaced]


def _references(manifests: Iterable[Manifest]) -> Iterator[dict[str, Any]]:
    for manifest in manifests:
        listed = manifest.body.place.at("metadata", "ownerReferences").value
        yield from (each for each in (listed if isinstance(listed, list) else ()) if isinstance(each, dict))
