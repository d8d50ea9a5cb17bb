"""From the events of a run to the instants of the script: when it can check the cluster, and for what."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from lab.formats.kubernetes.writers.script import ANY, Expected, Instant
from lab.model.trace import Row, Trace
from lab.model.units import SECOND

_TIME_TO_CHECK = 60 * SECOND
"""A state that ends by itself sooner than this may be over before a cluster shows it."""
_LAST_TIMER = 600 * SECOND
"""How long after its last step the script waits for a timer that breaks no invariant."""
_FOR_ANOTHER = ("preempted", "reclaimed")
_WITHOUT_GRACE = ("finished", "succeeded", "node-removed")
_UNMANAGED = "unmanaged"
_DECISIONS = ("start", "stop", "admit", "release", "finish", "cancel", "reject", "exit", "livelock")


@dataclass(frozen=True)
class Run:
    """Both tables have the column `at`, in milliseconds."""

    events: pl.DataFrame
    violations: pl.DataFrame

    @property
    def broken(self) -> set[str]:
        return set(self.violations["invariant"])

    def times_of(self, kind: str) -> dict[str, int]:
        """By job."""
        return dict(self.events.filter(kind=kind).select(pl.col("job").cast(pl.String), "at").rows())


@dataclass
class _Jobs:
    """What a cluster would show of each job that has come."""

    graces: Mapping[str, int]
    eviction: str
    """The kind of event that the cluster counts as an eviction."""
    running: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    admitted: set[str] = field(default_factory=set)
    ended: set[str] = field(default_factory=set)
    reasons: dict[str, str] = field(default_factory=dict)
    terminating_until: int = 0
    touched: dict[str, None] = field(default_factory=dict)
    """Since the last check, like `evicted`."""
    evicted: set[str] = field(default_factory=set)
    looping: set[str] = field(default_factory=set)
    """The victims of a livelock. At any moment they may run or not."""
    _said: dict[str, Expected] = field(default_factory=dict)

    def take(self, event: Row) -> None:
        job, kind, reason = event["job"], event["kind"], event["reason"]
        self.touched[job] = None
        if kind in ("start", "stop"):
            self.running[job] += event["pods"] if kind == "start" else -event["pods"]
        if kind == "stop" and reason not in _WITHOUT_GRACE:
            self.terminating_until = max(self.terminating_until, event["at"] + self.graces.get(job, 0))
        if kind == "admit" and reason != _UNMANAGED:
            self.admitted.add(job)
        if kind == "release":
            self.admitted.discard(job)
        if kind == self.eviction and reason in _FOR_ANOTHER:
            self.evicted.add(job)
        if kind in ("finish", "cancel", "reject"):
            self.ended.add(job)
        if kind in ("refuse", "reject") and reason:
            self.reasons[job] = reason

    def check(self, instant: Instant, victim: str | None = None) -> None:
        """`victim` is the job that a livelock evicts again and again."""
        was_looping = self.looping
        self.looping = self.evicted | {victim} if victim else self.evicted & was_looping
        for job in sorted(was_looping - self.touched.keys()):
            self.touched[job] = None
        for job in self.touched:
            expected = self._expected(job, victim is not None, job in was_looping)
            if expected != self._said.get(job):
                instant.expected[job] = expected
            self._said[job] = expected._replace(evicted="no") if expected.evicted == "yes" else expected
        instant.reasons = self.reasons
        self.touched, self.evicted, self.reasons = dict.fromkeys(sorted(was_looping - self.looping)), set(), {}

    def _expected(self, job: str, is_livelock: bool, was_looping: bool) -> Expected:
        if job in self.ended:
            return Expected(admitted=ANY, evicted=ANY)
        if job in self.looping:
            return Expected(ANY, ANY, "repeatedly" if is_livelock else ANY)
        evicted = ANY if was_looping else _said(job in self.evicted)
        return Expected(str(self.running[job]), _said(job in self.admitted), evicted)


def _said(is_so: bool) -> str:
    return "yes" if is_so else "no"


def submit_times(trace: Trace) -> dict[str, int]:
    return dict(trace.jobs.select(pl.col("job").cast(pl.String), "submit").rows())


def instants_of(run: Run, trace: Trace, steps: Collection[int], eviction: str) -> list[Instant]:
    """`steps` are the times at which the script acts. At any other, a grace or a timer ends."""
    submits, graces = submit_times(trace), _graces(trace)
    steps, longest_grace = {*steps, *submits.values()}, max(graces.values(), default=0)
    events = _events_by_time(run, steps, submits)
    broken = defaultdict(list)
    for at, invariant, message in run.violations.select("at", "invariant", "message").rows():
        broken[at].append(f"{invariant} is broken: {message}")
    last = max([max(steps, default=0) + longest_grace + _LAST_TIMER, *_first_violations(run)])
    times = sorted(at for at in {*events, *broken} if at <= last)
    unprompted = [at for at in times if at not in steps and _has(events[at], *_DECISIONS)]
    has_timers = any(not _has(events[at], "exit") for at in unprompted) or _has_timeouts(run, trace, last)
    jobs, found, unsaid = _Jobs(graces, eviction), list[Instant](), list[str]()
    for stretch in _stretches(times, steps):
        livelock = next((each for at in stretch for each in events[at] if each["kind"] == "livelock"), None)
        for at in stretch:
            before = found[-1].at if found else at
            instant = Instant(at, max((at if has_timers else min(at, jobs.terminating_until)) - before, 0))
            for event in events[at]:
                jobs.take(event)
            unsaid += broken[at]
            is_brief = (has_timers or jobs.terminating_until > at) and _comes_soon(unprompted, at)
            instant.is_checked = not (livelock or is_brief)
            if at in steps or (instant.is_checked and (broken[at] or _has(events[at], *_DECISIONS))):
                found.append(instant)
            if livelock and livelock["at"] == at:
                instant = found[-1]
                instant.livelock_round = longest_grace
                jobs.check(instant, livelock["job"])
            elif instant.is_checked and found[-1] is instant:
                jobs.check(instant)
            else:
                continue
            instant.broken, unsaid = list(dict.fromkeys(unsaid)), []
    return found


def _events_by_time(run: Run, steps: Collection[int], submits: Mapping[str, int]) -> dict[int, list[Row]]:
    """With an event for each submission, since a job that only waits may have no other."""
    events: dict[int, list[Row]] = defaultdict(list, {at: [] for at in steps})
    for job, at in submits.items():
        events[at].append({"at": at, "job": job, "kind": "submit", "reason": None})
    named = run.events.drop_nulls("job").select("at", "pods", pl.col("job", "kind", "reason").cast(pl.String))
    for event in named.iter_rows(named=True):
        events[event["at"]].append(event)
    return events


def _graces(trace: Trace) -> dict[str, int]:
    if "grace" not in trace.jobs.columns:
        return {}
    return dict(trace.jobs.group_by(pl.col("job").cast(pl.String)).agg(pl.max("grace").fill_null(0)).rows())


def _has_timeouts(run: Run, trace: Trace, last: int) -> bool:
    """These may fall due at the very time of a step."""
    at, reason = pl.col("at"), pl.col("reason").cast(pl.String)
    was_tolerated = (reason == "tainted") & ~at.is_in(trace.changes.filter(kind="set_node")["at"].implode())
    return not run.events.filter(at <= last, reason.is_in(["timed-out", "out-of-time"]) | was_tolerated).is_empty()


def _first_violations(run: Run) -> list[int]:
    return run.violations.group_by("invariant").agg(pl.min("at"))["at"].to_list()


def _has(events: Sequence[Row], *kinds: str) -> bool:
    return any(each["kind"] in kinds for each in events)


def _stretches(times: Sequence[int], steps: Collection[int]) -> Iterator[Sequence[int]]:
    """Each has a step's time, and the times from there to the next step."""
    starts = [index for index, at in enumerate(times) if at in steps]
    return (times[first:end] for first, end in itertools.pairwise([*starts, len(times)]))


def _comes_soon(times: Sequence[int], now: int) -> bool:
    index = bisect.bisect_right(times, now)
    return index < len(times) and times[index] - now < _TIME_TO_CHECK
