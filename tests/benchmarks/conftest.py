"""See docs/benchmarks.md. The figures are printed at the end, and none is asserted."""

import importlib.util
from pathlib import Path

import polars as pl
import pytest

import lab
from tests.benchmarks.page import rough, with_figures

PAGE = Path(__file__).parents[2] / "docs/benchmarks.md"

_figures = {}


def pytest_addoption(parser):
    parser.addoption("--write-docs", action="store_true", help="write the figures into docs/benchmarks.md")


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
    def standard_trace(jobs):
        """The calm one."""
        folder = tmp_path_factory.getbasetemp() / f"calm-{jobs}"
        if not folder.exists():
            standard.write_trace(folder, jobs)
        return folder

    return standard_trace


@pytest.fixture(scope="session")
def yardstick(standard, standard_trace):
    jobs = pl.read_parquet(standard_trace(1_000_000) / "jobs.parquet")
    return lambda: standard.yardstick(jobs)


@pytest.fixture
def note(benchmark, pytestconfig):
    def note(table, row, cells):
        """`cells` maps a column of that table of the page to a number or a text."""
        benchmark.extra_info.update(cells)
        new = {(table, row, column): each if isinstance(each, str) else rough(each) for column, each in cells.items()}
        _figures.update(new)
        page = with_figures(PAGE.read_text(), new)
        if pytestconfig.getoption("--write-docs"):
            PAGE.write_text(page)

    return note


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for (table, row, column), text in _figures.items():
        terminalreporter.line(f"{table}: {row}: {column}: {text}")
