"""Each rule fires on a mistake, with a scenario that `lab check` repeats, and is silent on the fixed twin."""

import json
import re
from pathlib import Path

import pytest

import lab
from lab.cli import dispatch

CONF = """\
actions: "enqueue, allocate, backfill"
tiers:
- plugins:
  - name: priority
  - name: gang
    enablePreemptable: false
  - name: conformance
- plugins:
  - name: overcommit
  - name: drf
    enablePreemptable: false
  - name: predicates
  - name: proportion
  - name: nodeorder
  - name: binpack
"""
NO_OVERCOMMIT = ("  - name: overcommit\n", "")
CAPACITY = ("name: proportion", "name: capacity")
TREE = ("name: proportion", "name: capacity\n    enableHierarchy: true")
NODES = "nodes:\n  - {name: gpu, count: 2, resources: {cpu: 32, memory: 64Gi, gpu: 4}, labels: {pool: a100}}\n"
FLAVOR = "apiVersion: kueue.x-k8s.io/v1beta2\nkind: ResourceFlavor\nmetadata: {name: main}\n"


def conf(*edits, actions=None, version=None):
    text = CONF.replace("enqueue, allocate, backfill", actions) if actions else CONF
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    return f"scheduler: volcano\nversion: '{version}'\n{text}" if version else text


def plain(*queues, policy=None, nodes=NODES, jobs=()):
    lists = (("queues", queues), ("jobs", jobs))
    text = "".join(f"{key}:\n" + "".join(f"  - {{{each}}}\n" for each in own) for key, own in lists if own)
    return (f"policy: {policy}\n" if policy else "") + nodes + text


def kueue(kind, name, *spec):
    head = f"---\napiVersion: kueue.x-k8s.io/v1beta2\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n"
    return head + "".join(f"  {line}\n" for line in spec)


def quotas(flavor="main", **amounts):
    names = {key: "nvidia.com/gpu" if key == "gpu" else key for key in amounts}
    cells = [f"      - {{name: {names[key]}, nominalQuota: {each}}}" for key, each in amounts.items()]
    covered = f"- coveredResources: [{', '.join(names.values())}]"
    return ["resourceGroups:", covered, "  flavors:", f"  - name: {flavor}", "    resources:", *cells]


def queue(name, *spec, **amounts):
    return kueue("ClusterQueue", name, "namespaceSelector: {}", *spec, *quotas(**amounts))


IN_ORG = "cohortName: org"
RECLAIMS = "preemption: {reclaimWithinCohort: Any}"
WORKLOAD = kueue(
    "Workload",
    "train",
    "queueName: team",
    "podSets:",
    "- template:",
    "    spec:",
    "      tolerations: [{key: «sport|spot», operator: Exists}]",
    "      containers: [{name: main, resources: {requests: {cpu: 1}}}]",
)
PREEMPT, RECLAIM = "enqueue, allocate, preempt", "enqueue, allocate, reclaim"
DRF_VOTES = ("drf\n    enablePreemptable: false", "drf«|\n    enablePreemptable: false»")

# A rule, what the line of its finding holds, and files in which «this|that» is the mistake and its fix.
PREFERS = ", preference: PreemptionOverBorrowing"
MISTAKES = [
    *(
        (rule, "name: a", plain(*queues, policy=policy))
        for policy in ("strict", "volcano", "kueue", "volcano-1.6")
        for rule, queues in (
            ("guarantee-above-capability", ["name: a, guarantee: {gpu: «6|4»}, capability: {gpu: 4}"]),
            ("guarantee-above-cluster", ["name: a, guarantee: {gpu: «6|4»}", "name: b, guarantee: {gpu: 4}"]),
        )
    ),
    (
        "guarantee-above-capability",
        "name: a",
        plain("name: a, guarantee: {cpu: «6|4»}, capability: {cpu: 4}", nodes=""),
    ),
    (
        "guarantee-above-cluster",
        "name: a",
        plain("name: a, guarantee: {gpu: 6}") + "changes: [{at: 1h, «remove_node: gpu-0|queue: a, set: {weight: 2}»}]",
    ),
    (
        "guarantee-above-cluster",
        "  guarantee:",
        NODES,
        conf(version="1.12"),  # later ones refuse a guarantee without `deserved`
        "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: a}\nspec:\n  weight: 1\n"
        "  guarantee:\n    resource: {memory: «1Ti|100Gi»}\n",
    ),
    ("deserved-above-capability", "name: a", plain("name: a, deserved: {gpu: «6|4»}, capability: {gpu: 4}")),
    *(
        (
            "deserved-above-cluster",
            "name: a",
            plain("name: a, deserved: {gpu: «6|4»}", "name: b, deserved: {gpu: 4}", policy=policy),
        )
        for policy in ("strict", "kueue")
    ),
    *(
        (
            f"{quota}-above-parent",
            "name: a",
            plain(
                f"name: org, {field}: {{gpu: «5|6»}}",
                *(f"name: {each}, parent: org, {quota}: {{gpu: 3}}" for each in "ab"),
                nodes="",
            ),
        )
        for quota, field in (("guarantee", "capability"), ("guarantee", "guarantee"), ("deserved", "deserved"))
    ),
    ("share-too-small", "name: a", plain("name: a", "name: b, weight: «20|7»", policy="volcano")),
    (
        "share-too-small",
        "name: a",
        plain(
            "name: a",
            "name: b",
            "name: c",
            policy="volcano",
            jobs=[f"name: {each}, queue: {each}, replicas: «3|2», requests: {{gpu: 1}}" for each in "abc"],
        ),
    ),
    (
        "share-too-small",
        "name: a",
        plain("name: a", "name: b, weight: «4|2»", policy="volcano", nodes="nodes: [{name: n, resources: {gpu: 3}}]\n"),
    ),
    (
        "share-too-small",
        "name: a",
        plain(
            "name: a, weight: «1|3»",
            "name: b, weight: 3",
            policy="volcano",
            jobs=[
                "name: gang, queue: a, replicas: 4, requests: {gpu: 1}",
                "name: bulk, queue: b, count: 20, requests: {gpu: 1}",
            ],
        ),
    ),
    ("quota-too-small", "name: a", plain("name: a, capability: {memory: «64|64Gi»}")),
    (
        "nothing-left",
        "name: b",
        plain("name: a, guarantee: {gpu: «8|6»}", "name: b, capability: {gpu: 2}", policy="volcano"),
    ),
    (
        "guarantee-not-held",
        "name: a",
        conf(CAPACITY),
        plain(*(f"name: {each}, guarantee: {{gpu: 2}}, capability: {{gpu: «4|3»}}" for each in "abc")),
    ),
    *(
        ("job-fits-no-node", "name: train", plain(policy=policy, jobs=[f"name: train, {job}"]))
        for policy, job in (
            ("volcano", "requests: {gpu: «8|4»}"),
            ("strict", "replicas: «3|2», requests: {gpu: 3}"),
            ("kueue", "requests: {gpu: 1}, node_selector: {pool: «h100|a100»}"),
            ("fifo", "tasks: [{name: a, requests: {gpu: «4|1»}}, {name: b, replicas: 2, requests: {gpu: 3}}]"),
        )
    ),
    *(
        (
            "job-above-quota",
            "name: train",
            plain(*queues, policy="volcano", jobs=["name: train, queue: a, replicas: «5|4», requests: {gpu: 1}"]),
        )
        for queues in (["name: a, capability: {gpu: 4}"], ["name: a", "name: b, guarantee: {gpu: 4}"])
    ),
    ("job-without-queue", "name: train", plain("name: a, state: «closed|open»", jobs=["name: train, queue: a"])),
    (
        "job-without-queue",
        "name: train",
        plain("name: research", policy="volcano", nodes=""),
        "jobs: [{name: train, queue: «reserch|research», requests: {cpu: 1}}]",
    ),
    ("action-missing", "actions", conf(actions="enqueue, «backfill|allocate»")),
    ("action-missing", "actions", conf(actions="«|enqueue, »allocate", version="1.6")),
    *(
        (
            "reclaim-before-allocate",
            "actions",
            conf(NO_OVERCOMMIT, actions="enqueue, «reclaim, allocate|allocate, reclaim»", version=version),
        )
        for version in ("1.15", "1.9")
    ),
    ("preempt-before-allocate", "actions", conf(actions="enqueue, «preempt, allocate|allocate, preempt»")),
    *(
        (
            "overcommit-blocks-reclaim",
            "overcommit",
            conf((NO_OVERCOMMIT[0], f"«{NO_OVERCOMMIT[0]}|»"), *edits, actions=RECLAIM),
        )
        for edits in ([], [CAPACITY])
    ),
    (
        "overcommit-blocks-reclaim",
        "overcommit",
        conf(("overcommit", "overcommit\n    arguments: {overcommit-factor: «1.6|2»}"), actions=RECLAIM),
    ),
    *(("veto-bypassed", "name: drf", conf(DRF_VOTES, actions=PREEMPT, version=each)) for each in ("1.15", "1.7")),
    (
        "veto-bypassed",
        "name: capacity",
        conf(
            NO_OVERCOMMIT,
            CAPACITY,
            ("conformance", "conformance«|\n    enableReclaimable: false»"),
            ("gang", "gang\n    enableReclaimable: false"),
            actions=RECLAIM,
        ),
    ),
    (
        "veto-bypassed",
        "name: capacity",
        f"actions: {RECLAIM}\ntiers:\n- plugins:\n  - name: conformance\n  - {{name: gang, enablePreemptable: false}}\n"
        "«- plugins:\n|»  - name: capacity\n",
        plain("name: a, guarantee: {gpu: 2}", nodes=""),
    ),
    (
        "veto-bypassed",
        "name: proportion",
        f"actions: {RECLAIM}\ntiers:\n- plugins:\n  - name: gang\n«- plugins:\n|»  - name: proportion\n",
    ),
    (
        "veto-bypassed",
        "overcommit",
        conf(
            (
                "- plugins:\n  - name: overcommit\n",
                "«  - name: overcommit\n- plugins:\n|- plugins:\n  - name: overcommit\n»",
            )
        ),
    ),
    ("eviction-unchecked", "conformance", conf(("  - name: priority\n", "«|  - name: priority\n»"), actions=PREEMPT)),
    (
        "proportion-with-capacity",
        "name: capacity",
        conf(("name: proportion", "name: proportion«\n  - name: capacity|»")),
    ),
    (
        "deserved-ignored",
        "name: a",
        conf(("proportion", "«proportion|capacity»")),
        plain("name: a, deserved: {gpu: 6}", "name: b, deserved: {gpu: 2}"),
    ),
    (
        "weight-ignored",
        "name: a",
        conf(("proportion", "«capacity|proportion»")),
        plain("name: a, weight: 3", "name: b"),
    ),
    (
        "capability-ignored",
        "name: a",
        conf(("  - name: proportion\n", "«|  - name: proportion\n»")),
        plain("name: a, capability: {gpu: 2}"),
    ),
    (
        "capability-ignored",
        "name: org",
        conf(("name: proportion", f"«name: capacity|{TREE[1]}»")),
        plain("name: org, capability: {gpu: 2}", "name: a, parent: org"),
    ),
    (
        "capability-incomplete",
        "name: a",
        plain("name: a, capability: {cpu: 8«|, memory: 8Gi»}", policy="volcano-0.4.2"),
    ),
    (
        "capability-incomplete",
        "name: root",
        conf(TREE),
        plain("name: root, capability: {cpu: 8, memory: 8Gi«|, gpu: 8»}"),
    ),
    ("tree-refused", "name: a", conf(TREE, version="1.12"), plain("name: a, capability: {gpu: «9|8»}")),
    (
        "tree-refused",
        "name: a",
        conf(TREE, version="1.11"),
        plain("name: org, deserved: {gpu: 4}«|, guarantee: {gpu: 4}»", "name: a, parent: org, deserved: {gpu: 4}"),
    ),
    (
        "tree-refused",
        "name: a",
        conf(TREE, version="1.12"),
        plain("name: org«|, deserved: {gpu: 4}»", "name: a, parent: org, deserved: {gpu: 4}"),
    ),
    (
        "plugin-missing",
        "tiers",
        conf(("  - name: predicates\n", "«|  - name: predicates\n»")),
        plain(jobs=["name: train, node_selector: {pool: a100}"]),
    ),
    *(
        ("misspelt-flag", wrong, conf(*edits, (plugin, f"{plugin}\n    «{wrong}|{right}»: {value}")))
        for plugin, wrong, right, value, *edits in (
            ("priority", "enablePreemptible", "enablePreemptable", "false"),
            ("priority", "enabledJobOrder", "enableJobOrder", "false"),
            ("name: proportion", "enableAllocatable", "enabledAllocatable", "false"),
            ("name: proportion", "enableOverused", "enabledOverused", "false"),
            ("name: proportion", "enableReclaimible", "enableReclaimable", "false"),
            ("name: capacity", "enabledHierarchy", "enableHierarchy", "true", CAPACITY),
            ("gang", "enableJobstarving", "enableJobStarving", "false"),
            ("gang", "enabledJobReady", "enableJobReady", "false"),
        )
    ),
    (
        "misspelt-flag",
        "Preemptible",
        conf(("gang\n    enablePreemptable", "gang\n    enable«Preemptible|Preemptable»")),
    ),
    ("misspelt-flag", "Preemptible", conf(("drf\n    enablePreemptable", "drf\n    enable«Preemptible|Preemptable»"))),
    *(
        ("misspelt-plugin", wrong, conf((right, f"«{wrong}|{right}»")))
        for wrong, right in (
            ("proportions", "proportion"),
            ("gangs", "gang"),
            ("predicate", "predicates"),
            ("binpak", "binpack"),
        )
    ),
    (
        "misspelt-argument",
        "overcommit_factor",
        conf(("overcommit", "overcommit\n    arguments: {«overcommit_factor|overcommit-factor»: 1.5}")),
    ),
    (
        "misspelt-argument",
        "binpack.resources.",
        conf(
            (
                "binpack",
                "binpack\n    arguments: {binpack.weight: 10, binpack.resources.nvidia.com/gpu: 2"
                "«|, binpack.resources: nvidia.com/gpu»}",
            )
        ),
    ),
    ("quota-above-hardware", "nominalQuota: 6", NODES, FLAVOR + queue("a", gpu="«6|4»") + queue("b", gpu=4)),
    (
        "quota-above-hardware",
        "nominalQuota: 8",
        NODES,
        FLAVOR + queue("a", IN_ORG, gpu="«4|0»") + kueue("Cohort", "org", *quotas(gpu=8)),
    ),
    (
        "quota-above-hardware",
        "nominalQuota: 9",
        NODES + "  - {name: other, resources: {cpu: 32, memory: 64Gi, gpu: 8}}\n",
        FLAVOR + "spec: {nodeLabels: {pool: a100}}\n" + queue("a", gpu="«9|8»"),
    ),
    (
        "flavor-without-nodes",
        "nodeLabels",
        NODES,
        FLAVOR + "spec: {nodeLabels: {pool: «A100|a100»}}\n" + queue("a", gpu=4),
    ),
    ("flavor-undefined", "name: mian", FLAVOR + queue("a", flavor="«mian|main»", gpu=4)),
    (
        "queue-undefined",
        "clusterQueue",
        FLAVOR + queue("a", gpu=4) + kueue("LocalQueue", "team", "clusterQueue: «b|a»"),
    ),
    (
        "namespace-refused",
        "namespaceSelector",
        FLAVOR + kueue("ClusterQueue", "a", "namespaceSelector: «null|{}»", *quotas(gpu=4)),
    ),
    (
        "queue-reaches-no-node",
        "name: main",
        NODES.replace("labels:", "taints: ['k:«NoSchedule|PreferNoSchedule»'], labels:"),
        FLAVOR + queue("a", gpu=4),
    ),
    (
        "admission-check-inactive",
        "name: a",
        FLAVOR + queue("a", "«admissionChecksStrategy: {admissionChecks: [{name: absent}]}|»", gpu=4),
    ),
    (
        "resource-quota-below-queue",
        "hard",
        plain("name: a, deserved: {gpu: 8}", jobs=["name: j, queue: a, requests: {gpu: 1}"]),
        "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: q}\nspec:\n  hard: {requests.nvidia.com/gpu: «4|8»}\n",
    ),
    (
        "queue-without-group",
        "name: a",
        plain("name: a", jobs=["name: j, queue: a, requests: {cpu: 1}"]),
        conf(("  - name: binpack\n", "  - name: «nodegroup|binpack»\n")),
    ),
    (
        "gang-waits-for-itself",
        "name: j",
        plain(jobs=["name: j, min_replicas: «2|1», tasks: [{name: a}, {name: b, depends_on: [a]}]"], policy="volcano"),
    ),
    (
        "cohort-loop",
        "parentName",
        FLAVOR
        + queue("a", IN_ORG, gpu=4)
        + kueue("Cohort", "org", "parentName: top")
        + kueue("Cohort", "top", "parentName: «org|all»"),
    ),
    (
        "cohort-quota-adds-up",
        "nominalQuota: 8",
        FLAVOR + queue("a", IN_ORG, gpu=4) + queue("b", IN_ORG, gpu=4) + kueue("Cohort", "org", *quotas(gpu="«8|2»")),
    ),
    (
        "quota-too-small",
        "nominalQuota: 0",
        FLAVOR + queue("a", "cohortName: «ogr|org»", gpu=0) + queue("b", IN_ORG, gpu=4),
    ),
    ("quota-too-small", "nominalQuota: 36", FLAVOR + queue("a", cpu=8, memory="«36|36Gi»")),
    (
        "reclaim-needs-borrowing",
        "cpu, nominalQuota: 0",
        FLAVOR + queue("a", IN_ORG, RECLAIMS, cpu="«0|8»", gpu=4) + queue("b", IN_ORG, cpu=32, gpu=4),
    ),
    (
        "strict-fifo-blocks-borrowers",
        "StrictFIFO",
        FLAVOR
        + queue("a", IN_ORG, "queueingStrategy: StrictFIFO", f"«|{RECLAIMS}»", gpu=4)
        + queue("b", IN_ORG, gpu=0),
    ),
    *(
        (
            "preference-blocks-queue",
            "PreemptionOverBorrowing",
            FLAVOR
            + queue(
                "a", IN_ORG, preempts, f"flavorFungibility: {{whenCanBorrow: TryNextFlavor«{PREFERS}|»}}", cpu=8, gpu=4
            )
            + queue("b", IN_ORG, cpu=8, gpu=4),
        )
        for preempts in (RECLAIMS, "preemption: {withinClusterQueue: LowerPriority}")
    ),
    (
        "borrow-within-cohort-ignored",
        "borrowWithinCohort",
        "extends: «kueue-fair|kueue»",
        FLAVOR
        + queue(
            "a", IN_ORG, "preemption: {reclaimWithinCohort: Any, borrowWithinCohort: {policy: LowerPriority}}", gpu=4
        )
        + queue("b", IN_ORG, gpu=4),
    ),
    *(
        (
            rule,
            "name: train",
            FLAVOR + queue("a", IN_ORG, gpu=4) + queue("b", IN_ORG, gpu=2),
            f"jobs: [{{name: train, {job}}}]",
        )
        for rule, job in (
            ("job-above-quota", "queue: a, replicas: «7|6», requests: {gpu: 1}"),
            ("job-fits-no-flavor", "queue: a, requests: {gpu: 1«, cpu: 1|»}"),
            ("job-without-queue", "queue: «c|a», requests: {gpu: 1}"),
        )
    ),
    (
        "job-fits-no-flavor",
        "name: train",
        FLAVOR
        + "spec: {nodeTaints: [{key: spot, effect: NoSchedule}]}\n"
        + queue("a", cpu=4)
        + kueue("LocalQueue", "team", "clusterQueue: a")
        + WORKLOAD,
    ),
    ("max-load-with-gpus", "max_load", "scheduler: edl\nmax_load: «0.9|1.0»\n", NODES),
]


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("LAB_CACHE_DIR", str(folder))
    monkeypatch.setenv("LAB_JIT", "never")
    return folder


def files(write, texts, side):
    chosen = (re.sub(r"«(.*?)\|(.*?)»", rf"\{side}", text, flags=re.DOTALL) for text in texts)
    return [write(f"{side}/{number}.yaml", text) for number, text in enumerate(chosen)]


def rules(*paths, **flags):
    return [finding.rule for finding in lab.lint(paths, **flags).found]


@pytest.mark.sampled(6)
@pytest.mark.parametrize("case", MISTAKES, ids=[each[0] for each in MISTAKES])
def test_a_mistake_and_its_fixed_twin(write, case):
    rule, on_the_line, *texts = case
    found = lab.lint(files(write, texts, 1)).found
    assert [each.rule for each in found] == [rule]
    finding = found[0]
    assert on_the_line in Path(finding.file).read_text().splitlines()[finding.line - 1]
    assert Path(finding.scenario).read_text() == finding.scenario_text
    checked = lab.check(finding.scenario)
    assert checked.ok
    assert checked.results["policy"].is_unique().all()
    assert finding.mend_confirmed or rule.startswith("job-")
    assert rules(*files(write, texts, 2)) == []


def test_the_manual_lists_just_these_rules():
    page = (Path(__file__).parents[2] / "docs/lint.md").read_text()
    cells = re.findall(r"^\| (`[a-z`, -]+`) \|", page.partition("## Rules")[2], re.MULTILINE)
    listed = {name.strip("`") for cell in cells for name in cell.split(", ")}
    assert listed == {"refused-upstream", *(each[0] for each in MISTAKES)}  # which has no scenario to replay


@pytest.mark.sampled(3)
@pytest.mark.parametrize("policy", [name for name in lab.list()["policies"] if "edl" not in name])
def test_ordinary_queues_are_sound_under_every_bundled_policy(write, policy):
    limits = "capability: {cpu: 48, memory: 96Gi, gpu: 6}"
    queues = (
        f"name: {name}, weight: {n}, guarantee: {{gpu: 1}}, deserved: {{gpu: {n}}}, {limits}"
        for name, n in zip("abc", (4, 2, 2), strict=True)
    )
    expected = ["guarantee-not-held"] * (policy == "volcano-1.10")  # its default conf has capacity, and no reclaim
    assert rules(write("cluster.yaml", plain(*queues)), policy=policy) == expected


@pytest.mark.thorough
def test_upstreams_examples_are_sound(shared):
    names = [*(shared / "traces").glob("volcano/*.yaml"), shared / "traces/volcano/volcano-scheduler.conf"]
    names += [*(shared / "traces/kueue").iterdir(), *(shared / "traces/helios").glob("*/*.yaml")]
    assert {str(name): found for name in names if "invalid" not in name.name and (found := rules(name))} == {}


@pytest.mark.thorough
def test_the_field_reports(shared, tmp_path):
    found = lab.lint(shared / "cases/field-reports.yaml", out=tmp_path / "out").findings
    assert found["rule"].n_unique() == 13
    assert lab.check(tmp_path / "out").ok


@pytest.mark.parametrize("policy", ["strict", "volcano-1.9", "kueue"])
def test_several_mistakes_among_queues_with_odd_names(write, tmp_path, policy):
    queues = [f'name: "{name}", guarantee: {{gpu: 2.5}}' for name in ("others", "no", "1.10", "null", "root")]
    queues.insert(0, 'name: "ü [b]: #x", guarantee: {gpu: 2}, capability: {gpu: 1}')
    queues += ["name: org, capability: {cpu: 1}", "name: team, parent: org, guarantee: {cpu: 2}"]
    found = rules(write("odd.yaml", plain(*queues)), policy=policy, out=tmp_path / "out")
    assert {"guarantee-above-capability", "guarantee-above-cluster", "guarantee-above-parent"} <= set(found)
    assert lab.check(tmp_path / "out").ok


def test_a_candidate_that_no_run_confirms_is_no_finding(write):
    path = write("cluster.yaml", plain("name: a, guarantee: {gpu: 6}, capability: {gpu: 4}"))
    assert (rules(path), rules(path, policy="edl-fixed")) == (["guarantee-above-capability"], [])


def test_a_line_inside_a_config_map_and_a_version_from_p(write):
    body = "".join(f"    {line}\n" for line in conf(actions="allocate").splitlines())
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: conf}\ndata:\n  volcano-scheduler.conf: |\n"
    path = write("conf.yaml", head + body)
    assert rules(path) == []
    assert lab.lint(path, "volcano-1.6").findings.select("rule", "line").rows() == [("action-missing", 6)]


def test_folders_clusters_and_settings(write, tmp_path):
    write("repo/queues/a.yaml", plain("name: a, guarantee: {gpu: 8}", nodes=""))
    write("repo/nodes.yaml", NODES)
    write("repo/values.yaml", "replicaCount: 1")
    repo, small = tmp_path / "repo", write("nodes.csv", "name,gpu\none,4\n")
    assert rules(repo) == []
    assert (
        rules(repo, cluster=small)
        == rules(repo, set="nodes.gpu.count=1", out=repo / "out")
        == ["guarantee-above-cluster"]
    )
    assert rules(repo) == []
    assert "values.yaml" in lab.lint(repo).warnings[0]


def test_a_table_has_lines_too(write):
    path = write("queues.csv", "name,guarantee:gpu,capability:gpu\na,1,2\nb,3,2\n")
    assert lab.lint(path).findings.select("file", "line").rows() == [(str(path), 3)]


def test_a_large_cluster_gets_a_small_scenario(write):
    queues = (
        f"name: q{number}, guarantee: {{gpu: 41}}, capability: {{cpu: 1}}, deserved: {{cpu: 2}}"
        for number in range(1000)
    )
    result = lab.lint(
        write("large.yaml", plain(*queues, nodes="nodes: [{name: n, count: 5000, resources: {cpu: 8, gpu: 8}}]\n"))
    )
    (finding,) = (each for each in result.found if each.rule == "guarantee-above-cluster")
    assert "41,000 gpu" in finding.message and len(finding.scenario_text.splitlines()) < 30
    assert lab.check(finding.scenario).ok
    assert len(result.found) == 21 and any("980 more" in each for each in result.warnings)


def test_the_command(write, cache, tmp_path, capsys):
    path = write("volcano-scheduler.conf", conf(actions=RECLAIM))
    assert dispatch(["lint", str(path), "--format", "json"]) == 1
    (finding,) = json.loads(capsys.readouterr().out)["findings"]
    assert (finding["file"], finding["line"], Path(finding["scenario"]).parent) == (str(path), 9, cache / "lint")
    assert finding["mend"] in finding["message"]
    assert dispatch(["lint", str(path)]) == 1
    assert f"{path}:9: overcommit-blocks-reclaim" in capsys.readouterr().out
    assert dispatch(["lint", str(write("sound.conf", CONF)), "--out", str(tmp_path / "out")]) == 0
    assert not (tmp_path / "out").exists()


def test_a_scenario_that_was_edited_is_not_overwritten(write, tmp_path):
    path = write("volcano-scheduler.conf", conf(actions="enqueue"))
    first, again = (lab.lint(path, out=tmp_path).found[0].scenario for _ in range(2))
    Path(first).write_text("mine")
    assert first == again != lab.lint(path, out=tmp_path).found[0].scenario
    assert Path(first).read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("queues: [{name: a, wieght: 2}]", "weight"),
        ("actions: alocate\ntiers: []", "allocate"),
        ("[", "YAML"),
    ],
)
def test_bad_input(write, tmp_path, text, words):
    with pytest.raises(lab.InputError, match=words):
        lab.lint(write("bad.yaml", text), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_empty_folder_is_bad_input(tmp_path):
    with pytest.raises(lab.InputError, match="nothing to lint"):
        lab.lint(tmp_path)
