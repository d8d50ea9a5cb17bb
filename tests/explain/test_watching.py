"""Watching a job changes no decision, and what is noted is what the scheduler acted on."""

import os
import random

import numpy as np
import polars as pl
import pytest

import lab
from lab.commands.explain import MOST_EXPLAINED
from lab.commands.explain.search import Case
from lab.commands.inputs import Inputs
from lab.diagnosis.watching import WatchedRun
from lab.kernel.events import Kind
from lab.replay.progress import ProgressListener
from tests.kueue import random_objects
from tests.support import random_scenarios
from tests.volcano import random_confs

ROUNDS = max(int(os.environ.get("LAB_TEST_SCENARIOS", "0")) // 100, 1)
PLAIN = ("strict", "fifo", "easy", "sjf", "greedy", "drf", "srtf", "las", "edl", "edl-2017-10", "edl-fixed", "kueue")
KINDS = [*PLAIN, *(f"volcano:{number}" for number in range(10)), "objects:kueue", "objects:kueue-fair"]
each_case = pytest.mark.parametrize(("kind", "seed"), [(kind, seed) for seed in range(ROUNDS) for kind in KINDS])


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setenv("LAB_JIT", "always")
    monkeypatch.setattr("lab.commands.explain.search.MOST_REPLAYS", 12)  # a search that is cut short must be right too


def drawn(folder, kind, seed):
    """A file of one scenario, a policy, and a random generator."""
    path, (family, _, member) = folder / "random.jsonl", kind.partition(":")
    if family == "volcano":
        random_confs.write_scenarios(path, f"explain-{kind}-{seed}", 1)
        policy = random_confs.policy(10 * seed + int(member))
    elif family == "objects":
        random_objects.write_scenarios(path, f"explain-{kind}-{seed}", 1)
        policy = member
    else:
        random_scenarios.write_scenarios(path, f"explain-{kind}-{seed}", 1, crowded=seed % 2 == 0)
        policy = kind
    return path, policy, random.Random(f"{kind}-{seed}")


class Recorder(WatchedRun):
    def _read_log(self):
        events = self.sim.log.arrays["events"][: self.sim.log.record("size")["events"]]
        self.everything += events[events["kind"] != Kind.REFUSE].tolist()
        super()._read_log()


def decisions(loaded, job, is_watched):
    run = Recorder(loaded, job, is_diagnosing=is_watched)
    run.everything, run.sim.watch.record("head")["is_on"] = [], is_watched
    list(run.pauses())
    return run.everything


@pytest.mark.sampled(6)
@each_case
def test_watching_changes_no_decision(tmp_path, kind, seed):
    path, policy, rng = drawn(tmp_path, kind, seed)
    loaded = Case(
        inputs=Inputs(path, (), (), "UTC"), number=0, policy=policy, seed=0, listener=ProgressListener()
    ).load()[1]
    jobs, unwatched = len(loaded.batch.inputs.arrays["jobs"]), decisions(loaded, 0, False)
    for job in rng.sample(range(jobs), min(jobs, 3)):
        assert decisions(loaded, job, True) == unwatched


def pods_at(result, time):
    """By job and task, from the events of an ordinary run."""
    events = result.events.filter(pl.col("time") <= time, pl.col("kind").is_in(["start", "stop"]))
    signed = pl.when(kind="start").then("pods").otherwise(-pl.col("pods"))
    return events.group_by("job", "task").agg(pods=signed.sum()).filter(pl.col("pods") > 0)


def runs_or_has_run(result, job, time, minimum):
    row = result.jobs.row(by_predicate=pl.col("job") == job, named=True)
    has_finished = row["outcome"] == "finished" and row["end"] <= time
    has_started = row["start"] is not None and row["start"] <= time
    return has_started and (has_finished or pods_at(result, time).filter(job=job)["pods"].sum() >= minimum)


def check_against_the_log(result, trace, period):
    """Each reason's figures and names against a run in which nothing was watched."""
    time, requests = period.start, trace.jobs.with_columns(pl.col("job").cast(pl.String))
    running = pods_at(result, time).join(requests, ["job", "task"], nulls_equal=True)
    for cause in period.reasons:
        if cause.reason in ("behind", "reserved"):
            other = result.jobs.row(by_predicate=pl.col("job") == cause.other, named=True)
            assert other["submit"] <= time <= (np.inf if other["end"] is None else other["end"])
            assert cause.other not in running["job"]
        if cause.asked is not None and cause.reason != "no-room":
            assert cause.asked > cause.available, cause
        if cause.reason in ("over-capability", "guarantees", "no-node") and period.state != "rejected":
            scale = 1 if cause.resource == "memory" else 1000
            for holder in cause.holders if cause.resource != "pods" else ():
                own = running.filter(job=holder.job)
                assert 0 < holder.amount <= (own["pods"] * own[f"resource:{cause.resource}"]).sum() / scale
        if cause.reason == "over-capability" and cause.held_by == len(cause.holders) and period.state != "rejected":
            changes = trace.changes.filter(pl.col("at") <= 1000 * time, kind="queue").select(trace.queues.columns)
            limit = pl.concat([trace.queues, changes]).filter(name=cause.queue)[f"capability:{cause.resource}"][-1]
            in_use = sum(holder.amount for holder in cause.holders)
            assert in_use + cause.asked > limit / 1000


def check_against_refusals(result, job, period, is_kueue):
    """Volcano and Kueue log why a job that has just come does not run."""
    logged = result.events.filter(kind="refuse", job=job, time=period.start)
    own = [cause for cause in period.reasons if cause.job == job]
    is_last_word = result.jobs.filter(start=period.start, end=period.start).is_empty()  # else time stood still
    for row in logged.iter_rows(named=True) if is_last_word else ():
        stage = {"enqueue": "admission", "allocate": "allocation"}.get(row["stage"], row["stage"])
        if is_kueue:  # which logs the first objection at full size, and is no more exact than that
            assert stage in {cause.stage for cause in own}
        elif row["reason"] in ("no-node", "no-victims"):
            assert (stage, row["reason"], row["asked"], row["available"]) in [
                (cause.stage, cause.reason, cause.asked, cause.available) for cause in own
            ]
        else:
            figures = (row["asked"], row["available"]) if row["resource"] else (None, None)
            assert (stage, row["reason"], *figures) in [
                (cause.stage, cause.reason, cause.asked, cause.available) for cause in own
            ]


def periods_to_check(answer):
    """The first dozen that were explained, and a few later ones with reasons. Of many, the longest are explained."""
    longest = sorted(answer.periods, key=lambda each: round(each.start - (np.inf if each.end is None else each.end), 3))
    explained = [each for each in answer.periods if each.reasons or each in longest[:MOST_EXPLAINED]]
    return explained[:12] + [each for each in explained[12:] if each.reasons][:3]


@pytest.mark.sampled(2)
@each_case
def test_reasons_are_the_schedulers_and_remedies_work(tmp_path, kind, seed):
    path, policy, rng = drawn(tmp_path, kind, seed)
    result, trace = lab.run(path, policy), Inputs(path, (), (), "UTC").batches(policy)[0].load()
    held = result.jobs.filter(pl.col("start").ne_missing(pl.col("submit")) | (pl.col("preemptions") > 0))
    jobs = held["job"].to_list() or result.jobs["job"].to_list()
    for index, job in enumerate(rng.sample(jobs, min(len(jobs), 2))):
        answer = lab.explain(path, job, policy=policy, remedies=index == 0)
        assert answer.start is None or result.jobs.filter(job=job)["start"][0] <= answer.start
        periods = periods_to_check(answer)
        row = result.jobs.row(by_predicate=pl.col("job") == job, named=True)
        wait_end = next(time for time in (row["start"], row["end"], np.inf) if time is not None)
        assert periods and (wait_end == row["submit"] or sum(len(period.reasons) for period in periods) > 0)
        for period in periods:
            assert period.reasons or period.state not in ("waiting", "rejected")
            check_against_the_log(result, trace, period)
            check_against_refusals(result, job, period, "kueue" in kind)
        for remedy in answer.confirmed_edits:
            minimum = (
                1
                if any("min_replicas" in edit for edit in remedy.set)
                else trace.jobs.filter(job=job)["min_replicas"][0]
            )
            minimum = 1 if "edl" in kind or "kueue" in kind else minimum
            assert runs_or_has_run(lab.run(path, policy, set=remedy.set), job, answer.at, minimum), remedy
    queue = lab.explain(path, result.jobs["queue"][0], rng.choice([0, 20, 45]), policy, queue=True)
    assert queue.job is None and all(cause.message for cause in queue.causes)
