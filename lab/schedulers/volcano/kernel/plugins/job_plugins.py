"""The plugins that judge jobs. A function named `*_victims` marks the candidates that its plugin offers for eviction.

- priority: the higher priority goes first, and may preempt the lower. A pod has its job's priority.
- gang: a job runs at least its minimum, or nothing.
- conformance: spares the cluster's critical pods, of which a trace has none.
- drf: the job with the smallest dominant share of the cluster goes first.
- sla: a job that has waited long enough overrules later tiers. Without a waiting time, sla is in no chain.
"""

from lab.kernel.engine.state import Phase
from lab.kernel.jit import NEVER, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.jobs import end_pod, has_enough_pods, held_pods, ready_pods, roles_are_met
from lab.schedulers.volcano.kernel.session.resources import as_stated, is_named, ratio
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano, Vote

SHARE_TOLERANCE = 1e-6


@kernel
def priority_order(one: Job, other: Job) -> float:
    return float(other.priority - one.priority)


@kernel
def priority_is_starving(s: Volcano, job: Job) -> bool:
    return held_pods(s, job) < job.held + job.pending + job.releasing + job.terminating


@kernel
def priority_victims(s: Volcano, preemptor: Job) -> None:
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        candidate.is_offered = s.jobs[s.pods[candidate.pod].job].priority < preemptor.priority


@kernel
def gang_is_valid(s: Volcano, job: Job) -> bool:
    return has_enough_pods(s, job)


@kernel
def gang_is_ready(s: Volcano, job: Job) -> bool:
    return ready_pods(s, job) >= job.minimum and roles_are_met(s, job, False)


@kernel
def gang_is_pipelined(s: Volcano, job: Job) -> bool:
    return ready_pods(s, job) + job.pipelined >= job.minimum and roles_are_met(s, job, True)


@kernel
def gang_is_starving(s: Volcano, job: Job) -> bool:
    if held_pods(s, job) + job.pipelined >= job.minimum:
        return False
    if s.switches.starving == Is.ROLES_MET:
        return roles_are_met(s, job, True)
    return s.switches.starving == Is.BELOW_MIN or not job.role_minima_apply or not roles_are_met(s, job, True)


@kernel
def gang_order(one: Job, other: Job) -> float:
    return float(int(one.is_ready) - int(other.is_ready))


@kernel
def gang_victims(s: Volcano) -> None:
    for index in range(s.cycle.candidates):
        job = s.jobs[s.pods[s.candidates[index].pod].job]
        job.taken = _unbound_pods(s, job) if s.switches.promises_not_held else 0
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        job = s.jobs[s.pods[candidate.pod].job]
        candidate.is_offered = held_pods(s, job) - job.taken > job.minimum
        job.taken += candidate.is_offered


@kernel
def _unbound_pods(s: Volcano, job: Job) -> int:
    pods = 0
    for row in range(job.first_pod, end_pod(job)):
        pods += s.pods[row].status == Status.PLACED
    return pods


@kernel
def conformance_victims(s: Volcano) -> None:
    for index in range(s.cycle.candidates):
        s.candidates[index].is_offered = True


@kernel
def dominant_share(s: Volcano, job: Job) -> float:
    """Leaves out the pods that `drf_victims` has counted as taken."""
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
def drf_order(one: Job, other: Job) -> float:
    return one.share - other.share


@kernel
def drf_victims(s: Volcano, preemptor: Pod) -> None:
    s.roles[preemptor.role].taken = -1
    preemptor_share = dominant_share(s, s.jobs[preemptor.job])
    s.roles[preemptor.role].taken = 0
    for index in range(s.cycle.candidates):
        pod = s.pods[s.candidates[index].pod]
        s.roles[pod.role].taken += 1
        s.candidates[index].is_offered = preemptor_share - dominant_share(s, s.jobs[pod.job]) <= SHARE_TOLERANCE
    for index in range(s.cycle.candidates):
        s.roles[s.pods[s.candidates[index].pod].role].taken = 0


@kernel
def sla_order(one: Job, other: Job) -> float:
    return float(one.submit - other.submit)


@kernel
def sla_vote(s: Volcano, job: Job) -> int:
    return Vote.PERMIT if s.sim.clock.now - job.submit >= s.conf.arguments.waiting_time else Vote.ABSTAIN


@kernel
def next_alarm(s: Volcano) -> int:
    """The time at which the next job has waited longer than sla allows."""
    alarm, waiting_time = _next_overdue(s), s.conf.arguments.waiting_time
    if s.cycle.has_restarted and waiting_time != NEVER:
        for row in range(s.job_rows.used[0]):
            due = s.jobs[row].submit + waiting_time
            alarm = due if s.jobs[row].is_live and s.sim.clock.now < due < alarm else alarm
    return alarm


@kernel
def _next_overdue(s: Volcano) -> int:
    """Of the jobs that have not restarted, which come in the order of the trace."""
    sim, cycle, waiting_time = s.sim, s.cycle, s.conf.arguments.waiting_time
    while waiting_time != NEVER and cycle.next_overdue < sim.clock.next_job:
        due = sim.inputs.jobs[cycle.next_overdue].submit + waiting_time
        if due > sim.clock.now and sim.jobs[cycle.next_overdue].phase == Phase.ALIVE:
            return due
        cycle.next_overdue += 1
    return NEVER
