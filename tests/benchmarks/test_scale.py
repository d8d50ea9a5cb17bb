"""Whole commands, each in a process of its own."""

import subprocess
import sys

import pytest

import lab
from tests.benchmarks.timing import command


@pytest.mark.parametrize("policy", ["strict", "fifo", "las", "volcano", "kueue"])
def test_ten_million_jobs(benchmark, standard_trace, note, tmp_path, policy):
    folder = standard_trace(10_000_000)
    arguments = ("run", folder, "--cluster", folder / "cluster.yaml", "-p", policy, "--out", tmp_path)
    summary, peak = benchmark.pedantic(command, arguments, rounds=1)
    note(seconds=benchmark.stats.stats.min, bytes_a_job=peak / summary["jobs"])
    assert summary["finished"] == 10_000_000


@pytest.mark.parametrize("traces", [250_000, 1_000_000])
def test_many_small_traces(benchmark, note, tmp_path, traces):
    lab.generate(jobs=8, traces=traces, out=tmp_path)
    summary, peak = benchmark.pedantic(command, ("run", tmp_path), rounds=1)
    note(seconds=benchmark.stats.stats.min, peak_megabytes=peak / 1e6)
    assert summary["finished"] == 8 * traces


def test_help(benchmark, note):
    done = benchmark.pedantic(
        subprocess.run, ([sys.executable, "-m", "lab", "--help"],), {"capture_output": True}, rounds=5
    )
    note(seconds=benchmark.stats.stats.min)
    assert done.returncode == 0


def test_the_demo_with_an_empty_cache(benchmark, note, tmp_path):
    summary, _ = benchmark.pedantic(command, ("run",), {"LAB_CACHE_DIR": str(tmp_path)}, rounds=5)
    note(seconds=benchmark.stats.stats.min)
    assert summary["finished"]


@pytest.mark.parametrize("policy", ["strict", "fifo", "volcano", "kueue"])
def test_a_cold_compile(benchmark, note, tmp_path, policy):
    done, _ = benchmark.pedantic(command, ("compile", "-p", policy), {"LAB_CACHE_DIR": str(tmp_path)}, rounds=1)
    note(seconds=benchmark.stats.stats.min)
    assert done["compiled"]


def test_venus_with_a_warm_cache(benchmark, shared, note):
    folder = shared / "traces/helios/venus-2020-09"
    arguments = ("run", folder / "cluster_log.csv", "--cluster", folder / "cluster.yaml", "-p", "easy")
    summary, _ = benchmark.pedantic(command, arguments, rounds=5)
    note(seconds=benchmark.stats.stats.min)
    assert summary["compiled"]
