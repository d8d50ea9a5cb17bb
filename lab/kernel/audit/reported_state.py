"""What a scheduler says that it believes, held against the inputs and the pods.

These are no-false-rejection, no-negative-resource, accounting-agrees, fair-share-complete and no-livelock.
"""

from lab.kernel.audit.findings import name_other, report
from lab.kernel.audit.plans import judge_endless_plan, judge_plan
from lab.kernel.audit.state import Audit, Finding
from lab.kernel.events import Event, Kind, Refusal, Stage
from lab.kernel.jit import NONE, Table, kernel

UNDIVIDED = 1000  # one part in so many may be left over


@kernel
def open_beliefs(a: Audit) -> None:
    for resource in range(len(a.total)):
        a.beliefs.is_short[resource] = False
        for queue in range(a.inputs.traces[a.position.trace].queues):
            for books in (a.beliefs.held, a.beliefs.asked, a.beliefs.deserved):
                books[queue][resource] = 0
            a.beliefs.is_wrong[queue][resource] = False


@kernel
def book_held(a: Audit, queue: int, request: Table[int], pods: int) -> None:
    for resource in range(len(request)):
        a.beliefs.held[queue][resource] += pods * request[resource]


@kernel
def book_asked(a: Audit, job: int, sign: int) -> None:
    """A job has its pods from its first admission to its end."""
    spec = a.inputs.jobs[job]
    for task in range(spec.first_task, spec.end_task):
        request, pods = a.inputs.requests[a.inputs.tasks[task].shape], sign * a.inputs.tasks[task].replicas
        for resource in range(len(request)):
            a.beliefs.asked[spec.queue][resource] += pods * request[resource]


@kernel
def read_belief(a: Audit, event: Event) -> None:
    position = a.position
    if event.kind == Kind.ACCOUNT:
        for _ in range(event.rows):
            _judge_account(a, position.account)
            position.account += 1
    elif event.kind == Kind.SHARE:
        for _ in range(event.rows):
            share = a.log.shares[position.share]
            a.beliefs.deserved[share.queue][share.resource] = share.amount
            position.share += 1
        for resource in range(len(a.total) if position.divides_cluster else 0):
            if a.inputs.divisible[resource]:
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
    held, asked = a.beliefs.held[queue][resource], a.beliefs.asked[queue][resource]
    is_wrong = account.allocated != held or account.requested != asked
    if is_wrong and not a.beliefs.is_wrong[queue][resource]:
        if account.allocated != held:
            violation = report(a, Finding.WRONG_ALLOCATED, NONE, account.allocated, held)
        else:
            violation = report(a, Finding.WRONG_REQUESTED, NONE, account.requested, asked)
        violation.queue, violation.resource = queue, resource
    a.beliefs.is_wrong[queue][resource] = is_wrong


@kernel
def _judge_shares(a: Audit, resource: int) -> None:
    queues, left = a.inputs.traces[a.position.trace].queues, a.total[resource]
    tolerance, wanting = max(left // UNDIVIDED, 1), NONE
    for queue in range(queues):
        deserved = a.beliefs.deserved[queue][resource]
        left -= max(deserved, a.inputs.guarantee[a.queues[queue].spec][resource])
        if wanting == NONE and a.beliefs.asked[queue][resource] - deserved > tolerance:
            wanting = queue if _may_have(a, queue, resource) - deserved > tolerance else NONE
    is_short = wanting != NONE and left > tolerance
    if is_short and not a.beliefs.is_short[resource]:
        violation = report(a, Finding.LEFT_UNDIVIDED, NONE, left, a.beliefs.deserved[wanting][resource])
        violation.queue, violation.resource = wanting, resource
    a.beliefs.is_short[resource] = is_short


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
            report(a, Finding.OVERDRAWN, NONE, refusal.asked, refusal.available).resource = refusal.resource
    elif is_admission and refusal.resource != NONE and not _asks_for(a, event.job, refusal.resource):
        outcome = a.outcomes[event.job]
        if not outcome.was_falsely_refused:
            outcome.was_falsely_refused = True
            finding = Finding.REFUSED_BY_CLUSTER if refusal.queue == NONE else Finding.REFUSED_BY_QUEUE
            violation = report(a, finding, event.job, -refusal.available, 0)
            violation.resource, violation.other_queue = refusal.resource, refusal.queue


@kernel
def _asks_for(a: Audit, job: int, resource: int) -> bool:
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        if a.inputs.requests[a.inputs.tasks[task].shape][resource] > 0:
            return True
    return False


@kernel
def _judge_livelock(a: Audit, event: Event) -> None:
    """The scheduler has stopped its cycles short. The log must show the eviction that it says comes back.

    Kueue's evictions are counted where it releases jobs, since their pods may never have run.
    """
    run = a.runs[a.outcomes[event.job].run]
    if not a.position.has_quotas and a.outcomes[event.job].run != 0 and run.preempted_at == a.position.now:
        a.position.unsettled_at = a.position.now
        if not run.has_looped:
            run.has_looped = True
            name_other(a, report(a, Finding.EVICTED_FOR_EVER, event.job, 0, 0), event.for_job)
