"""Writes a case as the entries of a scenario, and runs scenarios through the same readers and kernels as a file."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats.documents import parse_json
from lab.formats.edits import edited
from lab.formats.resolve import resolve
from lab.formats.scenarios import scenarios_in
from lab.formats.written import Entry, quantities
from lab.kernel.generator import choices
from lab.kernel.generator.choices import (
    AMOUNTS,
    EditChoice,
    JobChoice,
    NodeChoice,
    QueueChoice,
    ResourceQuotaChoice,
    TaskChoice,
    ZoneRule,
)
from lab.kernel.generator.setup import Choices, tables_of
from lab.model.namespaces import RESOURCE_QUOTA
from lab.model.node_matching import HOSTNAME_LABEL
from lab.model.pod_affinity import JOB_LABELS, TASK_LABEL
from lab.model.policy import Policy
from lab.model.trace import DEFAULT_QUEUE, Trace
from lab.model.units import PODS, unit_of
from lab.replay.driver import Options, Replayed, replay
from lab.replay.violations import GUARANTEE_KEPT
from lab.schedulers.fuzzing import FIRST_QUOTA_CHOICES, GUESTS, RESOURCES, TAINTS, ZONES, QueueObjects, Row
from lab.schedulers.registry import simulator_of


def _zone_rule(rule: int, zone: dict[str, str]) -> Entry:
    def term(operator: str) -> Entry:
        return {"matchExpressions": [{"key": key, "operator": operator, "values": [zone[key]]} for key in zone]}

    by_rule: dict[int, Entry] = {
        ZoneRule.SELECTS: {"node_selector": zone},
        ZoneRule.AVOIDS: {"node_affinity": [term("NotIn")]},
        ZoneRule.PREFERS: {"preferred_node_affinity": [{"weight": 100, "preference": term("In")}]},
    }
    return by_rule[rule] if zone else {}


SELECTORS: Sequence[Entry] = [
    _zone_rule(rule, zone) | tolerating
    for rule in range(ZoneRule.END)
    for tolerating in ({}, {"tolerations": [{"key": "reserved"}]})
    for zone in ZONES
]
_OWN_TASK = {"topologyKey": HOSTNAME_LABEL, "labelSelector": {}, "matchLabelKeys": [JOB_LABELS[0], TASK_LABEL]}
_APART: Sequence[Entry] = ({}, {"pod_anti_affinity": [_OWN_TASK]}, {"host_ports": [80]})
_BOUNDED = "team"  # the namespace of the ResourceQuota
STEP = 10  # seconds


@dataclass(frozen=True)
class Environment:
    """A cluster as scenario entries, with the queues, selectors and resources that jobs' choices refer to."""

    entries: Entry
    queues: Sequence[str]
    selectors: Sequence[Entry] = tuple(SELECTORS)
    resources: Sequence[str] = RESOURCES
    step: int = STEP


def scenario_of(case: Choices, objects: QueueObjects | None, given: Environment | None = None) -> Entry:
    tables = {name: table.tolist() for name, table in tables_of(case).items()}
    environment = given or _with_resource_quota(_own_environment(tables, objects), tables["resource_quotas"][0])
    arrivals = sorted(
        (job[JobChoice.SUBMIT], slot) for slot, job in enumerate(tables["jobs"]) if job[JobChoice.PRESENT]
    )
    jobs, cancels = [], []
    for number, (submit, slot) in enumerate(arrivals):
        job, tasks = tables["jobs"][slot], tables["tasks"][slot * choices.TASKS_A_JOB :][: choices.TASKS_A_JOB]
        jobs.append(
            {"name": f"job-{number}"} | _job(job, [task for task in tasks if task[TaskChoice.PRESENT]], environment)
        )
        if job[JobChoice.CANCELLED_AFTER]:
            cancels.append(
                {"at": (submit + job[JobChoice.CANCELLED_AFTER]) * environment.step, "cancel": f"job-{number}"}
            )
    changes = [*environment.entries.get("changes", ()), *cancels]
    changes.sort(key=lambda each: (each["at"], "queue" in each or "apply" in each))
    cluster = {key: value for key, value in environment.entries.items() if key != "changes"}
    return _given(**cluster, jobs=jobs, changes=changes)


def _given(**fields: Any) -> Entry:
    return {key: value for key, value in fields.items() if value}


def _amounts(row: Sequence[int], resources: Sequence[str] = RESOURCES, least: int = 1) -> Entry:
    pairs = zip(resources, row, strict=False)
    return quantities({resource: amount * unit_of(resource) for resource, amount in pairs if amount >= least})


def _job(job: Row, tasks: list[Row], environment: Environment) -> Entry:
    queue, pods = environment.queues[job[JobChoice.QUEUE]], [_task(task, environment) for task in tasks]
    entry = _given(
        queue=queue != DEFAULT_QUEUE and queue,
        namespace=GUESTS if job[JobChoice.GUEST] else job[JobChoice.BOUNDED] and _BOUNDED,
        submit=job[JobChoice.SUBMIT] * environment.step,
        duration=job[JobChoice.DURATION] * environment.step,
        estimate=job[JobChoice.ESTIMATE] * environment.step,
        grace=job[JobChoice.GRACE] * environment.step // 2,
        priority=job[JobChoice.PRIORITY],
    ) | ({"preemptible": False} if job[JobChoice.PINNED] else {})
    if len(pods) == 1:
        return entry | pods[0]
    least = sum(task[TaskChoice.MORE] + 1 - task[TaskChoice.SLACK] for task in tasks) - job[JobChoice.LOOSE]
    named = [{"name": name} | task for name, task in zip(("head", "worker"), pods, strict=True)]
    return entry | _given(min_replicas=job[JobChoice.LOOSE] and least, tasks=named)


def _task(task: Row, environment: Environment) -> Entry:
    other = environment.resources[choices.OTHER + task[TaskChoice.OTHER_KIND] :][:1]
    requests = _amounts(task[TaskChoice.AMOUNTS :], [*environment.resources[: choices.OTHER], *other])
    replicas = task[TaskChoice.MORE] + 1
    return _given(
        replicas=task[TaskChoice.MORE] and replicas,
        min_replicas=task[TaskChoice.SLACK] and replicas - task[TaskChoice.SLACK],
        requests=requests | _given(gpu=task[TaskChoice.QUARTERS] / 4),
        **environment.selectors[task[TaskChoice.ZONE_RULE] * 2 * len(ZONES) + task[TaskChoice.SELECTOR]],
        **_APART[task[TaskChoice.APART]],
    )


def _own_environment(tables: dict[str, list[Row]], objects: QueueObjects | None) -> Environment:
    nodes, changes = _nodes([node for node in tables["nodes"] if node[NodeChoice.PRESENT]])
    queues = tables["queues"]
    slots = [slot for slot, queue in enumerate(queues) if queue[QueueChoice.PRESENT]]
    names = [chr(ord("a") + sum(other < slot for other in slots)) for slot in range(len(queues))]
    edits = [edit for edit in tables["edits"] if edit[EditChoice.AFTER]]
    if not (objects or edits) and sum(map(sum, queues)) == 1:
        return Environment({"nodes": nodes, "changes": changes}, [DEFAULT_QUEUE] * len(queues))

    def written() -> list[Entry]:
        if objects:
            has_zones = any(node[NodeChoice.ZONE] for node in tables["nodes"])
            return objects.manifests(queues, names, has_zones, any(job[JobChoice.GUEST] for job in tables["jobs"]))
        return [{"name": names[slot]} | _queue(queues[slot], names) for slot in slots]

    first = before = written()
    step = 0
    for edit in edits:
        step += edit[EditChoice.AFTER]
        queues[edit[EditChoice.QUEUE]][edit[EditChoice.CHOICE]] = edit[EditChoice.VALUE]
        after = written()
        (old, new), before = next(pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]), after
        changes.append({"at": step * STEP} | ({"apply": [new]} if objects else _edit(old, new)))
    return Environment({"nodes": nodes, "manifests" if objects else "queues": first, "changes": changes}, names)


def _with_resource_quota(environment: Environment, quota: Row) -> Environment:
    def written(amount: int) -> Entry:
        resource = (*RESOURCES, PODS)[quota[ResourceQuotaChoice.KEY]]
        (hard,) = quantities({resource: amount * unit_of(resource)}).values()
        return {
            "apiVersion": "v1",
            "kind": RESOURCE_QUOTA,
            "metadata": {"name": "quota", "namespace": _BOUNDED},
            "spec": {"hard": {PODS if resource == PODS else f"requests.{resource}": hard}},
        }

    if not quota[ResourceQuotaChoice.PRESENT]:
        return environment
    entries = dict(environment.entries)
    entries["manifests"] = [*entries.get("manifests", ()), written(quota[ResourceQuotaChoice.HARD])]
    if step := quota[ResourceQuotaChoice.EDITED_AT]:
        edit = {"at": step * STEP, "apply": [written(quota[ResourceQuotaChoice.EDITED_HARD])]}
        entries["changes"] = [*entries["changes"], edit]
    return replace(environment, entries=entries)


def _nodes(rows: list[Row]) -> tuple[list[Entry], list[Entry]]:
    nodes, changes = [], []
    for number, row in enumerate(rows):
        resources = _amounts(row[NodeChoice.AMOUNTS :]) | _given(pods=row[NodeChoice.POD_LIMIT])
        node = _given(name=f"node-{number}", resources=resources, labels=ZONES[row[NodeChoice.ZONE]])
        taint, begin, span = TAINTS[row[NodeChoice.TAINT]], row[NodeChoice.TAINTED_AT], row[NodeChoice.TAINTED_FOR]
        node |= {} if begin else taint
        lifted = {key: type(value)() for key, value in taint.items()}
        for step, is_set, state in ((begin, begin, taint), (begin + span, span, lifted)):
            changes += [{"at": step * STEP, "node": node["name"], "set": state}] if is_set else []
        if added_at := row[NodeChoice.ADDED_AT]:
            changes.append({"at": added_at * STEP, "add_node": node})
        else:
            nodes.append(node)
        if row[NodeChoice.REMOVED_AFTER]:
            changes.append({"at": (added_at + row[NodeChoice.REMOVED_AFTER]) * STEP, "remove_node": node["name"]})
    return nodes, changes


def _queue(queue: Row, names: Sequence[str]) -> Entry:
    quotas = {
        quota: _amounts([choice - 1 for choice in queue[first : first + AMOUNTS]], least=0)
        for quota, first in FIRST_QUOTA_CHOICES.items()
    }
    return _given(
        parent=queue[QueueChoice.PARENT] and names[queue[QueueChoice.PARENT] - 1],
        weight=queue[QueueChoice.WEIGHT] and queue[QueueChoice.WEIGHT] + 1,
        priority=queue[QueueChoice.PRIORITY],
        state=queue[QueueChoice.STOPPED] and "closed",
        **quotas,
    ) | ({"reclaimable": False} if queue[QueueChoice.UNRECLAIMABLE] else {})


def _edit(old: Entry, new: Entry) -> Entry:
    usual: Entry = {"weight": 1, "state": "open"}
    changed = {key: new.get(key, usual.get(key, {})) for key in old | new if old.get(key) != new.get(key)}
    return {"queue": new["name"], "set": changed}


_NAME = "a scenario of lab fuzz"


def loaded(scenarios: Sequence[Entry], policy: Policy) -> Trace:
    _, written = scenarios_in([parse_json(json.dumps(each), _NAME) for each in scenarios], Path(_NAME), {})
    return resolve(edited(written, ()), policy.traits.uses_quota_objects)


@dataclass(frozen=True)
class Run:
    events: pl.DataFrame
    violations: pl.DataFrame
    applicable: Sequence[str]

    @classmethod
    def of(cls, scenarios: Sequence[Entry], policy: Policy, invariants: Collection[str] = ()) -> "Run":
        options = Options(invariants=invariants, only_named=True)
        *events, replayed = replay(lambda: loaded(scenarios, policy), policy, simulator_of(policy), options)
        assert isinstance(replayed, Replayed)
        logged = pl.concat(each for each in events if isinstance(each, pl.DataFrame))
        is_judged = replayed.trace_tallies["guarantees_judged"].any()
        return cls(
            logged, replayed.violations, [each for each in replayed.applicable if is_judged or each != GUARANTEE_KEPT]
        )

    def running(self, at: float, jobs: Sequence[str]) -> dict[str, int]:
        pods = dict.fromkeys(jobs, 0)
        moves = self.events.filter(pl.col("time") <= at, pl.col("kind").is_in(("start", "stop")))
        for job, kind, count in moves.select("job", "kind", "pods").iter_rows():
            pods[job] += count if kind == "start" else -count
        return pods
