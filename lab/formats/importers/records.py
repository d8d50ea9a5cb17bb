"""From the nested records of a JSON file to rows of text, which are then read as any table's are."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats.documents import Place, read_json, without_collecting
from lab.formats.importers.log import bad_rows
from lab.formats.kubernetes.manifests import items_of
from lab.formats.raw_trace import SourceTable
from lab.formats.reading import Reading
from lab.model.errors import quoted


def records_in(path: Path, key: str = "jobs") -> list[Place]:
    """The items of each array in the file, which may be under `key`. A lone object is one record."""
    values = (each.at(key) if isinstance(each.value, dict) and key in each.value else each for each in read_json(path))
    return [record for each in values for record in ([each] if isinstance(each.value, dict) else items_of(each))]


def field(record: Any, *keys: str) -> Any:
    for key in keys:
        if record is not None and not isinstance(record, dict):
            raise ValueError(f"{quoted(record)} stands where an object with {quoted(key)} belongs")
        record = None if record is None else record.get(key)
    return record


def listed(value: Any) -> list[Any]:
    if value is not None and not isinstance(value, list):
        raise ValueError(f"{quoted(value)} stands where an array belongs")
    return value or []


def table_of(
    records: Sequence[Place], rows_of: Callable[[Any], Iterable[Sequence[Any]]], names: Sequence[str], how: Reading
) -> SourceTable:
    """Builds a table from JSON records. Each row's origin is the position of its record."""
    bad, rows = bad_rows(how), []
    with without_collecting():
        for origin, record in enumerate(records):
            try:
                rows += [(origin, *map(_text, row)) for row in rows_of(record.value)]
            except ValueError as error:
                if bad is None:
                    raise record.error(f"{error}; correct the record, or remove it") from None
                bad.add_unread(1, f"{record}: {error}")
    frame = pl.DataFrame(rows, {"origin": pl.UInt32, **dict.fromkeys(names, pl.String)}, orient="row")
    return SourceTable(frame, lambda origin, column: f"{records[origin]}: {column}", bad)


def _text(value: Any) -> str | None:
    if isinstance(value, dict | list):
        raise ValueError(f"{quoted(value)} stands where a single value belongs")
    return None if value is None else str(value).strip() or None
