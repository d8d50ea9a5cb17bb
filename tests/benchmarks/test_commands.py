"""Whole commands, each in a process of its own."""

import subprocess
import sys

import pytest

import lab
from tests.benchmarks.page import rough
from tests.benchmarks.timing import MILLION, command, grid

SIX = ("fifo", "easy", "sjf", "strict", "volcano", "kueue")


@pytest.fixture
def timed(benchmark, note, yardstick):
    def timed(row, *arguments, rounds=1, by_job=False, **environment):
        unit = MILLION / yardstick()
        summary, peak = benchmark.pedantic(command, arguments, environment, rounds=rounds)
        memory = f"{peak / summary['jobs']:.0f} bytes a job" if by_job else f"{rough(peak / 1e6)} MB"
        seconds = benchmark.stats.stats.min
        note("commands", row, {"seconds": seconds, "units": seconds / unit, "peak memory": memory})
        return summary

    return timed


@pytest.fixture
def venus(shared):
    folder = shared / "traces/helios/venus-2020-09"
    return folder / "cluster_log.csv", "--cluster", folder / "cluster.yaml"


def test_help(benchmark, note):
    words = [sys.executable, "-m", "lab", "--help"]
    done = benchmark.pedantic(subprocess.run, (words,), {"capture_output": True}, rounds=5)
    note("commands", "`lab --help`", {"seconds": benchmark.stats.stats.min})
    assert done.returncode == 0


def test_the_demo_with_an_empty_cache(timed, tmp_path):
    assert timed("the demo, with an empty cache", "run", rounds=5, LAB_CACHE_DIR=str(tmp_path))["finished"]


@pytest.mark.parametrize("policy", ["strict", "volcano", "kueue"])
def test_a_first_run(timed, venus, tmp_path, policy):
    row = f"Venus under `{policy}`, with an empty cache"
    assert timed(row, "run", *venus, "-p", policy, LAB_CACHE_DIR=str(tmp_path))["compiled"]


@pytest.mark.parametrize("stores", [False, True])
def test_a_million_jobs(timed, standard_trace, tmp_path, stores):
    folder, out = standard_trace(MILLION), ("--out", tmp_path, "--force") if stores else ()
    row = "1 million calm jobs under `fifo`" + ", with `--out`" * stores
    summary = timed(row, "run", folder, "--cluster", folder / "cluster.yaml", "-p", "fifo", *out, rounds=3)
    assert summary["finished"] == MILLION


def test_a_warm_start(timed, venus):
    assert timed("Venus under `fifo`", "run", *venus, "-p", "fifo", rounds=5)["compiled"]


def test_six_policies_with_a_report(timed, venus, tmp_path):
    arguments = ("compare", *venus, "--report", tmp_path / "report.html", *(f"--policy={each}" for each in SIX))
    assert len(timed("six policies on Venus, with the HTML report", *arguments, rounds=3)["variants"]) == len(SIX)


@pytest.mark.parametrize("policy", ["fifo", "strict", "volcano", "kueue"])
def test_ten_million_jobs(timed, standard_trace, tmp_path, policy):
    folder = standard_trace(10_000_000)
    arguments = ("run", folder, "--cluster", folder / "cluster.yaml", "-p", policy, "--out", tmp_path)
    summary = timed(f"10 million calm jobs under `{policy}`, with `--out`", *arguments, by_job=True)
    assert summary["finished"] == 10_000_000


def test_a_report_on_ten_million_jobs(timed, note, tmp_path):
    folder, report = tmp_path / "trace", tmp_path / "report.html"
    lab.generate("research", jobs=10_000_000, load=0.7, out=folder)
    row = "10 million jobs of `research` under `greedy`, with the HTML report"
    timed(row, "run", folder, "-p", "greedy", "--report", report, by_job=True)
    note("others", "the HTML report on 10 million jobs", {"figure": f"{rough(report.stat().st_size / 1e6)} MB"})
    assert report.stat().st_size < 5e6


@pytest.mark.parametrize("traces", [250_000, 1_000_000])
def test_many_small_traces(timed, tmp_path, traces):
    lab.generate(jobs=8, traces=traces, out=tmp_path)
    assert timed(f"{traces:,} traces of 8 jobs under `strict`", "run", tmp_path)["finished"] == 8 * traces


@pytest.mark.parametrize("policy", ["volcano-0.4.0", "volcano-1.5", "kube-batch-0.4", "edl-2017-10"])
def test_from_nothing_to_shrunk_findings(timed, tmp_path, policy):
    found = timed(f"`lab fuzz -p {policy}`", "fuzz", "-p", policy, "--out", tmp_path, status=1)
    assert max(each["jobs"] for each in found["findings"]) <= 4


@pytest.mark.parametrize("traces", [100_000, 10_000_000])
def test_fuzzing_strict(timed, traces):
    arguments = ("fuzz", "-p", "strict", "--invariant", "all", "--traces", str(traces))
    assert timed(f"fuzzing `strict` for every invariant, over {traces:,} traces", *arguments)["findings"] == []


@pytest.mark.parametrize("variants", [100, 1000])
def test_a_sweep(timed, venus, tmp_path, variants):
    arguments = ("sweep", *venus, "-p", "fifo", "--out", tmp_path, *(f"--vary={each}" for each in grid(variants)))
    summary = timed(f"a sweep of {variants:,} variants of Venus under `fifo`", *arguments)
    assert (len(summary["variants"]), summary["failed"]) == (variants, 0)
