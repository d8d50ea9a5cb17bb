"""`--out`: a folder of Parquet tables that appears whole or not at all."""

import contextlib
import json
import secrets
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats.parquet_files import METADATA
from lab.formats.tables import LAYOUTS
from lab.model.errors import InputError

_ROWS_A_GROUP = 250_000
_TAKEN = (*LAYOUTS, "events", "violations", "summary")


class Output:
    """Tables grow piece by piece, so that a run need not hold its events."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writers: dict[str, Any] = {}

    def append(self, table: str, frame: pl.DataFrame) -> None:
        from pyarrow import parquet

        rows = frame.to_arrow(compat_level=pl.CompatLevel.oldest()).replace_schema_metadata(METADATA)
        if table not in self._writers:
            self._writers[table] = parquet.ParquetWriter(
                self._folder / f"{table}.parquet", rows.schema, compression="zstd"
            )
        if frame.height:
            self._writers[table].write_table(rows, _ROWS_A_GROUP)

    def write_json(self, name: str, content: Any) -> None:
        (self._folder / name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")

    def close(self) -> None:
        while self._writers:
            self._writers.popitem()[1].close()


@contextlib.contextmanager
def output_folder(folder: Path, force: bool, inputs: Sequence[Path] = ()) -> Iterator[Output]:
    try:
        _check(folder, force, inputs)
        # Beside its final place, or inside it, so that a rename is all that is left to do.
        home = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        staging = home / f".lab-{secrets.token_hex(4)}.part"
        staging.mkdir()
        output = Output(staging)
        try:
            yield output
            output.close()
            _publish(staging, folder)
        finally:
            with contextlib.suppress(OSError):
                output.close()
            shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise InputError(f"--out: {folder} cannot be written: {error.strerror or error}") from None


def _check(folder: Path, force: bool, inputs: Sequence[Path]) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"--out: {folder} is a file; name a folder")
    inside = (each.resolve().parts for each in inputs if each.resolve().is_relative_to(folder.resolve()))
    if any(Path(steps[len(folder.resolve().parts)]).stem in _TAKEN for steps in inside):
        raise InputError(f"--out: {folder} holds the trace itself, which the results would spoil; name another folder")
    if not force and any(folder.iterdir()):
        raise InputError(
            f"--out: {folder} is not empty; name another folder, or add --force to overwrite the lab's files"
        )


def _publish(staging: Path, folder: Path) -> None:
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(folder)
        return
    files = sorted(staging.iterdir())
    for file in files:
        if (folder / file.name).is_dir():
            raise InputError(f"--out: {folder / file.name} is a folder; remove it, or name another")
    for file in files:
        file.replace(folder / file.name)
