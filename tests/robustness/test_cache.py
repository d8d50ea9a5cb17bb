"""The compile cache saves time, and whatever state it is in, that is all that it changes."""

import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.robustness.tiny_kernel import ANSWER, answer

DAMAGE = {
    "empty": lambda content: b"",
    "cut off": lambda content: content[: len(content) // 2],
    "garbage": lambda content: random.Random(0).randbytes(len(content)),
}


def cached(home):
    return {path: path.stat().st_mtime_ns for path in sorted((home / "cache").rglob("*.nb[ic]"))}


def assert_it_serves(home):
    before = cached(home)
    assert {path.suffix for path in before} == {".nbi", ".nbc"}
    assert answer() == ANSWER
    assert cached(home) == before


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_damaged_file_is_made_anew(home, suffix):
    assert answer() == ANSWER
    for damage in DAMAGE.values():
        (file,) = (home / "cache").rglob(f"*{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        assert answer() == ANSWER
        assert_it_serves(home)
    file.unlink()
    assert answer() == ANSWER
    assert_it_serves(home)


@pytest.mark.thorough
def test_two_runs_at_once_on_a_cold_cache(home):
    command, root = [sys.executable, "-m", "tests.robustness.tiny_kernel"], Path(__file__).parents[2]
    runs = [subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(2)]
    assert [run.communicate()[0].decode().strip() for run in runs] == [str(ANSWER)] * 2
    assert_it_serves(home)


def test_a_cache_that_cannot_be_made(home, monkeypatch):
    monkeypatch.setenv("LAB_CACHE_DIR", str(home / "small.yaml/cache"))
    assert answer() == ANSWER
