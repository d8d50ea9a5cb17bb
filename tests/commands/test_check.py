import pytest

import lab

GREEDY_QUEUE = """
name: s
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: a}, {name: b, guarantee: {gpu: 2}}]
jobs: [{name: j, queue: a, requests: {gpu: 3}}]
"""
NO_WAIVER = {"discipline": "fifo"}
BROKEN = (
    "guarantee-kept is broken once, at 0: starting j takes 1 gpu that must stay free, since queue b is guaranteed 2"
)


@pytest.mark.parametrize(
    ("expect", "policy", "expect_only", "failures"),
    [
        ("[{at: 0, running: {j: 1}}]", "fifo", False, []),
        ("[{at: 0, running: {j: 1}}]", NO_WAIVER, False, [BROKEN]),
        ("[{at: 0, running: {j: 1}}]", NO_WAIVER, True, []),
        ("[{violates: [guarantee-kept]}]", NO_WAIVER, False, []),
        ("[{holds: [guarantee-kept]}]", "fifo", False, [f"expected to hold: {BROKEN}"]),
        ("[{violates: [gang-atomic]}]", "fifo", False, ["gang-atomic is expected to be broken, and holds"]),
        (
            "[{holds: [replica-bounds]}]",
            "fifo",
            False,
            ["replica-bounds is expected to hold, and is not applicable here"],
        ),
        ("[{at: 1.5, queue_running: {a: 2}}]", "fifo", False, ["at 1.5: queue_running of a is 1, expected 2"]),
        ("[{at: 0, admitted: {j: no}}]", "fifo", False, ["at 0: admitted of j is true, expected false"]),
        ("[{at: 0, planned: {j: 1}}]", "fifo", False, ["at 0: `planned` is not applicable: fifo has no such thing"]),
    ],
)
def test_verdicts(write, expect, policy, expect_only, failures):
    result = lab.check(write("s.yaml", f"{GREEDY_QUEUE}expect: {expect}"), policy, expect_only=expect_only)
    assert [list(verdict.failures) for verdict in result.verdicts] == [failures]


def test_an_entry_may_be_about_another_policy(write):
    path = write("s.yaml", GREEDY_QUEUE + "expect: [{policy: sjf, at: 0, running: {j: 0}}]")
    assert lab.check(path).results.select("policy", "ok").rows() == [("strict", True), ("sjf", False)]
    chosen = lab.check(path, ["fifo", "easy"], accept="dropped-expectations")
    assert chosen.ok
    assert "about other policies are passed over" in chosen.warnings[0]


def test_a_folder_is_searched_for_scenarios_and_traces(write, tmp_path):
    write("deep/s.yaml", GREEDY_QUEUE)
    write("policy.yaml", "extends: fifo")
    write("cluster.yaml", "nodes: [{name: n}]")
    lab.generate(jobs=10, traces=2, out=tmp_path / "trace")
    lab.run(out=tmp_path / "result")
    assert [verdict.name for verdict in lab.check(tmp_path).verdicts] == ["s", str(tmp_path / "trace")]
