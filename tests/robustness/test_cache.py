"""The compile cache saves time, and whatever state it is in, that is all that it changes."""

import os
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lab.commands import compile as compiling
from lab.kernel.jit.entry_point import EntryPoint, load
from lab.model.errors import InputError
from tests.robustness.tiny_kernel import ANSWER, Numbers, answer, square_all
from tests.support.disks import room_for

PROGRAM = "from tests.robustness.tiny_kernel import answer; print(answer())"
DAMAGE = {
    "empty": lambda content: b"",
    "cut off": lambda content: content[: len(content) // 2],
    "garbage": lambda content: random.Random(0).randbytes(len(content)),
}


def cached(home):
    return {path: path.stat().st_mtime_ns for path in sorted((home / "cache").rglob("*")) if path.is_file()}


def assert_it_serves(home):
    before = cached(home)
    assert {path.suffix for path in before} == {".code", ""}
    assert answer() == ANSWER
    assert cached(home) == before


@pytest.mark.sampled(1)
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_files_are_made_anew(home, damage):
    assert answer() == ANSWER
    for file in cached(home):
        file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert answer() == ANSWER
    assert_it_serves(home)


@pytest.mark.thorough
def test_two_runs_at_once_on_a_cold_cache(home):
    command, root = [sys.executable, "-c", PROGRAM], Path(__file__).parents[2]
    runs = [subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(2)]
    assert [run.communicate()[0].decode().strip() for run in runs] == [str(ANSWER)] * 2
    assert_it_serves(home)


def test_a_cache_that_cannot_be_made(home, monkeypatch):
    monkeypatch.setenv("LAB_CACHE_DIR", str(home / "small.yaml/cache"))
    assert answer() == ANSWER


def compiles_without_leave_to_write(home):
    """Whether a process that may only read the cache starts a compiler. Root has to give up its rights for that."""
    rights = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    for path in (home / "cache", *(home / "cache").rglob("*")):
        path.chmod(0o555)
    probe = [*rights, "sh", "-c", '! touch "$0/probe"', home / "cache"]
    if (rights and not shutil.which("setpriv")) or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs a user whom permissions bind")
    program = f"import sys; sys.addaudithook(lambda event, _: event == 'subprocess.Popen' and print(event)); {PROGRAM}"
    printed = subprocess.check_output(
        [*rights, sys.executable, "-c", program], cwd=Path(__file__).parents[2], text=True
    )
    assert printed.splitlines()[-1] == str(ANSWER)
    return "Popen" in printed


def test_a_warm_cache_that_can_only_be_read_is_used(home):
    answer()
    assert not compiles_without_leave_to_write(home)


def test_a_damaged_cache_that_can_only_be_read_is_passed_over(home):
    answer()
    next((home / "cache").rglob("*.code")).write_bytes(b"garbage")
    assert compiles_without_leave_to_write(home)


@pytest.mark.parametrize("size", [0, 200])
def test_a_full_disk_costs_only_the_caching(home, size):
    with room_for(size):
        assert answer() == ANSWER
    assert not EntryPoint(square_all, Numbers).is_cached
    assert answer() == ANSWER
    assert_it_serves(home)


def test_compile_says_whether_the_cache_is_filled(home, monkeypatch):
    def compile_():
        monkeypatch.setattr(compiling, "GENERATOR", EntryPoint(square_all, Numbers))
        return compiling.compile("fifo")["compiled"]

    monkeypatch.setattr(compiling, "kernels_of", lambda _: [])
    with room_for(200), pytest.raises(InputError, match="cannot be written"):
        compile_()
    assert compile_()
    monkeypatch.setattr(compiling, "is_writable", lambda: False)
    assert not compile_()


def test_a_loaded_entry_point_is_sent_without_its_machine_code(home):
    entry_point, numbers = EntryPoint(square_all, Numbers), Numbers(values=len(ANSWER))
    load([entry_point])
    received = pickle.loads(pickle.dumps(entry_point))
    assert not received.is_loaded
    received(numbers, compiled=True)
    assert numbers.arrays["values"].tolist() == ANSWER
