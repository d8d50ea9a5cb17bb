"""`lab import`, in a process of its own, on an input and on a tenth of it."""

import resource

import pytest

from tests.benchmarks.histories import write_dump, write_sacct
from tests.benchmarks.timing import command


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    """An import needs no kernel."""


@pytest.fixture
def imported(benchmark, note, tmp_path):
    def cpu_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def imported(row, write, size):
        arguments = ("import", tmp_path / "history", "--out", tmp_path / "trace", "--force")
        write(tmp_path / "history", size // 10)
        before = cpu_seconds()
        command(*arguments)
        tenth = cpu_seconds() - before
        write(tmp_path / "history", size)
        summary, peak = benchmark.pedantic(command, arguments, rounds=1)
        whole = cpu_seconds() - before - tenth
        cells = {"MB": (tmp_path / "history").stat().st_size / 1e6, "seconds": benchmark.stats.stats.min}
        note("importing", row, cells | {"peak memory, MB": peak / 1e6, "growth": whole / tenth})
        return summary

    return imported


def test_a_million_rows_of_sacct(imported):
    assert imported("1 million rows of `sacct`", write_sacct, 1_000_000)["rows"] == 1_000_000


@pytest.mark.parametrize("kinds", [["Job"], ["Workload"], ["Pod"], ["Job", "Workload", "Pod"]], ids="+".join)
def test_a_hundred_thousand_objects(imported, kinds):
    row = f"100,000 {kinds[0]}s, in JSON" if len(kinds) == 1 else "a third of each"
    summary = imported(row, lambda path, objects: write_dump(path, objects, kinds), 100_000)
    assert summary["jobs"] == -(-100_000 // len(kinds))
