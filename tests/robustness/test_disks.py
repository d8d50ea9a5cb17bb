"""Disks that are full, or closed to us: output appears whole or not at all."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import lab
from tests.robustness.tiny_kernel import ANSWER
from tests.support.disks import contents, room_for

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")

WRITING = [
    "run small.yaml --out out",
    "run small.yaml --report out.json",
    "run small.yaml --out out --report out.md",
    "compare small.yaml -p fifo -p easy --report out.md --report out.json",
    "export small.yaml --to volcano --out out",
    "fuzz -p fifo --only 1 --keep --out out",
    "generate --jobs 5 --out out",
    "import small.yaml --out out",
    "lint trap.yaml --out .",
]


def assert_refused(status, out, errors):
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert errors.startswith("error: --")
    assert "cannot be written" in errors


@pytest.mark.sampled(6)
@pytest.mark.parametrize("size", [0, 200])
@pytest.mark.parametrize("command", WRITING)
def test_nothing_is_left(home, call, command, size):
    before = contents(home)
    with room_for(size):
        done = call(*command.split())
    assert_refused(*done)
    assert contents(home) == before


def test_an_earlier_result_stays_whole(home, call):
    call("run", "small.yaml", "--out", "out")
    before = contents(home)
    with room_for(max(len(each or "") for each in before.values()) - 200):
        done = call("run", "small.yaml", "-p", "fifo", "--out", "out", "--force")
    assert_refused(*done)
    assert contents(home) == before


@pytest.mark.thorough
@pytest.mark.parametrize("size", [0, 2000, 30_000])
def test_a_sweep_goes_on_once_there_is_room(home, call, size):
    command = ("sweep", "small.yaml", "--vary", "load=1,2,3", "--out", "out")
    with room_for(size):
        done = call(*command)
    assert_refused(*done)
    assert all(path.name.startswith("runs.sqlite") for path in (home / "out").glob("*"))
    assert call(*command)[0] == 0
    assert (home / "out/variants.parquet").exists()


@pytest.mark.parametrize("command", ["lint trap.yaml", "fuzz -p fifo --only 1"])
def test_findings_without_room_anywhere(home, call, monkeypatch, command):
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    with room_for(0):
        status, _, errors = call(*command.split())
    assert (status, errors.count("\n")) == (2, 1)
    assert "written" in errors


def test_a_cache_that_cannot_be_made(home, call, monkeypatch):
    monkeypatch.setenv("LAB_CACHE_DIR", str(home / "small.yaml/cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    assert call("run", "small.yaml")[0] == 0
    assert call("lint", "trap.yaml")[0] == 1
    assert list(home.glob("lab-lint-*/*.yaml"))
    status, _, errors = call("compile", "-p", "fifo")
    assert (status, "set LAB_CACHE_DIR" in errors) == (2, True)


@pytest.mark.thorough
def test_a_read_only_install(home):
    """Root may write anywhere, so the test also holds that nothing was written."""
    root, install = Path(__file__).parents[2], home / "install"
    shutil.copytree(root / "lab", install / "lab")
    for name in ("policies", "traces"):
        shutil.copytree(root / name, install / "lab/bundled" / name)
    shutil.copy(Path(__file__).with_name("tiny_kernel.py"), install)
    for path in (install, *install.rglob("*")):
        path.chmod(0o555)
    before = contents(install)

    def printed(*words):
        return subprocess.check_output([sys.executable, "-B", *words], cwd=install, text=True)

    assert printed("-c", "import tiny_kernel; print(tiny_kernel.answer())").strip() == str(ANSWER)
    assert "No violations" in printed("-m", "lab", "run")
    assert contents(install) == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_folder_whose_name_is_not_utf8(home, call):
    folder = os.fsdecode(b"caf\xe9")
    (home / folder).mkdir()
    lab.load("small.yaml", out=f"{folder}/trace")
    assert call("run", f"{folder}/trace", "--format", "json", "--out", f"{folder}/result")[0] == 0
    assert "is not UTF-8 text" in call("run", "small.yaml", "--timezone", f"{folder}s")[2]
