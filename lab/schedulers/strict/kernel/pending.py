"""What a pending request asks for, whether it fits, and whether it is within its queue's share."""

from lab.kernel.engine.affinity import has_links
from lab.kernel.engine.allocations import drop_plan
from lab.kernel.engine.cluster import pods_allowed, pods_within
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.placement.gang import is_uniform, might_fit, place_allowed, place_job
from lab.kernel.placement.pods import has_room
from lab.kernel.placement.state import Placer
from lab.schedulers.strict.kernel.accounting import set_ceiling
from lab.schedulers.strict.kernel.state import Strict


@kernel
def job_of(s: Strict, pending: int) -> int:
    return s.sim.inputs.tasks[pending].job


@kernel
def queue_of(s: Strict, pending: int) -> int:
    return s.sim.inputs.jobs[job_of(s, pending)].queue


@kernel
def missing_pods(s: Strict, pending: int) -> int:
    """How many pods the job lacks of its minimum. It is 0 for a request to grow."""
    job = job_of(s, pending)
    return max(s.sim.inputs.jobs[job].minimum - s.sim.jobs[job].pods, 0)


@kernel
def is_simple(s: Strict, pending: int) -> bool:
    """Whether all the pods that the request asks for belong to the task that identifies it."""
    return missing_pods(s, pending) == 0 or is_uniform(s.placer, job_of(s, pending))


@kernel
def end_of_tasks(s: Strict, pending: int) -> int:
    """The request is for pods of the tasks from `pending` up to this one."""
    return pending + 1 if missing_pods(s, pending) == 0 else s.sim.inputs.jobs[job_of(s, pending)].end_task


@kernel
def plan_for(s: Strict, placer: Placer, pending: int) -> int:
    set_ceiling(s, queue_of(s, pending))
    if missing_pods(s, pending) == 0:
        placer.placement.pods_planned = 0
        return place_allowed(placer, s.sim.cluster, NONE, pending, 1)
    job = job_of(s, pending)
    return place_job(placer, s.sim.cluster, job, True, s.sim.inputs.jobs[job].minimum)


@kernel
def fits(s: Strict, pending: int) -> bool:
    """Whether the request fits the free nodes and the capabilities, and leaves other queues' guarantees alone."""
    sim, job, queue = s.sim, job_of(s, pending), queue_of(s, pending)
    if sim.settings.fast_paths and is_simple(s, pending) and not has_links(sim, pending):
        shape, pods = sim.inputs.tasks[pending].shape, max(missing_pods(s, pending), 1)
        return within_quotas(s, queue, shape, pods) and has_room(s.placer, sim.cluster, shape, pods)
    if sim.settings.fast_paths and sim.jobs[job].pods == 0 and not might_fit(s.placer, sim.cluster, job):
        return False
    plan = plan_for(s, s.first_fit, pending)
    drop_plan(sim, sim.cluster, plan)
    return plan != NONE


@kernel
def within_quotas(s: Strict, queue: int, shape: int, pods: int) -> bool:
    sim = s.sim
    if s.status.has_guarantees:
        set_ceiling(s, queue)
        if pods_within(sim.requests[shape], s.placer.ceiling, sim.cluster.usage[queue], pods) < pods:
            return False
    return pods_allowed(sim, sim.cluster, queue, shape, pods) == pods


@kernel
def is_deserved(s: Strict, pending: int) -> bool:
    """Whether its queue would stay within its share. Also sets the dry run's `need` and `reclaim_root`."""
    queue, has_share = queue_of(s, pending), False
    _sum_requests(s, pending)
    for resource in range(len(s.dry_run.need)):
        has_share |= s.dry_run.need[resource] > 0 and s.quotas.share[queue][resource] != NEVER
    s.dry_run.head.reclaim_root = reclaim_root(s, queue, s.dry_run.need, 1)
    return has_share and resource_over_share(s, queue, s.dry_run.need, 1) == NONE


@kernel
def reclaim_root(s: Strict, queue: int, request: Table[int], pods: int) -> int:
    """The queue's lowest ancestor that the pods would take above its share, or NONE."""
    level = s.sim.queues[queue].parent
    while level != NONE and resource_over_share(s, level, request, pods) == NONE:
        level = s.sim.queues[level].parent
    return level


@kernel
def resource_over_share(s: Strict, queue: int, request: Table[int], pods: int) -> int:
    usage, share = s.sim.cluster.usage[queue], s.quotas.share[queue]
    for resource in range(len(request)):
        need = pods * request[resource]
        if need > 0 and usage[resource] + need > share[resource]:
            return resource
    return NONE


@kernel
def _sum_requests(s: Strict, pending: int) -> None:
    """Sets the dry run's `need`. A job's minimum is each task's own minimum, and then further pods in task order."""
    sim, spec, missing = s.sim, s.sim.inputs.jobs[job_of(s, pending)], missing_pods(s, pending)
    for resource in range(len(s.dry_run.need)):
        s.dry_run.need[resource] = 0
    if is_simple(s, pending):
        _add_request(s, pending, max(missing, 1))
        return
    for task in range(spec.first_task, spec.end_task):
        missing -= _add_request(s, task, sim.inputs.tasks[task].minimum - sim.task_pods[task])
    for task in range(spec.first_task, spec.end_task):
        others = sim.inputs.tasks[task].replicas - max(sim.inputs.tasks[task].minimum, sim.task_pods[task])
        missing -= _add_request(s, task, min(missing, others))


@kernel
def _add_request(s: Strict, task: int, pods: int) -> int:
    request, pods = s.sim.requests[s.sim.inputs.tasks[task].shape], max(pods, 0)
    for resource in range(len(request)):
        s.dry_run.need[resource] += pods * request[resource]
    return pods
