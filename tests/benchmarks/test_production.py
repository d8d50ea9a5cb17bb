"""The kernels on the production trace, where nearly every job has its own shape."""

import time

import polars as pl
import pytest

import lab
from tests.benchmarks.page import rough
from tests.benchmarks.timing import BUNDLED, EVICTING, MILLION, command, kernel_seconds, row_of, run

each_policy = pytest.mark.parametrize("policy", [EVICTING, *BUNDLED])
FEW = 60_000  # on shorter traces the auditor makes its costly checks too
GROWTHS = {
    "jobs": ({"jobs": FEW, "load": 1.3}, {"jobs": 10 * FEW, "load": 1.3}),
    "nodes": ({"jobs": FEW}, {"jobs": FEW, "nodes": 5000}),
    "queues": ({"jobs": FEW}, {"jobs": FEW, "queues": 300}),
    "pods in a gang": ({"jobs": FEW, "nodes": 5000, "gang": 102}, {"jobs": FEW, "nodes": 5000, "gang": 1024}),
}


@pytest.fixture(scope="session")
def production(standard, tmp_path_factory):
    def production(gang=None, **sizes):
        """With `gang`, the largest gangs have so many pods, and jobs arrive so much slower that the load stays."""
        folder = tmp_path_factory.getbasetemp() / "-".join(f"{key}{each}" for key, each in sizes.items()) / str(gang)
        if not folder.exists():
            jobs = standard.write_production_trace(folder, **sizes)
            (folder / "volcano-evicting.yaml").unlink()
            if gang:
                pods, work = pl.col("replicas").replace(16, gang), pl.col("gpu") * pl.col("duration")
                slower = (pods * work).sum() / (pl.col("replicas") * work).sum()
                jobs.with_columns(pods, (pl.col("submit") * slower).round()).write_parquet(folder / "jobs.parquet")
        return folder

    return production


@each_policy
def test_speed(benchmark, production, yardstick, note, policy):
    """Each in a process of its own, for its peak memory."""
    folder, unit = production(jobs=MILLION), yardstick()
    evicting = ("volcano", "--set", f"policy.actions={EVICTING['actions']}")
    choice = ("-p", *evicting) if policy is EVICTING else ("-p", policy)
    arguments = ("run", folder, "--cluster", folder / "cluster.yaml", "--threads", "1", *choice)
    summary, peak = benchmark.pedantic(command, arguments, rounds=1)
    small = production(jobs=5000)
    fixed = command("run", small, "--cluster", small / "cluster.yaml", "-p", "fifo")[1]
    speed = MILLION / kernel_seconds([summary])
    cells = {"jobs a second": speed, "yardsticks": speed / max(unit, yardstick())}
    note("production", row_of(policy), cells | {"bytes a job": (peak - fixed) / MILLION})
    assert summary["finished"] > 0.99 * MILLION


@pytest.mark.parametrize("growth", GROWTHS)
@each_policy
def test_growth(benchmark, production, note, policy, growth):
    folders = [production(**sizes) for sizes in GROWTHS[growth]]
    few, many = benchmark.pedantic(lambda: [run(each, policy, each / "cluster.yaml") for each in folders], rounds=1)
    seconds = kernel_seconds([many])
    note("growth", row_of(policy), {growth: f"{rough(seconds / kernel_seconds([few]))} ({rough(seconds)} s)"})
    assert many["finished"] > 0.99 * many["jobs"]


@pytest.mark.parametrize("policy", [EVICTING, "kueue-fair", "kueue", "volcano", "strict"])
def test_explain(benchmark, production, note, policy):
    """Of the job that waits longest among the last tenth, so that each replay is nearly of the whole trace."""
    folder = production(jobs=100_000)
    given = {"policy": policy, "cluster": folder / "cluster.yaml"}
    job = lab.run(folder, **given).jobs.tail(10_000).drop_nulls("wait").sort("wait")["job"][-1]
    began = time.process_time()
    answer = benchmark.pedantic(lab.explain, (folder, job), given, rounds=1)
    cells = {"CPU seconds": time.process_time() - began, "replays": answer.replays, "remedies": len(answer.remedies)}
    note("explain", row_of(policy), cells)
    assert answer.state == "waiting"
