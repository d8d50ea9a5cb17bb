"""The placement `kube-scheduler` against the real one, on generated cases."""

import json
import random

import pytest

import lab
from tests.support.control_plane import ControlPlane, missing_programs, scheduler_version

pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(
        bool(missing_programs()),
        reason=f"needs {', '.join(missing_programs())}; conda-forge has kubernetes-server and etcd",
    ),
]

CASES, PODS_A_CASE = 30, 10
GPU, DISK = "nvidia.com/gpu", "ephemeral-storage"
PLUGINS = ("NodeResourcesFit", "NodeResourcesBalancedAllocation", "TaintToleration", "NodeAffinity")
HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
PODS = "/api/v1/namespaces/default/pods"


def some(rng, choices, chance=0.5):
    return [each for each in choices if rng.random() < chance]


def configuration(profiles):
    return {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", "profiles": profiles}


def node(name, labels, resources, taints=()):
    amounts = resources | {"pods": "110"}
    body = {"metadata": {"name": name, "labels": labels}, "spec": {"taints": taints}}
    return {"apiVersion": "v1", "kind": "Node", **body, "status": {"allocatable": amounts, "capacity": amounts}}


def container(name, requests):
    limits = {GPU: requests[GPU]} if GPU in requests else {}
    return {"name": name, "image": "none", "resources": {"requests": requests, "limits": limits}}


def preferring(weights):
    terms = [
        {"weight": weight, "preference": {"matchExpressions": [{"key": key, "operator": "Exists"}]}}
        for key, weight in weights.items()
    ]
    return {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}}


def random_profile(rng, name):
    strategy = {"type": rng.choice(["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"])}
    scored = some(rng, ["cpu", "memory", GPU, DISK], 0.7)
    strategy["resources"] = [{"name": each, "weight": rng.randint(0, 5)} for each in scored]
    if strategy["type"] == "RequestedToCapacityRatio":
        used = sorted(rng.sample(range(101), rng.randint(2, 4)))
        strategy["requestedToCapacityRatio"] = {
            "shape": [{"utilization": u, "score": rng.randint(0, 10)} for u in used]
        }
    balanced = [{"name": each} for each in some(rng, ["cpu", "memory", GPU, DISK], 0.7)]
    args = [{"scoringStrategy": strategy}, {"resources": balanced}]
    plugins = {
        "multiPoint": {"enabled": [{"name": each, "weight": rng.randint(0, 4)} for each in some(rng, PLUGINS, 0.2)]},
        "score": {
            "enabled": [{"name": each, "weight": rng.randint(0, 4)} for each in some(rng, PLUGINS, 0.2)],
            "disabled": [{"name": each} for each in some(rng, PLUGINS, 0.1)],
        },
    }
    config = [{"name": plugin, "args": each} for plugin, each in zip(PLUGINS, args, strict=False)]
    return {"schedulerName": name} | ({"plugins": plugins, "pluginConfig": config} if rng.random() < 0.8 else {})


def random_node(rng, case, index, is_tainted):
    resources = {"cpu": f"{rng.randint(2000, 9000)}m", "memory": f"{rng.randint(3000, 12000)}Mi"}
    resources |= dict(some(rng, [(GPU, str(rng.choice([4, 8]))), (DISK, f"{rng.randint(20, 90)}Gi")], 0.8))
    taints = [{"key": key, "effect": "PreferNoSchedule"} for key in some(rng, "abc", 0.4 * is_tainted)]
    return node(f"{case}-{index}", {"case": case} | dict.fromkeys(some(rng, "xyz"), ""), resources, taints)


def random_pod(rng, case):
    def requests():
        amounts = {"cpu": f"{rng.choice([0, 50, 300, 750])}m", "memory": f"{rng.choice([0, 64, 500, 1500])}Mi"}
        return dict(some(rng, amounts.items(), 0.7) + some(rng, [(GPU, "1"), (DISK, "5Gi")], 0.25))

    return {
        "schedulerName": case,
        "nodeSelector": {"case": case},
        "containers": [container(f"main-{index}", requests()) for index in range(rng.choice([1, 1, 2, 3]))],
        "initContainers": [
            container("init", requests()) | each for each in some(rng, [{"restartPolicy": "Always"}], 0.2)
        ],
        "tolerations": [{"key": key, "operator": "Exists"} for key in some(rng, "abc", 0.4)],
        "affinity": preferring({key: rng.randint(1, 100) for key in some(rng, "xyz", 0.2)}),
    }


def with_neighbours(rng, pod):
    """Its labels stand in its spec, until `template` moves them."""
    case = pod["schedulerName"]

    def term():
        return {
            "topologyKey": rng.choice([HOST, ZONE, "rack"]),
            "labelSelector": {"matchLabels": {"app": f"{case}-{rng.choice('ab')}"}},
        }

    def preferred():
        terms = [{"weight": rng.randint(1, 100), "podAffinityTerm": term()} for _ in some(rng, "12", 0.2)]
        return {"preferredDuringSchedulingIgnoredDuringExecution": terms}

    required = {"requiredDuringSchedulingIgnoredDuringExecution": [term() for _ in some(rng, "1", 0.15)]}
    spread = [
        term() | {"maxSkew": rng.randint(1, 4), "whenUnsatisfiable": "ScheduleAnyway"} for _ in some(rng, "12", 0.2)
    ]
    return pod | {
        "labels": {"app": f"{case}-{rng.choice('ab')}"},
        "affinity": {"podAffinity": preferred() | required, "podAntiAffinity": preferred()},
        "topologySpreadConstraints": list({each["topologyKey"]: each for each in spread}.values()),
    }


def template(spec, **metadata):
    own = {key: value for key, value in spec.items() if key != "labels"}
    return {"metadata": metadata | {"labels": spec.get("labels", {})}, "spec": own}


def spread_by_service(spec):
    """A Service selects the pods of each case's first app."""
    app = spec.get("labels", {}).get("app", "")
    return {"lab/spread-with": app} if app.endswith("-a") else {}


@pytest.fixture
def real(tmp_path):
    """Gives the node of each pod, or None if it fits nowhere. The pods come one at a time."""

    def place(configured, nodes, pods, services=()):
        with ControlPlane(tmp_path) as plane:
            plane.start_api_server()
            for each in nodes:
                plane.call("POST", "/api/v1/nodes", each)
            for each in services:
                plane.call("POST", "/api/v1/namespaces/default/services", each)
            plane.start_scheduler(configured)
            return [node_of(plane, f"pod-{index}", spec) for index, spec in enumerate(pods)]

    def node_of(plane, name, spec):
        def decided():
            pod = plane.call("GET", f"{PODS}/{name}")
            return pod if pod["status"].get("conditions") else None

        plane.call("POST", PODS, template(spec, name=name))
        if not (chosen := plane.wait_for(decided)["spec"].get("nodeName")):
            plane.call("DELETE", f"{PODS}/{name}")  # or it would follow a later pod that it needs
        return chosen

    return place


def scenario(configured, nodes, pods):
    jobs = [
        {
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"name": f"pod-{index}", "annotations": spread_by_service(spec)},
            "spec": {"template": template(spec)},
        }
        for index, spec in enumerate(pods)
    ]
    version = "1.36" if scheduler_version() >= "1.36" else "1.34"
    policy = {"extends": "greedy", "placement": "kube-scheduler", "kube_scheduler": {"version": version}}
    return json.dumps({"policy": policy, "manifests": [configured, *nodes, *jobs]})


def nodes_in_the_lab(path):
    starts = lab.run(path).events.filter(kind="start")
    return {(each.get("trace", 0), each["job"]): each["node"] for each in starts.to_dicts()}


def test_scores(real, write):
    rng, names = random.Random(1), [f"case-{number}" for number in range(CASES)]
    profiles = {name: random_profile(rng, name) for name in names}
    nodes = {name: [random_node(rng, name, index, at % 2) for index in range(5)] for at, name in enumerate(names)}
    pods = [random_pod(rng, name) for name in names for _ in range(PODS_A_CASE)]
    compare_each_step(real, write, profiles, nodes, pods)


def test_scores_for_other_pods(real, write):
    rng, names = random.Random(3), [f"case-{number}" for number in range(CASES)]
    profiles = {name: random_profile(rng, name) for name in names}
    for profile in profiles.values():
        settings = [
            {"name": "InterPodAffinity", "args": {"hardPodAffinityWeight": rng.choice([0, 50])}},
            {"name": "PodTopologySpread", "args": {"defaultingType": "List"}},
        ]
        profile["pluginConfig"] = profile.get("pluginConfig", []) + some(rng, settings, 0.2)
    nodes = {name: [random_node(rng, name, index, False) for index in range(5)] for name in names}
    for each in (each["metadata"] for listed in nodes.values() for each in listed):
        each["labels"] |= {HOST: each["name"], "rack": rng.choice("123")} | dict(
            some(rng, [(ZONE, rng.choice("12"))], 0.8)
        )
    pods = [with_neighbours(rng, random_pod(rng, name)) for name in names for _ in range(PODS_A_CASE)]
    services = [
        {"metadata": {"name": name}, "spec": {"clusterIP": "None", "selector": {"app": f"{name}-a"}}} for name in names
    ]
    compare_each_step(real, write, profiles, nodes, pods, services)


def compare_each_step(real, write, profiles, nodes, pods, services=()):
    every_node = [each for listed in nodes.values() for each in listed]
    chosen = real(configuration(list(profiles.values())), every_node, pods, services)
    scenarios, expected = [], []
    for index, (pod, winner) in enumerate(zip(pods, chosen, strict=True)):
        case, earlier = pod["schedulerName"], range(index - index % PODS_A_CASE, index)
        running = [pods[each] | {"nodeName": chosen[each]} for each in earlier if chosen[each]]
        # Kubernetes draws among equals, and the lab takes the first.
        ordered = sorted(nodes[case], key=lambda each, winner=winner: each["metadata"]["name"] != winner)
        scenarios.append(scenario(configuration([profiles[case]]), ordered, [*running, pod]))
        expected.append(((index, f"pod-{len(running)}"), winner))
    found = nodes_in_the_lab(write("steps.jsonl", "\n".join(scenarios)))
    assert [(key, found.get(key), winner) for key, winner in expected if found.get(key) != winner] == []
    assert chosen.count(None) < len(chosen) / 10


def test_the_search_of_a_large_cluster(real, write):
    """Each node's labels spell its rank, so no choice is a tie. Only with one thread is the real search exact."""
    rng, bits = random.Random(2), {f"bit-{place}": 2**place for place in range(7)}
    ranks = rng.sample(range(128), 128) + [0] * 122
    rng.shuffle(ranks)
    nodes = [
        node(f"n-{index:03}", {key: "" for key, bit in bits.items() if rank & bit}, {"cpu": rng.choice("1222")})
        for index, rank in enumerate(ranks)
    ]
    pods = [
        {"containers": [container("main", {"cpu": rng.choice("12")})], "affinity": preferring(bits)} for _ in range(40)
    ]
    weights = {"score": {"enabled": [{"name": "NodeAffinity", "weight": 1000}]}}
    configured = configuration([{"plugins": weights}]) | {"parallelism": 1}
    chosen = real(configured, nodes, pods)
    found = nodes_in_the_lab(write("large.jsonl", scenario(configured, nodes, pods)))
    assert [found[0, f"pod-{index}"] for index in range(len(pods))] == chosen
