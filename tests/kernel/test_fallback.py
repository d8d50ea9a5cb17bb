"""On a version of Numba that the pipeline was not tested with, kernels compile in the ordinary way."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import lab
from lab.kernel.jit import compiler
from tests.imports.samples import SWF

UNTESTED = """
import sys
from lab.kernel.jit import compiler
compiler.TESTED_VERSIONS = ()
sys.modules["lab.kernel.jit.pipeline"] = None  # importing it now fails
"""
RUN = """
import lab
from lab.kernel.audit.setup import AUDITOR
AUDITOR.load = lambda: lambda state: AUDITOR(state, compiled=False)
print(lab.run("{}", "recorded").events.write_json())
"""


def without_the_pipeline(program, cache):
    setting = os.environ | {"LAB_CACHE_DIR": str(cache), "LAB_JIT": "always"}
    command, root = [sys.executable, "-c", f"{UNTESTED}\n{program}"], Path(__file__).parents[2]
    done = subprocess.run(command, env=setting, cwd=root, capture_output=True, text=True)
    assert list(cache.rglob("*.nbc")), done.stderr
    return done.stdout.strip()


def test_the_pipeline_is_used_only_where_it_was_tested(monkeypatch):
    monkeypatch.setattr(numba, "__version__", f"{compiler.TESTED_VERSIONS[0]}0")
    assert list(compiler.pipeline_options("EntryCompiler")) == ["pipeline_class"]
    monkeypatch.setattr(numba, "__version__", "1.0.0")
    assert compiler.pipeline_options("EntryCompiler") == {}


@pytest.mark.thorough
def test_a_scheduler_gives_the_same_events_without_it(tmp_path, write):
    """The smallest one, with the engine and the placements. The auditor is interpreted, to save minutes."""
    log = write("log.swf", SWF)
    events = lab.run(log, "recorded").events
    assert "start" in events["kind"]
    assert without_the_pipeline(RUN.format(log), tmp_path / "cache") == events.write_json()
