"""Which values of the files differ from the base's. Objects are matched by kind and name, wherever they stand."""

import contextlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lab.formats.column_maps import AS_IT_IS
from lab.formats.compared_values import ORDER, Keys, Value, Values, children, hidden, named, present, shown
from lab.formats.detection import DOCUMENTS, TABLES, format_of
from lab.formats.documents import Key, Place, parse_json, read_documents
from lab.formats.files import digest
from lab.formats.folders import documents_of, kind_of_table
from lab.formats.kubernetes.controllers import conf_key, controller_in
from lab.formats.kubernetes.core import MODEL_LABELS
from lab.formats.kubernetes.inventory import Inventory
from lab.formats.kubernetes.kinds import JOB_KINDS, STANDING_KINDS, reader_of
from lab.formats.kubernetes.manifests import Manifest, is_manifest, items_of, manifests_in
from lab.formats.kubernetes.namespaces import QUEUE_ANNOTATION
from lab.formats.kubernetes.other_kinds import fields_of
from lab.formats.kubernetes.sections import Omission, Section
from lab.formats.python_policies import is_python
from lab.formats.rendering import KUSTOMIZATIONS
from lab.formats.sniff import FileHead
from lab.formats.trace_folders import read_cluster_tables
from lab.formats.written import quantity
from lab.model import kube_scheduler
from lab.model.errors import InputError, quoted
from lab.model.result import Edit
from lab.model.units import short_name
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
    elif not (
        manifest.uid and manifest.kind in JOB_KINDS and manifest.kind not in STANDING_KINDS
    ):  # live jobs differ from dump to dump
        for each in fields_of(manifest):
            path = each.place.keys[len(body.keys) :]
            value = hidden(each.place, f"manifest {quoted(manifest.kind)}", each.read_by)
            yield (*keys, *map(str, path)), replace(value, only_if_removed=each.only_if_removed)
    if controller := controller_in(manifest):
        yield (*keys, IMAGE), Value(controller.image, controller.image.value, is_shown=bool(controller.version))


def _name_of(manifest: Manifest) -> str:
    if manifest.kind == kube_scheduler.KIND:
        return str(manifest.body.place.at("profiles", 0, "schedulerName").value or kube_scheduler.DEFAULT_PROFILE)
    name, namespace = (manifest.body.place.at("metadata", key).value for key in ("name", "namespace"))
    is_unique = manifest.kind not in ("LocalQueue", "LimitRange", "ResourceQuota") and (
        (reader_of(manifest) and manifest.kind not in STANDING_KINDS) or not namespace
    )
    name = name if isinstance(name, str) else ""
    return name if is_unique else f"{namespace or 'default'}/{name}"


def _of_metadata(body: Place, keys: Keys) -> Values:
    """Any label of a node or a namespace may be selected, but it is free text too."""
    if keys[0] in ("Node", "Namespace"):
        for inner, own in children(body.at("metadata", "labels"), (*keys, "metadata", "labels")):
            yield from shown(inner, own) if own[-1] in MODEL_LABELS else [(own, hidden(inner))]
    for inner, own in children(body.at("metadata", "annotations"), (*keys, "metadata", "annotations")):
        if (keys[0], own[-1]) == ("Namespace", QUEUE_ANNOTATION):
            yield from shown(inner, own)
        elif own[-1].startswith("lab/"):
            yield own, hidden(inner)


def _read(place: Place, path: _Path, keys: Keys, record: _Record) -> Values:
    for inner, own in children(place, keys):
        at = (*path, inner.keys[-1])
        if at in record.passed_over or at in _NO_SETTINGS:
            continue
        if at in record.sections or (*at, 0) in record.sections:
            yield from named(inner, own)
            yield from _read(inner, at, own, record)
        elif any(section.has_read(at[-1]) for section in record.sections.get(path, ())):
            yield from shown(inner, own)


NODES, QUEUES, POLICY = "nodes", "queues", "policy"
_PARTS = {"Node": NODES, "Queue": QUEUES, "ClusterQueue": QUEUES, "Cohort": QUEUES}
_NOT_CELLS = ("trace", "origin", "name", "is_manifest")


@dataclass(frozen=True)
class Difference:
    keys: Keys
    before: Value | None
    after: Value | None
    is_outermost: bool
    """It is not within something that is new, or removed."""
    edit: Edit


class Lines:
    """Every value of some files, by the keys that lead to it."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.values: dict[Keys, Value] = {}
        self.files: dict[Keys, Path] = {}
        for path in dict.fromkeys(files):
            own = dict(_of_file(path))
            self.values |= own
            self.files |= dict.fromkeys(own, path)

    def fill_in(self, other: "Lines", but: Collection[str]) -> None:
        """Adds what it lacks of the other's objects. `but` has parts, and objects as `KIND/NAME`."""
        own = {keys[:2] for keys in self.values}
        for keys, value in other.values.items():
            if not (keys[:2] in own or part_of(keys) in but or "/".join(keys[:2]) in but):
                self.values[keys], self.files[keys] = value, other.files[keys]

    @property
    def parts(self) -> set[str]:
        return set(map(part_of, self.values))

    def of_queue(self, name: str) -> tuple[str, int] | None:
        """Where it is declared."""
        return next((self._position(keys) for keys in self.values if _queue_of(keys) == name), None)

    def since(self, base: "Lines", is_new: Collection[Keys]) -> list[Difference]:
        """Of what the base lacks, only what `is_new` has changed. The rest is on both sides."""
        now, then = self.values, base.values
        found = []
        for keys in dict.fromkeys([*now, *then]):
            new, old = now.get(keys), then.get(keys)
            if (old is None and keys not in is_new) or _is_same(keys, old, new):
                continue
            outer = [keys[:length] for length in range(len(keys) - 1, 0, -1)]
            here = next((each for each in (keys, *outer) if each in now), None)
            file, line = self._position(here) if here else self._in_place_of(base.files[keys])
            before, after = (each.shown if each else None for each in (old, new))
            edit = Edit(file, line, ".".join(keys), _queue_of(keys), before, after)
            found.append(Difference(keys, old, new, all((each in now) == (each in then) for each in outer), edit))
        return found

    def _position(self, keys: Keys) -> tuple[str, int]:
        file = self.files[keys]
        place = _source_of(file, keys, self.values[keys]) if file.name in KUSTOMIZATIONS else self.values[keys].place
        return place.file if file.name in KUSTOMIZATIONS else str(file), place.line or 1

    def _in_place_of(self, old: Path) -> tuple[str, int]:
        """For something that is removed: the file that has the old one's name, or else the last."""
        files = list(dict.fromkeys(self.files.values())) or [old]
        return str(next((each for each in files if each.name == old.name), files[-1])), 1


def part_of(keys: Keys) -> str:
    return _PARTS.get(keys[0], keys[0])


def _queue_of(keys: Keys) -> str | None:
    return keys[1] if len(keys) > 1 and part_of(keys) == QUEUES else None


def _is_same(keys: Keys, old: Value | None, new: Value | None) -> bool:
    """An order changes only among the entries that both sides have."""
    if keys[-1] == ORDER and keys[-2] in ("flavors", "plugins"):
        before, after = (each.text.split(", ") if each else [] for each in (old, new))
        return [each for each in before if each in after] == [each for each in after if each in before]
    return bool(old and new and old.text == new.text)


def _of_file(path: Path) -> Values:
    if is_python(path):
        yield (POLICY, "code"), hidden(Place(digest([path]), str(path)))
        return
    format = DOCUMENTS if path.name in KUSTOMIZATIONS else format_of(FileHead(path), AS_IT_IS, among_several=False)
    if format == DOCUMENTS:
        yield from (each for document in documents_of(path) for each in _of_document(document))
    elif format == TABLES:
        yield from _of_table(path)
    else:
        yield (NODES, "list"), hidden(Place(digest([path]), str(path)))


def _of_document(document: Place) -> Values:
    if is_manifest(document):
        yield from (each for manifest in manifests_in([document]) for each in of_manifest(manifest))
        return
    keys = set(document.value) if isinstance(document.value, dict) else set()
    if keys.isdisjoint((NODES, QUEUES, POLICY, "jobs", "manifests", "changes")):
        yield from of_policy(document, (POLICY,))
        return
    for part in (NODES, QUEUES):
        for own, value in shown(document.at(part), (part,)):
            yield own, hidden(value.place) if own[2:3] == ("labels",) else value
    yield from of_policy(document.at(POLICY), (POLICY,))
    yield from (each for manifest in manifests_in(items_of(document.at("manifests"))) for each in of_manifest(manifest))
    if "changes" in keys and "jobs" not in keys:  # beside jobs, they are today's on both sides
        yield ("changes",), hidden(document.at("changes"))


def _of_table(path: Path) -> Values:
    if (kind := kind_of_table(path, is_of_cluster=True)) not in (NODES, QUEUES, "objects"):
        return
    table = getattr(read_cluster_tables({kind: [path]})[0], kind)
    for row in table.frame.iter_rows(named=True):
        line = re.match(r":(\d+):", table.locate(row["origin"], "name").removeprefix(str(path)))
        place = Place(None, str(path), int(line[1]) if line else 1)
        if kind == "objects":
            yield from _of_document(parse_json(row["manifest"], place.file, place.line))
            continue
        yield (kind, row["name"]), present(place)
        for column, cell in row.items():
            if cell is not None and column not in _NOT_CELLS:
                field, _, resource = column.replace("resource:", "resources:", 1).partition(":")
                keys = (kind, row["name"], field, *([short_name(resource)] if resource else []))
                text = str(quantity(cell, resource) if resource else cell)
                yield keys, hidden(replace(place, value=text)) if field == "labels" else Value(place, text)


def _source_of(kustomization: Path, keys: Keys, value: Value) -> Place:
    """The line below the folder that has a rendered value, if there is one."""
    for path in sorted(kustomization.parent.rglob("*.y*ml")):
        with contextlib.suppress(InputError):
            for document in read_documents(path):
                for place in _at(document, keys) if _is_object(document, keys) else ():
                    if not value.is_shown or str(place.value) == value.text:
                        return place
    return Place(None, str(kustomization))


def _is_object(document: Place, keys: Keys) -> bool:
    name = document.at("metadata", "name").value
    return (document.at("kind").value, name) == (keys[0], keys[1].rpartition("/")[2])


def _at(place: Place, keys: Keys, depth: int = 2) -> Iterator[Place]:
    if depth == len(keys):
        yield place
        return
    for inner, own in children(place, ()):
        yield from _at(inner, keys, depth + 1) if own[-1] == keys[depth] else ()
