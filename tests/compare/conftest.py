import json

import pytest

NODES = """\
apiVersion: v1
kind: Node
metadata: {name: gpu}
status:
  allocatable: {cpu: 64, memory: 256Gi, nvidia.com/gpu: 8}
"""
QUEUES = """\
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: a}
spec:
  weight: 1
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: b}
spec:
  weight: 1
  capability:
    nvidia.com/gpu: %d
"""
JOBS = "job,queue,submit,duration,gpu\na1,a,0,600,4\nb1,b,0,600,2\nb2,b,0,600,2\n"
HOSTILE = [
    "<script>alert(1)</script>",
    "a|b",
    "[bold]",
    '</script><img src=x onerror="alert(2)">',
    "x\n::error::y\x1b[2J\t,%0A",
    "`*_$[l](u) @all #1 &amp; \\ ']]>",
]


@pytest.fixture
def change(tmp_path, monkeypatch, write):
    """A queue's capability is cut from 4 GPUs to 2, so that b2 waits for b1."""
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "jobs.csv": JOBS,
        "nodes.yaml": NODES,
        "old.yaml": QUEUES % 4,
        "queues.yaml": QUEUES % 2,
    }.items():
        write(name, text)
    write("tiny.yaml", QUEUES % 1)
    return ["jobs.csv", "--cluster", "nodes.yaml", "--cluster", "queues.yaml", "--against", "old.yaml"]


@pytest.fixture
def hostile(tmp_path, monkeypatch, write):
    """Queues, jobs and a node with names that mean something to each output. The change delays a job of each queue."""
    monkeypatch.chdir(tmp_path)
    jobs = [
        {"name": name + copy, "queue": name, "duration": 60 * (index + 1), "requests": {"gpu": 1}}
        for index, name in enumerate(HOSTILE)
        for copy in ("", "2")
    ]
    for file, gpus in (("old.json", 2), ("new.json", 1)):
        queues = [{"name": name, "capability": {"gpu": gpus}} for name in HOSTILE]
        nodes = [{"name": HOSTILE[3], "resources": {"gpu": 16}}]
        write(file, json.dumps({"name": HOSTILE[0], "nodes": nodes, "queues": queues, "jobs": jobs}, indent=1))
    return ["new.json", "--against", "old.json"]


@pytest.fixture
def hostile_names():
    return HOSTILE
