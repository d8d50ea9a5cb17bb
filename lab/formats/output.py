"""`--out`: a folder that appears whole or not at all, and that `--force` replaces only by output of the same kind."""

import contextlib
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import polars as pl

from lab.formats.documents import CAPTURE_MARK
from lab.formats.files import first_bytes
from lab.formats.folders import tables_in
from lab.formats.parquet_files import METADATA, VERSION_KEY
from lab.formats.staging import claimed, home_of, is_part, move_into_place, taken
from lab.formats.tables import LAYOUTS
from lab.model.errors import InputError

if TYPE_CHECKING:  # Arrow takes long to import
    from lab.formats.parquet_writer import ParquetWriter

JOURNAL = "runs.sqlite"
SNAPSHOT_FILE = "snapshot.json"
REPORT_MARK = "gpu-policy-lab report"
_HEAD = 2**16


class Kind(Enum):
    RESULTS = "the results of a run"
    TRACE = "a trace"
    SWEEP = "a sweep"
    FINDINGS = "the findings of `lab fuzz`"
    EXPORT = "an export"
    CAPTURE = "a capture"


_TABLES = {"events": Kind.RESULTS, "violations": Kind.RESULTS, "variants": Kind.SWEEP}
_HEADS = {
    Kind.FINDINGS: r"\A(#.*\n)*# (Found by|Trace \d+ of) `lab fuzz`",
    Kind.EXPORT: r"\A(#.*\n)*# The scenario ",
    Kind.SWEEP: rf"\A(#.*\n)*# The (best variant of a sweep|queues of the sweep's best)|\A[\s\S]{{,400}}{REPORT_MARK}",
}


def kind_of(path: Path) -> Kind | None:
    """The kind of output that a file is, or None if the lab did not write it."""
    with contextlib.suppress(OSError, ValueError, InputError, pl.exceptions.PolarsError):
        if not path.is_file():
            return None
        if path.suffix == ".parquet":
            return _of_table(path)
        if any(line.startswith(CAPTURE_MARK) for line in first_bytes(path, 200).split(b"\n")[:2]):
            return Kind.CAPTURE
        if path.suffix == ".json":
            return _of_summary(json.loads(path.read_bytes()))
        head = first_bytes(path, _HEAD).decode(errors="replace")
        return next((kind for kind, pattern in _HEADS.items() if re.match(pattern, head)), None)
    return None


def _of_table(path: Path) -> Kind | None:
    from pyarrow import parquet

    with path.open("rb") as file:
        footer = parquet.read_metadata(file)
    columns, jobs = footer.schema.names, path.with_name("jobs.parquet")
    if VERSION_KEY.encode() not in (footer.metadata or {}):
        return None
    if path != jobs:
        return _TABLES.get(path.stem) or (Kind.FINDINGS if kind_of(jobs) == Kind.FINDINGS else Kind.TRACE)
    if "duration" not in columns:
        return Kind.RESULTS
    is_kept = columns[:4] == ["trace", "submit", "duration", "job"]  # the order of `lab fuzz --keep` alone
    return Kind.FINDINGS if is_kept else Kind.TRACE


def _of_summary(summary: object) -> Kind | None:
    if not isinstance(summary, dict) or "format_version" not in summary:
        return None
    return Kind.SWEEP if "grid" in summary else Kind.RESULTS if "outcomes" in summary else None


_TAKEN = (*LAYOUTS, "events", "violations", "summary")
_USUAL = {
    Kind.RESULTS: ("jobs.parquet", "events.parquet", "violations.parquet", "summary.json"),
    Kind.TRACE: ("jobs.parquet",),
    Kind.SWEEP: ("variants.parquet", "summary.json", "report.html", "report.md"),
    Kind.CAPTURE: (SNAPSHOT_FILE,),
}


def is_empty(folder: Path) -> bool:
    """Whether the folder is empty, apart from the leftovers of a killed run."""
    return all(map(is_part, folder.iterdir()))


def check_folder(folder: Path, kind: Kind, force: bool, inputs: Sequence[Path] = ()) -> None:
    """Makes every check on the output folder that is possible before the run."""
    if not folder.exists():
        return
    inside = (each.resolve().parts for each in inputs if each.resolve().is_relative_to(folder.resolve()))
    if any(Path(steps[len(folder.resolve().parts)]).stem in _TAKEN for steps in inside):
        raise InputError(f"--out: {folder} holds the trace itself, which the results would spoil; name another folder")
    if not force and not is_empty(folder):
        raise InputError(
            f"--out: {folder} is not empty; name another folder, or add --force to replace output of the same kind"
        )
    check_places((folder / name for name in _USUAL.get(kind, ())), kind)
    if kind == Kind.CAPTURE and (jobs := tables_in(folder).get("jobs")):
        raise InputError(f"--out: {jobs} would be read in place of the capture; remove it, or name another folder")
    if kind == Kind.RESULTS and (folder / JOURNAL).exists():
        raise InputError(f"--out: {folder} holds a sweep, which results would spoil; name another folder")
    if kind == Kind.RESULTS and (jobs := tables_in(folder).get("jobs")) and jobs.name != "jobs.parquet":
        raise InputError(f"--out: {folder} holds a trace, and results would hide its {jobs.name}; name another folder")


def check_places(places: Iterable[Path], kind: Kind) -> None:
    for place in places:
        if place.parent.is_file():
            raise InputError(f"--out: {place.parent} is a file; remove it, or name another folder")
        if place.is_dir():
            raise InputError(f"--out: {place} is a folder; remove it, or name another")
        if os.path.lexists(place) and (found := kind_of(place)) != kind:
            what = f"is part of {found.value}" if found else "was not written by the lab"
            raise InputError(
                f"--out: {place} {what}, and even --force does not replace it with {kind.value}; "
                "name another folder, or remove it"
            )


def check_tables(places: Collection[Path]) -> None:
    """Refuses old tables in the folder of a new trace, since they would be read as part of it."""
    for folder in {place.parent for place in places if place.name == "jobs.parquet"}:
        for path in (each for each in tables_in(folder).values() if each not in places):
            raise InputError(f"--out: {path} would become part of the new trace; remove it, or name another folder")


class Output:
    """Tables grow piece by piece, so that a run need not hold its events."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tables: dict[str, ParquetWriter] = {}
        self._open = contextlib.ExitStack()

    def append(self, table: str, frame: pl.DataFrame, metadata: dict[str, str] | None = None) -> None:
        if table not in self._tables:
            from lab.formats.parquet_writer import ParquetWriter

            file = self.open(f"{table}.parquet")
            growing = ParquetWriter(file, frame, METADATA | (metadata or {}))
            self._tables[table] = self._open.enter_context(contextlib.closing(growing))
        self._tables[table].append(frame)

    def open(self, name: str) -> BinaryIO:
        """A file that is closed with the others."""
        return self._open.enter_context((self._folder / name).open("wb"))

    def write_json(self, name: str, content: Any) -> None:
        (self._folder / name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")

    def write_text(self, name: Path, text: str) -> None:
        """Writes a text file, creating its subfolder if need be."""
        (self._folder / name).parent.mkdir(exist_ok=True)
        (self._folder / name).write_text(text, encoding="utf-8", newline="\n")

    def folder(self, name: str) -> "Output":
        """Opens an output in a new subfolder."""
        (self._folder / name).mkdir()
        return self._open.enter_context(contextlib.closing(Output(self._folder / name)))

    def close(self) -> None:
        """Closes every file, even if the first meets a full disk."""
        self._open.close()


@contextlib.contextmanager
def output_folder(
    folder: Path, force: bool, inputs: Sequence[Path] = (), kind: Kind = Kind.RESULTS
) -> Iterator[Output]:
    try:
        if not (home := home_of(folder)).is_dir():
            raise InputError(f"--out: {folder} cannot be written: {home} is a file; name a folder")
        with claimed(folder) as staging:
            check_folder(folder, kind, force, inputs)
            output = Output(staging)
            try:
                yield output
                output.close()
            finally:
                with contextlib.suppress(OSError):
                    output.close()
            _publish(staging, folder, force, kind)
    except OSError as error:
        raise InputError(f"--out: {folder} cannot be written: {error.strerror or error}") from None


def _publish(staging: Path, folder: Path, force: bool, kind: Kind) -> None:
    if not folder.exists():
        move_into_place({staging: folder})
        return
    places = {path: folder / path.relative_to(staging) for path in sorted(staging.rglob("*")) if path.is_file()}
    # A folder that has appeared meanwhile, as for a report in it, is open to another run's claim.
    with contextlib.nullcontext() if staging.parent.samefile(folder) else claimed(folder):
        if not force and any(map(os.path.lexists, places.values())):
            raise taken(folder)
        check_places(places.values(), kind)
        if kind != Kind.RESULTS:
            check_tables(places.values())
        move_into_place(places)
