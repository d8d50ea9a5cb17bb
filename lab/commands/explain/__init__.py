"""`lab explain`: why a job waits and what would start it, or how a queue's share and ceiling come about.

A job's life is replayed twice. The first replay cuts it into periods, and the second pauses in each to read why.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, overload

import polars as pl

from lab.commands.batches import check_seed
from lab.commands.explain.listing import list_pending
from lab.commands.explain.search import Case, RemedySearch, explainer_of
from lab.commands.explain.snapshot import (
    as_forecast,
    explain_at_present,
    is_replayed,
    supposed_starts,
    warnings_at_present,
)
from lab.commands.explain.timeline import ENDED, Span, events_of, follow, waits_of
from lab.commands.flags import milliseconds
from lab.commands.inputs import ClusterLike, Inputs, PolicyLike, choose_trace
from lab.diagnosis.explainer import candidate_edits, causes_of
from lab.diagnosis.present import present_of
from lab.diagnosis.remedies import CandidateEdit, distinct
from lab.diagnosis.saved_state import SavedState
from lab.diagnosis.watching import LoadedTrace, PausedRun, WatchedRun, seconds
from lab.formats.column_maps import MapLike, Reading
from lab.formats.frames import TraceLike
from lab.formats.kubernetes.dumps import SNAPSHOT
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.formats.timestamps import DATE, read_timestamps
from lab.kernel.jit import NEVER, NONE
from lab.model.errors import InputError, quoted, suggestion
from lab.model.explanation import Cause, Explanation, Period
from lab.model.job_namespaces import namespace_of
from lab.model.pending import PendingJobs
from lab.model.trace import Notes
from lab.model.units import SECOND, format_seconds, iso_time
from lab.replay.progress import ProgressListener
from lab.report.text import skipped_rows

MOST_EXPLAINED = 100
"""If a job has more periods than this, only the longest are given their reasons."""
MOST_CONSULTED = 3
"""How many earlier periods of the wait also suggest remedies."""
_ONLY_NOW = "--at: the snapshot does not say when its jobs end, nor what was before it, so this is about its present"

When = str | float | timedelta | datetime | None


@overload
def explain(
    trace: TraceLike, job: str | int, at: When = None, policy: PolicyLike | None = None, **flags: Any
) -> Explanation: ...
@overload
def explain(
    trace: TraceLike, job: None = None, at: When = None, policy: PolicyLike | None = None, **flags: Any
) -> PendingJobs: ...
def explain(  # type: ignore[misc]
    trace: TraceLike,
    job: str | int | None = None,
    at: When = None,
    policy: PolicyLike | None = None,
    *,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    name: str | int | None = None,
    queue: bool = False,
    remedies: bool = True,
    seed: int = 0,
    timezone: str = "UTC",
    map: MapLike = (),
    skip_bad_rows: bool = False,
) -> Explanation | PendingJobs:
    """Why a job waits, or how a queue's share comes about. The arguments are the flags of `lab explain`.

    Without a job, it lists the pending jobs of a snapshot.
    """
    question = Question(
        trace=trace,
        job=job,
        at=at,
        policy=policy,
        cluster=cluster,
        settings=set,
        name=name,
        queue=queue,
        remedies=remedies,
        seed=seed,
        timezone=timezone,
        reading=Reading(map, skip_bad_rows),
    )
    return answer(question, ProgressListener())


@dataclass(frozen=True, kw_only=True)
class Question:
    trace: TraceLike
    job: str | int | None
    at: When
    policy: PolicyLike | None
    cluster: ClusterLike
    settings: str | Iterable[str]
    name: str | int | None
    queue: bool
    remedies: bool
    seed: int
    timezone: str
    reading: Reading


def answer(asked: Question, listener: ProgressListener) -> Explanation | PendingJobs:
    check_seed(asked.seed)
    case, written, loaded = _open(asked, listener)
    if not len(loaded.batch.inputs.arrays["jobs"]):
        raise InputError(f"{case.inputs.source.name}: this has no job, so there is nothing to explain; add one")
    if _may_end_pending(asked, written, loaded):
        case, written, loaded = _as_snapshot(asked, listener) or (case, written, loaded)
    start = clock_start(loaded.batch.trace.notes)
    return replace(_explain(asked, case, written, loaded), clock_start=None if start is None else iso_time(start))


def _open(asked: Question, listener: ProgressListener) -> tuple[Case, RawTrace, LoadedTrace]:
    inputs = Inputs(asked.trace, asked.cluster, asked.settings, asked.timezone, asked.reading)
    number = choose_trace(inputs, None if asked.name is None else str(asked.name), str(asked.job))
    inputs.read_once()
    case = Case(inputs=inputs, number=number, policy=asked.policy, seed=asked.seed, listener=listener)
    return case, *case.load()


def _may_end_pending(asked: Question, written: RawTrace, loaded: LoadedTrace) -> bool:
    """Whether the question is about dumps that were read as a history, and about a job that has not ended in them."""
    trace, kinds = loaded.batch.trace, written.jobs.frame.get_column("manifest_kind", default=pl.Series())
    is_history = loaded.batch.observed is None and trace.notes.clock_start and kinds.count()
    if not is_history or asked.queue or asked.at not in (None, NOW):
        return False
    if asked.job is None:
        return True
    own = trace.jobs.filter(pl.col("job").cast(pl.String) == (_job_meant(written, loaded, str(asked.job)) or ""))
    return bool(own.height and own["duration"].is_null().all())


def _as_snapshot(asked: Question, listener: ProgressListener) -> tuple[Case, RawTrace, LoadedTrace] | None:
    """The last state of the dumps, unless the job is not pending there by the cluster's own word."""
    try:
        case, written, loaded = _open(replace(asked, reading=replace(asked.reading, format=SNAPSHOT)), listener)
    except InputError:  # a history that was imported, for one
        return None
    if loaded.batch.observed is not None and asked.job is not None:
        name = _job_meant(written, loaded, str(asked.job))
        seen = loaded.batch.observed[loaded.job_called(name)] if name else None
        return (case, written, loaded) if seen and seen.is_pending and seen.messages else None
    return None if loaded.batch.observed is None else (case, written, loaded)


def _explain(asked: Question, case: Case, written: RawTrace, loaded: LoadedTrace) -> Explanation | PendingJobs:
    subject, queue = str(asked.job), asked.queue
    time = None if asked.at is None else instant(asked.at, loaded, case.inputs.timezone)
    present = present_of(loaded)
    if asked.job is None:
        if present is None:
            problem = "this is no snapshot of a cluster, so it has no pending jobs to list; name a job or a queue"
            raise InputError(f"{case.inputs.source.name}: {problem}")
        if queue or time not in (None, present):
            raise InputError(
                f"{'--queue' if queue else '--at'}: the list is of all jobs, now; add a name, or drop this"
            )
        return list_pending(loaded, present)
    if not queue and (name := _job_meant(written, loaded, subject)):
        seen = loaded.batch.observed and loaded.batch.observed[loaded.job_called(name)]
        if not seen or present is None:
            return _explain_job(case, written, loaded, name, time, asked.remedies)
        if time is not None and is_replayed(seen, loaded, time, present):
            return as_forecast(_explain_job(case, written, loaded, name, time, asked.remedies), seen)
        found = explain_at_present(case, written, loaded, name, present, asked.remedies)
        is_about_then = time in (None, present) or seen.has_ended
        return found if is_about_then else replace(found, warnings=(*found.warnings, _ONLY_NOW))
    jobs, queues = loaded.batch.trace.jobs["job"].cast(pl.String), loaded.batch.trace.queues["name"].to_list()
    if subject in queues:
        time = last_input(loaded) if time is None else time
        found = _explain_queue(loaded, queues.index(subject), time)
        if time == present:
            return replace(found, warnings=warnings_at_present(loaded, *supposed_starts(loaded, time)))
        return found
    known = queues if queue else [*jobs.unique(maintain_order=True).head(5000), *queues]
    what = "queue" if queue else "job or queue"
    problem = f"there is no {what} {quoted(subject)}"
    if skipped := loaded.batch.trace.notes.skipped:
        problem += f", unless it was skipped ({skipped_rows(skipped)})"
    raise InputError(f"{case.inputs.source.name}: {problem}; {suggestion(subject, known)}")


def _job_meant(written: RawTrace, loaded: LoadedTrace, subject: str) -> str | None:
    """A job's name has its namespace only if another job has the same name, but the user may always give it."""
    if loaded.job_called(subject) != NONE:
        return subject
    (namespace, _, name), jobs = subject.partition("/"), written.jobs.frame
    is_meant = (pl.col("job").cast(pl.String) == name) & (namespace_of(jobs) == namespace)
    return name if name and jobs.select(is_meant.any()).item() and loaded.job_called(name) != NONE else None


def _step_at(run: WatchedRun, time: int) -> int:
    """The last step that is not after the time, or the first step if all are."""
    first = 0
    for _ in run.pauses():
        first = first or run.step
        if run.now > time:
            break
    return run.last_step or first


def _explain_queue(loaded: LoadedTrace, queue: int, time: int) -> Explanation:
    run = WatchedRun(loaded, 0, is_diagnosing=False)
    run.run_to(_step_at(WatchedRun(loaded, 0, time, is_diagnosing=False), time))
    paused, time = PausedRun(run), max(time, run.now)
    name, state = paused.queues[queue], "closed" if paused.spec(queue)["closed"] else "open"
    message = f"queue {name} is {state} at {_when(time)}, under {loaded.policy.name}"
    return Explanation(
        job=None,
        queue=name,
        policy=loaded.policy.name,
        at=time / SECOND,
        state=state,
        message=message,
        causes=tuple(explainer_of(loaded).describe_queue(paused, queue)),
        warnings=tuple(loaded.batch.trace.notes.warnings),
    )


@dataclass(frozen=True)
class _Moment:
    time: int
    step: int
    span: Span | None


def _explain_job(
    case: Case, written: RawTrace, loaded: LoadedTrace, name: str, time: int | None, with_remedies: bool
) -> Explanation:
    job, until = loaded.job_called(name), NEVER if time is None else time
    saved = SavedState(loaded, job, until)
    first = saved.replay(until)
    spans = follow(first)
    moment = _default_moment(saved, first, spans) if time is None else _moment_at(first, spans, time)
    state = moment.span.state if moment.span else "not-submitted"
    seeks = with_remedies and state in ("waiting", "rejected")
    explained, candidates = _collect_reasons(written, saved.replay(), spans, moment, seeks)
    search = RemedySearch(case, name, moment.time, len(loaded.batch.inputs.arrays["jobs"]), saved, first.work)
    remedies = search.remedies([candidate for candidate in candidates if "=" not in candidate.path])
    warnings = [*loaded.batch.trace.notes.warnings, *first.warnings, *search.warnings(candidates)]
    start = next((span.start for span in spans if span.state in ("running", "finished")), None)
    return Explanation(
        job=name,
        queue=PausedRun(first).queues[PausedRun(first).queue_of(job)],
        policy=loaded.policy.name,
        at=moment.time / SECOND,
        state=state,
        message=f"{name} {_headline(spans, moment)}",
        causes=explained.get(moment.step, ()) if moment.span else (),
        start=None if start is None else start / SECOND,
        periods=tuple(_period(span, explained.get(span.step, ())) for span in spans),
        job_events=events_of(first),
        confirmed_edits=remedies,
        replays=len(search.seen),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _period(span: Span, causes: tuple[Cause, ...]) -> Period:
    return Period(span.start / SECOND, None if span.end == NEVER else span.end / SECOND, span.state, span.rules, causes)


def _moment_at(run: WatchedRun, spans: list[Span], time: int) -> _Moment:
    span = next((span for span in spans if span.start <= time < span.end), None)
    return _Moment(time, span.step if span and span.state in ENDED else run.last_step, span)


def _default_moment(saved: SavedState, run: WatchedRun, spans: list[Span]) -> _Moment:
    """The start of the job's longest wait; or the present, if a snapshot shows that wait or it never ends."""
    waits = waits_of(spans) or [[span] for span in spans if span.rules]  # or else the time that it ran short of pods
    wait = max(waits, key=lambda wait: wait[-1].end - wait[0].start, default=spans[:1])
    present = last_input(run.loaded)
    if run.loaded.batch.trace.placed.height and wait[0].start <= present < wait[-1].end:
        span = next(span for span in wait if present < span.end)
        return _Moment(
            present, span.step if span.state in ENDED else _step_at(saved.replay(present, False), present), span
        )
    if wait[-1].end == NEVER and wait[-1].state not in ENDED and "backing-off" not in wait[-1].rules:
        return _Moment(run.now, run.last_step, wait[-1])
    return _Moment(wait[0].start, wait[0].step, wait[0])


def _collect_reasons(
    written: RawTrace, run: WatchedRun, spans: list[Span], moment: _Moment, seeks: bool
) -> tuple[dict[int, tuple[Cause, ...]], list[CandidateEdit]]:
    """The causes at each step that is explained, and the edits that the refusals of the wait suggest."""
    longest = sorted(spans, key=lambda span: span.start - span.end)[:MOST_EXPLAINED]
    wait = next((wait for wait in waits_of(spans) if moment.span in wait), [])
    earlier = {span.key: span.step for span in reversed(wait) if span.start < moment.time}
    consulted = {moment.step, *list(earlier.values())[:MOST_CONSULTED]} if seeks else ()
    explainer = explainer_of(run.loaded)
    explained, candidates = {}, list[CandidateEdit]()
    for step in sorted({moment.step, *consulted, *(span.step for span in longest)} - {0}):
        run.run_to(step)
        explained[step] = causes_of(explainer, PausedRun(run))
        if step in consulted:
            candidates[:0] = candidate_edits(explainer, PausedRun(run), written, moment.time)
    return explained, distinct(candidates)


def _when(time: int) -> str:
    exact, rounded = f"{seconds(time)} s", format_seconds(time / SECOND)
    return exact if time < 600 * SECOND else f"{exact} ({rounded})"


def _headline(spans: list[Span], moment: _Moment) -> str:
    span, time = moment.span, moment.time
    if span is None:
        return f"is not submitted until {_when(spans[0].start)}"
    if span.state in ENDED:
        return f"{'' if span.state == 'finished' else 'was '}{span.state} at {_when(span.start)}"
    if span.state == "running":
        return f"is running at {_when(time)}" + (", with fewer pods than it asks for" if span.rules else "")
    wait = next(wait for wait in waits_of(spans) if span in wait)
    following = next((each for each in spans if each.start == wait[-1].end), None)
    if following is None:
        return f"is waiting at {_when(time)}, and never {'runs again' if wait[0] is not spans[0] else 'starts'}"
    verb = "starts" if wait[0] is spans[0] else "runs again"
    if following.state == "cancelled":
        verb = "is cancelled"
    waited = format_seconds((following.start - wait[0].start) / SECOND)
    return f"is waiting at {_when(time)}, and {verb} at {_when(following.start)}, after {waited}"


NOW = "now"


def instant(written: object, loaded: LoadedTrace, timezone: str) -> int:
    """The value of `--at`, in milliseconds on the trace's clock."""
    if written == NOW:
        return last_input(loaded)
    if re.match(DATE, text := str(written).strip()):
        return _of_timestamp(text, loaded.batch.trace.notes, timezone)
    return milliseconds("--at", written)


def last_input(loaded: LoadedTrace) -> int:
    """The time of the last submit or change, or the present of a snapshot."""
    if (present := present_of(loaded)) is not None:
        return present
    inputs = loaded.batch.inputs
    times = (inputs.arrays["jobs"]["submit"], inputs.arrays["changes"]["at"], inputs.quotas.arrays["revisions"]["at"])
    return max(int(each.max(initial=0)) for each in times)


def clock_start(notes: Notes) -> int | None:
    """The date of time 0. There is none if arrivals were sped up, as times then match no calendar."""
    return notes.clock_start if notes.arrival_speedup == 1 else None


def _of_timestamp(text: str, notes: Notes, timezone: str) -> int:
    if (start := clock_start(notes)) is None:
        raise InputError(f"--at: {quoted(text)} is a date, and this run has none; write seconds, or a duration like 2h")
    table = SourceTable(pl.DataFrame({"origin": [0], "at": [text]}), lambda *_: "--at")
    if (stamp := read_timestamps(table, "at", timezone).dt.epoch("ms").item()) is None:
        raise InputError(f"--at: {quoted(text)} is no time in {timezone}; write one like '2024-03-01 09:30'")
    if stamp < start:
        raise InputError(f"--at: {quoted(text)} is before the trace begins; write {iso_time(start)} UTC or later")
    return int(stamp) - start
