"""What every registered scheduler must do. A new one is tested here without any edit."""

import json
import pickle
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from lab.commands.inputs import Inputs
from lab.diagnosis.explainer import DEFAULT_EXPLAINER
from lab.formats.bundled import bundled
from lab.kernel.engine.setup import Tuning
from lab.replay.driver import Options, replay
from lab.schedulers.policies import named_choice, policy_as_written, read_policy
from lab.schedulers.registry import NAMES, export_targets, scheduler_named, simulator_of
from tests.support.random_scenarios import write_scenarios

SCENARIOS = 12
CLUSTER = "nodes: [{name: n, resources: {gpu: 4, cpu: 8, memory: 64Gi}}]"
ONE_WAITS = "job,submit,gpu,duration,recorded_start\nfirst,0,4,100,0\nsecond,10,4,100,100\n"


@pytest.fixture(params=NAMES)
def name(request):
    return request.param


@pytest.fixture
def policies(name):
    found = [each for each in map(read, bundled("policies")) if each.scheduler == name and not each.code]
    assert found, f"add policies/{name}.yaml"
    return found


@pytest.fixture
def policy(name, policies):
    return next((each for each in policies if each.name == name), policies[0])


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    path = tmp_path_factory.mktemp("contract") / "random.jsonl"
    write_scenarios(path, "contract", SCENARIOS, False)
    return path


def read(written):
    return read_policy(named_choice(written))


def run(scenarios, policy, compiled=None, **tuning):
    """Every job gets a recorded start, for a scheduler that needs one."""
    trace = Inputs(scenarios, (), (), "UTC").batches(policy.name)[0].load()
    trace = replace(trace, jobs=trace.jobs.with_columns(recorded_start=pl.col("submit") + 5_000))
    options = Options(compiled=compiled, tuning=Tuning(**tuning))
    *events, replayed = replay(lambda: trace, policy, simulator_of(policy), options)
    events = pl.concat(events)
    assert "start" in events["kind"]
    return events, replayed.violations


def assert_same_run(one, other):
    assert_frame_equal(one[0], other[0], check_exact=True)
    assert_frame_equal(one[1], other[1], check_exact=True, check_row_order=False)


def test_settings_survive_writing_and_reading(policies):
    for policy in policies:
        assert read(json.loads(json.dumps(policy.as_written()))) == policy
        assert read(policy_as_written(replace(policy, name="renamed"))).decides_as(policy)


def test_a_policy_can_be_sent_to_another_process(policies):
    assert {pickle.loads(pickle.dumps(each)) for each in policies} == set(policies)


def test_fast_paths_change_nothing(scenarios, policy):
    assert_same_run(run(scenarios, policy, index_from=1), run(scenarios, policy, fast_paths=False))


def test_compiled_equals_interpreted(scenarios, policy):
    assert_same_run(run(scenarios, policy, compiled=True), run(scenarios, policy, compiled=False))


def test_a_waiting_job_has_a_reason(tmp_path, policy):
    jobs, cluster = tmp_path / "jobs.csv", tmp_path / "cluster.yaml"
    jobs.write_text(ONE_WAITS)
    cluster.write_text(CLUSTER)
    explanation = lab.explain(jobs, "second", 50, policy.name, cluster=cluster, remedies=False)
    messages = explanation.reasons["message"].to_list()
    assert explanation.start >= 100
    assert messages
    assert not any(DEFAULT_EXPLAINER.without_refusals in each for each in messages)


def test_it_is_a_target_of_export_if_it_has_an_exporter(name):
    assert (name in export_targets()) == (scheduler_named(name).exporter is not None)
