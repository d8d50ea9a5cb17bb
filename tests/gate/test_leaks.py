"""A marker stands in every free-text place of every kind. No command may print it, or write it anywhere."""

import json
import shlex
from pathlib import Path

import polars as pl
import pytest

from lab.formats.kubernetes.kinds import READERS
from tests.gate.manifests import CONF, GPU, KUEUE, VOLCANO, cluster_queue, conf, flavor, local_queue, of, queue, text
from tests.support.job_kinds import of_every_kind
from tests.support.stand_in_kubectl import PRIVATE

MARKER = "s3cr3t"


def notes(word, **labels):
    annotations = {"note": word, "kubectl.kubernetes.io/last-applied-configuration": json.dumps({"a": word})}
    return {"annotations": annotations, "labels": {"owner": word, **labels}, "finalizers": [word]}


def status(word, **more):
    return {"conditions": [{"type": "Other", "status": "True", "reason": word, "message": word}], **more}


def template(word):
    container = {
        **dict.fromkeys(("image", "workingDir", "terminationMessagePath"), word),
        **{key: [word] for key in ("command", "args")},
        "name": "main",
        "env": [{"name": "PASSWORD", "value": word}],
        "resources": {"requests": {GPU: 4}},
    }
    volumes = [{"name": "v", "secret": {"secretName": word}}, {"name": "w", "csi": {"token": word}}]
    return {"metadata": notes(word), "spec": {"containers": [container], "volumes": volumes, "hostname": word}}


def others(word):
    """Kinds that the lab does not read. Of a Secret, not even the name or a key may show."""
    scheduler = template(word)
    scheduler["spec"]["containers"][0]["image"] = f"{word}.example/vc-scheduler:v1.15.1"
    return [
        of("v1", "Secret", word, notes(word), data={word: word}, stringData={word: word}, type=word),
        of("v1", "ConfigMap", "settings", notes(word), data={"a": word, "b": f"tiers: {word}"}, binaryData={"c": word}),
        of("v1", "Service", "s", notes(word), spec={"externalName": word}),
        of("v1", "Namespace", "n", notes(word) | {"labels": {}}),  # selectors need its labels, as they do a node's
        of("v1", "LimitRange", "l", notes(word), spec={"limits": [{"type": "Container", "note": word}]}),
        of("v1", "ResourceQuota", "q", notes(word), spec={"hard": {"services": word}}, status=status(word)),
        of("apps/v1", "Deployment", "d", notes(word), spec={"template": template(word)}),
        of("apps/v1", "Deployment", "scheduler", notes(word), spec={"template": scheduler}),
        of("example.com/v1", "Database", "d", notes(word), spec={"users": [{"name": word, "password": word}]}),
        of("gpu-policy-lab/v1", "Capture", "c", notes(word), spec={"note": word}),
        {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": word},
            "extenders": [{"urlPrefix": word, "tlsConfig": {"keyData": word}}],
        },
        of("scheduling.k8s.io/v1", "PriorityClass", "p", notes(word), value=1, description=word),
        of(
            "v1",
            "Node",
            "n",
            {"annotations": notes(word)["annotations"] | {"volcano.sh/note": word}},
            spec={"providerID": word, "taints": [{"key": "k", "effect": "PreferNoSchedule"}]},
            status=status(word, allocatable={GPU: 16, "cpu": 64}, nodeInfo={"machineID": word}),
        ),
    ]


def volcanos(word, gpus):
    plugins = f"  - name: extender\n    token: {word}\n    arguments: {{extender.urlPrefix: {word}}}\n"
    plugins += f"  - name: binpack\n    arguments: {{password: {word}}}  # {word}\n"
    content = f"{CONF}{plugins}metrics: {{address: {word}, elasticsearch.password: {word}}}\n"
    own = queue("b", gpus, notes(word), type=word, extendClusters=[{"name": word}], guarantee={"resource": {GPU: 6}})
    return [own | {"status": status(word)}, conf(content, notes(word), other=word)]


def kueues(word, gpus):
    settings = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration", "namespace": word}
    settings |= {
        "webhook": {"certDir": word},
        "multiKueue": {"origin": word},
        "fairSharing": {"preemptionStrategies": ["LessThanInitialShare"]},
    }
    return [
        flavor(notes(word)),
        of(KUEUE, "Cohort", "c", notes(word)),
        of(KUEUE, "AdmissionCheck", "c", notes(word), spec={"controllerName": "c", "parameters": {"name": word}}),
        cluster_queue("b", gpus, notes(word)) | {"status": status(word)},
        local_queue("b", "b", notes(word)),
        of(KUEUE, "WorkloadPriorityClass", "w", notes(word), value=1, description=word),
        of("v1", "ConfigMap", "kueue", notes(word), data={"controller_manager_config.yaml": text(settings), "a": word}),
    ]


def jobs(word):
    pods = {"replicas": 1, "template": template(word)}

    def job(version, kind, name, spec):
        own = notes(word, **{"kueue.x-k8s.io/queue-name": "b", "scheduling.volcano.sh/queue-name": "b"})
        own["annotations"]["lab/duration"] = "1h"
        return of(version, kind, name, own, spec=spec, status=status(word))

    return [
        job("batch/v1", "Job", "batch", {"template": template(word)}),
        job("batch.volcano.sh/v1alpha1", "Job", "gang", {"queue": "b", "tasks": [pods], "plugins": {"ssh": [word]}}),
        job(VOLCANO, "PodGroup", "group", {"queue": "b", "minResources": {GPU: 1}}),
        job(KUEUE, "Workload", "workload", {"queueName": "b", "podSets": [{"template": template(word)}]}),
        job("v1", "Pod", "pod", template(word)["spec"]),
        job("kubeflow.org/v1", "PyTorchJob", "torch", {"pytorchReplicaSpecs": {"Worker": pods}}),
        job(
            "jobset.x-k8s.io/v1alpha2",
            "JobSet",
            "set",
            {"replicatedJobs": [{"name": "r", "template": {"spec": {"template": template(word)}}}]},
        ),
        job(
            "paddlepaddle.org/v1",
            "TrainingJob",
            "paddle",
            {"image": word, "trainer": {"min-instance": 1, "envs": word}},
        ),
    ]


def other_jobs(word):
    """As they are before they are applied, so that all of them are to come."""
    served = json.loads(json.dumps(of_every_kind()).replace(PRIVATE, word))
    known = {each["kind"] for each in jobs(word)}
    return [
        each | {"metadata": {"name": each["metadata"]["name"], **notes(word)}}
        for each in served
        if each["kind"] not in known
    ]


COMMANDS = [
    *(f"check {{}} --against old --format {each}" for each in ("table", "json", "junit", "github")),
    "run {} --out out/run --report out/run.json --report out/run.html",
    "compare {} --against old --report out/compare.md --report out/compare.json",
    "sweep {} --vary load=1,2 --out out/sweep --format json",
    "import {} --out out/trace --format json",
    "show {} --format json",
    "explain {} gang --format json",
    "export {} --to SCHEDULER",
    "lint new/others.yaml new/queues.yaml jobs.yaml --out out/lint --format json",
    "generate --like {} --jobs 5 --out out/like",
    "fuzz --cluster new --traces 5 --out out/fuzz --format json",
    "show new/queues.yaml --format json",
]


def test_every_kind_that_is_read_has_the_marker():
    planted = {each["kind"] for each in (*others(""), *volcanos("", 1), *kueues("", 1), *jobs(""), *other_jobs(""))}
    assert {kind for group, kind in READERS if group != "kubeflow.org"} - planted == {"Configuration"}  # in its map


@pytest.mark.parametrize("objects", [volcanos, kueues])
def test_no_command_shows_the_marker(call, write, tmp_path, monkeypatch, objects):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(write("out/summary.md", "")))
    for side, gpus in (("old", 16), ("new", 4)):
        write(f"{side}/others.yaml", text(*others(f"{MARKER}-{side}")))
        write(f"{side}/queues.yaml", text(*objects(f"{MARKER}-{side}", gpus)))
        if objects is kueues:  # apart, since lint stops at a key that Kueue refuses
            write(f"{side}/typo.yaml", text(cluster_queue("c", comment=f"{MARKER}-{side}")))
    write("jobs.yaml", text(*jobs(MARKER), *other_jobs(MARKER)))
    for command in COMMANDS:
        words = command.format("jobs.yaml --cluster new").replace("SCHEDULER", objects.__name__.removesuffix("s"))
        status, out, errors = call(*shlex.split(words))
        assert status < 2, errors
        assert MARKER not in out + errors, words
    assert "goes from 16 to 4" in Path("out/summary.md").read_text()
    for path in filter(Path.is_file, Path("out").rglob("*")):
        content = path.read_bytes().decode(errors="replace")
        if path.suffix == ".parquet":
            content += pl.read_parquet(path).write_json()
        assert MARKER not in content, path


@pytest.mark.parametrize(
    "body",
    [
        f"stringData: {{password: *{MARKER}}}",
        f"stringData: {{{MARKER}: a, {MARKER}: b}}",
        f"stringData: {{{MARKER}: {{[{MARKER}]: a}}}}",
        f'stringData: {{password: "{MARKER}\\q"}}',
        f"stringData: {{password: !{MARKER}!a b}}",
        f"stringData:\n  password: @{MARKER}",
        f"stringData:\n  password: {{{MARKER}",
        f"metadata: {MARKER}",
        f"metadata: {{annotations: {{lab/{MARKER}: {MARKER}, lab/at: {MARKER}, lab/reads: {MARKER}}}}}",
        f"---\n{MARKER}",
    ],
)
def test_no_message_quotes_a_broken_secret(call, write, body):
    path = write("deploy/secret.yaml", f"apiVersion: v1\nkind: Secret\n{body}\n")
    write("deploy/queues.yaml", text(queue("a")))
    for name in (path, path.parent):
        for command in (["check", "demo", "--cluster", name, "--against", "demo"], ["lint", name]):
            assert MARKER not in "".join(call(*command)[1:])
