"""When an instant ends, records which of the watched job's pods found no node, and what the last plan did about it."""

from lab.kernel.engine.pod_creation import has_refused_pods, record_refused_pods
from lab.kernel.engine.termination import is_terminating, terminating_pods
from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import record_no_node
from lab.schedulers.edl.kernel.accounting import MEGABYTE, as_candidate, trainer_of
from lab.schedulers.edl.kernel.planner import has_room, is_over
from lab.schedulers.edl.kernel.state import Candidate, Edl


@kernel
def diagnose(s: Edl) -> None:
    sim, job = s.sim, s.sim.watch.head.job
    sim.watch.head.is_midway = s.status.has_next_cycle
    if s.status.has_next_cycle or not begin_diagnosis(sim):
        return
    trainer, scale, p = trainer_of(s, job), s.scales[job], s.planner
    minimum = sim.inputs.tasks[trainer].own_minimum
    if scale.remembered < minimum:
        row = record_refusal(sim.watch, Stage.PLANNING, WaitReason.BELOW_MINIMUM, NONE, NONE)
        row.asked, row.available, row.used = minimum, scale.remembered, scale.wanted
    record_refused_pods(sim, job)
    is_pending = False
    for task in range(sim.inputs.jobs[job].first_task, trainer + 1):
        if s.pending[task].pods > 0:
            is_pending = True
            record_no_node(sim, task, sim.task_pods[task] + s.pending[task].pods, sim.task_pods[task])
    if p.plan.culprit != NONE:
        row = record_refusal(sim.watch, Stage.PLANNING, Reason.ENDLESS_PLAN, NONE, p.plan.irreducible_resource)
        row.other = p.plan.culprit
    elif terminating_pods(sim, trainer) > 0 and not is_pending:
        record_refusal(sim.watch, Stage.PLANNING, WaitReason.STILL_SHRINKING, NONE, NONE)
    elif is_pending and is_terminating(sim):
        return  # the last plan counted pods that are about to go
    elif is_pending:
        is_refused = p.requested.cpu != s.requested.cpu or p.requested.gpu != s.requested.gpu  # a negative count
        wants_fewer = is_over(p) or is_refused or not p.plan.may_grow
        rule = int(Reason.NO_VICTIMS) if wants_fewer else int(WaitReason.WITHIN_LIMIT)
        record_refusal(sim.watch, Stage.PLANNING, rule, NONE, NONE)
    elif not p.plan.may_grow:
        record_refusal(sim.watch, Stage.PLANNING, WaitReason.MAKING_WAY, NONE, NONE)
    elif scale.remembered == scale.wanted and not has_refused_pods(sim, job):
        _record_step_up(s, as_candidate(s, job))


@kernel
def _record_step_up(s: Edl, job: Candidate) -> None:
    """Records why the job gets no more trainers.

    It reads the flags that `has_room` sets, which the next plan clears.
    """
    p, marks = s.planner, s.planner.mark
    marks.cpu_decided = marks.gpu_decided = marks.memory_decided = False
    row = record_refusal(s.sim.watch, Stage.PLANNING, WaitReason.NO_ROOM, NONE, NONE)
    if has_room(p, job):
        row.rule, row.task, row.asked = Reason.NOT_ITS_TURN, trainer_of(s, job.job), 1
    elif marks.gpu_decided:
        row.resource, row.asked, row.used = GPU, job.gpu, p.requested.gpu
        row.available = (p.plan.gpu_limit if p.switches.stays_within else p.total.gpu) - row.used
    elif marks.cpu_decided:
        row.resource, row.asked, row.used = CPU, job.cpu, p.requested.cpu
        row.available = p.plan.cpu_limit - row.used
    else:
        row.resource, row.asked, row.used = MEMORY, job.memory * MEGABYTE, p.requested.memory * MEGABYTE
        row.available = p.total.memory * MEGABYTE - row.used
