"""Preferred pod affinity and topology spread, under kube-scheduler and under Volcano's nodeorder."""

import json
import random
from collections import Counter

import pytest

import lab
from lab.commands.inputs import Inputs
from tests.support.replays import assert_same, outcome

HOST = "kubernetes.io/hostname"
NODES = [{"name": "n", "count": 3, "resources": {"cpu": 8, "memory": "8Gi"}}]
SMALL = {"cpu": 1, "memory": "1Gi"}
PACKING = {"extends": "kueue", "kube_scheduler": {"strategy": "MostAllocated"}}
POD = {"spec": {"containers": [{"name": "main", "resources": {"requests": SMALL}}]}}
OF_DB = {"topologyKey": HOST, "labelSelector": {"matchLabels": {"job-name": "db"}}}


def volcano(version="1.15", **weights):
    arguments = {"leastrequested.weight": 0, "mostrequested.weight": 1}
    arguments |= {f"{name}.weight": weight for name, weight in weights.items()}
    plugins = [{"name": "gang"}, {"name": "predicates"}, {"name": "nodeorder", "arguments": arguments}]
    return {"scheduler": "volcano", "version": version, "actions": "enqueue, allocate", "tiers": [{"plugins": plugins}]}


@pytest.fixture
def placed(write):
    def run(policy, job=None, **scenario):
        result = lab.run(write("scenario.json", json.dumps({"policy": policy, "nodes": NODES} | scenario)))
        assert result.summary["caveats"] == []
        assert result.violations.is_empty()
        pods = Counter()
        for each in result.events.filter(kind="start").to_dicts():
            pods[each["node"]] += each["pods"] * (job in (None, each["job"]))
        return dict(+pods)

    return run


def manifest(version, kind, spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": "web"}, "spec": spec}


def volcano_job(**plugins):
    tasks = [{"name": "main", "replicas": 3, "template": POD}]
    return manifest("batch.volcano.sh/v1alpha1", "Job", {"plugins": plugins, "tasks": tasks})


def job_set(**spec):
    jobs = [{"name": "main", "replicas": 3, "template": {"spec": {"template": POD}}}]
    return manifest("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": jobs} | spec)


DEPLOYMENT = manifest("apps/v1", "Deployment", {"replicas": 3, "template": POD})
APART, TOGETHER = {"n-0": 1, "n-1": 1, "n-2": 1}, {"n-0": 3}


@pytest.mark.parametrize("policy", [PACKING, volcano()], ids=["kube-scheduler", "volcano"])
@pytest.mark.parametrize(
    ("given", "nodes"),
    [
        (DEPLOYMENT, APART),
        (DEPLOYMENT | {"kind": "StatefulSet"}, APART),
        (job_set(), APART),
        (volcano_job(svc=[]), APART),
        (job_set(network={"enableDNSHostnames": False}), TOGETHER),
        (volcano_job(), TOGETHER),
        (manifest("batch/v1", "Job", {"parallelism": 3, "template": POD}), TOGETHER),
    ],
)
def test_which_pods_are_spread_by_default(placed, policy, given, nodes):
    assert placed(policy, manifests=[given]) == nodes


@pytest.mark.parametrize(
    "policy",
    [
        PACKING | {"kube_scheduler": {"strategy": "MostAllocated", "spreads_by_default": False}},
        PACKING | {"kube_scheduler": {"strategy": "MostAllocated", "weights": {"PodTopologySpread": 0}}},
        {"extends": "fifo", "placement": "best-fit"},
        volcano(podtopologyspread=0),
        volcano("1.6"),
    ],
)
def test_schedulers_that_do_not_spread(placed, policy):
    assert placed(policy, manifests=[DEPLOYMENT]) == TOGETHER


def test_an_import_keeps_the_spreading(write, tmp_path):
    lab.load(write("web.json", json.dumps(DEPLOYMENT)), out=tmp_path / "trace")
    nodes = write("nodes.json", json.dumps({"nodes": NODES}))
    result = lab.run(tmp_path / "trace", "kueue", cluster=nodes, set="policy.kube_scheduler.strategy=MostAllocated")
    assert sorted(result.events.filter(kind="start")["node"]) == list(APART)


@pytest.mark.parametrize("policy", [PACKING, volcano(), volcano("1.5"), volcano("0.4.2")])
@pytest.mark.parametrize(("key", "node"), [("preferred_pod_affinity", "n-0"), ("preferred_pod_anti_affinity", "n-1")])
def test_a_preferred_term_counts_for_both_pods(placed, policy, key, node):
    of_web = OF_DB | {"labelSelector": {"matchLabels": {"job-name": "web"}}}
    db, web = {"name": "db", "requests": SMALL}, {"name": "web", "requests": SMALL, "submit": 1}
    assert placed(policy, "web", jobs=[db, web | {key: [{"weight": 1, "podAffinityTerm": OF_DB}]}]) == {node: 1}
    assert placed(policy, "web", jobs=[db | {key: [{"weight": 1, "podAffinityTerm": of_web}]}, web]) == {node: 1}


def test_a_preference_outweighs_the_emptier_node(placed):
    web = {"name": "web", "requests": SMALL, "submit": 1}
    liking = web | {"preferred_pod_affinity": [{"weight": 1, "podAffinityTerm": OF_DB}]}
    assert placed("kueue", "web", jobs=[{"name": "db", "requests": SMALL}, web]) == {"n-1": 1}
    assert placed("kueue", "web", jobs=[{"name": "db", "requests": SMALL}, liking]) == {"n-0": 1}


def test_a_written_constraint_replaces_the_default(placed):
    nodes = [NODES[0] | {"name": zone, "count": 2, "labels": {"rack": zone}} for zone in "ab"]
    spread = [{"topologyKey": "rack", "maxSkew": 1, "labelSelector": {"matchLabels": {"job-name": "web"}}}]
    job = {"name": "web", "replicas": 4, "requests": SMALL, "spread_with": "job", "topology_spread": spread}
    assert placed(PACKING, jobs=[job], nodes=nodes) == {"a-0": 2, "b-0": 2}


@pytest.mark.parametrize("target", ["kueue", "volcano"])
def test_an_export_keeps_the_scores(write, tmp_path, target):
    nodes = [NODES[0] | {"name": zone, "labels": {"rack": zone, "topology.kubernetes.io/zone": zone}} for zone in "ab"]
    pair = {"replicas": 2, "requests": SMALL}
    jobs = [
        pair | {"name": "db", "spread_with": "job"},
        pair | {"name": "web", "preferred_pod_anti_affinity": [{"weight": 9, "podAffinityTerm": OF_DB}]},
        pair | {"name": "log", "topology_spread": [OF_DB | {"maxSkew": 1}]},
    ]
    policy = PACKING if target == "kueue" else volcano()
    path = write("s.json", json.dumps({"policy": policy, "nodes": nodes, "jobs": jobs}))
    lab.export(path, to=target, out=tmp_path / "out")
    for source in (path, tmp_path / "out/manifests.yaml"):
        starts = lab.run(source).events.filter(kind="start").sort("job", "node")["job", "node"]
        assert starts.unique(maintain_order=True).rows() == [
            ("db", "a-0"),
            ("db", "b-0"),
            ("log", "a-1"),
            ("web", "a-1"),
        ]


def test_a_malformed_constraint_is_refused_with_its_place(write):
    constraint = {"topologyKey": HOST, "maxSkew": 0, "whenUnsatisfiable": "ScheduleAnyway"}
    pod = {"spec": POD["spec"] | {"topologySpreadConstraints": [constraint]}}
    path = write("web.yaml", json.dumps(manifest("apps/v1", "Deployment", {"template": pod})))
    with pytest.raises(lab.InputError, match=r"web.yaml:1: .*topologySpreadConstraints\[0\].maxSkew"):
        lab.run(path)


def random_job(rng, name):
    term = {"topologyKey": rng.choice([HOST, "rack"]), "labelSelector": {"matchLabels": {"app": rng.choice("ab")}}}
    rules = {
        "spread_with": rng.choice(["job", "shared"]),
        "topology_spread": [term | {"maxSkew": rng.randint(1, 3)}],
        rng.choice(["preferred_pod_affinity", "preferred_pod_anti_affinity"]): [{"weight": 5, "podAffinityTerm": term}],
    }
    job = {"name": name, "submit": rng.randrange(20), "duration": rng.randint(5, 30), "priority": rng.randrange(2)}
    job |= {"replicas": rng.randint(1, 4), "min_replicas": 1, "requests": {"cpu": rng.choice([2, 4])}}
    return job | {"pod_labels": {"app": rng.choice("ab")}} | {key: rules[key] for key in rules if rng.random() < 0.4}


EVICTING = volcano() | {"actions": "enqueue, allocate, preempt"}
EVICTING["tiers"] = [{"plugins": [{"name": "priority"}, *EVICTING["tiers"][0]["plugins"]]}]
SCORING = [{"extends": name, "placement": "kube-scheduler"} for name in ("kueue", "easy", "srtf", "strict")]


@pytest.mark.parametrize("policy", [*SCORING, EVICTING], ids=lambda each: each.get("extends", "volcano"))
def test_fast_paths_change_no_event(write, policy):
    rng = random.Random(7)
    nodes = [NODES[0] | {"name": rack, "count": 2, "labels": {"rack": rack}} for rack in "ab"]
    scenarios = [{"nodes": nodes, "jobs": [random_job(rng, f"j{each}") for each in range(10)]} for _ in range(4)]
    path = write("s.jsonl", "\n".join(map(json.dumps, scenarios)))
    [batch] = Inputs(path, (), (), "UTC").batches(str(write("policy.json", json.dumps(policy))))
    quick, plain = (outcome(batch.load(), batch.policy, False, fast_paths=on)[0] for on in (True, False))
    assert_same(quick, plain)
