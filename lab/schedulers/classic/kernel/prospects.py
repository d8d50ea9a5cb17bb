"""A fast path for srtf: tells which waiting jobs may find a seat, and lifts no job to see.

A running job that is ahead of a waiting one stays ahead. So a job that found no room on the nodes in one pass, with all
later jobs lifted, can find it in the next only with a pod on a *loosened* node: one that some job has left since. That
says nothing of new jobs, of gangs of unlike pods, or once a quota has refused anything.

For the same reason, a node that cannot spare a pod's GPUs is remembered until it is loosened.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits
from lab.kernel.queueing.backlog import Backlog, begin_search, candidate, job_class_of, next_job_class_where
from lab.schedulers.classic.kernel.lifting import as_waiting
from lab.schedulers.classic.kernel.state import Classic, Discipline

MOST_NEWCOMERS = 8
MOST_JOBS_A_NODE = 32  # on average; with more, a walk over a node's jobs costs more than lifting them


@kernel
def forget_prospects(s: Classic) -> None:
    """When a trace begins."""
    s.seating.prospects.hold = False
    for node in range(s.sim.clock.nodes):
        s.seating.stayers[node].spare = NEVER


@kernel
def open_prospects(s: Classic) -> None:
    """When a pass begins."""
    sim, known = s.sim, s.seating.prospects
    known.hold &= sim.clock.next_job - s.last_pass.next_job <= MOST_NEWCOMERS
    known.hold &= _nodes_are_small(s)
    known.quota_refusals = sim.clock.quota_refusals


@kernel
def _nodes_are_small(s: Classic) -> bool:
    return s.seating.running.head.size <= MOST_JOBS_A_NODE * s.sim.clock.nodes


@kernel
def close_prospects(s: Classic) -> None:
    """When all turns are over: each job that still waits has been found to have no room."""
    sim, known = s.sim, s.seating.prospects
    applies = s.rules.discipline == Discipline.SRTF and len(sim.inputs.tasks) == len(sim.inputs.jobs)
    known.hold = applies and sim.settings.fast_paths and known.quota_refusals == sim.clock.quota_refusals
    known.loosened = 0


@kernel
def loosen(s: Classic, allocation: int) -> None:
    """The nodes of a list of allocations. Any job that leaves a node, or changes its key, comes by here."""
    known, loosened = s.seating.prospects, s.seating.loosened
    while allocation != NONE:
        node = s.sim.allocations[allocation].node
        s.seating.stayers[node].spare = NEVER
        known.hold &= known.loosened < len(loosened)
        if known.hold and (known.loosened == 0 or loosened[known.loosened - 1] != node):
            loosened[known.loosened] = node
            known.loosened += 1
        allocation = s.sim.allocations[allocation].next


@kernel
def next_prospect(s: Classic) -> int:
    """The next waiting job that may find a seat. No job is lifted."""
    backlog, best = s.by_job_class, _next_newcomer(s)
    begin_search(backlog)
    job_class = next_job_class_where(backlog, best, s, _is_promising)
    while job_class != NONE:
        job = candidate(backlog, job_class, NEVER, best)
        if job != NONE and s.job_class_memos[job_class].unseated_at != s.counters.seatings:
            best = job if _may_gain(s, backlog.search.leaves + job_class, s.keys[job], job) else best
        job_class = next_job_class_where(backlog, best, s, _is_promising)
    return best


@kernel
def has_lost_its_place(s: Classic, job: int, key: int) -> bool:
    """Of a displaced job: if so, one of its nodes would lack room for it even with all later jobs lifted."""
    index = s.sim.jobs[job].allocations if _nodes_are_small(s) else NONE
    while index != NONE:
        allocation = s.sim.allocations[index]
        is_contested = s.seating.contested_at[allocation.node] == s.counters.passes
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
        is_due = s.by_job_class.job_classes.entries[job].present and precedes(
            search.after_key, search.after_item, s.keys[job], job
        )
        if is_due and (best == NONE or precedes(s.keys[job], job, s.keys[best], best)):
            best = job if _newcomer_may_fit(s, job) else best
    return best


@kernel
def _newcomer_may_fit(s: Classic, job: int) -> bool:
    """A displaced job whose turn comes earlier may give up room, but then the search begins again."""
    bound = s.bounds[s.by_job_class.search.leaves + job_class_of(s.sim, s.sim.inputs.jobs[job].job_class)]
    return fits(s.placer, s.sim.cluster, job) or _may_fit(s, bound.shape, bound.pods, s.keys[job], job)


@kernel
def _is_promising(s: Classic, backlog: Backlog, branch: int) -> bool:
    first, search = backlog.tree[branch], backlog.search
    if precedes(first.key, first.item, search.after_key, search.after_item):
        return _may_gain(s, branch, search.after_key, search.after_item)
    return _may_gain(s, branch, first.key, first.item)


@kernel
def _may_gain(s: Classic, branch: int, key: int, job: int) -> bool:
    """Whether the branch's bound fits with the jobs after (key, job) lifted, and with a pod on a loosened node."""
    bound = s.bounds[branch]
    for index in range(s.seating.prospects.loosened):
        if _places_on(s, s.seating.loosened[index], bound.shape, key, job) > 0:
            return bound.pods <= 1 or _may_fit(s, bound.shape, bound.pods, key, job)
    return False


@kernel
def _may_fit(s: Classic, shape: int, pods: int, key: int, job: int) -> bool:
    asked = s.sim.requests[shape][GPU]
    for node in range(s.sim.clock.nodes):
        known = s.seating.stayers[node]
        is_taken = (known.spare < asked) & (as_waiting(s, known.last_key) < key)
        if not is_taken and _may_spare_gpus(s, node, asked, key, job):
            pods -= _places_on(s, node, shape, key, job)
            if pods <= 0:
                return True
    return False


@kernel
def _may_spare_gpus(s: Classic, node: int, asked: int, key: int, job: int) -> bool:
    """Quick, since for a large pod one job that stays is enough to say no. It notes those that it met."""
    sim, index, last_key = s.sim, s.sim.node_allocations[node], 0
    left = sim.inputs.capacity[sim.inputs.traces[sim.clock.trace].first_node + node][GPU]
    while index != NONE and left >= asked:
        allocation, task = sim.allocations[index], sim.inputs.tasks[sim.allocations[index].task]
        if s.seating.running.position[task.job] != 0 and not _is_behind(s, task.job, key, job):
            left -= allocation.pods * sim.requests[task.shape][GPU]
            last_key = max(last_key, s.keys[task.job])
        index = allocation.next_on_node
    s.seating.stayers[node].last_key, s.seating.stayers[node].spare = last_key, max(left, 0)
    return left >= asked or asked == 0


@kernel
def _places_on(s: Classic, node: int, shape: int, key: int, job: int) -> int:
    """At most so many pods fit the node with the jobs after (key, job) lifted."""
    sim, room, index = s.sim, s.seating.room, s.sim.node_allocations[node]
    for resource in range(len(room)):
        room[resource] = sim.cluster.free[node][resource]
    while index != NONE:
        allocation, task = sim.allocations[index], sim.inputs.tasks[sim.allocations[index].task]
        if s.seating.running.position[task.job] != 0 and _is_behind(s, task.job, key, job):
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
