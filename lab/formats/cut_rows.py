"""A file that breaks off in its last row, at a place where the row still has all its cells."""

import io
from pathlib import Path

import polars as pl

from lab.formats.files import opened
from lab.formats.raw_trace import SourceTable
from lab.formats.timestamps import DATE


def looks_cut(cells: pl.Series) -> bool:
    """Whether the last of a column is empty, or a timestamp that stops short of those above it."""
    if cells.is_empty():
        return False
    if cells[-1] is None:
        return len(cells) < 3 or cells.count() > 0
    *above, last = cells.tail(20).drop_nulls().str.replace_all("[0-9]", "0")
    is_shorter = bool(above) and all(each.startswith(last) and each != last for each in above)
    return is_shorter and pl.Series(above).str.contains(DATE).all()


def ends_with(path: Path, marks: bytes) -> bool:
    """With one of them."""
    with opened(path) as file:
        file.seek(max(file.seek(0, io.SEEK_END) - 2, 0))
        return file.read().strip(b"\0")[-1:] in marks  # UTF-16 pads with zeros


def refuse_unended(sheet: SourceTable, column: str, path: Path) -> None:
    """The last row is whole if its line ends."""
    if not ends_with(path, b"\r\n"):
        sheet.refuse(
            pl.col("origin") == pl.col("origin").max(),
            column,
            "the file ends within this cell, and may be cut off; copy it again, or if the row is whole, end it with a "
            "line break",
        )
