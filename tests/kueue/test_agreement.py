"""The model against the decisions of the real scheduler, and against its rules where there is no recording."""

from pathlib import Path

import pytest
import yaml

import lab
from tests.support.recordings import failures

HERE = Path(__file__).parent


@pytest.mark.parametrize("jit", [pytest.param("never", marks=pytest.mark.thorough), "always"])
def test_the_sample(jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    assert failures(HERE / "recorded.jsonl") == []


@pytest.mark.parametrize("jit", ["never", "always"])
def test_rules_that_no_recording_reaches(jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    assert [(each.name, each.failures) for each in lab.check(HERE / "unrecorded.yaml").verdicts if not each.ok] == []


@pytest.mark.thorough
def test_all_recordings(shared):
    path = shared / "cases/recorded/kueue.jsonl"
    assert failures(path) == []
    assert {name for name, count in lab.run(path).summary["violations"].items() if count}.isdisjoint(
        ("no-queue-overuse", "no-livelock", "jobs-conserved", "gang-atomic")
    )


def test_a_wrong_flavor_fails(write):
    text = (HERE / "unrecorded.yaml").read_text().replace("flavor: {j-1: {gpu: a100}}", "flavor: {j-1: {gpu: t4}}")
    assert [each for *_, each in failures(write("s.yaml", text))] == [("at 0: j-1 has gpu of a100, expected t4",)]


def test_a_run_of_endless_timeouts_ends_with_a_warning(write):
    scenario = "nodes: [{name: n, count: 2, resources: {gpu: 1}}]\njobs: [{name: j, requests: {gpu: 2}}]"
    result = lab.run(write("s.yaml", scenario), "kueue")
    assert result.events.filter(kind="release", reason="timed-out").height == 10
    assert any("would time out for ever" in each for each in result.summary["warnings"])


def test_a_refusal_has_its_stage_rule_and_figures():
    refusals = lab.run("capability-jobs-together", "kueue").events.filter(kind="refuse")
    assert refusals.select("job", "stage", "reason", "by_queue", "resource", "asked", "available").rows() == [
        ("job-2", "admission", "quota", "queue1", "cpu", 1.0, 0.0)
    ]


@pytest.mark.sampled(1)
@pytest.mark.parametrize("policy", ["kueue", "kueue-fair"])
@pytest.mark.parametrize("with_nodes", [True, False])
def test_venus(shared, write, policy, with_nodes):
    folder = shared / "traces/helios/venus-2020-09"
    cluster = yaml.safe_load((folder / "cluster.yaml").read_text())
    cluster = write("c.yaml", yaml.safe_dump(cluster if with_nodes else {"queues": cluster["queues"]}))
    summary = lab.run(folder / "cluster_log.csv", policy, cluster=cluster).summary
    assert summary["finished"] == 23_859
    assert summary["metrics"]["preemptions"] > 0
    assert (summary["metrics"]["gpu_utilization"] is not None) == with_nodes
    assert not any(
        summary["violations"].get(name) for name in ("no-queue-overuse", "no-node-overcommit", "jobs-conserved")
    )
