"""Exports on a real API server, kube-scheduler and Job controller, through the real kubectl."""

import os
import shutil
import subprocess
import time

import pytest
import yaml

import lab
from tests.support import stand_in_controllers as stand_ins
from tests.support.control_plane import ControlPlane, missing_programs
from tests.support.manual import ROOT

MISSING = missing_programs("kubectl", "kube-controller-manager")
pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(
        bool(MISSING), reason=f"needs {', '.join(MISSING)}; conda-forge has kubernetes-server, -client and etcd"
    ),
]
each_target = pytest.mark.parametrize("to", ["volcano", "kueue"])

FINDINGS = sorted((ROOT / "traces/findings").glob("*.yaml"))
STAND_INS = {"kueue": stand_ins.Kueue, "volcano": stand_ins.Volcano}
NODE = "nodes: [{name: a, resources: {gpu: 2}}]\n"
IN_TURN = NODE + "jobs: [{name: j, count: 2, duration: 10, grace: 300, requests: {gpu: 2}}]"
TIERS = [{"plugins": [{"name": "priority"}]}, {"plugins": [{"name": "predicates"}]}]
POLICIES = {
    "kueue": "kueue",
    "volcano": {"scheduler": "volcano", "actions": "enqueue,allocate,preempt", "tiers": TIERS},
}
"""Under these the lab decides as the stand-ins do."""
PATIENT = {"kueue": {"extends": "kueue", "queue_defaults": {"preemption": {"withinClusterQueue": "Never"}}}}
PATIENT["volcano"] = POLICIES["volcano"] | {"actions": "enqueue,allocate"}
URGENT = f"""{NODE}jobs:
  - {{name: low, grace: 3, requests: {{gpu: 2}}}}
  - {{name: high, submit: 10, priority: 1, requests: {{gpu: 2}}}}
"""
FLAVOR = """
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}, spec: {nodeLabels: {pool: gpu}}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: default}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 99}]}]
"""
CHOOSY = """
jobs:
  - {name: model, gpu_models: [A100 80GB], node_selector: {zone: a}, requests: {gpu: 0.5}}
  - name: terms
    requests: {gpu: 8}
    node_affinity:
      - matchExpressions:
          - {key: zone, operator: In, values: [a, b]}
          - {key: zone, operator: NotIn, values: [a]}
          - {key: cores, operator: Gt, values: ["7"]}
  - name: apart
    replicas: 3
    requests: {gpu: 1}
    host_ports: [80]
    pod_anti_affinity: [{topologyKey: zone, labelSelector: {}}]
"""
CHANGES = """
nodes: [{name: a, resources: {cpu: 9, gpu: 2}}, {name: b, resources: {cpu: 9, gpu: 2}, unschedulable: true}]
manifests:
  - {apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {tier: gold}}}
  - {apiVersion: v1, kind: LimitRange, metadata: {name: l, namespace: team},
     spec: {limits: [{type: Container, max: {cpu: 4}}]}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: r, namespace: team}, spec: {hard: {pods: 9}}}
jobs: [{name: j, namespace: team, replicas: 2, requests: {cpu: 1, gpu: 1}}]
changes:
  - {at: 10, node: a, set: {taints: ["broken:NoExecute"]}}
  - {at: 20, node: b, set: {unschedulable: false}}
  - {at: 30, complete: j, pods: 1}
  - {at: 40, remove_node: b}
  - {at: 50, cancel: j}
"""


@pytest.fixture(scope="module")
def control_plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as plane, pytest.MonkeyPatch.context() as patch:
        plane.start_api_server()
        stand_ins.install(plane)
        plane.start_scheduler({"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"})
        plane.start_controllers(*stand_ins.CONTROLLERS)
        hurried = plane.folder / "bin/sleep"
        hurried.parent.mkdir()
        hurried.write_text(f'#!/bin/sh\nexec {shutil.which("sleep")} "$1"e-1\n')
        hurried.chmod(0o755)
        patch.setenv("PATH", str(hurried.parent), prepend=os.pathsep)
        patch.setenv("KUBECONFIG", str(plane.write_kubeconfig()))
        patch.setenv("KUBECACHEDIR", str(plane.folder / "cache"))
        yield plane


@pytest.fixture
def plane(control_plane):
    stand_ins.clear(control_plane)
    return control_plane


@pytest.fixture
def play(plane, write, tmp_path):
    """Returns the script's status, its output, and the stand-in for the scheduler."""

    def play(scenario, to, gpus=2, policy=None, patience=100, **manner):
        lab.export(write("s.yaml", scenario), to, policy or POLICIES[to], out=tmp_path / "out", force=True)
        scheduler, log = STAND_INS[to](plane, gpus, **manner), tmp_path / "log"
        command, env = ["sh", tmp_path / "out/steps.sh", "lab"], os.environ | {"SETTLE": "2", "PATIENCE": str(patience)}
        with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, env=env) as script:
            try:
                while script.poll() is None:
                    scheduler.step()
                    time.sleep(0.25)
            finally:
                script.kill()
        return script.returncode, log.read_text(), scheduler

    return play


def scheduler_of(path):
    return lab.run(path).summary["resolved_policy"]["scheduler"]


@pytest.mark.parametrize(
    ("path", "to"),
    [*((each, None) for each in FINDINGS), *((ROOT / "tests/commands/awkward.yaml", each) for each in STAND_INS)],
    ids=lambda each: getattr(each, "stem", each),
)
def test_the_api_server_takes_every_object(plane, path, to, tmp_path):
    lab.export(path, to or scheduler_of(path), out=tmp_path / "out")
    objects = list(yaml.safe_load_all((tmp_path / "out/manifests.yaml").read_text()))
    known = {each["metadata"]["name"] for each in plane.call("GET", "/api/v1/namespaces")["items"]}
    for name in {each["metadata"].get("namespace", "default") for each in objects} - known:
        plane.call("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
    # The API server sees a Volcano Job's template only once it is a pod.
    tasks = [task for each in objects for task in each.get("spec", {}).get("tasks", ())]
    for task in tasks:
        plane.call("POST", "/api/v1/namespaces/default/pods?dryRun=All", task["template"] | {"metadata": {"name": "p"}})
    command = ["kubectl", "--context", "lab", "apply", "-o", "name", "-f", tmp_path / "out/manifests.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, len(done.stdout.split())) == (0, len(objects)), done.stderr
    assert "node/" in done.stdout


@each_target
def test_the_script_passes_and_a_finished_job_leaves_without_its_grace(play, to):
    status, output, scheduler = play(IN_TURN, to)
    assert (status, output.splitlines()[-1]) == (0, "The cluster did what the lab expects. Checks passed: 3."), output
    assert list(scheduler.created) == ["j-0", "j-1"]


@each_target
def test_the_script_fails_if_no_pod_runs(play, to):
    status, output, _ = play(IN_TURN, to, patience=20, runs_pods=False)
    assert status == 1, output
    assert "DIFFERS at 0 s:\n  j-0: running=0 on the cluster, and running=1 in the lab\nThe cluster is left" in output


def test_the_script_fails_if_too_much_is_admitted(play):
    status, output, _ = play(IN_TURN, "kueue", gpus=4, patience=20)
    assert (status, "j-1: admitted=yes on the cluster, and admitted=no in the lab" in output) == (1, True), output


@each_target
def test_a_victim_holds_its_node_for_its_grace(play, to):
    status, output, scheduler = play(URGENT, to)
    assert (status, "evicted=1" in output, list(scheduler.lingered.values())) == (0, True, [3]), output


@each_target
def test_the_script_fails_on_an_eviction_that_the_lab_does_not_have(play, to):
    status, output, _ = play(URGENT, to, policy=PATIENT[to], patience=20)
    assert (status, "low: evicted=1 on the cluster, and evicted=no in the lab" in output) == (1, True), output


@pytest.mark.parametrize(("loops", "status"), [(10**6, 0), (3, 1)])
def test_a_livelock_has_to_go_on(play, loops, status):
    scenario = (ROOT / "tests/commands/livelock.yaml").read_text()
    found, output, _ = play(scenario, "kueue", gpus=3, patience=20 if status else 100, loops=loops)
    assert found == status, output
    assert ("and evicted=repeatedly in the lab" if status else "By the lab, no-livelock is broken") in output


def test_pods_run_in_a_scenario_without_nodes(play):
    status, output, _ = play(FLAVOR + CHOOSY, "kueue", gpus=99)
    assert (status, "apart: admitted=yes running=3" in output) == (0, True), output


def test_changes_reach_the_cluster(play, plane):
    status, output, _ = play(CHANGES, "volcano")
    assert (status, "Checks passed: 6." in output) == (0, True), output
    assert plane.call("GET", "/api/v1/namespaces/team")["metadata"]["labels"]["tier"] == "gold"
    assert plane.call("GET", "/api/v1/namespaces/team/resourcequotas/r")["spec"]["hard"] == {"pods": "9"}
    assert plane.call("GET", "/api/v1/namespaces/team/limitranges/l")["spec"]["limits"][0]["max"] == {"cpu": "4"}


def test_a_workload_is_deactivated_and_activated(play):
    changes = "changes: [{at: 1, deactivate: j}, {at: 2, activate: j}]"
    status, output, _ = play(NODE + "jobs: [{name: j, requests: {gpu: 1}}]\n" + changes, "kueue")
    assert (status, "Checks passed: 3." in output) == (0, True), output


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/v1/namespaces/default/pods", {"spec": {"containers": [{"name": "main", "image": "none"}]}}),
        ("/api/v1/nodes", {"metadata": {"name": "a"}}),
        ("/api/v1/nodes", {"status": {"capacity": {"nvidia.com/gpu": "8"}}}),
        (f"/apis/{stand_ins.KUEUE}/clusterqueues", {"apiVersion": stand_ins.KUEUE, "kind": "ClusterQueue"}),
    ],
)
def test_a_cluster_in_use_is_left_alone(play, plane, path, body):
    name = plane.call("POST", path, {"metadata": {"name": "precious"}} | body)["metadata"]["name"]
    status, output, scheduler = play(IN_TURN, "kueue")
    assert (status, f" {name}. Nothing was changed." in output, len(output.splitlines())) == (2, True, 1), output
    assert not scheduler.items(stand_ins.KWOK, "stages")
