"""Each known cause has one file in `traces/findings`, and the fuzzer tells the causes apart."""

from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import lab
from lab.commands.fuzz import known
from lab.commands.fuzz.robustness import Robustness
from lab.commands.fuzz.space import fuzzing_of
from lab.commands.fuzz.written_causes import causes_of
from lab.kernel.audit.state import ViolationKind
from lab.replay.cases import invariant_of
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.registry import NAMES, scheduler_named

FINDINGS = Path(__file__).parents[2] / "traces" / "findings"
VARIANTS = Path(__file__).with_name("variants.yaml")
CAUSES = {cause.name: cause for name in NAMES for cause in scheduler_named(name).causes}


def policy_of(written):
    return read_policy(named_choice(written))


def finding(name):
    return yaml.safe_load((FINDINGS / f"{name}.yaml").read_text())


def test_there_is_one_file_for_each_cause():
    assert sorted(path.name for path in FINDINGS.iterdir()) == sorted(f"{name}.yaml" for name in CAUSES)


@pytest.mark.parametrize("name", CAUSES)
def test_a_file_has_its_cause(name):
    scenario = finding(name)
    invariant = next(each["violates"][0] for each in scenario["expect"] if "violates" in each)
    assert invariant in map(invariant_of, CAUSES[name].kinds)
    assert name in causes_of(scenario, [invariant]).values()
    assert (scenario["name"], scenario.get("source")) == (name, CAUSES[name].thread)
    assert lab.check(FINDINGS / f"{name}.yaml").ok


def test_a_cause_without_its_sign_is_not_known(monkeypatch):
    scenario = finding("volcano-best-effort-gang")
    signs = {"volcano-best-effort-gang": lambda *_: False}
    monkeypatch.setattr(known, "fuzzing_of", lambda policy: replace(fuzzing_of(policy), signs=signs))
    assert causes_of(scenario, ["gang-atomic"]) == {ViolationKind.STARTED_SHORT: None}


@pytest.mark.parametrize("scenario", [*yaml.safe_load_all(VARIANTS.read_text())], ids=lambda each: each["name"])
def test_a_cause_is_known_in_a_rarer_form(scenario):
    assert set(causes_of(scenario, scenario["expect"][0]["violates"]).values()) == {scenario["about"]}


@pytest.mark.sampled(1)
def test_a_search_names_each_cause_once_and_marks_one_that_is_not_listed_as_new(monkeypatch, tmp_path):
    def search(out):
        result = lab.fuzz("volcano", invariant="gang-atomic", traces=2000, out=tmp_path / out)
        return result.broken["gang-atomic"], {Path(each.scenario).stem: each for each in result.found}

    broken, found = search("known")
    stranded = found["volcano-stranded-gang"]
    assert (stranded.cause, stranded.verdict, stranded.thread) == (
        "volcano-stranded-gang",
        "design",
        CAUSES["volcano-stranded-gang"].thread,
    )
    assert max(each.count for each in found.values()) <= broken <= sum(each.count for each in found.values())
    assert found.keys() <= CAUSES.keys()

    volcano = scheduler_named("volcano")
    fewer = tuple(each for each in volcano.causes if each.name != "volcano-stranded-gang")
    monkeypatch.setattr(known, "scheduler_named", lambda _: replace(volcano, causes=fewer))
    new = [each for name, each in search("new")[1].items() if name not in CAUSES]
    assert {(each.verdict, each.cause, "stranded" in each.message) for each in new} == {("new", None, True)}
    assert "NEW" in new[0].scenario_text


def test_a_finding_that_rests_on_a_tie_says_so():
    nodes = [{"name": "stays", "resources": {"gpu": 1}}, {"name": "goes", "resources": {"gpu": 1}}]
    scenario = {
        "nodes": [*nodes, {"name": "spare", "resources": {"gpu": 1}}],
        "jobs": [{"name": "gang", "replicas": 2, "requests": {"gpu": 1}}, {"name": "one", "requests": {"gpu": 1}}],
        "changes": [{"at": 10, "remove_node": "goes"}],
    }
    by_chance = Robustness.of(scenario, policy_of("volcano"), "gang-atomic")
    assert 0 < by_chance.orders_broken < by_chance.orders
    assert (by_chance.survives_ties, by_chance.survives_delay) == (False, True)
    assert Robustness.of(
        scenario | {"nodes": nodes, "jobs": scenario["jobs"][:1]}, policy_of("volcano"), "gang-atomic"
    ) == (Robustness(2, 2, True))


def test_a_finding_that_a_delay_ends_says_so():
    scenario = {
        "nodes": [{"name": "goes", "resources": {"gpu": 1}}, {"name": "stays", "resources": {"gpu": 1}}],
        "jobs": [
            {"name": "first", "requests": {"gpu": 1}},
            {"name": "gang", "submit": 5, "replicas": 2, "requests": {"gpu": 1}},
        ],
        "changes": [{"at": 10, "cancel": "first"}, {"at": 20, "remove_node": "goes"}],
    }
    robustness = Robustness.of(scenario, policy_of("volcano"), "gang-atomic")
    assert (robustness.survives_ties, robustness.survives_delay) == (True, False)
    assert "not when pods take 30 s" in str(robustness)
