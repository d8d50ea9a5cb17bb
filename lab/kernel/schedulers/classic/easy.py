"""easy (Lifka, 1995): fifo, and behind a head that must wait, any job that does not delay it."""

from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.engine.holdings import drop_plan
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits, place_job
from lab.kernel.schedulers.classic.backlog import begin_search, candidate, move_past, next_lane
from lab.kernel.schedulers.classic.books import try_start
from lab.kernel.schedulers.classic.in_order import in_order_pass, is_blocked
from lab.kernel.schedulers.classic.outlook import shadow_time
from lab.kernel.schedulers.classic.state import Classic


@kernel
def easy_pass(s: Classic) -> int:
    """Returns the head, if any."""
    head = in_order_pass(s)
    if head != NONE:
        move_past(s.by_lane, 0, head)
        # With no window at all this only asks whether anything fits. Mostly nothing does, and the shadow is not needed.
        if not s.sim.settings.shortcuts or _next_backfill(s, head, NEVER) != NONE:
            shadow = shadow_time(s, head)
            window = NEVER if shadow == NEVER else shadow - s.sim.clock.now
            job = _next_backfill(s, head, window)
            while job != NONE:
                move_past(s.by_lane, 0, job)
                try_start(s, job)
                job = _next_backfill(s, head, window)
    return head


@kernel
def _next_backfill(s: Classic, head: int, window: int) -> int:
    """The next job that fits now, and either ends within the window or leaves room for the head."""
    best = NONE
    begin_search(s.by_lane)
    lane = next_lane(s.placer, s.by_lane, s.bounds, best)
    while lane != NONE:
        job = candidate(s.by_lane, lane, NEVER, best)
        if job != NONE and fits(s.placer, s.sim.cluster, job) and not is_blocked(s, s.sim.inputs.jobs[job].queue):
            if s.sim.inputs.jobs[job].estimate > window and _delays(s, job, head):
                job = candidate(s.by_lane, lane, window, best)
            best = best if job == NONE else job
        lane = next_lane(s.placer, s.by_lane, s.bounds, best)
    return best


@kernel
def _delays(s: Classic, job: int, head: int) -> bool:
    """Whether the head would find no room at the shadow time, with the job in the place that it gets now."""
    sim, then = s.sim, s.outlook.cluster
    plan = place_job(s.placer, sim.cluster, job, False, sim.inputs.jobs[job].replicas)
    account_all(sim, then, plan, TAKE)
    room = fits(s.placer, then, head)
    account_all(sim, then, plan, GIVE)
    drop_plan(sim, sim.cluster, plan)
    return not room
