"""A kubectl that answers from files, and logs how it was called."""

import json
import os

import lab
from lab.formats.capture.resources import Resource
from tests.support.manifests import GPU, at, manifest

_SCRIPT = """#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >> calls
case "$*" in
  version*) answer=version ;;
  api-resources*) answer=api-resources ;;
  "get configmaps "*) answer="configmaps.$5.$3" ;;
  get*--watch*) answer="$2.watch" ;;
  get*) answer="$2" ;;
esac
[ -e "$answer.out" ] && cat "$answer.out"
[ -e "$answer.error" ] && { cat "$answer.error" >&2; exit 1; }
[ -e "$answer.out" ] && exit
case "$answer" in *.watch) exec sleep 60 ;; esac
echo 'Error from server (NotFound): not found' >&2
exit 1
"""


KUEUE = "kueue.x-k8s.io/v1beta2"
PRIVATE = "hunter2"
"""It stands wherever a capture must keep nothing."""
CONFIGURATION = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nfairSharing: {}\n"


def served(version, kind, name, namespace=None, owner=None, labels=None, **body):
    """An object as a server has it."""
    annotations = {"kubectl.kubernetes.io/last-applied-configuration": PRIVATE, "example.com/note": PRIVATE}
    metadata = {"uid": f"{kind}-{name}", "resourceVersion": "1", "creationTimestamp": at("09:00"), "labels": labels}
    metadata |= {"annotations": annotations, "managedFields": [{"manager": PRIVATE}]}
    if namespace:
        metadata["namespace"] = namespace
    if owner:
        metadata["ownerReferences"] = [{"kind": owner[0], "name": owner[1], "uid": "-".join(owner)}]
    return manifest(version, kind, name, metadata, **body)


def pod_spec(requests, image=PRIVATE, **more):
    container = {"name": "main", "image": image, "resources": {"requests": requests, "limits": requests}}
    container |= {"command": [PRIVATE], "args": [f"--token={PRIVATE}"], "env": [{"name": "KEY", "value": PRIVATE}]}
    volumes = [{"name": "key", "secret": {"secretName": PRIVATE}}]
    return {"containers": [container], "volumes": volumes, "serviceAccountName": PRIVATE, **more}


def condition(kind, clock, status="True", **more):
    return {"type": kind, "status": status, "reason": kind, "lastTransitionTime": at(clock), **more}


def running_pod(name, namespace, owner, requests, start):
    state = {"running": {"startedAt": at(start)}}
    status = {
        "phase": "Running",
        "podIP": PRIVATE,
        "containerStatuses": [{"name": "main", "image": PRIVATE, "state": state}],
    }
    return served("v1", "Pod", name, namespace, owner, spec=pod_spec(requests, nodeName="gpu-0"), status=status)


def queued_job(name, gpus, start=None):
    """A Job of Kueue's, with its Workload and, once it has started, its pod."""
    template, owner = {"spec": pod_spec({GPU: str(gpus)})}, ("Job", name)
    spec, labels = {"template": template, "suspend": not start}, {"kueue.x-k8s.io/queue-name": "main"}
    job = served("batch/v1", "Job", name, "vision", None, labels, spec=spec, status={"startTime": start and at(start)})
    spec = {"queueName": "main", "podSets": [{"name": "main", "count": 1, "template": template}]}
    workload = served(KUEUE, "Workload", f"job-{name}", "vision", owner, spec=spec)
    if not start:
        said = f"insufficient unused quota for {GPU} in flavor a100, 2 more needed"
        waits = condition("QuotaReserved", "09:05", "False", reason="Pending", message=said)
        return [job, workload | {"status": {"conditions": [waits]}}]
    given = {"name": "main", "count": 1, "flavors": {GPU: "a100"}, "resourceUsage": {GPU: str(gpus)}}
    status = {"admission": {"clusterQueue": "vision", "podSetAssignments": [given]}}
    status["conditions"] = [condition("QuotaReserved", start), condition("Admitted", start)]
    return [job, workload | {"status": status}, running_pod(f"{name}-x", "vision", owner, {GPU: str(gpus)}, start)]


def small_cluster():
    """Under Kueue, `train` runs and `tune` waits for its quota."""
    quota = {
        "coveredResources": [GPU],
        "flavors": [{"name": "a100", "resources": [{"name": GPU, "nominalQuota": "6"}]}],
    }
    manager = pod_spec({"cpu": "500m"}, f"{PRIVATE}.example/kueue/kueue:v0.19.2")
    manager["volumes"] += [{"name": name, "configMap": {"name": name}} for name in ("roots", "kueue-manager-config")]
    data = {"controller_manager_config.yaml": CONFIGURATION, "other": PRIVATE}
    status = {"allocatable": {"cpu": "32", GPU: "8", "pods": "110"}, "addresses": [{"address": PRIVATE}]}
    agent = {"template": {"spec": pod_spec({"cpu": "1"})}}
    return [
        *(served("v1", "Namespace", name) for name in ("kube-system", "kueue-system", "vision")),
        served("v1", "Node", "gpu-0", spec={"providerID": PRIVATE}, status=status),
        served("apps/v1", "Deployment", "kueue", "kueue-system", spec={"replicas": 1, "template": {"spec": manager}}),
        served("v1", "ConfigMap", "kueue-manager-config", "kueue-system", data=data),
        served("v1", "ConfigMap", "roots", "kueue-system", data={"key": PRIVATE}),
        served("v1", "Secret", "key", "vision", data={"key": PRIVATE}),
        served("apps/v1", "DaemonSet", "agent", "kube-system", spec=agent),
        running_pod("agent-x", "kube-system", ("DaemonSet", "agent"), {"cpu": "1"}, "09:00"),
        served(KUEUE, "ResourceFlavor", "a100", spec={}),
        served(KUEUE, "ClusterQueue", "vision", spec={"namespaceSelector": {}, "resourceGroups": [quota]}),
        served(KUEUE, "LocalQueue", "main", "vision", spec={"clusterQueue": "vision"}),
        *queued_job("train", 4, "09:01"),
        *queued_job("tune", 4),
    ]


def answers(trace, **flags):
    """The tables and the summary of an import, which a capture shares with a whole dump."""
    found = lab.load(trace, **flags)
    summary = {key: value for key, value in found.summary.items() if key not in ("files", "name", "source")}
    return {name: frame.sort(frame.columns[:3]).to_dicts() for name, frame in found.tables.items()}, summary


def resource_of(each):
    return Resource(each["apiVersion"].rpartition("/")[0], each["kind"])


class StandInKubectl:
    def __init__(self, folder, monkeypatch, objects=()):
        self.folder, self.names = folder, {"pods": None, "configmaps": None, "secrets": None}
        folder.mkdir()
        (folder / "kubectl").write_text(_SCRIPT)
        (folder / "kubectl").chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        self.answer("version", json.dumps({"serverVersion": {"gitVersion": "v1.34.3"}}))
        self.serve(objects)

    def serve(self, objects):
        """These are then all that the cluster has. A kind stays installed."""
        self.names |= dict.fromkeys(resource_of(each).name for each in objects)
        self.answer("api-resources", "\n".join(self.names) + "\n")
        for name in self.names:
            items = [each for each in objects if resource_of(each).name == name]
            self.answer(name, json.dumps({"apiVersion": "v1", "items": items, "kind": "List"}, indent=4))
        for each in (each for each in objects if each["kind"] == "ConfigMap"):
            self.answer(f"configmaps.{each['metadata']['namespace']}.{each['metadata']['name']}", json.dumps(each))

    def answer(self, name, text):
        (self.folder / "next").write_text(text)
        (self.folder / "next").replace(self.folder / f"{name}.out")

    def announce(self, name, *events):
        """Each watch of the resource prints these pairs of a type and an object, and ends."""
        self.answer(f"{name}.watch", "\n".join(json.dumps({"type": kind, "object": each}) for kind, each in events))

    def fail(self, name, message, printed=""):
        self.answer(name, printed)
        (self.folder / f"{name}.error").write_text(f"{message}\n")

    def forbid(self, name):
        self.fail(name, f'Error from server (Forbidden): {name} is forbidden: User "me" cannot list it')

    @property
    def calls(self):
        return (self.folder / "calls").read_text().splitlines()
