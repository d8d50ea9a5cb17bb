"""Replays random scenarios in several ways, and compares the events."""

import os

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from lab.commands.inputs import Inputs
from lab.kernel.engine.setup import Tuning
from lab.model.invariants import EFFICIENCY
from lab.replay.driver import Options, replay
from lab.schedulers.registry import simulator_of
from tests.support.random_scenarios import write_scenarios

SCENARIOS = int(os.environ.get("LAB_TEST_SCENARIOS", "600"))
INTERPRETED = SCENARIOS // 15


def load(folder, count, crowded=False):
    write_scenarios(folder / "random.jsonl", "properties", count, crowded)
    return Inputs(folder / "random.jsonl", (), (), "UTC").batches("fifo")[0].load()


def outcome(trace, policy, compiled=True, **tuning):
    options = Options(compiled=compiled, invariants=EFFICIENCY, tuning=Tuning(**tuning))
    *events, replayed = replay(lambda: trace, policy, simulator_of(policy), options)
    return pl.concat(events), replayed


def assert_same(one, other):
    if not one.equals(other):
        rows = min(one.height, other.height)
        first = (one.head(rows).hash_rows() != other.head(rows).hash_rows()).arg_max()
        pytest.fail(f"first at row {first}: {one.row(first)} against {other.row(first)}")


def violations_with_and_without_fast_paths(trace, policy):
    plain, replayed = outcome(trace, policy, fast_paths=False)
    for events, quick in (outcome(trace, policy), outcome(trace, policy, index_from=1, slice_size=2000)):
        assert_same(events, plain)
        assert_frame_equal(quick.violations, replayed.violations, check_row_order=False)
    return replayed.violations
