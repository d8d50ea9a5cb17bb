"""Puts the manifests of one scenario into the rows of its tables."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from lab.formats.column_maps import Reading
from lab.formats.documents import Place
from lab.formats.entries import QueueFields, cells, entry_as_text, pairs_as_text
from lab.formats.kubernetes.addresses import cells_under_kueue
from lab.formats.kubernetes.annotations import annotated_cells, annotated_node
from lab.formats.kubernetes.cron import runs_of
from lab.formats.kubernetes.dumps import contents_of, jobs_in, merged
from lab.formats.kubernetes.inventory import Inventory, Job, Places
from lab.formats.kubernetes.job_states import lacking_classes
from lab.formats.kubernetes.kinds import take_inventory, unknown_kind
from lab.formats.kubernetes.manifests import Manifest, manifests_in
from lab.formats.kubernetes.other_kinds import omissions_of
from lab.formats.kubernetes.pod_labels import selected_labels, unknown_labels
from lab.formats.kubernetes.pods import GANG_SCHEDULERS, priority_of
from lab.formats.kubernetes.preemption_policy import preempts
from lab.formats.kubernetes.schedulers import implied_policy, superseded, unmounted
from lab.formats.kubernetes.sections import Omission
from lab.formats.kubernetes.spreading import spread_with
from lab.formats.kubernetes.workload_state import asks_for_the_same, changes_between, without_succeeded_pods
from lab.formats.raw_trace import BadRows, PriorityClass, PriorityClasses, Row
from lab.formats.rows import Locate, Tables
from lab.model import kube_scheduler
from lab.model.containers import containers_as_text
from lab.model.namespaces import DEFAULT_NAMESPACE
from lab.model.pod_affinity import SELECTING_COLUMNS, selected_keys
from lab.model.scenario import PolicyChoice
from lab.model.trace import RESOURCE, Notes


@dataclass(frozen=True)
class _Added:
    priority_class: str | None
    origins: range
    name: str
    latest: Job


class Loader:
    """`load` the manifests of the start, `apply` those of each change in the order of time, and `finish`."""

    def __init__(self, tables: Tables, trace: int, of_the_cluster: PriorityClasses, how: Reading) -> None:
        self.how = how
        self.tables, self.trace, self.of_the_cluster = tables, trace, of_the_cluster
        self.queues: set[str] = set()
        self._classes: dict[str, PriorityClass] = {}
        self._manifests: list[Manifest] = []
        self._configurations: list[Manifest] = []
        self._jobs: dict[tuple[str, str], _Added] = {}
        """By namespace and name."""
        self._names: set[str] = set()
        self._clock_start = 0
        self._open: list[Job] = []
        """Jobs that depend on what comes later: CronJobs, and pod groups that lack pods."""
        self._unlabelled: list[tuple[Job, str, range]] = []
        """Each with its name and its rows."""

    def load(self, places: Sequence[Place]) -> None:
        dumps = merged(places)
        found = self._inventory(dumps.manifests, "manifest")
        contents = contents_of(found, dumps, self.how.format, self.tables.notes)
        self._classes = {**found.priority_classes, **self.of_the_cluster}
        self.tables.priority_classes |= found.priority_classes
        self._configurations = found.configurations
        for each in found.configurations[:-1]:
            self._omit([superseded(each.body.place.position)])
        for node in contents.nodes:
            row = cells(annotated_node(node)) | {"other_pods": node.other_pods}
            self.tables.nodes.add(self.trace, row, _locator(node.manifest, node.places))
        for queue in found.queues:
            row = cells(queue.entry) | {"is_manifest": True}
            self.tables.queues.add(self.trace, row, _locator(queue.manifest, queue.places))
        self._add_objects(found, {})
        jobs = contents.jobs
        self.tables.notes.warnings += lacking_classes(jobs, self._classes)
        first = min((job.times.submit for job in jobs if job.times.submit), default=0)
        self.tables.notes.clock_start = first if first and not self.trace else None
        self._clock_start = first
        jobs = self._settled(
            [replace(job, times=job.times.moved_to((job.times.submit or first) - first)) for job in jobs]
        )
        names = self._add_jobs(jobs)
        # Whatever a replay makes of the past, it is over by the time of a snapshot.
        for job, name in zip(jobs, names, strict=True):
            if contents.now and job.times.end is not None:
                row = {"at": contents.now - first, "cancel": name}
                self.tables.changes.add(self.trace, row, _locator(job.manifest))

    def apply(self, places: Sequence[Place], change: Row) -> None:
        """`change` has the cells that all its rows share."""
        found = self._inventory(list(manifests_in(places)), "applied")
        profiles = [each.manifest for each in found.objects if each.manifest.kind == kube_scheduler.KIND]
        found.objects = [each for each in found.objects if each.manifest not in profiles]
        self._omit(unknown_kind(each, "applied") for each in (*found.configurations, *profiles))
        for node in found.nodes:
            for row in ({"remove_node": node.manifest.name}, {"add_node": entry_as_text(annotated_node(node))}):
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
        groups = {(pod.manifest.namespace, pod.group) for pod in found.pods}
        for job in [job for job in self._open if job.pods and (job.manifest.namespace, job.pods[0].group) in groups]:
            self._open.remove(job)
            found.pods[:0] = job.pods
        jobs = []
        for job in jobs_in(found, False, self.tables.notes)[0]:
            if (there := self._jobs.get((job.manifest.namespace, job.name))) and not job.manifest.is_unnamed:
                self._apply_again(there, job, change)
            else:
                jobs.append(replace(job, times=job.times.moved_to(change["at"])))
        self._add_jobs(self._settled(jobs), change["entry"])

    def _apply_again(self, there: _Added, job: Job, change: Row) -> None:
        is_workload = job.manifest.kind == "Workload"
        if not (is_workload and asks_for_the_same(there.latest, job)):
            self._omit([Omission("applying a job again", "; the lab keeps its first version")], there.origins)
        if is_workload:
            for row in changes_between(there.latest, job, there.name):
                self._add_change(change | row, _locator(job.manifest))
            latest = replace(
                there.latest, is_active=job.is_active, succeeded={**there.latest.succeeded, **job.succeeded}
            )
            self._jobs[job.manifest.namespace, job.name] = replace(there, latest=latest)

    def finish(self, last_look: int) -> PolicyChoice | None:
        """Returns the policy that the manifests imply. `last_look` is the time of the last expectation."""
        tables = ((self.tables.jobs, "submit"), (self.tables.changes, "at"), (self.tables.objects, "at"))
        times = (row.get(column) or 0 for rows, column in tables for row in rows.latest(self.trace))
        until = max([last_look, *times]) if self._open else 0
        for job in self._open:
            self._add_jobs(runs_of(job, self._clock_start, until) if job.schedule else [job])
        self._label_pods()
        self._omit(unmounted(self._manifests, self._configurations))
        return implied_policy(self._manifests, self._configurations)

    def _label_pods(self) -> None:
        """Keeps only the labels that some term selects on, which is known once all jobs are."""
        terms = {row.get(name) for row in self.tables.jobs.latest(self.trace) for name in SELECTING_COLUMNS}
        keys = {key for cell in terms for key in selected_keys(cell)}
        for job, name, origins in self._unlabelled if keys else ():
            for task, origin in zip((task for task in job.tasks if task.replicas), origins, strict=False):
                self.tables.jobs.amend(origin, {"pod_labels": selected_labels(job, task, name, keys)})
            self._omit(unknown_labels(job, keys), origins)

    def _settled(self, jobs: Sequence[Job]) -> list[Job]:
        """Keeps the others back until `finish`."""
        self._open += [job for job in jobs if job.schedule or job.missing_pods]
        return [job for job in jobs if not (job.schedule or job.missing_pods)]

    def _apply_class(self, name: str, applied: PriorityClass) -> None:
        names = (name, None) if applied.is_default else (name,)
        users = _origins(job for job in self._jobs.values() if job.priority_class in names)
        if users and self._classes.get(name) != applied:
            self._omit([Omission("applied 'PriorityClass'", "; it holds only for jobs applied from then on")], users)
        self._classes[name] = applied

    def _inventory(self, manifests: Sequence[Manifest], verb: str) -> Inventory:
        bad = BadRows() if self.how.skip_bad_rows else None
        found = take_inventory(manifests, bad, self.how)
        self.how = replace(self.how, templates=found.templates)
        self.tables.templates |= found.templates
        self.tables.notes.add(bad.notes if bad else Notes())
        self._manifests += manifests
        self._omit([*found.omissions, *(one for each in found.unknown for one in omissions_of(each, verb))])
        for queue in found.queues:
            self.queues.add(queue.manifest.name)
            for each in queue.manifest.body.omissions:
                self.tables.pass_over(replace(each, part_of="queues"), self.trace, queue=queue.manifest.name)
        return found

    def _add_objects(self, found: Inventory, change: Row) -> None:
        self.queues.update(name for each in found.kueue_objects for name in (each.name, each.manifest.name))
        for each in found.objects:
            spec = each.manifest.body.place.at("spec")
            self.tables.objects.add(self.trace, change | each.cells, _locator(each.manifest, {"parent": spec}))
            for omission in each.manifest.body.omissions:
                self.tables.pass_over(replace(omission, part_of=each.part_of), self.trace, queue=each.queue)

    def _add_change(self, row: Row, locate: Locate) -> None:
        self.tables.changes.add(self.trace, row | {"is_manifest": True}, locate)

    def _add_jobs(self, jobs: Sequence[Job], change: int | None = None) -> list[str]:
        """Returns the names that they get."""
        uses, given = Counter(job.name for job in jobs), dict[str, None]()
        for job in jobs:
            name = job.name
            if job.manifest.is_unnamed and name == job.manifest.name:
                numbered = (f"{job.name}{number}" for number in itertools.count(len(self._jobs)))
                name = next(each for each in numbered if each not in uses and each not in self._names)
            whole = f"{job.manifest.namespace}/{name}" if uses[name] > 1 or name in self._names else name
            if whole in given:  # as one of another kind is called
                whole = next(each for turn in itertools.count(2) if (each := f"{whole}#{turn}") not in given)
            self._jobs[job.manifest.namespace, name] = _Added(
                job.priority_class, self._add_job(without_succeeded_pods(job), whole, change), whole, job
            )
            if not job.is_active and job.times.end is None:
                row = {"at": 0 if change is None else job.times.submit, "entry": change, "deactivate": whole}
                self.tables.changes.add(self.trace, row, _locator(job.manifest))
            self._names.add(name)
            given[whole] = None
        return list(given)

    def _add_job(self, job: Job, name: str, change: int | None) -> range:
        rows = self.tables.jobs
        tasks = [task for task in job.tasks if task.replicas]
        priority, omissions = priority_of(job, self._classes)
        may_preempt, mixed = preempts(job, self._classes)
        omissions += mixed
        flags = {task.pod.preemptible is not False for task in tasks}
        if len(flags) > 1:
            omissions.append(Omission("'volcano.sh/preemptable' per task", "; no pod of such a job is preemptible"))
        of_the_job = {
            "job": name,
            "entry": len(rows),
            "change": change,
            "queue": job.queue,
            "local_queue": job.local_queue,
            "namespace": None if job.manifest.namespace == DEFAULT_NAMESPACE else job.manifest.namespace,
            "manifest_kind": job.manifest.qualified_kind,
            "suspended": job.manifest.is_suspended or None,
            "priority": priority,
            "priority_class": job.priority_class,
            "preemptible": all(flags),
            "preempts": may_preempt,
            "min_replicas": job.min_replicas,
            "is_pod_group": job.is_pod_group or None,
            "missing_pods": job.missing_pods or None,
            "submit": job.times.submit,
            "duration": job.times.duration,
            "estimate": job.estimate,
            "max_execution_time": (job.under_kueue or job).max_execution_time,
            "recorded_start": job.times.start,
            "recorded_end": job.times.end,
            "spread_with": spread_with(job),
            "observed": job.observed,
            **job.record,
        }
        count = tasks[0].replicas if job.is_pod_by_pod else job.copies
        tasks = [replace(tasks[0], replicas=1)] if job.is_pod_by_pod else tasks
        under_kueue, of_kueue = cells_under_kueue(job, of_the_job, self._classes)
        of_the_job |= {"count": count if count > 1 else None, "under_kueue": under_kueue}
        omissions += of_kueue
        origins = range(len(rows), len(rows) + len(tasks))
        said_of_job, said_of_tasks = annotated_cells(job, is_applied=change is not None)
        for task, said in zip(tasks, said_of_tasks, strict=True):
            pods = {RESOURCE + resource: amount for resource, amount in task.pod.requests.items()}
            own = {"task": task.name, "replicas": task.replicas, "task_min_replicas": task.min_replicas}
            own["grace"] = task.pod.grace
            own |= task.pod.constraint._asdict() | task.pod.rules._asdict() | task.rules
            own_class = task.pod.priority_class
            own["pod_priority_class"] = None if own_class == job.priority_class else own_class
            own["scheduler_name"] = None if task.pod.scheduler in GANG_SCHEDULERS else task.pod.scheduler
            own["containers"] = containers_as_text(task.pod.containers) if task.pod.containers else None
            own["admission"] = task.admission
            own["placed" if len(tasks) == 1 else "task_placed"] = pairs_as_text(dict(task.placed))
            row = of_the_job | own | pods | said_of_job | said
            rows.add(self.trace, row, _locator(job.manifest, task.places, job.places))
        self._omit([*job.omissions, *omissions], origins)
        self._unlabelled.append((job, name.rpartition("/")[2], origins))
        return origins

    def _omit(self, omissions: Iterable[Omission], origins: Sequence[int] | None = None) -> None:
        for each in dict.fromkeys(omissions):
            self.tables.pass_over(each, self.trace, origins=origins)


def _origins(jobs: Iterable[_Added]) -> list[int]:
    return [origin for job in jobs for origin in job.origins]


def _locator(manifest: Manifest, *places: Places) -> Locate:
    return lambda column: next(
        filter(None, (each.get(column.partition(":")[0]) for each in places)), manifest.name_place
    )
