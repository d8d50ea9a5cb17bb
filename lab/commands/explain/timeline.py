"""The first replay, which cuts the job's life into periods and puts its events into words."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lab.diagnosis.messages import reason_of
from lab.diagnosis.watching import PausedRun, WatchedRun, in_words
from lab.kernel.events import Kind, Reason
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import JobEvent
from lab.model.units import SECOND, counted
from lab.replay.arrays import Array

ENDED = ("finished", "cancelled", "rejected")
_VERBS = {Kind.FINISH: "finished", Kind.CANCEL: "cancelled", Kind.REJECT: "rejected", Kind.ADMIT: "admitted"}


@dataclass
class Span:
    start: int
    step: int
    state: str
    key: tuple[tuple[int, ...], ...]
    rules: tuple[str, ...]
    end: int = NEVER


def follow(run: WatchedRun) -> list[Span]:
    """Replays until the job ends, and returns its periods. Of several steps at one instant, the last counts."""
    spans = [Span(0, 0, "not-submitted", (), ())]
    for _ in run.pauses():
        state = run.job_state
        refusals = [] if state in ENDED else [each for each in run.refusals if each.job == run.job]
        refusals = [each for each in refusals if not each.is_about_victims]
        key = tuple(sorted({each.key for each in refusals}))
        if (state, key) != (spans[-1].state, spans[-1].key):
            if spans[-1].start == run.now and len(spans) > 1:
                spans.pop()
            if (state, key) != (spans[-1].state, spans[-1].key):
                spans.append(Span(run.now, run.step, state, key, tuple(dict.fromkeys(map(reason_of, refusals)))))
        if state in ENDED:
            break
    for span, following in itertools.pairwise(spans):
        span.end = following.start
    return spans[1:]


def waits_of(spans: list[Span]) -> list[list[Span]]:
    return [list(group) for state, group in itertools.groupby(spans, lambda span: span.state) if state == "waiting"]


def events_of(run: WatchedRun) -> tuple[JobEvent, ...]:
    paused, events = PausedRun(run), run.events
    submit = paused.inputs["jobs"]["submit"][run.job] / SECOND
    spec, tasks = paused.inputs["jobs"][run.job], paused.tasks_of(run.job)
    pods = in_words(
        f"{counted(paused.inputs['tasks']['replicas'][task], 'pod')} of {paused.pod(task)}" for task in tasks
    ) + (f", and needs {spec['minimum']:,}" if spec["minimum"] < spec["replicas"] else "")
    first = JobEvent(float(submit), "submit", int(spec["replicas"]), None, None, f"submitted: it asks for {pods}")
    return (first, *_events(paused, events, iter(run.plans)))


def _events(paused: PausedRun, events: Array, plans: Iterator[int]) -> Iterator[JobEvent]:
    """Merges events that differ only in their task or node, and likewise the evictions made for the job."""
    is_own = events["job"] == paused.job
    is_shown = np.where(is_own, events["kind"] != Kind.REFUSE, events["kind"] == Kind.STOP)
    is_shown &= ~np.isin(events["reason"], (Reason.FINISHED, Reason.CANCELLED))
    keys = zip(
        *(each.tolist() for each in (events["time"], events["kind"], events["reason"], events["for_job"], is_own)),
        strict=True,
    )
    explained = itertools.compress(enumerate(keys), is_shown)
    for (time, kind, reason, for_job, own), group in itertools.groupby(explained, lambda item: item[1]):
        rows = events[[index for index, _ in group]]
        pods = [next(plans) for _ in rows][-1] if kind == Kind.PLAN else int(rows["pods"].sum())
        why = Reason(reason).name.lower().replace("_", "-") if reason else None
        other = None if for_job == NONE else paused.name_of(for_job)
        text = _own(paused, rows, pods, why) if own else _victims(paused, rows, why)
        kind_word = Kind(kind).name.lower() if own else "evict"
        yield JobEvent(time / SECOND, kind_word, pods if pods or kind == Kind.PLAN else None, why, other, text)


def _own(paused: PausedRun, rows: Array, pods: int, why: str | None) -> str:
    kind, for_job, names = rows["kind"][0], int(rows["for_job"][0]), paused.batch.trace.nodes["name"]
    nodes = in_words(names[node] for node in dict.fromkeys(rows["node"].tolist()) if node != NONE)
    where = f"{counted(pods, 'pod')}{f' on {nodes}' if nodes else ''}"
    cause = why or ""
    if for_job != NONE:
        cause += f"{' ' if why else ''}for {paused.name_of(for_job)} of queue {paused.queues[paused.queue_of(for_job)]}"
    if kind == Kind.START:
        return f"{'runs' if why else 'gets'} {where}" + (", as the snapshot has it" if why else "")
    if kind == Kind.STOP:
        return f"is done with {where}" if rows["reason"][0] == Reason.SUCCEEDED else f"loses {where}: {cause}"
    if kind == Kind.EXIT:
        return f"the grace ends for {where}"
    if kind == Kind.PLAN:
        return f"planned at {counted(pods, 'trainer')}"
    text = {Kind.RELEASE: "no longer admitted", Kind.LIVELOCK: "caught in a livelock"}.get(kind) or _VERBS[kind]
    return f"{text}: {cause}" if cause else text


def _victims(paused: PausedRun, rows: Array, why: str | None) -> str:
    jobs = in_words(map(paused.name_of, dict.fromkeys(rows["job"].tolist())))
    return f"takes {counted(int(rows['pods'].sum()), 'pod')} from {jobs}: {why}"
