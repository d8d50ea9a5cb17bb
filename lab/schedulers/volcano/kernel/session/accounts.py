"""The sums that proportion, capacity and overcommit open a cycle with.

Volcano adds them up over all jobs in each cycle. The lab takes a job's old part out and puts its new part in when the
job changes; without fast paths, `recount` starts from nothing.
"""

from lab.kernel.inputs import CPU
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.amounts import higher, is_named, is_pods, is_scalar, ratio
from lab.schedulers.volcano.kernel.session.jobs import held_pods
from lab.schedulers.volcano.kernel.state import Job, Phase, Quota, Volcano

MILLI = 1000


@kernel
def charge(s: Volcano, queue: int, request: Table[int], pods: int) -> None:
    """For pods that are placed or pipelined, or the opposite. An ancestor's share waits for the next cycle."""
    level = queue
    while level != NONE:
        allocated, touched_in = s.accounts.allocated[level], s.accounts.touched_in[level]
        for resource in range(len(request)):
            if request[resource] > 0:
                s.cycle.marks += allocated[resource] == 0 and touched_in[resource] != s.cycle.number
                allocated[resource] += pods * request[resource]
                touched_in[resource] = s.cycle.number
        level = s.queues[level].parent
    update_shares(s, queue)


@kernel
def update_shares(s: Volcano, queue: int) -> None:
    if s.conf.listed.proportion:
        s.proportion.share[queue] = _share(s, s.proportion, queue)
    if s.conf.listed.capacity:
        s.capacity.share[queue] = _share(s, s.capacity, queue)


@kernel
def _share(s: Volcano, quota: Quota, queue: int) -> float:
    share, deserved, allocated = 0.0, quota.deserved[queue], s.accounts.allocated[queue]
    for resource in range(len(deserved)):
        if is_named(s, resource, deserved[resource]):
            share = higher(share, ratio(float(allocated[resource]), deserved[resource]))
    return share


@kernel
def book_request(s: Volcano, job: Job, sign: int) -> None:
    queue, whole = job.queue, s.whole_request[job.row]
    s.queues[queue].is_changed = s.cycle.has_stale_deserved = True
    while queue != NONE:
        s.queues[queue].has_new_request = True
        for resource in range(len(whole)):
            s.accounts.request[queue][resource] += sign * whole[resource]
        queue = s.queues[queue].parent


@kernel
def rebook(s: Volcano, job: Job) -> None:
    """Makes the job's present state the one that the next cycle opens with."""
    has_minimum = held_pods(s, job) >= job.minimum
    is_same = job.phase == job.phase_at_open and has_minimum == job.has_minimum_at_open
    for row in range(job.first_role, job.end_role):
        is_same &= s.roles[row].held == s.roles[row].held_at_open
    if is_same:
        return
    _book(s, job, -1)
    job.phase_at_open, job.has_minimum_at_open = job.phase, has_minimum
    for row in range(job.first_role, job.end_role):
        s.queues[job.queue].is_changed |= s.roles[row].held_at_open != s.roles[row].held
        s.roles[row].held_at_open = s.roles[row].held
    _book(s, job, 1)


@kernel
def _book(s: Volcano, job: Job, sign: int) -> None:
    accounts, minimum, held = s.accounts, s.min_resources[job.row], s.scratch.held
    for resource in range(len(held)):
        amount = 0
        for row in range(job.first_role, job.end_role):
            amount += s.roles[row].held_at_open * s.requests[s.roles[row].shape][resource]
        held[resource] = amount
    is_elastic = _is_elastic(s, held, minimum)
    for resource in range(len(held)):
        reserved = _reserved(s, job, resource, minimum[resource], held[resource])
        accounts.used[resource] += sign * held[resource]
        accounts.queued[resource] += sign * (minimum[resource] if job.phase_at_open == Phase.INQUEUE else reserved)
        elastic = max(held[resource] - minimum[resource], 0) if is_elastic else 0
        if is_elastic and s.switches.elastic == Is.ALL_ABOVE and held[resource] == 0:
            accounts.overdrawn[resource] += sign * minimum[resource]
        queue = job.queue if reserved > 0 or elastic > 0 else NONE
        while queue != NONE:
            accounts.inqueue[queue][resource] += sign * reserved * (s.switches.count_inqueue != Is.NO)
            accounts.elastic[queue][resource] += sign * elastic
            queue = s.queues[queue].parent


@kernel
def _reserved(s: Volcano, job: Job, resource: int, minimum: int, held: int) -> int:
    if job.phase_at_open == Phase.INQUEUE:
        return max(minimum - held, 0) if s.switches.count_inqueue == Is.UNMET else minimum
    shortfall = s.switches.shortfall
    if job.phase_at_open != Phase.RUNNING or not job.has_minimum_at_open or shortfall == Is.NO or held >= minimum:
        return 0
    if is_scalar(resource):
        has_wrong_unit = shortfall != Is.EXACT and not is_pods(s, resource)
    else:
        has_wrong_unit = shortfall == Is.WHOLE_CPU and resource == CPU
    return max((minimum + MILLI - 1) // MILLI - held, 0) if has_wrong_unit else minimum - held


@kernel
def _is_elastic(s: Volcano, held: Table[int], minimum: Table[int]) -> bool:
    if s.switches.elastic != Is.ALL_ABOVE:
        return s.switches.elastic == Is.PER_DIM
    for resource in range(len(held)):
        if (held[resource] > 0 or not is_scalar(resource)) and held[resource] - minimum[resource] < s.epsilon[resource]:
            return False
    return True


@kernel
def recount(s: Volcano) -> None:
    accounts = s.accounts
    for resource in range(len(accounts.total)):
        accounts.used[resource] = accounts.queued[resource] = accounts.overdrawn[resource] = 0
        for queue in range(s.cycle.queues):
            for sums in (accounts.allocated, accounts.request, accounts.inqueue, accounts.elastic):
                sums[queue][resource] = 0
    for row in range(s.job_rows.used[0]):
        job = s.jobs[row]
        if job.is_live:
            _book(s, job, 1)
            _count_pods(s, job)


@kernel
def _count_pods(s: Volcano, job: Job) -> None:
    for row in range(job.first_role, job.end_role):
        role, queue = s.roles[row], job.queue
        while queue != NONE:
            for resource in range(len(s.units)):
                amount = s.requests[role.shape][resource]
                s.accounts.allocated[queue][resource] += role.held * amount
                s.accounts.request[queue][resource] += (role.held + role.pending) * amount
            queue = s.queues[queue].parent
