"""Fast path for srtf: finds the waiting jobs that are worth trying again, without a dry run.

A running job that is ahead of a waiting one stays ahead. So if a job found no room in one pass, even with all later
jobs evicted, it can fit in the next only by using a *vacated* node: one that some job has left since. The filter does
not apply to new jobs or to gangs of mixed pods, nor after a quota has refused anything.

For the same reason, a node that cannot spare a pod's GPUs is remembered until it is vacated.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import are_all_uniform, fits
from lab.kernel.queueing.backlog import Backlog, begin_search, candidate, job_class_of, leaf_of, next_job_class_where
from lab.schedulers.classic.kernel.dry_run import as_waiting
from lab.schedulers.classic.kernel.state import Classic, Discipline

MOST_NEWCOMERS = 8
MOST_JOBS_A_NODE = 32  # on average; with more, a walk over a node's jobs costs more than a dry run


@kernel
def reset_filter(s: Classic) -> None:
    """Resets the filter at the start of a trace."""
    s.preemption.retry_filter.is_valid = False
    for node in range(s.sim.clock.nodes):
        s.preemption.spare_gpus[node].spare = NEVER


@kernel
def begin_filtering(s: Classic) -> None:
    """At the start of a pass, turns the filter off if it would cost more than it saves."""
    sim, known = s.sim, s.preemption.retry_filter
    known.is_valid &= sim.clock.next_job - s.last_pass.next_job <= MOST_NEWCOMERS
    known.is_valid &= _nodes_are_small(s)
    known.quota_refusals = sim.clock.quota_refusals


@kernel
def _nodes_are_small(s: Classic) -> bool:
    return s.preemption.running.head.size <= MOST_JOBS_A_NODE * s.sim.clock.nodes


@kernel
def end_filtering(s: Classic) -> None:
    """At the end of a pass, every job that still waits is known to have no room, so the filter may be valid again."""
    sim, known = s.sim, s.preemption.retry_filter
    applies = s.rules.discipline == Discipline.SRTF and are_all_uniform(sim)
    applies &= s.rules.all_preempt
    known.is_valid = applies and sim.settings.fast_paths and known.quota_refusals == sim.clock.quota_refusals
    known.vacated = 0


@kernel
def mark_vacated(s: Classic, allocation: int) -> None:
    """Marks the nodes of a list of allocations. Call this whenever a job leaves a node or changes its key."""
    known, vacated = s.preemption.retry_filter, s.preemption.vacated
    while allocation != NONE:
        node = s.sim.allocations[allocation].node
        s.preemption.spare_gpus[node].spare = NEVER
        known.is_valid &= known.vacated < len(vacated)
        if known.is_valid and (known.vacated == 0 or vacated[known.vacated - 1] != node):
            vacated[known.vacated] = node
            known.vacated += 1
        allocation = s.sim.allocations[allocation].next


@kernel
def next_to_retry(s: Classic) -> int:
    """The next waiting job that may fit."""
    backlog, best = s.by_job_class, _next_newcomer(s)
    begin_search(backlog)
    job_class = next_job_class_where(backlog, best, s, _is_promising)
    while job_class != NONE:
        job = candidate(backlog, job_class, NEVER, best)
        if job != NONE and s.job_class_memos[job_class].failed_at != s.counters.tentative_changes:
            best = job if _may_gain(s, backlog.tree.leaves[job_class], s.keys[job], job) else best
        job_class = next_job_class_where(backlog, best, s, _is_promising)
    return best


@kernel
def has_lost_its_place(s: Classic, job: int, key: int) -> bool:
    """Whether one of a displaced job's nodes would lack room for it, even with all later jobs evicted."""
    index = s.sim.jobs[job].allocations if _nodes_are_small(s) else NONE
    while index != NONE:
        allocation = s.sim.allocations[index]
        is_contested = s.preemption.contested_at[allocation.node] == s.counters.passes
        if (
            is_contested
            and _places_on(s, allocation.node, s.sim.inputs.tasks[allocation.task].shape, key, job) < allocation.pods
        ):
            return True
        index = allocation.next
    return False


@kernel
def _next_newcomer(s: Classic) -> int:
    search, best = s.by_job_class.search, NONE
    for job in range(s.last_pass.next_job, s.sim.clock.next_job):
        is_due = s.by_job_class.treaps.entries[job].present and precedes(
            search.after_key, search.after_item, s.keys[job], job
        )
        if is_due and (best == NONE or precedes(s.keys[job], job, s.keys[best], best)):
            best = job if _newcomer_may_fit(s, job) else best
    return best


@kernel
def _newcomer_may_fit(s: Classic, job: int) -> bool:
    """Room that a displaced job gives up at an earlier turn is ignored, since the search then begins again."""
    bound = leaf_of(s.by_job_class, job_class_of(s.sim, s.sim.inputs.jobs[job].job_class))
    return fits(s.placer, s.sim.cluster, job) or _may_fit(s, bound.shape, bound.pods, s.keys[job], job)


@kernel
def _is_promising(s: Classic, backlog: Backlog, branch: int) -> bool:
    first, search = backlog.tree.branches[branch], backlog.search
    if precedes(first.key, first.item, search.after_key, search.after_item):
        return _may_gain(s, branch, search.after_key, search.after_item)
    return _may_gain(s, branch, first.key, first.item)


@kernel
def _may_gain(s: Classic, branch: int, key: int, job: int) -> bool:
    """Whether the branch's bound fits with the jobs after (key, job) evicted, and with a pod on a vacated node."""
    bound = s.by_job_class.tree.branches[branch]
    for index in range(s.preemption.retry_filter.vacated):
        if _places_on(s, s.preemption.vacated[index], bound.shape, key, job) > 0:
            return bound.pods <= 1 or _may_fit(s, bound.shape, bound.pods, key, job)
    return False


@kernel
def _may_fit(s: Classic, shape: int, pods: int, key: int, job: int) -> bool:
    asked = s.sim.requests[shape][GPU]
    for node in range(s.sim.clock.nodes):
        known = s.preemption.spare_gpus[node]
        is_taken = (known.spare < asked) & (as_waiting(s, known.last_key) < key)
        if not is_taken and _may_spare_gpus(s, node, asked, key, job):
            pods -= _places_on(s, node, shape, key, job)
            if pods <= 0:
                return True
    return False


@kernel
def _may_spare_gpus(s: Classic, node: int, asked: int, key: int, job: int) -> bool:
    """A quick test of GPUs alone, which stops as soon as too few are left. It stores its result in `spare_gpus`."""
    sim, index, last_key = s.sim, s.sim.node_allocations[node], 0
    left = sim.inputs.capacity[sim.inputs.traces[sim.clock.trace].first_node + node][GPU]
    while index != NONE and left >= asked:
        allocation, task = sim.allocations[index], sim.inputs.tasks[sim.allocations[index].task]
        if s.preemption.running.position[task.job] != 0 and not _is_behind(s, task.job, key, job):
            left -= allocation.pods * sim.requests[task.shape][GPU]
            last_key = max(last_key, s.keys[task.job])
        index = allocation.next_on_node
    s.preemption.spare_gpus[node].last_key, s.preemption.spare_gpus[node].spare = last_key, max(left, 0)
    return left >= asked or asked == 0


@kernel
def _places_on(s: Classic, node: int, shape: int, key: int, job: int) -> int:
    """An upper bound on the pods that fit the node with the jobs after (key, job) evicted."""
    sim, room, index = s.sim, s.preemption.room, s.sim.node_allocations[node]
    for resource in range(len(room)):
        room[resource] = sim.cluster.free[node][resource]
    while index != NONE:
        allocation, task = sim.allocations[index], sim.inputs.tasks[sim.allocations[index].task]
        if s.preemption.running.position[task.job] != 0 and _is_behind(s, task.job, key, job):
            for resource in range(len(room)):
                room[resource] += allocation.pods * sim.requests[task.shape][resource]
        index = allocation.next_on_node
    request, places = sim.requests[shape], NEVER
    for resource in range(len(room)):
        if request[resource] > max(room[resource], 0):
            return 0
    for resource in range(len(room)):
        places = min(places, room[resource] // request[resource]) if request[resource] > 0 else places
    return places


@kernel
def _is_behind(s: Classic, running: int, key: int, job: int) -> bool:
    return precedes(key, job, as_waiting(s, s.keys[running]), running)
