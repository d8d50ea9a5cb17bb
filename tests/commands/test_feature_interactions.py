"""Where features meet: elastic jobs under compare, histories under explain and lint, flags at odds."""

import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest

import lab

ELASTIC = """\
nodes: [{name: n, count: 4, resources: {cpu: 8}}]
jobs: [{name: train, queue: a, duration: 100, replicas: 32, min_replicas: 1, requests: {cpu: 1}}]
"""
BORROWER = """\
nodes: [{name: gpu, resources: {gpu: 8}}]
queues: [{name: a, deserved: {gpu: 4}}, {name: b, deserved: {gpu: 4}}]
jobs:
  - {name: a, count: 2, queue: a, duration: 100, requests: {gpu: 4}}
  - {name: b, queue: b, submit: 5, duration: 100, requests: {gpu: 4}}
"""
RAISED = BORROWER + "changes: [{at: 50, queue: a, set: {capability: {gpu: 8}}}]\n"
HISTORY = "id,created,runtime,gpus\nfirst,2024-03-01 09:00:00,60,8\nsecond,2024-03-01 09:10:00,60,8\n"
MAP = "job=id,submit=created,duration=runtime:min,gpu=gpus"
NODES = "nodes: [{name: gpu, resources: {gpu: %d}}]\n"


def test_an_elastic_job_that_gets_fewer_pods_fares_worse_though_it_never_waits(write):
    result = lab.compare(write("s.yaml", ELASTIC), vary="nodes.n.count=4,1")
    smaller = result.summary["variants"][1]
    assert [(each["ran_before"], each["ran"]) for each in smaller["harms"]["slowed"]["examples"]] == [(100, 400)]
    assert "hurts queue a: its mean time to finish goes from 100 s to 6.7 min" in result.conclusion
    assert "1 job newly slowed" in result.conclusion


def test_variants_with_the_same_waits_are_told_apart_by_the_time_to_finish(write):
    conclusion = lab.compare(write("s.yaml", ELASTIC), vary="nodes.n.count=1,2,4").conclusion
    assert "nodes.n.count=4 has the shortest mean time to finish" in conclusion


def test_the_gate_shows_a_job_that_was_slowed(write):
    path = write("s.yaml", ELASTIC)
    verdict = lab.check(path, against=path, set="nodes.n.count=1", slo="jct_mean <= base").verdicts[0]
    assert verdict.details[0].example == "job train of queue a runs for 6.7 min, and used to run for 100 s"


def test_compare_and_sweep_report_an_invariant_that_is_named(write):
    path, name = write("s.yaml", BORROWER), "share-reclaimable"
    assert f"Waste is found under fifo: {name}." in lab.compare(path, ["fifo", "strict"], invariant=name).conclusion
    swept = lab.sweep(path, ["fifo", "sjf"], invariant=name).summary
    assert swept["warnings"] == [f"the best variant breaks {name}; `lab run` shows where"]
    assert swept["tied"] == 1
    assert swept["conclusion"][1].endswith("1 other variant does just as well.")


def test_a_change_that_undoes_an_edit_is_named(write):
    path, queues = write("s.yaml", RAISED), write("q.yaml", "queues: [{name: a}, {name: b}]")

    def warnings(**flags):
        return lab.show(path, **flags)["warnings"]

    assert warnings(set="queues.*.capability.gpu=4") == [
        "the edit of queues.*.capability.gpu ends at 50 s for 'a', when a change sets that field"
    ]
    assert warnings(cluster=queues) == [
        "the trace's own changes still alter the queues of --cluster, first 'a' at 50 s"
    ]
    assert warnings(set=["queues.a.weight=2", "queues.b.capability.gpu=4"]) == []


@pytest.mark.parametrize(
    ("at", "timezone"),
    [
        ("2024-03-01 09:30", "Europe/Oslo"),
        ("2024-03-01T08:30:00Z", "Europe/Oslo"),
        (datetime(2024, 3, 1, 9, 30), "UTC"),
    ],
)
def test_explain_takes_a_timestamp(write, at, timezone):
    path, nodes = write("h.csv", HISTORY), write("n.yaml", NODES % 8)
    answer = lab.explain(path, "second", at, cluster=nodes, map=MAP, timezone=timezone, remedies=False)
    assert (answer.at, answer.state) == (1800, "waiting")
    assert answer.summary["clock_start"] == f"2024-03-01 0{9 if timezone == 'UTC' else 8}:00:00"


@pytest.mark.parametrize(
    ("at", "edits", "problem"),
    [("2024-02-01", (), "before the trace"), ("2024-13-45", (), "no time"), ("2024-03-02", "load=2", "has none")],
)
def test_explain_refuses_a_timestamp_that_it_cannot_place(write, at, edits, problem):
    with pytest.raises(lab.InputError, match=f"^--at: .*{problem}"):
        lab.explain(write("h.csv", HISTORY), "second", at, map=MAP, set=edits)


def test_lint_reads_what_the_other_commands_read(write):
    nodes = write("n.yaml", NODES % 4)
    attempt = {"start_time": "2017-10-07 01:00:00", "end_time": "2017-10-07 02:00:00"}
    attempt["detail"] = [{"ip": "m1", "gpus": [f"gpu{each}" for each in range(8)]}]
    job = {"status": "Pass", "vc": "a", "jobid": "j", "user": "u", "submitted_time": attempt["start_time"]}
    log = write("logs/philly.json", json.dumps([job | {"attempts": [attempt]}]))
    frame = pl.DataFrame({"submit": [0], "duration": [1], "gpu": [8]})
    for jobs, flags in ((write("h.csv", HISTORY), {"map": MAP}), (log, {}), (log.parent, {}), (frame, {})):
        assert [each.rule for each in lab.lint([jobs, nodes], **flags).found] == ["job-fits-no-node"]
    queues = pl.DataFrame({"name": ["a"], "capability:gpu": [1], "guarantee:gpu": [2]})
    assert [each.rule for each in lab.lint([queues, nodes]).found] == ["guarantee-above-capability"]
    with pytest.raises(lab.InputError, match="is code"):  # a hook may hand it any file
        lab.lint([nodes, write("mine.py", "def order(job):\n    return job.gpus\n")])


def test_export_takes_one_of_many_traces(write):
    path = write("jobs.csv", "trace,submit,duration,cpu\n0,0,1,1\n7,0,1,1\n7,0,1,1\n")
    assert lab.export(path, "volcano", name=7)["scenarios"][0]["jobs"] == 2
    with pytest.raises(lab.InputError, match="add --name and use one of: 0, 7"):
        lab.export(path, "volcano")


def test_what_is_loaded_can_be_run(write):
    imported = lab.load(write("h.csv", HISTORY), map=MAP, cluster=write("n.yaml", NODES % 8))
    assert lab.run(imported.tables, "fifo").jobs["wait"].to_list() == [0, 3000]


def test_a_fuzzed_scenario_names_its_python_policy_from_its_own_folder(write, tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_JIT", "never")
    policy = write("mine.py", "def order(job):\n    return -job.submit\n")
    lab.fuzz(policy, only=0, out=tmp_path / "bugs")
    assert "extends: ../mine.py" in (tmp_path / "bugs/trace-0.yaml").read_text()
    monkeypatch.setenv("LAB_ALLOW_CODE", "1")
    assert lab.check(tmp_path / "bugs").ok


def test_a_warmup_that_bears_on_nothing_is_named():
    assert "--warmup leaves jobs out of the SLOs" in lab.check("guarantee-raised", warmup=1).warnings[0]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: lab.compare("demo", set="load=2", vary="load=1,2"), "--set 'load=2': --vary gives this path"),
        (lambda: lab.sweep("demo", set="load=2", vary="load=1,2"), "--set 'load=2': --vary gives this path"),
        (lambda: lab.run("demo", set={"load": 2}), "--set: .* is not text"),
        (lambda: lab.compare("demo", vary={"load": [1, 2]}), "--vary: .* is not text"),
        (lambda: lab.run("demo", cluster=4), "give a path"),
        (lambda: lab.fuzz("recorded"), "-p recorded: made-up jobs"),
        (lambda: lab.fuzz("fifo", against="recorded"), "--against recorded: made-up jobs"),
        (lambda: lab.fuzz("fifo", against=["sjf", "easy"]), "not a list"),
        (lambda: lab.show("research", set="load=2"), "--set 'load=2': this goes with a trace"),
        (lambda: lab.show("fifo", set="nodes.a.count=2"), "this goes with a trace"),
        (lambda: lab.show("fifo", cluster="demo"), "--cluster: this goes with a trace"),
        (lambda: lab.generate(out="nowhere", timezone="Europe/Oslo"), "go with --like"),
        (lambda: lab.compare("research", map="submit=created"), "--map: this goes with a file of jobs"),
        (lambda: lab.sweep("research", "fifo", timezone="Europe/Oslo"), "--timezone: this goes with a file of jobs"),
        (lambda: lab.lint("demo", map="submit=created"), "--map: this goes with a table"),
    ],
)
def test_flags_that_cannot_work_are_refused(attempt, message):
    with pytest.raises(lab.InputError, match=message):
        attempt()


def test_a_queue_does_not_win_because_its_long_job_no_longer_finishes(write):
    text = """\
nodes: [{name: gpu, resources: {gpu: 2}}]
jobs:
  - {name: short, queue: a, duration: 100, requests: {gpu: 1}}
  - {name: long, queue: a, duration: 1000, requests: {gpu: 1}}
changes: [{at: 1050, cancel: long}]
"""
    smaller = lab.compare(write("s.yaml", text), "fifo", vary="nodes.gpu.resources.gpu=2,1").summary["variants"][1]
    assert smaller["winners"] == []
    assert {each["metric"] for each in smaller["losers"]} == {"wait_p95"}


def test_a_load_that_a_made_up_cluster_absorbs_is_named(write):
    path, nodes = write("h.csv", HISTORY), write("n.yaml", NODES % 8)

    def is_named(policy="fifo", **flags):
        return any("after `load=`" in each for each in lab.run(path, policy, map=MAP, **flags).summary["warnings"])

    assert is_named(set="load=2")
    assert not any((is_named(), is_named(set="load=2", cluster=nodes), is_named("kueue", set="load=2")))


def test_the_conclusion_accounts_for_every_pair(write):
    path = write("s.yaml", BORROWER)
    result = lab.compare(path, "fifo", against=path, set="nodes.gpu.resources.gpu=4", vary="load=1..5")
    assert result.conclusion.startswith("With load=1, the change hurts 2 queues")
    assert "A queue is hurt in 2 more of the 5 pairs." in result.conclusion


def test_the_front_shows_who_turns_jobs_away(write, call, tmp_path):
    flags = ["--vary", "nodes.gpu.resources.gpu=1,4,8", "--minimize", "wait_mean", "--out", tmp_path / "out"]
    printed = call("sweep", write("s.yaml", BORROWER), "-p", "fifo", *flags)[1]
    header, *rows = (line.split() for line in printed.splitlines() if line.startswith(("variant", "nodes.")))
    assert [(row[0][-1], row[-2]) for row in rows] == [("8", "0"), ("4", "0"), ("1", "3")]
    assert header[-1] == "rejected"


def test_times_and_zones_as_python_has_them(write):
    path, flags = write("h.csv", HISTORY), {"map": MAP, "timezone": ZoneInfo("Europe/Oslo")}
    assert lab.explain(path, "second", timedelta(minutes=11), remedies=False, **flags).at == 660
    summary = lab.compare(path, ["fifo", "sjf"], warmup=timedelta(minutes=5), **flags).summary
    assert summary["variants"][0]["jobs"] == 1
    assert "--warmup 300.0 --timezone Europe/Oslo" in summary["command"]


def test_findings_of_an_earlier_search_are_named(write, monkeypatch):
    monkeypatch.setenv("LAB_JIT", "never")
    folder = write("bugs/gang-atomic.yaml", ELASTIC).parent
    warnings = lab.fuzz("fifo", only=0, out=folder, force=True).warnings
    assert warnings == (f"{folder} also holds 1 YAML file from before, first gang-atomic.yaml",)


def test_one_job_offers_no_load(tmp_path):
    assert lab.generate(jobs=1, out=tmp_path / "one")["load"] is None


def test_an_evicted_job_that_never_waits_is_shown_by_its_running_time(write, call):
    text = """\
nodes: [{name: gpu, resources: {gpu: 8}}]
jobs:
  - {name: e, queue: a, replicas: 8, min_replicas: 1, duration: 1000, requests: {gpu: 1}}
  - {name: f, queue: b, submit: 100, duration: 1000, requests: {gpu: 4}}
"""
    printed = call("compare", write("s.yaml", text), "-p", "fifo", "-p", "strict")[1]
    assert "job e of queue a is evicted once and runs for 25 min, and used to run for 16.7 min" in printed


def test_a_remedy_that_no_edit_can_name_is_not_dropped_in_silence(write):
    text = """\
nodes: [{name: gpu, resources: {gpu: 8}}]
queues: [{name: "=1+1", capability: {gpu: 2}}]
jobs: [{name: j, count: 2, queue: "=1+1", requests: {gpu: 2}}]
"""
    (warning,) = lab.explain(write("s.yaml", text), "j-1").warnings
    assert warning.startswith("no remedy edits 'queues.=1+1.capability.gpu'")


def test_a_counted_job_picks_its_scenario(write):
    scenario = "name: of-%d\njobs: [{name: j, count: %d, duration: 1}]\n"
    path = write("s.yaml", "---\n".join(scenario % (count, count) for count in (2, 3)))
    assert lab.explain(path, "j-2").state == "running"
    with pytest.raises(lab.InputError, match="add --name"):
        lab.explain(path, "j-1")


def test_rows_that_were_skipped_are_told_of(write, call, tmp_path):
    path = write("h.csv", HISTORY + "pending,2024-03-01 09:20:00,,8\n")
    assert "Skipped: 1 row never-started" in call("compare", path, "--map", MAP, "-p", "fifo", "-p", "sjf")[1]
    assert lab.generate(like=path, map=MAP, out=tmp_path / "like")["skipped"] == {"never-started": 1}
    with pytest.raises(lab.InputError, match=r"'pending', unless it was skipped \(1 row never-started\)"):
        lab.explain(path, "pending", map=MAP)


def test_a_queue_that_has_jobs_only_in_the_warmup_cannot_meet_an_slo(write):
    with pytest.raises(lab.InputError, match="no queue 'a' has jobs after the warm-up"):
        lab.check(write("s.yaml", BORROWER), slo="a.wait_p95 < 1", warmup=1)
