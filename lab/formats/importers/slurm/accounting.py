"""What the fields of `sacct` mean. Each form of export is first brought to these fields."""

import polars as pl

from lab.formats import columns
from lab.formats.durations import seconds_by
from lab.formats.importers.log import Log, read
from lab.formats.importers.slurm.ids import job_ids
from lab.formats.importers.slurm.tres import CPUS, GRES, NODES, TRES, put_totals, refuse_unlike
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.formats.reading import Reading
from lab.model import limits
from lab.model.units import MINUTE, SECOND

ASKED = (
    *("JobID", "User", "Account", "Partition", "QOS", "State", "Submit", "Eligible", "Start", "End"),
    *("ElapsedRaw", "TimelimitRaw", "NNodes", "ReqTRES", "AllocTRES"),
)
COMMAND = f"sacct -a -X -D -P -S 2025-01-01 -E now -o {','.join(ASKED)}"

TIMES = ("Submit", "Start", "End")
_LIMITS = ("TimelimitRaw", "Timelimit")
FIELDS = (
    *("JobID", "JobIDRaw", "User", "Account", "Partition", "NodeList", "ElapsedRaw", "Elapsed", "ReqMem"),
    *(*TIMES, *_LIMITS, *TRES, *CPUS, *GRES, *NODES),
)
"""Those that are read."""
_CLOCK = r"^(?:([0-9]+)(?:-| days?,? ))?(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:\.[0-9]+)?)$"  # [DD-[HH:]]MM:SS


def read_jobs(raw: SourceTable, how: Reading) -> RawTrace:
    log = Log(raw, how, FIELDS)
    log.table = log.table.with_columns(JobID=pl.coalesce("JobID", "JobIDRaw"))
    log.require("JobID")
    log.table = log.table.with_columns(job_ids(log))
    log.skip("job-step", pl.col("JobID").str.contains(".", literal=True))
    log.blank(TIMES, ["Unknown", "None", "N/A"])
    log.blank([*_LIMITS, "Elapsed"], ["UNLIMITED", "INFINITE", "Partition_Limit", "INVALID"])
    log.require("Submit")
    submit, start, end = map(log.dates, TIMES)
    log.put(job=log.names("JobID"), submit=submit, recorded_start=start, recorded_end=end)
    log.put(duration=log.since_start())
    log.forget("JobID", "JobIDRaw", *TIMES)
    log.skip("never-started", read("recorded_start").is_null() | (pl.col("NodeList") == "None assigned"))
    for column in ("ElapsedRaw", "TimelimitRaw"):
        refuse_unlike(log, column, r"^-?\d+([.,]0)?$|^[\d.]+[Ee]", "is not a time as sacct writes it, in whole units")
    elapsed = log.seconds("ElapsedRaw").fill_null(_clock(log, "Elapsed"))
    log.put(duration=pl.coalesce(elapsed, read("duration")), estimate=_limit(log))
    log.put(queue=log.names("Account").fill_null(log.names("Partition")), user=log.names("User"))
    log.skip("zero-duration", read("duration") <= 0)
    put_totals(log)
    log.forget(*(name for name in FIELDS if name in log.table.frame.columns))
    return log.jobs()


def _clock(log: Log, column: str) -> pl.Series:
    refuse_unlike(log, column, _CLOCK, "is not a time; write one like 1-02:30:00")
    return columns.seconds(log.table.with_columns(seconds_by(log.table.frame[column], _CLOCK)), column, limits.TIME_MS)


def _limit(log: Log) -> pl.Series:
    """Reads the time limit. Slurm writes very large numbers for no limit."""
    minutes = columns.seconds(log.table, "TimelimitRaw", 2**33 * MINUTE, MINUTE / SECOND)
    limit = minutes.fill_null(_clock(log, "Timelimit"))
    return limit.set(~limit.is_between(1, limits.DURATION_MS).fill_null(True), None)
