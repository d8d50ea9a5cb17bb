"""Each efficiency invariant fires with its evidence, and is silent after the least change that makes it innocent."""

import pytest

import lab
from lab.model.invariants import EFFICIENCY
from lab.replay import violations

BLOCKED = """
policy: fifo
nodes: [{name: n, count: 2, resources: {gpu: 2}}]
queues: [{name: q}, {name: other}]
jobs:
  - {name: runs, queue: q, duration: 100, requests: {gpu: 1}}
  - {name: head, queue: q, duration: 10, replicas: 2, requests: {gpu: 2}}
  - {name: small, queue: q, submit: 5, duration: 10, replicas: 2, requests: {gpu: 1}}
"""
GROWN = """
policy: greedy
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: q}, {name: other}]
jobs:
  - {name: grown, queue: q, replicas: 4, min_replicas: 2, requests: {gpu: 1}}
  - {name: late, queue: q, submit: 5, replicas: 2, requests: {gpu: 1}}
"""
LENT = """
policy: greedy
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: a, deserved: {gpu: 2}}, {name: b, deserved: {gpu: 2}}]
jobs:
  - {name: borrower, queue: a, requests: {gpu: 4}}
  - {name: owner, queue: b, submit: 5, requests: {gpu: 2}}
"""
EVICTING = """
policy: srtf
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: a, deserved: {gpu: 4}}, {name: b}]
jobs:
  - {name: big, queue: a, duration: 100, requests: {gpu: 4}}
  - {name: short, queue: b, submit: 5, duration: 1, requests: {gpu: 2}}
"""
SWEEPING = """
policy: srtf
nodes: [{name: narrow, resources: {gpu: 1}}, {name: wide, resources: {gpu: 3}}]
jobs:
  - {name: big, duration: 100, requests: {gpu: 3}}
  - {name: little, duration: 200, requests: {gpu: 1}}
  - {name: short, submit: 5, duration: 1, replicas: 3, requests: {gpu: 1}}
"""
MIXED = """
policy: {extends: greedy, placement: best-fit}
nodes: [{name: first, resources: {gpu: 4}}, {name: second, resources: {gpu: 2}}]
jobs:
  - {name: runs, duration: 10, requests: {gpu: 4}}
  - {name: mixed, duration: 10, tasks: [{name: a, requests: {gpu: 2}}, {name: b, requests: {gpu: 4}}]}
"""

# An invariant, its scenario, what makes that guilty, the message, and edits of which each makes it innocent.
CASES = [
    (
        "work-conserving",
        BLOCKED,
        [],
        "small waits, though there is room for 2 pods on n-0 and n-1, within its queue's limits",
        ["jobs.small.replicas=4", "jobs.small.node_selector={zone: x}", "queues.other.guarantee.gpu=2"],
    ),
    (
        "elastic-floor-first",
        GROWN,
        [],
        "late waits below its minimum, and would fit on n if grown did not run above its own",
        ["jobs.grown.min_replicas=3", "jobs.grown.priority=1", "jobs.late.queue=other", "jobs.grown.preemptible=false"],
    ),
    (
        "share-reclaimable",
        LENT,
        [],
        "owner waits within the share of queue b, for room on n that borrower holds; queue a uses 4 gpu and deserves 2",
        [
            *("queues.b.deserved.gpu=1", "queues.a.deserved.gpu=4", "queues.a.reclaimable=false"),
            *("jobs.borrower.preemptible=false", "queues.a.guarantee.gpu=1"),
        ],
    ),
    (
        "no-useless-eviction",
        SWEEPING,
        [],
        "little is evicted for short, which would fit on wide without that",
        ["jobs.short.replicas=4"],
    ),
    (
        "victim-was-borrowing",
        EVICTING,
        [],
        "big is evicted for short of queue b, though queue a uses 4 gpu and deserves 4",
        ["queues.a.deserved.gpu=3", "jobs.short.queue=a"],
    ),
    (
        "no-priority-inversion",
        EVICTING,
        ["jobs.short.queue=a", "jobs.big.priority=1"],
        "big, of priority 1, is evicted for short, of priority 0",
        ["jobs.short.priority=1", "jobs.short.queue=b"],
    ),
    (
        "admitted-is-placeable",
        MIXED,
        [],
        "mixed is admitted, and first-fit finds no room for 2 pods even on the empty cluster",
        ["nodes.second.resources.gpu=4"],
    ),
]


@pytest.mark.sampled(7)
@pytest.mark.parametrize("jit", ["never", "always"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_it_fires_once_and_spares_its_twins(write, monkeypatch, jit, case):
    monkeypatch.setenv("LAB_JIT", jit)
    invariant, scenario, guilty, message, twins = case
    path = write("s.yaml", scenario)

    def messages(*edits, policy=None):
        return lab.run(path, policy, set=[*guilty, *edits]).violations.filter(invariant=invariant)["message"].to_list()

    assert messages() == [message]
    assert {twin: messages(twin) for twin in twins} == {twin: [] for twin in twins}
    assert messages(policy="strict") == []


def test_each_invariant_has_a_case():
    assert tuple(case[0] for case in CASES) == EFFICIENCY


def test_waste_fails_a_check_only_when_it_is_named(write):
    path = write("s.yaml", BLOCKED)
    assert lab.check(path).ok
    assert lab.check(path, invariant="share-reclaimable").ok
    for name in ("work-conserving", "all"):
        (failure,) = lab.check(path, invariant=name).verdicts[0].failures
        assert failure.startswith("work-conserving is broken once, at 5: small waits")


def test_a_misspelt_invariant_is_refused():
    with pytest.raises(lab.InputError, match="did you mean 'work-conserving'"):
        lab.run(invariant="work-conserve")


@pytest.mark.parametrize("limit", ["LONG_TRACE", "STEPS_A_TRACE"])
def test_a_costly_check_is_left_out_aloud_unless_it_is_named(write, monkeypatch, limit):
    monkeypatch.setattr(violations, limit, 1)
    path = write("s.yaml", BLOCKED)
    summary = lab.run(path).summary
    assert "work-conserving" in summary["unchecked"]
    assert "work-conserving" not in summary["violations"]
    assert any("work-conserving" in warning and "--invariant" in warning for warning in summary["warnings"])
    assert lab.run(path, invariant="work-conserving").summary["violations"]["work-conserving"] == 1
