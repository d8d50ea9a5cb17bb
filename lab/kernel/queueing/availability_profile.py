"""The cluster as it is expected to be at a later time, from which backfilling works out a reservation.

The profile holds one such time, its *horizon*, and a copy of the cluster without the jobs that are expected to end by
then. It is kept between passes, so finding a shadow time costs only as much as the horizon moves. So is the count of
places that the copy has for the pods of the job with the reservation.
"""

from lab.kernel.containers.heap import Heap, discard, new_heap, pop, push, top, top_key
from lab.kernel.engine.cluster import GIVE, TAKE, account_all, follow_change, open_cluster
from lab.kernel.engine.setup import another_cluster
from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.inputs import Change
from lab.kernel.jit import NEVER, NONE, Record, State, kernel
from lab.kernel.placement.gang import fits, is_uniform, within_capability
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.places import account_places, count_places


class Horizon(Record):
    time: int


class Reservation(Record):
    """The job with the reservation needs places for at least so many pods of one shape."""

    shape: int
    pods: int  # 0 if no places are counted
    places: int


class AvailabilityProfile(State):
    horizon: Horizon
    reservation: Reservation
    cluster: Cluster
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
    future.reservation.pods = future.reservation.places = 0


@kernel
def update_availability(sim: Sim, future: AvailabilityProfile, change: Change) -> None:
    """Follows a change. Call this before `apply_change`."""
    follow_change(sim, future.cluster, change)
    future.reservation.pods = future.reservation.places = 0


@kernel
def expect_end(placer: Placer, future: AvailabilityProfile, job: int, end: int) -> None:
    """Adds a running job. Call `forget_end` before its pods change."""
    if end <= future.horizon.time:
        push(future.ending, job, end)
    else:
        push(future.lasting, job, end)
        account_at_horizon(placer, future, placer.sim.jobs[job].allocations, TAKE)


@kernel
def forget_end(placer: Placer, future: AvailabilityProfile, job: int) -> None:
    if not discard(future.ending, job):
        discard(future.lasting, job)
        account_at_horizon(placer, future, placer.sim.jobs[job].allocations, GIVE)


@kernel
def account_at_horizon(placer: Placer, future: AvailabilityProfile, allocations: int, sign: int) -> None:
    reserved = future.reservation
    if reserved.pods == 0:
        account_all(placer.sim, future.cluster, allocations, sign)
    else:
        reserved.places += account_places(placer, future.cluster, reserved.shape, reserved.pods, allocations, sign)


@kernel
def shadow_time(placer: Placer, future: AvailabilityProfile, job: int) -> int:
    """Moves the horizon to the first expected end at which a waiting job fits, and returns that time, or NEVER.

    A running job that is overdue is expected to end now.
    """
    now, reserved = placer.sim.clock.now, future.reservation
    if placer.sim.settings.fast_paths:
        _reserve(placer, future, job)
    while top(future.lasting) != NONE and top_key(future.lasting) <= now:
        _move_next_end(placer, future, future.lasting, future.ending, GIVE)
    while _last_end(future, now) > now and reserved.places >= reserved.pods:  # with fewer, no earlier time will do
        _move_next_end(placer, future, future.ending, future.lasting, TAKE)
    has_room = fits_at_horizon(placer, future, job)
    while not has_room and top(future.lasting) != NONE:
        _move_next_end(placer, future, future.lasting, future.ending, GIVE)
        has_room = fits_at_horizon(placer, future, job)
    future.horizon.time = _last_end(future, now)
    return future.horizon.time if has_room else NEVER


@kernel
def _reserve(placer: Placer, future: AvailabilityProfile, job: int) -> None:
    job_class, reserved = placer.sim.inputs.job_classes[placer.sim.inputs.jobs[job].job_class], future.reservation
    if reserved.shape != job_class.shape or reserved.pods != job_class.minimum:
        reserved.shape, reserved.pods = job_class.shape, job_class.minimum
        reserved.places = count_places(placer, future.cluster, reserved.shape, reserved.pods)


@kernel
def fits_at_horizon(placer: Placer, future: AvailabilityProfile, job: int) -> bool:
    """For the job that `shadow_time` was last given."""
    reserved = future.reservation
    if reserved.places < reserved.pods:
        return False
    if reserved.pods == placer.sim.inputs.jobs[job].minimum and is_uniform(placer, job):
        return within_capability(placer, future.cluster, job)
    return fits(placer, future.cluster, job)


@kernel
def _last_end(future: AvailabilityProfile, now: int) -> int:
    return now if top(future.ending) == NONE else max(now, top_key(future.ending))


@kernel
def _move_next_end(placer: Placer, future: AvailabilityProfile, source: Heap, target: Heap, sign: int) -> None:
    end = top_key(source)
    while top(source) != NONE and top_key(source) == end:
        job = pop(source)
        push(target, job, end)
        account_at_horizon(placer, future, placer.sim.jobs[job].allocations, sign)
