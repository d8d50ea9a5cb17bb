"""Ten years and petabytes. Interpreted kernels count in Python's integers, so they show where compiled ones wrap."""

import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab

FAMILIES = ["strict", "fifo", "easy", "drf", "volcano", "kueue", "kueue-fair", "edl-fixed"]
DAY = 86_400
YEAR = 365 * DAY


def scenario(memory, year):
    """In petabytes, each of `many` is as large as a job may be, and together they ask for 2^64 bytes."""

    def job(name, queue, submit, duration, size, replicas=1, **more):
        times = {"submit": submit * year, "duration": duration * year}
        requests = {"cpu": 1, "gpu": 1, "memory": f"{size}{memory}"}
        return {"name": name, "queue": queue, **times, "replicas": replicas, "requests": requests, **more}

    return {
        "nodes": [{"name": "n", "count": 4, "resources": {"cpu": 4096, "gpu": 1024, "memory": f"8{memory}"}}],
        "queues": [
            {"name": "a", "weight": 1000, "deserved": {"memory": f"8{memory}"}, "guarantee": {"memory": f"2{memory}"}},
            {"name": "b", "deserved": {"memory": f"8{memory}"}},
            {"name": "c", "capability": {"memory": f"8{memory}"}},
        ],
        "jobs": [
            job("long", "b", 0, 10, 4, 2),
            job("elastic", "b", 0, 3, 4, 6, min_replicas=2),
            job("owner", "a", 1, 2, 4, 2, priority=1),
            job("capped", "c", 2, 1, 6, count=3),
            job("late", "a", 10, 1, 8, 2),
            job("many", "b", 20, 1, 8, 64, min_replicas=1, count=32),
            job("vast", "b", 20, 1, 8, 64),
            job("behind", "a", 21, 1, 8, 2),
        ],
        "changes": [{"at": 22 * year, "cancel": f"many-{index}"} for index in range(32)],
    }


@pytest.fixture
def huge(write):
    return write("huge.json", json.dumps(scenario("Pi", YEAR)))


@pytest.mark.parametrize("policy", FAMILIES)
def test_compiled_and_interpreted_agree(huge, monkeypatch, policy):
    results = []
    for mode in ("never", "always"):
        monkeypatch.setenv("LAB_JIT", mode)
        results.append(lab.run(huge, policy, invariant="all"))
    exact, compiled = results
    assert_frame_equal(exact.events, compiled.events)
    assert_frame_equal(exact.violations, compiled.violations)
    assert compiled.summary["metrics"] == pytest.approx(exact.summary["metrics"])
    assert compiled.summary["metrics"]["makespan"] >= 10 * YEAR
    assert 0 < compiled.summary["metrics"]["gpu_utilization"] <= 1


@pytest.mark.sampled(3)
@pytest.mark.parametrize("policy", FAMILIES)
def test_gigabytes_and_days_give_the_same_decisions(huge, write, monkeypatch, policy):
    monkeypatch.setenv("LAB_JIT", "always")
    large, small = lab.run(huge, policy).jobs, lab.run(write("s.json", json.dumps(scenario("Gi", DAY))), policy).jobs
    times = pl.col("submit", "start", "end", "wait")
    assert_frame_equal(large.with_columns(times / YEAR), small.with_columns(times / DAY))


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        ("jobs.long.requests.memory=9Pi", "'9Pi' is above the limit of 8Pi"),
        ("jobs.vast.replicas=65", "with all replicas this is above the limit of 512Pi"),
        ("nodes.n.count=257", "add up to more than the limit of 2Ei"),
        ("jobs.long.duration=50000d", "'50000d' is above the limit"),
    ],
)
def test_a_little_more_is_refused(huge, edit, problem):
    with pytest.raises(lab.InputError, match=problem):
        lab.run(huge, set=edit)
