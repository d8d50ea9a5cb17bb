"""A case runs in the kernels as its scenario does through the readers, and a scheduler would accept both."""

import numpy as np
import polars as pl
import pytest

from lab.commands.fuzz.campaign import Campaign
from lab.commands.fuzz.causes import needs_of
from lab.commands.fuzz.scenarios import Run, loaded
from lab.commands.fuzz.space import SearchSpace
from lab.kernel.events import Kind
from lab.kernel.generator.choices import Feature
from lab.kernel.generator.setup import WIDTH
from lab.model.trace import QUOTAS
from lab.replay.cases import Compiled, kinds_of
from lab.replay.violations import AUDITED
from lab.schedulers.policies import named_choice, read_policy
from tests.support.fuzzing import CLUSTER
from tests.support.replays import SCENARIOS

NUMBERS = np.arange(SCENARIOS // 3)
TREE = {
    "extends": "volcano",
    "actions": "enqueue, allocate, preempt, reclaim, backfill",
    "tiers": [
        {"plugins": [{"name": "priority"}, {"name": "gang"}]},
        {"plugins": [{"name": "predicates"}, {"name": "capacity", "enableHierarchy": True}, {"name": "binpack"}]},
    ],
}
SEARCHES = {
    "strict": ["strict"],
    "textbook": [{"extends": "easy", "placement": "fgd"}, {"extends": "srtf", "speedup": {"serial": 0.3}}],
    "old volcano": ["volcano-0.4.0", "volcano-1.9"],
    "a tree": [TREE],
    "kueue": ["kueue", "kueue-fair"],
    "kueue and others": ["kueue", "volcano", "strict"],
    "edl": ["edl-2017-10"],
}


def space_of(written):
    return SearchSpace([read_policy(named_choice(each)) for each in written])


def moves_of_cases(space, policy):
    runner, rows = space.runner(policy), []
    packed = runner.pack(NUMBERS)
    for log, first_trace in runner.slices(packed):
        events = log.arrays["events"][: log.record("size")["events"]]
        traces = first_trace + np.cumsum(events["kind"] == Kind.END_OF_TRACE)
        for trace, event in zip(traces[events["kind"] <= Kind.STOP], events[events["kind"] <= Kind.STOP], strict=True):
            job = f"job-{event['job'] - packed.inputs.arrays['traces'][trace]['first_job']}"
            rows.append((trace, event["time"] / 1000, Kind(event["kind"]).name.lower(), job, event["pods"]))
    return rows


def assert_alike(space):
    scenarios = [space.scenario(case) for case in space.choices(NUMBERS)]
    for policy in space.policies:
        run, found = Run.of(scenarios, policy, AUDITED), space.runner(policy).violations(NUMBERS, AUDITED)
        moves = run.events.filter(pl.col("kind").is_in(("start", "stop"))).select(
            "trace", "time", "kind", "job", "pods"
        )
        assert moves.height > len(NUMBERS)
        assert moves_of_cases(space, policy) == moves.rows()
        broken = {(number, name) for number in NUMBERS for name in AUDITED if found[kinds_of(name), number].any()}
        assert broken == set(run.violations.select("trace", "invariant").rows())


@pytest.fixture(autouse=True)
def _compiled(monkeypatch):
    monkeypatch.setenv("LAB_JIT", "always")


@pytest.mark.sampled(2)
@pytest.mark.parametrize("search", SEARCHES)
def test_a_case_runs_as_its_scenario(search):
    assert_alike(space_of(SEARCHES[search]))


@pytest.mark.sampled(1)
@pytest.mark.parametrize("policy", ["strict", "volcano", "kueue"])
def test_also_on_the_users_cluster(write, policy):
    space, _ = Campaign(policy=policy, cluster=[write("cluster.yaml", CLUSTER)]).space()
    assert_alike(space)


@pytest.mark.sampled(2)
@pytest.mark.parametrize("search", SEARCHES)
def test_any_choices_are_normalised_into_a_scenario_that_loads(search):
    space = space_of(SEARCHES[search])
    drawn = space.choices(NUMBERS)
    assert (space.choices(drawn) == drawn).all()
    normalised = space.choices(drawn * (np.random.default_rng(0).random((len(drawn), WIDTH)) < 0.7))
    assert (space.choices(normalised) == normalised).all()
    assert len(loaded([space.scenario(each) for each in normalised], space.policies[0]).ids) == len(NUMBERS)


def test_volcanos_webhook_would_accept_the_queues():
    space = space_of([TREE])
    trace = loaded([space.scenario(each) for each in space.choices(np.arange(4 * len(NUMBERS)))], space.policies[0])
    assert trace.queues["parent"].is_not_null().any()
    for resource in trace.resources[:3]:
        most, least, deserved = (pl.col(f"{quota}:{resource}") for quota in QUOTAS)
        assert not trace.queue_states.filter((least > deserved.fill_null(-1)) | (deserved > most)).height
        children = trace.queues.group_by("trace", number="parent").agg(a=least.sum(), b=deserved.sum(), c=most.max())
        parents = trace.queues.join(children, ["trace", "number"])
        too_much = (pl.col("a") > least.fill_null(0)) | (pl.col("b") > deserved.fill_null(0)) | (pl.col("c") > most)
        assert not parents.filter(too_much).height
    assert (trace.jobs["resource:nvidia.com/gpu"] % 1000 == 0).all()


def test_each_feature_is_in_some_cases_and_not_in_most():
    for search in ("strict", "kueue"):
        needs = pl.Series(
            [name for each in space_of(SEARCHES[search]).choices(np.arange(2000)) for name in needs_of(each)]
        )
        shares = needs.value_counts()["count"] / 2000
        assert len(shares) >= 13
        assert shares.min() > 0.02
        assert shares.max() < 0.7
    assert max(Feature) < 62  # the bits of one random number


def test_interpreted_draws_the_same():
    space = space_of(["kueue"])
    slow = SearchSpace(space.policies, 2**62 + 5, compiled=Compiled(False, False))
    numbers = np.array([0, 1, 2**39 + 1, *range(100, 130)])
    assert (slow.choices(numbers) == SearchSpace(space.policies, slow.seed).choices(numbers)).all()
    assert (slow.choices(numbers) != space.choices(numbers)).any(axis=1).all()
