"""What a want asks for, whether it fits, and whether its queue deserves it."""

from lab.kernel.engine.allocations import drop_plan
from lab.kernel.engine.cluster import pods_within
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import is_uniform, might_fit, place_allowed, place_job, pods_fit
from lab.kernel.placement.state import Placer
from lab.schedulers.strict.kernel.guarantees import set_ceiling
from lab.schedulers.strict.kernel.state import Strict


@kernel
def job_of(s: Strict, want: int) -> int:
    return s.sim.inputs.tasks[want].job


@kernel
def queue_of(s: Strict, want: int) -> int:
    return s.sim.inputs.jobs[job_of(s, want)].queue


@kernel
def missing_pods(s: Strict, want: int) -> int:
    """To the job's minimum. 0 for a want to grow."""
    job = job_of(s, want)
    return max(s.sim.inputs.jobs[job].minimum - s.sim.jobs[job].pods, 0)


@kernel
def is_simple(s: Strict, want: int) -> bool:
    """All the pods that it asks for are of the task that names it."""
    return missing_pods(s, want) == 0 or is_uniform(s.placer, job_of(s, want))


@kernel
def plan_for(s: Strict, placer: Placer, want: int) -> int:
    set_ceiling(s, queue_of(s, want))
    if missing_pods(s, want) == 0:
        return place_allowed(placer, s.sim.cluster, NONE, want, 1)
    job = job_of(s, want)
    return place_job(placer, s.sim.cluster, job, True, s.sim.inputs.jobs[job].minimum)


@kernel
def fits(s: Strict, want: int) -> bool:
    """On the free nodes, within capabilities, and leaving others' guarantees."""
    sim, job, queue = s.sim, job_of(s, want), queue_of(s, want)
    if sim.settings.fast_paths and is_simple(s, want):
        shape, pods = sim.inputs.tasks[want].shape, max(missing_pods(s, want), 1)
        set_ceiling(s, queue)
        allowed = pods_within(sim.requests[shape], s.placer.ceiling, sim.cluster.usage[queue], pods)
        return allowed == pods and pods_fit(s.placer, sim.cluster, queue, shape, pods)
    if sim.settings.fast_paths and sim.jobs[job].pods == 0 and not might_fit(s.placer, sim.cluster, job):
        return False
    plan = plan_for(s, s.first_fit, want)
    drop_plan(sim, sim.cluster, plan)
    return plan != NONE


@kernel
def is_deserved(s: Strict, want: int) -> bool:
    """With it, its queue stays within its share. Sets the trial's `need` and `reach`."""
    queue, has_share = queue_of(s, want), False
    _weigh(s, want)
    for resource in range(len(s.trial.need)):
        has_share |= s.trial.need[resource] > 0 and s.quotas.share[queue][resource] != NEVER
    level = queue
    while level != NONE and resource_over_share(s, level) == NONE:
        level = s.sim.queues[level].parent
    s.trial.head.reach = level
    return has_share and level != queue


@kernel
def resource_over_share(s: Strict, queue: int) -> int:
    need, usage, share = s.trial.need, s.sim.cluster.usage[queue], s.quotas.share[queue]
    for resource in range(len(need)):
        if need[resource] > 0 and usage[resource] + need[resource] > share[resource]:
            return resource
    return NONE


@kernel
def _weigh(s: Strict, want: int) -> None:
    """A minimum is each task's own, and then pods in task order."""
    sim, spec, missing = s.sim, s.sim.inputs.jobs[job_of(s, want)], missing_pods(s, want)
    for resource in range(len(s.trial.need)):
        s.trial.need[resource] = 0
    if is_simple(s, want):
        _ask(s, want, max(missing, 1))
        return
    for task in range(spec.first_task, spec.end_task):
        missing -= _ask(s, task, sim.inputs.tasks[task].minimum - sim.task_pods[task])
    for task in range(spec.first_task, spec.end_task):
        others = sim.inputs.tasks[task].replicas - max(sim.inputs.tasks[task].minimum, sim.task_pods[task])
        missing -= _ask(s, task, min(missing, others))


@kernel
def _ask(s: Strict, task: int, pods: int) -> int:
    request, pods = s.sim.requests[s.sim.inputs.tasks[task].shape], max(pods, 0)
    for resource in range(len(request)):
        s.trial.need[resource] += pods * request[resource]
    return pods
