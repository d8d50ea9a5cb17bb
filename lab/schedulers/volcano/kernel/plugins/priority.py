"""priority. A pod has its job's."""

from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.session.jobs import held_pods
from lab.schedulers.volcano.kernel.state import Job, Volcano


@kernel
def job_order(one: Job, other: Job) -> float:
    return float(other.priority - one.priority)


@kernel
def is_starving(s: Volcano, job: Job) -> bool:
    return held_pods(s, job) + job.pipelined < job.held + job.pipelined + job.pending + job.releasing


@kernel
def offer_to_preempt(s: Volcano, claimant: Job) -> None:
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        candidate.is_offered = s.jobs[s.pods[candidate.pod].job].priority < claimant.priority
