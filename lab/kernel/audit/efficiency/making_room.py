"""Looks for evictions that would let a waiting job start, by the search that docs/invariants.md describes."""

from lab.kernel.audit.efficiency.first_fit import gang_fits, move_pods, request_of, room_for, spec_of
from lab.kernel.audit.efficiency.lenders import may_lose
from lab.kernel.audit.state import Audit
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NONE, kernel


@kernel
def find_holder(a: Audit, job: int, may_stop: bool) -> int:
    """Among the listed lenders: the job whose pods were the last that had to go, or NONE if no room is found."""
    e, holder = a.efficiency, NONE
    if _sweep(a, job, may_stop, True) or _sweep(a, job, may_stop, False):
        holder = a.inputs.tasks[e.seats[e.lifted[e.sketch.lifted - 1]].task].job
    _restore(a, 0)
    return holder


@kernel
def _sweep(a: Audit, job: int, may_stop: bool, node_by_node: bool) -> bool:
    e, minimum = a.efficiency, a.inputs.jobs[job].minimum
    for index in range(e.sketch.lenders):
        queue = e.lenders[index]
        suspect, end = e.queues[queue].first_suspect, e.queues[queue].end_suspect
        while suspect < end and (queue == a.inputs.jobs[job].queue or may_lose(a, job, queue, False)):
            if node_by_node:
                if _empty_node(a, job, e.suspects[suspect], may_stop):
                    return True
            elif _remove(a, job, e.suspects[suspect], may_stop) and gang_fits(a, job, minimum, False):
                return True
            suspect += 1
    return False


@kernel
def _empty_node(a: Audit, job: int, seat: int, may_stop: bool) -> bool:
    e, node = a.efficiency, a.efficiency.seats[seat].node
    kept, best = e.sketch.lifted, _places(a, job, node)
    is_removed = _remove(a, job, seat, may_stop)
    if not is_removed:
        return False
    while seat != NONE:
        places = _places(a, job, node) if is_removed else best
        if places > best:
            kept, best = e.sketch.lifted, places
            if gang_fits(a, job, a.inputs.jobs[job].minimum, False):
                return True
        seat = e.seats[seat].neighbour
        is_removed = seat != NONE and _remove(a, job, seat, may_stop)
    _restore(a, kept)
    return False


@kernel
def _places(a: Audit, job: int, node: int) -> int:
    places = 0
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        places += room_for(a, a.use, task, node, a.inputs.tasks[task].replicas)
    return places


@kernel
def _remove(a: Audit, job: int, index: int, may_stop: bool) -> bool:
    """The pod alone if its job can spare it, and otherwise with all the others."""
    e, task = a.efficiency, a.efficiency.seats[index].task
    victim = a.inputs.tasks[task].job
    note, spec = e.jobs[victim], a.inputs.jobs[victim]
    e.progress.steps += 1
    alone = note.seats - note.lifted > spec.minimum
    alone &= a.task_pods[task] - e.task_lifted[task] > a.inputs.tasks[task].minimum
    if e.seats[index].is_lifted or not (alone or may_stop):
        return False
    if spec.queue == a.inputs.jobs[job].queue:
        if e.sketch.listed_at != 0 or spec.priority > a.inputs.jobs[job].priority:
            return False
    else:
        _weigh(a, victim, task if alone else NONE)
        if not may_lose(a, job, spec.queue, True):
            return False
    index = index if alone else note.newest_seat
    while index != NONE:
        if not e.seats[index].is_lifted:
            e.lifted[e.sketch.lifted] = index
            e.sketch.lifted += 1
            _move_seat(a, index, -1)
        index = NONE if alone else e.seats[index].older
    return True


@kernel
def _weigh(a: Audit, victim: int, only_task: int) -> None:
    e, spec = a.efficiency, a.inputs.jobs[victim]
    for resource in range(len(e.held)):
        e.held[resource] = 0
        for task in range(spec.first_task, spec.end_task):
            pods = a.task_pods[task] - e.task_lifted[task] if only_task == NONE else int(task == only_task)
            e.held[resource] += pods * request_of(a, task)[resource]


@kernel
def _restore(a: Audit, kept: int) -> None:
    sketch = a.efficiency.sketch
    while sketch.lifted > kept:
        sketch.lifted -= 1
        _move_seat(a, a.efficiency.lifted[sketch.lifted], 1)


@kernel
def _move_seat(a: Audit, index: int, sign: int) -> None:
    e, seat = a.efficiency, a.efficiency.seats[index]
    gpu, spec = request_of(a, seat.task)[GPU], spec_of(a, seat.node)
    seat.is_lifted = sign < 0
    e.jobs[a.inputs.tasks[seat.task].job].lifted -= sign
    e.task_lifted[seat.task] -= sign
    move_pods(a, a.use, seat.task, seat.node, sign, True)
    if seat.device != NONE and gpu < DEVICE:
        a.use.devices[spec.first_device + seat.device] += sign * gpu
    elif seat.device != NONE:
        for device in range(spec.first_device, spec.first_device + spec.devices):
            a.use.devices[device] += sign * DEVICE if e.device_seat[device] == index else 0
