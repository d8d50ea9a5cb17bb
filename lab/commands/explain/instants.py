"""`--at`, on the trace's clock."""

import re

import polars as pl

from lab.commands.flags import milliseconds
from lab.formats.raw_trace import SourceTable
from lab.formats.timestamps import DATE, read_timestamps
from lab.model.errors import InputError, quoted
from lab.model.trace import Notes
from lab.model.units import iso_time
from lab.replay.watching import Loaded

NOW = "now"


def instant(written: object, loaded: Loaded, timezone: str) -> int:
    if written == NOW:
        return last_input(loaded)
    if re.match(DATE, text := str(written).strip()):
        return _of_timestamp(text, loaded.batch.trace.notes, timezone)
    return milliseconds("--at", written)


def last_input(loaded: Loaded) -> int:
    """The last submit or change: in a snapshot, the present."""
    inputs = loaded.batch.inputs
    times = (inputs.arrays["jobs"]["submit"], inputs.arrays["changes"]["at"], inputs.quotas.arrays["revisions"]["at"])
    return max(int(each.max(initial=0)) for each in times)


def clock_start(notes: Notes) -> int | None:
    """With another load, the times are no longer those of the calendar."""
    return notes.clock_start if notes.arrival_speedup == 1 else None


def _of_timestamp(text: str, notes: Notes, timezone: str) -> int:
    if (start := clock_start(notes)) is None:
        raise InputError(f"--at: {quoted(text)} is a date, and this run has none; write seconds, or a duration like 2h")
    sheet = SourceTable(pl.DataFrame({"origin": [0], "at": [text]}), lambda *_: "--at")
    if (stamp := read_timestamps(sheet, "at", timezone).dt.epoch("ms").item()) is None:
        raise InputError(f"--at: {quoted(text)} is no time in {timezone}; write one like '2024-03-01 09:30'")
    if stamp < start:
        raise InputError(f"--at: {quoted(text)} is before the trace begins; write {iso_time(start)} UTC or later")
    return int(stamp) - start
