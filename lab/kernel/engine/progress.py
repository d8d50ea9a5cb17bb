"""How far a job has come, and when it will end.

Its work is `duration` times `replicas`. At or above its minimum, each running pod does one unit a millisecond.
"""

from lab.kernel.engine.heap import discard, push
from lab.kernel.engine.state import Sim
from lab.kernel.jit import NEVER, kernel

LAST_MILLISECOND = 2**53


@kernel
def require(sim: Sim, job: int, pods: int) -> None:
    """For a job that makes no progress now: it will make none with fewer pods than these."""
    sim.jobs[job].extra = pods - sim.inputs.jobs[job].minimum


@kernel
def resize(sim: Sim, job: int, pods: int) -> None:
    """Credits the work done so far, and goes on with a new number of pods."""
    spec, state = sim.inputs.jobs[job], sim.jobs[job]
    minimum = spec.minimum + state.extra
    if state.pods >= minimum and spec.duration != NEVER:
        elapsed = sim.clock.now - state.since
        state.done += max(elapsed - state.warm_up, 0) * state.pods
        state.warm_up = max(state.warm_up - elapsed, 0)
        discard(sim.completions, job)
    if pods < minimum <= state.pods:
        state.warm_up = sim.inputs.restart.cost
        if sim.inputs.restart.from_scratch:
            state.done = 0
    state.pods, state.since = pods, sim.clock.now
    if pods >= minimum and spec.duration != NEVER:
        end = sim.clock.now + time_left(sim, job, pods)
        if end > LAST_MILLISECOND:
            raise OverflowError("simulated time")
        push(sim.completions, job, end)


@kernel
def time_left(sim: Sim, job: int, pods: int) -> int:
    """How long that many pods need for the work that was left when the job last changed."""
    spec, state = sim.inputs.jobs[job], sim.jobs[job]
    if spec.duration == NEVER:
        return NEVER
    if state.done == 0 and pods == spec.replicas:
        return state.warm_up + spec.duration
    return state.warm_up + (max(spec.duration * spec.replicas - state.done, 0) + pods - 1) // pods
