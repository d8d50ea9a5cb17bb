"""Keeps each discipline's lists true as jobs wait, start and stop."""

from lab.kernel.containers.heap import discard, push
from lab.kernel.engine.hooks import Hook, as_key, has_hook
from lab.kernel.engine.operations import start
from lab.kernel.engine.progress import time_left
from lab.kernel.engine.views import ask
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import place_job
from lab.kernel.queueing.backlog import add, job_class_of, withdraw
from lab.schedulers.classic.kernel.levels import begin_service, end_service
from lab.schedulers.classic.kernel.outlook import expect, stop_expecting
from lab.schedulers.classic.kernel.prospects import loosen
from lab.schedulers.classic.kernel.roster import enrol, strike_off
from lab.schedulers.classic.kernel.state import Classic, Discipline


@kernel
def join_backlog(s: Classic, job: int) -> None:
    spec, discipline = s.sim.inputs.jobs[job], s.rules.discipline
    if discipline == Discipline.SRTF:
        s.keys[job] = time_left(s.sim, job, spec.replicas)
    elif has_hook(s.sim.hooks, Hook.ORDER):
        s.keys[job] = as_key(ask(s.sim, Hook.ORDER, job, NONE))
    line_up(s, job)


@kernel
def line_up(s: Classic, job: int) -> None:
    """In the place that it had, or has just been given."""
    spec, key = s.sim.inputs.jobs[job], 0
    if s.rules.preemptive or has_hook(s.sim.hooks, Hook.ORDER):
        key = s.keys[job]
    elif s.rules.by_estimate:
        key = spec.estimate
    if s.rules.by_queue:
        add(s.by_queue, spec.queue, job, key, 0)
    if s.rules.by_job_class:
        add(
            s.by_job_class,
            job_class_of(s.sim, spec.job_class),
            job,
            key,
            spec.estimate if s.rules.discipline == Discipline.EASY else 0,
        )


@kernel
def leave_backlog(s: Classic, job: int) -> None:
    spec = s.sim.inputs.jobs[job]
    if s.rules.by_queue:
        withdraw(s.by_queue, spec.queue, job)
    if s.rules.by_job_class:
        withdraw(s.by_job_class, job_class_of(s.sim, spec.job_class), job)


@kernel
def try_start(s: Classic, job: int) -> bool:
    """Starts a waiting job with as many pods as fit."""
    plan = place_job(s.placer, s.sim.cluster, job, False, s.sim.inputs.jobs[job].replicas)
    if plan != NONE:
        launch(s, job, plan)
    return plan != NONE


@kernel
def launch(s: Classic, job: int, plan: int) -> None:
    leave_backlog(s, job)
    s.sim.cluster.head.plans += 1
    start(s.sim, job, plan, Reason.NO_REASON)
    note_start(s, job)


@kernel
def note_start(s: Classic, job: int) -> None:
    spec = s.sim.inputs.jobs[job]
    if s.rules.discipline == Discipline.EASY:
        s.keys[job] = min(s.sim.clock.now + spec.estimate, NEVER)
    elif s.rules.discipline == Discipline.SRTF:
        # The end does not move as time passes, so running jobs keep their order without being touched.
        s.keys[job] = min(s.sim.clock.now + time_left(s.sim, job, spec.replicas), NEVER)
    track(s, job)


@kernel
def track(s: Classic, job: int) -> None:
    """Enters a job that has pods. Before they change, it must be untracked."""
    sim, spec = s.sim, s.sim.inputs.jobs[job]
    if sim.jobs[job].pods < spec.minimum:
        add(s.stranded, 0, job, 0, 0)
    elif sim.jobs[job].pods < spec.replicas:
        for task in range(spec.first_task, spec.end_task):
            if sim.task_pods[task] < sim.inputs.tasks[task].replicas:
                add(s.growing, job_class_of(s.sim, sim.inputs.tasks[task].job_class), task, 0, 0)
    if s.rules.discipline == Discipline.EASY:
        expect(s, job)
    if s.rules.discipline == Discipline.LAS:
        begin_service(s, job)
    if s.rules.discipline == Discipline.HOOKED:
        enrol(s, job)
    if s.rules.preemptive and spec.preemptible:
        push(s.seating.running, job, s.keys[job])


@kernel
def untrack(s: Classic, job: int) -> None:
    sim, spec = s.sim, s.sim.inputs.jobs[job]
    if sim.jobs[job].pods < spec.replicas:
        withdraw(s.stranded, 0, job)
        for task in range(spec.first_task, spec.end_task):
            withdraw(s.growing, job_class_of(s.sim, sim.inputs.tasks[task].job_class), task)
    if s.rules.discipline == Discipline.EASY:
        stop_expecting(s, job)
    if s.rules.discipline == Discipline.LAS:
        end_service(s, job)
    if s.rules.discipline == Discipline.HOOKED:
        strike_off(s, job)
    if s.rules.preemptive:
        discard(s.seating.running, job)
        loosen(s, sim.jobs[job].allocations)
