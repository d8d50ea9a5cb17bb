"""Each finding about Kueue's quotas fires on a log that is written for it, and not on its innocent twin."""

from functools import partial

import pytest

from lab.commands.inputs import Inputs
from lab.kernel.audit.efficiency.state import Check
from lab.kernel.audit.setup import AuditOptions, audit_slice, new_audit
from lab.kernel.events import Event, FlavorAssignment, Kind, Log, Reason
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER
from lab.model.kueue.objects import ClusterQueue
from lab.model.labels import Requirement, Selector
from lab.model.namespaces import NAME_LABEL
from lab.replay.pack import pack
from lab.replay.violations import violations_table
from lab.schedulers.kueue.pack import layouts, prepare
from lab.schedulers.policies import named_choice, read_policy

# There are 6 GPUs, of which queue c keeps 1 to itself.
QUEUES = """queues:
  - {name: a, deserved: {gpu: 2}, capability: {gpu: 3}}
  - {name: b, deserved: {gpu: 2}}
  - {name: c, deserved: {gpu: 2}, guarantee: {gpu: 1}}
"""
WAITS = [Check.WORK_CONSERVING, Check.ELASTIC_FLOOR_FIRST, Check.SHARE_RECLAIMABLE]
EVICTIONS = [Check.NO_USELESS_EVICTION, Check.VICTIM_WAS_BORROWING, Check.NO_PRIORITY_INVERSION]


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def audit(request, write):
    def audit(jobs, steps, checks=(), changes="[]"):
        """A job is QUEUE PODS [more keys], of one GPU each. A step is +JOB to admit, -JOB/FOR to evict, or
        !JOB to deactivate for lack of time.
        """
        entries = [
            f"  - {{name: j{index}, queue: {queue}, replicas: {pods}, requests: {{gpu: 1}}, {' '.join(more)}}}"
            for index, (queue, pods, *more) in enumerate(map(str.split, jobs))
        ]
        path, policy = (
            write("s.yaml", "\n".join([QUEUES, f"changes: {changes}", "jobs:", *entries])),
            read_policy(named_choice("kueue")),
        )
        trace = prepare(Inputs(path, (), (), "UTC").batches("kueue")[0].load(), policy)
        batch = pack(trace, policy, 0, True, policy.traits.job_class_keys, layouts(trace, policy))
        events, assignments = [], []
        for step in steps.split():
            job, blank = int(step[1]), dict.fromkeys(Event.dtype.names, 0) | {"task": -1, "node": -1, "for_job": -1}
            event = blank | {"job": job, "pods": int(jobs[job].split()[1]), "kind": Kind.ADMIT}
            if step[0] == "-":
                event |= {"kind": Kind.RELEASE, "reason": Reason.RECLAIMED, "for_job": int(step[3])}
            elif step[0] == "!":
                event |= {"kind": Kind.RELEASE, "reason": Reason.OUT_OF_TIME}
            elif not step.endswith("?"):
                event["rows"] = 1
                assignments.append((job, event["pods"], GPU, 0))
            events.append(event)
        events.append(dict.fromkeys(Event.dtype.names, 0) | {"kind": Kind.END_OF_TRACE})
        log = Log(
            size={"events": len(events)},
            events={name: [each[name] for each in events] for name in Event.dtype.names},
            assignments={
                name: [each[index] for each in assignments] for index, name in enumerate(FlavorAssignment.dtype.names)
            },
            **dict.fromkeys(("devices", "shares", "accounts", "refusals", "plans"), 0),
        )
        state = new_audit(batch.inputs, log, AuditOptions(allowances=dict.fromkeys(checks, NEVER), admits=True))
        return violations_table(batch, audit_slice(state, request.param))["message"].to_list()

    return audit


@pytest.mark.parametrize(
    ("jobs", "steps", "checks", "message"),
    [
        (["a 3"], "+0", [], None),
        (["a 4"], "+0", [], "admitting j0 takes queue a to 4 gpu of default, above 3"),
        (["b 5", "c 1"], "+0 +1", [], None),
        (["b 6"], "+0", [], "admitting j0 takes a cohort above queue b to 6 gpu of default, and it has 5"),
        (["a 1 max_execution_time: 0"], "+0 !0", WAITS, None),
        (
            ["a 1 max_execution_time: 5"],
            "+0 !0",
            [],
            "j0 is released after 0 ms of admission, and its maximum execution time is 5,000 ms",
        ),
        (["a 1"], "+0?", [], "j0 is admitted with no flavor for its 1 gpu"),
        (["a 1", "b 1"], "+0 -0/1 " * 20, [], "the scheduler never settles: j0 is evicted for j1 again and again"),
        (["a 3", "a 1"], "+0", WAITS, None),
        (["a 2", "a 1"], "+0", WAITS, "j1 waits, though queue a has quota for 1 pod"),
        (["a 3 min_replicas: 1, priority: 1", "a 1"], "+0", WAITS, None),
        (["a 3 min_replicas: 1", "a 1"], "+0", WAITS, "j1 would have quota if j0 were not admitted above its minimum"),
        (["b 5", "a 3"], "+0", WAITS, None),
        (["b 5", "a 2"], "+0", WAITS, "j1 waits within queue a's nominal quota, for gpu that others borrow"),
        (["b 5", "a 2"], "+0 -0/1 +1", EVICTIONS, None),
        (["b 5", "a 2"], "+0 -0/1", EVICTIONS, "j0 is evicted for j1, which does not start"),
        (["b 3", "a 2"], "+0 -0/1 +1", EVICTIONS, "j0 is evicted for j1, which is within all quotas without that"),
        (
            ["a 2", "b 4"],
            "+0 -0/1 +1",
            EVICTIONS,
            "j0 is evicted for j1 of queue b, though queue a uses 2 gpu and deserves 2",
        ),
        (["a 3 priority: 1", "a 1"], "+0 -0/1 +1", EVICTIONS, "j0, of priority 1, is evicted for j1, of priority 0"),
    ],
)
def test_findings(audit, jobs, steps, checks, message):
    assert audit(jobs, steps, checks) == ([message] if message else [])


def test_an_inactive_job_is_neither_admitted_nor_waiting(audit):
    changes = "[{at: 0, deactivate: j1}]"
    assert audit(["a 1", "a 1"], "+0", WAITS, changes) == []
    assert audit(["a 1", "a 1"], "+0 +1", WAITS, changes) == ["j1 is admitted while it is not active"]


def test_an_admission_from_a_refused_namespace(audit, monkeypatch):
    selector = Selector((Requirement(NAME_LABEL, "NotIn", ("x",)),))
    monkeypatch.setattr("lab.model.kueue.plain.ClusterQueue", partial(ClusterQueue, namespace_selector=selector))
    assert audit(["a 1 namespace: y", "a 1 namespace: x"], "+0", WAITS) == []
    assert audit(["a 1 namespace: x"], "+0") == [
        "j0 is admitted, though its namespace, LocalQueue or requests rule that out"
    ]
