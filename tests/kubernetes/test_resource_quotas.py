"""ResourceQuotas under every policy: the fast paths, the auditor, `lab explain` and `lab lint`."""

import json
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from lab.commands.inputs import Inputs
from lab.model.invariants import EFFICIENCY
from lab.schedulers.policies import named_choice, read_policy
from tests.support.random_scenarios import scenario
from tests.support.replays import INTERPRETED, assert_same, outcome

FEATURES = ("gangs", "elastic", "tasks", "priorities", "cancels", "node changes", "snapshots", "deserved")
GPUS = "requests.nvidia.com/gpu"
PLUGIN = """
extends: volcano
actions: enqueue, allocate, preempt, backfill
tiers:
  - plugins: [{name: priority}, {name: gang}]
  - plugins: [{name: resourcequota}, {name: predicates}, {name: proportion}]
"""


def quota(namespace, hard):
    return {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q", "namespace": namespace}} | {
        "spec": {"hard": hard}
    }


def with_quotas(rng):
    def drawn():
        amounts = {GPUS: rng.randint(1, 8), "pods": rng.randint(1, 6), "requests.memory": f"{rng.randint(4, 20)}Gi"}
        return quota(rng.choice("ab"), dict(rng.sample(sorted(amounts.items()), rng.randint(1, 2))))

    written = scenario(rng, FEATURES)
    for job in written["jobs"]:
        job["namespace"] = rng.choice("aabc")
    written["changes"] += [{"at": 5 * rng.randint(1, 12), "apply": [drawn()]} for _ in range(rng.randint(0, 3))]
    return written | {"manifests": [drawn()]}


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    path = tmp_path_factory.mktemp("quotas") / "random.jsonl"
    path.write_text("".join(json.dumps(with_quotas(random.Random(each))) + "\n" for each in range(INTERPRETED // 2)))
    return Inputs(path, (), (), "UTC").batches("fifo")[0].load()


@pytest.mark.parametrize("name", ["fifo", "easy", "srtf", "drf", "strict", "kueue", "volcano", "plugin"])
def test_fast_paths_change_nothing_and_no_quota_is_exceeded(many, write, name):
    policy = read_policy(named_choice(str(write("p.yaml", PLUGIN)) if name == "plugin" else name))
    (events, quick), (plain, slow) = (outcome(many, policy, False, fast_paths=each) for each in (True, False))
    assert_same(events, plain)
    assert_frame_equal(quick.violations, slow.violations, check_row_order=False)
    allowed = [] if name == "strict" else [*EFFICIENCY, "gang-atomic", "no-false-rejection", "no-livelock"]
    assert quick.violations.filter(~pl.col("invariant").is_in(allowed)).rows() == []


@pytest.fixture
def jobs(write):
    return write("jobs.csv", "job,submit,duration,gpu,recorded_start\nfirst,0,100,2,0\nsecond,0,100,2,0\n")


def cluster(write, hard):
    nodes = [{"name": "n", "resources": {"cpu": 8, "gpu": 8}}]
    return write("cluster.yaml", json.dumps({"nodes": nodes, "manifests": [quota("default", hard)]}))


@pytest.mark.parametrize(
    ("hard", "message"),
    [
        ({GPUS: 3}, f"starting second takes {GPUS} of the ResourceQuota default/q to 4, above 3"),
        ({"pods": 1}, "starting second takes pods of the ResourceQuota default/q to 2, above 1"),
        ({"cpu": 3}, "second starts pods that do not state an amount for cpu of the ResourceQuota default/q"),
    ],
)
def test_the_auditor_finds_a_history_that_broke_the_quota(write, jobs, hard, message):
    violations = lab.run(jobs, "recorded", cluster=cluster(write, hard)).violations
    assert violations.select("invariant", "message").row(-1) == ("no-queue-overuse", message)


@pytest.mark.parametrize("policy", ["fifo", "strict", "kueue", "volcano", "edl"])
def test_explain_names_the_quota_and_who_holds_it(write, jobs, policy):
    answer = lab.explain(jobs, "second", 10, policy, cluster=cluster(write, {GPUS: 3}))
    cause = answer.causes[0]
    assert f"resource_quotas.default/q.{GPUS}=4" in str(answer.remedies.rows())
    assert f"2 in use + 2 asked > 3, the {GPUS} of the ResourceQuota default/q" in cause.message
    assert (cause.rule, [each.job for each in cause.holders]) == ("resource-quota", ["first"])


@pytest.mark.parametrize(("gpus", "rules"), [(8, ["resource-quota-below-queue"]), (16, [])])
@pytest.mark.parametrize("policy", ["strict", "kueue", "volcano"])
def test_lint_finds_a_quota_below_that_of_the_queue(write, tmp_path, policy, gpus, rules):
    written = {
        "queues": [{"name": "team", "deserved": {"gpu": 16}}],
        "manifests": [quota("a", {GPUS: gpus})],
        "jobs": [{"name": "work", "queue": "team", "namespace": "a", "requests": {"gpu": 1}}],
    }
    found = lab.lint(write("s.yaml", json.dumps(written)), policy, out=tmp_path / "out").findings
    assert found["rule"].to_list() == rules
