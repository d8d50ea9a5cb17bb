"""easy (Lifka, 1995): fifo, and behind a head that must wait, any job that does not delay it."""

from lab.kernel.engine.allocations import drop_plan
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits, is_uniform, place_job, within_capability
from lab.kernel.queueing.availability_profile import shadow_time
from lab.kernel.queueing.backlog import begin_search, candidate, head_of, leaf_of, move_past, next_job_class
from lab.schedulers.classic.kernel.accounting import try_start
from lab.schedulers.classic.kernel.passes import in_order_pass, is_blocked
from lab.schedulers.classic.kernel.state import Classic


@kernel
def easy_pass(s: Classic) -> int:
    """Returns the first job that must wait, which is called the head, or NONE."""
    head = in_order_pass(s)
    if head != NONE:
        move_past(s.by_job_class, 0, head)
        # First ask whether any job fits at all. Usually none does, and the shadow time is not needed.
        if not s.sim.settings.fast_paths or _next_backfill(s, head, NEVER) != NONE:
            shadow = shadow_time(s.placer, s.availability, head)
            window = NEVER if shadow == NEVER else shadow - s.sim.clock.now
            job = _next_backfill(s, head, window)
            while job != NONE:
                move_past(s.by_job_class, 0, job)
                try_start(s, job)
                job = _next_backfill(s, head, window)
    return head


@kernel
def _next_backfill(s: Classic, head: int, window: int) -> int:
    """The next job that fits now, and either ends within the window or leaves room for the head."""
    best = NONE
    s.counters.backfill_searches += 1
    begin_search(s.by_job_class)
    job_class = next_job_class(s.placer, s.by_job_class, best)
    while job_class != NONE:
        job = _backfill_from(s, job_class, head, window, best)
        best = best if job == NONE else job
        job_class = next_job_class(s.placer, s.by_job_class, best)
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
    sim, then = s.sim, s.availability.cluster
    plan = place_job(s.placer, sim.cluster, job, False, sim.inputs.jobs[job].replicas)
    account_all(sim, then, plan, TAKE)
    room = fits(s.placer, then, head)
    may_remember = sim.settings.fast_paths and _is_plain(s, job) and is_uniform(s.placer, head)
    if not room and may_remember and within_capability(s.placer, then, head):
        # The nodes are what fails, so the same pods fail from any queue.
        task = sim.inputs.tasks[sim.inputs.jobs[job].first_task]
        delay = s.delays[task.shape]
        delay.pods, delay.found_at = task.replicas, s.counters.backfill_searches
    account_all(sim, then, plan, GIVE)
    drop_plan(sim, sim.cluster, plan)
    return not room


@kernel
def _is_plain(s: Classic, job: int) -> bool:
    """Whether the job's placement depends only on the shape and number of its pods."""
    return is_uniform(s.placer, job) and s.sim.inputs.jobs[job].minimum == s.sim.inputs.jobs[job].replicas
