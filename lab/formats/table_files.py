"""Reads the rows of a table from CSV, JSON or Parquet, and refuses a file that is cut off or malformed."""

import collections
import csv
import io
import itertools
import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats.documents import read_json
from lab.formats.files import not_text, opened, read_lines, read_text, text_of
from lab.formats.parquet_files import ParquetTable
from lab.formats.raw_trace import BadRows, SourceTable, with_origin
from lab.formats.sniff import HEAD_BYTES, CsvLayout, FileHead, sniff_csv, squashed
from lab.formats.timestamps import DATE
from lab.model import limits
from lab.model.errors import InputError

_BLOCK_BYTES = 2**24


def read_rows(
    file: FileHead, known: Collection[str], names: Sequence[str] = (), bad: BadRows | None = None
) -> SourceTable:
    """Reads a whole table of any format. The arguments are those of `read_csv`."""
    if file.is_parquet:
        parquet = ParquetTable(file.path, ())
        table = parquet.collect(parquet.scan)
        return replace(table.with_columns(pl.col(pl.String).replace("", None)), bad=bad)
    if file.is_json:
        return read_json_rows(file.path, file.text.startswith("["), bad)
    return read_csv(file, known, names, bad)


def read_csv(
    file: FileHead, known: Collection[str] = (), names: Sequence[str] = (), bad: BadRows | None = None
) -> SourceTable:
    """Reads every cell as text. `known` helps to find the header, and `names` stands in if the file has none."""
    layout, path, lines = sniff_csv(file, known or names, names), file.path, file.raw_lines
    has_rows = any(map(str.strip, lines[layout.first_line :])) or len(file.start) == HEAD_BYTES
    frame = _cells(layout, bad) if has_rows else pl.DataFrame(schema=dict.fromkeys(layout.names, pl.String))
    may_end_in_quotes = any(line.rstrip().endswith('"') for line in lines) and not ends_with(path, b'\r\n"')
    if may_end_in_quotes or frame.select(pl.any_horizontal(pl.all().str.contains(r"[\r\n]").any())).item():
        # Arrow lets a quote that is left open swallow the rest of the file.
        collections.deque(_records(layout, strict=True), maxlen=0)
    if any(f'{layout.separator} "' in line for line in lines):
        frame = frame.select(pl.all().str.replace(r'^ +"(.*)"$', "$1"))
    frame = frame.select(pl.all().str.strip_chars().replace("", None))
    filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()

    def locate(origin: int, column: str) -> str:
        whole = (line for line, record in _records(layout) if len(record) == len(layout.names))
        return f"{path}:{next(itertools.islice(whole, origin, None), layout.first_line + origin + 1)}: {column}"

    table = SourceTable(with_origin(frame.lazy(), layout.names).filter(filled).collect(), locate, bad, layout.separator)
    _refuse_totals(table)
    last = layout.names[-1]
    is_read = ":" in last or squashed(last) in map(squashed, known or names)
    if is_read and filled.tail(1).all() and looks_cut(table.frame[last]):
        refuse_unended(table, last, path)
    return table.without_bad_rows()


def _refuse_totals(table: SourceTable) -> None:
    """Refuses a spreadsheet's last row of totals, which would otherwise be read as a job or a node."""
    rows = table.frame.drop("origin")
    last = rows.row(-1, named=True) if rows.height > 2 else {}
    column = next((name for name, cell in last.items() if cell), None)
    if column is None or not re.fullmatch(r"(?i)(grand )?(totals?|sum):?", last[column]):
        return
    numbers = pl.all().str.replace(",", ".").cast(pl.Float64, strict=False)
    is_sum = (numbers.last() > 0) & numbers.last().is_close(numbers.sum() / 2, rel_tol=1e-3)
    if any(rows.select(is_sum).row(0)):
        table.refuse(pl.col("origin") == pl.col("origin").max(), column, "this is a row of totals; remove it")


def _cells(layout: CsvLayout, bad: BadRows | None) -> pl.DataFrame:
    # Polars would fill a short row with nulls, and a null duration is a job that never ends.
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    uneven = []

    def judge(row: Any) -> str:
        uneven.append(bool(row.text.strip()))
        return "error" if uneven[-1] and bad is None else "skip"

    try:
        with opened(layout.path) as file:
            table = arrow_csv.read_csv(
                file,
                arrow_csv.ReadOptions(
                    encoding=layout.encoding.removesuffix("-sig"),
                    block_size=_BLOCK_BYTES,
                    column_names=layout.names,
                    skip_rows=layout.first_line,
                ),
                arrow_csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=judge),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(layout.names, pa.string())),
            )
    except (pa.ArrowInvalid, UnicodeError) as error:
        cause = InputError(f"{layout.path}: not valid CSV: {str(error).splitlines()[0][:200]}")
        raise _first_fault(layout, with_uneven=bad is None) or cause from None
    if bad is not None and any(uneven):
        collections.deque(_records(layout, strict=True), maxlen=0)
        bad.add_unread(sum(uneven), str(_first_fault(layout, with_uneven=True)))
    return pl.DataFrame(table).select(pl.all().cast(pl.String))


def _records(layout: CsvLayout, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Yields each record with the line on which it starts. This is slow, and only serves error messages."""
    with text_of(layout.path, newline="") as file:
        rows = itertools.islice(file, layout.first_line, None)
        reader, line = csv.reader(rows, delimiter=layout.separator, strict=strict), layout.first_line + 1
        try:
            for record in reader:
                if len(record) > 1 or "".join(record).strip():
                    yield line, record
                line = layout.first_line + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{layout.path}:{line}: not valid CSV: {error}; is a quote left open?") from None


def _first_fault(layout: CsvLayout, with_uneven: bool) -> InputError | None:
    for line, record in _records(layout):
        if any("\ufffd" in cell for cell in record):
            return not_text(layout.path, line)
        if with_uneven and len(record) != (width := len(layout.names)):
            fix = "is the file cut off?" if len(record) < width else "the header must name every column"
            return InputError(f"{layout.path}:{line}: {len(record)} cells where the header has {width}; {fix}")
    return None


def read_json_rows(path: Path, is_array: bool, bad: BadRows | None) -> SourceTable:
    if is_array:
        rows = [row for each in read_json(path) for row in (each.value if isinstance(each.value, list) else [None])]
        lines = pl.Series("text", map(json.dumps, rows), pl.String).to_frame().with_row_index("origin", 1)
        where = f"{path}: row "
    else:
        lines, where = read_lines(path), f"{path}:"
        if lines["text"].str.contains("\ufffd", literal=True).any():
            read_text(path, limits.DUMP_BYTES)  # which refuses what is not UTF-8
    table = SourceTable(lines, lambda origin, column: f"{where}{origin}" + (column and f": {column}"), bad)
    try:
        frame = _parsed(table.frame["text"])
    except pl.exceptions.PolarsError:
        problems = pl.Series(map(_problem, table.frame["text"]), dtype=pl.String)
        table.with_columns(problem=problems).refuse(problems.is_not_null(), "", lambda row: row["problem"])
        table = table.filter(problems.is_null())
        try:
            frame = _parsed(table.frame["text"])
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0][:200]
            raise InputError(f"{path}: the rows make no table ({cause}); give each field one type") from None
    frame = with_origin(frame.lazy(), frame.columns).collect().with_columns(table.frame["origin"])
    return table.holding(frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None)))


def _parsed(lines: pl.Series) -> pl.DataFrame:
    frame = pl.read_ndjson(io.BytesIO(lines.str.join("\n").item().encode()), infer_schema_length=None)
    if frame.height != len(lines):
        raise pl.exceptions.ShapeError("a line holds more than one row, or none")
    return frame


def _problem(line: str) -> str | None:
    try:
        row: Any = json.loads(line, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        return f"not valid JSON: {getattr(error, 'msg', error)}; write one whole object on each line"
    return None if isinstance(row, dict) else 'this is not a JSON object; write one like {"submit": 0, "duration": 60}'


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word} is not a number")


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
    """Whether the file's last character is one of `marks`."""
    with opened(path) as file:
        file.seek(max(file.seek(0, io.SEEK_END) - 2, 0))
        return file.read().strip(b"\0")[-1:] in marks  # UTF-16 pads with zeros


def refuse_unended(table: SourceTable, column: str, path: Path) -> None:
    """Refuses the last row, unless a line break shows that it is complete."""
    if not ends_with(path, b"\r\n"):
        table.refuse(
            pl.col("origin") == pl.col("origin").max(),
            column,
            "the file ends within this cell, and may be cut off; copy it again, or if the row is whole, end it with a "
            "line break",
        )
