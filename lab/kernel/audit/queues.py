"""no-queue-overuse."""

from lab.kernel.audit.findings import report
from lab.kernel.audit.state import Audit, Finding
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
    book = a.queues[queue]
    book_queues(a, book.parent, a.queue_use[queue], -1, NONE)
    book.spec, book.parent = spec, a.inputs.queues[spec].parent
    book_queues(a, book.parent, a.queue_use[queue], 1, NONE)


@kernel
def book_queues(a: Audit, queue: int, request: Table[int], pods: int, judged_job: int) -> None:
    while queue != NONE:
        use, capability = a.queue_use[queue], a.inputs.capability[a.queues[queue].spec]
        for resource in range(len(request)):
            use[resource] += pods * request[resource]
            if use[resource] > capability[resource] and request[resource] > 0 and judged_job != NONE:
                violation = report(a, Finding.OVER_CAPABILITY, judged_job, use[resource], capability[resource])
                violation.queue, violation.resource = queue, resource
        queue = a.queues[queue].parent


@kernel
def is_within(a: Audit, queue: int, ancestor: int) -> bool:
    """Every queue is within itself, and within NONE, the cluster."""
    while queue != ancestor and queue != NONE:
        queue = a.queues[queue].parent
    return queue == ancestor
