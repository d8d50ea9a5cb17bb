"""Follows one job for `lab explain`. Nothing here changes a decision.

After each instant, the scheduler records the refusals that keep the watched job from its pods. The kernel returns to
Python whenever those, or the job's state, have changed.
"""

from lab.kernel.engine.state import Phase, Sim, Watch, WatchedRefusal
from lab.kernel.events import Stage
from lab.kernel.jit import NONE, KernelEnum, kernel

PRIME = 2**45 - 55
MOST_REFUSALS = 256


class WaitReason(KernelEnum):
    """Reasons for waiting that never appear in the event log. Their numbers leave room for those of `Reason`."""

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
    PART = 75  # not a refusal, but one step in the division of shares
    NOT_ADMITTED = 76
    NOMINATED = 77
    STILL_SHRINKING = 78


@kernel
def record_refusal(watch: Watch, stage: int, rule: int, queue: int, resource: int) -> WatchedRefusal:
    """Adds a refusal, whose amounts the caller fills in. When the table is full, its last row is overwritten."""
    watch.head.refusals = min(watch.head.refusals + 1, len(watch.refusals))
    row = watch.refusals[watch.head.refusals - 1]
    row.job, row.stage, row.rule, row.queue, row.resource = watch.head.subject, stage, rule, queue, resource
    row.other = row.task = row.flavor = row.limit = NONE
    row.asked = row.available = row.used = 0
    return row


@kernel
def begin_diagnosis(sim: Sim) -> bool:
    """Clears the refusals at the end of an instant. Returns True if the watched job is alive and lacks pods."""
    head = sim.watch.head
    head.refusals, head.subject = 0, head.job
    return sim.jobs[head.job].phase == Phase.ALIVE and sim.jobs[head.job].pods < sim.inputs.jobs[head.job].replicas


@kernel
def may_step(sim: Sim, may_run: bool) -> bool:
    """Whether a watched run may take its next step. It pauses once for each change in the job's state digest."""
    head, clock, has_changed = sim.watch.head, sim.clock, False
    if clock.in_trace and not head.is_midway:
        state_digest, is_past = _state_digest(sim), clock.now > head.until
        has_changed = state_digest != head.state_digest or is_past != head.is_past
        head.state_digest, head.is_past, head.last_step = (
            state_digest,
            is_past,
            head.last_step if is_past else head.steps,
        )
    head.steps += may_run and not has_changed
    return may_run and not has_changed


@kernel
def _state_digest(sim: Sim) -> int:
    """Hashes the watched job's phase and the rules that block it, so that the replay can pause when they change.

    Refusals from preempt and reclaim are left out: they accompany another refusal, and would split one wait in two.
    """
    head, job = sim.watch.head, sim.jobs[sim.watch.head.job]
    state_digest = 2 * job.phase + int(job.is_working)
    for index in range(head.refusals):
        row = sim.watch.refusals[index]
        if row.job == head.job and row.stage != Stage.PREEMPT and row.stage != Stage.RECLAIM:
            state_digest = (state_digest * 100_003 + 128 * row.stage + row.rule) % PRIME
            state_digest = (state_digest * 100_003 + 128 * (row.queue + 1) + row.resource + 1) % PRIME
    return state_digest
