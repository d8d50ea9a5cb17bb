"""The cluster as it is expected to be at a later time, from which backfilling works out a reservation.

The profile holds one such time, its *horizon*, and a copy of the cluster without the jobs that are expected to end by
then. It is kept between passes, so finding a shadow time costs only as much as the horizon moves.
"""

from lab.kernel.containers.heap import Heap, discard, new_heap, pop, push, top, top_key
from lab.kernel.engine.cluster import GIVE, TAKE, account_all, open_cluster
from lab.kernel.engine.setup import another_cluster
from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.jit import NEVER, NONE, Record, State, kernel
from lab.kernel.placement.gang import fits, is_uniform
from lab.kernel.placement.state import Placer


class Horizon(Record):
    time: int


class AvailabilityProfile(State):
    horizon: Horizon
    cluster: Cluster  # its owner passes each change to `follow_change`
    ending: Heap  # running jobs that are expected to end by the horizon, the last on top
    lasting: Heap  # the other running jobs, the first on top


def new_availability(sim: Sim, jobs: int) -> AvailabilityProfile:
    return AvailabilityProfile(
        cluster=another_cluster(sim), ending=new_heap(jobs, greatest_first=True), lasting=new_heap(jobs)
    )


@kernel
def open_availability(sim: Sim, future: AvailabilityProfile) -> None:
    open_cluster(sim, future.cluster)
    future.horizon.time = future.ending.head.size = future.lasting.head.size = 0


@kernel
def expect_end(sim: Sim, future: AvailabilityProfile, job: int, end: int) -> None:
    """Adds a running job. Call `forget_end` before its pods change."""
    if end <= future.horizon.time:
        push(future.ending, job, end)
    else:
        push(future.lasting, job, end)
        account_all(sim, future.cluster, sim.jobs[job].allocations, TAKE)


@kernel
def forget_end(sim: Sim, future: AvailabilityProfile, job: int) -> None:
    if not discard(future.ending, job):
        discard(future.lasting, job)
        account_all(sim, future.cluster, sim.jobs[job].allocations, GIVE)


@kernel
def shadow_time(placer: Placer, future: AvailabilityProfile, job: int) -> int:
    """Moves the horizon to the first expected end at which a waiting job fits, and returns that time, or NEVER.

    A running job that is overdue is expected to end now.
    """
    sim, now = placer.sim, placer.sim.clock.now
    while top(future.lasting) != NONE and top_key(future.lasting) <= now:
        _move_next_end(sim, future.cluster, future.lasting, future.ending, GIVE)
    from_now = not (sim.settings.fast_paths and is_uniform(placer, job))
    while _last_end(future, now) > now and (from_now or fits(placer, future.cluster, job)):
        _move_next_end(sim, future.cluster, future.ending, future.lasting, TAKE)
    has_room = fits(placer, future.cluster, job)
    while not has_room and top(future.lasting) != NONE:
        _move_next_end(sim, future.cluster, future.lasting, future.ending, GIVE)
        has_room = fits(placer, future.cluster, job)
    future.horizon.time = _last_end(future, now)
    return future.horizon.time if has_room else NEVER


@kernel
def _last_end(future: AvailabilityProfile, now: int) -> int:
    return now if top(future.ending) == NONE else max(now, top_key(future.ending))


@kernel
def _move_next_end(sim: Sim, cluster: Cluster, source: Heap, target: Heap, sign: int) -> None:
    end = top_key(source)
    while top(source) != NONE and top_key(source) == end:
        job = pop(source)
        push(target, job, end)
        account_all(sim, cluster, sim.jobs[job].allocations, sign)
