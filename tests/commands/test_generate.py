import polars as pl
import pytest

import lab


@pytest.mark.sampled(3)
@pytest.mark.parametrize("load", [0.3, 1.4])
@pytest.mark.parametrize("recipe", lab.list()["recipes"])
def test_the_load_is_the_one_named_and_every_job_can_run(tmp_path, recipe, load):
    made = lab.generate(recipe, jobs=1500, traces=2, load=load, out=tmp_path)
    shown = lab.show(tmp_path)
    assert shown["load"] == pytest.approx(load, rel=1e-4)
    assert shown["gpu_hours"] == pytest.approx(made["gpu_hours"])
    summary = lab.run(tmp_path, invariant="all").summary
    assert (summary["finished"], summary["warnings"], sum(summary["violations"].values())) == (3000, [], 0)


def test_the_seed_fixes_the_trace(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        lab.generate(jobs=100, seed=seed, out=tmp_path / name)
    a, b, c = ((tmp_path / name / "jobs.parquet").read_bytes() for name in "abc")
    assert a == b != c


def test_research_has_a_daily_rhythm_and_bursts(tmp_path):
    lab.generate("research", out=tmp_path)
    submit = pl.read_parquet(tmp_path / "jobs.parquet")["submit"]
    assert (submit % 86_400 / 3600).is_between(6, 18).mean() == pytest.approx(0.5 + 0.7 / 3.1416, abs=0.03)
    assert submit.diff().median() < submit.diff().mean() / 20
