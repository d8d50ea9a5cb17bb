"""Tells what a TRACE argument is, and opens it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import polars as pl

from lab.formats import columns, draft, parquet_files
from lab.formats.csv_files import read_csv
from lab.formats.documents import Place, read_documents
from lab.formats.draft import Draft, PassedOver, PriorityClasses, Sheet
from lab.formats.files import bundled, exists, first_bytes
from lab.formats.importers import IMPORTERS
from lab.formats.kubernetes.folders import left_out, read_folder, refuse_scheduler_conf
from lab.formats.kubernetes.manifests import is_manifest
from lab.formats.kubernetes.object_table import from_the_start
from lab.formats.kubernetes.schedulers import implied_by_objects
from lab.formats.parquet_files import ParquetTable
from lab.formats.scenarios import scenarios_in
from lab.formats.tables import LAYOUTS, read_table, spelt_as_known, start_clock
from lab.model import limits
from lab.model.errors import InputError, nearest, quoted
from lab.model.scenario import PolicyChoice, Scenario

SCENARIO_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl", ".ndjson")
PART_ROWS = 250_000


@dataclass(frozen=True)
class Part:
    """Some of the traces, read only when their turn comes."""

    ids: pl.Series
    rows: int
    read: Callable[[], Draft]


@dataclass(frozen=True)
class Source:
    name: str
    format: str
    files: Sequence[Path]
    parts: Sequence[Part]
    numbered: bool = False
    """Whether results need a `trace` column."""
    scenarios: Mapping[int, Scenario] = field(default_factory=dict)
    policy: PolicyChoice | None = None
    """The one that its tables imply."""


def find(name: str | Path) -> Path:
    """A path, or else the name of a bundled trace."""
    path, known = Path(name), bundled("traces")
    if str(name) and exists(path):
        return path
    if str(name) in known:
        return known[str(name)]
    beside = [str(each) for each in path.parent.glob("*")][:1000] if exists(path.parent) else []
    like = nearest(str(name), [*known, *beside])
    mend = f"did you mean {quoted(like)}?" if like else "`lab list` shows what is bundled"
    raise InputError(f"{name}: there is no such file, folder or bundled trace; {mend}")


def open_source(
    name: str | Path, timezone: str = "UTC", rows_a_trace: int = 0, classes: PriorityClasses | None = None
) -> Source:
    """`rows_a_trace` is what each trace will get from elsewhere; it keeps a part small when a cluster is large."""
    columns.check_timezone(timezone)
    path = find(name)
    if path.is_dir():
        tables = tables_in(path) or _parts_only(path)
        if "jobs" not in tables and (folder := read_folder(path)).documents:
            unread = [*folder.others, *tables.values()]
            return _open_documents(str(name), path, folder.documents, classes or {}, unread)
        return _open_tables(str(name), tables, timezone, rows_a_trace)
    refuse_scheduler_conf(path)
    if path.suffix.lower() in SCENARIO_SUFFIXES:
        return _open_documents(str(name), path, {path: read_documents(path)}, classes or {})
    return _open_tables(str(name), {"jobs": path}, timezone, rows_a_trace)


def _open_documents(
    name: str, path: Path, files: Mapping[Path, list[Place]], classes: PriorityClasses, unread: Sequence[Path] = ()
) -> Source:
    documents = [document for each in files.values() for document in each]
    scenarios, written = scenarios_in(documents, path, classes)
    written.notes.warnings += map(left_out, unread)
    kind = "kubernetes" if all(map(is_manifest, documents)) else "scenario"
    return Source(name, kind, list(files), [_held(written)], len(scenarios) > 1, dict(enumerate(scenarios)))


def tables_in(folder: Path) -> dict[str, Path]:
    found = {}
    for kind in LAYOUTS:
        named = (folder / f"{kind}.parquet", folder / f"{kind}.csv", folder / kind)
        paths = [path for path in named if exists(path) and (path.suffix or any(path.glob("*.parquet")))]
        if paths:
            found[kind] = paths[0]
    return found


def _parts_only(folder: Path) -> dict[str, Path]:
    return {"jobs": folder} if folder.suffix == ".parquet" or folder.name == "jobs" else {}


def _held(written: Draft) -> Part:
    return Part(written.ids, written.jobs.frame.height, lambda: written)


class _Table:
    """A table of either format, from which a range of traces can be read."""

    def __init__(self, kind: str, path: Path) -> None:
        self.path, self.files = path, [path]
        self.collect: Callable[[pl.LazyFrame], Sheet]
        if path.is_dir() or path.suffix.lower() == ".parquet" or first_bytes(path, 4) == parquet_files.MAGIC:
            parquet = ParquetTable(path, LAYOUTS[kind].required)
            self.format, self.files, self.scan, self.collect = "parquet", parquet.files, parquet.scan, parquet.collect
        else:
            sheet = read_csv(path)
            self.format, self.scan = "csv", sheet.frame.lazy()
            self.collect = lambda query: sheet.holding(query.collect())
        if misspelt := spelt_as_known(self.scan.collect_schema().names(), ["trace"]):
            self.scan = self.scan.rename(misspelt)
        schema = self.scan.collect_schema()
        self.columns, self.numbered = schema.names(), "trace" in schema
        if self.numbered and not schema["trace"].is_signed_integer():
            whole = self.collect(self.scan.select("origin", "trace"))
            self.scan = self.scan.with_columns(columns.trace_numbers(whole, "trace"))

    def rows_by_trace(self) -> pl.DataFrame:
        trace = pl.col("trace").cast(pl.Int64) if self.numbered else pl.lit(None, pl.Int64)
        counts = self.scan.with_columns(trace=trace).group_by("trace").agg(rows=pl.len().cast(pl.Int64))
        return self.collect(counts).frame

    def read(self, ids: pl.Series | None) -> Sheet:
        if ids is None or not self.numbered:
            return self.collect(self.scan)
        trace = pl.col("trace")
        return self.collect(self.scan.filter(trace.is_null() | trace.is_between(ids[0], ids[-1])))


def _open_tables(name: str, paths: dict[str, Path], timezone: str, rows_a_trace: int) -> Source:
    if "jobs" not in paths:
        raise InputError(
            f"{name}: a trace folder holds jobs.parquet or jobs.csv, and this has neither; name a file in it"
        )
    tables = {kind: _Table(kind, path) for kind, path in paths.items()}
    jobs, files = tables["jobs"], [file for table in tables.values() for file in table.files]
    for importer in IMPORTERS:
        if len(paths) == 1 and importer.recognises([name.lower() for name in jobs.columns]):
            written = start_clock(importer.read(jobs.read(None), jobs.path, timezone))
            return Source(name, importer.NAME, files, [_held(written)])
    parts = [
        Part(ids, rows, partial(_read_tables, tables, ids, timezone)) for ids, rows in _divide(tables, rows_a_trace)
    ]
    return Source(name, jobs.format, files, parts, jobs.numbered, policy=_implied_by(tables))


def _implied_by(tables: dict[str, _Table]) -> PolicyChoice | None:
    return implied_by_objects(tables["objects"].path) if "objects" in tables else None


def _divide(tables: dict[str, _Table], rows_a_trace: int) -> list[tuple[pl.Series, int]]:
    """Ranges of traces, each with its rows of jobs. They depend on the input alone, never on the threads."""
    counts = pl.concat(table.rows_by_trace().with_columns(is_jobs=kind == "jobs") for kind, table in tables.items())
    if not tables["jobs"].numbered:
        counts = counts.with_columns(trace=pl.lit(0, pl.Int64))
    common = counts.filter(pl.col("trace").is_null())["rows"].sum()
    traces = (
        counts.drop_nulls().group_by("trace").agg(pl.col("rows").sum(), jobs=(pl.col("rows") * pl.col("is_jobs")).sum())
    )
    if (most := traces.select(pl.col("jobs").max()).item() or 0) > limits.JOBS:
        raise InputError(
            f"{tables['jobs'].path}: a trace of {most:,} rows is above the limit of {limits.JOBS:,}; split it"
        )
    size = pl.col("rows") + common + rows_a_trace
    parts = traces.sort("trace").with_columns(part=(size.cum_sum() - size) // PART_ROWS).partition_by("part")
    return [(part["trace"], int(part["jobs"].sum())) for part in parts] or [(draft.trace_ids(), 0)]


def _read_tables(tables: dict[str, _Table], ids: pl.Series, timezone: str) -> Draft:
    passed_over: list[PassedOver] = []
    sheets = {}
    for kind, table in tables.items():
        raw = table.read(ids if tables["jobs"].numbered else None)
        sheets[kind] = read_table(kind, raw, table.path, timezone, passed_over)
        if table.numbered and not tables["jobs"].numbered:
            sheets[kind].refuse(pl.col("trace") != 0, "trace", "the jobs have no `trace` column; give them one too")
    return start_clock(replace(Draft(ids, passed_over=passed_over), **sheets))  # type: ignore[arg-type]


def read_cluster_tables(path: Path) -> tuple[Draft, list[Path], PolicyChoice | None]:
    """The nodes, queues and objects of a trace folder, or one such table."""
    paths = tables_in(path) if path.is_dir() else {path.stem: path}
    tables = {kind: _Table(kind, each) for kind, each in paths.items() if kind in ("nodes", "queues", "objects")}
    passed_over: list[PassedOver] = []
    sheets = {
        kind: read_table(kind, table.read(None), table.path, "UTC", passed_over) for kind, table in tables.items()
    }
    for sheet in sheets.values():
        sheet.refuse(pl.col("trace") != pl.col("trace").min(), "trace", "--cluster takes one cluster; keep one trace")
    written = replace(Draft(draft.trace_ids(), passed_over=passed_over), **sheets)  # type: ignore[arg-type]
    is_stamped = pl.col("at").is_not_null() & (written.objects.frame["at"].dtype == pl.Datetime)
    written.objects.refuse(is_stamped, "at", "a cluster has no clock of its own; write seconds, not a timestamp")
    written = replace(written, objects=from_the_start(written.objects))
    return written, [file for table in tables.values() for file in table.files], _implied_by(tables)
