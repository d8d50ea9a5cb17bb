"""Flavor assignment: for each pod set and resource group, a scan over the queue's flavors."""

from lab.kernel.engine.watch import record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE, KernelEnum, kernel
from lab.kernel.quotas import QuotaNodeSpec, Victims
from lab.schedulers.kueue.kernel.candidates import put_back
from lab.schedulers.kueue.kernel.classical import search_classically
from lab.schedulers.kueue.kernel.demands import claim_on, request_of
from lab.schedulers.kueue.kernel.fair import search_fairly
from lab.schedulers.kueue.kernel.quota_tree import available, lender, queue_of, spec_of
from lab.schedulers.kueue.kernel.state import Grade, Kueue, Mode, Strategy

TRIED, BEST = 0, 1
LEVELS = 1000  # above the height of any tree


class Kind(KernelEnum):
    NONE = 0
    STUCK = 1
    PREEMPT = 2
    RECLAIM = 3
    FIT = 4


@kernel
def search_victims(s: Kueue, row: int) -> bool:
    if s.status.is_looping:
        return False
    return search_classically(s, row) if s.configuration.strategy == Strategy.NONE else search_fairly(s, row)


@kernel
def assign_flavors(s: Kueue, queue: int) -> None:
    """For the queue's head, at the counts that its pod sets now have."""
    head, spec = s.heads[queue], s.sim.inputs.jobs[s.heads[queue].job]
    head.mode, head.level, head.claims = Mode.FIT, 0, 0
    for task in range(spec.first_task, spec.end_task):
        _forget(s, task)
    for task in range(spec.first_task, spec.end_task):
        if not _assign_pod_set(s, queue, task):
            _forget(s, task)
            head.mode = Mode.NO_FIT
            return
        _claim(s, queue, task)


@kernel
def _forget(s: Kueue, task: int) -> None:
    for resource in range(len(s.sim.total)):
        s.pod_sets.flavors[task][resource] = NONE
        if s.pod_sets.next_memory[task][resource] != 0:
            s.pod_sets.next_memory[task][resource] = 0


@kernel
def _asks_for(s: Kueue, task: int, resource: int) -> bool:
    return s.pod_sets.counts[task] > 0 and request_of(s, task)[resource] > 0


@kernel
def _assign_pod_set(s: Kueue, queue: int, task: int) -> bool:
    leaders = s.sim.inputs.quotas.leaders[s.quota_nodes[queue].spec]
    for resource in range(len(leaders)):
        if not _asks_for(s, task, resource) or s.pod_sets.flavors[task][resource] != NONE:
            continue
        if leaders[resource] != NONE:
            if not _scan(s, queue, task, leaders[resource]):
                return False
        elif resource != s.status.pods:
            _object(s, Reason.UNCOVERED, NONE, resource, s.pod_sets.counts[task] * request_of(s, task)[resource], 0)
            return False
    return True


@kernel
def _claim(s: Kueue, queue: int, task: int) -> None:
    head = s.heads[queue]
    for resource in range(len(s.sim.total)):
        flavor, grade = s.pod_sets.flavors[task][resource], s.grades[BEST][resource]
        if flavor != NONE:
            claim = claim_on(s, queue, flavor, resource)
            head.claims += claim.amount == 0
            claim.amount += s.pod_sets.counts[task] * request_of(s, task)[resource]
            claim.is_short |= grade.kind != Kind.FIT
            head.level = max(head.level, grade.level)


@kernel
def _scan(s: Kueue, queue: int, task: int, leader: int) -> bool:
    quotas, spec = s.sim.inputs.quotas, spec_of(s, queue)
    choices = quotas.choices[s.quota_nodes[queue].spec * len(s.sim.total) + leader]
    place, best, best_kind, stops = s.pod_sets.memory[task][leader], 0, int(Kind.NONE), False
    notes = s.sim.watch.head.refusals
    while choices[place] != NONE and not stops:
        flavor, place = choices[place], place + 1
        if not suits(s, flavor, task):
            continue
        worst = _grade_flavor(s, queue, task, leader, flavor)
        may_stop = worst.kind == Kind.FIT or (worst.kind > Kind.STUCK and spec.stops_on_preempt)
        stops = may_stop and (worst.level == 0 or spec.stops_on_borrow)
        if stops or _merit(spec, worst) > best:
            best, best_kind = _merit(spec, worst), worst.kind
            _choose(s, queue, task, leader, flavor)
    if choices[place] != NONE:
        s.pod_sets.next_memory[task][leader] = place
    if best_kind != Kind.FIT:
        s.heads[queue].mode = Mode.PREEMPT
    else:
        s.sim.watch.head.refusals = notes  # the flavors before the one that fits hold nothing up
    return best_kind != Kind.NONE


@kernel
def suits(s: Kueue, flavor: int, task: int) -> bool:
    inputs = s.sim.inputs
    kind = inputs.quotas.flavors[inputs.quotas.revisions[s.status.revision].first_flavor + flavor].kind
    return inputs.quotas.suits[kind][inputs.shapes[inputs.tasks[task].shape].constraint]


@kernel
def _is_in_group(s: Kueue, queue: int, task: int, leader: int, resource: int) -> bool:
    return s.sim.inputs.quotas.leaders[s.quota_nodes[queue].spec][resource] == leader and _asks_for(s, task, resource)


@kernel
def _choose(s: Kueue, queue: int, task: int, leader: int, flavor: int) -> None:
    for resource in range(leader, len(s.sim.total)):
        if _is_in_group(s, queue, task, leader, resource):
            tried, best = s.grades[TRIED][resource], s.grades[BEST][resource]
            s.pod_sets.flavors[task][resource], best.kind, best.level = flavor, tried.kind, tried.level


@kernel
def _merit(spec: QuotaNodeSpec, grade: Grade) -> int:
    if grade.kind == Kind.NONE:
        return 0
    if spec.prefers_preemption and grade.kind != Kind.STUCK:
        return (2 * LEVELS - grade.level) * LEVELS + grade.kind
    return grade.kind * LEVELS - grade.level


@kernel
def _grade_flavor(s: Kueue, queue: int, task: int, leader: int, flavor: int) -> Grade:
    """The worst of its cells."""
    spec, grades, worst = spec_of(s, queue), s.grades[TRIED], NONE
    for resource in range(leader, len(s.sim.total)):
        if _is_in_group(s, queue, task, leader, resource):
            amount = s.pod_sets.counts[task] * request_of(s, task)[resource]
            _grade_cell(s, queue, flavor, resource, amount + claim_on(s, queue, flavor, resource).amount)
            if worst == NONE or _merit(spec, grades[resource]) < _merit(spec, grades[worst]):
                worst = resource
            if grades[resource].kind == Kind.NONE:
                break
    return grades[worst]


@kernel
def _grade_cell(s: Kueue, queue: int, flavor: int, resource: int, amount: int) -> None:
    grade, fr = s.grades[TRIED][resource], flavor * len(s.sim.total) + resource
    source, room = s.quota_nodes[lender(s, queue, fr, amount)], available(s, queue, fr)
    grade.kind, grade.level = Kind.FIT, source.height
    if amount > s.tree.potential_available[queue][fr]:
        grade.kind = Kind.NONE
        _object(s, Reason.CEILING, flavor, resource, amount, s.tree.potential_available[queue][fr])
    elif amount > room:
        _object(s, Reason.QUOTA, flavor, resource, amount, room)
        if (
            amount > s.tree.subtree_quota[queue][fr]
            and source.parent == NONE
            and not _preempts_while_borrowing(s, queue)
        ):
            grade.kind = Kind.NONE
        else:
            _grade_by_search(s, queue, flavor, resource, amount)


@kernel
def _preempts_while_borrowing(s: Kueue, queue: int) -> bool:
    spec = spec_of(s, queue)
    return spec.weak_up_to != -NEVER or (
        s.configuration.strategy != Strategy.NONE and spec.within_cohort != Victims.NEVER
    )


@kernel
def _grade_by_search(s: Kueue, queue: int, flavor: int, resource: int, amount: int) -> None:
    row, grade, first = len(s.heads) - 1, s.grades[TRIED][resource], s.status.victims
    probe = s.heads[row]
    probe.queue, probe.job, probe.claims = queue, s.heads[queue].job, 0
    claim = claim_on(s, row, flavor, resource)
    probe.claims, claim.amount, claim.is_short, claim.is_searched = 1, amount, True, True
    if s.status.is_hasty or not search_victims(s, row):
        grade.kind = Kind.STUCK
        return
    grade.kind, grade.level = Kind.RECLAIM, s.quota_nodes[lender(s, queue, claim.fr, amount)].height
    for index in range(first, s.status.victims):
        if queue_of(s, s.victims[index]) == queue:
            grade.kind = Kind.PREEMPT
    put_back(s, first)
    s.status.victims = first


@kernel
def _object(s: Kueue, rule: int, flavor: int, resource: int, asked: int, room: int) -> None:
    """The first one stands. A watched job has each noted."""
    if s.sim.watch.head.is_recording:
        row = record_refusal(
            s.sim.watch, Stage.ADMISSION, rule, s.sim.inputs.jobs[s.sim.watch.head.subject].queue, resource
        )
        row.flavor, row.asked, row.available = flavor, asked, room
    objection = s.objection
    if objection.rule == Reason.NO_REASON:
        objection.rule, objection.resource, objection.asked, objection.available = rule, resource, asked, room
