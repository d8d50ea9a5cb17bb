"""Which lines of the files differ from the base's. Objects are matched by kind and name, wherever they stand."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.formats.documents import Place, read_documents
from lab.formats.files import read_text
from lab.formats.glimpse import DOCUMENT_SUFFIXES
from lab.model.result import Edit

Keys = tuple[str, ...]

_IGNORED = ("jobs", "expect", "changes", "about", "name", "source")
_BOOKKEEPING = ("status", "resourceVersion", "uid", "creationTimestamp", "generation", "managedFields", "conditions")
_CAPACITY = ("Node", "status")
_ARE_JOBS = ("Job", "JobSet", "Pod", "PodGroup", "Workload")
_LARGEST = 2**22  # bytes; a larger file is a trace, which is not read twice for this
_PRESENT = "..."


@dataclass(frozen=True)
class _Value:
    text: str
    file: str
    line: int


class Lines:
    """Every value of some files, by the keys that lead to it."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._values: dict[Keys, _Value] = {}
        for path in dict.fromkeys(files):
            if path.suffix.lower() in (*DOCUMENT_SUFFIXES, ".conf") and path.stat().st_size < _LARGEST:
                for document in read_documents(path):
                    self._values.update(_of_document(document))

    def of_queue(self, name: str) -> tuple[str, int] | None:
        """Where it is declared."""
        found = (value for keys, value in self._values.items() if _queue_of(keys) == name)
        return next(((each.file, each.line) for each in found), None)

    def since(self, base: "Lines") -> list[Edit]:
        """What the base's files have nothing of, such as the nodes, has not changed."""
        now, then = self._values, base._values
        given = {keys[0] for keys in then}
        given |= {"queues"} if "nodes" in given else set()
        edits = []
        for keys in dict.fromkeys([*now, *then]):
            new, old = now.get(keys), then.get(keys)
            is_outermost = len(keys) == 1 or (keys[:-1] in now and keys[:-1] in then)
            if keys[0] not in given or not is_outermost or (new and old and new.text == old.text):
                continue
            nearest = (now[keys[:length]] for length in range(len(keys), 0, -1) if keys[:length] in now)
            if (place := next(nearest, None)) is None:
                continue
            line, before, after = place.line, old.text if old else None, new.text if new else None
            if before and after and "\n" in before + after:
                line, before, after = _within(place, before, after)
            edits.append(Edit(place.file, line, ".".join(keys), _queue_of(keys), before, after))
        return edits


def _queue_of(keys: Keys) -> str | None:
    return keys[1] if len(keys) > 1 and keys[0] in ("queues", "Queue", "ClusterQueue", "Cohort") else None


def _of_document(document: Place) -> Iterator[tuple[Keys, _Value]]:
    kind, name = document.at("kind").value, document.at("metadata", "name").value
    if not isinstance(document.value, dict) or kind in _ARE_JOBS:
        return
    if isinstance(kind, str) and not kind.endswith("List"):
        yield (kind,), _Value(_PRESENT, document.file, document.line or 1)
        yield from _walk(document, (kind, str(name or "")))
        return
    for key in (key for key in document.value if key not in _IGNORED):
        inner = document.at(key)
        if key in ("items", "manifests") and isinstance(inner.value, list):
            for index in range(len(inner.value)):
                yield from _of_document(inner.at(index))
        else:
            yield from _walk(inner, (key,))


def _walk(place: Place, keys: Keys) -> Iterator[tuple[Keys, _Value]]:
    is_scalar = not isinstance(place.value, dict | list)
    text = _PRESENT if not is_scalar else "null" if place.value is None else str(place.value)
    yield keys, _Value(text, place.file, place.line or 1)
    if isinstance(place.value, dict):
        for key in (key for key in place.value if key not in _BOOKKEEPING or (keys[0], key) == _CAPACITY):
            yield from _walk(place.at(key), (*keys, key))
    elif isinstance(place.value, list):
        for index in range(len(place.value)):
            name = place.at(index, "name").value
            yield from _walk(place.at(index), (*keys, name if isinstance(name, str) else str(index)))


def _within(place: _Value, before: str, after: str) -> tuple[int, str | None, str | None]:
    """The first line that differs in a block of text, such as a ConfigMap's."""
    old, new = before.splitlines(), after.splitlines()
    changes = (each for each in difflib.SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal")
    _, old_first, old_end, first, end = next(changes, ("", 0, 0, 0, 0))
    is_block = "|" in read_text(Path(place.file)).split("\n")[place.line - 1].split("#")[0][-8:]
    line = place.line + (1 + min(first, len(new) - 1) if is_block else 0)
    return line, _first(old[old_first:old_end]), _first(new[first:end])


def _first(lines: Sequence[str]) -> str | None:
    return lines[0].strip() if lines else None
