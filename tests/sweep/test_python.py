"""Frames as input, results in a notebook, and assertions."""

import re
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab

pd = pytest.importorskip("pandas")

JOBS = pl.DataFrame({"job": ["x", "y", "z"], "queue": ["a", "a", "b"], "submit": 0, "duration": [10, 20, 30], "gpu": 1})
NODES = pl.DataFrame({"name": ["n"], "count": [1], "gpu": [2]})
QUEUES = pl.DataFrame({"name": ["a", "b"], "capability:gpu": [1, None]})
FORMS = {
    "polars": lambda frame: frame,
    "lazy": pl.DataFrame.lazy,
    "pandas": pl.DataFrame.to_pandas,
    "indexed": lambda frame: frame.to_pandas().set_index(frame.columns[0]),
    "arrow": pl.DataFrame.to_arrow,
    "stream": lambda frame: frame.to_arrow().to_reader(),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_frame_runs_as_its_file_does(form, tmp_path):
    tables = {"jobs": JOBS, "nodes": NODES, "queues": QUEUES}
    for name, frame in tables.items():
        frame.write_parquet(tmp_path / f"{name}.parquet")
    expected = lab.run(tmp_path, "fifo").jobs
    assert expected["start"].to_list() == [0, 10, 0]
    assert_frame_equal(lab.run(form(JOBS), "fifo", cluster=[form(NODES), form(QUEUES)]).jobs, expected)
    assert_frame_equal(lab.run({name: form(frame) for name, frame in tables.items()}, "fifo").jobs, expected)


def test_pandas_own_types():
    jobs = pd.DataFrame(
        {
            "submit": pd.to_datetime(["2026-01-01 00:00", "2026-01-01 00:01"]),
            "duration": pd.to_timedelta(["2min", "1h"]),
            "queue": pd.Categorical(["a", "b"]),
            "priority": [float("nan"), 3.0],
            "gpu": 2,
        },
        index=[7, 3],
    )
    result = lab.run(jobs, "fifo", cluster=NODES)
    assert (result.jobs["end"].to_list(), result.summary["warnings"]) == ([120, 3720], [])


def test_the_other_commands_take_frames(tmp_path, trace):
    assert lab.show(JOBS, cluster=NODES)["jobs"] == 3
    assert lab.check([JOBS, JOBS.head(1)], "fifo", cluster=NODES, slo="wait_mean < 1").summary["failed"] == 1
    assert not lab.check(JOBS, "fifo", cluster=[NODES, QUEUES], against=QUEUES[1:], slo="a.wait_mean <= base").ok
    compared = lab.compare(JOBS, "fifo", cluster=NODES, vary="nodes.n.count=1,2", report=tmp_path / "report.md")
    assert compared.variants["wait_mean"].to_list() == [pytest.approx(10 / 3), 0]
    assert lab.explain(JOBS, "z", policy="fifo", cluster=NODES).start == 10
    assert "kind: Job" in lab.export(JOBS, "volcano", cluster=NODES)["manifests"]
    assert lab.fuzz("fifo", cluster=[NODES, QUEUES], traces=5).traces == 5
    assert lab.lint(trace, cluster=NODES, out=tmp_path).policies == ("strict",)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (JOBS.with_columns(duration=pl.Series([1, -1, 1])), "<jobs frame>: row 2: duration"),
        (JOBS.drop("submit"), "<jobs frame>: submit: the table needs this column"),
        (pl.DataFrame(), "<jobs frame>: submit"),
        ({"job": JOBS}, "did you mean 'jobs'"),
        ({"nodes": NODES}, "a trace needs jobs"),
        ({"jobs": JOBS, "nodes": [1]}, "<nodes frame>: this is a list"),
        (pd.DataFrame({"submit": [0, "x"], "duration": 1}), "cannot be read"),
        (JOBS.lazy().select("nothing"), "cannot be read"),
        (42, "give a path"),
    ],
)
def test_a_bad_frame(given, words):
    with pytest.raises(lab.InputError, match=re.escape(words)):
        lab.run(given)


def test_results_show_names_as_text():
    name = "<script>alert(1)</script>"
    jobs = JOBS.with_columns(queue=pl.lit(name))
    ran, checked = lab.run(jobs, "fifo", cluster=NODES), lab.check(jobs, "fifo", cluster=NODES, slo="*.wait_mean < 1")
    compared = lab.compare(jobs, "fifo", vary=f"queues.{name}.weight=1,2")
    for result in (
        ran,
        checked,
        compared,
        lab.explain(jobs.with_columns(job=pl.lit(name) + pl.col("job")), name + "z"),
    ):
        assert "<script" not in result._repr_html_() and "&lt;script&gt;" in result._repr_html_()


def test_a_failed_assertion_says_why(trace, tmp_path):
    lab.check(trace, "fifo", slo="wait_p95 < 1h").assert_ok()
    with pytest.raises(AssertionError, match=r"(?s)p95 wait of queue b .* misses the SLO .*waits longest.*lab explain"):
        lab.check(trace, "fifo", slo="b.wait_p95 < 1m").assert_ok()
    with pytest.raises(AssertionError, match="The nearest is load=1"):
        lab.sweep(trace, "fifo", vary="load=1,2", slo="b.wait_p95 < 1m").assert_ok()
    with pytest.raises(AssertionError, match=r"\d findings? under volcano"):
        lab.lint(trace, "volcano", set="queues.a.guarantee.gpu=9", out=tmp_path).assert_ok()


def test_the_examples_of_the_page(tmp_path, monkeypatch):
    """They run in order, as a notebook's cells do. The text is what the block before it fails with."""
    page, names = (Path(__file__).parents[2] / "docs/python.md").read_text(), {}
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    names["test_no_queue_waits_a_day"]()
    with pytest.raises(AssertionError) as failure:
        names["test_vision_waits_under_an_hour"]()
    assert f"AssertionError: {failure.value}\n" == re.findall(r"```text\n(.*?)```", page, re.DOTALL)[0]
