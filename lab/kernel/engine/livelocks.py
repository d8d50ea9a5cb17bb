"""Detects a loop of evictions that takes time, because each round waits for terminating pods to exit.

A *stimulus* is a submission, a change, a completion or a timer of the scheduler. A job goes a *round* when it has
started again and is evicted again, at an instant at which pods exit, and either no stimulus has come since its last
eviction, or it started in this very instant and the preemptor is no newcomer. After `MOST_ROUNDS` in a row the engine
logs a livelock, and `may_preempt` is false until the next stimulus. A loop within one instant is for the scheduler to
end.
"""

from lab.kernel.engine.state import Sim
from lab.kernel.events import Kind, Reason, log_event
from lab.kernel.jit import NONE, kernel

MOST_ROUNDS = 50


@kernel
def may_preempt(sim: Sim) -> bool:
    """A scheduler must evict no pod for another while this is false."""
    return not sim.livelocks.head.is_caught


@kernel
def last_stimulus(sim: Sim) -> int:
    """Its time. A rule that holds for one instant also holds for the exits that follow it."""
    return sim.livelocks.head.stimulus_at


@kernel
def is_stimulus(sim: Sim) -> bool:
    """False if pods only exit in this instant."""
    return last_stimulus(sim) == sim.clock.now


@kernel
def open_livelocks(sim: Sim) -> None:
    head = sim.livelocks.head
    head.stimulus_at = head.exit_at = head.caught_at = NONE
    head.is_caught = False


@kernel
def note_stimulus(sim: Sim) -> None:
    sim.livelocks.head.stimulus_at, sim.livelocks.head.is_caught = sim.clock.now, False


@kernel
def note_start(sim: Sim, job: int) -> None:
    sim.livelocks.jobs[job].started_at, sim.livelocks.jobs[job].has_restarted = sim.clock.now, True


@kernel
def note_preemption(sim: Sim, job: int, for_job: int) -> None:
    head, own, now = sim.livelocks.head, sim.livelocks.jobs[job], sim.clock.now
    if not own.has_restarted or (own.rounds > 0 and own.evicted_at == now):
        return
    is_in_vain = own.started_at == now and (for_job == NONE or sim.inputs.jobs[for_job].submit <= own.began_at)
    if own.rounds == 0 or head.exit_at != now or (head.stimulus_at > own.evicted_at and not is_in_vain):
        own.rounds, own.began_at = 0, now
    own.rounds, own.evicted_at, own.has_restarted = own.rounds + 1, now, False
    if own.rounds >= MOST_ROUNDS:
        if own.began_at > head.caught_at:  # or else it is part of the loop that was logged
            log_event(sim.log, now, Kind.LIVELOCK, job, Reason.ENDLESS_GRACES).for_job = for_job
        head.is_caught, head.caught_at = True, now
