"""easy's view of the future: the cluster without the jobs that are expected to end by the horizon.

It is kept from pass to pass, so finding the shadow time costs only the distance that the horizon moves.
"""

from lab.kernel.containers.heap import Heap, discard, pop, push, top, top_key
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits, is_uniform
from lab.schedulers.classic.kernel.state import Classic


@kernel
def expect(s: Classic, job: int) -> None:
    if s.keys[job] <= s.outlook.reservation.horizon:
        push(s.outlook.ending, job, s.keys[job])
    else:
        push(s.outlook.lasting, job, s.keys[job])
        account_all(s.sim, s.outlook.cluster, s.sim.jobs[job].allocations, TAKE)


@kernel
def stop_expecting(s: Classic, job: int) -> None:
    if not discard(s.outlook.ending, job):
        discard(s.outlook.lasting, job)
        account_all(s.sim, s.outlook.cluster, s.sim.jobs[job].allocations, GIVE)


@kernel
def shadow_time(s: Classic, head: int) -> int:
    """Moves the horizon to the first expected end at which the head fits. An overdue job is expected to end now."""
    outlook, now = s.outlook, s.sim.clock.now
    while top(outlook.lasting) != NONE and top_key(outlook.lasting) <= now:
        _move_next_end(s, outlook.lasting, outlook.ending, GIVE)
    from_now = not (s.sim.settings.fast_paths and is_uniform(s.placer, head))
    while _last_end(s) > now and (from_now or fits(s.placer, outlook.cluster, head)):
        _move_next_end(s, outlook.ending, outlook.lasting, TAKE)
    room = fits(s.placer, outlook.cluster, head)
    while not room and top(outlook.lasting) != NONE:
        _move_next_end(s, outlook.lasting, outlook.ending, GIVE)
        room = fits(s.placer, outlook.cluster, head)
    outlook.reservation.horizon = _last_end(s)
    return outlook.reservation.horizon if room else NEVER


@kernel
def _last_end(s: Classic) -> int:
    return s.sim.clock.now if top(s.outlook.ending) == NONE else max(s.sim.clock.now, top_key(s.outlook.ending))


@kernel
def _move_next_end(s: Classic, source: Heap, target: Heap, sign: int) -> None:
    end = top_key(source)
    while top(source) != NONE and top_key(source) == end:
        job = pop(source)
        push(target, job, end)
        account_all(s.sim, s.outlook.cluster, s.sim.jobs[job].allocations, sign)
