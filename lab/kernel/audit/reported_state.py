"""Compares the state that a scheduler reports with the inputs and the running pods.

This checks no-false-rejection, no-negative-resource, accounting-agrees, fair-share-complete and no-livelock, and for an
autoscaler also no-negative-scale and replica-bounds. The auditor's own count of a job's trainers, running or pending,
is that of the last plan that Kubernetes accepted.
"""

from lab.kernel.audit.checking import name_other, report
from lab.kernel.audit.resource_quotas import is_limited
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.audit.stimuli import last_stimulus, note_unsettled
from lab.kernel.events import Event, Kind, Plan, Reason, Refusal, Stage
from lab.kernel.inputs import Obstacle
from lab.kernel.jit import NONE, Table, kernel

SEESAW_TURNS = 50


@kernel
def judge_plan(a: Audit, job: int, plan: Plan) -> None:
    """Reports each kind of violation once, and again only after some plan has fixed it."""
    count, task = a.counts[job], a.inputs.jobs[job].end_task - 1
    spec = a.inputs.tasks[task]
    if count.is_known:
        _judge_trainers(a, job, plan.before)
    if count.turned_at != last_stimulus(a):
        count.turned_at, count.turns, count.was_rising = last_stimulus(a), 0, plan.after > plan.before
    count.turns += count.was_rising != (plan.after > plan.before)
    count.was_rising, count.is_known = plan.after > plan.before, True
    count.trainers = plan.after if plan.after >= 0 else count.trainers
    count.remembered, is_negative = plan.after, plan.after < 0
    _judge(a, ViolationKind.PLANNED_NEGATIVE, job, plan, is_negative, 0)
    _judge(a, ViolationKind.PLANNED_FROM_NEGATIVE, job, plan, is_negative and plan.before < 0, 0)
    _judge(a, ViolationKind.PLANNED_TOO_FEW, job, plan, plan.after < spec.minimum, spec.minimum)
    _judge(a, ViolationKind.PLANNED_TOO_MANY, job, plan, plan.after > spec.replicas, spec.replicas)
    _judge(a, ViolationKind.COUNT_ADRIFT, job, plan, plan.after != count.trainers, count.trainers)


@kernel
def _judge(a: Audit, kind: int, job: int, plan: Plan, is_broken: bool, limit: int) -> None:
    if is_broken and not a.plan_violations[job][kind]:
        report(a, kind, job, plan.after, limit).before = plan.before
    a.plan_violations[job][kind] = is_broken


@kernel
def _judge_trainers(a: Audit, job: int, remembered: int) -> None:
    """Checks the running trainers, and the count that the autoscaler remembers, against its last plan."""
    count, running = a.counts[job], a.task_pods[a.inputs.jobs[job].end_task - 1]
    if running > count.trainers:
        report(a, ViolationKind.UNCOUNTED_TRAINERS, job, running, count.trainers)
    elif remembered != count.remembered:
        report(a, ViolationKind.COUNT_FORGOTTEN, job, remembered, count.remembered)


@kernel
def follow_trainers(a: Audit, event: Event) -> None:
    """Call this after the event's pods are accounted for."""
    if event.kind == Kind.START and a.counts[event.job].is_known:
        _judge_trainers(a, event.job, a.counts[event.job].remembered)


@kernel
def judge_endless_plan(a: Audit, event: Event) -> None:
    """An endless plan is taken on the planner's word. Scaling up and down must also show in the log."""
    count = a.counts[event.job]
    if event.reason == Reason.SEESAW and (count.turned_at != last_stimulus(a) or count.turns < SEESAW_TURNS):
        return
    note_unsettled(a)
    if count.has_looped:
        return
    count.has_looped = True
    if event.reason == Reason.SEESAW:
        report(a, ViolationKind.SCALED_IN_CIRCLES, event.job, 0, 0)
    elif event.rows == 0:
        report(a, ViolationKind.PLAN_NEVER_ENDS, event.job, 0, 0)
    else:
        row = a.log.refusals[a.position.refusal]
        report(a, ViolationKind.PLAN_SINKS_FOR_EVER, event.job, row.asked, row.available).resource = row.resource


UNDIVIDED = 1000  # one part in so many may be left over


@kernel
def open_reported_state(a: Audit) -> None:
    for resource in range(len(a.total)):
        a.reported.is_short[resource] = False
        for queue in range(a.inputs.traces[a.position.trace].queues):
            for table in (a.reported.held, a.reported.asked, a.reported.optional, a.reported.deserved):
                table[queue][resource] = 0
            a.reported.is_wrong[queue][resource] = False


@kernel
def account_held(a: Audit, queue: int, request: Table[int], pods: int) -> None:
    for resource in range(len(request)):
        a.reported.held[queue][resource] += pods * request[resource]


@kernel
def account_unreplaced(a: Audit, queue: int, request: Table[int], pods: int) -> None:
    """A terminating pod need not be replaced until it exits."""
    for resource in range(len(request)):
        a.reported.optional[queue][resource] += pods * request[resource]


@kernel
def account_asked(a: Audit, job: int, sign: int) -> None:
    """A job counts as asking for all its pods from its first admission to its end, or to a restart."""
    spec = a.inputs.jobs[job]
    for task in range(spec.first_task, spec.end_task):
        request, pods = a.inputs.requests[a.inputs.tasks[task].shape], sign * a.inputs.tasks[task].replicas
        for resource in range(len(request)):
            a.reported.asked[spec.queue][resource] += pods * request[resource]
            if a.outcomes[job].is_released or a.inputs.tasks[task].depends_on != 0 or is_limited(a, task):
                a.reported.optional[spec.queue][resource] += pods * request[resource]


@kernel
def follow_readmission(a: Audit, event: Event) -> None:
    """Between a release and the next admission, the pods that a job has lost need not be replaced."""
    account_asked(a, event.job, -1)
    a.outcomes[event.job].is_released = event.kind == Kind.RELEASE
    account_asked(a, event.job, 1)


@kernel
def read_reported_state(a: Audit, event: Event) -> None:
    position = a.position
    if event.kind == Kind.ACCOUNT:
        for _ in range(event.rows):
            _judge_account(a, position.account)
            position.account += 1
    elif event.kind == Kind.SHARE:
        for _ in range(event.rows):
            share = a.log.shares[position.share]
            a.reported.deserved[share.queue][share.resource] = share.amount
            position.share += 1
        for resource in range(len(a.total)):
            if position.divides_cluster and a.inputs.divisible[resource]:
                _judge_shares(a, resource)
    elif event.kind == Kind.PLAN:
        judge_plan(a, event.job, a.log.plans[position.plan])
        position.plan += 1
    elif event.kind == Kind.LIVELOCK and event.for_job == NONE and len(a.counts) > 0:
        judge_endless_plan(a, event)
        position.refusal += event.rows
    elif event.kind == Kind.LIVELOCK:
        _judge_livelock(a, event)
    else:
        _judge_refusal(a, event, a.log.refusals[position.refusal])
        position.refusal += 1


@kernel
def _judge_account(a: Audit, row: int) -> None:
    account = a.log.accounts[row]
    queue, resource = account.queue, account.resource
    held, asked = a.reported.held[queue][resource], a.reported.asked[queue][resource]
    is_wrong = account.allocated != held or not 0 <= asked - account.requested <= a.reported.optional[queue][resource]
    if is_wrong and not a.reported.is_wrong[queue][resource]:
        if account.allocated != held:
            violation = report(a, ViolationKind.WRONG_ALLOCATED, NONE, account.allocated, held)
        else:
            violation = report(a, ViolationKind.WRONG_REQUESTED, NONE, account.requested, asked)
        violation.queue, violation.resource = queue, resource
    a.reported.is_wrong[queue][resource] = is_wrong


@kernel
def _judge_shares(a: Audit, resource: int) -> None:
    queues, left = a.inputs.traces[a.position.trace].queues, a.total[resource]
    tolerance, wanting = max(left // UNDIVIDED, 1), NONE
    for queue in range(queues):
        deserved = a.reported.deserved[queue][resource]
        left -= max(deserved, a.inputs.guarantee[a.queues[queue].spec][resource])
        asked = a.reported.asked[queue][resource] - a.reported.optional[queue][resource]
        if wanting == NONE and asked - deserved > tolerance:
            wanting = queue if _may_have(a, queue, resource) - deserved > tolerance else NONE
    is_short = wanting != NONE and left > tolerance and left - _not_ready(a, resource) > tolerance
    if is_short and not a.reported.is_short[resource]:
        violation = report(a, ViolationKind.LEFT_UNDIVIDED, NONE, left, a.reported.deserved[wanting][resource])
        violation.queue, violation.resource = wanting, resource
    a.reported.is_short[resource] = is_short


@kernel
def _not_ready(a: Audit, resource: int) -> int:
    """What the nodes have that are not ready. A scheduler need not hand that out."""
    trace, amount = a.inputs.traces[a.position.trace], 0
    for node in range(trace.nodes if len(a.inputs.obstacles) > 0 else 0):
        if a.nodes[node].up and a.inputs.obstacles[0][a.use.profiles[node]] & Obstacle.NOT_READY:
            amount += a.inputs.capacity[trace.first_node + node][resource]
    return amount


@kernel
def _may_have(a: Audit, queue: int, resource: int) -> int:
    most = a.total[resource]
    while queue != NONE:
        most, queue = min(most, a.inputs.capability[a.queues[queue].spec][resource]), a.queues[queue].parent
    return most


@kernel
def _judge_refusal(a: Audit, event: Event, refusal: Refusal) -> None:
    is_admission = refusal.stage == Stage.ENQUEUE or refusal.stage == Stage.ADMISSION
    if event.kind == Kind.CRASH:
        if refusal.asked > refusal.available:
            report(a, ViolationKind.OVERDRAWN, NONE, refusal.asked, refusal.available).resource = refusal.resource
    elif is_admission and refusal.resource != NONE and not _asks_for(a, event.job, refusal.resource):
        outcome = a.outcomes[event.job]
        if not outcome.was_falsely_refused:
            outcome.was_falsely_refused = True
            kind = ViolationKind.REFUSED_BY_CLUSTER if refusal.queue == NONE else ViolationKind.REFUSED_BY_QUEUE
            violation = report(a, kind, event.job, -refusal.available, 0)
            violation.resource, violation.other_queue = refusal.resource, refusal.queue


@kernel
def _asks_for(a: Audit, job: int, resource: int) -> bool:
    requests = a.inputs.quotas.requests if a.position.has_quotas else a.inputs.requests
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        if requests[a.inputs.tasks[task].shape][resource] > 0:
            return True
    return False


@kernel
def _judge_livelock(a: Audit, event: Event) -> None:
    """The scheduler reports that it gave up on an instant. The log must show the eviction that it says repeats.

    Under quotas, evictions are counted when jobs are released instead, since their pods may never have run.
    """
    run = a.runs[a.outcomes[event.job].run]
    if not a.position.has_quotas and a.outcomes[event.job].run != 0 and run.preempted_at == a.position.now:
        note_unsettled(a)
        if not run.has_looped:
            run.has_looped = True
            name_other(a, report(a, ViolationKind.EVICTED_FOR_EVER, event.job, 0, 0), event.for_job)
