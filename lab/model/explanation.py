"""What `lab explain` returns. Times are seconds; amounts are cores, GPUs and bytes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from lab.model.display import Displayed, View
from lab.model.observations import ClusterMessage

WOULD_START = "would-start"
"""The reason of a job that is pending in a snapshot, and for which the model knows no cause."""


@dataclass(frozen=True)
class Holder:
    job: str
    queue: str | None
    amount: float
    node: str | None = None
    """This is set, and `queue` is not, for a pod that is no job."""


@dataclass(frozen=True, kw_only=True)
class Cause:
    """One reason: a rule that said no, or for a queue one step of the arithmetic."""

    stage: str
    rule: str
    """Under Volcano the plugin, where one decided; otherwise the same as `reason`."""
    reason: str
    """The test that failed, in the words of the event log."""
    resource: str | None
    queue: str | None
    message: str
    job: str | None = None
    """Whom it is about: the job itself, or one that it waits behind."""
    other: str | None = None
    flavor: str | None = None
    asked: float | None = None
    available: float | None = None
    holders: tuple[Holder, ...] = ()
    """The largest of those that hold what it needs."""
    held_by: int = 0
    """How many do, in all."""
    holders_suffice: bool = False
    """Whether this rule would let the job pass if they all ended."""


def awaited(job: str, causes: Sequence[Cause]) -> list[str]:
    """The largest holders whose end would help the job."""
    holders = (one.job for each in causes if each.holders_suffice for one in each.holders)
    return [name for name in dict.fromkeys(holders) if name != job]


@dataclass(frozen=True)
class Period:
    """A time in which the job's state and the rules that block it stay the same. Figures are from its start."""

    start: float
    end: float | None
    state: str
    rules: tuple[str, ...]
    reasons: tuple[Cause, ...]


@dataclass(frozen=True)
class JobEvent:
    time: float
    kind: str
    pods: int | None
    reason: str | None
    for_job: str | None
    message: str


@dataclass(frozen=True)
class Remedy:
    set: tuple[str, ...]
    start: float
    message: str


@dataclass(frozen=True, kw_only=True)
class Explanation(Displayed):
    job: str | None
    """None if it is about a queue."""
    queue: str
    policy: str
    at: float
    state: str
    message: str
    causes: tuple[Cause, ...]
    start: float | None = None
    """The job's first, which may be after `at`."""
    periods: tuple[Period, ...] = ()
    job_events: tuple[JobEvent, ...] = ()
    confirmed_edits: tuple[Remedy, ...] = ()
    replays: int = 0
    """In the search for remedies."""
    warnings: tuple[str, ...] = ()
    clock_start: str | None = None
    """Time 0 in UTC, if the input has timestamps."""
    observed: str | None = None
    """The job's state in a snapshot, if the answer is about its present."""
    nodes: tuple[str, ...] = ()
    flavors: tuple[str, ...] = ()
    """These two are what it holds in the snapshot."""
    cluster_messages: tuple[ClusterMessage, ...] = ()

    @property
    def summary(self) -> dict[str, Any]:
        """What `--format json` prints."""
        names = {"causes": "reasons", "confirmed_edits": "remedies", "periods": "timeline", "job_events": "events"}
        names["cluster_messages"] = "cluster"
        return {names.get(key, key): plain(value) for key, value in asdict(self).items()}

    def _view(self) -> View:
        lines = [*(each.message for each in self.causes), *(each.message for each in self.confirmed_edits)]
        lines[len(self.causes) : len(self.causes)] = (f"the cluster says: {each}" for each in self.cluster_messages)
        return View(self.message, [self.timeline.select("start", "end", "state")], lines, self.warnings)

    @property
    def reasons(self) -> pl.DataFrame:
        return _frame(self.causes, _CAUSE)

    @property
    def remedies(self) -> pl.DataFrame:
        return _frame(self.confirmed_edits, {"set": pl.List(pl.String), "start": float, "message": str})

    @property
    def timeline(self) -> pl.DataFrame:
        lists = {"rules": pl.List(pl.String), "reasons": pl.List(pl.Struct(_CAUSE))}
        return _frame(self.periods, {"start": float, "end": float, "state": str, **lists})

    @property
    def events(self) -> pl.DataFrame:
        texts = dict.fromkeys(("reason", "for_job", "message"), str)
        return _frame(self.job_events, {"time": float, "kind": str, "pods": int, **texts})


_CAUSE: dict[str, Any] = {
    **dict.fromkeys(("stage", "rule", "reason", "resource", "queue", "message", "job", "other", "flavor"), pl.String),
    **dict.fromkeys(("asked", "available"), pl.Float64),
    "holders": pl.List(pl.Struct({"job": pl.String, "queue": pl.String, "amount": pl.Float64, "node": pl.String})),
    "held_by": pl.Int64,
    "holders_suffice": pl.Boolean,
}


def plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, tuple) else value


def _frame(rows: Sequence[Any], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame([plain(asdict(row)) for row in rows], schema)
