"""A shortcut: tells that no waiting job of a queue can fit or preempt, from the least that any of them needs.

Each finished job wakes every shape of its tree, and Kueue then nominates them one by one, to park nearly all again.
This is only for layouts with one flavor to a resource, where a nomination that fails leaves no scan memory.
"""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.quotas import Victims
from lab.kernel.schedulers.common.lanes import last_of
from lab.kernel.schedulers.kueue.candidates import is_rival, may_take
from lab.kernel.schedulers.kueue.demands import GIVE, TAKE
from lab.kernel.schedulers.kueue.state import Kueue, Strategy
from lab.kernel.schedulers.kueue.tree import available, borrows, is_within, share, side_of, spare, spec_of, use
from lab.kernel.schedulers.kueue.waiting import measure_least


@kernel
def has_hope(s: Kueue, queue: int) -> bool:
    member = s.members[queue]
    if not s.sim.settings.shortcuts or s.sim.inputs.quotas.layouts[s.sim.clock.trace].has_choice:
        return True
    if member.hope_at != s.clock.version:
        if member.has_stale_least:
            measure_least(s, queue)
        member.hope_at, member.has_hope = s.clock.version, _find_hope(s, queue)
    return member.has_hope


@kernel
def _cell(s: Kueue, queue: int, resource: int) -> int:
    """NONE unless every waiting job claims some, and the victim search sees that."""
    quotas, spec, resources = s.sim.inputs.quotas, s.members[queue].spec, len(s.sim.total)
    leader = quotas.leaders[spec][resource]
    if leader == NONE or resource == s.clock.pods or s.least[queue][resource] == 0:
        return NONE
    return quotas.choices[spec * resources + leader][0] * resources + resource


@kernel
def _find_hope(s: Kueue, queue: int) -> bool:
    spec, is_short, is_entitled = spec_of(s, queue), False, True
    for resource in range(len(s.sim.total)):
        cell, least = _cell(s, queue, resource), s.least[queue][resource]
        if cell != NONE and least > available(s, queue, cell):
            is_short, is_entitled = True, is_entitled and is_within(s, queue, cell, least)
    if not is_short or spec.prefers_preemption or _may_preempt_its_own(s, queue):
        return True
    if spec.within_cohort == Victims.NEVER:
        return False
    if s.configuration.strategy != Strategy.NONE:
        return is_entitled or _has_richer_rival(s, queue)
    return spec.weak_up_to != -NEVER or _may_have_advantage(s, queue)


@kernel
def _may_preempt_its_own(s: Kueue, queue: int) -> bool:
    jobs, weakest = s.sim.inputs.jobs, last_of(s.admitted, queue)
    first = s.lanes[s.members[queue].first_lane].head
    return weakest != NONE and may_take(spec_of(s, queue).within_queue, jobs[first].priority, jobs[weakest].priority)


@kernel
def _may_have_advantage(s: Kueue, queue: int) -> bool:
    reach = s.members[queue].depth  # no job's demand is within quota any deeper
    for resource in range(len(s.sim.total)):
        cell, amount, member = _cell(s, queue, resource), s.least[queue][resource], queue
        while cell != NONE and s.members[member].parent != NONE and not is_within(s, member, cell, amount):
            amount, member = max(amount - spare(s, member, cell), 0), s.members[member].parent
        reach = min(reach, s.members[member].depth)
    return reach > 0


@kernel
def _has_richer_rival(s: Kueue, queue: int) -> bool:
    _add_least(s, queue, TAKE)
    found = False
    for other in range(s.clock.members):
        if not found and is_rival(s, queue, other) and borrows(s, other):
            found = share(s, side_of(s, queue, other)) <= share(s, side_of(s, other, queue))
    _add_least(s, queue, GIVE)
    return found


@kernel
def _add_least(s: Kueue, queue: int, sign: int) -> None:
    for resource in range(len(s.sim.total)):
        if _cell(s, queue, resource) != NONE:
            use(s, queue, _cell(s, queue, resource), sign * s.least[queue][resource])
