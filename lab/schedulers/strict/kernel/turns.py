"""Whose turn it is, and what it does with it.

A want is met on free room; failing that on what borrowers hold, if its queue deserves it; failing that, if it is for a
minimum, on the surplus of its own queue. The turn goes to a queue that can meet a want within its share, before one
that must borrow; and among those, to the one with the least weighted dominant share. That queue meets the first of its
wants that can be met, by priority and then age.

Turns come to an end. Without reclaiming, each gives a job its minimum for good, or a pod that only another minimum can
take. And a job that has reclaimed, and is evicted in the same instant, is barred from reclaiming until the next.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.containers.treap import first_after
from lab.kernel.engine.operations import start
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.queueing.backlog import Backlog, Pruning, begin_search, first_item, head_of, key_of, next_job_class
from lab.schedulers.strict.kernel.books import track, untrack
from lab.schedulers.strict.kernel.lifting import evict_lifted, put_back_to
from lab.schedulers.strict.kernel.pools import gather_borrowed, gather_own
from lab.schedulers.strict.kernel.state import Strict
from lab.schedulers.strict.kernel.victims import lift_victims, spare_needless
from lab.schedulers.strict.kernel.wants import fits, is_deserved, job_of, missing_pods, plan_for, queue_of


@kernel
def take_turn(s: Strict, wants: Backlog) -> bool:
    if first_item(wants) == NONE:
        return False
    want = _best_want(s, wants, NONE)
    if want == NONE:
        return False
    if want != first_item(wants):
        want = _best_want(s, wants, want)
    _make_room(s, want)
    spare_needless(s, want)
    evict_lifted(s, job_of(s, want))
    _start(s, want)
    return True


@kernel
def _make_room(s: Strict, want: int) -> bool:
    """Whether the want can be met. If so, its victims are left lifted."""
    if fits(s, want):
        return True
    if s.status.borrowers > 0 and not is_barred(s, want) and is_deserved(s, want):
        gather_borrowed(s)
        if lift_victims(s, want, s.borrowed):
            return True
    if s.queues[queue_of(s, want)].elastic > 0 and missing_pods(s, want) > 0:
        gather_own(s, queue_of(s, want))
        return lift_victims(s, want, s.own)
    return False


@kernel
def _start(s: Strict, want: int) -> None:
    plan = plan_for(s, s.placer, want)
    if plan == NONE:  # a placement can strand a gang of unlike pods
        plan = plan_for(s, s.first_fit, want)
    untrack(s, job_of(s, want))
    s.sim.cluster.head.plans += 1
    start(s.sim, job_of(s, want), plan, Reason.NO_REASON)
    track(s, job_of(s, want))


@kernel
def is_barred(s: Strict, want: int) -> bool:
    return s.jobs[job_of(s, want)].barred_at == s.sim.clock.now + 1


@kernel
def _best_want(s: Strict, wants: Backlog, known: int) -> int:
    """Of those that can be met: the one that wins the turn, or with a `known` one, the first of its queue."""
    best = known
    wants.search.pruning = Pruning.NO_BOUNDS
    if s.sim.settings.fast_paths and s.status.borrowers == 0 and s.status.elastic == 0:
        wants.search.pruning = Pruning.BY_MINIMUM if missing_pods(s, first_item(wants)) > 0 else Pruning.BY_ONE_POD
    begin_search(wants)
    job_class = next_job_class(s.placer, wants, s.bounds, known)
    while job_class != NONE:
        want = head_of(wants, job_class)
        while want != NONE and (_wins_turn(s, wants, want, best) if known == NONE else _is_ahead(s, wants, want, best)):
            if _make_room(s, want):
                put_back_to(s, 0)
                best = want
            # The wants of a job class are alike, so the next can only fare better if this one is barred.
            want = (
                first_after(wants.job_classes, job_class, key_of(wants, want), want, NEVER)
                if is_barred(s, want)
                else NONE
            )
        job_class = next_job_class(s.placer, wants, s.bounds, known)
    return best


@kernel
def _is_ahead(s: Strict, wants: Backlog, want: int, other: int) -> bool:
    return queue_of(s, want) == queue_of(s, other) and precedes(key_of(wants, want), want, key_of(wants, other), other)


@kernel
def _wins_turn(s: Strict, wants: Backlog, want: int, other: int) -> bool:
    if other == NONE:
        return True
    is_owed = _is_owed(s, want)
    if is_owed != _is_owed(s, other):
        return is_owed
    queue, other_queue = queue_of(s, want), queue_of(s, other)
    for depth in range(max(s.queues[queue].depth, s.queues[other_queue].depth) + 1):
        one, two = _standing(s, queue, depth), _standing(s, other_queue, depth)
        if one != two:
            return one < two
    return precedes(key_of(wants, want), want, key_of(wants, other), other)


@kernel
def _is_owed(s: Strict, want: int) -> bool:
    """Room in its share of CPUs must not win a queue that borrows GPUs turn after turn."""
    return not s.queues[queue_of(s, want)].is_borrowing and is_deserved(s, want)


@kernel
def _standing(s: Strict, queue: int, depth: int) -> tuple[float, int]:
    """Of the queue's ancestor at a depth: queues are compared from the top of the tree down."""
    while s.queues[queue].depth > depth:
        queue = s.sim.queues[queue].parent
    return s.queues[queue].load, -s.sim.inputs.queues[s.sim.queues[queue].spec].priority
