"""Where nearly every job has its own shape, the fast paths of the placements and of the auditor change nothing."""

import json
import random

import pytest

from lab.commands.inputs import Inputs
from lab.model.policy import PLACEMENTS
from tests.support import production
from tests.support.replays import assert_same, outcome, violations_with_and_without_fast_paths

PROFILES = {
    "default": {},
    "gain": {"version": "1.36"},
    "packing": {"strategy": "MostAllocated"},
    "packing-gpus": {"strategy": "MostAllocated", "resources": {"gpu": 5}, "version": "1.36"},
    "three-balanced": {"resources": {"gpu": 2, "memory": 3}, "balanced": ["cpu", "memory", "gpu"]},
    "three-gain": {"balanced": ["gpu", "cpu", "memory"], "version": "1.36"},
    "two-others": {"resources": {"cpu": 0, "rdma": 2}, "balanced": ["cpu", "gpu"]},
    "weighted": {"weights": {"NodeResourcesFit": 7, "NodeResourcesBalancedAllocation": 30}},
    "only-balance": {"weights": {"NodeResourcesFit": 0}},
    "shape": {"shape": {"0": 0, "60": 10, "100": 2}},
}


def mixed_pool(seed, nodes):
    """Has nodes of several sizes, soft taints, and pods that name no CPU or memory. Many nodes are often idle."""
    rng = random.Random(seed)
    scenario = production.scenario(seed, jobs=400, nodes=nodes, load=rng.choice([0.3, 1.2]))
    for node in scenario["nodes"]:
        node["resources"] |= {"cpu": rng.choice([64, 64, 96]), "memory": rng.choice(["512Gi", "1Ti"]), "rdma": 8}
        if seed % 2 and rng.random() < 0.2:
            node["taints"] = [{"key": "busy", "effect": "PreferNoSchedule"}]
    for job in scenario["jobs"]:
        requests = job.get("requests", {})
        if seed % 3 == 0:
            requests.pop(rng.choice(["cpu", "memory", None, None]), None)
        if requests and rng.random() < 0.2:
            requests |= rng.choice([{"rdma": 1}, {"gpu": 0.3}])
    return scenario


def assert_placed_alike(write, keys):
    scenarios = [mixed_pool(seed, nodes) for seed, nodes in enumerate([20, 20, 20, 70, 130, 130])]
    path = write("pools.jsonl", "".join(json.dumps(each) + "\n" for each in scenarios))
    (work,) = Inputs(path, (), (), "UTC").batches({"extends": "greedy", **keys})
    trace = work.load()
    assert_same(*(outcome(trace, work.policy, fast_paths=each)[0] for each in (True, False)))


@pytest.mark.sampled(2)
@pytest.mark.parametrize("placement", PLACEMENTS)
def test_a_placement_chooses_the_same_nodes(write, placement):
    assert_placed_alike(write, {"placement": placement})


@pytest.mark.sampled(4)
@pytest.mark.parametrize("profile", PROFILES)
def test_bounds_hide_no_winner_from_kube_scheduler(write, profile):
    assert_placed_alike(write, {"placement": "kube-scheduler", "kube_scheduler": PROFILES[profile]})


@pytest.mark.sampled(3)
@pytest.mark.parametrize(
    ("policy", "finding"),
    [
        ("fifo", "share-reclaimable"),
        ("las", "no-useless-eviction"),
        ("volcano", "work-conserving"),
        ("easy", "elastic-floor-first"),
        ("kueue-fair", "victim-was-borrowing"),
        ("kueue", "share-reclaimable"),
    ],
)
def test_the_auditor_finds_the_same_waste(tmp_path, policy, finding):
    work = production.load_production(tmp_path, traces=10, policy=policy, jobs=200, nodes=16)
    assert finding in violations_with_and_without_fast_paths(work.load(), work.policy)["invariant"]
