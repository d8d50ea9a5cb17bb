"""A table in JSON: an object on each line, or one array of them."""

import io
import json
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats.documents import read_json
from lab.formats.files import read_lines, read_text
from lab.formats.raw_trace import BadRows, SourceTable, with_origin
from lab.model import limits
from lab.model.errors import InputError


def read_json_rows(path: Path, is_array: bool, bad: BadRows | None) -> SourceTable:
    if is_array:
        rows = [row for each in read_json(path) for row in (each.value if isinstance(each.value, list) else [None])]
        lines = pl.Series("text", map(json.dumps, rows), pl.String).to_frame().with_row_index("origin", 1)
        sheet = SourceTable(lines, lambda origin, column: f"{path}: row {origin}" + (column and f": {column}"), bad)
    else:
        sheet = SourceTable(
            read_lines(path), lambda origin, column: f"{path}:{origin}" + (column and f": {column}"), bad
        )
        if sheet.frame["text"].str.contains("\ufffd", literal=True).any():
            read_text(path, limits.DUMP_BYTES)  # which refuses what is not UTF-8
    try:
        frame = _parsed(sheet.frame["text"])
    except pl.exceptions.PolarsError:
        problems = pl.Series(map(_problem, sheet.frame["text"]), dtype=pl.String)
        sheet.with_columns(problem=problems).refuse(problems.is_not_null(), "", lambda row: row["problem"])
        sheet = sheet.holding(sheet.frame.filter(problems.is_null()))
        try:
            frame = _parsed(sheet.frame["text"])
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0][:200]
            raise InputError(f"{path}: the rows make no table ({cause}); give each field one type") from None
    frame = with_origin(frame.lazy(), frame.columns).collect().with_columns(sheet.frame["origin"])
    return sheet.holding(frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None)))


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
    return None if isinstance(row, dict) else 'this is no object; write one like {"submit": 0, "duration": 60}'


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word} is not a number")
