"""A replay that resumes from a saved state goes on as one from the start does."""

import json

import numpy as np
import pytest

import lab
from lab.commands.explain.search import Case
from lab.commands.inputs import Inputs
from lab.diagnosis import saved_state
from lab.diagnosis.saved_state import SavedState
from lab.diagnosis.watching import WatchedRun
from lab.kernel.events import Event
from lab.kernel.jit import NEVER
from lab.replay.progress import ProgressListener
from tests.support.production import scenario

EVICTING = {"extends": "volcano", "actions": "enqueue, allocate, preempt, reclaim, backfill"}
POLICIES = {name: name for name in ("strict", "easy", "srtf", "volcano", "kueue", "kueue-fair", "edl-fixed")}
POLICIES["evicting"] = EVICTING
TIME = Event.dtype.names.index("time")


@pytest.fixture(autouse=True)
def on_short_traces(monkeypatch):
    monkeypatch.setenv("LAB_JIT", "always")
    monkeypatch.setattr(saved_state, "LEAST_JOBS", 20)


def case_of(write, policy, seed):
    path = write("busy.json", json.dumps(scenario(seed, jobs=150)))
    return path, Case(inputs=Inputs(path, (), (), "UTC"), number=0, policy=policy, seed=0, listener=ProgressListener())


def rest_of(run):
    events = []
    run.note_events = lambda new: events.extend(new.tolist())
    list(run.pauses())
    return events


@pytest.mark.parametrize("seed", [0, *(pytest.param(each, marks=pytest.mark.thorough) for each in (1, 2, 3))])
@pytest.mark.parametrize("policy", POLICIES)
def test_the_events_are_the_same_after_an_edit_to_the_job(write, policy, seed):
    case, resumed = case_of(write, POLICIES[policy], seed)[1], 0
    loaded = case.load()[1]
    for name in loaded.batch.trace.jobs["job"][np.linspace(60, 140, 3, dtype=int)]:
        job = loaded.job_called(name)
        saved = SavedState(loaded, job, NEVER)
        for edit in "", "priority=0", "priority=1000", "priority=1001", "gpu_models=null", "min_replicas=1":
            edited = case.load([f"jobs.{name}.{edit}"])[1] if edit else loaded
            if run := saved.resume(edited, job, NEVER, is_diagnosing=False):
                since, whole = run.now, rest_of(WatchedRun(edited, job, is_diagnosing=False))
                rest = rest_of(run)
                assert (whole[-len(rest) :], whole[-len(rest) - 1][TIME] <= since) == (rest, True)
                resumed += 1
    assert resumed > 3


@pytest.mark.sampled(2)
@pytest.mark.parametrize("policy", POLICIES)
def test_the_answer_is_the_same(write, monkeypatch, policy):
    path, policy = case_of(write, POLICIES[policy], 0)[0], POLICIES[policy]
    job = lab.run(path, policy).jobs.tail(80).sort("wait", nulls_last=False)["job"][-1]
    monkeypatch.setattr("lab.commands.explain.search.MOST_REPLAYS", 25)
    quick = lab.explain(path, job, policy=policy).summary
    monkeypatch.setattr(saved_state, "LEAST_JOBS", NEVER)
    assert quick["state"] == "waiting"
    assert quick == lab.explain(path, job, policy=policy).summary


def test_a_search_ends_when_its_work_is_spent(write, monkeypatch):
    path = case_of(write, "fifo", 0)[0]
    job = lab.run(path, "fifo").jobs.tail(80).sort("wait", nulls_last=False)["job"][-1]
    monkeypatch.setattr("lab.commands.explain.search.MOST_WORK", 1)
    answer = lab.explain(path, job, policy="fifo").summary
    assert (answer["replays"], "stopped at 3 replays" in answer["warnings"][-1]) == (3, True)


def test_a_replay_that_costs_too_much_gives_no_remedy(write, monkeypatch):
    jobs = [{"name": name, "requests": {"gpu": 1}, "duration": 60} for name in "ab"]
    path = write("two.json", json.dumps({"nodes": [{"name": "n", "resources": {"gpu": 1}}], "jobs": jobs}))
    monkeypatch.setattr("lab.commands.explain.search.MOST_WORK", 1)
    assert len(lab.explain(path, "b", policy="fifo").remedies) > 0
    monkeypatch.setattr("lab.commands.explain.search.MOST_SLOWDOWN", 0)
    assert len(lab.explain(path, "b", policy="fifo").remedies) == 0
