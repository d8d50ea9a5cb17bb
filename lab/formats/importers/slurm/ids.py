"""Slurm's job ids. `101.0` is the first step of job 101, or that job itself as pandas writes it."""

import polars as pl

from lab.formats.importers.log import Log
from lab.model.errors import quoted

_NOT_OF_STEPS = ("User", "Partition", "TimelimitRaw", "Timelimit", "ReqTRES")


def job_ids(log: Log) -> pl.Series:
    """Reads the job ids, and removes a trailing `.0` unless it marks a job step."""
    frame, written = log.table.frame, pl.col("JobID")
    has_point = written.str.ends_with(".0") | written.str.ends_with(",0")
    if telling := [name for name in _NOT_OF_STEPS if name in log.present]:
        is_job = has_point & pl.any_horizontal(pl.col(telling).is_not_null())
    else:
        is_job = has_point & written.str.contains("[.,]").all()
    if not frame.select(is_job.any()).item():
        return frame["JobID"]
    whole = written.str.replace_all(r"[.,]0(_|$)", "$1")
    is_job &= ~whole.is_in(written.implode())
    if not telling:
        log.table.strict().refuse(
            is_job & ~written.is_first_distinct(),
            "JobID",
            lambda row: (
                f"{quoted(row['JobID'])} is there twice, and may be a step or a job whose id has become a number; "
                "keep the ids as text, or export again with -X and the field User"
            ),
        )
    return frame.select(pl.when(is_job).then(whole).otherwise(written)).to_series()
