"""What `lab explain` returns for a snapshot and no job. Times are seconds."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import polars as pl

from lab.model.display import Displayed, View
from lab.model.explanation import Cause, plain
from lab.model.observations import ClusterMessage
from lab.model.units import counted


@dataclass(frozen=True)
class PendingJob:
    job: str
    namespace: str
    queue: str
    observed: str
    """Its state in the snapshot."""
    age: float
    message: str
    causes: tuple[Cause, ...]
    cluster_messages: tuple[ClusterMessage, ...]

    @property
    def main_cause(self) -> Cause:
        """Of those of its first stage, one that the end of another job would lift, or else the first."""
        own = [each for each in self.causes if (each.job, each.stage) == (self.job, self.causes[0].stage)]
        return next((each for each in own if each.holders_suffice), self.causes[0])


@dataclass(frozen=True)
class Group:
    """The jobs of one queue that have the same main cause."""

    stage: str
    reason: str
    queue: str
    resource: str | None
    jobs: tuple[PendingJob, ...]

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.reason, f"queue {self.queue}", self.resource)))


@dataclass(frozen=True, kw_only=True)
class PendingJobs(Displayed):
    policy: str
    at: float
    pending: tuple[PendingJob, ...]
    warnings: tuple[str, ...] = ()
    clock_start: str | None = None
    """Time 0 in UTC."""

    @property
    def message(self) -> str:
        count = len(self.pending)
        return f"{counted(count, 'job')} {'is' if count == 1 else 'are'} pending" if count else "No job is pending"

    @cached_property
    def by_cause(self) -> tuple[Group, ...]:
        """The largest first."""
        alike: dict[tuple[str, str, str, str | None], list[PendingJob]] = {}
        for job in self.pending:
            cause = job.main_cause
            alike.setdefault((cause.stage, cause.reason, job.queue, cause.resource), []).append(job)
        groups = (Group(*key, tuple(jobs)) for key, jobs in alike.items())
        return tuple(sorted(groups, key=lambda each: (-len(each.jobs), each.reason, each.queue)))

    @property
    def summary(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {
            "policy": self.policy,
            "at": self.at,
            "message": self.message,
            "groups": [vars(each) | {"jobs": [job.job for job in each.jobs]} for each in self.by_cause],
            "jobs": list(map(_as_json, self.pending)),
            "warnings": list(self.warnings),
            "clock_start": self.clock_start,
        }

    @property
    def groups(self) -> pl.DataFrame:
        rows = [(each.stage, each.reason, each.queue, each.resource, len(each.jobs)) for each in self.by_cause]
        schema: dict[str, Any] = dict.fromkeys(("stage", "reason", "queue", "resource"), pl.String)
        return pl.DataFrame(rows, schema | {"jobs": pl.Int64}, orient="row")

    @property
    def jobs(self) -> pl.DataFrame:
        """Each with its main cause."""
        texts = ("job", "queue", "observed", "stage", "reason", "resource", "message", "cluster")
        schema: dict[str, Any] = dict.fromkeys(texts, pl.String)
        return pl.DataFrame(list(map(_as_row, self.pending)), schema | {"age": pl.Float64}, orient="row")

    def _view(self) -> View:
        lines = [f"{each.title}: {counted(len(each.jobs), 'job')}" for each in self.by_cause]
        return View(self.message, [self.jobs.select("job", "queue", "observed", "reason")], lines, self.warnings)


def _as_json(job: PendingJob) -> dict[str, Any]:
    names = {"causes": "reasons", "cluster_messages": "cluster"}
    return {"state": "waiting"} | {names.get(key, key): plain(value) for key, value in asdict(job).items()}


def _as_row(job: PendingJob) -> tuple[object, ...]:
    cause, said = job.main_cause, "; ".join(map(str, job.cluster_messages)) or None
    return job.job, job.queue, job.observed, cause.stage, cause.reason, cause.resource, cause.message, said, job.age
