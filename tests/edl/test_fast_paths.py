"""The fast path decides as the plain one; and each policy keeps what it promises on random scenarios."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from lab.schedulers.policies import named_choice, read_policy
from tests.support.replays import (
    INTERPRETED,
    SCENARIOS,
    assert_same,
    load,
    outcome,
    violations_with_and_without_fast_paths,
)

KEPT_BY_ALL = {"no-node-overcommit", "jobs-conserved"}
KEPT_WITH_A_FLOOR = KEPT_BY_ALL | {"no-negative-scale", "replica-bounds", "accounting-agrees"}
KEPT_WHEN_FIXED = KEPT_WITH_A_FLOOR | {"no-livelock", "elastic-floor-first"}
POLICIES = {
    "edl": ("edl", KEPT_WITH_A_FLOOR),
    "2017": ("edl-2017-10", KEPT_BY_ALL),
    "fixed": ("edl-fixed", KEPT_WHEN_FIXED),
    "fixed, costly": (
        {"extends": "edl-fixed", "placement": "random", "restart": "scratch", "speedup": {"serial": 0.2}},
        KEPT_WHEN_FIXED,
    ),
    "2017, fixed": (
        {"extends": "edl-2017-10", "switches": {"floor": True, "stays_within": True, "makes_way": True}},
        KEPT_WHEN_FIXED,
    ),
    "no floor": (
        {"extends": "edl-2017-10", "max_load": 0.8, "placement": "first-fit", "switches": {"pending_unlocks": True}},
        KEPT_BY_ALL,
    ),
}
each_policy = pytest.mark.parametrize("name", POLICIES)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return load(tmp_path_factory.mktemp("many"), 2 * SCENARIOS)


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return load(tmp_path_factory.mktemp("few"), INTERPRETED)


def chosen(written):
    return read_policy(named_choice(written))


@pytest.mark.sampled(1)
@each_policy
def test_fast_paths_change_no_event_and_no_finding(many, name):
    written, kept = POLICIES[name]
    violations = violations_with_and_without_fast_paths(many, chosen(written))
    # Once pods have succeeded, a job's other tasks may meet its minimum, and the autoscaler still keeps a trainer.
    has_successes = pl.col("trace").is_in(many.changes.filter(kind="complete")["trace"].implode())
    promised = violations.filter(~has_successes | (pl.col("invariant") != "elastic-floor-first"))
    assert set(promised["invariant"]) & kept == set()


@pytest.mark.sampled(1)
@each_policy
def test_compiled_equals_interpreted(few, name):
    events, replayed = outcome(few, chosen(POLICIES[name][0]), index_from=3)
    slow_events, slow = outcome(few, chosen(POLICIES[name][0]), compiled=False, index_from=3)
    assert_same(events, slow_events)
    assert_frame_equal(replayed.violations, slow.violations, check_exact=True)


@pytest.mark.parametrize(
    ("switch", "invariant"), [("stays_within", "no-livelock"), ("makes_way", "elastic-floor-first")]
)
def test_the_fixed_policy_needs_both_its_switches(many, switch, invariant):
    policy = chosen({"extends": "edl-fixed", "switches": {switch: False}})
    assert invariant in outcome(many, policy)[1].violations["invariant"]
