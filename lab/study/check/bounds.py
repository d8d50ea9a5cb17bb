"""What the gate asks beyond a scenario's expectations: SLOs, and that no job loses its run to a change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from lab.model.comparison import HARMS
from lab.model.errors import InputError, quoted, suggestion
from lab.model.metrics import METRICS
from lab.model.result import Failure
from lab.model.slo import EVERY_QUEUE, Reading, Slo
from lab.model.units import SECOND, counted, format_seconds
from lab.replay.driver import Replayed
from lab.replay.metrics import Tally, summarise, tally
from lab.replay.parts import one_trace
from lab.report.tables import case
from lab.study.harms import Explainer, harms, job_figures

_FATAL = ("rejected", "never_started")
_MOST_QUEUES = 10
_SHOWN_BY: dict[str, tuple[str, ...]] = {
    **{name: ("delayed",) for name in METRICS if name.startswith("wait")},
    **dict.fromkeys(("jct_mean", "slowdown_mean"), ("delayed", "slowed")),
    **dict.fromkeys(("preemptions", "lost_gpu_hours"), ("evicted",)),
    **{name: (name,) for name in _FATAL},
}
"""By metric, the harms among which to look for a job that shows a miss."""


@dataclass
class Evidence:
    """Of one scenario or trace under one policy."""

    tallies: list[Tally] = field(default_factory=list)
    pieces: list[pl.DataFrame] = field(default_factory=list)
    counted: list[pl.DataFrame] = field(default_factory=list)
    """The jobs that came after the warm-up."""

    def add(self, whole: Replayed, warm: Replayed, trace: int | None = None) -> None:
        is_all_warm = warm is whole
        if trace is not None:
            whole, warm = one_trace(whole, trace), one_trace(warm, trace)
        self.tallies.append(tally(warm))
        self.pieces.append(job_figures(whole))
        self.counted.append(self.pieces[-1] if is_all_warm else job_figures(warm))

    def figures(self) -> dict[str, Any]:
        summary = summarise(self.tallies)
        return {key: summary[key] for key in ("jobs", "metrics", "queues")}


@dataclass
class Bounds:
    slos: Sequence[Slo]
    warnings: list[str]
    _read: set[Slo] = field(default_factory=set)
    _queues: dict[str, None] = field(default_factory=dict)

    def judge(
        self, name: str, now: Evidence, then: Evidence | None, explain: Explainer
    ) -> tuple[list[Failure], dict[str, Any], dict[str, Any] | None]:
        """The failures, the figures, and those of the base."""
        figures, base = now.figures(), then.figures() if then else None
        if self.slos and not figures["jobs"] and any(each.height for each in now.pieces):
            raise InputError(f"--warmup: no job of {name} comes after it; make it shorter")
        failures = list(_lost(_joined(then.pieces), _joined(now.pieces), explain)) if then else []
        self._queues |= dict.fromkeys(figures["queues"])
        for index, reading in enumerate(self._missed(name, figures, base)):
            witness = _witness(reading, now, then, explain) if index < _MOST_QUEUES else (None, None)
            failures.append(Failure("slo", reading.message, reading.queue, *witness))
        return failures, figures, base

    def _missed(self, name: str, figures: dict[str, Any], base: dict[str, Any] | None) -> Iterator[Reading]:
        for slo in self.slos:
            missed_before = {each.queue for each in slo.readings(base) if not each.is_met} if base else set()
            readings = list(slo.readings(figures, base))
            self._read |= {slo} if readings else set()
            for reading in sorted((each for each in readings if not each.is_met), key=_by_excess):
                if reading.bound is None:
                    where = "" if reading.queue is None else f" for queue {reading.queue}"
                    self.warnings.append(
                        f"{name}: the SLO {slo.written} is not judged{where}: the base has no such value"
                    )
                elif not slo.is_relative and reading.queue in missed_before:
                    self.warnings.append(f"{name}: {reading.message}; so did the base, so it does not count")
                else:
                    yield reading

    def refuse_unread(self, has_warmup: bool) -> None:
        """An SLO that nothing was held against must not pass."""
        if slo := next((each for each in self.slos if each not in self._read), None):
            mend = "give a trace with jobs" if slo.queue == EVERY_QUEUE else suggestion(slo.queue or "", self._queues)
            when = " after the warm-up" if has_warmup else ""
            raise InputError(f"--slo {quoted(slo.written)}: no queue {quoted(slo.queue)} has jobs{when}; {mend}")


def _by_excess(reading: Reading) -> float:
    return -abs((reading.value or 0) - (reading.bound or 0))


def _joined(frames: Iterable[pl.DataFrame], queue: str | None = None) -> pl.DataFrame:
    jobs = pl.concat(frames, how="vertical_relaxed")
    return jobs if queue is None else jobs.filter(pl.col("queue").cast(pl.String) == queue)


def _lost(before: pl.DataFrame, after: pl.DataFrame, explain: Explainer) -> Iterator[Failure]:
    """A failure for each harm and queue."""
    found = harms(before, after, explain)
    for harm in _FATAL:
        for index, (queue, count) in enumerate(found[harm]["queues"].items()):
            message = f"{counted(count, 'job')} of queue {queue} {'is' if count == 1 else 'are'} {HARMS[harm]}"
            if index >= _MOST_QUEUES:
                yield Failure(harm, message, queue)
                continue
            example = harms(before, _joined([after], queue), explain)[harm]["examples"][0]
            yield Failure(harm, message, queue, case(harm, example), example["explain"])


def _witness(
    reading: Reading, now: Evidence, then: Evidence | None, explain: Explainer
) -> tuple[str | None, str | None]:
    """A job that shows the miss, and the command that explains it."""
    name, jobs = reading.slo.metric, _joined(now.counted, reading.queue)
    showing = _SHOWN_BY.get(name, ())
    if then and showing:
        found = harms(_joined(then.counted), jobs, explain)
        for harm in showing:
            if examples := found[harm]["examples"]:
                return case(harm, examples[0]), examples[0]["explain"]
    if "delayed" in showing:
        longest = jobs.filter(pl.col("wait") == pl.col("wait").max(), pl.col("wait") > 0).head(1)
        for job in longest.iter_rows(named=True):
            words = f"job {job['job']} of queue {job['queue']} waits longest: {format_seconds(job['wait'] / SECOND)}"
            return words, explain(job["trace"], str(job["job"]), None)
    return None, None
