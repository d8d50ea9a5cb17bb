"""Calls the plugins of each extension point, tier by tier, and combines their answers.

An order function returns a negative number if its first argument goes first.
"""

from lab.kernel.engine.score_cache import invalidate_shape
from lab.kernel.jit import NONE, Table, kernel
from lab.kernel.placement.pod_scores import compare_node, heeds_pods, pod_points, score_by_pods
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is, Plugin
from lab.schedulers.volcano.kernel.plugins import (
    capacity,
    job_plugins,
    node_plugins,
    overcommit,
    proportion,
    quotas,
    resourcequota,
)
from lab.schedulers.volcano.kernel.plugins.guarantees import leaves_guarantees
from lab.schedulers.volcano.kernel.plugins.nodegroup import is_in_groups, nodegroup_score
from lab.schedulers.volcano.kernel.plugins.pod_affinity import admits_task
from lab.schedulers.volcano.kernel.plugins.soft_scores import preference_for, soft_score, soft_taints_on
from lab.schedulers.volcano.kernel.session.jobs import ready_pods
from lab.schedulers.volcano.kernel.session.nodes import fits_future, is_unseen
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano, Vote


@kernel
def has_plugins(s: Volcano, point: int) -> bool:
    return s.conf.chains[point][0] != Plugin.END


@kernel
def update_order_keys(s: Volcano, job: Job) -> None:
    """Computes the two fields of a job that gang and drf order by."""
    job.is_ready = ready_pods(s, job) >= job.minimum
    job.share = job_plugins.dominant_share(s, job) if job.held + job.pipelined > 0 else 0.0


@kernel
def job_order(s: Volcano, one: Job, other: Job) -> float:
    """The plugins' order, without the final tie-break by creation."""
    chain, index, order = s.conf.chains[ExtensionPoint.JOB_ORDER], 0, 0.0
    while order == 0 and chain[index] != Plugin.END:
        if chain[index] == Plugin.PRIORITY:
            order = job_plugins.priority_order(one, other)
        elif chain[index] == Plugin.GANG:
            order = job_plugins.gang_order(one, other)
        elif chain[index] == Plugin.DRF:
            order = job_plugins.drf_order(one, other)
        elif chain[index] == Plugin.SLA:
            order = job_plugins.sla_order(one, other)
        index += 1
    return order


@kernel
def job_precedes(s: Volcano, one: Job, other: Job) -> bool:
    order = job_order(s, one, other)
    return order < 0 if order != 0 else one.created < other.created


@kernel
def queue_precedes(s: Volcano, one: int, other: int) -> bool:
    if s.conf.listed.capacity:
        return _queue_precedes(s, one, other)
    order = proportion.queue_order(s, one, other) if has_plugins(s, ExtensionPoint.QUEUE_ORDER) else 0.0
    return (order < 0) | ((order == 0) & (one < other))  # small enough to be inlined, and with no branch


@kernel
def _queue_precedes(s: Volcano, one: int, other: int) -> bool:
    chain, index, order = s.conf.chains[ExtensionPoint.QUEUE_ORDER], 0, 0.0
    while order == 0 and chain[index] != Plugin.END:
        if chain[index] == Plugin.PROPORTION:
            order = proportion.queue_order(s, one, other)
        elif chain[index] == Plugin.CAPACITY:
            order = capacity.queue_order(s, one, other)
        index += 1
    return order < 0 if order != 0 else one < other


@kernel
def pod_precedes(s: Volcano, one: Pod, other: Pod) -> bool:
    job, other_job = s.jobs[one.job], s.jobs[other.job]
    if has_plugins(s, ExtensionPoint.TASK_ORDER) and job.priority != other_job.priority:
        return job_plugins.priority_order(job, other_job) < 0
    if s.switches.pod_order == Is.INDEX and one.index != other.index:
        return one.index < other.index
    return job.created < other_job.created if one.job != other.job else one.row < other.row


@kernel
def is_valid(s: Volcano, job: Job) -> bool:
    return not s.conf.listed.gang or job_plugins.gang_is_valid(s, job)


@kernel
def is_ready(s: Volcano, job: Job) -> bool:
    return not has_plugins(s, ExtensionPoint.JOB_READY) or job_plugins.gang_is_ready(s, job)


@kernel
def is_overused(s: Volcano, queue: int) -> bool:
    return has_plugins(s, ExtensionPoint.OVERUSED) and proportion.is_overused(s, queue)


@kernel
def is_allocatable(s: Volcano, queue: int, shape: int) -> bool:
    return is_within_quotas(s, queue, s.requests[shape]) and keeps_guarantees(s, queue, shape)


@kernel
def is_within_quotas(s: Volcano, queue: int, request: Table[int]) -> bool:
    chain, index, agree = s.conf.chains[ExtensionPoint.ALLOCATABLE], 0, True
    while agree and chain[index] != Plugin.END:
        if chain[index] == Plugin.PROPORTION:
            agree = proportion.is_allocatable(s, queue, request)
        elif chain[index] == Plugin.CAPACITY:
            agree = capacity.is_allocatable(s, queue, request)
        index += 1
    return agree


@kernel
def keeps_guarantees(s: Volcano, queue: int, shape: int) -> bool:
    is_tested = s.switches.unused_guarantees and has_plugins(s, ExtensionPoint.ALLOCATABLE)
    return not is_tested or leaves_guarantees(s, queue, s.requests[shape])


@kernel
def may_reclaim(s: Volcano, queue: int, shape: int) -> bool:
    gate = s.switches.reclaim_gate
    chain, index = s.conf.chains[ExtensionPoint.PREEMPTIVE], 0
    agree = gate == Is.PREEMPTIVE or is_allocatable(s, queue, shape)
    while agree and gate != Is.ALLOCATABLE and chain[index] != Plugin.END:
        if chain[index] == Plugin.PROPORTION and gate == Is.PREEMPTIVE:
            agree = proportion.is_allocatable(s, queue, s.requests[shape])
        elif chain[index] == Plugin.CAPACITY:
            agree = capacity.may_reclaim(s, queue, s.requests[shape])
        index += 1
    return agree


@kernel
def passes_predicates(s: Volcano, shape: int, node: int, counts_pods: bool) -> bool:
    if not s.sim.cluster.nodes[node].up or (s.cycle.unseen_nodes > 0 and is_unseen(s, node)):
        return False
    if s.conf.listed.nodegroup and not is_in_groups(s, shape, node):
        return False
    return not has_plugins(s, ExtensionPoint.PREDICATE) or (
        node_plugins.matches_selectors(s, shape, node)
        and (not counts_pods or node_plugins.is_under_pod_limit(s, shape, node))
        and (s.sim.clock.affine_task == NONE or admits_task(s, s.sim.clock.affine_task, node, False))
    )


@kernel
def node_score(s: Volcano, shape: int, node: int) -> float:
    chain, index, score = s.conf.chains[ExtensionPoint.NODE_ORDER], 0, 0.0
    while chain[index] != Plugin.END:
        if chain[index] == Plugin.NODEORDER:
            score += node_plugins.nodeorder_score(s, shape, node) + pod_points(s.placer.pod_scores, node)
            if s.shapes[shape].has_soft_taints or s.shapes[shape].has_preference:
                score += soft_score(s, shape, node)
        elif chain[index] == Plugin.NODEGROUP:
            score += nodegroup_score(s, shape, node)
        elif chain[index] == Plugin.BINPACK:
            score += node_plugins.binpack_score(s, shape, node)
        index += 1
    return score


@kernel
def is_starving(s: Volcano, job: Job) -> bool:
    chain, index, agree = s.conf.chains[ExtensionPoint.JOB_STARVING], 0, has_plugins(s, ExtensionPoint.JOB_STARVING)
    while agree and chain[index] != Plugin.END_OF_TIER:
        is_gang = chain[index] == Plugin.GANG
        agree = job_plugins.gang_is_starving(s, job) if is_gang else job_plugins.priority_is_starving(s, job)
        index += 1
    return agree


@kernel
def is_pipelined(s: Volcano, job: Job) -> bool:
    chain, index, is_permitted = s.conf.chains[ExtensionPoint.JOB_PIPELINED], 0, False
    while chain[index] != Plugin.END and not (is_permitted and chain[index] == Plugin.END_OF_TIER):
        plugin, index = chain[index], index + 1
        if plugin == Plugin.GANG and not job_plugins.gang_is_pipelined(s, job):
            return False
        is_permitted |= plugin == Plugin.GANG or (plugin == Plugin.SLA and job_plugins.sla_vote(s, job) == Vote.PERMIT)
    return True


@kernel
def is_enqueueable(s: Volcano, job: Job, is_dry_run: bool) -> bool:
    """A quota's plugin counts the job as soon as it permits it. A dry run returns True there, and counts nothing."""
    minimum, whole = s.min_resources[job.row], s.whole_request[job.row]
    chain, index, is_permitted = s.conf.chains[ExtensionPoint.JOB_ENQUEUEABLE], 0, False
    while chain[index] != Plugin.END and not (is_permitted and chain[index] == Plugin.END_OF_TIER):
        plugin, index = chain[index], index + 1
        if plugin == Plugin.END_OF_TIER:
            continue
        vote = _admission_vote(s, plugin, job, minimum, whole)
        if vote == Vote.REJECT:
            return False
        is_permitted |= vote == Vote.PERMIT
        if plugin == Plugin.RESOURCEQUOTA:
            if is_dry_run:
                return True
            resourcequota.count_admission(s, job)
        if (plugin == Plugin.PROPORTION or plugin == Plugin.CAPACITY) and quotas.counts_admissions(s, job.queue):
            if is_dry_run:
                return True
            _count_admission(s, plugin, job.queue, minimum)
    return True


@kernel
def _admission_vote(s: Volcano, plugin: int, job: Job, minimum: Table[int], whole: Table[int]) -> int:
    if plugin == Plugin.SLA:
        return job_plugins.sla_vote(s, job)
    if plugin == Plugin.OVERCOMMIT:
        permits = overcommit.is_enqueueable(s, job.queue, minimum, whole)
    elif plugin == Plugin.RESOURCEQUOTA:
        permits = resourcequota.is_enqueueable(s, job)
    elif plugin == Plugin.PROPORTION:
        permits = proportion.is_enqueueable(s, job.queue, minimum, whole)
    else:
        permits = capacity.is_enqueueable(s, job.queue, minimum, whole)
    return Vote.PERMIT if permits else Vote.REJECT


@kernel
def _count_admission(s: Volcano, plugin: int, queue: int, minimum: Table[int]) -> None:
    if plugin == Plugin.PROPORTION:
        quotas.count_admission(s, s.proportion, queue, minimum)
        return
    while queue != NONE:
        quotas.count_admission(s, s.capacity, queue, minimum)
        queue = s.queues[queue].parent


@kernel
def is_feasible(s: Volcano, shape: int, node: int) -> bool:
    return fits_future(s, shape, node) and passes_predicates(s, shape, node, True)


@kernel
def suits_other_pods(s: Volcano, pod: Pod, node: int, may_evict: bool) -> bool:
    """The predicates that depend on the pod's task, and not on its shape alone."""
    task = s.roles[pod.role].task
    return admits_task(s, task, node, may_evict) or not has_plugins(s, ExtensionPoint.PREDICATE)


@kernel
def may_evict_on(s: Volcano, pod: Pod, node: int) -> bool:
    """Whether the node passes the predicates that preempt and reclaim apply."""
    return passes_predicates(s, pod.shape, node, not s.switches.pods_scalar) and suits_other_pods(s, pod, node, True)


@kernel
def passes_recheck(s: Volcano, pod: Pod, node: int) -> bool:
    """Under the switch `rechecks_predicates`, whether the evictions so far have resolved what they were meant to."""
    return not s.switches.rechecks_predicates or suits_other_pods(s, pod, node, False)


@kernel
def score_pods_for_evictions(s: Volcano, pod: Pod) -> None:
    """These count in `node_score` until the comparison is ended."""
    task = s.roles[pod.role].task
    if heeds_pods(s.sim, task):
        for node in range(s.sim.clock.nodes):
            if may_evict_on(s, pod, node):
                compare_node(s.placer.pod_scores, node)
        score_by_pods(s.placer.pod_scores, s.sim, s.tally, task, s.conf.pod_weights)


@kernel
def is_scaled(s: Volcano, shape: int) -> bool:
    """Whether a node's score depends on which nodes it is compared with."""
    return s.shapes[shape].has_soft_taints or (s.shapes[shape].has_preference and s.conf.arguments.scales_preference)


@kernel
def rescale_for_evictions(s: Volcano, pod: Pod) -> None:
    """preempt compares all the nodes that pass its predicates."""
    taints, preference = 0, 0
    for node in range(s.sim.clock.nodes):
        if may_evict_on(s, pod, node):
            taints = max(taints, soft_taints_on(s, pod.shape, node))
            preference = max(preference, preference_for(s, pod.shape, node))
    set_scale(s, pod.shape, taints, preference)


@kernel
def set_scale(s: Volcano, shape: int, taints: int, preference: int) -> bool:
    scale = s.shapes[shape]
    if scale.most_taints == taints and scale.most_preference == preference:
        return False
    scale.most_taints, scale.most_preference = taints, preference
    invalidate_shape(s.sim.score_cache, shape)
    return True
