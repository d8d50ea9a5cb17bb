"""What is worked out from the starts and stops agrees with the auditor's own books."""

import polars as pl
import pytest

from lab.commands.variants import Experiment, Variant, replay_variants
from lab.model.comparison import IDLE_CAUSES
from lab.replay.driver import Options
from lab.replay.metrics import summarise, tally
from lab.replay.profile import RunTimeline, cluster_levels, gantt, profile
from lab.replay.samples import by_trace, one_trace
from lab.replay.unpack import gpu_time, spans
from tests.support.random_scenarios import write_scenarios

OPTIONS = Options(with_requests=True, with_moves=True)


def replayed(path, policy):
    prepared = Experiment(path).prepare(Variant(policy))
    ((_, (batch,)),) = replay_variants([prepared], OPTIONS, 1, lambda _, done: done)
    return batch, prepared.policies[0]


@pytest.fixture(
    scope="module", params=["strict", "las", "volcano", "kueue", "edl", {"extends": "las", "grace": 7}], ids=str
)
def batch(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("random") / "scenarios.jsonl"
    write_scenarios(path, 0, 25)
    return replayed(path, request.param)


@pytest.mark.sampled(2)
def test_gpu_time(batch):
    done, _ = batch
    whole, held = gpu_time(done.trace, done.moves, spans(done.trace, done.trace_tallies))
    for column in ("available", "free", "fragmented"):
        assert whole[column].to_list() == pytest.approx(done.trace_tallies[column].to_list())
    assert held["held"].sum() == pytest.approx(done.queue_tallies["held"].sum())


@pytest.mark.sampled(2)
def test_each_traces_metrics(batch):
    done, _ = batch
    for row in by_trace(done).iter_rows(named=True):
        assert summarise([tally(one_trace(done, row.pop("trace")))])["metrics"] == pytest.approx(row)


@pytest.mark.sampled(2)
def test_the_backlog_adds_up_to_the_waits_and_the_use_to_the_gpu_time(batch):
    done, policy = batch
    for number in done.trace.ids:
        run, own = RunTimeline(done, number), one_trace(done, number)
        levels, span = cluster_levels(run).mean(), run.ended - run.began
        missing = own.outcomes["wait"].sum() - levels["waiting"].item() * span
        # Under these two, a job that has its minimum may still do no work.
        assert missing > -0.01 if policy.scheduler in ("kueue", "edl") else abs(missing) < 0.01
        first_pods = run.moves.group_by("ordinal").agg(first_pod=pl.col("time").min())
        until = pl.coalesce("first_pod", "end", pl.lit(run.ended))
        without_pods = run.jobs.join(first_pods, "ordinal", "left").select((until - pl.col("submit")).sum()).item()
        assert levels["waiting"].item() * span > without_pods - 0.01
        assert levels["used"].item() * span * 1000 == pytest.approx(own.queue_tallies["held"].sum(), abs=1)
        boxes = gantt(run)
        assert boxes is None or boxes.select((pl.col("low") >= 0) & (pl.col("high") <= 1 + 1e-9)).to_series().all()


def idle(write, policy, nodes, jobs, queues="[]"):
    text = f"nodes: [{{name: n, count: {nodes}, resources: {{gpu: 4}}}}]\nqueues: {queues}\njobs: [{', '.join(jobs)}]"
    done, rules = replayed(write("s.yaml", text), policy)
    return profile(done, rules, 0).idle


def job(name, gpus, more=""):
    return f"{{name: {name}, duration: 1h, requests: {{gpu: {gpus}}}, {more}}}"


@pytest.mark.parametrize(
    ("policy", "nodes", "jobs", "queues", "hours"),
    [
        ("fifo", 1, [job("a", 1)], "[]", {"no_demand": 3}),
        (
            "fifo",
            1,
            [job("a", 2), job("b", 2)],
            "[{name: default, capability: {gpu: 2}}]",
            {"quota": 2, "no_demand": 2},
        ),
        ("fifo", 2, [job("a", 3), job("b", 3), job("c", 2)], "[]", {"fragmentation": 2, "no_demand": 6}),
        ("fifo", 2, [job("a", 4), job("b", 4, "replicas: 2")], "[]", {"gang": 4}),
        ("fifo", 1, [job("a", 2), job("b", 4), job("c", 1)], "[]", {"order": 1, "gang": 1, "no_demand": 3}),
        (
            "strict",
            1,
            [job("a", 2), job("b", 2)],
            "[{name: default}, {name: kept, guarantee: {gpu: 2}}]",
            {"quota": 2, "no_demand": 2},
        ),
        (
            "fifo",
            1,
            [job("a", 2, "queue: x"), job("b", 2, "queue: y")],
            "[{name: p, capability: {gpu: 2}}, {name: x, parent: p}, {name: y, parent: p}]",
            {"quota": 2, "no_demand": 2},
        ),
    ],
)
def test_why_gpus_are_idle(write, policy, nodes, jobs, queues, hours):
    assert idle(write, policy, nodes, jobs, queues) == pytest.approx(dict.fromkeys(IDLE_CAUSES, 0) | hours, abs=0.03)


@pytest.mark.parametrize("pin", ["gpu_models: [A100]", "node_selector: {zone: a}"])
def test_gpus_that_a_waiting_job_may_not_use_are_not_idle_by_the_policys_order(write, pin):
    nodes = "{name: m, resources: {gpu: 4}, gpu_model: A100, labels: {zone: a}}, {name: n, resources: {gpu: 4}}"
    done, rules = replayed(write("s.yaml", f"nodes: [{nodes}]\njobs: [{job('a', 4, pin)}, {job('b', 4, pin)}]"), "fifo")
    hours = dict.fromkeys(IDLE_CAUSES, 0) | {"fragmentation": 4, "no_demand": 4}
    assert profile(done, rules, 0).idle == pytest.approx(hours, abs=0.03)


def test_a_violation_comes_with_what_led_to_it():
    done, rules = replayed("guarantee-raised", "volcano-1.9")
    story = next(each for each in profile(done, rules, 0).timelines if each["invariant"] == "no-false-rejection")
    words = [each for _, each in story["steps"]]
    assert any("changes: " in each and "guarantee 4 gpu" in each for each in words)
    assert words[-1].startswith(f"{story['job']} is submitted")
