"""Tells the format of a file by its content."""

from collections.abc import Sequence
from pathlib import Path

from lab.formats.column_maps import Reading
from lab.formats.files import reading, refuse_archive, refuse_python
from lab.formats.folders import kind_of_table
from lab.formats.importers import IMPORTERS, mapped
from lab.formats.kubernetes import dumps, prometheus
from lab.formats.sniff import FileHead
from lab.model.errors import InputError, quoted, suggestion

DOCUMENTS, TABLES = "kubernetes", "lab"
"""Scenarios and manifests; the lab's own tables."""
OBJECTS = (DOCUMENTS, dumps.HISTORY, dumps.SNAPSHOT, prometheus.NAME)
FORMATS = (*OBJECTS, *IMPORTERS, TABLES)
_ALSO_CALLED = {"slurm": None, "alibaba": None, "scenario": DOCUMENTS, "mit-supercloud": "supercloud"}
_ALSO_CALLED |= dict.fromkeys(("csv", "tsv", "jsonl", "parquet"), TABLES)


def named_format(name: str | None) -> str | None:
    """Checks `--from`. Returns None for the name of a family, such as `slurm`, so that the content decides."""
    if name is not None and name not in (*FORMATS, *_ALSO_CALLED):
        raise InputError(f"--from: {quoted(name)} is not a format; {suggestion(name, FORMATS)}")
    return _ALSO_CALLED.get(name or "", name)


def recognised(file: FileHead) -> str | None:
    """The name of the foreign format that the file is in, or None."""
    if file.has_columns("submit", "duration") or (file.is_document and not file.is_json and not _is_odd(file)):
        return None
    if prometheus.recognises(file):
        return prometheus.NAME
    return None if file.has_keys("apiVersion") else next((n for n, e in IMPORTERS.items() if e.recognises(file)), None)


def _is_odd(file: FileHead) -> bool:
    """Whether a file that is named like YAML has no key in its first lines."""
    return not any(": " in line or line.endswith(":") for line in file.lines if not line.startswith(";"))


def format_of(file: FileHead, how: Reading, among_several: bool) -> str:
    """Among several files, `--from` and `--map` leave alone those that plainly describe the cluster."""
    refuse_archive(file.path, file.start)
    refuse_python(file.path)
    named = named_format(how.format)
    named = mapped.NAME if how.map and named in (None, TABLES) else named
    if how.map and named != mapped.NAME:
        raise InputError(f"--map: this goes with a plain table, and not with --from {named}; leave one out")
    found = recognised(file) or (DOCUMENTS if file.is_document or file.path.suffix == ".conf" else TABLES)
    if named is None or (named in OBJECTS and found in OBJECTS):
        return found
    is_cluster = found == DOCUMENTS or (found == TABLES and kind_of_table(file.path) != "jobs")
    return found if among_several and is_cluster else named


def logs_in(folder: Path, how: Reading) -> list[Path]:
    """The files of a folder that are other systems' logs."""
    with reading(folder):
        paths = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    return [path for path in paths if path.suffix.lower() != ".md" and _is_log(FileHead(path), how)]


def _is_log(file: FileHead, how: Reading) -> bool:
    if how.map:
        return not file.is_document and kind_of_table(file.path) == "jobs"
    try:
        return recognised(file) is not None
    except InputError:
        return False


def by_format(paths: Sequence[Path], how: Reading, among_several: bool) -> dict[str, list[FileHead]]:
    found: dict[str, list[FileHead]] = {}
    for file in map(FileHead, paths):
        found.setdefault(format_of(file, how, among_several), []).append(file)
    return found
