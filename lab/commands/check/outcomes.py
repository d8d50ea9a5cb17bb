"""What `lab check` keeps of each run."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from lab.commands.check.bounds import Evidence
from lab.model.caveats import Caveat
from lab.model.result import Failure
from lab.model.trace import RESOURCE, Trace
from lab.model.units import CPU, MEMORY, times

_NAMES = ("priority_class", "local_queue")
_CAUSE = ("trace", "invariant", "queue")


@dataclass
class Broken:
    """The violations of one run."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, str] = field(default_factory=dict)
    queue: dict[str, str | None] = field(default_factory=dict)

    def add(self, violations: pl.DataFrame, numbered: bool) -> None:
        firsts = violations.group_by("invariant", maintain_order=True).agg(
            pl.len(), pl.col("trace", "time", "message", "queue").first()
        )
        for invariant, count, trace, time, message, queue in firsts.iter_rows():
            self.counts[invariant] += count
            self.queue.setdefault(invariant, queue)
            self.first.setdefault(invariant, f"{f'in trace {trace} ' if numbered else ''}at {time:.15g}: {message}")

    def failure(self, invariant: str) -> str:
        count = self.counts[invariant]
        return f"{invariant} is broken {times(count)}, {'first ' if count > 1 else ''}{self.first[invariant]}"


@dataclass
class Names:
    """The classes, queues and resources that a run's jobs use. An edit to anything else cannot affect them."""

    classes: set[str | None] = field(default_factory=set)
    local_queues: set[str | None] = field(default_factory=set)
    queues_without_local: set[str] = field(default_factory=set)
    missing_queues: list[str] = field(default_factory=list)
    queues: set[str] = field(default_factory=set)
    resources: set[str] = field(default_factory=set)

    def add(self, trace: Trace, number: int | None) -> None:
        columns = [
            pl.col(name) if name in trace.jobs.columns else pl.lit(None, pl.String).alias(name) for name in _NAMES
        ]
        jobs = trace.jobs.lazy() if number is None else trace.jobs.lazy().filter(trace=number)
        used = jobs.select("trace", *columns, number="queue").unique().collect().join(trace.queues, ["trace", "number"])
        self.queues.update(used["name"].unique())
        self.resources.update(each for each in (CPU, MEMORY) if trace.jobs[RESOURCE + each].max())
        self.classes.update(used["priority_class"].unique())
        self.local_queues.update(used["local_queue"].unique())
        self.queues_without_local.update(used.filter(pl.col("local_queue").is_null())["name"].unique())
        applied = pl.col("name").is_in(trace.changes.filter(kind="queue")["name"].implode())
        self.missing_queues = sorted({*self.missing_queues, *used.filter("missing", ~applied)["name"].unique()})


@dataclass
class Outcome:
    has_jobs: bool = False
    unmet: list[str] = field(default_factory=list)
    broken: Broken = field(default_factory=Broken)
    causes: list[pl.DataFrame] = field(default_factory=list)
    """Which invariants broke for which queues."""
    excused: set[str] = field(default_factory=set)
    evidence: Evidence = field(default_factory=Evidence)
    failures: list[Failure] = field(default_factory=list)
    caveats: dict[str, Caveat] = field(default_factory=dict)
    names: Names = field(default_factory=Names)

    def add(self, violations: pl.DataFrame, base: "Outcome | None", numbered: bool) -> None:
        self.causes.append(violations.select(_CAUSE).unique())
        if base and base.causes:
            known = pl.concat(base.causes)
            self.excused.update(self.causes[-1].join(known, _CAUSE, "semi", nulls_equal=True)["invariant"])
            violations = violations.join(known, _CAUSE, "anti", nulls_equal=True, maintain_order="left")
        self.broken.add(violations, numbered)
