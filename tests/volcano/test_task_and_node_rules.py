"""What goes with Volcano's rules for tasks and nodes: recordings, argument types, lint, explain, import and export."""

import re

import pytest
import yaml

import lab
from tests.support.recordings import failures

NODES = "nodes: [{name: n, resources: {cpu: 8, gpu: 4}}]\n"
QUEUE = "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: %s}\nspec: %s\n"
POD = "template: {spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}}"
GROUPS = "actions: enqueue, allocate\ntiers: [{plugins: [{name: gang}, {name: nodegroup}]}]\n"
CHAIN = "jobs: [{name: j, tasks: [{name: a, requests: {cpu: 1}}, {name: b, requests: {cpu: 1}, depends_on: [a]}]}]\n"


def job(spec="", task="", name="j"):
    head = f"apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {{name: {name}}}\n"
    return head + f"spec: {{{spec} tasks: [{{name: w, replicas: 4, {task} {POD}}}]}}\n"


@pytest.mark.thorough
def test_the_recording_of_restricted_nodes(shared):
    assert failures(shared / "cases/recorded/clusters/volcano-nodes.jsonl") == []


@pytest.mark.parametrize(
    ("plugin", "key", "written", "read_by"),
    [
        ("overcommit", "overcommit-factor", "2.0", "1.5 1.6 1.7 1.15"),
        ("overcommit", "overcommit-factor", "2", "1.5 1.7 1.15"),
        ("overcommit", "overcommit-factor", '"2"', "1.5"),
        ("binpack", "binpack.weight", "'5'", "1.5"),
        ("binpack", "binpack.weight", "5.0", ""),
        ("predicates", "predicate.NodeAffinityEnable", '"false"', "1.5 1.15"),
        ("predicates", "predicate.NodeAffinityEnable", "0", "1.5"),
    ],
)
def test_an_argument_is_read_only_with_the_type_that_the_version_wants(write, plugin, key, written, read_by):
    conf = write(
        "s.conf", f"actions: allocate\ntiers: [{{plugins: [{{name: {plugin}, arguments: {{{key}: {written}}}}}]}}]"
    )
    for version in ("1.5", "1.6", "1.7", "1.15"):
        warnings = lab.show(conf, set=f"policy.version={version}")["warnings"]
        assert any("as it is written" in each for each in warnings) == (version not in read_by.split())


@pytest.mark.parametrize(
    ("specs", "since"),
    [
        (["{weight: 100000}"], "1.12"),
        (["{deserved: {cpu: 8}, capability: {cpu: 4}}"], "1.13"),
        (["{guarantee: {resource: {cpu: 4}}}"], "1.14"),
        (["{priority: -1}"], "1.14"),
        (["{capability: {nvidia.com/gpu: 500m}}"], "1.14"),
        (["{capability: {cpu: 4}}", "{parent: q0, capability: {cpu: 8}}"], "1.14"),
        (["{deserved: {cpu: 4}}", *["{parent: q0, deserved: {cpu: 3}}"] * 2], "1.14"),
    ],
)
def test_lint_finds_a_refused_queue_from_the_version_that_refuses_it(write, specs, since):
    path = write("q.yaml", "---\n".join(QUEUE % (f"q{index}", spec) for index, spec in enumerate(specs)))
    for version in (f"1.{int(since[2:]) - 1}", since):
        rules = [each.rule for each in lab.lint(path, f"volcano-{version}").found]
        assert ("refused-upstream" in rules) == (version == since)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (job(task="dependsOn: {name: [x]},"), "the job has no task 'x'"),
        (job(task="dependsOn: {name: [w]},"), "the tasks wait for each other"),
        (job(task="partitionPolicy: {totalPartitions: 3, partitionSize: 2},"), "write 6"),
        (job("policies: [{event: PodFailed, action: AbortJob}, {event: PodFailed, action: RestartJob}],"), "keep one"),
        (job("policies: [{event: PodEvicted, action: Restart}],"), "is not known"),
        (job("plugins: {shh: []},"), "did you mean 'ssh'"),
        (job("plugins: {mpi: []},"), "no task 'master'"),
        (job(name="j" * 60), "above 63 characters"),
    ],
)
def test_a_job_that_the_webhook_refuses(write, text, message):
    with pytest.raises(lab.InputError, match=rf"j.yaml:\d+: .*{re.escape(message)}"):
        lab.load([write("j.yaml", text)])


def test_only_a_policy_that_could_act_is_a_caveat(write):
    policies = "[{event: TaskCompleted, action: CompleteJob}, {event: PodEvicted, action: RestartTask}]"
    summary = lab.load([write("j.yaml", job(f"policies: {policies},"))]).summary
    assert [each["name"] for each in summary["unmodelled"]] == ["the policy 'RestartTask' on 'PodEvicted'"]


def test_another_policy_names_the_rule_that_it_does_not_follow(write):
    summary = lab.run(write("s.yaml", NODES + CHAIN), "fifo").summary
    assert [each["name"] for each in summary["unmodelled"]] == ["a task's `depends_on`"]


def test_a_class_from_another_file_keeps_a_job_from_preempting(write):
    jobs = write("jobs.csv", "job,submit,duration,gpu,priority_class\nlong,0,100,4,\nshort,1,1,4,polite\n")
    polite = "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: polite}\nvalue: 9\n"
    for policy, evictions in (("PreemptLowerPriority", 1), ("Never", 0)):
        cluster = [write("n.yaml", NODES), write(f"{policy}.yaml", f"{polite}preemptionPolicy: {policy}\n")]
        assert lab.run(jobs, "srtf", cluster=cluster).summary["metrics"]["preemptions"] == evictions


def test_lint_and_explain_name_a_gang_that_waits_for_itself(write):
    path = write("s.yaml", NODES + CHAIN)
    assert [each.rule for each in lab.lint(path, "volcano").found] == ["gang-waits-for-itself"]
    assert "the task 'b' gets no pods while 'a' runs 0 of the 1" in str(lab.explain(path, "j", policy="volcano"))


def test_lint_and_explain_name_a_queue_without_a_group(write):
    path = write("s.yaml", NODES + "queues: [{name: q}]\njobs: [{name: j, queue: q, requests: {cpu: 1}}]\n")
    conf = write("s.conf", GROUPS)
    assert [each.rule for each in lab.lint(path, conf).found] == ["queue-without-group"]
    assert "queue q has no affinity" in str(lab.explain(path, "j", policy=conf))


def test_import_and_export_keep_the_rules(write, tmp_path):
    affinity = {"nodeGroupAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": ["a"]}}
    tasks = [{"name": "a", "max_retry": 2}, {"name": "b", "replicas": 4, "partition_size": 2, "depends_on": ["a"]}]
    jobs = [{"name": "j", "queue": "q", "preempts": False, "min_replicas": 1, "tasks": tasks}]
    path = write("s.yaml", NODES + yaml.safe_dump({"queues": [{"name": "q", "affinity": affinity}], "jobs": jobs}))
    first = lab.load([path], out=tmp_path / "stored")
    lab.export(path, "volcano", out=tmp_path / "exported")
    for again in (lab.load([tmp_path / "stored"]), lab.load(sorted((tmp_path / "exported").glob("*.yaml")))):
        columns = ["preempts", "max_retry", "partition_size", "depends_on"]
        assert again.jobs[columns].equals(first.jobs[columns])
        assert again.queues["affinity"].equals(first.queues["affinity"])
