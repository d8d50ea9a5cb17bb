"""Jobs among the FILEs that could not start even on an idle cluster."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lab.commands.lint.demo import Demo, Pool, spelt, unused
from lab.commands.lint.rules.promises import claims
from lab.commands.lint.subject import Job, Subject, Task
from lab.commands.lint.suspicion import Suspicion, Trial, short_of
from lab.formats.kueue.written import manifest, manifests
from lab.formats.written import Entry, quantities
from lab.model.errors import nearest, quoted
from lab.model.kueue.eligibility import suits
from lab.model.kueue.objects import ClusterQueue, Flavor, LocalQueue, Objects
from lab.model.kueue.table import CLUSTER_QUEUE
from lab.model.trace import RESOURCE
from lab.model.units import GPU, MILLI, PODS, counted, short_name

_NEVER = "it never starts, even on an idle cluster"
_MOST_KINDS = 6


def _entry(job: Job, **more: str) -> Entry:
    def pods(task: Task) -> Entry:
        entry = {
            "replicas": task.replicas if task.replicas > 1 else None,
            "requests": quantities(task.requests),
            "gpu_models": task.gpu_models and task.gpu_models.split("|"),
            "node_selector": json.loads(task.node_selector or "{}"),
        }
        return {key: value for key, value in entry.items() if value}

    is_elastic = job.min_replicas < sum(task.replicas for task in job.tasks)
    head = {"name": job.name, **more} | ({"min_replicas": job.min_replicas} if is_elastic else {})
    if len(job.tasks) == 1:
        return head | pods(job.tasks[0])
    minima = ({"min_replicas": each.min_replicas} if each.min_replicas < each.replicas else {} for each in job.tasks)
    return head | {
        "tasks": [{"name": each.name} | own | pods(each) for each, own in zip(job.tasks, minima, strict=True)]
    }


def fits_no_node(subject: Subject) -> Iterator[Suspicion]:
    for written in subject.jobs if subject.nodes.height else ():
        job = replace(written, tasks=tuple(_on_its_flavor(subject, written, task) for task in written.tasks))
        rooms = [_room(subject, task) for task in job.tasks]
        if cause := next(_shortages(subject, job, rooms), None):
            yield Suspicion(
                "job-fits-no-node", subject.job_site(job), cause, _alone(subject, job, rooms), topic=job.name
            )


def _on_its_flavor(subject: Subject, job: Job, task: Task) -> Task:
    """Where Kueue has only one flavor to give, the pods select its nodes."""
    selector, queue = json.loads(task.node_selector or "{}"), subject.objects.cluster_queues.get(job.queue)
    for group in queue.groups if queue else ():
        flavors = [each for each in group if _suits(subject, each, task) and group[each].keys() & task.requests]
        if len(flavors) == 1:
            labels = dict(subject.objects.flavors.get(flavors[0], Flavor()).labels)
            selector |= labels if subject.selected(labels) else {}  # a flavor without nodes has its own rule
    return replace(task, node_selector=json.dumps(selector) if selector else None)


def _suits(subject: Subject, flavor: str, task: Task) -> bool:
    return suits(subject.objects.flavors.get(flavor, Flavor()), task.gpu_models, task.node_selector, task.node_rules)


def _matching(subject: Subject, task: Task) -> NDArray[np.bool_]:
    matches = np.zeros(subject.nodes.height, bool)
    matches[list(subject.selected(json.loads(task.node_selector or "{}")))] = True
    if task.gpu_models:
        matches &= subject.nodes["gpu_model"].is_in(task.gpu_models.split("|")).fill_null(False).to_numpy()
    return matches


def _room(subject: Subject, task: Task) -> NDArray[np.int64]:
    """How many of its pods each empty node holds."""
    room = _matching(subject, task) * np.int64(task.replicas)
    for resource, request in task.requests.items():
        sizes = subject.nodes[RESOURCE + resource].to_numpy()
        room = np.minimum(
            room, sizes // MILLI * (MILLI // request) if resource == GPU and request < MILLI else sizes // request
        )
    return room


def _shortages(subject: Subject, job: Job, rooms: list[NDArray[np.int64]]) -> Iterator[str]:
    name = f"job {quoted(job.name)}"
    for task, room in zip(job.tasks, rooms, strict=True):
        if room.sum() >= task.needed:
            continue
        size = " and ".join(spelt(amount, resource) for resource, amount in task.requests.items())
        wishes = [f"{key}={value}" for key, value in json.loads(task.node_selector or "{}").items()]
        if task.gpu_models:
            wishes.append(f"a GPU model of {task.gpu_models}")
        among = f" with {', '.join(wishes)}" if wishes else ""
        matching = subject.nodes.filter(_matching(subject, task))
        if not matching.height:
            yield f"{name} needs a node{among}, and there is none"
        for resource, amount in task.requests.items():
            if (most := int(matching[RESOURCE + resource].to_numpy().max())) < amount:
                asked, there = spelt(amount, resource), spelt(most, resource)
                yield f"a pod of {name} asks for {asked}, and no node{among} has more than {there}"
        yield f"{name} needs {counted(task.needed, 'pod')} of {size}, and the nodes{among} hold {room.sum():,}"
    for resource, total in subject.hardware.items():
        if job.needs(resource) > total:
            yield f"{name} needs {spelt(job.needs(resource), resource)}, and the nodes have {spelt(total, resource)}"
    held = sum(int(min(room.sum(), task.replicas)) for task, room in zip(job.tasks, rooms, strict=True))
    if held < job.min_replicas:
        yield f"{name} needs {counted(job.min_replicas, 'pod')}, and the nodes hold {held:,}"


def _alone(subject: Subject, job: Job, rooms: list[NDArray[np.int64]]) -> Iterator[list[Trial]]:
    resources = list(dict.fromkeys(resource for task in job.tasks for resource in task.requests))
    keys = list(dict.fromkeys(key for task in job.tasks for key in json.loads(task.node_selector or "{}")))
    has_models = any(task.gpu_models for task in job.tasks)
    kinds: dict[object, Entry] = {}
    rows = subject.nodes.select("gpu_model", *(RESOURCE + each for each in resources)).rows()
    is_exact = len(set(rows)) <= _MOST_KINDS
    held, matches = (
        np.transpose(rooms).tolist(),
        np.transpose([_matching(subject, each) for each in job.tasks]).tolist(),
    )
    for number in sorted(range(len(rows)), key=lambda each: rows[each][1:], reverse=True):
        model, *amounts = rows[number]
        kind = (*held[number], *matches[number], *(amounts if is_exact else ()))
        if kind not in kinds:
            labels = {key: subject.labels[number][key] for key in keys if key in subject.labels[number]}
            node = {
                "name": f"kind-{len(kinds) + 1}",
                "count": 0,
                "resources": quantities(dict(zip(resources, amounts, strict=True))),
            }
            kinds[kind] = (
                node | ({"labels": labels} if labels else {}) | ({"gpu_model": model} if has_models and model else {})
            )
        kinds[kind]["count"] = min(kinds[kind]["count"] + 1, job.min_replicas if any(held[number]) else 2)
    story = "The job is alone on the cluster's kinds of node. Those that hold none of its pods are cut down to two."
    demo = Demo(story, subject.policy, list(kinds.values()), jobs=[_entry(job)])
    yield [
        Trial(
            demo,
            short_of(job.name, job.min_replicas),
            _NEVER,
            "ask for less or select other nodes, or add nodes that hold it",
        )
    ]


def above_plain_quota(subject: Subject) -> Iterator[Suspicion]:
    promised = {resource: claims(subject, "guarantee", resource) for resource in subject.hardware if subject.jobs}
    totals = {resource: sum(own[each] for each in subject.children[None]) for resource, own in promised.items()}
    for job in (job for job in subject.jobs if job.queue in subject.leaves and not subject.queues_change):
        if suspicion := next(_limits(subject, job, promised, totals), None):
            yield suspicion


def _limits(
    subject: Subject, job: Job, promised: Mapping[str, Mapping[str, int]], totals: Mapping[str, int]
) -> Iterator[Suspicion]:
    lineage = subject.lineage(job.queue)
    for resource in (each for each in subject.resources if job.needs(each)):
        need, total = job.needs(resource), subject.hardware.get(resource, 0)
        for name in (each for each in lineage if subject.queues[each].capability.get(resource, need) < need):
            most = subject.queues[name].capability[resource]
            pool = Pool(resource, [need, most])
            below = [{"name": job.queue, "parent": name}] if name != job.queue else []
            queues: list[list[Entry]] = [[{"name": name, "capability": pool.of(each)}, *below] for each in (most, need)]
            limit = f"the capability of queue {quoted(name)} is {spelt(most, resource)}"
            yield _above(subject, job, resource, pool, need, limit, "raise the capability", *queues)
        if resource in promised and need <= total:
            held = totals[resource] - max((promised[resource][each] for each in lineage if each != "root"), default=0)
            if total - need < held < total:
                pool, others = Pool(resource, [need, total, held]), unused("others", [job.queue])
                queues = [
                    [{"name": job.queue}, {"name": others, "guarantee": pool.of(each)}] for each in (held, total - need)
                ]
                limit = f"other queues' guarantees leave {spelt(total - held, resource)} of {spelt(total, resource)}"
                yield _above(subject, job, resource, pool, total, limit, "lower those guarantees", *queues)


def _above(
    subject: Subject, job: Job, resource: str, pool: Pool, size: int, limit: str, mend: str, *queues: list[Entry]
) -> Suspicion:
    need = job.needs(resource)
    story = f"The job's minimum stands as one pod, alone on a node that could hold it.{pool.note}"
    demo, mended = (
        Demo(story, subject.policy, [pool.node(size)], each, [pool.job(job.name, job.queue, need)]) for each in queues
    )
    trial = Trial(demo, short_of(job.name), _NEVER, f"ask for less, or {mend}", mended)
    cause = f"job {quoted(job.name)} needs {spelt(need, resource)}, and {limit}"
    return Suspicion("job-above-quota", subject.job_site(job), cause, trial, topic=job.name)


def above_kueue_quota(subject: Subject) -> Iterator[Suspicion]:
    for job in (job for job in subject.jobs if job.queue in subject.quotas.active and not subject.queues_change):
        if refusal := next(_refusals(subject, job, subject.quotas.active[job.queue]), None):
            rule, cause, mend = refusal
            yield Suspicion(rule, subject.job_site(job), cause, _in_its_queue(subject, job, mend), topic=job.name)


def _refusals(subject: Subject, job: Job, queue: ClusterQueue) -> Iterator[tuple[str, str, str]]:
    name, where, key = f"job {quoted(job.name)}", f"ClusterQueue {quoted(job.queue)}", (CLUSTER_QUEUE, job.queue)
    groups = {resource: group for group in queue.groups for resource in next(iter(group.values()))}
    for task in (task for task in job.tasks if task.needed):
        for resource, request in ({**task.requests} | ({PODS: MILLI} if PODS in groups else {})).items():
            if resource not in groups:
                cause = f"{name} asks for {short_name(resource)}, which {where} does not cover"
                yield "job-fits-no-flavor", cause, "add it to coveredResources, with a quota"
                continue
            flavors = [each for each in groups[resource] if _suits(subject, each, task)]
            if not flavors:
                cause = (
                    f"every flavor of {short_name(resource)} in {where} has a taint or a label that rules out {name}"
                )
                yield "job-fits-no-flavor", cause, "mend the job's selector or tolerations, or add a flavor"
                continue
            most = max(subject.quotas.most(key, (each, resource)) for each in flavors)
            need = max(task.needed * request, job.needs(resource) if len(groups[resource]) == 1 else 0)
            if need > most:
                asked, there = spelt(need, resource), spelt(most, resource)
                cause = f"{name} needs {asked} of one flavor, and {where} can have {there} at most"
                yield "job-above-quota", cause, "ask for less, or raise the quota or the borrowingLimit"


def _in_its_queue(subject: Subject, job: Job, mend: str) -> Iterator[list[Trial]]:
    objects = subject.quotas.excerpt([job.queue])
    story = "The job is alone in its queue. What other queues could lend it is written as their cohort's quota."
    demo = Demo(story, subject.policy, jobs=[_entry(job, queue=job.queue)], manifests=manifests(objects))
    if any(task.node_rules for task in job.tasks):  # which only a manifest can say
        objects = replace(objects, local_queues={"default/jobs": LocalQueue(job.queue)})
        workload = manifest(
            "Workload",
            job.name,
            {"queueName": "jobs", "podSets": [_pod_set(each) for each in job.tasks if each.needed]},
        )
        demo = replace(demo, jobs=[], manifests=[*manifests(objects), workload])
    yield [Trial(demo, short_of(job.name), "it is never admitted", mend)]


def _pod_set(task: Task) -> Entry:
    rules = json.loads(task.node_rules or "{}")
    pod = {
        "containers": [
            {
                "name": "main",
                "resources": {
                    "requests": {GPU if key == "gpu" else key: each for key, each in quantities(task.requests).items()}
                },
            }
        ],
        "nodeSelector": json.loads(task.node_selector or "{}"),
        "tolerations": rules.get("tolerations"),
    }
    if terms := [{"matchExpressions": term} for term in rules.get("affinity", ())]:
        pod["affinity"] = {
            "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
        }
    return {
        "name": task.name,
        "count": task.needed,
        "template": {"spec": {key: each for key, each in pod.items() if each}},
    }


def without_queue(subject: Subject) -> Iterator[Suspicion]:
    known = subject.queues.keys() | subject.objects.cluster_queues.keys()
    dangling = {each.cluster_queue for each in subject.objects.local_queues.values()}
    for name, job in {job.queue: job for job in reversed(subject.jobs) if not subject.queues_change}.items():
        queues: list[Entry] = []
        objects: list[Entry] = []
        if name not in known and name not in dangling:
            like = nearest(name, known)
            there = like or min(known, default=unused("other", [name]))
            fault, mend = "is not defined", "define it, or name " + (quoted(like) if like else "another")
            objects = [{"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "Queue", "metadata": {"name": there}}]
            if subject.objects.cluster_queues:
                objects = manifests(Objects(cluster_queues={there: ClusterQueue()}))
        elif name in subject.children:
            fault, mend = "has queues below it", "name one of those"
            queues = [{"name": name}, {"name": subject.children[name][0], "parent": name}]
        elif name in subject.queues and subject.queues[name].closed:
            fault, mend, queues = "is closed", "open it, or name another", [{"name": name, "state": "closed"}]
        else:
            continue
        small = {"name": job.name, "queue": name, "requests": {"cpu": 1}}
        demo = Demo(
            "The job, cut down to one small pod.",
            subject.policy,
            [Pool("cpu", [MILLI]).node(MILLI)],
            queues,
            [small],
            objects,
        )
        cause = f"job {quoted(job.name)} goes to the queue {quoted(name)}, which {fault}"
        yield Suspicion(
            "job-without-queue",
            subject.job_site(job, "queue"),
            cause,
            Trial(demo, short_of(job.name), _NEVER, mend),
            topic=name,
        )


RULES = [fits_no_node, above_plain_quota, above_kueue_quota, without_queue]
