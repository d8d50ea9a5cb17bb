"""`lab fuzz`, as its users run it."""

import json
from pathlib import Path

import pytest
import yaml

import lab
from lab.cli import dispatch
from tests.support.fuzzing import CLUSTER


def scenario(finding):
    return yaml.safe_load(Path(finding.scenario).read_text())


def repeated(result):
    assert all(lab.check(each.scenario).ok for each in result.found)
    assert not [each for each in result.warnings if "its scenario does not" in each]
    return result.found


@pytest.mark.thorough
@pytest.mark.parametrize("seed", [0, 7])
def test_both_ways_to_overrun_a_queue(tmp_path, seed):
    def forms(policy):
        result = lab.fuzz(policy, invariant="no-queue-overuse", traces=10_000, seed=seed, out=tmp_path / policy)
        return {(each.mended_in, each.jobs, "an elastic job" in each.needs) for each in repeated(result)}

    assert forms("volcano-0.4.0") == {("volcano-0.4.2", 2, False), ("volcano-1.5", 1, True)}
    assert forms("volcano-0.4.2") == {("volcano-1.5", 1, True)}


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("policy", "invariant", "switch"),
    [
        ("volcano-1.5", "no-false-rejection", "admit_dims=asked"),
        ("kube-batch-0.4", "fair-share-complete", "deserved_loop=all-above"),
        ("edl-2017-10", "no-negative-scale", "floor=on"),
    ],
)
def test_a_founding_bug_is_found_and_laid_to_its_switch(tmp_path, policy, invariant, switch):
    finding = repeated(lab.fuzz(policy, invariant=invariant, traces=20_000, out=tmp_path))[0]
    assert (finding.switches, finding.jobs <= 2) == ([f"policy.switches.{switch}"], True)
    assert lab.run(finding.scenario).summary["violations"][invariant]
    assert not lab.run(finding.scenario, set=finding.switches).summary["violations"][invariant]


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    ("policy", "invariants"), [("strict", "all"), ("edl-fixed", ["elastic-floor-first", "no-livelock"]), ("fifo", [])]
)
def test_a_sound_policy_is_clean(policy, invariants):
    result = lab.fuzz(policy, invariant=invariants, traces=50_000, seed=1)
    assert (result.ok, result.traces, result.findings.height) == (True, 50_000, 0)


def test_an_upgrade_is_told_switch_by_switch(tmp_path):
    found = repeated(lab.fuzz("volcano-0.4.2", against="volcano-0.4.0", traces=10_000, out=tmp_path))
    assert [(each.invariant, each.switches) for each in found] == [
        ("difference", ["policy.switches.count_inqueue=whole"])
    ]
    assert not lab.check(found[0].scenario, "volcano-0.4.0").ok


def test_policies_that_are_no_versions_differ_too(tmp_path):
    assert max(each.jobs for each in repeated(lab.fuzz("greedy", against="fifo", traces=2000, out=tmp_path))) <= 3
    assert lab.fuzz("volcano", against="volcano-1.15", traces=2000).ok


@pytest.mark.thorough
def test_the_users_cluster_is_kept(write, tmp_path):
    cluster = write("cluster.yaml", CLUSTER)
    result = lab.fuzz("volcano-0.4.2", cluster=cluster, invariant="no-queue-overuse", traces=3000, out=tmp_path / "o")
    for finding in repeated(result):
        assert all(scenario(finding)[key] == yaml.safe_load(CLUSTER)[key] for key in ("nodes", "queues"))
        assert [each["at"] for each in scenario(finding)["changes"] if "cancel" not in each] == [600, 900, 3600]
    assert min(each.jobs for each in result.found) == 1


def test_threads_change_nothing_and_a_trace_comes_back_from_its_number(tmp_path):
    one, two = (
        lab.fuzz("edl", traces=9000, threads=threads, seed=3, out=tmp_path / str(threads)) for threads in (1, 2)
    )
    assert [each.scenario_text for each in one.found] == [each.scenario_text for each in two.found]
    assert one.broken == two.broken
    alone = lab.fuzz("edl", only=one.found[0].trace, seed=3, out=tmp_path / "only")
    assert (alone.traces, alone.broken["no-livelock"]) == (1, 1)
    assert lab.run(alone.trace_file).summary["violations"]["no-livelock"]


@pytest.mark.sampled(1)
@pytest.mark.parametrize(("policy", "has_cluster"), [("volcano-0.4.0", False), ("kueue", False), ("edl", True)])
def test_kept_traces_break_what_the_search_counted(write, tmp_path, policy, has_cluster):
    cluster = [write("cluster.yaml", CLUSTER)] * has_cluster
    result = lab.fuzz(policy, cluster=cluster, invariant="gang-atomic", traces=300, keep=True, out=tmp_path / "o")
    run = lab.run(result.trace_file, policy)
    assert run.summary["traces"] == 300
    assert 0 < run.violations.filter(invariant="gang-atomic")["trace"].n_unique() == result.broken["gang-atomic"]


def test_a_search_by_time_ends():
    result = lab.fuzz("fifo", seconds=0.2)
    assert result.seconds >= 0.2
    assert result.traces > 0


@pytest.mark.thorough
def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("LAB_JIT", "never")
    words = ["fuzz", "-p", "edl", "--traces", "40", "--out", str(tmp_path)]
    assert dispatch([*words, "--format", "json"]) == 1
    printed = json.loads(capsys.readouterr().out)
    assert printed["traces"] == 40
    assert {"invariant", "count", "scenario", "jobs"} <= printed["findings"][0].keys()
    assert dispatch(words) == 2
    assert dispatch([*words, "--force"]) == 1
    assert "--set policy.switches.stays_within=on" in capsys.readouterr().out
    assert dispatch(["fuzz", "--traces", "5"]) == 0


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"traces": 0}, "--traces"),
        ({"seconds": float("nan")}, "--seconds"),
        ({"keep": True}, "--out"),
        ({"only": 1, "traces": 2}, "--only"),
        ({"invariant": "fair-share-complete"}, "nothing to check"),
        ({"invariant": "no-such"}, "--invariant"),
        ({"set": "queues.a.weight=2"}, "--cluster"),
        ({"against": "volcano-1.4"}, "1.4"),
    ],
)
def test_bad_arguments(arguments, problem):
    with pytest.raises(lab.InputError, match=problem):
        lab.fuzz(**arguments)
