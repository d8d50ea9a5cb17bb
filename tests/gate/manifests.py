"""A small cluster: two teams, 16 GPUs, and jobs of which those of `b` wait if its quota is cut."""

import yaml

GPU = "nvidia.com/gpu"
KUEUE, VOLCANO = "kueue.x-k8s.io/v1beta2", "scheduling.volcano.sh/v1beta1"
JOBS = "job,queue,submit,duration,gpu,cpu\na0,a,0,3600,4,1\nb0,b,0,3600,4,1\nb1,b,10,3600,4,1\n"
CONF = "actions: enqueue, allocate\ntiers:\n- plugins:\n  - name: gang\n  - name: predicates\n  - name: proportion\n"


def text(*objects):
    return yaml.safe_dump_all(objects, sort_keys=False)


def of(version, kind, name, metadata=None, **body):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **body}


def node(name="n", metadata=None, **spec):
    return of("v1", "Node", name, metadata, spec=spec, status={"allocatable": {GPU: 16, "cpu": 64}})


def queue(name, gpus=8, metadata=None, **spec):
    return of(VOLCANO, "Queue", name, metadata, spec={"capability": {GPU: gpus}, **spec})


def cluster_queue(name, gpus=8, metadata=None, **spec):
    quotas = [{"name": GPU, "nominalQuota": gpus}, {"name": "cpu", "nominalQuota": 64}]
    groups = [{"coveredResources": [GPU, "cpu"], "flavors": [{"name": "f", "resources": quotas}]}]
    return of(KUEUE, "ClusterQueue", name, metadata, spec={"namespaceSelector": {}, "resourceGroups": groups, **spec})


def flavor(metadata=None, **spec):
    return of(KUEUE, "ResourceFlavor", "f", metadata, spec=spec)


def local_queue(name, target, metadata=None, **spec):
    return of(KUEUE, "LocalQueue", name, metadata, spec={"clusterQueue": target, **spec})


def conf(content=CONF, metadata=None, **data):
    return of("v1", "ConfigMap", "scheduler", metadata, data={"volcano-scheduler.conf": content, **data})


def deployment(name="api", image="api", replicas=1, metadata=None, **container):
    pod = {"spec": {"containers": [{"name": "main", "image": image, **container}]}}
    return of("apps/v1", "Deployment", name, metadata, spec={"replicas": replicas, "template": pod})


def scheduler(tag, **container):
    return deployment("volcano-scheduler", f"docker.io/volcanosh/vc-scheduler:{tag}", **container)
