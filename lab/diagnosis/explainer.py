"""How a scheduler takes part in `lab explain`, and how its refusals become causes and candidate edits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from lab.diagnosis.holders import holders_of
from lab.diagnosis.messages import Message, describe_ignored_queue, explain_common, reason_of, stage_of
from lab.diagnosis.remedies import (
    CandidateEdit,
    EditKind,
    change_edits,
    count,
    distinct,
    node_edits,
    queue_edits,
    reopen_queues,
)
from lab.diagnosis.resource_quotas import over_resource_quota, raise_resource_quota
from lab.diagnosis.terminating_pods import kept_room, own_terminating
from lab.diagnosis.watching import PausedRun, Refusal, in_words
from lab.formats.raw_trace import RawTrace
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE
from lab.model.explanation import Cause

_COUNTING_PODS = (Reason.NO_NODE, Reason.NO_VICTIMS, WaitReason.PARTLY_ADMITTED, WaitReason.BELOW_MINIMUM)
_OF_TERMINATION: dict[IntEnum, Callable[[PausedRun, Refusal], str]] = {
    WaitReason.NOMINATED: kept_room,
    WaitReason.STILL_SHRINKING: own_terminating,
}
_REJECTIONS = {
    Reason.QUEUE_CLOSED: "its queue is closed",
    Reason.QUEUE_MISSING: "its queue is not declared",
    Reason.OUT_OF_RETRIES: "it lost a pod as often as its `max_retry` allows, and failed",
    Reason.QUEUE_NOT_LEAF: "its queue has children",
}


@dataclass(frozen=True, kw_only=True)
class Explainer:
    """What `lab explain` needs of a scheduler. The defaults cover the rules that all schedulers share."""

    explain_refusal: Callable[[PausedRun, Refusal], Message] = explain_common
    suggest_edits: Callable[[PausedRun, Refusal], Iterable[CandidateEdit]] = queue_edits
    """Edits of the queues and the policy that might lift a refusal. Edits of the nodes are added for it."""
    describe_queue: Callable[[PausedRun, int], Iterable[Cause]] = describe_ignored_queue
    diagnose_again: Callable[[Any], None] | None = None
    """A kernel that records the refusals of another watched job, after the instant in which that job arrived."""
    own_rules: Iterable[IntEnum] = ()
    """A `KernelEnum` of rules that only this scheduler records. The codes from 96 to 127 are free for it."""
    without_refusals: str = "the scheduler has not started it, and noted no refusal"
    """The reason that is given for a waiting job for which no refusal was recorded."""
    heeds_selectors: Callable[[PausedRun], bool] = lambda _: True
    uses_priority: bool = False
    """Whether to try a higher priority as a remedy."""
    uses_min_replicas: bool = True
    """Whether to try a lower minimum as a remedy."""


DEFAULT_EXPLAINER = Explainer()


def causes_of(explainer: Explainer, run: PausedRun) -> tuple[Cause, ...]:
    state = run.replay.job_state
    if state not in ("waiting", "running", "rejected"):
        return ()
    causes = tuple(_cause(run, refusal, _message(explainer, run, refusal)) for refusal in run.refusals)
    return causes if causes or state == "running" else (_without_refusals(explainer, run),)


def _message(explainer: Explainer, run: PausedRun, refusal: Refusal) -> Message:
    if refusal.limit != NONE:  # a ResourceQuota is Kubernetes' own, and so the same under every scheduler
        return over_resource_quota(run, refusal)
    if refusal.rule in _OF_TERMINATION:
        return Message(_OF_TERMINATION[refusal.rule](run, refusal))
    is_polite = not (run.inputs["jobs"]["preempts"][refusal.job] or run.policy.traits.uses_quota_objects)
    if is_polite and refusal.rule == Reason.NO_VICTIMS:
        return Message("its preemptionPolicy is Never, so nothing is evicted for it", rule="preemption-policy")
    return explainer.explain_refusal(run, refusal)


def _without_refusals(explainer: Explainer, run: PausedRun) -> Cause:
    queue, job = run.queues[run.queue_of(run.job)], run.name_of(run.job)
    if run.replay.job_state == "rejected":
        reason = Reason(run.replay.events["reason"][-1])
        stage, rule = "admission", reason.name.lower().replace("_", "-")
        text = _REJECTIONS.get(reason, "it could never run")
    else:
        stage, rule, text = "allocation", run.policy.rules, explainer.without_refusals
    message = f"{stage}, {rule}, queue {queue}: {text}"
    return Cause(stage=stage, rule=rule, reason=rule, resource=None, queue=queue, message=message, job=job)


def _cause(run: PausedRun, refusal: Refusal, message: Message) -> Cause:
    resource = message.resource if refusal.resource == NONE else refusal.resource
    is_rejected, name = run.replay.job_state == "rejected", run.name_of(refusal.job)
    stage, reason = "admission" if is_rejected else stage_of(refusal), reason_of(refusal)
    if is_rejected and refusal.rule == Reason.NO_NODE:
        reason = "too-big"
    rule, queue = message.rule or reason, None if refusal.queue == NONE else run.queue_name(refusal.queue)
    resource_name = None if resource == NONE else run.resources[resource]
    heading = ", ".join(filter(None, (stage, rule, queue and f"queue {queue}", resource_name)))
    preface = "even on the empty cluster, " if is_rejected and resource != NONE else ""
    asked, available = _figures(run, refusal)
    holders = holders_of(run, refusal, message, resource)
    text = message.text
    if holders.supposed:
        lead = "that counts" if holders.are_needed else "there is enough but for"
        text += f"; {lead} {in_words(holders.supposed)}, which only the lab's model has let in"
    return Cause(
        stage=stage,
        rule=rule,
        reason=reason,
        resource=resource_name,
        queue=queue or run.queues[run.queue_of(refusal.job)],
        message=f"{'' if refusal.job == run.job else f'for {name}: '}{heading}: {preface}{text}",
        job=name,
        other=None if refusal.other == NONE else run.name_of(refusal.other),
        flavor=None if refusal.flavor == NONE else run.batch.flavors[refusal.flavor],
        asked=asked,
        available=available,
        holders=holders.largest,
        held_by=holders.count,
        holders_suffice=holders.suffice,
    )


def _figures(run: PausedRun, refusal: Refusal) -> tuple[float | None, float | None]:
    """What was asked and available: amounts of the refusal's resource, or pods if it names no resource."""
    if refusal.resource != NONE and refusal.rule != Reason.ENDLESS_PLAN:
        return run.natural(refusal.asked, refusal.resource), run.natural(refusal.available, refusal.resource)
    if refusal.rule in _COUNTING_PODS and refusal.asked and refusal.stage != Stage.OPEN:
        return float(refusal.asked), float(refusal.available)
    return None, None


def candidate_edits(explainer: Explainer, run: PausedRun, written: RawTrace, at: int) -> list[CandidateEdit]:
    """The edits that might let the job run by the time `at`, going by the rules that block it."""
    found = [*reopen_queues(run)]
    for refusal in run.refusals:
        if refusal.limit != NONE:
            found += raise_resource_quota(run, refusal)
            continue
        found += explainer.suggest_edits(run, refusal)
        found += node_edits(run, refusal, written.nodes.frame, explainer.heeds_selectors(run))
    return distinct([*found, *change_edits(run, written, at), *_job_edits(explainer, run)])


def _job_edits(explainer: Explainer, run: PausedRun) -> Iterator[CandidateEdit]:
    jobs, path = run.inputs["jobs"], f"jobs.{run.name_of(run.job)}"
    if explainer.uses_priority and run.replay.job_state == "waiting":
        priority, highest = int(jobs["priority"][run.job]), int(jobs["priority"].max())
        yield count(f"{path}.priority", EditKind.JOB, "the job's priority", priority, highest + 1)
    if explainer.uses_min_replicas:
        yield count(f"{path}.min_replicas", EditKind.JOB, "the job's min_replicas", int(jobs["minimum"][run.job]), 1)
