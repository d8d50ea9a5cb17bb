"""Edits to Kueue's objects."""

from lab.kernel.engine.state import Phase
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.quotas import Stop
from lab.schedulers.kueue.kernel.state import Kueue, Standing
from lab.schedulers.kueue.kernel.tree import grow_trees, queue_of, spec_of
from lab.schedulers.kueue.kernel.waiting import dequeue, owe_wake, tick
from lab.schedulers.kueue.kernel.workloads import local_stop, release, requeue


@kernel
def open_revisions(s: Kueue) -> None:
    layout, status = s.sim.inputs.quotas.layouts[s.sim.clock.trace], s.status
    status.revision, status.members, status.version = layout.first_revision, layout.members, status.version + 1
    for index in range(layout.members):
        member = s.members[index]
        member.first_job_class = member.last_job_class = member.cursor = member.sticky = s.admitted.roots[index] = NONE
        member.job_classes = member.ready = 0
        member.woken_at, member.owes_wake = tick(s), False
        for cell in range(len(s.tree.usage[index])):
            s.tree.usage[index][cell] = 0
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
    for index in range(s.status.members):
        if s.searches[index].is_open:
            owe_wake(s, index)
    _mark_edited_trees(s)
    drains = s.sim.inputs.quotas.layouts[s.sim.clock.trace].holds_jobs
    for index in range(s.status.members):
        member, spec = s.members[index], spec_of(s, index)
        drains |= spec.stop == Stop.HOLD_AND_DRAIN and s.admitted.roots[index] != NONE
        if s.searches[index].is_open:
            member.changed_in = s.status.cycle
        if spec.is_strict:
            member.sticky, member.woken_at, member.ready, member.cursor = (
                NONE,
                tick(s),
                member.job_classes,
                member.first_job_class,
            )
    for job in range(s.sim.inputs.traces[s.sim.clock.trace].first_job, s.sim.clock.next_job if drains else 0):
        if s.sim.jobs[job].phase == Phase.ALIVE and queue_of(s, job) != NONE:
            _apply_stops(s, job)


@kernel
def _mark_edited_trees(s: Kueue) -> None:
    """Marks as open each member of a tree that has an edited member, or is owed a wake already."""
    quotas = s.sim.inputs.quotas
    for index in range(s.status.members):
        if quotas.members[quotas.revisions[s.status.revision].first_member + index].is_edited:
            owe_wake(s, index)
    for index in range(s.status.members):
        s.searches[index].is_open = s.members[s.members[index].root].owes_wake


@kernel
def _apply_stops(s: Kueue, job: int) -> None:
    standing, local = s.jobs[job].standing, local_stop(s, job)
    if standing == Standing.ADMITTED:
        if max(local, spec_of(s, queue_of(s, job)).stop) == Stop.HOLD_AND_DRAIN:
            release(s, job, Reason.DRAINED, NONE)
            requeue(s, job)
    elif standing == Standing.QUEUED and local != Stop.NONE:
        dequeue(s, job)
        requeue(s, job)
    elif standing == Standing.HELD and local == Stop.NONE:
        requeue(s, job)
