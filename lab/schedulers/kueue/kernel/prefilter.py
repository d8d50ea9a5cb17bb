"""Fast path: skips the nomination of jobs that cannot be admitted.

Each finished job requeues its whole tree, and nearly all those jobs turn out inadmissible again. So each queue keeps
its smallest pending request for each resource. If even that exceeds the available quota, and the queue has nobody to
preempt, all its jobs are inadmissible. A wrong "maybe" only costs time; a wrong "no" would change a decision.

It applies only where each resource has one flavor, since there a failed nomination leaves no scan position behind.
"""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.candidates import first_to_evict, is_victim_queue, satisfies_policy
from lab.schedulers.kueue.kernel.fast_paths import share_bound
from lab.schedulers.kueue.kernel.queue_manager import job_class_of
from lab.schedulers.kueue.kernel.quota_tree import (
    add_usage,
    almost_lca,
    available,
    borrows,
    fits_in_quota,
    local_available,
    share,
    spec_of,
)
from lab.schedulers.kueue.kernel.state import Kueue, Strategy


@kernel
def _applies(s: Kueue) -> bool:
    return s.sim.settings.fast_paths and not s.sim.inputs.quotas.layouts[s.sim.clock.trace].has_choice


@kernel
def may_fit_or_preempt(s: Kueue, queue: int) -> bool:
    """False only if every waiting job of the queue is inadmissible.

    The answer is kept until the usage changes, or a job class joins or leaves the queue.
    """
    quota_node = s.quota_nodes[queue]
    if not _applies(s):
        return True
    if quota_node.lacking_fr != NONE and quota_node.lacking_amount > available(s, queue, quota_node.lacking_fr):
        return False
    if quota_node.prefiltered_at != s.status.version:
        if quota_node.is_min_request_stale:
            _update_queue_min_request(s, queue)
        quota_node.prefiltered_at = s.status.version
        quota_node.passes_prefilter = _may_admit(s, queue, s.queue_min_request[queue])
        if not quota_node.passes_prefilter and quota_node.depth <= 1 and s.configuration.strategy == Strategy.NONE:
            _note_lack(s, queue)
    return quota_node.passes_prefilter


@kernel
def _note_lack(s: Kueue, queue: int) -> None:
    """Notes one amount that is not available. Whether such a queue may preempt depends only on its own jobs."""
    quota_node, request = s.quota_nodes[queue], s.queue_min_request[queue]
    for resource in range(len(request)):
        fr = _fr_of(s, queue, resource, request)
        if fr != NONE and request[resource] > available(s, queue, fr):
            quota_node.lacking_fr, quota_node.lacking_amount = fr, request[resource]
            return


@kernel
def job_may_fit_or_preempt(s: Kueue, queue: int, job: int) -> bool:
    """The same test for one job, in a queue that has passed it."""
    return (
        s.quota_nodes[queue].job_classes == 1
        or not _applies(s)
        or _may_admit(s, queue, s.class_min_request[job_class_of(s, job)])
    )


@kernel
def _fr_of(s: Kueue, queue: int, resource: int, request: Table[int]) -> int:
    """The FlavorResource that the resource is taken from; NONE if it is not requested, or preemption ignores it."""
    quotas, spec, resources = s.sim.inputs.quotas, s.quota_nodes[queue].spec, len(s.sim.total)
    leader = quotas.leaders[spec][resource]
    if leader == NONE or resource == s.status.pods or request[resource] == 0:
        return NONE
    return quotas.choices[spec * resources + leader][0] * resources + resource


@kernel
def _may_admit(s: Kueue, queue: int, request: Table[int]) -> bool:
    """Whether a job of the queue with this request might fit, or find victims."""
    spec, needs_preemption, is_within_nominal = spec_of(s, queue), False, True
    for resource in range(len(request)):
        fr = _fr_of(s, queue, resource, request)
        if fr != NONE and request[resource] > available(s, queue, fr):
            needs_preemption = True
            is_within_nominal = is_within_nominal and fits_in_quota(s, queue, fr, request[resource])
    if not needs_preemption or spec.prefers_preemption or _may_preempt_its_own(s, queue):
        return True
    if spec.within_cohort == Victims.NEVER:
        return False
    if s.configuration.strategy != Strategy.NONE:
        return is_within_nominal or _may_win_on_share(s, queue, request)
    return spec.priority_threshold != -NEVER or _may_have_advantage(s, queue, request)


@kernel
def _may_preempt_its_own(s: Kueue, queue: int) -> bool:
    jobs, first_evicted = s.sim.inputs.jobs, first_to_evict(s, queue)
    first = s.job_classes[s.quota_nodes[queue].first_job_class].head
    return first_evicted != NONE and satisfies_policy(
        spec_of(s, queue).within_queue, jobs[first].priority, jobs[first_evicted].priority
    )


@kernel
def _may_have_advantage(s: Kueue, queue: int, request: Table[int]) -> bool:
    """Whether the request might fit in the quota of a subtree below the root."""
    fitting_depth = s.quota_nodes[queue].depth  # no job's request fits in quota at a greater depth
    for resource in range(len(s.sim.total)):
        fr, amount, quota_node = _fr_of(s, queue, resource, request), request[resource], queue
        while fr != NONE and s.quota_nodes[quota_node].parent != NONE and not fits_in_quota(s, quota_node, fr, amount):
            amount, quota_node = max(amount - local_available(s, quota_node, fr), 0), s.quota_nodes[quota_node].parent
        fitting_depth = min(fitting_depth, s.quota_nodes[quota_node].depth)
    return fitting_depth > 0


@kernel
def _may_win_on_share(s: Kueue, queue: int, request: Table[int]) -> bool:
    """Whether the queue, with the request added, might have a share low enough to preempt another's job."""
    quota_node, found = s.quota_nodes[queue], False
    if quota_node.depth == 1 and quota_node.victim_shares_at != s.status.version:
        _find_max_victim_shares(s, queue)
    _add_request(s, queue, request, TAKE)
    if quota_node.depth == 1:  # so it is itself the subtree that is compared with every other
        found = share(s, queue) < quota_node.max_victim_share or share(s, queue) <= quota_node.max_victim_share_after
    elif quota_node.depth > 1:
        for other in range(s.status.quota_nodes):
            if not found and is_victim_queue(s, queue, other) and borrows(s, other):
                found = share(s, almost_lca(s, queue, other)) <= share(s, almost_lca(s, other, queue))
    _add_request(s, queue, request, GIVE)
    return found


@kernel
def _find_max_victim_shares(s: Kueue, queue: int) -> None:
    quota_node = s.quota_nodes[queue]
    quota_node.victim_shares_at = s.status.version
    quota_node.max_victim_share = -1.0
    quota_node.max_victim_share_after = -1.0
    for other in range(s.status.quota_nodes):
        if is_victim_queue(s, queue, other) and borrows(s, other):
            lca_child = almost_lca(s, other, queue)
            theirs = share(s, lca_child)
            quota_node.max_victim_share = max(quota_node.max_victim_share, theirs)
            if theirs >= quota_node.max_victim_share:
                quota_node.max_victim_share_after = max(
                    quota_node.max_victim_share_after, share_bound(s, other) if lca_child == other else theirs
                )


@kernel
def _add_request(s: Kueue, queue: int, request: Table[int], sign: int) -> None:
    for resource in range(len(request)):
        if _fr_of(s, queue, resource, request) != NONE:
            add_usage(s, queue, _fr_of(s, queue, resource, request), sign * request[resource])


@kernel
def _update_queue_min_request(s: Kueue, quota_node: int) -> None:
    least, number = s.queue_min_request[quota_node], s.quota_nodes[quota_node].first_job_class
    s.quota_nodes[quota_node].is_min_request_stale = False
    for resource in range(len(least)):
        least[resource] = NEVER
    while number != NONE:
        for resource in range(len(least)):
            least[resource] = min(least[resource], s.class_min_request[number][resource])
        number = s.job_classes[number].next
