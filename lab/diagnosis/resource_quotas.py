"""Puts the refusal of a ResourceQuota into words, and suggests a higher one."""

from collections.abc import Iterator

import numpy as np

from lab.diagnosis.messages import Message
from lab.diagnosis.remedies import CandidateEdit, EditKind, amounts, count, upper_bound
from lab.diagnosis.watching import Held, PausedRun, Refusal
from lab.kernel.events import Stage
from lab.kernel.jit import NONE
from lab.model.resource_quotas import resource_counted_by
from lab.model.units import PODS, format_amount


def over_resource_quota(run: PausedRun, refusal: Refusal) -> Message:
    limit = run.batch.limits[refusal.limit]
    if limit.forbids:
        return Message(f"Kubernetes refuses to create its pods: {limit.forbids}", rule="limit-range")
    if not refusal.asked:
        return Message(f"its pods do not state their {limit.key}, which the ResourceQuota {limit.quota} requires")
    resource = resource_counted_by(limit.key) or PODS
    used, asked, hard = (
        f"{amount:,}" if resource == PODS else format_amount(amount, resource) or "0"
        for amount in (refusal.used, refusal.asked, refusal.used + refusal.available)
    )
    text = f"{used} in use + {asked} asked > {hard}, the {limit.key} of the ResourceQuota {limit.quota}"
    if refusal.stage == Stage.CREATION:
        lacking = run.sim.resource_quotas.arrays["tasks"]["refused"][refusal.task]
        text += f", so {lacking:,} of its pods {'is' if lacking == 1 else 'are'} not created"
    return Message(text, _held(run, refusal.limit) if refusal.resource != NONE and refusal.used else {})


def raise_resource_quota(run: PausedRun, refusal: Refusal) -> Iterator[CandidateEdit]:
    limit, base = run.batch.limits[refusal.limit], refusal.used + refusal.available
    if limit.forbids or not refusal.asked:
        return
    path, replicas = f"resource_quotas.{limit.quota}.{limit.key}", run.inputs["tasks"]["replicas"]
    if refusal.resource != NONE:
        bound = base + upper_bound(run, refusal.resource, refusal) + refusal.asked * int(replicas[refusal.task])
        lacking = refusal.asked - refusal.available
        yield amounts(run, path, EditKind.QUOTA, str(limit), refusal.resource, base, bound, lacking)
    elif resource_counted_by(limit.key) == PODS:
        yield count(path, EditKind.QUOTA, str(limit), base, base + int(replicas.sum()))


def _held(run: PausedRun, limit: int) -> Held:
    """What the pods of each job take of the limit: those that run, and under a real scheduler the pending ones too."""
    quotas, tasks = run.batch.inputs.resource_quotas.arrays, run.inputs["tasks"]
    charges, spans = quotas["charges"], quotas["of_shape"]
    of_limit = charges["amount"] * ((charges["limit"] == limit) & charges["is_in_scope"])
    sums = np.append(0, np.cumsum(of_limit))
    pods = np.maximum(run.sim.arrays["task_pods"], run.sim.resource_quotas.arrays["tasks"]["existing"])
    taken = pods * (sums[spans["end"]] - sums[spans["first"]])[tasks["shape"]]
    held: Held = {}
    for task in np.flatnonzero(taken).tolist():
        job = int(tasks["job"][task])
        held[job] = held.get(job, 0) + int(taken[task])
    return held
