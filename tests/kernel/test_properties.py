"""However the work is done, the events are the same; and no policy breaks what it promises."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from lab.model.invariants import EFFICIENCY
from lab.model.policy import DISCIPLINES, PLACEMENTS, Policy
from lab.schedulers.classic.settings import ClassicConfig
from lab.schedulers.strict.settings import StrictConfig
from tests.support.replays import (
    INTERPRETED,
    SCENARIOS,
    assert_same,
    load,
    outcome,
    violations_with_and_without_fast_paths,
)


def strict(name, **keys):
    return Policy(name=name, scheduler="strict", config=StrictConfig(), **keys)


def classic(name, discipline, **keys):
    return Policy(name=name, discipline=discipline, config=ClassicConfig(), **keys)


STRICT = [
    *(strict(f"strict-{placement}", placement=placement) for placement in PLACEMENTS),
    strict("strict-costly", restart="scratch", restart_cost=2_000),
]
POLICIES = [
    *STRICT,
    *(
        classic(f"{each}-{placement}", each, placement=placement, thresholds=(20_000, 60_000))
        for each in DISCIPLINES
        for placement in PLACEMENTS
    ),
    classic("las-promoting", "las", thresholds=(10_000,), promote_after=1.5),
    classic("las-spinning", "las", thresholds=(10_000,), promote_after=0.5, restart="scratch"),
    classic("las-costly", "las", thresholds=(10_000,), restart="scratch", restart_cost=2_000),
    classic("srtf-costly", "srtf", restart="scratch", restart_cost=2_000),
    classic("easy-costly", "easy", restart_cost=3_000),
]
each_policy = pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: policy.name)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return load(tmp_path_factory.mktemp("many"), SCENARIOS)


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return load(tmp_path_factory.mktemp("few"), INTERPRETED)


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    return load(tmp_path_factory.mktemp("crowded"), 2 * SCENARIOS, crowded=True)


@pytest.mark.sampled(6)
@each_policy
def test_fast_paths_change_no_event_and_no_finding(many, policy):
    allowed = [] if policy in STRICT else ["guarantee-kept", *EFFICIENCY]
    assert violations_with_and_without_fast_paths(many, policy).filter(~pl.col("invariant").is_in(allowed)).rows() == []


@pytest.mark.thorough
@pytest.mark.parametrize("policy", STRICT, ids=lambda policy: policy.name)
def test_strict_keeps_every_invariant_in_a_crowd(crowded, policy):
    assert violations_with_and_without_fast_paths(crowded, policy).rows() == []


@pytest.mark.thorough
def test_the_crowd_tests_strict_and_every_efficiency_invariant(crowded):
    reasons = outcome(crowded, STRICT[0])[0]["reason"]
    assert min((reasons == "reclaimed").sum(), (reasons == "scaled-down").sum()) > 100
    found = [outcome(crowded, classic(each, each, placement="best-fit"))[1].violations for each in ("fifo", "srtf")]
    assert set(pl.concat(found)["invariant"]) >= set(EFFICIENCY)


@pytest.mark.sampled(3)
@each_policy
def test_compiled_equals_interpreted(few, policy):
    events, replayed = outcome(few, policy, index_from=3)
    slow_events, slow = outcome(few, policy, compiled=False, index_from=3)
    assert_same(events, slow_events)
    for table in ("outcomes", "violations", "trace_tallies", "queue_tallies"):
        assert_frame_equal(getattr(replayed, table), getattr(slow, table), check_exact=True)


def test_the_scenarios_reach_every_reason(many):
    events, _ = outcome(many, classic("srtf", "srtf"))
    reasons = {
        "snapshot",
        "finished",
        "cancelled",
        "preempted",
        "node-removed",
        "queue-closed",
        "over-capability",
        "too-big",
    }
    assert set(events["reason"].drop_nulls()) >= reasons
