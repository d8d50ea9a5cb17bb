"""The first replay: the job's life, cut into stretches, and its events in words."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lab.commands.explain.scene import Scene, in_words
from lab.commands.explain.words.said import reason_of
from lab.kernel.events import Kind, Reason
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import Happening
from lab.model.units import SECOND, counted
from lab.replay.pack import Array
from lab.replay.watching import Watched

ENDED = ("finished", "cancelled", "rejected")
_VERBS = {Kind.FINISH: "finished", Kind.CANCEL: "cancelled", Kind.REJECT: "rejected", Kind.ADMIT: "admitted"}


@dataclass
class Span:
    start: int
    step: int
    state: str
    gist: tuple[tuple[int, ...], ...]
    rules: tuple[str, ...]
    end: int = NEVER


def follow(run: Watched) -> list[Span]:
    """To the job's end. Of several steps at one time, the last counts."""
    spans = [Span(0, 0, "not-submitted", (), ())]
    for _ in run.pauses():
        state = run.standing
        notes = [] if state in ENDED else [each for each in run.notes if each.job == run.job]
        notes = [each for each in notes if not each.is_about_victims]
        gist = tuple(sorted({each.gist for each in notes}))
        if (state, gist) != (spans[-1].state, spans[-1].gist):
            if spans[-1].start == run.now and len(spans) > 1:
                spans.pop()
            if (state, gist) != (spans[-1].state, spans[-1].gist):
                spans.append(Span(run.now, run.step, state, gist, tuple(dict.fromkeys(map(reason_of, notes)))))
        if state in ENDED:
            break
    for span, following in itertools.pairwise(spans):
        span.end = following.start
    return spans[1:]


def waits_of(spans: list[Span]) -> list[list[Span]]:
    return [list(group) for state, group in itertools.groupby(spans, lambda span: span.state) if state == "waiting"]


def happenings_of(run: Watched) -> tuple[Happening, ...]:
    scene, events = Scene(run), run.events
    submit = scene.inputs["jobs"]["submit"][run.job] / SECOND
    spec, tasks = scene.inputs["jobs"][run.job], scene.tasks_of(run.job)
    pods = in_words(
        f"{counted(scene.inputs['tasks']['replicas'][task], 'pod')} of {scene.pod(task)}" for task in tasks
    ) + (f", and needs {spec['minimum']:,}" if spec["minimum"] < spec["replicas"] else "")
    first = Happening(float(submit), "submit", int(spec["replicas"]), None, None, f"submitted: it asks for {pods}")
    return (first, *_happenings(scene, events, iter(run.plans)))


def _happenings(scene: Scene, events: Array, plans: Iterator[int]) -> Iterator[Happening]:
    """Events that differ only in their task or node are one, and so are the evictions that were made for it."""
    is_own = events["job"] == scene.job
    is_told = np.where(is_own, events["kind"] != Kind.REFUSE, events["kind"] == Kind.STOP)
    is_told &= ~np.isin(events["reason"], (Reason.FINISHED, Reason.CANCELLED))
    keys = zip(
        *(each.tolist() for each in (events["time"], events["kind"], events["reason"], events["for_job"], is_own)),
        strict=True,
    )
    told = itertools.compress(enumerate(keys), is_told)
    for (time, kind, reason, for_job, own), group in itertools.groupby(told, lambda item: item[1]):
        rows = events[[index for index, _ in group]]
        pods = [next(plans) for _ in rows][-1] if kind == Kind.PLAN else int(rows["pods"].sum())
        why = Reason(reason).name.lower().replace("_", "-") if reason else None
        other = None if for_job == NONE else scene.name_of(for_job)
        text = _own(scene, rows, pods, why) if own else _victims(scene, rows, why)
        kind_word = Kind(kind).name.lower() if own else "evict"
        yield Happening(time / SECOND, kind_word, pods if pods or kind == Kind.PLAN else None, why, other, text)


def _own(scene: Scene, rows: Array, pods: int, why: str | None) -> str:
    kind, for_job, names = rows["kind"][0], int(rows["for_job"][0]), scene.batch.trace.nodes["name"]
    nodes = in_words(names[node] for node in dict.fromkeys(rows["node"].tolist()) if node != NONE)
    where = f"{counted(pods, 'pod')}{f' on {nodes}' if nodes else ''}"
    cause = why or ""
    if for_job != NONE:
        cause += f"{' ' if why else ''}for {scene.name_of(for_job)} of queue {scene.queues[scene.queue_of(for_job)]}"
    if kind == Kind.START:
        return f"{'runs' if why else 'gets'} {where}" + (", as the snapshot has it" if why else "")
    if kind == Kind.STOP:
        return f"loses {where}: {cause}"
    if kind == Kind.PLAN:
        return f"planned at {counted(pods, 'trainer')}"
    text = {Kind.RELEASE: "no longer admitted", Kind.LIVELOCK: "caught in a livelock"}.get(kind) or _VERBS[kind]
    return f"{text}: {cause}" if cause else text


def _victims(scene: Scene, rows: Array, why: str | None) -> str:
    jobs = in_words(map(scene.name_of, dict.fromkeys(rows["job"].tolist())))
    return f"takes {counted(int(rows['pods'].sum()), 'pod')} from {jobs}: {why}"
