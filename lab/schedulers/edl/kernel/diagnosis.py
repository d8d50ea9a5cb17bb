"""When an instant ends, notes which of the watched job's pods found no node, and what the last plan made of it."""

from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import record_no_node
from lab.schedulers.edl.kernel.accounts import MEGABYTE, describe
from lab.schedulers.edl.kernel.books import trainer_of
from lab.schedulers.edl.kernel.planner import has_room, is_over
from lab.schedulers.edl.kernel.state import Candidate, Edl


@kernel
def note_edl(s: Edl) -> None:
    sim, job = s.sim, s.sim.watch.head.job
    sim.watch.head.is_midway = s.status.is_unsettled
    if s.status.is_unsettled or not begin_diagnosis(sim):
        return
    trainer, scale, p = trainer_of(s, job), s.scales[job], s.planner
    least = sim.inputs.tasks[trainer].own_minimum
    if scale.remembered < least:
        row = record_refusal(sim.watch, Stage.PLANNING, WaitReason.BELOW_MINIMUM, NONE, NONE)
        row.asked, row.available, row.used = least, scale.remembered, scale.wanted
    is_pending = False
    for task in range(sim.inputs.jobs[job].first_task, trainer + 1):
        if s.pending[task].pods > 0:
            is_pending = True
            record_no_node(sim, task, sim.task_pods[task] + s.pending[task].pods, sim.task_pods[task])
    if p.draft.culprit != NONE:
        record_refusal(
            sim.watch, Stage.PLANNING, Reason.ENDLESS_PLAN, NONE, p.draft.hopeless_resource
        ).other = p.draft.culprit
    elif is_pending:
        is_refused = p.requested.cpu != s.requested.cpu or p.requested.gpu != s.requested.gpu  # a negative count
        rule = (
            int(Reason.NO_VICTIMS) if is_over(p) or is_refused or not p.draft.may_grow else int(WaitReason.WITHIN_LIMIT)
        )
        record_refusal(sim.watch, Stage.PLANNING, rule, NONE, NONE)
    elif not p.draft.may_grow:
        record_refusal(sim.watch, Stage.PLANNING, WaitReason.MAKING_WAY, NONE, NONE)
    elif scale.remembered == scale.wanted:
        _note_step_up(s, describe(s, job))


@kernel
def _note_step_up(s: Edl, job: Candidate) -> None:
    """`has_room` marks the resource that decided. The next plan clears those marks."""
    p, marks = s.planner, s.planner.watch
    marks.cpu_decided = marks.gpu_decided = marks.memory_decided = False
    row = record_refusal(s.sim.watch, Stage.PLANNING, WaitReason.NO_ROOM, NONE, NONE)
    if has_room(p, job):
        row.rule, row.task, row.asked = Reason.NOT_ITS_TURN, trainer_of(s, job.job), 1
    elif marks.gpu_decided:
        row.resource, row.asked, row.used = GPU, job.gpu, p.requested.gpu
        row.available = (p.draft.gpu_limit if p.switches.stays_within else p.total.gpu) - row.used
    elif marks.cpu_decided:
        row.resource, row.asked, row.used = CPU, job.cpu, p.requested.cpu
        row.available = p.draft.cpu_limit - row.used
    else:
        row.resource, row.asked, row.used = MEMORY, job.memory * MEGABYTE, p.requested.memory * MEGABYTE
        row.available = p.total.memory * MEGABYTE - row.used
