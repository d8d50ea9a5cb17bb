"""Lets enqueue skip votes that would fail. Its record is `AdmissionCache`.

The first plugins to vote leave some *room*. A job that asks for more is refused, and stays so until the action ends, as
admissions only use up room. `pending_trees.py` finds the job classes that ask for less. Jobs outside a class always get
their vote.
"""

from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is, Plugin
from lab.schedulers.volcano.kernel.framework import pending_trees
from lab.schedulers.volcano.kernel.framework.pending_trees import are_within, may_hold_a_fit
from lab.schedulers.volcano.kernel.framework.priority_queues import drop_queue_at, keeps_every_queue, push_queue
from lab.schedulers.volcano.kernel.plugins import overcommit, quotas
from lab.schedulers.volcano.kernel.session.jobs import job_class_of
from lab.schedulers.volcano.kernel.session.refusals import is_unrequested
from lab.schedulers.volcano.kernel.session.resources import ABSENT, SMALL_SCALAR, higher, is_pods, lower, or_zero
from lab.schedulers.volcano.kernel.state import Job, JobList, Volcano
from lab.schedulers.volcano.kernel.tiers import is_enqueueable


@kernel
def push_pending_queues(s: Volcano) -> None:
    """Pushes the queues that have a job outside a class, or one that the cluster may have room for."""
    cache = s.admission_cache
    if cache.head.classes > 0:
        _measure_room(s, NONE, cache.cluster_room)
    has_room = cache.head.classes > 0 and are_within(cache.least_of_all, cache.cluster_room)
    if not has_room and cache.head.ungrouped == 0:
        return
    if has_room:
        _renew_least_of_all(s)
    for queue in range(s.cycle.queues):
        root = cache.trees.roots[queue]
        is_kept = keeps_every_queue(s) and root != NONE
        if _has_ungrouped(s, queue) or is_kept or (has_room and may_hold_a_fit(s, root, cache.cluster_room)):
            push_queue(s, queue)


@kernel
def _renew_least_of_all(s: Volcano) -> None:
    cache = s.admission_cache
    for resource in range(len(s.units)):
        cache.least_of_all[resource] = NEVER
    for queue in range(s.cycle.queues):
        if cache.trees.roots[queue] != NONE:
            pending_trees.lower_to(cache.least_of_all, cache.least[cache.trees.roots[queue]])


@kernel
def _has_ungrouped(s: Volcano, queue: int) -> bool:
    return s.job_lists.first[JobList.PENDING][queue] != NONE


@kernel
def drop_refused_queues(s: Volcano, heeds_quotas: bool) -> None:
    """Drops the queues that have no room left. Without `heeds_quotas` it asks about the cluster alone."""
    cache, head = s.admission_cache, s.priority_queues.head
    if head.queues == 0:
        return
    _measure_room(s, NONE, cache.cluster_room)
    has_work = False
    for index in range(head.queues - 1, -1, -1):
        queue = s.priority_queues.queues[index]
        has_room = may_hold_a_fit(s, cache.trees.roots[queue], cache.cluster_room)
        if _has_ungrouped(s, queue) or (has_room and (not heeds_quotas or _queue_has_room(s, queue))):
            has_work = True
        elif not keeps_every_queue(s):
            drop_queue_at(s, index)
    if not has_work:
        head.queues = 0


@kernel
def _queue_has_room(s: Volcano, queue: int) -> bool:
    cache = s.admission_cache
    if cache.trees.roots[queue] == NONE:
        return False
    _measure_room(s, queue, cache.room)
    return may_hold_a_fit(s, cache.trees.roots[queue], cache.room)


@kernel
def next_class_to_vote_on(s: Volcano, queue: int, after: int) -> int:
    """The first job that leads a class, comes after the job `after` and is not sure to be refused. Both may be NONE."""
    cache = s.admission_cache
    if not _queue_has_room(s, queue):
        return NONE
    row = pending_trees.first_head(s, cache.trees.roots[queue], cache.room, after)
    while row != NONE and (not are_within(s.min_resources[row], cache.room) or proves_class_refused(s, s.jobs[row])):
        row = pending_trees.next_head(s, row, cache.room)
    return row


@kernel
def proves_class_refused(s: Volcano, job: Job) -> bool:
    """Whether a dry run refuses the job, and with it its whole job class, and no refusal is left to log."""
    if _may_crash(s) or is_enqueueable(s, job, True):
        return False
    return not is_unrequested(s, job, s.last_refusal) or s.job_lists.heads[job_class_of(job)].unrecorded == 0


@kernel
def _may_crash(s: Volcano) -> bool:
    """Whether a vote can crash the scheduler. If so, no vote may be skipped."""
    return s.cycle.has_evicted and s.switches.remaining != Is.CLAMPED


@kernel
def _measure_room(s: Volcano, queue: int, room: Table[int]) -> None:
    """For a job of the queue, or of any if that is NONE. It heeds the first tier, up to a vote that has an effect."""
    for resource in range(len(room)):
        room[resource] = NEVER
    chain, index, goes_on = s.conf.chains[ExtensionPoint.JOB_ENQUEUEABLE], 0, not _may_crash(s)
    while goes_on and chain[index] > Plugin.END_OF_TIER:
        plugin, index = chain[index], index + 1
        if plugin == Plugin.OVERCOMMIT:
            goes_on = not s.switches.unused_guarantees and _cut_to_budget(s, room)
        elif plugin == Plugin.PROPORTION or plugin == Plugin.CAPACITY:
            goes_on = queue != NONE and _cut_to_quota(s, plugin, queue, room) and not quotas.counts_admissions(s, queue)
        else:
            goes_on = plugin == Plugin.SLA


@kernel
def _cut_to_budget(s: Volcano, room: Table[int]) -> bool:
    goes_on = True
    for resource in range(len(room)):
        goes_on &= _cut(s, room, resource, overcommit.spare(s, resource) - overcommit.queued(s, resource))
    return goes_on


@kernel
def _cut_to_quota(s: Volcano, plugin: int, queue: int, room: Table[int]) -> bool:
    quota, goes_on = s.proportion if plugin == Plugin.PROPORTION else s.capacity, True
    while goes_on and queue != NONE:
        for resource in range(len(room)):
            limit = quota.real_capability[queue][resource]
            if limit != ABSENT or s.switches.admit_dims != Is.ALL:
                goes_on &= _cut(s, room, resource, or_zero(limit) - quotas.taken(s, quota, queue, resource))
        queue = NONE if plugin == Plugin.PROPORTION or s.switches.tree_admission == Is.LEAF else s.queues[queue].parent
    return goes_on


@kernel
def _cut(s: Volcano, room: Table[int], resource: int, left: float) -> bool:
    """Cuts the room to what is left, and every tolerance.

    Returns False if a job can be refused here for a resource that it does not ask for. That is logged, so what would
    refuse the job later must not hide it.
    """
    if not is_pods(s, resource):
        most = lower(higher(left, 0.0) + s.epsilon[resource] + SMALL_SCALAR, float(NEVER))
        room[resource] = min(room[resource], int(most))
    return left >= 0 or s.switches.admit_dims != Is.ALL
