"""Large exports, made up, with the fields and the bulk that real ones have."""

import json
from datetime import UTC, datetime

import numpy as np
import polars as pl

START = 1_735_689_600


def write_sacct(path, rows):
    """As the documented command prints them. One job in 20 never starts, and one in 50 has uneven GPUs."""
    rng = np.random.default_rng(0)
    nodes = rng.choice([1, 2, 4], rows, p=[0.8, 0.15, 0.05])
    gpus = nodes * rng.choice([0, 1, 4, 8], rows) + (rng.random(rows) < 0.1) * (nodes > 1)
    jobs = pl.DataFrame(
        {
            "id": np.arange(rows) + 1_000_000,
            "user": rng.integers(0, 900, rows),
            "submit": START + np.sort(rng.integers(0, 30 * rows, rows)),
            "wait": rng.integers(0, 5000, rows),
            "ran": rng.integers(1, 90_000, rows),
            "started": rng.random(rows) > 0.05,
            "nodes": nodes,
            "gpus": gpus,
            "cores": nodes * rng.integers(1, 65, rows),
            "memory": rng.integers(1, 500, rows),
        }
    )

    def stamp(seconds):
        return pl.from_epoch(seconds).dt.to_string("%Y-%m-%dT%H:%M:%S")

    submit, start, started = pl.col("submit"), pl.col("submit") + pl.col("wait"), pl.col("started")
    tres = pl.format(
        "billing={},cpu={},gres/gpu:a100={},gres/gpu={},mem={}G,node={}",
        *("cores", "cores", "gpus", "gpus", "memory", "nodes"),
    )
    jobs.select(
        JobID="id",
        User=pl.format("user{}", "user"),
        Account=pl.format("account{}", pl.col("user") % 40),
        Partition=pl.lit("gpu"),
        QOS=pl.lit("normal"),
        State=pl.when(started).then(pl.lit("COMPLETED")).otherwise(pl.lit("CANCELLED by 1000")),
        Submit=stamp(submit),
        Eligible=stamp(submit),
        Start=pl.when(started).then(stamp(start)).otherwise(pl.lit("None")),
        End=stamp(start + pl.col("ran") * started),
        ElapsedRaw=pl.col("ran") * started,
        TimelimitRaw=1500,
        NNodes="nodes",
        ReqTRES=tres,
        AllocTRES=pl.when(started).then(tres),
    ).write_csv(path, separator="|", quote_style="never")


def write_dump(path, objects, kinds):
    """A list as `kubectl get -o json` prints it, with objects of these kinds for each job."""
    with path.open("w") as file:
        file.write('{\n    "apiVersion": "v1",\n    "items": [\n')
        for index in range(objects):
            job, turn = divmod(index, len(kinds))
            file.write(",\n" * (index > 0) + json.dumps(_object(kinds[turn], job), indent=4))
        file.write('\n    ],\n    "kind": "List",\n    "metadata": {"resourceVersion": ""}\n}\n')


def _object(kind, job):
    submit, start, end = (
        datetime.fromtimestamp(START + 30 * job + later, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for later in (0, job % 700, 800 + job % 9000)
    )
    name, namespace = f"train-{job}", f"team-{job % 20}"
    labels = {"batch.kubernetes.io/job-name": name, "batch.kubernetes.io/controller-uid": f"Job-{job:032}"}
    amounts = {"cpu": str(1 + job % 16), "memory": f"{4 + job % 29}Gi", "nvidia.com/gpu": str(2 ** (job % 4))}
    container = {
        "command": ["python", "train.py", f"--run={job}"],
        "env": [{"name": "RUN", "value": name}, {"name": "SEED", "value": str(job)}],
        "image": f"registry.example/train:{job % 97}",
        "imagePullPolicy": "IfNotPresent",
        "name": "main",
        "resources": {"limits": amounts, "requests": amounts},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    }
    pod = {"containers": [container], "dnsPolicy": "ClusterFirst", "restartPolicy": "Never", "securityContext": {}}
    pod |= {"schedulerName": "default-scheduler", "terminationGracePeriodSeconds": 30}
    template = {"metadata": {"labels": labels}, "spec": pod}
    metadata = {"creationTimestamp": submit, "name": name, "namespace": namespace, "uid": f"{kind}-{job:032}"}
    metadata |= {"resourceVersion": str(job), "labels": labels | {"kueue.x-k8s.io/queue-name": "main"}}
    owner = {"apiVersion": "batch/v1", "controller": True, "kind": "Job", "name": name, "uid": f"Job-{job:032}"}
    owned = metadata | {"name": f"{name}-x7k2p", "ownerReferences": [owner]}

    def conditions(**times):
        return [{"lastTransitionTime": at, "reason": key, "status": "True", "type": key} for key, at in times.items()]

    if kind == "Job":
        spec = {"backoffLimit": 6, "completions": 1, "parallelism": 1, "suspend": False, "template": template}
        status = {"completionTime": end, "conditions": conditions(Complete=end), "startTime": start, "succeeded": 1}
        return {"apiVersion": "batch/v1", "kind": kind, "metadata": metadata, "spec": spec, "status": status}
    if kind == "Workload":
        spec = {"podSets": [{"count": 1, "name": "main", "template": template}], "priority": 0, "queueName": "main"}
        status = {"admission": {"clusterQueue": namespace}}
        status["conditions"] = conditions(QuotaReserved=start, Admitted=start, Finished=end)
        return {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": owned, "spec": spec, "status": status}
    tolerations = [
        {"effect": "NoExecute", "key": f"node.kubernetes.io/{key}", "operator": "Exists", "tolerationSeconds": 300}
        for key in ("not-ready", "unreachable")
    ]
    volumes = [{"name": f"kube-api-access-{job}", "projected": {"sources": [{"serviceAccountToken": {"path": "t"}}]}}]
    spec = pod | {"nodeName": f"node-{job % 500}", "priority": 0, "tolerations": tolerations, "volumes": volumes}
    state = {"terminated": {"exitCode": 0, "finishedAt": end, "reason": "Completed", "startedAt": start}}
    status = {"conditions": conditions(PodScheduled=start, Initialized=start, Ready=end), "phase": "Succeeded"}
    status |= {"containerStatuses": [{"lastState": {}, "name": "main", "state": state}], "startTime": start}
    return {"apiVersion": "v1", "kind": kind, "metadata": owned, "spec": spec, "status": status}
