"""What `lab check` keeps of each run, and how it is judged against the SLOs and against the base."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from lab.commands.harms import RAN_IN_BOTH, Explainer, harms, job_figures, paired
from lab.commands.run_history import Broken
from lab.model.comparison import HARMS
from lab.model.errors import InputError, quoted, suggestion
from lab.model.metrics import METRICS, NO_END_TIMES
from lab.model.result import Failure
from lab.model.slo import EVERY_QUEUE, HARM_RULE, UNSERVED, Figures, Reading, Size, Slo
from lab.model.trace import RESOURCE, Caveat, Trace
from lab.model.units import CPU, MEMORY, SECOND, counted, format_seconds
from lab.replay.driver import Replayed
from lab.replay.metrics import Tally, summarise, tally
from lab.replay.samples import IS_REJECTED, IS_UNSERVED, figures_by_size, figures_of, is_of, one_trace
from lab.report.tables import case

_MOST_QUEUES = 10
_SHOWN_BY: dict[str, tuple[str, ...]] = {
    **{name: ("delayed",) for name in METRICS if name.startswith("wait")},
    **dict.fromkeys(("jct_mean", "slowdown_mean"), ("delayed", "slowed")),
    **dict.fromkeys(("preemptions", "lost_gpu_hours"), ("evicted",)),
    **{name: (name,) for name in UNSERVED},
}
"""For each metric, the harms in which to look for a job that illustrates a missed SLO."""


@dataclass
class Evidence:
    """The measurements of one scenario or trace under one policy."""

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

    def figures(self, sizes: Collection[Size]) -> dict[str, Any]:
        summary = summarise(self.tallies)
        by_size = {"sizes": figures_by_size(_joined(self.counted), sizes)} if sizes else {}
        return {key: summary[key] for key in ("jobs", "metrics", "queues")} | by_size


@dataclass
class Judgement:
    figures: dict[str, Any] | None = None
    base: dict[str, Any] | None = None
    failures: list[Failure] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)
    worse: list[str] = field(default_factory=list)


@dataclass
class Bounds:
    slos: Sequence[Slo]
    warnings: list[str]
    _read: set[Slo] = field(default_factory=set)
    _queues: dict[str, None] = field(default_factory=dict)

    def judge(self, name: str, now: Evidence, then: Evidence | None, explain: Explainer) -> Judgement:
        """Checks the SLOs and the harms. With a base and no SLO, the default harm rule applies."""
        slos = self.slos or (HARM_RULE if then else ())
        sizes = dict.fromkeys(size for slo in (*slos, *(HARM_RULE if then else ())) for size in slo.sizes)
        figures = now.figures(sizes)
        found = Judgement(figures, then.figures(sizes) if then else None)
        if slos and not figures["jobs"] and any(each.height for each in now.pieces):
            raise InputError(f"--warmup: no job of {name} comes after it; make it shorter")
        self._queues |= dict.fromkeys(figures["queues"])
        self._read.update(slo for slo in slos if any(slo.readings(figures)))
        if any(each.lacks_end_times for each in (*now.tallies, *(then.tallies if then else ()))):
            if any(METRICS[slo.metric].needs_end_times for slo in slos):
                found.caveats.append(Caveat("no-end-times", "the waits of a snapshot", NO_END_TIMES))
            slos = [slo for slo in slos if not METRICS[slo.metric].needs_end_times]
        waits = None
        if then:
            found.failures += _lost(_joined(then.pieces), _joined(now.pieces), explain)
            waits = _waits_of_the_same_jobs(now, then, sizes)
            found.worse = [*_waiting_longer(*waits), *_harmed(now, then)]
        readings = (
            each
            for slo in slos
            for each in slo.readings(*waits if waits and slo.is_relative and slo.is_on_waits else (figures, found.base))
        )
        missed = list(self._counting(name, [each for each in readings if not each.is_met], found))
        for index, reading in enumerate(missed if self.slos else _one_a_group(missed)):
            witness = _witness(reading, now, then, explain) if index < _MOST_QUEUES else (None, None)
            found.failures.append(Failure("slo", reading.message, reading.queue, *witness))
        return found

    def _counting(self, name: str, missed: list[Reading], found: Judgement) -> Iterator[Reading]:
        """Yields the misses that count as failures, with each SLO's worst first."""
        slos = list(dict.fromkeys(each.slo for each in missed))
        before = {(one.slo, one.queue, one.size): one for slo in slos if found.base for one in slo.readings(found.base)}
        for reading in sorted(missed, key=lambda each: (slos.index(each.slo), -each.excess)):
            was = None if reading.slo.is_relative else before.get((reading.slo, reading.queue, reading.size))
            if reading.bound is None and reading.value is not None:
                message = f"the SLO {reading.slo.written} rests on the base's value{reading.whose}, and it has none"
                found.caveats.append(Caveat("no-base-value", "an SLO", message))
            elif was and not was.is_met and not reading.is_worse_than(was):
                self.warnings.append(
                    f"{name}: {reading.message}; this does not count, since the base missed it by as much or more"
                )
            else:
                yield reading

    def refuse_unread(self, has_warmup: bool) -> None:
        """Refuses an SLO that matched no job, so that it cannot pass unchecked."""
        if slo := next((each for each in self.slos if each not in self._read), None):
            when = " after the warm-up" if has_warmup else ""
            if slo.sizes:
                raise InputError(f"--slo {quoted(slo.written)}: no job{when} is of this size; name another, or size:*")
            fix = "give a trace with jobs" if slo.queue == EVERY_QUEUE else suggestion(slo.queue or "", self._queues)
            raise InputError(f"--slo {quoted(slo.written)}: no queue {quoted(slo.queue)} has jobs{when}; {fix}")


def _waits_of_the_same_jobs(now: Evidence, then: Evidence, sizes: Collection[Size]) -> tuple[Figures, Figures]:
    """The waits after and before the change, by today's queues. Only jobs that ran in both can be compared."""
    both = paired(_joined(then.counted), _joined(now.counted)).filter(RAN_IN_BOTH)
    after, before = (figures_of(each, sizes) for each in (both, both.with_columns(wait="wait_before")))
    return (after, before) if both.height else (now.figures(sizes), then.figures(sizes))


def _one_a_group(readings: Iterable[Reading]) -> list[Reading]:
    """Keeps the first reading for each queue and size."""
    groups: dict[object, Reading] = {}
    for each in readings:
        groups.setdefault((each.queue, each.size), each)
    return list(groups.values())


def _waiting_longer(after: Figures, before: Figures) -> list[str]:
    """Describes the queues, and then the job sizes, that wait longer. The worst come first."""

    def loss(reading: Reading) -> float:
        return (reading.value or 0) - (reading.base or 0)

    longer = [each for slo in HARM_RULE for each in slo.readings(after, before) if loss(each) >= 1]
    longer.sort(key=lambda each: (each.size is not None, -loss(each)))
    return [each.change for each in _one_a_group(longer)]


def _harmed(now: Evidence, then: Evidence) -> Iterator[str]:
    found = harms(_joined(then.counted), _joined(now.counted), lambda *_: None)
    for harm in (each for each in HARMS if each not in UNSERVED and found[each]["count"]):
        yield f"{counted(found[harm]['count'], 'job')} {HARMS[harm]}; {case(harm, found[harm]['examples'][0])}"


def _joined(frames: Iterable[pl.DataFrame], queue: str | None = None) -> pl.DataFrame:
    jobs = pl.concat(frames, how="vertical_relaxed")
    return jobs if queue is None else jobs.filter(pl.col("queue").cast(pl.String) == queue)


def _lost(before: pl.DataFrame, after: pl.DataFrame, explain: Explainer) -> Iterator[Failure]:
    """A failure for each harm and queue."""
    found = harms(before, after, explain)
    for harm in UNSERVED:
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
    jobs = jobs.filter(is_of(reading.size)) if reading.size else jobs
    if reading.unserved:
        test = IS_REJECTED if "rejected" in reading.unserved else IS_UNSERVED & ~IS_REJECTED
        job, fate = jobs.filter(test).row(0, named=True), UNSERVED[next(iter(reading.unserved))][0]
        return f"job {job['job']} of queue {job['queue']} {fate}", explain(job["trace"], str(job["job"]), None)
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


_NAMES = ("priority_class", "local_queue", "namespace", "manifest_kind")
_CAUSE = ("trace", "invariant", "queue")


@dataclass
class Names:
    """The classes, queues and resources that a run's jobs use. An edit to anything else cannot affect them."""

    classes: set[str | None] = field(default_factory=set)
    local_queues: set[str | None] = field(default_factory=set)
    queues_without_local: set[str] = field(default_factory=set)
    lacks_namespaces: bool = False
    """Whether some job is in the namespace `default` only because its table does not say."""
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
        self.lacks_namespaces |= bool(
            used.filter(pl.all_horizontal(pl.col("namespace", "manifest_kind").is_null())).height
        )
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
