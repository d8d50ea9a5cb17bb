"""Chooses the next pending request, makes room for it, and starts it.

A request takes free room if there is any. Otherwise it reclaims from borrowers, if it is within its queue's share.
Otherwise, if it is for a minimum, it takes surplus pods of its own queue.

A queue that can meet a request within its share goes before one that must borrow. Among those, the least weighted
dominant share goes first. The chosen queue takes the first of its requests that can be met, by priority and then age.

The turns of an instant always end. A turn that does not reclaim gives a job its minimum for good, or a pod that only
another minimum can take. A job that reclaims and is then evicted may not reclaim again until the next stimulus.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.engine.affinity import has_links
from lab.kernel.engine.livelocks import last_stimulus, may_preempt
from lab.kernel.engine.operations import start
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.backlog import (
    Backlog,
    Pruning,
    begin_search,
    first_item,
    head_of,
    key_of,
    next_in_class,
    next_job_class,
)
from lab.kernel.queueing.nominations import must_wait, nominate, nominee
from lab.schedulers.strict.kernel.accounting import retrack, track, untrack
from lab.schedulers.strict.kernel.dry_run import commit_evictions, roll_back_to
from lab.schedulers.strict.kernel.pending import fits, is_deserved, job_of, missing_pods, plan_for, queue_of
from lab.schedulers.strict.kernel.state import Strict
from lab.schedulers.strict.kernel.victims import find_victims, gather_borrowed, gather_own, spare_needless


@kernel
def take_turn(s: Strict, backlog: Backlog) -> bool:
    if first_item(backlog) == NONE:
        return False
    pending = _best_pending(s, backlog, NONE)
    if pending == NONE:
        return False
    if pending != first_item(backlog):
        pending = _best_pending(s, backlog, pending)
    _make_room(s, pending)
    spare_needless(s, pending)
    commit_evictions(s, job_of(s, pending))
    _start(s, pending)
    return True


@kernel
def _make_room(s: Strict, pending: int) -> bool:
    """Whether the request can be met. If so, its victims stay evicted in the dry run."""
    if fits(s, pending):
        return True
    if not (s.sim.inputs.jobs[job_of(s, pending)].preempts and may_preempt(s.sim)):
        return False
    if s.status.borrowers > 0 and not is_barred(s, pending) and is_deserved(s, pending):
        gather_borrowed(s)
        if find_victims(s, pending, s.borrowed):
            return True
    if s.queues[queue_of(s, pending)].elastic > 0 and missing_pods(s, pending) > 0:
        gather_own(s, queue_of(s, pending))
        return find_victims(s, pending, s.own)
    return False


@kernel
def _start(s: Strict, pending: int) -> None:
    plan = plan_for(s, s.placer, pending)
    if plan == NONE:  # a mixed gang may fit under first-fit and not under the chosen placement
        plan = plan_for(s, s.first_fit, pending)
    s.sim.cluster.head.plans += 1
    if plan != NONE and must_wait(s.sim):
        nominate(s.sim, s.nominations, plan)
        retrack(s, job_of(s, pending))
    elif plan != NONE:
        start_plan(s, plan)


@kernel
def start_plan(s: Strict, plan: int) -> None:
    job = nominee(s.sim, plan)
    untrack(s, job)
    start(s.sim, job, plan, Reason.NO_REASON)
    track(s, job)


@kernel
def is_barred(s: Strict, pending: int) -> bool:
    return s.jobs[job_of(s, pending)].barred_at == last_stimulus(s.sim) + 1


@kernel
def _best_pending(s: Strict, backlog: Backlog, known: int) -> int:
    """Among the requests that can be met, the one that wins the turn. Given a `known` one, the first of its queue."""
    best = known
    backlog.search.pruning = Pruning.NO_BOUNDS
    if s.sim.settings.fast_paths and s.status.borrowers == 0 and s.status.elastic == 0:
        backlog.search.pruning = Pruning.BY_MINIMUM if missing_pods(s, first_item(backlog)) > 0 else Pruning.BY_ONE_POD
    begin_search(backlog)
    job_class = next_job_class(s.placer, backlog, known)
    while job_class != NONE:
        pending = head_of(backlog, job_class)
        while pending != NONE and (
            _wins_turn(s, backlog, pending, best) if known == NONE else _is_ahead(s, backlog, pending, best)
        ):
            if _make_room(s, pending):
                roll_back_to(s, 0)
                best = pending
            # The requests of a job class are alike, so the next can only fare better if this one is barred,
            # or is kept out by its job's own pods.
            pending = (
                next_in_class(backlog, job_class, pending)
                if is_barred(s, pending) or (has_links(s.sim, pending) and s.sim.jobs[job_of(s, pending)].pods > 0)
                else NONE
            )
        job_class = next_job_class(s.placer, backlog, known)
    return best


@kernel
def _is_ahead(s: Strict, backlog: Backlog, pending: int, other: int) -> bool:
    return queue_of(s, pending) == queue_of(s, other) and precedes(
        key_of(backlog, pending), pending, key_of(backlog, other), other
    )


@kernel
def _wins_turn(s: Strict, backlog: Backlog, pending: int, other: int) -> bool:
    if other == NONE:
        return True
    is_owed = _is_owed(s, pending)
    if is_owed != _is_owed(s, other):
        return is_owed
    queue, other_queue = queue_of(s, pending), queue_of(s, other)
    for depth in range(max(s.queues[queue].depth, s.queues[other_queue].depth) + 1):
        one, two = _rank_at_depth(s, queue, depth), _rank_at_depth(s, other_queue, depth)
        if one != two:
            return one < two
    return precedes(key_of(backlog, pending), pending, key_of(backlog, other), other)


@kernel
def _is_owed(s: Strict, pending: int) -> bool:
    """Whether the request is deserved and its queue borrows nothing.

    Else spare CPUs would win turns for a GPU borrower.
    """
    return not s.queues[queue_of(s, pending)].is_borrowing and is_deserved(s, pending)


@kernel
def _rank_at_depth(s: Strict, queue: int, depth: int) -> tuple[float, int]:
    """The sort key of the queue's ancestor at a depth. Queues are compared from the top of the tree down."""
    while s.queues[queue].depth > depth:
        queue = s.sim.queues[queue].parent
    return s.queues[queue].load, -s.sim.inputs.queues[s.sim.queues[queue].spec].priority
