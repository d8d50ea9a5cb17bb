"""What the first release wrote and offered. It made the files in `format-1`, which must never be written anew."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from tests.robustness import surface

RELEASED = Path(__file__).with_name("format-1")


@pytest.mark.parametrize("table", ["jobs", "nodes", "queues"])
def test_its_trace_opens_whole(table):
    found, written = lab.load(RELEASED / "trace"), pl.read_parquet(RELEASED / f"trace/{table}.parquet")
    assert (found.summary["warnings"], found.summary["unmodelled"], found.summary["skipped"]) == ([], [], {})
    filled = [column.name for column in written if column.count()]
    assert_frame_equal(getattr(found, table).select(filled), written.select(filled), check_dtypes=False)


def test_its_trace_gives_its_result_again(tmp_path):
    lab.run(RELEASED / "trace", "fifo", out=tmp_path)
    for name in ("jobs.parquet", "events.parquet", "violations.parquet"):
        then = pl.read_parquet(RELEASED / "result" / name)
        assert_frame_equal(pl.read_parquet(tmp_path / name, columns=then.columns), then)
        assert pl.read_parquet_metadata(tmp_path / name)["lab.format_version"] == "1"
    then, now = (json.loads((each / "summary.json").read_text()) for each in (RELEASED / "result", tmp_path))
    for key in then.keys() - {"seconds", "compiled", "version", "not_applicable"}:
        assert_holds(now[key], then[key])


def assert_holds(now, then):
    """Keys may have been added."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    else:
        assert now == pytest.approx(then)


def test_its_functions_flags_keys_and_files_are_still_there(tmp_path):
    now = surface.current(tmp_path)
    assert [line for line in surface.recorded() if line not in now] == []
