"""An autoscaler's counts of trainers: no-negative-scale, replica-bounds, accounting-agrees and no-livelock.

The auditor keeps its own count of the trainers that a job has, running or pending: the last plan that Kubernetes took.
"""

from lab.kernel.audit.findings import report
from lab.kernel.audit.state import Audit, Finding
from lab.kernel.events import Event, Kind, Plan, Reason
from lab.kernel.jit import kernel

SEESAW_TURNS = 50


@kernel
def judge_plan(a: Audit, job: int, plan: Plan) -> None:
    """Each finding is reported once, until a plan mends it."""
    count, task = a.counts[job], a.inputs.jobs[job].end_task - 1
    spec = a.inputs.tasks[task]
    if count.is_known:
        _judge_trainers(a, job, plan.before)
    if count.turned_at != a.position.now:
        count.turned_at, count.turns, count.was_rising = a.position.now, 0, plan.after > plan.before
    count.turns += count.was_rising != (plan.after > plan.before)
    count.was_rising, count.is_known = plan.after > plan.before, True
    count.trainers = plan.after if plan.after >= 0 else count.trainers
    count.remembered, is_negative = plan.after, plan.after < 0
    _judge(a, Finding.PLANNED_NEGATIVE, job, plan, is_negative, 0)
    _judge(a, Finding.PLANNED_FROM_NEGATIVE, job, plan, is_negative and plan.before < 0, 0)
    _judge(a, Finding.PLANNED_TOO_FEW, job, plan, plan.after < spec.minimum, spec.minimum)
    _judge(a, Finding.PLANNED_TOO_MANY, job, plan, plan.after > spec.replicas, spec.replicas)
    _judge(a, Finding.COUNT_ADRIFT, job, plan, plan.after != count.trainers, count.trainers)


@kernel
def _judge(a: Audit, finding: int, job: int, plan: Plan, is_broken: bool, limit: int) -> None:
    count, bit = a.counts[job], 1 << finding
    if is_broken and count.reported & bit == 0:
        report(a, finding, job, plan.after, limit).before = plan.before
    count.reported = count.reported | bit if is_broken else count.reported & ~bit


@kernel
def _judge_trainers(a: Audit, job: int, remembered: int) -> None:
    """What the last plan has come to, when the job is next heard of."""
    count, running = a.counts[job], a.task_pods[a.inputs.jobs[job].end_task - 1]
    if running > count.trainers:
        report(a, Finding.UNCOUNTED_TRAINERS, job, running, count.trainers)
    elif remembered != count.remembered:
        report(a, Finding.COUNT_FORGOTTEN, job, remembered, count.remembered)


@kernel
def follow_trainers(a: Audit, event: Event) -> None:
    """After a start is booked."""
    if event.kind == Kind.START and a.counts[event.job].is_known:
        _judge_trainers(a, event.job, a.counts[event.job].remembered)


@kernel
def judge_endless_plan(a: Audit, event: Event) -> None:
    """Only the planner can know that its rounds never end. A seesaw, however, must show in the log."""
    count = a.counts[event.job]
    if event.reason == Reason.SEESAW and (count.turned_at != a.position.now or count.turns < SEESAW_TURNS):
        return
    a.position.unsettled_at = a.position.now
    if count.has_looped:
        return
    count.has_looped = True
    if event.reason == Reason.SEESAW:
        report(a, Finding.SCALED_IN_CIRCLES, event.job, 0, 0)
    elif event.rows == 0:
        report(a, Finding.PLAN_NEVER_ENDS, event.job, 0, 0)
    else:
        row = a.log.refusals[a.position.refusal]
        report(a, Finding.PLAN_SINKS_FOR_EVER, event.job, row.asked, row.available).resource = row.resource
