"""Refuses columns whose numbers parse but probably mean something else, such as dates saved as numbers."""

import shlex

import polars as pl

from lab.formats.raw_trace import Row, SourceTable
from lab.model import units
from lab.model.errors import quoted

_SAMPLE = 100
_YEAR, _MONTH, _DAY = "(199[0-9]|20[0-4][0-9])", "(0[1-9]|1[0-2])", "(0[1-9]|[12][0-9]|3[01])"
_HOUR_ON = "(([01][0-9]|2[0-3])([0-5][0-9]){0,2})?"
_COMPACT_DATE = rf"^({_YEAR}{_MONTH}{_DAY}{_HOUR_ON}|({_DAY}{_MONTH}|{_MONTH}{_DAY}){_YEAR})([.,]0+)?$"
_TIME_OF_DAY = r"(?i)^([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.,][0-9]+)?)?( ?[ap]m)?$"
_AS_SECONDS = "if seconds are meant, end each value with s"


class StoredTable(SourceTable):
    """A table that the lab wrote, so its values are never ambiguous."""


def refuse_few_bytes(table: SourceTable, column: str, amounts: pl.Series, least: int, mapped_as: str) -> None:
    """Refuses sizes that seem to lack a unit. `mapped_as` is the column's name in `--map`, if it can have one."""
    flag = f", or give --map {shlex.quote(f'{mapped_as}={column}:GiB')}" if mapped_as else ""
    is_few = amounts.is_between(1, least - 1)
    if is_few.any() and not isinstance(table, StoredTable):
        is_bare = pl.col(column).cast(pl.String).str.contains(units.WITHOUT_UNIT)
        table.strict().refuse(is_bare & is_few, column, lambda row: units.few_bytes(str(row[column])) + flag)


def refuse_compact_dates(table: SourceTable, column: str) -> None:
    """Refuses a column in which most numbers spell a date, such as 20240131."""
    values = table.frame[column].drop_nulls()
    if isinstance(table, StoredTable) or not (values.dtype.is_numeric() or values.dtype == pl.String):
        return
    is_date = pl.col(column).cast(pl.String).str.contains(_COMPACT_DATE)
    if all(each.to_frame().select(is_date.mean() > 0.5).item() for each in (values.head(_SAMPLE), values)):
        problem = "may be a date or a number of seconds; write dates like 2024-01-31 09:30:00, or"
        table.strict().refuse(is_date, column, lambda row: f"{quoted(row[column])} {problem} {_AS_SECONDS}")


def refuse_serial_dates(table: SourceTable, column: str, milliseconds: pl.Series) -> None:
    """Refuses numbers that look like a spreadsheet's dates (days since 1900) in the years 1990 to 2050."""

    def problem(row: Row) -> str:
        return (
            f"{quoted(row[column])} may be days since 1900; if a spreadsheet has made days of the dates, save them "
            f"like 2024-03-01 09:30:00, or {_AS_SECONDS}"
        )

    has_unit = isinstance(table, StoredTable) or table.frame[column].dtype == pl.Duration
    if not has_unit and milliseconds.is_between(32_874_000, 54_789_000).all():
        is_bare = pl.col(column).cast(pl.String).str.contains("[0-9]$")
        table.strict().refuse((milliseconds % units.SECOND != 0) & is_bare, column, problem)


def refuse_times_of_day(table: SourceTable, column: str) -> None:
    """Refuses times of day. `09:00:00` is read as time since the start, unless the column goes backwards."""
    values = table.frame[column]
    if values.dtype not in (pl.String, pl.Time):
        return
    if not values.drop_nulls().head(_SAMPLE).cast(pl.String).str.contains(_TIME_OF_DAY).any():
        return
    text = pl.col(column).cast(pl.String)
    is_of_day, time = text.str.contains(_TIME_OF_DAY), text.str.replace(",", ".").str.to_time("%T%.f", strict=False)
    steps_back = is_of_day.all() & (time < time.forward_fill().shift())
    table.strict().refuse(
        (is_of_day & time.is_null()) | steps_back,
        column,
        lambda row: (
            f"{quoted(row[column])} looks like a time of day, and has no date; write one like 2024-03-01 09:30, or "
            "the time since the start like 9h30m"
        ),
    )
