"""Fast path: a search for victims that fails rules out the requests that it could not have told apart.

The search is greedy, so a larger request may succeed where a smaller one has failed. But the search sees a request only
through the number of its pods that each node has room for. While it runs, it narrows a range of requests for which
every such number is the same. If it never finds room for all the pods, it would fail alike for each request in that
range that has at least as many pods. This holds until the turn ends.

A lower priority may take less of its own queue's surplus, so it fails too, unless pods of two priorities have made room
together.
"""

from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.placement.devices import is_sharing
from lab.kernel.queueing.class_tree import Branch
from lab.schedulers.strict.kernel.candidates import holder_of
from lab.schedulers.strict.kernel.pending import job_of, queue_of, reclaim_root
from lab.schedulers.strict.kernel.state import Failure, RequestKind, Strict


@kernel
def forget_failures(s: Strict) -> None:
    s.failures.head.count = 0


@kernel
def begin_range(s: Strict, pending: int, pods: int) -> None:
    """Begins with all requests for the same resources, and at least the same GPUs."""
    failures, row, shape = s.failures, s.failures.head.count, s.sim.inputs.tasks[pending].shape
    failure, request = failures.rows[row], s.sim.requests[shape]
    failure.shape, failure.pods = shape, pods
    failure.owner, failure.priority = s.dry_run.head.owner, s.sim.inputs.jobs[job_of(s, pending)].priority
    failure.view, failure.reclaim_root = _view_of(s, queue_of(s, pending)), s.dry_run.head.reclaim_root
    for resource in range(len(request)):
        failures.least[row][resource] = request[resource] if resource == GPU else min(request[resource], 1)
        failures.most[row][resource] = NEVER if request[resource] > 0 else 0
    failures.head.is_narrowing = True


@kernel
def narrow_range(s: Strict, room: Table[int], pods: int) -> None:
    """Keeps the requests of which the room takes exactly so many pods."""
    failures, row = s.failures, s.failures.head.count
    if not failures.head.is_narrowing:
        return
    request, scarce = s.sim.requests[failures.rows[row].shape], NONE
    for resource in range(len(request)):
        if pods > 0:
            failures.most[row][resource] = min(failures.most[row][resource], room[resource] // pods)
        if scarce != GPU and request[resource] > 0 and (pods + 1) * request[resource] > room[resource]:
            scarce = resource
    if scarce != NONE and scarce != GPU:
        failures.least[row][scarce] = max(failures.least[row][scarce], room[scarce] // (pods + 1) + 1)
    if pods > 0 and is_sharing(request[GPU]):  # the devices decide, and not the room
        drop_range(s)


@kernel
def note_gain(s: Strict, first: int, last: int) -> None:
    """Evicting the candidates from `first` to `last` has made room on their node."""
    jobs = s.sim.inputs.jobs
    if s.dry_run.head.owner != NONE and jobs[holder_of(s, first)].priority != jobs[holder_of(s, last)].priority:
        drop_range(s)


@kernel
def drop_range(s: Strict) -> None:
    s.failures.head.is_narrowing = False


@kernel
def keep_range(s: Strict) -> None:
    head = s.failures.head
    head.count, head.is_narrowing = min(head.count + head.is_narrowing, len(s.failures.rows) - 1), False


@kernel
def is_ruled_out(s: Strict, branch: Branch, pods: int, most: Table[int], owner: int) -> bool:
    """Whether each request of a branch would find no victims, in the surplus of `owner` or among borrowers."""
    failures, least, constraints = s.failures, s.sim.requests[branch.shape], s.sim.constraints
    for row in range(failures.head.count if branch.is_alike and branch.shortest != RequestKind.MIXED else 0):
        failure = failures.rows[row]
        if failure.owner == owner and failure.pods <= pods and constraints[failure.shape] == constraints[branch.shape]:
            is_within = True
            for resource in range(len(least)):
                is_within &= failures.least[row][resource] <= least[resource]
                is_within &= most[resource] <= failures.most[row][resource]
            if is_within and _has_no_other_victims(s, failure, branch, pods, most):
                return True
    return False


@kernel
def _has_no_other_victims(s: Strict, failure: Failure, branch: Branch, pods: int, most: Table[int]) -> bool:
    if failure.owner != NONE:
        return -branch.key <= failure.priority
    return (
        failure.view == _view_of(s, branch.queue)
        and failure.reclaim_root == reclaim_root(s, branch.queue, s.sim.requests[branch.shape], pods)
        and failure.reclaim_root == reclaim_root(s, branch.queue, most, pods)
    )


@kernel
def _view_of(s: Strict, queue: int) -> int:
    """A number that is equal for queues that may take from the same victims: siblings without children."""
    return s.sim.queues[queue].parent if s.tree[queue].first_child == NONE else len(s.queues) + queue
