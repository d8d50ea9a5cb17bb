"""drf: the job with the least dominant share of the cluster goes first."""

from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.session.amounts import as_stated, is_named, ratio
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano

SHARE_TOLERANCE = 1e-6


@kernel
def share_of(s: Volcano, job: Job) -> float:
    """Less the pods that a walk over candidates has taken."""
    share = 0.0
    for resource in range(len(s.units)):
        amount, total = 0, as_stated(resource, float(s.accounts.total[resource]))
        for row in range(job.first_role, job.end_role):
            role = s.roles[row]
            amount += (role.held + role.pipelined - role.taken) * s.requests[role.shape][resource]
        if is_named(s, resource, total):
            share = max(share, ratio(float(amount), total))
    return share


@kernel
def job_order(one: Job, other: Job) -> float:
    return one.share - other.share


@kernel
def offer_to_preempt(s: Volcano, claimant: Pod) -> None:
    s.roles[claimant.role].taken = -1
    claimed = share_of(s, s.jobs[claimant.job])
    s.roles[claimant.role].taken = 0
    for index in range(s.cycle.candidates):
        pod = s.pods[s.candidates[index].pod]
        s.roles[pod.role].taken += 1
        s.candidates[index].is_offered = claimed - share_of(s, s.jobs[pod.job]) <= SHARE_TOLERANCE
    for index in range(s.cycle.candidates):
        s.roles[s.pods[s.candidates[index].pod].role].taken = 0
