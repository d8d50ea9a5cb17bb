"""Taints, cordons, readiness and affinity, which hold under every policy."""

import json

import polars as pl
import pytest
import yaml

import lab
from tests.support.recordings import failures

POLICIES = ["strict", "fifo", "easy", "srtf", "las", "drf", "volcano", "volcano-1.9", "kueue", "edl-fixed"]
TWO_NODES = "nodes: [{name: a, resources: {gpu: 1}%s}, {name: b, resources: {gpu: 1}}]\n"
JOB = "{name: %s, requests: {gpu: 1}%s}"


def scenario(node="", jobs=("",), changes="", expect=""):
    listed = ", ".join(JOB % (f"j{index}", each and f", {each}") for index, each in enumerate(jobs))
    return TWO_NODES % (node and f", {node}") + f"jobs: [{listed}]\nchanges: [{changes}]\nexpect: [{expect}]\n"


def on(at, **nodes):
    return json.dumps({"at": at, "nodes": {job: {node: 1} if node else {} for job, node in nodes.items()}})


def name_is(operator, name):
    return f"node_affinity: [{{matchFields: [{{key: metadata.name, operator: {operator}, values: [{name}]}}]}}]"


EVICTING, ONLY_A = "{at: 10, node: a, set: {taints: [{key: k, effect: NoExecute}]}}", name_is("In", "a")
CASES = {
    "a taint": scenario("taints: [{key: k, effect: NoSchedule}]", ["", ""], expect=on(0, j0="b", j1=None)),
    "a toleration": scenario(
        "taints: ['k=v:NoSchedule']", ["", "tolerations: [{key: k, value: v}]"], expect=on(0, j0="b", j1="a")
    ),
    "another value": scenario(
        "taints: ['k=v:NoSchedule']", ["", "tolerations: [{key: k, value: w}]"], expect=on(0, j0="b", j1=None)
    ),
    "an affinity": scenario(jobs=[name_is("NotIn", "a")] * 2, expect=on(0, j0="b", j1=None)),
    "the hostname": scenario(jobs=["node_selector: {kubernetes.io/hostname: b}"], expect=on(0, j0="b")),
    "a nodeName passes a cordon": scenario("unschedulable: true", ["node_name: a"], expect=on(0, j0="a")),
    "a cordon evicts nothing": scenario(
        jobs=[f"{ONLY_A}, duration: 20", f"{ONLY_A}, submit: 15"],
        changes="{at: 10, node: a, set: {unschedulable: true}}, {at: 30, node: a, set: {unschedulable: false}}",
        expect=", ".join([on(15, j0="a", j1=None), on(25, j1=None), on(30, j1="a")]),
    ),
    "NoExecute evicts": scenario(jobs=[""], changes=EVICTING, expect=on(10, j0="b") + ", {at: 10, evictions: {j0: 1}}"),
    "unless it is tolerated": scenario(jobs=["tolerations: [{key: k}]"], changes=EVICTING, expect=on(99, j0="a")),
    "an unready node keeps its pods for five minutes": scenario(
        changes="{at: 10, node: a, set: {ready: false}}, {at: 20, node: a, set: {labels: {x: z}}}",
        expect=on(309, j0="a") + ", " + on(310, j0="b"),
    ),
    "and for good if it recovers": scenario(
        changes="{at: 10, node: a, set: {ready: false}}, {at: 200, node: a, set: {ready: true}}", expect=on(400, j0="a")
    ),
}


@pytest.mark.parametrize("policy", POLICIES)
def test_node_rules(write, monkeypatch, policy):
    monkeypatch.setenv("LAB_JIT", "never")
    lines = (json.dumps(yaml.safe_load(text) | {"name": name, "policy": policy}) for name, text in CASES.items())
    path = write("cases.jsonl", "\n".join(lines))
    assert failures(path) == []
    assert lab.run(path, policy).violations.filter(invariant="node-allowed").is_empty()


def test_a_wrong_node_fails(write):
    assert [each for *_, each in failures(write("s.yaml", scenario(expect=on(0, j0="b"))))] == [
        ("at 0: the placement of j0 is 1 on a, expected 1 on b",)
    ]


@pytest.mark.thorough
def test_kueues_recordings(shared):
    assert failures(shared / "cases/recorded/clusters/kueue-cluster.jsonl") == []


@pytest.mark.parametrize(
    "name", ["a toleration", "a cordon evicts nothing", "NoExecute evicts", "a nodeName passes a cordon"]
)
@pytest.mark.parametrize("through", ["import", "volcano", "kueue"])
def test_they_are_stored_and_exported(write, tmp_path, name, through):
    path, out = write("s.yaml", CASES[name]), tmp_path / "out"
    policy = "fifo" if through == "import" else through
    lab.load(path, out=out) if through == "import" else lab.export(path, through, out=out)
    again = out if through == "import" else out / "manifests.yaml"
    before, after = (lab.run(each, policy).events.select("time", "kind", "job", "node") for each in (path, again))
    assert before.rows() == after.rows()


def test_a_table_of_nodes_takes_taints_as_kubectl_writes_them(write, tmp_path):
    write("t/nodes.csv", 'name,gpu,Taints,unschedulable\na,1,"x:NoExecute,k=v:NoSchedule",\nb,1,<none>,yes\nc,1,,\n')
    write("t/jobs.csv", "submit,duration,gpu\n0,1,1\n")
    assert lab.run(tmp_path / "t", "fifo").events.filter(kind="start")["node"].to_list() == ["c"]


def test_the_column_of_format_1_is_split(write, tmp_path):
    rules = {
        "affinity": [[{"key": "zone", "operator": "Exists", "values": []}]],
        "tolerations": [{"key": "k", "operator": "Exists", "value": "", "effect": ""}],
    }
    write("t/nodes.csv", "name,gpu,labels,taints\na,1,,\nb,1,zone=x,k:NoSchedule\n")
    jobs = pl.DataFrame({"submit": [0], "duration": [1], "gpu": [1], "node_rules": [json.dumps(rules)]})
    jobs.write_parquet(tmp_path / "t/jobs.parquet")
    assert lab.run(tmp_path / "t", "fifo").events.filter(kind="start")["node"].to_list() == ["b"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"jobs": ["tolerations: [{operator: Equal}]"]}, "s.yaml:2: jobs[0].tolerations[0].key: this is required"),
        ({"jobs": ["tolerations: [{key: k, operator: exists}]"]}, "did you mean 'Exists'?"),
        ({"jobs": ["tolerations: [{key: k, tolerationSeconds: 5}]"]}, "this needs `effect: NoExecute`"),
        ({"jobs": ["node_affinity: [{matchExpression: []}]"]}, "did you mean 'matchExpressions'?"),
        ({"jobs": ["node_affinity: [{matchExpressions: [{key: k, operator: In}]}]"]}, "values: In needs values"),
        ({"node": "taints: [{key: k}]"}, "s.yaml:1: nodes[0].taints[0].effect: this is required"),
        ({"node": "taints: [k]"}, "'k' is not a taint"),
        ({"changes": "{at: 1, node: c, set: {ready: false}}"}, "there is no node 'c'"),
        ({"changes": "{at: 1, node: a, set: {weight: 2}}"}, "of a node, a change can set only"),
        ({"changes": "{at: 1, remove_node: a}, {at: 2, node: a, set: {ready: no}}"}, "is not there at that time"),
    ],
)
def test_a_malformed_rule_is_refused(write, call, parts, message):
    status, _, errors = call("run", write("s.yaml", scenario(**parts)))
    assert (status, message in errors) == (2, True), errors


@pytest.mark.parametrize(
    ("node", "caveat"),
    [
        ("ready: false", "pods that tolerate a node that is not ready"),
        ("taints: ['k:NoExecute']", "pods that start on a node whose taint they tolerate for a while"),
    ],
)
def test_what_is_not_modelled_fails_the_gate(write, call, node, caveat):
    tolerations = "tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 9}, {operator: Exists}]"
    status, output, errors = call("check", write("s.yaml", scenario(node, [tolerations])))
    assert (status, caveat in output + errors) == (1, True)


@pytest.mark.parametrize("policy", ["fifo", "volcano", "kueue"])
@pytest.mark.parametrize(
    ("node", "job", "words", "remedy"),
    [
        ("taints: ['k=v:NoSchedule']", "", "1 has the untolerated taint k=v:NoSchedule", "tolerate k=v:NoSchedule"),
        ("unschedulable: true", "", "1 is cordoned", "uncordon a"),
        ("ready: false", "", "1 is not ready", "make a ready"),
        ("", name_is("In", "b"), "its node affinity, metadata.name in (b)", "drop the job's node_affinity"),
    ],
)
def test_explain_names_the_rule(write, call, policy, node, job, words, remedy):
    path = write("s.yaml", scenario(node, [name_is("In", "b"), job]))
    output = " ".join(call("explain", path, "j1", "-p", policy, "--at", 1)[1].split())
    assert (words in output, remedy in output) == (True, True), output


def kueue(kind, name, **spec):
    return {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": {"name": name}, "spec": spec}


def with_flavors(write, job, nodes=(), **flavors):
    quotas = [{"name": name, "resources": [{"name": "cpu", "nominalQuota": 1}]} for name in flavors]
    groups = [{"coveredResources": ["cpu"], "flavors": quotas}]
    manifests = [kueue("ResourceFlavor", name, **spec) for name, spec in flavors.items()]
    manifests.append(kueue("ClusterQueue", "q", namespaceSelector={}, resourceGroups=groups))
    jobs = [{"name": "j", "queue": "q", "requests": {"cpu": 1}} | job] if job is not None else []
    return write("s.yaml", json.dumps({"policy": "kueue", "nodes": nodes, "manifests": manifests, "jobs": jobs}))


def test_explain_names_each_flavor_that_is_passed_over(write, call):
    spot, east = {"nodeTaints": [{"key": "spot", "effect": "NoSchedule"}]}, {"nodeLabels": {"zone": "east"}}
    path = with_flavors(write, {"node_selector": {"zone": "west"}}, spot=spot, east=east)
    output = " ".join(call("explain", path, "j")[1].split())
    assert "spot is passed over: its pods do not tolerate the flavor's taint spot:NoSchedule" in output
    assert "east is passed over: its pods select zone=west, and the flavor has zone=east" in output


@pytest.mark.parametrize(
    ("job", "flavor", "is_found"),
    [
        (None, {}, True),
        ({}, {}, True),
        (None, {"tolerations": [{"key": "k"}]}, False),
        (None, {"nodeTaints": [{"key": "k", "effect": "NoSchedule"}]}, False),
        ({"tolerations": [{"key": "k"}]}, {}, False),
    ],
)
def test_lint_finds_a_queue_that_can_reach_no_node(write, call, job, flavor, is_found):
    nodes = [{"name": "n", "resources": {"cpu": 1}, "taints": ["k:NoSchedule"]}]
    assert ("queue-reaches-no-node" in call("lint", with_flavors(write, job, nodes, f=flavor))[1]) == is_found


def gpu_nodes(write, name, *taints):
    nodes = [{"name": f"n{index}", "resources": {"gpu": 1}, "taints": each} for index, each in enumerate(taints)]
    return write(name, json.dumps({"nodes": nodes}))


GPU_TAINT = "nvidia.com/gpu=present:NoSchedule"


@pytest.mark.parametrize(
    ("column", "taints", "started"),
    [("user", [GPU_TAINT] * 2, 2), ("tolerations", [GPU_TAINT] * 2, 0), ("user", [GPU_TAINT, ""], 1)],
)
def test_tolerations_are_assumed_only_if_nothing_could_run_otherwise(write, column, taints, started):
    jobs = write("jobs.csv", f"submit,duration,gpu,{column}\n0,1,1,\n0,1,1,\n")
    result = lab.run(jobs, "fifo", cluster=gpu_nodes(write, "n.yaml", *taints))
    assert result.events.filter(kind="start", time=0).height == started


def test_a_stored_scenario_is_assumed_nothing(write, tmp_path):
    path = write(
        "s.yaml", f"nodes: [{{name: n, resources: {{gpu: 1}}, taints: '{GPU_TAINT}'}}]\njobs: [{JOB % ('j', '')}]"
    )
    lab.load(path, out=tmp_path / "stored")
    assert lab.run(tmp_path / "stored", "fifo").events["kind"].to_list() == ["reject"]


def test_the_gate_does_not_assume_that_jobs_tolerate_a_new_taint(write, call):
    jobs = write("jobs.csv", "submit,duration,gpu\n0,1,1\n")
    plain, tainted = gpu_nodes(write, "a.yaml", ""), gpu_nodes(write, "b.yaml", GPU_TAINT)
    status, output, _ = call("check", jobs, "--cluster", tainted, "--against", plain)
    assert (status, "assumed-tolerations" in output) == (1, True)
    assert call("check", jobs, "--cluster", tainted, "--against", gpu_nodes(write, "c.yaml", GPU_TAINT))[0] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("  tolerations: [{key: 'spot=true', operator: Exists}]", r"tolerations\[0\].key: 'spot=true'"),
        ("  node_affinity: [{matchExpressions: [{key: a b, operator: Exists}]}]", r"\.key: 'a b'"),
        ("\ttolerations: []", "indented with a tab"),
        ("  tolerations:\N{NO-BREAK SPACE}[]: a: b", "no-break space"),
        ("```", "Markdown"),
    ],
)
def test_a_slip_of_typing_is_named_with_its_line(write, line, message):
    with pytest.raises(lab.InputError, match=rf"s\.yaml:4: .*{message}"):
        lab.run(write("s.yaml", f"jobs:\n- name: j\n  requests: {{gpu: 1}}\n{line}\n"))
