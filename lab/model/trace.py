"""One trace or many, as tables that have been checked. Times are milliseconds; amounts are milli-units or bytes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from lab.model.kueue import table as kueue
from lab.model.units import GPU, HOUR, MILLI

_MOST_NAMED = 6
_FILLERS = ("a", "an", "the", "s", "field", "manifest")


@dataclass(frozen=True)
class Caveat:
    name: str
    """As `--accept` takes it. A shell needs no quotes for it."""
    subject: str
    """A few words, for a list in a conclusion."""
    message: str
    looks_meant: bool = False
    """It is a quota, a request or a file that was not read, so that no command may go on without it."""
    traces: pl.Series | None = field(default=None, compare=False)
    """Those of a batch that it is about. None is all."""
    is_ignored_upstream: bool = False
    """The real scheduler ignores it too, so the run is true to what is written, though perhaps not to what is meant."""
    is_assumption: bool = False
    """The input leaves one sensible reading. Only a change that makes the assumption necessary cannot be judged."""
    arose_in_run: bool = False
    """It is about something that happened in the replay, so the input alone does not show it."""

    def is_about(self, trace: int | None) -> bool:
        return trace is None or self.traces is None or trace in self.traces

    def as_json(self) -> dict[str, str]:
        return {"name": self.name, "subject": self.subject, "message": self.message}

    def offer(self, verb: str) -> str:
        """The message, with the flag to paste. Nothing follows the name, so that it can be copied."""
        stop = "" if self.message.endswith("?") else "."
        return f"{self.message.rstrip('.')}{stop} To {verb}, add --accept {self.name}"


def left_out(caveats: Iterable[Mapping[str, str]]) -> list[str]:
    """A sentence for a conclusion that lists the caveats, if there are any."""
    subjects = list(dict.fromkeys(each["subject"] for each in caveats))
    more = f"; and {len(subjects) - _MOST_NAMED:,} more" if len(subjects) > _MOST_NAMED else ""
    listed = "; ".join(subjects[:_MOST_NAMED]) + more
    return [f"The real cluster may differ, since these were not modelled: {listed}."] if subjects else []


def caveat_name(subject: str) -> str:
    """`Node field 'taints'` is `node-taints`."""
    words = (word.strip("./") for word in re.split(r"[^\w./]+", subject.lower()))
    return "-".join(word for word in words if word and word not in _FILLERS)


def unmodelled(subject: str, hint: str, traces: pl.Series | None) -> Caveat:
    return Caveat(caveat_name(subject), subject, f"the lab does not model {subject}{hint}", traces=traces)


def unread(subject: str, hint: str = "", where: str | None = None, looks_meant: bool = True) -> Caveat:
    message = f"{where}: {subject}" if where else subject
    return Caveat(caveat_name(subject), subject, f"{message} is not read{hint}", looks_meant)


Row = dict[str, Any]

ACTIVATIONS = ("deactivate", "activate")
JOB_CHANGES = ("cancel", "complete", *ACTIVATIONS)
"""The kinds of change whose target is a row of the jobs."""
DEFAULT_QUEUE = "default"
RESOURCE = "resource:"
"""Starts the name of each column of amounts in `jobs` and `nodes`."""
QUOTAS = ("capability", "guarantee", "deserved")
"""Each starts, with a colon, the names of columns of amounts in `queues`. Null means not given."""


@dataclass(frozen=True)
class Unmodelled:
    """Something in the input that the lab passed over."""

    name: str
    jobs: int
    gpu_hours: float


@dataclass
class Notes:
    """What the user should know about how the input was read."""

    warnings: list[str] = field(default_factory=list)
    unmodelled: list[Unmodelled] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    caveats: dict[str, Caveat] = field(default_factory=dict)
    """By name."""
    clock_start: int | None = None
    """Of a single trace with timestamps: its time 0, in milliseconds since 1970."""
    arrival_speedup: float = 1.0
    """How much faster than they are written `load=` makes the jobs arrive."""
    is_captured: bool = False
    """Whether it is a snapshot that `lab capture` took, which has all the objects that there were."""
    lacks_end_times: bool = False
    """Whether it is a snapshot that says nothing of the time after its present."""

    def add_caveat(self, caveat: Caveat) -> None:
        self.caveats.setdefault(caveat.name, caveat)

    def add(self, other: "Notes") -> None:
        self.caveats |= {name: each for name, each in other.caveats.items() if name not in self.caveats}
        self.warnings = list(dict.fromkeys(self.warnings + other.warnings))
        known = {entry.name: entry for entry in self.unmodelled}
        for entry in other.unmodelled:
            before = known.get(entry.name, Unmodelled(entry.name, 0, 0.0))
            known[entry.name] = Unmodelled(entry.name, before.jobs + entry.jobs, before.gpu_hours + entry.gpu_hours)
        self.unmodelled = list(known.values())
        self.clock_start = other.clock_start if self.clock_start is None else self.clock_start
        self.is_captured |= other.is_captured
        self.lacks_end_times |= other.lacks_end_times
        for reason, rows in other.skipped.items():
            self.skipped[reason] = self.skipped.get(reason, 0) + rows


def passing_over(name: str, hint: str, jobs: pl.DataFrame, is_ignored_upstream: bool = False) -> Notes:
    """The notes on something that touches these rows of jobs, and is not modelled."""
    count, hours = jobs.select(pl.col("ordinal").n_unique(), gpu_hours().sum()).row(0)
    notes = Notes([not_modelled(name, hint)], [Unmodelled(name, count, hours)])
    notes.add_caveat(replace(unmodelled(name, hint, jobs["trace"].unique()), is_ignored_upstream=is_ignored_upstream))
    return notes


def not_modelled(name: str, hint: str = "") -> str:
    return f"not modelled, and passed over: {name}{hint}"


@dataclass(frozen=True)
class Trace:
    """Every table but `placed` has a `trace` column, and is sorted by it."""

    ids: pl.Series
    jobs: pl.DataFrame
    """A row for each task, in the order of the input. A job's rows are together, and numbered by `ordinal`.
    An optional field has a column only if some job fills it."""
    nodes: pl.DataFrame
    """With those that changes add, for which `from_start` is false. A null `trace` serves every trace."""
    queues: pl.DataFrame
    """As they are at the start."""
    changes: pl.DataFrame
    """In order of happening: `at`, `kind`, and as `target` a row of `jobs` or the number of a trace's node or queue.
    A `queue` has all the columns of `queues`, and a `set_node` those of `NODE_STATE`, as they are from then on."""
    placed: pl.DataFrame
    """A snapshot's pods: `row` of `jobs`, number of the `node`, and `pods`."""
    notes: Notes
    objects: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=kueue.SCHEMA))
    """Kueue's, in order of happening: `kind`, `name`, and the `spec` that holds from `at` on, or from the start if
    that is null. `queue` names the plain queue that stands for a ClusterQueue or a cohort."""

    @property
    def resources(self) -> list[str]:
        """`jobs` and `nodes` have a column for each. CPU, GPU and memory come first."""
        return resources_in(self.nodes)

    @property
    def queue_states(self) -> pl.DataFrame:
        """The queues as they are at the start, and then as each change leaves one."""
        return pl.concat([self.queues, self.changes.filter(pl.col("kind") == "queue").select(self.queues.columns)])


def resources_in(table: pl.DataFrame, prefix: str = RESOURCE) -> list[str]:
    return [name.removeprefix(prefix) for name in table.columns if name.startswith(prefix)]


def amount(resource: str) -> pl.Expr:
    return pl.col(RESOURCE + resource)


def gpu_hours() -> pl.Expr:
    """What each row of `jobs` asks for. A job that runs until it is cancelled counts for nothing."""
    return amount(GPU) / MILLI * pl.col("replicas") * (pl.col("duration").fill_null(0) / HOUR)
