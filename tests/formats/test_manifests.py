"""Kubernetes manifests: what each kind becomes, what is named as not modelled, and what is refused."""

import json
import re
from pathlib import Path

import polars as pl
import pytest
import yaml

import lab
from lab.cli import dispatch
from lab.commands.inputs import Inputs
from tests.support.manifests import (
    GPU,
    KUBE_BATCH,
    at,
    batch_job,
    job,
    manifest,
    node,
    pod,
    pod_group,
    queue,
    ran,
    task,
)

CONF = {"volcano-scheduler.conf": "actions: allocate\n"}


def priority_class(name, value, **more):
    return manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value, **more)


def config_map(name="conf", data=CONF):
    return manifest("v1", "ConfigMap", name, data=data)


@pytest.fixture
def file(write):
    return lambda *documents, name="m.yaml": write(name, yaml.safe_dump_all(documents, sort_keys=False))


def load(path, cluster=(), settings=()):
    inputs = Inputs(path, cluster, settings, "UTC")
    return inputs.load(inputs.source.parts[0])


def unmodelled(trace):
    return {each.name: each.jobs for each in trace.notes.unmodelled}


def parents(queues):
    names = dict(queues.select("number", "name").rows())
    return {name: names.get(parent) for name, parent in queues.select("name", "parent").rows()}


def test_the_example_of_the_manual(write):
    page = (Path(__file__).parents[2] / "docs/manifests.md").read_text()
    assert lab.check(write("example.yaml", re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0])).ok


@pytest.mark.parametrize(
    "documents",
    [
        [node("a"), node("b")],
        [[node("a"), node("b")]],
        [{"apiVersion": "v1", "kind": "List", "items": [node("a"), node("b")]}],
        [
            {
                "apiVersion": "v1",
                "kind": "NodeList",
                "items": [node(n) | {"kind": None, "apiVersion": None} for n in "ab"],
            }
        ],
        [{"manifests": [node("a")]}, node("b")],
        [{"nodes": [{"name": "a", "resources": {"gpu": 8}}], "manifests": [node("b")]}],
    ],
    ids=["documents", "array", "List", "NodeList", "beside a scenario", "in a scenario"],
)
def test_ways_to_hold_objects(file, documents):
    assert load(file(*documents)).nodes.select("name", f"resource:{GPU}").rows() == [("a", 8000), ("b", 8000)]


def test_nodes(file):
    old = node("old") | {"status": {"capacity": {"alpha.kubernetes.io/nvidia-gpu": 2, "ephemeral-storage": "30Ti"}}}
    labelled = node("1.10", metadata={"labels": {"nvidia.com/gpu.product": "A100"}})
    trace = load(file(labelled, old, node("off", unschedulable=True)))
    assert trace.nodes.select("name", "gpu_model", f"resource:{GPU}").rows() == [
        ("1.10", "A100", 8000),
        ("old", None, 2000),
        ("off", None, 8000),
    ]
    assert (trace.nodes["unschedulable"].to_list(), trace.notes.warnings) == ([False, False, True], [])


def test_a_queue(file):
    quotas = {"capability": {"cpu": 8}, "deserved": {"cpu": "4"}, "guarantee": {"resource": {"cpu": "500m"}}}
    written = queue("no", weight=3, priority=7, reclaimable=False, **quotas) | {"status": {"state": "Closing"}}
    columns = ["name", "weight", "priority", "reclaimable", "closed", *(f"{quota}:cpu" for quota in quotas)]
    assert load(file(written)).queues.select(columns).rows() == [("no", 3, 7, False, True, 8000, 4000, 500)]


def test_the_root_need_not_be_given(file):
    assert parents(load(file(queue("a", parent="root"), queue("b", parent="a"))).queues) == {"a": None, "b": "a"}


def test_a_given_root_is_above_all(file):
    path = file(queue("a", parent="root"), queue("b", parent="a"), queue("c"), queue("root"), job())
    assert parents(load(path).queues) == {"a": "root", "b": "a", "c": "root", "root": None, "default": "root"}


def test_a_root_in_another_file_of_the_cluster_caps_every_queue(file, write):
    cluster = [file(node(), queue("a")), file(queue("root", capability={GPU: 1}), name="root.yaml")]
    jobs = write("jobs.csv", "submit,duration,gpu,queue\n0,10,1,a\n0,10,1,b\n")
    assert lab.run(jobs, "greedy", cluster=cluster).jobs["start"].to_list() == [0, 10]


def test_a_volcano_job(file):
    tasks = [task("ps", 1, pod(nodeSelector={"zone": "a"})), task("worker", 4, minAvailable=2)]
    marked = {"annotations": {"volcano.sh/preemptable": False}}
    jobs = load(file(job(tasks=tasks, runningEstimate="1h30m"), job("k", marked, tasks=tasks, minAvailable=2))).jobs
    assert jobs.select("job", "task", "replicas", "task_min_replicas", "min_replicas", "preemptible").rows() == [
        ("j", "ps", 1, 1, 3, True),
        ("j", "worker", 4, 2, 3, True),
        ("k", "ps", 1, 1, 2, False),
        ("k", "worker", 4, 2, 2, False),
    ]
    assert jobs.select("node_selector", "estimate", "duration").row(0) == ('{"zone": "a"}', 5_400_000, None)


def test_json_booleans(write):
    written = job(metadata={"annotations": {"volcano.sh/preemptable": False}}, tasks=[task(template=pod(x=False))])
    trace = load(write("m.jsonl", json.dumps(written)))
    assert (trace.jobs["preemptible"].item(), trace.notes.warnings) == (False, [])


def test_json_escapes(write):
    names = ["\N{ROCKET}", r"\ud83d\ude80"]
    assert load(write("m.json", json.dumps([queue(name) for name in names]))).queues["name"].to_list() == names


def test_what_a_pod_asks_for(file):
    def container(requests, limits=None, **more):
        return {"resources": {"requests": requests, "limits": limits}, **more}

    template = pod(
        containers=[container({"cpu": 1}, {"cpu": 9, GPU: 2}), container({"cpu": 1, "memory": 10})],
        initContainers=[container({"cpu": 1}, restartPolicy="Always"), container({"cpu": 2, "memory": 50})],
        overhead={"cpu": "100m"},
    )
    jobs = load(file(job(tasks=[task(template=template)]))).jobs
    assert jobs.select("resource:cpu", "resource:memory", f"resource:{GPU}").row(0) == (3100, 50, 2000)


def test_a_job_without_an_end_runs_until_cancelled(file):
    path = file({"changes": [{"at": 500, "cancel": "j"}]}, node(), job(), job("k"))
    assert lab.run(path, "greedy").jobs.select("end", "outcome").rows() == [(500, "cancelled"), (None, "running")]


def test_recorded_times(file):
    failed = {
        "startTime": at("10:05"),
        "conditions": [{"type": "Failed", "status": "True", "lastTransitionTime": at("10:06")}],
    }
    path = file(
        job("late", {"creationTimestamp": at("10:01")}, ran("10:02", "10:04")),
        job("running", {"creationTimestamp": at("10:00")}, ran("10:00", "10:00", "Running")),
        job("aborted", {"creationTimestamp": at("09:00")}, ran(None, "10:00", "Aborted")),
        job("instant", status=ran("10:00", "10:00")),
        job("empty", tasks=[task(replicas=0)]),
        batch_job(status=failed),
    )
    trace = load(path)
    assert trace.jobs.select("job", pl.col("submit", "recorded_start", "duration") // 60_000).rows() == [
        ("late", 1, 2, 2),
        ("running", 0, 0, None),
        ("b", 5, 5, 1),
    ]
    assert trace.notes.skipped == {"never-started": 1, "zero-duration": 1, "no-pods": 1}


def test_pod_groups(file):
    owned = {"ownerReferences": [{"kind": "Job", "name": "j"}]}
    path = file(
        pod_group("j-1234", owned, minMember=1),
        job(),
        batch_job("ps", "g"),
        batch_job("workers", "g", parallelism=9, completions=3),
        pod_group("g", {"annotations": {"volcano.sh/preemptable": "false"}}, minMember=2, queue="q"),
        pod_group("alone", minMember=2, minResources={GPU: 3, "pods": 2, "requests.cpu": 1}),
        pod_group("over", status={"phase": "Completed"}),
    )
    jobs = load(path).jobs
    assert jobs.select("job", "replicas", "min_replicas", f"resource:{GPU}", "queue", "preemptible").rows() == [
        ("j", 1, 1, 1000, 0, True),
        ("g", 1, 2, 1000, 1, True),  # Volcano does not hand a PodGroup's mark down to its pods
        ("g", 3, 2, 1000, 1, True),
        ("alone", 1, 2, 2000, 0, True),
        ("alone", 1, 2, 1000, 0, True),
    ]


def test_priority_classes(file):
    path = file(priority_class("high", 5), job(priorityClassName="high"), job("k"))
    cluster = file(priority_class("high", 9), priority_class("usual", 2, globalDefault=True), name="classes.yaml")
    assert load(path).jobs["priority"].to_list() == [5, 0]
    assert load(path, cluster).jobs["priority"].to_list() == [9, 2]


def test_names_stay_apart(file):
    unnamed = job(None, {"generateName": "run-"})
    trace = load(file(job("j", {"namespace": "a"}), job("j", {"namespace": "b"}), unnamed, unnamed))
    assert trace.jobs["job"].to_list() == ["a/j", "b/j", "run-2", "run-3"]
    assert trace.jobs["namespace"].to_list() == ["a", "b", None, None]


def in_a_pod(**spec):
    return [job(tasks=[task(template=pod(**spec))])]


LEFT_OUT = [
    (in_a_pod(volumes=[{"a": "b"}]), "pod field 'volumes'"),
    (in_a_pod(affinity={"rackAffinity": {"a": "b"}}), "affinity field 'rackAffinity'"),
    (in_a_pod(schedulingGates=[{"name": "a"}]), "pod field 'schedulingGates'"),
    (in_a_pod(resourceClaims=[{"resourceClaimName": "a"}]), "a ResourceClaim that pods share"),
    (in_a_pod(topologySpreadConstraints=[{"whenUnsatisfiable": "DoNotSchedule"}]), "required topology spread"),
    (in_a_pod(schedulerName="other"), "schedulerName 'other'"),
    ([*in_a_pod(priorityClassName="p"), priority_class("p", 1)], "a priority per task"),
    ([job(priorityClassName="p")], "priorityClassName 'p'"),
    *(([job(**{field: 1})], f"Job field '{field}'") for field in ("networkTopology", "minSuccess")),
    ([job(policies=[{"event": "PodEvicted", "action": "RestartTask"}])], "the policy 'RestartTask' on 'PodEvicted'"),
    ([job(tasks=[task(topologyPolicy="restricted")])], "task field 'topologyPolicy'"),
    ([job(metadata={"annotations": {"sla-waiting-time": "1h"}})], "annotation 'sla-waiting-time'"),
    ([batch_job(group="g"), pod_group()], "PodGroups without minResources"),
    ([batch_job(group="g")], "PodGroups that are not among the manifests"),
    ([job(queue="q"), queue("q", dequeueStrategy="fifo")], "Queue field 'dequeueStrategy'"),
]


@pytest.mark.parametrize(("objects", "name"), LEFT_OUT, ids=[name for _, name in LEFT_OUT])
def test_what_is_left_out_is_named_with_its_jobs(file, objects, name):
    trace = load(file(job("plain", maxRetry=3), *objects), settings="jobs.*.duration=2h")
    assert [(each.name, each.jobs, each.gpu_hours) for each in trace.notes.unmodelled] == [(name, 1, 2)]
    assert [name in warning for warning in trace.notes.warnings] == [True]


def test_what_the_cluster_leaves_out_touches_the_jobs_of_a_table(file, write):
    others = [manifest("v1", "Service", "s", spec=7), config_map(data={"a": "b"})]
    cluster = file(node(rack="a"), queue("a", capabilty={GPU: 1}), queue("b"), *others)
    trace = load(write("jobs.csv", "submit,duration,queue\n0,1,a\n0,1,b\n"), cluster)
    assert unmodelled(trace) == {
        "Node field 'rack'": 2,
        "Queue field 'capabilty'": 1,
    }
    assert trace.notes.warnings[-1].endswith("did you mean 'capability'?")


def test_the_jobs_of_a_cluster_are_left_out(file):
    trace = load(file(job("mine")), file(node(), job(minSuccess=1), name="cluster.yaml"))
    assert (trace.jobs["job"].to_list(), unmodelled(trace)) == (["mine"], {})
    assert "its jobs, changes and expectations are left out" in trace.notes.warnings[0]


def applying(*objects, at=10):
    return {"changes": [{"at": at, "apply": list(objects)}]}


def test_an_applied_queue_is_replaced_whole(file):
    path = file(applying(queue("a", weight=2), queue("new", weight=3)), queue("a", capability={"cpu": 1}, priority=1))
    assert load(path).queue_states.select("name", "weight", "priority", "capability:cpu").rows() == [
        ("a", 1, 1, 1000),
        ("new", 1, 0, None),
        ("a", 2, 0, None),
        ("new", 3, 0, None),
    ]


def test_applied_nodes(file):
    applied = [node("same"), node("grown", 16), node("off", unschedulable=True), node("new")]
    trace = load(file(applying(*applied), node("same"), node("grown"), node("off")))
    names = trace.nodes["name"]
    assert [(kind, names[target]) for kind, target in trace.changes.select("kind", "target").rows()] == [
        ("remove_node", "grown"),
        ("add_node", "grown"),
        ("set_node", "off"),
        ("add_node", "new"),
    ]
    assert list(unmodelled(trace)) == ["pods that stay on a node when its resources change"]


def test_applied_jobs(file):
    applied = [priority_class("p", 9), job("new", priorityClassName="p"), job("again", minAvailable=1), config_map()]
    path = file(applying(*applied), priority_class("p", 1), job("old", priorityClassName="p"), job("again"))
    trace = load(path)
    assert trace.jobs.select("job", "submit", "priority").rows() == [("old", 0, 1), ("again", 0, 0), ("new", 10_000, 9)]
    assert unmodelled(trace) == {"applied 'ConfigMap'": 3, "applied 'PriorityClass'": 1, "applying a job again": 1}


def test_a_change_moves_with_all_that_it_applies(file):
    changes = [{"at": 5, "apply": [queue("a"), queue("b"), job()]}, {"at": 1, "apply": [job("k")]}]
    trace = load(file({"changes": changes}), settings=["changes.0.at=7", "changes.1.at=2"])
    assert trace.changes["at"].to_list() == [7000, 7000]
    assert dict(trace.jobs.select("job", "submit").rows()) == {"j": 7000, "k": 2000}


@pytest.mark.parametrize(
    ("in_the_trace", "in_the_cluster", "policy"),
    [
        ([batch_job()], [node()], "strict"),
        ([batch_job()], [queue("a", KUBE_BATCH)], "kube-batch-0.5"),
        ([job()], [queue("a", KUBE_BATCH)], "volcano"),
        ([applying(job())], [node()], "volcano"),
        ([job(), config_map()], [queue("a")], config_map()),
        ([job(), config_map()], [config_map("new")], config_map("new")),
        ([{"policy": "easy"}, config_map()], [config_map("new")], "easy"),
        ([job(), config_map()], [{"policy": "fifo"}, node()], "fifo"),
    ],
)
def test_the_default_policy(file, in_the_trace, in_the_cluster, policy):
    inputs = Inputs(file(*in_the_trace), file(*in_the_cluster, name="cluster.yaml"), (), "UTC")
    assert inputs.own_choice(0).written == policy


def test_a_config_map_is_handed_on_with_its_place(file, write):
    cluster = file({"kind": "List", "items": [config_map()]})
    choice = Inputs(write("jobs.csv", "submit,duration\n0,1\n"), cluster, (), "UTC").own_choice()
    assert (choice.written, choice.file, choice.line, choice.keys) == (config_map(), str(cluster), 3, ("items", 0))


def test_a_folder(file, write, tmp_path):
    file(job(queue="a"), name="jobs.yaml")
    file(queue("a"), name="queues.yml")
    write("nodes.json", json.dumps(node(), indent="\t"))
    write("volcano-scheduler.conf", "actions: allocate\n")
    summary = lab.run(tmp_path, "greedy").summary
    assert (summary["jobs"], list(summary["queues"])) == (1, ["a"])
    assert ["is not used where another policy is named" in warning for warning in summary["warnings"]] == [True]
    assert lab.run(tmp_path).summary["resolved_policy"]["actions"] == "allocate"
    assert load("demo", tmp_path).nodes["name"].to_list() == ["n"]
    assert dispatch(["check", str(tmp_path), "-p", "greedy"]) == 0


REFUSED = [
    ([job(minAvailable=5, tasks=[task(replicas=4)])], "m.yaml:16: spec.minAvailable: 5 is more than the job's 4"),
    ([job(tasks=[task(minAvailable=2)])], "spec.tasks[0].minAvailable: 2 is more than the task's 1"),
    ([batch_job(group="g"), pod_group(minMember=2)], "spec.minMember: 2 is more than the job's 1"),
    ([job(tasks=[])], "spec.tasks: this is required; list at least one"),
    ([job(tasks=[task(), task()])], "spec.tasks[1].name: the job 'j' has two tasks named 't'"),
    ([job(tasks=[task(replicas=10**12)])], "replicas: '1000000000000' is out of range"),
    (in_a_pod(containers=[{"resources": {"limits": {"memory": "4GB"}}}]), "limits.memory: '4GB' is not a quantity"),
    ([job(metadata={"creationTimestamp": "noon"})], "metadata.creationTimestamp: 'noon' is not a timestamp"),
    ([job(), job()], "metadata.name: the Job 'j' is also at"),
    ([queue(None)], "metadata.name: this is required"),
    ([queue("a", None)], "apiVersion: this is required"),
    ([queue("a", guarantee={"cpu": 1})], "spec.guarantee.cpu: unknown key 'cpu'; write guarantee: {resource:"),
    ([queue("a", parent="bb"), queue("b")], "spec.parent: there is no queue 'bb'"),
    ([queue("root", parent="a"), queue("a")], "spec.parent: the queues form a loop"),
    ([applying(queue("a", parent="b"))], "there is no queue 'b'"),
    ([node() | {"status": None}], "status.allocatable: this is required"),
    ([{"manifests": ["queue.yaml"]}], "manifests[0]: write a mapping here, like {key: value}, not 'queue.yaml'"),
    ([{"changes": [{"apply": [job()]}]}], "changes[0].at: this is required"),
    ([{"changes": [{"at": 1, "cancel": "j", "apply": []}]}], "changes[0].cancel: a change with `apply` does nothing"),
    ([{"name": "a"}, {"name": "b"}, job()], "the file has 2 scenarios; move this under the `manifests` of one"),
    ([{"kind": "test", "jobs": [{"name": "a"}]}], "kind: unknown key 'kind'"),
    ([{"actions": "allocate", "tiers": []}], "this is a scheduler's configuration; give it with -p"),
]


@pytest.mark.parametrize(("documents", "message"), REFUSED, ids=range(len(REFUSED)))
def test_bad_manifests(file, capsys, documents, message):
    status = dispatch(["run", str(file(*documents)), "-p", "greedy"])
    out, err = capsys.readouterr()
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(
    ("name", "jobs", "pods", "gang", "millicores", "gpus", "duration"),
    [
        ("volcano/job.yaml", 1, 6, 3, 6000, 0, None),
        ("volcano/job-elastic.yaml", 1, 10, 3, 10_000, 0, None),
        ("volcano/job-mpi-gpu.yaml", 1, 3, 3, 0, 2, None),
        ("volcano/job-paddle.yaml", 1, 4, 4, 4000, 0, None),
        ("volcano/job-tensorflow.yaml", 1, 3, 3, 0, 0, None),
        ("volcano/hdrf-jobs.yaml", 4, 24, 1, 12_000, 0, None),
        ("kube-batch/job.yaml", 1, 6, 6, 6000, 0, None),
        ("kubernetes/job-complete.yaml", 1, 1, 1, 0, 0, 4000),
        ("kubernetes/job-failed.yaml", 1, 1, 1, 0, 0, 260_000),
        ("kubernetes/job-indexed-complete.yaml", 1, 3, 3, 0, 0, 217_000),
        ("kubernetes/job-active.yaml", 1, 1, 1, 0, 0, None),
    ],
)
def test_published_jobs(shared, name, jobs, pods, gang, millicores, gpus, duration):
    replicas = pl.col("replicas")
    figures = load(shared / "traces" / name).jobs.select(
        pl.col("job").n_unique(),
        replicas.sum(),
        pl.col("min_replicas").max(),
        (pl.col("resource:cpu") * replicas).sum(),
        (pl.col(f"resource:{GPU}") * replicas).sum() // 1000,
        pl.col("duration").max(),
    )
    assert figures.row(0) == (jobs, pods, gang, millicores, gpus, duration)


def test_published_dumps(shared):
    traces = shared / "traces"
    nodes = load(traces / "kubernetes/openpai-2018-nodes.json").nodes
    assert (len(nodes), *nodes.select("resource:cpu", "resource:memory").sum().row(0)) == (
        18,
        378_000,
        3_637_797_856 << 10,
    )
    nodes = load(traces / "kubernetes/openpai-gpu-node.json").nodes
    assert nodes.select("resource:cpu", f"resource:{GPU}", "resource:rdma/hca").row(0) == (24_000, 4000, 1_000_000)
    queues = load(traces / "volcano/get-queue.yaml").queues
    assert queues.select("capability:cpu", "deserved:cpu", "guarantee:cpu", "priority").row(0) == (
        8000,
        4000,
        2000,
        100,
    )
    jobs = load(traces / "volcano/get-job-running.yaml").jobs
    assert jobs.select("replicas", "submit", "recorded_start").row(0) == (3, 0, 8000)
    assert load(traces / "kubernetes/job-suspended.yaml").notes.skipped == {"never-started": 1}
