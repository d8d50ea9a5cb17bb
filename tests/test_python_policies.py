"""Policies in Python."""

import pickle
import random
import textwrap

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import lab
from lab.cli import dispatch
from lab.kernel.engine import hooks
from lab.model.policy import ARGUMENTS, FIELDS
from lab.schedulers.policies import named_choice, read_policy
from tests.support.replays import (
    INTERPRETED,
    SCENARIOS,
    assert_same,
    load,
    outcome,
    violations_with_and_without_fast_paths,
)

CROWD = """
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: first, duration: 10, user: ann, requests: {gpu: 1}}
  - {name: long, submit: 1, duration: 30, user: ann, requests: {gpu: 1}}
  - {name: short, submit: 2, duration: 20, user: bob, requests: {gpu: 1}}
"""
EVERY_HOOK = """
extends = "greedy"
remember = ("usage",)
reorder_every = 7

def order(job, user, queue):
    return user.usage / (1 + queue.weight) - job.waited

def admit(job, queue, cluster):
    return queue.held_gpus <= cluster.gpus / 2

def score(pod, node, job):
    return node.free_cpus * (1 if job.number % 2 else -1) - pod.gpus

def victim(job, other, other_queue):
    if other.priority <= job.priority and other.evictions < 3:
        return other.ran - other_queue.held_gpus

def account(job, user):
    user.usage += job.held_gpus * job.held_for
"""
both_ways = pytest.mark.parametrize("jit", ["never", "always"])


@pytest.fixture
def python(write):
    return lambda source: write("mine.py", textwrap.dedent(source).lstrip())


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return load(tmp_path_factory.mktemp("many"), SCENARIOS)


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return load(tmp_path_factory.mktemp("few"), INTERPRETED)


def chosen(written):
    return read_policy(named_choice(written))


def starts(result):
    return result.events.filter(kind="start")["job"].to_list()


@pytest.mark.sampled(1)
@pytest.mark.parametrize(
    ("source", "twin"),
    [
        ("def order(job): return job.estimate", "sjf"),
        ("def admit(job): return True", "fifo"),
        ("extends = 'greedy'\ndef order(job): return job.submit", "greedy"),
        ("extends = 'greedy'\ndef victim(other): return None", "greedy"),
        ("extends = 'strict'\ndef score(node): return -node.number", "strict"),
    ],
)
def test_a_built_in_policy_can_be_written_in_python(many, python, source, twin):
    assert_same(outcome(many, chosen(python(source)))[0], outcome(many, chosen(twin))[0])


@pytest.mark.sampled(1)
@pytest.mark.parametrize("name", ["qssf", "fair-share", "priority-packing", "every hook"])
def test_however_it_is_run_the_events_are_the_same(many, few, python, name):
    policy = chosen(python(EVERY_HOOK) if name == "every hook" else name)
    broken = set(violations_with_and_without_fast_paths(many, policy)["invariant"])
    assert broken.isdisjoint(("no-queue-overuse", "no-node-overcommit", "gang-atomic", "no-livelock", "jobs-conserved"))
    events, replayed = outcome(few, pickle.loads(pickle.dumps(policy)))
    assert_same(events, outcome(few, policy, compiled=False)[0])
    assert not [each for each in replayed.trace.notes.warnings if "Numba" in each]
    assert ("preempted" in events["reason"]) == ("victim" in policy.code.hooks)


@both_ways
def test_parameters_are_set_without_a_compile(write, python, monkeypatch, jit):
    monkeypatch.setenv("LAB_JIT", jit)
    trace, policy = write("s.yaml", CROWD), python("def order(job, sign=1): return sign * job.estimate")
    assert starts(lab.run(trace, policy)) == ["first", "short", "long"]
    for path in ("policy.sign=-1", "policy.parameters.sign=-1"):
        result = lab.run(trace, policy, set=path)
        assert (starts(result), result.summary["resolved_policy"]["parameters"]) == (
            ["first", "long", "short"],
            {"sign": -1},
        )
    with pytest.raises(lab.InputError, match="has no parameter 'sing'; did you mean 'sign'"):
        lab.run(trace, policy, set="policy.sing=1")


@pytest.mark.thorough
def test_the_examples_do_what_they_say(write):
    trace = write("s.yaml", CROWD)
    assert starts(lab.run(trace, "fair-share", set="policy.reorder_every=0")) == ["first", "short", "long"]
    learnt = write(
        "t.yaml",
        CROWD
        + "  - {name: a, submit: 65, duration: 9, user: cy, requests: {gpu: 1}}\n"
        + "".join(
            f"  - {{name: {user}2, submit: 66, user: {user}, duration: 1, requests: {{gpu: 1}}}}\n"
            for user in ("bob", "ann")
        ),
    )
    assert starts(lab.run(learnt, "qssf", set="jobs.long.duration=20"))[-2:] == ["ann2", "bob2"]
    urgent = lab.run(trace, "priority-packing", set="jobs.short.priority=1").events.filter(reason="preempted")
    assert urgent.select("time", "job", "for_job").rows() == [(2, "first", "short")]


def test_what_numba_cannot_compile_is_interpreted_with_a_notice(write, python, monkeypatch):
    monkeypatch.setenv("LAB_JIT", "always")
    trace = write("s.yaml", CROWD)
    result = lab.run(
        trace, python("from fractions import Fraction\ndef order(job):\n    return float(Fraction(job.estimate))")
    )
    assert_frame_equal(result.events, lab.run(trace, "sjf").events)
    assert [each.partition("mine.py")[2][:33] for each in result.summary["warnings"]] == [
        ":3: Numba cannot compile `order`,"
    ]


@pytest.mark.sampled(6)
@both_ways
@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("def order(job):\n    return (", r"mine.py:2: this is not valid Python"),
        ("import no_such_thing", r"mine.py:1: ModuleNotFoundError"),
        ("raise SystemExit(0)", r"mine.py:1: SystemExit"),
        ("def ordr(job): return 1", r"mine.py:1: there is no hook 'ordr'; did you mean 'order'"),
        ("placment = 'spread'\ndef order(job): return 1", r"mine.py:1: nothing reads 'placment'; did you mean"),
        ("\nplacement = 'sprad'\n\ndef order(job): return 1", r"mine.py:1: placement: 'sprad'"),
        ("", r"this has no hook"),
        ("def order(jobs): return 1", r"mine.py:1: order: it takes no 'jobs'"),
        (
            "def order(job):\n    if False:\n        return job.gpu",
            r"mine.py:3: job has no field 'gpu'; did you mean 'gpus'",
        ),
        ("def order(job):\n    job.gpus = 1", r"mine.py:2: job.gpus cannot be set"),
        (
            "def order(job):\n    x = 1\n    return x / (job.gpus - 1)",
            r"mine.py:3: ZeroDivisionError.*submitted at 0 s",
        ),
        (
            "def f(x):\n    return x.gpu\ndef order(job):\n    return f(job)",
            r"mine.py:2: AttributeError: job has no field",
        ),
        ("def order(job):\n    return [1, 2][int(job.estimate)]", r"mine.py:2: IndexError"),
        ("def order(job):\n    return cost", r"mine.py:2: NameError"),
        (
            "def order(job):\n    return 1, 2",
            r"mine.py:1: ValueError: `order` must return one number, and gave \(1, 2\)",
        ),
        ("def order(job):\n    job.gpus", r"mine.py:1: ValueError: `order` must return one number, and gave None"),
        ("extends = 'las'\ndef order(job): return 1", r"las takes only the hook `score`"),
    ],
)
def test_a_mistake_is_reported_at_its_line(write, python, monkeypatch, jit, source, problem):
    monkeypatch.setenv("LAB_JIT", jit)
    with pytest.raises(lab.InputError, match=problem):
        lab.run(write("s.yaml", CROWD), python(source))


def test_code_that_a_file_names_runs_only_if_allowed(write, python, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LAB_ALLOW_CODE", "")
    python(f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef order(job): return 1")
    scenario, derived = write("s.yaml", CROWD + "policy: mine.py"), write("p.yaml", "extends: mine.py")
    for words in (["run", scenario], ["check", tmp_path], ["run", "demo", "-p", derived]):
        assert dispatch(list(map(str, words))) == 2
        assert "--allow-code" in capsys.readouterr().err
    dispatch(["show", str(scenario)])
    assert not (tmp_path / "ran").exists()
    assert dispatch(["run", str(scenario), "--allow-code"]) == 0
    assert (tmp_path / "ran").exists()


def test_the_fuzzer_finds_its_bug(python, tmp_path):
    policy = python("def victim(job, other): return other.ran if other.submit < job.submit else None")
    (finding,) = lab.fuzz(policy, invariant="no-priority-inversion", traces=3000, out=tmp_path / "o").found[:1]
    assert finding.jobs == 2
    assert lab.check(finding.scenario, policy).ok


def test_a_wait_is_explained_by_the_hook(write, python):
    def reasons(source):
        answer = lab.explain(write("s.yaml", CROWD), "long", at=5, policy=python(source))
        return answer.summary["reasons"][0]["message"]

    assert "the hook `admit` of mine says no" in reasons("def admit(job): return job.estimate < 30")
    assert "short comes first by the hook `order`" in reasons("def order(job): return job.estimate")


def test_the_fields_are_the_kernels():
    columns = {"job": hooks.JobField, "queue": hooks.QueueField, "user": hooks.UserField}
    columns |= {"cluster": hooks.ClusterField, "pod": hooks.PodField, "node": hooks.NodeField}
    assert {view: FIELDS[view] for view in columns} == {
        view: tuple(each.name.lower() for each in own) for view, own in columns.items()
    }
    assert {each.name.lower() for each in hooks.Hook} == ARGUMENTS.keys()


def test_keys_keep_the_order_of_numbers():
    numbers = np.unique([0, 5e-324, 1e-9, 0.001, 1, 1.5, 4e9, 4e9 + 0.001, 1.7e308, np.inf] * np.array([[1], [-1]]))
    keys = [hooks.as_key(each) for each in numbers.tolist()]
    assert keys == sorted(set(keys))
    assert max(map(abs, keys)) < hooks.NEVER


DRAWING = [
    "import random\ndef order(job): return random.random()",
    "from random import gauss\ndef order(job): return gauss(0, 1)",
    "import numpy as np\ndef order(job): return np.random.rand()",
    "from numpy.random import randint\ndef order(job): return randint(1000)",
    "import numpy.random\nrng = numpy.random.default_rng()\ndef order(job): return rng.random()",
    "import random\nrng = random.Random()\ndef order(job): return rng.random()",
    "import random\nSALT = random.random()\ndef order(job): return job.number * SALT * 1000 % 1",
    "def order(job):\n    import random\n    return random.random()",
    "import random\nextends = 'strict'\ndef score(node): return random.random()",
]
LOTTERY = (
    "nodes: [{name: n, count: 3, resources: {gpu: 1}}]\njobs: [{name: j, count: 20, duration: 5, requests: {gpu: 1}}]\n"
)


@pytest.mark.parametrize("source", DRAWING)
def test_the_seed_fixes_what_a_hook_draws(python, write, monkeypatch, source):
    def events(jit, seed, threads):
        monkeypatch.setenv("LAB_JIT", jit)
        return lab.run(trace, policy, seed=seed, threads=threads).events

    trace, policy = write("lottery.yaml", LOTTERY), python(source)
    callers = pickle.dumps((random.getstate(), np.random.get_state()))
    first = events("never", 1, 1)
    assert_frame_equal(events("always", 1, 2), first)
    assert not events("never", 2, 1).equals(first)
    assert pickle.dumps((random.getstate(), np.random.get_state())) == callers


@both_ways
def test_a_trace_draws_the_same_among_others(python, write, monkeypatch, jit):
    monkeypatch.setenv("LAB_JIT", jit)
    alone, twice = (lab.run(write("s.yaml", "---\n".join([LOTTERY] * count)), python(DRAWING[0])) for count in (1, 2))
    assert twice.jobs["start"].to_list() == alone.jobs["start"].to_list() * 2
