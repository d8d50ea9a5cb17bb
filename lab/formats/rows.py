"""Collects the rows from the documents of a file into a raw trace."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from lab.formats import raw_trace
from lab.formats.documents import Place
from lab.formats.kubernetes.sections import Omission
from lab.formats.raw_trace import PassedOver, PriorityClass, RawTrace, Row, Schema, SourceTable
from lab.model.trace import Notes

Locate = Callable[[str], Place]
"""From a column to where one row's cell was written."""


class Located(str):
    """A source location as text, which also keeps the `Place` for `lab lint`."""

    place: Place

    @staticmethod
    def at(place: Place) -> "Located":
        words = Located(place)
        words.place = place
        return words


class Rows:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._rows: list[Row] = []
        self._locators: list[Locate] = []

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, trace: int, row: Row, locate: Locate) -> None:
        self._rows.append(row | {"trace": trace, "origin": len(self)})
        self._locators.append(locate)

    def latest(self, trace: int) -> Iterator[Row]:
        """The rows of the trace that is being read, the last first."""
        return itertools.takewhile(lambda row: row["trace"] == trace, reversed(self._rows))

    def amend(self, origin: int, cells: Row) -> None:
        self._rows[origin] |= cells

    def table(self, path: Path) -> SourceTable:
        raw_trace.check_resource_count({column for row in self._rows for column in row}, path)
        frame = raw_trace.frame_of(self._rows, self._schema)
        return SourceTable(frame, lambda origin, column: Located.at(self._locators[origin](column)))


@dataclass
class _Touched:
    omission: Omission
    traces: set[int] = field(default_factory=set)
    origins: list[int] = field(default_factory=list)
    queues: set[str] = field(default_factory=set)

    @property
    def passed_over(self) -> PassedOver:
        return replace(
            self.omission.passed_over,
            traces=frozenset(self.traces),
            origins=pl.Series(self.origins, dtype=pl.UInt32) if self.origins else None,
            queues=frozenset(self.queues) or None,
        )


class Tables:
    """`entry` tells which rows were written as one job or as one change. A job's `change` is what applied it."""

    def __init__(self) -> None:
        self.jobs = Rows({**raw_trace.JOBS, **raw_trace.OPTIONAL_JOB_COLUMNS, "entry": pl.UInt32, "change": pl.UInt32})
        self.nodes = Rows(raw_trace.NODES)
        self.queues = Rows({**raw_trace.QUEUES, **raw_trace.FROM_MANIFEST})
        self.changes = Rows({**raw_trace.CHANGES, **raw_trace.FROM_MANIFEST, "entry": pl.UInt32})
        self.objects = Rows(raw_trace.OBJECTS)
        self.notes = Notes()
        self.priority_classes: dict[str, PriorityClass] = {}
        self.templates: dict[str, Place] = {}
        self._passed_over: dict[tuple[Omission, object], _Touched] = {}

    def pass_over(
        self, omission: Omission, trace: int, *, origins: Sequence[int] | None = None, queue: str | None = None
    ) -> None:
        """Records an omission that affects the given job rows, or a queue's jobs, or else the whole trace."""
        # A queue's name means something only within its trace.
        scope = trace if queue else "rows" if origins else "traces"
        touched = self._passed_over.setdefault((omission, scope), _Touched(omission))
        touched.traces.add(trace)
        touched.origins += origins or ()
        touched.queues.update([queue] if queue else ())

    def raw(self, traces: int, path: Path) -> RawTrace:
        passed_over = [each.passed_over for each in self._passed_over.values()]
        jobs, nodes, queues, changes = (rows.table(path) for rows in (self.jobs, self.nodes, self.queues, self.changes))
        changes = changes.sort("trace", "entry")
        ids = raw_trace.trace_ids(range(traces))
        return RawTrace(
            ids,
            jobs,
            nodes,
            queues,
            changes,
            self.notes,
            passed_over,
            self.priority_classes,
            self.objects.table(path),
            templates=self.templates,
        )
