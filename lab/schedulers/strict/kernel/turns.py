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
    begin_search_in,
    head_of,
    key_of,
    next_in_class,
    next_job_class_where,
    root_of,
)
from lab.kernel.queueing.nominations import must_wait, nominate, nominee
from lab.schedulers.strict.kernel.accounting import retrack, track, untrack
from lab.schedulers.strict.kernel.dry_run import commit_evictions, end_dry_run
from lab.schedulers.strict.kernel.failures import forget_failures
from lab.schedulers.strict.kernel.pending import fits, is_deserved, job_of, missing_pods, plan_for, queue_of
from lab.schedulers.strict.kernel.prefilter import may_be_met
from lab.schedulers.strict.kernel.queue_order import sort_queues
from lab.schedulers.strict.kernel.state import Requests, Strict
from lab.schedulers.strict.kernel.victims import find_victims, spare_needless


@kernel
def take_turn(s: Strict, requests: Requests) -> bool:
    if requests.backlog.search.items == 0:
        return False
    forget_failures(s)
    sort_queues(requests.queues, (s, requests.backlog), _has_requests, _goes_before)
    pending = _best_pending(s, requests, True)
    if pending == NONE:
        pending = _best_pending(s, requests, False)
    else:
        pending = _first_of_queue(s, requests, queue_of(s, pending), False, pending)
    if pending == NONE:
        return False
    if s.dry_run.head.pending != pending:
        end_dry_run(s)
        _make_room(s, pending)
    spare_needless(s, pending)
    commit_evictions(s, job_of(s, pending))
    _start(s, pending)
    return True


@kernel
def _make_room(s: Strict, pending: int) -> bool:
    """Whether the request can be met. If so, its victims stay evicted until `end_dry_run`."""
    can_be_met = fits(s, pending) or _evict_for(s, pending)
    s.dry_run.head.pending = pending if can_be_met else NONE
    return can_be_met


@kernel
def _evict_for(s: Strict, pending: int) -> bool:
    if not (s.sim.inputs.jobs[job_of(s, pending)].preempts and may_preempt(s.sim)):
        return False
    may_reclaim = s.status.borrowers > 0 and is_deserved(s, pending) and not is_barred(s, pending)
    if may_reclaim and find_victims(s, pending, NONE):
        return True
    queue = queue_of(s, pending)
    return s.with_surplus.roots[queue] != NONE and missing_pods(s, pending) > 0 and find_victims(s, pending, queue)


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
def _best_pending(s: Strict, requests: Requests, owed: bool) -> int:
    """The request that wins the turn, among those that can be met and are owed, or are not."""
    best = NONE
    for place in range(requests.queues.head.count):
        queue = requests.queues.queues[place]
        if best != NONE and _goes_before((s, requests.backlog), queue_of(s, best), queue):
            break
        if not (owed and s.queues[queue].is_borrowing):
            best = _first_of_queue(s, requests, queue, owed, best)
    return best


@kernel
def _first_of_queue(s: Strict, requests: Requests, queue: int, owed: bool, best: int) -> int:
    """The queue's first such request, if it comes before `best`. Otherwise `best`."""
    backlog, sweep = requests.backlog, s.sweep
    sweep.owed, sweep.had_room, sweep.finds_room = owed, requests.had_room[queue], False
    if root_of(backlog, queue).item != best and _is_promising(s, backlog, backlog.tree.roots[queue]):
        begin_search_in(backlog, queue)
        job_class = next_job_class_where(backlog, best, s, _is_promising)
        while job_class != NONE:
            if _is_promising(s, backlog, backlog.tree.leaves[job_class]):
                best = _first_of_class(s, backlog, job_class, owed, best)
            job_class = next_job_class_where(backlog, best, s, _is_promising)
    if best == NONE and not owed:  # only such a sweep has looked at every branch
        requests.had_room[queue] = sweep.finds_room
    return best


@kernel
def _is_promising(s: Strict, backlog: Backlog, branch: int) -> bool:
    end_dry_run(s)
    return not s.sim.settings.fast_paths or may_be_met(s, backlog, branch)


@kernel
def _first_of_class(s: Strict, backlog: Backlog, job_class: int, owed: bool, best: int) -> int:
    pending = head_of(backlog, job_class)
    while pending != NONE and (
        best == NONE or precedes(key_of(backlog, pending), pending, key_of(backlog, best), best)
    ):
        if _is_owed(s, pending) == owed and _make_room(s, pending):
            return pending
        # The requests of a job class are alike, so the next can only fare better if this one is barred,
        # or is kept out by its job's own pods.
        if not (is_barred(s, pending) or (has_links(s.sim, pending) and s.sim.jobs[job_of(s, pending)].pods > 0)):
            break
        pending = next_in_class(backlog, job_class, pending)
    return best


@kernel
def _has_requests(context: tuple[Strict, Backlog], queue: int) -> bool:
    return root_of(context[1], queue).item != NONE


@kernel
def _goes_before(context: tuple[Strict, Backlog], queue: int, other: int) -> bool:
    """Queues are compared from the top of the tree down."""
    s = context[0]
    for depth in range(max(s.queues[queue].depth, s.queues[other].depth) + 1):
        one, two = _ancestor_at(s, queue, depth), _ancestor_at(s, other, depth)
        if s.queues[one].load != s.queues[two].load:
            return s.queues[one].load < s.queues[two].load
        if _priority_of(s, one) != _priority_of(s, two):
            return _priority_of(s, one) > _priority_of(s, two)
    return False


@kernel
def _ancestor_at(s: Strict, queue: int, depth: int) -> int:
    while s.queues[queue].depth > depth:
        queue = s.sim.queues[queue].parent
    return queue


@kernel
def _priority_of(s: Strict, queue: int) -> int:
    return s.sim.inputs.queues[s.sim.queues[queue].spec].priority


@kernel
def _is_owed(s: Strict, pending: int) -> bool:
    """Whether the request is deserved and its queue borrows nothing.

    Else spare CPUs would win turns for a GPU borrower.
    """
    return not s.queues[queue_of(s, pending)].is_borrowing and is_deserved(s, pending)
