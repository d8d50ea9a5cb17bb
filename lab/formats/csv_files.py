"""CSV, with every cell as text."""

import collections
import csv
import io
import itertools
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from lab.formats.draft import Sheet, plain_name, with_origin
from lab.formats.files import encoding_of, first_bytes, not_text, reading, refuse_archive
from lab.model.errors import InputError, quoted

SEPARATORS = ",;\t|"
_HEADER_BYTES = 2**16
_BLOCK_BYTES = 2**24


def read_csv(path: Path) -> Sheet:
    # Polars would fill a short row with nulls, and a null duration is a job that never ends.
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    start = first_bytes(path, _HEADER_BYTES)
    refuse_archive(path, start)
    encoding = encoding_of(start)
    header, *rest = start.decode(encoding, "replace").lstrip("\r\n").splitlines() or [""]
    if not header.strip():
        raise InputError(f"{path}: the file is empty; it needs a header row, such as submit,duration,gpu")
    if "\0" in header:
        raise not_text(path, 1)
    separator = max(SEPARATORS, key=header.count)
    written = next(csv.reader([header], delimiter=separator))
    only_header = not rest and len(start) < _HEADER_BYTES  # Arrow wants its line ended
    try:
        with reading(path), io.BytesIO(f"{header}\n".encode(encoding)) if only_header else path.open("rb") as file:
            table = arrow_csv.read_csv(
                file,
                arrow_csv.ReadOptions(encoding=encoding.removesuffix("-sig"), block_size=_BLOCK_BYTES),
                arrow_csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=True,
                    invalid_row_handler=lambda row: "error" if row.text.strip() else "skip",
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(written, pa.string())),
            )
        names = _column_names(path, table.column_names)
    except (pa.ArrowInvalid, UnicodeError) as error:
        raise _explain(path, encoding, separator, len(written), error) from None
    frame = pl.DataFrame(table.rename_columns(names)).select(pl.all().cast(pl.String))
    if frame.select(pl.any_horizontal(pl.all().str.contains("\n", literal=True).any())).item():
        # Arrow lets a quote that is left open swallow the rows after it.
        collections.deque(_records(path, encoding, separator, strict=True), maxlen=0)
    frame = frame.select(pl.all().str.strip_chars().replace("", None))
    filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()

    def locate(origin: int, column: str) -> str:
        line, _ = next(itertools.islice(_records(path, encoding, separator), origin + 1, None), (origin + 2, []))
        return f"{path}:{line}: {column}"

    return Sheet(with_origin(frame.lazy(), names).filter(filled).collect(), locate)


def _column_names(path: Path, written: list[str]) -> list[str]:
    names = [plain_name(name.strip()) or f"column {index}" for index, name in enumerate(written, 1)]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{path}:1: the column {quoted(repeated)} is there twice; keep one")
    return names


def _records(path: Path, encoding: str, separator: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each with the line on which it starts. This is slow, and only serves messages."""
    with reading(path), path.open(encoding=encoding, errors="replace", newline="") as file:
        reader, line = csv.reader(file, delimiter=separator, strict=strict), 1
        try:
            for record in reader:
                if len(record) > 1 or "".join(record).strip():
                    yield line, record
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path}:{line}: not valid CSV: {error}; is a quote left open?") from None


def _explain(path: Path, encoding: str, separator: str, width: int, error: Exception) -> InputError:
    for line, record in _records(path, encoding, separator):
        if any("\ufffd" in cell for cell in record):
            return not_text(path, line)
        if len(record) != width:
            mend = "is the file cut off?" if len(record) < width else "the first line must name every column"
            return InputError(f"{path}:{line}: {len(record)} cells where the header has {width}; {mend}")
    return InputError(f"{path}: not valid CSV: {str(error).splitlines()[0][:200]}")
