"""What the autoscaler knows of the cluster and the jobs, and which jobs it plans.

Upstream lists all pods and jobs in each cycle. Here the sums and lists are updated as pods come and go.

An elastic job is *dormant* while it is at its minimum and has a pending trainer. Otherwise it is *active*. A backlog
consists of dormant jobs, which most plans cannot change and so need not look at.
"""

from lab.kernel.engine.node_index import next_fit
from lab.kernel.engine.state import Allocation
from lab.kernel.engine.termination import first_to_exit, next_to_exit, terminating_pods
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.queueing.backlog import job_class_of
from lab.schedulers.edl.kernel.planner import cannot_be_over, has_room, open_plan
from lab.schedulers.edl.kernel.state import Candidate, Edl, JobClass

MEGABYTE = 10**6


@kernel
def in_megabytes(amount: int) -> int:
    return (amount + MEGABYTE - 1) // MEGABYTE


@kernel
def open_accounting(s: Edl) -> None:
    sim, s.planner.plan.nodes = s.sim, s.sim.clock.nodes
    s.requested.cpu = s.requested.memory = s.requested.gpu = 0
    for index in range(sim.clock.nodes):
        node, free = s.planner.nodes[index], sim.cluster.free[index]
        node.cpu, node.memory, node.is_up = free[CPU], in_megabytes(free[MEMORY]), sim.cluster.nodes[index].up


@kernel
def add_requests(s: Edl, task: int, pods: int) -> None:
    request = s.sim.requests[s.sim.inputs.tasks[task].shape]
    s.requested.cpu += pods * request[CPU]
    s.requested.memory += pods * request[MEMORY]
    s.requested.gpu += pods * request[GPU]
    if max(s.requested.cpu, s.requested.memory, s.requested.gpu) > NEVER:
        raise OverflowError("pods running at once")


@kernel
def charge_node(s: Edl, allocation: Allocation, sign: int) -> None:
    node, request = s.planner.nodes[allocation.node], s.sim.requests[s.sim.inputs.tasks[allocation.task].shape]
    node.cpu -= sign * allocation.pods * request[CPU]
    node.memory -= sign * allocation.pods * in_megabytes(request[MEMORY])


@kernel
def charge_nodes(s: Edl, allocation: int, sign: int) -> None:
    """Calls `charge_node` for each allocation of a list."""
    while allocation != NONE:
        charge_node(s, s.sim.allocations[allocation], sign)
        allocation = s.sim.allocations[allocation].next


@kernel
def count_terminating(s: Edl, sign: int) -> None:
    """Upstream's sums include the pods that are terminating."""
    index = first_to_exit(s.sim)
    while index != NONE:
        allocation = s.sim.allocations[index]
        add_requests(s, allocation.task, sign * allocation.pods)
        charge_node(s, allocation, sign)
        index = next_to_exit(s.sim, index)


@kernel
def inquire_resources(s: Edl) -> None:
    """Opens a plan with the cluster's totals and the sum of all requests."""
    p, total = s.planner, s.sim.total
    p.total.cpu, p.total.memory, p.total.gpu = total[CPU], in_megabytes(total[MEMORY]), total[GPU]
    open_plan(p)
    p.plan.may_grow = s.status.below_minimum == 0
    copy_requests(s)


@kernel
def copy_requests(s: Edl) -> None:
    scratch = s.planner.requested
    scratch.cpu, scratch.memory, scratch.gpu = s.requested.cpu, in_megabytes(s.requested.memory), s.requested.gpu


@kernel
def choose_jobs(s: Edl) -> None:
    """Chooses the candidates: the elastic jobs whose trainers all run, or all of them if some job is stuck."""
    p = s.planner
    takes_all = (p.switches.pending_unlocks and s.status.wholly_pending > 0) or not p.plan.may_grow
    only_grows = s.sim.settings.fast_paths and p.plan.may_grow and cannot_be_over(p)
    _add_candidates(s, s.status.active, takes_all, only_grows)
    if takes_all and s.status.dormant > 0:
        _add_dormant_candidates(s)


@kernel
def _add_dormant_candidates(s: Edl) -> None:
    """Adds the dormant jobs.

    With a floor they can only grow, so a fast path skips each job class that would lack room even with every active job
    at its minimum.
    """
    p, skips = s.planner, s.planner.switches.floor and s.sim.settings.fast_paths
    for index in range(p.plan.candidates):
        job = p.candidates[index]
        surplus = max(job.remembered - job.minimum, 0)
        p.requested.cpu -= surplus * job.cpu
        p.requested.memory -= surplus * job.memory
        p.requested.gpu -= surplus * job.gpu
    for job_class in range(s.sim.inputs.traces[s.sim.clock.trace].job_classes):
        first = s.job_classes[job_class].dormant
        if first != NONE and (not skips or has_room(p, as_candidate(s, first))):
            _add_candidates(s, first, True, False)
    copy_requests(s)


@kernel
def _add_candidates(s: Edl, job: int, takes_all: bool, only_grows: bool) -> None:
    """Adds the jobs of a list. In a plan that only grows, a job that cannot grow now never will, and is left out."""
    p = s.planner
    while job != NONE:
        if takes_all or s.pending[trainer_of(s, job)].pods + terminating_pods(s.sim, trainer_of(s, job)) == 0:
            entry = as_candidate(s, job)
            p.plan.candidates += not only_grows or (entry.remembered < entry.maximum and has_room(p, entry))
        job = s.scales[job].next


@kernel
def as_candidate(s: Edl, job: int) -> Candidate:
    """Describes the job in the row after the last candidate. It joins the plan only if the caller counts that row."""
    entry, trainer = s.planner.candidates[s.planner.plan.candidates], s.sim.inputs.tasks[trainer_of(s, job)]
    request = s.sim.requests[trainer.shape]
    entry.job, entry.remembered = job, s.scales[job].remembered
    entry.minimum, entry.maximum = trainer.own_minimum, trainer.replicas
    entry.cpu, entry.gpu = request[CPU], request[GPU]
    entry.memory, entry.memory_bytes = in_megabytes(request[MEMORY]), request[MEMORY]
    return entry


@kernel
def trainer_of(s: Edl, job: int) -> int:
    return s.sim.inputs.jobs[job].end_task - 1


@kernel
def _job_class_of_task(s: Edl, task: int) -> JobClass:
    return s.job_classes[job_class_of(s.sim, s.sim.inputs.tasks[task].job_class)]


@kernel
def open_job_lists(s: Edl) -> None:
    s.status.active, s.status.dormant, s.status.wholly_pending = NONE, 0, 0
    for job_class in range(s.sim.inputs.traces[s.sim.clock.trace].job_classes):
        s.job_classes[job_class].dormant, s.job_classes[job_class].below_minimum = NONE, 0
    check_empty_nodes(s)


@kernel
def check_empty_nodes(s: Edl) -> None:
    """Finds the job classes whose pod fits an empty node. No job gives up a trainer for a pod that can never run."""
    trace, s.status.below_minimum = s.sim.inputs.traces[s.sim.clock.trace], 0
    if not s.planner.switches.makes_way:
        return
    for number in range(trace.job_classes):
        job_class = s.job_classes[number]
        job_class.fits_empty_node = (
            next_fit(s.sim, s.empty, s.sim.inputs.job_classes[trace.first_job_class + number].shape, 0) != NONE
        )
        s.status.below_minimum += job_class.below_minimum * job_class.fits_empty_node


@kernel
def track(s: Edl, job: int) -> None:
    """Adds a job to the counts and lists. Call `untrack` before its pods or counts change, and this afterwards."""
    if _count(s, job, 1):
        scale = s.scales[job]
        scale.previous, scale.next = NONE, _swap_first(s, job, job)
        if scale.next != NONE:
            s.scales[scale.next].previous = job


@kernel
def untrack(s: Edl, job: int) -> None:
    if _count(s, job, -1):
        scale = s.scales[job]
        if scale.previous == NONE:
            _swap_first(s, job, scale.next)
        else:
            s.scales[scale.previous].next = scale.next
        if scale.next != NONE:
            s.scales[scale.next].previous = scale.previous


@kernel
def _count(s: Edl, job: int, sign: int) -> bool:
    """Adds the job to the counts in `Status`, or subtracts it. Returns whether it is elastic."""
    sim, trainer = s.sim, trainer_of(s, job)
    s.status.wholly_pending += sign * (sim.task_pods[trainer] == 0 and sim.inputs.tasks[trainer].replicas > 0)
    for task in range(sim.inputs.jobs[job].first_task, trainer + 1):
        if sim.task_pods[task] < sim.inputs.tasks[task].own_minimum:
            job_class = _job_class_of_task(s, task)
            job_class.below_minimum += sign
            s.status.below_minimum += sign * job_class.fits_empty_node
    is_elastic = sim.inputs.tasks[trainer].own_minimum < sim.inputs.tasks[trainer].replicas
    s.status.dormant += sign * (is_elastic and _is_dormant(s, job))
    return is_elastic


@kernel
def _is_dormant(s: Edl, job: int) -> bool:
    trainer = trainer_of(s, job)
    return s.pending[trainer].pods > 0 and s.scales[job].remembered == s.sim.inputs.tasks[trainer].own_minimum


@kernel
def _swap_first(s: Edl, job: int, first: int) -> int:
    """Makes `first` the first of the list that the job belongs in, and returns the one that was."""
    if _is_dormant(s, job):
        job_class = _job_class_of_task(s, trainer_of(s, job))
        job_class.dormant, first = first, job_class.dormant
    else:
        s.status.active, first = first, s.status.active
    return first
