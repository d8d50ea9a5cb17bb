"""Checks no-queue-overuse and guarantee-kept, and measures how long each queue is at its GPU capability.

A start uses another queue's guarantee if it raises the claims at some level of the tree above what that level has,
which is a queue's capability or the whole cluster.
"""

from lab.kernel.audit.checking import report
from lab.kernel.audit.state import Audit, Claims, ViolationKind
from lab.kernel.events import Event
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, Table, kernel


@kernel
def open_queues(a: Audit) -> None:
    trace = a.inputs.traces[a.position.trace]
    for queue in range(trace.queues):
        spec = trace.first_queue + queue
        a.queues[queue].spec, a.queues[queue].parent = spec, a.inputs.queues[spec].parent
        for resource in range(len(a.total)):
            a.queue_use[queue][resource] = 0


@kernel
def redefine_queue(a: Audit, queue: int, spec: int) -> None:
    usage = a.queues[queue]
    account_queues(a, usage.parent, a.queue_use[queue], -1, NONE)
    usage.spec, usage.parent = spec, a.inputs.queues[spec].parent
    account_queues(a, usage.parent, a.queue_use[queue], 1, NONE)


@kernel
def account_queues(a: Audit, queue: int, request: Table[int], pods: int, judged_job: int) -> None:
    while queue != NONE:
        use, capability = a.queue_use[queue], a.inputs.capability[a.queues[queue].spec]
        for resource in range(len(request)):
            use[resource] += pods * request[resource]
            if use[resource] > capability[resource] and request[resource] > 0 and judged_job != NONE:
                violation = report(a, ViolationKind.OVER_CAPABILITY, judged_job, use[resource], capability[resource])
                violation.queue, violation.resource = queue, resource
        queue = a.queues[queue].parent


@kernel
def is_within(a: Audit, queue: int, ancestor: int) -> bool:
    """Every queue is within itself, and within NONE, the cluster."""
    while queue != ancestor and queue != NONE:
        queue = a.queues[queue].parent
    return queue == ancestor


@kernel
def follow_caps(a: Audit, queue: int) -> None:
    """Updates whether a queue and its ancestors are at their GPU capability, after its use or its spec changed."""
    while queue != NONE:
        if a.queues[queue].is_capped != (0 < a.inputs.capability[a.queues[queue].spec][GPU] <= a.queue_use[queue][GPU]):
            _switch(a, queue)
        queue = a.queues[queue].parent


@kernel
def close_caps(a: Audit) -> None:
    for queue in range(a.inputs.traces[a.position.trace].queues):
        if a.queues[queue].is_capped:
            _switch(a, queue)


@kernel
def _switch(a: Audit, queue: int) -> None:
    usage, free = a.queues[queue], a.trace_tallies[a.position.trace].free
    if usage.is_capped:
        tally = a.queue_tallies[a.inputs.traces[a.position.trace].first_queue + queue]
        tally.capped += a.position.now - usage.capped_at
        tally.free_while_capped += free - usage.free_by_then
    usage.is_capped, usage.capped_at, usage.free_by_then = not usage.is_capped, a.position.now, free


@kernel
def open_guarantees(a: Audit) -> None:
    queues = a.inputs.traces[a.position.trace].queues
    for resource in range(len(a.total)):
        a.in_use[resource] = 0
        for claims in (a.claims, a.promises):
            claims.below[row_of(a, NONE)][resource] = 0
            for queue in range(queues):
                claims.below[queue][resource] = claims.claim[queue][resource] = 0
            for queue in range(queues):
                _claim(a, claims, queue, resource, 0)


@kernel
def follow_queue(a: Audit, queue: int, old_parent: int) -> None:
    """Updates the claims after a queue was redefined."""
    for resource in range(len(a.total)):
        for claims in (a.claims, a.promises):
            _claim(a, claims, old_parent, resource, -claims.claim[queue][resource])
            claims.claim[queue][resource] = 0
            _claim(a, claims, queue, resource, 0)


@kernel
def guarantees_fit(a: Audit) -> bool:
    for resource in range(len(a.total)):
        if a.promises.below[row_of(a, NONE)][resource] > a.total[resource]:
            return False
    return True


@kernel
def account_claims(a: Audit, job: int, request: Table[int], pods: int, judged: bool) -> None:
    for resource in range(len(request)):
        if request[resource] > 0:
            queue = a.inputs.jobs[job].queue
            a.in_use[resource] += pods * request[resource]
            highest = _claim(a, a.claims, queue, resource, pods * request[resource])
            if judged and a.position.guarantees_fit:
                while not _judge_level(a, job, queue, resource) and queue != highest:
                    queue = a.queues[queue].parent


@kernel
def judge_eviction(a: Audit, event: Event, request: Table[int]) -> None:
    queue, preemptor = a.inputs.jobs[event.job].queue, a.inputs.jobs[event.for_job].queue
    while a.position.guarantees_fit and not is_within(a, preemptor, queue):
        use, guarantee = a.queue_use[queue], a.inputs.guarantee[a.queues[queue].spec]
        for resource in range(len(request)):
            if request[resource] > 0 and use[resource] < guarantee[resource]:
                violation = report(
                    a, ViolationKind.EVICTED_BELOW_GUARANTEE, event.job, use[resource], guarantee[resource]
                )
                violation.queue, violation.resource = queue, resource
        queue = a.queues[queue].parent


@kernel
def _claim(a: Audit, claims: Claims, queue: int, resource: int, amount: int) -> int:
    """Adds an amount below a queue and passes the change up. Returns the highest level that it reached."""
    claims.below[row_of(a, queue)][resource] += amount
    while queue != NONE:
        claim = max(a.inputs.guarantee[a.queues[queue].spec][resource], claims.below[queue][resource])
        change = claim - claims.claim[queue][resource]
        if change == 0:
            break
        claims.claim[queue][resource] = claim
        queue = a.queues[queue].parent
        claims.below[row_of(a, queue)][resource] += change
    return queue


@kernel
def _judge_level(a: Audit, job: int, level: int, resource: int) -> bool:
    """Returns whether it reported a violation. A level whose guarantees exceed what it has is not judged."""
    has = a.total[resource] if level == NONE else a.inputs.capability[a.queues[level].spec][resource]
    if not a.promises.below[row_of(a, level)][resource] <= has < a.claims.below[row_of(a, level)][resource]:
        return False
    for queue in range(a.inputs.traces[a.position.trace].queues):
        use, guarantee = a.queue_use[queue][resource], a.inputs.guarantee[a.queues[queue].spec][resource]
        if use < guarantee and is_within(a, queue, level) and not is_within(a, a.inputs.jobs[job].queue, queue):
            shortfall = a.claims.below[row_of(a, level)][resource] - has
            violation = report(a, ViolationKind.GUARANTEE_USED, job, shortfall, guarantee)
            violation.queue, violation.resource = queue, resource
            return True
    return False


@kernel
def row_of(a: Audit, queue: int) -> int:
    return len(a.queues) if queue == NONE else queue
