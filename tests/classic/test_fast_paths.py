"""The fast paths of the textbook disciplines change no event, on traces in which all of them are on.

Several are off in a batch that has a gang of mixed pods or a job that does not preempt, as the general scenarios do.
"""

import json
import random

import pytest

from lab.commands.inputs import Inputs
from lab.schedulers.classic import cells
from tests.support import production, random_scenarios
from tests.support.replays import assert_same, outcome

POLICIES = {
    "easy": ("easy", []),
    "easy-spread": ("easy", ["placement=spread"]),
    "srtf": ("srtf", []),
    "srtf-costly": ("srtf", ["placement=best-fit", "restart=scratch", "restart_cost=3"]),
    "srtf-random": ("srtf", ["placement=random"]),
    "las": ("las", ["thresholds=[15, 600]"]),
    "las-promoting": ("las", ["placement=kube-scheduler", "thresholds=[20, 900]", "promote_after=1.5"]),
    "greedy": ("greedy", []),
    "sjf": ("sjf", []),
}


def small(index):
    features = [each for each in random_scenarios.FEATURES if each != "tasks"]
    scenario = random_scenarios.scenario(random.Random(f"classic-{index}"), features, crowded=index % 2 == 0)
    return scenario | {"jobs": [job | {"preempts": True} for job in scenario["jobs"]]}


def busy(index, always=()):
    rng = random.Random(index)
    features = [each for each in production.FEATURES if each not in ("tasks", "grace") and rng.random() < 0.25]
    return production.scenario(index, jobs=200, nodes=rng.choice([6, 12, 20]), features=[*features, *always])


SCENARIOS = {
    "small": lambda: map(small, range(400)),
    "busy": lambda: map(busy, range(24)),
    "graces": lambda: (busy(index, ["grace"]) for index in range(12)),
    "mixed gangs": lambda: (busy(index, ["tasks"]) for index in range(8)),
}


@pytest.fixture(scope="module", params=SCENARIOS)
def path(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("classic") / "scenarios.jsonl"
    path.write_text("".join(json.dumps(each) + "\n" for each in SCENARIOS[request.param]()))
    return path


@pytest.fixture(scope="module")
def trace(path):
    return Inputs(path, (), (), "UTC").batches("fifo")[0].load()


def policy_of(path, name, settings=()):
    return Inputs(path, (), [f"policy.{each}" for each in settings], "UTC").batches(name)[0].policy


@pytest.mark.parametrize("name", POLICIES)
def test_fast_paths_change_no_event(path, trace, name):
    policy = policy_of(path, *POLICIES[name])
    assert_same(outcome(trace, policy, index_from=1)[0], outcome(trace, policy, fast_paths=False)[0])


@pytest.mark.parametrize("bits", [0, 2])
def test_cells_change_no_event(path, trace, monkeypatch, bits):
    monkeypatch.setattr(cells, "FEW_CLASSES", 0)
    monkeypatch.setattr(cells, "MOST_CELL_BITS", bits)
    policy = policy_of(path, "easy")
    assert_same(outcome(trace, policy)[0], outcome(trace, policy, fast_paths=False)[0])
