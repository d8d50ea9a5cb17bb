"""Matches PodGroups with the jobs whose pods they hold, so that each gang is one job."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lab.formats.kubernetes import kueue, volcano
from lab.formats.kubernetes.inventory import Inventory, Job, Places, Pod, PodGroup, Task, Times
from lab.formats.kubernetes.pods import GANG_SCHEDULERS
from lab.formats.kubernetes.sections import Omission
from lab.model.errors import quoted
from lab.model.units import GPU, MILLI


def gangs(found: Inventory, given: Sequence[Job]) -> list[Job]:
    """Returns one job for each gang: first the given jobs, then the Workloads and PodGroups that have none."""
    # A Volcano Job's PodGroup has the job's name in old versions, and in all of them the job as its owner.
    groups = {
        (group.manifest.namespace, name): group
        for group in found.groups
        for name in (*group.owners, group.manifest.name)
    }
    matched: list[tuple[PodGroup | None, list[Job]]] = []
    members: dict[int, list[Job]] = {}
    for job in given:
        is_volcanos = job.manifest.group == volcano.JOBS
        named = None if is_volcanos else job.tasks[0].pod.group
        group = groups.get((job.manifest.namespace, named or job.name))
        if group and not (is_volcanos or named or _is_owner(job, group)):
            group = None
        if group is None or is_volcanos:
            matched.append((None, [_without_its_group(job, named) if named else job]))
        elif id(group) not in members:
            matched.append((group, members.setdefault(id(group), [])))
        if group:
            members.setdefault(id(group), []).append(job)
    jobs = [_gang(group, jobs) if group else jobs[0] for group, jobs in matched]
    lone = (_lone(group) for group in _without_pods_elsewhere(found, given) if id(group) not in members)
    return [*kueue.with_workloads(jobs, found.workloads), *lone]


def _without_pods_elsewhere(found: Inventory, given: Sequence[Job]) -> list[PodGroup]:
    """Leaves out the groups whose pods are counted already: those of a job's parts, and those named by a wrong tag."""
    names = {(job.manifest.namespace, task.pod.ignored_group) for job in given for task in job.tasks}
    names |= {(job.manifest.namespace, pod.pod.group) for job in given for pod in job.pods}
    owners = {(job.manifest.namespace, job.manifest.kind, job.name) for job in found.jobs}
    return [
        group
        for group in found.groups
        if (group.manifest.namespace, group.manifest.name) not in names
        and owners.isdisjoint((group.manifest.namespace, kind, name) for kind, name, _ in group.manifest.owners)
    ]


def _is_owner(job: Job, group: PodGroup) -> bool:
    return any(name == job.name and job.manifest.kind in (kind, "Pod") for kind, name, _ in group.manifest.owners)


def _without_its_group(job: Job, name: str) -> Job:
    omission = Omission("PodGroups that are not among the manifests", f"; pods name {quoted(name)}")
    return replace(job, omissions=[*job.omissions, omission])


def _gang(group: PodGroup, jobs: Sequence[Job]) -> Job:
    tasks = [replace(task, replicas=task.replicas * job.copies) for job in jobs for task in job.tasks]
    omissions = [*group.manifest.body.omissions, *(each for job in jobs for each in job.omissions)]
    schedulers = dict.fromkeys(task.pod.scheduler or "default-scheduler" for task in tasks)
    omissions += [Omission(f"schedulerName {quoted(name)}") for name in schedulers if name not in GANG_SCHEDULERS]
    if group.min_resources and group.min_resources != _asked_by(tasks, group.min_member):
        omissions.append(Omission("minResources that differ from what minMember pods ask for"))
    # Some of a gang's pods may have been deleted.
    least = min(group.min_member, sum(task.replicas for task in tasks)) if jobs[0].is_of_pods else group.min_member
    times = Times.spanning([job.times for job in jobs])
    if jobs[0].is_of_pods and times.submit and (created := group.manifest.created):
        times = replace(times, submit=min(times.submit, created))
    return Job(
        manifest=jobs[0].manifest if len(jobs) == 1 else group.manifest,
        name=jobs[0].name if len(jobs) == 1 else group.manifest.name,
        tasks=tasks,
        places=_places(group),
        omissions=omissions,
        times=times,
        min_replicas=least,
        queue=group.queue,
        priority_class=group.priority_class,
        priority=jobs[0].priority,
        pods=[pod for job in jobs for pod in job.pods],
        under_kueue=jobs[0].under_kueue if len(jobs) == 1 and jobs[0].copies == 1 else None,
    )


def _asked_by(tasks: Sequence[Task], pods: int) -> dict[str, int]:
    total = Counter[str]()
    for task in tasks:
        taken = min(task.replicas, pods)
        total += Counter({resource: amount * taken for resource, amount in task.pod.requests.items()})
        pods -= taken
    return dict(total)


def _lone(group: PodGroup) -> Job:
    """Makes a job of a lone PodGroup, whose pods share `minResources`. GPUs are divided in whole devices."""
    pods, places = group.min_member, _places(group)
    requests = {resource: amount // pods for resource, amount in group.min_resources.items()}
    shapes = [("pods", pods, requests)]
    if (gpus := group.min_resources.get(GPU, 0)) and gpus % MILLI == 0:
        each, larger = divmod(gpus // MILLI, pods)
        shapes = [
            ("larger", larger, requests | {GPU: (each + 1) * MILLI}),
            ("pods", pods - larger, requests | {GPU: each * MILLI}),
        ]
    tasks = [Task(name, count, Pod(asked, preemptible=group.preemptible), places) for name, count, asked in shapes]
    guess = Omission("the pods of PodGroups without a Job", "; minMember pods share minResources")
    return Job(
        manifest=group.manifest,
        name=group.owners[0] if group.owners else group.manifest.name,
        tasks=[] if group.is_completed else tasks,
        places=places,
        omissions=[*group.manifest.body.omissions, guess],
        times=Times(group.manifest.created),
        queue=group.queue,
        priority_class=group.priority_class,
    )


def _places(group: PodGroup) -> Places:
    keys = {"min_replicas": "minMember", "queue": "queue", "resource": "minResources"}
    return {column: group.manifest.body.place.at("spec", key) for column, key in keys.items()}
