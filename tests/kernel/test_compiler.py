"""Kernels are translated one by one, and cached so. No edit may leave a stale translation in use."""

import os
import subprocess
import sys

import pytest

from lab.kernel.jit import entry_point
from tests.robustness.tiny_kernel import Numbers, square_all

FILES = {
    "state": """
from lab.kernel.jit import Int32, KernelEnum, Record, State, Table

STEP = 10

class Code(KernelEnum):
    FIRST = 100

class Row(Record):
    first: Int32
    value: Int32

class Inner(State):
    rows: Table[Row]

class Toy(State):
    out: Table[float]
    inner: Inner

def new_toy():
    return Toy(out=1, inner=Inner(rows={"value": [1, 2]}))
""",
    "callee": """
from lab.kernel.jit import kernel
from toy import state

@kernel
def row_of(toy: state.Toy, index: int, unused: int) -> state.Row:
    return toy.inner.rows[index]

@kernel
def step() -> int:
    return state.STEP + state.Code.FIRST
""",
    "loop": """
from lab.kernel.jit import kernel
from toy import callee
from toy.state import Toy

@kernel
def run(toy: Toy) -> None:
    toy.out[0] = callee.row_of(toy, index=1, unused=0).value + callee.step()
""",
}
PROGRAM = """
from lab.kernel.jit.entry_point import EntryPoint
from toy import loop, state

entry = EntryPoint(loop.run, state.Toy)
{meanwhile}
for compiled in True, False:
    entry(toy := state.new_toy(), compiled)
    print(toy.arrays["out"][0])
"""
EDITS = {
    "a callee's body": ("callee", "rows[index]", "rows[index - 1]", 111, 1),
    "a constant": ("state", "STEP = 10", "STEP = 20", 122, 1),
    "an enum": ("state", "FIRST = 100", "FIRST = 200", 212, 1),
    "a field's place": ("state", "first: Int32", "first: int", 112, 2),
    "a row's size": ("state", "value: Int32", "value: Int32\n    last: int", 112, 1),
    "a table's place": ("state", "    inner: Inner", "    more: Row\n    inner: Inner", 112, 1),
    "a callee's parameters": ("callee", "index: int, unused: int", "unused: int, index: int", 112, 2),
    "a callee's result": ("callee", "int:\n    return state.STEP", "float:\n    return 0.5 + state.STEP", 112.5, 2),
    "an unused table": ("state", "    inner: Inner", "    inner: Inner\n    more: Row", 112, 0),
}


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in FILES.items():
        (tmp_path / f"toy/{name}.py").write_text(text)

    def run(meanwhile=""):
        command = [sys.executable, "-c", PROGRAM.format(meanwhile=meanwhile)]
        setting = os.environ | {"LAB_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run(command, cwd=tmp_path, env=setting, capture_output=True, text=True)

    return run


def translations(folder):
    return len(list(folder.glob("cache/*/translated-*/*")))


@pytest.mark.sampled(1)
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_compiled_and_what_it_leaves_alone_is_not(toy, tmp_path, edit):
    file, old, new, answer, translated = EDITS[edit]
    assert (toy().stdout.split(), translations(tmp_path)) == (["112.0"] * 2, 3)
    (tmp_path / f"toy/{file}.py").write_text(FILES[file].replace(old, new))
    assert (toy().stdout.split(), translations(tmp_path)) == ([str(float(answer))] * 2, 3 + translated)


def test_a_program_whose_files_were_replaced_does_not_run_the_new_kernels_on_its_old_tables(toy):
    done = toy("print('STEP = 1', file=open('toy/state.py', 'a'))")
    assert (done.stdout, "have changed since this program started" in done.stderr) == ("", True)


def test_the_progress_of_a_compile_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_CACHE_DIR", str(tmp_path))
    told = []
    for _ in range(2):
        entry_point.load([entry_point.EntryPoint(square_all, Numbers)], report=lambda *news: told.append(news))
    assert told == [("Numbers", 0), ("Numbers", 0.6), ("Numbers", 1)]
