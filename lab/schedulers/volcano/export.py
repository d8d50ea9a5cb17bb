"""A scenario as Volcano's Queues, PriorityClasses, Jobs and ConfigMap."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from lab.formats.kubernetes.annotations import FAKE
from lab.formats.kubernetes.volcano import JOBS, SCHEDULING
from lab.formats.kubernetes.writers import core, values
from lab.formats.kubernetes.writers.core import Job
from lab.formats.kubernetes.writers.plan import Plan, annotate, manifest, name_of
from lab.formats.kubernetes.writers.script import Controls
from lab.formats.kubernetes.writers.timeline import Writer
from lab.formats.kubernetes.writers.values import Body, instead, quantities, real
from lab.formats.raw_trace import ROOT_QUEUE
from lab.model.kueue.plain import amounts_in
from lab.model.policy import Policy
from lab.model.trace import DEFAULT_QUEUE, QUOTAS, Row, Trace
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.versions import switches_of

_MOST_WEIGHT, _MOST_PRIORITY = 65_535, 10**9

_ONLY_FAKE_NODES = f"--node-selector={FAKE}:fake"
_FUNCTIONS = r"""scheduler="-n volcano-system deployment/volcano-scheduler"
hold() {
  kubectl scale $scheduler --replicas 0
  for _ in $(seq 120); do
    rows :.metadata.name pods -l app=volcano-scheduler
    [ -s "$work/rows" ] || return 0
    sleep 1
  done
  stop "Volcano's scheduler does not stop"
}
release() { kubectl scale $scheduler --replicas 1; kubectl rollout status $scheduler --timeout 5m; }
add_flag() {
  kubectl get $scheduler -o 'jsonpath={.spec.template.spec.containers[0].args}' > "$work/rows"
  grep -qF -e "$1" "$work/rows" || kubectl patch $scheduler --type json \
    -p '[{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "'"$1"'"}]'
}
observe() {
  rows ':.metadata.labels.volcano\.sh/job-name,:.metadata.deletionTimestamp' \
    pods -l volcano.sh/job-name --field-selector status.phase=Running
  awk '$2 == "<none>" { print $1, "running", 1 }' "$work/rows"
  rows ':.metadata.ownerReferences[0].name,:.status.phase' podgroups.scheduling.volcano.sh
  awk '{ print $1, "admitted", ($2 != "Pending" && $2 != "<none>") }' "$work/rows"
  # Pods are called JOB-TASK-INDEX. A job counts as evicted as often as the pod that was evicted most.
  rows ':.metadata.name,:.spec.tasks[*].name' jobs.batch.volcano.sh
  mv "$work/rows" "$work/tasks"
  rows :.involvedObject.name,:.count events --field-selector reason=Evict,involvedObject.kind=EVICTED
  awk 'FILENAME ~ /tasks$/ { for (i = split($2, tasks, ","); i; i--) of_task[$1 "-" tasks[i]] = $1; next }
    { stem = $1; sub(/-[0-9]+$/, "", stem); job = stem in of_task ? of_task[stem] : $1 }
    (times[$1] += $2 == "<none>" ? 1 : $2) > most[job] { most[job] = times[$1] }
    END { for (job in most) print job, "evicted", most[job] }' "$work/tasks" "$work/rows"
}
"""

Quotas = dict[str, dict[str, int]]


class VolcanoWriter(Writer):
    can_be_held = True
    eviction = "stop"
    native_keys = ("actions", "tiers", "configurations")

    def __init__(self, plan: Plan, trace: Trace, policy: Policy) -> None:
        conf, queues = Conf.of(policy), trace.queues.to_dicts()
        self._plan, self._conf, self.trace = plan, conf, trace
        self._webhook = switches_of(conf.version, {})["queue_webhook"]  # a cluster has no switches
        self._queues = {row["number"]: row for row in queues}
        self._has_root = any(row["name"] == ROOT_QUEUE for row in queues)
        self._of_children: dict[tuple[int | None, str], Counter[str]] = defaultdict(Counter)
        for row in queues:
            self._count(row, 1)
        # Before 1.0 there is no flag to choose nodes, and only the PodGroup has an event for an eviction.
        self._is_early = not conf.version.startswith("1.")
        functions = _FUNCTIONS.replace("EVICTED", "PodGroup" if self._is_early else "Pod")
        needs = f"It needs Volcano {conf.version}, and KWOK with its Stage CRD."
        self.controls = Controls(f"jobs.{JOBS},podgroups.{SCHEDULING},queues.{SCHEDULING}", functions, [needs])

    def set_up(self, jobs: Sequence[Job], policy: Body) -> None:
        plan, conf = self._plan, self._conf
        own = {key: value for key, value in conf.as_written().items() if key not in ("version", "switches") and value}
        names = ("volcano-scheduler-configmap", "volcano-system", "volcano-scheduler.conf")
        config = core.config_map(*names, own, policy | {"version": conf.version})
        ranks = {(job.row["priority"], job.row["preempts"]) for job in jobs} - {(0, True)}
        classes = [self._priority_class(*each) for each in sorted(ranks)]
        plan.apply(None, config, *classes)
        if self._is_early:
            plan.differs("this version counts the real nodes too", conf.version)
        else:
            plan.run(None, f"add_flag {_ONLY_FAKE_NODES}  # or it counts the real nodes in the queues' shares")
        bodies = {row["number"]: self._queue(row) for row in _declared(self._queues.values())}
        plan.objects += [config, *classes, *bodies.values()]
        for number in sorted(bodies, key=lambda number: len(self._ancestors(self._queues[number]))):
            self._apply(None, bodies[number], was_closed=False)
            self._check(self._queues[number])
        if conf.version.startswith("kube-batch"):
            plan.differs("Volcano has to stand in for this version, and may decide otherwise", conf.version)

    def change_queue(self, row: Row) -> None:
        before, self._queues[row["number"]] = self._queues[row["number"]], row
        self._count(before, -1)
        self._count(row, 1)
        self._plan.objects.append(body := self._queue(row))
        self._apply(row["at"], body, before["closed"])
        self._check(row)

    def job(self, job: Job) -> Body:
        estimate, namespace = core.own_estimate(job), values.namespace_name(core.namespace_of(job))
        spec = {
            "schedulerName": "volcano",
            "queue": values.object_name(job.queue),
            "priorityClassName": _class_name(job.row["priority"], job.row["preempts"]),
            "maxRetry": self._max_retry(job),
            "minAvailable": job.row["min_replicas"],
            "runningEstimate": estimate and f"{estimate}s",
            "tasks": [self._task(job, task) for task in job.tasks],
        }
        body = manifest(f"{JOBS}/v1alpha1", "Job", values.job_name(job.name), namespace, spec=spec)
        core.annotate_job(self._plan, body, job, native=("estimate", "preemptible", "preempts"))
        return body

    def _task(self, job: Job, task: Row) -> Body:
        # Some versions evict no pod that does not say so.
        metadata = {"annotations": {"volcano.sh/preemptable": str(job.row["preemptible"]).lower()}}
        template = core.pod(self._plan, job, task)
        return {
            "name": core.task_name(task),
            "replicas": task["replicas"],
            "minAvailable": task["task_min_replicas"] if task["task_min_replicas"] < task["replicas"] else None,
            "dependsOn": _dependencies(task),
            "partitionPolicy": _partitions(task),
            "policies": _policies(task),
            "template": {"metadata": template.get("metadata", {}) | metadata, "spec": template["spec"]},
        }

    def _max_retry(self, job: Job) -> int | None:
        limits = _retry_limits(job)
        if len(limits) > 1:
            self._plan.cannot_carry("the tasks of a job share the highest `max_retry`", job.name)
        return max(limits, default=None)

    def _priority_class(self, priority: int, preempts: bool) -> Body:
        value = self._within(priority, -(2**31), _MOST_PRIORITY, "a priority", str(priority))
        name, policy = _class_name(priority, preempts), None if preempts else "Never"
        return manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value, preemptionPolicy=policy)

    def _within(self, number: int, least: int, most: int, what: str, name: str) -> Any:
        if not least <= number <= most:
            self._plan.differs(f"{what} is held between {least:,} and {most:,}", name)
        return instead(min(max(number, least), most), number)

    def _queue(self, row: Row) -> Body:
        name, meant, given = str(row["name"]), _quotas(row), self._given(row)
        quotas = {
            quota: instead(self._plan.accepted(given[quota], name) or None, quantities(meant[quota]) or None)
            for quota in QUOTAS
        }
        weight = self._within(row["weight"], 1, _MOST_WEIGHT, "a queue's weight", name)
        spec = {
            "parent": None if row["parent"] is None else values.object_name(self._queues[row["parent"]]["name"]),
            "weight": real(weight),
            "priority": self._within(row["priority"], 0, 2**31 - 1, "a queue's priority", name) or None,
            "reclaimable": row["reclaimable"],
            "affinity": json.loads(row["affinity"] or "null"),
            **quotas,
            "guarantee": quotas["guarantee"] and {"resource": quotas["guarantee"]},
        }
        status = {"state": "Closed"} if row["closed"] else None
        body = manifest(f"{SCHEDULING}/v1beta1", "Queue", values.object_name(name), spec=spec, status=status)
        annotate(body, weight=None if weight == row["weight"] else row["weight"])
        return body

    def _given(self, row: Row) -> Quotas:
        """The webhook wants `deserved` between the others, which is where the plugin that reads it holds it anyway."""
        quotas = _quotas(row)
        if self._webhook == "tree":
            most, least, deserved = (quotas[quota] for quota in QUOTAS)
            within = {resource: min(amount, most.get(resource, amount)) for resource, amount in deserved.items()}
            quotas["deserved"] = within | {each: max(amount, within.get(each, 0)) for each, amount in least.items()}
        return quotas

    def _apply(self, at: int | None, body: Body, was_closed: bool) -> None:
        self._plan.apply(at, body)
        if bool(body["status"]) != was_closed:  # `kubectl apply` leaves a status alone
            patch = f"""'{{"status": {{"state": "{"Open" if was_closed else "Closed"}"}}}}'"""
            command = f"kubectl patch queues.{SCHEDULING} {name_of(body)} --subresource=status --type=merge -p {patch}"
            self._plan.run(at, command)

    def _ancestors(self, row: Row) -> list[Row]:
        found = []
        while row["parent"] is not None:
            found.append(row := self._queues[row["parent"]])
        return found

    def _check(self, row: Row) -> None:
        """Names what a cluster would refuse, or would take otherwise."""
        name = row["name"]
        if self._has_root and name != ROOT_QUEUE and row["parent"] is None:
            self._plan.cannot_carry(f"a queue with no parent goes under the queue {ROOT_QUEUE}", name)
        if self._webhook == "stated" and not _rise(_quotas(row)):
            self._plan.differs("Volcano's webhook wants guarantee, deserved and capability to rise in that order", name)
        if self._webhook != "tree" or name == ROOT_QUEUE:
            return
        own, above = self._given(row), [each for each in self._ancestors(row) if each["name"] != ROOT_QUEUE]
        if _exceeds(own["guarantee"], own["capability"]):
            self._plan.differs("Volcano's webhook refuses a guarantee above the capability", name)
        if any(_exceeds(own["capability"], _quotas(each)["capability"]) for each in above):
            self._plan.differs("Volcano's webhook refuses a capability above an ancestor's", name)
        for parent in (row, *above[:1]):
            for quota in ("guarantee", "deserved"):
                if self._of_children[parent["number"], quota] - Counter(self._given(parent)[quota]):
                    self._plan.differs(
                        f"Volcano's webhook refuses more `{quota}` below a queue than in it", parent["name"]
                    )

    def _count(self, row: Row, sign: int) -> None:
        for quota, amounts in self._given(row).items():
            self._of_children[row["parent"], quota].update({each: sign * amount for each, amount in amounts.items()})


def _class_name(priority: int, preempts: bool) -> str | None:
    return core.priority_name(priority) if preempts else f"{core.priority_name(priority) or 'lab'}-never"


def _dependencies(task: Row) -> Body | None:
    rule = json.loads(task.get("depends_on") or "{}")
    return rule | {"name": list(map(values.task_name, rule["name"]))} if rule.get("name") else None


def _partitions(task: Row) -> Body | None:
    size = task.get("partition_size")
    return {"totalPartitions": task["replicas"] // size, "partitionSize": size} if size else None


def _retry_limits(job: Job) -> set[int]:
    """A limit of 1 needs no `maxRetry`, since an action can end the job at once."""
    return {task.get("max_retry") or 1 for task in job.tasks} - {1}


def _policies(task: Row) -> list[Body] | None:
    if not (limit := task.get("max_retry")):
        return None
    return [{"event": "PodEvicted", "action": "RestartJob" if limit > 1 else "AbortJob"}]


def _declared(queues: Iterable[Row]) -> Iterable[Row]:
    """Queues that only jobs name come last, and the reader brings them back in that order."""
    has_undeclared = False
    for row in queues:
        has_undeclared |= row["missing"]
        if not row["missing"] and not (has_undeclared and row["name"] == DEFAULT_QUEUE):
            yield row


def _quotas(row: Row) -> Quotas:
    return {
        quota: {resource: amount for resource, amount in amounts_in(row, quota).items() if amount is not None}
        for quota in QUOTAS
    }


def _rise(quotas: Quotas) -> bool:
    """Whether each quota that is stated covers those below it. A resource that it leaves out counts as 0."""
    pairs = combinations((quotas[quota] for quota in ("guarantee", "deserved", "capability")), 2)
    return not any(upper and Counter(lower) - Counter(upper) for lower, upper in pairs)


def _exceeds(amounts: Mapping[str, int], most: Mapping[str, int]) -> bool:
    return any(amount > most.get(resource, amount) for resource, amount in amounts.items())
