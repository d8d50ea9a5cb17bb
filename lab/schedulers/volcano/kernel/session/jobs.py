"""Counts of a job's pods, as plugins and actions need them."""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.state import Job, Pod, Role, Status, Volcano


@kernel
def end_pod(job: Job) -> int:
    return job.first_pod + job.replicas if job.first_pod != NONE else NONE


@kernel
def is_at_rest(job: Job) -> bool:
    """Whether no operation of this cycle stands on any of its pods."""
    return job.held == job.running and job.releasing == job.pipelined == 0


@kernel
def first_pending_pod(s: Volcano, job: Job) -> Pod:
    """The job must have one."""
    row = job.first_pod
    while s.pods[row].status != Status.PENDING:
        row += 1
    return s.pods[row]


@kernel
def held_pods(s: Volcano, job: Job) -> int:
    return job.held + job.succeeded + (job.best_effort if s.switches.best_effort == Is.HELD else 0)


@kernel
def ready_pods(s: Volcano, job: Job) -> int:
    return job.held + job.succeeded + (job.best_effort if s.switches.best_effort != Is.UNCOUNTED else 0)


@kernel
def ready_in_role(s: Volcano, role: Role) -> int:
    return (
        role.held
        + role.succeeded
        + (role.pending if role.is_best_effort and s.switches.best_effort != Is.UNCOUNTED else 0)
    )


@kernel
def has_enough_pods(s: Volcano, job: Job) -> bool:
    """Whether the pods that exist and are not releasing reach the minima of the job and its roles."""
    if job.first_pod == NONE or job.replicas - job.releasing - job.absent < job.minimum:
        return False
    if job.releasing + job.absent > 0:
        for row in range(job.first_role, job.end_role):
            if s.roles[row].replicas - s.roles[row].releasing - s.roles[row].absent < s.roles[row].minimum:
                return False
    return True


@kernel
def roles_are_met(s: Volcano, job: Job, with_pipelined: bool) -> bool:
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if ready_in_role(s, role) + (role.pipelined if with_pipelined else 0) < role.minimum:
            return False
    return True


@kernel
def has_untried_pod(s: Volcano, job: Job, with_best_effort: bool) -> bool:
    """Advances `next_pod` to the next pending pod, if there is one."""
    while job.next_pod < end_pod(job):
        pod = s.pods[job.next_pod]
        if pod.status == Status.PENDING and (with_best_effort or not s.roles[pod.role].is_best_effort):
            return True
        job.next_pod += 1
    return False


@kernel
def is_tracked(s: Volcano, job: Job) -> bool:
    return s.tracked_jobs.position[job.row] != 0


@kernel
def job_class_of(job: Job) -> int:
    return 2 * job.job_class + job.job_list
