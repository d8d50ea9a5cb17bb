"""Queues, and the accounts that proportion, capacity and overcommit open a cycle with.

Queues form a tree only under capacity's `enableHierarchy`. Volcano sums the accounts over all jobs in each cycle. The
lab replaces a job's part of them when the job changes; without fast paths, `recount` sums them afresh.
"""

from lab.kernel.inputs import CPU
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.jobs import held_pods
from lab.schedulers.volcano.kernel.session.resources import ABSENT, higher, is_named, is_pods, is_scalar, ratio
from lab.schedulers.volcano.kernel.state import Job, Phase, Quota, Volcano

MILLI = 1000


@kernel
def read_queues(s: Volcano) -> None:
    sim, cycle = s.sim, s.cycle
    cycle.root, cycle.queues, cycle.has_stale_capabilities = sim.clock.queues, sim.clock.queues, True
    for queue in range(sim.clock.queues):
        if sim.inputs.queues[sim.queues[queue].spec].is_root:
            cycle.root = queue
    cycle.queues += s.conf.listed.tree and cycle.root == sim.clock.queues
    for queue in range(cycle.queues):
        _read(s, queue, sim.queues[queue].spec if queue < sim.clock.queues else NONE)
    for queue in range(sim.clock.queues):
        parent = sim.queues[queue].parent if sim.queues[queue].parent != NONE else cycle.root
        if queue != cycle.root:
            s.queues[parent].children += 1
            s.queues[queue].parent = parent if s.conf.listed.tree else NONE
    _order_top_down(s)


@kernel
def _read(s: Volcano, row: int, spec: int) -> None:
    """`spec` is NONE for a root queue that the operator did not define."""
    queue, inputs, heeded = s.queues[row], s.sim.inputs, s.switches.queue_priority_state
    queue.parent, queue.children, queue.priority, queue.is_open = NONE, 0, 0, True
    queue.has_capability = queue.caps_a_scalar = False
    if spec != NONE:
        queue.weight, queue.reclaimable = inputs.queues[spec].weight, inputs.queues[spec].reclaimable
        queue.priority = inputs.queues[spec].priority if heeded != Is.NO else 0
        queue.is_open = not (heeded == Is.YES and inputs.queues[spec].closed)
    for resource in range(len(s.units)):
        capability = deserved = floor = ABSENT if is_scalar(resource) else 0.0
        guarantee, unit = 0, s.units[resource]
        if spec != NONE and unit > 0:
            if inputs.capability[spec][resource] != NEVER and s.switches.admission != Is.NONE:
                capability, queue.has_capability = inputs.capability[spec][resource] / unit, True
                queue.caps_a_scalar |= is_scalar(resource)
            if inputs.deserved[spec][resource] != NEVER:
                deserved = inputs.deserved[spec][resource] / unit
            if inputs.states_guarantee[spec][resource] and s.switches.ceiling != Is.RAW:
                guarantee = inputs.guarantee[spec][resource] // unit
                floor = float(guarantee)
        s.written.capability[row][resource], s.written.deserved[row][resource] = capability, deserved
        s.written.guarantee[row][resource], s.written.floor[row][resource] = guarantee, floor


@kernel
def _order_top_down(s: Volcano) -> None:
    deepest, listed = 0, 0
    for row in range(s.cycle.queues):
        queue, above = s.queues[row], s.queues[row].parent
        queue.depth = 0
        while above != NONE:
            queue.depth, above = queue.depth + 1, s.queues[above].parent
        deepest = max(deepest, queue.depth)
    for depth in range(deepest + 1):
        for row in range(s.cycle.queues):
            if s.queues[row].depth == depth:
                s.scratch.top_down[listed], listed = row, listed + 1


@kernel
def ancestor_at(s: Volcano, queue: int, depth: int) -> int:
    while s.queues[queue].depth > depth:
        queue = s.queues[queue].parent
    return queue


@kernel
def common_depth(s: Volcano, one: int, other: int) -> int:
    """The depth of the two queues' deepest common ancestor."""
    while one != other:
        if s.queues[one].depth >= s.queues[other].depth:
            one = s.queues[one].parent
        else:
            other = s.queues[other].parent
    return s.queues[one].depth


@kernel
def charge(s: Volcano, queue: int, request: Table[int], pods: int) -> None:
    """Adds pods to a queue's `allocated`, or subtracts them. The ancestors' shares are updated in the next cycle."""
    level = queue
    s.fit_cache.head.has_new_quota |= pods < 0
    while level != NONE:
        allocated, touched_in = s.accounts.allocated[level], s.accounts.touched_in[level]
        for resource in range(len(request)):
            if request[resource] > 0:
                s.cycle.effects += allocated[resource] == 0 and touched_in[resource] != s.cycle.number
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
def account_request(s: Volcano, queue: int, request: Table[int], sign: int) -> None:
    s.queues[queue].is_changed = s.cycle.has_stale_deserved = True
    while queue != NONE:
        s.queues[queue].has_new_request = True
        for resource in range(len(request)):
            s.accounts.request[queue][resource] += sign * request[resource]
        queue = s.queues[queue].parent


@kernel
def update_accounts(s: Volcano, job: Job) -> None:
    """Replaces the job's part of the sums that the next cycle opens with."""
    has_minimum = held_pods(s, job) - job.succeeded >= job.minimum
    is_same = job.phase == job.phase_at_open and has_minimum == job.has_minimum_at_open
    for row in range(job.first_role, job.end_role):
        is_same &= s.roles[row].held == s.roles[row].held_at_open
    if is_same:
        return
    _add_to_accounts(s, job, -1)
    job.phase_at_open, job.has_minimum_at_open = job.phase, has_minimum
    for row in range(job.first_role, job.end_role):
        s.queues[job.queue].is_changed |= s.roles[row].held_at_open != s.roles[row].held
        s.roles[row].held_at_open = s.roles[row].held
    _add_to_accounts(s, job, 1)


@kernel
def _add_to_accounts(s: Volcano, job: Job, sign: int) -> None:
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
        is_present = held[resource] > 0 or (minimum[resource] > 0 and s.switches.surplus_scalars == Is.ASKED)
        if (is_present or not is_scalar(resource)) and held[resource] - minimum[resource] < s.epsilon[resource]:
            return False
    return True


@kernel
def recount(s: Volcano) -> None:
    accounts = s.accounts
    for resource in range(len(accounts.total)):
        accounts.used[resource] = accounts.terminating[resource]
        accounts.queued[resource] = accounts.overdrawn[resource] = 0
        for queue in range(s.cycle.queues):
            for sums in (accounts.allocated, accounts.request, accounts.inqueue, accounts.elastic):
                sums[queue][resource] = 0
    for row in range(s.job_rows.used[0]):
        job = s.jobs[row]
        if job.is_live:
            _add_to_accounts(s, job, 1)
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
