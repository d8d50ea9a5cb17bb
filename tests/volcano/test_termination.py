"""Evicted and cancelled pods: when they stop, when they leave their nodes, and when they are replaced."""

import json
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import lab
from tests.support.recordings import failures

PREEMPTING = {"scheduler": "volcano", "actions": "allocate, preempt"}
RECLAIMING = {
    "scheduler": "volcano",
    "actions": "enqueue, allocate, preempt, reclaim, backfill",
    "tiers": [
        {"plugins": [{"name": "priority"}, {"name": "gang", "enablePreemptable": False}]},
        {"plugins": [{"name": "predicates"}, {"name": "capacity"}]},
    ],
}


def one_eviction(**low):
    return {
        "nodes": [{"name": "n", "resources": {"cpu": 1}}],
        "jobs": [
            {"name": "low", "requests": {"cpu": 1}} | low,
            {"name": "high", "submit": 10, "priority": 1, "requests": {"cpu": 1}},
        ],
    }


def rivals(**more):
    """`owed` reclaims from `gang`, whose queue goes first in allocate."""
    return {
        "nodes": [{"name": "n", "resources": {"gpu": 2}}],
        "queues": [{"name": "a", "priority": 1}, {"name": "b", "deserved": {"gpu": 1}}],
        "jobs": [
            {"name": "owed", "queue": "b", "requests": {"gpu": 1}},
            {"name": "gang", "queue": "a", "replicas": 2, "requests": {"gpu": 1}} | more,
        ],
    }


def saved(write, scenario):
    return write("s.jsonl", json.dumps(scenario))


def test_rules_from_the_source():
    assert failures(Path(__file__).with_name("termination.yaml")) == []


def test_a_grace_of_0_gives_the_events_of_no_grace(write):
    plain = lab.run(saved(write, one_eviction()), PREEMPTING).events
    assert_frame_equal(lab.run(saved(write, one_eviction(grace=0)), PREEMPTING).events, plain)
    assert_frame_equal(lab.run(saved(write, one_eviction(grace=30)), PREEMPTING | {"grace": 0}).events, plain)


def test_the_audit_agrees_with_accounts_that_lack_a_terminating_pod(write):
    result = lab.run(saved(write, one_eviction(grace=30)), PREEMPTING)
    moves = result.events.filter(pl.col("kind").is_in(["start", "stop", "exit"]))
    assert moves.select("time", "kind", "job").rows()[1:] == [
        (10, "stop", "low"),
        (40, "exit", "low"),
        (40, "start", "high"),
    ]
    assert result.violations.filter(invariant="accounting-agrees").is_empty()


def test_a_start_by_allocate_is_logged_before_an_eviction_by_reclaim(write):
    messages = lab.run(saved(write, rivals()), RECLAIMING).violations.filter(invariant="gang-atomic")["message"]
    assert ["was cut by an eviction" in each for each in messages] == [True]


def test_a_loop_that_takes_time_is_reported_once_and_ends(write):
    result = lab.run(saved(write, rivals(grace=30, min_replicas=1)), RECLAIMING)
    assert result.violations.filter(invariant="no-livelock").height == 1
    assert result.events.filter(kind="livelock").height == 1


def test_explain_names_the_terminating_pods(write):
    path = saved(write, one_eviction(grace=30))
    waits = {job: repr(lab.explain(path, job, policy=PREEMPTING, at=20)) for job in ("high", "low")}
    assert (
        "pipelined onto room on n that terminating pods of low still hold; the last of them exits at 40 s"
        in waits["high"]
    )
    assert "it has 1 terminating pod, and a pod is replaced only once it is gone" in waits["low"]


def test_explain_offers_no_grace_as_a_remedy(write):
    answer = lab.explain(saved(write, one_eviction(grace=30)), "high", policy=PREEMPTING, at=20)
    assert (["policy.grace=0"], 10) in answer.remedies.select("set", "start").rows()
