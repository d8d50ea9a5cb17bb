"""The fast path decides as the plain one, which nominates every head and tries every candidate."""

import json
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from lab.commands.inputs import Inputs
from lab.schedulers.policies import named_choice, read_policy
from tests.kueue.random_objects import with_cohorts, write_scenarios
from tests.support.production import production_trace, scenario
from tests.support.replays import INTERPRETED, SCENARIOS, assert_same, outcome

POLICIES = {
    "kueue": "kueue",
    "fair": "kueue-fair",
    "initial": {"scheduler": "kueue", "fairSharing": {"preemptionStrategies": ["LessThanInitialShare"]}},
    "hasty": {"extends": "kueue", "waitForPodsReady": {"timeout": "7s"}, "placement": "spread", "restart": "scratch"},
    "by-usage": {
        "extends": "kueue-fair",
        "admissionFairSharing": {
            "usageHalfLifeTime": "20s",
            "usageSamplingInterval": "3s",
            "resourceWeights": {"memory": 0},
        },
        "queue_defaults": {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}},
    },
    "gated": {"extends": "kueue", "featureGates": {"PrioritizePreemptorWorkloads": True}},
    "fair-gated": {"extends": "kueue-fair", "featureGates": {"PrioritizePreemptorWorkloads": True}},
    "keeping": {"extends": "kueue", "switches": {"keeps_assignment": True, "spares_nominal": True}},
    "rechecking": {"extends": "kueue-fair", "switches": {"rechecks_shares": True, "spares_equal_shares": True}},
    "by-shares": {"extends": "kueue-fair", "featureGates": {"FairSharingPreemptWithinNominal": False}},
    "slow": {"extends": "kueue", "grace": 7, "waitForPodsReady": {"timeout": "5s"}},
    "reserving": {"extends": "kueue-fair", "queue_defaults": {"preemption": {"reclaimWithinCohort": "LowerPriority"}}},
}
NEVER_BROKEN = [
    "no-queue-overuse",
    "no-node-overcommit",
    "jobs-conserved",
    "no-false-rejection",
    "no-priority-inversion",
]
each_policy = pytest.mark.parametrize("name", POLICIES)


def load(folder, count):
    write_scenarios(folder / "random.jsonl", "kueue", count)
    return Inputs(folder / "random.jsonl", (), (), "UTC").batches("kueue")[0].load()


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return load(tmp_path_factory.mktemp("many"), SCENARIOS)


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return load(tmp_path_factory.mktemp("few"), INTERPRETED)


def chosen(name):
    return read_policy(named_choice(POLICIES[name]))


def assert_as_plain(trace, name, **tuning):
    plain, _ = outcome(trace, chosen(name), fast_paths=False)
    assert_same(outcome(trace, chosen(name), **tuning)[0], plain)
    assert {"preempted", "reclaimed", "quota", "no-node"} <= set(plain["reason"])


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    return production_trace(tmp_path_factory.mktemp("busy"), traces=SCENARIOS // 50 + 1, queues=6, load=2)


@pytest.fixture(scope="module")
def busy_cohorts(tmp_path_factory):
    path = tmp_path_factory.mktemp("cohorts") / "busy.jsonl"
    seeds = range(SCENARIOS // 30 + 1)
    made = (with_cohorts(random.Random(seed), scenario(seed, jobs=200, queues=6, load=2)) for seed in seeds)
    path.write_text("".join(json.dumps(each) + "\n" for each in made))
    return Inputs(path, (), (), "UTC").batches("kueue")[0].load()


@pytest.mark.sampled(2)
@each_policy
def test_fast_paths_change_no_event_at_a_busy_site(busy, name):
    assert_as_plain(busy, name, index_from=1)


@pytest.mark.sampled(2)
@each_policy
def test_fast_paths_change_no_event_in_busy_cohorts(busy_cohorts, name):
    assert_as_plain(busy_cohorts, name)


@pytest.mark.sampled(1)
@each_policy
def test_fast_paths_change_no_event_and_no_finding(many, name):
    plain, replayed = outcome(many, chosen(name), fast_paths=False)
    events, quick = outcome(many, chosen(name), index_from=1, slice_size=5000)
    assert_same(events, plain)
    assert_frame_equal(quick.violations, replayed.violations, check_row_order=False)
    assert quick.violations.filter(pl.col("invariant").is_in(NEVER_BROKEN)).rows() == []


@pytest.mark.thorough
@each_policy
def test_compiled_equals_interpreted(few, name):
    events, replayed = outcome(few, chosen(name), index_from=3)
    slow_events, slow = outcome(few, chosen(name), compiled=False, index_from=3)
    assert_same(events, slow_events)
    assert_frame_equal(replayed.violations, slow.violations, check_exact=True)


@pytest.mark.thorough
def test_the_scenarios_reach_every_reason(many):
    reasons = {"preempted", "reclaimed", "drained", "timed-out", "node-removed", "snapshot"}
    reasons |= {"quota", "ceiling", "no-flavor", "not-its-turn", "queue-closed", "no-node"}
    reasons |= {"namespace", "limit-range", "unmanaged"}
    assert set(outcome(many, chosen("kueue"))[0]["reason"]) >= reasons
