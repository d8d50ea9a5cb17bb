"""Checks no-priority-inversion, victim-was-borrowing and no-useless-eviction on each stop made for another job."""

from lab.kernel.audit.checking import charge, is_on, name_other, report
from lab.kernel.audit.efficiency.first_fit import (
    begin_counting,
    end_counting,
    falls_short,
    gang_fits,
    move_pods,
    place_pods,
    pods_of,
    recount,
    request_of,
    roll_back,
    show_placement,
    spec_of,
)
from lab.kernel.audit.efficiency.shares import has_a_claim, share_of
from lab.kernel.audit.efficiency.state import Check, Eviction
from lab.kernel.audit.queues import is_within
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.audit.stimuli import is_terminating, last_stimulus
from lab.kernel.events import Event, Kind
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NEVER, NONE, kernel


@kernel
def judge_victim(a: Audit, event: Event) -> None:
    """Call this before the stop is accounted for. A stopped job is judged whole, and a shrunk one pod by pod."""
    e, victim, preemptor = a.efficiency, a.inputs.jobs[event.job], a.inputs.jobs[event.for_job]
    is_first = _is_first_of_like_events(a)
    if is_first:
        e.progress.stops_job = pods_of(a, event.job) - _pods_of_like_events(a) < victim.minimum
    if victim.queue == preemptor.queue:
        if victim.priority > preemptor.priority and is_on(a, Check.NO_PRIORITY_INVERSION):
            name_other(
                a, report(a, ViolationKind.OUTRANKED, event.job, victim.priority, preemptor.priority), event.for_job
            )
    elif is_on(a, Check.VICTIM_WAS_BORROWING) and (is_first or not e.progress.stops_job):
        _judge_borrowing(a, event, 0 if e.progress.stops_job else event.pods - 1)
    if e.progress.follows_waiting:
        instant = last_stimulus(a) + 1
        if e.jobs[event.job].reclaimed_at == instant:
            e.jobs[event.job].excused_at = instant
        if victim.queue != preemptor.queue:
            e.jobs[event.for_job].reclaimed_at = instant
    if is_on(a, Check.NO_USELESS_EVICTION):
        eviction = e.evictions[e.progress.evictions]
        eviction.event, eviction.devices, eviction.stops_job = a.position.event, a.position.device, e.progress.stops_job
        eviction.job, eviction.for_job = event.job, event.for_job
        e.progress.evictions += 1


@kernel
def _is_alike(one: Event, other: Event) -> bool:
    return one.kind == other.kind and one.job == other.job and one.for_job == other.for_job and one.time == other.time


@kernel
def _is_first_of_like_events(a: Audit) -> bool:
    return a.position.event == 0 or not _is_alike(a.log.events[a.position.event - 1], a.log.events[a.position.event])


@kernel
def _end_of_like_events(a: Audit) -> int:
    """The index after the run of events that, like this one, start or stop one job for one purpose."""
    end = a.position.event
    while end < a.log.size.events and _is_alike(a.log.events[end], a.log.events[a.position.event]):
        end += 1
    return end


@kernel
def _pods_of_like_events(a: Audit) -> int:
    pods = 0
    for index in range(a.position.event, _end_of_like_events(a)):
        pods += a.log.events[index].pods
    return pods


@kernel
def _judge_borrowing(a: Audit, event: Event, pods_gone: int) -> None:
    queue, request = a.inputs.jobs[event.job].queue, request_of(a, event.task)
    level = queue
    while level == queue or not is_within(a, a.inputs.jobs[event.for_job].queue, level):
        if has_a_claim(a, level):
            share, fullest, most, used = share_of(a, level), NONE, -1.0, 0
            for resource in range(len(share)):
                use = a.queue_use[level][resource] - pods_gone * request[resource]
                fullness = 2.0 if use > share[resource] else use / max(share[resource], 1)
                if share[resource] != NEVER and fullness >= most:
                    fullest, most, used = resource, fullness, use
            if fullest != NONE and used <= share[fullest]:
                violation = report(a, ViolationKind.WITHIN_SHARE, event.job, used, share[fullest])
                violation.queue, violation.resource = level, fullest
                name_other(a, violation, event.for_job)
                return
        level = a.queues[level].parent


@kernel
def judge_need(a: Audit, job: int) -> None:
    """Reports each victim that the job's starts did not need. Call this before each is accounted for.

    Pods that were evicted for other jobs are put back first, since their room is meant for those jobs. While any pod is
    terminating, the log does not show whom its room is meant for, so no victim is judged.
    """
    if not _is_first_of_like_events(a):
        return
    if is_terminating(a):
        _forget(a, job)
    e = a.efficiency
    e.progress.steps += e.progress.evictions
    if _link_victims(a, job):
        pods = _pods_of_like_events(a)
        _return_others(a, job, 1)
        begin_counting(a, job)
        for index in range(e.progress.evictions):
            if e.evictions[index].for_job == job and is_on(a, Check.NO_USELESS_EVICTION):
                _judge_spare(a, index, pods)
                charge(a, Check.NO_USELESS_EVICTION)
        end_counting(a)
        _return_others(a, job, -1)
        _forget(a, job)


@kernel
def _link_victims(a: Audit, job: int) -> bool:
    """Links each victim's evictions for the job, and marks the first if any stops it. Returns whether there are any."""
    e, has_victims = a.efficiency, False
    for index in range(e.progress.evictions):
        e.first_eviction[e.evictions[index].job] = NONE
    for index in range(e.progress.evictions - 1, -1, -1):
        eviction = e.evictions[index]
        if eviction.for_job == job:
            eviction.next_of_victim, e.first_eviction[eviction.job] = e.first_eviction[eviction.job], index
            eviction.stops_job |= eviction.next_of_victim != NONE and e.evictions[eviction.next_of_victim].stops_job
            has_victims = True
    return has_victims


@kernel
def _return_others(a: Audit, job: int, sign: int) -> None:
    for index in range(a.efficiency.progress.evictions):
        if a.efficiency.evictions[index].for_job != job:
            _return(a, a.efficiency.evictions[index], sign * _event_of(a, index).pods)


@kernel
def _judge_spare(a: Audit, index: int, pods: int) -> None:
    e, eviction = a.efficiency, a.efficiency.evictions[index]
    first = e.first_eviction[eviction.job]
    is_stopped = e.evictions[first].stops_job
    if is_stopped and first != index:
        return
    _return_victim(a, index, is_stopped, 1)
    is_spare = not falls_short(a, pods) and _starts_fit(a, eviction.for_job, pods)
    _return_victim(a, index, is_stopped, -1)
    if is_spare:
        violation = report(a, ViolationKind.SPARE_VICTIM, eviction.job, 0, 0)
        show_placement(a, violation)
        name_other(a, violation, eviction.for_job)


@kernel
def _return_victim(a: Audit, index: int, wholly: bool, sign: int) -> None:
    while index != NONE:
        eviction = a.efficiency.evictions[index]
        _return(a, eviction, sign * _event_of(a, index).pods if wholly else sign)
        index = eviction.next_of_victim if wholly else NONE


@kernel
def _event_of(a: Audit, index: int) -> Event:
    return a.log.events[a.efficiency.evictions[index].event]


@kernel
def _return(a: Audit, eviction: Eviction, pods: int) -> None:
    event = a.log.events[eviction.event]
    gpu, spec = request_of(a, event.task)[GPU], spec_of(a, event.node)
    recount(a, event.node, -1)
    move_pods(a, a.use, event.task, event.node, pods, True)
    for place in range(min(event.devices, abs(pods) * ((gpu + DEVICE - 1) // DEVICE))):
        device = a.log.devices[eviction.devices + place]
        if 0 <= device < spec.devices:
            a.use.devices[spec.first_device + device] += min(gpu, DEVICE) if pods > 0 else -min(gpu, DEVICE)
    recount(a, event.node, 1)


@kernel
def _starts_fit(a: Audit, job: int, pods: int) -> bool:
    if pods_of(a, job) < a.inputs.jobs[job].minimum:
        return gang_fits(a, job, pods_of(a, job) + pods, False)
    all_fit = True
    for index in range(a.position.event, _end_of_like_events(a)):
        start = a.log.events[index]
        all_fit = all_fit and place_pods(a, start.task, start.pods, False) == start.pods
    return roll_back(a, all_fit, False)


@kernel
def _forget(a: Audit, job: int) -> None:
    e, kept = a.efficiency, 0
    for index in range(e.progress.evictions):
        source, target = e.evictions[index], e.evictions[kept]
        if source.for_job != job:
            target.event, target.devices, target.stops_job = source.event, source.devices, source.stops_job
            target.job, target.for_job = source.job, source.for_job
            kept += 1
    e.progress.evictions = kept


@kernel
def settle_evictions(a: Audit) -> None:
    """A job for which pods were evicted must start by the end of the first instant with no pod terminating."""
    e = a.efficiency
    while e.progress.evictions > 0:
        victim, job = e.evictions[0].job, e.evictions[0].for_job
        if is_terminating(a):
            _defer(a, victim, job)
        else:
            name_other(a, report(a, ViolationKind.EVICTED_IN_VAIN, victim, 0, 0), job)
        _forget(a, job)
    if e.progress.claimants > 0 and not is_terminating(a):
        _settle_claims(a)


@kernel
def _defer(a: Audit, victim: int, job: int) -> None:
    e, claim = a.efficiency, a.efficiency.claims[job]
    if not claim.is_listed:
        e.claimants[e.progress.claimants] = job
        e.progress.claimants += 1
    claim.stimulus_at, claim.victim, claim.is_listed = last_stimulus(a), victim, True


@kernel
def _settle_claims(a: Audit) -> None:
    """A stimulus may have given the scheduler a reason to decide otherwise, and so excuses it."""
    e = a.efficiency
    for index in range(e.progress.claimants):
        claim = e.claims[e.claimants[index]]
        if claim.victim != NONE and claim.stimulus_at == last_stimulus(a):
            name_other(a, report(a, ViolationKind.EVICTED_IN_VAIN, claim.victim, 0, 0), e.claimants[index])
        claim.is_listed = False
    e.progress.claimants = 0


@kernel
def is_for_another(event: Event) -> bool:
    return event.kind == Kind.STOP and event.for_job != NONE
