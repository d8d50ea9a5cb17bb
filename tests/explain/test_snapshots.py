"""`lab explain` on dumps of a cluster, whose states are fact.

`dumps/live-kueue.json.gz` is what kubectl printed on a control plane with Kueue 0.19.2 and Kubernetes 1.34.3.
"""

import gzip
import json
from pathlib import Path

import pytest

import lab
from tests.support.manifests import GPU, at, listed, manifest, node, pod, pod_group, queue, ran, task
from tests.support.manifests import job as volcano_job

DUMPS = Path(__file__).parent / "dumps"
LIVE = DUMPS / "live-kueue.json.gz"
KUEUE = "kueue.x-k8s.io/v1beta2"
POLICIES = [None, *(pytest.param(each, marks=pytest.mark.sampled(1)) for each in ("strict", "fifo", "easy", "drf"))]

PENDING = {
    "finetune": ("admitted", "no-node", "1 is not ready", "Unschedulable"),
    "vit-eval": ("admitted", "no-node", "1 is cordoned", "Unschedulable"),
    "decode-big": ("admitted", "no-node", "untolerated taint nvidia.com/gpu", "Insufficient cpu"),
    "zone-c": ("admitted", "no-node", "its node affinity", "node affinity"),
    "diffusion": ("pending", "quota", "8 asked > 0 available in flavor h100", "8 more needed"),
    "too-big": ("pending", "ceiling", "16 asked > 12", "maximum capacity (12)"),
    "visitor": ("pending", "namespace", "'guest' has no label team", "doesn't match ClusterQueue selector"),
    "typo": ("pending", "queue-missing", "no LocalQueue 'mian'", "LocalQueue mian doesn't exist"),
    "no-toleration": ("pending", "no-flavor", "the flavor a100 is passed over", "untolerated taint"),
    "paused": ("deactivated", "deactivated", "not active", "The workload is deactivated"),
}
"""Of the live cluster: the state, the cause, words of the lab's, and words of the cluster's."""
RUNNING = {
    "llm-old": ["h100-1"],
    "resnet": ["a100-0"],
    "sweep": ["a100-1", "a100-1"],
    "llm-pretrain": ["h100-0"],
    "tokenize": ["cpu-0", "cpu-1"],
    "adhoc": ["cpu-0"],
    "probe": ["a100-1"],
}


def explain(trace, job=None, **flags):
    return lab.explain(trace, job, **{"remedies": False} | flags)


def by_name(listing):
    return {each.job: each for each in listing.pending}


def said(answer):
    return " ".join(map(str, answer.cluster_messages))


@pytest.fixture
def dump(write):
    return lambda *objects, name="dump.json": write(name, listed(*objects))


@pytest.fixture
def live_objects():
    return json.loads(gzip.decompress(LIVE.read_bytes()))["items"]


def test_every_pending_job_of_a_live_cluster_has_its_true_cause():
    pending = by_name(explain(LIVE))
    assert pending.keys() == PENDING.keys()
    for name, (state, reason, ours, theirs) in PENDING.items():
        job = pending[name]
        assert (job.observed, job.main_cause.reason) == (state, reason), name
        assert ours in job.main_cause.message and theirs in said(job), name
    holders = [each.job for each in pending["finetune"].main_cause.holders]
    assert holders == ["resnet", "sweep", "probe", "serving/embedder-7d6b9ccbdd-677w6"]


def test_a_run_shows_no_times_until_some_job_has_an_end(call):
    _, out, err = call("run", LIVE)
    assert "2 finished, 7 still running, 10 still waiting" in out
    assert not any(word in out for word in ("never started", "makespan", "Wait", "GPU-h"))
    assert "waits and GPU-hours mean nothing" in err
    assert "Volcano" not in err
    _, out, err = call("run", LIVE, "--set", "jobs.resnet.duration=1h")
    assert ("mean wait" in out, "mean nothing" in err) == (True, False)


def test_no_figure_or_verdict_rests_on_waits_without_end_times(tmp_path):
    compared = lab.compare(LIVE, ["kueue", "fifo", "srtf"], report=tmp_path / "report.html").summary
    assert compared["conclusion"][0].startswith("Waits cannot be judged")
    for variant in compared["variants"]:
        known = {name for name, value in variant["metrics"].items() if value is not None}
        assert known == {"preemptions", "rejected"}
        assert {group["wait_mean"] for by in ("queues", "sizes") for group in variant[by].values()} == {None}
        assert variant["waits"] == variant["winners"] == variant["losers"] == []
    assert "waits are not known" in (tmp_path / "report.html").read_text()
    with pytest.raises(lab.InputError, match="no job of the snapshot has an end time"):
        lab.sweep(LIVE, ["fifo", "srtf"])


@pytest.mark.parametrize(
    ("flags", "failures"),
    [
        ({"slo": "wait_p95 < 1000d"}, ["no-end-times"]),
        ({"slo": "size:*.wait_mean < 1s"}, ["no-end-times"]),
        ({"against": LIVE, "accept": ["no-base-queue:unmanaged", "no-base-queue:mian"]}, ["no-end-times"]),
        ({"slo": "rejected == 0"}, []),
        ({"slo": "wait_p95 < 1s", "accept": "no-end-times"}, []),
        ({"slo": "preemptions > 100"}, ["slo"]),
        ({"slo": "wait_p95 < 1s", "set": "jobs.resnet.duration=1h"}, ["slo"]),
    ],
)
def test_the_gate_does_not_judge_waits_without_end_times(flags, failures):
    [verdict] = lab.check(LIVE, **flags).verdicts
    assert [each.accept or each.kind for each in verdict.details] == failures


def test_a_live_cluster_keeps_its_pods_and_its_quota():
    starts = lab.run(LIVE).events.filter(kind="start", reason="snapshot")
    placed = {name: [] for name in RUNNING}
    for name, where, pods in starts.sort("node")["job", "node", "pods"].rows():
        placed[name] += [where] * pods
    assert placed == RUNNING
    for name, used in (("vision", [7, 4]), ("nlp", [4, 12])):
        causes = explain(LIVE, name).causes
        assert [each.available for each in causes if (each.stage, each.resource) == ("use", GPU)] == used


@pytest.mark.parametrize(
    ("job", "state", "message"),
    [
        (
            "vision/sweep",
            "running",
            "sweep is running, with 2 pods on a100-1, and holds quota in a100 and default-flavor",
        ),
        ("crashy", "finished", "crashy has failed"),
        (
            "diffusion",
            "waiting",
            "diffusion is pending; it waits for one of these to end: llm-pretrain, llm-old and vit-eval",
        ),
    ],
)
def test_the_first_line(job, state, message):
    answer = explain(LIVE, job)
    assert (answer.state, answer.message, answer.start) == (state, message, None)


@pytest.mark.parametrize("flags", [(), ("--at", "1d")])
def test_no_future_is_invented(call, flags):
    status, out, err = call("explain", LIVE, "finetune", "--no-remedies", *flags)
    assert (status, "waits for one of these to end" in out, "the cluster says: Pod finetune-" in out) == (0, True, True)
    assert not any(word in out + err for word in ("never", "Timeline", "timed-out"))
    assert ("this is about its present" in err) == bool(flags)


def test_a_dump_is_told_what_it_lacks_until_it_is_given(dump, live_objects):
    kinds = ("Namespace", "WorkloadPriorityClass")
    partial = dump(*(each for each in live_objects if each["kind"] not in kinds))
    answer = explain(partial, "guest/visitor")
    assert (answer.state, [each.reason for each in answer.causes]) == ("waiting", ["would-start"])
    assert "doesn't match ClusterQueue selector" in said(answer)
    for resource in ("cohorts,clusterqueues", "namespaces", "workloadpriorityclasses"):
        assert sum(f"`kubectl get {resource} -o json" in each for each in answer.warnings) == 1
    assert any("starts 1 job that the snapshot has pending" in each for each in lab.run(partial).summary["warnings"])
    rest = [each for each in live_objects if each["kind"] in (*kinds, "ClusterQueue")]
    rest.append(manifest(KUEUE, "Cohort", "research"))
    answer = explain(partial, "visitor", cluster=dump(*rest, name="rest.json"))
    assert ([each.reason for each in answer.causes], answer.warnings) == (["namespace"], ())


@pytest.mark.sampled(1)
@pytest.mark.parametrize("policy", ["strict", "easy", "volcano", "edl"])
def test_the_same_jobs_are_pending_under_any_policy(policy):
    pending = by_name(explain(LIVE, policy=policy))
    assert pending.keys() == PENDING.keys()
    assert pending["paused"].main_cause.reason == "deactivated"


@pytest.mark.parametrize(
    ("name", "words", "holders"),
    [
        ("taint", "untolerated taint dedicated=serving:NoSchedule", ["s1"]),
        ("notready", "2 are not ready", ["s1"]),
        ("inactive", "its Workload is not active", []),
        ("deploy", "4 lack gpu", ["s1", "serving/llama-serve-5d9-0", "serving/llama-serve-5d9-1"]),
    ],
)
def test_a_pending_job_is_not_said_to_run(name, words, holders):
    answer = explain(DUMPS / f"{name}.yaml", "mine")
    (cause,) = answer.causes
    assert (answer.state, words in cause.message, [each.job for each in cause.holders]) == ("waiting", True, holders)


def test_a_remedy_for_a_snapshot_can_be_tried():
    path = DUMPS / "inactive.yaml"
    (remedy,) = explain(path, "mine", remedies=True).confirmed_edits
    assert remedy.message == "make its Workload active again"
    answer = explain(path, "mine", set=remedy.set)
    assert (answer.state, answer.observed) == ("running", "deactivated")
    assert "would start at once with these edits" in answer.message


def owned(kind, name):
    return {"creationTimestamp": at("10:00"), "ownerReferences": [{"kind": kind, "name": name}]}


def asking(gpus, metadata=None, ports=(), **spec):
    return pod(metadata, containers=[{"resources": {"requests": {GPU: gpus}}, "ports": list(ports)}], **spec)


def condition(kind, status="True", message=None):
    return {"type": kind, "status": status, "message": message, "lastTransitionTime": at("10:00")}


def live_pod(name, owner, gpus, on=None, phase=None, labels=None, status=None, **spec):
    status = {"phase": phase or ("Running" if on else "Pending"), "startTime": on and at("10:00"), **(status or {})}
    status["conditions"] = [] if on else [condition("PodScheduled", "False", "0/2 nodes are available")]
    spec = asking(gpus, nodeName=on, **spec)["spec"]
    return manifest("v1", "Pod", name, owned(*owner) | {"labels": labels}, spec=spec, status=status)


def gang(name, gpus, phase, on=(), pods=1, to="a", **spec):
    """A Volcano Job with its PodGroup and, once that is admitted, its pods."""
    state = {"state": {"phase": "Running" if phase == "Running" else "Pending", "lastTransitionTime": at("10:00")}}
    tasks = [task(replicas=pods, template=asking(gpus, **spec))]
    status = {"phase": phase, "conditions": [condition("Unschedulable", message=f"{name} is not ready")]}
    nodes = [] if phase == "Pending" else [*on, *[None] * (pods - len(on))]
    return [
        volcano_job(name, {"creationTimestamp": at("10:00")}, state, queue=to, tasks=tasks),
        pod_group(name, owned("Job", name), status, minMember=pods, queue=to, minResources={GPU: gpus * pods}),
        *(live_pod(f"{name}-{index}", ("Job", name), gpus, each) for index, each in enumerate(nodes)),
    ]


NODES = [node("n0"), node("n1"), live_pod("agent", ("DaemonSet", "agent"), 0, "n0")]
VOLCANO = [
    *(*NODES, queue("a", capability={GPU: 14}), queue("b") | {"status": {"state": "Closing"}}),
    *gang("older", 4, "Pending"),
    *gang("twin", 4, "Pending"),
    *gang("third", 4, "Pending"),
    *gang("runs", 3, "Running", ["n0", "n1"], pods=2),
    *gang("admitted", 6, "Inqueue"),
    *gang("late", 1, "Pending", to="b"),
]


def test_a_podgroup_keeps_its_admission(dump):
    """Admitted in their order of age, `older` would start and `admitted` would wait for the queue."""
    pending = by_name(explain(dump(*VOLCANO)))
    assert {name: (each.observed, each.main_cause.reason) for name, each in pending.items()} == {
        **dict.fromkeys(("older", "twin", "third"), ("pending", "ceiling")),
        "admitted": ("admitted", "no-node"),
        "late": ("pending", "queue-closed"),
    }
    assert "6 allocated + 6 admitted + 4 asked > 14" in pending["older"].main_cause.message
    assert said(pending["older"]) == "PodGroup older: older is not ready"
    assert said(pending["admitted"]).endswith("Pod admitted-0: 0/2 nodes are available")
    result = lab.run(dump(*VOLCANO))
    assert result.jobs.filter(outcome="running")["job"].to_list() == ["runs"]
    assert result.events.filter(kind="admit")["job", "reason"].sort("job").rows() == [
        ("admitted", "snapshot"),
        ("runs", "snapshot"),
    ]


@pytest.mark.parametrize("policy", POLICIES)
def test_the_list_says_what_each_answer_does(dump, policy):
    path = dump(*VOLCANO)
    for each in explain(path, policy=policy).pending:
        alone = explain(path, each.job, policy=policy)
        assert (alone.state, alone.message, alone.causes) == ("waiting", each.message, each.causes)


def test_the_list_in_text_and_json(dump, call):
    path = dump(*VOLCANO)
    out = call("explain", path)[1]
    assert out.startswith("5 jobs are pending")
    assert "ceiling, queue a, nvidia.com/gpu: 3 jobs\n  older, twin, third\n" in out
    assert "waits for one of these to end: " in out
    summary = json.loads(call("explain", path, "--format", "json")[1])
    assert [each["jobs"] for each in summary["groups"]] == [["older", "twin", "third"], ["admitted"], ["late"]]
    assert {each["state"] for each in summary["jobs"]} == {"waiting"}


def test_only_a_snapshot_has_a_list(call):
    status, _, err = call("explain", "guarantee-raised")
    assert (status, "this is no snapshot of a cluster" in err) == (2, True)


@pytest.mark.parametrize("policy", POLICIES)
def test_a_job_does_not_wait_for_one_that_only_the_model_starts(dump, policy):
    jobs = [*gang("runs", 8, "Running", ["n0"]), *gang("first", 8, "Inqueue"), *gang("second", 8, "Inqueue")]
    pending = by_name(explain(dump(*NODES, queue("a"), *jobs), policy=policy))
    assert pending["first"].message == "first is admitted, and is pending, though the lab's model would start it"
    assert pending["second"].message == "second is admitted, and is pending"
    assert "there is enough but for first, which only the lab's model" in pending["second"].causes[0].message
    assert [each.job for each in pending["second"].causes[0].holders] == ["runs"]


def test_pods_that_have_nodes_and_have_not_started(dump):
    waiting = {"containerStatuses": [{"state": {"waiting": {"reason": "ImagePullBackOff"}}}]}
    stuck = live_pod("p", ("Job", "pulls"), 1, "n0", "Pending", status=waiting)
    answer = explain(dump(*NODES, queue("a"), *gang("pulls", 1, "Running")[:2], stuck), "pulls")
    assert (answer.state, answer.observed, answer.nodes) == ("waiting", "starting", ("n0",))
    assert said(answer) == "Pod p: ImagePullBackOff"


def kueue(quota, **spec):
    flavors = [{"name": "f", "resources": [{"name": GPU, "nominalQuota": quota}]}]
    spec |= {"namespaceSelector": {}, "resourceGroups": [{"coveredResources": [GPU], "flavors": flavors}]}
    return [
        manifest(KUEUE, "ResourceFlavor", "f"),
        manifest(KUEUE, "ClusterQueue", "team", spec=spec),
        manifest(KUEUE, "LocalQueue", "main", spec={"clusterQueue": "team"}),
    ]


def workload(name, gpus, *conditions, priority=0, **status):
    spec = {"queueName": "main", "priority": priority, "podSets": [{"name": "main", "template": asking(gpus)}]}
    if any((each["type"], each["status"]) == ("QuotaReserved", "True") for each in conditions):
        status["admission"] = {"clusterQueue": "team", "podSetAssignments": [{"name": "main", "flavors": {GPU: "f"}}]}
    status["conditions"] = list(conditions)
    return manifest(KUEUE, "Workload", f"job-{name}", owned("Job", name), spec=spec, status=status)


ADMITTED = condition("QuotaReserved"), condition("Admitted")
REFUSED = condition("QuotaReserved", "False", "insufficient unused quota")


@pytest.mark.parametrize("policy", POLICIES)
def test_a_backoff_and_an_open_check_are_causes(dump, policy):
    evicted = REFUSED, condition("Evicted", message="Exceeded the PodsReady timeout"), condition("Requeued", "False")
    checks = [{"name": "capacity", "state": "Pending", "message": "waits for nodes"}]
    path = dump(
        *(*NODES, *kueue(8)),
        workload("evicted", 1, *evicted, requeueState={"count": 2, "requeueAt": at("10:04")}),
        workload("checked", 6, condition("QuotaReserved"), admissionChecks=checks),
        workload("next", 4, REFUSED),
    )
    pending = by_name(explain(path, policy=policy))
    assert "queues it again in 4 min" in pending["evicted"].main_cause.message
    assert "Exceeded the PodsReady timeout" in said(pending["evicted"])
    assert (pending["checked"].main_cause.reason, "waits for nodes" in said(pending["checked"])) == (
        "admission-checks",
        True,
    )
    if policy is None:
        assert pending["next"].message == "next is pending; it waits for one of these to end: checked"
        assert lab.run(path).jobs.drop_nulls("start")["job", "start"].rows() == [("evicted", 240)]


def test_an_eviction_in_the_model_changes_no_state(dump):
    path = dump(
        *(*NODES, *kueue(8, preemption={"withinClusterQueue": "LowerPriority"})),
        *(workload("low", 8, *ADMITTED), live_pod("p", ("Job", "low"), 8, "n1")),
        workload("high", 8, REFUSED, priority=9),
    )
    low, high = explain(path, "low"), explain(path, "high")
    assert (low.state, low.nodes, low.causes[0].reason) == ("running", ("n1",), "would-evict")
    assert (high.state, "by evicting low" in high.causes[0].message) == ("waiting", True)


def test_a_dump_without_pods_is_still_explained_as_it_stands(dump):
    path = dump(node("n0"), *kueue(8), workload("mine", 1, REFUSED))
    assert list(by_name(explain(path))) == ["mine"]
    answer = explain(path, "mine")
    assert (answer.state, answer.causes[0].reason) == ("waiting", "would-start")


def test_jobs_that_have_no_pods(dump):
    held = manifest(
        "batch/v1", "Job", "held", {"creationTimestamp": at("10:00")}, spec={"suspend": True, "template": pod()}
    )
    answer = explain(dump(*NODES, *kueue(8), held, workload("admitted", 1, *ADMITTED)))
    pending = by_name(answer)
    assert (pending["held"].main_cause.reason, answer.warnings) == ("suspended", ())
    assert "its controller has made no pod" in pending["admitted"].main_cause.message


@pytest.mark.parametrize(("ready", "state"), [(0, "waiting"), (1, "running")])
def test_a_job_whose_pods_the_dump_lacks_tells_whether_they_run(dump, ready, state):
    status = {"startTime": at("10:00"), "active": 1, "ready": ready}
    own = manifest("batch/v1", "Job", "j", {"creationTimestamp": at("10:00")}, spec={"template": pod()}, status=status)
    assert explain(dump(*NODES, own), "j").state == state


def test_a_finished_job_holds_nothing_at_the_present(dump):
    """On the one node that is left, the replay has not finished the second of them by then."""
    tasks = [task(template=asking(8, terminationGracePeriodSeconds=30))]
    ended = [volcano_job(name, {"creationTimestamp": at("08:00")}, ran("08:00", "09:30"), tasks=tasks) for name in "ab"]
    path = dump(node("n0"), NODES[2], queue("default"), *ended, *gang("mine", 8, "Inqueue", to="default"))
    assert explain(path, "b").message == "b has finished"
    assert [each.reason for each in explain(path, "mine").causes] == ["would-start"]


def test_end_times_give_a_forecast(dump):
    holder = workload("holder", 8, *ADMITTED), live_pod("p", ("Job", "holder"), 8, "n1")
    path, ends = dump(*NODES, *kueue(8), *holder, workload("mine", 8, REFUSED)), "jobs.holder.duration=1h"
    answer = explain(path, "mine", set=ends)
    assert (answer.state, answer.start) == ("waiting", 3600)
    assert explain(path, "mine", set=ends, at="2h").message.startswith("in the snapshot mine is pending; in the lab's")


def terms(kind, app):
    term = {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": "kubernetes.io/hostname"}
    return {"affinity": {kind: {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}


@pytest.mark.parametrize(
    ("of_job", "of_other", "words"),
    [
        ({"ports": [{"hostPort": 80}]}, {"ports": [{"hostPort": 80}]}, "'default/web' takes 80/TCP"),
        (terms("podAntiAffinity", "web"), {}, "'mine' avoids pods like 'default/web'"),
        (terms("podAffinity", "web"), {}, "'mine' needs pods like 'default/web'"),
        (
            {"metadata": {"labels": {"app": "train"}}},
            terms("podAntiAffinity", "train"),
            "keeps away the pods of 'mine'",
        ),
        ({"ports": [{"hostPort": 81}], **terms("podAntiAffinity", "db")}, {"ports": [{"hostPort": 80}]}, None),
        ({}, terms("podAntiAffinity", "web"), None),
    ],
)
def test_ports_and_affinity_of_other_pods_are_a_caveat_where_they_matter(dump, call, of_job, of_other, words):
    other = live_pod("web", ("ReplicaSet", "web"), 0, "n0", labels={"app": "web"}, **of_other)
    status, out, err = call("check", dump(node("n0"), queue("a"), other, *gang("mine", 1, "Inqueue", **of_job)))
    assert (status, "pods that are no jobs" in out) == (int(bool(words)), bool(words)), out
    assert not words or words in err


@pytest.mark.parametrize(("gpus", "is_named"), [(2, True), (0, False)])
def test_other_pods_within_a_resource_quota_are_a_caveat(dump, gpus, is_named):
    quota = manifest("v1", "ResourceQuota", "gpus", spec={"hard": {f"requests.{GPU}": 2}})
    other = live_pod("web", ("ReplicaSet", "web"), gpus, "n0")
    warnings = explain(dump(node("n0"), queue("a"), quota, other, *gang("mine", 1, "Inqueue"))).warnings
    assert any("'default/gpus' also counts 'default/web'" in each for each in warnings) == is_named
