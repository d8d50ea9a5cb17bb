"""Which edits the gate judges, which it cannot, and which are none of its business."""

import json
from pathlib import Path

import pytest

import lab
from tests.gate.manifests import (
    CONF,
    GPU,
    JOBS,
    KUEUE,
    cluster_queue,
    conf,
    deployment,
    flavor,
    local_queue,
    node,
    of,
    queue,
    scheduler,
    text,
)

VOLCANOS, KUEUES = [queue("a"), queue("b")], [flavor(), cluster_queue("a"), cluster_queue("b")]
TAINT = {"key": "gpu", "effect": "NoSchedule"}


@pytest.fixture
def edit(tmp_path, monkeypatch, write, gate):
    """Checks a change from some objects to others, beside nodes and jobs."""
    monkeypatch.chdir(tmp_path)

    def edit(before, after, *flags, jobs=JOBS, nodes=None):
        write("jobs.csv", jobs)
        write("nodes.yaml", text(nodes or node()))
        write("old.yaml", text(*before))
        write("new.yaml", text(*after))
        return gate("jobs.csv --cluster nodes.yaml --cluster new.yaml --against old.yaml", *flags)

    return edit


def asking(**requests):
    return {"resources": {"requests": requests}}


def harmless(word):
    return [
        of("v1", "Service", "s", spec={"clusterIP": word}),
        of("v1", "Secret", "s", stringData={"password": word}),
        of("v1", "ConfigMap", "dashboards", data={"title": word}),
        of("v1", "Namespace", "team", {"annotations": {"owner": word}}),
        of("v1", "ResourceQuota", "disks", spec={"hard": {"requests.storage": word, "services": word}}),
        of("rbac.authorization.k8s.io/v1", "ClusterRole", "r", rules=[{"verbs": [word]}]),
        of("cert-manager.io/v1", "Certificate", "c", spec={"commonName": word}),
        of("apiextensions.k8s.io/v1", "CustomResourceDefinition", "q", spec={"group": "kueue.x-k8s.io", "v": word}),
        of("argoproj.io/v1alpha1", "Application", "a", {"labels": {"a": word}}, spec={"source": {"path": "deploy"}}),
        of("policy/v1", "PodDisruptionBudget", "p", spec={"minAvailable": word}),
        deployment(image=word, env=[{"name": "A", "value": word}]),
        deployment("fpga", word, **asking(**{"example.com/fpga": 1})),
        scheduler("v1.15.1", args=["--logtostderr", "-v", word, f"--kube-api-qps={word}"], **asking(cpu=1)),
    ]


def test_what_cannot_alter_scheduling_is_neither_a_failure_nor_a_warning(edit):
    stamped = {"annotations": {"argocd.argoproj.io/sync-wave": "2"}, "resourceVersion": "7"}
    result = edit([*VOLCANOS, *harmless("1")], [queue("b"), queue("a", metadata=stamped), *harmless("2")])
    assert (result["passed"], result["warnings"], result["edits"]) == (1, [], [])


def test_what_kueue_stamps_is_no_warning(shared):
    names = {each["name"] for each in lab.show(shared / "cases/live-kueue/history-B")["unmodelled"]}
    assert names == {"pods that end well before their job"}


def kueue_configuration(**keys):
    return {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration", **keys}


UNJUDGED = {
    "resourcequota-key-count/jobs.batch": lambda n: [
        *VOLCANOS,
        of("v1", "ResourceQuota", "q", spec={"hard": {"count/jobs.batch": n}}),
    ],
    "deployment": lambda n: [*VOLCANOS, deployment(replicas=n, **asking(**{GPU: 1}))],
    "nodepool": lambda n: [*VOLCANOS, of("karpenter.sh/v1", "NodePool", "p", spec={"limits": {GPU: n}})],
    "queue-extendclusters": lambda n: [queue("a", extendClusters=[{"weight": n}]), queue("b")],
    "annotation-volcano.sh/other": lambda n: [
        queue("a", metadata={"annotations": {"volcano.sh/other": str(n)}}),
        queue("b"),
    ],
    "plugin-usage": lambda n: [*VOLCANOS, conf(CONF + f"  - name: usage\n    arguments: {{cpu.weight: {n}}}\n")],
    "resourceflavor-topologyname": lambda n: [flavor(topologyName=f"t{n}"), *KUEUES[1:]],
    "kueue-setting-multikueue": lambda n: [*KUEUES, kueue_configuration(multiKueue={"origin": f"o{n}"})],
}


@pytest.mark.sampled(2)
@pytest.mark.parametrize("name", UNJUDGED)
def test_accepting_something_does_not_accept_an_edit_of_it(edit, name):
    objects = UNJUDGED[name]
    assert edit(objects(1), objects(1))["accept"] == [name]
    assert edit(objects(1), objects(1), "--accept", name)["passed"] == 1
    result = edit(objects(1), objects(2), "--accept", name)
    assert (result["accept"], [each["judged"] for each in result["edits"]]) == ([f"edit:{name}"], [False])
    assert result["changed"][0][1:] == ("...", "...")
    assert edit(objects(1), objects(2), "--accept", name, "--accept", f"edit:{name}")["passed"] == 1


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        ([of("v1", "LimitRange", "l", {"namespace": "team"}, spec={"limits": []})], [], "limitrange"),
        ([scheduler("v1.15.1")], [scheduler("v1.15.1", args=["--schedule-period=1h"])], "deployment"),
        ([scheduler("v1.15.1")], [scheduler("v1.15.1", args=["--scheduler-conf=/topology.conf"])], "deployment"),
        ([scheduler("v1.15.1")], [scheduler("latest")], "scheduler-version"),
        ([scheduler("latest@sha256:1")], [scheduler("latest@sha256:2")], "scheduler-version"),
        ([deployment(image="vc-controller-manager")], [deployment(image="vc-controller-manager", replicas=0)], "dep"),
        ([deployment(image="nvidia/k8s-device-plugin") | {"kind": "DaemonSet"}], [], "daemonset"),
        ([of("apiextensions.k8s.io/v1", "CustomResourceDefinition", "q", spec={"group": "volcano.sh"})], [], "custom"),
        ([], [of("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "w", webhooks=[1])], "mutating"),
        ([], [of("batch/v1", "Job", "j", spec=deployment(**asking(**{GPU: 8}))["spec"])], "job"),
        ([], [of("scheduling.k8s.io/v1", "PriorityClass", "p", value=5, globalDefault=True)], "priorityclass"),
    ],
)
def test_an_edit_that_no_run_shows(edit, before, after, name):
    (found,) = edit([*VOLCANOS, *before], [*VOLCANOS, *after])["accept"]
    assert found.startswith(f"edit:{name}")


def test_a_label_that_the_selector_needs_is_judged_by_its_effect(edit):
    def objects(team):
        queues = [*KUEUES[:2], cluster_queue("b", namespaceSelector={"matchLabels": {"team": "1"}})]
        return [
            *queues,
            local_queue("q", "b", {"namespace": "b"}),
            of("v1", "Namespace", "b", {"labels": {"team": team}}),
        ]

    result = edit(objects("1"), objects("2"))
    assert (result["passed"], result["accept"], [each["judged"] for each in result["edits"]]) == (0, [], [True])


def test_tolerations_of_a_flavor_count_beside_taints(edit):
    before = [flavor(tolerations=[{"key": "gpu", "operator": "Exists"}]), *KUEUES[1:]]
    assert edit(before, KUEUES)["passed"] == 1
    result = edit(before, KUEUES, nodes=node(taints=[TAINT]))
    assert (result["accept"], "newly left waiting for good" in result["failures"][0]) == ([], True)


def test_something_unmodelled_on_an_idle_queue_touches_no_job(edit):
    objects = [*VOLCANOS, queue("idle", extendClusters=[{"weight": 1}])]
    assert edit(objects, objects)["passed"] == 1


def test_only_the_scenario_that_is_touched_fails(write):
    plain = "name: %s\nnodes: [{name: n}]\njobs: [{name: j}]\n"
    touched = plain % "touched" + f"manifests: [{json.dumps(of('karpenter.sh/v1', 'NodePool', 'p'))}]"
    assert lab.check(write("s.yaml", f"{plain % 'plain'}---\n{touched}")).results["ok"].to_list() == [True, False]


def test_an_import_keeps_what_it_passed_over(edit, gate):
    edit(VOLCANOS, VOLCANOS, nodes=node(metadata={"annotations": {"volcano.sh/other": "1"}}))
    lab.load("jobs.csv", cluster=["nodes.yaml", "new.yaml"], out="history")
    assert gate("history")["accept"] == ["annotation-volcano.sh/other"]
    Path("clean.yaml").write_text(text(node()))
    assert gate("history --cluster clean.yaml")["passed"] == 1
    assert gate("jobs.csv --cluster history")["accept"] == ["annotation-volcano.sh/other"]


def test_a_conf_that_the_change_adds_is_not_the_bases(edit):
    result = edit(VOLCANOS, [*VOLCANOS, conf("actions: enqueue\ntiers: []\n")])
    assert result["failures"][0] == "2 jobs of queue b are newly left waiting for good"


def test_a_conf_in_another_file_is_on_both_sides(edit, write):
    result = edit(VOLCANOS, VOLCANOS, "--cluster", write("conf.yaml", text(conf("actions: enqueue\ntiers: []\n"))))
    assert (result["passed"], result["edits"]) == (1, [])


def test_an_edit_to_a_conf_that_does_not_run(edit):
    before, after = [*VOLCANOS, conf()], [*VOLCANOS, conf(CONF.replace("enqueue, allocate", "enqueue"))]
    assert edit(before, after, "-p", "strict")["accept"] == ["edit:configuration"]
    assert edit(before, after, "-p", "volcano-1.9")["failures"]
    assert edit(before, [*VOLCANOS, conf(CONF.replace(", ", ","))], "-p", "volcano")["passed"] == 1


def test_the_schedulers_image_gives_the_version(edit):
    before, after = ([*VOLCANOS, conf(), scheduler(tag)] for tag in ("v1.9.0", "v1.12.0"))
    result = edit(before, after)
    assert (result["passed"], result["results"][0]["policy"]) == (1, "volcano-1.12")
    assert result["changed"] == [("Deployment.volcano-scheduler.image", "v1.9.0", "v1.12.0")]
    assert edit(before, after, "-p", "volcano")["accept"] == ["edit:scheduler-version"]
    assert "version-1.99.0-of-volcano" in edit(before, [*VOLCANOS, conf(), scheduler("v1.99.0")])["accept"]


@pytest.mark.parametrize("imported", [False, True])
def test_a_version_beside_a_conf_means_that_conf(edit, imported):
    edit(VOLCANOS, [*VOLCANOS, conf(), scheduler("v1.12.0")])
    cluster = ["nodes.yaml", "new.yaml"]
    lab.load("jobs.csv", cluster=cluster, out="history")
    for name, version in ((None, "1.12"), ("volcano-1.9", "1.9"), ("volcano", "1.15")):
        run = lab.run("history", name) if imported else lab.run("jobs.csv", name, cluster=cluster)
        policy = run.summary["resolved_policy"]
        assert (policy["version"], policy["actions"], run.summary["warnings"]) == (version, "enqueue, allocate", [])


def test_a_named_conf_takes_the_version_of_the_image(edit, write):
    edit(VOLCANOS, [*VOLCANOS, scheduler("v1.9.0")])
    summary = lab.run("jobs.csv", write("mine.conf", CONF), cluster=["nodes.yaml", "new.yaml"]).summary
    assert (summary["policy"], summary["resolved_policy"]["version"]) == ("mine", "1.9")


def test_kueue_beside_its_configuration(edit):
    edit(KUEUES, [*KUEUES, kueue_configuration(waitForPodsReady={"timeout": "7m"})])
    policy = lab.run("jobs.csv", "kueue-fair", cluster="new.yaml").summary["resolved_policy"]
    assert (policy["waitForPodsReady"]["timeout"], bool(policy["fairSharing"])) == (420, True)


def test_no_configuration_is_dropped_in_silence(edit, write):
    second = write("second.yaml", text(conf() | {"metadata": {"name": "second"}}))
    objects = [*VOLCANOS, conf()]
    assert edit(objects, objects, "--cluster", second)["accept"] == ["second-configuration-of-scheduler"]
    (warning,) = edit(objects, objects, "-p", "fifo")["warnings"][:1]
    assert warning.endswith("this configuration of volcano is not used where another policy is named")


def test_jobs_that_name_no_local_queue(edit):
    before, after = [*KUEUES, local_queue("q", "b")], [*KUEUES, local_queue("q", "b", stopPolicy="Hold")]
    assert edit(before, after)["accept"] == ["edit:localqueue"]
    assert edit(KUEUES, before)["passed"] == 1
    assert edit(before, after, jobs=JOBS.replace(",b,", ",q,"))["failures"]


def test_jobs_of_a_table_may_name_their_class(edit):
    def objects(value):
        classes = (of(KUEUE, "WorkloadPriorityClass", name, value=own) for name, own in (("hi", value), ("lo", 5)))
        return [flavor(), cluster_queue("b", 4), *classes]

    jobs = "job,queue,submit,duration,gpu,priority_class\nlong,b,0,9h,4,lo\nshort,b,0,1m,4,hi\n"
    assert "of queue b goes from 57 s to 8.6 h" in edit(objects(9), objects(1), jobs=jobs)["failures"][0]
    assert edit(objects(9), objects(9)[:-1], jobs=jobs)["accept"][0] == "edit:workloadpriorityclass"


def test_a_queue_that_the_base_lacks_has_nothing_to_compare_with(edit):
    assert edit(VOLCANOS[:1], [queue("a"), queue("b", 4)])["accept"] == ["no-base-queue:b"]


def test_edits_of_tables_and_flags_are_listed(edit, gate, write):
    edit(VOLCANOS, VOLCANOS)
    write("was.csv", "name,capability:gpu\na,8\nb,8\n")
    write("is.csv", "name,capability:gpu\na,8\nb,12\n")
    result = gate("jobs.csv --cluster nodes.yaml --cluster is.csv --against was.csv --set queues.a.weight=2")
    assert [(each["file"], each["line"], each["path"]) for each in result["edits"]] == [
        ("is.csv", 3, "queues.b.capability.gpu"),
        ("--set", 0, "queues.a.weight=2"),
    ]


def test_another_order_of_plugins_is_an_edit(edit):
    swapped = CONF.replace("gang", "x").replace("proportion", "gang").replace("name: x", "name: proportion")
    ((_, before, after),) = edit([*VOLCANOS, conf()], [*VOLCANOS, conf(swapped)])["changed"]
    assert (before, after) == ("gang, predicates, proportion", "proportion, predicates, gang")


def test_a_conf_that_the_scheduler_does_not_mount(edit):
    def objects(name):
        own = scheduler("v1.15.1")
        own["spec"]["template"]["spec"]["volumes"] = [{"name": "conf", "configMap": {"name": name}}]
        return [*VOLCANOS, conf(), own]

    assert edit(objects("scheduler"), objects("scheduler"))["passed"] == 1
    assert edit(objects("scheduler"), objects("other"))["accept"] == ["configmap-that-scheduler-does-not-mount"]


@pytest.mark.parametrize("trace", ["jobs.csv", "history"])
@pytest.mark.parametrize("queues", [VOLCANOS, KUEUES])
def test_all_queues_or_all_nodes_are_deleted(edit, gate, trace, queues):
    edit(queues, queues)
    lab.load("jobs.csv", cluster=["nodes.yaml", "old.yaml"], out="history")
    base = "--against nodes.yaml --against old.yaml"
    assert "no-queues" in gate(f"{trace} --cluster nodes.yaml {base}")["accept"]
    assert "no-nodes" in gate(f"{trace} --cluster new.yaml {base}")["accept"]
    assert gate("history --against old.yaml")["passed"] == 1


def test_the_queues_of_a_history_are_not_new(edit, gate, write):
    edit(VOLCANOS, [queue("a"), queue("b", 4)])
    lab.load("jobs.csv", cluster="new.yaml", out="history")
    write("more.yaml", text(node(), node("second")))
    result = gate("history --cluster more.yaml --against nodes.yaml")
    assert (result["passed"], result["changed"]) == (1, [("Node.second", None, "...")])


def test_a_policy_that_a_scenario_gains_is_not_the_bases(write):
    scenario = "nodes: [{name: n}]\njobs: [{name: j, duration: 1}]\n"
    now = write("s.yaml", scenario + "policy: {scheduler: volcano, actions: enqueue}")
    (verdict,) = lab.check(now, against=write("was.yaml", scenario)).verdicts
    assert verdict.failures == ("1 job of queue default is newly left waiting for good",)


def test_an_edit_for_which_the_jobs_have_no_column(edit):
    def capped(memory):
        return [queue("a"), queue("b") | {"spec": {"capability": {GPU: 8, "memory": memory}}}]

    assert edit(VOLCANOS, capped("1Ti"))["accept"] == edit(capped("1Ti"), capped("1Gi"))["accept"] == ["edit:memory"]
    assert edit(capped("1Gi"), capped("1Ti"))["passed"] == edit(capped("1Gi"), VOLCANOS)["passed"] == 1
    without_queues = "submit,duration,gpu\n0,1,1\n"
    assert edit(VOLCANOS, [queue("a", 0), queue("b")], jobs=without_queues)["accept"] == ["edit:queues"]


def test_another_spelling_of_a_local_queue_is_judged(edit):
    older = local_queue("q", "b") | {"apiVersion": "kueue.x-k8s.io/v1beta1"}
    assert edit([*KUEUES, older], [*KUEUES, local_queue("q", "b", stopPolicy="None")])["passed"] == 1


def test_the_value_of_a_label_is_not_shown(write):
    scenario = "nodes: [{name: n, labels: {owner: %s}}]\njobs: [{name: j}]\n"
    result = lab.check(write("s.yaml", scenario % "new"), against=write("was.yaml", scenario % "old"))
    assert [each.words for each in result.edits] == ["nodes.n.labels.owner changes"]


def test_a_namespace_is_deleted_from_under_its_local_queue(edit):
    kept = [*KUEUES, local_queue("q", "b", {"namespace": "team"})]
    team, other = of("v1", "Namespace", "team"), of("v1", "Namespace", "monitoring")
    assert edit([*kept, team, other], [*kept, other])["accept"] == ["edit:namespace"]
    assert edit([*kept, team, other], [*kept, team])["passed"] == edit(kept, [*kept, team])["passed"] == 1


def test_a_conf_is_deleted_from_under_its_scheduler(edit):
    kept = [*VOLCANOS, scheduler("v1.15.1")]
    assert edit([*kept, conf()], kept)["accept"] == ["edit:configuration"]


def test_a_flag_that_volcano_ignores_passes_only_where_a_scenario_expects_its_effect(write):
    scenario = """
        nodes: [{name: n}]
        jobs: [{name: j}]
        policy: {extends: volcano, tiers: [{plugins: [{name: gang, enableJobRedy: false}]}]}
    """.replace("\n        ", "\n").rstrip(" ")
    plain, pinned = write("a.yaml", scenario), write("b.yaml", scenario + "expect: [{at: 0, running: {j: 1}}]")
    assert (lab.check(plain).ok, lab.check(pinned).ok, lab.check(pinned, against=plain).ok) == (False, True, False)
