"""The plan: rounds of an up sweep and a down sweep over the sorted jobs, on a scratch copy of the requests."""

from lab.kernel.inputs import DEVICE
from lab.kernel.jit import NONE, kernel
from lab.schedulers.edl.kernel.convergence import has_stalled, irreducible_resource, is_repeating, one_of_each, set_mark
from lab.schedulers.edl.kernel.state import Candidate, NodeResources, Planner


@kernel
def open_plan(p: Planner) -> None:
    """Starts a plan. The caller sets `total` before this, and the candidates and `requested` after it."""
    plan = p.plan
    plan.number, plan.candidates, plan.may_grow = plan.number + 1, 0, True
    plan.culprit = plan.irreducible_resource = NONE
    plan.cpu_limit = int(p.total.cpu * p.switches.max_load)
    plan.gpu_limit = int(p.total.gpu // DEVICE * p.switches.max_load) * DEVICE


@kernel
def make_plan(p: Planner) -> bool:
    """Sets each candidate's `planned` count, and their `order`. Returns False if the plan never ends."""
    for index in range(p.plan.candidates):
        job = p.candidates[index]
        job.planned, job.fulfilment = job.remembered, (job.remembered - job.minimum) / (job.maximum - job.minimum)
        p.order[index] = index
    _sort(p)
    if not p.switches.floor and p.plan.candidates > 0:
        p.plan.irreducible_resource = irreducible_resource(p)
        if p.plan.irreducible_resource != NONE:
            p.plan.culprit = p.candidates[p.order[0]].job
            return False
        _scale_down_while_over(p)
    set_mark(p, 1)
    while _round(p):  # a plan that does not end must stall or repeat
        if has_stalled(p) or is_repeating(p):
            return False
    return True


@kernel
def is_over(p: Planner) -> bool:
    return p.requested.cpu > p.plan.cpu_limit or p.requested.gpu > p.plan.gpu_limit


@kernel
def cannot_be_over(p: Planner) -> bool:
    """Whether the requests are within the limits, and no step up can take them beyond."""
    return not is_over(p) and (p.switches.stays_within or p.plan.gpu_limit == p.total.gpu)


@kernel
def _round(p: Planner) -> bool:
    """Sweeps up and then down, and returns whether any job took a step. The first that did is kept as the culprit."""
    p.plan.culprit = NONE
    for place in range(p.plan.candidates):
        job = p.candidates[p.order[place]]
        job.before_round = job.planned
        _take(p, job, _step(p, job, False))
    for place in range(p.plan.candidates - 1, -1, -1):
        job = p.candidates[p.order[place]]
        _take(p, job, _step(p, job, True))
    return p.plan.culprit != NONE


@kernel
def _step(p: Planner, job: Candidate, is_down_sweep: bool) -> int:
    if p.switches.one_way_sweeps:
        if is_down_sweep:
            return -1 if job.planned > job.maximum or (job.planned > job.minimum and is_over(p)) else 0
    elif is_over(p):
        p.mark.cpu_decided |= p.requested.cpu > p.plan.cpu_limit
        p.mark.gpu_decided |= p.requested.gpu > p.plan.gpu_limit
        return 0 if p.switches.floor and job.planned <= job.minimum else -1
    if job.planned >= job.maximum:
        return job.maximum - job.planned
    return int(has_room(p, job) and (not p.switches.node_check or _claim_node(p, job)))


@kernel
def _take(p: Planner, job: Candidate, step: int) -> None:
    if step != 0:
        job.planned += step
        p.requested.cpu += step * job.cpu
        p.requested.memory += step * job.memory
        p.requested.gpu += step * job.gpu
        p.plan.culprit = job.job if p.plan.culprit == NONE else p.plan.culprit


@kernel
def has_room(p: Planner, job: Candidate) -> bool:
    """Whether one more trainer fits. Upstream adds GPUs up to the total, though it removes them down to the limit."""
    gpus = p.plan.gpu_limit if p.switches.stays_within else p.total.gpu
    if not p.plan.may_grow:
        return False
    if (job.gpu > 0 or p.switches.stays_within) and gpus - p.requested.gpu < job.gpu:
        p.mark.gpu_decided = True
    elif p.plan.cpu_limit - p.requested.cpu < job.cpu:
        p.mark.cpu_decided = True
    elif p.total.memory - p.requested.memory <= job.memory:
        p.mark.memory_decided = True
    else:
        return True
    return False


@kernel
def _claim_node(p: Planner, job: Candidate) -> bool:
    """Whether some node has room for one more trainer.

    Upstream adds the trainer to the node's free room where it should subtract it, so a node with room for one admits
    any number.
    """
    for index in range(p.plan.nodes):
        node = _as_of_this_plan(p, p.nodes[index])
        if node.is_up and node.cpu + node.cpu_credit >= job.cpu and node.memory + node.memory_credit >= job.memory:
            node.cpu_credit += job.cpu
            node.memory_credit += job.memory
            return True
    return False


@kernel
def _as_of_this_plan(p: Planner, node: NodeResources) -> NodeResources:
    if node.credited_in != p.plan.number:
        node.credited_in, node.cpu_credit, node.memory_credit = p.plan.number, 0, 0
    return node


@kernel
def _scale_down_while_over(p: Planner) -> None:
    """Runs the rounds that end with the cluster still over a limit.

    With no floor, every job loses two trainers in each of them, so a fast path takes them all at once.
    """
    cpu, gpu = one_of_each(p)
    while True:
        by_cpu = (p.requested.cpu - p.plan.cpu_limit - 1) // (2 * cpu) if cpu > 0 else 0
        by_gpu = (p.requested.gpu - p.plan.gpu_limit - 1) // (2 * gpu) if gpu > 0 else 0
        rounds = max(by_cpu, by_gpu)
        if rounds <= 0:
            return
        if p.plan.fast_paths:
            for index in range(p.plan.candidates):
                _take(p, p.candidates[index], -2 * rounds)
        else:
            _round(p)


@kernel
def _sort(p: Planner) -> None:
    """Orders the candidates by fulfilment. It is Shell's sort, since a kernel cannot call a library's."""
    gap = 1
    while 9 * gap < p.plan.candidates:
        gap = 3 * gap + 1
    while gap > 0:
        for end in range(gap, p.plan.candidates):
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
