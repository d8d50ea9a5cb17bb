"""When an instant ends, notes why the watched job lacks pods. One that waits is nominated, and its cells speak."""

from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import record_no_node
from lab.schedulers.kueue.kernel.deciding import reserves
from lab.schedulers.kueue.kernel.flavors import assign_flavors
from lab.schedulers.kueue.kernel.pods import admitted_pods, bar_nodes
from lab.schedulers.kueue.kernel.quota_tree import queue_of, spec_of
from lab.schedulers.kueue.kernel.refusals import why_not_admitted
from lab.schedulers.kueue.kernel.state import Kueue, Mode, WorkloadState
from lab.schedulers.kueue.kernel.waiting import head_of


@kernel
def note_kueue(s: Kueue) -> None:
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
        _nominate_aloud(s, ahead)
    elif own.is_unplaced:
        task = sim.inputs.jobs[job].first_task
        while sim.task_pods[task] >= s.pod_sets.counts[task]:
            task += 1
        bar_nodes(s, task)
        record_no_node(sim, task, s.pod_sets.counts[task], sim.task_pods[task])
    else:
        row = record_refusal(sim.watch, Stage.ADMISSION, WaitReason.PARTLY_ADMITTED, queue, NONE)
        row.asked, row.available = sim.inputs.jobs[job].replicas, admitted_pods(s, job)


@kernel
def _strict_head(s: Kueue, job: int) -> int:
    """The only job of a StrictFIFO queue that is nominated. In any other queue, the job itself."""
    if s.jobs[job].state != WorkloadState.QUEUED:
        return job
    quota_node, spec = s.quota_nodes[queue_of(s, job)], spec_of(s, queue_of(s, job))
    return head_of(s, quota_node) if spec.is_strict and spec.is_active and quota_node.ready > 0 else job


@kernel
def _nominate_aloud(s: Kueue, job: int) -> None:
    watch, spec, quota_node = s.sim.watch, s.sim.inputs.jobs[job], queue_of(s, job)
    watch.head.subject, notes = job, watch.head.refusals
    rule = why_not_admitted(s, job)
    if rule == Reason.QUEUE_MISSING or rule == Reason.QUEUE_CLOSED:
        record_refusal(watch, Stage.ADMISSION, rule, spec.queue, NONE)
        return
    head = s.heads[quota_node]
    if head.mode == Mode.FIT or head.end_victim > head.first_victim:
        rival = _reserving_rival(s, quota_node)
        rule = int(Reason.NOT_ITS_TURN) if rival == NONE else int(WaitReason.RESERVED)
        record_refusal(watch, Stage.ADMISSION, rule, spec.queue, NONE).other = rival
        return
    for task in range(spec.first_task, spec.end_task):
        s.pod_sets.counts[task] = s.sim.inputs.tasks[task].own_minimum
    watch.head.is_recording = True
    assign_flavors(s, quota_node)
    watch.head.is_recording = False
    if watch.head.refusals == notes:
        record_refusal(
            watch, Stage.ADMISSION, Reason.NOT_ITS_TURN if head.mode == Mode.FIT else Reason.NO_FLAVOR, spec.queue, NONE
        )
    elif head.mode == Mode.PREEMPT:
        record_refusal(watch, Stage.PREEMPT, Reason.NO_VICTIMS, spec.queue, NONE)


@kernel
def _reserving_rival(s: Kueue, quota_node: int) -> int:
    """A head of the last cycle that kept quota of this tree from others."""
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        if (
            head.queue != quota_node
            and s.quota_nodes[head.queue].root == s.quota_nodes[quota_node].root
            and reserves(s, head)
        ):
            return head.job
    return NONE
