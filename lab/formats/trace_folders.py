"""The lab's own tables, in a folder or as files, from which a range of traces can be read."""

import contextlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl
from pydantic import BaseModel, ValidationError

from lab.formats import columns, raw_trace
from lab.formats.column_maps import Reading
from lab.formats.documents import Place, parse_json
from lab.formats.frames import FrameTable
from lab.formats.kubernetes.object_table import from_the_start
from lab.formats.kubernetes.schedulers import implied_by_file
from lab.formats.parquet_files import CLOCK_KEY, POLICY_KEY, ParquetTable
from lab.formats.raw_trace import BadRows, PassedOver, RawTrace, SourceTable
from lab.formats.resolve.jobs import without_bad_jobs
from lab.formats.sniff import FileHead, spelt_as_known
from lab.formats.table_files import read_rows
from lab.formats.tables import LAYOUTS, read_table, start_clock
from lab.model.errors import InputError
from lab.model.scenario import PolicyChoice
from lab.model.trace import Notes

OMITTED_KEY = "lab.omitted"


class _Entry(BaseModel, defer_build=True):
    name: str
    hint: str
    looks_meant: bool
    kueue_reads_it: bool
    part_of: frozenset[str]
    counted: tuple[int, float] | None


class _Omitted(BaseModel, defer_build=True):
    passed_over: list[_Entry]
    skipped: dict[str, int]


def omitted_text(passed_over: Sequence[PassedOver], notes: Notes) -> str | None:
    """Serialises the omissions that may matter. Skipped rows matter only if they are the majority."""
    counts = {each.name: (each.jobs, each.gpu_hours) for each in notes.unmodelled}
    entries = {
        (each.name, each.part_of): _Entry(
            name=each.name,
            hint=each.hint,
            looks_meant=each.looks_meant,
            kueue_reads_it=each.kueue_reads_it,
            part_of=each.part_of,
            counted=counts.get(each.name),
        )
        for each in passed_over
        if each.may_matter and (each.name in counts or not each.resources)
    }
    skipped = notes.skipped if "skipped-rows" in notes.caveats else {}
    omitted = _Omitted(passed_over=list(entries.values()), skipped=skipped)
    return json.dumps(omitted.model_dump(), default=sorted) if entries or skipped else None


def read_omitted(place: Place, notes: Notes) -> list[PassedOver]:
    try:
        omitted = _Omitted.model_validate(place.value)
    except ValidationError:
        raise place.error("this has changed since the lab wrote it; import the trace again") from None
    notes.add(Notes(skipped=omitted.skipped))
    return [PassedOver(**vars(each)) for each in omitted.passed_over]


class Table:
    """One of the lab's tables, in any format. The rows of several files are concatenated."""

    def __init__(self, kind: str, paths: Sequence[Path] | FrameTable, skip_bad_rows: bool = False) -> None:
        self.bad = BadRows() if skip_bad_rows else None
        self.metadata: Mapping[str, str] = {}
        self.collect: Callable[[pl.LazyFrame], SourceTable]
        self.files: list[Path] = []
        if isinstance(paths, FrameTable):
            self.path, self.format, self.scan, self.collect = paths.path, "frame", paths.scan, paths.collect
        else:
            self._open(kind, paths)
        if misspelt := spelt_as_known(self.scan.collect_schema().names(), ["trace"]):
            self.scan = self.scan.rename(misspelt)
        schema = self.scan.collect_schema()
        self.numbered = "trace" in schema
        if self.numbered and not schema["trace"].is_signed_integer():
            whole = self.collect(self.scan.select("origin", "trace"))
            self.scan = self.scan.with_columns(columns.trace_numbers(whole, "trace"))

    def _open(self, kind: str, paths: Sequence[Path]) -> None:
        first, known = FileHead(paths[0]), LAYOUTS[kind].known
        self.path, self.files, self.format = paths[0], list(paths), first.table_format
        if len(paths) == 1 and first.is_parquet:
            parquet = ParquetTable(self.path, LAYOUTS[kind].required)
            self.files, self.scan, self.collect = parquet.files, parquet.scan, parquet.collect
            self.metadata = parquet.metadata
        else:
            tables = [read_rows(FileHead(path), known, bad=self.bad and BadRows()) for path in paths]
            for bad in (each.bad for each in tables if each.bad and each.bad.example):
                self.bad = self.bad and BadRows(unread=self.bad.unread + bad.count, example=bad.example)
            tables = [each.holding(each.frame.rename(LAYOUTS[kind].spellings(each))) for each in tables]
            for each, path in zip(tables[1:], paths[1:], strict=True):
                if set(each.frame.columns) != set(tables[0].frame.columns):
                    raise InputError(f"{path}: its columns are not those of {self.path}; make them alike")
            whole = SourceTable.joined(tables)
            table = replace(tables[0], frame=whole.frame, locate=whole.locate, bad=None)
            self.scan, self.collect = table.frame.lazy(), lambda query: table.holding(query.collect())

    def rows_by_trace(self) -> pl.DataFrame:
        trace = pl.col("trace").cast(pl.Int64) if self.numbered else pl.lit(None, pl.Int64)
        counts = self.scan.with_columns(trace=trace).group_by("trace").agg(rows=pl.len().cast(pl.Int64))
        return self.collect(counts).frame

    def read(self, ids: pl.Series | None) -> SourceTable:
        if ids is None or not self.numbered:
            return self.collect(self.scan)
        trace = pl.col("trace")
        return self.collect(self.scan.filter(trace.is_null() | trace.is_between(ids[0], ids[-1])))


def implied_by(tables: Mapping[str, Table]) -> PolicyChoice | None:
    """The policy that an import recorded, or else Kueue if there are Kueue objects."""
    for table in (table for table in tables.values() if POLICY_KEY in table.metadata):
        return implied_by_file(parse_json(table.metadata[POLICY_KEY], f"{table.path}: {POLICY_KEY}").value, table.path)
    objects = tables.get("objects")
    return implied_by_file("kueue", objects.path) if objects and _has_kueues(objects) else None


def _has_kueues(objects: Table) -> bool:
    cells = objects.collect(objects.scan.select("origin", pl.col(pl.String))).frame.drop("origin")
    return any(column.str.contains("kueue.x-k8s.io/v", literal=True).any() for column in cells)


def read_tables(tables: Mapping[str, Table], ids: pl.Series, how: Reading, is_first: bool) -> RawTrace:
    passed_over: list[PassedOver] = []
    source_tables, jobs, notes = {}, tables["jobs"], Notes()
    for kind, table in tables.items():
        raw = table.read(ids if jobs.numbered else None)
        raw = replace(raw, bad=table.bad and (replace(table.bad) if is_first else BadRows()))
        source_tables[kind] = _read(kind, raw, table.path, how.timezone, passed_over)
        if table.numbered and not jobs.numbered:
            source_tables[kind].refuse(
                pl.col("trace") != 0, "trace", "the jobs have no `trace` column; give them one too"
            )
    source_tables["jobs"] = without_bad_jobs(source_tables["jobs"], notes)
    if is_first and OMITTED_KEY in jobs.metadata:
        passed_over += read_omitted(parse_json(jobs.metadata[OMITTED_KEY], f"{jobs.path}: {OMITTED_KEY}"), notes)
    with contextlib.suppress(KeyError, ValueError):
        notes.clock_start = round(datetime.fromisoformat(jobs.metadata[CLOCK_KEY]).timestamp() * 1000)
    return start_clock(replace(RawTrace(ids, notes=notes, passed_over=passed_over), **source_tables))  # type: ignore[arg-type]


def _read(kind: str, raw: SourceTable, path: Path, timezone: str, passed_over: list[PassedOver]) -> SourceTable:
    """Reads a table, and ties its omissions to it, so that they vanish if `--cluster` replaces the table."""
    own: list[PassedOver] = []
    table = read_table(kind, raw, path, timezone, own)
    passed_over += [replace(each, where=str(path), part_of=each.part_of or frozenset([kind])) for each in own]
    return table


def read_cluster_tables(
    paths: Mapping[str, Sequence[Path] | FrameTable],
) -> tuple[RawTrace, list[Path], PolicyChoice | None]:
    """The nodes, queues and objects among the tables."""
    tables = {kind: Table(kind, each) for kind, each in paths.items() if kind in ("nodes", "queues", "objects")}
    passed_over: list[PassedOver] = []
    source_tables = {
        kind: _read(kind, table.read(None), table.path, "UTC", passed_over) for kind, table in tables.items()
    }
    for source in source_tables.values():
        source.refuse(pl.col("trace") != pl.col("trace").min(), "trace", "--cluster takes one cluster; keep one trace")
    for table in (each for each in tables.values() if OMITTED_KEY in each.metadata):
        stored = read_omitted(parse_json(table.metadata[OMITTED_KEY], f"{table.path}: {OMITTED_KEY}"), Notes())
        passed_over += [replace(each, counted=None) for each in stored if each.is_replaced_by({*tables, "policy"})]
    written = replace(RawTrace(raw_trace.trace_ids(), passed_over=passed_over), **source_tables)  # type: ignore[arg-type]
    is_stamped = pl.col("at").is_not_null() & (written.objects.frame["at"].dtype == pl.Datetime)
    written.objects.refuse(is_stamped, "at", "a cluster has no clock of its own; write seconds, not a timestamp")
    written = replace(written, objects=from_the_start(written.objects))
    return written, [file for table in tables.values() for file in table.files], implied_by(tables)
