"""The date of a timestamp: which of its parts is the day, the month and the year."""

import polars as pl

from lab.formats.raw_trace import SourceTable
from lab.model.errors import quoted

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"

_RESPELT = (
    (r"(\d)(?:st|nd|rd|th|日)", "$1"),
    (r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3"),
    (rf"^({MONTH})\W*(\d+)", "$2 $1"),
    (r"([a-z]{3})[a-z]*", " $1 "),
)
_PARTS = r"^(?<first>[0-9]{1,4})(?<mark>[-/., 年]+)(?<second>[0-9]{1,2}|[a-z]{3})[-/., 月]+(?<third>[0-9]{1,4})\.?$"
_FIRST, _SECOND, _THIRD = pl.col("first"), pl.col("second"), pl.col("third")


def read_dates(table: SourceTable, column: str, written: pl.Series) -> pl.Series:
    """Parses dates, with null for other text. All the rows together must settle the order of day, month and year."""
    distinct = written.drop_nulls().unique()
    text = distinct.str.to_lowercase()
    for pattern, instead in _RESPELT:
        text = text.str.replace(pattern, instead)
    parts = text.str.extract_groups(_PARTS).struct.unnest()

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
