"""The plan: rounds of an up sweep and a down sweep over the sorted jobs, on a scratch copy of the accounts."""

from lab.kernel.inputs import CPU, DEVICE, GPU
from lab.kernel.jit import NONE, kernel
from lab.schedulers.edl.kernel.endless import has_stalled, is_repeating, set_mark
from lab.schedulers.edl.kernel.state import Candidate, Planner, Vacancy


@kernel
def open_plan(p: Planner) -> None:
    """The totals are filled in. The caller then enters the candidates and what is requested."""
    draft = p.draft
    draft.number, draft.candidates, draft.may_grow = draft.number + 1, 0, True
    draft.culprit = draft.hopeless_resource = NONE
    draft.cpu_limit = int(p.total.cpu * p.switches.max_load)
    draft.gpu_limit = int(p.total.gpu // DEVICE * p.switches.max_load) * DEVICE


@kernel
def make_plan(p: Planner) -> bool:
    """Leaves each candidate's `planned`, and their `order`. False if the plan never ends."""
    for index in range(p.draft.candidates):
        job = p.candidates[index]
        job.planned, job.fulfilment = job.remembered, (job.remembered - job.least) / (job.most - job.least)
        p.order[index] = index
    _sort(p)
    if not p.switches.floor and p.draft.candidates > 0:
        p.draft.hopeless_resource = _hopeless_resource(p)
        if p.draft.hopeless_resource != NONE:
            p.draft.culprit = p.candidates[p.order[0]].job
            return False
        _sink(p)
    set_mark(p, 1)
    while _round(p):  # a plan that does not end must stall or repeat
        if has_stalled(p) or is_repeating(p):
            return False
    return True


@kernel
def is_over(p: Planner) -> bool:
    return p.requested.cpu > p.draft.cpu_limit or p.requested.gpu > p.draft.gpu_limit


@kernel
def cannot_be_over(p: Planner) -> bool:
    """It is not now, and no step up can make it."""
    return not is_over(p) and (p.switches.stays_within or p.draft.gpu_limit == p.total.gpu)


@kernel
def _round(p: Planner) -> bool:
    """Whether any step was taken. The first job to take one is kept as the culprit."""
    p.draft.culprit = NONE
    for place in range(p.draft.candidates):
        job = p.candidates[p.order[place]]
        job.before_round = job.planned
        _take(p, job, _step(p, job, False))
    for place in range(p.draft.candidates - 1, -1, -1):
        job = p.candidates[p.order[place]]
        _take(p, job, _step(p, job, True))
    return p.draft.culprit != NONE


@kernel
def _step(p: Planner, job: Candidate, is_down_sweep: bool) -> int:
    if p.switches.one_way_sweeps:
        if is_down_sweep:
            return -1 if job.planned > job.most or (job.planned > job.least and is_over(p)) else 0
    elif is_over(p):
        p.watch.cpu_decided |= p.requested.cpu > p.draft.cpu_limit
        p.watch.gpu_decided |= p.requested.gpu > p.draft.gpu_limit
        return 0 if p.switches.floor and job.planned <= job.least else -1
    if job.planned >= job.most:
        return job.most - job.planned
    return int(has_room(p, job) and (not p.switches.node_check or _claim_node(p, job)))


@kernel
def _take(p: Planner, job: Candidate, step: int) -> None:
    if step != 0:
        job.planned += step
        p.requested.cpu += step * job.cpu
        p.requested.memory += step * job.memory
        p.requested.gpu += step * job.gpu
        p.draft.culprit = job.job if p.draft.culprit == NONE else p.draft.culprit


@kernel
def has_room(p: Planner, job: Candidate) -> bool:
    """GPUs are filled to the total, though they are emptied to the limit."""
    gpus = p.draft.gpu_limit if p.switches.stays_within else p.total.gpu
    if not p.draft.may_grow:
        return False
    if (job.gpu > 0 or p.switches.stays_within) and gpus - p.requested.gpu < job.gpu:
        p.watch.gpu_decided = True
    elif p.draft.cpu_limit - p.requested.cpu < job.cpu:
        p.watch.cpu_decided = True
    elif p.total.memory - p.requested.memory <= job.memory:
        p.watch.memory_decided = True
    else:
        return True
    return False


@kernel
def _claim_node(p: Planner, job: Candidate) -> bool:
    """Upstream adds the trainer to the node's free room, so one node with room for one admits any number."""
    for index in range(p.draft.nodes):
        node = _as_of_this_plan(p, p.nodes[index])
        if node.is_up and node.cpu + node.cpu_credit >= job.cpu and node.memory + node.memory_credit >= job.memory:
            node.cpu_credit += job.cpu
            node.memory_credit += job.memory
            return True
    return False


@kernel
def _as_of_this_plan(p: Planner, node: Vacancy) -> Vacancy:
    if node.credited_in != p.draft.number:
        node.credited_in, node.cpu_credit, node.memory_credit = p.draft.number, 0, 0
    return node


@kernel
def _one_of_each(p: Planner) -> tuple[int, int]:
    """The CPU and GPUs of one trainer of each candidate."""
    cpu = gpu = 0
    for index in range(p.draft.candidates):
        cpu, gpu = cpu + p.candidates[index].cpu, gpu + p.candidates[index].gpu
    return cpu, gpu


@kernel
def _hopeless_resource(p: Planner) -> int:
    cpu, gpu = _one_of_each(p)
    if p.requested.gpu > p.draft.gpu_limit and gpu == 0:
        return GPU
    return CPU if p.requested.cpu > p.draft.cpu_limit and cpu == 0 else NONE


@kernel
def _sink(p: Planner) -> None:
    """With no floor: the rounds that end with the cluster still over, in each of which every job loses two trainers."""
    cpu, gpu = _one_of_each(p)
    while True:
        by_cpu = (p.requested.cpu - p.draft.cpu_limit - 1) // (2 * cpu) if cpu > 0 else 0
        by_gpu = (p.requested.gpu - p.draft.gpu_limit - 1) // (2 * gpu) if gpu > 0 else 0
        rounds = max(by_cpu, by_gpu)
        if rounds <= 0:
            return
        if not p.draft.fast_paths:
            _round(p)
        for index in range(p.draft.candidates if p.draft.fast_paths else 0):
            _take(p, p.candidates[index], -2 * rounds)


@kernel
def _sort(p: Planner) -> None:
    """Shell's sort, since a kernel has no library's."""
    gap = 1
    while 9 * gap < p.draft.candidates:
        gap = 3 * gap + 1
    while gap > 0:
        for end in range(gap, p.draft.candidates):
            index, place = p.order[end], end
            while place >= gap and _precedes(p.candidates[index], p.candidates[p.order[place - gap]]):
                p.order[place], place = p.order[place - gap], place - gap
            p.order[place] = index
        gap //= 3


@kernel
def _precedes(one: Candidate, other: Candidate) -> bool:
    if one.fulfilment != other.fulfilment:
        return one.fulfilment < other.fulfilment
    return (one.gpu, one.cpu, one.memory_bytes, one.job) < (other.gpu, other.cpu, other.memory_bytes, other.job)
