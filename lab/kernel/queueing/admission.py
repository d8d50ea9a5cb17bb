"""Rejects a job that could not run even on the empty cluster, and explains why a watched job does not fit.

The verdict is cached for the job's class until the next change to the cluster.
"""

from lab.kernel.engine.allocations import drop_plan
from lab.kernel.engine.cluster import follow_change, is_closed, open_cluster
from lab.kernel.engine.setup import another_cluster
from lab.kernel.engine.state import Cluster, Phase, Sim
from lab.kernel.engine.watch import record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NEVER, NONE, Int32, Record, State, Table, kernel
from lab.kernel.placement.gang import fits, is_uniform, place_job, within_capability
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.backlog import job_class_of

MOST_VERDICTS = 4096  # a row for every job class would be slower to fetch than to work out


class Changes(Record):
    count: int  # it only ever rises, so nothing needs clearing


class Verdict(Record):
    judged_at: int  # in changes
    job_class: Int32
    rejection: Int32


class Admission(State):
    changes: Changes
    verdicts: Table[Verdict]  # by the last bits of the job class
    empty: Cluster


def new_admission(sim: Sim, job_classes: int) -> Admission:
    return Admission(verdicts=min(job_classes, MOST_VERDICTS), empty=another_cluster(sim))


@kernel
def open_admission(sim: Sim, admission: Admission) -> None:
    admission.changes.count += 1
    admission.empty.head.has_any_profiles = True  # a job waits for a cordon to be lifted, and is not rejected
    open_cluster(sim, admission.empty)
    admission.empty.head.expects_peers = True


@kernel
def update_admission(sim: Sim, admission: Admission, change: Change) -> None:
    """Follows a change. Call this before `apply_change`."""
    admission.changes.count += change.kind != ChangeKind.CANCEL
    follow_change(sim, admission.empty, change)


@kernel
def rejection(placer: Placer, admission: Admission, job: int) -> int:
    spec = placer.sim.inputs.jobs[job]
    job_class = job_class_of(placer.sim, spec.job_class)
    verdict = admission.verdicts[job_class % MOST_VERDICTS]
    if verdict.judged_at != admission.changes.count or verdict.job_class != job_class:
        verdict.judged_at, verdict.job_class, verdict.rejection = admission.changes.count, job_class, Reason.NO_REASON
        for resource in range(len(placer.ceiling)):
            placer.ceiling[resource] = NEVER
        refusals = placer.sim.resource_quotas.head.refusals
        if is_closed(placer.sim, spec.queue):
            verdict.rejection = Reason.QUEUE_CLOSED
        elif not within_capability(placer, admission.empty, job):
            is_by_namespace = placer.sim.resource_quotas.head.refusals > refusals
            verdict.rejection = int(Reason.RESOURCE_QUOTA) if is_by_namespace else int(Reason.OVER_CAPABILITY)
        elif not fits(placer, admission.empty, job) or not _fits_without_quotas(placer, admission.empty, job):
            verdict.rejection = Reason.TOO_BIG
    return verdict.rejection


@kernel
def _fits_without_quotas(placer: Placer, empty: Cluster, job: int) -> bool:
    """A quota can make a mixed gang fit, by limiting a task that would take another's room. That must not admit it."""
    if is_uniform(placer, job):
        return True
    placer.placement.ignores_quotas = True
    does_fit = fits(placer, empty, job)
    placer.placement.ignores_quotas = False
    return does_fit


@kernel
def diagnose_fit(placer: Placer, cluster: Cluster, job: int) -> bool:
    """Whether the job finds room for its minimum, or for one more pod if it has that. If not, records the refusals.

    The checks are run again because a fast path may have skipped the job in the pass itself.
    """
    sim, head = placer.sim, placer.sim.watch.head
    refusals, pods, minimum = head.refusals, sim.jobs[job].pods, sim.inputs.jobs[job].minimum
    head.subject, head.is_recording, plan = job, True, NONE
    if pods > 0 or is_uniform(placer, job) or within_capability(placer, cluster, job):
        head.refusals = refusals
        plan = place_job(placer, cluster, job, pods > 0, max(minimum, pods + 1))
    drop_plan(sim, cluster, plan)
    head.subject, head.is_recording, head.refusals = head.job, False, head.refusals if plan == NONE else refusals
    return plan != NONE


@kernel
def diagnose_rejection(placer: Placer, admission: Admission) -> None:
    """Records why the watched job was rejected, if that happened in this instant."""
    sim, job = placer.sim, placer.sim.watch.head.job
    spec = sim.inputs.jobs[job]
    if sim.jobs[job].phase != Phase.ENDED or spec.submit != sim.clock.now or spec.in_snapshot:
        return
    reason = rejection(placer, admission, job)
    if reason == Reason.QUEUE_CLOSED:
        record_refusal(sim.watch, Stage.ADMISSION, reason, spec.queue, NONE)
    elif reason != Reason.NO_REASON:
        for resource in range(len(placer.ceiling)):
            placer.ceiling[resource] = NEVER
        placer.placement.ignores_quotas = reason == Reason.TOO_BIG
        if diagnose_fit(placer, admission.empty, job):
            placer.placement.ignores_quotas = False
            diagnose_fit(placer, admission.empty, job)
        placer.placement.ignores_quotas = False
