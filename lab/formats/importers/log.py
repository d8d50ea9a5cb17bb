"""What the importers share: reading a log's rows or JSON records, skipping what is not a job, and joining files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats import ambiguous_values, columns, raw_trace
from lab.formats.column_maps import Reading
from lab.formats.documents import Place, read_json, without_collecting
from lab.formats.kubernetes.manifests import items_of
from lab.formats.lookalikes import misspelt
from lab.formats.raw_trace import BadRows, PassedOver, RawTrace, SourceTable
from lab.formats.resolve.jobs import resolve_jobs
from lab.formats.sniff import FileHead, spelt_as_known
from lab.formats.table_files import read_rows
from lab.formats.tables import require_columns, unread
from lab.model import limits
from lab.model.errors import quoted
from lab.model.trace import RESOURCE, Notes, amount
from lab.model.units import CPU, GPU, MEMORY, MILLI, counted

TOTAL = "total:"
GPUS, CORES, BYTES = (TOTAL + resource for resource in (GPU, CPU, MEMORY))
GPUS_A_NODE = 8


def into_pods(jobs: pl.DataFrame) -> pl.DataFrame:
    """Divides each job's totals among its pods, by default one per 8 GPUs. A second task takes any remainder."""
    totals = [name for name in jobs.columns if name.startswith(TOTAL)]
    gpus = pl.col(GPUS).fill_null(0) if GPUS in totals else pl.lit(0, pl.Int64)
    given = pl.col("pods") if "pods" in jobs.columns else pl.lit(0)
    full_nodes = ((gpus + GPUS_A_NODE * MILLI - 1) // (GPUS_A_NODE * MILLI)).clip(1)
    jobs = jobs.with_columns(pods=pl.when(given > 0).then(given).otherwise(full_nodes).cast(pl.Int64))
    pods, is_whole = pl.col("pods"), gpus % MILLI == 0
    shares = {name.replace(TOTAL, RESOURCE): (pl.col(name) + pods - 1) // pods for name in totals}
    if GPUS in totals:
        shares[RESOURCE + GPU] = pl.when(is_whole).then(gpus // MILLI // pods * MILLI).otherwise(shares[RESOURCE + GPU])
    larger = pl.when(is_whole).then(gpus // MILLI % pods).otherwise(0)
    jobs = jobs.with_columns(**shares, replicas=pods - larger, larger=larger).drop(*totals, "pods")
    uneven = jobs.filter(pl.col("larger") > 0)
    if uneven.height:
        more = uneven.with_columns(pl.col(RESOURCE + GPU) + MILLI, task=pl.lit("larger"), replicas="larger")
        fewer = jobs.with_columns(task=pl.when(pl.col("larger") > 0).then(pl.lit("smaller")))
        jobs = pl.concat([more, fewer]).sort("origin", maintain_order=True)
    return jobs.drop("larger")


MIB, GIB = 2**20, 2**30
TIMESTAMP = pl.Datetime("ms", "UTC")
_TIMES = ("submit", "recorded_start", "recorded_end")
_FIRST_UNIX_MS = 10**11  # 1973
_READ = "=" * 3
"""Starts the names of the columns that have been read, which may be those of the file's own."""


def read(name: str) -> pl.Expr:
    """Refers to a column that `Log.put` has made."""
    return pl.col(_READ + name)


def bad_rows(how: Reading) -> BadRows | None:
    return BadRows() if how.skip_bad_rows else None


class Log:
    """A log being imported: `put` columns, `skip` rows, then take `jobs` or `nodes`. A missing column is empty."""

    def __init__(self, raw: SourceTable, how: Reading, optional: Sequence[str] = ()) -> None:
        self.present = set(raw.frame.columns)
        self.table, self.timezone = raw.completed(dict.fromkeys(optional, pl.String)), how.timezone
        self.notes = Notes()
        self.passed_over: list[PassedOver] = []
        self.written_as: dict[str, str] = {}

    @classmethod
    def of(
        cls,
        file: FileHead,
        how: Reading,
        required: Sequence[str],
        optional: Sequence[str] = (),
        implied: Sequence[str] = (),
        header: Sequence[str] = (),
    ) -> "Log":
        """Opens a log. `implied` columns do not affect scheduling. `header` is for a file that has none."""
        known = [*required, *optional, *implied]
        raw = read_rows(file, known, header, bad_rows(how))
        raw = raw.holding(raw.frame.rename(spelt_as_known(raw.frame.columns, known)))
        require_columns(raw, required, file.path)
        others = [name for name in raw.frame.columns if name not in (*known, "origin")]
        log = cls(raw.holding(raw.frame.drop(*others, *implied, strict=False)), how, optional)
        lacking = [name for name in optional if name not in raw.frame.columns]
        log.passed_over = [each for name in others for each in unread(raw, "jobs", name, misspelt(name, lacking))]
        return log

    def require(self, *names: str) -> None:
        for name in names:
            self.table.refuse(pl.col(name).is_null(), name, "this is empty; fill it in, or remove the row")

    def blank(self, names: Sequence[str], words: Sequence[str]) -> None:
        """These words, in any case, stand for an empty cell."""
        for name in (name for name in names if self.table.frame[name].dtype == pl.String):
            is_blank = pl.col(name).str.contains(f"(?i)^({'|'.join(words)})$")
            self.table = self.table.with_columns(pl.when(~is_blank).then(name))

    def names(self, column: str) -> pl.Series:
        return columns.names(self.table, column)

    def whole(self, column: str, most: int = limits.REPLICAS) -> pl.Series:
        return columns.whole_numbers(self.table, column, least=0, most=most, dtype=pl.Int64)

    def amounts(self, column: str, resource: str, unit: float = 1) -> pl.Series:
        return columns.amounts(self.table, column, resource, unit)

    def seconds(self, column: str, unit: float = 1) -> pl.Series:
        """Reads a duration. It may be negative, since such a job is skipped and not refused."""
        return columns.seconds(self.table, column, unit=unit, signed=True)

    def clock(self, column: str) -> pl.Series:
        """Seconds from the start of the log."""
        return columns.seconds(self.table, column, limits.TIME_MS)

    def dates(self, column: str, or_seconds: bool = False) -> pl.Series:
        """Reads timestamps or Unix seconds. 0 means that the time is missing."""
        times = columns.instants(self.table, column, self.timezone)
        if times.dtype == pl.Datetime:
            return times
        if or_seconds:
            ambiguous_values.refuse_serial_dates(self.table, column, times)
            return times
        self.table.refuse(
            times.is_between(1, _FIRST_UNIX_MS),
            column,
            lambda row: (
                f"{quoted(row[column])} is neither a timestamp nor Unix seconds; if a spreadsheet has made days of "
                "the dates, save them like 2024-03-01 09:30:00"
            ),
        )
        return times.replace(0, None).cast(TIMESTAMP)

    def put(self, named: Mapping[str, pl.Series | pl.Expr] | None = None, **more: pl.Series | pl.Expr) -> None:
        made = {**(named or {}), **more}
        self.written_as |= {name: each.name for name, each in made.items() if isinstance(each, pl.Series)}
        self.table = self.table.with_columns(*(each.alias(_READ + name) for name, each in made.items()))

    def forget(self, *columns: str) -> None:
        """Drops columns that have been read, so that each `skip` has less to copy."""
        self.table = self.table.holding(self.table.frame.drop(columns))

    def has(self, name: str) -> bool:
        return _READ + name in self.table.frame.columns

    def value(self, expression: pl.Expr) -> Any:
        return self.table.frame.select(expression).item()

    def skip(self, reason: str, rows: pl.Expr) -> None:
        """Skips rows, and counts them under `reason`. Rows with the same origin are one job, and count once."""
        frame = self.table.with_columns(rows.fill_null(False).alias(_READ)).without_bad_rows().frame
        skipped = frame.drop_in_place(_READ)
        if skipped.any():
            self.notes.add(Notes(skipped={reason: frame["origin"].filter(skipped).n_unique()}))
            frame = frame.filter(~skipped)
        self.table = self.table.holding(frame)

    def since_start(self) -> pl.Expr:
        """The time from a job's start to its recorded end, or to the last time in the file if it still runs."""
        times = [read(name).cast(pl.Int64) for name in _TIMES]
        last = self.value(pl.max_horizontal(each.max() for each in times))
        return times[2].fill_null(last or 0) - times[1]

    def jobs(self, with_empty: bool = False) -> RawTrace:
        """Builds the jobs, dividing their totals among `pods`. `with_empty` keeps jobs that ask for nothing."""
        self.skip("zero-duration", read("duration") <= 0)
        amounts = [name for name in self.table.frame.columns if name.startswith((_READ + RESOURCE, _READ + TOTAL))]
        if not with_empty:
            asks = pl.any_horizontal(pl.col(amounts).fill_null(0) > 0)
            is_one_row = (self.table.frame["origin"].diff() != 0).all()
            self.skip("no-resources", ~asks if is_one_row else ~asks.any().over("origin"))
        table = self._made().with_columns(trace=pl.lit(0, pl.Int64))
        if any(name.startswith(TOTAL) for name in table.frame.columns):
            table = table.holding(into_pods(table.frame))
        table = self._with_whole_gpus(table.completed({**raw_trace.JOBS, RESOURCE + GPU: pl.Int64}))
        table = table.with_columns(pl.col("replicas", "priority").cast(pl.Int32))
        for name in ("recorded_start", "recorded_end", "duration"):
            since = pl.col(name).cast(pl.Int64) - (0 if name == "duration" else pl.col("submit").cast(pl.Int64))
            table.refuse(since.abs() > limits.DURATION_MS, name, "this makes the job span over 126 years; correct it")
        if table.bad is not None:
            resolve_jobs(table.with_columns(job=pl.col("origin")))
        return self._draft(jobs=table.without_bad_rows())

    def started_jobs(self) -> RawTrace:
        """Builds the jobs that started, each running from then to its recorded end."""
        self.put(duration=self.since_start())
        self.skip("never-started", read("recorded_start").is_null())
        return self.jobs()

    def nodes(self) -> RawTrace:
        self.passed_over = [
            replace(each, name=each.name.replace("jobs", "nodes", 1), origins=None) for each in self.passed_over
        ]
        return self._draft(nodes=self._made().completed(raw_trace.NODES).without_bad_rows())

    def _made(self) -> SourceTable:
        made = [name for name in self.table.frame.columns if name.startswith(_READ)]
        frame = self.table.frame.select("origin", *(pl.col(name).alias(name.removeprefix(_READ)) for name in made))
        locate, written_as = self.table.locate, self.written_as

        def locate_written(origin: int, column: str) -> str:
            names = (column, column.replace(RESOURCE, TOTAL), column.replace("replicas", "pods"))
            return locate(origin, next(filter(None, map(written_as.get, names)), column))

        return SourceTable(frame, locate_written, self.table.bad)

    def _with_whole_gpus(self, jobs: SourceTable) -> SourceTable:
        gpu = amount(GPU)
        is_odd = (gpu > MILLI) & (gpu % MILLI != 0)
        if count := jobs.frame.select(is_odd.sum()).item():
            self.notes.warnings.append(f"{counted(count, 'request')} for more than one GPU rounded up to whole GPUs")
        return jobs.with_columns(pl.when(is_odd).then((gpu // MILLI + 1) * MILLI).otherwise(gpu))

    def _draft(self, **tables: Any) -> RawTrace:
        if self.table.bad:
            self.notes.add(self.table.bad.notes)
        strict: dict[str, Any] = {name: table.strict() for name, table in tables.items()}
        return RawTrace(raw_trace.trace_ids(), notes=self.notes, passed_over=self.passed_over, **strict)


def joined(raw_traces: Sequence[RawTrace]) -> RawTrace:
    notes, whole = Notes(), RawTrace(raw_trace.trace_ids())
    for each in raw_traces:
        notes.add(each.notes)
    if nodes := [each.nodes for each in raw_traces if each.nodes.frame.height]:
        whole = replace(whole, nodes=SourceTable.joined(nodes))
    if queues := [each.queues for each in raw_traces if each.queues.frame.height]:
        whole = replace(whole, queues=SourceTable.joined(queues))
    if logs := [each.jobs for each in raw_traces if each.jobs.frame.height]:
        whole = replace(whole, jobs=_named_apart(logs[0] if len(logs) == 1 else _each_job_once(logs, notes)))
    passed_over = [
        one if len(logs) == 1 else replace(one, origins=None) for each in raw_traces for one in each.passed_over
    ]
    return replace(whole, notes=notes, passed_over=passed_over)


def _each_job_once(logs: Sequence[SourceTable], notes: Notes) -> SourceTable:
    """Drops duplicates. Adjacent exports both list a job that spans them, and the longer record is kept."""
    kind = logs[0].frame["submit"].dtype
    for log in logs:
        is_unlike = pl.col("submit").is_not_null() & (log.frame["submit"].dtype != kind)
        log.refuse(is_unlike, "submit", "write this as in the first file: all timestamps, or all seconds")
    numbered = []
    for number, log in enumerate(logs):
        blanks = (pl.lit(None, kind).alias(name) for name in _TIMES if not log.frame[name].count())
        numbered.append(log.with_columns(*blanks, file=pl.lit(number)))
    jobs = SourceTable.joined(numbered)
    best = pl.col("file").sort_by("duration", "file").last().over("job", "submit", "recorded_start")
    is_copy = jobs.frame.select(pl.col("job").is_not_null() & (pl.col("file") != best)).to_series()
    if is_copy.any():
        notes.add(Notes(skipped={"duplicate": jobs.frame["origin"].filter(is_copy).n_unique()}))
    return jobs.holding(jobs.frame.filter(~is_copy).drop("file"))


def _named_apart(jobs: SourceTable) -> SourceTable:
    """Makes job names unique. An unnamed job gets its number, and a repeated name becomes NAME#2."""
    number = pl.col("origin").rle_id().cast(pl.Int64)
    if not jobs.frame["job"].count():
        return jobs.with_columns(job=number)
    jobs = jobs.with_columns(pl.col("job").fill_null(number.cast(pl.String)))
    if jobs.frame["job"].n_unique() == jobs.frame["origin"].n_unique():
        return jobs
    is_new = pl.col("origin").ne_missing(pl.col("origin").shift())
    turn = jobs.frame.select("job", is_new=is_new).select(pl.col("is_new").cum_sum().over("job")).to_series()
    return jobs.with_columns(job=pl.when(turn > 1).then(pl.format("{}#{}", "job", turn)).otherwise("job"))


def records_in(path: Path, key: str = "jobs") -> list[Place]:
    """The items of each array in the file, which may be under `key`. A lone object is one record."""
    values = (each.at(key) if isinstance(each.value, dict) and key in each.value else each for each in read_json(path))
    return [record for each in values for record in ([each] if isinstance(each.value, dict) else items_of(each))]


def field(record: Any, *keys: str) -> Any:
    for key in keys:
        if record is not None and not isinstance(record, dict):
            raise ValueError(f"{quoted(record)} stands where an object with {quoted(key)} belongs")
        record = None if record is None else record.get(key)
    return record


def listed(value: Any) -> list[Any]:
    if value is not None and not isinstance(value, list):
        raise ValueError(f"{quoted(value)} stands where an array belongs")
    return value or []


def table_of(
    records: Sequence[Place], rows_of: Callable[[Any], Iterable[Sequence[Any]]], names: Sequence[str], how: Reading
) -> SourceTable:
    """Builds a table from JSON records. Each row's origin is the position of its record."""
    bad, rows = bad_rows(how), []
    with without_collecting():
        for origin, record in enumerate(records):
            try:
                rows += [(origin, *map(_text, row)) for row in rows_of(record.value)]
            except ValueError as error:
                if bad is None:
                    raise record.error(f"{error}; correct the record, or remove it") from None
                bad.add_unread(1, f"{record}: {error}")
    frame = pl.DataFrame(rows, {"origin": pl.UInt32, **dict.fromkeys(names, pl.String)}, orient="row")
    return SourceTable(frame, lambda origin, column: f"{records[origin]}: {column}", bad)


def _text(value: Any) -> str | None:
    if isinstance(value, dict | list):
        raise ValueError(f"{quoted(value)} stands where a single value belongs")
    return None if value is None else str(value).strip() or None
