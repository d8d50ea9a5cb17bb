"""Turns a column, typed or as text, into the lab's whole numbers.

Plain numbers go the fast way. Whatever that does not accept goes to the same parsers as a scenario's fields, once for
each distinct value, so both say the same about `64Gi` and about `4 gigs`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from lab.formats import fields
from lab.formats.documents import Place, parse_json
from lab.formats.draft import Sheet
from lab.formats.entries import entry_as_text, pairs_as_text
from lab.model import limits, units
from lab.model.errors import InputError, quoted

Reader = Callable[[Sheet, str], pl.Series]

_DATE = r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}"
_ZONE = r"\d:\d{2}(\.\d+)?\s*(Z|[+-]\d{2}(:?\d{2})?)$"
_CLOCKS = ("%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M")


def as_text(sheet: Sheet, column: str) -> pl.Series:
    values = sheet.frame[column]
    if values.dtype.is_nested() or values.dtype in (pl.Binary, pl.Duration, pl.Object):
        sheet.refuse(values.is_not_null(), column, f"a column of type {values.dtype} cannot be read here")
        return pl.repeat(None, len(values), dtype=pl.String, eager=True).alias(column)
    return values.cast(pl.String)


def names(sheet: Sheet, column: str) -> pl.Series:
    values = sheet.frame[column]
    if (
        values.dtype.is_float()
        and (values.fill_nan(None).abs() < limits.AMOUNT).all()
        and (values.floor() == values).all()
    ):
        return values.fill_nan(None).cast(pl.Int64).cast(pl.String)  # pandas stores whole numbers with gaps as floats
    text = as_text(sheet, column)
    return text.replace("", None) if (text == "").any() else text


def job_names(sheet: Sheet, column: str) -> pl.Series:
    values = sheet.frame[column]
    if values.dtype == pl.Int128:  # from parts of which some are signed; Arrow has no such type
        narrow = values.cast(pl.Int64, strict=False)
        return narrow if narrow.null_count() == values.null_count() else names(sheet, column)
    return values if values.dtype.is_integer() else names(sheet, column)


def parsed(sheet: Sheet, column: str, parse: Callable[[str], Any], dtype: Any) -> pl.Series:
    text, meanings = as_text(sheet, column), {}
    for written in text.drop_nulls().unique(maintain_order=True):
        try:
            meanings[written] = parse(written)
        except ValueError as error:
            sheet.refuse(text == written, column, str(error).removeprefix(": "))
    meaning = pl.Series(list(meanings.values()), dtype=dtype)
    return text.replace_strict(pl.Series(list(meanings), dtype=pl.String), meaning, default=None, return_dtype=dtype)


def _numbers(sheet: Sheet, column: str, fast: Callable[[pl.Expr], pl.Expr], parse: Callable[[str], int]) -> pl.Series:
    """`fast` gives null for a number that it does not accept."""
    values = sheet.frame[column]
    if not values.dtype.is_numeric() or values.dtype == pl.Float32:  # 0.1 as a Float32 is not 0.1 once widened
        values = as_text(sheet, column)
    numbers = values.cast(pl.Float64, strict=False).to_frame().select(fast(pl.first()).cast(pl.Int64)).to_series()
    if numbers.null_count() > values.null_count():
        rest = sheet.with_columns(pl.when(numbers.is_null()).then(values).alias(column))
        numbers = numbers.fill_null(parsed(rest, column, parse, pl.Int64))
    return numbers.alias(column)


def whole_numbers(sheet: Sheet, column: str, *, least: int, most: int, dtype: Any = pl.Int32) -> pl.Series:
    def fast(number: pl.Expr) -> pl.Expr:
        return pl.when(number.is_between(least, most) & (number == number.floor())).then(number)

    return _numbers(sheet, column, fast, partial(units.parse_whole, least=least, most=most)).cast(dtype)


def whole(least: int, most: int) -> Reader:
    return partial(whole_numbers, least=least, most=most)


def trace_numbers(sheet: Sheet, column: str) -> pl.Series:
    most = 2**63 - 1
    exact = sheet.frame[column].cast(pl.Int64, strict=False) if sheet.frame[column].dtype.is_integer() else None
    if exact is not None and exact.null_count() == sheet.frame[column].null_count():
        return exact
    return parsed(sheet, column, partial(units.parse_whole, least=-most, most=most), pl.Int64)


def amounts(sheet: Sheet, column: str, resource: str) -> pl.Series:
    def fast(number: pl.Expr) -> pl.Expr:
        scaled = number * units.scale_of(resource)
        # Rounding up must not turn 0.1 + 0.2 into 301 thousandths.
        rounded = pl.when((scaled - scaled.round()).abs() < 1e-6).then(scaled.round()).otherwise(scaled.ceil())
        return pl.when(scaled.is_between(0, limits.AMOUNT)).then(rounded)

    return _numbers(sheet, column, fast, partial(units.parse_quantity, resource=resource))


def seconds(sheet: Sheet, column: str, most: int = limits.DURATION_MS) -> pl.Series:
    def fast(number: pl.Expr) -> pl.Expr:
        return pl.when((number * units.SECOND).is_between(0, most)).then((number * units.SECOND).round())

    if sheet.frame[column].dtype == pl.Duration:
        sheet = sheet.with_columns(pl.col(column).dt.total_microseconds() / 1e6)
    return _numbers(sheet, column, fast, partial(units.parse_time, most=most))


def instants(sheet: Sheet, column: str, timezone: str) -> pl.Series:
    """Milliseconds, or timestamps in UTC if that is what the column holds."""
    values = as_text(sheet, column) if sheet.frame[column].dtype in (pl.Categorical, pl.Enum) else sheet.frame[column]
    if values.dtype in (pl.Datetime, pl.Date):
        stamps = values.cast(pl.Datetime("us")) if values.dtype == pl.Date else values
        stamps = stamps if getattr(stamps.dtype, "time_zone", None) else _in_zone(stamps, timezone)
    elif values.dtype == pl.String and values.drop_nulls().head(1).str.contains(_DATE).any():
        stamps = _timestamps(values, timezone)
    else:
        return seconds(sheet, column, limits.TIME_MS)
    sheet.refuse(
        stamps.is_null() & values.is_not_null(),
        column,
        lambda row: f"{quoted(row[column])} is not a timestamp in {timezone}; write one like 2024-03-01T09:30:00Z",
    )
    return stamps.dt.convert_time_zone("UTC").dt.round("1ms").dt.cast_time_unit("ms").alias(column)


def _timestamps(text: pl.Series, timezone: str) -> pl.Series:
    text = text.str.replace(r"^(\d{4}-\d{2}-\d{2}) ", "${1}T").str.replace(r"\s*(UTC|z)$", "Z")
    written = pl.first()
    local = (written.str.to_datetime(form, time_unit="us", strict=False) for form in (*_CLOCKS, "%Y-%m-%d"))
    stamps = _in_zone(text.to_frame().select(pl.coalesce(local)).to_series(), timezone).dt.convert_time_zone("UTC")
    if text.str.contains(_ZONE).any():
        zoned = (
            written.str.to_datetime(form + "%#z", time_unit="us", time_zone="UTC", strict=False) for form in _CLOCKS
        )
        stamps = stamps.fill_null(text.to_frame().select(pl.coalesce(zoned)).to_series())
    return stamps


def _in_zone(stamps: pl.Series, timezone: str) -> pl.Series:
    return stamps.dt.replace_time_zone(timezone, ambiguous="earliest", non_existent="null")


def check_timezone(timezone: str) -> None:
    try:
        _in_zone(pl.Series([0], dtype=pl.Datetime("us")), timezone or "?")
    except pl.exceptions.PolarsError:
        raise InputError(f"--timezone: {quoted(timezone)} is not a time zone; write one like Europe/Paris") from None


def booleans(sheet: Sheet, column: str) -> pl.Series:
    values = sheet.frame[column]
    if values.dtype == pl.Boolean:
        return values
    return parsed(sheet.with_columns(names(sheet, column)), column, units.parse_boolean, pl.Boolean)


def one_of(*choices: str) -> Reader:
    return lambda sheet, column: parsed(sheet, column, partial(units.parse_choice, choices=choices), pl.String)


def gpu_models(sheet: Sheet, column: str) -> pl.Series:
    dtype = sheet.frame[column].dtype
    if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
        sheet = sheet.with_columns(pl.col(column).cast(pl.List(pl.String), strict=False).list.join("|"))
    return parsed(sheet, column, fields.models, pl.String)


def _documents(sheet: Sheet, column: str, read: Callable[[Place], str | None]) -> pl.Series:
    """A struct, a map, JSON text, or `key=value,key=value`."""

    def parse(text: str) -> str | None:
        if text.lstrip().startswith(("{", "[", "null")):
            value = parse_json(text, "").value
        else:
            value = {
                key.strip(): rest.strip() or None for key, _, rest in (p.partition("=") for p in text.split(",") if p)
            }
        value = value["cell"] if is_nested else value
        if isinstance(value, list) and all(isinstance(pair, dict) and set(pair) == {"key", "value"} for pair in value):
            value = {str(pair["key"]): pair["value"] for pair in value}
        if isinstance(value, dict) and is_nested:
            value = _without_nulls(value)
        return read(Place(value, "")) if value else None

    is_nested = sheet.frame[column].dtype.is_nested()
    if is_nested:
        sheet = sheet.with_columns(pl.struct(cell=column).struct.json_encode().alias(column))
    return parsed(sheet, column, parse, pl.String)


def _without_nulls(value: dict[str, Any]) -> dict[str, Any]:
    """A struct has every row's keys in each row."""
    return {
        key: _without_nulls(each) if isinstance(each, dict) else each for key, each in value.items() if each is not None
    }


class _Pairs(fields.Entry):
    labels: fields.Labels | None = None
    placed: fields.PodCounts | None = None


def pairs(kind: str) -> Reader:
    def read(place: Place) -> str | None:
        return pairs_as_text(getattr(fields.read_entry(_Pairs, Place({kind: place.value}, "")), kind))

    return partial(_documents, read=read)


def entry(kind: type[fields.Entry]) -> Reader:
    return partial(_documents, read=lambda place: entry_as_text(fields.read_entry(kind, place)))
