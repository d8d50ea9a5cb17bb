"""`lab explain` on cases whose answers are known."""

import json
import shlex

import pytest

import lab
from lab.cli import dispatch
from lab.diagnosis.explainer import Explainer
from lab.diagnosis.messages import Message
from lab.kernel.jit import KernelEnum
from tests.support.manual import blocks

LINE = """
nodes: [{name: node, count: 1, resources: {cpu: 64, gpu: 4}}]
jobs:
  - {name: first, duration: 100, requests: {gpu: 3}}
  - {name: wide, submit: 10, duration: 50, requests: {gpu: 4}}
  - {name: small, submit: 20, duration: 500, requests: {gpu: 1}}
  - {name: huge, submit: 30, duration: 1, requests: {gpu: 5}}
"""
LENDING = """
nodes: [{name: node, resources: {cpu: 64, gpu: 8}}]
queues: [{name: a, weight: 3}, {name: b}, {name: c, weight: 0, guarantee: {gpu: 2}}]
jobs:
  - {name: borrower, queue: b, duration: 100, requests: {gpu: 4}}
  - {name: owner, queue: a, submit: 10, duration: 50, requests: {gpu: 4}}
"""
SNAPSHOT = """
nodes: [{name: node, count: 2, resources: {cpu: 64, gpu: 4}}]
jobs:
  - {name: left, duration: 1000, requests: {gpu: 2}, placed: {node-0: 1}}
  - {name: right, duration: 1000, requests: {gpu: 3}, placed: {node-1: 1}}
  - {name: pending, submit: 5, requests: {gpu: 3}}
  - {name: latest, submit: 60, requests: {cpu: 1}}
"""
MARKUP = """
nodes: [{name: "[red]", count: 1, resources: {gpu: 8}}]
queues: [{name: "a|b {0}", capability: {gpu: 1}}]
jobs:
  - {name: "<script>alert(1)</script>", queue: "a|b {0}", requests: {gpu: 1}}
  - {name: "[bold]", queue: "a|b {0}", requests: {gpu: 1}}
"""


def rules(answer):
    return [(each.stage, each.rule, each.other) for each in answer.causes]


def edits(answer):
    return [" ".join(each.set) for each in answer.confirmed_edits]


def test_the_raised_guarantee(capsys):
    assert dispatch(["explain", "guarantee-raised", "cpu-only", "--at", "200", "--format", "json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["job"], answer["at"], answer["state"], answer["start"]) == ("cpu-only", 200, "waiting", None)
    (reason,) = answer["reasons"]
    assert [reason[key] for key in ("stage", "rule", "queue", "resource")] == [
        "admission",
        "proportion",
        "a",
        "nvidia.com/gpu",
    ]
    assert "6 allocated + 0 asked > 4; the ceiling is 8 less 4 guaranteed to b" in reason["message"]
    assert [each["job"] for each in reason["holders"]] == [f"train-{index}" for index in range(6)]
    sets = [each["set"] for each in answer["remedies"]]
    assert ["policy.switches.admit_dims=asked"] in sets and ["policy.version=1.10"] in sets


@pytest.mark.sampled(2)
@pytest.mark.parametrize("policy", ["strict", "fifo", "las", "volcano", "volcano-0.4.2", "kueue"])
def test_the_smallest_capability_that_starts_a_job(policy):
    answer = lab.explain("capability-after-a-job-ends", "d", 50, policy)
    assert [each.job for each in answer.causes[-1 if policy == "fifo" else 0].holders] == ["a", "b"]
    assert edits(answer)[0] == "queues.team.capability.gpu=4"  # with 3, the older job takes the GPU


def test_a_line_and_its_head(write):
    trace = write("line.yaml", LINE)
    fifo, easy = (lab.explain(trace, "small", policy=policy) for policy in ("fifo", "easy"))
    assert rules(fifo) == [("allocation", "behind", "wide"), ("placement", "no-node", None)]
    assert (fifo.at, fifo.start, fifo.causes[1].job, fifo.causes[1].holders[0].job) == (20, 150, "wide", "first")
    assert edits(fifo) == ["nodes.node.count=2", "policy.discipline=greedy"]
    assert "its estimate of 8.3 min > the 80 s until wide is expected to fit" in easy.causes[-1].message
    assert fifo.timeline.select("start", "end", "state", "rules").rows() == [
        (20, 100, "waiting", ["behind"]),
        (100, 150, "waiting", ["no-node"]),
        (150, 650, "running", []),
        (650, None, "finished", []),
    ]


@pytest.mark.parametrize(
    ("at", "state"),
    [(0, "not-submitted"), ("20s", "waiting"), (149.999, "waiting"), (150, "running"), ("1h", "finished")],
)
def test_the_state_at_a_time(write, at, state):
    answer = lab.explain(write("line.yaml", LINE), "small", at, "fifo", remedies=False)
    assert (answer.state, bool(answer.causes), answer.confirmed_edits) == (state, state == "waiting", ())


def test_a_rejection(write):
    answer = lab.explain(write("line.yaml", LINE.replace("count: 1, ", "")), "huge")
    assert (answer.state, answer.causes[0].reason, edits(answer)) == (
        "rejected",
        "too-big",
        ["nodes.node.resources.gpu=13"],
    )


def test_who_evicted_it_and_what_is_held_back(write):
    trace = write("lending.yaml", LENDING)
    answer = lab.explain(trace, "borrower")
    assert answer.events.filter(kind="stop").select("time", "reason", "for_job").rows() == [(10, "reclaimed", "owner")]
    assert (
        "0 in use + 4 asked > 2; 4 are free, and what is guaranteed and idle is held back: 2 to c"
        in answer.causes[0].message
    )
    assert (answer.at, edits(answer)[0]) == (10, "queues.c.guarantee.gpu=0")
    assert "takes 1 pod from borrower: reclaimed" in lab.explain(trace, "owner").events["message"]


def test_a_snapshot_is_explained_as_of_now(write):
    answer = lab.explain(write("snapshot.yaml", SNAPSHOT), "pending")
    assert (answer.at, answer.start, [each.job for each in answer.causes[0].holders]) == (60, 1000, ["right", "left"])
    assert "3 gpu free, at most 2 in one place" in answer.causes[0].message
    assert edits(answer)[0] == "nodes.node.count=3"


def test_two_limits_at_once_take_two_edits(write):
    limited = LINE + "queues: [{name: default, capability: {gpu: 4}}]"
    answer = lab.explain(write("line.yaml", limited), "wide", policy="greedy")
    assert edits(answer) == ["queues.default.capability.gpu=7 nodes.node.count=2"]


@pytest.mark.sampled(2)
@pytest.mark.parametrize(
    ("trace", "job", "policy", "rule", "edit"),
    [
        ("edl-pending-below-total", "mnist9", "edl", "within-limit", "policy.switches.makes_way=on"),
        ("edl-below-minimum", "first", "edl-2017-10", "below-minimum", "policy.switches.floor=on"),
        ("edl-negative-scale", "mnist4", "edl-2017-10", "below-minimum", None),
        ("edl-no-rebalancing", "mnist9", None, "no-room", None),
        ("edl-gpu-plan-never-ends", "train", None, "endless-plan", None),
    ],
)
def test_edl(trace, job, policy, rule, edit):
    answer = lab.explain(trace, job, policy=policy)
    assert rule in answer.reasons["rule"]
    assert edit in edits(answer) if edit else (answer.state, answer.confirmed_edits) == ("running", ())


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    ("name", "job", "words", "edit"),
    [
        ("equal-shares-starve-both", "job-c", "0 allocated + 2 asked > 1.5", "queues.c.weight=2"),
        ("unplaceable-job-holds-admission", "small", "2 admitted + 1 asked > 2.4", "changes.0.at=10"),
        (
            "borrower-evicts-below-nominal",
            "b-five",
            "cohort all uses 21 of 24",
            "queues.b.flavors.main.gpu.nominalQuota=12",
        ),
    ],
)
def test_reports_from_the_field(shared, name, job, words, edit):
    answer = lab.explain(shared / "cases/field-reports.yaml", job, name=name)
    assert words in answer.causes[0].message and edit in edits(answer)


@pytest.mark.parametrize(
    ("policy", "share", "ceiling", "words"),
    [
        ("volcano-1.5", 4, 4, "8 less 4 guaranteed to b"),
        ("strict", 4, 6, "weight 1 of 2"),
        ("kueue", 4, 4, "nominalQuota is 4"),
        ("fifo", None, 8, "its capability"),
    ],
)
def test_a_queue(policy, share, ceiling, words):
    answer = lab.explain("guarantee-raised", "a", policy=policy)
    gpus = answer.reasons.filter(resource="nvidia.com/gpu")
    assert (answer.job, answer.queue, answer.at) == (None, "a", 200)
    assert (gpus.filter(stage="share")["available"].min(), gpus.filter(stage="ceiling")["available"].min()) == (
        share,
        ceiling,
    )
    assert words in " ".join(gpus["message"])


@pytest.mark.sampled(1)
@pytest.mark.parametrize("policy", ["strict", "volcano", "kueue"])
def test_names_stay_text(write, capsys, policy):
    trace = str(write("markup.yaml", MARKUP))
    assert dispatch(["explain", trace, "[bold]", "-p", policy]) == 0
    out = capsys.readouterr().out
    assert "[bold] is waiting" in out and "queue a|b {0}" in out and "<script>alert(1)</script> (1)" in out
    flags = shlex.split(next(line for line in out.splitlines() if "--set" in line))
    assert flags == ["--set", "queues.a|b {0}.capability.gpu=2"]
    assert dispatch(["explain", trace, "[bold]", "-p", policy, *flags]) == 0
    assert "gets 1 pod on [red]-0" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cpu-onyl"], "there is no job or queue 'cpu-onyl'; did you mean 'cpu-only'?"),
        (["cpu-only", "--queue"], "there is no queue 'cpu-only'"),
        (["cpu-only", "--at", "noon"], "--at: 'noon' is not a time"),
        (["cpu-only", "--name", "other"], "has no scenario 'other'"),
    ],
)
def test_bad_input(capsys, words, message):
    assert dispatch(["explain", "guarantee-raised", *words]) == 2
    out, err = capsys.readouterr()
    assert out == "" and message in err


@pytest.mark.thorough
def test_the_manual(capsys):
    commands, (shown,) = (blocks("docs/explain.md", language) for language in ("sh", "text"))
    for line in commands[0].splitlines():
        assert dispatch(line.split("#")[0].split()[1:]) == 0
    assert capsys.readouterr().out.startswith(shown)
    exec(blocks("docs/explain.md", "python")[0], {})


def test_a_scheduler_explains_a_rule_of_its_own(write, monkeypatch):
    class OwnRule(KernelEnum):
        BEHIND = 96

    explainer = Explainer(own_rules=OwnRule, explain_refusal=lambda _, refusal: Message(f"rule {refusal.rule:d}"))
    monkeypatch.setenv("LAB_JIT", "never")
    monkeypatch.setattr("lab.schedulers.classic.kernel.diagnosis.WaitReason", OwnRule)
    monkeypatch.setattr("lab.schedulers.classic.explain.EXPLAINER", explainer)
    answer = lab.explain(write("line.yaml", LINE), "small", policy="fifo", remedies=False)
    assert answer.causes[0].message == "allocation, behind: rule 96"
