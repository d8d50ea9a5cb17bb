"""The figures that the real files must give."""

import json

import polars as pl
import pytest

import lab


@pytest.mark.thorough
def test_every_check_figure(shared):
    for name, figures in json.loads((shared / "traces/checks.json").read_text()).items():
        summary = lab.load(shared / "traces" / name).summary
        near = {
            "gpu_hours": {"abs": 0.01},
            "recorded_wait_mean": {"abs": 0.01},
            "core_hours": {"rel": 1e-3, "abs": 0.01},
        }
        expected = {key: pytest.approx(value, **near[key]) if key in near else value for key, value in figures.items()}
        assert {key: summary[key] for key in figures} == expected, name
        assert summary["unmodelled"] == [], name


@pytest.mark.sampled(3)
@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("alibaba-2020", {"nodes": 1897, "gpus": 6742, "cores": 156_576}),
        ("alibaba-2023/openb_node_list_all_node.csv", {"nodes": 1523, "gpus": 6212, "cores": 125_514}),
        ("alibaba-2023/openb_node_list_gpu_node.yaml.gz", {"nodes": 1213, "gpus": 6212, "cores": 107_018}),
        ("alibaba-2023/openb_pod_list_multigpu50.csv.gz", {"jobs": 9061, "policy": "greedy"}),
        ("alibaba-2026-spot", {"nodes": 4278, "gpus": 10_412, "cores": 632_636}),
        ("helios/venus-2020-09", {"gpus": 1080, "pods": 37_675, "load": pytest.approx(0.893, abs=5e-4)}),
        ("swf/KTH-SP2-1996.swf.gz", {"cores": 100, "core_load": pytest.approx(0.689, abs=5e-4)}),
        ("kubernetes/openpai-2018-pods.json", {"rows": 84, "skipped": {"daemon-pod": 75}}),
        ("kubernetes/openpai-gpu-pods.json", {"rows": 3, "jobs": 1}),
        ("kubernetes/dlws-cordoned-gpu-node.json", {"nodes": 1}),
        ("kubernetes/pod-job-completed.yaml", {"skipped": {"zero-duration": 1}}),
        ("kueue/cohort-tree", {"jobs": 1, "policy": "kueue"}),
    ],
)
def test_other_figures(shared, name, figures):
    summary = lab.load(shared / "traces" / name).summary
    assert {key: summary[key] for key in figures} == figures


@pytest.mark.parametrize(
    ("name", "pods", "cores"),
    [
        ("sample-mpijob", 3, 3),
        ("sample-pytorchjob", 2, 2),
        ("sample-paddlejob", 2, 2),
        ("sample-jobset", 2, 3),
        ("kueue-pod-group", 2, 6),
    ],
)
def test_jobs_of_other_operators(shared, name, pods, cores):
    jobs = lab.load(shared / f"traces/kueue/{name}.yaml").jobs
    replicas = pl.col("replicas")
    assert jobs.select(pl.col("job").n_unique(), replicas.sum(), (pl.col("cpu") * replicas).sum()).row(0) == (
        1,
        pods,
        cores,
    )


def test_a_pod_that_starts_before_its_creation(shared):
    jobs = lab.load(shared / "traces/kubernetes/openpai-2018-pods.json").jobs.drop_nulls("duration")
    assert jobs.select("duration", pl.col("recorded_start") - pl.col("submit")).rows() == [(1, 0)]


def test_recorded_repeats_kth_and_easy_comes_close(shared):
    path = shared / "traces/swf/KTH-SP2-1996.swf.gz"
    assert lab.run(path, "recorded").summary["metrics"]["wait_mean"] == pytest.approx(15_385.26, abs=0.01)
    close = lab.run(path, "easy").summary["recorded_waits"]
    assert (close["jobs"], close["recorded"]["wait_mean"]) == (28_481, pytest.approx(15_385.26, abs=0.01))
