"""Gathers the rows that the documents of a file give, and makes a draft of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from lab.formats import draft
from lab.formats.documents import Place
from lab.formats.draft import Draft, PassedOver, PriorityClass, Row, Schema, Sheet
from lab.formats.kubernetes.sections import Omission
from lab.model.trace import Notes

Locate = Callable[[str], Place]
"""From a column to where one row's cell was written."""


class Located(str):
    """A place in words. `lab lint` goes on from the place itself."""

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

    def sheet(self, path: Path) -> Sheet:
        draft.check_resource_count({column for row in self._rows for column in row}, path)
        frame = draft.frame_of(self._rows, self._schema)
        return Sheet(frame, lambda origin, column: Located.at(self._locators[origin](column)))


@dataclass
class _Touched:
    hint: str
    kueue_reads_it: bool
    traces: set[int] = field(default_factory=set)
    origins: list[int] = field(default_factory=list)
    queues: set[str] = field(default_factory=set)

    def by(self, name: str) -> PassedOver:
        origins = pl.Series(self.origins, dtype=pl.UInt32) if self.origins else None
        return PassedOver(
            name, self.hint, frozenset(self.traces), origins, frozenset(self.queues) or None, self.kueue_reads_it
        )


class Tables:
    """`entry` tells which rows were written as one job or as one change. A job's `change` is what applied it."""

    def __init__(self) -> None:
        self.jobs = Rows({**draft.JOBS, **draft.FOR_KUEUE, "entry": pl.UInt32, "change": pl.UInt32})
        self.nodes = Rows(draft.NODES)
        self.queues = Rows({**draft.QUEUES, **draft.FROM_MANIFEST})
        self.changes = Rows({**draft.CHANGES, **draft.FROM_MANIFEST, "entry": pl.UInt32})
        self.objects = Rows(draft.OBJECTS)
        self.notes = Notes()
        self.priority_classes: dict[str, PriorityClass] = {}
        self._passed_over: dict[tuple[str, object], _Touched] = {}

    def pass_over(
        self, omission: Omission, trace: int, *, origins: Sequence[int] | None = None, queue: str | None = None
    ) -> None:
        """It touches those rows of jobs, or the jobs of that queue, or else all the jobs of the trace."""
        # A queue's name means something only within its trace.
        scope = trace if queue else "rows" if origins else "traces"
        touched = self._passed_over.setdefault(
            (omission.name, (scope, omission.kueue_reads_it)), _Touched(omission.hint, omission.kueue_reads_it)
        )
        touched.traces.add(trace)
        touched.origins += origins or ()
        touched.queues.update([queue] if queue else ())

    def draft(self, traces: int, path: Path) -> Draft:
        passed_over = [touched.by(name) for (name, _), touched in self._passed_over.items()]
        jobs, nodes, queues, changes = (rows.sheet(path) for rows in (self.jobs, self.nodes, self.queues, self.changes))
        changes = changes.holding(changes.frame.sort("trace", "entry", maintain_order=True))
        ids = draft.trace_ids(range(traces))
        return Draft(
            ids, jobs, nodes, queues, changes, self.notes, passed_over, self.priority_classes, self.objects.sheet(path)
        )
