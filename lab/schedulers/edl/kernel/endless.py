"""Tells a plan that never ends from a long one, exactly.

Nearly every endless plan stalls: a round ends with the counts that it began with. Some mixes of switches can also
circle over several rounds, or circle while a job that is not to blame sinks for ever. So the counts are marked after
1, 2, 4, … rounds (Brent's method), and each round is compared with the mark.
"""

from lab.kernel.jit import kernel
from lab.schedulers.edl.kernel.state import Planner


@kernel
def has_stalled(p: Planner) -> bool:
    for index in range(p.draft.candidates):
        if p.candidates[index].planned != p.candidates[index].before_round:
            return False
    return True


@kernel
def set_mark(p: Planner, patience: int) -> None:
    watch = p.watch
    watch.rounds, watch.patience = 0, patience
    watch.cpu, watch.memory, watch.gpu = p.requested.cpu, p.requested.memory, p.requested.gpu
    watch.cpu_decided = watch.memory_decided = watch.gpu_decided = False
    for index in range(p.draft.candidates):
        p.candidates[index].at_mark = p.candidates[index].planned


@kernel
def is_repeating(p: Planner) -> bool:
    """Call it after each round."""
    if _is_back_at_mark(p):
        return True
    p.watch.rounds += 1
    if p.watch.rounds == p.watch.patience:
        set_mark(p, 2 * p.watch.patience)
    return False


@kernel
def _is_back_at_mark(p: Planner) -> bool:
    """With no floor a count may also be lower, as long as what that frees has decided no step since the mark."""
    watch, requested = p.watch, p.requested
    for index in range(p.draft.candidates):
        job = p.candidates[index]
        if job.planned > job.at_mark or (job.planned < job.at_mark and (p.switches.floor or job.at_mark > job.most)):
            return False
    return not (
        (watch.cpu_decided and requested.cpu < watch.cpu)
        or (watch.memory_decided and requested.memory < watch.memory)
        or (watch.gpu_decided and requested.gpu < watch.gpu)
    )
