"""Any table, with `--map` to say what its columns are."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats import columns
from lab.formats.column_maps import Mapped, Reading, parse_map, resource_of, unit_in_name
from lab.formats.importers.log import GPUS_A_NODE, TOTAL, Log, bad_rows, joined, read
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.formats.sniff import FileHead, spelt_as_known
from lab.formats.table_files import read_rows
from lab.formats.tables import LAYOUTS, require_columns, unknown_column
from lab.model import limits
from lab.model.errors import InputError, quoted, suggestion
from lab.model.fields import JOB_DURATIONS
from lab.model.trace import RESOURCE, amount
from lab.model.units import GPU, MILLI

NAME = "table"

_JOBS = LAYOUTS["jobs"]
_NOTHING = ("null", "none", "nan", "n/a", "na", "nat", "unknown")


def recognises(file: FileHead) -> bool:
    return False


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    written = joined([_jobs(file, how) for file in files])
    jobs = written.jobs.frame
    if jobs.height and not jobs["replicas"].count() and jobs.select((amount(GPU) > GPUS_A_NODE * MILLI).any()).item():
        written.notes.warnings.append(
            f"`gpu` is for each pod, and some ask for more than {GPUS_A_NODE}; if it is the job's total, map total_gpu"
        )
    return written


def _jobs(file: FileHead, how: Reading) -> RawTrace:
    asked = parse_map(how.map)
    known = [*(each.column for each in asked.values()), *_JOBS.known]
    raw = _flattened(read_rows(file, known, bad=bad_rows(how)), asked)
    mapped = _completed(asked, raw, file)
    log = Log(raw, how)
    taken = {each.column for each in mapped.values()} | {"origin"}
    for column in (column for column in raw.frame.columns if column not in taken):
        log.passed_over += unknown_column(raw, "jobs", column, mapped, is_mapped=True)
    log.blank([mapped[name].column for name in ("recorded_start", "recorded_end") if name in mapped], _NOTHING)
    log.require(mapped["submit"].column)
    has_totals = any(name.startswith("total_") for name in mapped)
    for name, each in mapped.items():
        own = "pods" if name == "replicas" and has_totals else name
        if resource := resource_of(name):
            own = (TOTAL if name.startswith("total_") else RESOURCE) + resource
        log.put({own: _read(log, name, each)})
    _put_times(log, mapped)
    if "task" in mapped and "job" in mapped:
        log.table = log.table.with_columns(origin=pl.col("origin").first().over(read("job")))
        log.table = log.table.holding(log.table.frame.sort("origin", maintain_order=True))
    return log.jobs(with_empty=not any(map(resource_of, mapped)))


def _flattened(raw: SourceTable, asked: dict[str, Mapped]) -> SourceTable:
    """Flattens nested columns, so that `resources.gpu` names the field `gpu` of the column `resources`."""
    frame = raw.frame
    for _ in range(limits.DOCUMENT_DEPTH):
        nested = [name for name, dtype in frame.schema.items() if dtype == pl.Struct]
        opened = [name for name in nested if any(each.column.startswith(f"{name}.") for each in asked.values())]
        if not opened:
            break
        inner = (each.alias(f"{name}.{each.name}") for name in opened for each in frame[name].struct.unnest())
        frame = frame.drop(opened).with_columns(*inner)
    return raw.holding(frame)


def _completed(asked: dict[str, Mapped], raw: SourceTable, file: FileHead) -> dict[str, Mapped]:
    """Matches the mapping to the file's spelling, and adds the columns that already have the lab's names."""
    present, mapped = [name for name in raw.frame.columns if name != "origin"], {}
    for name, each in asked.items():
        column = each.column if each.column in present else next(iter(spelt_as_known(present, [each.column])), None)
        if column is None:
            fix = suggestion(each.column, present)
            raise InputError(f"{file.path}: --map {name}: there is no column {quoted(each.column)}; {fix}")
        mapped[name] = replace(each, column=column)
    free = [column for column in present if column not in {each.column for each in mapped.values()}]
    spelt = _JOBS.spellings(raw, free)
    resources = set(map(resource_of, mapped))
    for column in free:
        name = spelt.get(column, column)
        is_own = name in _JOBS.known[1:] or name.startswith(RESOURCE)
        if is_own and name not in mapped and (resource_of(name) or name) not in resources:
            mapped[name] = Mapped(column)
    needed = ["submit"] + ["duration"] * ("recorded_end" not in mapped)
    require_columns(raw, [name for name in needed if name not in mapped], file.path, how_to_map=True)
    return mapped


def _read(log: Log, name: str, mapped: Mapped) -> pl.Series:
    column, unit = mapped.column, mapped.unit
    is_numeric = resource_of(name) or name in (*JOB_DURATIONS, "wait", *_JOBS.instants)
    if unit is None and is_numeric and (implied := unit_in_name(name, column)):
        word, unit = implied
        log.notes.warnings.append(
            f"{quoted(column)} is taken to be in {word}; --map {name}={column}:UNIT names another"
        )
    if resource := resource_of(name):
        return columns.amounts(log.table, column, resource, unit, mapped_as=name)
    if name == "submit":
        return columns.submits(log.table, column, log.timezone, unit)
    if name in _JOBS.instants:
        return columns.instants(log.table, column, log.timezone, unit, signed=True)
    if name in (*JOB_DURATIONS, "wait"):
        return columns.seconds(log.table, column, unit=unit or 1, signed=name in ("duration", "wait"))
    return log.names(column) if name == "job" else _JOBS.readers[name](log.table, column)


def _put_times(log: Log, mapped: dict[str, Mapped]) -> None:
    """Fills in whichever of duration, start and end is missing from the other two."""
    kind = log.table.frame.select(read("submit")).dtypes[0]
    for name in (name for name in ("recorded_start", "recorded_end") if name in mapped):
        is_unlike = read(name).is_not_null() & (log.table.frame.select(read(name)).dtypes[0] != kind)
        problem = "write this as the submit time is: both timestamps, or both numbers"
        log.table.strict().refuse(is_unlike, mapped[name].column, problem)
    if "wait" in mapped and "recorded_start" not in mapped:
        log.put(recorded_start=(read("submit").cast(pl.Int64) + read("wait")).cast(kind))
    if log.has("recorded_start") and "recorded_end" in mapped:
        log.put(duration=pl.coalesce(*[read("duration")] * ("duration" in mapped), log.since_start()))
    elif "duration" not in mapped:
        log.put(duration=read("recorded_end").cast(pl.Int64) - read("submit").cast(pl.Int64))
        log.notes.warnings.append("no start is mapped, so a job runs from its submit to its end, including its wait")
    has_no_start = read("recorded_start").is_null() if log.has("recorded_start") else pl.lit(False)
    log.skip("never-started", read("duration").is_null() | has_no_start)
