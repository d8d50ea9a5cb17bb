"""The kinds of job beyond Job, and whose tags count under which scheduler."""

import pytest
import yaml

import lab
from lab.commands.inputs import Inputs
from lab.formats.edits import edited
from lab.formats.flags import parse_settings
from lab.formats.resolve import resolve
from tests.support.manifests import GPU, manifest, node, pod_group

QUEUE, CLASS = "kueue.x-k8s.io/queue-name", "kueue.x-k8s.io/priority-class"
VOLCANO_QUEUE, MIN_MEMBER = "scheduling.volcano.sh/queue-name", "scheduling.volcano.sh/group-min-member"
KUEUE = "kueue.x-k8s.io/v1beta2"
IN_KUEUE = {"labels": {QUEUE: "lq"}}


def template(gpus=1, metadata=None, **spec):
    containers = [{"name": "node", "resources": {"limits": {GPU: gpus}}}]
    return {"metadata": metadata or {}, "spec": {"containers": containers} | spec}


def owned(kind, name, **more):
    return {"ownerReferences": [{"kind": kind, "name": name}]} | more


def live_pod(name, metadata):
    return manifest("v1", "Pod", name, metadata, spec=template()["spec"])


def workload(name, metadata, count=1):
    spec = {"queueName": "lq", "podSets": [{"count": count, "template": template()}]}
    return manifest(KUEUE, "Workload", name, metadata, spec=spec)


def service(kind="Deployment", metadata=IN_KUEUE, pod=None, name="web"):
    return manifest("apps/v1", kind, name, metadata, spec={"replicas": 3, "template": pod or template()})


def ray_cluster(**more):
    group = {"groupName": "gpu", "replicas": 2, "numOfHosts": 2, "template": template(4)}
    return {"headGroupSpec": {"template": template(0)}, "workerGroupSpecs": [group]} | more


def ray_job(metadata=IN_KUEUE, **spec):
    spec = {"shutdownAfterJobFinishes": True, "rayClusterSpec": ray_cluster()} | spec
    return manifest("ray.io/v1", "RayJob", "ray", metadata, spec=spec)


def runtime(names=("node",), **policy):
    step = {"labels": {"trainer.kubeflow.org/trainjob-ancestor-step": "trainer"}}
    jobs = [
        {"name": name, "template": {"metadata": {} if index else step, "spec": {"template": template()}}}
        for index, name in enumerate(names)
    ]
    spec = {"mlPolicy": {"numNodes": 1} | policy, "template": {"spec": {"replicatedJobs": jobs}}}
    return manifest("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", "torch", spec=spec)


def train_job(**spec):
    trainer = {"numNodes": 4, "resourcesPerNode": {"limits": {GPU: 8}}}
    spec = {"runtimeRef": {"name": "torch"}, "trainer": trainer} | spec
    return manifest("trainer.kubeflow.org/v1alpha1", "TrainJob", "train", IN_KUEUE, spec=spec)


def leader_worker_set():
    group = {"size": 3, "leaderTemplate": template(0), "workerTemplate": template(2)}
    spec = {"replicas": 2, "leaderWorkerTemplate": group}
    return manifest("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "llm", IN_KUEUE, spec=spec)


def app_wrapper(*components):
    return manifest("workload.codeflare.dev/v1beta2", "AppWrapper", "app", IN_KUEUE, spec={"components": [*components]})


def cron_job(schedule, **spec):
    spec |= {"schedule": schedule, "jobTemplate": {"metadata": IN_KUEUE, "spec": {"template": template()}}}
    return manifest("batch/v1", "CronJob", "cron", spec=spec)


def batch_job(metadata, pod=None):
    return manifest("batch/v1", "Job", "j", metadata, spec={"parallelism": 4, "template": pod or template()})


@pytest.fixture
def file(write):
    return lambda *documents, name="m.yaml": write(name, yaml.safe_dump_all(documents, sort_keys=False))


def load(path, for_kueue=True, cluster=(), settings=()):
    inputs = Inputs(path, cluster, [], "UTC")
    written = inputs.cluster.supply(inputs.source.parts[0].read())
    return resolve(edited(written, parse_settings(settings)), for_kueue)


def shapes(trace):
    """Each task's job, pods and GPUs a pod."""
    return [(job, pods, gpus // 1000) for job, pods, gpus in trace.jobs["job", "replicas", f"resource:{GPU}"].rows()]


def queues(trace):
    names = dict(trace.queues["number", "name"].rows())
    return [names[number] for number in trace.jobs["queue"]]


THREE_JOBS = [(f"web-{index}", 1, 1) for index in range(3)]
RAY = [("ray", 1, 0), ("ray", 4, 4)]


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([service()], THREE_JOBS),
        ([service("StatefulSet")], [("web", 3, 1)]),
        ([service("StatefulSet", {}, template(metadata=IN_KUEUE))], THREE_JOBS),
        ([leader_worker_set()], [("llm-0", 1, 0), ("llm-0", 2, 2), ("llm-1", 1, 0), ("llm-1", 2, 2)]),
        ([ray_job()], [*RAY, ("ray", 1, 0)]),
        ([ray_job(submissionMode="SidecarMode")], RAY),
        ([manifest("ray.io/v1", "RayCluster", "ray", IN_KUEUE, spec=ray_cluster())], RAY),
        ([manifest("ray.io/v1", "RayService", "ray", IN_KUEUE, spec={"rayClusterConfig": ray_cluster()})], RAY),
        ([train_job(), runtime()], [("train", 4, 8)]),
        (
            [runtime(("launcher", "node"), mpi={"runLauncherAsNode": True}), train_job()],
            [("train", 1, 8), ("train", 3, 8)],
        ),
        (
            [app_wrapper({"template": service(metadata={})}, {"template": batch_job({})})],
            [("app", 3, 1), ("app", 4, 1)],
        ),
        (
            [app_wrapper({"template": {"a": [template(2)]}, "podSets": [{"path": "template.a[0]", "replicas": 5}]})],
            [("app", 5, 2)],
        ),
    ],
)
def test_as_kueue_counts_them(file, documents, expected):
    trace = load(file(*documents))
    assert (shapes(trace), set(queues(trace)), trace.notes.unmodelled) == (expected, {"lq"}, [])


def test_what_kuberay_adds_to_the_head(file):
    trace = load(file(ray_job(submissionMode="SidecarMode", rayClusterSpec=ray_cluster(enableInTreeAutoscaling=True))))
    assert trace.jobs["resource:cpu", "resource:memory"].row(0) == (1000, 712 * 2**20)
    assert [each.name for each in trace.notes.unmodelled] == ["Ray's autoscaler"]


def test_a_runtime_of_the_cluster_and_a_patch(file):
    patch = {"targetJobs": [{"name": "node"}], "spec": {"nodeSelector": {"zone": "a"}}}
    path = file(train_job(podTemplateOverrides=[patch]))
    trace = load(path, cluster=[file(runtime(), node(), name="cluster.yaml")])
    assert (trace.jobs["node_selector"].to_list(), trace.notes.unmodelled) == (['{"zone": "a"}'], [])
    assert load(path).notes.unmodelled[0].name == "the missing ClusterTrainingRuntime 'torch'"


REPLICA_SET = service("ReplicaSet", owned("Deployment", "web"), name="web-5d")
WEB_POD = live_pod("web-5d-x", owned("ReplicaSet", "web-5d", **IN_KUEUE))
WEB_WORKLOAD = workload("pod-web-5d-x-1", owned("Pod", "web-5d-x"))
RAY_CLUSTER = manifest("ray.io/v1", "RayCluster", "ray-x", owned("RayJob", "ray"), spec=ray_cluster())
JOB_SET = manifest(
    "jobset.x-k8s.io/v1alpha2",
    "JobSet",
    "train",
    owned("TrainJob", "train"),
    spec=runtime()["spec"]["template"]["spec"],
)


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([service(), REPLICA_SET], THREE_JOBS),
        ([ray_job(), RAY_CLUSTER, pod_group("g", owned("RayCluster", "ray-x"))], [*RAY, ("ray", 1, 0)]),
        (
            [service(), pod_group("g", owned("ReplicaSet", "web-5d"))],
            THREE_JOBS,
        ),
        ([service(), REPLICA_SET, WEB_POD, WEB_WORKLOAD], [("web-5d-x", 1, 1)]),
        ([service(), WEB_WORKLOAD], [("web-5d-x", 1, 1)]),
        ([service("StatefulSet"), workload("w", owned("StatefulSet", "web"), 3)], [("web", 3, 1)]),
        (
            [ray_job(), RAY_CLUSTER, batch_job(owned("RayJob", "ray")), live_pod("p", owned("RayCluster", "ray-x"))],
            [*RAY, ("ray", 1, 0)],
        ),
        (
            [RAY_CLUSTER, live_pod("p", owned("RayCluster", "ray-x")), workload("w", owned("RayJob", "ray"))],
            [("ray", 1, 1)],
        ),
        (
            [runtime(), train_job(), JOB_SET, batch_job(owned("JobSet", "train")), live_pod("p", owned("Job", "j"))],
            [("train", 4, 8)],
        ),
        ([JOB_SET, batch_job(owned("JobSet", "train")), live_pod("p", owned("Job", "j"))], [("train", 1, 1)]),
        (
            [
                app_wrapper({"template": service(metadata={})}),
                service(metadata=owned("AppWrapper", "app")),
                REPLICA_SET,
            ],
            [("app", 3, 1)],
        ),
    ],
)
def test_a_dump_counts_each_pod_once(file, documents, expected):
    assert shapes(load(file(*documents))) == expected


def test_a_schedulers_own_deployment_is_no_job(file):
    pod = template()
    pod["spec"]["containers"][0]["image"] = "volcanosh/vc-scheduler:v1.15.1"
    assert shapes(load(file(service(metadata={}, pod=pod), batch_job({})))) == [("j", 4, 1)]


FOR_VOLCANO = template(metadata={"annotations": {VOLCANO_QUEUE: "vq"}}, schedulerName="volcano")
FOR_BOTH = {"labels": {QUEUE: "lq", CLASS: "high"}, "annotations": {MIN_MEMBER: "2"}}
HIGH = manifest(KUEUE, "WorkloadPriorityClass", "high", value=7)


def test_one_file_under_both_schedulers_and_after_an_import(file, tmp_path):
    path = file(HIGH, batch_job(FOR_BOTH, FOR_VOLCANO), service(pod=FOR_VOLCANO))
    lab.load(path, out=tmp_path / "stored")
    for source in (path, tmp_path / "stored"):
        kueue, volcano = load(source), load(source, for_kueue=False)
        assert (shapes(kueue), set(queues(kueue))) == ([("j", 4, 1), *THREE_JOBS], {"lq"})
        assert (shapes(volcano), set(queues(volcano))) == ([("j", 4, 1), ("web", 3, 1)], {"vq"})
        assert [each.jobs["min_replicas", "priority"].row(0) for each in (kueue, volcano)] == [(4, 7), (2, 0)]


def test_a_setting_holds_under_both(file):
    trace = load(file(HIGH, batch_job(FOR_BOTH, FOR_VOLCANO)), settings=["jobs.j.priority=3", "jobs.j.min_replicas=3"])
    assert trace.jobs["min_replicas", "priority"].row(0) == (3, 3)


def test_a_misplaced_tag_is_a_warning_and_no_caveat(file):
    trace = load(file(batch_job({"annotations": {QUEUE: "lq"}}, template(metadata={"labels": {VOLCANO_QUEUE: "vq"}}))))
    assert (queues(trace), trace.notes.caveats) == (["default"], {})
    assert sum("misplaced" in each for each in trace.notes.warnings) == 2


def test_the_name_of_a_deployment_cancels_all_its_pods(file):
    trace = load(file(service(metadata=IN_KUEUE | {"annotations": {"lab/deleted-at": "9"}})))
    assert trace.changes["at", "target"].rows() == [(9000, 0), (9000, 1), (9000, 2)]


def in_group(name, **annotations):
    labels = {QUEUE: "lq", "kueue.x-k8s.io/pod-group-name": "g"}
    return live_pod(
        name, {"labels": labels, "annotations": {"kueue.x-k8s.io/pod-group-total-count": "2"} | annotations}
    )


@pytest.mark.parametrize(
    "documents",
    [
        [in_group("c", **{"lab/at": "9"}), in_group("b", **{"lab/at": "5"}), in_group("a")],
        [{"manifests": [in_group("a")], "changes": [{"at": 5, "apply": [in_group("b")]}]}],
    ],
)
def test_a_pod_group_arrives_with_the_pod_that_completes_it(file, documents):
    jobs = load(file(*documents)).jobs
    assert (jobs["job", "replicas", "submit"].rows(), "missing_pods" in jobs) == ([("g", 2, 5000)], False)


@pytest.mark.parametrize(
    ("schedule", "more", "hours"),
    [
        ("0 */20 * * *", {}, [0, 20, 24, 44, 48]),
        ("@daily", {"timeZone": "Asia/Tokyo"}, [15, 39]),
        ("0 1 3 * fri", {}, [25]),
        ("0 0 1 feb *", {}, [31 * 24]),
    ],
)
def test_a_cron_job_runs_as_long_as_the_scenario(file, schedule, more, hours):
    trace = load(file({"manifests": [cron_job(schedule, **more)], "expect": [{"at": "48h", "running": {"cron-0": 1}}]}))
    assert (trace.jobs["submit"] // 3_600_000).to_list() == hours


def test_claimed_devices(file):
    devices = {"requests": [{"name": "a", "exactly": {"deviceClassName": "gpu.example.com", "count": 2}}]}
    claim = manifest("resource.k8s.io/v1", "ResourceClaimTemplate", "two", spec={"spec": {"devices": devices}})
    job = batch_job(IN_KUEUE, template(0, resourceClaims=[{"name": "a", "resourceClaimTemplateName": "two"}]))
    mapping = {"name": GPU, "deviceClassNames": ["gpu.example.com"]}
    for quota in (7, 8):
        scenario = {
            "policy": {"scheduler": "kueue", "resources": {"deviceClassMappings": [mapping]}},
            "queues": [{"name": "lq", "capability": {"gpu": quota}}],
            "nodes": [{"name": "n", "resources": {"gpu": 16, "gpu.example.com": 16}}],
            "manifests": [job, claim],
            "expect": [{"at": 0, "admitted": {"j": quota == 8}}],
        }
        assert lab.check(file(scenario), expect_only=True).ok


@pytest.mark.parametrize("policy", ["kueue", "volcano"])
def test_an_export_reads_back(file, tmp_path, policy):
    sidecar = {"restartPolicy": "Always", "resources": {"requests": {"cpu": 2}}}
    pod = template(initContainers=[sidecar, {"resources": {"requests": {"cpu": 3}}}])
    path = file(node(), service(pod=pod), leader_worker_set())
    lab.export(path, policy, out=tmp_path / "out")
    before, after = (load(each, policy == "kueue").jobs for each in (path, tmp_path / "out"))
    columns = ("job", "replicas", "resource:cpu", "containers")
    assert after[columns].sort(columns).rows() == before[columns].sort(columns).rows()


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (cron_job("* * *"), "spec.schedule: .* write five fields"),
        (cron_job("61 * * * *"), "numbers from 0 to 59"),
        (cron_job("@daily", timeZone="Mars/Base"), "spec.timeZone: .* not a time zone"),
        (
            app_wrapper({"template": {"a": []}, "podSets": [{"path": "template.a[3]"}]}),
            "path: there is no pod template",
        ),
        (ray_job(submissionMode="http"), "spec.submissionMode"),
        (ray_job(rayClusterSpec={}), "headGroupSpec.template.spec.containers: this is required"),
    ],
)
def test_bad_input(file, document, message):
    with pytest.raises(lab.InputError, match=rf"m\.yaml:\d+: .*{message}"):
        load(file(document))


def spark(metadata=None, driver=None, executor=None, **spec):
    roles = {"driver": {"cores": 1, "memory": "1g"} | (driver or {})}
    roles["executor"] = {"instances": 4, "cores": 2, "memory": "10g"} | (executor or {})
    return manifest("sparkoperator.k8s.io/v1beta2", "SparkApplication", "pi", metadata or {}, spec=roles | spec)


@pytest.mark.parametrize(
    ("application", "mebibytes"),
    [
        (spark(), [1024 + 384, 10240 + 1024]),
        (spark(type="Python"), [1024 + 409, 10240 + 4096]),
        (spark(executor={"memoryOverhead": "512"}, memoryOverheadFactor="0.5"), [1024 + 512, 10240 + 512]),
    ],
)
def test_sparks_pods_ask_for_its_overhead(file, application, mebibytes):
    trace = load(file(application), for_kueue=False)
    assert (trace.jobs["resource:memory"] // 2**20).to_list() == mebibytes
    assert (trace.jobs["resource:cpu"].to_list(), trace.notes.unmodelled) == ([1000, 2000], [])


@pytest.mark.parametrize(("quota", "room", "pods"), [("41Gi", "46Gi", 5), ("41Gi", "41Gi", 4), ("40Gi", "46Gi", 0)])
def test_kueue_does_not_count_sparks_overhead(write, quota, room, pods):
    scenario = {
        "nodes": [{"name": "n", "resources": {"cpu": 9, "memory": room}}],
        "queues": [{"name": "lq", "capability": {"cpu": 1, "memory": quota}}],
        "manifests": [spark(IN_KUEUE)],
    }
    result = lab.run(write("s.yaml", yaml.safe_dump(scenario)), "kueue")
    assert result.events.filter(kind="start", time=0)["pods"].sum() == pods
    assert "no-queue-overuse" not in result.violations["invariant"]


@pytest.mark.parametrize(("cores", "caveats"), [(1, set()), (4, {"wait-of-spark-executors-for-their-driver"})])
def test_sparks_executors_may_be_a_gang_of_their_own(file, cores, caveats):
    grouped = {"schedulerName": "volcano", "annotations": {"scheduling.k8s.io/group-name": "gang"}}
    gang = manifest("scheduling.incubator.k8s.io/v1alpha1", "PodGroup", "gang", spec={"minMember": 3})
    trace = load(file(spark(driver={"schedulerName": "volcano", "cores": cores}, executor=grouped), gang), False)
    assert trace.jobs["job", "replicas", "min_replicas"].rows() == [("pi", 1, 1), ("pi-executor", 4, 3)]
    assert trace.notes.caveats.keys() - {"made-up-cluster"} == caveats


@pytest.mark.parametrize(("version", "kind"), [("argoproj.io/v1alpha1", "Workflow"), ("flow.volcano.sh/v1", "JobFlow")])
def test_a_workflow_that_is_not_read_is_a_caveat_even_alone(file, version, kind):
    trace = load(file(manifest(version, kind, "flow", spec={"templates": [{"steps": []}]})))
    assert list(trace.notes.caveats) == [kind.lower()]


@pytest.mark.parametrize(
    ("resource", "is_typo"), [("gpucores", False), ("vgpu", False), ("all-gpu", False), ("gpus", True)]
)
def test_a_resource_of_shared_gpus_is_no_typo(file, resource, is_typo):
    pod = {"spec": {"containers": [{"name": "main", "resources": {"limits": {GPU: 1, f"nvidia.com/{resource}": 30}}}]}}
    assert any(each.looks_meant for each in load(file(service(pod=pod))).notes.caveats.values()) == is_typo


SIDECAR = {"name": "side", "restartPolicy": "Always", "resources": {"requests": {"cpu": 1}}}


@pytest.mark.parametrize(
    ("spec", "last_version", "next_version"),
    [
        ({"overhead": {"cpu": 1}}, "1.5", "1.6"),
        ({"initContainers": [SIDECAR, SIDECAR]}, "1.9", "1.10"),
        ({"resources": {"requests": {"cpu": 1}}}, "1.14", "1.15"),
        ({"initContainers": [SIDECAR]}, None, "1.9"),
    ],
)
def test_an_old_volcano_that_counts_a_pod_otherwise_is_a_caveat(file, spec, last_version, next_version):
    def caveats(version):
        summary = lab.run(file(batch_job({}, template(**spec))), f"volcano-{version}").summary
        return sum("counts a pod's" in each["subject"] for each in summary["caveats"])

    assert caveats(next_version) == 0
    assert last_version is None or caveats(last_version) == 1
