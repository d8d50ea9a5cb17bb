"""After the last turn of an instant, records why the watched job's pending request could not be met."""

from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.admission import diagnose_fit, diagnose_rejection
from lab.kernel.queueing.nominations import diagnose_nomination
from lab.schedulers.strict.kernel.accounting import set_ceiling
from lab.schedulers.strict.kernel.pending import is_deserved, missing_pods, resource_over_share
from lab.schedulers.strict.kernel.state import Strict
from lab.schedulers.strict.kernel.turns import is_barred


@kernel
def diagnose(s: Strict) -> None:
    sim, job = s.sim, s.sim.watch.head.job
    if not begin_diagnosis(sim):
        diagnose_rejection(s.first_fit, s.admission)
        return
    if diagnose_nomination(sim, s.nominations, job):
        return
    queue, pending = sim.inputs.jobs[job].queue, sim.inputs.jobs[job].first_task
    while missing_pods(s, pending) == 0 and sim.task_pods[pending] == sim.inputs.tasks[pending].replicas:
        pending += 1
    set_ceiling(s, queue)
    if diagnose_fit(s.first_fit, sim.cluster, job):
        record_refusal(sim.watch, Stage.ALLOCATE, Reason.NOT_ITS_TURN, queue, NONE)
    elif s.status.borrowers > 0:
        _diagnose_reclaim(s, pending, queue)


@kernel
def _diagnose_reclaim(s: Strict, pending: int, queue: int) -> None:
    if is_barred(s, pending):
        record_refusal(s.sim.watch, Stage.RECLAIM, WaitReason.BARRED, queue, NONE)
    elif is_deserved(s, pending):
        record_refusal(s.sim.watch, Stage.RECLAIM, Reason.NO_VICTIMS, queue, NONE)
    else:
        resource = resource_over_share(s, queue, s.dry_run.need, 1)
        row = record_refusal(s.sim.watch, Stage.RECLAIM, Reason.DESERVED, queue, resource)
        if resource != NONE:
            row.asked, row.used = s.dry_run.need[resource], s.sim.cluster.usage[queue][resource]
            row.available = s.quotas.share[queue][resource] - row.used
