"""Turns a column, typed or as text, into the lab's whole numbers.

Plain numbers go the fast way. Whatever that does not accept goes to the same parsers as a scenario's fields, once for
each distinct value, so both say the same about `64Gi` and about `4 gigs`. A table may also have a spreadsheet's
`400 GB` and `90 min`.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from lab.formats import ambiguous_values, durations, fields, timestamps
from lab.formats.documents import Place, parse_json
from lab.formats.entries import entry_as_text, pairs_as_text
from lab.formats.raw_trace import SourceTable
from lab.model import limits, units
from lab.model.errors import quoted

Reader = Callable[[SourceTable, str], pl.Series]

_SAMPLE = 1000
_FLOATED = r"^(\d+)[.,]0$"
_GROUPED = r"^[+-]?[1-9]\d{0,2}(MARK\d{3})+( ?[A-Za-z]+)?$"


def as_text(table: SourceTable, column: str) -> pl.Series:
    values = table.frame[column]
    if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Duration, pl.Object):
        table.refuse(values.is_not_null(), column, f"a column of type {values.dtype} cannot be read here")
        return pl.repeat(None, len(values), dtype=pl.String, eager=True).alias(column)
    return values.cast(pl.String)


def names(table: SourceTable, column: str) -> pl.Series:
    values = table.frame[column]
    is_exact = values.dtype.is_float() and (values.fill_nan(None).abs() < limits.AMOUNT).all()
    if is_exact and (values.floor() == values).all():
        return values.fill_nan(None).cast(pl.Int64).cast(pl.String)  # pandas stores whole numbers with gaps as floats
    text = as_text(table, column)
    text = text if isinstance(table, ambiguous_values.StoredTable) else _without_points(text)
    return text.replace("", None) if (text == "").any() else text


def _without_points(names: pl.Series) -> pl.Series:
    """Drops the `.0` that pandas adds to ids, unless the column also has names like `101.1`."""
    sample = names.drop_nulls().gather_every(names.count() // _SAMPLE + 1)
    if not sample.str.contains(_FLOATED).any() or names.str.contains(r"^\d+[.,]([1-9]|\d\d+)$").any():
        return names
    return names.str.replace(_FLOATED, "$1")


def job_names(table: SourceTable, column: str) -> pl.Series:
    values = table.frame[column]
    if values.dtype == pl.Int128:  # from parts of which some are signed; Arrow has no such type
        narrow = values.cast(pl.Int64, strict=False)
        return narrow if narrow.null_count() == values.null_count() else names(table, column)
    return values if values.dtype.is_integer() else names(table, column)


def parsed(table: SourceTable, column: str, parse: Callable[[str], Any], dtype: Any) -> pl.Series:
    text, meanings, problems = as_text(table, column), {}, {}
    for written in text.drop_nulls().unique(maintain_order=True):
        try:
            meanings[written] = parse(written)
        except ValueError as error:
            problems[written] = str(error).removeprefix(": ")
            if table.bad is None:
                break
    if problems:
        table.refuse(text.is_in(list(problems)), column, next(iter(problems.values())))
    codes = text.cast(pl.Enum(pl.Series(list(meanings), dtype=pl.String)), strict=False).to_physical()
    return pl.Series(text.name, list(meanings.values()), dtype).gather(codes)


def _numbers(
    table: SourceTable,
    column: str,
    fast: Callable[[pl.Expr], pl.Expr],
    parse: Callable[[str], int],
    spelt: Callable[[pl.Series], pl.Series] | None = None,
) -> pl.Series:
    """Parses a column. `fast` converts numbers and `spelt` converts text; each gives null for what it rejects."""
    values = table.frame[column]
    if not values.dtype.is_numeric() or values.dtype == pl.Float32:  # 0.1 as a Float32 is not 0.1 once widened
        values = as_text(table, column) if table.separator == "," else with_decimal_points(table, column)
    numbers = values.cast(pl.Float64, strict=False).to_frame().select(fast(pl.first()).cast(pl.Int64)).to_series()
    if spelt and values.dtype == pl.String and numbers.null_count() > values.null_count():
        numbers = numbers.fill_null(spelt(values.set(numbers.is_not_null(), None)))
    if numbers.null_count() > values.null_count():
        rest = table.with_columns(pl.when(numbers.is_null()).then(values).alias(column))
        numbers = numbers.fill_null(parsed(rest, column, partial(_unless_marked, parse), pl.Int64))
    return numbers.alias(column)


def _unless_marked(parse: Callable[[str], int], text: str) -> int:
    if re.match(r"[\d.]+(,\d|[\s']\d{3}\b)", text):
        raise ValueError(f"{quoted(text)} is not a number; write numbers without marks for thousands, like 1234.5")
    return parse(text)


def with_decimal_points(table: SourceTable, column: str) -> pl.Series:
    """Turns decimal commas into points. Semicolons imply decimal commas; the other mark must be unambiguous."""
    text = as_text(table, column)
    if not text.str.contains("[.,]").any():
        return text
    has_comma = text.str.contains(r"^[+-]?(\d+|\d{1,3}([. \u00a0\u202f]\d{3})+),\d+([eE][+-]?\d+| ?[A-Za-z]*)$")
    usual, other = ",." if table.separator == ";" else ".,"
    is_doubtful = text.str.contains(_GROUPED.replace("MARK", f"[{other}]"))
    is_plainly = {mark: (text.str.contains(mark, literal=True) & ~is_doubtful).any() for mark in ".,"}
    if not is_plainly[other] and not (usual == "," and has_comma.any()):
        table.strict().refuse(
            is_doubtful,
            column,
            lambda row: (
                f"in {quoted(row[column])}, {quoted(other)} may mark thousands or decimals; write numbers without "
                f"marks for thousands, and decimals with {quoted(usual)}"
            ),
        )
    if not has_comma.any():
        return text
    is_grouped = text.str.contains(_GROUPED.replace("MARK", r"[. \u00a0\u202f]")) & (
        text.str.contains(r"^[+-]?(0|\d{4,})\.\d|\.(\d{1,2}|\d{4,})(\D*)$").not_().all()
    )
    fixed = text.str.replace_all(r"[. \u00a0\u202f]", "").str.replace(",", ".", literal=True)
    return fixed.zip_with(has_comma | is_grouped, text)


def _unless_plain(parse: Callable[[str], int], unit: float) -> Callable[[str], int]:
    """Wraps `parse` to refuse a plain number in a column with a unit: it only gets here if it is out of range."""

    def checked(text: str) -> int:
        value = parse(text)
        if unit != 1 and text[-1].isdigit():
            raise ValueError(f"{quoted(text)} is above the limit in this column's unit; is it in a smaller one?")
        return value

    return checked


def whole_numbers(table: SourceTable, column: str, *, least: int, most: int, dtype: Any = pl.Int32) -> pl.Series:
    def fast(number: pl.Expr) -> pl.Expr:
        return pl.when(number.is_between(least, most) & (number == number.floor())).then(number)

    return _numbers(table, column, fast, partial(units.parse_whole, least=least, most=most)).cast(dtype)


def whole(least: int, most: int) -> Reader:
    return partial(whole_numbers, least=least, most=most)


def trace_numbers(table: SourceTable, column: str) -> pl.Series:
    most = 2**63 - 1
    exact = table.frame[column].cast(pl.Int64, strict=False) if table.frame[column].dtype.is_integer() else None
    if exact is not None and exact.null_count() == table.frame[column].null_count():
        return exact
    return parsed(table, column, partial(units.parse_whole, least=-most, most=most), pl.Int64)


def amounts(
    table: SourceTable,
    column: str,
    resource: str,
    unit: float | None = None,
    least_bytes: int = units.LEAST_BYTES,
    mapped_as: str = "",
    parse_quantity: Callable[[str, str], int] = units.parse_quantity,
) -> pl.Series:
    """Reads amounts. A plain number counts `unit`s; without a unit, a size must be plausible in bytes."""
    is_size = units.scale_of(resource) == 1

    def parse(text: str) -> int:
        return parse_quantity(units.size_as_quantity(text) if is_size else text, resource)

    def fast(number: pl.Expr) -> pl.Expr:
        scaled = number * ((unit or 1) * units.scale_of(resource))
        # Rounding up must not turn 0.1 + 0.2 into 301 thousandths.
        rounded = pl.when((scaled - scaled.round()).abs() < 1e-6).then(scaled.round()).otherwise(scaled.ceil())
        return pl.when(scaled.is_between(0, limits.AMOUNT)).then(rounded)

    read = _numbers(table, column, fast, _unless_plain(parse, unit or 1))
    if is_size and unit is None:
        ambiguous_values.refuse_few_bytes(table, column, read, least_bytes, mapped_as)
    return read


def seconds(
    table: SourceTable, column: str, most: int = limits.DURATION_MS, unit: float = 1, signed: bool = False
) -> pl.Series:
    """Reads durations as milliseconds. A plain number counts `unit`s of seconds."""

    def fast(number: pl.Expr) -> pl.Expr:
        scaled = number * (unit * units.SECOND)
        return pl.when(scaled.is_between(-most if signed else 0, most)).then(scaled.round())

    def spelt(text: pl.Series) -> pl.Series:
        times = (durations.spelt_seconds(text) * units.SECOND).round()
        return times.set(times > most, None).cast(pl.Int64)

    if table.frame[column].dtype == pl.Duration:
        table, unit = table.with_columns(pl.col(column).dt.total_microseconds() / 1e6), 1
    return _numbers(table, column, fast, _unless_plain(partial(units.parse_time, most=most), unit), spelt)


def has_timestamps(values: pl.Series) -> bool:
    if values.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return values.dtype in (pl.Datetime, pl.Date)
    first = values.drop_nulls().head(100).cast(pl.String)
    return bool(first.str.contains(timestamps.DATE).sum() > first.cast(pl.Float64, strict=False).count())


def instants(
    table: SourceTable, column: str, timezone: str, unit: float | None = None, signed: bool = False
) -> pl.Series:
    """Reads times as milliseconds, or as UTC timestamps. Without a `unit`, numbers that look like dates fail."""
    values = table.frame[column]
    if not has_timestamps(values):
        ambiguous_values.refuse_times_of_day(table, column)
        if unit is None:
            ambiguous_values.refuse_compact_dates(table, column)
        return seconds(table, column, limits.TIME_MS, unit or 1, signed)
    if values.dtype in (pl.Datetime, pl.Date):
        stamps = values.cast(pl.Datetime("us")) if values.dtype == pl.Date else values
        stamps = stamps if getattr(stamps.dtype, "time_zone", None) else timestamps.in_zone(stamps, timezone)
    else:
        stamps = timestamps.read_timestamps(table.with_columns(as_text(table, column)), column, timezone)
    table.refuse(
        stamps.is_null() & values.is_not_null(),
        column,
        lambda row: f"{quoted(row[column])} is not a timestamp in {timezone}; write one like 2024-03-01T09:30:00Z",
    )
    return stamps.dt.convert_time_zone("UTC").dt.round("1ms").dt.cast_time_unit("ms").alias(column)


def submits(table: SourceTable, column: str, timezone: str, unit: float | None = None) -> pl.Series:
    times = instants(table, column, timezone, unit)
    if unit is None and times.dtype.is_integer():
        ambiguous_values.refuse_serial_dates(table, column, times)
    return times


def booleans(table: SourceTable, column: str) -> pl.Series:
    values = table.frame[column]
    if values.dtype == pl.Boolean:
        return values
    return parsed(table.with_columns(names(table, column)), column, units.parse_boolean, pl.Boolean)


def one_of(*choices: str) -> Reader:
    return lambda table, column: parsed(table, column, partial(units.parse_choice, choices=choices), pl.String)


def gpu_models(table: SourceTable, column: str) -> pl.Series:
    dtype = table.frame[column].dtype
    if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
        table = table.with_columns(pl.col(column).cast(pl.List(pl.String), strict=False).list.join("|"))
    return parsed(table, column, fields.models, pl.String)


def documents(table: SourceTable, column: str, read: Callable[[Place], str | None]) -> pl.Series:
    """Reads cells that hold a struct, a map, JSON text, or `key=value,key=value`."""

    def parse(text: str) -> str | None:
        if text.lstrip().startswith(("{", "[", "null")):
            value = parse_json(text, "").value
        else:
            parts = (pair.partition("=") for pair in text.split(",") if pair)
            value = {key.strip(): rest.strip() or None for key, _, rest in parts}
        value = value["cell"] if is_nested else value
        if isinstance(value, list) and all(isinstance(pair, dict) and set(pair) == {"key", "value"} for pair in value):
            value = {str(pair["key"]): pair["value"] for pair in value}
        if isinstance(value, dict) and is_nested:
            value = _without_nulls(value)
        return read(Place(value, "")) if value else None

    is_nested = table.frame[column].dtype.is_nested()
    if is_nested:
        table = table.with_columns(pl.struct(cell=column).struct.json_encode().alias(column))
    return parsed(table, column, parse, pl.String)


def _without_nulls(value: dict[str, Any]) -> dict[str, Any]:
    """Drops null fields, which appear because a struct column has the keys of all its rows."""
    return {
        key: _without_nulls(each) if isinstance(each, dict) else each for key, each in value.items() if each is not None
    }


def checked(parse: Callable[[Any], str | None]) -> Reader:
    """Reads cells that hold a list or a struct, JSON text, or other text that `parse` knows."""

    def read(table: SourceTable, column: str) -> pl.Series:
        is_nested = table.frame[column].dtype.is_nested()
        if is_nested:
            table = table.with_columns(pl.struct(cell=column).struct.json_encode().alias(column))

        def cell(text: str) -> str | None:
            value: Any = parse_json(text, "").value if text.lstrip().startswith(("{", "[", "null")) else text
            value = value["cell"] if is_nested else value
            try:
                return (value and parse(value)) or None
            except fields.BadKeyError as error:
                raise Place(value, "").at(*error.keys).error(str(error)) from None

        return parsed(table, column, cell, pl.String)

    return read


class _Pairs(fields.Entry):
    labels: fields.Labels | None = None
    placed: fields.PodCounts | None = None


def pairs(kind: str) -> Reader:
    def read(place: Place) -> str | None:
        return pairs_as_text(getattr(fields.read_entry(_Pairs, Place({kind: place.value}, "")), kind))

    return partial(documents, read=read)


def entry(kind: type[fields.Entry]) -> Reader:
    def read(table: SourceTable, column: str) -> pl.Series:
        is_stored = isinstance(table, ambiguous_values.StoredTable)
        return documents(table, column, lambda place: entry_as_text(fields.read_entry(kind, place, is_stored)))

    return read
