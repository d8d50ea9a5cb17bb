"""Decides whether `--out` may use a folder, and which of its files new output may replace."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from lab.formats.output_kinds import JOURNAL, Kind, kind_of
from lab.formats.staging import is_part
from lab.formats.table_kinds import tables_in
from lab.formats.tables import LAYOUTS
from lab.model.errors import InputError

_TAKEN = (*LAYOUTS, "events", "violations", "summary")
_USUAL = {
    Kind.RESULTS: ("jobs.parquet", "events.parquet", "violations.parquet", "summary.json"),
    Kind.TRACE: ("jobs.parquet",),
    Kind.SWEEP: ("variants.parquet", "summary.json", "report.html", "report.md"),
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
