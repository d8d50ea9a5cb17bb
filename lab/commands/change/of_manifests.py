"""The values of a policy or a manifest. A manifest's own reader says which of its fields are read."""

from dataclasses import dataclass, field, replace
from typing import Any

from lab.formats.compared_values import Keys, Value, Values, children, hidden, named, present, shown
from lab.formats.documents import Key, Place
from lab.formats.kubernetes.controllers import conf_key, controller_in
from lab.formats.kubernetes.core import MODEL_LABELS
from lab.formats.kubernetes.inventory import Inventory
from lab.formats.kubernetes.kinds import JOB_KINDS, reader_of
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.other_kinds import fields_of
from lab.formats.kubernetes.sections import Omission, Section
from lab.model.errors import quoted
from lab.schedulers.policies import PolicyEntry, native_in
from lab.schedulers.registry import all_settings

IMAGE = "image"
"""The last key of a scheduler's version."""
_NO_SETTINGS = (("kind",), ("metadata",), ("status", "conditions"))
_Path = tuple[Key, ...]


@dataclass
class _Record(list[Omission]):
    """The omissions that an object's sections share, with the sections themselves."""

    sections: dict[_Path, list["_Recorded"]] = field(default_factory=dict)
    passed_over: dict[_Path, Omission] = field(default_factory=dict)


class _Recorded(Section):
    omissions: _Record

    def __init__(self, place: Place, omissions: _Record, keys: _Path = (), value: Any = None) -> None:
        super().__init__(place, omissions, keys, value)
        omissions.sections.setdefault(keys, []).append(self)

    def note(self, omission: Omission, keys: tuple[str, ...]) -> None:
        self.omissions.passed_over[(*self._keys, *(keys or [omission.name]))] = omission

    def has_read(self, key: Key) -> bool:
        return key in self._read


def of_policy(place: Place, keys: Keys) -> Values:
    """The lab's own file, or a scheduler's bare configuration."""
    if not isinstance(place.value, dict):
        yield from shown(place, keys)
        return
    if not place.value.keys().isdisjoint(("kind", "data")):
        yield from _of_configuration(place, keys)
        return
    comparers = {key: compare for each in all_settings().values() for key, compare in each.compare.items()}
    for inner, own in children(place, keys):
        if own[-1] in PolicyEntry.model_fields and own[-1] not in ("name", "about"):
            yield from comparers.get(own[-1], shown)(inner, own)


def _of_configuration(place: Place, keys: Keys) -> Values:
    if (more := place.at("metadata", "annotations", "lab/policy")).value:
        yield (*keys, "lab/policy"), hidden(more)
    if found := native_in(place):
        _, native, configuration = found
        yield from (native.compare or of_policy)(configuration, keys)


def of_manifest(manifest: Manifest) -> Values:
    body, reader = manifest.body.place, reader_of(manifest)
    keys = (manifest.kind, _name_of(manifest))
    if manifest.kind in ("ConfigMap", "Configuration") and reader:
        # It goes by its file's name, since kustomize gives the object another with each edit.
        yield from _of_configuration(body, (manifest.kind, conf_key(body) or "kueue"))
    elif reader and manifest.kind not in JOB_KINDS:
        record = _Record()
        recorded = _Recorded(body, record)
        for key in ("apiVersion", "kind"):  # they were read to find the reader
            recorded.text(key)
        reader(replace(manifest, body=recorded), Inventory())
        yield keys, present(body)
        yield from _of_metadata(body, keys)
        yield from _read(body, (), keys, record)
        for path, omission in record.passed_over.items():
            yield (*keys, *map(str, path)), hidden(body.at(*path), omission.name)
    elif not (manifest.uid and manifest.kind in JOB_KINDS):  # live jobs differ from dump to dump
        for each in fields_of(manifest):
            path = each.place.keys[len(body.keys) :]
            value = hidden(each.place, f"manifest {quoted(manifest.kind)}", each.read_by)
            yield (*keys, *map(str, path)), replace(value, only_if_removed=each.only_if_removed)
    if controller := controller_in(manifest):
        yield (*keys, IMAGE), Value(controller.image, controller.image.value, is_shown=bool(controller.version))


def _name_of(manifest: Manifest) -> str:
    name, namespace = (manifest.body.place.at("metadata", key).value for key in ("name", "namespace"))
    is_unique = manifest.kind != "LocalQueue" and (reader_of(manifest) or not namespace)
    name = name if isinstance(name, str) else ""
    return name if is_unique else f"{namespace or 'default'}/{name}"


def _of_metadata(body: Place, keys: Keys) -> Values:
    """Any label of a node may be selected, but it is free text too."""
    for inner, own in (
        children(body.at("metadata", "labels"), (*keys, "metadata", "labels")) if keys[0] == "Node" else ()
    ):
        yield from shown(inner, own) if own[-1] in MODEL_LABELS else [(own, hidden(inner))]
    for inner, own in children(body.at("metadata", "annotations"), (*keys, "metadata", "annotations")):
        yield from [(own, hidden(inner))] if own[-1].startswith("lab/") else []


def _read(place: Place, path: _Path, keys: Keys, record: _Record) -> Values:
    for inner, own in children(place, keys):
        at = (*path, inner.keys[-1])
        if at in record.passed_over or at in _NO_SETTINGS:
            continue
        if at == ("spec", "tolerations"):  # they also let the flavor's pods onto tainted nodes
            yield own, hidden(inner, "ResourceFlavor field 'tolerations'", "taints")
        elif at in record.sections or (*at, 0) in record.sections:
            yield from named(inner, own)
            yield from _read(inner, at, own, record)
        elif any(section.has_read(at[-1]) for section in record.sections.get(path, ())):
            yield from shown(inner, own)
