"""The times of a job in a history: its first start, and all its work.

Its pods tell them best. Without those, its Workload's PodsReady does, and last its admission or its controller.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lab.formats.kubernetes.admissions import Admissions, admissions_of
from lab.formats.kubernetes.inventory import Inventory, Job, Task, Times
from lab.formats.kubernetes.node_room import NodeRoom
from lab.formats.kubernetes.pod_runs import OPEN, Life, Run, lives_of, runs_of
from lab.formats.kubernetes.sections import Omission, whole
from lab.formats.raw_trace import Row
from lab.model.units import counted

_count = whole(0, 2**31 - 1)
_KNOW_THEIR_PODS = ("batch.volcano.sh", "kubeflow.org", "sparkoperator.k8s.io")
"""The API groups whose jobs record when their pods ran."""
_NO_PODS = (
    "the dumps lack the pods of {}, so a wait for a node counts as running time, and a replay waits too long; "
    "add `pods` to the dumps"
)
_NO_EVICTED_PODS = (
    "the dumps lack the evicted pods of {}, so the first start and the work before an eviction are estimated from "
    "the Workload; `lab capture --watch` keeps those pods"
)
_EARLY_ENDS = Omission("pods that end well before their job", "; a replay keeps all its pods to its end")
_SLIGHT = 0.05
"""The share of their time by which the pods of a gang may end early, as they never quite end together."""


def with_run_times(jobs: Sequence[Job], found: Inventory, only_ended: bool) -> tuple[list[Job], list[str]]:
    """Also returns warnings, of what had to be estimated."""
    owners = {(job.manifest.namespace, job.name): job for job in found.jobs}
    doubts, room = Counter[str](), NodeRoom(found)
    timed = [
        _timed(job, owners.get((job.manifest.namespace, job.name), job), room, doubts)
        if job.times.submit and (job.times.end or not only_ended)
        else job
        for job in jobs
    ]
    return timed, [text.format(counted(count, "job")) for text, count in doubts.items() if not only_ended]


def _timed(job: Job, owner: Job, room: NodeRoom, doubts: Counter[str]) -> Job:
    admissions = admissions_of(job.manifest)
    lives = lives_of(job, admissions)
    runs = runs_of(job, lives)
    if _lacks_last_pods(job, owner, admissions, lives):
        if _completed(owner) > len(lives):  # those that are left may be any of its pods
            runs = [run for run in runs if run.is_evicted]
        if run := _run_by_status(job, owner, admissions):
            runs = [*(each for each in runs if each.end <= run.start), run]
            if not (admissions.ready or (owner.manifest.group or "").endswith(_KNOW_THEIR_PODS)):
                doubts[_NO_PODS] += 1
    elif runs and job.times.end and len(runs[-1].lives) < _replicas(job) and not runs[-1].is_evicted:
        runs[-1].end = max(runs[-1].end, job.times.end)  # a pod that is gone may have been the last to end
    unseen = _unseen_time(admissions, lives)
    first = None
    if unseen:
        doubts[_NO_EVICTED_PODS] += 1
    if unseen and not any(each.created < (admissions.first_eviction or admissions.last or OPEN) for each in lives):
        first, unseen = _first_run(job, admissions, unseen, room)
    if not (runs or unseen):
        if not (lives or job.times.start):
            return job
        is_over = job.times.never_started or job.times.end is not None
        return replace(job, times=Times(job.times.submit, None, job.times.end, never_started=is_over))
    return _with_runs(job, runs, first, unseen, admissions)


def _replicas(job: Job) -> int:
    return sum(task.replicas for task in job.tasks)


def _completed(owner: Job) -> int:
    """The pods of a Job that have succeeded, if that took more than one round."""
    if (owner.manifest.group, owner.manifest.kind) != ("batch", "Job"):
        return 0
    succeeded = _pods_that("succeeded", owner) or 0
    return succeeded if succeeded > _replicas(owner) else 0


def _pods_that(state: str, owner: Job) -> int | None:
    return owner.manifest.body.section("status").get(state, _count)


def _lacks_last_pods(job: Job, owner: Job, admissions: Admissions, lives: Sequence[Life]) -> bool:
    """They may have been deleted, or have come and gone between two dumps."""
    if not lives or _completed(owner) > len(lives):
        return True
    if job.is_of_pods:
        return False
    if admissions.evictions and admissions.last:
        return all(each.created < admissions.last and each.end <= admissions.last for each in lives)
    is_unseen = all(
        each.start is None and (each.pod.times.has_vanished or not each.pod.times.never_started) for each in lives
    )
    return is_unseen and bool(admissions.ready or _has_succeeded(owner))


def _has_succeeded(owner: Job) -> bool:
    return bool(_pods_that("succeeded", owner) or owner.manifest.body.section("status").written.get("completionTime"))


def _run_by_status(job: Job, owner: Job, admissions: Admissions) -> Run | None:
    times = job.times
    if times.never_started or (times.start is None and (times.end is None or admissions.evictions)):
        return None
    end, began = times.end or OPEN, times.start or times.submit or 0
    if not times.end and not admissions.ready and (admissions.awaits_pods or _has_no_pod_running(owner)):
        return None
    if times.start is None and job.manifest.group == "batch.volcano.sh":  # its reader has said what that means
        return None
    known = (each for each in (admissions.ready, owner.times.start) if each and began <= each < end)
    return Run(next(known, began), end)


def _has_no_pod_running(owner: Job) -> bool:
    return _pods_that("ready", owner) == 0 and not (_pods_that("succeeded", owner) or _pods_that("failed", owner))


def _unseen_time(admissions: Admissions, lives: Sequence[Life]) -> int:
    """How long it was admitted with pods that no dump has."""
    seen, rounds, until = 0, 0, 0
    for life in (each for each in lives if each.created < (admissions.last or OPEN)):
        rounds += life.created >= until
        stop = min(life.end, life.told_to_stop)
        seen, until = seen + max(stop - max(life.created, until), 0), max(until, stop)
    return 0 if rounds >= admissions.evictions else max(admissions.earlier - seen, 0)


def _with_runs(job: Job, runs: list[Run], first: Run | None, unseen: int, admissions: Admissions) -> Job:
    """`first` is a run that only the Workload tells of."""
    submit = job.times.submit or 0
    start = runs[0].start if runs else OPEN
    work = sum(run.length for run in runs)
    is_over = bool(job.times.end or job.times.never_started) and not (runs and runs[-1].end == OPEN)
    lost, uncounted = _lost_and_uncounted(runs, unseen, admissions, bool(job.pods))
    work += unseen - uncounted
    if first and admissions.evictions == 1 and admissions.first_eviction and first.end <= start:
        runs = [first, *runs]  # any other is a guess, and not a record
    start = min(start, first.start if first else (admissions.last_eviction or submit) if start == OPEN else start)
    end = (runs[-1].end if runs and runs[-1].end > start else job.times.end) if is_over else None
    times = Times(job.times.submit, start, end, work=work if is_over else None)
    cells: Row = {"evicted_time": lost or None, "unseen_time": uncounted or None} if is_over else {}
    listed = _listed(job, runs or [Run(start, start)], min(submit, start))
    is_plain = len(runs) == 1 and (runs[0].start, runs[0].end) == (start, start + work if is_over else OPEN)
    if not is_plain or "successes" in listed[0]:
        cells["recorded_runs"] = json.dumps(listed)
    job = replace(job, times=times, record=cells)
    return _with_early_ends(job, runs[-1]) if is_over and runs else job


def _with_early_ends(job: Job, run: Run) -> Job:
    """If all its pods are known, they tell better than `reclaimablePods` whether any ended early enough to matter."""
    idle = sum(run.end - at for at, _ in _early_ends(job, run))
    omissions = [*job.omissions, _EARLY_ENDS] if idle > _SLIGHT * run.length * _replicas(job) else job.omissions
    return replace(job, omissions=omissions, succeeded={} if len(run.lives) >= _replicas(job) else job.succeeded)


def _lost_and_uncounted(runs: Sequence[Run], unseen: int, admissions: Admissions, has_pods: bool) -> tuple[int, int]:
    """The cells `evicted_time` and `unseen_time`. No dump says whether a job kept its work, so the policy must."""
    if not runs or runs[-1].is_evicted:
        return 0, 0
    evicted = [index for index, run in enumerate(runs) if run.is_evicted]
    before = runs[: evicted[-1] + 1] if evicted else []
    last = sum(run.length for run in runs[len(before) :])
    longest = max([unseen // max(admissions.evictions, 1), *(run.length for run in before)])
    if longest > last:  # it would have ended then, had it begun anew each time
        return 0, 0
    lost = sum(run.length for run in before)
    return (lost, unseen) if has_pods else (lost + unseen, 0)


def _first_run(job: Job, admissions: Admissions, unseen: int, room: NodeRoom) -> tuple[Run | None, int]:
    """Also returns what is left of `unseen`. A job may be admitted and evicted again before its pods get nodes."""
    submit = job.times.submit or 0
    if (end := admissions.first_eviction) is None:
        end = admissions.last or admissions.last_eviction or submit + admissions.earlier
        return Run(max(end - admissions.earlier, submit), end), unseen
    # This is exact for one eviction. Several are taken to have come after equal times.
    admitted = min(max(end - admissions.earlier // admissions.evictions, submit), end)
    start = room.first_time(job.tasks, admitted, end)
    waited = (end if start is None else start) - admitted
    return None if start is None else Run(start, end), max(unseen - waited, 0)


def _listed(job: Job, runs: Sequence[Run], submit: int) -> list[Row]:
    listed: list[Row] = [
        {"start": max(run.start - submit, 0)} | ({} if run.end == OPEN else {"end": max(run.end - submit, 0)})
        for run in runs
    ]
    if runs and (early := sorted(Counter(_early_ends(job, runs[-1])).items())):
        listed[-1]["successes"] = [{"at": at - submit, "task": task, "pods": pods} for (at, task), pods in early]
    return listed


def _early_ends(job: Job, run: Run) -> Iterator[tuple[int, int]]:
    """When each pod ended that was not replaced, and left the others running; and the number of its task."""
    if len(run.lives) < 2 or run.is_evicted:
        return
    left = [task.replicas - (0 if job.times.end else job.succeeded.get(task.name, 0)) for task in job.tasks]
    tasks = [task for task, pods in zip(job.tasks, left, strict=True) if pods > 0]
    room = [pods for pods in left if pods > 0]
    for life in sorted(run.lives, key=lambda each: -each.end):
        fits = [(*_unlikeness(task, life), index) for index, task in enumerate(tasks) if room[index]]
        if fits and not all(min(fits)[:2]):
            room[index := min(fits)[2]] -= 1
            if life.end < run.end:
                yield max(life.end, run.start + 1), index


def _unlikeness(task: Task, life: Life) -> tuple[bool, bool]:
    return task.name.lower() != (life.pod.task or "").lower(), task.pod.requests != life.pod.pod.requests
