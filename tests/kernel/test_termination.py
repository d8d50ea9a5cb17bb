"""Evicted and cancelled pods hold their nodes for their grace, under every scheduler."""

import json
import random

import polars as pl
import pytest

import lab
from lab.commands.inputs import Inputs
from lab.model.invariants import EFFICIENCY, SAFETY
from lab.schedulers.policies import named_choice, read_policy
from tests.kubernetes.test_pod_affinity import random_scenario
from tests.kubernetes.test_resource_quotas import with_quotas
from tests.support.random_scenarios import FEATURES, scenario
from tests.support.replays import SCENARIOS, assert_same, outcome, violations_with_and_without_fast_paths

SOUND = ("no-node-overcommit", "jobs-conserved", "node-allowed", "no-queue-overuse")
TEXTBOOK = set(SAFETY) - {"guarantee-kept"}
POLICIES = {
    "strict": ("strict", {*SAFETY, *EFFICIENCY}),
    "strict-spread": ({"extends": "strict", "placement": "spread", "restart": "scratch"}, {*SAFETY, *EFFICIENCY}),
    "srtf": ("srtf", TEXTBOOK),
    "srtf-costly": ({"extends": "srtf", "placement": "random", "restart": "scratch", "restart_cost": 2}, TEXTBOOK),
    "las": ({"extends": "las", "thresholds": [10, 40], "promote_after": 1.5}, TEXTBOOK),
    "greedy": ("greedy", TEXTBOOK),
    "easy": ("easy", TEXTBOOK),
    "drf": ("drf", TEXTBOOK),
    "python": ("priority-packing", TEXTBOOK),
    "kueue": ("kueue-fair", SOUND),
    "edl": ("edl", SOUND[:3]),
    "edl-fixed": ("edl-fixed", (*SOUND[:3], "no-livelock", "elastic-floor-first", "replica-bounds")),
}
each_policy = pytest.mark.parametrize("name", POLICIES)


KINDS = (
    lambda rng: scenario(rng, FEATURES),
    lambda rng: scenario(rng, FEATURES, crowded=True),
    lambda rng: scenario(rng, FEATURES, crowded=True),
    lambda rng: random_scenario(rng.randrange(10**9), with_affinity=True),
    with_quotas,
)


def random_trace(folder, count, graces, first=0):
    lines = []
    for index in range(first, first + count):
        rng = random.Random(f"graces-{index}")
        drawn = KINDS[index % len(KINDS)](rng)
        for job in drawn["jobs"] if graces else ():
            job["grace"] = rng.choice(graces)
        lines.append(json.dumps(drawn) + "\n")
    (folder / "random.jsonl").write_text("".join(lines))
    return Inputs(folder / "random.jsonl", (), (), "UTC").batches("fifo")[0].load()


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    return random_trace(tmp_path_factory.mktemp("slow"), SCENARIOS, [0, 3, 5, 5, 12, 40])


def chosen(name):
    return read_policy(named_choice(POLICIES[name][0]))


@pytest.mark.sampled(4)
@each_policy
def test_fast_paths_change_no_event_and_no_promise_is_broken(slow, name):
    violations = violations_with_and_without_fast_paths(slow, chosen(name))
    assert violations.filter(pl.col("invariant").is_in(POLICIES[name][1])).rows() == []


@pytest.mark.sampled(3)
@each_policy
def test_a_grace_of_0_gives_the_events_of_no_grace(tmp_path, name):
    """One trace of the batch has a grace, so that all run through the code for graces."""
    count = SCENARIOS // 3
    plain, plain_run = outcome(random_trace(tmp_path, count, []), chosen(name))
    zero = random_trace(tmp_path, count, [0])
    last = zero.ids[-1]
    zero.jobs.replace_column(
        zero.jobs.get_column_index("grace"), (zero.jobs["trace"] == last).cast(pl.Int64).alias("grace")
    )
    events, run = outcome(zero, chosen(name))
    assert_same(*(each.filter(pl.col("trace") != last) for each in (events, plain)))
    assert_same(*(each.violations.filter(pl.col("trace") != last) for each in (run, plain_run)))


def job(name, gpus, **more):
    return {"name": name, "requests": {"gpu": gpus}, "duration": 1000} | more


def saved(write, jobs, nodes=(4,), **more):
    nodes = [
        {"name": f"n{index}", "resources": {"gpu": gpus, "cpu": 8, "memory": "8Gi"}} for index, gpus in enumerate(nodes)
    ]
    return write("s.jsonl", json.dumps({"nodes": nodes, "jobs": jobs} | more))


def moves(result, since=1, until=100):
    moved = result.events.filter(
        pl.col("kind").is_in(["start", "stop", "exit"]), pl.col("time").is_between(since, until)
    )
    return moved.select("time", "kind", "job").unique(maintain_order=True).rows()


def urgent(name, gpus, submit=10):
    """It goes first under each preemptive policy."""
    return job(name, gpus, queue="owed", submit=submit, duration=200, priority=1)


QUEUES = [{"name": "owed", "deserved": {"gpu": 100}}, {"name": "default", "deserved": {"gpu": 0}}]
PYTHON = {"extends": "priority-packing", "parameters": {"most_of_cluster": 10}}
LAS = {"extends": "las", "thresholds": [1]}
each_preemptive = pytest.mark.parametrize("policy", ["strict", "srtf", LAS, PYTHON], ids=str)


@pytest.mark.parametrize(
    "policy", ["strict", "fifo", "easy", "drf", "srtf", "priority-packing", "kueue", "edl", "volcano"]
)
def test_a_cancelled_pod_holds_its_node_and_the_time_is_lost(write, policy):
    path = saved(write, [job("old", 4, grace=36), job("new", 4, submit=5)], changes=[{"at": 5, "cancel": "old"}])
    result = lab.run(path, policy)
    assert moves(result) == [(5, "stop", "old"), (41, "exit", "old"), (41, "start", "new")]
    assert result.summary["metrics"]["lost_gpu_hours"] == pytest.approx(4 * 36 / 3600)
    assert result.violations.is_empty()


def test_a_record_keeps_its_starts(write):
    table = write("jobs.csv", "job,submit,duration,gpu,grace,recorded_start\nold,0,1000,4,30,0\nnew,0,1000,4,0,12\n")
    cluster = {"nodes": [{"name": "n", "resources": {"gpu": 4}}], "changes": [{"at": 10, "cancel": "old"}]}
    result = lab.run(table, "recorded", cluster=write("cluster.yaml", json.dumps(cluster)))
    assert moves(result) == [(10, "stop", "old"), (12, "start", "new"), (40, "exit", "old")]
    assert result.violations.filter(invariant="no-node-overcommit").is_empty()


@each_preemptive
def test_a_preemptor_evicts_once_and_its_room_is_kept(write, policy):
    jobs = [job("low", 2, grace=30), job("last", 2, grace=5), urgent("high", 4), job("small", 1, submit=20)]
    result = lab.run(saved(write, jobs, queues=QUEUES), policy)
    assert {row for row in moves(result, until=40) if row[1] != "exit"} == {
        (10, "stop", "low"),
        (10, "stop", "last"),
        (40, "start", "high"),
    }


@pytest.mark.parametrize("policy", ["strict", "srtf", PYTHON], ids=str)
def test_two_preemptors_on_a_node_each_wait_for_one_victim(write, policy):
    jobs = [job("a", 2, grace=30), job("b", 2, grace=30), urgent("first", 2), urgent("second", 2, submit=20)]
    result = lab.run(saved(write, jobs, queues=QUEUES), policy)
    assert [row for row in moves(result) if row[1] == "start"] == [(40, "start", "first"), (50, "start", "second")]


@pytest.mark.parametrize("policy", ["strict", "srtf", PYTHON], ids=str)
def test_a_preemptor_takes_other_room_that_comes_free(write, policy):
    jobs = [job("low", 4, grace=60), job("brief", 4, duration=20, preemptible=False), urgent("high", 4)]
    assert (20, "start", "high") in moves(lab.run(saved(write, jobs, (4, 4), queues=QUEUES), policy))


def test_a_shorter_newcomer_takes_the_room_that_was_kept(write):
    jobs = [job("low", 4, grace=30), urgent("high", 4), job("shortest", 4, submit=20, duration=100)]
    assert moves(lab.run(saved(write, jobs, queues=QUEUES), "srtf"))[-1] == (40, "start", "shortest")


def test_a_lost_node_takes_its_terminating_pods_with_it(write):
    changes = [{"at": 10, "cancel": "a"}, {"at": 20, "remove_node": "n0"}]
    result = lab.run(saved(write, [job("a", 2), job("b", 2)], changes=changes), {"extends": "fifo", "grace": 60})
    assert moves(result) == [(10, "stop", "a"), (20, "exit", "a"), (20, "stop", "b")]


def test_kueue_frees_the_quota_at_once_and_the_node_later(write):
    result = lab.run(saved(write, [job("low", 4, grace=60), job("high", 4, submit=10, priority=1)]), "kueue")
    own = result.events.filter(pl.col("kind").is_in(["admit", "start"]), job="high")
    assert own.select("time", "kind").rows() == [(10, "admit"), (70, "start")]


def test_kueue_does_not_give_up_a_job_that_waits_for_a_long_grace(write):
    path = saved(write, [job("old", 4, grace="2d"), job("new", 4, submit=10)], changes=[{"at": 10, "cancel": "old"}])
    assert lab.run(path, "kueue").jobs.filter(job="new")["outcome"].item() == "finished"


def test_edl_counts_terminating_trainers_in_its_next_cycles(write):
    jobs = [job("elastic", 1, replicas=8, min_replicas=1), job("new", 1, submit=10)]
    stops = {
        grace: [
            row[0]
            for row in moves(lab.run(saved(write, jobs, (8,)), {"extends": "edl", "max_load": 1, "grace": grace}))
            if row[1] == "stop"
        ]
        for grace in (0, 4, 12)
    }
    assert stops == {0: [10], 4: [10], 12: [10, 15, 20]}


@pytest.mark.parametrize("policy", ["strict", "srtf", "priority-packing", "kueue"])
def test_explain_names_the_terminating_pods(write, policy):
    jobs = [job("low", 4, grace=30), job("high", 4, queue="owed", submit=10, duration=200, priority=1)]
    said = repr(
        lab.explain(
            saved(write, jobs, queues=[{"name": "owed", "deserved": {"gpu": 4}}, QUEUES[1]]),
            "high",
            policy=policy,
            at=20,
        )
    )
    assert "1 terminating pod of low" in said
    assert "at 40 s" in said


def test_a_manifest_gives_its_grace_and_a_policy_replaces_it(write):
    container = {"name": "main", "resources": {"limits": {"nvidia.com/gpu": 4}}}
    pod = {"terminationGracePeriodSeconds": 45, "containers": [container]}
    manifest = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "a"}, "spec": {"template": {"spec": pod}}}
    path = saved(write, [], manifests=[manifest], changes=[{"at": 10, "cancel": "a"}])
    assert moves(lab.run(path, "fifo"))[-1] == (55, "exit", "a")
    assert moves(lab.run(path, {"extends": "fifo", "grace": 5}))[-1] == (15, "exit", "a")
    assert moves(lab.run(path, {"extends": "fifo", "grace": 0})) == [(10, "stop", "a")]


@pytest.mark.parametrize("index", [347, 802])
def test_a_nominee_keeps_the_guarantees_of_a_cluster_that_a_snapshot_overfills(tmp_path, index):
    trace = random_trace(tmp_path, 1, [0, 3, 5, 5, 12, 40], first=index)
    assert outcome(trace, chosen("strict"), compiled=False)[1].violations.rows() == []


@pytest.mark.parametrize("overfull", ["cpu", "gpu"])
def test_a_nominee_keeps_its_room_beside_a_guarantee_that_it_does_not_take(write, overfull):
    """From the edit on, `hog` holds what is guaranteed to b. That must not hand the room back to `victim`."""
    contested = "gpu" if overfull == "cpu" else "cpu"
    scenario = {
        "nodes": [{"name": "n", "resources": {overfull: 1, contested: 2}}],
        "queues": [{"name": "a"}, {"name": "b"}],
        "jobs": [
            {"name": "hog", "queue": "a", "requests": {overfull: 1}},
            {"name": "victim", "queue": "b", "grace": 5, "requests": {contested: 2}},
            {"name": "owed", "queue": "a", "submit": 10, "requests": {contested: 1}},
        ],
        "changes": [{"at": 10, "queue": "b", "set": {"guarantee": {overfull: 1}}}],
    }
    result = lab.run(write("s.json", json.dumps(scenario)), "strict")
    assert moves(result) == [(10, "stop", "victim"), (15, "exit", "victim"), (15, "start", "owed")]
