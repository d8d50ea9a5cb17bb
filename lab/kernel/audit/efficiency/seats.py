"""Where each preemptible pod runs, and each queue's jobs from the weakest on."""

from lab.kernel.audit.efficiency.first_fit import request_of, spec_of
from lab.kernel.audit.efficiency.state import Seat
from lab.kernel.audit.state import Audit
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NONE, kernel


@kernel
def follow_seats(a: Audit, event: Event) -> None:
    e, spec = a.efficiency, a.inputs.jobs[event.job]
    note, before = e.jobs[event.job], e.jobs[event.job].seats
    if before == 0:
        note.newest_seat = NONE
    if event.kind == Kind.START:
        _seat(a, event)
    else:
        _unseat(a, event)
    e.queues[spec.queue].surplus += int(note.seats > spec.minimum) - int(before > spec.minimum)
    if before == 0 and note.seats > 0:
        _rank(a, event.job)
    elif before > 0 and note.seats == 0:
        _link(a, spec.queue, note.weaker, note.stronger)


@kernel
def _seat(a: Audit, event: Event) -> None:
    e, note, gpu = a.efficiency, a.efficiency.jobs[event.job], request_of(a, event.task)[GPU]
    each, first_device = (gpu + DEVICE - 1) // DEVICE, spec_of(a, event.node).first_device
    for pod in range(event.pods):
        index = _new_seat(a)
        seat = e.seats[index]
        seat.task, seat.node, seat.device, seat.older = event.task, event.node, NONE, note.newest_seat
        note.newest_seat = index
        for place in range(min((pod + 1) * each, event.devices) - 1, pod * each - 1, -1):
            device = a.log.devices[a.position.device + place]
            if 0 <= device < spec_of(a, event.node).devices:
                seat.device = device
                if gpu >= DEVICE:
                    e.device_seat[first_device + device] = index
    note.seats += event.pods


@kernel
def _new_seat(a: Audit) -> int:
    progress, index = a.efficiency.progress, a.efficiency.progress.free_seat
    if index != NONE:
        progress.free_seat = a.efficiency.seats[index].older
        return index
    if progress.seats_used == len(a.efficiency.seats):
        raise OverflowError("pods running at once")
    progress.seats_used += 1
    return progress.seats_used - 1


@kernel
def _unseat(a: Audit, event: Event) -> None:
    """Of like pods, the newest go. A job that ends loses all at its first stop."""
    e, note = a.efficiency, a.efficiency.jobs[event.job]
    ends = event.reason == Reason.FINISHED or event.reason == Reason.CANCELLED
    newer, index, pods = NONE, note.newest_seat, note.seats if ends else event.pods
    while index != NONE and pods > 0:
        older = e.seats[index].older
        if not ends and not _is_meant(a, event, e.seats[index]):
            newer = index
        else:
            if newer == NONE:
                note.newest_seat = older
            else:
                e.seats[newer].older = older
            e.seats[index].older, e.progress.free_seat = e.progress.free_seat, index
            note.seats, pods = note.seats - 1, pods - 1
        index = older
    spec = spec_of(a, event.node)
    for place in range(a.position.device, a.position.device + event.devices):
        if request_of(a, event.task)[GPU] >= DEVICE and 0 <= a.log.devices[place] < spec.devices:
            e.device_seat[spec.first_device + a.log.devices[place]] = NONE


@kernel
def _is_meant(a: Audit, event: Event, seat: Seat) -> bool:
    if seat.task != event.task or seat.node != event.node:
        return False
    for place in range(a.position.device, a.position.device + event.devices):
        if a.log.devices[place] == seat.device:
            return True
    return seat.device == NONE and (event.devices == 0 or event.pods > 1)


@kernel
def _rank(a: Audit, job: int) -> None:
    spec = a.inputs.jobs[job]
    weaker, stronger = NONE, a.efficiency.queues[spec.queue].weakest
    while stronger != NONE and (a.inputs.jobs[stronger].priority, -stronger) < (spec.priority, -job):
        weaker, stronger = stronger, a.efficiency.jobs[stronger].stronger
    _link(a, spec.queue, weaker, job)
    _link(a, spec.queue, job, stronger)


@kernel
def _link(a: Audit, queue: int, weaker: int, stronger: int) -> None:
    if weaker == NONE:
        a.efficiency.queues[queue].weakest = stronger
    else:
        a.efficiency.jobs[weaker].stronger = stronger
    if stronger != NONE:
        a.efficiency.jobs[stronger].weaker = weaker
