"""CSV, with every cell as text."""

import collections
import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats.cut_rows import ends_with, looks_cut, refuse_unended
from lab.formats.files import encoding_of, first_bytes, not_text, opened, refuse_archive, text_of
from lab.formats.headers import LINES_ABOVE, squashed
from lab.formats.raw_trace import BadRows, SourceTable, plain_name, with_origin
from lab.model.errors import InputError, quoted

SEPARATORS = ",;\t|"
_HEADER_BYTES = 2**18
_BLOCK_BYTES = 2**24


@dataclass(frozen=True)
class _Layout:
    path: Path
    encoding: str
    separator: str
    names: Sequence[str]
    first_line: int
    """The number of lines above the first row."""


def read_csv(
    path: Path, known: Collection[str] = (), names: Sequence[str] = (), bad: BadRows | None = None
) -> SourceTable:
    """The header is the line that has most of the `known` names. `names` are those of a file that may have none."""
    start = first_bytes(path, _HEADER_BYTES)
    refuse_archive(path, start)
    lines = io.StringIO(start.decode(encoding_of(start), "replace"), newline="").readlines()
    layout = _layout(path, encoding_of(start), lines, known or names, names)
    has_rows = any(map(str.strip, lines[layout.first_line :])) or len(start) == _HEADER_BYTES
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

    sheet = SourceTable(with_origin(frame.lazy(), layout.names).filter(filled).collect(), locate, bad, layout.separator)
    _refuse_totals(sheet)
    last = layout.names[-1]
    is_read = ":" in last or squashed(last) in map(squashed, known or names)
    if is_read and filled.tail(1).all() and looks_cut(sheet.frame[last]):
        refuse_unended(sheet, last, path)
    return sheet.without_bad_rows()


def _refuse_totals(sheet: SourceTable) -> None:
    """A spreadsheet's last row of sums could pass for a job or a node."""
    rows = sheet.frame.drop("origin")
    last = rows.row(-1, named=True) if rows.height > 2 else {}
    column = next((name for name, cell in last.items() if cell), None)
    if column is None or not re.fullmatch(r"(?i)(grand )?(totals?|sum):?", last[column]):
        return
    numbers = pl.all().str.replace(",", ".").cast(pl.Float64, strict=False)
    is_sum = (numbers.last() > 0) & numbers.last().is_close(numbers.sum() / 2, rel_tol=1e-3)
    if any(rows.select(is_sum).row(0)):
        sheet.refuse(pl.col("origin") == pl.col("origin").max(), column, "this is a row of totals; remove it")


def _layout(path: Path, encoding: str, lines: list[str], known: Collection[str], names: Sequence[str]) -> _Layout:
    filled = list(itertools.islice((index for index, line in enumerate(lines) if line.strip()), LINES_ABOVE))
    if not filled:
        raise InputError(f"{path}: the file is empty; it needs a header row, such as submit,duration,gpu")
    if "\0" in lines[filled[0]]:
        raise not_text(path, 1)
    wanted = set(map(squashed, known))

    def under(index: int) -> tuple[str, list[str], int]:
        separator = max(SEPARATORS, key=lines[index].count)
        reader = csv.reader(lines[index:], delimiter=separator, skipinitialspace=True)
        try:
            return separator, next(reader), index + reader.line_num
        except csv.Error as error:
            raise InputError(f"{path}:{index + 1}: not valid CSV: {error}; is a quote left open?") from None

    def likeness(index: int) -> tuple[int, int]:
        cells = lines[index].split(max(SEPARATORS, key=lines[index].count))
        matches = len(wanted.intersection(map(squashed, cells)))
        return matches, 0 if matches else sum(any(map(str.isalpha, cell)) for cell in cells)

    header = max(filled, key=likeness)
    if names and likeness(header)[0] < 2:
        first = next((index for index in filled if sum(map(bool, under(index)[1])) > 2), filled[0])
        separator, cells, _ = under(first)
        ending = [f"column {len(cells)}"] * (len(cells) == len(names) + 1 and not cells[-1].strip())
        return _Layout(path, encoding, separator, [*names, *ending], first)
    separator, written, first_line = under(header)
    return _Layout(path, encoding, separator, _column_names(f"{path}:{header + 1}", written), first_line)


def _column_names(where: str, written: list[str]) -> list[str]:
    names = [plain_name(name.strip()) or f"column {index}" for index, name in enumerate(written, 1)]
    if any("\ufffd" in name for name in names):
        raise InputError(f"{where}: this is not UTF-8 text; save the file as UTF-8")
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise InputError(f"{where}: the column {quoted(name)} is there twice; keep one")
    return names


def _cells(layout: _Layout, bad: BadRows | None) -> pl.DataFrame:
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


def _records(layout: _Layout, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each with the line on which it starts. This is slow, and only serves messages."""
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


def _first_fault(layout: _Layout, with_uneven: bool) -> InputError | None:
    for line, record in _records(layout):
        if any("\ufffd" in cell for cell in record):
            return not_text(layout.path, line)
        if with_uneven and len(record) != (width := len(layout.names)):
            fix = "is the file cut off?" if len(record) < width else "the header must name every column"
            return InputError(f"{layout.path}:{line}: {len(record)} cells where the header has {width}; {fix}")
    return None
