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
_SORTED = ("trace", "time", "submit")
_TAKEN = (*LAYOUTS, "events", "violations", "summary")


class Output:
    """Tables grow piece by piece, so that a run need not hold its events."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writers: dict[str, Any] = {}
        self._open = contextlib.ExitStack()

    def append(self, table: str, frame: pl.DataFrame, metadata: dict[str, str] | None = None) -> None:
        from pyarrow import parquet

        rows = _as_arrow(frame).replace_schema_metadata(METADATA | (metadata or {}))
        if table not in self._writers:
            file = self._open.enter_context((self._folder / f"{table}.parquet").open("wb"))
            # Dictionaries of numbers, and statistics of unsorted columns, would double the time and gain nothing.
            writer = parquet.ParquetWriter(
                file,
                rows.schema,
                compression="zstd",
                use_dictionary=[name for name, dtype in frame.schema.items() if dtype == pl.String],
                write_statistics=[name for name in _SORTED if name in frame.columns],
                write_batch_size=2**15,
            )
            self._writers[table] = self._open.enter_context(writer)
        if frame.height:
            self._writers[table].write_table(rows, _ROWS_A_GROUP)

    def write_json(self, name: str, content: Any) -> None:
        (self._folder / name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")

    def write_text(self, name: Path, text: str) -> None:
        """It may be in a folder of its own."""
        (self._folder / name).parent.mkdir(exist_ok=True)
        (self._folder / name).write_text(text, encoding="utf-8", newline="\n")

    def folder(self, name: str) -> "Output":
        """For tables in a folder of their own."""
        (self._folder / name).mkdir()
        return self._open.enter_context(contextlib.closing(Output(self._folder / name)))

    def close(self) -> None:
        """Closes every file, even if the first meets a full disk."""
        self._open.close()


def _as_arrow(frame: pl.DataFrame) -> Any:
    """Empty columns are made anew, which is far quicker than converting them."""
    import pyarrow as pa

    level = pl.CompatLevel.oldest()
    schema = frame.head(0).to_arrow(compat_level=level).schema
    filled = frame.drop(column.name for column in frame if column.null_count() == frame.height).to_arrow(
        compat_level=level
    )
    columns = [
        filled[each.name] if each.name in filled.column_names else pa.nulls(frame.height, each.type) for each in schema
    ]
    return pa.table(columns, schema=schema)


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
    places = {path: folder / path.relative_to(staging) for path in sorted(staging.rglob("*"))}
    for path, place in places.items():
        if place.exists() and place.is_dir() != path.is_dir():
            raise InputError(
                f"--out: {place} is a {'folder' if place.is_dir() else 'file'}; remove it, or name another"
            )
    for path, place in places.items():
        if path.is_dir():
            place.mkdir(exist_ok=True)
        else:
            path.replace(place)
