"""The model against the decisions of the real autoscaler, and against its rules where there is no recording."""

from pathlib import Path

import pytest

import lab
from lab.formats.files import bundled
from tests.support.recordings import failures

HERE = Path(__file__).parent


@pytest.mark.parametrize("jit", ["never", "always"])
def test_the_sample(jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    assert failures(HERE / "recorded.jsonl") == []


@pytest.mark.parametrize("jit", ["never", "always"])
def test_rules_that_no_recording_reaches(jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    assert [(each.name, each.failures) for each in lab.check(HERE / "unrecorded.yaml").verdicts if not each.ok] == []


@pytest.mark.sampled(1)
@pytest.mark.parametrize("placement", ["spread", "first-fit", "best-fit", "random"])
@pytest.mark.parametrize("name", ["founding-edl.yaml", "recorded/edl-scenarios.jsonl"])
def test_all_recordings(shared, name, placement):
    assert lab.check(shared / "cases" / name, expect_only=True, set=f"policy.placement={placement}").ok


def test_the_incident():
    result = lab.run("edl-negative-scale", "edl-2017-10")
    plans = result.events.filter(kind="plan", job="mnist4").select("time", "step", "pods")
    assert plans.rows() == [(0, 2, 2), (0, 24, 26), (60, -32, -6), (65, -32, -38)]
    assert result.violations.filter(invariant="no-negative-scale")["message"].to_list() == [
        "the autoscaler remembers 26 trainers for mnist4, takes a step of -32, and plans -6, which Kubernetes refuses",
        "the autoscaler remembers -6 trainers for mnist4, takes a step of -32, and plans -38: it builds on a count "
        "that was refused",
    ]


@pytest.mark.sampled(3)
@pytest.mark.parametrize("name", [name for name in bundled("traces") if name.startswith("edl-")])
def test_the_fixed_policy_has_none_of_the_bugs(name):
    counts = lab.run(name, "edl-fixed", invariant="all").summary["violations"]
    assert {name for name, count in counts.items() if count} <= {"gang-atomic", "admitted-is-placeable"}


def test_a_wrong_or_meaningless_plan_fails(write):
    path = write("s.yaml", "jobs: [{name: j, replicas: 2}]\nexpect: [{at: 0, planned: {j: -1}}]")
    assert [each.failures for each in lab.check(path, ["edl", "fifo"], expect_only=True).verdicts] == [
        ("at 0: planned of j is 2, expected -1",),
        ("at 0: `planned` is not applicable: fifo has no such thing",),
    ]
