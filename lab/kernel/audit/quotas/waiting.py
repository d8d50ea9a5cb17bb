"""Tests whether a job that waits for admission would fit the quotas, as they are or with some of them freed."""

from lab.kernel.audit.efficiency.first_fit import place_pods, roll_back
from lab.kernel.audit.quotas.ledger import (
    enter,
    enter_job,
    follow_revisions,
    is_borrowing,
    join_flavors,
    most_to_enter,
    parent_of,
    quota_node_of,
    rounded_request,
    row_of,
    verdict_on,
)
from lab.kernel.audit.state import Audit
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.quotas import Stop

FLAVOR_STEPS = 20  # trying a flavor costs as much as so many visits to a node


@kernel
def may_be_admitted(a: Audit, job: int) -> bool:
    """Whether the job's queue exists, takes the job, and has not been stopped by the operator."""
    follow_revisions(a)
    quotas, quota_node = a.inputs.quotas, quota_node_of(a, job)
    if verdict_on(a, job) != Reason.NO_REASON:
        return False
    if quota_node == NONE or not quotas.quota_nodes[row_of(a, quota_node)].is_active:
        return False
    if not quotas.layouts[a.position.trace].holds_jobs or quotas.local_of[job] == NONE:
        return True
    return quotas.local_stops[quotas.revisions[a.ledger.place.revision].first_local + quotas.local_of[job]] == Stop.NONE


@kernel
def fits_quotas(a: Audit, job: int, within_nominal: bool) -> bool:
    """Whether the job's minimum fits, with each resource group on the first flavor that has room.

    With `within_nominal`, it must fit its queue's nominal quota instead, whatever other queues use.
    """
    spec, ledger, does_fit = a.inputs.jobs[job], a.ledger, True
    for task in range(spec.first_task, spec.end_task):
        ledger.pods[task] = a.inputs.tasks[task].own_minimum
        for resource in range(len(a.total)):
            ledger.flavors[task][resource] = NONE
        for resource in range(len(a.total)):
            if (
                does_fit
                and ledger.flavors[task][resource] == NONE
                and ledger.pods[task] * rounded_request(a, task)[resource] > 0
            ):
                does_fit = _find_flavor(a, job, task, resource, within_nominal)
    enter_job(a, job, -1, False)
    return does_fit


@kernel
def _find_flavor(a: Audit, job: int, task: int, resource: int, within_nominal: bool) -> bool:
    """Adds the task's usage under the first flavor with room, and returns whether there is one."""
    quotas, row, place = a.inputs.quotas, row_of(a, quota_node_of(a, job)), 0
    leader, first_flavor = quotas.leaders[row][resource], quotas.revisions[a.ledger.place.revision].first_flavor
    if leader == NONE:
        return not a.inputs.divisible[resource]
    choices, constraint = (
        quotas.choices[row * len(a.total) + leader],
        a.inputs.shapes[a.inputs.tasks[task].shape].constraint,
    )
    while choices[place] != NONE:
        flavor, place = choices[place], place + 1
        a.efficiency.progress.steps += FLAVOR_STEPS
        if quotas.suits[quotas.flavors[first_flavor + flavor].kind][constraint]:
            if _enter_group(a, job, task, leader, flavor, 1, within_nominal):
                return True
            _enter_group(a, job, task, leader, flavor, -1, within_nominal)
    return False


@kernel
def _enter_group(a: Audit, job: int, task: int, leader: int, flavor: int, sign: int, within_nominal: bool) -> bool:
    quota_node, has_room = quota_node_of(a, job), True
    for resource in range(leader, len(a.total)):
        amount, fr = a.ledger.pods[task] * rounded_request(a, task)[resource], flavor * len(a.total) + resource
        if amount > 0 and a.inputs.quotas.leaders[row_of(a, quota_node)][resource] == leader:
            overrun = enter(a, quota_node, fr, sign * amount)
            has_room &= not is_borrowing(a, quota_node, fr) if within_nominal else overrun == NONE
            a.ledger.flavors[task][resource] = flavor if sign > 0 else NONE
    return has_room


@kernel
def quota_left(a: Audit, quota_node: int, resource: int, within_nominal: bool) -> int:
    """The most of a resource that `fits_quotas` could find for one task, under any flavor."""
    row, most, place = row_of(a, quota_node), 0, 0
    leader = a.inputs.quotas.leaders[row][resource]
    if leader == NONE:
        return 0 if a.inputs.divisible[resource] else NEVER
    choices = a.inputs.quotas.choices[row * len(a.total) + leader]
    while choices[place] != NONE:
        fr, place = choices[place] * len(a.total) + resource, place + 1
        nominal_left = a.ledger.quota[quota_node][fr] - a.ledger.usage[quota_node][fr]
        most = max(most, nominal_left if within_nominal else most_to_enter(a, quota_node, fr))
    return most


@kernel
def fits_nodes(a: Audit, job: int) -> bool:
    """Whether the job fits the nodes of the flavors that `fits_quotas` has just chosen."""
    all_fit = True
    join_flavors(a, job)
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        all_fit = all_fit and place_pods(a, task, a.ledger.pods[task], False) == a.ledger.pods[task]
    return roll_back(a, all_fit, False)


@kernel
def surplus_holder(a: Audit, job: int) -> int:
    """Returns a job whose surplus keeps this one out of the quotas, or NONE.

    Only jobs of the same queue and of no higher priority count.
    """
    holder = _enter_surplus(a, job, -1)
    does_fit = holder != NONE and fits_quotas(a, job, False)
    _enter_surplus(a, job, 1)
    return holder if does_fit else NONE


@kernel
def _enter_surplus(a: Audit, job: int, sign: int) -> int:
    holder, other = NONE, a.ledger.first_elastic[quota_node_of(a, job)]
    while other != NONE:
        a.efficiency.progress.steps += 1
        if a.inputs.jobs[other].priority <= a.inputs.jobs[job].priority:
            holder = other
            enter_job(a, other, sign, True)
        other = a.ledger.admissions[other].next
    return holder


@kernel
def lent_resource(a: Audit, job: int) -> int:
    """Returns a resource that the job lacks within its nominal quota because another queue borrows it, or NONE."""
    ledger, quota_node, found = a.ledger, quota_node_of(a, job), NONE
    if not fits_quotas(a, job, True):
        return NONE
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        for resource in range(len(a.total)):
            if ledger.flavors[task][resource] != NONE:
                fr = ledger.flavors[task][resource] * len(a.total) + resource
                amount = ledger.pods[task] * rounded_request(a, task)[resource]
                if enter(a, quota_node, fr, amount) != NONE and _has_borrower(a, quota_node, fr):
                    found = resource
    enter_job(a, job, -1, False)
    return found


@kernel
def _has_borrower(a: Audit, quota_node: int, fr: int) -> bool:
    a.efficiency.progress.steps += a.ledger.place.quota_nodes
    for other in range(a.ledger.place.quota_nodes):
        is_active = a.inputs.quotas.quota_nodes[row_of(a, other)].is_active
        if (
            is_active
            and other != quota_node
            and is_borrowing(a, other, fr)
            and _root_of(a, other) == _root_of(a, quota_node)
        ):
            return True
    return False


@kernel
def _root_of(a: Audit, quota_node: int) -> int:
    while parent_of(a, quota_node) != NONE:
        quota_node = parent_of(a, quota_node)
    return quota_node
