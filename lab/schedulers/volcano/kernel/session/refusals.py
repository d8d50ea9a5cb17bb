"""Why a job did not get on. The rule that says no leaves an objection, and the action that asked files it."""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.volcano.kernel.session.files import is_watched
from lab.schedulers.volcano.kernel.state import File, Job, Objection, Volcano


@kernel
def object_over(s: Volcano, rule: int, queue: int, resource: int, asked: int, available: float) -> bool:
    """Returns False, for the caller to answer with."""
    objection, unit = s.objection, s.units[resource]
    objection.rule, objection.queue, objection.resource = rule, queue, resource
    objection.asked, objection.available = asked * unit, int(min(available * unit, float(NEVER)))
    return False


@kernel
def object_to(s: Volcano, rule: int, queue: int) -> bool:
    """Likewise, for a rule that has no figures."""
    objection = s.objection
    objection.rule, objection.queue, objection.resource = rule, queue, NONE
    objection.asked = objection.available = 0
    return False


@kernel
def object_to_pods(s: Volcano, rule: int, job: Job) -> None:
    """The job needs its minimum, or one more pod, and has got this far."""
    objection, has, unit = s.objection, job.held + job.pipelined, s.sim.requests[s.roles[job.first_role].shape]
    objection.rule, objection.queue, objection.resource = rule, job.queue, s.pod_limit[0]
    objection.asked, objection.available = max(job.minimum, has + 1) * unit[s.pod_limit[0]], has * unit[s.pod_limit[0]]


@kernel
def crash(s: Volcano, rule: int, resource: int, asked: float, available: float) -> None:
    """Upstream asserts that it takes no more from an account than that holds."""
    if s.crash.rule == 0:
        object_over(s, rule, NONE, resource, int(asked) + (asked > int(asked)), available)
        _copy(s.objection, s.crash, s.cycle.number)


@kernel
def refuse(s: Volcano, job: Job, stage: int) -> None:
    """Of each stage, the first refusal in a cycle is kept."""
    if is_watched(s, job) and s.refusals[job.row][stage].cycle != s.cycle.number:
        _copy(s.objection, s.refusals[job.row][stage], s.cycle.number)


@kernel
def refuse_queue(s: Volcano, queue: int, stage: int) -> None:
    row = s.files.first[File.WANTING][queue] if s.watched.head.size > 0 else NONE
    while row != NONE:
        job = s.jobs[row]
        if job.pending > job.best_effort and job.releasing == 0:
            refuse(s, job, stage)
        row = job.next


@kernel
def is_stray(s: Volcano, job: Job, objection: Objection) -> bool:
    """Whether it is over a resource that the job does not ask for."""
    return objection.resource != NONE and s.whole_request[job.row][objection.resource] == 0


@kernel
def _copy(source: Objection, target: Objection, cycle: int) -> None:
    target.cycle, target.rule, target.queue, target.resource = cycle, source.rule, source.queue, source.resource
    target.asked, target.available = source.asked, source.available
