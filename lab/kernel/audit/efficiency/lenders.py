"""Who could be asked to make room for a waiting job, and which of their pods could go without breaking a promise."""

from lab.kernel.audit.efficiency.first_fit import pods_of, request_of
from lab.kernel.audit.efficiency.shares import has_a_claim, share_of
from lab.kernel.audit.queues import is_within
from lab.kernel.audit.state import Audit
from lab.kernel.jit import NEVER, NONE, kernel


@kernel
def is_entitled(a: Audit, job: int) -> bool:
    """Its queue has a share of something that it asks for, and its minimum keeps the queue within that."""
    e, queue = a.efficiency, a.inputs.jobs[job].queue
    if not has_a_claim(a, queue):
        return False
    _add_up_need(a, job)
    e.sketch.reach, has_share = NONE, False
    level = queue
    while level != NONE and e.sketch.reach == NONE:
        share = share_of(a, level)
        for resource in range(len(share)):
            if e.need[resource] > 0 and share[resource] != NEVER:
                has_share |= level == queue
                if a.queue_use[level][resource] + e.need[resource] > share[resource]:
                    e.sketch.reach = level
        level = a.queues[level].parent
    return has_share and e.sketch.reach != queue


@kernel
def _add_up_need(a: Audit, job: int) -> None:
    spec, need = a.inputs.jobs[job], a.efficiency.need
    beyond = spec.minimum - pods_of(a, job)
    for resource in range(len(need)):
        need[resource] = 0
    for task in range(spec.first_task, spec.end_task):
        beyond -= max(a.inputs.tasks[task].minimum - a.task_pods[task], 0)
    for task in range(spec.first_task, spec.end_task):
        has = max(a.inputs.tasks[task].minimum, a.task_pods[task])
        more = max(min(beyond, a.inputs.tasks[task].replicas - has), 0)
        beyond -= more
        for resource in range(len(need)):
            need[resource] += (has + more - a.task_pods[task]) * request_of(a, task)[resource]


@kernel
def list_borrowers(a: Audit) -> None:
    """The queues above their share, the furthest first."""
    e = a.efficiency
    if e.sketch.listed_at == e.progress.round:
        return
    e.sketch.listed_at, e.sketch.lenders = e.progress.round, 0
    for queue in range(a.inputs.traces[a.position.trace].queues):
        note, use, share = e.queues[queue], a.queue_use[queue], share_of(a, queue)
        note.excess = 0.0
        for resource in range(len(use)):
            if use[resource] > share[resource]:
                note.excess = max(note.excess, use[resource] / max(share[resource], 1))
        if note.excess > 0:
            index = e.sketch.lenders
            while index > 0 and e.queues[e.lenders[index - 1]].excess < note.excess:
                e.lenders[index], index = e.lenders[index - 1], index - 1
            e.lenders[index] = queue
            e.sketch.lenders += 1
    e.progress.steps += a.inputs.traces[a.position.trace].queues
    _list_suspects(a)


@kernel
def list_own_queue(a: Audit, job: int) -> None:
    e = a.efficiency
    e.sketch.listed_at, e.sketch.lenders, e.lenders[0] = 0, 1, a.inputs.jobs[job].queue
    _list_suspects(a)


@kernel
def _list_suspects(a: Audit) -> None:
    e, suspects = a.efficiency, 0
    for index in range(e.sketch.lenders):
        note = e.queues[e.lenders[index]]
        note.first_suspect, job = suspects, note.weakest
        while job != NONE:
            seat = e.jobs[job].newest_seat
            while seat != NONE:
                e.suspects[suspects], e.first_on_node[e.seats[seat].node] = seat, NONE
                suspects, seat = suspects + 1, e.seats[seat].older
            job = e.jobs[job].stronger
        note.end_suspect = suspects
    for index in range(suspects - 1, -1, -1):
        suspect = e.seats[e.suspects[index]]
        suspect.neighbour, e.first_on_node[suspect.node] = e.first_on_node[suspect.node], e.suspects[index]
    e.progress.steps += suspects


@kernel
def may_lose(a: Audit, job: int, queue: int, is_judging_held: bool) -> bool:
    """Whether another queue borrows something that the job needs, at each level that it does not share with the job.

    When judging what `held` lists, that must be what is borrowed, and no guarantee may be left short by it.
    """
    e, level = a.efficiency, queue
    e.progress.steps += 1
    while level == queue or not is_within(a, a.inputs.jobs[job].queue, level):
        spec, use, share, borrows = a.queues[level].spec, a.queue_use[level], share_of(a, level), False
        for resource in range(len(use)):
            is_held = is_judging_held and e.held[resource] > 0
            borrows |= e.need[resource] > 0 and use[resource] > share[resource] and (is_held or not is_judging_held)
            is_short = use[resource] - e.held[resource] < a.inputs.guarantee[spec][resource]
            if is_held and is_short and a.position.any_guarantee and a.position.guarantees_fit:
                return False
        if not (borrows and a.inputs.queues[spec].reclaimable):
            return False
        level = a.queues[level].parent
    return is_within(a, queue, e.sketch.reach)
