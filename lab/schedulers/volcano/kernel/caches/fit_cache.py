"""Lets allocate skip the jobs whose turn would fail and leave no trace. Its record is `FitCache`.

Such a job is *blocked*, by the nodes or by one amount of a quota, and allocate does not look at it again until that may
have changed. For the nodes it keeps a bound on how many of its pods fit, which only nodes that gain room can raise.
Any change to the job itself unblocks it. The first job of a job class stands for them all.
"""

from lab.kernel.events import Reason
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.indexes.blocked_jobs import add_job, remove_job, unblock
from lab.schedulers.volcano.kernel.node_search import most_pods, most_pods_on
from lab.schedulers.volcano.kernel.session.jobs import is_tracked, job_class_of
from lab.schedulers.volcano.kernel.session.resources import or_zero
from lab.schedulers.volcano.kernel.state import Blocked, Blocker, Job, Quota, Volcano
from lab.schedulers.volcano.kernel.tiers import is_within_quotas


@kernel
def rules_out(s: Volcano, job: Job) -> bool:
    """Whether the job cannot get a pod, or its gang. That holds until allocate ends, as it frees no room."""
    if not s.priority_queues.head.skips_jobs or job.nominated > 0 or is_tracked(s, job):
        return False
    if _listed(s, job).blocker != Blocker.NOTHING:
        return True
    is_gang, is_hopeless = job.is_in_job_class and s.fit_cache.head.covers_gangs, True
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if role.pending > 0 and not role.is_best_effort:
            needed = max(role.minimum, job.minimum - job.replicas + role.replicas) if is_gang else 0
            is_decisive = needed > 0 or role.pending == job.pending - job.best_effort
            if not _lacks_room(s, job, role.shape, max(needed, 1), is_decisive):
                is_hopeless = False
            elif is_decisive:
                return True
    return is_hopeless


@kernel
def blocks_nominated(s: Volcano, job: Job) -> bool:
    """As `rules_out`, for a job with a nominated pod. If the nodes block it, its turn still examines one pod."""
    is_plain = job.shape != NONE and not (job.has_task_rules or is_tracked(s, job))
    return (
        s.fit_cache.head.covers_nominated and job.nominated > 0 and is_plain and _lacks_room(s, job, job.shape, 1, True)
    )


@kernel
def _listed(s: Volcano, job: Job) -> Job:
    return s.jobs[s.job_lists.heads[job_class_of(job)].head] if job.is_in_job_class else job


@kernel
def _lacks_room(s: Volcano, job: Job, shape: int, pods: int, blocks: bool) -> bool:
    """Whether the quotas or the nodes lack room for so many pods. With `blocks`, that blocks the job."""
    request, refusal = s.fit_cache.request, s.last_refusal
    for resource in range(len(request)):
        request[resource] = s.requests[shape][resource] * (1 if s.switches.allocatable == Is.FREE else pods)
    if not is_within_quotas(s, job.queue, request):
        if blocks and refusal.resource != NONE:
            entry = _block(s, job, Blocker.DESERVED if refusal.rule == Reason.DESERVED else Blocker.CEILING)
            entry.queue, entry.resource, entry.amount = refusal.queue, refusal.resource, request[refusal.resource]
        return True
    fitting = most_pods(s, shape, pods)
    if blocks and fitting < pods:
        entry = _block(s, job, Blocker.NODES)
        entry.shape, entry.pods, entry.fitting, entry.amount = shape, pods, fitting, s.sim.requests[shape][GPU]
    return fitting < pods


@kernel
def _block(s: Volcano, job: Job, blocker: int) -> Blocked:
    listed = _listed(s, job)
    remove_job(s, listed)
    return add_job(s, listed, blocker)


@kernel
def unblock_jobs(s: Volcano) -> None:
    """Unblocks the jobs that may fit by now."""
    head = s.fit_cache.head
    for index in range(head.vacated):
        node = s.fit_cache.vacated[index]
        s.nodes[node].has_gained_room = False
        _offer_node(s, node)
    head.vacated, head.effects = 0, s.cycle.effects
    if head.has_new_quota:
        head.has_new_quota = False
        _offer_quota(s, Blocker.DESERVED, s.proportion)
        _offer_quota(s, Blocker.CEILING, s.capacity)


@kernel
def _offer_node(s: Volcano, node: int) -> None:
    entries = s.fit_cache.jobs[Blocker.NODES]
    most_gpu = max(s.sim.cluster.free[node][GPU], 0) + max(s.future_gain[node][GPU], 0) + s.slack[GPU]
    for place in range(s.fit_cache.counts[Blocker.NODES] - 1, -1, -1):
        entry = entries[place]
        if entry.amount < most_gpu:
            entry.fitting += most_pods_on(s, entry.shape, node, entry.pods)
            if entry.fitting >= entry.pods:
                unblock(s, s.jobs[entry.job])


@kernel
def _offer_quota(s: Volcano, blocker: int, quota: Quota) -> None:
    entries, limits = (
        s.fit_cache.jobs[blocker],
        quota.deserved if blocker == Blocker.DESERVED else quota.real_capability,
    )
    for place in range(s.fit_cache.counts[blocker] - 1, -1, -1):
        entry = entries[place]
        after = s.accounts.allocated[entry.queue][entry.resource] + entry.amount
        if after - or_zero(limits[entry.queue][entry.resource]) <= s.epsilon[entry.resource] + 1:
            unblock(s, s.jobs[entry.job])
