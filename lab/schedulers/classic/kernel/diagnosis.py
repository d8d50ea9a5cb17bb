"""After a pass, notes what kept it from the watched job: a job ahead of it, or the tests that it fails itself."""

from lab.kernel.engine.hooks import Hook, has_hook
from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.admission import note_rejection, try_aloud
from lab.kernel.queueing.backlog import head_of
from lab.schedulers.classic.kernel.hooked import is_admitted
from lab.schedulers.classic.kernel.in_order import is_blocked
from lab.schedulers.classic.kernel.lifting import lift_behind, put_all_back
from lab.schedulers.classic.kernel.state import Classic, Discipline


@kernel
def note_classic(s: Classic, head: int) -> None:
    """`head` is the job at which the pass stopped, if any."""
    sim, job = s.sim, s.sim.watch.head.job
    if not begin_diagnosis(sim):
        note_rejection(s.placer, s.admission)
        return
    spec, pods = sim.inputs.jobs[job], sim.jobs[job].pods
    ahead, queue = head if pods == 0 or pods >= spec.minimum else NONE, NONE
    if pods == 0 and s.rules.by_queue and (s.rules.discipline == Discipline.DRF or is_blocked(s, spec.queue)):
        ahead, queue = head_of(s.by_queue, spec.queue), spec.queue
    if pods == 0 and not is_admitted(s, job):
        record_refusal(sim.watch, Stage.ADMISSION, WaitReason.NOT_ADMITTED, NONE, NONE)
    elif ahead != NONE and ahead != job:
        record_refusal(sim.watch, Stage.ALLOCATE, WaitReason.BEHIND, queue, NONE).other = ahead
        try_aloud(s.placer, sim.cluster, ahead)
        if s.rules.discipline == Discipline.EASY and pods == 0 and queue == NONE:
            _note_backfill(s, job, head)
    elif try_aloud(s.placer, sim.cluster, job):
        record_refusal(sim.watch, Stage.ALLOCATE, Reason.NOT_ITS_TURN, NONE, NONE)
    elif s.rules.preemptive and pods == 0:
        lift_behind(s, s.keys[job], job)
        record_refusal(sim.watch, Stage.PREEMPT, Reason.NO_VICTIMS, NONE, NONE).available = s.seating.lifted.head.size
        put_all_back(s)
    elif has_hook(sim.hooks, Hook.VICTIM) and pods == 0:
        record_refusal(sim.watch, Stage.PREEMPT, Reason.NO_VICTIMS, NONE, NONE)


@kernel
def _note_backfill(s: Classic, job: int, head: int) -> None:
    """If it fits, the pass has worked out the shadow time, and found that it would delay the head."""
    sim = s.sim
    if try_aloud(s.placer, sim.cluster, job):
        estimate, window = sim.inputs.jobs[job].estimate, s.outlook.reservation.horizon - sim.clock.now
        row = record_refusal(sim.watch, Stage.BACKFILL, WaitReason.RESERVED, NONE, NONE)
        row.other, row.asked, row.available = head, estimate, window
        if not 0 <= window < estimate:  # a gang of unlike pods can come to fit with less room
            row.rule = Reason.NOT_ITS_TURN
