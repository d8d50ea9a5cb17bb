"""Small clusters, each with the answer that Kubernetes, Kueue or Volcano gives."""

from pathlib import Path

import pytest

from tests.support.recordings import failures


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "cases").iterdir()), ids=lambda path: path.stem)
@pytest.mark.parametrize("jit", ["never", pytest.param("always", marks=pytest.mark.thorough)])
def test_the_lab_gives_the_real_answer(path, jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    assert failures(path) == []
