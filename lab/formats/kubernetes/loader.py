"""Puts the manifests of one scenario into the rows of its tables."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from lab.formats.documents import Place
from lab.formats.draft import PriorityClass, PriorityClasses, Row
from lab.formats.entries import QueueFields, TaskEntry, cells, entry_as_text
from lab.formats.kubernetes.gangs import gangs
from lab.formats.kubernetes.inventory import Inventory, Job, Places
from lab.formats.kubernetes.kinds import take_inventory, unknown_kind
from lab.formats.kubernetes.manifests import Manifest, manifests_in
from lab.formats.kubernetes.priorities import priority_of
from lab.formats.kubernetes.schedulers import implied_policy
from lab.formats.kubernetes.sections import Omission
from lab.formats.rows import Locate, Tables
from lab.model.errors import quoted
from lab.model.scenario import PolicyChoice
from lab.model.trace import Notes
from lab.model.units import counted

_MOST_NAMES = 5


@dataclass(frozen=True)
class _Added:
    priority_class: str | None
    origins: range


class Loader:
    """`load` the manifests of the start, `apply` those of each change in the order of time, and `finish`."""

    def __init__(self, tables: Tables, trace: int, of_the_cluster: PriorityClasses) -> None:
        self.tables, self.trace, self.of_the_cluster = tables, trace, of_the_cluster
        self.queues: set[str] = set()
        self._classes: dict[str, PriorityClass] = {}
        self._manifests: list[Manifest] = []
        self._configurations: list[Manifest] = []
        self._jobs: dict[tuple[str, str], _Added] = {}
        """By namespace and name."""
        self._names: set[str] = set()

    def load(self, places: Sequence[Place]) -> None:
        found = self._inventory(places, "manifest")
        self._classes = {**found.priority_classes, **self.of_the_cluster}
        self.tables.priority_classes |= found.priority_classes
        self._configurations = found.configurations
        for each in found.configurations[:-1]:
            self._warn(f"{each.body.place}: only the last configuration of a scheduler counts, and this is not it")
        for node in (node for node in found.nodes if not node.cordoned):
            self.tables.nodes.add(self.trace, cells(node.entry), _locator(node.manifest, node.places))
        if cordoned := [quoted(node.manifest.name) for node in found.nodes if node.cordoned]:
            names = ", ".join(cordoned[:_MOST_NAMES]) + (", ..." if len(cordoned) > _MOST_NAMES else "")
            self._warn(f"{counted(len(cordoned), 'cordoned node')} left out: {names}")
        for queue in found.queues:
            row = cells(queue.entry) | {"is_manifest": True}
            self.tables.queues.add(self.trace, row, _locator(queue.manifest, queue.places))
        self._add_objects(found, {})
        jobs = self._that_ran(gangs(found))
        first = min((job.times.submit for job in jobs if job.times.submit), default=0)
        self._add_jobs([replace(job, times=job.times.moved_to((job.times.submit or first) - first)) for job in jobs])

    def apply(self, places: Sequence[Place], change: Row) -> None:
        """`change` has the cells that all its rows share."""
        found = self._inventory(places, "applied")
        self._omit(unknown_kind(each, "applied") for each in found.configurations)
        for node in found.nodes:
            added = [] if node.cordoned else [{"add_node": entry_as_text(node.entry)}]
            for row in ({"remove_node": node.manifest.name}, *added):
                self._add_change(change | row, _locator(node.manifest, node.places))
        for queue in found.queues:
            whole = QueueFields.model_construct(
                **{name: getattr(queue.entry, name) for name in QueueFields.model_fields}
            )
            row = {"queue": queue.manifest.name, "set": entry_as_text(whole)}
            self._add_change(change | row, _locator(queue.manifest, {"set": queue.manifest.body.place.at("spec")}))
        self._add_objects(found, change)
        for name, applied in found.priority_classes.items():
            self._apply_class(name, applied)
        jobs = []
        for job in self._that_ran(gangs(found)):
            if (there := self._jobs.get((job.manifest.namespace, job.name))) and not job.manifest.is_unnamed:
                self._omit([Omission("applying a job again", "; it stays as it first was")], there.origins)
            else:
                jobs.append(replace(job, times=job.times.moved_to(change["at"])))
        self._add_jobs(jobs, change["entry"])

    def finish(self) -> PolicyChoice | None:
        """Returns the policy that the manifests imply."""
        if len({namespace for namespace, _ in self._jobs}) > 1:
            self._omit([Omission("more than one namespace", kueue_reads_it=True)], _origins(self._jobs.values()))
        return implied_policy(self._manifests, self._configurations)

    def _apply_class(self, name: str, applied: PriorityClass) -> None:
        names = (name, None) if applied.is_default else (name,)
        users = _origins(job for job in self._jobs.values() if job.priority_class in names)
        if users and self._classes.get(name) != applied:
            self._omit([Omission("applied 'PriorityClass'", "; it holds only for jobs applied from then on")], users)
        self._classes[name] = applied

    def _inventory(self, places: Sequence[Place], verb: str) -> Inventory:
        manifests = list(manifests_in(places))
        found = take_inventory(manifests)
        self._manifests += manifests
        self._omit([*found.omissions, *(unknown_kind(each, verb) for each in found.unknown)])
        for queue in found.queues:
            self.queues.add(queue.manifest.name)
            for each in queue.manifest.body.omissions:
                self.tables.pass_over(each, self.trace, queue=queue.manifest.name)
        return found

    def _add_objects(self, found: Inventory, change: Row) -> None:
        for each in found.objects:
            spec = each.manifest.body.place.at("spec")
            self.tables.objects.add(self.trace, change | each.cells, _locator(each.manifest, {"parent": spec}))
            self.queues |= {each.name, each.manifest.name}
            for omission in each.manifest.body.omissions:
                self.tables.pass_over(omission, self.trace, queue=each.queue)

    def _add_change(self, row: Row, locate: Locate) -> None:
        self.tables.changes.add(self.trace, row | {"is_manifest": True}, locate)

    def _that_ran(self, jobs: Sequence[Job]) -> list[Job]:
        """Or that might. The others are counted as skipped."""
        reasons = [_reason_to_skip(job) for job in jobs]
        self.tables.notes.add(Notes(skipped=Counter(filter(None, reasons))))
        return [job for job, reason in zip(jobs, reasons, strict=True) if reason is None]

    def _add_jobs(self, jobs: Sequence[Job], change: int | None = None) -> None:
        uses = Counter(job.name for job in jobs)
        for job in jobs:
            name = job.name
            if job.manifest.is_unnamed:
                numbered = (f"{job.name}{number}" for number in itertools.count(len(self._jobs)))
                name = next(each for each in numbered if each not in uses and each not in self._names)
            is_shared = uses[name] > 1 or name in self._names
            origins = self._add_job(job, f"{job.manifest.namespace}/{name}" if is_shared else name, change)
            self._jobs[job.manifest.namespace, name] = _Added(job.priority_class, origins)
            self._names.add(name)

    def _add_job(self, job: Job, name: str, change: int | None) -> range:
        rows = self.tables.jobs
        tasks = [task for task in job.tasks if task.replicas]
        priority, omissions = priority_of(job, self._classes)
        flags = {task.pod.preemptible is not False for task in tasks}
        if len(flags) > 1:
            omissions.append(Omission("'volcano.sh/preemptable' per task", "; no pod of such a job is preemptible"))
        of_the_job = {
            "job": name,
            "entry": len(rows),
            "change": change,
            "queue": job.queue,
            "local_queue": job.local_queue,
            "priority": priority,
            "preemptible": all(flags),
            "min_replicas": job.min_replicas,
            "submit": job.times.submit,
            "duration": job.times.duration,
            "estimate": job.estimate,
            "recorded_start": job.times.start,
            "recorded_end": job.times.end,
        }
        origins = range(len(rows), len(rows) + len(tasks))
        for task in tasks:
            pods = TaskEntry.model_construct(requests=task.pod.requests, node_selector=task.pod.node_selector)
            own = {"task": task.name, "replicas": task.replicas, "task_min_replicas": task.min_replicas}
            own["node_rules"] = task.pod.node_rules
            rows.add(self.trace, of_the_job | own | cells(pods), _locator(job.manifest, job.places | task.places))
        self._omit([*job.omissions, *omissions], origins)
        return origins

    def _omit(self, omissions: Iterable[Omission], origins: Sequence[int] | None = None) -> None:
        for each in dict.fromkeys(omissions):
            self.tables.pass_over(each, self.trace, origins=origins)

    def _warn(self, warning: str) -> None:
        self.tables.notes.add(Notes([warning]))


def _origins(jobs: Iterable[_Added]) -> list[int]:
    return [origin for job in jobs for origin in job.origins]


def _reason_to_skip(job: Job) -> str | None:
    if job.times.never_started:
        return "never-started"
    if job.times.duration is not None and job.times.duration <= 0:
        return "zero-duration"
    return None if any(task.replicas for task in job.tasks) else "no-pods"


def _locator(manifest: Manifest, places: Places) -> Locate:
    return lambda column: places.get(column.partition(":")[0], manifest.name_place)
