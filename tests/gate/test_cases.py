"""Changes that a gate once passed, each as its team would check it."""

import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

import lab
from tests.gate.conftest import CASES

P95 = "--slo '*.wait_p95 <= base*1.1+5m'"
TEAM = "jobs.csv.gz --cluster nodes.json --against kueue.yaml"


@pytest.mark.parametrize(
    ("words", "failure"),
    [
        ("jobs.csv --cluster n8.yaml --cluster zero.yaml --slo 'wait_p95 < 1m'", "is 0 s, but 4 jobs are rejected"),
        ("never.yaml --slo 'wait_p95 < 1m'", "is 0 s, but 1 job never starts"),
        (
            "jobs.csv --cluster n8.yaml --cluster new.yaml --against old.yaml --slo 'b.wait_p95 < 50m'",
            "goes from 50.6 min to 2.8 h",
        ),
    ],
)
def test_harm_fails(case, gate, words, failure):
    case("passes")
    result = gate(words)
    assert ([failure in each for each in result["failures"]], result["accept"]) == ([True], [])


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("jobs.csv --cluster n8.yaml --cluster typo.yaml --slo '*.wait_p95 < 1m'", "queue-capabilty"),
        ("gpus.csv --cluster n8.yaml --slo 'wait_p95 < 1m'", "jobs-column-gpus"),
        ("jobs.csv --cluster n8.yaml --invariant accounting-agrees", "not-applicable:accounting-agrees"),
        ("ex.yaml -p fifo", "dropped-expectations"),
        ("jobs.csv --cluster new.yaml", "made-up-cluster"),
        ("pend.txt --cluster n8.yaml --slo 'wait_p95<1m'", "skipped-rows"),
        ("jobs.csv --cluster n8.yaml --cluster new.yaml --against n8.yaml", "no-base-queues"),
        ("jobs.csv old.yaml --cluster n8.yaml", "unchecked:old.yaml"),
    ],
)
def test_what_is_not_judged_passes_only_if_it_is_accepted(case, gate, call, words, name):
    case("passes")
    result = gate(words, "--accept", "another")
    assert (result["accept"], result["failures"]) == ([name], [])
    assert "--accept another: nothing here needs it" in result["warnings"]
    status, out, _ = call("check", *shlex.split(words), "--accept", name)
    assert (status, f"accepted {name}: " in out) == (0, True)


def test_the_best_variant_is_safe():
    swept = lab.sweep("capability-jobs-together", ["volcano-0.4.0", "strict"])
    assert swept.best["policy"] == "strict"
    assert swept.summary["variants"][0]["misses"] == ["it breaks no-queue-overuse"]
    alone = lab.sweep("capability-jobs-together", "volcano-0.4.0")
    assert (alone.best, alone.summary["conclusion"][0]) == (None, "No variant is safe.")


@pytest.mark.parametrize("change", ["new.yaml", "new-severe.yaml"])
def test_the_harm_rule_sees_a_few_large_jobs(case, gate, change):
    case("small")
    failures = gate(f"jobs.csv --cluster nodes.yaml --cluster {change} --against old.yaml")["failures"]
    assert "of queue speech goes from 0 s" in failures[0]
    assert any("the p95 wait of jobs with 9-32 GPUs goes from 0 s" in each for each in failures)


def test_an_slo_replaces_the_harm_rule_and_a_pass_says_who_pays(case, gate, call):
    case("small")
    words = "jobs.csv --cluster nodes.yaml --cluster new.yaml --against old.yaml"
    assert len(gate(words, "--slo", "size:*.wait_p95 <= base*1.1+5m")["failures"]) == 1
    status, out, _ = call("check", *shlex.split(f"{words} {P95}"))
    assert status == 0
    assert "worse: the p95 wait of jobs with 9-32 GPUs goes from 0 s to 5.7 d" in out
    assert "worse: 13 jobs newly delayed; job pretrain-13 of queue speech waits 6 d" in out
    assert "nominalQuota goes from 72 to 40" in out


def test_a_kustomize_tree(case, gate, kubectl):
    case("kustomize-tree")
    small = CASES / "small"
    result = gate(f"{small}/jobs.csv --cluster {small}/nodes.yaml --cluster new --against old {P95}")
    assert "of queue speech goes from 0 s to 6.5 d" in result["failures"][0]
    assert (result["edits"][0]["file"], result["edits"][0]["line"]) == ("new/queues/kueue.yaml", 19)


@pytest.mark.parametrize("trace", ["workloads.json", "imported"])
def test_an_edit_to_a_priority_class_reaches_a_history(case, trace):
    case("priority-class")
    lab.load("workloads.json", cluster="old.yaml", out="imported")
    waits = [dict(lab.run(trace, cluster=each).jobs.select("job", "wait").rows()) for each in ("old.yaml", "new.yaml")]
    assert waits == [{"sweep": 3600, "release": 0}, {"sweep": 0, "release": 19 * 3600}]
    assert "The change hurts queue a" in lab.compare(trace, cluster="new.yaml", against="old.yaml").conclusion


def test_a_history_of_format_1_names_no_class(case, gate):
    case("priority-class")
    assert gate("history --cluster new.yaml --against old.yaml")["accept"] == ["edit:workloadpriorityclass"]


@pytest.mark.parametrize("trace", ["workloads.json", "history"])
def test_a_local_queue_that_is_deleted_stops_its_jobs(case, gate, trace):
    case("priority-class")
    result = gate(f"{trace} --cluster new-no-localqueue.yaml --against old.yaml {P95}")
    assert result["failures"][0] == "2 jobs of queue a are newly left waiting for good"
    assert result["changed"] == [("LocalQueue.a/gpu", "...", None)]


def test_a_renamed_file_is_not_compared_with_itself(case, gate):
    case("renamed-file")
    assert gate(f"jobs.csv --cluster n8.yaml --cluster quotas.yaml --against n8.yaml {P95}")["accept"]


def test_junit_names_are_unique(case, call):
    case("junit-duplicates")
    Path("t.yaml").write_text(Path("s.yaml").read_text())
    report = ElementTree.fromstring(call("check", "s.yaml", "t.yaml", "--expect-only", "--format=junit")[1])
    assert len({each.get("name") for each in report.iter("testcase")}) == 4


def test_a_secret_is_no_edit(case, gate):
    case("secret-leak")
    assert gate("jobs.csv --cluster deploy --against old")["changed"] == [("queues.b.capability.gpu", "8", "2")]


@pytest.mark.parametrize(
    "words", ["Queues.csv.d", "queues.tsv.d", "queue.csv.d", "control.d", "control.d/jobs.csv --cluster cluster.d"]
)
def test_a_table_is_known_by_its_columns(case, gate, words):
    case("unread-tables")
    assert "of queue b is 2.8 h" in gate(words, "--slo", "*.wait_p95 < 1m")["failures"][0]


@pytest.mark.parametrize(("folder", "file"), [("queues.yaml.d", "queues.yaml"), ("both.d", "queues.csv")])
def test_a_file_that_is_not_read_is_named(case, gate, call, folder, file):
    case("unread-tables")
    assert gate(folder, "--slo", "*.wait_p95 < 1m")["accept"] == [f"file-{file}"]
    status, _, errors = call("run", folder)
    assert (status, f"the file '{file}' is not read" in errors) == (2, True)
    result = gate(f"{folder} --cluster {folder}/{file} --slo '*.wait_p95 < 1m'")
    assert (len(result["failures"]), result["accept"]) == (1, [])


@pytest.mark.sampled(1)
@pytest.mark.parametrize("change", ["selector-typo", "resource-quota", "no-toleration", "admission-check"])
def test_an_edit_that_stops_a_team_fails_for_its_effect(shared, gate, monkeypatch, change):
    monkeypatch.chdir(shared / "cases/faults/team-cluster")
    result = gate(f"{TEAM} --cluster kueue-{change}.yaml")
    assert (result["passed"], result["accept"]) == (0, [])
    assert any(" of queue " in each for each in result["failures"])


def test_the_teams_upgrade_is_compared_under_its_own_conf(shared, monkeypatch):
    monkeypatch.chdir(shared / "cases/faults/team-cluster")
    jobs, cluster = lab.load("jobs.csv.gz").jobs.head(1500), ["nodes.json", "volcano-queues.yaml", "volcano-conf.yaml"]
    named = lab.compare(jobs, ["volcano-1.9", "volcano-1.15"], cluster=cluster)
    varied = lab.compare(jobs, vary="policy.version=1.9,1.15", cluster=cluster)
    waits = named.variants["wait_mean"].to_list()
    assert waits == varied.variants["wait_mean"].to_list()
    assert waits[1] < 0.9 * waits[0]
