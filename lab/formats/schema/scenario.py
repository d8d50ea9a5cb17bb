"""The schema of a scenario."""

from lab.formats.entries import ChangeEntry, JobEntry, NodeEntry, QueueEntry, QueueFields, TaskEntry
from lab.formats.expectations import ExpectEntry
from lab.formats.scenarios import ScenarioEntry
from lab.formats.schema.shapes import (
    AMOUNTS,
    BOOLEAN,
    KUBERNETES,
    Schema,
    Words,
    by_name,
    entry,
    list_of,
    one_of,
    whole,
)
from lab.model import limits
from lab.model.invariants import INVARIANTS

_POLICY: Schema = {"anyOf": [{"$ref": "#/definitions/policy_name"}, {"$ref": "#/definitions/policy"}]}
_NODE: Words = {
    "name": "The node's name.",
    "count": ("Makes so many nodes: NAME-0, NAME-1 and so on.", whole(0, limits.NODES)),
    "resources": "What the node offers, like {cpu: 16, memory: 32Gi, gpu: 4}.",
    "gpu_model": "The model of its GPUs, for a job's `gpu_models`.",
    "labels": "For a job's `node_selector`.",
}
_QUEUE: Words = {
    "name": "The queue's name.",
    "weight": ("Its part of what is shared out. Default: 1.", whole(0, limits.WEIGHT)),
    "capability": "Its ceiling, like {gpu: 8}.",
    "guarantee": "What is held back for it from every other queue.",
    "deserved": "Its share. Above it, the queue borrows.",
    "reclaimable": "Whether what it borrows may be taken back. Default: true.",
    "priority": "A queue of higher priority goes first, where the policy heeds that. Default: 0.",
    "parent": "The queue above it.",
    "state": ("A closed queue rejects new jobs, here and below. Default: open.", one_of(["open", "closed"])),
}
_PODS: Words = {
    "replicas": "How many pods. Default: 1.",
    "requests": "What each pod asks for, like {cpu: 1, gpu: 1}. A GPU below 1 shares a device.",
    "gpu_models": "The models that will do, like [A100, H100]. Default: any.",
    "node_selector": "The labels that a node must have.",
}
_TASK: Words = {
    **_PODS,
    "name": "The task's name.",
    "min_replicas": ("The pods of this task that the gang needs. Default: all.", whole(0, limits.REPLICAS)),
}
_JOB: Words = {
    **_PODS,
    "name": "The job's name.",
    "count": ("Makes so many jobs: NAME-0, NAME-1 and so on.", whole(0, limits.COUNTED_JOBS)),
    "queue": "Its queue. Default: `default`.",
    "user": "Who submitted it.",
    "submit": "When it arrives: seconds, or a duration like 90s or 1h30m. Default: 0.",
    "duration": "How long it runs with all its replicas. Left out, it runs until it is cancelled.",
    "estimate": "The duration that the scheduler is told. Default: the true one.",
    "priority": "A job of higher priority goes first, where the policy heeds that. Default: 0.",
    "preemptible": "Whether it may be evicted for another job. Default: true.",
    "min_replicas": "The gang: the fewest pods on which it runs. Default: all.",
    "placed": "For a snapshot: the pods that already run at `submit`, by node.",
    "tasks": (
        "Its kinds of pod, in place of `replicas` and `requests`.",
        list_of(entry(TaskEntry, _TASK)) | {"minItems": 1},
    ),
}
_CHANGE: Words = {
    "at": "When it happens: seconds, or a duration like 2h.",
    "queue": "The queue that `set` changes.",
    "set": ("Each field of the queue that is named here is replaced whole.", entry(QueueFields, _QUEUE)),
    "cancel": "The job to cancel.",
    "remove_node": "The node that is lost, with its pods.",
    "add_node": ("A node that joins.", entry(NodeEntry, _NODE, ["name"])),
    "apply": ("Kubernetes objects to apply.", list_of(KUBERNETES)),
}
_COUNTS = by_name(whole(0, limits.AMOUNT))
_EXPECT: Words = {
    "at": "The instant to look at, after everything that happens in it.",
    "policy": ("The policy under which this holds. Default: the scenario's own.", _POLICY),
    "running": ("Running pods, by job.", _COUNTS),
    "queue_running": ("Running pods by queue, with those of the queues below.", _COUNTS),
    "evictions": ("By job, the pods lost so far to preemption or with a node.", _COUNTS),
    "admitted": ("By job, whether it is past admission.", by_name(BOOLEAN)),
    "planned": ("By job, the trainers that EDL asks for.", by_name(whole(-(2**62), 2**62))),
    "deserved": ("By queue, the share that the policy works out, within 0.1 %.", by_name(AMOUNTS)),
    "flavor": ("By job, the flavor that Kueue gives each resource.", by_name({"type": "object"})),
    "violates": ("Invariants that the run breaks.", list_of(one_of(INVARIANTS))),
    "holds": ("Invariants that the run keeps.", list_of(one_of(INVARIANTS))),
}
_SCENARIO: Words = {
    "name": "The scenario's name. Default: the file's.",
    "about": "What it shows.",
    "source": "Where it comes from.",
    "policy": ("A bundled name, a path from this file, or a policy written in place.", _POLICY),
    "nodes": ("The cluster.", list_of(entry(NodeEntry, _NODE, ["name"]))),
    "queues": ("The queues, with their quotas.", list_of(entry(QueueEntry, _QUEUE, ["name"]))),
    "jobs": ("The jobs.", list_of(entry(JobEntry, _JOB, ["name"]))),
    "changes": ("What happens to queues, jobs and nodes on the way.", list_of(entry(ChangeEntry, _CHANGE, ["at"]))),
    "manifests": ("Kubernetes objects that are there from the start.", list_of(KUBERNETES)),
    "expect": ("What `lab check` holds the run to.", list_of(entry(ExpectEntry, _EXPECT))),
}


def scenario_schema() -> Schema:
    return entry(ScenarioEntry, _SCENARIO)
