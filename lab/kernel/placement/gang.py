"""Places a job: its whole minimum or nothing, within its queue's capability and its ResourceQuotas."""

from lab.kernel.engine.affinity import domain_of, has_links, needed_key
from lab.kernel.engine.allocations import drop_plan
from lab.kernel.engine.cluster import GIVE, TAKE, charge, pods_allowed, pods_within
from lab.kernel.engine.resource_quotas import charge_limits, copy_limits, record_limits
from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.engine.watch import record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, Table, kernel
from lab.kernel.placement.pods import has_room, place_pods
from lab.kernel.placement.state import Placer


@kernel
def place_job(placer: Placer, cluster: Cluster, job: int, adding: bool, most: int) -> int:
    """A plan that brings the job to at least its minimum and at most `most` pods, or NONE.

    Each task gets its own minimum first. With `adding`, the pods that already run count.
    """
    plan = _place_tasks(placer, cluster, job, adding, most)
    if plan == NONE and placer.sim.settings.has_pod_affinity and placer.placement.pods_planned > 0:
        return _place_in_any_domain(placer, cluster, job, adding, most)
    return plan


@kernel
def _place_in_any_domain(placer: Placer, cluster: Cluster, job: int, adding: bool, most: int) -> int:
    """With pod affinity, a gang's first pod decides where the others may go. So it is tried in each domain."""
    sim, key, plan = placer.sim, needed_key(placer.sim, job), NONE
    was_recording, sim.watch.head.is_recording = sim.watch.head.is_recording, False
    sim.clock.domain_searches += 1
    for node in range(sim.clock.nodes if key != NONE else 0):
        domain = domain_of(sim, key, node)
        if plan == NONE and domain != NONE and sim.tried_domains[domain] != sim.clock.domain_searches:
            sim.clock.first_node = node
            plan = _place_tasks(placer, cluster, job, adding, most)
            if placer.placement.pods_planned > 0:
                sim.tried_domains[domain] = sim.clock.domain_searches
    sim.clock.first_node, sim.watch.head.is_recording = NONE, was_recording
    return plan


@kernel
def _place_tasks(placer: Placer, cluster: Cluster, job: int, adding: bool, most: int) -> int:
    sim, spec = placer.sim, placer.sim.inputs.jobs[job]
    running = sim.jobs[job].pods if adding else 0
    plan, placer.placement.pods_planned = NONE, 0
    complete = running >= spec.minimum
    for task in range(spec.first_task, spec.end_task):
        missing = sim.inputs.tasks[task].minimum - (sim.task_pods[task] if adding else 0)
        if missing > 0 and not complete:
            goal = placer.placement.pods_planned + missing
            if missing == 1 or not _falls_short(placer, cluster, task, missing):
                plan = place_allowed(placer, cluster, plan, task, missing)
            if placer.placement.pods_planned < goal:
                drop_plan(sim, cluster, plan)
                return NONE
    for task in range(spec.first_task, spec.end_task):
        wanted = most - running - placer.placement.pods_planned
        if wanted > 0:
            has = max(sim.task_pods[task] if adding else 0, 0 if complete else sim.inputs.tasks[task].minimum)
            plan = place_allowed(placer, cluster, plan, task, min(wanted, sim.inputs.tasks[task].replicas - has))
    if running + placer.placement.pods_planned < spec.minimum:
        drop_plan(sim, cluster, plan)
        return NONE
    return plan


@kernel
def _falls_short(placer: Placer, cluster: Cluster, task: int, pods: int) -> bool:
    """Fast path: counts the places for a gang's pods, which is far cheaper than planning some and dropping them."""
    sim, spec = placer.sim, placer.sim.inputs.tasks[task]
    if not sim.settings.fast_paths or sim.watch.head.is_recording or sim.settings.has_pod_affinity:
        return False
    if placer.placement.ignores_quotas:
        return not has_room(placer, cluster, spec.shape, pods)
    queue = sim.inputs.jobs[spec.job].queue
    allowed = pods_within(sim.requests[spec.shape], placer.ceiling, cluster.usage[queue], pods)
    return pods_allowed(sim, cluster, queue, spec.shape, allowed) < pods or not has_room(
        placer, cluster, spec.shape, pods
    )


@kernel
def place_allowed(placer: Placer, cluster: Cluster, plan: int, task: int, pods: int) -> int:
    sim, spec = placer.sim, placer.sim.inputs.tasks[task]
    queue, asked, before = sim.inputs.jobs[spec.job].queue, pods, placer.placement.pods_planned
    if not placer.placement.ignores_quotas:
        if sim.watch.head.is_recording:
            _record_limits(placer, cluster, task, pods)
        pods = pods_within(sim.requests[spec.shape], placer.ceiling, cluster.usage[queue], pods)
        pods = pods_allowed(sim, cluster, queue, spec.shape, pods)
    plan = place_pods(placer, cluster, plan, task, pods)
    if sim.watch.head.is_recording and placer.placement.pods_planned - before < pods:
        record_no_node(sim, task, asked, placer.placement.pods_planned - before)
    return plan


@kernel
def is_uniform(placer: Placer, job: int) -> bool:
    """Whether all the job's pods are alike, and heed no others. Only then does more room never hurt the job."""
    spec = placer.sim.inputs.jobs[job]
    return spec.end_task == spec.first_task + 1 and not has_links(placer.sim, spec.first_task)


@kernel
def are_all_uniform(sim: Sim) -> bool:
    return len(sim.inputs.tasks) == len(sim.inputs.jobs) and len(sim.inputs.links) == 0


@kernel
def fits(placer: Placer, cluster: Cluster, job: int) -> bool:
    """Whether the job's minimum could be placed, were none of it running."""
    if placer.sim.settings.fast_paths:
        if not might_fit(placer, cluster, job):
            return False
        if is_uniform(placer, job):
            return True
    plan = place_job(placer, cluster, job, False, placer.sim.inputs.jobs[job].minimum)
    drop_plan(placer.sim, cluster, plan)
    return plan != NONE


@kernel
def might_fit(placer: Placer, cluster: Cluster, job: int) -> bool:
    """Whether each task's minimum would fit, taken alone. If not, less room will not help."""
    spec = placer.sim.inputs.jobs[job]
    for index in range(spec.first_task, spec.end_task):
        task = placer.sim.inputs.tasks[index]
        if not pods_fit(placer, cluster, spec.queue, task.shape, task.minimum):
            return False
    return True


@kernel
def pods_fit(placer: Placer, cluster: Cluster, queue: int, shape: int, pods: int) -> bool:
    return pods_allowed(placer.sim, cluster, queue, shape, pods) == pods and has_room(placer, cluster, shape, pods)


@kernel
def within_capability(placer: Placer, cluster: Cluster, job: int) -> bool:
    """Whether the job's minimum would be allowed, on nodes without limit."""
    sim, spec = placer.sim, placer.sim.inputs.jobs[job]
    if is_uniform(placer, job):
        return (
            pods_allowed(sim, cluster, spec.queue, sim.inputs.tasks[spec.first_task].shape, spec.minimum)
            == spec.minimum
        )
    for resource in range(len(placer.charged)):
        placer.charged[resource] = 0
    copy_limits(sim, job, cluster.limit_usage, sim.resource_quotas.saved)
    missing, within = spec.minimum, True
    for task in range(spec.first_task, spec.end_task):
        pods = sim.inputs.tasks[task].minimum
        within &= _charge_allowed(placer, cluster, task, pods) == pods
        missing -= pods
    for task in range(spec.first_task, spec.end_task):
        extra = sim.inputs.tasks[task].replicas - sim.inputs.tasks[task].minimum
        missing -= _charge_allowed(placer, cluster, task, min(missing, extra))
    charge(sim, cluster, spec.queue, placer.charged, GIVE)
    copy_limits(sim, job, sim.resource_quotas.saved, cluster.limit_usage)
    return within and missing == 0


@kernel
def _charge_allowed(placer: Placer, cluster: Cluster, task: int, pods: int) -> int:
    sim, spec = placer.sim, placer.sim.inputs.tasks[task]
    queue, request = sim.inputs.jobs[spec.job].queue, sim.requests[spec.shape]
    if sim.watch.head.is_recording:
        _record_limits(placer, cluster, task, pods)
    pods = pods_allowed(sim, cluster, queue, spec.shape, pods)
    charge(sim, cluster, queue, request, TAKE * pods)
    charge_limits(sim, cluster.limit_usage, spec.shape, pods)
    for resource in range(len(request)):
        placer.charged[resource] += pods * request[resource]
    return pods


@kernel
def _record_limits(placer: Placer, cluster: Cluster, task: int, pods: int) -> None:
    """Records each quota that refuses the pods of a watched job."""
    sim = placer.sim
    own = queue = sim.inputs.jobs[sim.inputs.tasks[task].job].queue
    while queue != NONE:
        capability = sim.inputs.capability[sim.queues[queue].spec]
        _record_limit(sim, Reason.OVER_CAPABILITY, queue, capability, cluster.usage[queue], task, pods)
        queue = sim.queues[queue].parent
    record_limits(sim, cluster.limit_usage, Stage.ALLOCATE, task, pods)
    _record_limit(sim, Reason.GUARANTEES, own, placer.ceiling, cluster.usage[own], task, pods)


@kernel
def _record_limit(sim: Sim, rule: int, queue: int, limit: Table[int], used: Table[int], task: int, pods: int) -> None:
    """Tests each resource alone, and records those that exceed the limit."""
    request, alone = sim.requests[sim.inputs.tasks[task].shape], sim.watch.request
    for resource in range(len(request)):
        alone[resource] = request[resource]
        if pods_within(alone, limit, used, pods) < pods:
            row = record_refusal(sim.watch, Stage.ALLOCATE, rule, queue, resource)
            row.task, row.asked, row.used = task, pods * request[resource], used[resource]
            row.available = limit[resource] - used[resource]
        alone[resource] = 0


@kernel
def record_no_node(sim: Sim, task: int, asked: int, placed: int) -> None:
    row = record_refusal(sim.watch, Stage.PLACEMENT, Reason.NO_NODE, NONE, NONE)
    row.task, row.asked, row.available = task, asked, placed
