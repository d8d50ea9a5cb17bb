"""`NUMBA_BOUNDSCHECK=1` really checks, so that a clean run under it means something."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from lab.kernel.jit import Grid, Record, State, Table, kernel


class Cell(Record):
    row: int
    column: int


class Sheet(State):
    at: Cell
    sums: Table[int]
    cells: Grid[int]


@kernel
def add_cell(sheet: Sheet) -> None:
    sheet.sums[sheet.at.row] += sheet.cells[sheet.at.row][sheet.at.column]


@kernel
def call_it(sheet: Sheet) -> None:
    add_cell(sheet)
"""
PROGRAM = """
from lab.kernel.jit.entry_point import EntryPoint
from tiny import Sheet, call_it

entry = EntryPoint(call_it, Sheet)
for row, column in (1, 2), (2, 0), (3, 0), (-1, 0), (0, 3):
    try:
        entry(Sheet(at={"row": row, "column": column}, sums=2, cells=(3, 3)), compiled=True)
        print("fine")
    except IndexError:
        print("raised")
"""


@pytest.mark.thorough
def test_an_index_out_of_range_raises_in_compiled_code(write, tmp_path):
    setting = {"NUMBA_BOUNDSCHECK": "1", "LAB_CACHE_DIR": str(tmp_path / "cache")}
    write("tiny.py", KERNEL)
    command = [sys.executable, write("program.py", PROGRAM)]
    done = subprocess.run(command, env=os.environ | setting, capture_output=True, text=True)
    assert done.stdout.split() == ["fine", *["raised"] * 4], done.stderr
