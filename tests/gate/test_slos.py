"""SLOs by job size, jobs that never run, and the harm rule."""

import pytest

import lab

CLUSTER = "nodes: [{name: n, resources: {gpu: %d}}]\n"
JOBS = """\
jobs:
  - {name: small, count: 99, duration: 1, requests: {cpu: 0}}
  - {name: first, duration: 1h, replicas: 2, requests: {gpu: 6}}
  - {name: second, duration: 1h, replicas: 3, requests: {gpu: 4}}
"""


@pytest.fixture
def path(write):
    return write("s.yaml", CLUSTER % 12 + JOBS)


def failures(*given, **flags):
    return [failure for verdict in lab.check(*given, **flags).verdicts for failure in verdict.failures]


@pytest.mark.parametrize("size", ["*", "9-32", "12", "10-12", "12+"])
def test_a_size_is_the_gpus_of_all_pods(path, size):
    assert failures(path, slo="wait_p95 < 1m") == []
    (failure,) = failures(path, slo=f"size:{size}.wait_mean < 1m")
    assert "GPUs" in failure
    assert " is 30 min, which misses" in failure
    swept = lab.sweep(path, vary="nodes.n.resources.gpu=12,24", slo=f"size:{size}.wait_mean < 1m", minimize="gpus")
    assert swept.best["gpus"] == 24


@pytest.mark.parametrize(
    ("slo", "words"),
    [
        ("size:big.wait_p95 < 1", "'big' is not a size"),
        ("size:9-2.wait_p95 < 1", "'9-2' is not a size"),
        ("size:64.wait_p95 < 1", "no job is of this size"),
        ("size:*.gpu_hours < 1", "not counted by job size"),
        ("size:*.fairness < 1", "only for the whole cluster"),
    ],
)
def test_sizes_that_cannot_be_judged(path, slo, words):
    with pytest.raises(lab.InputError, match=words):
        lab.check(path, slo=slo)
    with pytest.raises(lab.InputError, match=words):
        lab.sweep(path, "fifo", slo=slo)


@pytest.mark.parametrize("policy", ["fifo", "volcano"])
def test_turning_jobs_away_meets_no_slo_on_waits(path, policy):
    flags = {"vary": "nodes.n.resources.gpu=4,24", "minimize": "gpus"}
    assert lab.sweep(path, policy, slo="wait_p95 < 1m", **flags).best["gpus"] == 24
    assert "but 2 jobs" in failures(path, policy, set="nodes.n.resources.gpu=4", slo="wait_p95 < 1m")[0]
    allowing = ["wait_p95 < 1m", "rejected <= 2", "never_started <= 2"]
    assert lab.sweep(path, policy, slo=allowing, **flags).best["gpus"] == 4


def test_a_job_that_runs_at_last_is_no_harm(path, write):
    assert failures(path, against=write("old.yaml", CLUSTER % 4)) == []


def test_a_job_that_never_ran_hides_no_harm(write):
    stuck = "  - {name: stuck, replicas: 30, requests: {gpu: 1}}\n  - {name: late, submit: 300d, duration: 1}\n"
    path = write("s.yaml", CLUSTER % 12 + JOBS + stuck)
    (failure,) = failures(path, "volcano", against=write("old.yaml", CLUSTER % 24))
    assert failure.startswith("the p95 wait of jobs with 9-32 GPUs goes from 0 s to 57 min, and the harm rule")


@pytest.mark.parametrize(("duration", "is_harm"), [(315, False), (316, True)])
def test_the_bound_of_the_harm_rule(write, duration, is_harm):
    jobs = f"jobs: [{{name: j, count: 2, duration: {duration}, requests: {{gpu: 1}}}}]"
    result = lab.check(write("s.yaml", CLUSTER % 1 + jobs), against=write("old.yaml", CLUSTER % 2))
    assert result.ok != is_harm  # the p95 of 0 s and of that


def test_a_fixed_slo_that_the_base_missed_may_get_better(path, write):
    more = write("more.yaml", CLUSTER % 12 + JOBS.replace("name: second,", "name: second, count: 3,"))
    flags = {"slo": "size:12.wait_mean < 1m"}
    assert failures(more, cluster=write("new.yaml", CLUSTER % 24), against=path, **flags) == []
    assert failures(more, against=write("old.yaml", CLUSTER % 24), **flags)
