"""A job of a snapshot at its present. Its state is the snapshot's, and only its reasons are the model's."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lab.commands.explain.search import Case, RemedySearch, explainer_of
from lab.commands.explain.timeline import events_of
from lab.diagnosis.explainer import candidate_edits
from lab.diagnosis.present import Present
from lab.diagnosis.watching import LoadedTrace, PausedRun, WatchedRun, in_words
from lab.formats.raw_trace import RawTrace
from lab.model import observations as states
from lab.model.explanation import WOULD_START, Cause, Explanation, Period, awaited
from lab.model.observations import Observation
from lab.model.units import SECOND, counted, format_seconds
from lab.replay.observations import has_end_times

STATES_IN_WORDS = {
    states.RUNNING: "is running",
    states.STARTING: "has its nodes, and is pending",
    states.ADMITTED: "is admitted, and is pending",
    states.RESERVED: "has its quota reserved, and is pending",
    states.PENDING: "is pending",
    states.BACKING_OFF: "is backing off",
    states.DEACTIVATED: "is deactivated",
    states.FINISHED: "has finished",
    states.FAILED: "has failed",
}
_RESTATED = (
    *("this is a snapshot", "jobs use queues that are not declared", "jobs use the queue ", "Kueue never admits some"),
    *("Kueue does not manage", "jobs ask for node_", "some jobs can use no node"),
)
"""How the warnings begin that only foretell what the answer says of each job."""


def warnings_at_present(loaded: LoadedTrace, *more: str) -> tuple[str, ...]:
    warnings = dict.fromkeys([*loaded.batch.trace.notes.warnings, *more])
    return tuple(each for each in warnings if not each.startswith(_RESTATED))


def explain_at_present(
    case: Case, written: RawTrace, loaded: LoadedTrace, name: str, at: int, with_remedies: bool
) -> Explanation:
    job, explainer = loaded.job_called(name), explainer_of(loaded)
    run = Present(loaded, explainer, job, at)
    paused, seen = PausedRun(run), run.observed[job]
    assert seen is not None
    state = "waiting" if seen.is_pending else "running" if seen.state == states.RUNNING else "finished"
    causes = () if state == "finished" else run.causes(seen)
    would_start = any(each.reason == WOULD_START for each in causes)
    message, start = headline(name, seen, causes), None
    nodes, flavors = _holdings(loaded, job)
    if state == "running":
        message += f", with {counted(seen.pods, 'pod')} on {in_words(nodes)}" if nodes else ""
        message += f", and holds quota in {in_words(flavors)}" if flavors else ""
    is_timed = has_end_times(loaded.batch.inputs.arrays, at)
    if would_start and _is_started_by_the_edits(case, name, at):
        state, start, causes = "running", at, ()
        message = f"{name} would start at once with these edits; in the snapshot it {STATES_IN_WORDS[seen.state]}"
    elif seen.is_pending and not would_start and is_timed and (start := _start_of(loaded, job)):
        message += f"; by the durations that are given, it would start in {format_seconds((start - at) / SECOND)}"
    search = RemedySearch(case, name, at, len(run.pods))
    seeks = with_remedies and seen.is_pending and run.job_state in ("waiting", "rejected")
    candidates = candidate_edits(explainer, paused, written, at) if seeks else []
    remedies = search.remedies([each for each in candidates if "=" not in each.path])
    submit = replace(events_of(run)[0], time=(at - seen.age) / SECOND) if state != "finished" else events_of(run)[0]
    return Explanation(
        job=name,
        queue=paused.queues[paused.queue_of(job)],
        policy=loaded.policy.name,
        at=at / SECOND,
        state=state,
        message=message,
        causes=causes,
        start=None if start is None else start / SECOND,
        periods=(Period(at / SECOND, None, state, tuple(dict.fromkeys(each.reason for each in causes)), causes),),
        job_events=(submit,),
        confirmed_edits=tuple(replace(each, message=each.message.rpartition(":")[0]) for each in remedies),
        replays=len(search.seen),
        warnings=warnings_at_present(loaded, *search.warnings(candidates)),
        observed=seen.state,
        nodes=nodes,
        flavors=flavors,
        cluster_messages=seen.messages,
    )


def _holdings(loaded: LoadedTrace, job: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The nodes and the flavors that the snapshot gives it."""
    batch, spec = loaded.batch, loaded.batch.inputs.arrays["jobs"][job]
    assert batch.observed is not None
    tasks, placed = slice(spec["first_task"], spec["end_task"]), batch.inputs.arrays["placed"]
    nodes = placed["node"][(placed["task"] >= tasks.start) & (placed["task"] < tasks.stop)]
    admissions = map(json.loads, batch.observed.admissions[tasks].drop_nulls())
    flavors = {flavor for each in admissions for flavor in each.get("flavors", {}).values()}
    return tuple(batch.trace.nodes["name"].gather(np.unique(nodes))), tuple(sorted(flavors))


def is_replayed(seen: Observation, loaded: LoadedTrace, time: int, at: int) -> bool:
    """Whether a replay can say anything of the job at another time than the present."""
    return time < at if seen.has_ended else time > at and has_end_times(loaded.batch.inputs.arrays, at)


def as_forecast(answer: Explanation, seen: Observation) -> Explanation:
    """An answer about another time than the present. It says nothing of later ones, as some jobs may have no end."""
    name = answer.job or ""
    said = answer.message.removeprefix(name).partition(", and never")[0]
    periods = tuple(each for each in answer.periods if each.start <= answer.at) or answer.periods[:1]
    events = tuple(each for each in answer.job_events if each.time <= answer.at) or answer.job_events[:1]
    answer = replace(answer, periods=periods, job_events=events)
    message = f"in the snapshot {name} {STATES_IN_WORDS[seen.state]}; in the lab's model it{said}"
    return replace(answer, message=message, cluster_messages=seen.messages)


def headline(name: str, seen: Observation, causes: Sequence[Cause]) -> str:
    text = f"{name} {STATES_IN_WORDS[seen.state]}"
    if seen.state in (states.ADMITTED, states.PENDING) and seen.pods:
        text += f" with only {counted(seen.pods, 'pod')} placed"
    if any(each.reason == WOULD_START for each in causes):
        return f"{text}, though the lab's model would start it"
    holders = awaited(name, causes) if seen.is_pending else []
    return f"{text}; it waits for one of these to end: {in_words(holders)}" if holders else text


def _start_of(loaded: LoadedTrace, job: int) -> int | None:
    run = WatchedRun(loaded, job, is_diagnosing=False)
    return next((run.now for _ in run.pauses() if run.job_state == "running"), None)


def _is_started_by_the_edits(case: Case, name: str, at: int) -> bool:
    """`--set` asks about another cluster than the snapshot's, in which the job need not be pending."""
    if not case.inputs.settings:
        return False
    loaded = case.unedited().load()[1]
    run = WatchedRun(loaded, loaded.job_called(name), at - 1, is_diagnosing=False)
    return next((run.job_state for _ in run.pauses() if run.now >= at), "") != "running"


def supposed_starts(loaded: LoadedTrace, at: int) -> list[str]:
    """A warning for figures that are read from the model at the present."""
    run = Present(loaded, explainer_of(loaded), 0, at)
    if not (jobs := sorted(run.admitted_only_here | run.placed_only_here)):
        return []
    names = in_words(map(PausedRun(run).name_of, jobs))
    return [f"the figures count pending jobs that the lab's model would admit or start: {names}"]


def pending_jobs(loaded: LoadedTrace) -> list[int]:
    assert loaded.batch.observed is not None
    is_pending = loaded.batch.observed.where(~pl.col("state").is_in([states.RUNNING, *states.ENDED]))
    jobs: list[int] = np.flatnonzero(is_pending).tolist()
    return jobs
