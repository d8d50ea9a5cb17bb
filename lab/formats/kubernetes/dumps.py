"""What dumps of a cluster add up to, as a history or a snapshot. An object counts as it was last seen."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from lab.formats.documents import Place
from lab.formats.kubernetes import job_states, snapshots
from lab.formats.kubernetes.captures import Captured, captured
from lab.formats.kubernetes.gangs import gangs
from lab.formats.kubernetes.inventory import Inventory, Job, LivePod, Node
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.kubernetes.lineage import link, of_metadata, one_of_each_name
from lab.formats.kubernetes.manifests import Manifest, manifests_in
from lab.formats.kubernetes.neighbours import with_neighbours_named, with_shared_quotas_named
from lab.formats.kubernetes.owners import with_their_pods
from lab.formats.kubernetes.pages import missing_pages, paged
from lab.formats.kubernetes.run_times import with_run_times
from lab.formats.kubernetes.sections import timestamp
from lab.formats.kubernetes.services import counted_once
from lab.model.errors import quoted
from lab.model.trace import Caveat, Notes
from lab.model.units import counted, iso_time

HISTORY, SNAPSHOT = "kubernetes-history", "kubernetes-snapshot"
"""The names by which `--from` says what a dump is to become."""


@dataclass
class Merged:
    manifests: list[Manifest] = field(default_factory=list)
    gone: dict[int, int] = field(default_factory=dict)
    """By the `id` of a job's manifest: the time of the first dump that lacks it."""
    gone_nodes: int = 0
    is_repeated: bool = False
    caveats: list[Caveat] = field(default_factory=list)
    capture: Captured = field(default_factory=Captured)


@dataclass
class _Dump:
    """One document, which is a list if `kubectl get` wrote it, or the pages of one list."""

    manifests: list[Manifest]

    @cached_property
    def uids(self) -> set[str | None]:
        return {each.uid for each in self.manifests} - {None}

    @cached_property
    def holds(self) -> set[tuple[str | None, ...]]:
        kinds = {_scope(each) for each in self.manifests}
        return kinds | {kind[:2] for kind in kinds}

    @cached_property
    def time(self) -> str:
        """The latest change that the dump records. This stands in for when it was taken, which no dump says."""
        return max(map(_last_change, self.manifests), default="")

    @cached_property
    def first_job(self) -> str:
        born = (of_metadata(each, "creationTimestamp") for each in self.manifests if each.kind in JOB_KINDS)
        return min(filter(None, born), default="")

    def would_list(self, scope: tuple[str | None, ...], before: "_Dump") -> bool:
        """Whether this dump repeats the query of `before`: it shares objects with it, or has only later jobs."""
        if scope[:2] not in self.holds or self.time <= before.time:
            return False
        is_later = scope[1] in JOB_KINDS and scope in self.holds and self.first_job > before.time
        return is_later or not self.uids.isdisjoint(before.uids)


def merged(places: Sequence[Place]) -> Merged:
    documents = paged(places)
    dumps = [_Dump(list(manifests_in(each.pages))) for each in documents]
    latest: dict[object, tuple[Manifest, _Dump]] = {}
    for dump in dumps:
        for manifest in dump.manifests:
            key = (manifest.kind, manifest.uid) if manifest.uid else id(manifest)
            if key not in latest or _age(manifest, dump) >= _age(*latest[key]):
                latest[key] = manifest, dump
    found = Merged(is_repeated=len(latest) < sum(len(dump.manifests) for dump in dumps))
    found.capture = captured(manifest for manifest, _ in latest.values())
    deletions = found.capture.missing | found.capture.deleted
    found.caveats = list(missing_pages(documents))
    # What a list lacks is gone only if the list is whole.
    lists = list(itertools.compress(dumps, (each.is_list and not each.gap for each in documents)))
    lists = sorted(lists, key=lambda dump: dump.time) if sum(each.is_list for each in documents) > 1 else []
    ends: dict[tuple[object, ...], int | None] = {}
    for manifest, dump in latest.values():
        end = deletions.get(manifest.uid or "") if manifest.kind in (*JOB_KINDS, "Node") else None
        if lists and not end and manifest.uid and manifest.kind in (*JOB_KINDS, "Node"):
            if (case := (id(dump), *_scope(manifest))) not in ends:
                ends[case] = _first_without(_scope(manifest), dump, lists)
            end = ends[case]
        if end and manifest.kind == "Node":
            found.gone_nodes += 1
            continue
        found.manifests.append(manifest)
        if end:
            found.gone[id(manifest)] = end
    found.manifests = one_of_each_name(found.manifests)
    link(found.manifests)
    return found


def _first_without(scope: tuple[str | None, ...], last_seen: _Dump, lists: Sequence[_Dump]) -> int | None:
    for dump in (dump for dump in lists if dump.would_list(scope, last_seen)):
        try:
            return timestamp(dump.time)
        except ValueError:
            return None
    return None


def _scope(manifest: Manifest) -> tuple[str | None, ...]:
    return manifest.group, manifest.kind, of_metadata(manifest, "namespace") or "default"


def _age(manifest: Manifest, dump: _Dump) -> tuple[object, ...]:
    """A sort key that puts later states of an object last. Timestamps in UTC sort as text."""
    return of_metadata(manifest, "resourceVersion").zfill(20), _last_change(manifest), dump.time


def _last_change(manifest: Manifest) -> str:
    return max(of_metadata(manifest, "creationTimestamp"), *_times_in(manifest.body.written.get("status")), "")


def _times_in(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _times_in(each)
    elif isinstance(value, dict):
        for key, each in value.items():
            if not isinstance(each, str):
                yield from _times_in(each)
            elif key.endswith(("Time", "edAt")) and key != "requeueAt":
                yield each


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
    for caveat in dumps.caveats:
        notes.add_caveat(caveat)
        notes.warnings.append(caveat.message)
    _end_the_gone(found, dumps, notes)
    is_repeated = dumps.is_repeated or dumps.capture.is_history
    is_of_now = not is_repeated and (dumps.capture.is_snapshot or snapshots.is_live(found))
    is_snapshot = format == SNAPSHOT or (format != HISTORY and is_of_now)
    jobs, others = jobs_in(found, is_snapshot, notes)
    now, full = None, []
    if is_snapshot:
        now = job_states.present_of(jobs, found.pods)
        jobs, spare = job_states.as_of(now, jobs, found)
        if not found.nodes:
            jobs = [replace(job, tasks=[replace(task, placed={}) for task in job.tasks]) for job in jobs]
        others, full = others + spare, snapshots.full_nodes(found.nodes, jobs)
        notes.is_captured = bool(dumps.capture.takes)
        _announce(now, jobs, notes)
    elif any(job.is_of_pods and job.times.submit for job in jobs):
        notes.warnings.append(_POD_TIMES)
    names = [node.entry.name for node in full]
    notes.warnings += _naming(names, "unlisted node", "kept only for the pods that run there")
    nodes = snapshots.nodes_left(found.nodes, others)
    jobs = with_shared_quotas_named(with_neighbours_named(jobs, others), others, found.objects)
    return ClusterContents(nodes + full, jobs, now)


def jobs_in(found: Inventory, is_snapshot: bool, notes: Notes) -> tuple[list[Job], list[LivePod]]:
    """Returns the jobs that ran or might run, and the pods that belong to no job. It counts what it skips."""
    found = counted_once(found)
    given, others = with_their_pods(found, is_snapshot)
    jobs, doubts = with_run_times(gangs(found, given), found, only_ended=is_snapshot)
    notes.warnings += doubts
    # Someone waits for a Job that is suspended until Kueue takes it, even if Kueue never will.
    keeps_suspended = is_snapshot and bool(found.kueue_objects)
    reasons = [_reason_to_skip(job, keeps_suspended) for job in jobs]
    kinds = (
        "daemon-pod" if any(kind == "DaemonSet" for kind, *_ in pod.manifest.owners) else "other-pod" for pod in others
    )
    notes.add(Notes(skipped=Counter(filter(None, reasons)) + Counter(kinds) + found.skipped))
    kept = [job for job, reason in zip(jobs, reasons, strict=True) if reason is None]
    return kept, others + [pod for job, reason in zip(jobs, reasons, strict=True) if reason for pod in job.pods]


def _reason_to_skip(job: Job, keeps_suspended: bool) -> str | None:
    if job.times.never_started and not (keeps_suspended and job.manifest.is_suspended and not job.times.end):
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
    objects: list[Job | LivePod] = [*found.jobs, *(each.job for each in found.workloads), *found.pods]
    unseen = (
        each for each in objects if id(each.manifest) in dumps.gone and each.manifest.uid not in dumps.capture.deleted
    )
    if count := sum(not each.times.end for each in unseen):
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
            f"{len(live) - placed:,} waiting count as submitted then; `lab import --from {HISTORY}` keeps their "
            "own times"
        )


def _naming(names: Sequence[str | None], noun: str, what: str) -> list[str]:
    listed = ", ".join(map(quoted, names[:_MOST_NAMES])) + (", ..." if len(names) > _MOST_NAMES else "")
    return [f"{counted(len(names), noun)} {what}: {listed}"] if names else []
