"""When a job ran, by its pods. A job that is evicted, or that makes new pods after a pause, has several runs."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from lab.formats.kubernetes.admissions import Admissions
from lab.formats.kubernetes.inventory import Job, LivePod
from lab.formats.kubernetes.sections import Section, timestamp, whole
from lab.model.units import SECOND

OPEN = 2**62
"""The end of what has not ended."""
_count = whole(0, 2**31 - 1)


@dataclass(slots=True)
class Life:
    """That of one pod."""

    pod: LivePod
    created: int
    start: int | None
    end: int
    told_to_stop: int
    """When it was evicted or deleted, if that came before its end."""

    @property
    def is_evicted(self) -> bool:
        return self.told_to_stop != OPEN

    @property
    def ran(self) -> int:
        return 0 if self.start is None else self.end - self.start


@dataclass(slots=True)
class Run:
    start: int
    end: int
    is_evicted: bool = False
    lives: Sequence[Life] = ()

    @property
    def length(self) -> int:
        return self.end - self.start


@dataclass(slots=True)
class _Overlapping:
    """Pods that were made together, or that each began before the others had all stopped."""

    first_start: int
    stop: int = 0
    is_evicted: bool = False
    """Whether the last of them to stop was."""
    lives: list[Life] = field(default_factory=list)

    def takes(self, life: Life, start: int) -> bool:
        is_in_time = start < self.stop or (start == self.stop and not self.is_evicted)
        return is_in_time or life.created <= self.first_start

    def add(self, life: Life) -> None:
        self.lives.append(life)
        self.stop, self.is_evicted = max(
            (self.stop, self.is_evicted), (min(life.end, life.told_to_stop), life.is_evicted)
        )


def lives_of(job: Job, admissions: Admissions) -> list[Life]:
    """In the order of their creation."""
    lives = sorted(map(_life, job.pods), key=lambda each: each.created)
    replicas = sum(task.replicas for task in job.tasks)
    for index, life in enumerate(lives):
        if life.end == OPEN or life.pod.times.has_vanished:
            successor = lives[index + replicas].created if index + replicas < len(lives) else None
            _bound(life, job, admissions, successor if life.pod.times.has_vanished else None)
    return lives


def _life(pod: LivePod) -> Life:
    times, status, metadata = pod.times, pod.manifest.body.section("status"), pod.manifest.metadata.section
    start, end = times.start, times.end or (times.never_started and times.submit) or OPEN
    conditions = {each.text("type"): each for each in status.sections("conditions")}
    if start and any(map(_has_forgotten_a_start, status.sections("containerStatuses"))):
        ready = conditions["Initialized"].get("lastTransitionTime", timestamp) if "Initialized" in conditions else None
        start = min(start, ready or status.get("startTime", timestamp) or start)
    stops = [end] if times.has_vanished else []
    if deadline := metadata.get("deletionTimestamp", timestamp):
        stops.append(deadline - (metadata.get("deletionGracePeriodSeconds", _count) or 0) * SECOND)
        end = min(end, deadline) if times.has_vanished else end
    if (target := conditions.get("DisruptionTarget")) and target.text("status") == "True":
        disrupted = target.get("lastTransitionTime", timestamp)
        stops.append(disrupted or end)
    told_to_stop = min((each for each in stops if each <= end), default=OPEN)
    return Life(pod, times.submit or start or 0, start, end, told_to_stop)


def _has_forgotten_a_start(container: Section) -> bool:
    """A container remembers only its run, and the one before."""
    remembered = sum(
        any(container.section(key).written.get(each) for each in ("running", "terminated"))
        for key in ("state", "lastState")
    )
    return (container.get("restartCount", _count) or 0) >= max(remembered, 1)


def _bound(life: Life, job: Job, admissions: Admissions, successor: int | None) -> None:
    """A pod whose end was not seen ends no later than its job, its admission, or the pod that takes its place."""
    began = life.start or life.created
    evictions = [each for each in (admissions.first_eviction, admissions.last_eviction, successor) if each]
    if admissions.evictions and life.created < (admissions.last or OPEN):
        evictions += filter(None, (admissions.last, admissions.earlier and began + admissions.earlier))
    if (evicted := min((each for each in evictions if each > began), default=OPEN)) < life.end:
        life.end, life.told_to_stop = evicted, min(life.told_to_stop, evicted)
    elif job.times.end and job.times.end <= life.end:
        life.end = max(job.times.end, began)
        life.told_to_stop = life.told_to_stop if life.told_to_stop < life.end else OPEN


def runs_of(job: Job, lives: Sequence[Life]) -> list[Run]:
    groups: list[_Overlapping] = []
    for start, life in sorted(((each.start, each) for each in lives if each.start), key=lambda each: each[0]):
        if not (groups and groups[-1].takes(life, start)):
            groups.append(_Overlapping(start))
        groups[-1].add(life)
    waiting = [each for each in lives if each.start is None]
    runs = [run for group in groups if (run := _run(group, waiting, _gang_size(job)))]
    for run, following in itertools.pairwise(runs):
        run.end = max(min(run.end, following.start), run.start)
    return runs


def _gang_size(job: Job) -> int:
    own = sum(task.replicas if task.min_replicas is None else task.min_replicas for task in job.tasks)
    return max(job.min_replicas or own, 1)


def _run(group: _Overlapping, waiting: Sequence[Life], gang: int) -> Run | None:
    """It begins when the last pod does that the gang was waiting for. None if that one never did."""
    first = [each for each in group.lives if each.created <= group.first_start][:gang] or group.lives[:1]
    start, end = first[-1].start or 0, max(each.end for each in group.lives)
    lacks_pods = len(first) < gang and any(each.created <= group.first_start < each.end for each in waiting)
    if lacks_pods and (end == OPEN or group.is_evicted):
        return None
    if end != OPEN and any(each.end <= start for each in first):  # so its pods do not wait for each other
        shared = sum(each.ran for each in group.lives) // len(first)
        start = end - max(shared, *(each.ran for each in group.lives))
    return Run(start, end, group.is_evicted, group.lives)
