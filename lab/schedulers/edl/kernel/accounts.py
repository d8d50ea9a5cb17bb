"""The autoscaler's view of the cluster, and the jobs that it plans."""

from lab.kernel.engine.state import Allocation
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.edl.kernel.books import trainer_of
from lab.schedulers.edl.kernel.planner import cannot_be_over, has_room, open_plan
from lab.schedulers.edl.kernel.state import Candidate, Edl

MEGABYTE = 10**6


@kernel
def in_megabytes(amount: int) -> int:
    return (amount + MEGABYTE - 1) // MEGABYTE


@kernel
def open_accounts(s: Edl) -> None:
    sim, s.planner.draft.nodes = s.sim, s.sim.clock.nodes
    s.requested.cpu = s.requested.memory = s.requested.gpu = 0
    for index in range(sim.clock.nodes):
        node, free = s.planner.nodes[index], sim.cluster.free[index]
        node.cpu, node.memory, node.is_up = free[CPU], in_megabytes(free[MEMORY]), sim.cluster.nodes[index].up


@kernel
def book_requests(s: Edl, task: int, pods: int) -> None:
    request = s.sim.requests[s.sim.inputs.tasks[task].shape]
    s.requested.cpu += pods * request[CPU]
    s.requested.memory += pods * request[MEMORY]
    s.requested.gpu += pods * request[GPU]
    if max(s.requested.cpu, s.requested.memory, s.requested.gpu) > NEVER:
        raise OverflowError("pods running at once")


@kernel
def book_node(s: Edl, allocation: Allocation, sign: int) -> None:
    node, request = s.planner.nodes[allocation.node], s.sim.requests[s.sim.inputs.tasks[allocation.task].shape]
    node.cpu -= sign * allocation.pods * request[CPU]
    node.memory -= sign * allocation.pods * in_megabytes(request[MEMORY])


@kernel
def book_nodes(s: Edl, allocation: int, sign: int) -> None:
    """For a list of allocations."""
    while allocation != NONE:
        book_node(s, s.sim.allocations[allocation], sign)
        allocation = s.sim.allocations[allocation].next


@kernel
def take_accounts(s: Edl) -> None:
    p, total = s.planner, s.sim.total
    p.total.cpu, p.total.memory, p.total.gpu = total[CPU], in_megabytes(total[MEMORY]), total[GPU]
    open_plan(p)
    p.draft.may_grow = s.status.short == 0
    _copy_requests(s)


@kernel
def _copy_requests(s: Edl) -> None:
    scratch = s.planner.requested
    scratch.cpu, scratch.memory, scratch.gpu = s.requested.cpu, in_megabytes(s.requested.memory), s.requested.gpu


@kernel
def choose_jobs(s: Edl) -> None:
    p = s.planner
    takes_all = (p.switches.pending_unlocks and s.status.starved > 0) or not p.draft.may_grow
    only_grows = s.sim.settings.fast_paths and p.draft.may_grow and cannot_be_over(p)
    _enter_list(s, s.status.active, takes_all, only_grows)
    if takes_all and s.status.dormant > 0:
        _enter_dormant(s)


@kernel
def _enter_dormant(s: Edl) -> None:
    """Under a floor they can only grow. That takes room, which is greatest with every active job at its minimum."""
    p, skips = s.planner, s.planner.switches.floor and s.sim.settings.fast_paths
    for index in range(p.draft.candidates):
        job = p.candidates[index]
        surplus = max(job.remembered - job.least, 0)
        p.requested.cpu -= surplus * job.cpu
        p.requested.memory -= surplus * job.memory
        p.requested.gpu -= surplus * job.gpu
    for job_class in range(s.sim.inputs.traces[s.sim.clock.trace].job_classes):
        first = s.job_classes[job_class].dormant
        if first != NONE and (not skips or has_room(p, describe(s, first))):
            _enter_list(s, first, True, False)
    _copy_requests(s)


@kernel
def _enter_list(s: Edl, job: int, takes_all: bool, only_grows: bool) -> None:
    """In a plan that only grows, a job that cannot grow at first never will."""
    p = s.planner
    while job != NONE:
        if takes_all or s.pending[trainer_of(s, job)].pods == 0:
            entry = describe(s, job)
            p.draft.candidates += not only_grows or (entry.remembered < entry.most and has_room(p, entry))
        job = s.scales[job].next


@kernel
def describe(s: Edl, job: int) -> Candidate:
    """In the row after the last candidate."""
    entry, trainer = s.planner.candidates[s.planner.draft.candidates], s.sim.inputs.tasks[trainer_of(s, job)]
    request = s.sim.requests[trainer.shape]
    entry.job, entry.remembered = job, s.scales[job].remembered
    entry.least, entry.most = trainer.own_minimum, trainer.replicas
    entry.cpu, entry.gpu = request[CPU], request[GPU]
    entry.memory, entry.memory_bytes = in_megabytes(request[MEMORY]), request[MEMORY]
    return entry
