"""Durations that are written as on a clock: `[DD-[HH:]]MM:SS`."""

import polars as pl

CLOCK = (
    r"^(?:(?<days>[0-9]+)(?:-| days?,? ))?(?:(?<hours>[0-9]+):)?"
    r"(?<minutes>[0-9]+):(?<seconds>[0-5][0-9](?:\.[0-9]+)?)$"
)


def clock_seconds(text: pl.Series) -> pl.Series:
    """Null for other text."""
    if not text.count():
        return text.cast(pl.Float64)
    parts = text.str.extract_groups(CLOCK).struct.unnest().cast(pl.Float64)
    hours = pl.col("days").fill_null(0) * 24 + pl.col("hours").fill_null(0)
    return parts.select(((hours * 60 + pl.col("minutes")) * 60 + pl.col("seconds")).alias(text.name)).to_series()
