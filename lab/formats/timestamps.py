"""Dates and times as people and programs write them."""

import polars as pl

from lab.formats.dates import MONTH, read_dates
from lab.formats.raw_trace import SourceTable
from lab.model.errors import InputError, quoted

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
