"""The switches that no release has, on random scenarios. tests/test_bug_reports.py has each on its own bug."""

import polars as pl
import pytest

from lab.commands.inputs import Inputs
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.volcano.causes import CAUSES
from tests.support.replays import SCENARIOS, assert_same, outcome
from tests.volcano.random_confs import policy, write_scenarios


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    path = tmp_path_factory.mktemp("fixes") / "random.jsonl"
    write_scenarios(path, "fixes", SCENARIOS // 3)
    return Inputs(path, (), (), "UTC").batches("fifo")[0].load()


@pytest.mark.sampled(3)
@pytest.mark.parametrize("seed", range(30))
def test_with_every_fix_the_fast_paths_change_no_decision(scenarios, seed):
    fixed = read_policy(named_choice(policy(seed)))
    for cause in (each for each in CAUSES if each.fix):
        fixed = cause.ended(fixed)
    quick, plain = (outcome(scenarios, fixed, fast_paths=each)[0] for each in (True, False))
    assert_same(*(events.filter(pl.col("kind") != "refuse") for events in (quick, plain)))
