"""Finds out why a job waits when an instant ends, for the event log and for `lab explain`."""

from lab.kernel.engine.pod_creation import has_refused_pods, record_refused_pods
from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Kind, Reason, Stage, log_refusal
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import record_no_node
from lab.schedulers.kueue.kernel.admissibility import verdict_on
from lab.schedulers.kueue.kernel.cycle import reserves
from lab.schedulers.kueue.kernel.flavor_assigner import assign_at_full_size, assign_flavors, find_nomination
from lab.schedulers.kueue.kernel.pods import admitted_pods, awaits_checks
from lab.schedulers.kueue.kernel.queue_manager import head_of
from lab.schedulers.kueue.kernel.quota_tree import queue_of, spec_of
from lab.schedulers.kueue.kernel.state import Kueue, Mode, WorkloadState


@kernel
def log_refusals(s: Kueue) -> None:
    """Logs why each job that was queued or admitted in this instant still waits."""
    for index in range(s.status.changed_jobs):
        job = s.changed_jobs[index]
        own, no_fit = s.jobs[job], s.no_fit
        own.is_changed, no_fit.rule, no_fit.resource, no_fit.asked, no_fit.available = False, 0, NONE, 0, 0
        if own.state == WorkloadState.QUEUED or own.state == WorkloadState.HELD:
            _log(s, job, Stage.ADMISSION, _why_not_admitted(s, job, not s.sim.settings.fast_paths))
        elif own.has_pending_pods:
            no_fit.asked, no_fit.available = admitted_pods(s, job), s.sim.jobs[job].pods
            if has_refused_pods(s.sim, job):
                _log(s, job, Stage.CREATION, Reason.RESOURCE_QUOTA)
            else:
                _log(s, job, Stage.PLACEMENT, Reason.NO_NODE)
    s.status.changed_jobs = 0


@kernel
def _why_not_admitted(s: Kueue, job: int, needs_victims: bool) -> int:
    """Victims change the answer only for a job that can shrink."""
    if s.jobs[job].is_inactive:
        return Reason.DEACTIVATED
    queue = queue_of(s, job)
    if verdict_on(s, job) != Reason.NO_REASON:
        return verdict_on(s, job)
    if queue == NONE:
        return Reason.QUEUE_MISSING
    if s.jobs[job].state == WorkloadState.HELD or not spec_of(s, queue).is_active:
        return Reason.QUEUE_CLOSED
    head, s.status.victims = s.heads[queue], 0
    head.queue, head.job = queue, job
    if needs_victims or _can_shrink(s, job):
        find_nomination(s, queue)
    else:
        assign_at_full_size(s, queue)
    if head.mode == Mode.FIT:
        s.no_fit.resource, s.no_fit.asked, s.no_fit.available = NONE, 0, 0
        return Reason.NOT_ITS_TURN
    return s.no_fit.rule if s.no_fit.rule != Reason.NO_REASON else Reason.NO_FLAVOR


@kernel
def _can_shrink(s: Kueue, job: int) -> bool:
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        if s.sim.inputs.tasks[task].own_minimum < s.sim.inputs.tasks[task].replicas:
            return True
    return False


@kernel
def _log(s: Kueue, job: int, stage: int, rule: int) -> None:
    row = log_refusal(s.sim.log, s.sim.clock.now, Kind.REFUSE, job, rule)
    row.stage, row.queue, row.resource = stage, s.sim.inputs.jobs[job].queue, s.no_fit.resource
    row.asked, row.available = s.no_fit.asked, s.no_fit.available


@kernel
def diagnose(s: Kueue) -> None:
    """Records why the watched job lacks pods. If it waits for admission, it is nominated to find the reasons."""
    sim, job = s.sim, s.sim.watch.head.job
    if not begin_diagnosis(sim):
        return
    own, queue = s.jobs[job], sim.inputs.jobs[job].queue
    if own.state == WorkloadState.BACKING_OFF:
        record_refusal(sim.watch, Stage.ADMISSION, WaitReason.BACKING_OFF, queue, NONE).used = s.timeouts[job].count
    elif own.state != WorkloadState.ADMITTED:
        ahead = _strict_head(s, job)
        if ahead != job:
            record_refusal(sim.watch, Stage.ADMISSION, WaitReason.BEHIND, queue, NONE).other = ahead
        _record_nomination(s, ahead)
    elif awaits_checks(s, job):
        record_refusal(sim.watch, Stage.ADMISSION, WaitReason.NOT_ADMITTED, queue, NONE)
    elif has_refused_pods(sim, job):
        record_refused_pods(sim, job)
    elif own.has_pending_pods:
        task = sim.inputs.jobs[job].first_task
        while sim.task_pods[task] >= s.pod_sets.counts[task]:
            task += 1
        record_no_node(sim, task, s.pod_sets.counts[task], sim.task_pods[task])
    else:
        row = record_refusal(sim.watch, Stage.ADMISSION, WaitReason.PARTLY_ADMITTED, queue, NONE)
        row.asked, row.available = sim.inputs.jobs[job].replicas, admitted_pods(s, job)


@kernel
def _strict_head(s: Kueue, job: int) -> int:
    """In a StrictFIFO queue, the head, which blocks all other jobs. In any other queue, the job itself."""
    if s.jobs[job].state != WorkloadState.QUEUED:
        return job
    quota_node, spec = s.quota_nodes[queue_of(s, job)], spec_of(s, queue_of(s, job))
    return head_of(s, queue_of(s, job)) if spec.is_strict and spec.is_active and quota_node.ready > 0 else job


@kernel
def _record_nomination(s: Kueue, job: int) -> None:
    watch, spec, quota_node = s.sim.watch, s.sim.inputs.jobs[job], queue_of(s, job)
    watch.head.subject, refusals = job, watch.head.refusals
    rule = _why_not_admitted(s, job, True)
    if (
        s.jobs[job].is_inactive
        or rule == verdict_on(s, job)
        or rule == Reason.QUEUE_MISSING
        or rule == Reason.QUEUE_CLOSED
    ):
        record_refusal(watch, Stage.ADMISSION, rule, spec.queue, NONE)
        return
    head = s.heads[quota_node]
    if head.mode == Mode.FIT or head.end_victim > head.first_victim:
        reserver = _reserving_head(s, quota_node)
        rule = int(Reason.NOT_ITS_TURN) if reserver == NONE else int(WaitReason.RESERVED)
        record_refusal(watch, Stage.ADMISSION, rule, spec.queue, NONE).other = reserver
        return
    for task in range(spec.first_task, spec.end_task):
        s.pod_sets.counts[task] = s.sim.inputs.tasks[task].own_minimum
    watch.head.is_recording = True
    assign_flavors(s, quota_node)
    watch.head.is_recording = False
    if watch.head.refusals == refusals:
        rule = int(Reason.NOT_ITS_TURN) if head.mode == Mode.FIT else int(Reason.NO_FLAVOR)
        record_refusal(watch, Stage.ADMISSION, rule, spec.queue, NONE)
    elif head.mode == Mode.PREEMPT:
        record_refusal(watch, Stage.PREEMPT, Reason.NO_VICTIMS, spec.queue, NONE)


@kernel
def _reserving_head(s: Kueue, queue: int) -> int:
    """The job of another queue that reserved quota of this tree in the last cycle, or NONE."""
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        if head.queue != queue and s.quota_nodes[head.queue].root == s.quota_nodes[queue].root and reserves(s, head):
            return head.job
    return NONE
