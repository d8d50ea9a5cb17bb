"""`--out`: a folder of Parquet tables that appears whole or not at all."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from lab.formats.output_kinds import Kind
from lab.formats.parquet_files import METADATA
from lab.formats.replacing import check_folder, check_places, check_tables
from lab.formats.staging import claimed, home_of, move_into_place, taken
from lab.model.errors import InputError

_LEAST_ROWS_A_GROUP = 50_000
_MOST_ROWS_A_GROUP = 250_000
_ANY_READER = pl.CompatLevel.oldest()
_SORTED = ("trace", "time", "submit")


class _Table:
    """A Parquet file that grows. Small pieces wait for more, since each group of rows has a fixed cost."""

    def __init__(self, file: BinaryIO, first: pl.DataFrame, metadata: dict[str, str]) -> None:
        from pyarrow import parquet

        self._waiting: list[pl.DataFrame] = []
        self._rows = 0
        self._schema = first.head(0).to_arrow(compat_level=_ANY_READER).schema.with_metadata(metadata)
        # Dictionaries of numbers, and statistics of unsorted columns, would double the time and gain nothing.
        self._writer = parquet.ParquetWriter(
            file,
            self._schema,
            compression="zstd",
            use_dictionary=[name for name, dtype in first.schema.items() if dtype == pl.String],
            write_statistics=[name for name in _SORTED if name in first.columns],
            write_batch_size=2**15,
        )

    def append(self, frame: pl.DataFrame) -> None:
        self._waiting.append(frame)
        self._rows += frame.height
        if self._rows >= _LEAST_ROWS_A_GROUP:
            self._write()

    def close(self) -> None:
        with self._writer:
            self._write()

    def _write(self) -> None:
        frames, rows, self._waiting, self._rows = self._waiting, self._rows, [], 0
        if rows:
            self._writer.write_table(_as_arrow(pl.concat(frames), self._schema), _MOST_ROWS_A_GROUP)


class Output:
    """Tables grow piece by piece, so that a run need not hold its events."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tables: dict[str, _Table] = {}
        self._open = contextlib.ExitStack()

    def append(self, table: str, frame: pl.DataFrame, metadata: dict[str, str] | None = None) -> None:
        if table not in self._tables:
            file = self._open.enter_context((self._folder / f"{table}.parquet").open("wb"))
            growing = _Table(file, frame, METADATA | (metadata or {}))
            self._tables[table] = self._open.enter_context(contextlib.closing(growing))
        self._tables[table].append(frame)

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


def _as_arrow(frame: pl.DataFrame, schema: Any) -> Any:
    """Converts to Arrow. All-null columns are built directly, which is far quicker than converting them."""
    import pyarrow as pa

    columns = [
        pa.nulls(len(column), field.type)
        if column.null_count() == len(column)
        else column.to_arrow(compat_level=_ANY_READER)
        for column, field in zip(frame, schema, strict=True)
    ]
    return pa.table(columns, schema=schema)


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
