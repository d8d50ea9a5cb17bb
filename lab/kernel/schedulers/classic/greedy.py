"""greedy: start jobs in arrival order, and pass over any that does not fit."""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits
from lab.kernel.schedulers.classic.backlog import begin_search, candidate, move_past, next_lane, rewind
from lab.kernel.schedulers.classic.books import try_start
from lab.kernel.schedulers.classic.state import Classic


@kernel
def greedy_pass(s: Classic) -> None:
    rewind(s.by_lane)
    job = _next_that_fits(s)
    while job != NONE:
        move_past(s.by_lane, 0, job)
        try_start(s, job)
        job = _next_that_fits(s)


@kernel
def _next_that_fits(s: Classic) -> int:
    best = NONE
    begin_search(s.by_lane)
    lane = next_lane(s.placer, s.by_lane, s.bounds, best)
    while lane != NONE:
        job = candidate(s.by_lane, lane, NEVER, best)
        if job != NONE and fits(s.placer, s.sim.cluster, job):
            best = job
        lane = next_lane(s.placer, s.by_lane, s.bounds, best)
    return best
