"""Dates and times as people and programs write them."""

import polars as pl

from lab.formats.draft import Sheet
from lab.model.errors import InputError, quoted

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = rf"(?i)^(?:\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{2,4}}|(?:\w+,? )?(?:\d{{1,2}}[ -])?{_MONTH}[ -]\d)"
"""How a timestamp starts."""

_PARTS = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<date>.+?)"
    r"(?:(?:T|,? +)(?<clock>[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?) ?(?<half>[ap]m)?"
    r" ?(?:(?<offset>[+-][0-9]{2}(?::?[0-9]{2})?)(?: [a-z]{3,5})?|(?<utc>Z|UTC|GMT))?)?$"
)
_ONE_WAY = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y")
_EITHER_WAY = r"^([0-9]{1,2})[-/]([0-9]{1,2})[-/][0-9]{4}$"
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f%p", "%I:%M%p")


def read_timestamps(sheet: Sheet, column: str, timezone: str) -> pl.Series:
    """From text to UTC, with null for what is no timestamp."""
    text = sheet.frame[column]
    first = text.drop_nulls().head(1)
    form = "%Y-%m-%d" + ("T" if first.str.contains("T").any() else " ") + "%H:%M:%S"
    form += "%.f" * text.str.contains(".", literal=True).any()
    zoned = first.str.contains(r":[0-9][0-9](\.[0-9]+)?(Z|[+-][0-9:]+)$").any()
    # Most files write every time in one usual way, and the other ways are slow.
    usual = text.str.to_datetime(form + "%#z" * zoned, time_unit="us", strict=False, cache=False)
    usual = usual.set(usual.dt.year() < 1000, None)
    stamps = (usual if zoned else in_zone(usual, timezone)).dt.convert_time_zone("UTC")
    if usual.null_count() == text.null_count():
        return stamps
    rest = sheet.with_columns(pl.when(usual.is_null()).then(column))
    return stamps.fill_null(_spelt_otherwise(rest, column, timezone))


def _spelt_otherwise(sheet: Sheet, column: str, timezone: str) -> pl.Series:
    parts = sheet.frame[column].str.extract_groups(_PARTS).struct.unnest()
    forms = (*_ONE_WAY, *_day_and_month(sheet, column, parts["date"]))
    day = pl.when(pl.col("date").str.contains(r"[0-9]{4}")).then(
        pl.coalesce(pl.col("date").str.to_date(form, strict=False) for form in forms)
    )
    clock = pl.concat_str(pl.col("clock").fill_null("0:00").str.replace(",", "."), "half", ignore_nulls=True)
    time = pl.coalesce(clock.str.to_time(form, strict=False) for form in _CLOCKS)
    digits = pl.col("offset").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64)
    minutes = pl.when(pl.col("utc").is_null()).then(digits.sign() * (digits.abs() // 100 * 60 + digits.abs() % 100))
    read = parts.select(
        local=day.dt.combine(time, "us"),
        ahead=minutes.otherwise(0),
        is_zoned=pl.coalesce("offset", "utc").is_not_null(),
    )
    zoned = read.select((pl.col("local") - pl.duration(minutes="ahead")).dt.replace_time_zone("UTC")).to_series()
    return zoned.zip_with(read["is_zoned"], in_zone(read["local"], timezone).dt.convert_time_zone("UTC"))


def _day_and_month(sheet: Sheet, column: str, dates: pl.Series) -> tuple[str, ...]:
    """A number above 12, anywhere in the column, tells which comes first."""
    first, second = (dates.str.extract(_EITHER_WAY, group).cast(pl.Int32) for group in (1, 2))
    if (first > 12).any() and (second > 12).any():
        _refuse_order(sheet, column, second > 12, "has the month first, and other rows have the day first.")
    if (second > 12).any():
        return "%m/%d/%Y", "%m-%d-%Y"
    if not (first > 12).any() and (first != second).any():
        _refuse_order(sheet, column, first != second, "is not a timestamp with one meaning: day first, or month first?")
    return "%d/%m/%Y", "%d-%m-%Y"


def _refuse_order(sheet: Sheet, column: str, rows: pl.Series, problem: str) -> None:
    """The whole column is in doubt, so skipping rows would not help."""
    sheet.strict().refuse(rows, column, lambda row: f"{quoted(row[column])} {problem} Write dates like 2024-03-01")


def in_zone(stamps: pl.Series, timezone: str) -> pl.Series:
    return stamps.dt.replace_time_zone(timezone, ambiguous="earliest", non_existent="null")


def check_timezone(timezone: str) -> None:
    try:
        in_zone(pl.Series([0], dtype=pl.Datetime("us")), timezone or "?")
    except pl.exceptions.PolarsError:
        raise InputError(f"--timezone: {quoted(timezone)} is not a time zone; write one like Europe/Paris") from None
