"""Columns of durations that are not plain numbers: `1:30:00`, `90 min`, `1h 30m`, `PT1H30M`."""

import polars as pl

from lab.model.units import CLOCK, SECONDS_IN

_WORDS = {"days": "d|days?", "hours": "h|hrs?|hours?", "minutes": "m|mins?|minutes?", "seconds": "s|secs?|seconds?"}
_COUNTS = [rf"(?:(?P<{part}>[0-9]+(?:\.[0-9]+)?) ?(?:{words}),? ?)?" for part, words in _WORDS.items()]
_IN_WORDS = f"(?i)^{''.join(_COUNTS)}$"
_ISO = f"^P{_COUNTS[0].upper()}(?:T{''.join(_COUNTS[1:]).upper()})?$"


def seconds_by(text: pl.Series, pattern: str) -> pl.Series:
    """Parses durations by a pattern whose groups are days, hours, minutes and seconds. Other text gives null."""
    if not text.count():
        return text.cast(pl.Float64)
    parts = text.str.extract_groups(pattern).struct.rename_fields(list(SECONDS_IN)).struct.unnest().cast(pl.Float64)
    total = pl.sum_horizontal(pl.col(part) * seconds for part, seconds in SECONDS_IN.items())
    return parts.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(total).alias(text.name)).to_series()


def spelt_seconds(text: pl.Series) -> pl.Series:
    """Parses durations like `1:30:00`, `90 min` or `PT1H30M` into seconds. Other text gives null."""
    seconds = seconds_by(text, f"^{CLOCK}$")
    for pattern in (_IN_WORDS, _ISO):
        if seconds.count() < text.count():
            seconds = seconds.fill_null(seconds_by(text, pattern))
    return seconds
