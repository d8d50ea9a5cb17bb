"""Pods that succeed early, deactivation, and admission fair sharing, as a user meets them."""

import math
from pathlib import Path

import pytest
import yaml

import lab
from lab.model.errors import InputError
from tests.support.recordings import failures

CASES = Path(__file__).parents[1] / "kubernetes/cases"
LIMITED = """
nodes: [{name: n, resources: {gpu: 4}}]
jobs: [{name: j, replicas: 3, requests: {gpu: 1}, duration: 100, max_execution_time: 60}]
changes: [{at: 5, complete: j, pods: 1}, {at: 10, deactivate: j}, {at: 30, activate: j}]
"""


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("LAB_JIT", "never")


def case(write, file, name):
    found = next(each for each in yaml.safe_load_all((CASES / file).read_text()) if each["name"] == name)
    return write("s.yaml", yaml.safe_dump(found))


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["kueue-edits", "kueue-reclaimable"])
def test_the_recordings(shared, name):
    assert failures(shared / f"cases/recorded/clusters/{name}.jsonl") == []


def test_a_job_whose_time_is_up_is_cancelled(write):
    result = lab.run(write("s.yaml", LIMITED), "kueue")
    assert result.jobs.select("end", "outcome", "reason").rows() == [(80, "cancelled", "out-of-time")]
    assert result.violations.is_empty()
    assert result.summary["unmodelled"] == []


def test_other_schedulers_run_it_and_say_so(write):
    result = lab.run(write("s.yaml", LIMITED), "fifo")
    assert result.jobs.select("end", "outcome").rows() == [(100, "finished")]
    assert {each["name"] for each in result.summary["unmodelled"]} == {
        "a job's maximum execution time",
        "the deactivation of a job",
    }


def test_the_changes_are_stored_and_exported(write, tmp_path):
    path = write("s.yaml", LIMITED)
    events = lab.run(path, "kueue").events.select("time", "kind", "pods", "reason")
    lab.load(path, out=tmp_path / "stored")
    lab.export(path, to="kueue", out=tmp_path / "exported")
    for copy in (tmp_path / "stored", tmp_path / "exported/manifests.yaml"):
        assert lab.run(copy, "kueue").events.select(events.columns).equals(events)
    assert "max-exec-time-seconds" in (tmp_path / "exported/manifests.yaml").read_text()


def test_usage_sharing_is_exported(write, tmp_path):
    path = case(write, "admission-fair-sharing.yaml", "the-entry-penalty-and-weights")
    lab.export(path, to="kueue", out=tmp_path / "exported")
    assert lab.run(tmp_path / "exported/manifests.yaml").jobs["job", "start"].equals(lab.run(path).jobs["job", "start"])


def test_explanations_name_the_cause(write):
    assert "is not active" in str(lab.explain(write("s.yaml", LIMITED), job="j", policy="kueue", at=20))
    path = case(write, "admission-fair-sharing.yaml", "a-sample-changes-a-strict-head")
    assert "whose LocalQueue has used less" in str(lab.explain(path, job="small", at=110))


def test_samples_cost_nothing_in_a_long_idle_trace(write):
    path = case(write, "admission-fair-sharing.yaml", "a-sample-changes-a-strict-head")
    edits = [f"policy.admissionFairSharing.{each}" for each in ("usageSamplingInterval=1s", "usageHalfLifeTime=10000h")]
    edits += [f"jobs.{each}=10000h" for each in ("past.duration", "running.submit")]
    edits += [f"jobs.{each}.submit=10001h" for each in ("large", "small")]
    (start,) = lab.run(path, set=edits).jobs.filter(job="small")["start"]
    assert start == pytest.approx(10_000 * 3600 * math.log2(3), abs=2)  # 0.5 x = 1 - x, where x halves


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("complete: j", "pods: this is required"),
        ("complete: k, pods: 1", "complete: there is no job 'k'"),
        ("complete: j, pods: 0", "pods: '0'"),
        ("complete: j, pods: 1, task: t", "task: there is no task 't'"),
        ("cancel: j, pods: 1", "pods: this goes only with `complete`"),
        ("deactivate: j, activate: j", "a change is exactly one of"),
    ],
)
def test_a_bad_change_is_refused(write, change, message):
    with pytest.raises(InputError, match=message):
        lab.run(write("s.yaml", f"jobs: [{{name: j}}]\nchanges: [{{at: 1, {change}}}]"), "kueue")


@pytest.mark.parametrize("running", ["aaaa", "bbbb"])
def test_usage_begins_at_a_local_queues_status(write, tmp_path, running):
    scenario = yaml.safe_load(case(write, "admission-fair-sharing.yaml", "the-entry-penalty-and-weights").read_text())
    busy = next(each for each in scenario["manifests"][2:] if each["metadata"]["name"] not in running)
    busy["status"] = {"fairSharing": {"admissionFairSharingStatus": {"consumedResources": {"nvidia.com/gpu": "2500m"}}}}
    path = write("used.yaml", yaml.safe_dump(scenario | {"expect": None}))
    lab.load(path, out=tmp_path / "stored")
    for result in (lab.run(path), lab.run(tmp_path / "stored", write("p.yaml", yaml.safe_dump(scenario["policy"])))):
        assert "".join(job[0] for job in result.jobs.drop_nulls("start")["job"]) == running


def test_a_run_ends_though_all_the_admitted_pods_of_a_snapshot_succeed(write):
    scenario = """
nodes: [{name: n, resources: {cpu: 4}}]
jobs:
  - name: a
    duration: 50
    placed: {n: 1}
    tasks: [{name: x, min_replicas: 1, requests: {cpu: 1}}, {name: y, min_replicas: 0, requests: {cpu: 1}}]
changes: [{at: 10, complete: a, pods: 1}]
"""
    assert lab.run(write("s.yaml", scenario), "kueue").violations.filter(invariant="jobs-conserved").is_empty()
