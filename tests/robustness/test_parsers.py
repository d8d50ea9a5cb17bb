"""Spoilt input gets a result or one message, and never a traceback. `LAB_TEST_MUTATIONS=2000` tries more of it."""

import json
import os
import random

import pytest
import yaml

from lab.formats.flags import parse_axes, parse_slos
from lab.model import limits
from lab.model.errors import InputError
from lab.model.units import parse_quantity, parse_time
from tests.imports.samples import SAMPLES, SWF
from tests.robustness.conftest import SMALL
from tests.robustness.mutations import ODD_TEXTS, odd_text, spoilt_cell, spoilt_document, spoilt_text
from tests.support.manual import blocks

COUNT = int(os.environ.get("LAB_TEST_MUTATIONS", 6))
POLICIES = ["strict", "easy", "srtf", "volcano", "kueue", "edl-fixed"]
SLOS = ["wait_p95 < 1h30m", "a.jct_mean <= base*1.1+5m", "*.rejected == 0", "gpu_utilization >= 70%"]
SETTINGS = [
    "nodes.n.count=3",
    "nodes.n-1.resources.gpu=4",
    "nodes.*.labels={zone: a}",
    "queues.a.capability={gpu: 2, memory: 1Gi}",
    "queues.a.guarantee.gpu=1",
    "queues.*.weight=2",
    "jobs.j.duration=1m",
    "jobs.j-0.gpu_models=[A100]",
    "jobs.j.placed.n-0=1",
    "jobs.j.requests.gpu=0.5",
    "jobs.j.submit=5",
    "jobs.*.min_replicas=1",
    "jobs.*.replicas=4",
    "jobs.*.priority=1",
    "changes.0.at=2h",
    "policy.placement=best-fit",
    "policy.restart_cost=30s",
    "load=1.5",
]
(SCENARIO,) = (block for block in blocks("docs/formats.md", "yaml") if "\nexpect:" in block)  # it has every key


def seeded(count=COUNT):
    return (random.Random(seed) for seed in range(count))


def spoilt_values(*sound):
    """These are parsed alone, which costs next to nothing."""
    return [*ODD_TEXTS, *(spoilt_text(dice.choice(sound), dice) for dice in seeded(COUNT * 50))]


def accepted(parse, texts, refusal):
    values = []
    for text in texts:
        try:
            values.append(parse(text))
        except refusal as error:
            # Python's own complaints are ValueErrors too, and would mean nothing to a user.
            assert str(error).startswith(("'", '"', "--")), text
            assert len(str(error)) < 1000, text
    assert 0 < len(values) < len(texts)
    return values


@pytest.fixture
def attempt(call, write, tmp_path, monkeypatch):
    write("small.yaml", SMALL)
    monkeypatch.chdir(tmp_path)

    def attempt(*arguments):
        """Of a failure, the spoilt file is left in `tmp_path`."""
        status, out, errors = call(*arguments, "--format", "json")
        if status == 2:
            assert (out, errors.count("\n"), errors[:7]) == ("", 1, "error: "), arguments
            assert len(errors) < 1000, arguments
        else:
            assert status in (0, 1) and json.loads(out, parse_constant=pytest.fail), arguments

    return attempt


@pytest.mark.parametrize("resource", ["cpu", "memory"])
def test_quantities(resource):
    texts = spoilt_values("500m", "1.5", "64Gi", "1e3", "2.5E-3")
    amounts = accepted(lambda text: parse_quantity(text, resource), texts, ValueError)
    assert all(0 <= each <= limits.AMOUNT for each in amounts)


def test_durations():
    times = accepted(parse_time, spoilt_values("90", "0.25", "1h30m", "1.5d", "2e3ms"), ValueError)
    assert all(0 <= each <= limits.TIME_MS for each in times)


def test_slos():
    slos = accepted(lambda text: parse_slos([text], has_base=True)[0], spoilt_values(*SLOS), InputError)
    assert all(abs(each.offset) <= 10**15 and 0 <= (each.factor or 0) <= 10**15 for each in slos)


def test_values_to_vary():
    texts = spoilt_values("load=0.8..1.1:0.1", "nodes.n.count=1..3,10", "policy.restart_cost=0..2m:1m,[1,2],'a,b'")
    assert all(axis.values for axis in accepted(lambda text: parse_axes([text])[0], texts, InputError))


def test_slos_at_the_gate(attempt):
    for dice in seeded():
        attempt("check", "small.yaml", "--against", "small.yaml", f"--slo={spoilt_text(dice.choice(SLOS), dice)}")


def test_settings(attempt):
    for dice in seeded(COUNT * 2):
        setting = dice.choice(SETTINGS)
        for spoilt in (spoilt_text(setting, dice), f"{setting.partition('=')[0]}={odd_text(dice)}"):
            attempt("run", "small.yaml", "-p", dice.choice(POLICIES), f"--set={spoilt}")


@pytest.mark.parametrize(("log", "marks"), [(SAMPLES["sacct"], ",|=\n"), (SWF, " \n")], ids=["sacct", "swf"])
def test_logs(attempt, write, log, marks):
    for dice in seeded():
        for spoilt in (spoilt_text(log, dice), spoilt_cell(log, dice, marks)):
            attempt("run", write("log", spoilt), "-p", "easy", *dice.choice([[], ["--skip-bad-rows"]]))


@pytest.mark.thorough
@pytest.mark.parametrize("name", SAMPLES.keys())
def test_the_other_logs(attempt, write, name):
    log = SAMPLES[name]
    for dice in seeded():
        spoilt = spoilt_document(json.loads(log), dice) if log[0] in "[{" else spoilt_cell(log, dice)
        attempt("import", write("log", spoilt), *dice.choice([[], ["--skip-bad-rows"]]))


def test_scenarios(attempt, write):
    document = yaml.safe_load(SCENARIO)
    for dice in seeded(COUNT * 2):
        for name, spoilt in (("a.yaml", spoilt_text(SCENARIO, dice)), ("a.json", spoilt_document(document, dice))):
            attempt("check", write(name, spoilt), *dice.choice([[], ["-p", dice.choice(POLICIES)]]))
