"""Tells exactly whether a plan never ends, where upstream would hang.

Nearly every endless plan stalls: a round ends with the counts that it began with. With some switches a plan can also
loop over several rounds, or loop while another job's count falls for ever. So the counts are marked after 1, 2, 4, …
rounds (Brent's method), and each round is compared with the mark.
"""

from lab.kernel.inputs import CPU, GPU
from lab.kernel.jit import NONE, kernel
from lab.schedulers.edl.kernel.state import Planner


@kernel
def has_stalled(p: Planner) -> bool:
    for index in range(p.plan.candidates):
        if p.candidates[index].planned != p.candidates[index].before_round:
            return False
    return True


@kernel
def set_mark(p: Planner, interval: int) -> None:
    mark = p.mark
    mark.rounds, mark.interval = 0, interval
    mark.cpu, mark.memory, mark.gpu = p.requested.cpu, p.requested.memory, p.requested.gpu
    mark.cpu_decided = mark.memory_decided = mark.gpu_decided = False
    for index in range(p.plan.candidates):
        p.candidates[index].at_mark = p.candidates[index].planned


@kernel
def is_repeating(p: Planner) -> bool:
    """Whether the rounds since the mark will repeat for ever. Call it after each round."""
    if _is_back_at_mark(p):
        return True
    p.mark.rounds += 1
    if p.mark.rounds == p.mark.interval:
        set_mark(p, 2 * p.mark.interval)
    return False


@kernel
def _is_back_at_mark(p: Planner) -> bool:
    """Whether each count is as it was at the mark.

    With no floor a count may also be lower, provided that no resource freed by this has decided a step since the mark.
    """
    mark, requested = p.mark, p.requested
    for index in range(p.plan.candidates):
        job = p.candidates[index]
        if job.planned > job.at_mark or (job.planned < job.at_mark and (p.switches.floor or job.at_mark > job.maximum)):
            return False
    return not (
        (mark.cpu_decided and requested.cpu < mark.cpu)
        or (mark.memory_decided and requested.memory < mark.memory)
        or (mark.gpu_decided and requested.gpu < mark.gpu)
    )


@kernel
def one_of_each(p: Planner) -> tuple[int, int]:
    """The CPU and GPUs of one trainer of each candidate."""
    cpu = gpu = 0
    for index in range(p.plan.candidates):
        cpu, gpu = cpu + p.candidates[index].cpu, gpu + p.candidates[index].gpu
    return cpu, gpu


@kernel
def irreducible_resource(p: Planner) -> int:
    cpu, gpu = one_of_each(p)
    if p.requested.gpu > p.plan.gpu_limit and gpu == 0:
        return GPU
    return CPU if p.requested.cpu > p.plan.cpu_limit and cpu == 0 else NONE
