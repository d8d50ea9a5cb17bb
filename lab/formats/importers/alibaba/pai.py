"""2020: the tables of jobs, tasks and machines of PAI (Weng et al., NSDI 2022). They come without a header."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats.column_maps import Reading
from lab.formats.importers.log import GIB, Log, joined, read
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.formats.sniff import LINES_ABOVE, FileHead
from lab.model.errors import InputError
from lab.model.trace import RESOURCE, Notes
from lab.model.units import CPU, GPU, MEMORY

NAME = "alibaba-2020"

_JOBS, _TASKS, _MACHINES = "pai_job_table", "pai_task_table", "pai_machine_spec"
_COMMON = ("status", "start_time", "end_time")
_HEADERS = {
    _JOBS: ("job_name", "inst_id", "user", *_COMMON),
    _TASKS: ("job_name", "task_name", "inst_num", *_COMMON, "plan_cpu", "plan_mem", "plan_gpu", "gpu_type"),
    _MACHINES: ("machine", "gpu_type", "cap_cpu", "cap_mem", "cap_gpu"),
}
_STATUS, _NUMBER = "(Terminated|Failed|Running|Waiting)", r"[\d.,E+-]*"
_ROWS = {
    _JOBS: (".+", ".*", ".*", _STATUS, *[_NUMBER] * 2),
    _TASKS: (".+", ".*", _NUMBER, _STATUS, *[_NUMBER] * 5, ".*"),
    _MACHINES: (".+", "(CPU|MISC|T4|P100|V100|V100M32)", *[r"\d[\d.,E+-]*"] * 3),
}
_PERCENT = 0.01


def recognises(file: FileHead) -> bool:
    return _table_of(file) is not None


def _table_of(file: FileHead) -> str | None:
    """Tells which PAI table a file holds, by its header or else by one of its first rows."""
    lines = file.text.splitlines()[:LINES_ABOVE]
    rows = [[cell.strip(' "') for cell in line.split(mark)] for line in lines for mark in ",;\t"]
    for table, patterns in _ROWS.items():
        alike = (row for row in rows if len(row) >= len(patterns) and not any(row[len(patterns) :]))
        if file.has_columns(*_HEADERS[table]) or any(all(map(re.fullmatch, patterns, row)) for row in alike):
            return None if _is_headed_otherwise(file, table) else table
    return None


def _is_headed_otherwise(file: FileHead, table: str) -> bool:
    """Whether the file has another table's header: a first line that is as wide, and has no number."""
    cells = re.split(r"[,;\t]", file.lines[0]) if file.lines else []
    is_header = sum(map(bool, cells)) >= len(_HEADERS[table]) and not any(re.match(r' ?"?\d', cell) for cell in cells)
    return is_header and not file.has_columns(*_HEADERS[table])


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    tables: dict[str, list[FileHead]] = {table: [] for table in _HEADERS}
    for file in files:
        table = _table_of(file) or next((table for table in _HEADERS if table in file.path.name), None)
        if table is None:
            raise InputError(f"{file.path}: this is none of {', '.join(_HEADERS)}; leave it out")
        if len(file.lines) > 1 or not file.has_columns(*_HEADERS[table]):
            tables[table].append(file)
    raw_traces = [_machines(file, how) for file in tables[_MACHINES]]
    if tables[_JOBS] or tables[_TASKS]:
        given = (*tables[_JOBS], *tables[_TASKS])[0]
        jobs, tasks = (_the_one(table, tables[table], given) for table in (_JOBS, _TASKS))
        return replace(joined([*raw_traces, _jobs(jobs, tasks, how)]), more_files=[jobs.path, tasks.path])
    return joined(raw_traces)


def _the_one(table: str, named: Sequence[FileHead], other: FileHead) -> FileHead:
    """Finds the one file of a table. If it is not named, it is looked for beside the `other` table."""
    if len(named) > 1:
        raise InputError(f"{named[1].path}: {named[0].path} is a {table} too; name one")
    beside = (other.path.with_name(table + suffix) for suffix in (".csv", ".csv.gz", ".tar.gz"))
    for file in named or [FileHead(path) for path in beside if path.is_file()]:
        return file
    raise InputError(f"{other.path}: this needs {table}.csv; put it beside this file, or give both to `lab import`")


def _log(file: FileHead, table: str, how: Reading) -> Log:
    return Log.of(file, how, _HEADERS[table], header=_HEADERS[table])


def _machines(file: FileHead, how: Reading) -> RawTrace:
    log = _log(file, _MACHINES, how)
    log.require("machine")
    log.put(
        {
            RESOURCE + CPU: log.amounts("cap_cpu", CPU),
            RESOURCE + MEMORY: log.amounts("cap_mem", MEMORY, GIB),
            RESOURCE + GPU: log.amounts("cap_gpu", GPU),
        },
        name=log.names("machine"),
        gpu_model=log.names("gpu_type").replace("CPU", None),
    )
    return log.nodes()


def _tasks(file: FileHead, how: Reading) -> tuple[pl.DataFrame, Notes]:
    """Reads the tasks. `gpu_type` is what a task got, not what it asked for. A bad task makes its job bad."""
    log = _log(file, _TASKS, how)
    log.require("job_name")
    name = log.names("task_name").fill_null("task")
    tasks = log.table.frame.select(
        "origin",
        job_name=log.names("job_name"),
        name=name,
        pods=log.whole("inst_num"),
        start=log.clock("start_time"),
        end=log.clock("end_time"),
        cpu=log.amounts("plan_cpu", CPU, _PERCENT),
        memory=log.amounts("plan_mem", MEMORY, GIB),
        gpu=log.amounts("plan_gpu", GPU, _PERCENT),
    )
    bad = log.table.bad
    is_bad = pl.col("origin").is_in(bad.origins.implode()) if bad else pl.lit(False)
    turn = pl.int_range(1, pl.len() + 1).over("job_name", "name")
    name_apart = pl.when(turn > 1).then(pl.format("{}#{}", "name", turn)).otherwise("name")
    return tasks.with_columns(name=name_apart, is_bad=is_bad).drop("origin"), bad.notes if bad else Notes()


def _jobs(of_jobs: FileHead, of_tasks: FileHead, how: Reading) -> RawTrace:
    log, (tasks, notes) = _log(of_jobs, _JOBS, how), _tasks(of_tasks, how)
    log.notes.add(notes)
    log.require("job_name")
    log.put(job=log.names("job_name"), user=log.names("user"), submit=log.clock("start_time"))
    frame = log.table.frame.with_columns(job_name=read("job"), job_end=log.clock("end_time"))
    if strays := tasks.join(frame, "job_name", "anti").height:
        log.notes.add(Notes(skipped={"task-without-job": strays}))
    frame = frame.join(tasks, "job_name", "left", maintain_order="left_right")
    log.table = SourceTable(frame.filter(~pl.col("is_bad").any().over("origin")), log.table.locate, log.table.bad)
    ended = pl.coalesce(pl.col("end").max().over("origin"), "job_end")
    log.put(recorded_start=pl.col("start").min().over("origin"), recorded_end=ended)
    has_no_end = read("recorded_end").is_null() & (pl.col("status") != "Running")
    log.put(duration=pl.when(has_no_end).then(0).otherwise(log.since_start()))
    log.skip("never-started", read("recorded_start").is_null())
    log.require("start_time")
    log.skip("zero-duration", read("duration") <= 0)
    has_pods = pl.col("pods").fill_null(0) > 0
    log.skip("no-resources", ~has_pods.any().over("origin"))
    log.table = log.table.holding(log.table.frame.filter(has_pods))
    amounts = {RESOURCE + CPU: pl.col("cpu"), RESOURCE + MEMORY: pl.col("memory"), RESOURCE + GPU: pl.col("gpu")}
    log.put(amounts, task=pl.col("name"), replicas=pl.col("pods"))
    return log.jobs()
