"""Puts a watched job to the placer's tests once more, aloud. Shortcuts may have passed over it in the pass itself."""

from lab.kernel.engine.allocations import drop_plan
from lab.kernel.engine.notes import note
from lab.kernel.engine.state import Cluster, Phase
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import is_uniform, place_job, within_capability
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.admission import Admission, rejection


@kernel
def try_aloud(placer: Placer, cluster: Cluster, job: int) -> bool:
    """Whether the job finds room for its minimum, or beyond that for one more pod. If not, the notes say why."""
    sim, head = placer.sim, placer.sim.watch.head
    notes, pods, minimum = head.notes, sim.jobs[job].pods, sim.inputs.jobs[job].minimum
    head.subject, head.is_listening, plan = job, True, NONE
    if pods > 0 or is_uniform(placer, job) or within_capability(placer, cluster, job):
        head.notes = notes
        plan = place_job(placer, cluster, job, pods > 0, max(minimum, pods + 1))
    drop_plan(sim, cluster, plan)
    head.subject, head.is_listening, head.notes = head.job, False, head.notes if plan == NONE else notes
    return plan != NONE


@kernel
def note_rejection(placer: Placer, admission: Admission) -> None:
    """If the watched job has been rejected in this instant."""
    sim, job = placer.sim, placer.sim.watch.head.job
    spec = sim.inputs.jobs[job]
    if sim.jobs[job].phase != Phase.ENDED or spec.submit != sim.clock.now or spec.in_snapshot:
        return
    reason = rejection(placer, admission, job)
    if reason == Reason.QUEUE_CLOSED:
        note(sim.watch, Stage.ADMISSION, reason, spec.queue, NONE)
    elif reason != Reason.NO_REASON:
        for resource in range(len(placer.ceiling)):
            placer.ceiling[resource] = NEVER
        placer.placement.ignores_quotas = reason == Reason.TOO_BIG
        if try_aloud(placer, admission.empty, job):
            placer.placement.ignores_quotas = False
            try_aloud(placer, admission.empty, job)
        placer.placement.ignores_quotas = False
