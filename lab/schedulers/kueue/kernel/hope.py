"""A fast path: tells from the least that it needs that a waiting job, or each of a queue, can neither fit nor preempt.

Each finished job wakes every shape of its tree, and Kueue then nominates them one by one, to park nearly all again.
This is only for layouts with one flavor to a resource, where a nomination that fails leaves no scan memory.
"""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.candidates import is_rival, may_take, weakest_of
from lab.schedulers.kueue.kernel.fair import next_share
from lab.schedulers.kueue.kernel.quota_tree import (
    available,
    borrows,
    is_within,
    local_available,
    share,
    side_of,
    spec_of,
    use,
)
from lab.schedulers.kueue.kernel.state import Kueue, Strategy
from lab.schedulers.kueue.kernel.waiting import job_class_of, measure_least


@kernel
def _applies(s: Kueue) -> bool:
    return s.sim.settings.fast_paths and not s.sim.inputs.quotas.layouts[s.sim.clock.trace].has_choice


@kernel
def has_hope(s: Kueue, queue: int) -> bool:
    quota_node = s.quota_nodes[queue]
    if not _applies(s):
        return True
    if quota_node.hope_at != s.status.version:
        if quota_node.has_stale_least:
            measure_least(s, queue)
        quota_node.hope_at, quota_node.has_hope = s.status.version, _find_hope(s, queue, s.least[queue])
    return quota_node.has_hope


@kernel
def job_has_hope(s: Kueue, queue: int, job: int) -> bool:
    """In a queue that has."""
    return (
        s.quota_nodes[queue].job_classes == 1 or not _applies(s) or _find_hope(s, queue, s.needs[job_class_of(s, job)])
    )


@kernel
def _cell(s: Kueue, queue: int, resource: int, need: Table[int]) -> int:
    """NONE unless some is needed, and the victim search sees that."""
    quotas, spec, resources = s.sim.inputs.quotas, s.quota_nodes[queue].spec, len(s.sim.total)
    leader = quotas.leaders[spec][resource]
    if leader == NONE or resource == s.status.pods or need[resource] == 0:
        return NONE
    return quotas.choices[spec * resources + leader][0] * resources + resource


@kernel
def _find_hope(s: Kueue, queue: int, need: Table[int]) -> bool:
    spec, is_short, is_entitled = spec_of(s, queue), False, True
    for resource in range(len(need)):
        fr = _cell(s, queue, resource, need)
        if fr != NONE and need[resource] > available(s, queue, fr):
            is_short, is_entitled = True, is_entitled and is_within(s, queue, fr, need[resource])
    if not is_short or spec.prefers_preemption or _may_preempt_its_own(s, queue):
        return True
    if spec.within_cohort == Victims.NEVER:
        return False
    if s.configuration.strategy != Strategy.NONE:
        return is_entitled or _has_richer_rival(s, queue, need)
    return spec.weak_up_to != -NEVER or _may_have_advantage(s, queue, need)


@kernel
def _may_preempt_its_own(s: Kueue, queue: int) -> bool:
    jobs, weakest = s.sim.inputs.jobs, weakest_of(s, queue)
    first = s.job_classes[s.quota_nodes[queue].first_job_class].head
    return weakest != NONE and may_take(spec_of(s, queue).within_queue, jobs[first].priority, jobs[weakest].priority)


@kernel
def _may_have_advantage(s: Kueue, queue: int, need: Table[int]) -> bool:
    reach = s.quota_nodes[queue].depth  # no job's demand is within quota any deeper
    for resource in range(len(s.sim.total)):
        fr, amount, quota_node = _cell(s, queue, resource, need), need[resource], queue
        while fr != NONE and s.quota_nodes[quota_node].parent != NONE and not is_within(s, quota_node, fr, amount):
            amount, quota_node = max(amount - local_available(s, quota_node, fr), 0), s.quota_nodes[quota_node].parent
        reach = min(reach, s.quota_nodes[quota_node].depth)
    return reach > 0


@kernel
def _has_richer_rival(s: Kueue, queue: int, need: Table[int]) -> bool:
    quota_node, found = s.quota_nodes[queue], False
    if quota_node.depth == 1 and quota_node.richest_at != s.status.version:
        _find_richest(s, queue)
    _add_need(s, queue, need, TAKE)
    if quota_node.depth == 1:  # it is its own side against all
        found = share(s, queue) < quota_node.richest or share(s, queue) <= quota_node.richest_after
    for other in range(s.status.quota_nodes if quota_node.depth > 1 else 0):
        if not found and is_rival(s, queue, other) and borrows(s, other):
            found = share(s, side_of(s, queue, other)) <= share(s, side_of(s, other, queue))
    _add_need(s, queue, need, GIVE)
    return found


@kernel
def _find_richest(s: Kueue, queue: int) -> None:
    quota_node = s.quota_nodes[queue]
    quota_node.richest_at, quota_node.richest, quota_node.richest_after = s.status.version, -1.0, -1.0
    for other in range(s.status.quota_nodes):
        if is_rival(s, queue, other) and borrows(s, other):
            side = side_of(s, other, queue)
            theirs = share(s, side)
            quota_node.richest = max(quota_node.richest, theirs)
            if theirs >= quota_node.richest:
                quota_node.richest_after = max(
                    quota_node.richest_after, next_share(s, other) if side == other else theirs
                )


@kernel
def _add_need(s: Kueue, queue: int, need: Table[int], sign: int) -> None:
    for resource in range(len(need)):
        if _cell(s, queue, resource, need) != NONE:
            use(s, queue, _cell(s, queue, resource, need), sign * need[resource])
