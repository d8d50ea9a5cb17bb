"""Allocates the auditor's state for a batch, and runs the auditor on each slice of the log."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lab.kernel.audit.efficiency.state import (
    GPU_LEVELS,
    WAITING_CHECKS,
    WORD,
    Check,
    Efficiency,
    NodeUse,
    Shares,
    Sleepers,
)
from lab.kernel.audit.loop import audit_log
from lab.kernel.audit.state import Affinity, Audit, Claims, Ledger, ReportedState, Terminating, ViolationKind
from lab.kernel.containers.heap import new_heap
from lab.kernel.containers.linked_lists import LinkedLists, empty_lists
from lab.kernel.containers.tally import new_tally
from lab.kernel.events import Log
from lab.kernel.inputs import Inputs, Sizes, has_successes, with_own_jobs
from lab.kernel.jit import NONE
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.links import most_counts

AUDITOR = EntryPoint(audit_log, Audit)

VIOLATIONS_A_CALL = 2**16
MOST_DOUBTS = 2**14  # in one instant
MOST_RUNNING_PODS = 50_000_000
PLACEABLE_ROWS = 512


@dataclass(frozen=True, kw_only=True)
class AuditOptions:
    """What to check."""

    allowances: Mapping[Check, int] = field(default_factory=dict)  # steps for each trace
    by_weight: bool = False
    fast_paths: bool = True
    admits: bool = False
    pools_nodes: bool = False


def new_audit(inputs: Inputs, log: Log, options: AuditOptions) -> Audit:
    sizes = Sizes.of(inputs)
    by_level = (sizes.queues + 1, sizes.resources)
    # One event can end an instant and the trace, each with a violation for every job; so can each further check.
    from_one_event = (2 + len(options.allowances)) * sizes.jobs + 2 * sizes.nodes + len(ViolationKind) + 1
    from_one_event += (sizes.queues + 1) * sizes.resources
    doubts = MOST_DOUBTS if inputs.arrays["link_spans"]["has_needs"].any() else 0
    from_one_event += doubts + (len(inputs.arrays["changes"]) + 2) * (len(inputs.arrays["graces"]) > 0)
    from_one_event += len(inputs.resource_quotas.arrays["resources"])
    most_violations = min(VIOLATIONS_A_CALL, len(log.arrays["events"]))
    planned_jobs = sizes.jobs if len(log.arrays["plans"]) else 0
    constraints = len(inputs.arrays["tolerated_for"])
    return Audit(
        inputs=with_own_jobs(inputs),
        log=log,
        position={
            "most_violations": most_violations,
            "any_guarantee": inputs.arrays["guarantee"].any(),
            "admits": options.admits,
            "pools_nodes": options.pools_nodes,
            "has_quotas": len(inputs.quotas.arrays["layouts"]) > 0,
            "divides_cluster": options.admits and options.by_weight,
        },
        violations=most_violations + from_one_event,
        outcomes=sizes.jobs,
        runs=sizes.jobs + 1,
        run_violations=(sizes.jobs + 1, len(ViolationKind)),
        counts=planned_jobs,
        plan_violations=(planned_jobs, len(ViolationKind)),
        task_pods=sizes.tasks,
        successes=sizes.jobs * has_successes(inputs),
        short_gangs=sizes.jobs,
        lost_nodes=sizes.nodes,
        tainted_nodes=sizes.nodes,
        residents=(sizes.nodes if constraints else 0, constraints),
        nodes=sizes.nodes,
        use=_new_use(inputs),
        affinity=Affinity(doubts=doubts, recent=new_tally(most_counts(inputs.arrays))),
        terminating=_new_terminating(inputs, len(log.arrays["events"])),
        in_use=sizes.resources,
        pooled=sizes.resources,
        total=sizes.resources,
        queues=sizes.queues,
        queue_use=(sizes.queues, sizes.resources),
        limits=len(inputs.resource_quotas.arrays["resources"]),
        claims=Claims(below=by_level, claim=by_level),
        promises=Claims(below=by_level, claim=by_level),
        reported=ReportedState(
            held=by_level,
            asked=by_level,
            optional=by_level,
            deserved=by_level,
            is_wrong=by_level,
            is_short=sizes.resources,
        ),
        ledger=_new_ledger(inputs, len(log.arrays["events"])),
        trace_tallies=len(inputs.arrays["traces"]),
        queue_tallies=len(inputs.arrays["queues"]),
        efficiency=_new_efficiency(inputs, options, len(log.arrays["events"])),
    )


def audit_slice(audit: Audit, compiled: bool) -> list[NDArray[np.void]]:
    """Checks the events that the log now holds, and returns the violations."""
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


def _new_terminating(inputs: Inputs, events: int) -> Terminating:
    """The log has room for the exits of all pods that can be terminating at once."""
    sizes, is_kept = Sizes.of(inputs), len(inputs.arrays["graces"]) > 0
    return Terminating(
        rows=events * is_kept,
        exits=new_heap(events * is_kept),
        tasks=sizes.tasks * is_kept,
        task_pods=sizes.tasks * is_kept,
        jobs=sizes.jobs * is_kept,
        removed_at=sizes.nodes * is_kept,
    )


def _new_use(inputs: Inputs) -> NodeUse:
    sizes, constraints = Sizes.of(inputs), len(inputs.arrays["allowed"])
    words = -(-sizes.nodes // WORD)
    return NodeUse(
        profiles=sizes.nodes,
        amounts=(sizes.nodes, sizes.resources),
        devices=sizes.devices,
        tally=new_tally(most_counts(inputs.arrays)),
        with_gpus=(words, GPU_LEVELS),
        allowed=(constraints, words),
        allowed_at=constraints,
    )


def _new_sleepers(inputs: Inputs, wait_lists: int) -> Sleepers:
    sizes, sleepers = Sizes.of(inputs), wait_lists * WAITING_CHECKS
    groups = len(inputs.arrays["allowed"]) * GPU_LEVELS + sizes.queues * WAITING_CHECKS
    return Sleepers(
        groups=empty_lists(groups, sleepers),
        group_of=sleepers,
        needs=(sleepers, sizes.resources),
        least=(groups, sizes.resources),
        occupied=empty_lists(1, groups),
        recalled=new_heap(wait_lists, greatest_first=True),
        offer=sizes.resources,
    )


def _new_efficiency(inputs: Inputs, options: AuditOptions, events: int) -> Efficiency:
    sizes, jobs, queues = Sizes.of(inputs), inputs.arrays["jobs"], inputs.arrays["queues"]
    follows_waiting = any(check < WAITING_CHECKS for check in options.allowances)
    has_shares = sizes.queues > 1 and (options.by_weight or queues["names_deserved"].any())
    follows_pods = (Check.SHARE_RECLAIMABLE in options.allowances and has_shares) or (
        Check.ELASTIC_FLOOR_FIRST in options.allowances and (jobs["minimum"] < jobs["replicas"]).any()
    )
    follows_pods = bool(follows_pods) and not len(inputs.quotas.arrays["layouts"])
    pods = min(int(jobs["replicas"].sum()), MOST_RUNNING_PODS) if follows_pods else 0
    levels, by_level = sizes.queues + 1, (sizes.queues + 1, sizes.resources)
    return Efficiency(
        progress={
            "fast_paths": options.fast_paths,
            "by_weight": options.by_weight,
            "follows_waiting": follows_waiting,
            "follows_pods": follows_pods,
        },
        efforts={"allowance": [options.allowances.get(check, 0) for check in Check]},
        jobs=sizes.jobs if follows_waiting else 0,
        wait_lists=sizes.job_classes + sizes.jobs,
        sleepers=_new_sleepers(inputs, sizes.job_classes * follows_waiting),
        placeable=PLACEABLE_ROWS,
        dry_run={"counted_task": NONE},
        pods_of_job=LinkedLists(ends=sizes.jobs * follows_pods, neighbours=pods),
        pods_on_node=LinkedLists(ends=sizes.nodes, neighbours=pods),
        ranking=LinkedLists(ends=sizes.queues, neighbours=sizes.jobs * follows_pods),
        first_eviction=sizes.jobs if Check.NO_USELESS_EVICTION in options.allowances else 0,
        unreported=(sizes.job_classes + sizes.jobs, WAITING_CHECKS),
        listed=sizes.job_classes + sizes.jobs,
        **dict.fromkeys(("freed", "freed_at", "is_counted", "first_on_node"), sizes.nodes),
        **dict.fromkeys(("queues", "victim_queues"), sizes.queues),
        **dict.fromkeys(("pods", "candidates", "removed"), pods),
        **dict.fromkeys(("need", "held"), sizes.resources),
        shares=Shares(share=by_level, least=by_level, families=levels, unfinished=levels, order=levels),
        device_pod=sizes.devices if follows_pods else 0,
        evictions=events if Check.NO_USELESS_EVICTION in options.allowances else 0,
        **dict.fromkeys(("claims", "claimants"), sizes.jobs if len(inputs.arrays["graces"]) else 0),
        placements=int(jobs["replicas"].max(initial=0)),
        task_removed=sizes.tasks if follows_pods else 0,
        empty=_new_use(inputs),
    )


def _new_ledger(inputs: Inputs, events: int) -> Ledger:
    quotas, sizes = inputs.quotas.arrays, Sizes.of(inputs)
    is_kept = len(quotas["layouts"]) > 0
    by_fr = (int(quotas["layouts"]["quota_nodes"].max(initial=0)), quotas["nominal"].shape[1])
    return Ledger(
        admissions=sizes.jobs * is_kept,
        executions=len(quotas["time_limits"]),
        pods=sizes.tasks * is_kept,
        flavors=(sizes.tasks * is_kept, sizes.resources),
        flavor_sets=sizes.tasks if len(quotas["joined"]) else 0,
        quota=by_fr,
        usage=by_fr,
        first_elastic=by_fr[0],
        depths=by_fr[0],
        lost=by_fr,
        losses=by_fr[0],
        evictions=events * is_kept,
    )
