"""Places the pods of admitted jobs one at a time, as kube-scheduler does, with no regard for gangs or queues.

The jobs with pending pods are listed by their kind of pod, so that a whole list can be skipped when no node has room.
"""

from lab.kernel.containers.heap import discard, pop, push, top
from lab.kernel.containers.linked_lists import clear_list, insert_after, unlink
from lab.kernel.engine.affinity import has_links
from lab.kernel.engine.node_changes import job_to_leave, stop_leaving
from lab.kernel.engine.operations import EVERY_NODE, run_anywhere, start, stop
from lab.kernel.engine.pod_creation import create_pods, no_follow_up, refused_pods, want_no_pods, want_pods
from lab.kernel.engine.progress import require
from lab.kernel.events import Reason
from lab.kernel.inputs import Change
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.pods import place_pods
from lab.schedulers.kueue.kernel.freed_room import is_known_to_lack_room, no_node_has_room, note_freed_nodes
from lab.schedulers.kueue.kernel.queue_manager import job_class_of
from lab.schedulers.kueue.kernel.state import Kueue

PODS_PRIORITY_STRIDE = 2**32


@kernel
def admitted_pods(s: Kueue, job: int) -> int:
    pods = 0
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        pods += s.pod_sets.counts[task]
    return pods


@kernel
def awaits_checks(s: Kueue, job: int) -> bool:
    return len(s.snapshot.jobs) > 0 and s.snapshot.jobs[job].awaits_checks


@kernel
def await_pods(s: Kueue, job: int, timeout: int) -> None:
    """Lists the job if it lacks pods, and starts its timeout. It makes progress only while it has all admitted pods."""
    require(s.sim, job, max(admitted_pods(s, job), 1))
    if awaits_checks(s, job):
        return
    ask_for_pods(s, job)
    if not s.jobs[job].has_pending_pods and s.sim.jobs[job].pods < admitted_pods(s, job):
        _add_pending(s, job)
        if timeout != NEVER:
            push(s.timers, job, s.sim.clock.now + timeout)


@kernel
def ask_for_pods(s: Kueue, job: int) -> None:
    """Kueue knows nothing of ResourceQuotas, so a job whose pods they refuse keeps its admission."""
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        want_pods(s.sim, task, s.pod_sets.counts[task])


@kernel
def stop_awaiting(s: Kueue, job: int) -> None:
    if s.jobs[job].has_pending_pods:
        s.jobs[job].has_pending_pods = False
        unlink(s.pending_pods.jobs, _list_of(s, job), job)
        discard(s.timers, job)


@kernel
def place_pending_pods(s: Kueue) -> None:
    while _try_each(s) and s.sim.settings.has_pod_affinity:  # a pod that started may be what another waits for
        pass


@kernel
def _try_each(s: Kueue) -> bool:
    """Returns whether any pod found a node."""
    pending_pods, plans = s.pending_pods, s.sim.cluster.head.plans
    create_pods(s.sim, s, no_follow_up)
    _drop_empty_lists(s)
    for index in range(s.status.lists):
        _push_next(s, pending_pods.listed[index], pending_pods.jobs.ends[pending_pods.listed[index]].first)
    while top(pending_pods.heap) != NONE:
        number = pop(pending_pods.heap)
        job = pending_pods.lists[number].cursor
        following = pending_pods.jobs.neighbours[job].next
        if _place(s, job):
            stop_awaiting(s, job)
        _push_next(s, number, following)
    return s.sim.cluster.head.plans != plans


@kernel
def _push_next(s: Kueue, number: int, job: int) -> None:
    if job != NONE and not no_node_has_room(s, job):
        s.pending_pods.lists[number].cursor = job
        push(s.pending_pods.heap, number, s.jobs[job].pod_order)


@kernel
def _place(s: Kueue, job: int) -> bool:
    """Places as many of the job's pending pods as fit. Returns whether it now has all its pods."""
    sim, plan, is_whole = s.sim, NONE, True
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        missing, shape = s.pod_sets.counts[task] - sim.task_pods[task], sim.inputs.tasks[task].shape
        missing, is_whole = missing - refused_pods(sim, task), is_whole and refused_pods(sim, task) == 0
        if missing > 0 and sim.clock.nodes == 0:
            run_anywhere(sim, task, missing, Reason.NO_REASON, NONE)
        elif missing > 0 and is_known_to_lack_room(s, shape):
            is_whole = False
        elif missing > 0:
            s.placer.placement.pods_planned = 0
            plan = place_pods(s.placer, sim.cluster, plan, task, missing)
            if s.placer.placement.pods_planned < missing:
                holds_for_shape = len(sim.flavor_sets) == 0 and not has_links(sim, task)
                is_whole, s.no_room_at[shape] = False, s.status.freed if holds_for_shape else NONE
    if plan != NONE:
        start(sim, job, plan, Reason.NO_REASON)
        sim.cluster.head.plans += 1
    return is_whole


@kernel
def add_flavors_to_pods(s: Kueue, job: int) -> None:
    """Gives the pods of a job that is admitted the labels and tolerations of its flavors."""
    sim, quotas = s.sim, s.sim.inputs.quotas
    if len(sim.flavor_sets) == 0:
        return
    first_flavor = quotas.revisions[s.status.revision].first_flavor
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        sim.flavor_sets[task] = 0
        for resource in range(len(sim.total)):
            if s.pod_sets.flavors[task][resource] != NONE:
                kind = quotas.flavors[first_flavor + s.pod_sets.flavors[task][resource]].kind
                sim.flavor_sets[task] = quotas.joined[sim.flavor_sets[task]][kind]


@kernel
def stop_pods(s: Kueue, job: int, reason: int, for_job: int) -> None:
    sim = s.sim
    stop_awaiting(s, job)
    want_no_pods(sim, job)
    note_freed_nodes(s, job)
    if sim.clock.nodes > 0:
        stop(sim, job, EVERY_NODE, reason, for_job)
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        if sim.task_pods[task] > 0:
            run_anywhere(sim, task, -sim.task_pods[task], reason, for_job)


@kernel
def lose_pods(s: Kueue, change: Change) -> None:
    """Makes the pods that must leave a node pending again. Their jobs keep their quota."""
    sim = s.sim
    while job_to_leave(sim, change) != NONE:
        job = job_to_leave(sim, change)
        stop_leaving(sim, job, change)
        await_pods(s, job, s.configuration.recovery_timeout)


@kernel
def open_pending_pods(s: Kueue) -> None:
    for index in range(s.status.lists):
        s.pending_pods.lists[s.pending_pods.listed[index]].is_listed = False
    s.status.lists = s.status.admissions = 0


@kernel
def next_pod_order(s: Kueue, job: int) -> int:
    s.status.admissions += 1
    return s.status.admissions - s.sim.inputs.jobs[job].priority * PODS_PRIORITY_STRIDE


@kernel
def _list_of(s: Kueue, job: int) -> int:
    shared = s.pending_pods.list_of
    return shared[job_class_of(s, job)] if len(shared) > 0 else job_class_of(s, job)


@kernel
def _add_pending(s: Kueue, job: int) -> None:
    number, jobs = _list_of(s, job), s.pending_pods.jobs
    if not s.pending_pods.lists[number].is_listed:
        clear_list(jobs, number)
        s.pending_pods.lists[number].is_listed, s.pending_pods.listed[s.status.lists] = True, number
        s.status.lists += 1
    previous, s.jobs[job].has_pending_pods = jobs.ends[number].last, True
    while previous != NONE and s.jobs[job].pod_order < s.jobs[previous].pod_order:
        previous = jobs.neighbours[previous].previous
    insert_after(jobs, number, previous, job)


@kernel
def _drop_empty_lists(s: Kueue) -> None:
    count, listed = s.status.lists, s.pending_pods.listed
    s.status.lists = 0
    for index in range(count):
        pending = s.pending_pods.lists[listed[index]]
        pending.is_listed, listed[s.status.lists] = s.pending_pods.jobs.ends[listed[index]].first != NONE, listed[index]
        s.status.lists += pending.is_listed
