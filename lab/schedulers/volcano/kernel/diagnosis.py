"""For `explain`: keeps the watched job out of every fast path, and reports its refusals in an instant's last cycle."""

from lab.kernel.engine.livelocks import may_preempt
from lab.kernel.engine.pod_creation import has_refused_pods, record_refused_pods
from lab.kernel.engine.state import Phase as Life
from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, KernelEnum, kernel
from lab.schedulers.volcano.kernel.framework.job_lists import track_refusals
from lab.schedulers.volcano.kernel.plugins.resourcequota import record_exceeded_limit
from lab.schedulers.volcano.kernel.state import Job, Phase, Refusal, Volcano


class Rule(KernelEnum):
    DEPENDS_ON = 96
    AWAITS_ROOM = 97
    TERMINATING = 98


@kernel
def track_watched_job(s: Volcano) -> None:
    number = s.sim.watch.head.job
    if s.sim.jobs[number].phase == Life.ALIVE:
        track_refusals(s, s.jobs[s.row_of[number]], False)


@kernel
def diagnose(s: Volcano, has_settled: bool) -> None:
    if not begin_diagnosis(s.sim):
        return
    job, watch = s.jobs[s.row_of[s.sim.watch.head.job]], s.sim.watch
    if s.crash.rule != Reason.NO_REASON:
        _copy(s, job, Stage.OPEN, s.crash)
        return
    if not has_settled or not may_preempt(s.sim):
        record_refusal(watch, Stage.OPEN, WaitReason.LIVELOCK, NONE, NONE)
    record_refused_pods(s.sim, job.number)
    awaits_room = s.cycle.lapsed_in == s.cycle.number and s.cycle.awaited_node != NONE
    if awaits_room:
        record_refusal(watch, Stage.ALLOCATE, Rule.AWAITS_ROOM, NONE, NONE)
    if job.terminating > 0:
        record_refusal(watch, Stage.CREATION, Rule.TERMINATING, NONE, NONE).used = job.terminating
    is_refused = not has_settled or has_refused_pods(s.sim, job.number) or awaits_room or job.terminating > 0
    for stage in range(len(s.refusals[job.row])):
        if s.refusals[job.row][stage].cycle == s.cycle.number:
            _copy(s, job, stage, s.refusals[job.row][stage])
            is_refused |= stage < Stage.PREEMPT
    if not is_refused and job.absent > 0 and job.phase != Phase.PENDING:
        record_refusal(watch, Stage.ALLOCATE, Rule.DEPENDS_ON, NONE, NONE)
    elif not is_refused and s.cycle.lapsed_in == s.cycle.number:
        record_refusal(watch, Stage.ALLOCATE, WaitReason.PIPELINED, job.queue, NONE)
    elif not is_refused:
        stage = Stage.BACKFILL if job.pending == job.best_effort else Stage.ALLOCATE
        stage = Stage.ENQUEUE if job.phase == Phase.PENDING else stage
        record_refusal(watch, stage, Reason.NOT_ITS_TURN, job.queue, NONE)


@kernel
def _copy(s: Volcano, job: Job, stage: int, refusal: Refusal) -> None:
    if refusal.rule == Reason.RESOURCE_QUOTA:
        record_exceeded_limit(s, job)
        return
    row = record_refusal(s.sim.watch, stage, refusal.rule, refusal.queue, refusal.resource)
    row.asked, row.available = refusal.asked, refusal.available
    if refusal.rule == Reason.NO_NODE or refusal.rule == Reason.NO_VICTIMS:
        unit = s.sim.requests[s.roles[job.first_role].shape][s.pod_limit[0]]
        row.queue, row.resource, row.asked, row.available = NONE, NONE, row.asked // unit, row.available // unit
        for index in range(job.end_role - 1, job.first_role - 1, -1):
            role = s.roles[index]
            if role.pending > 0 and (row.task == NONE or role.failed_in == s.cycle.number):
                row.task = role.task
