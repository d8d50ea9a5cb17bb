"""Dates and times as people and programs write them."""

import polars as pl

from lab.formats.raw_trace import SourceTable
from lab.model.errors import InputError, quoted

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"

_RESPELT_DATES = (
    (r"(\d)(?:st|nd|rd|th|日)", "$1"),
    (r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3"),
    (rf"^({MONTH})\W*(\d+)", "$2 $1"),
    (r"([a-z]{3})[a-z]*", " $1 "),
)
_DATE_PARTS = (
    r"^(?<first>[0-9]{1,4})(?<mark>[-/., 年]+)(?<second>[0-9]{1,2}|[a-z]{3})[-/., 月]+(?<third>[0-9]{1,4})\.?$"
)
_FIRST, _SECOND, _THIRD = pl.col("first"), pl.col("second"), pl.col("third")


def read_dates(table: SourceTable, column: str, written: pl.Series) -> pl.Series:
    """Parses dates, with null for other text. All the rows together must settle the order of day, month and year."""
    distinct = written.drop_nulls().unique()
    text = distinct.str.to_lowercase()
    for pattern, instead in _RESPELT_DATES:
        text = text.str.replace(pattern, instead)
    parts = text.str.extract_groups(_DATE_PARTS).struct.unnest()

    def refuse(dates: pl.Expr, problem: str) -> None:
        """Refuses even under `--skip-bad-rows`, since the whole column is ambiguous."""
        rows = written.is_in(distinct.filter(parts.select(dates).to_series()).implode())
        table.strict().refuse(rows, column, lambda row: f"{quoted(row[column])} {problem} Write dates like 2024-03-01")

    def anywhere(dates: pl.Expr) -> bool:
        return bool(parts.select(dates.any()).item())

    ends_in_year, is_named = _FIRST.str.len_bytes() <= 2, _SECOND.str.contains("[a-z]")
    day_first = pl.when(ends_in_year).then(_date(_THIRD, _SECOND, _FIRST))
    month_first = pl.when(ends_in_year & ~is_named).then(_date(_THIRD, _FIRST, _SECOND))
    year_first = _date(_FIRST, _SECOND, _THIRD)
    has_month_first = month_first.is_not_null() & day_first.is_null()
    has_day_first = day_first.is_not_null() & month_first.is_null() & ~is_named
    if is_month_first := anywhere(has_month_first):
        if anywhere(has_day_first):
            refuse(has_month_first, "has the month first, and other rows have the day first.")
    elif not anywhere(has_day_first):
        is_dotted = pl.col("mark").str.contains(".", literal=True)  # points go with the day first
        refuse(
            (day_first != month_first) & ~is_dotted, "is not a timestamp with one meaning: day first, or month first?"
        )
    year_last = pl.coalesce(month_first, day_first) if is_month_first else day_first
    is_short = ends_in_year & year_last.is_not_null()
    if anywhere(_may_start_with_the_year(year_first.filter(is_short), year_last.filter(is_short))):
        refuse(is_short, "is not a timestamp with one meaning: year first, or year last?")
    dates = parts.select(pl.when(ends_in_year).then(year_last).otherwise(year_first)).to_series()
    return written.replace_strict(distinct, dates, default=None, return_dtype=pl.Date)


def _date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    """A year of two digits is one from 1970 to 2069."""
    century = pl.when(year.str.len_bytes() != 2).then(pl.lit("")).when(year < "70").then(20).otherwise(19)
    text = pl.when(year.str.len_bytes().is_in([2, 4])).then(pl.format("{}{}-{}-{}", century, year, month, day))
    return pl.coalesce(text.str.to_date(form, strict=False) for form in ("%Y-%m-%d", "%Y-%b-%d"))


def _may_start_with_the_year(year_first: pl.Expr, year_last: pl.Expr) -> pl.Expr:
    """Whether the year may come first. A log's days lie close together; with dashes, either order is usual."""
    gain = ((year_last.max() - year_last.min()) - (year_first.max() - year_first.min())).dt.total_days()
    has_dashes = ((pl.col("mark") == "-") & _SECOND.str.contains("[0-9]")).any()
    return year_first.is_not_null().all() & (gain > pl.when(has_dashes).then(-300).otherwise(300))


DATE = (
    r"(?i)^(?:\d{1,4}(?:[-/.年]|\. )\d{1,2}(?:[-/.月]|\. )\d|\d{8}[T _]\d"
    rf"|(?:\w+,? )?(?:\d{{1,4}}(?:st|nd|rd|th|\.)?[ /-]?)?{MONTH}[.,]?[ /-]*\d)"
)
"""How a timestamp starts."""

_RESPELT = (
    (r"[\s\u00a0\u202f]+", " "),
    (r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", ""),
    (r"(?i)([ap])\.m\.", "${1}m"),
    (r"^([A-Za-z]+ \d+) (\d+:\d.*) (\d{4})$", "$1 $3 $2"),  # as `date` prints it, with the year last
    (r"^(\d{8})[T _](\d\d)(\d\d)(\d\d)", "$1 $2:$3:$4"),
    (r"(?i) (\d{1,2}) ?([ap]m)\b", " $1:00 $2"),
)
_PARTS = (
    r"(?i)^(?<date>.+?)(?:(?:[T_:]|,? (?:at )?)"
    r"(?<clock>[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?) ?(?<half>[ap]m\b)?"
    r" ?(?:(?:UTC|GMT)?(?<sign>[+-])(?<hours>[01]?[0-9])(?::?(?<minutes>[0-5][0-9]))?(?: [a-z]{3,5}| ?[(\[].*[)\]])?"
    r"|\(?(?<utc>Z|UTC|GMT)\)?|\(?(?<zone>[a-z]{2,5}|[a-z]+/[a-z_/-]+)\)?)?)?$"
)
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f%p", "%I:%M%p")


def read_timestamps(table: SourceTable, column: str, timezone: str) -> pl.Series:
    """Parses timestamps into UTC. Other text gives null."""
    text = table.frame[column]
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
    rest = table.with_columns(pl.when(usual.is_null()).then(column))
    return stamps.fill_null(_spelt_otherwise(rest, column, timezone))


def _spelt_otherwise(table: SourceTable, column: str, timezone: str) -> pl.Series:
    text = table.frame[column]
    for pattern, instead in _RESPELT if text.str.contains(r"[^0-9/.:, -]|  |^[0-9]{8}").any() else ():
        text = text.str.replace_all(pattern, instead)
    parts = text.str.extract_groups(_PARTS).struct.unnest()
    clock = pl.concat_str(pl.col("clock").fill_null("0:00").str.replace(",", "."), "half", ignore_nulls=True)
    time = pl.coalesce(clock.str.to_time(form, strict=False) for form in _CLOCKS)
    hours, minutes = (pl.concat_str("sign", each).cast(pl.Int64).fill_null(0) for each in ("hours", "minutes"))
    read = parts.select(
        local=pl.lit(read_dates(table, column, parts["date"])).dt.combine(time, "us"),
        ahead=hours * 60 + minutes,
        is_zoned=pl.coalesce("sign", "utc").is_not_null(),
    )
    zoned = read.select((pl.col("local") - pl.duration(minutes="ahead")).dt.replace_time_zone("UTC")).to_series()
    local = _in_named_zone(table.with_columns(text.alias(column)), column, read["local"], parts["zone"], timezone)
    return zoned.zip_with(read["is_zoned"], local.dt.convert_time_zone("UTC"))


def _in_named_zone(table: SourceTable, column: str, local: pl.Series, names: pl.Series, timezone: str) -> pl.Series:
    """Applies named zones. Names like CST are ambiguous, so a name must match `--timezone` at that time."""
    stamps = in_zone(local, timezone)
    if not names.count():
        return stamps
    later = local.dt.replace_time_zone(timezone, ambiguous="latest", non_existent="null")
    is_first, is_later = (each.dt.to_string("%Z") == names.str.to_uppercase() for each in (stamps, later))
    table.strict().refuse(
        ~(is_first | is_later | (names == timezone)),
        column,
        lambda row: (
            f"{quoted(row[column])} names a zone that is not that of --timezone ({timezone}) at that time, and a "
            "name like PST or CST has several meanings; write an offset like -08:00 in its place, or give the one "
            "zone of all rows, like --timezone America/Los_Angeles"
        ),
    )
    return later.zip_with((is_later & ~is_first).fill_null(False), stamps)


def in_zone(stamps: pl.Series, timezone: str) -> pl.Series:
    return stamps.dt.replace_time_zone(timezone, ambiguous="earliest", non_existent="null")


def check_timezone(timezone: str) -> None:
    try:
        in_zone(pl.Series([0], dtype=pl.Datetime("us")), timezone or "?")
    except pl.exceptions.PolarsError:
        raise InputError(f"--timezone: {quoted(timezone)} is not a time zone; write one like Europe/Paris") from None
