"""Searches for evictions that would let a waiting job start, as docs/invariants.md describes."""

from lab.kernel.audit.efficiency.first_fit import (
    begin_counting,
    end_counting,
    gang_fits,
    move_pods,
    pods_of,
    recount,
    request_of,
    room_for,
    spec_of,
)
from lab.kernel.audit.efficiency.shares import has_a_claim, share_of
from lab.kernel.audit.pod_affinity import is_linked, pods_tolerated
from lab.kernel.audit.queues import is_within
from lab.kernel.audit.state import Audit
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NEVER, NONE, kernel


@kernel
def is_entitled(a: Audit, job: int) -> bool:
    """Whether the job's queue has a share of something that it asks for, and stays within it at the job's minimum."""
    e, queue = a.efficiency, a.inputs.jobs[job].queue
    if not has_a_claim(a, queue):
        return False
    add_up_need(a, job)
    e.dry_run.reach, has_share = NONE, False
    level = queue
    while level != NONE and e.dry_run.reach == NONE:
        share = share_of(a, level)
        for resource in range(len(share)):
            if e.need[resource] > 0 and share[resource] != NEVER:
                has_share |= level == queue
                if a.queue_use[level][resource] + e.need[resource] > share[resource]:
                    e.dry_run.reach = level
        level = a.queues[level].parent
    return has_share and e.dry_run.reach != queue


@kernel
def add_up_need(a: Audit, job: int) -> None:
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
    """Lists the queues that are above their share as victim queues, the furthest above it first."""
    e = a.efficiency
    if e.dry_run.listed_at == e.progress.round:
        return
    e.dry_run.listed_at, e.dry_run.victim_queues = e.progress.round, 0
    for queue in range(a.inputs.traces[a.position.trace].queues):
        info, use, share = e.queues[queue], a.queue_use[queue], share_of(a, queue)
        info.excess = 0.0
        for resource in range(len(use)):
            if use[resource] > share[resource]:
                info.excess = max(info.excess, use[resource] / max(share[resource], 1))
        if info.excess > 0:
            index = e.dry_run.victim_queues
            while index > 0 and e.queues[e.victim_queues[index - 1]].excess < info.excess:
                e.victim_queues[index], index = e.victim_queues[index - 1], index - 1
            e.victim_queues[index] = queue
            e.dry_run.victim_queues += 1
    e.progress.steps += a.inputs.traces[a.position.trace].queues
    _list_candidates(a)


@kernel
def list_own_queue(a: Audit, job: int) -> None:
    e = a.efficiency
    e.dry_run.listed_at, e.dry_run.victim_queues, e.victim_queues[0] = 0, 1, a.inputs.jobs[job].queue
    _list_candidates(a)


@kernel
def _list_candidates(a: Audit) -> None:
    e, candidates = a.efficiency, 0
    for index in range(e.dry_run.victim_queues):
        info = e.queues[e.victim_queues[index]]
        info.first_candidate, job = candidates, e.ranking.ends[e.victim_queues[index]].first
        while job != NONE:
            pod = e.pods_of_job.ends[job].first
            while pod != NONE:
                e.candidates[candidates], e.first_on_node[e.pods[pod].node] = pod, NONE
                candidates, pod = candidates + 1, e.pods_of_job.neighbours[pod].next
            job = e.ranking.neighbours[job].next
        info.end_candidate = candidates
    for index in range(candidates - 1, -1, -1):
        candidate = e.pods[e.candidates[index]]
        candidate.neighbour, e.first_on_node[candidate.node] = e.first_on_node[candidate.node], e.candidates[index]
    e.progress.steps += candidates


@kernel
def may_lose(a: Audit, job: int, queue: int, is_judging_held: bool) -> bool:
    """Whether `queue` borrows something that the job needs, at every level that is not also above the job.

    With `is_judging_held`, the resources in `held` must be the borrowed ones, and losing them must break no guarantee.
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
    return is_within(a, queue, e.dry_run.reach)


@kernel
def find_holder(a: Audit, job: int, may_stop: bool) -> int:
    """Returns the job of the last pod that had to leave the victim queues to make room, or NONE if none is found."""
    e, holder = a.efficiency, NONE
    begin_counting(a, job)
    if _sweep(a, job, may_stop, True) or _sweep(a, job, may_stop, False):
        holder = a.inputs.tasks[e.pods[e.removed[e.dry_run.removed - 1]].task].job
    end_counting(a)
    _restore(a, 0)
    return holder


@kernel
def _sweep(a: Audit, job: int, may_stop: bool, node_by_node: bool) -> bool:
    e, minimum = a.efficiency, a.inputs.jobs[job].minimum
    for index in range(e.dry_run.victim_queues):
        queue = e.victim_queues[index]
        candidate, end = e.queues[queue].first_candidate, e.queues[queue].end_candidate
        while candidate < end and (queue == a.inputs.jobs[job].queue or may_lose(a, job, queue, False)):
            if node_by_node:
                if _empty_node(a, job, e.candidates[candidate], may_stop):
                    return True
            elif _remove(a, job, e.candidates[candidate], may_stop) and gang_fits(a, job, minimum, False):
                return True
            candidate += 1
    return False


@kernel
def _empty_node(a: Audit, job: int, pod: int, may_stop: bool) -> bool:
    e, node = a.efficiency, a.efficiency.pods[pod].node
    kept, best = e.dry_run.removed, _places(a, job, node)
    is_removed = _remove(a, job, pod, may_stop)
    if not is_removed:
        return False
    while pod != NONE:
        places = _places(a, job, node) if is_removed else best
        if places > best:
            kept, best = e.dry_run.removed, places
            if gang_fits(a, job, a.inputs.jobs[job].minimum, False):
                return True
        pod = e.pods[pod].neighbour
        is_removed = pod != NONE and _remove(a, job, pod, may_stop)
    _restore(a, kept)
    return False


@kernel
def _places(a: Audit, job: int, node: int) -> int:
    places = 0
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        pods = room_for(a, a.use, task, node, a.inputs.tasks[task].replicas)
        places += pods_tolerated(a, a.use.tally, task, node, pods, False) if pods > 0 and is_linked(a, task) else pods
    return places


@kernel
def _remove(a: Audit, job: int, index: int, may_stop: bool) -> bool:
    """Tentatively removes a pod: alone if its job can spare it, and otherwise with all the job's pods."""
    e, task = a.efficiency, a.efficiency.pods[index].task
    victim = a.inputs.tasks[task].job
    info, spec = e.jobs[victim], a.inputs.jobs[victim]
    e.progress.steps += 1
    alone = info.pods - info.removed > spec.minimum
    alone &= a.task_pods[task] - e.task_removed[task] > a.inputs.tasks[task].minimum
    if e.pods[index].is_removed or not (alone or may_stop):
        return False
    if spec.queue == a.inputs.jobs[job].queue:
        if e.dry_run.listed_at != 0 or spec.priority > a.inputs.jobs[job].priority:
            return False
    else:
        _add_up_held(a, victim, task if alone else NONE)
        if not may_lose(a, job, spec.queue, True):
            return False
    index = index if alone else e.pods_of_job.ends[victim].first
    while index != NONE:
        if not e.pods[index].is_removed:
            e.removed[e.dry_run.removed] = index
            e.dry_run.removed += 1
            _move_pod(a, index, -1)
        index = NONE if alone else e.pods_of_job.neighbours[index].next
    return True


@kernel
def _add_up_held(a: Audit, victim: int, only_task: int) -> None:
    e, spec = a.efficiency, a.inputs.jobs[victim]
    for resource in range(len(e.held)):
        e.held[resource] = 0
        for task in range(spec.first_task, spec.end_task):
            pods = a.task_pods[task] - e.task_removed[task] if only_task == NONE else int(task == only_task)
            e.held[resource] += pods * request_of(a, task)[resource]


@kernel
def _restore(a: Audit, kept: int) -> None:
    dry_run = a.efficiency.dry_run
    while dry_run.removed > kept:
        dry_run.removed -= 1
        _move_pod(a, a.efficiency.removed[dry_run.removed], 1)


@kernel
def _move_pod(a: Audit, index: int, sign: int) -> None:
    e, pod = a.efficiency, a.efficiency.pods[index]
    gpu, spec = request_of(a, pod.task)[GPU], spec_of(a, pod.node)
    pod.is_removed = sign < 0
    e.jobs[a.inputs.tasks[pod.task].job].removed -= sign
    e.task_removed[pod.task] -= sign
    recount(a, pod.node, -1)
    move_pods(a, a.use, pod.task, pod.node, sign, True)
    if pod.device != NONE and gpu < DEVICE:
        a.use.devices[spec.first_device + pod.device] += sign * gpu
    elif pod.device != NONE:
        for device in range(spec.first_device, spec.first_device + spec.devices):
            a.use.devices[device] += sign * DEVICE if e.device_pod[device] == index else 0
    recount(a, pod.node, 1)
