"""Kueue's input: its objects and configuration, their edits, and the mapping to and from plain queues."""

import json
import re
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest
import yaml

import lab
from lab.cli import dispatch
from lab.commands.inputs import Inputs
from lab.formats.flags import parse_settings
from lab.model.errors import InputError
from lab.model.kueue.objects import UNLIMITED, Flavor, Quota, quotas_of
from lab.model.node_matching import Constraint, suits
from lab.model.taints import Taint, Toleration
from lab.schedulers.kueue.keys import STRATEGIES
from lab.schedulers.kueue.pack import histories
from lab.schedulers.policies import named_choice, read_policy

GPU = "nvidia.com/gpu"
MANUAL = re.findall(r"```yaml\n(.*?)```", (Path(__file__).parents[2] / "docs/kueue-input.md").read_text(), re.DOTALL)
NODES = [{"name": "n", "resources": {"gpu": 12}}]


def kueue(kind, name, version="v1beta2", metadata=None, status=None, **spec):
    metadata = {"name": name, **(metadata or {})}
    return {
        "apiVersion": f"kueue.x-k8s.io/{version}",
        "kind": kind,
        "metadata": metadata,
        "spec": spec,
        "status": status,
    }


def group(resource=GPU, **flavors):
    """Each flavor has its nominal quota, and perhaps its borrowing and lending limits."""
    keys = ("nominalQuota", "borrowingLimit", "lendingLimit")
    listed = [
        {"name": name, "resources": [{"name": resource, **dict(zip(keys, amounts, strict=False))}]}
        for name, amounts in flavors.items()
    ]
    return {"coveredResources": [resource], "flavors": listed}


def queue(name="a", *amounts, **spec):
    usual = {"namespaceSelector": {}, "cohortName": "org", "resourceGroups": [group(f=amounts or [4])]}
    return kueue("ClusterQueue", name, **usual | spec)


def local(name, target, namespace="default", **spec):
    return kueue("LocalQueue", name, metadata={"namespace": namespace}, clusterQueue=target, **spec)


def template(**spec):
    return {"spec": {"containers": [{"resources": {"requests": {GPU: 1}}}], **spec}}


def batch_job(name="j", labels=None, **pod):
    labels = {f"kueue.x-k8s.io/{key}": value for key, value in (labels or {}).items()}
    metadata = {"name": name, "labels": labels, "creationTimestamp": "2025-01-01T00:00:00Z"}
    spec = {"suspend": bool(labels), "template": template(**pod)}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}


def workload(*pod_sets, **more):
    return kueue("Workload", "w", podSets=[{"template": template(), **each} for each in pod_sets or [{}]], **more)


def gpu_job(name="j", **more):
    return {"name": name, "requests": {"gpu": 1}, **more}


def policy(written="kueue", *settings):
    return read_policy(named_choice(written), parse_settings(settings))


def load(path, under="kueue", cluster=(), settings=()):
    """The trace, and the history of the first in it."""
    work = Inputs(path, cluster, settings, "UTC").batches_under(policy(under))[0]
    trace = work.load()
    return trace, histories(trace, work.policy)[0][0] if work.policy.traits.uses_quota_objects else None


def gpus(objects):
    """By name: the nominal quota, and the borrowing and lending limits."""
    return {
        name: tuple(None if each is None else each // 1000 for each in vars(quota).values())
        for name, node in {**objects.cohorts, **objects.cluster_queues}.items()
        for quota in quotas_of(node).values()
    }


def plain(queues):
    """By name: the deserved, guaranteed and most GPUs."""
    amounts = [pl.col(f"{quota}:{GPU}") // 1000 for quota in ("deserved", "guarantee", "capability")]
    return {name: tuple(rest) for name, *rest in queues.select("name", *amounts).rows()}


def unmodelled(trace):
    return {each.name: each.jobs for each in trace.notes.unmodelled}


@pytest.fixture
def scenario(write):
    def scenario(*manifests, file="s.yaml", **keys):
        flavor = [kueue("ResourceFlavor", "f")] if manifests else []
        return write(file, yaml.safe_dump({"manifests": [*flavor, *manifests], **keys}, sort_keys=False))

    return scenario


@pytest.mark.parametrize("under", ["strict", "greedy"])
def test_the_scenario_of_the_manual(write, under):
    assert lab.check(write("example.yaml", MANUAL[0]), under, expect_only=True).ok


@pytest.mark.parametrize("under", ["strict", "volcano"])
def test_other_schedulers_keep_to_the_quota(scenario, under):
    path = scenario(queue("a", 2, 1), queue("b", 4), nodes=NODES, jobs=[gpu_job(queue="a", count=6)])
    assert lab.run(path, under).jobs["start"].count() == 3


def test_both_versions_say_the_same(scenario):
    new = queue(flavorFungibility={"whenCanPreempt": "MayStopSearch"}, fairSharing={"weight": "500m"})
    old = queue(version="v1beta1", cohort="org", cohortName=None, fairSharing={"weight": 0.5})
    old["spec"]["flavorFungibility"] = {"whenCanBorrow": "Borrow", "whenCanPreempt": "Preempt"}
    first, second = (load(scenario(each))[1] for each in (new, old))
    assert first == second
    assert (first[0].cluster_queues["a"].weight, list(first[0].cohorts)) == (0.5, ["org"])


def test_quotas_are_whole_in_kueues_units(scenario):
    trace, history = load(
        scenario(queue(resourceGroups=[group(f=[1.5]), group("cpu", g=["1500m"]), group("pods", h=[2])]))
    )
    assert list(quotas_of(history[0].cluster_queues["a"]).values()) == [Quota(2000), Quota(1500), Quota(2000)]
    assert "pods" in trace.resources
    assert "admits nothing while there is no ResourceFlavor 'g'" in trace.notes.warnings[0]


CHAIN = [kueue("Cohort", f"c{depth}", parentName=f"c{depth + 1}") for depth in range(101)]
REFUSED = [
    ([queue(resourceGroups=[group(f=[1]), group(g=[1])])], r"coveredResources\[0\]: 'nvidia.com/gpu' is covered twice"),
    ([queue(resourceGroups=[group(f=[1]), group("cpu", f=[1])])], r"flavors\[0\].name: 'f' is listed twice"),
    ([queue(resourceGroups=[group(f=[1]) | {"coveredResources": ["cpu"]}])], "resources: .* make them alike"),
    ([queue("a", -1)], "nominalQuota: '-1' is negative"),
    ([queue("a", None)], "nominalQuota: this is required"),
    ([queue("a", 1, 1, cohortName=None)], "borrowingLimit: .* needs a cohort"),
    ([kueue("Cohort", "c", resourceGroups=[group(f=[1, None, 1])])], "lendingLimit: .* needs a cohort"),
    ([queue("a", 1, None, 2)], "lendingLimit: .* is above the nominalQuota of 1"),
    ([queue(preemption={"borrowWithinCohort": {"policy": "LowerPriority"}})], "while reclaimWithinCohort is Never"),
    ([queue(flavorFungibility={"preference": "BorrowingOverPreemption"})], "preference: .* both TryNextFlavor"),
    ([queue(queueingStrategy="strictFIFO")], "did you mean 'StrictFIFO'"),
    ([queue(fairSharing={"weight": -1})], "weight: '-1' is out of range"),
    ([queue(cohort="org")], "v1beta2 has no such field; write 'cohortName: org'"),
    ([queue(version="v2")], "apiVersion: 'v2' is not known"),
    ([queue(), queue()], "the ClusterQueue 'a' is also at"),
    ([kueue("LocalQueue", "l")], "clusterQueue: this is required"),
    ([kueue("ResourceFlavor", "g", nodeTaints=[{"key": "k"}])], "effect: this is required"),
    ([workload({"count": 2, "minCount": 3})], "minCount: 3 is more than"),
    ([workload({"name": "a", "minCount": 1}, {"minCount": 1})], "minCount in one pod set only"),
    ([kueue("ResourceFlavor", f"f{number}") for number in range(1000)], "limit of 1,000 flavors"),
    (CHAIN, "deeper than the limit of 100"),
]


@pytest.mark.parametrize(("manifests", "message"), REFUSED, ids=range(len(REFUSED)))
def test_what_kueue_refuses(scenario, manifests, message):
    with pytest.raises(InputError, match=rf"s\.yaml:\d+: .*{message}"):
        load(scenario(*manifests))


def test_the_deepest_cohorts_load(scenario):
    assert load(scenario(*CHAIN[:100]))[0].queues.height == 101


LEFT_OUT = [
    (kueue("Topology", "t"), "manifest 'Topology'"),
    (kueue("ResourceFlavor", "g", topologyName="t"), "ResourceFlavor field 'topologyName'"),
    (queue("b", concurrentAdmissionPolicy={"migration": {}}), "ClusterQueue field 'concurrentAdmissionPolicy'"),
    (queue("b", preemption={"reclaimWithinCohrt": "Any"}), "preemption field 'reclaimWithinCohrt'"),
    (workload({"topologyRequest": {"required": "rack"}}), "pod set field 'topologyRequest'"),
    (batch_job(labels={"queue-name": "a", "priority-class": "p"}), "priority class 'p'"),
]


@pytest.mark.parametrize(("manifest", "name"), LEFT_OUT, ids=[name for _, name in LEFT_OUT])
def test_what_is_left_out_is_named(scenario, manifest, name):
    assert list(unmodelled(load(scenario(queue(), manifest))[0])) == [name]


def test_what_only_kueue_reads_is_named_under_others(scenario):
    manifests = (queue(queueingStrategy="StrictFIFO"), batch_job(tolerations=[{"operator": "Exists"}]))
    path = scenario(*manifests)
    assert unmodelled(load(path)[0]) == {}
    assert list(unmodelled(load(path, "strict")[0])) == ["ClusterQueue field 'queueingStrategy'"]


def test_jobs_find_their_cluster_queue(scenario):
    pointers = [local("a", "b"), local("x", "a"), local("x", "b", "other"), local("y", "b", "other")]
    jobs = [gpu_job(str(number), queue=name) for number, name in enumerate(["a", "x", "other/x", "y"])]
    trace, _ = load(scenario(queue("a"), queue("b"), *pointers, batch_job(labels={"queue-name": "a"}), jobs=jobs))
    assert trace.queues["name"].gather(trace.jobs["queue"]).to_list() == ["a", "a", "b", "b", "b"]
    assert trace.jobs["local_queue"].to_list() == [None, "default/x", "other/x", "other/y", "default/a"]
    assert "tolerations" not in trace.jobs.columns
    with pytest.raises(InputError, match="several namespaces have a LocalQueue 'x'; write one like 'p/x'"):
        load(scenario(local("x", "a", "p"), local("x", "a", "q"), jobs=[gpu_job(queue="x")]))


def test_a_job_without_a_cluster_queue_is_named(scenario):
    trace, history = load(scenario(queue(), jobs=[gpu_job(queue="typo")]))
    assert list(history[0].cluster_queues) == ["a"]
    assert "'typo', which is no ClusterQueue" in trace.notes.warnings[-1]


def test_a_workload_and_its_owner_are_one_job(scenario):
    conditions = [
        {"type": kind, "status": "True", "lastTransitionTime": f"2025-01-01T00:0{minute}:00Z"}
        for kind, minute in (("Admitted", 1), ("Finished", 3))
    ]
    metadata = {"ownerReferences": [{"kind": "Job", "name": "j"}], "creationTimestamp": "2025-01-01T00:00:00Z"}
    owned = workload({"count": 4, "minCount": 2}, priority=7, metadata=metadata, status={"conditions": conditions})
    high = {**kueue("WorkloadPriorityClass", "high"), "value": 9}
    trace, _ = load(scenario(owned, batch_job(), batch_job("k", {"queue-name": "a", "priority-class": "high"}), high))
    columns = ("job", "replicas", "task_min_replicas", "min_replicas", "priority", "duration")
    assert trace.jobs.select(columns).rows() == [("j", 4, 2, 2, 7, 120_000), ("k", 1, 1, 1, 9, None)]


def affinity(*terms):
    listed = [{"matchExpressions": [dict(zip(("key", "operator", "values"), each, strict=True))]} for each in terms]
    return {
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": listed}}}
    }


ZONED, SPOT = Flavor((("zone", "7"),)), Taint("spot", "true", "NoSchedule")


@pytest.mark.parametrize(
    ("flavor", "pod", "expected"),
    [
        (ZONED, {"nodeSelector": {"zone": "8"}}, False),
        (ZONED, {"nodeSelector": {"zone": "7", "other": "b"}}, True),
        (ZONED, affinity(("zone", "NotIn", ["7"])), False),
        (ZONED, affinity(("zone", "DoesNotExist", []), ("zone", "Lt", ["7"])), False),
        (ZONED, affinity(("zone", "In", ["8"]), ("other", "In", ["b"])), True),
        (ZONED, affinity(("zone", "Gt", ["6"])), True),
        (Flavor(taints=(SPOT,)), {"tolerations": [{"key": "spot", "value": "no"}]}, False),
        (Flavor(taints=(SPOT,)), {"tolerations": [{"key": "spot", "value": "true"}]}, True),
        (Flavor(taints=(SPOT,), tolerations=(Toleration(operator="Exists"),)), {}, True),
        (Flavor(taints=(Taint("spot", "", "PreferNoSchedule"),)), {}, True),
    ],
)
def test_eligibility(scenario, flavor, pod, expected):
    row = load(scenario(batch_job(**pod)))[0].jobs.row(0, named=True)
    assert suits(flavor, Constraint.of(row)) == expected


def test_gpu_models_choose_flavors():
    flavor = Flavor((("nvidia.com/gpu.product", "A100"),))
    assert [suits(flavor, Constraint(gpu_models=models)) for models in ("A100|H100", "H100")] == [True, False]


def test_objects_as_plain_queues(scenario):
    two = queue("b", resourceGroups=[group(f=[2, 1], g=[3]), group("cpu", h=[1])])
    cohort = kueue("Cohort", "org", resourceGroups=[group(f=[1])])
    trace, _ = load(scenario(queue("a", 4, 2, 1), two, cohort, queue("org", 5, cohortName=None)), "strict")
    expected = {"a": (4, 3, 6), "b": (5, None, None), "org": (5, None, 5), "cohort/org": (10, None, 10)}
    assert plain(trace.queues) == expected


def test_cohorts_may_loop_and_trade_places(scenario):
    changes = [
        {"at": 5, "apply": [kueue("Cohort", "top", parentName="org")]},
        {"at": 9, "apply": [kueue("Cohort", "org")]},
    ]
    trace, history = load(scenario(queue(), kueue("Cohort", "org", parentName="top"), changes=changes))
    assert [(each.at, each.cohorts["top"].parent) for each in history] == [(0, None), (5000, "org"), (9000, "org")]
    assert "loop of cohorts" in trace.notes.warnings[0]


def test_plain_queues_as_objects(scenario):
    queues = [
        {"name": "a", "deserved": {"gpu": 2}, "guarantee": {"gpu": 1}},
        {"name": "b", "weight": 5, "capability": {"gpu": 3}},
        {"name": "c", "state": "closed"},
        {"name": "c1", "parent": "c", "capability": {"gpu": 6}},
        {"name": "c2", "parent": "c", "reclaimable": False},
    ]
    changes = [{"at": 5, "queue": "b", "set": {"weight": 0}}]
    trace, history = load(scenario(nodes=NODES, queues=queues, jobs=[gpu_job(queue="c2")], changes=changes))
    expected = {"a": (2, None, 1), "b": (3, 0, None), "c1": (3, 3, None), "c2": (3, None, None)}
    assert gpus(history[0]) == expected | {"cluster": (0, None, None), "c": (1, None, None)}
    assert (history[1].at, gpus(history[1])["b"], gpus(history[1])["c1"]) == (5000, (0, 3, None), (5, 1, None))
    assert history[0].cluster_queues["c1"].rules.stop_policy == "Hold"
    assert unmodelled(trace) == {"a queue's `reclaimable: false`": 1}


def test_without_nodes_the_root_is_what_is_deserved_or_unlimited(scenario):
    jobs = [gpu_job(queue="a")]
    _, history = load(scenario(queues=[{"name": "a", "deserved": {"gpu": 2}}, {"name": "b"}], jobs=jobs))
    assert [each[0] for each in gpus(history[0]).values()] == [0, 2, 0]
    assert gpus(load(scenario(jobs=jobs))[1][0])["a"][0] == UNLIMITED // 1000


def test_more_deserved_than_there_is(scenario):
    trace, _ = load(scenario(nodes=NODES, queues=[{"name": "a", "deserved": {"gpu": 20}}], jobs=[gpu_job(queue="a")]))
    assert "get 20 gpu in all, and it has 12" in trace.notes.warnings[0]


def test_plain_queues_stand_beside_objects(scenario):
    _, history = load(scenario(queue(), nodes=NODES, queues=[{"name": "org"}], jobs=[gpu_job(queue="org")]))
    assert {name: each.parent for name, each in history[0].cluster_queues.items()} == {"a": "org", "org": "cluster"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (["a.deserved.gpu=5"], {"a": (5, 1, 2)}),
        (["a.deserved.gpu=8"], {"a": (8, 0, 5)}),
        (["a.capability.gpu=16", "a.deserved.gpu=8"], {"a": (8, 8, 5)}),
        (["a.capability.gpu=2"], {"a": (2, 0, 0)}),
        (["a.guarantee.gpu=5"], {"a": (5, 1, 0)}),
        (["*.capability=null", "a.guarantee.gpu=null"], {"a": (4, None, None)}),
        (["a.flavors.f.gpu.nominalQuota=8", f"a.flavors.f.{GPU}.lendingLimit=null"], {"a": (8, 2, None)}),
        (["org.deserved.gpu=10"], {"a": (4, 2, 1), "org": (6, None, None)}),
    ],
)
def test_set_reaches_quotas(scenario, settings, expected):
    path = scenario(queue("a", 4, 2, 1), local("l", "a"), jobs=[gpu_job(queue="l")])
    assert gpus(load(path, settings=[f"queues.{each}" for each in settings])[1][0]) == expected


def test_set_reaches_rules(scenario):
    paths = ["a.preemption.withinClusterQueue=LowerPriority", "*.queueingStrategy=StrictFIFO", "a.state=closed"]
    paths += ["a.fairSharing.weight=1500m", "org.weight=3", "a.cohortName=new"]
    trace, history = load(scenario(queue(), kueue("Cohort", "org")), settings=[f"queues.{each}" for each in paths])
    edited = history[0].cluster_queues["a"]
    assert (edited.rules.within_cluster_queue, edited.rules.queueing_strategy) == ("LowerPriority", "StrictFIFO")
    assert (edited.parent, edited.weight, edited.rules.stop_policy) == ("new", 1.5, "Hold")
    assert trace.queues.select("name", "weight", "closed").rows() == [
        ("a", 2, True),
        ("org", 3, False),
        ("new", 1, False),
    ]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("two.deserved.gpu=1", "'gpu' comes in 2 flavors; say which"),
        ("a.deserved.cpu=1", "there is no quota for 'cpu'"),
        ("a.flavors.f.gpu.lendingLimit=9", "is above the nominalQuota"),
        ("a.flavors.x.gpu.nominalQuota=9", "did you mean 'f.gpu'"),
        ("a.preemption.within=Any", "unknown field 'preemption.within'"),
        ("a.preemption.reclaimWithinCohort=any", "did you mean 'Any'"),
        ("a.priority=1", "no counterpart"),
        ("org.state=closed", "a cohort has no 'stopPolicy'"),
        ("org.capability.gpu=1", "comes in 2 flavors"),
        ("twoo.weight=1", "did you mean 'two'"),
        ("plain.queueingStrategy=StrictFIFO", "policy.queue_defaults"),
    ],
)
def test_bad_settings(scenario, setting, message):
    path = scenario(queue(), queue("two", resourceGroups=[group(f=[1], g=[1])]), queues=[{"name": "plain"}])
    with pytest.raises(InputError, match=f"^--set 'queues.{setting}': .*{message}"):
        load(path, settings=f"queues.{setting}")


def test_changes_take_effect_in_order_and_can_be_moved(scenario):
    changes = [
        {"at": 10, "apply": [queue("a", 6), queue("b", 1)]},
        {"at": 20, "queue": "b", "set": {"deserved": {"gpu": 2}}},
    ]
    path = scenario(queue(), changes=changes)
    trace, history = load(path, settings=["changes.0.at=4", "load=2"])
    nominal = [(each.at, [amounts[0] for amounts in gpus(each).values()]) for each in history]
    assert nominal == [(0, [4]), (2000, [6, 1]), (10_000, [6, 2])]
    assert plain(trace.changes)["org"] == (8, None, 8)
    with pytest.raises(InputError, match="'b' is applied only later"):
        load(path, settings="changes.1.at=1")
    with pytest.raises(InputError, match="refuses to move a LocalQueue"):
        load(scenario(local("l", "a"), changes=[{"at": 1, "apply": [local("l", "b")]}]))


def test_a_cluster_replaces_queues_of_either_form(scenario):
    of_kueue = scenario(queue(), local("l", "a"), jobs=[gpu_job(queue="l")])
    of_plain = scenario(file="plain.yaml", queues=[{"name": "a", "deserved": {"gpu": 7}}])
    assert plain(load(of_kueue, cluster=of_plain)[0].queues) == {"a": (7, None, None)}
    assert plain(load(of_plain, cluster=of_kueue)[0].queues)["a"] == (4, None, None)


@pytest.fixture
def folder(tmp_path):
    def folder(jobs, objects):
        pl.DataFrame(jobs).with_columns(duration=1, gpu=1, queue=pl.lit("a")).write_parquet(tmp_path / "jobs.parquet")
        texts = {"manifest": [json.dumps(each) for each in objects["manifest"]]}
        pl.DataFrame(objects | texts).write_parquet(tmp_path / "objects.parquet")
        return tmp_path

    return folder


def test_the_table_of_objects(folder):
    manifests = [kueue("ResourceFlavor", "f"), queue(), queue("a", 9), kueue("Topology", "t")]
    objects = {"trace": [None, None, 1, None], "at": [None, 0, 60, 0], "manifest": manifests}
    inputs = Inputs(folder({"trace": [0, 1, 2], "submit": [0, 0, 0]}, objects), (), (), "UTC")
    work = inputs.batches(None)[0]
    trace = work.load()
    found, indices = histories(trace, work.policy)
    assert ([[each.at for each in history] for history in found], indices.tolist()) == ([[0], [0, 60_000]], [0, 1, 0])
    assert unmodelled(trace) == {"'Topology' in the table objects": 3}


def test_objects_at_timestamps_and_as_a_cluster(folder, write):
    days = [datetime(2025, 1, day) for day in (4, 2, 1)]
    path = folder({"submit": [datetime(2025, 1, 3)]}, {"at": days, "manifest": [queue("a", n) for n in (3, 2, 1)]})
    assert [(each.at, gpus(each)["a"][0]) for each in load(path)[1]] == [(0, 1), (0, 2), (86_400_000, 3)]
    jobs = write("other/j.csv", "submit,duration\n0,1\n")
    with pytest.raises(InputError, match="at: a cluster has no clock"):
        load(jobs, cluster=path)
    path = folder({"submit": [0]}, {"manifest": [queue()]})
    assert gpus(load(jobs, cluster=path / "objects.parquet")[1][0])["a"] == (4, None, None)
    with pytest.raises(InputError, match=r"objects.parquet: row 2: manifest: spec.*'-1' is negative"):
        load(folder({"submit": [0]}, {"manifest": [queue(), queue("b", -1)]}))


def configuration(version="v1beta2", **keys):
    return {"apiVersion": f"config.kueue.x-k8s.io/{version}", "kind": "Configuration", **keys}


def config_map(**keys):
    data = {"controller_manager_config.yaml": yaml.safe_dump(configuration(**keys))}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": data}


@pytest.mark.parametrize(
    ("written", "strategies", "timeout"),
    [
        (configuration(), (), 1_800_000),
        (configuration(fairSharing={}, waitForPodsReady={"timeout": "5m"}), STRATEGIES, 300_000),
        (configuration("v1beta1", fairSharing={}, waitForPodsReady={"timeout": "5m"}), (), None),
        (config_map(fairSharing={"preemptionStrategies": [STRATEGIES[1]]}), STRATEGIES[1:], 1_800_000),
    ],
)
def test_kueues_own_configuration(write, scenario, written, strategies, timeout):
    given = policy(write("conf.yaml", yaml.safe_dump(written)))
    assert (given.config.strategies, given.config.pods_ready_timeout) == (strategies, timeout)
    assert Inputs(scenario(written), (), (), "UTC").own_policy(0).decides_as(given)
    assert policy(given.as_written()) == given


def test_settings_that_are_not_modelled(write, scenario):
    written = config_map(featureGates={"A": True}, waitForPodsReady={"blockAdmission": True}, webhook={"port": 1})
    trace, _ = load(scenario(jobs=[gpu_job()]), write("conf.yaml", yaml.safe_dump(written)))
    assert unmodelled(trace) == {
        f"Kueue's setting '{each}'": 1 for each in ("featureGates.A", "waitForPodsReady.blockAdmission")
    }


def test_policies_build_on_each_other(write):
    mine = policy(write("mine.yaml", MANUAL[1]), "policy.queue_defaults.queueingStrategy=StrictFIFO")
    rules = mine.config.queue_defaults
    assert (rules.queueing_strategy, rules.within_cluster_queue, rules.reclaim_within_cohort) == (
        "StrictFIFO",
        "Never",
        "Any",
    )
    assert policy(json.loads(json.dumps(mine.as_written()))) == mine
    assert set(mine.waive) == {"gang-atomic", "work-conserving", "elastic-floor-first"}
    assert policy("kueue-fair", "policy.fairSharing=null").decides_as(policy("kueue-0.19"))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("kueue-0.12", "'kueue-0.12' is not modelled.*kueue-0.19"),
        ({"scheduler": "kueue", "version": "0.12"}, "version: '0.12' is not modelled"),
        ({"extends": "kueue", "fairSharing": {"preemptionStrategies": list(STRATEGIES[::-1])}}, "Kueue refuses"),
        ({"extends": "kueue", "queue_defaults": {"preemption": {"withinQueue": "Never"}}}, "unknown key 'withinQueue'"),
        ({"extends": "strict", "fairSharing": {}}, "fairSharing: only Kueue takes this"),
        ({"extends": "kueue", "actions": "allocate"}, "actions: only Volcano takes this"),
    ],
)
def test_bad_policies(written, message):
    with pytest.raises(InputError, match=message):
        policy(written)


def test_show_prints_the_mapping_both_ways(scenario, capsys):
    assert dispatch(["show", str(scenario(queue("[a]", 4, 2, queueingStrategy="StrictFIFO")))]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"\[a\] +ClusterQueue +org +1 +f +gpu +4 +2", printed)
    assert re.search(r"\[a\] +org +1 +open +4 gpu +- +6 gpu", printed)
    assert "ClusterQueue field 'queueingStrategy': only Kueue reads it" in printed
    assert dispatch(["show", "demo", "-p", "kueue"]) == 0
    assert re.search(r"BestEffortFIFO +LowerPriority +Any", capsys.readouterr().out)
    assert lab.show("demo")["mapping"] is None


def test_the_public_manifests(shared):
    root = shared / "traces/kueue"
    assert {name: amounts[0] for name, amounts in plain(load(root / "nerc")[0].queues).items()} == {
        f"{model}-clusterqueue": count for model, count in (("v100", 5), ("a100", 1), ("h100", 0))
    }
    trace, (tree,) = load(root / "cohort-tree")
    assert [len(each) for each in (tree.flavors, tree.cluster_queues, tree.cohorts, tree.local_queues)] == [3, 4, 5, 3]
    assert trace.jobs.select("priority", "local_queue").rows() == [(1000, "default/llm-model-queue")]
    assert load(root / "get-workload-admitted.json")[0].jobs.select("replicas", "min_replicas").rows() == [(2, 1)]
    assert policy(root / "mlbatch-controller-config.yaml").config.strategies == STRATEGIES
