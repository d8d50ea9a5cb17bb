"""One instant under `recorded`: completions, changes, submissions, and then the starts that are due."""

from lab.kernel.containers.heap import discard, pop, push, top, top_key
from lab.kernel.engine import clock
from lab.kernel.engine.allocations import job_on
from lab.kernel.engine.operations import stop
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.snapshot import start_snapshot
from lab.kernel.placement.state import open_placer, rescale
from lab.schedulers.recorded.kernel.pods import start_all, stop_without_nodes
from lab.schedulers.recorded.kernel.state import Recorded


@kernel
def simulate_recorded(s: Recorded) -> None:
    sim = s.sim
    while clock.may_continue(sim):
        if not sim.clock.in_trace:
            clock.open_trace(sim)
            open_placer(s.placer)
        if not clock.advance(sim, _next_start(s)):
            clock.close_trace(sim)
            continue
        clock.begin_instant(sim, s, _retire, _change, clock.no_timers, _receive)
        while _next_start(s) == sim.clock.now:
            start_all(s.placer, pop(s.due))


@kernel
def _next_start(s: Recorded) -> int:
    return NEVER if top(s.due) == NONE else top_key(s.due)


@kernel
def _retire(s: Recorded, job: int, reason: int) -> None:
    discard(s.due, job)
    stop_without_nodes(s.sim, job, reason)


@kernel
def _receive(s: Recorded, job: int) -> None:
    if s.sim.inputs.jobs[job].in_snapshot:
        start_snapshot(s.placer, job)
    elif s.starts[job] != NEVER:
        push(s.due, job, s.starts[job])


@kernel
def _change(s: Recorded, change: Change) -> None:
    """The record says that a job ran on, so the pods of a node that goes move at once."""
    sim = s.sim
    while change.kind == ChangeKind.REMOVE_NODE and job_on(sim, change.target) != NONE:
        job = job_on(sim, change.target)
        stop(sim, job, change.target, Reason.NODE_REMOVED, NONE)
        discard(s.due, job)
        push(s.due, job, sim.clock.now)
    clock.apply_change(sim, change)
    rescale(s.placer, change)
