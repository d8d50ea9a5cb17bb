"""`lab lint` and `lab check` warn of each known cause that a configuration is open to, and of no other."""

import re

import pytest
import yaml

import lab
from lab.schedulers.registry import NAMES, scheduler_named
from tests.commands.test_lint import (
    CAPACITY,
    FLAVOR,
    IN_ORG,
    NO_OVERCOMMIT,
    NODES,
    RECLAIMS,
    TREE,
    conf,
    kueue,
    plain,
    queue,
    quotas,
)
from tests.support.manual import ROOT

RECLAIM = "enqueue, allocate, reclaim, backfill"
PREEMPT = "enqueue, allocate, preempt, backfill"
ONE_TIER = ("- plugins:\n  - name: overcommit\n", "")
GANG_ASKED = ("gang\n    enablePreemptable: false", "gang")
LARGE = "nodes:\n  - {name: gpu, count: 500, resources: {cpu: 96, memory: 1Ti, gpu: 8, pods: 110}}\n"
FAIR, GATE = "extends: kueue-fair\n", "featureGates: {PrioritizePreemptorWorkloads: true}\n"


def owner(name, gpus, more=""):
    return f"name: {name}, guarantee: {{gpu: {gpus}}}, deserved: {{gpu: {gpus}}}{more}"


def capped(name, gpus, more=""):
    return f"name: {name}, capability: {{gpu: {gpus}}}{more}"


def teams(guarantee, capability):
    return [owner(f"team-{number}", guarantee, f", capability: {{gpu: {capability}}}") for number in range(100)]


def below(parent, *queues):
    return [f"{each}, parent: {parent}" for each in queues]


def small_jobs(cpu):
    return [f"name: {name}, queue: {name}, requests: {{cpu: {cpu}}}" for name in "ab"]


def two_flavors(name, *spec):
    return kueue(
        "ClusterQueue", name, "namespaceSelector: {}", IN_ORG, *spec, *quotas(gpu=8), *quotas("spot", gpu=8)[3:]
    )


def in_a_tree(preemption):
    cohorts = kueue("Cohort", "top", *quotas(gpu=8)) + kueue("Cohort", "org", "parentName: top")
    return FLAVOR + cohorts + queue("a", IN_ORG, f"preemption: {{{preemption}}}", gpu=8) + queue("b", IN_ORG, gpu=8)


def lending(limits):
    return FLAVOR + queue("a", IN_ORG, RECLAIMS, gpu=4) + queue("b", IN_ORG, gpu=f"4, {limits}")


def weighted(weight):
    members = queue("a", IN_ORG, RECLAIMS, f"fairSharing: {{weight: {weight}}}", gpu=0) + queue(
        "b", IN_ORG, RECLAIMS, gpu=0
    )
    return FLAVOR + kueue("Cohort", "org", *quotas(gpu=8)) + members


def preempting(more):
    rules = f"preemption: {{reclaimWithinCohort: Any{more}}}"
    return FLAVOR + queue("a", IN_ORG, rules, cpu=8, gpu=8) + queue("b", IN_ORG, rules, cpu=56, gpu=4)


def below_six(more):
    children = (f"name: {name}, deserved: {{gpu: 3}}{more}" for name in "ab")
    return plain(capped("org", 6, ", deserved: {gpu: 6}"), *below("org", *children))


def lent_cpus(spec):
    members = "".join(queue(name, IN_ORG, RECLAIMS, cpu=16, gpu=4) for name in "ab")
    return FLAVOR + members + queue("c", IN_ORG, cpu=spec, gpu=4)


def divided(of_a, of_b, *spec):
    return FLAVOR + queue("a", IN_ORG, gpu=of_a) + queue("b", IN_ORG, *spec, gpu=of_b)


def edited(before, after):
    first, second = ([each for each in yaml.safe_load_all(text) if each] for text in (before, after))
    return yaml.safe_dump({"policy": "kueue", "manifests": first, "changes": [{"at": 60, "apply": second}]})


def volcano_job(*policies):
    template = {"spec": {"containers": [{"name": "main", "resources": {"limits": {"nvidia.com/gpu": 4}}}]}}
    spec = {"policies": list(policies), "tasks": [{"name": "worker", "replicas": 2, "template": template}]}
    return yaml.safe_dump(
        {"apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job", "metadata": {"name": "train"}, "spec": spec}
    )


def elastic(least):
    return f"jobs:\n  - {{name: train, queue: a, replicas: 4, min_replicas: {least}, requests: {{gpu: 1}}}}\n"


ALL_PROMISED = plain(capped("dev", 2), owner("prod", 8))
HALF_PROMISED = plain("name: dev", owner("prod", 4))
SHARES = "name: a, deserved: {gpu: 4}", "name: b, deserved: {gpu: 4}"
PEERS = FLAVOR + queue("a", IN_ORG, RECLAIMS, cpu=500, gpu=2000) + queue("b", IN_ORG, cpu=9000, gpu=2000)
FLAVORS = FLAVOR + "---\n" + FLAVOR.replace("main", "spot")
BY_PRIORITY = "reclaimWithinCohort: LowerPriority"
WITHIN_QUEUE = ", withinClusterQueue: LowerPriority"
URGENT = "name: urgent, queue: a, priority: 1, replicas: 2, requests: {cpu: 4}"
CLAIMING = conf(CAPACITY, NO_OVERCOMMIT, actions=RECLAIM)
TWO_RESOURCES = [f"name: {name}, deserved: {{cpu: 32, gpu: 4}}" for name in "ab"]
MUTUAL = FLAVOR + queue("a", IN_ORG, RECLAIMS, cpu=56, gpu=4) + queue("b", IN_ORG, RECLAIMS, cpu=8, gpu=4)
SERVER = "name: server, queue: a, requests: {cpu: 1}"
GANG = "name: gang, queue: a, tasks: [{name: head, requests: {gpu: %d}}, {name: worker, requests: {gpu: 4}}]"
PARTIAL = "name: part, queue: a, priority: 1, min_replicas: %d, tasks: [{name: head}, {name: worker, replicas: 2}]"
PAIR = "name: pair, replicas: 2, requests: {gpu: 4}"
UNLENT = "4, lendingLimit: 0"
CONFORMANCE_FIRST = (
    ("  - name: conformance\n", ""),
    ("  - name: priority\n", "  - name: conformance\n  - name: priority\n"),
)

# A cause, the files that are open to it, and the files of a control.
CASES = {
    "lost": ("volcano-lost-capability", (conf(), ALL_PROMISED), (conf(), plain(capped("dev", 2), owner("prod", 7)))),
    "lost-by-version": (
        "volcano-lost-capability",
        (conf(version="1.10"), ALL_PROMISED),
        (conf(version="1.9"), ALL_PROMISED),
    ),
    "lost-by-plugin": ("volcano-lost-capability", (conf(), ALL_PROMISED), (conf(CAPACITY), ALL_PROMISED)),
    "lost-large": (
        "volcano-lost-capability",
        (conf(), plain(capped("dev", 16), *teams(40, 40), nodes=LARGE)),
        (conf(), plain(owner("dev", 0, ", capability: {gpu: 16}"), *teams(40, 40), nodes=LARGE)),
    ),
    "lost-with-a-node": (
        "volcano-lost-capability",
        (conf(), plain(capped("dev", 2), owner("prod", 4)) + "changes: [{at: 60, remove_node: gpu-1}]\n"),
        (conf(), plain(capped("dev", 2), owner("prod", 4))),
    ),
    "empty": ("volcano-empty-guarantee", (conf(TREE), HALF_PROMISED), (conf(CAPACITY), HALF_PROMISED)),
    "empty-by-version": (
        "volcano-empty-guarantee",
        (conf(TREE, version="1.14"), HALF_PROMISED),
        (conf(TREE, version="1.13"), HALF_PROMISED),
    ),
    "empty-without-nodes": (
        "volcano-empty-guarantee",
        (conf(TREE), plain("name: dev", owner("prod", 4), nodes="")),
        (conf(TREE), plain(capped("dev", 100), owner("prod", 4), nodes="")),
    ),
    "empty-with-reclaim": (
        "volcano-empty-guarantee",
        (conf(TREE, NO_OVERCOMMIT, actions=RECLAIM), HALF_PROMISED),
        (conf(TREE, NO_OVERCOMMIT, actions=RECLAIM), plain(capped("dev", 4), owner("prod", 4))),
    ),
    "empty-below-a-parent": (
        "volcano-empty-guarantee",
        (conf(TREE), plain(owner("org", 4), *below("org", "name: dev", owner("prod", 4)))),
        (conf(TREE), plain(owner("org", 4, ", capability: {gpu: 8}"), *below("org", "name: dev", owner("prod", 4)))),
    ),
    "empty-large": (
        "volcano-empty-guarantee",
        (conf(TREE), plain("name: dev", *teams(30, 30), nodes=LARGE)),
        (conf(TREE), plain(capped("dev", 1000), *teams(30, 30), nodes=LARGE)),
    ),
    "shared": (
        "volcano-shared-guarantee",
        (conf(), plain("name: a", "name: b", owner("prod", 4))),
        (conf(), plain(capped("a", 2), capped("b", 2), owner("prod", 4))),
    ),
    "shared-large": (
        "volcano-shared-guarantee",
        (conf(), plain(*teams(30, 50), nodes=LARGE)),
        (conf(), plain(*teams(30, 40), nodes=LARGE)),
    ),
    "shared-below-a-parent": (
        "volcano-shared-guarantee",
        (conf(TREE), plain(capped("org", 6), *below("org", "name: a", "name: b", owner("prod", 2)))),
        (conf(TREE), plain(capped("org", 6), *below("org", capped("a", 2), capped("b", 2), owner("prod", 2)))),
    ),
    "slots": (
        "volcano-pod-slot-loop",
        (conf(actions=RECLAIM), plain("name: a", "name: b", nodes=LARGE, jobs=small_jobs("500m"))),
        (conf(actions=RECLAIM), plain("name: a", "name: b", nodes=LARGE, jobs=small_jobs(4))),
    ),
    "priority": (
        "volcano-victim-returns",
        (conf(CAPACITY, actions=RECLAIM), plain(SHARES[0], SHARES[1] + ", priority: 1")),
        (conf(CAPACITY, actions=RECLAIM), plain(*SHARES)),
    ),
    "large-pod": (
        "volcano-victim-returns",
        (conf(CAPACITY, NO_OVERCOMMIT, actions=RECLAIM), plain(SHARES[0], "name: b, deserved: {gpu: 2}")),
        (conf(CAPACITY, NO_OVERCOMMIT, actions=RECLAIM), plain(SHARES[0], capped("b", 2, ", deserved: {gpu: 2}"))),
    ),
    "overruled": ("volcano-gang-overruled", (conf(actions=RECLAIM),), (conf(ONE_TIER, actions=RECLAIM),)),
    "not-asked": ("volcano-gang-not-asked", (conf(actions=PREEMPT),), (conf(GANG_ASKED, actions=PREEMPT),)),
    "best-effort": (
        "volcano-best-effort-gang",
        (conf(), plain(nodes=LARGE, jobs=["name: gang, replicas: 2"])),
        (conf(), plain(nodes=LARGE, jobs=["name: gang, replicas: 2, requests: {cpu: 1}"])),
    ),
    "stranded": (
        "volcano-stranded-gang",
        (conf(), NODES, volcano_job()),
        (conf(), NODES, volcano_job({"event": "PodEvicted", "action": "RestartJob"})),
    ),
    "stranded-by-a-change": (
        "volcano-stranded-gang",
        (conf(), plain(jobs=[PAIR]) + "changes: [{at: 60, remove_node: gpu-1}]\n"),
        (conf(), plain(jobs=[PAIR])),
    ),
    "refilled": (
        "volcano-victims-refilled",
        (conf(GANG_ASKED, actions=PREEMPT),),
        (conf(GANG_ASKED, *CONFORMANCE_FIRST, actions=PREEMPT),),
    ),
    "ports": (
        "volcano-anti-affinity-loop",
        (CLAIMING, plain(*SHARES, jobs=[SERVER + ", host_ports: [80]"])),
        (CLAIMING, plain(*SHARES, jobs=[SERVER])),
    ),
    "forgotten": (
        "volcano-victim-forgotten",
        (conf(actions=PREEMPT), plain(jobs=["name: agent, host_ports: [80]"])),
        (conf(actions="enqueue, allocate, backfill, preempt"), plain(jobs=["name: agent, host_ports: [80]"])),
    ),
    "slot-not-held": (
        "volcano-slot-not-held",
        (conf(actions=PREEMPT), plain("name: a", "name: b", nodes=LARGE, jobs=[*small_jobs("500m"), URGENT])),
        (conf(actions=PREEMPT), plain("name: a", "name: b", nodes=LARGE, jobs=[*small_jobs(4), URGENT])),
    ),
    "parent-full": (
        "volcano-parent-full",
        (conf(TREE, actions=RECLAIM), below_six("")),
        (conf(TREE, actions=RECLAIM), below_six(", capability: {gpu: 3}")),
    ),
    "mutual-claims": ("volcano-mutual-claims", (CLAIMING, plain(*TWO_RESOURCES)), (CLAIMING, plain(*SHARES))),
    "false-nomination": (
        "volcano-false-nomination",
        (conf(actions=PREEMPT), plain("name: a", jobs=[SERVER, PARTIAL % 2])),
        (conf(actions=PREEMPT), plain("name: a", jobs=[SERVER, PARTIAL % 3])),
    ),
    "placed-anew": (
        "volcano-gang-placed-anew",
        (CLAIMING, plain(*SHARES, jobs=[GANG % 1])),
        (CLAIMING, plain(*SHARES, jobs=[GANG % 4])),
    ),
    "reclaimed": ("volcano-guarantee-reclaimed", (conf(actions=RECLAIM), HALF_PROMISED), (CLAIMING, HALF_PROMISED)),
    "parent": (
        "volcano-parent-unprotected",
        (conf(TREE, actions=RECLAIM), plain(SHARES[0], owner("org", 4), *below("org", "name: team"))),
        (conf(TREE, actions=RECLAIM), plain(SHARES[0], owner("org", 4), *below("org", owner("team", 4)))),
    ),
    "promises": (
        "volcano-promises-counted",
        (CLAIMING, plain(SHARES[0], owner("prod", 4, ", priority: 1"))),
        (CLAIMING, plain(SHARES[0], owner("prod", 4))),
    ),
    "quota-not-asked": (
        "volcano-quota-not-asked",
        (conf(actions=RECLAIM), HALF_PROMISED),
        (conf(ONE_TIER, actions=RECLAIM), HALF_PROMISED),
    ),
    "assignment": ("kueue-assignment-forgotten", (MUTUAL, elastic(2)), (MUTUAL, elastic(4))),
    "mutual-preemption": ("kueue-mutual-preemption", (FAIR + GATE, MUTUAL), (MUTUAL,)),
    "seesaw": ("kueue-shares-seesaw", (FAIR, weighted(2)), (FAIR, weighted(1))),
    "filled-back": ("kueue-filled-back", (FAIR, preempting(WITHIN_QUEUE)), (FAIR, preempting(""))),
    "equal-shares": ("kueue-equal-shares", (FAIR, lent_cpus(64)), (FAIR, lent_cpus("64, lendingLimit: 0"))),
    "edit": (
        "kueue-edit-evicts-nothing",
        (edited(divided(8, 0), divided(4, UNLENT)),),
        (edited(divided(4, UNLENT), divided(6, "2, lendingLimit: 0")),),
    ),
    "circle": (
        "kueue-priority-circle",
        (preempting(WITHIN_QUEUE + ", borrowWithinCohort: {policy: LowerPriority}"),),
        (preempting(WITHIN_QUEUE),),
    ),
    "fair-sharing": ("kueue-victim-returns", (FAIR, PEERS), (PEERS,)),
    "gate": ("kueue-victim-returns", (FAIR, PEERS), (FAIR + GATE, PEERS)),
    "flavors": (
        "kueue-victim-returns",
        (FLAVORS + two_flavors("a", RECLAIMS) + two_flavors("b"),),
        (FLAVORS + two_flavors("a") + two_flavors("b"),),
    ),
    "borrowing": (
        "kueue-victim-returns",
        (in_a_tree(BY_PRIORITY + ", borrowWithinCohort: {policy: LowerPriority}"),),
        (in_a_tree(BY_PRIORITY),),
    ),
    "partial-admission": ("kueue-victim-returns", (PEERS, elastic(2)), (PEERS, elastic(4))),
    "whole": ("kueue-evicted-whole", (lending("lendingLimit: 2"),), (lending("lendingLimit: 2, borrowingLimit: 0"),)),
}


def saved(write, texts, side):
    return [
        write(f"{side}-{number}.{'conf' if text.startswith('actions') else 'yaml'}", text)
        for number, text in enumerate(texts)
    ]


def warned(result):
    return {match[1]: each for each in result.warnings if (match := re.search("open to ([a-z-]+), ", each))}


@pytest.mark.sampled(6)
@pytest.mark.parametrize("case", CASES)
def test_lint_warns_of_a_cause_and_not_of_its_control(write, tmp_path, case):
    cause, exposed, control = CASES[case]
    warnings = warned(lab.lint(saved(write, exposed, "open"), out=tmp_path / "out"))
    assert cause in warnings
    assert lab.check(warnings[cause].rpartition(" See ")[2], expect_only=True).ok
    result = lab.lint(saved(write, control, "control"), out=tmp_path / "out")
    assert cause not in warned(result)
    assert not any("could not be tested" in each for each in result.warnings)


def test_a_warning_is_no_finding(write):
    result = lab.lint(write("s.conf", conf(NO_OVERCOMMIT, actions=RECLAIM)))
    assert result.ok and "s.conf:5: open to volcano-gang-overruled" in warned(result)["volcano-gang-overruled"]


def test_the_gate_warns_and_passes_a_harmless_change(write):
    jobs = write("jobs.csv", "job,queue,submit,duration,gpu\ntrain,prod,0,60,1\n")
    before, after = write("old.yaml", plain(capped("dev", 2), owner("prod", 7))), write("new.yaml", ALL_PROMISED)
    result = lab.check(jobs, "volcano", cluster=after, against=before)
    assert result.ok and list(warned(result)) == ["volcano-lost-capability"]
    assert "all 8 gpu, above its capability of 2 gpu" in result.warnings[0]
    assert not warned(lab.check(jobs, "volcano", cluster=before, against=after))
    assert not warned(lab.check(jobs, "volcano", cluster=after, set="policy.switches.zero_ceiling=yes"))


def test_the_gate_warns_of_what_lint_calls_a_finding(write):
    queues = FLAVOR + queue("a", IN_ORG, gpu=8) + queue("b", IN_ORG, gpu="4, lendingLimit: 0")
    cluster = [write("nodes.yaml", NODES), write("queues.yaml", queues)]
    jobs = write("jobs.csv", "job,queue,submit,duration,gpu\ntrain,a,0,60,1\n")
    assert list(warned(lab.check(jobs, "kueue", cluster=cluster))) == ["kueue-quota-without-nodes"]
    linted = lab.lint(cluster)
    assert ([each.rule for each in linted.found], warned(linted)) == (["quota-above-hardware"], {})


@pytest.mark.parametrize(("spec", "is_open"), [((), True), ((RECLAIMS,), False)])
def test_the_gate_warns_of_the_edit_that_it_judges(write, spec, is_open):
    jobs = write("jobs.csv", "job,queue,submit,duration,gpu\ntrain,a,0,60,1\n")
    before, after = write("old.yaml", divided(4, 4, *spec)), write("new.yaml", divided(4, UNLENT, *spec))
    result = lab.check(jobs, "kueue", cluster=after, against=before)
    assert result.ok and ("kueue-edit-evicts-nothing" in warned(result)) == is_open
    assert "kueue-edit-evicts-nothing" not in warned(lab.check(jobs, "kueue", cluster=before, against=after))


def test_each_cause_has_a_rule_and_a_row_in_the_manual():
    section = (ROOT / "docs/lint.md").read_text().partition("## Known causes")[2].partition("\n## ")[0]
    rules = {cause for name in NAMES for cause in scheduler_named(name).linter().exposures}
    assert set(re.findall(r"(?m)^\| \[?`([a-z-]+)`", section)) == rules
    assert rules == {cause.name for name in NAMES for cause in scheduler_named(name).causes}
