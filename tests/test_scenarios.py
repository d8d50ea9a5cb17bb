from pathlib import Path

import pytest

import lab


@pytest.mark.sampled(4)
@pytest.mark.parametrize("jit", ["never", "always"])
@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "scenarios").iterdir()), ids=lambda path: path.stem)
def test_written_scenarios(path, jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    assert [(each.name, each.policy, each.failures) for each in lab.check(path).verdicts if not each.ok] == []


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "scenarios").iterdir()), ids=lambda path: path.stem)
def test_strict_keeps_every_invariant_on_them(path):
    assert lab.run(path, "strict", invariant="all").violations.rows() == []
