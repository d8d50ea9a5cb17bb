"""PrioritizePreemptorWorkloads ends a loop in which the victim is admitted before its preemptor."""

import json

import pytest

import lab

GATE = "PrioritizePreemptorWorkloads"
CONFIGURATION = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}


def kueue_object(kind, name, **spec):
    return {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": {"name": name}, "spec": spec}


def gpus(count):
    flavor = {"name": "any", "resources": [{"name": "nvidia.com/gpu", "nominalQuota": count}]}
    return {"resourceGroups": [{"coveredResources": ["nvidia.com/gpu"], "flavors": [flavor]}]}


def config_map(**configuration):
    data = {"controller_manager_config.yaml": json.dumps(CONFIGURATION | configuration)}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kueue-manager-config"}, "data": data}


def controller(*arguments):
    pod = {"containers": [{"name": "manager", "image": "kueue/kueue:v0.19.2", "args": arguments}]}
    body = {"metadata": {"name": "kueue-controller-manager"}, "spec": {"template": {"spec": pod}}}
    return {"apiVersion": "apps/v1", "kind": "Deployment"} | body


def run(write, policy=None, manifests=()):
    reclaims = {"preemption": {"reclaimWithinCohort": "Any"}}
    scenario = {
        "manifests": [
            kueue_object("ResourceFlavor", "any"),
            kueue_object("Cohort", "inner", parentName="top", **gpus(2)),
            kueue_object("ClusterQueue", "a", namespaceSelector={}, cohortName="top", **gpus(1)),
            kueue_object("ClusterQueue", "b", namespaceSelector={}, cohortName="inner", **gpus(1), **reclaims),
            *manifests,
        ],
        "jobs": [
            {"name": "victim", "queue": "a", "requests": {"gpu": 3}},
            {"name": "preemptor", "queue": "b", "submit": 10, "replicas": 2, "min_replicas": 1, "requests": {"gpu": 2}},
        ],
    }
    return lab.run(write("s.jsonl", json.dumps(scenario)), policy)


def loops(result):
    return "no-livelock" in result.violations["invariant"]


@pytest.mark.parametrize("is_on", [False, True])
def test_a_policy_sets_the_gate(write, is_on):
    assert loops(run(write, {"extends": "kueue", "featureGates": {GATE: is_on}})) != is_on


@pytest.mark.parametrize("policy", [None, "kueue"])
@pytest.mark.parametrize(
    "manifests",
    [
        [config_map(featureGates={GATE: True})],
        [controller(f"--feature-gates={GATE}=true")],
        [controller("--feature-gates", f"DisableWaitForPodsReady=false,{GATE}=true"), config_map()],
    ],
)
def test_the_controller_sets_the_gate(write, manifests, policy):
    result = run(write, policy, manifests)
    assert not loops(result)
    assert not any("gates" in each.lower() for each in result.summary["warnings"])


def test_another_gate_is_still_a_caveat(write):
    result = run(write, manifests=[controller(f"--feature-gates={GATE}=true,PartialAdmission=false")])
    assert not loops(result)
    assert any("--feature-gates" in each for each in result.summary["warnings"])


def test_a_policy_cannot_misspell_a_gate(write):
    with pytest.raises(lab.InputError, match=GATE):
        run(write, {"extends": "kueue", "featureGates": {GATE[:-1]: True}})
