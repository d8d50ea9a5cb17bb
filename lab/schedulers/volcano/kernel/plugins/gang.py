"""gang: a job runs its minimum, or nothing."""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.jobs import held_pods, ready_pods, roles_are_met
from lab.schedulers.volcano.kernel.state import Job, Volcano


@kernel
def is_valid(s: Volcano, job: Job) -> bool:
    if job.first_pod == NONE or job.replicas - job.releasing < job.minimum:
        return False
    for row in range(job.first_role, job.end_role if job.releasing > 0 else 0):
        if s.roles[row].replicas - s.roles[row].releasing < s.roles[row].minimum:
            return False
    return True


@kernel
def is_ready(s: Volcano, job: Job) -> bool:
    return ready_pods(s, job) >= job.minimum and roles_are_met(s, job, False)


@kernel
def is_pipelined(s: Volcano, job: Job) -> bool:
    return ready_pods(s, job) + job.pipelined >= job.minimum and roles_are_met(s, job, True)


@kernel
def is_starving(s: Volcano, job: Job) -> bool:
    if held_pods(s, job) + job.pipelined >= job.minimum:
        return False
    if s.switches.starving == Is.ROLES_MET:
        return roles_are_met(s, job, True)
    return s.switches.starving == Is.BELOW_MIN or not job.role_minima_apply or not roles_are_met(s, job, True)


@kernel
def job_order(one: Job, other: Job) -> float:
    return float(int(one.is_ready) - int(other.is_ready))


@kernel
def offer_surplus(s: Volcano) -> None:
    for index in range(s.cycle.candidates):
        s.jobs[s.pods[s.candidates[index].pod].job].taken = 0
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        job = s.jobs[s.pods[candidate.pod].job]
        candidate.is_offered = held_pods(s, job) - job.taken > job.minimum
        job.taken += candidate.is_offered
