"""What a job's namespace decides: its LocalQueue, whether Kueue takes it, its defaults, and its queue under Volcano."""

import json

import pytest

import lab
from lab.model.errors import InputError

KUEUE = "kueue.x-k8s.io/v1beta2"
NODES = [{"name": "n", "resources": {"cpu": 64, "memory": "64Gi", "gpu": 8}}]
TEAM_A = {"matchLabels": {"team": "a"}}


def of(version, kind, name, namespace=None, metadata=None, **spec):
    return {
        "apiVersion": version,
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace, **(metadata or {})},
        "spec": spec,
    }


def namespace(name, **labels):
    return of("v1", "Namespace", name, metadata={"labels": labels})


def cluster_queue(selector, cpus=4, **spec):
    flavors = [{"name": "f", "resources": [{"name": "cpu", "nominalQuota": cpus}]}]
    groups = [{"coveredResources": ["cpu"], "flavors": flavors}]
    return of(KUEUE, "ClusterQueue", "cq", namespaceSelector=selector, resourceGroups=groups, **spec)


def local(name, where):
    return of(KUEUE, "LocalQueue", name, where, clusterQueue="cq")


def limit_range(**item):
    return of("v1", "LimitRange", "l", "a", limits=[{"type": "Container", **item}])


def job(name, where, queue=None, resources=None, suspend=False):
    labels = {"kueue.x-k8s.io/queue-name": queue} if queue else {}
    pod = {"containers": [{"name": "c", "resources": {"requests": {"cpu": 3}} if resources is None else resources}]}
    return of("batch/v1", "Job", name, where, {"labels": labels}, suspend=suspend, template={"spec": pod})


FLAVOR = of(KUEUE, "ResourceFlavor", "f")
OPEN = [FLAVOR, cluster_queue({}), local("q", "a")]
TEAMS = [FLAVOR, namespace("a", team="a"), namespace("b", team="b")]


@pytest.fixture
def scenario(write):
    return lambda manifests, **more: write("s.json", json.dumps({"nodes": NODES, "manifests": manifests, **more}))


def starts(path, policy=None, **more):
    result = lab.run(path, policy, **more)
    assert not any(result.summary["violations"].get(each) for each in ("no-queue-overuse", "jobs-conserved"))
    return dict(result.jobs.drop_nulls("start").select("job", "start").rows())


def in_namespace(name, where, **more):
    return {"name": name, "queue": "cq", "namespace": where, "requests": {"cpu": 1}, **more}


@pytest.mark.parametrize("edit", [namespace("b", team="a"), cluster_queue({}, queueingStrategy="StrictFIFO")])
def test_a_refused_job_blocks_nobody_and_wakes_with_an_edit(scenario, edit):
    manifests = [*TEAMS, cluster_queue(TEAM_A, queueingStrategy="StrictFIFO")]
    jobs = [in_namespace("x", "b"), in_namespace("y", "a")]
    path = scenario(manifests, jobs=jobs, changes=[{"at": 9, "apply": [edit]}])
    assert starts(path) == {"x": 9, "y": 0}
    assert not lab.run(path).summary["violations"].get("work-conserving")


def test_a_new_selector_evicts_nobody_and_holds_those_that_wait(scenario):
    jobs = [in_namespace(name, "b", replicas=4, duration=20) for name in "xy"]
    path = scenario([*TEAMS, cluster_queue({})], jobs=jobs, changes=[{"at": 9, "apply": [cluster_queue(TEAM_A)]}])
    assert starts(path) == {"x": 0}


def test_explain_names_the_namespace_and_set_reaches_the_selector(scenario, call):
    path = scenario([*TEAMS, cluster_queue(TEAM_A)], jobs=[in_namespace("x", "b")])
    text = " ".join(call("explain", str(path), "x")[1].split())
    assert "is team=a, and the namespace 'b' has team=b" in text
    assert "queues.cq.namespaceSelector" in text
    assert starts(path, set="queues.cq.namespaceSelector={matchLabels: {team: b}}") == {"x": 0}


@pytest.mark.parametrize(
    ("selector", "problem"),
    [
        ({"team": "a"}, "unknown key 'team'"),
        ({"matchExpressions": [{"key": "team", "operator": "in", "values": ["a"]}]}, "'in' is not known"),
        ({"matchExpressions": [{"key": "team", "operator": "In"}]}, "needs values"),
        ({"matchExpressions": [{"key": "team", "operator": "Exists", "values": ["a"]}]}, "takes no values"),
        ({"matchLabels": {"team": "a b"}}, "is not the value of a label"),
    ],
)
def test_a_malformed_selector_is_refused(scenario, selector, problem):
    with pytest.raises(InputError, match=rf"s\.json.*namespaceSelector.*{problem}"):
        lab.run(scenario([cluster_queue(selector)], jobs=[{"name": "x"}]))


@pytest.mark.parametrize(
    ("manifests", "runs", "caveats"),
    [
        ([*TEAMS, cluster_queue(TEAM_A), local("q", "a")], True, []),
        ([*TEAMS, cluster_queue(TEAM_A), local("q", "b")], False, []),
        ([*TEAMS, cluster_queue(TEAM_A)], True, []),
        ([*TEAMS, cluster_queue(None)], False, []),
        ([*TEAMS, cluster_queue(TEAM_A), local("q", "a"), local("q", "b")], True, ["missing-namespace"]),
        ([FLAVOR, cluster_queue(TEAM_A), local("q", "a")], True, ["namespace-labels"]),
    ],
)
def test_a_table_without_namespaces_goes_by_the_local_queues(scenario, write, manifests, runs, caveats):
    table, cluster = write("jobs.csv", "job,queue,submit,duration,cpu\nx,cq,0,5,1\n"), scenario(manifests)
    summary = lab.run(table, cluster=cluster).summary
    assert (summary["finished"], [each["name"] for each in summary["caveats"]]) == (runs, caveats)


def test_a_table_with_namespaces_names_local_queues_as_manifests_do(scenario, write):
    table = write("jobs.csv", "job,q,ns,submit,duration,cpu\nx,q,a,0,5,1\ny,q,b,0,5,1\n")
    assert starts(table, cluster=scenario(OPEN), map="queue=q,namespace=ns") == {"x": 0}


JOBS = [job("labelled", "a", "q", suspend=True), job("second", "a", "q"), job("bare", "a"), job("elsewhere", "b")]
SELECTING = {"managedJobsNamespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "b"}}}


@pytest.mark.parametrize(
    ("more", "keys", "started"),
    [
        ([], {}, ["labelled", "bare", "elsewhere"]),
        ([local("default", "a")], {}, ["labelled", "elsewhere"]),
        ([], {"manageJobsWithoutQueueName": True}, ["labelled"]),
        ([local("default", "a")], SELECTING | {"manageJobsWithoutQueueName": True}, ["bare"]),
        ([], {"integrations": {"frameworks": ["pod"]}}, ["second", "bare", "elsewhere"]),
    ],
)
def test_which_jobs_kueue_manages(scenario, call, tmp_path, more, keys, started):
    configuration = {"apiVersion": f"config.{KUEUE}", "kind": "Configuration", **keys}
    path = scenario([*OPEN, *more, configuration, *JOBS])
    assert list(starts(path)) == started
    assert call("import", str(path), "--out", str(tmp_path / "stored"))[0] == 0
    assert list(starts(tmp_path / "stored")) == started


def test_an_unmanaged_job_takes_nodes_and_never_times_out(scenario):
    whole = job("bare", "b", resources={"requests": {"cpu": 64}})
    late = [{"at": 1, "apply": [job("x", "a", "q"), job("y", "b")]}, {"at": 9000, "cancel": "bare"}]
    result = lab.run(scenario([*OPEN, whole], changes=late))
    assert result.jobs.filter(job="y")["queue", "start"].row(0) == ("(unmanaged)", 9000)
    assert set(result.events.filter(reason="timed-out")["job"]) == {"x"}


def test_a_default_local_queue_takes_only_later_jobs(scenario):
    late = [{"at": 5, "apply": [local("default", "a"), job("y", "a"), job("z", "a")]}]
    assert starts(scenario([*OPEN, job("x", "a")], changes=late)) == {"x": 0, "y": 5}


@pytest.mark.parametrize(("policy", "started"), [("kueue", ["x"]), ("greedy", ["x", "y"])])
def test_a_limit_range_gives_its_defaults_under_every_policy(scenario, policy, started):
    manifests = [limit_range(max={"cpu": 30}), *[FLAVOR, cluster_queue({}, 40), local("q", "a")] * (policy == "kueue")]
    assert list(starts(scenario([*manifests, *(job(name, "a", "q", {}) for name in "xyz")]), policy)) == started


def test_kueue_counts_a_default_request_where_the_pod_gets_its_own_limit(scenario):
    jobs = [job(name, "a", "q", {"limits": {"cpu": 30}}) for name in "xyz"]
    result = lab.run(scenario([*OPEN, limit_range(defaultRequest={"cpu": 1}), *jobs]))
    assert result.events.filter(kind="admit", time=0).height == 3
    assert result.jobs.drop_nulls("start")["job"].to_list() == ["x", "y"]


@pytest.mark.parametrize(("strategy", "started"), [("BestEffortFIFO", ["small"]), ("StrictFIFO", [])])
def test_a_job_that_a_limit_range_refuses_blocks_a_strict_queue(scenario, call, strategy, started):
    manifests = [FLAVOR, cluster_queue({}, queueingStrategy=strategy), local("q", "a"), limit_range(max={"cpu": 2})]
    path = scenario([*manifests, job("big", "a", "q"), job("small", "a", "q", {"requests": {"cpu": 1}})])
    assert list(starts(path)) == started
    assert "request of 3 cpu is above its limit of 2" in " ".join(call("explain", str(path), "big")[1].split())


@pytest.mark.parametrize(("policy", "queue"), [("volcano", "small"), ("volcano-1.6", "default"), ("greedy", "small")])
def test_a_namespace_names_the_queue_from_volcano_1_7(scenario, policy, queue):
    steered = of("v1", "Namespace", "a", metadata={"annotations": {"scheduling.volcano.sh/queue-name": "small"}})
    path = scenario(
        [steered], queues=[{"name": "small"}], jobs=[{"name": "x", "namespace": "a", "requests": {"cpu": 1}}]
    )
    assert lab.run(path, policy).jobs["queue"].to_list() == [queue]


def test_old_versions_of_volcano_would_take_namespaces_in_turn(scenario):
    path = scenario([], jobs=[{"name": name, "namespace": name, "requests": {"cpu": 1}} for name in "ab"])
    names = [
        [each["name"] for each in lab.run(path, policy).summary["caveats"]] for policy in ("volcano-1.6", "volcano")
    ]
    assert names == [["more-than-one-namespace"], []]


@pytest.mark.parametrize("policy", ["kueue", "volcano"])
def test_an_export_keeps_the_namespaces(scenario, write, policy):
    manifests = [*TEAMS, cluster_queue(TEAM_A), limit_range(defaultRequest={"cpu": 2}), job("bare", "b")]
    path = scenario(manifests, jobs=[in_namespace("x", "a"), in_namespace("y", "b")])
    text = lab.export(path, policy)["manifests"]
    again = write("again.yaml", text)
    assert starts(again) == starts(path, policy)
    assert dict(lab.load(again).jobs["job", "namespace"].rows()) == {"bare": "b", "x": "a", "y": "b"}
    assert "kind: LimitRange" in text


def test_a_lookalike_has_namespaces_without_their_names(scenario, call, tmp_path):
    jobs = [in_namespace(f"j{n}", f"secret-{n % 2}", submit=60 * n, duration=5) for n in range(40)]
    assert call("generate", "--like", str(scenario([], jobs=jobs)), "--out", str(tmp_path / "like"))[0] == 0
    assert set(lab.load(tmp_path / "like").jobs["namespace"]) == {"namespace-0", "namespace-1"}


@pytest.mark.parametrize(
    ("manifests", "rules"),
    [
        ([FLAVOR, cluster_queue(None)], ["namespace-refused"]),
        ([*TEAMS, cluster_queue(TEAM_A), local("q", "b")], ["namespace-refused"]),
        ([*TEAMS, cluster_queue({"matchLabels": {"team": "c"}})], ["namespace-refused"]),
        ([*TEAMS, cluster_queue(TEAM_A), local("q", "a"), local("q", "undeclared")], []),
        ([*OPEN, job("x", "a", "cq")], ["job-without-queue"]),
        ([*OPEN, job("x", "a", resources={"requests": {"cpu": 9}})], []),
    ],
)
def test_lint(scenario, manifests, rules):
    assert [each.rule for each in lab.lint([scenario(manifests)]).found] == rules
