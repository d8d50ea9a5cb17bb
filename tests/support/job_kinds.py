"""A job of each kind that the lab reads."""

from lab.formats.kubernetes import kubeflow
from tests.support.manifests import GPU
from tests.support.stand_in_kubectl import KUEUE, PRIVATE, pod_spec, served


def of_every_kind():
    """With something private wherever such an object may have it."""
    spec = pod_spec({GPU: "1"}, volumes=[{"name": "data", "csi": {"volumeAttributes": {"key": PRIVATE}}}])
    template = {"metadata": {"annotations": {"note": PRIVATE}}, "spec": spec}
    job, replicas = {"template": template}, {"Worker": {"replicas": 2, "template": template}}
    parts = {"replicatedJobs": [{"name": "node", "template": {"spec": job}}]}
    ray = {"headGroupSpec": {"rayStartParams": {"redis-password": PRIVATE}, **job}}
    ray["gcsFaultToleranceOptions"] = {"redisPassword": {"value": PRIVATE}}
    step = {"name": "a", "container": spec["containers"][0], "inputs": {"parameters": [{"value": PRIVATE}]}}
    role = {"coreRequest": "1", "instances": 1, "javaOptions": PRIVATE, "annotations": {"note": PRIVATE}}
    wrapped = [served("v1", "Secret", "key", data={"key": PRIVATE}), served("batch/v1", "Job", "inner", spec=job)]
    trainer = {"numNodes": 2, "command": [PRIVATE], "env": [{"value": PRIVATE}]}
    specs = {
        "batch/v1 Job": job | {"podFailurePolicy": {"rules": [PRIVATE]}, "backoffLimit": 3},
        "batch/v1 CronJob": {"schedule": "@daily", "jobTemplate": {"spec": job}},
        "apps/v1 Deployment": job,
        "apps/v1 ReplicaSet": job,
        "apps/v1 StatefulSet": job | {"volumeClaimTemplates": [{"metadata": {"name": PRIVATE}}]},
        "apps/v1 DaemonSet": job,
        "leaderworkerset.x-k8s.io/v1 LeaderWorkerSet": {"leaderWorkerTemplate": {"workerTemplate": template}},
        "batch.volcano.sh/v1alpha1 Job": {"plugins": {"ssh": [PRIVATE]}, "tasks": [{"replicas": 1, **job}]},
        "scheduling.volcano.sh/v1beta1 PodGroup": {"minMember": 1, "minTaskMember": {"image": 1}},
        "jobset.x-k8s.io/v1alpha2 JobSet": parts | {"network": {"subdomain": PRIVATE}},
        **{f"kubeflow.org/v1 {kind}": {"ownReplicaSpecs": replicas} for kind in kubeflow.JOB_KINDS},
        "trainer.kubeflow.org/v1alpha1 ClusterTrainingRuntime": {"template": {"spec": parts}},
        "trainer.kubeflow.org/v1alpha1 TrainJob": {
            "runtimeRef": {"name": "runtime"},
            "trainer": trainer,
            "initializer": {"dataset": {"storageUri": PRIVATE}},
            "podSpecOverrides": [{"targetJobs": [{"name": "node"}], "nodeSelector": {"os": "linux"}}],
        },
        "ray.io/v1 RayCluster": ray,
        "ray.io/v1 RayJob": {"entrypoint": PRIVATE, "runtimeEnvYAML": PRIVATE, "rayClusterSpec": ray},
        "ray.io/v1alpha1 RayJob": {"entrypoint": PRIVATE, "metadata": {"key": PRIVATE}, "clusterSelector": {"a": "b"}},
        "ray.io/v1 RayService": {"serveConfigV2": PRIVATE, "rayClusterConfig": ray},
        "sparkoperator.k8s.io/v1beta2 SparkApplication": {
            "sparkConf": {"key": PRIVATE},
            "driver": role,
            "executor": role,
        },
        "workload.codeflare.dev/v1beta2 AppWrapper": {"components": [{"template": each} for each in wrapped]},
        "agents.x-k8s.io/v1alpha1 Sandbox": {"podTemplate": template},
        "argoproj.io/v1alpha1 Workflow": {"entrypoint": "a", "podSpecPatch": PRIVATE, "templates": [step]},
        "argoproj.io/v1 Workflow": {"templates": [step, {"name": PRIVATE, "script": {"source": PRIVATE}}]},
        "paddlepaddle.org/v1 TrainingJob": {"trainer": {"min-instance": 1, "entrypoint": PRIVATE}},
        f"{KUEUE} Workload": {"podSets": [job]},
        "kueue.x-k8s.io/v1beta2 Topology": {"levels": [{"nodeLabel": "rack"}]},
        "v1 Pod": spec,
    }
    status = {"message": PRIVATE, "storedTemplates": {"a": PRIVATE}}
    names = ("runtime" if key.endswith("Runtime") else f"object-{index}" for index, key in enumerate(specs))
    return [served(*key.split(), next(names), "a", spec=spec, status=status) for key, spec in specs.items()]
