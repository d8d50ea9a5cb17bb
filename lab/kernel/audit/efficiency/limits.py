"""What the operator's capabilities and guarantees leave to a queue."""

from lab.kernel.audit.guarantees import row_of
from lab.kernel.audit.state import Audit
from lab.kernel.jit import NEVER, NONE, Table, kernel


@kernel
def pods_in_limits(a: Audit, queue: int, request: Table[int], pods: int) -> int:
    for resource in range(len(request)):
        if request[resource] > 0:
            pods = min(pods, _allowance(a, queue, resource) // request[resource])
    return pods


@kernel
def _allowance(a: Audit, level: int, resource: int) -> int:
    """`unclaimed` is how much more the queue can use before the claims below a level rise."""
    allowance, unclaimed = NEVER, 0
    guarded = a.position.any_guarantee and a.position.guarantees_fit
    while level != NONE:
        capability = a.inputs.capability[a.queues[level].spec][resource]
        allowance = min(allowance, capability - a.queue_use[level][resource])
        if guarded:
            below = a.claims.below[level][resource]
            if a.promises.below[level][resource] <= capability:
                allowance = min(allowance, unclaimed + max(capability - below, 0))
            unclaimed += a.claims.claim[level][resource] - below
        level = a.queues[level].parent
    if guarded:
        claimed = a.claims.below[row_of(a, NONE)][resource]
        if claimed > a.in_use[resource] + unclaimed:  # else no other queue is owed anything
            allowance = min(allowance, unclaimed + max(a.total[resource] - claimed, 0))
    return max(allowance, 0)
