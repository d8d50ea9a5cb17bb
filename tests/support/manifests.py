"""Builds Kubernetes objects."""

import json

VOLCANO, KUBE_BATCH = "scheduling.volcano.sh/v1beta1", "scheduling.incubator.k8s.io/v1alpha1"
GPU = "nvidia.com/gpu"


def manifest(version, kind, name, metadata=None, **body):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **body}


def node(name="n", gpus=8, metadata=None, **spec):
    return manifest("v1", "Node", name, metadata, spec=spec, status={"allocatable": {"cpu": 8, GPU: gpus}})


def queue(name, version=VOLCANO, metadata=None, **spec):
    return manifest(version, "Queue", name, metadata, spec=spec)


def pod(metadata=None, **spec):
    return {"metadata": metadata, "spec": {"containers": [{"resources": {"requests": {GPU: 1}}}], **spec}}


def task(name="t", replicas=1, template=None, **more):
    return {"name": name, "replicas": replicas, "template": template or pod(), **more}


def job(name="j", metadata=None, status=None, **spec):
    spec = {"tasks": [task()], **spec}
    return manifest("batch.volcano.sh/v1alpha1", "Job", name, metadata, spec=spec, status=status)


def batch_job(name="b", group=None, status=None, **spec):
    template = (
        pod({"annotations": {"scheduling.k8s.io/group-name": group}}, schedulerName="volcano") if group else pod()
    )
    return manifest("batch/v1", "Job", name, spec={"template": template, **spec}, status=status)


def pod_group(name="g", metadata=None, status=None, **spec):
    return manifest(VOLCANO, "PodGroup", name, metadata, spec=spec, status=status)


def at(clock):
    return f"2025-01-01T{clock}:00Z"


def ran(start, end, phase="Completed"):
    conditions = [{"status": "Running", "lastTransitionTime": at(start)}] if start else []
    return {"conditions": conditions, "state": {"phase": phase, "lastTransitionTime": at(end)}}


def seen(name, uid, created, start, end=None, version=1):
    metadata = {"uid": uid, "creationTimestamp": at(created), "resourceVersion": str(version)}
    return job(name, metadata, ran(start, end or start, "Completed" if end else "Running"))


def listed(*objects):
    return json.dumps({"apiVersion": "v1", "items": objects, "kind": "List"}, indent=4) + "\n"


MONDAY = [seen("a", "1", "10:00", "10:01"), seen("b", "2", "10:00", "10:02", "10:03"), seen("c", "3", "10:00", "10:04")]
