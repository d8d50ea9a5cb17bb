"""Fills disks, and reads what is on them."""

import contextlib
import sys

import pytest

resource = pytest.importorskip("resource")


@contextlib.contextmanager
def room_for(size):
    """No file can grow beyond it. Python would leave half of a module's bytecode behind."""
    before, skips_bytecode = resource.getrlimit(resource.RLIMIT_FSIZE), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        sys.dont_write_bytecode = skips_bytecode


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
