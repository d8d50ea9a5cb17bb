"""Every finding of a safety invariant fires on a log that no sound scheduler would write."""

import itertools

import pytest

from lab.commands.inputs import Inputs
from lab.kernel.audit.efficiency.state import Check
from lab.kernel.audit.setup import AuditOptions, audit_slice, new_audit
from lab.kernel.audit.state import ViolationKind
from lab.kernel.events import Account, Event, Kind, Log, Plan, Reason, Refusal, Share
from lab.kernel.inputs import CPU, GPU
from lab.kernel.jit import NEVER
from lab.model.invariants import SAFETY
from lab.replay.graces import with_grace
from lab.replay.pack import pack
from lab.replay.violations import WORDS, violations_table
from lab.schedulers.policies import named_choice, read_policy

SCENARIO = """
nodes: [{name: n, count: 2, resources: {cpu: 4, gpu: 3}}]
queues: [{name: capped, capability: {gpu: 1}}, {name: owed, guarantee: {cpu: 2}}]
jobs:
  - {name: capped, queue: capped, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: gang, replicas: 2, requests: {gpu: 1}}
  - {name: wide, replicas: 3, min_replicas: 1, requests: {cpu: 3.5}}
  - {name: share, replicas: 2, min_replicas: 1, requests: {gpu: 0.6}}
  - {name: owed, queue: owed, requests: {cpu: 1}}
  - {name: timed, duration: 10}
  - {name: idle, replicas: 3, min_replicas: 2}
  - {name: late, submit: 50}
changes: [{at: 100, remove_node: n-1}, {at: 300, node: n-0, set: {taints: ["a:NoExecute"]}}]
"""
JOBS = ["capped", "gang", "wide", "share", "owed", "timed", "idle", "late"]
OWED, DEFAULT = 1, 2
OF_QUOTAS = (
    ViolationKind.OVER_QUOTA,
    ViolationKind.OVER_COHORT,
    ViolationKind.WITHOUT_QUOTA,
    ViolationKind.ADMITTED_INACTIVE,
    ViolationKind.WRONG_EXECUTION_TIME,
    ViolationKind.INADMISSIBLE,
)  # see tests/kueue/test_audit.py
# See tests/kubernetes/test_resource_quotas.py.
OF_RESOURCE_QUOTAS = (ViolationKind.OVER_RESOURCE_QUOTA, ViolationKind.UNSPECIFIED)
# See tests/kubernetes/test_pod_affinity.py.
OF_OTHER_PODS = (ViolationKind.BESIDE_AVOIDED_POD, ViolationKind.PORT_IS_TAKEN, ViolationKind.WITHOUT_PEERS)
OF_A_REFUSED_PLAN = (ViolationKind.PLANNED_NEGATIVE, ViolationKind.PLANNED_FROM_NEGATIVE, ViolationKind.COUNT_ADRIFT)


def event(kind, time, job, node=-1, pods=0, devices=(), reason=Reason.NO_REASON, for_job=None):
    number = JOBS.index(job)
    fields = {"time": time * 1000, "job": number, "task": number if pods else -1, "node": node, "pods": pods}
    return fields | {
        "devices": len(devices),
        "for_job": JOBS.index(for_job) if for_job else -1,
        "kind": kind,
        "reason": reason,
        "rows": 0,
    }, devices


def reported(kind, job=None, **row):
    """With one row of the table that its kind has."""
    fields = dict.fromkeys(Event.dtype.names, 0) | {"kind": kind, "job": JOBS.index(job) if job else -1}
    return fields | {"for_job": -1, "rows": 1, "row": row}, ()


def plans(job, *counts):
    return [reported(Kind.PLAN, job, before=before, after=after) for before, after in itertools.pairwise((0, *counts))]


def endless(job, reason=Reason.ENDLESS_PLAN):
    return event(Kind.LIVELOCK, 0, job, reason=reason)


def admit(job):
    return event(Kind.ADMIT, 0, job)


def start(time, job, node=0, pods=1, devices=(), reason=Reason.NO_REASON):
    return event(Kind.START, time, job, node, pods, devices, reason)


def stop(time, job, node=0, pods=1, devices=(), reason=Reason.PREEMPTED, for_job=None):
    return event(Kind.STOP, time, job, node, pods, devices, reason, for_job)


def leave(time, job, node=0, pods=1):
    return event(Kind.EXIT, time, job, node, pods, reason=Reason.PREEMPTED)


def finish(time, job):
    return event(Kind.FINISH, time, job)


SPREAD_GANG = [start(0, "gang", 0, devices=[0]), start(0, "gang", 1, devices=[0])]
BROKEN = {
    ViolationKind.NODE_NOT_ALLOWED: (
        [start(301, "owed")],
        "node-allowed: owed starts on node n-0, which it may not use",
    ),
    ViolationKind.LEFT_ON_TAINTED_NODE: (
        [start(0, "owed"), stop(301, "owed")],
        "node-allowed: node n-0 keeps pods that its NoExecute taint should evict",
    ),
    ViolationKind.OVER_CAPABILITY: (
        [start(0, "capped", pods=2, devices=[0, 1])],
        "no-queue-overuse: starting capped takes queue capped to 2 gpu, above its capability of 1",
    ),
    ViolationKind.NODE_OVERFULL: (
        [start(0, "wide"), start(0, "owed")],
        "no-node-overcommit: starting owed puts 4.5 cpu on node n-0, which has 4",
    ),
    ViolationKind.CLUSTER_OVERFULL: (
        [start(0, "wide", pods=3, reason=Reason.SNAPSHOT), start(0, "owed", node=1)],
        "no-node-overcommit: starting owed puts 11.5 cpu on the cluster, which has 8",
    ),
    ViolationKind.DEVICE_OVERFULL: (
        [start(0, "share", devices=[2]), start(0, "share", devices=[2])],
        "no-node-overcommit: starting share puts 1.2 GPUs on device 2 of node n-0",
    ),
    ViolationKind.WRONG_DEVICES: (
        [start(0, "gang", pods=2, devices=[0, 3])],
        "no-node-overcommit: gang starts on 1 devices of node n-0, and its pods need 2",
    ),
    ViolationKind.NODE_IS_DOWN: (
        [start(101, "late", 1)],
        "no-node-overcommit: late starts 1 pods on node n-1, which is not there",
    ),
    ViolationKind.LEFT_ON_LOST_NODE: (
        [start(0, "owed", 1), start(101, "late")],
        "no-node-overcommit: node n-1 is gone, and 1 pods still run on it",
    ),
    ViolationKind.NEGATIVE_PODS: (
        [start(0, "owed"), stop(60, "late")],
        "no-negative-scale: a task of late is scaled to -1 pods",
    ),
    ViolationKind.STARTED_SHORT: (
        SPREAD_GANG[:1],
        "gang-atomic: gang started short: it runs 1 pods, and its minimum is 2",
    ),
    ViolationKind.CUT_BY_EVICTION: (
        [*SPREAD_GANG, stop(5, "gang", 1, devices=[0])],
        "gang-atomic: gang was cut by an eviction: it runs 1 pods, and its minimum is 2",
    ),
    ViolationKind.STRANDED: (
        [*SPREAD_GANG, stop(100, "gang", 1, devices=[0], reason=Reason.NODE_REMOVED)],
        "gang-atomic: gang was stranded by a lost node: it runs 1 pods, and its minimum is 2",
    ),
    ViolationKind.GUARANTEE_USED: (
        [start(0, "wide", 0), start(0, "wide", 1)],
        "guarantee-kept: starting wide takes 1 cpu that must stay free, since queue owed is guaranteed 2",
    ),
    ViolationKind.EVICTED_BELOW_GUARANTEE: (
        [start(0, "owed"), stop(5, "owed", for_job="wide")],
        "guarantee-kept: evicting owed takes queue owed to 0 cpu, below its guarantee of 2",
    ),
    ViolationKind.OUTSIDE_LIFETIME: (
        [start(0, "late")],
        "jobs-conserved: late has an event before its submission, after its end, or out of order",
    ),
    ViolationKind.TOO_MANY_PODS: (
        [start(50, "late", pods=2)],
        "jobs-conserved: a task of late runs 2 pods, and has 1 replicas",
    ),
    ViolationKind.STOPPED_ELSEWHERE: (
        [start(0, "owed", 0), stop(5, "owed", 1)],
        "jobs-conserved: owed stops 1 pods on node n-1, which does not run so many",
    ),
    ViolationKind.WRONG_WORK: (
        [start(0, "timed"), stop(9, "timed", reason=Reason.FINISHED), finish(9, "timed")],
        "jobs-conserved: timed finishes after 9,000 ms of work, and its duration is 10,000 ms",
    ),
    ViolationKind.ENDED_WITH_PODS: (
        [start(0, "timed"), finish(10, "timed")],
        "jobs-conserved: timed ends with 1 pods still running",
    ),
    ViolationKind.NEVER_ENDED: (
        [start(0, "timed")],
        "jobs-conserved: timed should have ended, and is still there with 1 pods",
    ),
    ViolationKind.EVICTED_IN_CIRCLES: (
        [start(0, "owed"), stop(0, "owed")] * 60,
        "no-livelock: owed is evicted and started again 50 times in one instant",
    ),
    ViolationKind.EVICTED_FOR_EVER: (
        [start(0, "wide"), stop(0, "wide", for_job="gang"), *[event(Kind.LIVELOCK, 0, "wide", for_job="gang")] * 2],
        "no-livelock: the scheduler never settles: wide is evicted for gang again and again",
    ),
    ViolationKind.REFUSED_BY_QUEUE: (
        [reported(Kind.REFUSE, "owed", queue=OWED, resource=GPU, available=-2000)] * 2,
        "no-false-rejection: owed asks for no gpu, and is refused since queue owed has 2 gpu too many",
    ),
    ViolationKind.REFUSED_BY_CLUSTER: (
        [reported(Kind.REFUSE, "owed", queue=-1, resource=GPU, available=-2000)],
        "no-false-rejection: owed asks for no gpu, and is refused since the cluster has admitted 2 gpu too many",
    ),
    ViolationKind.OVERDRAWN: (
        [reported(Kind.CRASH, resource=CPU, asked=10_000, available=8000)],
        "no-negative-resource: the scheduler crashes: it takes 10 cpu from an account that holds 8",
    ),
    ViolationKind.WRONG_ALLOCATED: (
        [admit("owed"), start(0, "owed"), *[reported(Kind.ACCOUNT, queue=OWED, allocated=2000, requested=1000)] * 2],
        "accounting-agrees: the scheduler counts 2 cpu for queue owed, whose pods hold 1",
    ),
    ViolationKind.WRONG_REQUESTED: (
        [admit("owed"), reported(Kind.ACCOUNT, queue=OWED, requested=0)],
        "accounting-agrees: the scheduler counts a request of 0 cpu for queue owed, whose pods ask for 1",
    ),
    ViolationKind.LEFT_UNDIVIDED: (
        [admit("wide"), *[reported(Kind.SHARE, queue=DEFAULT, resource=CPU, amount=4000)] * 2],
        "fair-share-complete: 2 cpu is in no queue's share, though queue default asks for more than the 4 it gets",
    ),
    ViolationKind.PLANNED_TOO_FEW: (
        plans("gang", 2, 1, 0),
        "replica-bounds: the autoscaler remembers 2 trainers for gang, takes a step of -1, and plans 1, below the "
        "minimum of 2",
    ),
    ViolationKind.PLANNED_TOO_MANY: (
        plans("gang", 2, 3, 4),
        "replica-bounds: the autoscaler remembers 2 trainers for gang, takes a step of 1, and plans 3, above the "
        "maximum of 2",
    ),
    ViolationKind.COUNT_FORGOTTEN: (
        [*plans("gang", 2), reported(Kind.PLAN, "gang", before=1, after=2)],
        "accounting-agrees: the autoscaler remembers 1 trainers for gang, and last planned 2",
    ),
    ViolationKind.UNCOUNTED_TRAINERS: (
        [reported(Kind.PLAN, "idle", after=2), start(0, "idle", pods=3)],
        "accounting-agrees: idle runs 3 trainers, and the autoscaler has asked for 2",
    ),
    ViolationKind.PLAN_NEVER_ENDS: (
        [*plans("gang", 2), endless("gang"), endless("gang")],
        "no-livelock: the autoscaler's plan never ends: it adds and removes trainers of gang for ever",
    ),
    ViolationKind.PLAN_SINKS_FOR_EVER: (
        [*plans("idle", 2), reported(Kind.LIVELOCK, "idle", resource=GPU, asked=7000, available=6000)],
        "no-livelock: the autoscaler's plan never ends: pods ask for 7 gpu, above the limit of 6, and it shrinks idle, "
        "which asks for none, for ever",
    ),
    ViolationKind.SCALED_IN_CIRCLES: (
        [*plans("idle", *[2, 3] * 30), endless("idle", Reason.SEESAW)],
        "no-livelock: the autoscaler never settles: it scales idle up and down again and again",
    ),
    ViolationKind.UNASKED_SUCCESS: (
        [start(0, "idle", pods=2), event(Kind.STOP, 1, "idle", 0, 2, reason=Reason.SUCCEEDED)],
        "jobs-conserved: 2 pods of idle succeed early, and no change asked for that",
    ),
    ViolationKind.EARLY_EXIT: (
        [start(0, "owed"), stop(5, "owed"), leave(6, "owed")],
        "jobs-conserved: pods of owed leave node n-0 after 1,000 ms, and their grace is 2,000 ms",
    ),
    ViolationKind.LATE_EXIT: (
        [start(0, "owed"), stop(5, "owed"), leave(8, "owed")],
        "jobs-conserved: 1 pods of owed are still on node n-0 after their grace of 2,000 ms",
    ),
    ViolationKind.EXIT_WITHOUT_GRACE: (
        [start(0, "wide"), leave(6, "wide")],
        "jobs-conserved: 1 pods of wide leave node n-0, and were not terminating there",
    ),
    ViolationKind.UNASKED_CANCEL: (
        [event(Kind.CANCEL, 0, "gang")],
        "jobs-conserved: gang is cancelled, and no change asked for that",
    ),
}
INNOCENT = {
    "a refusal over what the job asks for": [reported(Kind.REFUSE, "owed", queue=OWED, resource=CPU, asked=1000)],
    "a right account": [
        admit("owed"),
        start(0, "owed"),
        reported(Kind.ACCOUNT, queue=OWED, allocated=1000, requested=1000),
    ],
    "all but a guarantee divided": [admit("wide"), reported(Kind.SHARE, queue=DEFAULT, resource=CPU, amount=6000)],
    "a share cut to the capability": [admit("capped"), reported(Kind.SHARE, queue=0, resource=GPU, amount=1000)],
    "a livelock with no eviction behind it": [start(0, "wide"), event(Kind.LIVELOCK, 0, "wide", for_job="gang")],
    "a seesaw that the plans do not show": [*plans("idle", 2, 3, 2), endless("idle", Reason.SEESAW)],
    "a gang that starts pod by pod": SPREAD_GANG,
    "a gang that is evicted whole": [*SPREAD_GANG, stop(5, "gang", 0, devices=[0]), stop(5, "gang", 1, devices=[0])],
    "a snapshot above its capability": [start(0, "capped", pods=2, devices=[0, 1], reason=Reason.SNAPSHOT)],
    "a snapshot below its minimum": [start(0, "gang", devices=[0], reason=Reason.SNAPSHOT)],
    "an eviction within a queue": [start(0, "owed"), stop(5, "owed", for_job="owed")],
    "work in two stretches": [
        *(start(0, "timed"), stop(4, "timed"), start(20, "timed")),
        *(stop(26, "timed", reason=Reason.FINISHED), finish(26, "timed")),
    ],
}


def table(events, record, *kinds):
    return {
        name: [each["row"].get(name, 0) for each in events if each["kind"] in kinds and each["rows"]]
        for name in record.dtype.names
    }


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def audit(request, write):
    trace = Inputs(write("s.yaml", SCENARIO), (), (), "UTC").batches("fifo")[0].load()

    def audit(entries, checks=(), pools_nodes=False, grace=0):
        batch = pack(with_grace(trace, grace * 1000), read_policy(named_choice("fifo")), seed=0, fast_paths=True)
        rows = [fields for fields, _ in entries] + [dict.fromkeys(Event.dtype.names, 0) | {"kind": Kind.END_OF_TRACE}]
        log = Log(
            size={"events": len(rows)},
            events={name: [row[name] for row in rows] for name in Event.dtype.names},
            devices=[device for _, devices in entries for device in devices],
            shares=table(rows, Share, Kind.SHARE),
            assignments=0,
            plans=table(rows, Plan, Kind.PLAN),
            accounts=table(rows, Account, Kind.ACCOUNT),
            refusals=table(rows, Refusal, Kind.REFUSE, Kind.CRASH, Kind.LIVELOCK),
        )
        options = AuditOptions(
            allowances=dict.fromkeys(checks, NEVER), by_weight=True, admits=True, pools_nodes=pools_nodes
        )
        state = new_audit(batch.inputs, log, options)
        found = violations_table(batch, audit_slice(state, request.param))
        return [f"{invariant}: {message}" for invariant, message in found.select("invariant", "message").rows()]

    return audit


def test_an_eviction_in_vain_fires_once(audit):
    entries = [start(0, "wide"), stop(5, "wide", for_job="gang")]
    assert audit(entries, [Check.NO_USELESS_EVICTION]) == [
        "no-useless-eviction: wide is evicted for gang, which does not start"
    ]


@pytest.mark.parametrize(
    "kind",
    [
        each
        for name in SAFETY
        for each in WORDS[name]
        if each not in (*OF_QUOTAS, *OF_RESOURCE_QUOTAS, *OF_OTHER_PODS, *OF_A_REFUSED_PLAN)
    ],
    ids=lambda each: each.name,
)
def test_a_finding_fires_once(audit, kind):
    entries, message = BROKEN[kind]
    grace = 2 if kind in (ViolationKind.EARLY_EXIT, ViolationKind.LATE_EXIT) else 0
    assert audit(entries, pools_nodes=kind == ViolationKind.CLUSTER_OVERFULL, grace=grace) == [message]


def test_a_terminating_pod_keeps_its_room(audit):
    evicted = [start(0, "wide"), stop(5, "wide")]
    assert audit([*evicted, leave(7, "wide"), start(7, "wide")], grace=2) == []
    (found,) = audit([*evicted, start(6, "wide"), leave(7, "wide")], grace=2)
    assert found.startswith("no-node-overcommit")


def test_a_record_may_show_that_pods_went_before_their_grace_ended(audit):
    entries = [start(0, "wide", pods=2), stop(5, "wide", pods=2), start(6, "wide"), leave(7, "wide", pods=2)]
    assert not any("overcommit" in each for each in audit(entries, pools_nodes=True, grace=2))


def test_an_eviction_is_in_vain_only_once_the_victim_has_gone(audit):
    entries = [start(0, "wide"), stop(5, "wide", for_job="owed"), leave(7, "wide")]
    assert audit([*entries, start(7, "owed")], [Check.NO_USELESS_EVICTION], grace=2) == []
    assert audit(entries, [Check.NO_USELESS_EVICTION], grace=2) == [
        "no-useless-eviction: wide is evicted for owed, which does not start"
    ]


def test_a_loop_that_takes_time_is_one_livelock_though_the_scheduler_reports_none(audit):
    rounds = [(start(at, "owed"), stop(at, "owed", for_job="owed"), leave(at + 1, "owed")) for at in range(101, 299)]
    assert audit([*itertools.chain(*rounds)], grace=1) == [
        "no-livelock: the scheduler never settles: owed is evicted for owed again and again"
    ]


def test_a_refused_plan_fires_each_finding_once(audit):
    remembers = "the autoscaler remembers {} trainers for idle, takes a step of -9, and plans {}".format
    assert audit(plans("idle", 3, -6, -15, -24)) == [
        f"no-negative-scale: {remembers(3, -6)}, which Kubernetes refuses",
        f"replica-bounds: {remembers(3, -6)}, below the minimum of 2",
        "accounting-agrees: the autoscaler counts -6 trainers for idle, which has 3",
        f"no-negative-scale: {remembers(-6, -15)}: it builds on a count that was refused",
    ]


@pytest.mark.parametrize("name", INNOCENT)
def test_an_innocent_log_passes(audit, name):
    assert audit(INNOCENT[name]) == []
