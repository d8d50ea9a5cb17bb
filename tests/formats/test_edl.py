"""EDL's input: TrainingJobs, the keys of its policies, speed-up curves, and the expectation `planned`."""

import json
import re

import pytest
import yaml

import lab
from lab.cli import dispatch
from lab.commands.inputs import Inputs
from lab.formats.flags import parse_settings
from lab.formats.scenarios import read_scenarios
from lab.model.policy import Speedup
from lab.schedulers.edl.settings import Edl
from lab.schedulers.policies import named_choice, read_policy

GPU = "nvidia.com/gpu"
COUNTS = ("task", "task_min_replicas", "replicas")


def role(least=None, most=None, **more):
    return {"min-instance": least, "max-instance": most, **more}


def training_job(name="t", version="v1", status=None, **spec):
    head = {"apiVersion": f"paddlepaddle.org/{version}", "kind": "TrainingJob", "metadata": {"name": name}}
    return head | {"spec": {"trainer": role(2, 6), **spec}, "status": status}


@pytest.fixture
def file(write):
    return lambda *documents: write("m.yaml", yaml.safe_dump_all(documents))


def load(path):
    inputs = Inputs(path, (), (), "UTC")
    return inputs.load(inputs.source.parts[0])


def policy(written, *settings):
    return read_policy(named_choice(written), parse_settings(settings))


@pytest.mark.parametrize(
    ("name", "tasks"),
    [
        ("autoscale", [("pserver", 2, 2, 500, 0), ("trainer", 2, 6, 200, 0)]),
        ("2017-10-gpu", [("pserver", 3, 3, 500, 0), ("trainer", 3, 6, 500, 1000)]),
    ],
)
def test_real_training_jobs(shared, name, tasks):
    trace = load(shared / f"traces/paddle/trainingjob-{name}.yaml")
    assert trace.jobs.select(*COUNTS, "resource:cpu", f"resource:{GPU}").rows() == tasks
    assert trace.notes.unmodelled == []


@pytest.mark.parametrize("version", ["v1", "v1alpha1"])
def test_the_trainer_comes_last_and_the_others_are_fixed(file, version):
    master = {"resources": {"limits": {"cpu": 2, "memory": "1Ki"}, "requests": {"cpu": 1}}}
    jobs = load(file(training_job(version=version, master=master, pserver=role(3, 3)))).jobs
    assert jobs.select(COUNTS).rows() == [("master", 1, 1), ("pserver", 3, 3), ("trainer", 2, 6)]
    assert jobs.select("min_replicas", "resource:cpu", "resource:memory").row(0) == (6, 1000, 1024)


@pytest.mark.parametrize(("trainer", "counts"), [(role(3), (3, 3)), (role(3, 0), (3, 3)), (role(None, 4), (0, 4))])
def test_counts_that_are_left_out(file, trainer, counts):
    assert load(file(training_job(trainer=trainer))).jobs.select(COUNTS).rows() == [("trainer", *counts)]


def test_a_role_adds_to_the_selector_of_its_job(file):
    manifest = training_job(NodeSelector={"zone": "a"}, pserver=role(1, node_selector={"disk": "ssd"}))
    selectors = load(file(manifest)).jobs["node_selector"]
    assert list(map(json.loads, selectors)) == [{"zone": "a", "disk": "ssd"}, {"zone": "a"}]


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"hostNetwork": True}, "TrainingJobs on the host's network"),
        ({"host_network": True}, "TrainingJobs on the host's network"),
        ({"volumes": [{"name": "data"}]}, "TrainingJob field 'volumes'"),
        ({"schedulerName": "kube-batch"}, "TrainingJob field 'schedulerName'"),
        ({"pserver": role(1, 2)}, "pserver field 'max-instance'"),
        ({"trainer": role(1, max_instance=4)}, "trainer field 'max_instance'"),
        ({"status": {"state": "Succeed"}}, "the end of TrainingJobs"),
        ({"status": {"phase": "failed"}}, "the end of TrainingJobs"),
    ],
)
def test_what_is_not_modelled_is_named(file, fields, name):
    trace = load(file(training_job(**fields), training_job("plain", status={"phase": "running"})))
    assert [(each.name, each.jobs) for each in trace.notes.unmodelled] == [(name, 1)]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"trainer": None}, "spec.trainer: this is required"),
        ({"trainer": role(4, 2)}, "spec.trainer.max-instance: 2 is below the min-instance of 4"),
        ({"trainer": role(0, 0)}, "spec.trainer.min-instance: the job has no trainers"),
        ({"pserver": role(-1)}, "spec.pserver.min-instance: '-1' is out of range"),
        ({"trainer": role(1, resources={"limits": {GPU: 1.5}})}, "spec.trainer.resources: '1.5' is neither"),
        ({"fault_tolerant": "maybe"}, "spec.fault_tolerant: 'maybe' is neither true nor false"),
    ],
)
def test_bad_training_jobs(file, fields, words):
    with pytest.raises(lab.InputError, match=r"m\.yaml:\d+: " + re.escape(words)):
        load(file(training_job(**fields)))


def test_training_jobs_imply_edl(file):
    assert Inputs(file(training_job()), (), (), "UTC").own_policy(0).name == "edl"


def test_switches_add_to_those_of_the_base():
    old = Edl(floor=False, one_way_sweeps=False, max_load=1.0, node_check=False, pending_unlocks=False)
    assert (policy("edl").config, policy("edl-2017-10").config) == (Edl(), old)
    mended = policy("edl-2017-10", "policy.switches.floor=on", "policy.max_load=0.9").config
    assert mended == Edl(one_way_sweeps=False, max_load=0.9, node_check=False, pending_unlocks=False)
    assert policy("edl-2017-10", "policy.switches.max_load=0.5").config.max_load == 0.5
    assert policy("edl-2017-10", "policy.max_load=null").config.max_load == Edl.max_load


@pytest.mark.parametrize("name", ["edl-fixed", "fifo", "volcano", "kueue"])
def test_any_policy_takes_a_speedup_and_can_be_written_again(name):
    amdahl, table = (policy(name, f"policy.speedup.{each}") for each in ("serial=0.1", "table={8: 5, 2: 1.5}"))
    assert (amdahl.speedup, table.speedup) == (Speedup(serial=0.1), Speedup(table=((2, 1.5), (8, 5.0))))
    assert policy(amdahl.as_written(), "policy.speedup=linear").speedup.is_linear
    assert [policy(each.as_written()).decides_as(each) for each in (amdahl, table)] == [True, True]


def test_the_curves():
    assert Speedup().speeds(3).tolist() == [0, 1, 2, 3]
    assert Speedup(serial=0.5).speeds(3).tolist() == pytest.approx([0, 1, 4 / 3, 1.5])
    assert Speedup(table=((2, 1.0), (4, 3.0))).speeds(5).tolist() == [0, 0.5, 1, 2, 3, 3]


@pytest.mark.parametrize(
    ("name", "setting", "words"),
    [
        ("edl", "max_load=1.5", "'1.5' is out of range"),
        ("edl", "max_load=0", "'0' is out of range"),
        ("edl", "switches.flor=on", "did you mean 'floor'?"),
        ("edl", "switches.floor=2", "neither true nor false"),
        ("fifo", "max_load=1", "only EDL takes this"),
        ("fifo", "switches.floor=on", "only Volcano, Kueue and EDL take this"),
        ("kueue", "switches.floor=on", "unknown key 'floor'"),
        ("fifo", "speedup=amdahl", "'amdahl' is not a speed-up"),
        ("fifo", "speedup.serial=2", "write a number from 0 to 1"),
        ("fifo", "speedup={serial: 0.1, table: {1: 1}}", "keep one"),
        ("fifo", "speedup.table={1: 2, 2: 1}", "the speed 1 is below that of fewer pods"),
        ("fifo", "speedup.table={}", "this has 0 points"),
    ],
)
def test_bad_keys(name, setting, words):
    with pytest.raises(lab.InputError, match=f"^--set .*{re.escape(words)}"):
        policy(name, f"policy.{setting}")


def test_show_says_what_differs_and_draws_the_curve(capsys):
    assert dispatch(["show", "edl", "--set", "policy.switches.floor=off", "--set", "policy.speedup.serial=0.2"]) == 0
    out, err = capsys.readouterr()
    assert re.search(r"^floor +off +on", out, re.MULTILINE)
    assert re.search(r"^speed +1 +1.67 +2.5 ", out, re.MULTILINE)
    assert "`floor: off` has no effect while `one_way_sweeps` is on" in err


def test_the_listed_speedups_can_be_set():
    curves = [policy("fifo", f"policy.speedup={curve}").speedup for curve in lab.list()["speedups"]]
    assert len(set(curves)) == 3


def test_a_plan_may_be_expected_to_be_negative(write):
    text = "jobs: [{name: a}, {name: b}]\nexpect: [{at: 0, planned: {a: -38, b: %s}}]"
    (scenario,), _ = read_scenarios(write("s.yaml", text % 2))
    assert scenario.expectations[0].state == {"planned": {"a": -38, "b": 2}}
    with pytest.raises(lab.InputError, match=r"expect\[0\].planned.b: '1.5'"):
        read_scenarios(write("s.yaml", text % 1.5))
