"""When an instant ends, logs why each job that came or was evicted in it still waits, by nominating it."""

from lab.kernel.events import Kind, Reason, Stage, log_refusal
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.nomination import find_nomination
from lab.schedulers.kueue.kernel.pods import admitted_pods
from lab.schedulers.kueue.kernel.quota_tree import queue_of, spec_of
from lab.schedulers.kueue.kernel.state import Kueue, Mode, WorkloadState


@kernel
def log_refusals(s: Kueue) -> None:
    for index in range(s.status.news):
        job = s.news[index]
        own, objection = s.jobs[job], s.objection
        own.is_news, objection.rule, objection.resource, objection.asked, objection.available = False, 0, NONE, 0, 0
        if own.state == WorkloadState.QUEUED or own.state == WorkloadState.HELD:
            _log(s, job, Stage.ADMISSION, why_not_admitted(s, job))
        elif own.is_unplaced:
            objection.asked, objection.available = admitted_pods(s, job), s.sim.jobs[job].pods
            _log(s, job, Stage.PLACEMENT, Reason.NO_NODE)
    s.status.news = 0


@kernel
def why_not_admitted(s: Kueue, job: int) -> int:
    queue = queue_of(s, job)
    if queue == NONE:
        return Reason.QUEUE_MISSING
    if s.jobs[job].state == WorkloadState.HELD or not spec_of(s, queue).is_active:
        return Reason.QUEUE_CLOSED
    head, s.status.victims = s.heads[queue], 0
    head.queue, head.job = queue, job
    find_nomination(s, queue)
    if head.mode == Mode.FIT:
        s.objection.resource, s.objection.asked, s.objection.available = NONE, 0, 0
        return Reason.NOT_ITS_TURN
    return s.objection.rule if s.objection.rule != Reason.NO_REASON else Reason.NO_FLAVOR


@kernel
def _log(s: Kueue, job: int, stage: int, rule: int) -> None:
    row = log_refusal(s.sim.log, s.sim.clock.now, Kind.REFUSE, job, rule)
    row.stage, row.queue, row.resource = stage, s.sim.inputs.jobs[job].queue, s.objection.resource
    row.asked, row.available = s.objection.asked, s.objection.available
