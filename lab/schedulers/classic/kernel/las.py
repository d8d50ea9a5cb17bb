"""las: moves jobs between levels, around the preemptive pass."""

from lab.kernel.containers.heap import pop, top, top_key
from lab.kernel.engine.clock import inputs_are_exhausted
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.classic.kernel.books import join_backlog, leave_backlog, track, untrack
from lab.schedulers.classic.kernel.levels import to_tail
from lab.schedulers.classic.kernel.state import Classic


@kernel
def next_demotion(s: Classic) -> int:
    return NEVER if top(s.levels.demotions) == NONE else top_key(s.levels.demotions)


@kernel
def change_levels(s: Classic) -> None:
    levels, now = s.levels, s.sim.clock.now
    while next_demotion(s) <= now:
        job = top(levels.demotions)
        untrack(s, job)
        levels.service[job].level += 1
        to_tail(s, job)
        track(s, job)
    while top(levels.promotions) != NONE and top_key(levels.promotions) <= now:
        job = pop(levels.promotions)
        service = levels.service[job]
        if _would_take_turns_for_ever(s, job):
            levels.order.withheld_promotions += 1
            continue
        leave_backlog(s, job)
        service.done_when_promoted = s.sim.jobs[job].done
        service.level = service.attained = service.ran = 0
        service.clock_began = now
        to_tail(s, job)
        join_backlog(s, job)


@kernel
def _would_take_turns_for_ever(s: Classic, job: int) -> bool:
    """Its last turn brought it no nearer to an end, and nothing is left to come that could change that."""
    return inputs_are_exhausted(s.sim) and s.sim.jobs[job].done <= s.levels.service[job].done_when_promoted
