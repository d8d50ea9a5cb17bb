"""What a capture keeps of an object is what the readers use. These tests fail when a reader starts to use more."""

import json

import pytest
import yaml

import lab
from lab.formats.capture.pruning import pruned
from lab.formats.documents import Place
from lab.formats.kubernetes import kubeflow, pods
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.kubernetes.sections import Section
from tests.support.manifests import GPU, listed, node
from tests.support.manual import ROOT
from tests.support.stand_in_kubectl import KUEUE, PRIVATE, answers, pod_spec, served, small_cluster

CASES = sorted((ROOT / "tests/kubernetes/cases").glob("*.yaml"))
UNUSED = ("annotations", "entrypoint")
"""Readers ask for these, and in an object of a cluster nothing of them need have an effect."""


def cut(objects):
    return [pruned(json.loads(json.dumps(each, default=str))) for each in objects]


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


@pytest.fixture
def compare(write, monkeypatch):
    """Reads objects whole and pruned. The answers must agree, and each field that was asked for must be kept."""
    asked = set()

    def noting(method):
        def noted(section, key, *more):
            if section.written.get(key) and section.place.file.endswith("whole.json"):
                asked.add((*section.place.keys, key))
            return method(section, key, *more)

        return noted

    for name in ("get", "text", "section"):
        monkeypatch.setattr(Section, name, noting(getattr(Section, name)))

    def compare(objects, text=lambda objects: listed(*objects), key="items"):
        monkeypatch.setattr(pods, "_known_specs", {})  # a pod that is known is not read again
        asked.clear()
        objects, kept = json.loads(json.dumps(objects, default=str)), cut(objects)
        theirs = answers(write("whole.json", text(objects)))
        assert json.dumps(answers(write("cut.json", text(kept))), default=str).replace(
            "cut.json", "whole.json"
        ) == json.dumps(theirs, default=str)
        whole, rest = (Place({key: each}, "") for each in (objects, kept))
        lost = (keys for keys in asked if whole.at(*keys).value and rest.at(*keys).value is None)
        assert {keys[2:] for keys in lost if keys[-1] not in UNUSED} == set()
        return kept

    return compare


def test_every_kind_of_job_reads_the_same_and_keeps_nothing_private(compare):
    objects = of_every_kind()
    assert set(JOB_KINDS) <= {each["kind"] for each in objects}
    assert PRIVATE not in json.dumps(compare([node(), *objects]))


def test_the_small_cluster(compare):
    compare([each for each in small_cluster() if each["kind"] != "Secret"])


@pytest.mark.parametrize("files", [["snapshot/full.json"], ["history-B/cluster.json", "history-B/jobs.json"]], ids=str)
def test_a_live_cluster(compare, shared, files):
    dumps = (json.loads((shared / "cases/live-kueue" / name).read_text()) for name in files)
    compare([each for dump in dumps for each in dump["items"]])


@pytest.mark.sampled(4)
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_manifests_of_the_cases(compare, path):
    for scenario in yaml.load_all(path.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if objects := (scenario or {}).get("manifests"):
            rest = {key: scenario[key] for key in ("nodes", "queues") if key in scenario}
            compare(objects, lambda objects, rest=rest: json.dumps(rest | {"manifests": objects}), "manifests")


def test_of_a_containers_messages_only_the_kubelets_is_kept():
    waiting, ended = {"reason": "ImagePullBackOff", "message": "Back-off"}, {"exitCode": 1}
    status = {"state": {"waiting": waiting}, "lastState": {"terminated": ended | {"message": PRIVATE}}}
    [kept] = cut([served("v1", "Pod", "a", status={"containerStatuses": [status]})])
    assert kept["status"]["containerStatuses"] == [{"state": {"waiting": waiting}, "lastState": {"terminated": ended}}]


def test_an_admission_check_keeps_no_foreign_annotation():
    check = {"name": "capacity", "state": "Ready", "message": "granted"}
    status = {"admissionChecks": [check | {"podSetUpdates": [{"annotations": {"example.com/note": PRIVATE}}]}]}
    [kept] = cut([served(KUEUE, "Workload", "a", status=status)])
    assert (check.items() <= kept["status"]["admissionChecks"][0].items(), PRIVATE in str(kept)) == (True, False)


def test_a_schedulers_configuration_keeps_no_credentials(compare):
    def holding(text):
        return served("v1", "ConfigMap", "volcano-scheduler-configmap", data={"volcano-scheduler.conf": text})

    plain = "actions: allocate  # as written\ntiers: [{plugins: [{name: gang, enablePreemptable: false}]}]\n"
    metrics = f"metrics: {{address: 'http://me:{PRIVATE}@metrics.example', elasticsearch.password: {PRIVATE}}}\n"
    assert cut([holding(plain)])[0]["data"] == holding(plain)["data"]
    assert PRIVATE not in json.dumps(compare([*small_cluster()[3:4], holding(plain + metrics)]))


def test_an_object_that_the_lab_refuses_is_refused_alike(write):
    broken = served("ray.io/v1", "RayJob", "a", spec={"entrypoint": PRIVATE, "submissionMode": "Novel"})
    assert PRIVATE not in json.dumps(cut([broken]))
    with pytest.raises(lab.InputError, match="'Novel' is not known"):
        lab.load(write("cut.json", listed(*cut([broken]))))
