"""Explains the guarantees, shares and reclaiming of `strict`."""

from collections.abc import Iterator

import numpy as np

from lab.diagnosis.explainer import Explainer
from lab.diagnosis.messages import Message, describe_capability, describe_use, explain_common, of_queue, over
from lab.diagnosis.watching import PausedRun, Refusal, in_words
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import Cause
from lab.schedulers.strict.kernel.accounting import set_ceiling
from lab.schedulers.strict.kernel.diagnosis import diagnose
from lab.schedulers.strict.kernel.shares import divide_shares


def explain_refusal(run: PausedRun, refusal: Refusal) -> Message:
    resource, terms = refusal.resource, [(float(refusal.used), "in use")]
    match refusal.rule:
        case Reason.GUARANTEES:
            text = over(run, resource, terms, refusal.asked, refusal.used + refusal.available)
            return Message(f"{text}; {_held_back(run, refusal.queue, resource)}", run.held(resource))
        case Reason.DESERVED if resource != NONE:
            text = over(run, resource, terms, refusal.asked, refusal.used + refusal.available)
            return Message(f"{text}, the queue's share, so it may take nothing back from borrowers")
        case Reason.DESERVED:
            return Message(
                "the queue has no share of what the job asks for, so it may take nothing back from borrowers"
            )
        case Reason.NO_VICTIMS:
            return Message(f"the job is within its queue's share, but {_borrowers(run, refusal)}")
        case WaitReason.BARRED:
            return Message("it reclaimed and was evicted in the same instant, and may not reclaim again until the next")
    return explain_common(run, refusal)


def _held_back(run: PausedRun, queue: int, resource: int) -> str:
    quotas, own = run.state.quotas.arrays, set(run.lineage(queue))
    parents = run.sim.arrays["queues"]["parent"]
    idle = [
        f"{run.amount(quotas['idle'][each, resource], resource)} to {name}"
        for each, name in enumerate(run.queues)
        if each not in own and parents[each] in (*own, NONE) and quotas["idle"][each, resource]
    ]
    free = run.sim.arrays["total"][resource] - quotas["used"][-1, resource]
    return f"{run.amount(free, resource)} are free, and what is guaranteed and idle is held back: {in_words(idle)}"


def _borrowers(run: PausedRun, refusal: Refusal) -> str:
    usage, share = run.sim.cluster.arrays["usage"], run.state.quotas.arrays["share"]
    borrowers = []
    for queue in np.flatnonzero(run.state.arrays["queues"]["is_borrowing"]).tolist():
        for resource in [each for each in run.asked_by(refusal.job) if usage[queue, each] > share[queue, each]][:1]:
            uses = f"{run.of(usage[queue, resource], resource)} of {run.amount(share[queue, resource], resource)}"
            is_safe = not run.spec(queue)["reclaimable"]
            borrowers.append(f"{run.queues[queue]} ({uses}{', not reclaimable' if is_safe else ''})")
    if not borrowers:
        return "no queue is above its share in what it asks for"
    return f"nothing that may be taken from {in_words(borrowers)} would make it fit"


def describe_queue(run: PausedRun, queue: int) -> Iterator[Cause]:
    parts = {refusal.resource: refusal for refusal in run.trace_call(queue, divide_shares)}
    run.evaluate(lambda state: set_ceiling(state, queue))
    for resource in run.by_interest(run.sim.arrays["total"]):
        share, ceiling = run.state.quotas.arrays["share"][queue, resource], run.state.placer.arrays["ceiling"]
        yield describe_use(run, queue, resource)
        text = _share(run, queue, resource, share, parts.get(resource))
        yield of_queue(run, queue, "share", "strict", resource, share, text)
        yield describe_capability(run, queue, resource)
        if ceiling[resource] < NEVER:
            left = run.amount(ceiling[resource], resource)
            text = f"guarantees leave it {left} now: {_held_back(run, queue, resource)}"
            yield of_queue(run, queue, "ceiling", "guarantees", resource, ceiling[resource], text)


def _share(run: PausedRun, queue: int, resource: int, share: int, part: Refusal | None) -> str:
    if share == NEVER:
        return "no share, since `deserved` leaves this resource out"
    text = f"the share is {run.amount(share, resource)}: "
    if part is None:
        before = run.written("deserved", queue, resource)
        text += f"its deserved of {run.amount(before, resource)}"
    else:
        before, parent = part.asked, run.sim.arrays["queues"]["parent"][queue]
        whole = run.state.quotas.arrays["share"][parent, resource]
        source = "the cluster's" if parent == NONE else f"{run.queues[parent]}'s"
        text += f"weight {run.spec(queue)['weight']} of {part.used}, times {source} {run.amount(whole, resource)}"
        if whole != part.available:
            text += f" less {run.amount(whole - part.available, resource)} that is settled on other queues"
        text += f", is {run.amount(before, resource)}" if before != share else ""
    if before != share:
        text += ", cut to its capability" if share < before else ", raised to what it or its children are promised"
    return text


EXPLAINER = Explainer(
    explain_refusal=explain_refusal, describe_queue=describe_queue, diagnose_again=diagnose, uses_priority=True
)
