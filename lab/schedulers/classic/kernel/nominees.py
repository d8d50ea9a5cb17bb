"""Starts the jobs that have room kept for them, or returns them to the backlog."""

from lab.kernel.containers.heap import precedes
from lab.kernel.engine.operations import start
from lab.kernel.engine.progress import time_left
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.backlog import first_item
from lab.kernel.queueing.nominations import nominee, start_nominees, withdraw_nominations
from lab.schedulers.classic.kernel.accounting import count_for_hooks, on_start
from lab.schedulers.classic.kernel.preemptive import change_levels, requeue
from lab.schedulers.classic.kernel.state import Classic, Discipline
from lab.schedulers.classic.kernel.victim_index import mark_stale


@kernel
def start_ready(s: Classic) -> None:
    if s.nominations.head.count > 0:
        s.preemption.retry_filter.is_valid = False  # a plan that moves leaves room
        _mark_nominations_stale(s)
        start_nominees(s.placer, s.nominations, s, _on_ready, _on_withdrawn)


@kernel
def give_up_room(s: Classic, job: int) -> None:
    """Withdraws the nomination of a job, or of EVERY_JOB."""
    if s.nominations.head.count > 0:
        _mark_nominations_stale(s)
        withdraw_nominations(s.sim, s.nominations, job, s, _on_withdrawn)


@kernel
def _mark_nominations_stale(s: Classic) -> None:
    for index in range(s.nominations.head.count):
        mark_stale(s, s.nominations.plans[index])


@kernel
def make_way(s: Classic) -> None:
    """Under srtf and las, no job keeps room from a waiting one that goes before it, and would evict it at its start."""
    if s.rules.discipline == Discipline.LAS:
        change_levels(s)
    first = first_item(s.by_job_class)
    for index in range(s.nominations.head.count - 1 if first != NONE else -1, -1, -1):
        job = nominee(s.sim, s.nominations.plans[index])
        is_srtf = s.rules.discipline == Discipline.SRTF
        key = time_left(s.sim, job, s.sim.inputs.jobs[job].replicas) if is_srtf else s.keys[job]
        if precedes(s.keys[first], first, key, job):
            give_up_room(s, job)


@kernel
def _on_ready(s: Classic, plan: int) -> None:
    job = nominee(s.sim, plan)
    if s.rules.discipline == Discipline.HOOKED:
        count_for_hooks(s, job, -1)
        s.running_jobs.jobs[job].moved_in = s.counters.passes
    start(s.sim, job, plan, Reason.NO_REASON)
    on_start(s, job)


@kernel
def _on_withdrawn(s: Classic, job: int) -> None:
    if s.rules.discipline == Discipline.HOOKED:
        count_for_hooks(s, job, -1)
    s.counters.releases += 1
    s.preemption.retry_filter.is_valid = False
    requeue(s, job)
