"""Tables as they were written: in the lab's units, but without defaults, and not yet checked against each other."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.fields import JOB_FIELDS, NODE_FIELDS, column_types
from lab.model.trace import Notes
from lab.model.trace import Row as Row
from lab.model.units import counted

Schema = Mapping[str, Any]

_KEYS: Schema = {"trace": pl.Int64, "origin": pl.UInt32}
_TEXT, _WHOLE, _SMALL = pl.String, pl.Int64, pl.Int32
_IN_STORED_ORDER = sorted(JOB_FIELDS, key=lambda each: (_TEXT, _WHOLE, _SMALL, pl.Boolean).index(each.dtype))

# Amounts are further columns: `resource:cpu`, `capability:cpu`. Mappings are JSON text.
JOBS: Schema = {**_KEYS, **column_types(each for each in _IN_STORED_ORDER if not each.is_optional)}
NODES: Schema = {**_KEYS, **column_types(NODE_FIELDS)}
QUEUES: Schema = {
    **_KEYS,
    **dict.fromkeys(("name", "parent", "state", "affinity"), _TEXT),
    **dict.fromkeys(("weight", "priority"), _SMALL),
    "reclaimable": pl.Boolean,
}
CHANGES: Schema = {
    **_KEYS,
    "at": _WHOLE,
    **dict.fromkeys(("queue", "node", "set", "cancel", "remove_node", "add_node"), _TEXT),
    **dict.fromkeys(("complete", "task", "deactivate", "activate"), _TEXT),
    "pods": _SMALL,
}
OBJECTS: Schema = {
    **_KEYS,
    "at": _WHOLE,
    "entry": pl.UInt32,
    **dict.fromkeys(("kind", "name", "parent", "spec", "set", "manifest"), _TEXT),
}
"""Kueue's. `at` is null at the start, and `parent` is a cohort or a LocalQueue's ClusterQueue. A row of `--set` has
a `set` in place of `kind` and `spec`."""
OPTIONAL_JOB_COLUMNS: Schema = column_types(each for each in JOB_FIELDS if each.is_optional)
FROM_MANIFEST: Schema = {"is_manifest": pl.Boolean}
"""A further column of queues and changes. An object that is applied need not be there before."""
ROOT_QUEUE = "root"  # Volcano's name for the top of the tree


@dataclass
class BadRows:
    """What `--skip-bad-rows` has met in one file."""

    origins: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.UInt32))
    unread: int = 0
    """Rows that never got into the table."""
    example: str | None = None

    def add_unread(self, count: int, example: str) -> None:
        self.unread += count
        self.example = self.example or example

    @property
    def count(self) -> int:
        return self.unread + len(self.origins)

    @property
    def notes(self) -> Notes:
        warning = f"{counted(self.count, 'bad row')} skipped, such as {self.example}"
        return Notes([warning], skipped={"bad-row": self.count}) if self.count else Notes()


@dataclass(frozen=True)
class SourceTable:
    """A table that can say where each row came from. A null `trace` means every trace."""

    frame: pl.DataFrame
    locate: Callable[[int, str], str]
    """Given a row's `origin` and a column, it names the file, the line or row, and the field."""
    bad: BadRows | None = None
    """If it is given, `refuse` notes bad rows there, and returns."""
    separator: str = ","
    """The separator of a CSV file. If it is not a comma, a comma may be a decimal point."""

    def holding(self, frame: pl.DataFrame) -> "SourceTable":
        return replace(self, frame=frame)

    def with_columns(self, *columns: pl.Expr | pl.Series, **named: Any) -> "SourceTable":
        return self.holding(self.frame.with_columns(*columns, **named))

    def filter(self, rows: pl.Expr | pl.Series) -> "SourceTable":
        return self.holding(self.frame.filter(rows))

    def sort(self, *columns: str) -> "SourceTable":
        """Rows that tie keep their order."""
        return self.holding(self.frame.sort(*columns, maintain_order=True))

    def refuse(self, bad: pl.Expr | pl.Series, column: str, problem: str | Callable[[Row], str]) -> None:
        """Raises for the first row that is bad."""
        index = self.frame.select(pl.arg_where(bad).first()).item() if self.frame.height else None
        if index is not None:
            row = self.frame.row(index, named=True)
            words = problem if isinstance(problem, str) else problem(row)
            if self.bad is None:
                raise InputError(f"{self.locate(row['origin'], column)}: {words}")
            self.bad.example = self.bad.example or f"{self.locate(row['origin'], column)}: {words}"
            self.bad.origins = pl.concat([self.bad.origins, self.frame.filter(bad)["origin"]]).unique()

    def strict(self) -> "SourceTable":
        return replace(self, bad=None)

    def without_bad_rows(self) -> "SourceTable":
        if self.bad is None or self.bad.origins.is_empty():
            return self
        return self.filter(~pl.col("origin").is_in(self.bad.origins.implode()))

    @staticmethod
    def joined(tables: Sequence["SourceTable"]) -> "SourceTable":
        """Concatenates the tables, and renumbers their origins to keep them distinct."""
        sizes = (table.frame.select(pl.col("origin").max() + 1).item() or 0 for table in tables)
        firsts = list(itertools.accumulate(sizes, initial=0))

        def locate(origin: int, column: str) -> str:
            index = bisect.bisect_right(firsts, origin) - 1
            return tables[index].locate(origin - firsts[index], column)

        frames = (
            each.frame.with_columns(pl.col("origin") + first) for each, first in zip(tables, firsts, strict=False)
        )
        return SourceTable(pl.concat(frames, how="diagonal_relaxed"), locate)

    def completed(self, schema: Schema) -> "SourceTable":
        missing = {name: pl.lit(None, dtype) for name, dtype in schema.items() if name not in self.frame.columns}
        return self.with_columns(**missing)


def plain_name(column: str) -> str:
    """Adds a space to a column's name if it is `origin`, or if Polars would take it for a pattern."""
    return f"{column} " if column in ("origin", "*") or (column.startswith("^") and column.endswith("$")) else column


def with_origin(table: pl.LazyFrame, columns: Iterable[str], first: int = 0) -> pl.LazyFrame:
    """Numbers the rows."""
    renamed = {name: plain_name(name) for name in columns if plain_name(name) != name}
    return (table.rename(renamed) if renamed else table).with_row_index("origin", first)


def frame_of(rows: Sequence[Row], schema: Schema) -> pl.DataFrame:
    amounts = dict.fromkeys(column for row in rows for column in row if ":" in column)
    return pl.DataFrame(rows, schema={**schema, **dict.fromkeys(amounts, pl.Int64)})


def check_resource_count(columns: Sequence[str] | set[str], where: object) -> None:
    resources = {column.partition(":")[2] for column in columns if ":" in column}
    if len(resources) > limits.RESOURCES:
        raise InputError(f"{where}: {len(resources):,} kinds of resource are more than the limit of {limits.RESOURCES}")


def empty_sheet(schema: Schema) -> SourceTable:
    return SourceTable(pl.DataFrame(schema=schema), lambda _, column: column)


@dataclass(frozen=True)
class PassedOver:
    """Something that the lab does not read or model.

    It touches every job, unless it names traces, rows of jobs, queues, or resources that a job must ask for.
    """

    name: str
    hint: str = ""
    traces: frozenset[int] | None = None
    origins: pl.Series | None = None
    queues: frozenset[str] | None = None
    resources: frozenset[str] | None = None
    kueue_reads_it: bool = False
    looks_meant: bool = False
    """It looks like a quota, a request or another input of the lab's, so that a run without it would mislead."""
    may_matter: bool = True
    has_no_effect: bool = False
    """A cluster ignores it too, so it is worth a warning and no more."""
    makes_jobs: bool = False
    where: str | None = None
    file: Path | None = None
    """Set if a whole file was passed over."""
    part_of: frozenset[str] = frozenset()
    """It no longer matters once other files give all of these: `nodes`, `queues`, `policy`, a class or an object."""
    counted: tuple[int, float] | None = None
    """The jobs and GPU-hours that it touched when the trace was imported."""

    def is_replaced_by(self, given: Set[str]) -> bool:
        return bool(self.part_of) and self.part_of <= given


@dataclass(frozen=True)
class PriorityClass:
    value: int
    is_default: bool = False
    preempts: bool = True
    file: str = field(default="", compare=False)


WORKLOAD_CLASS = "WorkloadPriorityClass/"
"""The prefix that keeps the names of Kueue's priority classes apart from those of pods."""
PriorityClasses = Mapping[str, PriorityClass]


@dataclass(frozen=True)
class RawTrace:
    ids: pl.Series
    jobs: SourceTable = field(default_factory=lambda: empty_sheet(JOBS))
    nodes: SourceTable = field(default_factory=lambda: empty_sheet(NODES))
    queues: SourceTable = field(default_factory=lambda: empty_sheet(QUEUES))
    changes: SourceTable = field(default_factory=lambda: empty_sheet(CHANGES))
    notes: Notes = field(default_factory=Notes)
    passed_over: Sequence[PassedOver] = ()
    priority_classes: PriorityClasses = field(default_factory=dict)
    """They also apply to the jobs of other files."""
    objects: SourceTable = field(default_factory=lambda: empty_sheet(OBJECTS))
    policy: str | None = None
    """The policy that a log implies."""
    more_files: Sequence[Path] = ()
    """Files that were read along with the ones that the user named."""
    templates: Mapping[str, Any] = field(default_factory=dict)
    """The objects that jobs name, such as TrainJobs' runtimes. They also apply to the jobs of other files."""

    def only(self, ids: Sequence[int]) -> "RawTrace":
        kept = pl.col("trace").is_null() | pl.col("trace").is_in(ids)
        tables = (self.jobs, self.nodes, self.queues, self.changes, self.objects)
        jobs, nodes, queues, changes, objects = (table.filter(kept) for table in tables)
        passed_over = [each for each in self.passed_over if each.traces is None or not each.traces.isdisjoint(ids)]
        return RawTrace(
            trace_ids(ids), jobs, nodes, queues, changes, self.notes, passed_over, self.priority_classes, objects
        )


def trace_ids(ids: Sequence[int] | pl.Series = (0,)) -> pl.Series:
    return pl.Series("trace", ids, pl.Int64)


def for_each_trace(frame: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """Repeats the rows that serve every trace, and sorts by trace."""
    if frame["trace"].null_count():
        common = ids.to_frame().join(frame.filter(pl.col("trace").is_null()).drop("trace"), how="cross")
        frame = pl.concat([common.select(frame.columns), frame.filter(pl.col("trace").is_not_null())])
        return frame.sort("trace", "origin", maintain_order=True)
    return frame if frame["trace"].is_sorted() else frame.sort("trace", maintain_order=True)


def position_in_trace() -> pl.Expr:
    """Counts the rows of each trace from 0, in a table that is sorted by trace."""
    row = pl.int_range(pl.len(), dtype=pl.Int32)
    return row - pl.when(pl.col("trace").ne_missing(pl.col("trace").shift()) | (row == 0)).then(row).forward_fill()


def expand(table: SourceTable, name: str, most: int) -> SourceTable:
    """Expands `count`. The original name stays in `group`, and the tasks of a job stay together."""
    frame = table.frame
    if frame["count"].null_count() == frame.height:
        return table.with_columns(group=pl.lit(None, pl.String))
    table.refuse(
        pl.col("count").cast(pl.Int64).cum_sum() > most,
        "count",
        lambda row: f"{quoted(row['count'])} takes the file above the limit of {most:,} made by `count`; lower it",
    )
    copies = frame.select(
        row=pl.int_range(pl.len(), dtype=pl.UInt32), copy=pl.int_ranges(pl.col("count").fill_null(1), dtype=pl.Int32)
    )
    copies = copies.explode("copy").drop_nulls()
    frame = frame[copies["row"]].with_columns(copies["copy"])
    if "entry" in frame.columns and frame["task"].null_count() < frame.height:
        frame = frame.sort("entry", "copy", maintain_order=True)
    counted = pl.col("count").is_not_null()
    numbered = pl.when(counted).then(pl.format("{}-{}", name, "copy")).otherwise(name)
    named = frame.with_columns(numbered.alias(name), group=pl.when(counted).then(name), count=pl.lit(None, pl.Int32))
    return table.holding(named.drop("copy"))
