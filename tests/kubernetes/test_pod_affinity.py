"""Required pod affinity, anti-affinity and host ports, under every scheduler."""

import json
import random

import polars as pl
import pytest
import yaml

import lab
from lab.commands.inputs import Inputs
from lab.model.errors import InputError
from lab.replay.pack import pack
from lab.schedulers.policies import named_choice, read_policy
from tests.support.replays import INTERPRETED, assert_same, outcome

HOST = "kubernetes.io/hostname"
POLICIES = ["greedy", "easy", "drf", "srtf", "strict", "kueue", "volcano", "volcano-1.9", "edl"]
NODES = [
    {"name": "a", "count": 2, "resources": {"cpu": 4}, "labels": {"zone": "a"}},
    {"name": "b", "count": 3, "resources": {"cpu": 4}, "labels": {"zone": "b"}},
]


def term(key, **labels):
    return {"topologyKey": key, "labelSelector": {"matchLabels": labels}}


def own_pods(key, how="matchLabelKeys"):
    return {"topologyKey": key, "labelSelector": {}, how: ["job-name"]}


def job(name, replicas=1, cpu=1, **more):
    return {"name": name, "replicas": replicas, "requests": {"cpu": cpu}, **more}


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_JIT", "never")

    def write(*jobs, nodes=NODES, **more):
        path = tmp_path / "s.yaml"
        path.write_text(yaml.safe_dump({"nodes": nodes, "jobs": list(jobs), **more}, sort_keys=False))
        return path

    return write


def trace_of(path, policy="fifo"):
    return Inputs(path, (), (), "UTC").batches_under(read_policy(named_choice(policy)))[0].load()


def starts(path, policy):
    """By job, the time and node of each pod that starts."""
    events, replayed = outcome(trace_of(path, policy), read_policy(named_choice(policy)), compiled=False)
    assert "node-allowed" not in replayed.violations["invariant"].to_list()
    found = {}
    for row in events.filter(pl.col("kind") == "start").to_dicts():
        found.setdefault(row["job"], []).extend([(row["time"], row["node"])] * row["pods"])
    return found


def nodes_of(pods):
    return sorted(node for _, node in pods)


each_policy = pytest.mark.parametrize("policy", POLICIES)


@each_policy
def test_a_job_keeps_its_own_pods_apart_and_no_others(scenario, policy):
    apart = {"pod_anti_affinity": [own_pods(HOST)]}
    found = starts(scenario(job("x", 5, **apart), job("y", 5, **apart)), policy)
    assert nodes_of(found["x"]) == nodes_of(found["y"]) == ["a-0", "a-1", "b-0", "b-1", "b-2"]


@each_policy
def test_a_running_pod_keeps_out_those_that_it_avoids(scenario, policy):
    shy = job("shy", duration=50, pod_anti_affinity=[term("zone", app="web")], preemptible=False)
    web = job("web", submit=1, pod_labels={"app": "web"}, node_selector={"zone": "a"})
    found = starts(scenario(shy | {"node_selector": {"zone": "a"}}, web), policy)
    assert found["web"][0][0] == 50


@each_policy
def test_a_pod_starts_in_the_instant_in_which_a_later_peer_does(scenario, policy):
    if policy in ("easy", "drf"):
        pytest.skip("they wait for the head of the line")
    needy = job("needy", pod_affinity=[term("zone", app="db")])
    found = starts(scenario(needy, job("db", submit=5, pod_labels={"app": "db"}, node_selector={"zone": "b"})), policy)
    assert [(time, node[0]) for time, node in found["needy"]] == [(5, "b")]


@each_policy
def test_host_ports_clash_by_protocol_and_address(scenario, policy):
    ports = [[80], [{"hostPort": 80, "protocol": "UDP"}], [{"hostPort": 81, "hostIP": "10.0.0.1"}]]
    ports += [[{"hostPort": 81, "hostIP": "10.0.0.2"}], [81]]
    jobs = [job(f"j{at}", submit=at, duration=50, host_ports=each, preemptible=False) for at, each in enumerate(ports)]
    found = starts(scenario(*jobs, nodes=[{"name": "n", "resources": {"cpu": 8}}]), policy)
    assert [found[f"j{at}"][0][0] for at in range(5)] == [0, 1, 2, 3, 53]


@pytest.mark.parametrize("policy", ["fifo", "strict"])
def test_a_gang_that_needs_itself_takes_a_domain_that_holds_it(scenario, policy):
    found = starts(scenario(job("x", 3, 4, pod_affinity=[own_pods("zone")])), policy)
    assert nodes_of(found["x"]) == ["b-0", "b-1", "b-2"]


def test_a_node_without_the_key_suits_anti_affinity_and_not_affinity(scenario):
    nodes = [{"name": "bare", "resources": {"cpu": 8}}, *NODES]
    jobs = job("apart", 3, pod_anti_affinity=[own_pods("zone")]), job("close", pod_affinity=[own_pods("zone")])
    found = starts(scenario(*jobs, nodes=nodes), "fifo")
    assert (nodes_of(found["apart"]), nodes_of(found["close"])) == (["bare"] * 3, ["a-0"])


def test_jobs_take_a_zone_each_by_mismatched_keys(scenario):
    alone = {"pod_anti_affinity": [own_pods("zone", "mismatchLabelKeys")], "duration": 10}
    found = starts(scenario(*(job(name, 2, **alone) for name in "xyz")), "greedy")
    assert found == {"x": [(0, "a-0")] * 2, "y": [(0, "b-0")] * 2, "z": [(10, "a-0")] * 2}


@pytest.mark.parametrize(
    ("scope", "node"),
    [
        ({}, "a-0"),
        ({"namespaces": ["red"]}, "a-1"),
        ({"namespaceSelector": {}}, "a-1"),
        ({"namespaceSelector": {"matchLabels": {"tier": "gold"}}}, "a-1"),
        ({"namespaceSelector": {"matchLabels": {"tier": "tin"}}}, "a-0"),
    ],
)
def test_a_term_sees_the_namespaces_that_it_names(scenario, scope, node):
    red = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "red", "labels": {"tier": "gold"}}}
    web = job("web", namespace="red", pod_labels={"app": "web"})
    path = scenario(web, job("shy", pod_anti_affinity=[term(HOST, app="web") | scope]), manifests=[red])
    assert nodes_of(starts(path, "fifo")["shy"]) == [node]


def test_srtf_evicts_the_job_that_a_shorter_one_avoids(scenario):
    jobs = job("long", duration=100, host_ports=[80]), job("short", submit=1, duration=5, host_ports=[80])
    found = starts(scenario(*jobs, nodes=[{"name": "n", "resources": {"cpu": 8}}]), "srtf")
    assert found == {"long": [(0, "n"), (6, "n")], "short": [(1, "n")]}


@pytest.mark.parametrize(("version", "start"), [("1.9", 1), ("1.12", 100), ("1.15", 1)])
def test_volcano_preempts_through_anti_affinity_in_some_versions(scenario, version, start):
    low = job("low", cpu=4, duration=100, pod_labels={"app": "low"})
    high = job("high", cpu=4, submit=1, priority=9, pod_anti_affinity=[term(HOST, app="low")])
    tiers = [{"plugins": [{"name": "priority"}, {"name": "predicates"}]}]
    policy = {"extends": f"volcano-{version}", "actions": "enqueue, allocate, preempt", "tiers": tiers}
    assert starts(scenario(low, high, nodes=[{"name": "n", "resources": {"cpu": 4}}]), policy)["high"][0][0] == start


@pytest.mark.parametrize(
    ("argument", "rules", "words"),
    [
        ("PodAffinity", {"pod_anti_affinity": [own_pods(HOST)]}, "anti-affinity"),
        ("PodAffinity", {"pod_affinity": [term(HOST, app="none")]}, "pod affinity"),
        ("NodePorts", {"host_ports": [80]}, "host port"),
    ],
)
def test_the_auditor_sees_what_a_predicate_that_is_off_lets_through(scenario, argument, rules, words):
    predicates = {"name": "predicates", "arguments": {f"predicate.{argument}Enable": False}}
    policy = read_policy(named_choice({"extends": "volcano", "tiers": [{"plugins": [predicates]}]}))
    path = scenario(job("x", 2, **rules), nodes=[{"name": "n", "resources": {"cpu": 4}}])
    violations = outcome(trace_of(path), policy, compiled=False)[1].violations
    (message,) = violations.filter(invariant="node-allowed")["message"]
    assert words in message


def test_jobs_with_terms_of_their_own_share_a_class(scenario):
    path = scenario(job("x", 2, count=50, pod_anti_affinity=[own_pods(HOST), own_pods("zone", "mismatchLabelKeys")]))
    arrays = pack(trace_of(path), read_policy(named_choice("fifo")), 0, True).inputs.arrays
    assert len(arrays["job_classes"]) == 1
    assert len(arrays["links"]) <= 6 * 50


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({"labelSelector": {}}, "topologyKey"),
        ({"topologyKey": "zone", "matchLabelKeys": ["a"]}, "needs a labelSelector"),
        ({"topologyKey": "zone", "labelSelector": {"app": "web"}}, "unknown key 'app'"),
        (term("zone") | {"labelSelector": {"matchExpressions": [{"key": "a", "operator": "In"}]}}, "needs values"),
    ],
)
def test_a_malformed_term_is_refused_with_its_line(scenario, written, words):
    with pytest.raises(InputError, match=rf"s\.yaml:\d+.*{words}"):
        trace_of(scenario(job("x", pod_affinity=[written])))


def manifest(version, kind, name, spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def template(*terms, **spec):
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": list(terms)}}
    main = {"name": "main", "resources": {"requests": {"cpu": 1}}, "ports": [{"containerPort": 23456}]}
    return {"metadata": {"labels": {"unread": "x"}}, "spec": {"containers": [main], "affinity": affinity, **spec}}


def test_pods_have_the_labels_of_their_own_controller(scenario):
    roles = {"Worker": {"replicas": 2, "template": template(term(HOST, **{"training.kubeflow.org/job-name": "torch"}))}}
    task = {"name": "w", "replicas": 2, "template": template(term(HOST, **{"job-name": "vc"}))}
    manifests = [
        manifest("kubeflow.org/v1", "PyTorchJob", "torch", {"pytorchReplicaSpecs": roles}),
        manifest("batch.volcano.sh/v1alpha1", "Job", "vc", {"tasks": [task]}),
        manifest("batch/v1", "Job", "net", {"parallelism": 2, "template": template(hostNetwork=True)}),
    ]
    path = scenario(manifests=manifests)
    assert {name: len(set(pods)) for name, pods in starts(path, "greedy").items()} == {"torch": 2, "vc": 1, "net": 2}
    assert "unread" not in "".join(trace_of(path).jobs["pod_labels"])


def test_a_label_that_differs_within_a_task_is_named_as_not_modelled(scenario):
    by_index = own_pods(HOST) | {"matchLabelKeys": ["batch.kubernetes.io/job-completion-index"]}
    path = scenario(manifests=[manifest("batch/v1", "Job", "x", {"template": template(by_index)})])
    assert any("job-completion-index" in each.subject for each in trace_of(path).notes.caveats.values())


@pytest.mark.parametrize("target", ["volcano", "kueue"])
def test_an_export_runs_as_its_scenario(scenario, tmp_path, target):
    apart = job("x", 3, pod_anti_affinity=[own_pods(HOST)], pod_affinity=[term("zone", app="db")])
    path = scenario(job("db", 3, pod_labels={"app": "db"}, host_ports=[80], node_selector={"zone": "b"}), apart)
    lab.export(path, to=target, out=tmp_path / "out")
    assert starts(tmp_path / "out/manifests.yaml", target) == starts(path, target)


def test_explain_names_the_term_and_the_job_in_the_way(scenario):
    web = job("web", pod_labels={"app": "web"}, pod_anti_affinity=[term("zone", app="batch")], duration=9)
    path = scenario(web, job("late", pod_labels={"app": "batch"}), nodes=NODES[:1])
    (cause,) = lab.explain(path, "late", policy="greedy", at="1").causes
    assert "anti-affinity for app=batch by zone rules out 2 nodes with room, because of web" in cause.message


@pytest.mark.parametrize(
    ("pods", "words"),
    [
        (job("x", 3, pod_anti_affinity=[own_pods("zone")]), "leaves places for 2"),
        (job("x", 6, host_ports=[80]), "leaves places for 5"),
        (job("x", 13, pod_affinity=[own_pods("zone")]), "room for 12 in the largest domain"),
        (job("x", pod_affinity=[own_pods("rack")]), "room for 0 on the nodes that have the key"),
        (job("x", 5, pod_anti_affinity=[own_pods(HOST)]), None),
    ],
)
def test_lint_finds_a_gang_that_lacks_domains(scenario, pods, words):
    findings = [str(each) for each in lab.lint(scenario(pods), policy="fifo").findings.rows()]
    assert [words in each for each in findings] == [True] * bool(words)


def random_term(rng):
    app = {"key": "app", "operator": rng.choice(["In", "In", "NotIn"]), "values": [rng.choice("pq")]}
    key = rng.choice([HOST, HOST, "zone"])
    by_app = {"topologyKey": key, "labelSelector": {"matchExpressions": [app]}}
    return rng.choice([by_app, by_app, own_pods(key), own_pods(key), own_pods(key, "mismatchLabelKeys")])


def random_scenario(seed, with_affinity):
    rng = random.Random(seed)

    def pods(name):
        return job(name, rng.randint(1, 3), rng.randint(1, 2)) | {
            "pod_labels": {"app": rng.choice("pqr")},
            "pod_anti_affinity": [random_term(rng) for _ in range(rng.choice([0, 0, 1, 1, 2]))],
            "pod_affinity": [random_term(rng)] * (with_affinity and rng.random() < 0.3),
            "host_ports": [80] * (rng.random() < 0.15),
        }

    kinds = [
        rng.choice([pods("x"), pods("x") | {"min_replicas": 1}, {"tasks": [pods("a"), pods("b")]}]) for _ in range(3)
    ]
    jobs = [
        rng.choice(kinds)
        | {"name": f"j{at}", "submit": rng.randint(0, 8), "duration": rng.randint(1, 12)}
        | {"queue": rng.choice("mn"), "priority": rng.choice([0, 0, 1])}
        for at in range(rng.randint(3, 8))
    ]
    nodes = [
        {
            "name": f"n{at}",
            "resources": {"cpu": rng.randint(2, 5)},
            "labels": rng.choice([{}, *[{"zone": "ab"[at % 2]}] * 4]),
        }
        for at in range(rng.randint(2, 5))
    ]
    return {"name": f"s{seed}", "nodes": nodes, "jobs": jobs}


def selects(written, own, labels):
    for each in written["labelSelector"].get("matchExpressions", ()):
        if (labels[each["key"]] in each["values"]) != (each["operator"] == "In"):
            return False
    are_alike = all(labels[key] == own[key] for key in written.get("matchLabelKeys", ()))
    return are_alike and all(labels[key] != own[key] for key in written.get("mismatchLabelKeys", ()))


def assert_no_two_pods_clash(scenario, events):
    """By the words of Kubernetes' documentation, and with none of the lab's matching."""
    places = {each["name"]: each["labels"] | {HOST: each["name"]} for each in scenario["nodes"]}
    specs = {
        (each["name"], task["name"] if "tasks" in each else None): task
        | {"labels": task["pod_labels"] | {"job-name": each["name"]}}
        for each in scenario["jobs"]
        for task in each.get("tasks", [each])
    }
    running = []
    for row in events.filter(pl.col("kind").is_in(["start", "stop"])).to_dicts():
        pod = (specs.get((row["job"], row["task"])) or specs[row["job"], None], places[row["node"]])
        for _ in range(row["pods"]):
            if row["kind"] == "stop":
                running.remove(pod)
                continue
            for (one, here), (other, there) in (pair for each in running for pair in ((pod, each), (each, pod))):
                assert not (one["host_ports"] and other["host_ports"] and here == there), row
                for each in one["pod_anti_affinity"]:
                    key = each["topologyKey"]
                    is_beside = key in here and here[key] == there.get(key)
                    assert not (is_beside and selects(each, one["labels"], other["labels"])), row
            running.append(pod)


EVICTING = {"extends": "volcano", "actions": "enqueue, allocate, preempt, reclaim, backfill"}
SCORING = [{"extends": "greedy", "placement": each} for each in ("spread", "random", "kube-scheduler")]


@pytest.mark.sampled(3)
@pytest.mark.parametrize("with_affinity", [False, True])
@pytest.mark.parametrize("name", [*POLICIES, "fifo", "las", EVICTING, *SCORING], ids=str)
def test_random_terms_hold_with_and_without_fast_paths(tmp_path, name, with_affinity):
    scenarios = [random_scenario(seed, with_affinity) for seed in range(INTERPRETED // 4)]
    path, policy = tmp_path / "random.jsonl", read_policy(named_choice(name))
    path.write_text("\n".join(map(json.dumps, scenarios)))
    trace = trace_of(path, name)
    plain, replayed = outcome(trace, policy, compiled=None, fast_paths=False)
    events, quick = outcome(trace, policy, compiled=None, index_from=1)
    assert_same(events, plain)
    assert sorted(quick.violations.rows()) == sorted(replayed.violations.rows())
    for number, each in enumerate(scenarios):
        assert_no_two_pods_clash(each, events.filter(trace=number))
    broken = quick.violations.filter((pl.col("invariant") == "node-allowed") | (name == "strict"))
    assert broken.rows() == []
