"""Explains the refusals of the textbook disciplines, and of policies in Python."""

from collections.abc import Iterator

from lab.diagnosis.explainer import Explainer
from lab.diagnosis.messages import (
    Message,
    describe_capability,
    describe_use,
    explain_common,
    of_queue,
    resources_to_describe,
)
from lab.diagnosis.remedies import CandidateEdit, EditKind, choice, queue_edits
from lab.diagnosis.watching import PausedRun, Refusal
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import Cause
from lab.model.units import SECOND, counted, format_seconds


def explain_refusal(run: PausedRun, refusal: Refusal) -> Message:
    match refusal.rule:
        case WaitReason.BEHIND:
            return Message(_behind(run, refusal))
        case WaitReason.NOT_ADMITTED:
            return Message(f"the hook `admit` of {run.policy.name} says no")
        case WaitReason.RESERVED:
            estimate, window = (_span(each) for each in (refusal.asked, refusal.available))
            return Message(
                f"it fits now, but its estimate of {estimate} > the {window} until {run.name_of(refusal.other)} is "
                "expected to fit, and that job would not fit beside it"
            )
        case Reason.NO_VICTIMS if refusal.stage == Stage.PREEMPT:
            return Message(_no_victims(run, refusal))
    return explain_common(run, refusal)


def _span(milliseconds: int) -> str:
    return "for ever" if milliseconds >= NEVER // 2 else format_seconds(milliseconds / SECOND)


def _behind(run: PausedRun, refusal: Refusal) -> str:
    other, rules = run.name_of(refusal.other), run.policy.rules
    if run.sim.arrays["jobs"]["pods"][refusal.job]:
        return f"no job grows while room is saved for {other}, at the head of the line"
    if rules == "drf":
        return f"only a queue's oldest job is tried, and that is {other}"
    if refusal.queue != NONE:
        return f"{other} is first in the queue and over a capability, which blocks the queue"
    if run.policy.code and "order" in run.policy.code.hooks:
        return f"{other} comes first by the hook `order` and does not fit, and {run.policy.name} stops there"
    order = "has the least estimate" if rules == "sjf" else "is at the head of the line"
    return f"{other} {order} and does not fit" + ("" if rules == "easy" else f", and {rules} stops there")


def _no_victims(run: PausedRun, refusal: Refusal) -> str:
    if run.policy.code and "victim" in run.policy.code.hooks:
        return "the hook `victim` offers too few jobs that may be evicted in this pass"
    if run.policy.rules == "las":
        place = f"it is on level {run.state.levels.arrays['service']['level'][refusal.job]} of attained GPU time"
    else:
        place = f"it has {_span(run.state.arrays['keys'][refusal.job])} left to run"
    if not refusal.available:
        return f"{place}, and no preemptible running job comes after it"
    return f"{place}, and evicting the {counted(refusal.available, 'running job')} after it would not make room"


def describe_queue(run: PausedRun, queue: int) -> Iterator[Cause]:
    for resource in resources_to_describe(run):
        yield describe_use(run, queue, resource)
        if run.policy.rules == "drf" and (total := run.sim.arrays["total"][resource]):
            used, weight = run.sim.cluster.arrays["usage"][queue, resource], run.spec(queue)["weight"]
            text = f"it holds {used / total:.1%} of the cluster, with weight {weight}"
            text += "; queues take turns by their largest share of any resource, divided by their weight"
            yield of_queue(run, queue, "share", "drf", resource, NEVER, text)
        yield describe_capability(run, queue, resource)


def suggest_edits(run: PausedRun, refusal: Refusal) -> Iterator[CandidateEdit]:
    yield from queue_edits(run, refusal)
    if refusal.rule in (WaitReason.BEHIND, WaitReason.RESERVED):
        others = ("easy", "greedy") if run.policy.rules == "fifo" else ("greedy",)
        yield choice("policy.discipline", EditKind.POLICY, "let jobs pass one that does not fit, with", *others)


EXPLAINER = Explainer(explain_refusal=explain_refusal, suggest_edits=suggest_edits, describe_queue=describe_queue)
