"""`--set` gives what editing the file gives."""

import pytest
from polars.testing import assert_frame_equal

import lab

BASE = """
policy: {extends: fifo, placement: first-fit}
nodes: [{name: gpu.a, count: 2, resources: {nvidia.com/gpu: 4}, labels: {zone: x}}, {name: b, resources: {gpu: 1}}]
queues: [{name: a, capability: {gpu: 6}}]
jobs:
  - {name: j, count: 5, queue: a, submit: 10, duration: 60, requests: {gpu: 2}, node_selector: {zone: x}}
  - {name: ps, submit: 20, duration: 30, tasks: [{name: w, replicas: 2, requests: {gpu: 1}}]}
changes: [{at: 30, cancel: j-0}]
"""


@pytest.mark.sampled(6)
@pytest.mark.parametrize(
    ("setting", "edits"),
    [
        ("queues.a.capability.gpu=2", {"gpu: 6": "gpu: 2"}),
        ("queues.a.capability.gpu=null", {"{gpu: 6}": "{}"}),
        ("queues.a.capability={cpu: 1}", {"{gpu: 6}": "{cpu: 1}"}),
        ("queues.default.state=closed", {"queues: [": "queues: [{name: default, state: closed}, "}),
        (
            "queues.*.capability.gpu=1",
            {"gpu: 6": "gpu: 1", "queues: [": "queues: [{name: default, capability: {gpu: 1}}, "},
        ),
        ("nodes.gpu.a.count=1", {"count: 2": "count: 1"}),
        ("nodes.gpu.a.resources.nvidia.com/gpu=2", {"/gpu: 4": "/gpu: 2"}),
        ("nodes.gpu.a.labels.zone=y", {"labels: {zone: x}": "labels: {zone: y}"}),
        ("jobs.j.duration=2m", {"duration: 60": "duration: 120"}),
        ("jobs.ps.tasks.w.replicas=3", {"replicas: 2": "replicas: 3"}),
        ("changes.0.at=15", {"at: 30": "at: 15"}),
        ("load=2", {"submit: 10": "submit: 5", "submit: 20": "submit: 10", "at: 30": "at: 15"}),
        ("policy.placement=spread", {"first-fit": "spread"}),
    ],
)
def test_a_setting(write, setting, edits):
    edited = BASE
    for old, new in edits.items():
        edited = edited.replace(old, new)
    base = write("base.yaml", BASE)
    events = lab.run(base, set=setting).events
    assert_frame_equal(events, lab.run(write("edited.yaml", edited)).events)
    assert not events.equals(lab.run(base).events)


def test_cluster_files_add_up_and_replace_only_what_they_have(write):
    files = [
        write(f"{name}.yaml", f"nodes: [{{name: {name}, resources: {{gpu: 4}}, labels: {{zone: x}}}}]") for name in "xy"
    ]
    starts = lab.run(write("base.yaml", BASE), cluster=files).events.filter(kind="start", time=10)
    assert starts["node"].to_list() == ["x", "x", "y"]
