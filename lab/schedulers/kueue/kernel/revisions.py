"""Edits to Kueue's objects."""

from lab.kernel.engine.state import Phase
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.quotas import Stop
from lab.schedulers.kueue.kernel.quota_tree import grow_trees, queue_of, spec_of
from lab.schedulers.kueue.kernel.state import Kueue, WorkloadState
from lab.schedulers.kueue.kernel.waiting import dequeue, owe_wake, tick
from lab.schedulers.kueue.kernel.workloads import local_stop, release, requeue


@kernel
def open_revisions(s: Kueue) -> None:
    layout, status = s.sim.inputs.quotas.layouts[s.sim.clock.trace], s.status
    status.revision, status.quota_nodes, status.version = layout.first_revision, layout.quota_nodes, status.version + 1
    for index in range(layout.quota_nodes):
        quota_node = s.quota_nodes[index]
        quota_node.first_job_class = quota_node.last_job_class = quota_node.cursor = (
            quota_node.sticky
        ) = s.admitted.roots[index] = NONE
        quota_node.job_classes = quota_node.ready = 0
        quota_node.woken_at, quota_node.owes_wake = tick(s), False
        for fr in range(len(s.tree.usage[index])):
            s.tree.usage[index][fr] = 0
    for job_class in range(s.sim.inputs.traces[s.sim.clock.trace].job_classes):
        s.job_classes[job_class].head = s.waiting.roots[job_class] = NONE
    grow_trees(s)


@kernel
def next_revision(s: Kueue) -> int:
    quotas = s.sim.inputs.quotas
    return (
        quotas.revisions[s.status.revision + 1].at
        if s.status.revision + 1 < quotas.layouts[s.sim.clock.trace].end_revision
        else NEVER
    )


@kernel
def enter_revision(s: Kueue) -> None:
    """A wake is owed to the tree that an edited member leaves, and to the one that it joins."""
    s.status.revision += 1
    s.status.version += 1
    _mark_edited_trees(s)
    grow_trees(s)
    for index in range(s.status.quota_nodes):
        if s.searches[index].is_open:
            owe_wake(s, index)
    _mark_edited_trees(s)
    drains = s.sim.inputs.quotas.layouts[s.sim.clock.trace].holds_jobs
    for index in range(s.status.quota_nodes):
        quota_node, spec = s.quota_nodes[index], spec_of(s, index)
        drains |= spec.stop == Stop.HOLD_AND_DRAIN and s.admitted.roots[index] != NONE
        if s.searches[index].is_open:
            quota_node.changed_in = s.status.cycle
        if spec.is_strict:
            quota_node.sticky, quota_node.woken_at, quota_node.ready, quota_node.cursor = (
                NONE,
                tick(s),
                quota_node.job_classes,
                quota_node.first_job_class,
            )
    for job in range(s.sim.inputs.traces[s.sim.clock.trace].first_job, s.sim.clock.next_job if drains else 0):
        if s.sim.jobs[job].phase == Phase.ALIVE and queue_of(s, job) != NONE:
            _apply_stops(s, job)


@kernel
def _mark_edited_trees(s: Kueue) -> None:
    """Marks as open each member of a tree that has an edited member, or is owed a wake already."""
    quotas = s.sim.inputs.quotas
    for index in range(s.status.quota_nodes):
        if quotas.quota_nodes[quotas.revisions[s.status.revision].first_quota_node + index].is_edited:
            owe_wake(s, index)
    for index in range(s.status.quota_nodes):
        s.searches[index].is_open = s.quota_nodes[s.quota_nodes[index].root].owes_wake


@kernel
def _apply_stops(s: Kueue, job: int) -> None:
    state, local = s.jobs[job].state, local_stop(s, job)
    if state == WorkloadState.ADMITTED:
        if max(local, spec_of(s, queue_of(s, job)).stop) == Stop.HOLD_AND_DRAIN:
            release(s, job, Reason.DRAINED, NONE)
            requeue(s, job)
    elif state == WorkloadState.QUEUED and local != Stop.NONE:
        dequeue(s, job)
        requeue(s, job)
    elif state == WorkloadState.HELD and local == Stop.NONE:
        requeue(s, job)
