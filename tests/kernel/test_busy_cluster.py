"""Some fast paths begin only on many nodes, or with many like jobs waiting. There too they change no event."""

import json

import numpy as np
import polars as pl
import pytest

from lab.commands.inputs import Inputs
from tests.support.replays import SCENARIOS, assert_same, outcome

NODES, QUEUES, JOBS = 70, 5, 2 * SCENARIOS
RUNS = [
    *("volcano", "volcano-1.9", "volcano-0.4.2", "kueue", "kueue spread", "kueue-fair", "kueue-fair random", "easy"),
    *(
        "srtf",
        "srtf best-fit",
        "las spread",
        "greedy fgd",
        "greedy random",
        "fifo gpu-clustering",
        "strict dot-product",
    ),
]


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("busy"), np.random.default_rng(3)
    gpu = rng.choice([1, 2, 4, 8], JOBS, p=[0.5, 0.2, 0.1, 0.2])
    replicas, duration = np.where(gpu == 8, rng.choice([1, 2, 4], JOBS), 1), rng.integers(10, 3000, JOBS)
    gap = (gpu * replicas * duration).mean() / (8 * NODES * 1.5)
    columns = {"submit": rng.exponential(gap, JOBS).cumsum().round(), "duration": duration, "replicas": replicas}
    columns |= {"gpu": gpu, "cpu": gpu * rng.choice([9, 11], JOBS), "priority": (rng.random(JOBS) < 0.1).astype(int)}
    pl.DataFrame(columns | {"queue": [f"q{each}" for each in rng.integers(0, QUEUES, JOBS)]}).write_parquet(
        folder / "jobs.parquet"
    )
    nodes = [{"name": f"n{cpu}", "count": NODES // 2, "resources": {"cpu": cpu, "gpu": 8}} for cpu in (80, 96)]
    quotas = {"capability": {"gpu": 4 * NODES}, "deserved": {"gpu": 8 * NODES // QUEUES}}
    queues = [{"name": f"q{index}", **quotas} for index in range(QUEUES)]
    (folder / "cluster.yaml").write_text(json.dumps({"nodes": nodes, "queues": queues}))
    return folder


@pytest.mark.sampled(3)
@pytest.mark.parametrize("run", RUNS)
def test_fast_paths_change_no_event(busy, run):
    policy, *placement = run.split()
    settings = [f"policy.placement={each}" for each in placement]
    (work,) = Inputs(busy, busy / "cluster.yaml", settings, "UTC").batches(policy)
    (quick, replayed), (plain, _) = (outcome(work.load(), work.policy, fast_paths=each) for each in (True, False))
    assert_same(quick, plain)
    assert (replayed.outcomes["wait"] > 0).mean() > 0.05
