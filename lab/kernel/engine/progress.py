"""How far a job has come, and when it will end.

A job's *speed* is the work that it does in a millisecond, once it has its minimum of pods. Its total work is `duration`
times its speed with all replicas. With linear speed-up, the speed is the number of its workers.
"""

from lab.kernel.containers.heap import discard, push
from lab.kernel.engine.state import Sim
from lab.kernel.inputs import FULL_SPEED
from lab.kernel.jit import NEVER, kernel

LAST_MILLISECOND = 2**53


@kernel
def require(sim: Sim, job: int, pods: int) -> None:
    """Sets the number of pods that a job needs to make progress. The job must not be making any now."""
    sim.jobs[job].extra = pods - sim.inputs.jobs[job].minimum


@kernel
def resize(sim: Sim, job: int, pods: int) -> None:
    """Credits the work done so far, and goes on with a new number of pods. `task_pods` must be updated first."""
    spec, state = sim.inputs.jobs[job], sim.jobs[job]
    if state.is_working and spec.duration != NEVER:
        elapsed = sim.clock.now - state.since
        state.done += max(elapsed - state.warm_up, 0) * _speed(sim, job, state.pods)
        state.warm_up = max(state.warm_up - elapsed, 0)
        discard(sim.completions, job)
    is_working = pods >= spec.minimum + state.extra and (
        not sim.inputs.progress_model.trainers_only or _can_train(sim, job, pods)
    )
    is_working &= not state.is_paused
    if state.is_working and not is_working:
        state.warm_up = sim.inputs.restart.cost
        if sim.inputs.restart.from_scratch:
            state.done = 0
    state.pods, state.since, state.is_working = pods, sim.clock.now, is_working
    if is_working and spec.duration != NEVER:
        end = sim.clock.now + time_left(sim, job, pods)
        if end > LAST_MILLISECOND:
            raise OverflowError("simulated time")
        push(sim.completions, job, end)


@kernel
def pause(sim: Sim, job: int) -> None:
    """Credits the work done so far. The job makes no progress until `resume`, and pays for no restart."""
    resize(sim, job, sim.jobs[job].pods)
    discard(sim.completions, job)
    sim.jobs[job].is_working, sim.jobs[job].is_paused = False, True


@kernel
def resume(sim: Sim, job: int) -> None:
    sim.jobs[job].is_paused = False
    resize(sim, job, sim.jobs[job].pods)


@kernel
def time_left(sim: Sim, job: int, pods: int) -> int:
    """How long that many pods need for the work that was left when the job last changed."""
    spec, state = sim.inputs.jobs[job], sim.jobs[job]
    if spec.duration == NEVER:
        return NEVER
    if state.done == 0 and pods == spec.replicas:
        return state.warm_up + spec.duration
    speed = _speed(sim, job, pods)
    return state.warm_up + (max(spec.duration * _speed(sim, job, spec.replicas) - state.done, 0) + speed - 1) // speed


@kernel
def _fixed_pods(sim: Sim, job: int) -> int:
    spec = sim.inputs.jobs[job]
    return (
        spec.replicas - sim.inputs.tasks[spec.end_task - 1].replicas if sim.inputs.progress_model.trainers_only else 0
    )


@kernel
def _can_train(sim: Sim, job: int, pods: int) -> bool:
    trainers = sim.task_pods[sim.inputs.jobs[job].end_task - 1]
    return trainers + sim.jobs[job].succeeded > 0 and pods - trainers == _fixed_pods(sim, job)


@kernel
def _speed(sim: Sim, job: int, pods: int) -> int:
    offset, speeds = sim.jobs[job].succeeded - _fixed_pods(sim, job), sim.inputs.speeds
    if len(speeds) == 0:
        return pods + offset
    return max(int(speeds[pods + offset] / speeds[sim.inputs.jobs[job].replicas + offset] * FULL_SPEED + 0.5), 1)
