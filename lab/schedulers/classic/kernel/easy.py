"""easy (Lifka, 1995): fifo, and behind a head that must wait, any job that does not delay it."""

from lab.kernel.engine.allocations import drop_plan
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits, is_uniform, place_job
from lab.kernel.queueing.availability_profile import account_at_horizon, fits_at_horizon, shadow_time
from lab.kernel.queueing.backlog import begin_search, candidate, head_of, leaf_of, move_past, next_job_class_where
from lab.schedulers.classic.kernel.accounting import try_start
from lab.schedulers.classic.kernel.backfill_filter import may_backfill
from lab.schedulers.classic.kernel.passes import in_order_pass, is_blocked
from lab.schedulers.classic.kernel.state import Classic


@kernel
def easy_pass(s: Classic) -> int:
    """Returns the first job that must wait, which is called the head, or NONE."""
    head, backlog = in_order_pass(s), s.by_job_class
    if head == NONE:
        return NONE
    move_past(backlog, 0, head)
    if may_backfill((s, NEVER), backlog, backlog.tree.roots[0]):  # or else no job fits, and no shadow time is needed
        shadow = shadow_time(s.placer, s.availability, head)
        window = NEVER if shadow == NEVER else shadow - s.sim.clock.now
        job = _next_backfill(s, head, window)
        while job != NONE:
            move_past(backlog, 0, job)
            try_start(s, job)
            job = _next_backfill(s, head, window)
    return head


@kernel
def _next_backfill(s: Classic, head: int, window: int) -> int:
    """The next job that fits now, and either ends within the window or leaves room for the head."""
    backlog, best = s.by_job_class, NONE
    s.counters.backfill_searches += 1
    begin_search(backlog)
    job_class = next_job_class_where(backlog, best, (s, window), may_backfill)
    while job_class != NONE:
        if may_backfill((s, window), backlog, backlog.tree.leaves[job_class]):
            job = _backfill_from(s, job_class, head, window, best)
            best = best if job == NONE else job
        job_class = next_job_class_where(backlog, best, (s, window), may_backfill)
    return best


@kernel
def _backfill_from(s: Classic, job_class: int, head: int, window: int, best: int) -> int:
    bound = leaf_of(s.by_job_class, job_class)
    delay = s.delays[bound.shape]
    is_known_to_delay = delay.found_at == s.counters.backfill_searches and delay.pods == bound.pods
    only_short = is_known_to_delay and _is_plain(s, head_of(s.by_job_class, job_class))
    job = candidate(s.by_job_class, job_class, window if only_short else NEVER, best)
    if job == NONE or not fits(s.placer, s.sim.cluster, job) or is_blocked(s, bound.queue):
        return NONE
    if s.sim.inputs.jobs[job].estimate > window and _delays(s, job, head):
        return candidate(s.by_job_class, job_class, window, best)
    return job


@kernel
def _delays(s: Classic, job: int, head: int) -> bool:
    """Whether the head would find no room at the shadow time, with the job in the place that it gets now."""
    sim, future = s.sim, s.availability
    plan = place_job(s.placer, sim.cluster, job, False, sim.inputs.jobs[job].replicas)
    account_at_horizon(s.placer, future, plan, TAKE)
    room = fits_at_horizon(s.placer, future, head)
    if future.reservation.places < future.reservation.pods and _is_plain(s, job):
        # The nodes are what fails, so the same pods fail from any queue.
        task = sim.inputs.tasks[sim.inputs.jobs[job].first_task]
        delay = s.delays[task.shape]
        delay.pods, delay.found_at = task.replicas, s.counters.backfill_searches
    account_at_horizon(s.placer, future, plan, GIVE)
    drop_plan(sim, sim.cluster, plan)
    return not room


@kernel
def _is_plain(s: Classic, job: int) -> bool:
    """Whether the job's placement depends only on the shape and number of its pods."""
    return is_uniform(s.placer, job) and s.sim.inputs.jobs[job].minimum == s.sim.inputs.jobs[job].replicas
