"""Which values of the files differ from the base's. Objects are matched by kind and name, wherever they stand."""

import contextlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lab.commands.change.of_manifests import of_manifest, of_policy
from lab.formats.compared_values import ORDER, Keys, Value, Values, children, hidden, present, shown
from lab.formats.detection import DOCUMENTS, TABLES, format_of
from lab.formats.documents import Place, parse_json, read_documents
from lab.formats.files import digest
from lab.formats.folders import documents_of
from lab.formats.kubernetes.manifests import is_manifest, items_of, manifests_in
from lab.formats.python_policies import is_python
from lab.formats.reading import AS_IT_IS
from lab.formats.rendering import KUSTOMIZATIONS
from lab.formats.sniff import FileHead
from lab.formats.table_kinds import kind_of_table
from lab.formats.trace_folders import read_cluster_tables
from lab.formats.written import quantity
from lab.model.errors import InputError
from lab.model.result import Edit
from lab.model.units import short_name

NODES, QUEUES, POLICY = "nodes", "queues", "policy"
_PARTS = {
    "Node": NODES,
    **dict.fromkeys(("Queue", "ClusterQueue", "Cohort"), QUEUES),
}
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
