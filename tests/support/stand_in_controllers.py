"""Stand-ins for KWOK, Kueue and Volcano on a real control plane. They share no code with the lab.

Both schedulers admit by priority and age within one quota of GPUs, and leave the placing to kube-scheduler.
"""

import contextlib
import copy
from collections import Counter
from datetime import UTC, datetime

from tests.support.control_plane import definition

KUEUE, VOLCANO, KWOK = "kueue.x-k8s.io/v1beta2", "scheduling.volcano.sh/v1beta1", "kwok.x-k8s.io/v1alpha1"
DEFINITIONS = [
    *(definition(KUEUE, kind, "Cluster") for kind in ("ResourceFlavor", "ClusterQueue", "Cohort", "AdmissionCheck")),
    definition(KUEUE, "WorkloadPriorityClass", "Cluster"),
    *(definition(KUEUE, kind, "Namespaced") for kind in ("LocalQueue", "Workload")),
    definition("jobset.x-k8s.io/v1alpha2", "JobSet", "Namespaced"),
    definition(VOLCANO, "Queue", "Cluster", subresources={"status": {}}),
    definition(VOLCANO, "PodGroup", "Namespaced"),
    definition("batch.volcano.sh/v1alpha1", "Job", "Namespaced"),
    definition(KWOK, "Stage", "Cluster"),
]
CONTROLLERS = ("job", "garbagecollector", "deployment", "replicaset", "resourcequota")
CONTROLLERS += ("nodelifecycle", "taint-eviction-controller")
CONTROL_NODE = "control"
_VOLCANO_SCHEDULER = "/apis/apps/v1/namespaces/volcano-system/deployments/volcano-scheduler"
_NOW = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}


def path_in(version, plural, metadata):
    within = f"/namespaces/{metadata['namespace']}" if "namespace" in metadata else ""
    return f"/{'apis' if '/' in version else 'api'}/{version}{within}/{plural}"


def install(plane):
    """What a new cluster has, once the schedulers and KWOK are installed."""
    for each in DEFINITIONS:
        plane.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", each)
    plane.call("POST", "/api/v1/nodes", {"metadata": {"name": CONTROL_NODE}})
    for namespace, name in (("volcano-system", "volcano-scheduler"), ("kueue-system", "kueue-controller-manager")):
        labels = {"app": name}
        pod = {"nodeName": CONTROL_NODE, "containers": [{"name": "main", "image": "none", "args": ["-v=3"]}]}
        spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        plane.call("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        plane.call(
            "POST", f"/apis/apps/v1/namespaces/{namespace}/deployments", {"metadata": {"name": name}, "spec": spec}
        )


def clear(plane):
    """Leaves the cluster as `install` did, but for namespaces and configurations."""
    own = [(each["spec"]["group"], each["spec"]["versions"][0]["name"], each["spec"]["names"]) for each in DEFINITIONS]
    kinds = [("batch/v1", "jobs"), *((f"{group}/{version}", names["plural"]) for group, version, names in own)]
    kinds += [("v1", each) for each in ("pods", "nodes", "events", "limitranges", "resourcequotas")]

    def is_clear():
        left = [
            (version, plural, each["metadata"])
            for version, plural in [*kinds, ("scheduling.k8s.io/v1", "priorityclasses")]
            for each in plane.call("GET", path_in(version, plural, {}))["items"]
            if not each["metadata"].get("namespace", "").endswith("-system")
            and not each["metadata"]["name"].startswith((CONTROL_NODE, "system-"))
        ]
        for version, plural, metadata in left:
            with contextlib.suppress(AssertionError):  # the garbage collector was faster
                plane.call("DELETE", f"{path_in(version, plural, metadata)}/{metadata['name']}", _NOW)
        return not left

    plane.wait_for(is_clear)
    plane.call("PATCH", _VOLCANO_SCHEDULER, {"spec": {"replicas": 1}})


class StandIn:
    """`loops` is how often the job of the highest priority evicts the others in vain. It is then never admitted."""

    def __init__(self, plane, gpus, loops=0, runs_pods=True):
        self.plane, self.gpus, self.loops, self.runs_pods = plane, gpus, loops, runs_pods
        self.admitted, self.evictions, self.created, self.lingered = set(), Counter(), {}, {}

    def step(self):
        for act in (self._be_kwok, self._schedule):
            with contextlib.suppress(AssertionError):  # an object has gone or changed meanwhile
                act()

    def items(self, version, plural):
        return self.plane.call("GET", path_in(version, plural, {}))["items"]

    def change(self, method, version, plural, item, body=None, part=""):
        metadata = item["metadata"]
        return self.plane.call(method, f"{path_in(version, plural, metadata)}/{metadata['name']}{part}", body)

    def create(self, version, kind, owner, name, **body):
        owners = [{"apiVersion": self.jobs, "kind": "Job", **{key: owner["metadata"][key] for key in ("name", "uid")}}]
        metadata = {"name": name, "namespace": owner["metadata"]["namespace"], "ownerReferences": owners}
        body |= {"apiVersion": version, "kind": kind, "metadata": body.get("metadata", {}) | metadata}
        self.plane.call("POST", path_in(version, f"{kind.lower()}s", metadata), body)

    def _be_kwok(self):
        stages = (each["spec"] for each in self.items(KWOK, "stages"))
        waits = {"durationFrom": {"expressionFrom": ".metadata.deletionTimestamp"}} in [s.get("delay") for s in stages]
        for pod in self.items("v1", "pods"):
            is_own = pod["spec"].get("nodeName") == CONTROL_NODE
            if end := pod["metadata"].get("deletionTimestamp"):
                if is_own or not waits or datetime.fromisoformat(end) <= datetime.now(UTC):
                    self.change("DELETE", "v1", "pods", pod, _NOW)
                else:
                    self.lingered[pod["metadata"]["name"]] = pod["metadata"]["deletionGracePeriodSeconds"]
            elif pod["status"]["phase"] == "Pending" and pod["spec"].get("nodeName") and (is_own or self.runs_pods):
                status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
                self.change("PATCH", "v1", "pods", pod, {"status": status}, "/status")

    def _schedule(self):
        jobs = {each["metadata"]["name"]: each for each in self.items(self.jobs, "jobs")}
        for name in sorted(jobs.keys() - self.created.keys()):
            self.adopt(jobs[name])
            self.created[name] = jobs[name]["metadata"]["creationTimestamp"], len(self.created)  # it has whole seconds
        if not self.is_up():
            return
        order = sorted(self.active(jobs), key=lambda name: (-self.priority(jobs[name]), self.created[name]))
        left, chosen = self.gpus, set()
        if self.loops and len(order) > 1:
            order = order[1:] * (not self.admitted or self.evictions.total() >= self.loops)
        for name in order:
            if self.asked(jobs[name]) <= left:
                left, chosen = left - self.asked(jobs[name]), chosen | {name}
        for name, job in jobs.items():
            is_evicted = name in self.admitted - chosen and name in self.active(jobs)
            self.evictions[name] += is_evicted
            self.admitted = self.admitted - {name} | chosen & {name}
            self.decide(job, name in chosen, is_evicted)

    def is_up(self):
        return True

    def active(self, jobs):
        return jobs.keys()


def _gpus(pods, template):
    return pods * int(template["spec"]["containers"][0]["resources"].get("requests", {}).get("nvidia.com/gpu", 0))


def _priority(name):
    return int(name.removeprefix("lab-plus-")) if name else 0


class Kueue(StandIn):
    jobs = "batch/v1"

    def adopt(self, job):
        self.create(KUEUE, "Workload", job, job["metadata"]["name"], spec={"active": True})

    def active(self, jobs):
        return jobs.keys() & {
            each["metadata"]["name"] for each in self.items(KUEUE, "workloads") if each["spec"]["active"]
        }

    def priority(self, job):
        return _priority(job["metadata"]["labels"].get("kueue.x-k8s.io/priority-class"))

    def asked(self, job):
        return _gpus(job["spec"]["parallelism"] - job["status"].get("succeeded", 0), job["spec"]["template"])

    def decide(self, job, is_admitted, is_evicted):
        count = self.evictions[job["metadata"]["name"]]
        status = {"conditions": [{"type": "QuotaReserved", "status": str(is_admitted)}]}
        status |= {"schedulingStats": {"evictions": [{"reason": "Preempted", "count": count}]}} if count else {}
        self.change("PATCH", KUEUE, "workloads", job, {"status": status})
        if job["spec"]["suspend"] == is_admitted:
            spec = {"suspend": not is_admitted}
            if is_admitted and "startTime" not in job["status"]:
                labels = self.items(KUEUE, "resourceflavors")[-1].get("spec", {}).get("nodeLabels", {})
                spec["template"] = {"spec": {"nodeSelector": labels}}
            self.change("PATCH", self.jobs, "jobs", job, {"spec": spec})


class Volcano(StandIn):
    jobs = "batch.volcano.sh/v1alpha1"

    def adopt(self, job):
        self.create(VOLCANO, "PodGroup", job, job["metadata"]["name"], status={"phase": "Pending"})

    def is_up(self):
        return self.plane.call("GET", _VOLCANO_SCHEDULER)["spec"]["replicas"]

    def priority(self, job):
        return _priority(job["spec"].get("priorityClassName"))

    def asked(self, job):
        return sum(_gpus(each["replicas"], each["template"]) for each in job["spec"]["tasks"])

    def decide(self, job, is_admitted, is_evicted):
        """Every job is enqueued at once."""
        name, pods = job["metadata"]["name"], {each["metadata"]["name"]: each for each in self.items("v1", "pods")}
        self.change("PATCH", VOLCANO, "podgroups", job, {"status": {"phase": "Running" if is_admitted else "Inqueue"}})
        for task in job["spec"]["tasks"]:
            for pod in (f"{name}-{task['name']}-{index}" for index in range(task["replicas"])):
                if is_admitted and pod not in pods:
                    template = copy.deepcopy(task["template"])
                    template["metadata"]["labels"] = {"volcano.sh/job-name": name, "volcano.sh/task-spec": task["name"]}
                    self.create("v1", "Pod", job, pod, **template)
                elif is_evicted and pod in pods:
                    subject = {"kind": "Pod", "name": pod, "namespace": job["metadata"]["namespace"]}
                    event = f"{pod}.{self.evictions[name]}"
                    self.create("v1", "Event", job, event, involvedObject=subject, reason="Evict", count=1)
                    self.change("DELETE", "v1", "pods", pods[pod])
