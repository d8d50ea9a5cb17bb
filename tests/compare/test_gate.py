import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

import lab

ROOT = Path(__file__).parents[2]
CLUSTER = ["nodes.yaml", "queues.yaml"]
CONFIG_MAP = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: volcano-scheduler-configmap}
data:
  volcano-scheduler.conf: |
    actions: enqueue, allocate
    tiers:
    - plugins:
      - name: gang
      - name: %s
      - name: predicates
"""


def failures(*given, **flags):
    return [failure for verdict in lab.check(*given, **flags).verdicts for failure in verdict.failures]


@pytest.mark.parametrize(
    ("slo", "status"),
    [
        ("wait_mean <= 200", 0),
        ("wait_mean < 200", 1),
        ("a.wait_p95 < 1s", 0),
        ("b.wait_p95 < 5m", 1),
        ("*.wait_p95 < 5m", 1),
        ("*.wait_p95 < 10m", 0),
        ("gpu_utilization > 0.7", 1),
        ("c.wait_p95 < 5m", 2),
        ("wait_p95 <= base", 2),
    ],
)
def test_fixed_slos(call, change, slo, status):
    assert call("check", *change[:-2], "--slo", slo)[0] == status


def test_a_relative_slo_names_the_queue_a_job_and_the_line(call, change):
    status, out, _ = call("check", *change, "--slo", "*.wait_p95 <= base*1.1")
    assert status == 1
    assert out.splitlines()[1:5] == [
        "     the p95 wait of queue b goes from 0 s to 9.5 min, which misses the SLO *.wait_p95 <= base*1.1 = 0 s",
        "       job b2 of queue b waits 10 min, and used to wait 0 s",
        "       lab explain jobs.csv b2 --at 0 --cluster nodes.yaml --cluster queues.yaml",
        "queues.yaml:13: Queue.b.spec.capability.nvidia.com/gpu goes from 4 to 2",
    ]
    assert call("check", *change, "--slo", "*.wait_p95 <= base*1.1+10m")[0] == 0


def test_what_the_base_missed_too_does_not_count(change):
    result = lab.check("jobs.csv", cluster=CLUSTER, against="queues.yaml", slo="*.wait_p95 < 1m")
    assert (result.ok, "since the base missed it" in result.warnings[0]) == (True, True)
    assert not lab.check("jobs.csv", cluster=CLUSTER, against="old.yaml", slo="*.wait_p95 < 1m").ok
    assert not lab.check("jobs.csv", cluster=CLUSTER, against="queues.yaml", slo="wait_p95 <= base*0.9").ok


@pytest.mark.parametrize(("policy", "words"), [("fifo", "newly rejected"), ("volcano", "newly left waiting for good")])
def test_a_job_that_loses_its_run_fails_the_gate(change, policy, words):
    cluster = ["nodes.yaml", "tiny.yaml"]
    assert failures("jobs.csv", policy, cluster=cluster, against="old.yaml") == [f"2 jobs of queue b are {words}"]
    assert failures("jobs.csv", policy, cluster=cluster, against="tiny.yaml") == []
    assert failures("jobs.csv", policy, cluster=cluster) == []


def test_only_a_newly_broken_invariant_counts(write):
    scenario = yaml.safe_load((ROOT / "traces/capability-after-a-job-ends.yaml").read_text())
    path = write("s.json", json.dumps({key: value for key, value in scenario.items() if key != "expect"}))
    assert failures(path, "volcano-0.4.0")[0].startswith("no-queue-overuse is broken")
    assert failures(path, "volcano-0.4.0", against="volcano-0.4.0", accept="no-base-queues") == []
    assert failures(path, "volcano-0.4.0", against="strict")[0].startswith("no-queue-overuse is broken")


def test_only_a_newly_unmet_expectation_counts(write):
    text = "nodes: [{name: n, resources: {gpu: %d}}]\n"
    text += "jobs: [{name: a, replicas: 4, min_replicas: 1, requests: {gpu: 1}}]\n"
    text += "expect: [{at: 0, running: {a: 4}}]"
    scenario = write("s.yaml", text % 2)
    assert failures(scenario, against=write("three.yaml", text % 3)) == []
    assert failures(scenario, against=write("four.yaml", text % 4)) == ["at 0: running of a is 2, expected 4"]


def test_each_scenario_of_a_file_is_judged_alone(write):
    text = "name: %s\nnodes: [{name: n, resources: {gpu: %d}}]\n"
    text += "jobs: [{name: j, count: 2, duration: 10, requests: {gpu: 1}}]"
    result = lab.check(write("s.yaml", text % ("narrow", 1) + "\n---\n" + text % ("wide", 2)), slo="wait_mean < 3")
    assert result.results.select("name", "ok").rows() == [("narrow", False), ("wide", True)]


def test_a_metric_without_a_value_meets_no_slo(write):
    scenario = write("s.yaml", "nodes: [{name: n, resources: {cpu: 1}}]\njobs: [{name: j, duration: 1}]")
    assert "has no value" in failures(scenario, slo="gpu_utilization < 1")[0]


def test_a_warm_up_is_left_out_of_the_slos():
    assert not lab.check("demo", slo="wait_p99 < 6h").ok
    assert lab.check("demo", slo="wait_p99 < 6h", warmup="1h").ok


def test_junit(call, change, write):
    junitparser = pytest.importorskip("junitparser", reason="needs junitparser, of the dependency group `test`")
    status, out, _ = call(
        "check",
        *change,
        write("one.csv", "submit,duration,queue\n0,1,a\n"),
        "--slo",
        "wait_mean < 1m",
        "--format=junit",
    )
    (case,), (other,) = junitparser.JUnitXml.fromstring(out.encode())
    assert (status, case.name, other.is_passed) == (1, "jobs.csv under volcano", True)
    assert "lab explain" in case.result[0].text


def test_github_annotates_the_line_that_changed_and_adds_to_the_summary(call, change, monkeypatch, write):
    summary = write("summary.md", "earlier step\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    # Neither another order, nor a comment, nor an edit to another queue misleads it.
    a, b = Path("queues.yaml").read_text().split("---\n")
    write("queues.yaml", f"# quotas\n{b}---\n{a.replace('weight: 1', 'weight: 2')}")
    status, out, _ = call("check", *change, "--slo", "*.wait_p95 <= base", "--format=github")
    assert (status, out.count("::error")) == (1, 1)
    assert out.startswith("::error file=queues.yaml,line=8,title=jobs.csv under volcano::the p95 wait of queue b")
    assert summary.read_text().startswith("earlier step\n")
    assert "| b | 2 | 5 min (was 0 s) | 9.5 min (was 0 s) | 0 | 0 |" in summary.read_text()


def test_a_change_inside_a_config_map_has_its_line(change, write):
    write("was.yaml", CONFIG_MAP % "drf")
    result = lab.check(
        "jobs.csv",
        write("conf.yaml", CONFIG_MAP % "proportion"),
        cluster=CLUSTER,
        against="was.yaml",
        slo="wait_mean<=base",
    )
    assert [(Path(each.file).name, each.line) for each in result.verdicts[0].details] == [("conf.yaml", 10)]


def test_a_node_that_shrinks_has_its_line(change, write):
    write("small.yaml", Path("nodes.yaml").read_text().replace("gpu: 8", "gpu: 4"))
    result = lab.check("jobs.csv", cluster=["small.yaml", "old.yaml"], against="nodes.yaml", slo="wait_mean<=base")
    assert [(each.file, each.line) for each in result.verdicts[0].details] == [("small.yaml", 5)]


def test_without_a_base_the_queues_declaration_is_annotated(call, change):
    out = call("check", *change[:-2], "--slo", "b.wait_p95 < 1m", "--format=github")[1]
    assert out.startswith("::error file=queues.yaml,line=7,")


def test_names_stay_text(call, hostile, hostile_names, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    gate = ["check", *hostile, "--slo", "*.wait_mean <= base"]
    details = json.loads(call(*gate, "--format=json")[1])["results"][0]["details"]
    assert {each["queue"] for each in details} == set(hostile_names)
    failure = ElementTree.fromstring(call(*gate, "--format=junit")[1]).find(".//failure")
    *annotations, score = call(*gate, "--format=github")[1].splitlines()
    assert (len(annotations), score) == (len(hostile_names), "0 passed, 1 failed")
    for out in (failure.text, "".join(annotations), call(*gate)[1]):
        assert all(f"queue {name} " in out for name in hostile_names[:4])
        assert "\x1b" not in out


def test_the_manual_shows_what_is_printed(call, change):
    command, *printed = (ROOT / "docs/gate.md").read_text().split("```")[1].splitlines()[1:]
    assert call(*shlex.split(command)[2:])[1].splitlines() == printed


def test_the_commands_that_it_prints_explain_the_jobs(call, change, write):
    two = "name: %s\njobs: [{name: '-j', count: 2, queue: b, duration: 10, requests: {gpu: 2}}]"
    write("two.yaml", "\n---\n".join(two % name for name in ("one", "the other")))
    result = lab.check(["jobs.csv", "two.yaml"], cluster=CLUSTER, against="old.yaml", slo="wait_mean <= base")
    assert len(result.verdicts) == 3
    for verdict in result.verdicts:
        status, out, _ = call(*shlex.split(verdict.details[0].explain)[1:])
        assert (status, "--set queues.b.capability.gpu=4" in out) == (0, True)
