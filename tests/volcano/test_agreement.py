"""The model against the decisions of the real schedulers."""

from pathlib import Path

import polars as pl
import pytest

import lab
from lab.formats.files import bundled
from lab.schedulers.volcano.versions import VERSIONS, policy_name
from tests.support.recordings import failures

SAMPLES = sorted((Path(__file__).parent / "recorded").iterdir())


@pytest.mark.sampled(3)
@pytest.mark.parametrize("jit", ["always", "never"])
@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_the_sample(path, jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    assert failures(path) == []


@pytest.mark.sampled(3)
@pytest.mark.parametrize("name", [name for name in bundled("traces") if name != "demo"])
def test_the_bundled_bugs(name):
    assert lab.check(name).ok


@pytest.mark.thorough
@pytest.mark.parametrize("name", [path.name for path in SAMPLES if path.suffix == ".jsonl"])
def test_all_recordings(shared, name):
    (path,) = (shared / "cases/recorded").rglob(name)
    assert failures(path) == []


@pytest.mark.thorough
def test_the_field_reports(shared):
    assert failures(shared / "cases/field-reports.yaml") == []


def test_the_starts_of_the_real_volcano_on_a_part_of_venus(shared):
    folder = shared / "cases/reference/venus-volcano"
    starts = lab.run(folder / "scenario.jsonl").jobs.select("job", "start")
    assert dict(starts.rows()) == dict(pl.read_csv(folder / "expected.csv").rows())


def test_the_score_for_balance_causes_those_waits(shared):
    """The real Volcano's mean wait falls from 3,556 s to this."""
    unbalanced = Path(__file__).parents[2] / "reports/inputs/volcano-unbalanced.yaml"
    summary = lab.run(shared / "cases/reference/venus-volcano/scenario.jsonl", unbalanced).summary
    assert round(summary["metrics"]["wait_mean"]) == 592


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    ("version", "actions"),
    [(version, None) for version in VERSIONS]
    + [(version, "enqueue, allocate, preempt, reclaim") for version in ("1.5", "1.15")],
)
def test_venus(shared, version, actions):
    folder, settings = shared / "traces/helios/venus-2020-09", [f"policy.actions={actions}"] * bool(actions)
    summary = lab.run(
        folder / "cluster_log.csv", policy_name(version), cluster=folder / "cluster.yaml", set=settings
    ).summary
    assert summary["finished"] == 23_859
    assert bool(summary["metrics"]["preemptions"]) == bool(actions)
    assert not any(
        summary["violations"][name] for name in ("no-node-overcommit", "accounting-agrees", "jobs-conserved")
    )
