"""work-conserving, elastic-floor-first, share-reclaimable and admitted-is-placeable. Each reports a wait once."""

from lab.kernel.audit.efficiency.effort import charge, is_on
from lab.kernel.audit.efficiency.first_fit import gang_fits, pods_of, request_of, room_for, show_placement
from lab.kernel.audit.efficiency.lenders import is_entitled, list_borrowers, list_own_queue
from lab.kernel.audit.efficiency.limits import pods_in_limits
from lab.kernel.audit.efficiency.lines import drop_empty_lines, line_of
from lab.kernel.audit.efficiency.making_room import find_holder
from lab.kernel.audit.efficiency.shares import share_of
from lab.kernel.audit.efficiency.state import WAITING_CHECKS, Check
from lab.kernel.audit.findings import name_other, report
from lab.kernel.audit.quotas.waiting import fits_nodes, fits_quotas, lent_resource, may_be_admitted, surplus_holder
from lab.kernel.audit.state import Audit, Finding, Violation
from lab.kernel.jit import NONE, kernel


@kernel
def judge_admission(a: Audit, job: int) -> None:
    """Without admissions in the log, it is for a job that still waits when the instant of its submission ends."""
    line, minimum = a.efficiency.lines[line_of(a, job)], a.inputs.jobs[job].minimum
    if line.tried_empty_at != a.efficiency.progress.node_changes:
        line.tried_empty_at, line.fits_empty = a.efficiency.progress.node_changes, gang_fits(a, job, minimum, True)
        charge(a, Check.ADMITTED_IS_PLACEABLE)
    if not line.fits_empty:
        report(a, Finding.NEVER_PLACEABLE, job, minimum, 0)


@kernel
def judge_waiting(a: Audit) -> None:
    e = a.efficiency
    drop_empty_lines(a)
    for index in range(e.progress.lines):
        number = e.listed[index]
        job = e.lines[number].last
        if a.position.has_quotas:
            _judge_by_quotas(a, number)
            continue
        if _is_open(a, number, Check.WORK_CONSERVING):
            if _fits(a, number):
                _report_line(a, number, Check.WORK_CONSERVING, NONE)
            charge(a, Check.WORK_CONSERVING)
        if _is_open(a, number, Check.ELASTIC_FLOOR_FIRST) and e.queues[a.inputs.jobs[job].queue].surplus > 0:
            if not _fits(a, number):
                list_own_queue(a, job)
                _accuse(a, number, Check.ELASTIC_FLOOR_FIRST, find_holder(a, job, False))
            charge(a, Check.ELASTIC_FLOOR_FIRST)
        if _is_open(a, number, Check.SHARE_RECLAIMABLE) and e.progress.follows_seats:
            _judge_share(a, number)
            charge(a, Check.SHARE_RECLAIMABLE)


@kernel
def _judge_by_quotas(a: Audit, number: int) -> None:
    """Under Kueue a job waits for quota, and an admitted one's pods take whatever room there is."""
    job, has_nodes = a.efficiency.lines[number].last, a.inputs.traces[a.position.trace].nodes > 0
    for check in range(WAITING_CHECKS):
        if _is_open(a, number, check) and may_be_admitted(a, job):
            if fits_quotas(a, job, False):
                if check == Check.WORK_CONSERVING and (not has_nodes or fits_nodes(a, job)):
                    _report_line(a, number, check, NONE)
            elif check == Check.ELASTIC_FLOOR_FIRST:
                _accuse(a, number, check, surplus_holder(a, job))
            elif check == Check.SHARE_RECLAIMABLE and lent_resource(a, job) != NONE:
                _report_line(a, number, check, NONE)
            charge(a, check)


@kernel
def _report_by_quotas(a: Audit, job: int, check: int, holder: int) -> None:
    finding = (Finding.QUOTA_IS_FREE, Finding.SURPLUS_IS_ADMITTED, Finding.QUOTA_IS_LENT)[check]
    violation = report(a, finding, job, a.inputs.jobs[job].minimum, 0)
    if holder != NONE:
        name_other(a, violation, holder)
    if check == Check.SHARE_RECLAIMABLE:
        violation.resource = lent_resource(a, job)


@kernel
def _is_open(a: Audit, number: int, check: int) -> bool:
    return a.efficiency.unreported[number][check] > 0 and is_on(a, check)


@kernel
def _judge_share(a: Audit, number: int) -> None:
    job = a.efficiency.lines[number].last
    a.efficiency.progress.steps += 2
    if is_entitled(a, job):
        list_borrowers(a)
        if a.efficiency.sketch.lenders > 0 and not _fits(a, number):
            holder = find_holder(a, job, False) if _any_surplus(a) else NONE
            _accuse(a, number, Check.SHARE_RECLAIMABLE, find_holder(a, job, True) if holder == NONE else holder)


@kernel
def _any_surplus(a: Audit) -> bool:
    for index in range(a.efficiency.sketch.lenders):
        if a.efficiency.queues[a.efficiency.lenders[index]].surplus > 0:
            return True
    return False


@kernel
def _fits(a: Audit, number: int) -> bool:
    """Like pods that found too few nodes in the last round need a node that has gained room since."""
    e, line = a.efficiency, a.efficiency.lines[number]
    job, spec = line.last, a.inputs.jobs[line.last]
    if not e.progress.fast_paths or spec.end_task > spec.first_task + 1 or pods_of(a, job) > 0:
        return gang_fits(a, job, spec.minimum, False)
    e.progress.steps += 1
    if line.no_room_at == e.progress.round - 1 and not _has_gained_room(a, spec.first_task):
        line.no_room_at = e.progress.round
    if line.no_room_at == e.progress.round:
        return False
    missing = spec.minimum - pods_of(a, job)
    if pods_in_limits(a, spec.queue, request_of(a, spec.first_task), missing) < missing:
        return False
    if not gang_fits(a, job, spec.minimum, False):
        line.no_room_at = e.progress.round
    return line.no_room_at != e.progress.round


@kernel
def _has_gained_room(a: Audit, task: int) -> bool:
    for index in range(a.efficiency.progress.freed):
        if room_for(a, a.use, task, a.efficiency.freed[index], 1) > 0:
            return True
    return False


@kernel
def _accuse(a: Audit, number: int, check: int, holder: int) -> None:
    if holder != NONE:
        _report_line(a, number, check, holder)


@kernel
def _report_line(a: Audit, number: int, check: int, holder: int) -> None:
    e = a.efficiency
    job, unseen = e.lines[number].last, e.unreported[number][check]
    while unseen > 0:
        note = e.jobs[job]
        if note.reported >> check & 1 == 0:
            unseen -= 1
            if check != Check.SHARE_RECLAIMABLE or note.excused_at != a.position.now + 1:
                note.reported |= 1 << check
                e.unreported[number][check] -= 1
                _report_wait(a, job, check, holder)
        job = note.ahead


@kernel
def _report_wait(a: Audit, job: int, check: int, holder: int) -> None:
    if a.position.has_quotas and (check != Check.WORK_CONSERVING or a.inputs.traces[a.position.trace].nodes == 0):
        _report_by_quotas(a, job, check, holder)
        return
    missing = a.inputs.jobs[job].minimum - pods_of(a, job)
    violation = report(a, (Finding.ROOM_IS_FREE, Finding.SURPLUS_RUNS, Finding.SHARE_IS_LENT)[check], job, missing, 0)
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
