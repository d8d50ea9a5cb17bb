"""The placement `kube-scheduler`, and the KubeSchedulerConfiguration that sets it."""

import json
import random
import textwrap
from pathlib import Path

import pytest
import yaml

import lab
from lab.commands.inputs import Inputs
from tests.support.recordings import failures
from tests.support.replays import assert_same, outcome

HEAD = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
PACKING = "pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]"
TWO_JOBS = """
policy: kueue
nodes: [{name: n, count: 2, resources: {cpu: 8, memory: 8Gi, gpu: 2}}]
jobs:
- {name: j, count: 2, duration: 600, requests: {cpu: 1, memory: 1Gi, gpu: 1}}
"""
SPREAD, PACKED = ["n-0", "n-1"], ["n-0", "n-0"]


def configuration(*profiles, more=""):
    return HEAD + more + "profiles:\n" + "".join(f"- {{{each}}}\n" for each in profiles)


def in_config_map(text):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: scheduler}\ndata:\n  config.yaml: |\n"
    return head + textwrap.indent(text, "    ")


def nodes(*arguments, **options):
    return lab.run(*arguments, **options).events.filter(kind="start")["node"].to_list()


@pytest.fixture
def jobs(write):
    return write("jobs.yaml", TWO_JOBS)


@pytest.fixture
def packing(write):
    return write("packing.yaml", configuration(PACKING))


@pytest.mark.parametrize("jit", ["never", pytest.param("always", marks=pytest.mark.thorough)])
def test_the_sample(jit, monkeypatch):
    monkeypatch.setenv("LAB_JIT", jit)
    assert failures(Path(__file__).with_name("kube-scheduler.jsonl")) == []


@pytest.mark.thorough
def test_all_recordings(shared):
    assert failures(shared / "cases/recorded/clusters/kube-scheduler.jsonl") == []


@pytest.mark.parametrize("policy", ["kueue", "kueue-fair", "kueue-0.19", {"scheduler": "kueue"}])
def test_it_is_the_default_under_kueue(jobs, policy):
    assert nodes(jobs, policy) == SPREAD


@pytest.mark.parametrize("form", [str, in_config_map, lambda text: in_config_map(json.dumps(yaml.safe_load(text)))])
def test_a_configuration_applies_to_the_jobs_of_another_file(jobs, write, form):
    result = lab.run(jobs, cluster=write("c.yaml", form(configuration(PACKING))))
    assert result.events.filter(kind="start")["node"].to_list() == PACKED
    assert result.summary["warnings"] == []


def test_a_policy_prevails_over_the_configuration(jobs, packing):
    assert nodes(jobs, set="policy.kube_scheduler.strategy=MostAllocated") == PACKED
    assert nodes(jobs, set="policy.kube_scheduler.shape={0: 0, 100: 10}") == PACKED
    assert nodes(jobs, cluster=packing, set="policy.kube_scheduler.strategy=LeastAllocated") == SPREAD
    assert nodes(jobs, set="policy.kube_scheduler.weights.NodeResourcesFit=0") == PACKED


def test_a_pod_goes_by_the_profile_that_it_names(jobs, write):
    both = write("both.yaml", configuration("schedulerName: default-scheduler", f"schedulerName: packer, {PACKING}"))
    lone = write("lone.yaml", configuration(f"schedulerName: packer, {PACKING}"))
    assert nodes(jobs, cluster=both) == SPREAD
    assert nodes(jobs, cluster=both, set="jobs.j.scheduler_name=packer") == PACKED
    assert nodes(jobs, cluster=lone) == PACKED
    assert nodes(jobs, cluster=lone, set="jobs.j.scheduler_name=default-scheduler") == SPREAD


def test_the_balance_of_1_36_is_the_gain(write):
    """The pod leaves `even` the better balanced, and improves only `skewed`. Both keep as much free."""
    scenario = """
    policy: {extends: greedy, placement: kube-scheduler}
    nodes: [{name: even, resources: {cpu: 10, memory: 10Gi}}, {name: skewed, resources: {cpu: 10, memory: 10Gi}}]
    jobs:
    - {name: a, node_name: even, requests: {cpu: 4, memory: 4Gi}}
    - {name: b, node_name: skewed, requests: {cpu: 1, memory: 7Gi}}
    - {name: c, requests: {cpu: 2, memory: 1Gi}}
    """
    path = write("s.yaml", textwrap.dedent(scenario))
    assert nodes(path)[-1] == "even"
    assert nodes(path, set="policy.kube_scheduler.version=1.36")[-1] == "skewed"


@pytest.mark.parametrize(
    ("percentage", "expected"), [(0, [0, 144, 1, 132]), (40, [0, 120, 1, 60]), (100, [0, 1, 2, 3])]
)
def test_each_search_goes_on_where_the_last_ended(write, percentage, expected):
    scenario = """
    policy: {extends: greedy, placement: kube-scheduler}
    nodes: [{name: n, count: 300, resources: {cpu: 4, memory: 4Gi}}]
    jobs:
    - {name: too-many, replicas: 3, requests: {cpu: 1, memory: 1Gi}, queue: small}
    - {name: j, count: 4, requests: {cpu: 1, memory: 1Gi}}
    queues: [{name: small, capability: {cpu: 2}}]
    """
    found = nodes(write("s.yaml", textwrap.dedent(scenario)), set=f"policy.kube_scheduler.percentage={percentage}")
    assert found == [f"n-{each}" for each in expected]


def large_scenario(rng, count):
    def pods():
        requests = {"cpu": rng.choice([0, 1, 3]), "memory": rng.choice(["0", "1Gi"]), "gpu": rng.choice([0, 1, 2])}
        return {"replicas": rng.choice([1, 2, 5, 30]), "requests": requests}

    pools = [
        {"name": name, "count": rng.randint(35, 70), "resources": {"cpu": cpu, "memory": "8Gi", "gpu": gpu}}
        for name, cpu, gpu in (("a", 4, 2), ("b", 6, 1), ("c", 3, 4))
    ]
    pools[1]["taints"] = [{"key": "spot", "effect": "PreferNoSchedule"}] * (rng.random() < 0.3)
    kinds = [pods(), pods(), pods(), {"tasks": [pods(), pods()]}]
    jobs = [
        {"name": f"j{index}", "submit": index, "duration": rng.randint(1, 30), **rng.choice(kinds)}
        for index in range(count)
    ]
    return {"nodes": pools, "jobs": jobs, "changes": [{"at": 4, "remove_node": "a-1"}]}


@pytest.mark.parametrize("policy", ["kueue", "strict", "easy", "srtf", "edl-fixed"])
@pytest.mark.parametrize(
    ("compiled", "count", "size"), [(False, 1, 7), pytest.param(True, 60, 40, marks=pytest.mark.thorough)]
)
def test_fast_paths_change_no_event_on_a_large_cluster(write, policy, compiled, count, size):
    path = write(
        "s.jsonl", "\n".join(json.dumps(large_scenario(random.Random(f"{policy}{n}"), size)) for n in range(count))
    )
    [batch] = Inputs(path, (), "policy.placement=kube-scheduler", "UTC").batches(policy)
    quick, plain = (outcome(batch.load(), batch.policy, compiled, fast_paths=on)[0] for on in (True, False))
    assert_same(quick, plain)


def test_it_survives_an_import_and_an_export(jobs, packing, tmp_path):
    lab.load(jobs, cluster=packing, out=tmp_path / "trace")
    assert nodes(tmp_path / "trace", "kueue") == PACKED
    lab.export(jobs, "kueue", cluster=packing, out=tmp_path / "export")
    assert nodes(tmp_path / "export/manifests.yaml") == PACKED
    assert "Start kube-scheduler with" in " ".join((tmp_path / "export/steps.sh").read_text().replace("#", "").split())


def test_show_has_the_profiles(jobs, packing, call):
    assert lab.show(jobs, cluster=packing)["kube_scheduler"]["default-scheduler"]["strategy"] == "MostAllocated"
    assert "MostAllocated  cpu: 1, memory: 1" in call("show", jobs, "--cluster", packing)[1]


def test_the_gate_sees_an_edit(write, call):
    jobs = write("jobs.yaml", TWO_JOBS + "- {name: big, submit: 1, duration: 9, requests: {gpu: 2}}")
    before = write("before.yaml", in_config_map(configuration(PACKING)))
    after = write("after.yaml", before.read_text().replace("Most", "Least"))
    status, out, _ = call("check", jobs, "--cluster", after, "--against", before)
    assert status == 1
    assert "scoringStrategy.type goes from MostAllocated to LeastAllocated" in " ".join(out.split())


def test_another_placement_says_that_it_does_not_use_the_configuration(jobs, packing):
    assert [each["name"] for each in lab.run(jobs, "fifo", cluster=packing).summary["caveats"]] == [
        "kube-scheduler-unused"
    ]


@pytest.mark.parametrize(("text", "subject"), [
    (configuration("", more="extenders: [{filterVerb: filter}]\n"), "extenders"),
    (configuration("plugins: {multiPoint: {enabled: [{name: Coscheduling}]}}"), "Coscheduling"),
    (configuration("plugins: {filter: {disabled: [{name: TaintToleration}]}}"), "without the filter"),
    (configuration("pluginConfig: [{name: NodeResourcesFit, args: {ignoredResources: [a.b/c]}}]"), "ignoredResources"),
    (configuration("pluginConfig: [{name: NodeAffinity, args: {addedAffinity: {a: b}}}]"), "addedAffinity"),
    (configuration("pluginConfig: [{name: PodTopologySpread, args: {defaultConstraints: [{}]}}]"), "Constraints"),
])  # fmt: skip
def test_what_else_changes_placement_is_a_caveat(jobs, write, text, subject):
    [caveat] = lab.run(jobs, cluster=write("c.yaml", text)).summary["caveats"]
    assert subject in caveat["subject"]


@pytest.mark.parametrize(("profile", "problem"), [
    (PACKING.replace("MostAllocated", "MostAlocated"), "did you mean 'MostAllocated'"),
    (PACKING.replace("MostAllocated", "RequestedToCapacityRatio"), "shape: this is required"),
    (PACKING.replace("MostAllocated", "MostAllocated, resources: [{name: cpu, weight: 101}]"), "weight"),
    ("plugins: {scores: {}}", "unknown key 'scores'"),
])  # fmt: skip
def test_a_bad_profile_is_refused_with_its_line(jobs, write, profile, problem):
    with pytest.raises(lab.InputError, match=rf"c\.yaml:9:.*{problem}"):
        lab.run(jobs, cluster=write("c.yaml", in_config_map(configuration(profile))))
