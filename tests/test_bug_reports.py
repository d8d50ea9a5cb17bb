"""What each bug's page in reports/ claims is true of the model."""

import re
import shlex

import polars as pl
import pytest

import lab
from lab.cli import dispatch
from lab.model.invariants import SAFETY
from lab.schedulers.registry import NAMES, scheduler_named
from lab.schedulers.volcano.versions import SWITCHES, VERSIONS, WITHOUT_EVICTION
from tests.support.manual import ROOT, blocks

CAUSES = {cause.name: cause for name in NAMES for cause in scheduler_named(name).causes}
BUGS = [name for name, cause in CAUSES.items() if cause.verdict == "bug"]
OF_VOLCANO = [name for name in BUGS if name.startswith("volcano")]


def scenario(name):
    return ROOT / f"reports/reproductions/{name}.yaml"


def page(name):
    return (ROOT / f"reports/{name}.md").read_text()


def runs(name):
    """By its label, a row's edits, pods and broken invariants."""
    rows = re.findall(r"(?m)^\| (.*?) \|(.*?)\| ((?:[\w-]+ \d+(?:, )?)+) \| (.*?) \|$", page(name))
    return {
        label: (re.findall("`(.*?)`", edits), pods, set(re.findall("`(.*?)`", broken)))
        for label, edits, pods, broken in rows
    }


def broken(result):
    return {name for name in SAFETY if result.summary["violations"].get(name)}


def most_pods(result):
    change = pl.col("pods") * pl.col("kind").replace_strict({"start": 1, "stop": -1}, default=0)
    most = dict(result.events.group_by("job").agg(change.cum_sum().max()).rows())
    return ", ".join(f"{job} {most.get(job) or 0}" for job in result.jobs["job"])


@pytest.mark.parametrize("name", BUGS)
def test_each_run_of_a_page(name):
    table = runs(name)
    assert table["the bug"][2] and not table["control"][2] and not table["proposed fix"][2]
    for label, (edits, pods, invariants) in table.items():
        result = lab.run(scenario(name), set=edits)
        assert (label, most_pods(result), broken(result)) == (label, pods, invariants)


@pytest.mark.parametrize("name", BUGS)
def test_the_fix_leaves_the_control_alone(name):
    control, fix = (runs(name)[label][0] for label in ("control", "proposed fix"))
    assert lab.run(scenario(name), set=control + fix).events.equals(lab.run(scenario(name), set=control).events)


@pytest.mark.parametrize("name", OF_VOLCANO)
def test_no_version_has_the_fix(name):
    switch = re.fullmatch(r"policy\.switches\.(\w+)=yes", *runs(name)["proposed fix"][0])[1]
    assert {SWITCHES[switch].value_in(version) for version in VERSIONS} == {"no"}


@pytest.mark.thorough
@pytest.mark.parametrize("name", OF_VOLCANO)
def test_the_versions_are_those_in_which_the_fix_ends_the_bug(name):
    policy, invariants = lab.run(scenario(name)).summary["resolved_policy"], runs(name)["the bug"][2]
    fix = runs(name)["proposed fix"][0]

    def shows(version, edits=()):
        return invariants <= broken(lab.run(scenario(name), policy | {"version": version}, set=edits))

    versions = [each for each in VERSIONS if each not in WITHOUT_EVICTION]
    assert tuple(each for each in versions if shows(each) and not shows(each, fix)) == CAUSES[name].versions


@pytest.mark.parametrize("name", BUGS)
def test_a_page_agrees_with_the_catalogue(name):
    cause, text = CAUSES[name], page(name)
    span = " to ".join(dict.fromkeys((cause.versions[0], cause.versions[-1])))
    real, thread = (re.search(rf"(?m)^\| {key} \| (.*) \|$", text)[1] for key in ("confirmed.*?", "upstream thread"))
    assert f"| versions, by replay | {span} |" in text
    assert f"on {cause.confirmed_on}" in real if cause.confirmed_on else real.startswith("no")
    assert thread.startswith(f"<{cause.thread}>" if cause.thread else "none was found")
    assert blocks(f"reports/{name}.md", "yaml") == [scenario(name).read_text()]
    assert f"]({name}.md)" in (ROOT / "reports/README.md").read_text()


@pytest.mark.parametrize("name", BUGS)
def test_the_export_of_a_page_shows_the_bug(name, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    export = blocks(f"reports/{name}.md", "sh")[0].splitlines()[-1]
    assert dispatch([*shlex.split(export)[1:-1], str(tmp_path / "repro")]) == 0
    assert broken(lab.run(tmp_path / "repro")) == runs(name)["the bug"][2]
