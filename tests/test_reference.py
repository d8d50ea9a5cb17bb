"""The lab against other simulators, job for job."""

import numpy as np
import polars as pl
import pytest

import lab
from lab.model.invariants import EFFICIENCY, SAFETY

VENUS_NODES = {
    "vcWoR": 5,
    "vcHvQ": 8,
    "vcvGl": 20,
    "vc8Gr": 6,
    "vcKeu": 12,
    "vcKrE": 4,
    "vcYVn": 11,
    "vchbv": 4,
    "vcLTP": 8,
    "vchA3": 3,
    "vcJsw": 32,
    "vcefl": 10,
    "vcvlY": 2,
    "vcgkz": 1,
}
BEST_FIT = "policy.placement=best-fit"


@pytest.fixture(scope="module")
def reference(shared):
    return shared / "cases" / "reference"


def beside(expected, found):
    both = expected.with_columns(pl.col("job").cast(pl.String)).join(
        found.with_columns(pl.col("job").cast(pl.String)), "job"
    )
    assert both.height == found.height > 0
    return both


@pytest.mark.sampled(2)
@pytest.mark.parametrize("policy", ["fifo", "easy", "sjf"])
@pytest.mark.parametrize("jobs", ["jobs.parquet", "jobs.csv"])
def test_kth_starts(reference, policy, jobs):
    folder = reference / "kth-sp2"
    both = beside(
        pl.read_csv(folder / "expected.csv"), lab.run(folder / jobs, policy, cluster=folder / "cluster.yaml").jobs
    )
    assert (both[policy] == both["start"]).all()


@pytest.mark.sampled(2)
@pytest.mark.parametrize("policy", ["fifo", "easy", "sjf", "srtf", "las"])
def test_philly_on_one_pool(reference, policy):
    folder = reference / "philly"
    result = lab.run(folder / "jobs.parquet", policy, cluster=folder / "pool.yaml")
    both = beside(pl.read_csv(folder / "expected-pool.csv", infer_schema_length=None), result.jobs)
    assert (both[policy] == both["start"]).all()
    if policy in ("srtf", "las"):
        assert (both[f"{policy}.end"] == both["end"]).all()
        assert (both[f"{policy}.preemptions"] == both["preemptions"]).all()


@pytest.mark.sampled(1)
@pytest.mark.parametrize("policy", ["fifo", "sjf"])
def test_philly_on_nodes(reference, policy):
    folder = reference / "philly"
    result = lab.run(folder / "jobs.parquet", policy, cluster=folder / "nodes.yaml", set=BEST_FIT)
    number = pl.col("node").str.extract(r"(\d+)$").cast(int)
    starts = result.events.filter(kind="start").group_by("job").agg(start=pl.col("time").first(), nodes=number.sort())
    both = beside(
        pl.read_csv(
            folder / "expected-nodes.csv", schema_overrides={f"{each}.nodes": pl.String for each in ("fifo", "sjf")}
        ),
        starts,
    )
    assert (both[policy] == both["start"]).all()
    assert (both[f"{policy}.nodes"].str.split("-").cast(pl.List(pl.Int64)).list.sort() == both["nodes"]).all()


@pytest.mark.sampled(1)
@pytest.mark.parametrize("policy", ["fifo", "sjf"])
def test_venus_partitions(shared, reference, tmp_path, policy):
    log = pl.read_csv(shared / "traces/helios/venus-2020-09/cluster_log.csv", try_parse_dates=True)
    replicas = (pl.col("gpu_num") + 7) // 8
    log.select(
        "duration",
        trace=pl.col("vc").replace_strict(list(VENUS_NODES), range(len(VENUS_NODES)), default=None),
        job="job_id",
        submit=(pl.col("submit_time") - pl.col("submit_time").min()).dt.total_seconds(),
        replicas=replicas,
        gpu=pl.col("gpu_num") / replicas,
    ).drop_nulls("trace").write_parquet(tmp_path / "jobs.parquet")
    nodes = {"trace": range(len(VENUS_NODES)), "name": "node", "count": list(VENUS_NODES.values()), "gpu": 8}
    pl.DataFrame(nodes).write_parquet(tmp_path / "nodes.parquet")
    both = beside(pl.read_csv(reference / "venus/expected.csv"), lab.run(tmp_path, policy, set=BEST_FIT).jobs)
    assert (both[policy] == both["start"]).all()


@pytest.mark.sampled(1)
@pytest.mark.parametrize("placement", ["best-fit", "dot-product", "gpu-packing", "gpu-clustering", "fgd"])
def test_node_and_device_of_every_pod(reference, placement):
    folder = reference / "openb-small"
    result = lab.run(
        folder / "jobs.parquet", "greedy", cluster=folder / "cluster.yaml", set=f"policy.placement={placement}"
    )
    devices = pl.col("devices").cast(pl.List(pl.String)).list.join("-").replace("", None)
    found = result.jobs.join(result.events.filter(kind="start").select("job", "node", devices), "job", "left")
    both = beside(pl.read_csv(folder / "expected.csv", infer_schema=False), found)
    assert both[f"{placement}.node"].to_list() == both["node"].to_list()
    assert both[f"{placement}.devices"].to_list() == both["devices"].to_list()


def allocated_after_each_pod(folder, settings):
    result = lab.run(folder / "jobs.parquet", "greedy", cluster=folder / "cluster.yaml", set=settings)
    asked = pl.read_parquet(folder / "jobs.parquet")["gpu"].to_numpy()
    return asked.cumsum(), (asked * result.jobs["start"].is_not_null().to_numpy()).cumsum()


@pytest.mark.thorough
@pytest.mark.parametrize("placement", ["random", "best-fit", "dot-product", "gpu-packing", "gpu-clustering", "fgd"])
def test_the_curves_of_the_fgd_paper(reference, placement):
    folder, gpus = reference / "openb-full", 6212
    target = [f"policy.target={folder / 'target-workload.csv'}"] * (placement == "fgd")
    arrived, allocated = allocated_after_each_pod(folder, [f"policy.placement={placement}", *target])
    points = pl.DataFrame(
        {"arrived": np.round(arrived / gpus * 100).astype(int), "found": np.round(allocated / gpus * 100, 2)}
    )
    expected = pl.read_csv(folder / "allocation-seed42.csv", infer_schema_length=None).drop_nulls(placement)
    both = expected.join(points.group_by("arrived").mean(), "arrived")
    assert both.height == expected.height
    assert (both[placement] - both["found"]).abs().max() <= (1 if placement == "random" else 0.0101)


@pytest.mark.thorough
def test_fgd_takes_its_target_from_the_trace(reference):
    _, allocated = allocated_after_each_pod(reference / "openb-full", "policy.placement=fgd")
    assert allocated[-1] == pytest.approx(5927.98, abs=0.005)


@pytest.mark.parametrize("name", ["venus-2020-09", "venus-excerpt"])
def test_helios_check_figures(shared, name):
    shown = lab.show(shared / "traces/helios" / name / "cluster_log.csv")
    jobs, gpu_hours = {"venus-2020-09": (23_859, 601_983.02), "venus-excerpt": (30, 36_111.27)}[name]
    assert (shown["jobs"], shown["gpu_hours"]) == (jobs, pytest.approx(gpu_hours, abs=0.01))
    assert shown["recorded_wait_mean"] == (pytest.approx(23_233.83, abs=0.01) if jobs == 30 else None)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("policy", ["fifo", "greedy", "easy", "sjf", "srtf", "las", "drf"])
@pytest.mark.parametrize("cluster", ["cluster.yaml", "cluster-hard-quotas.yaml"])
def test_venus_runs_clean(shared, policy, cluster):
    folder = shared / "traces/helios/venus-2020-09"
    summary = lab.run(folder / "cluster_log.csv", policy, cluster=folder / cluster).summary
    assert summary["finished"] + summary["metrics"]["rejected"] == 23_859
    assert not any(summary["violations"][name] for name in set(SAFETY) - set(summary["not_applicable"]))


@pytest.mark.thorough
def test_the_scenarios_of_other_schedulers_run_under_a_textbook_policy(shared):
    for path in [*(shared / "cases").glob("*.yaml"), *(shared / "cases/recorded").glob("*.jsonl")]:
        broken = {name for name, count in lab.run(path, "easy").summary["violations"].items() if count}
        assert broken <= {"guarantee-kept", *EFFICIENCY}, path


@pytest.mark.thorough
@pytest.mark.parametrize("cluster", ["cluster.yaml", "cluster-hard-quotas.yaml"])
def test_strict_keeps_every_invariant_on_venus(shared, cluster):
    folder = shared / "traces/helios/venus-2020-09"
    result = lab.run(folder / "cluster_log.csv", "strict", cluster=folder / cluster, invariant="all")
    assert (result.violations.rows(), result.summary["unchecked"]) == ([], [])
    assert result.summary["finished"] + result.summary["metrics"]["rejected"] == 23_859


@pytest.mark.thorough
def test_strict_keeps_every_invariant_on_the_scenarios_of_other_schedulers(shared):
    for path in [*(shared / "cases").glob("*.yaml"), *(shared / "cases/recorded").glob("*.jsonl")]:
        assert lab.run(path, "strict", invariant="all").violations.rows() == [], path
