"""Why a job did not get on. The rule that refuses sets `last_refusal`, and the action keeps it for the job."""

from lab.kernel.engine.termination import has_graces
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.volcano.kernel.session.jobs import end_pod, has_enough_pods, is_tracked
from lab.schedulers.volcano.kernel.session.nodes import fits_idle
from lab.schedulers.volcano.kernel.state import Job, JobList, Refusal, Status, Volcano


@kernel
def deny_amount(s: Volcano, rule: int, queue: int, resource: int, asked: int, available: float) -> bool:
    """Notes that a rule refuses an amount of a resource. Returns False, for the rule to return."""
    refusal, unit = s.last_refusal, s.units[resource]
    refusal.rule, refusal.queue, refusal.resource = rule, queue, resource
    refusal.asked, refusal.available = asked * unit, int(min(available * unit, float(NEVER)))
    return False


@kernel
def deny(s: Volcano, rule: int, queue: int) -> bool:
    """Notes a refusal that has no amounts. Returns False, for the rule to return."""
    refusal = s.last_refusal
    refusal.rule, refusal.queue, refusal.resource = rule, queue, NONE
    refusal.asked = refusal.available = 0
    return False


@kernel
def deny_pods(s: Volcano, rule: int, job: Job) -> None:
    """Notes how many pods the job has, and how many it needs: its minimum, or else one more."""
    refusal, has, unit = s.last_refusal, job.held + job.pipelined, s.sim.requests[s.roles[job.first_role].shape]
    refusal.rule, refusal.queue, refusal.resource = rule, job.queue, s.pod_limit[0]
    refusal.asked, refusal.available = max(job.minimum, has + 1) * unit[s.pod_limit[0]], has * unit[s.pod_limit[0]]


@kernel
def crash(s: Volcano, rule: int, resource: int, asked: float, available: float) -> None:
    """Upstream panics when it subtracts more from an account than the account holds."""
    if s.crash.rule == 0:
        deny_amount(s, rule, NONE, resource, int(asked) + (asked > int(asked)), available)
        _copy(s.last_refusal, s.crash, s.cycle.number)


@kernel
def keep_refusal(s: Volcano, job: Job, stage: int) -> None:
    """Keeps the last refusal for a tracked job, unless it has one from this action and cycle already."""
    if is_tracked(s, job) and s.refusals[job.row][stage].cycle != s.cycle.number:
        _copy(s.last_refusal, s.refusals[job.row][stage], s.cycle.number)


@kernel
def keep_queue_refusal(s: Volcano, queue: int, stage: int) -> None:
    if s.tracked_jobs.head.size == 0:
        return
    row = s.job_lists.first[JobList.SCHEDULABLE][queue]
    while row != NONE:
        job = s.jobs[row]
        has_pods_to_place = job.pending > job.best_effort and job.releasing == 0
        if has_pods_to_place and (not s.conf.listed.gang or has_enough_pods(s, job)):
            keep_refusal(s, job, stage)
        row = job.next


@kernel
def is_unrequested(s: Volcano, job: Job, refusal: Refusal) -> bool:
    """Whether the refusal is for a resource that the job does not ask for."""
    return refusal.resource != NONE and s.whole_request[job.row][refusal.resource] == 0


@kernel
def _copy(source: Refusal, target: Refusal, cycle: int) -> None:
    target.cycle, target.rule, target.queue, target.resource = cycle, source.rule, source.queue, source.resource
    target.asked, target.available = source.asked, source.available


@kernel
def note_lapse(s: Volcano, job: Job) -> None:
    """A cycle closes in which the watched job has pods that are only pipelined."""
    s.cycle.lapsed_in, s.cycle.awaited_node = s.cycle.number, NONE
    for row in range(job.first_pod, end_pod(job)):
        pod = s.pods[row]
        if pod.status == Status.PIPELINED and has_graces(s.sim):
            is_held = s.sim.termination.on_node[pod.node] != NONE and not fits_idle(s, pod.shape, pod.node)
            s.cycle.awaited_node = pod.node if is_held else s.cycle.awaited_node
