import sqlite3
import subprocess
import sys
import time

import pytest

TRACE = """
nodes: [{name: gpu, count: 2, resources: {gpu: 1}}]
queues: [{name: a}, {name: b}]
jobs:
  - {name: a, count: 8, queue: a, duration: 100, requests: {gpu: 1}}
  - {name: b, count: 4, queue: b, submit: 50, duration: 10, requests: {gpu: 1}}
"""


@pytest.fixture(autouse=True)
def _interpreted(monkeypatch):
    monkeypatch.setenv("LAB_JIT", "never")


@pytest.fixture
def trace(write):
    """With 9 nodes b's four jobs take turns on the spare one, and with 12 nothing waits."""
    return write("trace.yaml", TRACE)


@pytest.fixture
def until():
    def until(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return until


@pytest.fixture
def under_way(until):
    """Starts a sweep in a process of its own, and returns that once it has stored some runs."""
    processes = []

    def under_way(out, *words):
        command = [sys.executable, "-m", "lab", "sweep", *map(str, words), "--out", str(out), "--format", "json"]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        log = out / "runs.sqlite-wal"
        until(lambda: processes[-1].poll() is not None or (log.exists() and log.stat().st_size > 90_000))
        assert processes[-1].poll() is None, processes[-1].stderr.read()
        return processes[-1]

    yield under_way
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def stored():
    def stored(out):
        base = sqlite3.connect(out / "runs.sqlite")
        count = base.execute("SELECT count(*) FROM runs").fetchone()[0]
        base.close()
        return count

    return stored
