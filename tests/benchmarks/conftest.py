"""Run with: uv run --group benchmark pytest tests/benchmarks. The figures are printed at the end; none is asserted."""

import importlib.util

import polars as pl
import pytest

import lab

_figures = []


@pytest.fixture(scope="session", autouse=True)
def _compiled():
    lab.compile()


@pytest.fixture(scope="session")
def standard(shared):
    """The script that defines the standard traces and the yardstick."""
    spec = importlib.util.spec_from_file_location("standard", shared / "benchmark.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def standard_trace(standard, tmp_path_factory):
    def standard_trace(jobs, overloaded=False):
        folder = tmp_path_factory.getbasetemp() / f"standard-{jobs}-{overloaded}"
        if not folder.exists():
            standard.write_trace(folder, jobs, overloaded)
        return folder

    return standard_trace


@pytest.fixture(scope="session")
def yardstick(standard, standard_trace):
    jobs = pl.read_parquet(standard_trace(1_000_000) / "jobs.parquet")
    return lambda: standard.yardstick(jobs)


@pytest.fixture
def note(benchmark, request):
    def note(**figures):
        benchmark.extra_info.update(figures)
        _figures.append((request.node.name, figures))

    return note


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for name, figures in _figures:
        words = (f"{key} {value:,.0f}" if value >= 100 else f"{key} {value:.3g}" for key, value in figures.items())
        terminalreporter.line(f"{name}: {', '.join(words)}")
