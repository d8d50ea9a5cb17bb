"""`lab lint` refuses what Kueue refuses, with the line."""

import json

import pytest

import lab
from lab.model.errors import InputError

CPU, MEMORY = {"name": "cpu", "nominalQuota": 8}, {"name": "memory", "nominalQuota": "8Gi"}
STRATEGIES = {"preemptionStrategies": ["LessThanInitialShare"]}


def of(kind, name="a", version="v1beta2", **spec):
    return {"apiVersion": f"kueue.x-k8s.io/{version}", "kind": kind, "metadata": {"name": name}, "spec": spec}


def queue(resources=(CPU, MEMORY), **spec):
    groups = [{"coveredResources": ["cpu", "memory"], "flavors": [{"name": "f", "resources": list(resources)}]}]
    return of("ClusterQueue", namespaceSelector={}, resourceGroups=groups, **spec)


def configuration(version="v1beta2", **keys):
    return {"apiVersion": f"config.kueue.x-k8s.io/{version}", "kind": "Configuration", **keys}


def lint(tmp_path, manifest):
    (tmp_path / "kueue.yaml").write_text(f"# a comment\n{json.dumps(manifest)}\n")
    return lab.lint(tmp_path / "kueue.yaml", out=tmp_path / "out")


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        (queue([MEMORY, CPU]), "another order than that of coveredResources"),
        (queue(flavorFungibility={"whenCanBorrow": "Borrow"}), "'Borrow' in v1beta2; write MayStopSearch"),
        (queue(flavorFungibility={"whenCanPreempt": "Preempt"}), "'Preempt' in v1beta2"),
        (queue(admissionChecks=["c"]), "only v1beta1 has it"),
        (queue(admissionChecksStrategy={"admissionChecks": [{"name": "c", "onFlavors": ["g"]}]}), "'g', which is not"),
        (queue(preemption={"withinCohort": "Any"}), "the key 'withinCohort'"),
        (queue(cohortName="Team_A"), "the name 'Team_A'"),
        (of("ResourceFlavor", nodeLabels={"model": "A100 80GB"}), "the label's value 'A100 80GB'"),
        (of("ResourceFlavor", nodeLabels=dict.fromkeys("abcdefghi", "x")), "more than 8"),
        (of("ResourceFlavor", topologyName="racks"), "without nodeLabels"),
        (of("ResourceFlavor", nodeTaints=[{"key": "a", "effect": "NoSchedule"}] * 2), "two taints"),
        (of("ResourceFlavor", tolerations=[{"key": "a", "tolerationSeconds": 5}]), "needs `effect: NoExecute`"),
        (configuration(fairSharing={}), "without preemptionStrategies"),
        (configuration(fairSharing={"enable": True, **STRATEGIES}), "only v1beta1 has it"),
        (configuration(waitForPodsReady={"enable": False}), "only v1beta1 has it"),
        (configuration(waitForPodsReady={"timeout": 300}), "the duration '300'"),
        (configuration(integrations={"frameworks": ["batch/jobs"]}), "did you mean 'batch/job'"),
        (configuration(queue_defaults={}), "the key 'queue_defaults'"),
        (configuration("v1beta1", waitForPodsReady={"enable": True, "timeout": "0s"}), "refuses 0"),
    ],
)
def test_lint_refuses_what_kueue_does(tmp_path, manifest, words):
    with pytest.raises(InputError, match=r"kueue\.yaml:2") as error:
        lint(tmp_path, manifest)
    assert words in str(error.value)


@pytest.mark.parametrize(
    "manifest",
    [
        queue(),
        queue(version="v1beta1", flavorFungibility={"whenCanBorrow": "Borrow"}),
        configuration(fairSharing=STRATEGIES, waitForPodsReady={"timeout": "0s"}),
        configuration("v1beta1", fairSharing={"enable": True}, waitForPodsReady={"enable": False}),
    ],
)
def test_lint_passes_what_kueue_accepts(tmp_path, manifest):
    assert lint(tmp_path, manifest).findings.is_empty()
