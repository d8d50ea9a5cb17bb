"""The lint rules for jobs under any scheduler: those that could not start even on an idle cluster."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lab.diagnosis.candidates import Candidate, Confirmation, Pool, Reproducer, amount_text, short_of, unused
from lab.diagnosis.lint_context import Job, LintContext, Task
from lab.diagnosis.queue_rules import claims
from lab.formats.kubernetes.volcano import SCHEDULING
from lab.formats.kueue.specs import manifests
from lab.formats.written import Entry, constraint_entry, node_entry, quantities
from lab.model.errors import nearest, quoted
from lab.model.kueue.objects import ClusterQueue, Flavor, Objects
from lab.model.node_matching import (
    HOSTNAME_LABEL,
    Constraint,
    label_keys,
    may_use,
    node_names,
    selects,
    suits,
    tolerations_of,
)
from lab.model.node_wording import why_closed, wishes_text
from lab.model.trace import RESOURCE, Row
from lab.model.units import GPU, MILLI, counted

NEVER_STARTS = "it never starts, even on an idle cluster"
_MOST_KINDS = 6


def job_entry(job: Job, **more: str) -> Entry:
    def pods(task: Task) -> Entry:
        entry = {
            "replicas": task.replicas if task.replicas > 1 else None,
            "requests": quantities(task.requests),
            **constraint_entry(task.constraint),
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


def fits_no_node(context: LintContext) -> Iterator[Candidate]:
    for written in context.jobs if context.nodes.height else ():
        job = replace(written, tasks=tuple(_on_its_flavor(context, written, task) for task in written.tasks))
        rooms = [_room(context, task) for task in job.tasks]
        if cause := next(_shortages(context, job, rooms), None):
            yield Candidate(
                "job-fits-no-node", context.job_location(job), cause, _alone(context, job, rooms), topic=job.name
            )


def rooms_of(context: LintContext, job: Job) -> list[NDArray[np.int64]]:
    """For each task, how many of its pods each empty node holds."""
    return [_room(context, _on_its_flavor(context, job, task)) for task in job.tasks]


def _on_its_flavor(context: LintContext, job: Job, task: Task) -> Task:
    """Adds what Kueue would add to the pod: the labels of its only possible flavor, and any flavor's tolerations."""
    selector, queue = json.loads(task.constraint.node_selector or "{}"), context.objects.cluster_queues.get(job.queue)
    possible: list[Flavor] = []
    for group in queue.groups if queue else ():
        names = [each for each in group if suits_flavor(context, each, task) and group[each].keys() & task.requests]
        possible += [context.objects.flavors.get(name, Flavor()) for name in names]
        if len(names) == 1 and context.selected(labels := dict(possible[-1].labels)):  # else another rule finds it
            selector |= labels
    tolerations = [each.as_written() for each in tolerations_of(task.constraint, possible)]
    cells = {"node_selector": selector, "tolerations": tolerations}
    pod = Constraint.of(task.constraint._asdict() | {key: json.dumps(own) for key, own in cells.items() if own})
    return replace(task, constraint=pod)


def suits_flavor(context: LintContext, flavor: str, task: Task) -> bool:
    return suits(context.objects.flavors.get(flavor, Flavor()), task.constraint)


def _matching(context: LintContext, task: Task) -> NDArray[np.bool_]:
    return may_use(context.node_index, task.constraint)


def _room(context: LintContext, task: Task) -> NDArray[np.int64]:
    """How many of its pods each empty node holds."""
    room = _matching(context, task) * np.int64(task.replicas)
    for resource, request in task.requests.items():
        sizes = context.nodes[RESOURCE + resource].to_numpy()
        room = np.minimum(
            room, sizes // MILLI * (MILLI // request) if resource == GPU and request < MILLI else sizes // request
        )
    return room


def _shortages(context: LintContext, job: Job, rooms: list[NDArray[np.int64]]) -> Iterator[str]:
    name = f"job {quoted(job.name)}"
    for task, room in zip(job.tasks, rooms, strict=True):
        if room.sum() >= task.needed:
            continue
        size = " and ".join(amount_text(amount, resource) for resource, amount in task.requests.items())
        among = f" with {wishes}" if (wishes := wishes_text(task.constraint)) else ""
        matching, selected = (
            context.nodes.filter(_matching(context, task)),
            selects(context.node_index, task.constraint),
        )
        if not selected.any():
            yield f"{name} needs a node{among}, and there is none"
        if closed := why_closed(context.node_index, selected, task.constraint):
            if not matching.height:
                yield f"{name} can use no node: each{among} {closed}"
            among += " that it may use"
        for resource, amount in task.requests.items():
            if (most := int(matching[RESOURCE + resource].to_numpy().max())) < amount:
                asked, there = amount_text(amount, resource), amount_text(most, resource)
                yield f"a pod of {name} asks for {asked}, and no node{among} has more than {there}"
        yield f"{name} needs {counted(task.needed, 'pod')} of {size}, and the nodes{among} hold {room.sum():,}"
    for resource, total in context.hardware.items():
        if job.needs(resource) > total:
            needed = amount_text(job.needs(resource), resource)
            yield f"{name} needs {needed}, and the nodes have {amount_text(total, resource)}"
    held = sum(int(min(room.sum(), task.replicas)) for task, room in zip(job.tasks, rooms, strict=True))
    if held < job.min_replicas:
        yield f"{name} needs {counted(job.min_replicas, 'pod')}, and the nodes hold {held:,}"


def _alone(context: LintContext, job: Job, rooms: list[NDArray[np.int64]]) -> Iterator[list[Confirmation]]:
    resources = list(dict.fromkeys(resource for task in job.tasks for resource in task.requests))
    pods = [task.constraint for task in job.tasks]
    keys, has_models = label_keys(pods), any(each.gpu_models for each in pods)
    kinds: dict[object, list[int]] = {}
    rows = context.nodes.select("gpu_model", *(RESOURCE + each for each in resources)).rows()
    is_exact = len(set(rows)) <= _MOST_KINDS
    held = np.transpose(rooms).tolist()
    matches = np.transpose([_matching(context, each) for each in job.tasks]).tolist()
    for number in sorted(range(len(rows)), key=lambda each: rows[each][1:], reverse=True):
        kind = (*held[number], *matches[number], *(rows[number][1:] if is_exact else ()))
        kinds.setdefault(kind, []).append(number)
    nodes: list[Entry] = []
    for numbers in kinds.values():
        kept = numbers[: job.min_replicas if any(held[numbers[0]]) else 2]
        entries = [plain_node(context.nodes.row(each, named=True), resources, keys, has_models) for each in kept]
        is_named = HOSTNAME_LABEL in keys or node_names(pods)
        nodes += entries if is_named else [entries[0] | {"name": f"kind-{len(nodes) + 1}", "count": len(kept)}]
    story = "The job is alone on the cluster's kinds of node. Those that hold none of its pods are cut down to two."
    repro = Reproducer(story, context.policy, nodes=nodes, jobs=[job_entry(job)])
    fix = "ask for less, select other nodes or tolerate their taints, or add nodes that hold it"
    yield [Confirmation(repro, short_of(job.name, job.min_replicas), NEVER_STARTS, fix)]


def plain_node(row: Row, resources: Sequence[str], keys: Collection[str], has_model: bool = False) -> Entry:
    """A node for a reproducer, with only these resources and labels."""
    labels = {key: value for key, value in json.loads(row["labels"] or "{}").items() if key in keys}
    shown = {"labels": json.dumps(labels), "gpu_model": has_model and row["gpu_model"]}
    return node_entry(row | shown, {each: row[RESOURCE + each] for each in resources})


def above_plain_quota(context: LintContext) -> Iterator[Candidate]:
    promised = {resource: claims(context, "guarantee", resource) for resource in context.hardware if context.jobs}
    totals = {resource: sum(own[each] for each in context.children[None]) for resource, own in promised.items()}
    for job in (job for job in context.jobs if job.queue in context.leaves and not context.queues_change):
        if candidate := next(_limits(context, job, promised, totals), None):
            yield candidate


def _limits(
    context: LintContext, job: Job, promised: Mapping[str, Mapping[str, int]], totals: Mapping[str, int]
) -> Iterator[Candidate]:
    lineage = context.lineage(job.queue)
    for resource in (each for each in context.resources if job.needs(each)):
        need, total = job.needs(resource), context.hardware.get(resource, 0)
        for name in (each for each in lineage if context.queues[each].capability.get(resource, need) < need):
            most = context.queues[name].capability[resource]
            pool = Pool(resource, [need, most])
            below = [{"name": job.queue, "parent": name}] if name != job.queue else []
            queues: list[list[Entry]] = [[{"name": name, "capability": pool.of(each)}, *below] for each in (most, need)]
            limit = f"the capability of queue {quoted(name)} is {amount_text(most, resource)}"
            yield _above(context, job, resource, pool, need, limit, "raise the capability", *queues)
        if resource in promised and need <= total:
            held = totals[resource] - max((promised[resource][each] for each in lineage if each != "root"), default=0)
            if total - need < held < total:
                pool, others = Pool(resource, [need, total, held]), unused("others", [job.queue])
                queues = [
                    [{"name": job.queue}, {"name": others, "guarantee": pool.of(each)}] for each in (held, total - need)
                ]
                left = amount_text(total - held, resource)
                limit = f"other queues' guarantees leave {left} of {amount_text(total, resource)}"
                yield _above(context, job, resource, pool, total, limit, "lower those guarantees", *queues)


def _above(
    context: LintContext, job: Job, resource: str, pool: Pool, size: int, limit: str, fix: str, *queues: list[Entry]
) -> Candidate:
    need = job.needs(resource)
    story = f"The job's minimum stands as one pod, alone on a node that could hold it.{pool.note}"
    repro, fixed = (
        Reproducer(
            story, context.policy, nodes=[pool.node(size)], queues=each, jobs=[pool.job(job.name, job.queue, need)]
        )
        for each in queues
    )
    confirmation = Confirmation(repro, short_of(job.name), NEVER_STARTS, f"ask for less, or {fix}", fixed)
    cause = f"job {quoted(job.name)} needs {amount_text(need, resource)}, and {limit}"
    return Candidate("job-above-quota", context.job_location(job), cause, confirmation, topic=job.name)


def without_queue(context: LintContext) -> Iterator[Candidate]:
    known = context.queues.keys() | context.objects.cluster_queues.keys()
    dangling = {each.cluster_queue for each in context.objects.local_queues.values()}
    for name, job in {job.queue: job for job in reversed(context.jobs) if not context.queues_change}.items():
        queues: list[Entry] = []
        objects: list[Entry] = []
        if name not in known and name not in dangling:
            like = nearest(name, known)
            there = like or min(known, default=unused("other", [name]))
            fault, fix = "is not defined", "define it, or name " + (quoted(like) if like else "another")
            objects = [{"apiVersion": f"{SCHEDULING}/v1beta1", "kind": "Queue", "metadata": {"name": there}}]
            if context.objects.cluster_queues:
                objects = manifests(Objects(cluster_queues={there: ClusterQueue()}))
        elif name in context.children:
            fault, fix = "has queues below it", "name one of those"
            queues = [{"name": name}, {"name": context.children[name][0], "parent": name}]
        elif name in context.queues and context.queues[name].closed:
            fault, fix, queues = "is closed", "open it, or name another", [{"name": name, "state": "closed"}]
        else:
            continue
        small = {"name": job.name, "queue": name, "requests": {"cpu": 1}}
        story, node = "The job, cut down to one small pod.", Pool("cpu", [MILLI]).node(MILLI)
        repro = Reproducer(story, context.policy, nodes=[node], queues=queues, jobs=[small], manifests=objects)
        cause = f"job {quoted(job.name)} goes to the queue {quoted(name)}, which {fault}"
        confirmation = Confirmation(repro, short_of(job.name), NEVER_STARTS, fix)
        yield Candidate("job-without-queue", context.job_location(job, "queue"), cause, confirmation, topic=name)


RULES = (fits_no_node, above_plain_quota, without_queue)
