"""Answers of Prometheus. Those in `cases/` are a real server's, about series that we wrote."""

import json
from pathlib import Path

import pytest

import lab
from lab.formats.kubernetes.prometheus.resource_names import resource_name
from tests.imports.samples import DAY, answer

CASES = Path(__file__).parent / "cases"
HOUR = 3600


def ranged(name, *spans, **labels):
    """Each span is its first and last hour, and its value."""
    values = [[DAY + t, str(value)] for a, b, value in spans for t in range(a * HOUR, b * HOUR + 1, HOUR)]
    return {"metric": {"__name__": f"kube_{name}", "namespace": "ml", **labels}, "values": values}


def pod(name, first, last, **info):
    return [
        ranged("pod_created", (first, last, DAY + first * HOUR), pod=name),
        ranged("pod_start_time", (first, last, DAY + first * HOUR), pod=name),
        ranged("pod_container_resource_requests", (first, last, 1), pod=name, resource="nvidia_com_gpu"),
        ranged("pod_info", (first, last, 1), pod=name, **info),
    ]


def phase(name, first, last):
    return ranged("pod_status_phase", (first, last, 1), pod="a", phase=name)


@pytest.fixture
def hours(write):
    def hours(*series):
        rows = lab.load(write("answer.json", answer(*series))).jobs.select("job", "duration").rows()
        return {job: duration / HOUR for job, duration in rows}

    return hours


@pytest.mark.parametrize(
    ("file", "gpu_hours", "wait"),
    [
        ("prom-completion-time/range.json.gz", 96, 0),
        ("prom-failed-pod/with-phase.json.gz", 8 * 5 / 60, 0),
        ("prom-restart/range.json.gz", 8 * 598 / 60, 120),
        ("prom-zero-time/range.json.gz", 8 * 598 / 60, 120),
    ],
)
def test_real_answers(file, gpu_hours, wait):
    summary = lab.load(CASES / file).summary
    assert (summary["gpu_hours"], summary["recorded_wait_mean"]) == (pytest.approx(gpu_hours, abs=0.01), wait)


def test_a_pod_runs_on_after_one_of_its_containers():
    assert lab.load(CASES / "prom-completion-time/now.json").jobs["duration"].to_list() == [None]


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("prom-failed-pod/range.json.gz", "no series is kube_pod_status_phase"),
        ("prom-warnings/reply.json.gz", "remote_read"),
    ],
)
def test_what_an_answer_lacks_is_told(file, words):
    assert any(words in each for each in lab.load(CASES / file).summary["warnings"])


def test_an_empty_answer_repeats_its_warning(write, refusal):
    text = json.dumps(json.loads(answer()) | {"warnings": ["store down"]})
    assert "store down" in refusal(write("answer.json", text))


def test_the_node_of_the_scrape_target_is_no_pods():
    events = lab.run(CASES / "prom-target-node/now.json", policy="fifo").events.filter(kind="start")
    assert sorted(events.select("job", "node").rows()) == [("a", "gpu-0"), ("b", "gpu-1")]


def test_a_quota_meets_the_resource_that_it_names():
    folder = CASES / "prom-resource-names"
    result = lab.run(folder / "range.json.gz", cluster=[folder / "queue.yaml"], policy="volcano")
    assert sorted(result.jobs["wait"]) == [0, HOUR]


@pytest.mark.parametrize(
    "name",
    [
        *("nvidia.com/gpu", "nvidia.com/mig-1g.10gb", "nvidia.com/gpu.shared", "gpu.intel.com/i915", "habana.ai/gaudi"),
        *("aws.amazon.com/neuron", "huawei.com/Ascend910", "rdma/hca_shared_devices_a", "hugepages-2Mi", "cpu"),
    ],
)
def test_the_marks_of_a_resource_are_put_back(name):
    assert resource_name(name.translate(str.maketrans("./-", "___"))) == name


def test_a_pod_fails_long_after_a_container_of_it_ended(hours):
    early = ranged("pod_completion_time", (1, 9, DAY + HOUR), pod="a")
    assert hours(*pod("a", 0, 9), early, phase("Running", 0, 4), phase("Failed", 5, 9)) == {"a": 5}


@pytest.mark.parametrize(
    ("phases", "reason"),
    [([phase("Pending", 0, 4), phase("Failed", 5, 9)], "never-started"), ([phase("Succeeded", 0, 9)], "no-end-time")],
)
def test_pods_that_are_no_jobs(write, phases, reason):
    summary = lab.load(write("answer.json", answer(*pod("a", 0, 9), *phases, *pod("b", 0, 1)))).summary
    assert summary["skipped"] == {reason: 1}


def test_a_container_that_was_restarted_before_the_range(hours):
    started = ranged("pod_container_state_started", (5, 9, DAY + 4 * HOUR), pod="a")
    restarts = ranged("pod_container_status_restarts_total", (5, 9, 2), pod="a")
    assert hours(*pod("a", 0, 9), started, restarts) == {"a": 9}


def test_pods_of_one_name_without_uids(hours):
    first, again = pod("a", 0, 1), pod("a", 5, 8)
    both = [one | {"values": one["values"] + other["values"]} for one, other in zip(first, again, strict=True)]
    assert hours(*both) == {"a": 1, "a#2": 3}


def test_jobs_of_one_name(hours):
    owner = {"created_by_kind": "Job", "created_by_name": "j"}
    created = ranged("job_created", (0, 1, DAY), (5, 8, DAY + 5 * HOUR), job_name="j")
    assert hours(*pod("a", 0, 1, **owner), *pod("b", 5, 8, **owner), created) == {"j": 1, "j#2": 3}
