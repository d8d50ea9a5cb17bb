"""Checks no-queue-overuse, no-livelock and the invariants on evictions, from jobs' admissions and releases."""

from lab.kernel.audit.checking import is_on, name_other, report
from lab.kernel.audit.efficiency.state import Check
from lab.kernel.audit.quotas.ledger import (
    enter,
    enter_job,
    follow_revisions,
    limit_of,
    quota_node_of,
    rounded_request,
    verdict_on,
)
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.events import Event, Reason
from lab.kernel.jit import NONE, Table, kernel

MOST_EVICTIONS = 20  # in one instant


@kernel
def judge_admission(a: Audit, event: Event) -> None:
    ledger, spec, quota_node = a.ledger, a.inputs.jobs[event.job], quota_node_of(a, event.job)
    follow_revisions(a)
    ledger.place.upsets += 1
    for task in range(spec.first_task, spec.end_task):
        ledger.pods[task] = a.inputs.tasks[task].own_minimum
        for resource in range(len(a.total)):
            ledger.flavors[task][resource] = NONE
    verdict = verdict_on(a, event.job)
    is_excused = event.reason == Reason.SNAPSHOT or verdict == Reason.UNMANAGED
    if verdict != Reason.NO_REASON and not is_excused:
        report(a, ViolationKind.INADMISSIBLE, event.job, 0, 0)
    for _ in range(event.rows):
        grant, ledger.place.grant = a.log.assignments[ledger.place.grant], ledger.place.grant + 1
        ledger.pods[grant.task], ledger.flavors[grant.task][grant.resource] = grant.pods, grant.flavor
        fr = grant.flavor * len(a.total) + grant.resource
        overrun = enter(a, quota_node, fr, grant.pods * rounded_request(a, grant.task)[grant.resource])
        if overrun != NONE and not is_excused:
            is_excused, kind = True, ViolationKind.OVER_QUOTA if overrun == quota_node else ViolationKind.OVER_COHORT
            violation = report(a, kind, event.job, ledger.usage[overrun][fr], limit_of(a, overrun, fr))
            violation.resource, violation.flavor = grant.resource, grant.flavor
    if not is_excused:
        _judge_coverage(a, event.job)
    ledger.admissions[event.job].pods = event.pods
    if event.pods > spec.minimum:
        _link_elastic(a, event.job, quota_node)
    if ledger.place.evictions > 0:
        _judge_victims(a, event.job)


@kernel
def _judge_coverage(a: Audit, job: int) -> None:
    """Every requested resource except `pods` must have a flavor."""
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        for resource in range(len(a.total)):
            amount = a.ledger.pods[task] * rounded_request(a, task)[resource]
            if amount > 0 and a.ledger.flavors[task][resource] == NONE and a.inputs.divisible[resource]:
                report(a, ViolationKind.WITHOUT_QUOTA, job, amount, 0).resource = resource
                return


@kernel
def judge_release(a: Audit, event: Event) -> None:
    ledger, admission = a.ledger, a.ledger.admissions[event.job]
    follow_revisions(a)
    ledger.place.upsets += admission.evicted_at == a.position.now + 1
    if event.for_job != NONE:
        _judge_eviction(a, event.job, event.for_job)
    if admission.pods > 0:
        count_admission(a, event.job, -1)
    admission.pods = 0
    if event.for_job != NONE and (is_on(a, Check.NO_USELESS_EVICTION) or is_on(a, Check.VICTIM_WAS_BORROWING)):
        ledger.evictions[ledger.place.evictions].job, ledger.evictions[ledger.place.evictions].for_job = (
            event.job,
            event.for_job,
        )
        ledger.place.evictions += 1


@kernel
def count_admission(a: Audit, job: int, sign: int) -> None:
    """Enters an admitted job in the ledger, or takes it out."""
    enter_job(a, job, sign, False)
    if a.ledger.admissions[job].pods > a.inputs.jobs[job].minimum:
        if sign > 0:
            _link_elastic(a, job, quota_node_of(a, job))
        else:
            _unlink_elastic(a, job, quota_node_of(a, job))


@kernel
def _judge_eviction(a: Audit, job: int, for_job: int) -> None:
    admission, victim, preemptor = a.ledger.admissions[job], a.inputs.jobs[job], a.inputs.jobs[for_job]
    admission.evictions = admission.evictions + 1 if admission.evicted_at == a.position.now + 1 else 1
    admission.evicted_at = a.position.now + 1
    if admission.evictions == MOST_EVICTIONS:
        name_other(a, report(a, ViolationKind.EVICTED_FOR_EVER, job, 0, 0), for_job)
    if admission.evictions > 1:
        return
    if victim.queue == preemptor.queue:
        if victim.priority > preemptor.priority and is_on(a, Check.NO_PRIORITY_INVERSION):
            name_other(a, report(a, ViolationKind.OUTRANKED, job, victim.priority, preemptor.priority), for_job)
    elif is_on(a, Check.VICTIM_WAS_BORROWING):
        _judge_borrowing(a, job, for_job)


@kernel
def _judge_borrowing(a: Audit, job: int, for_job: int) -> None:
    """A queue's share is its nominal quota. All victims of one preemptor are judged together."""
    ledger, quota_node, fullest, most = a.ledger, quota_node_of(a, job), NONE, -1.0
    quota, usage, lost = ledger.quota[quota_node], ledger.usage[quota_node], _lost_to(a, quota_node, for_job)
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        for resource in range(len(a.total)):
            fr = ledger.flavors[task][resource] * len(a.total) + resource
            if ledger.flavors[task][resource] != NONE:
                fullness = 2.0 if usage[fr] + lost[fr] > quota[fr] else (usage[fr] + lost[fr]) / quota[fr]
                fullest, most = fr if fullness > most else fullest, max(fullness, most)
    if fullest != NONE and most <= 1:
        violation = report(a, ViolationKind.WITHIN_SHARE, job, usage[fullest] + lost[fullest], quota[fullest])
        violation.resource = fullest % len(a.total)
        name_other(a, violation, for_job)


@kernel
def _lost_to(a: Audit, quota_node: int, for_job: int) -> Table[int]:
    """What the queue's jobs held that were evicted for the job, by FlavorResource. The sum goes on from the last."""
    ledger, lost, losses = a.ledger, a.ledger.lost[quota_node], a.ledger.losses[quota_node]
    if losses.for_job != for_job or losses.upsets != ledger.place.upsets or not a.efficiency.progress.fast_paths:
        losses.for_job, losses.upsets, losses.evictions = for_job, ledger.place.upsets, 0
        for fr in range(len(lost)):
            lost[fr] = 0
    for index in range(losses.evictions, ledger.place.evictions):
        job = ledger.evictions[index].job
        if ledger.evictions[index].for_job == for_job and quota_node_of(a, job) == quota_node:
            for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
                for resource in range(len(a.total) if ledger.admissions[job].pods == 0 else 0):
                    flavor, amount = ledger.flavors[task][resource], rounded_request(a, task)[resource]
                    if flavor != NONE:
                        lost[flavor * len(a.total) + resource] += ledger.pods[task] * amount
    losses.evictions = ledger.place.evictions
    return lost


@kernel
def _return_victim(a: Audit, job: int, sign: int) -> None:
    if a.ledger.admissions[job].pods == 0:
        enter_job(a, job, sign, False)


@kernel
def _judge_victims(a: Audit, job: int) -> None:
    """Reports each victim without whose eviction the newly admitted job would still be within all limits."""
    ledger, kept = a.ledger, 0
    for index in range(ledger.place.evictions):
        if ledger.evictions[index].for_job == job and is_on(a, Check.NO_USELESS_EVICTION):
            enter_job(a, job, -1, False)
            _return_victim(a, ledger.evictions[index].job, 1)
            if enter_job(a, job, 1, False):
                name_other(a, report(a, ViolationKind.SPARE_IN_QUOTA, ledger.evictions[index].job, 0, 0), job)
            _return_victim(a, ledger.evictions[index].job, -1)
    for index in range(ledger.place.evictions):
        eviction = ledger.evictions[index]
        if eviction.for_job != job:
            ledger.evictions[kept].job, ledger.evictions[kept].for_job = eviction.job, eviction.for_job
            kept += 1
    ledger.place.evictions = kept


@kernel
def settle_quota_evictions(a: Audit) -> None:
    """Reports, once, each preemptor that evicted jobs in this instant and was not admitted."""
    evictions = a.ledger.evictions
    for index in range(a.ledger.place.evictions):
        for_job = evictions[index].for_job
        if for_job != NONE and is_on(a, Check.NO_USELESS_EVICTION):
            name_other(a, report(a, ViolationKind.EVICTED_IN_VAIN, evictions[index].job, 0, 0), for_job)
            for later in range(index, a.ledger.place.evictions):
                evictions[later].for_job = NONE if evictions[later].for_job == for_job else evictions[later].for_job
    a.ledger.place.upsets += a.ledger.place.evictions > 0
    a.ledger.place.evictions = 0


@kernel
def _link_elastic(a: Audit, job: int, quota_node: int) -> None:
    admission = a.ledger.admissions[job]
    admission.previous, admission.next = NONE, a.ledger.first_elastic[quota_node]
    if admission.next != NONE:
        a.ledger.admissions[admission.next].previous = job
    a.ledger.first_elastic[quota_node] = job


@kernel
def _unlink_elastic(a: Audit, job: int, quota_node: int) -> None:
    admission = a.ledger.admissions[job]
    if admission.previous == NONE:
        a.ledger.first_elastic[quota_node] = admission.next
    else:
        a.ledger.admissions[admission.previous].next = admission.next
    if admission.next != NONE:
        a.ledger.admissions[admission.next].previous = admission.previous
