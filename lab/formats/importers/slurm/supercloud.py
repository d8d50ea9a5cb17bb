"""`slurm-log.csv` of the MIT Supercloud (Samsi et al., HPEC 2021), which is the job table of Slurm's database."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats.column_maps import Reading
from lab.formats.importers.log import Log, joined
from lab.formats.importers.slurm.accounting import read_jobs
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.formats.sniff import FileHead

NAME = "supercloud"

_COLUMNS = {
    "JobID": "id_job",
    "Submit": "time_submit",
    "Start": "time_start",
    "End": "time_end",
    "AllocTRES": "tres_alloc",
    "ReqTRES": "tres_req",
    "User": "id_user",
    "Partition": "partition",
    "TimelimitRaw": "timelimit",
    "NNodes": "nodes_alloc",
    "ReqCPUS": "cpus_req",
}
_IMPLIED = (
    *("id_array_job", "id_array_task", "kill_requid", "nodelist", "derived_ec", "exit_code", "gres_used", "flags"),
    *("array_max_tasks", "array_task_pending", "constraints", "mem_req", "priority", "state", "time_eligible"),
    *("time_suspended", "track_steps", "job_type", "gres_req", "gres_alloc"),
)
_TRES = {"1": "cpu", "2": "mem", "4": "node", "1001": "gres/gpu:tesla", "1002": "gres/gpu:volta"}


def recognises(file: FileHead) -> bool:
    return file.has_columns("id_job", "time_submit", "time_start", "tres_alloc", least=3)


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    return joined([_jobs(file, how) for file in files])


def _jobs(file: FileHead, how: Reading) -> RawTrace:
    written = list(_COLUMNS.values())
    log = Log.of(file, how, written[:5], written[5:], _IMPLIED)
    frame = log.table.frame.select("origin", **{name: log.names(column) for name, column in _COLUMNS.items()})
    tres = pl.col("AllocTRES", "ReqTRES")
    for number, name in _TRES.items():
        tres = tres.str.replace(f"(^|,){number}=", f"${{1}}{name}=")
    # A spreadsheet may have saved an id as 1.6E+13, and a point would make it a step.
    frame = frame.with_columns(tres, pl.col("JobID").str.replace(".", "_", literal=True))
    raw = log.table
    table = SourceTable(
        frame, lambda origin, name: raw.locate(origin, _COLUMNS.get(name, name)), raw.bad, raw.separator
    )
    return replace(read_jobs(table, how), passed_over=log.passed_over)
