"""Checks work-conserving, elastic-floor-first, share-reclaimable and admitted-is-placeable, once for each wait.

Waiting jobs are kept in one list for each job class, so one dry run answers for the whole list. A job that runs some of
its pods needs less than the others of its class, and so has a list of its own.
"""

from lab.kernel.audit.checking import charge, is_on, name_other, report
from lab.kernel.audit.efficiency.first_fit import (
    can_be_counted,
    count_places,
    gang_fits,
    is_allowed,
    place_pods,
    pods_of,
    roll_back,
    show_placement,
)
from lab.kernel.audit.efficiency.making_room import find_holder, is_entitled, list_borrowers, list_own_queue
from lab.kernel.audit.efficiency.shares import share_of
from lab.kernel.audit.efficiency.sleeping import falls_asleep, wake_list, wake_sleepers
from lab.kernel.audit.efficiency.state import WAITING_CHECKS, Check, NodeUse
from lab.kernel.audit.pod_affinity import is_linked
from lab.kernel.audit.quotas.waiting import fits_nodes, fits_quotas, lent_resource, may_be_admitted, surplus_holder
from lab.kernel.audit.state import Audit, JobState, Violation, ViolationKind
from lab.kernel.audit.stimuli import last_stimulus
from lab.kernel.jit import NONE, kernel


@kernel
def wait_list_of(a: Audit, job: int) -> int:
    if pods_of(a, job) > 0:
        return len(a.efficiency.wait_lists) - 1 - job
    return a.inputs.jobs[job].job_class - a.inputs.traces[a.position.trace].first_job_class


@kernel
def waits(a: Audit, job: int) -> bool:
    if a.position.has_quotas and (a.ledger.admissions[job].pods > 0 or a.ledger.admissions[job].is_inactive):
        return False
    return a.outcomes[job].job_state < JobState.FINISHED and pods_of(a, job) < a.inputs.jobs[job].minimum


@kernel
def follow_wait(a: Audit, job: int) -> None:
    if job < a.efficiency.progress.next_job:
        info, does_wait = a.efficiency.jobs[job], waits(a, job)
        if info.is_waiting and not (does_wait and info.wait_list == wait_list_of(a, job)):
            _leave(a, job)
        if not does_wait:
            info.reported = 0
        elif not info.is_waiting:
            _join(a, job)


@kernel
def _join(a: Audit, job: int) -> None:
    e, number = a.efficiency, wait_list_of(a, job)
    info, wait_list = e.jobs[job], e.wait_lists[number]
    if pods_of(a, job) > 0:
        wait_list.last = NONE
    info.is_waiting, info.wait_list, info.ahead, info.behind = True, number, wait_list.last, NONE
    if wait_list.last != NONE:
        e.jobs[wait_list.last].behind = job
    wait_list.last = job
    for check in range(WAITING_CHECKS):
        e.unreported[number][check] += info.reported >> check & 1 == 0
    if not wait_list.is_listed:
        wait_list.is_listed, e.listed[e.progress.wait_lists] = True, number
        wait_list.listed_at = e.progress.listings
        e.progress.wait_lists, e.progress.listings = e.progress.wait_lists + 1, e.progress.listings + 1
    wake_list(a, number)


@kernel
def _leave(a: Audit, job: int) -> None:
    e, info = a.efficiency, a.efficiency.jobs[job]
    number = info.wait_list
    info.is_waiting = False
    if info.ahead != NONE:
        e.jobs[info.ahead].behind = info.behind
    if info.behind != NONE:
        e.jobs[info.behind].ahead = info.ahead
    else:
        e.wait_lists[number].last = info.ahead
    for check in range(WAITING_CHECKS):
        e.unreported[number][check] -= info.reported >> check & 1 == 0
    wake_list(a, number)


@kernel
def _drop_lists(a: Audit) -> None:
    """Drops those that are empty, and lets those rest of which no check is due."""
    e, kept = a.efficiency, 0
    for index in range(e.progress.wait_lists):
        number = e.listed[kept] = e.listed[index]
        wait_list = e.wait_lists[number]
        wait_list.is_listed = wait_list.last != NONE
        wait_list.is_resting = wait_list.is_listed and e.progress.may_sleep and pods_of(a, wait_list.last) == 0
        for check in range(WAITING_CHECKS):
            wait_list.is_resting &= not _is_open(a, number, check)
        kept += wait_list.is_listed and not wait_list.is_resting
    e.progress.wait_lists = kept


@kernel
def note_freed(a: Audit, node: int) -> None:
    e = a.efficiency
    if e.freed_at[node] != e.progress.round:
        e.freed_at[node], e.freed[e.progress.freed] = e.progress.round, node
        e.progress.freed += 1


@kernel
def judge_admission(a: Audit, job: int) -> None:
    """Checks that an admitted job fits the empty cluster.

    If the scheduler logs no admissions, a job counts as admitted if it still waits when its first instant ends.
    """
    number, minimum = wait_list_of(a, job), a.inputs.jobs[job].minimum
    known = a.efficiency.placeable[number & (len(a.efficiency.placeable) - 1)]
    flavors, node_changes = _digest_of_flavors(a, job), a.efficiency.progress.node_changes
    if known.wait_list != number or known.tried_at != node_changes or known.flavors != flavors:
        known.wait_list, known.tried_at, known.flavors = number, node_changes, flavors
        known.fits = can_be_counted(a, job) and _has_places(a, a.efficiency.empty, job)
        known.fits = known.fits or gang_fits(a, job, minimum, True) or _may_fit_by_affinity(a, job)
        charge(a, Check.ADMITTED_IS_PLACEABLE)
    if not known.fits:
        report(a, ViolationKind.NEVER_PLACEABLE, job, minimum, 0)


@kernel
def _may_fit_by_affinity(a: Audit, job: int) -> bool:
    """Pod affinity can lead a gang's tasks to other nodes than the first. So it is enough that each fits alone."""
    spec, has_needs = a.inputs.jobs[job], False
    for task in range(spec.first_task, spec.end_task):
        has_needs |= is_linked(a, task) and a.inputs.link_spans[task].has_needs
    pods = 0
    for task in range(spec.first_task, spec.end_task if has_needs else spec.first_task):
        placed = place_pods(a, task, a.inputs.tasks[task].replicas, True)
        if not roll_back(a, placed >= a.inputs.tasks[task].minimum, True):
            return False
        pods += placed
    return has_needs and pods >= spec.minimum


@kernel
def _digest_of_flavors(a: Audit, job: int) -> int:
    digest = 0
    for task in range(a.inputs.jobs[job].first_task, min(a.inputs.jobs[job].end_task, len(a.ledger.flavor_sets))):
        digest = (digest * 10_007 + int(a.ledger.flavor_sets[task])) % (2**47 - 115)
    return digest


@kernel
def judge_waiting(a: Audit) -> None:
    e = a.efficiency
    wake_sleepers(a)
    _drop_lists(a)
    for index in range(e.progress.wait_lists):
        number = e.listed[index]
        job = e.wait_lists[number].last
        if a.position.has_quotas:
            _judge_by_quotas(a, number)
            continue
        if _is_due(a, number, Check.WORK_CONSERVING):
            if _fits(a, job) and gang_fits(a, job, a.inputs.jobs[job].minimum, False):
                _report_list(a, number, Check.WORK_CONSERVING, NONE)
            charge(a, Check.WORK_CONSERVING)
        has_claim = a.inputs.jobs[job].preempts  # on any pod that runs
        if _is_due(a, number, Check.ELASTIC_FLOOR_FIRST) and has_claim:
            if e.queues[a.inputs.jobs[job].queue].surplus > 0 and not _fits(a, job):
                list_own_queue(a, job)
                _report_if_held(a, number, Check.ELASTIC_FLOOR_FIRST, find_holder(a, job, False))
            charge(a, Check.ELASTIC_FLOOR_FIRST)
        if _is_due(a, number, Check.SHARE_RECLAIMABLE) and has_claim and e.progress.follows_pods:
            _judge_share(a, number)
            charge(a, Check.SHARE_RECLAIMABLE)


@kernel
def _judge_by_quotas(a: Audit, number: int) -> None:
    """Under quotas a job waits only for admission. Its pods then take whatever room there is."""
    job, has_nodes = a.efficiency.wait_lists[number].last, a.inputs.traces[a.position.trace].nodes > 0
    for check in range(WAITING_CHECKS):
        if _is_due(a, number, check) and may_be_admitted(a, job):
            if fits_quotas(a, job, False):
                if check == Check.WORK_CONSERVING and (not has_nodes or fits_nodes(a, job)):
                    _report_list(a, number, check, NONE)
            elif check == Check.ELASTIC_FLOOR_FIRST:
                _report_if_held(a, number, check, surplus_holder(a, job))
            elif check == Check.SHARE_RECLAIMABLE and lent_resource(a, job) != NONE:
                _report_list(a, number, check, NONE)
            charge(a, check)


@kernel
def _report_by_quotas(a: Audit, job: int, check: int, holder: int) -> None:
    kind = (ViolationKind.QUOTA_IS_FREE, ViolationKind.SURPLUS_IS_ADMITTED, ViolationKind.QUOTA_IS_LENT)[check]
    violation = report(a, kind, job, a.inputs.jobs[job].minimum, 0)
    if holder != NONE:
        name_other(a, violation, holder)
    if check == Check.SHARE_RECLAIMABLE:
        violation.resource = lent_resource(a, job)


@kernel
def _is_open(a: Audit, number: int, check: int) -> bool:
    is_awake = a.efficiency.wait_lists[number].asleep >> check & 1 == 0
    return is_awake and a.efficiency.unreported[number][check] > 0 and is_on(a, check)


@kernel
def _is_due(a: Audit, number: int, check: int) -> bool:
    return _is_open(a, number, check) and not falls_asleep(a, number, check)


@kernel
def _judge_share(a: Audit, number: int) -> None:
    job = a.efficiency.wait_lists[number].last
    a.efficiency.progress.steps += 2
    if is_entitled(a, job) and not _fits(a, job):
        list_borrowers(a)
        if a.efficiency.dry_run.victim_queues > 0:
            holder = find_holder(a, job, False) if _any_surplus(a) else NONE
            _report_if_held(a, number, Check.SHARE_RECLAIMABLE, find_holder(a, job, True) if holder == NONE else holder)


@kernel
def _any_surplus(a: Audit) -> bool:
    for index in range(a.efficiency.dry_run.victim_queues):
        if a.efficiency.queues[a.efficiency.victim_queues[index]].surplus > 0:
            return True
    return False


@kernel
def _fits(a: Audit, job: int) -> bool:
    """Whether the job fits now. Unlike `gang_fits`, this may leave no witness."""
    spec = a.inputs.jobs[job]
    if not can_be_counted(a, job) or pods_of(a, job) > 0:
        return gang_fits(a, job, spec.minimum, False)
    return is_allowed(a, spec.first_task, spec.minimum) and _has_places(a, a.use, job)


@kernel
def _has_places(a: Audit, use: NodeUse, job: int) -> bool:
    spec = a.inputs.jobs[job]
    return count_places(a, use, spec.first_task, spec.minimum) == spec.minimum


@kernel
def _report_if_held(a: Audit, number: int, check: int, holder: int) -> None:
    if holder != NONE:
        _report_list(a, number, check, holder)


@kernel
def _report_list(a: Audit, number: int, check: int, holder: int) -> None:
    e = a.efficiency
    job, unseen = e.wait_lists[number].last, e.unreported[number][check]
    while unseen > 0:
        info = e.jobs[job]
        if info.reported >> check & 1 == 0:
            unseen -= 1
            if check != Check.SHARE_RECLAIMABLE or info.excused_at != last_stimulus(a) + 1:
                info.reported |= 1 << check
                e.unreported[number][check] -= 1
                _report_wait(a, job, check, holder)
        job = info.ahead


@kernel
def _report_wait(a: Audit, job: int, check: int, holder: int) -> None:
    if a.position.has_quotas and (check != Check.WORK_CONSERVING or a.inputs.traces[a.position.trace].nodes == 0):
        _report_by_quotas(a, job, check, holder)
        return
    missing = a.inputs.jobs[job].minimum - pods_of(a, job)
    violation = report(
        a, (ViolationKind.ROOM_IS_FREE, ViolationKind.SURPLUS_RUNS, ViolationKind.SHARE_IS_LENT)[check], job, missing, 0
    )
    show_placement(a, violation)
    if holder != NONE:
        name_other(a, violation, holder)
    if check == Check.SHARE_RECLAIMABLE:
        _show_borrowing(a, violation)


@kernel
def _show_borrowing(a: Audit, violation: Violation) -> None:
    use, share, most = a.queue_use[violation.other_queue], share_of(a, violation.other_queue), 0.0
    for resource in range(len(use)):
        excess = use[resource] / max(share[resource], 1)
        if a.efficiency.need[resource] > 0 and use[resource] > share[resource] and excess >= most:
            most, violation.resource = excess, resource
            violation.amount, violation.limit = use[resource], share[resource]
