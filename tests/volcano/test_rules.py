from pathlib import Path

import pytest

import lab


@pytest.mark.parametrize("jit", ["never", "always"])
def test_rules_that_no_recording_reaches(jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    verdicts = lab.check(Path(__file__).with_name("unrecorded.yaml")).verdicts
    assert [(each.name, each.policy, each.failures) for each in verdicts if not each.ok] == []


def test_a_refusal_has_its_stage_rule_and_figures():
    refusals = lab.run("capability-jobs-together", "volcano").events.filter(kind="refuse")
    assert refusals.select("job", "stage", "reason", "by_queue", "resource", "asked", "available").rows() == [
        ("job-2", "enqueue", "ceiling", "queue1", "cpu", 1.0, 0.0)
    ]


def test_the_webhook(write):
    write("t/jobs.csv", "job,queue,submit,duration,cpu\na,shut,0,1,1\nb,parent,0,1,1\nc,nowhere,0,1,1\nd,leaf,0,1,1\n")
    write("t/nodes.csv", "name,cpu\nn,4\n")
    folder = write("t/queues.csv", "name,parent,state\nshut,,closed\nparent,,\nleaf,parent,\n").parent
    assert lab.run(folder, "volcano").jobs["reason"].to_list() == [
        "queue-closed",
        "queue-not-leaf",
        "queue-missing",
        None,
    ]
    assert lab.run(folder, "kube-batch-0.5").summary["finished"] == 4


def test_invariants_apply_only_where_there_are_beliefs():
    with_capacity = {"scheduler": "volcano", "tiers": [{"plugins": [{"name": "capacity"}]}]}
    assert lab.run("demo", "volcano").summary["not_applicable"] == ["replica-bounds"]
    assert lab.run("demo", with_capacity).summary["not_applicable"] == ["replica-bounds", "fair-share-complete"]
    assert "no-false-rejection" in lab.run("demo", "kube-batch-0.5").summary["not_applicable"]
