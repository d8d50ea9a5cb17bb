"""What the objects of a cluster add up to: its nodes and jobs, as a history or as a snapshot of the present."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from lab.formats.kubernetes import snapshots
from lab.formats.kubernetes.dumps import HISTORY, SNAPSHOT, Merged
from lab.formats.kubernetes.gangs import gangs
from lab.formats.kubernetes.inventory import Inventory, Job, LivePod, Node
from lab.formats.kubernetes.owners import with_their_pods
from lab.model.errors import quoted
from lab.model.trace import Notes
from lab.model.units import counted, iso_time

Ending = TypeVar("Ending", Job, LivePod)

_MOST_NAMES = 5
_POD_TIMES = (
    "pod times do not show the wait before admission, since Kueue and Volcano make a job's pods only after it; "
    "add the Workloads or Jobs for the whole wait"
)


@dataclass(frozen=True)
class ClusterContents:
    nodes: list[Node]
    jobs: list[Job]
    now: int | None
    """The time of a snapshot."""


def contents_of(found: Inventory, dumps: Merged, format: str | None, notes: Notes) -> ClusterContents:
    """One dump of nodes with pods on them is a snapshot, unless `format` says otherwise."""
    _end_the_gone(found, dumps, notes)
    is_snapshot = format == SNAPSHOT or (format != HISTORY and not dumps.is_repeated and snapshots.is_live(found))
    jobs, others = jobs_in(found, is_snapshot, notes)
    now, full = None, []
    if is_snapshot:
        now = snapshots.present_of(jobs, found.pods)
        jobs, spare = snapshots.as_of(now, jobs)
        if not found.nodes:
            jobs = [replace(job, tasks=[replace(task, placed={}) for task in job.tasks]) for job in jobs]
        others, full = others + spare, snapshots.full_nodes(found.nodes, jobs)
        _announce(now, jobs, notes)
    elif any(job.is_of_pods and job.times.submit for job in jobs):
        notes.warnings.append(_POD_TIMES)
    names = [node.entry.name for node in full]
    cordoned = [node.manifest.name for node in found.nodes if node.cordoned and node.manifest.name not in names]
    notes.warnings += _naming(cordoned, "cordoned node", "left out")
    notes.warnings += _naming(names, "cordoned or unlisted node", "kept only for the pods that run there")
    nodes = snapshots.nodes_left([node for node in found.nodes if not node.cordoned], others)
    return ClusterContents(nodes + full, jobs, now)


def jobs_in(found: Inventory, is_snapshot: bool, notes: Notes) -> tuple[list[Job], list[LivePod]]:
    """Returns the jobs that ran or might run, and the pods that belong to no job. It counts what it skips."""
    given, others = with_their_pods(found, is_snapshot)
    jobs = gangs(found, given)
    reasons = [_reason_to_skip(job) for job in jobs]
    kinds = (
        "daemon-pod" if any(kind == "DaemonSet" for kind, *_ in pod.manifest.owners) else "other-pod" for pod in others
    )
    notes.add(Notes(skipped=Counter(filter(None, reasons)) + Counter(kinds) + found.skipped))
    kept = [job for job, reason in zip(jobs, reasons, strict=True) if reason is None]
    if unknown := sum(job.manifest.kind == "JobSet" and bool(job.times.end) and not job.times.start for job in kept):
        notes.warnings.append(
            f"the wait of {counted(unknown, 'JobSet')} counts as running time; add the Workloads or pods"
        )
    return kept, others + [pod for job, reason in zip(jobs, reasons, strict=True) if reason for pod in job.pods]


def _reason_to_skip(job: Job) -> str | None:
    if job.times.never_started:
        return "never-started"
    if job.times.duration is not None and job.times.duration <= 0:
        return "zero-duration"
    return None if any(task.replicas for task in job.tasks) else "no-pods"


def _end_the_gone(found: Inventory, dumps: Merged, notes: Notes) -> None:
    """Ends each object that a later dump lacks, at the time of that dump."""
    if dumps.gone_nodes:
        notes.warnings.append(f"{counted(dumps.gone_nodes, 'node')} left out that a later dump lacks")
    if not dumps.gone:
        return
    jobs = [*found.jobs, *(each.job for each in found.workloads)]
    if count := sum(
        id(each.manifest) in dumps.gone and not each.times.end for each in list[Job | LivePod]([*jobs, *found.pods])
    ):
        notes.warnings.append(
            f"{counted(count, 'object')} had not ended when last seen, and a later dump lacks them; they end at the "
            "time of that dump, so dump more often than finished jobs are deleted"
        )

    def ended(each: Ending) -> Ending:
        time = dumps.gone.get(id(each.manifest))
        return replace(each, times=each.times.gone_by(time)) if time else each

    found.jobs = list(map(ended, found.jobs))
    found.workloads = [replace(each, job=ended(each.job)) for each in found.workloads]
    found.pods = [replace(ended(pod), node=None) if id(pod.manifest) in dumps.gone else pod for pod in found.pods]
    found.groups = [
        replace(each, is_completed=True) if id(each.manifest) in dumps.gone else each for each in found.groups
    ]


def _announce(now: int, jobs: Sequence[Job], notes: Notes) -> None:
    live = [job for job in jobs if not job.times.end]
    placed = sum(any(task.placed for task in job.tasks) for job in live)
    if live:
        notes.warnings.append(
            f"this is a snapshot{f' of {iso_time(now)} UTC' if now else ''}: {counted(placed, 'job')} placed and "
            f"{len(live) - placed:,} waiting arrive then, and never end; `lab import --from {HISTORY}` keeps their "
            "own times"
        )


def _naming(names: Sequence[str | None], noun: str, what: str) -> list[str]:
    listed = ", ".join(map(quoted, names[:_MOST_NAMES])) + (", ..." if len(names) > _MOST_NAMES else "")
    return [f"{counted(len(names), noun)} {what}: {listed}"] if names else []
