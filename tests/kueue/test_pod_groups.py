"""The lab frees a stopped pod group's quota before Kueue would, and says so whenever that happens."""

import pytest
import yaml

import lab

KUEUE = "kueue.x-k8s.io"
IN_QUEUE = {f"{KUEUE}/queue-name": "team"}
POD = {"terminationGracePeriodSeconds": 30, "containers": [{"name": "main", "resources": {"limits": {"cpu": 4}}}]}
TEMPLATE = {"template": {"spec": POD}}


def manifest(api, kind, spec, name="low", **metadata):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def of_kueue(kind, spec, name, **metadata):
    return manifest(f"{KUEUE}/v1beta2", kind, spec, name, **metadata)


def workload(**annotations):
    spec = {"queueName": "team", "podSets": [{"name": "main", "count": 1, **TEMPLATE}]}
    return of_kueue("Workload", spec, "low", annotations=annotations)


IN_GROUP = {
    "labels": IN_QUEUE | {f"{KUEUE}/pod-group-name": "low"},
    "annotations": {f"{KUEUE}/pod-group-total-count": "1"},
}
GROUPS = {
    "pods": manifest("v1", "Pod", POD, **IN_GROUP),
    "set": manifest("apps/v1", "StatefulSet", TEMPLATE, labels=IN_QUEUE),
    "workload": workload(**{f"{KUEUE}/is-group-workload": "true"}),
}
OTHERS = {
    "pod": manifest("v1", "Pod", POD, labels=IN_QUEUE),
    "job": manifest("batch/v1", "Job", TEMPLATE, labels=IN_QUEUE),
    "workload": workload(),
}


def scenario(write, victim, priority=1):
    flavors = [{"name": "main", "resources": [{"name": "cpu", "nominalQuota": 4}]}]
    queue = {
        "namespaceSelector": {},
        "preemption": {"withinClusterQueue": "LowerPriority"},
        "resourceGroups": [{"coveredResources": ["cpu"], "flavors": flavors}],
    }
    objects = [of_kueue("ResourceFlavor", {}, "main"), of_kueue("ClusterQueue", queue, "team")]
    entries = {
        "policy": "kueue",
        "nodes": [{"name": "node", "resources": {"cpu": 8}}],
        "manifests": [*objects, of_kueue("LocalQueue", {"clusterQueue": "team"}, "team"), victim],
        "jobs": [{"name": "high", "queue": "team", "submit": 10, "priority": priority, "requests": {"cpu": 4}}],
    }
    return write("scenario.yaml", yaml.safe_dump(entries))


def evictions_and_caveats(path, *edits):
    result = lab.run(path, set=edits)
    return result.jobs["preemptions"].sum(), [each["name"] for each in result.summary["caveats"]]


@pytest.mark.parametrize("kind", GROUPS)
def test_an_evicted_group_is_a_caveat(write, kind):
    assert evictions_and_caveats(scenario(write, GROUPS[kind])) == (1, ["pod-group-quota"])


@pytest.mark.parametrize("kind", OTHERS)
def test_another_kind_is_none(write, kind):
    assert evictions_and_caveats(scenario(write, OTHERS[kind])) == (1, [])


@pytest.mark.parametrize("edit", ["policy.grace=0", "policy.featureGates.FastQuotaReleaseInPodIntegration=true"])
def test_a_group_that_frees_its_quota_at_once_is_none(write, edit):
    assert evictions_and_caveats(scenario(write, GROUPS["pods"]), edit) == (1, [])


def test_a_group_that_keeps_running_is_none(write):
    assert evictions_and_caveats(scenario(write, GROUPS["pods"], priority=0)) == (0, [])


def test_the_gate_passes_only_if_it_is_accepted(write):
    path = scenario(write, GROUPS["set"])
    assert not lab.check(path).ok
    assert lab.check(path, accept="pod-group-quota").ok


def test_the_gate_cannot_judge_a_base_that_stops_a_group(write):
    path = scenario(write, GROUPS["set"])
    objects = yaml.safe_load(path.read_text())["manifests"][:3]
    base = write("old.yaml", yaml.safe_dump_all(objects))
    cluster = write("new.yaml", yaml.safe_dump_all(objects).replace("nominalQuota: 4", "nominalQuota: 8"))
    assert lab.check(path, cluster=cluster).ok
    assert not lab.check(path, cluster=cluster, against=base).ok
    assert lab.check(path, cluster=cluster, against=base, accept="pod-group-quota").ok


@pytest.mark.parametrize(("victim", "is_warned"), [(GROUPS["set"], True), (OTHERS["job"], False)])
def test_an_explanation_warns_too(write, victim, is_warned):
    warnings = lab.explain(scenario(write, victim), job="high").warnings
    assert any("pod group 'low' is stopped" in each for each in warnings) == is_warned
