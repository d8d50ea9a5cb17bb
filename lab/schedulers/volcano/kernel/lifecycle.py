"""What the job controller does after a job has its pods: it notes losses, and holds back some pods.

Those are the replacements of terminating pods, the pods of a job that is `Pending` again, those of tasks with
`depends_on`, and those that a ResourceQuota has no room for.
"""

from lab.kernel.engine import pod_creation
from lab.kernel.engine.resource_quotas import is_charged
from lab.kernel.engine.termination import lingers
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.convergence import Fact, toggle_fact
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty
from lab.schedulers.volcano.kernel.framework.statement import set_status
from lab.schedulers.volcano.kernel.session.jobs import end_pod
from lab.schedulers.volcano.kernel.session.nodes import count_on_node
from lab.schedulers.volcano.kernel.session.queues import account_request, update_accounts
from lab.schedulers.volcano.kernel.state import Job, Phase, Pod, Role, Status, Volcano


@kernel
def lose_pod(s: Volcano, job: Job, pod: Pod, reason: int) -> None:
    """A pod stops running. Without a grace it is gone at once, and is replaced unless it is held back."""
    if not begin_termination(s, job, pod, reason):
        set_status(s, pod, Status.PENDING, NONE)
        count_on_node(s, pod, NONE)
        hold_back(s, job, pod)
        note_loss(s, job, pod)


@kernel
def begin_termination(s: Volcano, job: Job, pod: Pod, reason: int) -> bool:
    """Returns False if the pod goes at once. Otherwise it stays on its node, and its job and queue lack it."""
    if not lingers(s.sim, s.roles[pod.role].task, pod.node, reason):
        return False
    pod.reason, pod.is_out_of_sync = reason, False
    set_status(s, pod, Status.TERMINATING, pod.node)
    count_absent(s, job, pod, 1)
    s.cycle.room_generation += 1
    return True


@kernel
def note_loss(s: Volcano, job: Job, pod: Pod) -> None:
    """A pod that ran is gone, for which its task may restart the job."""
    limit = s.sim.inputs.tasks[s.roles[pod.role].task].max_retry
    if limit > 0 and (job.retry_limit == 0 or limit < job.retry_limit):
        job.retry_limit = limit


@kernel
def hold_back(s: Volcano, job: Job, pod: Pod) -> None:
    """Takes a pending pod away if its job is not admitted or its task has dependencies. See `create_missing_pods`."""
    if job.phase == Phase.PENDING or s.sim.inputs.tasks[s.roles[pod.role].task].depends_on != 0:
        set_absent(s, job, pod, True)


@kernel
def create_missing_pods(s: Volcano, job: Job) -> None:
    if job.absent == 0:
        return
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        held_back = role.terminating if _may_have_pods(s, job, role) else role.absent
        pod_creation.want_pods(s.sim, role.task, s.sim.inputs.tasks[role.task].replicas - held_back)
    _add_created_pods(s, job)


@kernel
def _add_created_pods(s: Volcano, job: Job) -> None:
    for row in range(job.first_pod, end_pod(job)):
        role = s.roles[s.pods[row].role]
        created = role.absent - role.terminating - pod_creation.refused_pods(s.sim, role.task)
        if s.pods[row].status == Status.ABSENT and created > 0 and _may_have_pods(s, job, role):
            set_absent(s, job, s.pods[row], False)


@kernel
def await_resource_quotas(s: Volcano, job: Job) -> None:
    """Takes away the new pods that a ResourceQuota counts, until `create_within_quotas` finds room for them."""
    if len(s.enqueued_by_limit) == 0:
        return
    for row in range(job.first_pod, end_pod(job)):
        if s.pods[row].status == Status.PENDING and is_charged(s.sim, s.pods[row].shape):
            set_absent(s, job, s.pods[row], True)
    for row in range(job.first_role, job.end_role):
        pod_creation.want_pods(s.sim, s.roles[row].task, s.roles[row].held)
    create_missing_pods(s, job)


@kernel
def create_within_quotas(s: Volcano) -> None:
    pod_creation.create_pods(s.sim, s, _on_created)


@kernel
def _on_created(s: Volcano, task: int) -> None:
    job = s.jobs[s.row_of[s.sim.inputs.tasks[task].job]]
    mark_dirty(s, job)
    _add_created_pods(s, job)
    update_accounts(s, job)


@kernel
def _may_have_pods(s: Volcano, job: Job, role: Role) -> bool:
    """A task is met when as many of its pods run as its own minimum says."""
    if job.phase == Phase.PENDING:
        return False
    tasks, awaited, met = s.sim.inputs.tasks, 0, 0
    for row in range(job.first_role, job.end_role):
        if tasks[role.task].depends_on >> (row - job.first_role) & 1:
            awaited += 1
            met += s.roles[row].held >= tasks[s.roles[row].task].own_minimum
    return met > 0 if tasks[role.task].depends_on_any else met == awaited


@kernel
def set_absent(s: Volcano, job: Job, pod: Pod, is_absent: bool) -> None:
    set_status(s, pod, Status.ABSENT if is_absent else Status.PENDING, NONE)
    count_absent(s, job, pod, 1 if is_absent else -1)


@kernel
def count_absent(s: Volcano, job: Job, pod: Pod, sign: int) -> None:
    job.absent += sign
    s.roles[pod.role].absent += sign
    account_request(s, job.queue, s.requests[pod.shape], -sign)
    toggle_fact(s, Fact.PODS, job.number, pod.row - job.first_pod, 1)
    s.convergence.moves += 1
