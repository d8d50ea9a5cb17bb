"""Confs, versions and switches, as an operator gives them."""

import inspect
import re
from pathlib import Path

import pytest

import lab
from lab.schedulers.volcano.kernel.conf import Is, Switches
from lab.schedulers.volcano.versions import SWITCHES, VERSIONS, differences, switches_of

CONF = """actions: "enqueue, allocate, backfill"
tiers:
- plugins:
  - name: gang
  - name: proportion
"""
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  volcano-scheduler.conf: |\n"
QUEUE = "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: a}\n"
BUG = "guarantee-raised"


def in_config_map(conf):
    return CONFIG_MAP + "".join(f"    {line}\n" for line in conf.splitlines())


def is_broken(policy, *settings):
    return bool(lab.run(BUG, policy, set=settings).summary["violations"]["no-false-rejection"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.conf", CONF),
        ("s.yaml", CONF),
        ("m.yaml", in_config_map(CONF)),
        ("m.yaml", f"{QUEUE}---\n{in_config_map(CONF)}"),
    ],
)
def test_a_conf_in_each_form_and_version(write, name, text):
    path = write(name, text)
    assert lab.run(BUG, path).summary["resolved_policy"]["tiers"] == [
        {"plugins": [{"name": "gang"}, {"name": "proportion"}]}
    ]
    assert (is_broken(path), is_broken(path, "policy.version=1.7")) == (False, True)


def test_other_objects_beside_the_config_map_are_named(write):
    warnings = lab.run(BUG, write("m.yaml", f"{QUEUE}---\n{in_config_map(CONF)}")).summary["warnings"]
    assert any("-p takes its ConfigMap, and no Queue" in each for each in warnings)


def test_the_recorded_release_names_its_version():
    assert lab.show("volcano", set="policy.version=v1.9.0")["name"] == "volcano-1.9"


def test_manifests_bring_their_scheduler(write):
    cluster = write("c.yaml", in_config_map(CONF))
    assert lab.run("demo", cluster=cluster).summary["resolved_policy"]["tiers"][0]["plugins"][0] == {"name": "gang"}


def test_switches_flip_one_behaviour_and_add_up():
    assert is_broken("volcano", "policy.switches.admit_dims=all", "policy.switches.undo=clean")
    assert not is_broken("volcano-1.9", "policy.switches.admit_dims=asked")


def test_a_detail_goes_with_its_switch_unless_it_is_set():
    assert switches_of("1.15", {"count_inqueue": "whole"})["shortfall"] == "whole-scalars"
    assert switches_of("1.15", {"count_inqueue": "whole", "shortfall": "exact"})["shortfall"] == "exact"


def test_the_resolved_policy_repeats_the_run():
    first = lab.run("demo", "volcano-1.9", set="policy.switches.queue_pick=heap")
    assert lab.run("demo", first.summary["resolved_policy"]).events.equals(first.events)


def test_the_table_and_the_kernel_agree():
    words = {word for name in Switches.dtype.names for word in SWITCHES[name].words}
    assert {word.upper().replace("-", "_") for word in words} == set(Is.__members__)
    outside = "".join(path.read_text() for path in Path(inspect.getfile(Is)).parents[1].rglob("*.py"))
    assert all(outside.count(f'"{name}"') > 1 for name in set(SWITCHES) - set(Switches.dtype.names))
    assert all(differences(*VERSIONS[index : index + 2]) for index in range(len(VERSIONS) - 1))


def test_a_switch_is_compared_only_with_its_own_values():
    """All switches share one enum, so mypy would accept a comparison that can never be true."""
    compared = set()
    for path in Path(inspect.getfile(Is)).parent.rglob("*.py"):
        for function in path.read_text().split("@kernel"):
            switches = {prefix + name: name for name in SWITCHES for prefix in ("s.switches.", "")}
            for names, values in re.findall(r"(?m)^ +([\w, ]+) = (.*)", function):
                pairs = zip(names.split(", "), values.split(", "), strict=False)
                switches |= {name: switches[value] for name, value in pairs if value in switches}
            compared |= {(switches[left], value) for left, value in re.findall(r"([\w.]+) [=!]= Is\.(\w+)", function)}
    assert len(compared) > 50
    assert compared <= {(name, word.upper().replace("-", "_")) for name in SWITCHES for word in SWITCHES[name].words}


def test_show_says_how_a_version_differs():
    shown = lab.show("volcano-0.4.0")
    assert (shown["compared_with"], [each["switch"] for each in shown["differences"]]) == ("0.4.2", ["count_inqueue"])


def test_an_entry_about_one_name_of_a_policy_counts_under_another():
    verdicts = lab.check(BUG, "volcano-1.15", expect_only=True).verdicts
    assert [(each.policy, each.ok) for each in verdicts] == [("volcano-1.15", True)]


def test_what_is_left_out_is_named(write):
    more = "  - name: tdm\n  - {name: drf, enableHierarchy: true, enableJobOder: false}\n"
    more += "  - {name: predicates, arguments: {predicate.GPUSharingEnable: true}}\n"
    summary = lab.run("demo", write("s.conf", CONF.replace("backfill", "shuffle") + more)).summary
    assert [each["name"] for each in summary["unmodelled"]] == [
        "the action shuffle",
        "the plugin tdm",
        "drf's enableJobOder",
        "drf's enableHierarchy",
        "predicates's argument predicate.GPUSharingEnable",
    ]
    assert {each["jobs"] for each in summary["unmodelled"]} == {summary["jobs"]}
    assert any("did you mean enableJobOrder" in warning for warning in summary["warnings"])


@pytest.mark.parametrize(
    ("policy", "setting", "message"),
    [
        ("volcano-1.4", (), "the nearest that are: 0.4.2 and 1.5"),
        ("volcano", "policy.version=1.10.1", "the nearest that are: 1.10 and 1.11"),
        ("volcano-0.4.2", "policy.actions=allocate, reclaim", "reclaim: not modelled for volcano-0.4.2"),
        ("volcano", "policy.switches.admit_dim=all", "did you mean 'admit_dims'"),
        ("volcano", "policy.switches.admit_dims=some", "use one of: all, asked"),
        ("fifo", "policy.version=1.9", "only Volcano takes this"),
    ],
)
def test_bad_versions_and_switches(policy, setting, message):
    with pytest.raises(lab.InputError, match=re.escape(message)):
        lab.run(BUG, policy, set=setting)


@pytest.mark.parametrize(
    ("conf", "line", "message"),
    [
        (CONF.replace("backfill", "backfil"), 1, "did you mean 'backfill'"),
        (CONF + "    enableJobOrder: maybe\n", 6, "neither true nor false"),
        (CONF + "  - {name: sla, arguments: {sla-waiting-time: 90}}\n", 6, "not a duration that Volcano reads"),
        (CONF + "  - {name: binpack, arguments: {binpack.cpu: many}}\n", 6, "is not a number"),
        (CONF + '    enableJobOrder: "false"\n', 6, "without quotes"),
        (CONF.replace('"enqueue, allocate, backfill"', "[allocate]"), 1, "refuses a list"),
        (CONF + "  - gang\n", 6, "write a mapping"),
        (CONF.replace("plugins", "plugin"), 3, "a tier has only `plugins`"),
    ],
)
def test_a_mistake_is_found_at_its_line(write, conf, line, message):
    for path, at in ((write("s.conf", conf), line), (write("m.yaml", in_config_map(conf)), line + 5)):
        with pytest.raises(lab.InputError, match=f"{path.name}:{at}: .*{re.escape(message)}"):
            lab.run(BUG, path)
