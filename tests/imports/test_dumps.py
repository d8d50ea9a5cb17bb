"""Dumps of a cluster: pods, owners, repeats, snapshots, and the same from Prometheus."""

import json

import pytest
import yaml
from polars.testing import assert_frame_equal

import lab
from tests.imports.samples import DAY, answer, pod_series, series
from tests.support.manifests import (
    GPU,
    MONDAY,
    at,
    batch_job,
    job,
    listed,
    manifest,
    node,
    pod,
    pod_group,
    queue,
    ran,
    seen,
    task,
)

KUEUE = "kueue.x-k8s.io/v1beta2"


def owned(kind, name, uid=None):
    return {"ownerReferences": [{"kind": kind, "name": name, "uid": uid}]}


def live(name, created, start=None, end=None, on=None, gpus=1, **metadata):
    state = {"terminated" if end else "running": {"startedAt": start and at(start), "finishedAt": end and at(end)}}
    status = {"phase": "Succeeded" if end else "Running" if start else "Pending"}
    status["containerStatuses"] = [{"state": state}] if start else []
    spec = {"nodeName": on, "containers": [{"resources": {"limits": {GPU: gpus}}}]}
    return manifest("v1", "Pod", name, {"creationTimestamp": at(created), **metadata}, spec=spec, status=status)


def conditions(**times):
    return [{"type": kind, "status": "True", "lastTransitionTime": at(time)} for kind, time in times.items()]


def workload(name, created, metadata, **times):
    spec = {"queueName": "main", "podSets": [{"name": "main", "count": 2, "template": pod()}]}
    metadata = {"creationTimestamp": at(created), **metadata}
    return manifest(KUEUE, "Workload", name, metadata, spec=spec, status={"conditions": conditions(**times)})


@pytest.fixture
def dump(write):
    return lambda *objects, name="dump": write(name, listed(*objects))


def minutes(jobs, *columns):
    return [(row[0], *(cell and cell / 60 for cell in row[1:])) for row in jobs.select("job", *columns).rows()]


def test_pods_make_one_job_for_each_group_or_owner(dump):
    group = {"annotations": {"scheduling.k8s.io/group-name": "g"}}
    found = lab.load(
        dump(
            live("g-0", "10:00", "10:01", "10:05", **group),
            live("g-1", "10:00", "10:02", "10:09", gpus=2, **group),
            live("try-1", "10:00", "10:00", "10:03", **owned("Job", "retried")),
            live("try-2", "10:03", "10:04", "10:07", **owned("Job", "retried")),
            live("bare", "10:05"),
            live("agent", "09:00", "09:00", **owned("DaemonSet", "agent")),
        )
    )
    assert minutes(found.jobs, "submit", "duration") == [("g", 0, 7), ("g", 0, 7), ("retried", 0, 6), ("bare", 5, None)]
    assert (found.jobs["replicas"].to_list(), found.summary["skipped"]) == ([1] * 4, {"daemon-pod": 1})
    assert "pod times do not show the wait before admission" in found.summary["warnings"][0]


def test_a_workload_its_owner_and_their_pods_are_one_job(dump):
    path = dump(
        live("b-x", "10:10", "10:11", "10:20", **owned("Job", "b")),
        batch_job("b", parallelism=2),
        workload("job-b-123", "10:00", owned("Job", "b"), Admitted="10:10", Finished="10:20"),
        live("p", "10:00", "10:31", "10:40", labels={"kueue.x-k8s.io/pod-group-name": "group"}),
        workload("group", "10:00", owned("Pod", "p"), Admitted="10:30"),
    )
    found = lab.load(path)
    assert minutes(found.jobs, "recorded_start", "duration") == [("b", 11, 9), ("group", 31, 9)]
    assert found.summary["warnings"] == []


def test_a_kubeflow_job(dump):
    roles = {"Master": {"template": pod()}, "Worker": {"replicas": 3, "template": pod()}}
    spec = {"pytorchReplicaSpecs": roles, "runPolicy": {"schedulingPolicy": {"minAvailable": 2, "queue": "q"}}}
    status = {"startTime": at("10:00"), "completionTime": at("10:30"), "conditions": conditions(Running="10:10")}
    path = dump(
        manifest("kubeflow.org/v1", "PyTorchJob", "t", {"creationTimestamp": at("10:00")}, spec=spec, status=status),
        pod_group("t", owned("PyTorchJob", "t"), minMember=2, queue="q"),
        batch_job("t"),
    )
    jobs = lab.load(path).jobs
    assert jobs.select("task", "queue", "replicas", "min_replicas", "duration").rows()[:2] == [
        ("master", "q", 1, 2, 1200),
        ("worker", "q", 3, 2, 1200),
    ]


@pytest.mark.parametrize("with_owner", [True, False])
def test_a_job_set_and_its_jobs(dump, with_owner):
    spec = {
        "replicatedJobs": [{"name": "w", "replicas": 2, "template": {"spec": {"parallelism": 2, "template": pod()}}}]
    }
    status, born = {"conditions": conditions(Completed="10:30")}, {"creationTimestamp": at("10:00")}
    owner = manifest("jobset.x-k8s.io/v1alpha2", "JobSet", "s", born, spec=spec, status=status)
    children = [
        batch_job(name, parallelism=2, status={"startTime": at("10:10"), "completionTime": at("10:30")})
        for name in "ab"
    ]
    for child in children:
        child["metadata"] |= owned("JobSet", "s")
    found = lab.load(dump(*[owner] * with_owner, *children, live("p", "10:10", "10:10", "10:30", **owned("Job", "a"))))
    assert (found.summary["jobs"], found.summary["pods"], found.jobs["duration"][0]) == (1, 4, 1200)


TUESDAY = [seen("a", "1", "10:00", "10:01", "10:21", version=10), seen("b", "4", "10:30", "10:30", "10:34")]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("way", ["files", "folder", "appended", "yaml"])
def test_repeated_dumps_merge_by_uid(write, tmp_path, way, order):
    texts = [listed(*each) for each in (MONDAY, TUESDAY)[::order]]
    files = [write(f"dumps/{index}.json", text) for index, text in enumerate(texts)]
    given = {
        "files": files,
        "folder": tmp_path / "dumps",
        "appended": write("all", "".join(texts)),
        "yaml": write("all.txt", yaml.safe_dump_all(map(json.loads, texts))),
    }
    found = lab.load(given[way])
    assert sorted(minutes(found.jobs, "duration")) == [("a", 20), ("b", 1), ("b#2", 4), ("c", 30)]
    assert "1 object had not ended when last seen" in found.summary["warnings"][0]


def test_lists_of_different_things_end_nothing(dump):
    one = dump(seen("a", "1", "10:00", "10:01"), node("x", metadata={"uid": "x"}), name="one")
    other = dump(seen("b", "2", "09:00", "11:00"), node("y", metadata={"uid": "y"}), name="other")
    found = lab.load([one, other])
    assert (found.jobs["duration"].to_list(), found.nodes.height) == ([None, None], 2)


def test_a_large_dump_names_the_bad_object(dump, refusal):
    objects = [seen(f"j{number}", str(number), "10:00", "10:01", "10:02") for number in range(300)]
    objects[200]["spec"]["tasks"][0]["replicas"] = "many"
    objects[250]["spec"]["minAvailable"] = 5
    path = dump(*objects)
    assert path.stat().st_size > 2**18
    assert "items[200].spec.tasks[0].replicas: 'many' is not a number" in refusal(path)
    summary = lab.load(path, skip_bad_rows=True).summary
    assert (summary["jobs"], summary["skipped"]) == (298, {"bad-row": 2})
    assert "is the file cut off?" in refusal(path.write_text(path.read_text()[:-50]) and path)


def of(task_name):
    return owned("Job", "running") | {"annotations": {"volcano.sh/task-spec": task_name}}


CLUSTER = [
    *(node("n0", 4), node("n1", 4), node("off", 8, unschedulable=True), queue("default")),
    job("older", {"creationTimestamp": at("09:00")}, tasks=[task(replicas=2)]),
    job("done", {"creationTimestamp": at("08:00")}, ran("08:00", "08:30")),
    job(
        "running",
        {"creationTimestamp": at("10:00")},
        ran("10:00", "10:00", "Running"),
        tasks=[task("a", 2), task("b", 3)],
    ),
    *(live(f"a-{on}", "10:00", "10:00", on=on, **of("a")) for on in ("n0", "n1")),
    *(live(f"b-{on}", "10:00", "10:00", on=on, **of("b")) for on in ("n0", "n1", "off")),
    live("agent", "07:00", "07:00", on="n0", **owned("DaemonSet", "agent")),
    live("web", "07:00", "07:00", on="n1", gpus=2, **owned("ReplicaSet", "web")),
]


def test_a_live_cluster_is_a_snapshot(dump, tmp_path):
    found = lab.load(path := dump(*CLUSTER), out=tmp_path / "now")
    assert found.nodes.select("name", "gpu").rows() == [("n0", 3), ("n1", 2), ("off", 8)]
    assert found.summary["skipped"] == {"daemon-pod": 1, "other-pod": 1}
    result = lab.run(path)
    assert result.summary["policy"] == "volcano"
    assert result.jobs.select("job", "submit", "outcome").rows() == [
        ("done", 0, "finished"),
        ("older", 7200, "waiting"),
        ("running", 7200, "running"),
    ]
    placed = result.events.filter(kind="start", reason="snapshot").select("task", "node").rows()
    assert sorted(placed) == [("a", "n0"), ("a", "n1"), ("b", "n0"), ("b", "n1"), ("b", "off")]
    assert_frame_equal(lab.run(tmp_path / "now").events, result.events)


def test_the_past_is_over_by_the_time_of_a_snapshot(dump):
    long = [job(name, {"creationTimestamp": at("08:00")}, ran("08:00", "09:59")) for name in "ab"]
    path = dump(node("n", 1), *long, live("p", "10:00", "10:00", on="n", **owned("Job", "now")))
    assert lab.run(path).jobs.select("job", "end").rows() == [("a", 7140), ("b", 7200), ("now", None)]


def test_the_same_dump_as_a_history(dump):
    found = lab.load(dump(*CLUSTER), from_="kubernetes-history")
    assert dict(minutes(found.jobs, "submit")) == {"older": 120, "done": 60, "running": 180, "web": 0}
    assert "placed" not in found.jobs.columns


def test_a_snapshot_under_kueue(dump, tmp_path):
    quota = {"coveredResources": [GPU], "flavors": [{"name": "f", "resources": [{"name": GPU, "nominalQuota": 3}]}]}
    path = dump(
        node("n", 8),
        manifest(KUEUE, "ResourceFlavor", "f"),
        manifest(KUEUE, "ClusterQueue", "team", spec={"namespaceSelector": {}, "resourceGroups": [quota]}),
        manifest(KUEUE, "LocalQueue", "main", spec={"clusterQueue": "team"}),
        workload("w1", "09:00", owned("Job", "waits")),
        workload("w2", "10:00", owned("Job", "runs"), Admitted="10:00"),
        *(live(name, "10:00", "10:00", on="n", **owned("Job", "runs")) for name in "pq"),
    )
    lab.load(path, out=tmp_path / "now")
    for result in (lab.run(path), lab.run(tmp_path / "now")):
        assert result.summary["policy"] == "kueue"
        assert sorted(result.jobs.select("job", "queue", "outcome").rows()) == [
            ("runs", "team", "running"),
            ("waits", "team", "waiting"),
        ]


def test_prometheus_gives_pods_and_nodes(write):
    text = answer(
        *(
            each
            for name in "ab"
            for each in pod_series(name, DAY + 60, DAY + 660, 2, created_by_kind="Job", created_by_name="j")
        ),
        *pod_series("agent", DAY, None, 1, created_by_kind="DaemonSet", created_by_name="agent", node="n"),
        series("kube_node_status_allocatable", 8, node="n", resource="nvidia_com_gpu"),
        series("kube_node_labels", 1, node="n", label_nvidia_com_gpu_product="A100"),
        series("up", 1),
    )
    found = lab.load(write("answer", text))
    assert found.jobs.select("job", "queue", "replicas", "gpu", "recorded_start", "duration").rows() == [
        ("j", "bio", 2, 2, 60, 600)
    ]
    assert found.nodes.select("name", "gpu", "gpu_model").rows() == [("n", 7, "A100")]
    assert "not modelled, and passed over: the metric 'up'" in found.summary["warnings"]


def test_in_a_range_a_pod_ends_with_its_samples(write):
    files = []
    for index, each in enumerate(pod_series("a", DAY + 60, None, 1)):
        name, value = each["metric"].pop("__name__"), each.pop("value")[1]
        each["values"] = [[DAY + 300, value], [DAY + 900, value]]
        files.append(write(f"{index}-{name}.json", answer(each)))
    assert lab.load(files).jobs["duration"].to_list() == [840]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"status": "error", "errorType": "bad_data", "error": "parse error"}', "Prometheus refused the query"),
        (answer(), "there is no series of kube-state-metrics here"),
        (answer(*pod_series("a", DAY, None, 1)[1:]), "no series is kube_pod_created"),
        (answer({"metric": {"pod": "a"}, "value": [1, "1"]}), "this has no __name__"),
    ],
    ids=range(4),
)
def test_answers_that_will_not_do(write, refusal, text, message):
    assert message in refusal(write("answer", text))
