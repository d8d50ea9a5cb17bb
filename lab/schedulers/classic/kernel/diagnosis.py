"""After a pass, records why the watched job lacks pods: a job ahead of it, or a check that it fails itself."""

from lab.kernel.engine.hooks import Hook, has_hook
from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.admission import diagnose_fit, diagnose_rejection
from lab.kernel.queueing.backlog import head_of
from lab.kernel.queueing.nominations import diagnose_nomination
from lab.schedulers.classic.kernel.dry_run import dry_evict_behind, restore_all
from lab.schedulers.classic.kernel.passes import is_blocked
from lab.schedulers.classic.kernel.python_policy import is_admitted
from lab.schedulers.classic.kernel.state import Classic, Discipline


@kernel
def diagnose(s: Classic, head: int) -> None:
    """`head` is the job at which the pass stopped, if any."""
    sim, job = s.sim, s.sim.watch.head.job
    if not begin_diagnosis(sim):
        diagnose_rejection(s.placer, s.admission)
        return
    if diagnose_nomination(sim, s.nominations, job):
        return
    spec, pods = sim.inputs.jobs[job], sim.jobs[job].pods
    ahead, queue = head if pods == 0 or pods >= spec.minimum else NONE, NONE
    if pods == 0 and s.rules.by_queue and (s.rules.discipline == Discipline.DRF or is_blocked(s, spec.queue)):
        ahead, queue = head_of(s.by_queue, spec.queue), spec.queue
    if pods == 0 and not is_admitted(s, job):
        record_refusal(sim.watch, Stage.ADMISSION, WaitReason.NOT_ADMITTED, NONE, NONE)
    elif ahead != NONE and ahead != job:
        record_refusal(sim.watch, Stage.ALLOCATE, WaitReason.BEHIND, queue, NONE).other = ahead
        diagnose_fit(s.placer, sim.cluster, ahead)
        if s.rules.discipline == Discipline.EASY and pods == 0 and queue == NONE:
            _diagnose_backfill(s, job, head)
    elif diagnose_fit(s.placer, sim.cluster, job):
        record_refusal(sim.watch, Stage.ALLOCATE, Reason.NOT_ITS_TURN, NONE, NONE)
    elif s.rules.preemptive and pods == 0:
        dry_evict_behind(s, s.keys[job], job)
        record_refusal(
            sim.watch, Stage.PREEMPT, Reason.NO_VICTIMS, NONE, NONE
        ).available = s.preemption.dry_evicted.head.size
        restore_all(s)
    elif has_hook(sim.hooks, Hook.VICTIM) and pods == 0:
        record_refusal(sim.watch, Stage.PREEMPT, Reason.NO_VICTIMS, NONE, NONE)


@kernel
def _diagnose_backfill(s: Classic, job: int, head: int) -> None:
    """If the job fits now, the pass must have found that starting it would delay the head."""
    sim = s.sim
    if diagnose_fit(s.placer, sim.cluster, job):
        estimate, window = sim.inputs.jobs[job].estimate, s.availability.horizon.time - sim.clock.now
        row = record_refusal(sim.watch, Stage.BACKFILL, WaitReason.RESERVED, NONE, NONE)
        row.other, row.asked, row.available = head, estimate, window
        if not 0 <= window < estimate:  # a gang of unlike pods can come to fit with less room
            row.rule = Reason.NOT_ITS_TURN
