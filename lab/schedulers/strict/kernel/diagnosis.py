"""When nobody can take a turn any more, notes what each of the ways to meet the watched job's want said."""

from lab.kernel.engine.watch import WaitReason, begin_diagnosis, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.admission import note_rejection, try_aloud
from lab.schedulers.strict.kernel.guarantees import set_ceiling
from lab.schedulers.strict.kernel.state import Strict
from lab.schedulers.strict.kernel.turns import is_barred
from lab.schedulers.strict.kernel.wants import is_deserved, missing_pods, resource_over_share


@kernel
def note_strict(s: Strict) -> None:
    sim, job = s.sim, s.sim.watch.head.job
    if not begin_diagnosis(sim):
        note_rejection(s.first_fit, s.admission)
        return
    queue, want = sim.inputs.jobs[job].queue, sim.inputs.jobs[job].first_task
    while missing_pods(s, want) == 0 and sim.task_pods[want] == sim.inputs.tasks[want].replicas:
        want += 1
    set_ceiling(s, queue)
    if try_aloud(s.first_fit, sim.cluster, job):
        record_refusal(sim.watch, Stage.ALLOCATE, Reason.NOT_ITS_TURN, queue, NONE)
    elif s.status.borrowers > 0:
        _note_reclaim(s, want, queue)


@kernel
def _note_reclaim(s: Strict, want: int, queue: int) -> None:
    if is_barred(s, want):
        record_refusal(s.sim.watch, Stage.RECLAIM, WaitReason.BARRED, queue, NONE)
    elif is_deserved(s, want):
        record_refusal(s.sim.watch, Stage.RECLAIM, Reason.NO_VICTIMS, queue, NONE)
    else:
        resource = resource_over_share(s, queue)
        row = record_refusal(s.sim.watch, Stage.RECLAIM, Reason.DESERVED, queue, resource)
        if resource != NONE:
            row.asked, row.used = s.trial.need[resource], s.sim.cluster.usage[queue][resource]
            row.available = s.quotas.share[queue][resource] - row.used
