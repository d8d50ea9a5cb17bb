"""`lab capture`, in a process of its own. A stand-in for kubectl prints a file, so the figures are the lab's alone."""

import pytest

from tests.benchmarks.histories import write_dump
from tests.benchmarks.timing import command
from tests.support.stand_in_kubectl import StandInKubectl


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    """A capture needs no kernel."""


@pytest.mark.parametrize(("kind", "resource"), [("Pod", "pods"), ("Job", "jobs.batch")])
def test_a_hundred_thousand_objects(benchmark, note, tmp_path, monkeypatch, kind, resource):
    kubectl = StandInKubectl(tmp_path / "bin", monkeypatch)
    kubectl.answer("api-resources", resource)
    write_dump(dump := kubectl.folder / f"{resource}.out", 100_000, [kind])
    taken, peak = benchmark.pedantic(command, ("capture", "--out", tmp_path / "now"), rounds=1)
    cells = {"MB": dump.stat().st_size / 1e6, "seconds": benchmark.stats.stats.min, "peak memory, MB": peak / 1e6}
    note("importing", f"`lab capture` of 100,000 {kind}s", cells)
    assert taken["objects"] == {resource: 100_000}
