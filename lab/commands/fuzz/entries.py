"""A sketch as the entries of a scenario."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lab.formats.kueue.written import manifests
from lab.formats.written import Entry, quantities
from lab.kernel.generator import genes
from lab.kernel.generator.genes import AMOUNTS, EditGene, Fungibility, JobGene, NodeGene, QueueGene, TaskGene
from lab.kernel.generator.setup import Genes, tables_of
from lab.model.kueue.objects import ClusterQueue, Cohort, Flavor, Group, Objects, Quota, Rules
from lab.model.trace import DEFAULT_QUEUE, QUOTAS
from lab.model.units import CPU, GPU, MEMORY, unit_of

Row = list[int]

RESOURCES = (CPU, GPU, MEMORY, "example.com/nic")
ZONES: Sequence[dict[str, str]] = ({}, {"zone": "a"}, {"zone": "b"})
SELECTORS: Sequence[Entry] = [{"node_selector": zone} if zone else {} for zone in ZONES]
_FLAVORS = ("first", "second")
STEP = 10  # seconds
_FIRST_GENES = dict(zip(QUOTAS, (QueueGene.CAPABILITY, QueueGene.GUARANTEE, QueueGene.DESERVED), strict=True))
_FUNGIBILITY: dict[int, Entry] = {
    Fungibility.USUAL: {},
    Fungibility.STOPS_AT_EITHER: {"when_can_preempt": "MayStopSearch"},
    Fungibility.TRIES_ALL: {"when_can_borrow": "TryNextFlavor"},
    Fungibility.PREFERS_PREEMPTION: {"when_can_borrow": "TryNextFlavor", "preference": "PreemptionOverBorrowing"},
}


@dataclass(frozen=True)
class Setting:
    """A cluster as a scenario's entries, with what the genes of jobs mean on it."""

    entries: Entry
    queues: Sequence[str]
    selectors: Sequence[Entry] = tuple(SELECTORS)
    resources: Sequence[str] = RESOURCES
    step: int = STEP


def scenario_of(sketch: Genes, has_objects: bool, given: Setting | None = None) -> Entry:
    tables = {name: table.tolist() for name, table in tables_of(sketch).items()}
    setting = given or _own_setting(tables, has_objects)
    arrivals = sorted((job[JobGene.SUBMIT], slot) for slot, job in enumerate(tables["jobs"]) if job[JobGene.PRESENT])
    jobs, cancels = [], []
    for number, (submit, slot) in enumerate(arrivals):
        job, tasks = tables["jobs"][slot], tables["tasks"][slot * genes.TASKS_A_JOB :][: genes.TASKS_A_JOB]
        jobs.append({"name": f"job-{number}"} | _job(job, [task for task in tasks if task[TaskGene.PRESENT]], setting))
        if job[JobGene.CANCELLED_AFTER]:
            cancels.append({"at": (submit + job[JobGene.CANCELLED_AFTER]) * setting.step, "cancel": f"job-{number}"})
    changes = [*setting.entries.get("changes", ()), *cancels]
    changes.sort(key=lambda each: (each["at"], "queue" in each or "apply" in each))
    cluster = {key: value for key, value in setting.entries.items() if key != "changes"}
    return _given(**cluster, jobs=jobs, changes=changes)


def _given(**fields: Any) -> Entry:
    return {key: value for key, value in fields.items() if value}


def _amounts(row: Sequence[int], resources: Sequence[str] = RESOURCES, least: int = 1) -> Entry:
    pairs = zip(resources, row, strict=False)
    return quantities({resource: amount * unit_of(resource) for resource, amount in pairs if amount >= least})


def _job(job: Row, tasks: list[Row], setting: Setting) -> Entry:
    queue, pods = setting.queues[job[JobGene.QUEUE]], [_task(task, setting) for task in tasks]
    entry = _given(
        queue=queue != DEFAULT_QUEUE and queue,
        submit=job[JobGene.SUBMIT] * setting.step,
        duration=job[JobGene.DURATION] * setting.step,
        estimate=job[JobGene.ESTIMATE] * setting.step,
        priority=job[JobGene.PRIORITY],
    ) | ({"preemptible": False} if job[JobGene.PINNED] else {})
    if len(pods) == 1:
        return entry | pods[0]
    least = sum(task[TaskGene.MORE] + 1 - task[TaskGene.SLACK] for task in tasks) - job[JobGene.LOOSE]
    named = [{"name": name} | task for name, task in zip(("head", "worker"), pods, strict=True)]
    return entry | _given(min_replicas=job[JobGene.LOOSE] and least, tasks=named)


def _task(task: Row, setting: Setting) -> Entry:
    other = setting.resources[genes.OTHER + task[TaskGene.OTHER_KIND] :][:1]
    requests = _amounts(task[TaskGene.AMOUNTS :], [*setting.resources[: genes.OTHER], *other])
    replicas = task[TaskGene.MORE] + 1
    return _given(
        replicas=task[TaskGene.MORE] and replicas,
        min_replicas=task[TaskGene.SLACK] and replicas - task[TaskGene.SLACK],
        requests=requests | _given(gpu=task[TaskGene.QUARTERS] / 4),
        **setting.selectors[task[TaskGene.SELECTOR]],
    )


def _own_setting(tables: dict[str, list[Row]], has_objects: bool) -> Setting:
    nodes, changes = _nodes([node for node in tables["nodes"] if node[NodeGene.PRESENT]])
    queues = tables["queues"]
    slots = [slot for slot, queue in enumerate(queues) if queue[QueueGene.PRESENT]]
    names = [chr(ord("a") + sum(other < slot for other in slots)) for slot in range(len(queues))]
    edits = [edit for edit in tables["edits"] if edit[EditGene.AFTER]]
    if not (has_objects or edits) and sum(map(sum, queues)) == 1:
        return Setting({"nodes": nodes, "changes": changes}, [DEFAULT_QUEUE] * len(queues))

    def written() -> list[Entry]:
        if has_objects:
            return manifests(_objects(queues, names, any(node[NodeGene.ZONE] for node in tables["nodes"])))
        return [{"name": names[slot]} | _queue(queues[slot], names) for slot in slots]

    first = before = written()
    step = 0
    for edit in edits:
        step += edit[EditGene.AFTER]
        queues[edit[EditGene.QUEUE]][edit[EditGene.GENE]] = edit[EditGene.VALUE]
        after = written()
        (old, new), before = next(pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]), after
        changes.append({"at": step * STEP} | ({"apply": [new]} if has_objects else _edit(old, new)))
    return Setting({"nodes": nodes, "manifests" if has_objects else "queues": first, "changes": changes}, names)


def _nodes(rows: list[Row]) -> tuple[list[Entry], list[Entry]]:
    nodes, changes = [], []
    for number, row in enumerate(rows):
        resources = _amounts(row[NodeGene.AMOUNTS :]) | _given(pods=row[NodeGene.POD_LIMIT])
        node = _given(name=f"node-{number}", resources=resources, labels=ZONES[row[NodeGene.ZONE]])
        if added_at := row[NodeGene.ADDED_AT]:
            changes.append({"at": added_at * STEP, "add_node": node})
        else:
            nodes.append(node)
        if row[NodeGene.REMOVED_AFTER]:
            changes.append({"at": (added_at + row[NodeGene.REMOVED_AFTER]) * STEP, "remove_node": node["name"]})
    return nodes, changes


def _queue(queue: Row, names: Sequence[str]) -> Entry:
    quotas = {
        quota: _amounts([gene - 1 for gene in queue[first : first + AMOUNTS]], least=0)
        for quota, first in _FIRST_GENES.items()
    }
    return _given(
        parent=queue[QueueGene.PARENT] and names[queue[QueueGene.PARENT] - 1],
        weight=queue[QueueGene.WEIGHT] and queue[QueueGene.WEIGHT] + 1,
        priority=queue[QueueGene.PRIORITY],
        state=queue[QueueGene.STOPPED] and "closed",
        **quotas,
    ) | ({"reclaimable": False} if queue[QueueGene.UNRECLAIMABLE] else {})


def _edit(old: Entry, new: Entry) -> Entry:
    usual: Entry = {"weight": 1, "state": "open"}
    changed = {key: new.get(key, usual.get(key, {})) for key in old | new if old.get(key) != new.get(key)}
    return {"queue": new["name"], "set": changed}


def flavors_of(has_two: bool, has_zones: bool) -> dict[str, Flavor]:
    labels = ZONES[1:] if has_two and has_zones else ({}, {})
    return {name: Flavor(tuple(own.items())) for name, own in zip(_FLAVORS[: 1 + has_two], labels, strict=False)}


def _objects(queues: list[Row], names: Sequence[str], has_zones: bool) -> Objects:
    parents = {queue[QueueGene.PARENT] - 1 for queue in queues}
    cohorts, cluster_queues = {}, {}
    for slot, queue in enumerate(queues):
        parent = names[queue[QueueGene.PARENT] - 1] if queue[QueueGene.PARENT] else None
        shared = (parent, list(_groups(queue)), queue[QueueGene.WEIGHT] + 1.0)
        if slot in parents:
            cohorts[names[slot]] = Cohort(*shared)
        elif queue[QueueGene.PRESENT]:
            cluster_queues[names[slot]] = ClusterQueue(*shared, _rules(queue))
    return Objects(0, flavors_of(any(queue[QueueGene.FLAVORS] for queue in queues), has_zones), cohorts, cluster_queues)


def _groups(queue: Row) -> Iterator[Group]:
    def quota(cell: int, unit: int) -> Quota:
        most, least, nominal = (queue[first + cell] for first in _FIRST_GENES.values())
        return Quota(
            (nominal - 1) * unit, (most - nominal) * unit if most else None, (nominal - least) * unit if least else None
        )

    covered = [(index, resource) for index, resource in enumerate(RESOURCES) if queue[QueueGene.DESERVED + index]]
    if covered:
        yield {
            _FLAVORS[flavor]: {
                resource: quota(flavor * AMOUNTS + index, unit_of(resource)) for index, resource in covered
            }
            for flavor in ((0,), (0, 1), (1, 0))[queue[QueueGene.FLAVORS]]
        }


def _rules(queue: Row) -> Rules:
    rules = Rules(
        queueing_strategy=("BestEffortFIFO", "StrictFIFO")[queue[QueueGene.STRICT_FIFO]],
        within_cluster_queue=("Never", "LowerPriority", "LowerOrNewerEqualPriority")[queue[QueueGene.WITHIN_QUEUE]],
        reclaim_within_cohort=("Never", "LowerPriority", "Any")[queue[QueueGene.WITHIN_COHORT]],
        borrow_within_cohort=("Never", "LowerPriority")[queue[QueueGene.WHILE_BORROWING]],
        stop_policy=("None", "Hold", "HoldAndDrain")[queue[QueueGene.STOPPED]],
    )
    return replace(rules, **_FUNGIBILITY[queue[QueueGene.FUNGIBILITY]])
