import pytest

SMALL = """
nodes: [{name: n, count: 2, resources: {gpu: 2, cpu: 8}}]
queues: [{name: a}]
jobs: [{name: j, queue: a, count: 2, duration: 10, replicas: 3, min_replicas: 2, requests: {gpu: 1, cpu: 1}}]
changes: [{at: 5, queue: a, set: {weight: 2}}]
"""
TRAP = "nodes: [{name: n, resources: {gpu: 2}}]\nqueues: [{name: a, guarantee: {gpu: 2}, capability: {gpu: 1}}]\n"


@pytest.fixture
def home(write, tmp_path, monkeypatch):
    """A working folder with small.yaml and trap.yaml, in which nothing is compiled or shared with other tests."""
    write("small.yaml", SMALL)
    write("trap.yaml", TRAP)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LAB_JIT", "never")
    monkeypatch.setenv("LAB_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path
