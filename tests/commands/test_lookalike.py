"""`lab generate --like`, held against figures that the test works out itself."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from lab.cli import dispatch

DAY, HOUR = 86_400, 3600


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """By day, large jobs run long. By night, small ones do."""
    rng, folder, count = np.random.default_rng(1), tmp_path_factory.mktemp("source"), 3000
    by_day, gpus = rng.random(count) < 0.7, rng.choice([1, 2, 8], count)
    hours = np.where(by_day, rng.uniform(0, 8, count), rng.uniform(14, 18, count))
    jobs = {
        "job": [f"secret-{number}" for number in range(count)],
        "queue": np.where(by_day, "secret-day", "secret-night"),
        "user": rng.choice(["secret-ann", "secret-bob"], count),
        "submit": np.append(0, (rng.integers(0, 20, count) * DAY + hours * HOUR).round()[1:]),
        "duration": (np.where(by_day, gpus, 8 / gpus) * 600 * rng.lognormal(0, 0.5, count)).round(),
        "gpu": gpus,
    }
    pl.DataFrame(jobs).write_parquet(folder / "jobs.parquet")
    (folder / "nodes.csv").write_text("name,count,gpu,labels\nsecret-node,4,8,zone=secret-zone\n")
    (folder / "queues.csv").write_text(
        "name,parent,capability:gpu\nsecret-top,,24\nsecret-day,secret-top,\nsecret-night,,8\n"
    )
    return folder


def traits(folder):
    jobs = pl.read_parquet(folder / "jobs.parquet")
    by_queue = jobs.group_by("queue").agg(
        share=pl.len() / jobs.height,
        gpus=pl.col("gpu").mean(),
        duration=pl.col("duration").median(),
        tie=pl.corr("gpu", "duration", method="spearman"),
        by_day=(pl.col("submit") % DAY < 9 * HOUR).mean(),
        rate=pl.len() / jobs["submit"].max(),
    )
    return by_queue.sort("share").drop("queue").to_numpy()


@pytest.mark.parametrize("jobs", [1000, 3000, 40_000])
def test_rhythm_sizes_and_their_ties_are_kept_by_queue(source, tmp_path, jobs):
    made = lab.generate(like=source, jobs=jobs, out=tmp_path)
    assert pl.read_parquet(tmp_path / "jobs.parquet").height == made["jobs"] == jobs
    np.testing.assert_allclose(traits(tmp_path), traits(source), rtol=0.12)
    assert max(made["closeness"]["distances"].values()) < 0.1
    ties = sorted(each["generated"]["size_duration_correlation"] for each in made["closeness"]["queues"].values())
    assert ties == pytest.approx(sorted(traits(tmp_path)[:, 3]))


def test_no_name_is_kept_and_the_cluster_is(source, tmp_path):
    lab.generate(like=source, jobs=50, out=tmp_path)
    tables = {path.stem: pl.read_parquet(path) for path in tmp_path.iterdir()}
    assert "secret" not in str([table.to_dicts() for table in tables.values()])
    assert tables["queues"].select("parent", "capability:gpu").rows() == [(None, 24), ("queue-0", None), (None, 8)]
    assert (tables["nodes"]["gpu"].sum(), lab.run(tmp_path, "fifo").summary["finished"]) == (32, 50)


def test_seeds_traces_and_load(source, tmp_path):
    def made(name, **flags):
        lab.generate(like=source, jobs=200, traces=3, load=0.5, out=tmp_path / name, **flags)
        return pl.read_parquet(tmp_path / name / "jobs.parquet")

    assert_frame_equal(made("a"), made("b"))
    assert not made("c", seed=1).equals(made("d"))
    assert lab.show(tmp_path / "a")["load"] == pytest.approx(0.5, rel=1e-3)


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_a_tiny_source_with_tasks_and_no_ends(write, tmp_path, jobs):
    text = "jobs: [{name: a, min_replicas: 2, tasks: [{name: ps}, {name: w, replicas: 2, requests: {cpu: 1}}]}]"
    assert (
        dispatch(["generate", "--like", str(write("s.yaml", text)), "--jobs", str(jobs), "--out", str(tmp_path / "t")])
        == 0
    )
    shown = lab.show(tmp_path / "t")
    assert (shown["jobs"], shown["pods"], shown["endless_jobs"]) == (jobs, 3 * jobs, jobs)


def test_what_cannot_be_taken_after(write, tmp_path):
    for text, flags, message in [
        ("submit,duration\n", {}, "has no jobs"),
        ("trace,submit,duration\n0,0,1\n1,0,1\n", {}, "holds several traces"),
        ("submit,duration,gpu\n0,1,1\n", {"load": 1}, "--load: this needs jobs that end, and nodes with gpu"),
        ("submit,duration\n0,1\n", {"recipe": "research"}, "leave one out"),
    ]:
        with pytest.raises(lab.InputError, match=message):
            lab.generate(like=write("j.csv", text), out=tmp_path / "out", **flags)
