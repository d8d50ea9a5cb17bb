"""Lets Python follow one job: the kernel returns whenever the job's state, or the rule that holds it, has changed."""

from lab.kernel.engine.state import Phase, Sim
from lab.kernel.events import Stage
from lab.kernel.jit import kernel

PRIME = 2**45 - 55


@kernel
def begin_notes(sim: Sim) -> bool:
    """When an instant ends. True if the watched job lacks pods, so that the scheduler has something to say."""
    head = sim.watch.head
    head.notes, head.subject = 0, head.job
    return sim.jobs[head.job].phase == Phase.ALIVE and sim.jobs[head.job].pods < sim.inputs.jobs[head.job].replicas


@kernel
def may_step(sim: Sim, has_leave: bool) -> bool:
    """Before each step of a watched run. Asked again after a no, it says yes."""
    head, clock, is_news = sim.watch.head, sim.clock, False
    if clock.in_trace and not head.is_midway:
        gist, is_past = _gist(sim), clock.now > head.until
        is_news = gist != head.gist or is_past != head.is_past
        head.gist, head.is_past, head.last_step = gist, is_past, head.last_step if is_past else head.steps
    head.steps += has_leave and not is_news
    return has_leave and not is_news


@kernel
def _gist(sim: Sim) -> int:
    """That no victim was found only adds to another refusal, and begins no stretch of its own."""
    head, job = sim.watch.head, sim.jobs[sim.watch.head.job]
    gist = 2 * job.phase + int(job.is_working)
    for index in range(head.notes):
        row = sim.watch.notes[index]
        if row.job == head.job and row.stage != Stage.PREEMPT and row.stage != Stage.RECLAIM:
            gist = (gist * 100_003 + 128 * row.stage + row.rule) % PRIME
            gist = (gist * 100_003 + 128 * (row.queue + 1) + row.resource + 1) % PRIME
    return gist
