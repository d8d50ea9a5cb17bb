"""A fast path: tells from the least that it needs that a waiting job, or each of a queue, can neither fit nor preempt.

Each finished job wakes every shape of its tree, and Kueue then nominates them one by one, to park nearly all again.
This is only for layouts with one flavor to a resource, where a nomination that fails leaves no scan memory.
"""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.candidates import is_rival, may_take, weakest_of
from lab.schedulers.kueue.kernel.fair import next_share
from lab.schedulers.kueue.kernel.state import Kueue, Strategy
from lab.schedulers.kueue.kernel.tree import available, borrows, is_within, share, side_of, spare, spec_of, use
from lab.schedulers.kueue.kernel.waiting import job_class_of, measure_least


@kernel
def _applies(s: Kueue) -> bool:
    return s.sim.settings.fast_paths and not s.sim.inputs.quotas.layouts[s.sim.clock.trace].has_choice


@kernel
def has_hope(s: Kueue, queue: int) -> bool:
    member = s.members[queue]
    if not _applies(s):
        return True
    if member.hope_at != s.status.version:
        if member.has_stale_least:
            measure_least(s, queue)
        member.hope_at, member.has_hope = s.status.version, _find_hope(s, queue, s.least[queue])
    return member.has_hope


@kernel
def job_has_hope(s: Kueue, queue: int, job: int) -> bool:
    """In a queue that has."""
    return s.members[queue].job_classes == 1 or not _applies(s) or _find_hope(s, queue, s.needs[job_class_of(s, job)])


@kernel
def _cell(s: Kueue, queue: int, resource: int, need: Table[int]) -> int:
    """NONE unless some is needed, and the victim search sees that."""
    quotas, spec, resources = s.sim.inputs.quotas, s.members[queue].spec, len(s.sim.total)
    leader = quotas.leaders[spec][resource]
    if leader == NONE or resource == s.status.pods or need[resource] == 0:
        return NONE
    return quotas.choices[spec * resources + leader][0] * resources + resource


@kernel
def _find_hope(s: Kueue, queue: int, need: Table[int]) -> bool:
    spec, is_short, is_entitled = spec_of(s, queue), False, True
    for resource in range(len(need)):
        cell = _cell(s, queue, resource, need)
        if cell != NONE and need[resource] > available(s, queue, cell):
            is_short, is_entitled = True, is_entitled and is_within(s, queue, cell, need[resource])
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
    first = s.job_classes[s.members[queue].first_job_class].head
    return weakest != NONE and may_take(spec_of(s, queue).within_queue, jobs[first].priority, jobs[weakest].priority)


@kernel
def _may_have_advantage(s: Kueue, queue: int, need: Table[int]) -> bool:
    reach = s.members[queue].depth  # no job's demand is within quota any deeper
    for resource in range(len(s.sim.total)):
        cell, amount, member = _cell(s, queue, resource, need), need[resource], queue
        while cell != NONE and s.members[member].parent != NONE and not is_within(s, member, cell, amount):
            amount, member = max(amount - spare(s, member, cell), 0), s.members[member].parent
        reach = min(reach, s.members[member].depth)
    return reach > 0


@kernel
def _has_richer_rival(s: Kueue, queue: int, need: Table[int]) -> bool:
    member, found = s.members[queue], False
    if member.depth == 1 and member.richest_at != s.status.version:
        _find_richest(s, queue)
    _add_need(s, queue, need, TAKE)
    if member.depth == 1:  # it is its own side against all
        found = share(s, queue) < member.richest or share(s, queue) <= member.richest_after
    for other in range(s.status.members if member.depth > 1 else 0):
        if not found and is_rival(s, queue, other) and borrows(s, other):
            found = share(s, side_of(s, queue, other)) <= share(s, side_of(s, other, queue))
    _add_need(s, queue, need, GIVE)
    return found


@kernel
def _find_richest(s: Kueue, queue: int) -> None:
    member = s.members[queue]
    member.richest_at, member.richest, member.richest_after = s.status.version, -1.0, -1.0
    for other in range(s.status.members):
        if is_rival(s, queue, other) and borrows(s, other):
            side = side_of(s, other, queue)
            theirs = share(s, side)
            member.richest = max(member.richest, theirs)
            if theirs >= member.richest:
                member.richest_after = max(member.richest_after, next_share(s, other) if side == other else theirs)


@kernel
def _add_need(s: Kueue, queue: int, need: Table[int], sign: int) -> None:
    for resource in range(len(need)):
        if _cell(s, queue, resource, need) != NONE:
            use(s, queue, _cell(s, queue, resource, need), sign * need[resource])
