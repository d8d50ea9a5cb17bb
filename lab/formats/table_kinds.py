"""Which of the lab's tables a file holds: by its name if that is a table's, and otherwise by its columns."""

import re
from pathlib import Path

from lab.formats.files import reading, suffix_of
from lab.formats.sniff import FileHead
from lab.formats.tables import LAYOUTS
from lab.model.errors import InputError

_SUFFIXES = (".parquet", ".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json")
"""Of two files of one name, the earlier is read."""
_OF_QUEUES = re.compile(r"(capability|guarantee|deserved).*|weight|parent|reclaimable")
_OF_NODES = re.compile(r"resource:.*|nvidia\.com/gpu|gpu|cpu|memory|pods|gpumodel|labels|count")


def kind_of_table(path: Path, is_of_cluster: bool = False) -> str:
    """Which table a file holds. By default it is jobs, or nodes if it was given as a cluster."""
    file = FileHead(path)
    return _told(file) or ("nodes" if is_of_cluster and file.has_columns("name") else "jobs")


def table_in(path: Path) -> str | None:
    """Which table a file in a folder holds, or None if it is not a table."""
    if path.is_dir():
        is_parts = _stem(path) in LAYOUTS and (
            path.suffix == ".parquet" or (not path.suffix and any(path.glob("*.parquet")))
        )
        return _stem(path) if is_parts else None
    if suffix_of(path) not in _SUFFIXES or not path.is_file():
        return None
    if _stem(path) in LAYOUTS and _SUFFIXES.index(suffix_of(path)) <= _SUFFIXES.index(".tsv"):
        return _stem(path)
    try:
        return None if (file := FileHead(path)).is_document else _by_columns(file)
    except InputError:
        return None


def tables_in(folder: Path) -> dict[str, Path]:
    """For each kind, the file that has its name, or else the only one that has its columns."""
    with reading(folder):
        paths = [each for each in folder.iterdir() if not each.name.startswith(".")] if folder.is_dir() else []
    kinds = {path: table_in(path) for path in sorted(paths, key=reading_order)}
    found = {}
    for kind in LAYOUTS:
        own = [path for path in kinds if kinds[path] == kind]
        if chosen := [path for path in own if _stem(path) == kind] or (own if len(own) == 1 else []):
            found[kind] = chosen[0]
    return found


def tables_at(path: Path) -> dict[str, list[Path]]:
    """The tables of a `--cluster` argument: those in the folder, or the file itself."""
    if path.is_dir():
        return {kind: [each] for kind, each in tables_in(path).items()}
    return {kind_of_table(path, is_of_cluster=True): [path]}


def reading_order(path: Path) -> tuple[Path, str, int]:
    suffix = suffix_of(path)
    return path.parent, _stem(path), _SUFFIXES.index(suffix) if suffix in _SUFFIXES else len(_SUFFIXES)


def _stem(path: Path) -> str:
    return path.name.partition(".")[0].lower()


def _told(file: FileHead) -> str | None:
    return _stem(file.path) if _stem(file.path) in LAYOUTS else _by_columns(file)


def _by_columns(file: FileHead) -> str | None:
    """Tells a table by its columns. The file's name breaks ties: `name,gpu` may list quotas or nodes."""
    if file.has_columns("submit", "duration"):
        return "jobs"
    if file.has_columns("manifest"):
        return "objects"
    if file.has_columns("at") and file.has_columns("set", "cancel", "add_node", "remove_node", least=1):
        return "changes"
    stem = _stem(file.path)
    for others in (cells - {"name", "trace", ""} for cells in file.headers if "name" in cells):
        if re.search("queue|quota", stem) or any(map(_OF_QUEUES.fullmatch, others)):
            return "queues"
        if others and (any if "node" in stem else all)(map(_OF_NODES.fullmatch, others)):
            return "nodes"
    return None
