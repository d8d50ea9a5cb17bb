"""A scenario as Kueue's flavors, cohorts, queues and Configuration, with Jobs and JobSets."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from lab.formats.kubernetes.controllers import KUEUE_CONFIG_GROUP, KUEUE_DATA_KEY, NO_WAITING
from lab.formats.kubernetes.kueue import GROUP
from lab.formats.kubernetes.manifests import KUEUE_TIME_LIMIT
from lab.formats.kubernetes.writers import core, values
from lab.formats.kubernetes.writers.core import Job
from lab.formats.kubernetes.writers.plan import Plan, as_manifest, manifest
from lab.formats.kubernetes.writers.script import Controls
from lab.formats.kubernetes.writers.stand_in_nodes import Choices
from lab.formats.kubernetes.writers.timeline import Writer
from lab.formats.kubernetes.writers.values import Body, instead, object_name, quantity, real, seconds
from lab.formats.kueue.checks import check_manifest, checks_as_written
from lab.model import limits
from lab.model.kueue import table
from lab.model.kueue.objects import (
    CLUSTER_QUEUE,
    COHORT,
    LOCAL_QUEUE,
    AdmissionCheck,
    ClusterQueue,
    Cohort,
    Flavor,
    Group,
    History,
    LocalQueue,
    Objects,
    Quota,
    Rules,
)
from lab.model.kueue.plain import amounts_in
from lab.model.pod_affinity import OWN_JOB
from lab.model.policy import Policy
from lab.model.trace import DEFAULT_QUEUE, Row, Trace
from lab.model.units import PODS, SECOND
from lab.schedulers.kueue.keys import VERSION
from lab.schedulers.kueue.management import INTEGRATIONS, MANAGEMENT_KEYS
from lab.schedulers.kueue.pack import histories, prepare
from lab.schedulers.kueue.settings import Configuration

_API = f"{GROUP}/v1beta2"
_MANAGER = "-n kueue-system deployment/kueue-controller-manager"
_MOST_TASKS = 18
_PLENTY = 10**15
"""Stands for a quota that never binds, and is within what the lab reads."""
_GONE = {COHORT: Cohort(), CLUSTER_QUEUE: ClusterQueue(rules=Rules(stop_policy="Hold"))}
"""A plain queue changes its kind when it gains or loses children, and leaves one of these behind."""

_FUNCTIONS = r"""observe() {
  job_set='.metadata.labels.jobset\.sigs\.k8s\.io/jobset-name'
  rows ":$job_set,:.metadata.ownerReferences[0].name,:.metadata.deletionTimestamp" \
    pods -l batch.kubernetes.io/job-name --field-selector status.phase=Running
  awk '$3 == "<none>" { print ($1 == "<none>" ? $2 : $1), "running", 1 }' "$work/rows"
  reserved='.status.conditions[?(@.type=="QuotaReserved")].status'
  preempted='.status.schedulingStats.evictions[?(@.reason=="Preempted")].count'
  rows ":.metadata.ownerReferences[0].name,:$reserved,:$preempted" workloads.kueue.x-k8s.io
  awk '{ print $1, "admitted", ($2 == "True") }
    { for (i = split($3, counts, ","); i; i--) print $1, "evicted", counts[i] + 0 }' "$work/rows"
}
# set_active JOB true|false
set_active() {
  rows ':.metadata.ownerReferences[0].name,:.metadata.namespace,:.metadata.name' workloads.kueue.x-k8s.io
  for each in $(awk -v job="$1" '$1 == job { print $2 "/" $3 }' "$work/rows"); do
    kubectl patch -n "${each%/*}" workloads.kueue.x-k8s.io "${each#*/}" --type merge -p "{\"spec\": {\"active\": $2}}"
  done
}
"""
_KINDS = ("jobs.batch", *(f"{each}.{GROUP}" for each in ("workloads", "clusterqueues", "cohorts", "resourceflavors")))

State = dict[tuple[str, str], table.Object]


class KueueWriter(Writer):
    can_be_held = False  # its manager also serves the webhooks, and so has to stay up
    eviction = "release"
    native_keys = (*MANAGEMENT_KEYS, "resources", "fairSharing", "waitForPodsReady", "admissionFairSharing")

    def __init__(self, plan: Plan, trace: Trace, policy: Policy) -> None:
        prepared = prepare(trace, policy)
        self.trace = replace(trace, jobs=prepared.jobs, queues=prepared.queues)  # with what Kueue changes of them
        self._plan, self._given, self._history = plan, Configuration.of(policy), histories(prepared, policy)[0][0]
        flavors = (flavor for objects in self._history for flavor in objects.flavors.values())
        self.selected_labels = frozenset(key for flavor in flavors for key, _ in flavor.labels)
        self._locals: dict[tuple[str, str], str] = {}
        needs = f"It needs Kueue {VERSION}, KWOK with its Stage CRD, and JobSet if a job has several tasks."
        self.controls = Controls(",".join(_KINDS), _FUNCTIONS, [needs])

    def set_up(self, jobs: Sequence[Job], policy: Body) -> None:
        plan, states = self._plan, list(_states(self._history))
        own = _configuration(self._given, any(len(job.tasks) > 1 for job in jobs))
        # The cluster gets only the integrations that it needs, and the lab reads back a policy that has them all.
        policy = policy if self._given.management.frameworks else policy | {INTEGRATIONS: {}}
        config = core.config_map("kueue-manager-config", "kueue-system", KUEUE_DATA_KEY, own, policy)
        plan.apply(None, config)
        plan.run(None, f"kubectl rollout restart {_MANAGER}")
        plan.run(None, f"kubectl rollout status {_MANAGER} --timeout 5m")
        named = {name for state in states for kind, name in state if kind == LOCAL_QUEUE}
        # A new LocalQueue of that name would take in the jobs that have no label.
        named |= {f"{core.namespace_of(job)}/{DEFAULT_QUEUE}" for job in jobs if not _has_label(job)}
        added: State = {}
        direct = (job for job in jobs if _has_label(job) and not job.row.get("local_queue"))
        for namespace, queue in dict.fromkeys((core.namespace_of(job), job.queue) for job in direct):
            name = f"{namespace}/{real(object_name(queue))}"
            name = f"{namespace}/{values.slug(name)}" if name in named else name
            self._locals[namespace, queue], added[LOCAL_QUEUE, name] = name, LocalQueue(queue)
        bodies = [self._object(*key, value) for key, value in (states[0] | added).items()]
        bodies += [
            manifest(_API, "WorkloadPriorityClass", core.priority_name(priority), value=priority)
            for priority in sorted({job.row["priority"] for job in jobs} - {0})
        ]
        plan.apply(None, *bodies)
        plan.objects += [config, *bodies]

    def edits(self) -> Iterator[tuple[int, list[Body]]]:
        states = itertools.pairwise(_states(self._history))
        for objects, (before, after) in zip(self._history[1:], states, strict=True):
            changed = [key for key, value in after.items() if before.get(key) != value]
            # An edit that changes nothing still wakes the jobs that wait.
            yield objects.at, [self._object(*key, after[key]) for key in changed or list(after)[-1:]]

    def flavors(self, job: Job, task: Row) -> Iterator[Choices]:
        asked = {resource for resource, amount in amounts_in(task, "resource").items() if amount}
        asked |= {PODS, *self._given.resources.outputs}
        for objects in self._history:
            queue = objects.cluster_queues.get(job.queue, ClusterQueue())
            groups = (group for group in queue.groups if any(asked & quotas.keys() for quotas in group.values()))
            yield [[objects.flavors[name] for name in group if name in objects.flavors] for group in groups]

    def job(self, job: Job) -> Body:
        row, tasks = job.row, job.tasks
        namespace, is_suspended = core.namespace_of(job), not row.get("is_unmanaged")
        local = (row.get("local_queue") or self._locals[namespace, job.queue]) if _has_label(job) else f"{namespace}/"
        namespace, _, queue = local.partition("/")
        names = (values.job_name(job.name), values.namespace_name(namespace))
        shrinks = row["min_replicas"] < row["job_replicas"]
        if row.get("missing_pods"):
            self._plan.differs("a pod group that lacks pods is a Job, which Kueue admits", job.name)
        more: list[Body]
        if len(tasks) == 1:
            body = manifest("batch/v1", "Job", *names, spec={"suspend": is_suspended} | self._pods(job, row))
            least = {f"{GROUP}/job-min-parallelism": str(row["min_replicas"])} if shrinks else {}
            body["metadata"]["annotations"] |= least
            more = [{} if row["task"] is None else {"name": str(row["task"])}]
        else:
            parts = [
                {"name": core.task_name(each), "replicas": 1, "template": {"spec": self._pods(job, each)}}
                for each in tasks
            ]
            # With a Service of their own, kube-scheduler spreads the pods.
            network = {"enableDNSHostnames": row.get("spread_with") == OWN_JOB}
            spec = {"suspend": is_suspended, "network": network, "replicatedJobs": parts}
            body = manifest("jobset.x-k8s.io/v1alpha2", "JobSet", *names, spec=spec)
            more = [{"min_replicas": each["task_min_replicas"]} if shrinks else {} for each in tasks]
            if shrinks:
                self._plan.differs("a job of several tasks is a JobSet, which Kueue admits only whole", job.name)
            if len(tasks) > _MOST_TASKS:
                self._plan.differs(f"Kueue refuses a job of more than {_MOST_TASKS} tasks", job.name)
        body["metadata"]["labels"] |= {
            f"{GROUP}/queue-name": object_name(queue) if queue else None,
            f"{GROUP}/priority-class": core.priority_name(row["priority"]),
        }
        if (limit := row.get("max_execution_time")) is not None:
            body["metadata"]["labels"][KUEUE_TIME_LIMIT] = str(max(math.ceil(limit / SECOND), 1))
        if not queue and row.get("is_labelled") is not False:
            self._plan.differs("a job that Kueue leaves alone is written without its queue", job.name)
        core.annotate_job(self._plan, body, job, more)
        return body

    def _pods(self, job: Job, task: Row) -> Body:
        pods = task["replicas"]
        template = core.pod(self._plan, job, task)
        template["spec"]["schedulerName"] = task.get("scheduler_name")
        return {"parallelism": pods, "completions": pods, "template": template}

    def _object(self, kind: str, name: str, value: table.Object) -> Body:
        if isinstance(value, AdmissionCheck):
            self._plan.differs("an admission check needs its controller", name)
            return as_manifest(check_manifest(name, value))
        if isinstance(value, LocalQueue):
            namespace, _, name = name.partition("/")
            spec = {"clusterQueue": object_name(value.cluster_queue), "stopPolicy": value.stop_policy}
            spec |= {} if value.weight == 1 else {"fairSharing": _sharing(value.weight)}
            return manifest(_API, kind, object_name(name), values.namespace_name(namespace), spec=spec)
        assert isinstance(value, Flavor | Cohort)
        return manifest(
            _API, kind, object_name(name), spec=_flavor(value) if isinstance(value, Flavor) else _spec(value)
        )


def _states(history: History) -> Iterator[State]:
    state: State = {}
    for objects in history:
        state = {key: _GONE.get(key[0], value) for key, value in state.items()} | _by_key(objects)
        yield state


def _by_key(objects: Objects) -> State:
    return {
        (kind, name): each
        for kind, field in table.FIELDS.items()
        for name, each in getattr(objects, field).items()
        if kind in table.KUEUE_KINDS
    }


def _flavor(flavor: Flavor) -> Body:
    labels = dict(flavor.labels)
    return core.without_blanks(
        {
            "nodeLabels": instead(values.valid_labels(labels), labels),
            "nodeTaints": [each.as_written() for each in flavor.taints],
            "tolerations": [each.as_written() for each in flavor.tolerations],
        }
    )


def _sharing(weight: float) -> Body:
    return {"weight": f"{Decimal(repr(weight)).normalize():f}"}


def _spec(member: Cohort) -> Body:
    parent = member.parent and object_name(member.parent)
    shared = {
        "fairSharing": _sharing(member.weight),
        "resourceGroups": list(map(_group, member.groups)) or None,
    }
    if isinstance(member, ClusterQueue):
        return {
            "namespaceSelector": member.namespace_selector and member.namespace_selector.as_written(),
            "cohortName": parent,
            **shared,
            **member.rules.as_written(),
        } | checks_as_written(member)
    return {"parentName": parent, **shared}


def _group(group: Group) -> Body:
    covered = list(next(iter(group.values())))
    flavors = [
        {"name": object_name(flavor), "resources": [_quota(each, quotas[each]) for each in covered]}
        for flavor, quotas in group.items()
    ]
    return {"coveredResources": list(map(_resource, covered)), "flavors": flavors}


def _resource(resource: str) -> Any:
    return instead(values.valid_resource(resource), resource)


def _quota(resource: str, quota: Quota) -> Body:
    if quota.nominal > limits.AMOUNT:  # what it keeps from lending stays the same
        lent = None if quota.lending_limit is None else max(quota.lending_limit - quota.nominal + _PLENTY, 0)
        quota = replace(quota, nominal=_PLENTY, lending_limit=lent)
    written = {
        "nominalQuota": quota.nominal,
        "borrowingLimit": quota.borrowing_limit,
        "lendingLimit": quota.lending_limit,
    }
    return {"name": _resource(resource)} | {
        key: quantity(amount if amount <= limits.AMOUNT else _PLENTY, resource)
        for key, amount in written.items()
        if amount is not None
    }


def _configuration(given: Configuration, has_job_sets: bool) -> Body:
    written = given.as_written()
    body: Body = {
        "apiVersion": f"{KUEUE_CONFIG_GROUP}/v1beta2",
        "kind": "Configuration",
        "integrations": {"frameworks": ["batch/job", *["jobset.x-k8s.io/jobset"] * has_job_sets]},
        "fairSharing": written["fairSharing"],
        "admissionFairSharing": written["admissionFairSharing"],
        "resources": written["resources"],
        "featureGates": written["featureGates"],
    }
    if given.pods_ready_timeout is None:
        body["featureGates"] = (written["featureGates"] or {}) | {NO_WAITING: True}
    else:
        body["waitForPodsReady"] = {
            "timeout": f"{seconds(given.pods_ready_timeout)}s",
            "recoveryTimeout": f"{seconds(given.recovery_timeout or 0)}s",
            "requeuingStrategy": written["waitForPodsReady"]["requeuingStrategy"],
        }
    return core.without_blanks(body) | replace(given.management, frameworks=()).as_written()


def _has_label(job: Job) -> bool:
    return not job.row.get("ignored")
