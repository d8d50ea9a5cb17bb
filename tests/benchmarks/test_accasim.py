"""AccaSim, on the same jobs and in the same run."""

import collections
import json
import time
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest
import yaml

import lab
from tests.benchmarks.timing import kernel_seconds, run

TRACES = {"KTH": ("kth-sp2", "cluster.yaml", "cpu"), "Philly": ("philly", "pool.yaml", "gpu")}


def accasim(jobs, processors, policy, folder):
    """Its seconds, and its starts by job."""
    from accasim.base.allocator_class import FirstFit
    from accasim.base.scheduler_class import FirstInFirstOut, ShortestJobFirst
    from accasim.base.simulator_class import Simulator

    lines = (
        f"{job} {submit} -1 {ran} {n} -1 -1 {n} {asked} 1 1 1 1 1 1 1 -1 -1\n"
        for job, submit, ran, n, asked in jobs.rows()
    )
    (folder / "jobs.swf").write_text("".join(lines))
    (folder / "cluster.json").write_text(
        json.dumps({"groups": {"g": {"core": processors, "mem": 10**6}}, "resources": {"g": 1}})
    )
    dispatcher = {"fifo": FirstInFirstOut, "sjf": ShortestJobFirst}[policy](FirstFit())
    files = (str(folder / "jobs.swf"), str(folder / "cluster.json"))
    simulator = Simulator(*files, dispatcher, RESULTS_FOLDER_PATH=str(folder), show_statistics=False, LOG_LEVEL="ERROR")
    began = time.perf_counter()
    written = simulator.start_simulation()
    seconds = time.perf_counter() - began
    parts = (line.split("__") for line in Path(written["sched-"]).read_text().splitlines())
    return seconds, {
        int(job.split(";")[0]): datetime.fromisoformat(times.split(";")[0] + "Z").timestamp() for job, _, times in parts
    }


@pytest.mark.parametrize("policy", ["fifo", "sjf"])
@pytest.mark.parametrize("name", TRACES)
def test_against_accasim(benchmark, shared, note, tmp_path, monkeypatch, name, policy):
    monkeypatch.setattr(collections, "Mapping", collections.abc.Mapping, raising=False)
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    pytest.importorskip("accasim", reason="needs the dependency group `benchmark`")
    folder, cluster, resource = TRACES[name]
    folder = shared / "cases/reference" / folder
    summaries = []
    benchmark.pedantic(lambda: summaries.append(run(folder / "jobs.parquet", policy, folder / cluster)), rounds=10)

    jobs = pl.read_parquet(folder / "jobs.parquet")
    estimate = "estimate" if "estimate" in jobs.columns else "duration"
    jobs = jobs.select("job", "submit", "duration", n=pl.col(resource) * pl.col("replicas"), asked=estimate).cast(
        pl.Int64
    )
    node = yaml.safe_load((folder / cluster).read_text())["nodes"][0]
    processors = int(node["resources"][resource]) * node.get("count", 1)
    seconds, starts = accasim(jobs, processors, policy, tmp_path)

    cells = {
        "AccaSim, jobs a second": jobs.height / seconds,
        "the lab's kernels are faster by": seconds / kernel_seconds(summaries),
        "with loading and metrics": seconds / benchmark.stats.stats.min,
    }
    note("accasim", f"{name}, `{policy}`", cells)
    ours = lab.run(folder / "jobs.parquet", policy, cluster=folder / cluster).jobs
    assert starts == dict(ours.select("job", "start").rows())
