"""What sets the versions apart, beyond the recordings."""

from pathlib import Path

import pytest

import lab
from lab.schedulers.volcano.keys import LEFT_OUT_ACTIONS, LEFT_OUT_FLAGS, LEFT_OUT_PLUGINS
from lab.schedulers.volcano.releases import VERSIONS_WITH
from lab.schedulers.volcano.versions import VERSIONS, policy_name
from tests.support.recordings import failures

SCENARIOS = Path(__file__).with_name("by_version.yaml")


def test_rules_from_the_source():
    assert failures(SCENARIOS) == []


def test_only_1_10_installs_capacity():
    tiers = {version: str(lab.show(policy_name(version))["tiers"]) for version in VERSIONS}
    assert [version for version in VERSIONS if "capacity" in tiers[version]] == ["1.10"]
    assert "proportion" not in tiers["1.10"]


def test_1_10_needs_no_quotes_in_a_file(write):
    assert lab.show(write("p.yaml", "scheduler: volcano\nversion: 1.10\n"))["version"] == "1.10"
    with pytest.raises(lab.InputError, match="write it in quotes"):
        lab.run("demo", {"scheduler": "volcano", "version": 1.10})


def test_each_name_that_is_left_out_has_its_versions():
    assert set(VERSIONS_WITH) == {*LEFT_OUT_ACTIONS, *LEFT_OUT_PLUGINS, *LEFT_OUT_FLAGS, "resourcequota"}


@pytest.mark.parametrize(("version", "is_ignored"), [("1.8", True), ("1.9", False)])
def test_a_plugin_of_a_later_version_is_ignored_upstream(write, version, is_ignored):
    shown = lab.show(
        write("s.conf", "actions: allocate\ntiers: [{plugins: [{name: pdb}]}]"), set=f"policy.version={version}"
    )
    assert ["Volcano ignores it too" in warning for warning in shown["warnings"]] == [is_ignored]


def test_an_action_of_a_later_version_is_refused_or_skipped():
    actions = "policy.actions=allocate, gangpreempt"
    assert "Volcano ignores it too" in lab.show("volcano-1.13", set=actions)["warnings"][0]
    with pytest.raises(lab.InputError, match=r"volcano-1\.14 has no action gangpreempt"):
        lab.show("volcano-1.14", set=actions)
