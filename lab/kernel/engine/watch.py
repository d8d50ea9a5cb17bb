"""Lets Python follow one job: the kernel returns whenever the job's state, or the rule that holds it, has changed."""

from lab.kernel.engine.state import Phase, Sim, Watch, WatchedRefusal
from lab.kernel.events import Stage
from lab.kernel.jit import NONE, KernelEnum, kernel

MOST_REFUSALS = 256


class WaitReason(KernelEnum):
    """Rules that only a note can have. The others are a `Reason`, whose numbers these leave free."""

    BEHIND = 64
    RESERVED = 65
    BACKING_OFF = 66
    PARTLY_ADMITTED = 67
    BARRED = 68
    LIVELOCK = 69
    BELOW_MINIMUM = 70
    WITHIN_LIMIT = 71
    NO_ROOM = 72
    MAKING_WAY = 73
    PIPELINED = 74
    PART = 75  # no refusal: a step in the division of shares
    NOT_ADMITTED = 76


@kernel
def record_refusal(watch: Watch, stage: int, rule: int, queue: int, resource: int) -> WatchedRefusal:
    """The caller fills in the figures. When the table is full, its last row is written over."""
    watch.head.refusals = min(watch.head.refusals + 1, len(watch.refusals))
    row = watch.refusals[watch.head.refusals - 1]
    row.job, row.stage, row.rule, row.queue, row.resource = watch.head.subject, stage, rule, queue, resource
    row.other = row.task = row.flavor = NONE
    row.asked = row.available = row.used = 0
    return row


PRIME = 2**45 - 55


@kernel
def begin_diagnosis(sim: Sim) -> bool:
    """When an instant ends. True if the watched job lacks pods, so that the scheduler has something to say."""
    head = sim.watch.head
    head.refusals, head.subject = 0, head.job
    return sim.jobs[head.job].phase == Phase.ALIVE and sim.jobs[head.job].pods < sim.inputs.jobs[head.job].replicas


@kernel
def may_step(sim: Sim, has_leave: bool) -> bool:
    """Before each step of a watched run. Asked again after a no, it says yes."""
    head, clock, is_news = sim.watch.head, sim.clock, False
    if clock.in_trace and not head.is_midway:
        state_digest, is_past = _state_digest(sim), clock.now > head.until
        is_news = state_digest != head.state_digest or is_past != head.is_past
        head.state_digest, head.is_past, head.last_step = (
            state_digest,
            is_past,
            head.last_step if is_past else head.steps,
        )
    head.steps += has_leave and not is_news
    return has_leave and not is_news


@kernel
def _state_digest(sim: Sim) -> int:
    """That no victim was found only adds to another refusal, and begins no stretch of its own."""
    head, job = sim.watch.head, sim.jobs[sim.watch.head.job]
    state_digest = 2 * job.phase + int(job.is_working)
    for index in range(head.refusals):
        row = sim.watch.refusals[index]
        if row.job == head.job and row.stage != Stage.PREEMPT and row.stage != Stage.RECLAIM:
            state_digest = (state_digest * 100_003 + 128 * row.stage + row.rule) % PRIME
            state_digest = (state_digest * 100_003 + 128 * (row.queue + 1) + row.resource + 1) % PRIME
    return state_digest
