"""The fast path decides as the plain one, which rebuilds every account and visits every job in each cycle."""

import json
import os

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from lab.commands.inputs import Inputs
from lab.schedulers.policies import named_choice, read_policy
from tests.support import production
from tests.support.replays import INTERPRETED, SCENARIOS, assert_same, outcome
from tests.volcano.random_confs import evicting_policy, policy, usual_policy, write_scenarios

POLICIES = int(os.environ.get("LAB_TEST_POLICIES", "90"))
NEVER_BROKEN = ["accounting-agrees", "jobs-conserved", "no-negative-scale"]


def load(folder, count):
    write_scenarios(folder / "random.jsonl", "volcano", count)
    return Inputs(folder / "random.jsonl", (), (), "UTC").batches("fifo")[0].load()


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return load(tmp_path_factory.mktemp("many"), SCENARIOS // 3)


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return load(tmp_path_factory.mktemp("few"), INTERPRETED // 5)


def load_busy(folder, sizes):
    path = folder / "busy.jsonl"
    path.write_text("".join(json.dumps(production.scenario(seed, **size)) + "\n" for seed, size in enumerate(sizes)))
    return Inputs(path, (), (), "UTC").batches("fifo")[0].load()


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """The last scenarios have more nodes than one word of the engine's index."""
    sizes = [{"jobs": 150}] * 12 + [{"jobs": 500, "nodes": 70, "queues": 7, "load": 3}] * 2
    return load_busy(tmp_path_factory.mktemp("busy"), sizes)


@pytest.fixture(scope="module")
def brief(tmp_path_factory):
    """Without fast paths, preempt and reclaim are too slow for longer ones."""
    sizes = [{"jobs": 100}] * (SCENARIOS // 50) + [{"jobs": 200, "nodes": 24, "queues": 6, "features": ()}] * 2
    return load_busy(tmp_path_factory.mktemp("brief"), sizes)


def chosen(seed):
    return read_policy(named_choice(policy(seed)))


@pytest.mark.sampled(5)
@pytest.mark.parametrize("seed", range(POLICIES))
def test_fast_paths_change_no_event_and_no_finding(many, seed):
    plain, replayed = outcome(many, chosen(seed), fast_paths=False)
    events, quick = outcome(many, chosen(seed), index_from=seed % 2 * 11 + 1, slice_size=5000)
    assert_same(events, plain)
    assert_frame_equal(quick.violations, replayed.violations, check_row_order=False)
    assert quick.violations.filter(pl.col("invariant").is_in(NEVER_BROKEN)).rows() == []


@pytest.mark.sampled(4)
@pytest.mark.parametrize("seed", range(POLICIES // 3))
def test_nor_when_nearly_every_job_has_its_own_shape(busy, seed):
    conf = read_policy(named_choice(usual_policy(seed)))
    assert_same(outcome(busy, conf, index_from=1)[0], outcome(busy, conf, fast_paths=False)[0])


@pytest.mark.sampled(4)
@pytest.mark.parametrize("seed", range(POLICIES // 3))
def test_nor_when_such_jobs_preempt_and_reclaim(brief, seed):
    conf = read_policy(named_choice(evicting_policy(seed)))
    assert_same(outcome(brief, conf, index_from=1)[0], outcome(brief, conf, fast_paths=False)[0])


@pytest.mark.sampled(1)
@pytest.mark.parametrize("seed", range(POLICIES // 3))
def test_compiled_equals_interpreted(few, seed):
    events, replayed = outcome(few, chosen(seed), index_from=3)
    slow_events, slow = outcome(few, chosen(seed), compiled=False, index_from=3)
    assert_same(events, slow_events)
    assert_frame_equal(replayed.violations, slow.violations, check_exact=True)


@pytest.mark.thorough
def test_the_scenarios_reach_every_kind_of_event(many):
    events = pl.concat(outcome(many, chosen(seed))[0] for seed in range(20))
    assert set(events["kind"]) >= {"admit", "release", "refuse", "crash", "livelock", "reject"}
    assert set(events["stage"]) >= {"enqueue", "allocate", "backfill", "preempt", "reclaim"}
    assert set(events["reason"]) >= {"preempted", "reclaimed", "ceiling", "deserved", "overused", "queue-tree"}


def test_no_trace_leaves_anything_to_the_next(write):
    """The first ends on a cycle that counted an admission in a queue which the second has not."""
    queues = {"nodes": [{"name": "n", "resources": {"cpu": 4}}], "queues": [{"name": "a"}, {"name": "b"}]}
    scenarios = [
        queues | {"jobs": [{"name": queue, "queue": queue, "requests": {"cpu": 3}} for queue in "ab"]},
        {"nodes": queues["nodes"], "jobs": [{"name": "x", "requests": {"cpu": 1}}]},
        queues | {"jobs": [{"name": "last", "queue": "b", "requests": {"cpu": 2}}]},
    ]
    chosen = {"scheduler": "volcano", "tiers": [{"plugins": [{"name": "proportion"}, {"name": "overcommit"}]}]}
    jobs = lab.run(write("s.jsonl", "\n".join(map(json.dumps, scenarios))), chosen).jobs
    assert jobs.filter(job="last")["outcome"].to_list() == ["running"]


def test_a_job_with_a_succeeded_pod_is_in_no_job_class(write):
    """Before 1.13, preempt uses up the first pending pod of `late` while it visits queue a. That is its second pod."""
    scenario = {
        "nodes": [{"name": "n", "resources": {"cpu": 3}}],
        "queues": [{"name": "a"}, {"name": "b"}],
        "jobs": [
            {"name": "huge", "queue": "a", "requests": {"cpu": 9}},
            {"name": "late", "queue": "b", "replicas": 2, "requests": {"cpu": 2}, "placed": {"n": 1}},
            {"name": "wide", "queue": "b", "submit": 10, "replicas": 3, "min_replicas": 1, "requests": {"cpu": 1}}
            | {"placed": {"n": 3}},
            {"name": "next", "queue": "a", "submit": 20, "requests": {"cpu": 9}},
        ],
        "changes": [{"at": 10, "complete": "late", "pods": 1}],
    }
    trace = Inputs(write("s.jsonl", json.dumps(scenario)), (), (), "UTC").batches("fifo")[0].load()
    conf = {"version": "1.8", "actions": "allocate, preempt", "tiers": [{"plugins": [{"name": "gang"}]}]}
    chosen = read_policy(named_choice({"scheduler": "volcano"} | conf))
    assert_same(*(outcome(trace, chosen, compiled=False, fast_paths=each)[0] for each in (True, False)))


def test_preempt_pipelines_onto_the_slot_of_a_terminating_pod(write):
    """The predicates count `old` in the node's limit of pods. Preempt ignores that limit, and so takes its slot."""
    scenario = {
        "nodes": [{"name": "n", "resources": {"cpu": 8, "pods": 1}}],
        "jobs": [
            {"name": "old", "grace": 30, "requests": {"cpu": 1}, "placed": {"n": 1}},
            {"name": "gang", "submit": 10, "replicas": 2, "requests": {"cpu": 1}},
        ],
        "changes": [{"at": 10, "cancel": "old"}],
    }
    trace = Inputs(write("s.jsonl", json.dumps(scenario)), (), (), "UTC").batches("fifo")[0].load()
    tiers = [{"plugins": [{"name": "gang"}, {"name": "predicates"}]}]
    chosen = read_policy(named_choice({"scheduler": "volcano", "actions": "preempt, allocate", "tiers": tiers}))
    assert_same(*(outcome(trace, chosen, compiled=False, fast_paths=each)[0] for each in (True, False)))


def test_a_gang_that_lacks_pods_is_not_refused_with_its_queue(write):
    """No action looks at `gang` while its pod terminates, whether or not `huge` has the queue looked at."""
    scenario = {
        "nodes": [{"name": name, "resources": {"cpu": 1}} for name in "ab"],
        "jobs": [
            {"name": "full", "requests": {"cpu": 1}, "placed": {"a": 1}},
            {"name": "gang", "grace": 30, "replicas": 2, "requests": {"cpu": 1}, "placed": {"b": 1}},
            {"name": "huge", "replicas": 2, "requests": {"cpu": 9}},
        ],
        "queues": [{"name": "default", "capability": {"cpu": 1}}],
        "changes": [{"at": 10, "node": "b", "set": {"taints": [{"key": "broken", "effect": "NoExecute"}]}}],
    }
    trace = Inputs(write("s.jsonl", json.dumps(scenario)), (), (), "UTC").batches("fifo")[0].load()
    tiers = [{"plugins": [{"name": "gang"}, {"name": "proportion"}]}]
    conf = {"scheduler": "volcano", "version": "1.7", "actions": "allocate", "tiers": tiers}
    events, _ = outcome(trace, read_policy(named_choice(conf)), compiled=False, fast_paths=False)
    assert events.filter(kind="refuse", job="gang", reason="overused")["time"].to_list() == [0, 40]
