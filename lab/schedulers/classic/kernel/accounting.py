"""Keeps each discipline's lists up to date as jobs wait, start and stop."""

from lab.kernel.containers.heap import discard, push
from lab.kernel.engine.hooks import ClusterField, Hook, UserField, as_key, has_hook
from lab.kernel.engine.operations import start
from lab.kernel.engine.progress import time_left
from lab.kernel.engine.views import MILLI, ask, user_of
from lab.kernel.events import Reason
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import place_job
from lab.kernel.queueing.availability_profile import expect_end, forget_end
from lab.kernel.queueing.backlog import add, job_class_of, withdraw
from lab.kernel.queueing.class_tree import has_cells
from lab.kernel.queueing.nominations import must_wait, nominate, nominated_pods
from lab.schedulers.classic.kernel.levels import begin_service, end_service
from lab.schedulers.classic.kernel.retry_filter import mark_vacated
from lab.schedulers.classic.kernel.state import Classic, Discipline
from lab.schedulers.classic.kernel.victim_index import mark_stale


@kernel
def join_backlog(s: Classic, job: int) -> None:
    spec, discipline = s.sim.inputs.jobs[job], s.rules.discipline
    if discipline == Discipline.SRTF:
        s.keys[job] = time_left(s.sim, job, spec.replicas)
    elif has_hook(s.sim.hooks, Hook.ORDER):
        s.keys[job] = as_key(ask(s.sim, Hook.ORDER, job, NONE))
    enqueue(s, job)


@kernel
def enqueue(s: Classic, job: int) -> None:
    """Adds a job to the backlog, under the key that it has."""
    spec, key = s.sim.inputs.jobs[job], 0
    if s.rules.preemptive or has_hook(s.sim.hooks, Hook.ORDER):
        key = s.keys[job]
    elif s.rules.by_estimate:
        key = spec.estimate
    if s.rules.by_queue:
        add(s.by_queue, spec.queue, job, key, 0)
    if s.rules.by_job_class:
        add(s.by_job_class, _leaf_for(s, job), job, key, spec.estimate if s.rules.discipline == Discipline.EASY else 0)


@kernel
def leave_backlog(s: Classic, job: int) -> None:
    spec = s.sim.inputs.jobs[job]
    if s.rules.by_queue:
        withdraw(s.by_queue, spec.queue, job)
    if s.rules.by_job_class:
        withdraw(s.by_job_class, _leaf_for(s, job), job)


@kernel
def _leaf_for(s: Classic, job: int) -> int:
    return job if has_cells(s.by_job_class.tree) else job_class_of(s.sim, s.sim.inputs.jobs[job].job_class)


@kernel
def try_start(s: Classic, job: int) -> bool:
    """Starts a waiting job with as many pods as fit."""
    plan = place_job(s.placer, s.sim.cluster, job, False, pods_to_start(s, job))
    if plan != NONE:
        leave_backlog(s, job)
        s.sim.cluster.head.plans += 1
        start_or_nominate(s, job, plan)
    return plan != NONE


@kernel
def pods_to_start(s: Classic, job: int) -> int:
    """No job waits for terminating pods for the sake of its surplus. It grows later."""
    return s.sim.inputs.jobs[job].minimum if must_wait(s.sim) else s.sim.inputs.jobs[job].replicas


@kernel
def start_or_nominate(s: Classic, job: int, plan: int) -> None:
    if not must_wait(s.sim):
        start(s.sim, job, plan, Reason.NO_REASON)
        on_start(s, job)
        return
    nominate(s.sim, s.nominations, plan)
    if s.rules.discipline == Discipline.LAS:
        discard(s.levels.promotions, job)
    if s.rules.discipline == Discipline.HOOKED:  # a hook that caps a user must see the room that is kept for them
        s.sim.hooks.histories[job].held = _gpus_of(s, job)
        count_for_hooks(s, job, 1)


@kernel
def on_start(s: Classic, job: int) -> None:
    spec = s.sim.inputs.jobs[job]
    if s.rules.discipline == Discipline.EASY:
        s.keys[job] = min(s.sim.clock.now + spec.estimate, NEVER)
    elif s.rules.discipline == Discipline.SRTF:
        # The end does not move as time passes, so running jobs keep their order without being touched.
        s.keys[job] = min(s.sim.clock.now + time_left(s.sim, job, spec.replicas), NEVER)
    track(s, job)


@kernel
def track(s: Classic, job: int) -> None:
    """Adds a job that has pods to the lists. Call `untrack` before its pods change."""
    sim, spec = s.sim, s.sim.inputs.jobs[job]
    if sim.jobs[job].pods < spec.minimum:
        add(s.below_minimum, 0, job, 0, 0)
    elif sim.jobs[job].pods < spec.replicas:
        for task in range(spec.first_task, spec.end_task):
            if sim.task_pods[task] < sim.inputs.tasks[task].replicas:
                add(s.growing, job_class_of(s.sim, sim.inputs.tasks[task].job_class), task, 0, 0)
    if s.rules.discipline == Discipline.EASY:
        expect_end(s.placer, s.availability, job, s.keys[job])
    if s.rules.discipline == Discipline.LAS:
        begin_service(s, job)
    if s.rules.discipline == Discipline.HOOKED:
        _add_running(s, job)
    if s.rules.preemptive and spec.preemptible:
        push(s.preemption.running, job, s.keys[job])
        mark_stale(s, sim.jobs[job].allocations)


@kernel
def untrack(s: Classic, job: int) -> None:
    sim, spec = s.sim, s.sim.inputs.jobs[job]
    if sim.jobs[job].pods < spec.replicas:
        withdraw(s.below_minimum, 0, job)
        for task in range(spec.first_task, spec.end_task):
            withdraw(s.growing, job_class_of(s.sim, sim.inputs.tasks[task].job_class), task)
    if s.rules.discipline == Discipline.EASY:
        forget_end(s.placer, s.availability, job)
    if s.rules.discipline == Discipline.LAS:
        end_service(s, job)
    if s.rules.discipline == Discipline.HOOKED:
        _remove_running(s, job)
    if s.rules.preemptive:
        discard(s.preemption.running, job)
        mark_vacated(s, sim.jobs[job].allocations)


@kernel
def _add_running(s: Classic, job: int) -> None:
    """Under a policy in Python, lists a running job and counts the GPUs that it holds."""
    sim, running_jobs, history = s.sim, s.running_jobs, s.sim.hooks.histories[job]
    history.since, history.held = sim.clock.now, _gpus_of(s, job)
    running_jobs.running[running_jobs.size.running], running_jobs.jobs[job].place = job, running_jobs.size.running
    running_jobs.size.running += 1
    count_for_hooks(s, job, 1)


@kernel
def _gpus_of(s: Classic, job: int) -> int:
    sim, gpus = s.sim, 0
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        pods = sim.task_pods[task] + nominated_pods(s.nominations, task)
        gpus += pods * sim.requests[sim.inputs.tasks[task].shape][GPU]
    return gpus


@kernel
def _remove_running(s: Classic, job: int) -> None:
    running_jobs = s.running_jobs
    update_history(s, job)
    running_jobs.size.running -= 1
    last, place = running_jobs.running[running_jobs.size.running], running_jobs.jobs[job].place
    running_jobs.running[place], running_jobs.jobs[last].place = last, place
    count_for_hooks(s, job, -1)


@kernel
def update_history(s: Classic, job: int) -> None:
    history = s.sim.hooks.histories[job]
    if has_hook(s.sim.hooks, Hook.ACCOUNT) and (history.since < s.sim.clock.now or history.is_done):
        ask(s.sim, Hook.ACCOUNT, job, NONE)
    history.ran, history.since = history.ran + s.sim.clock.now - history.since, s.sim.clock.now


@kernel
def count_for_hooks(s: Classic, job: int, sign: int) -> None:
    views, held = s.sim.hooks.views, sign * s.sim.hooks.histories[job].held
    user, cluster = views.users[user_of(s.sim, job)], views.cluster[0]
    # Summing in thousandths keeps fractions of a GPU from leaving a rounding error.
    user[UserField.HELD_GPUS] = (round(user[UserField.HELD_GPUS] * MILLI) + held) / MILLI
    cluster[ClusterField.HELD_GPUS] = (round(cluster[ClusterField.HELD_GPUS] * MILLI) + held) / MILLI
    user[UserField.RUNNING_JOBS] += sign
    cluster[ClusterField.RUNNING_JOBS] += sign
