"""Makes the auditor's state for a batch, and feeds it the log."""

import numpy as np
from numpy.typing import NDArray

from lab.kernel.audit.efficiency.setup import AuditOptions, new_efficiency
from lab.kernel.audit.efficiency.state import NodeUse
from lab.kernel.audit.loop import audit_log
from lab.kernel.audit.quotas.state import new_ledger
from lab.kernel.audit.state import Audit, Beliefs, Claims, Finding
from lab.kernel.events import Log
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit.entry_point import EntryPoint

AUDITOR = EntryPoint(audit_log, Audit)

VIOLATIONS_A_CALL = 2**16


def new_audit(inputs: Inputs, log: Log, brief: AuditOptions) -> Audit:
    sizes = Sizes.of(inputs)
    by_level = (sizes.queues + 1, sizes.resources)
    # One event can end an instant and the trace, each with a violation for every job; so can each further check.
    from_one_event = (2 + len(brief.allowances)) * sizes.jobs + sizes.nodes + len(Finding) + 1
    from_one_event += (sizes.queues + 1) * sizes.resources
    most_violations = min(VIOLATIONS_A_CALL, len(log.arrays["events"]))
    return Audit(
        inputs=inputs,
        log=log,
        position={
            "most_violations": most_violations,
            "any_guarantee": inputs.arrays["guarantee"].any(),
            "admits": brief.admits,
            "pools_nodes": brief.pools_nodes,
            "has_quotas": len(inputs.quotas.arrays["layouts"]) > 0,
            "divides_cluster": brief.admits and brief.by_weight,
        },
        violations=most_violations + from_one_event,
        outcomes=sizes.jobs,
        runs=sizes.jobs + 1,
        counts=sizes.jobs if len(log.arrays["plans"]) else 0,
        task_pods=sizes.tasks,
        suspects=sizes.jobs,
        lost_nodes=sizes.nodes,
        nodes=sizes.nodes,
        use=NodeUse(amounts=(sizes.nodes, sizes.resources), devices=sizes.devices),
        in_use=sizes.resources,
        pooled=sizes.resources,
        total=sizes.resources,
        queues=sizes.queues,
        queue_use=(sizes.queues, sizes.resources),
        claims=Claims(below=by_level, claim=by_level),
        promises=Claims(below=by_level, claim=by_level),
        beliefs=Beliefs(held=by_level, asked=by_level, deserved=by_level, is_wrong=by_level, is_short=sizes.resources),
        ledger=new_ledger(inputs, len(log.arrays["events"])),
        trace_tallies=len(inputs.arrays["traces"]),
        queue_tallies=len(inputs.arrays["queues"]),
        efficiency=new_efficiency(inputs, brief, len(log.arrays["events"])),
    )


def audit_slice(audit: Audit, compiled: bool) -> list[NDArray[np.void]]:
    """Judges all that the log now holds, and returns the violations."""
    position, found = audit.record("position"), []
    for table in ("event", "device", "share", "account", "refusal", "plan"):
        position[table] = 0
    audit.ledger.record("place")["grant"] = 0
    while position["event"] < audit.log.record("size")["events"]:
        AUDITOR(audit, compiled)
        if position["violations"]:
            found.append(audit.arrays["violations"][: position["violations"]].copy())
            position["violations"] = 0
    return found
