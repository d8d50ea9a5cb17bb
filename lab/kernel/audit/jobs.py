"""Checks jobs-conserved, no-negative-scale, no-livelock and gang-atomic by recounting each job's pods and work."""

from lab.kernel.audit.checking import report
from lab.kernel.audit.state import Audit, JobState, Run, ViolationKind
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.inputs import FULL_SPEED
from lab.kernel.jit import NEVER, NONE, kernel

MOST_ROUNDS = 50


@kernel
def is_alive(a: Audit, job: int) -> bool:
    return a.inputs.jobs[job].submit <= a.position.now and a.outcomes[job].job_state < JobState.FINISHED


@kernel
def pods_needed(a: Audit, job: int) -> int:
    """The pods that the job needs to make progress. Under quotas, these are all that were admitted."""
    minimum = a.inputs.jobs[job].minimum
    return max(a.ledger.admissions[job].pods, minimum) if a.position.has_quotas else minimum


@kernel
def _workers(a: Audit, job: int, pods: int) -> int:
    """How many of the job's running pods make progress now."""
    if pods < pods_needed(a, job):
        return 0
    if not a.inputs.progress_model.trainers_only:
        return pods + _succeeded(a, job)
    trainer = a.inputs.jobs[job].end_task - 1
    for task in range(a.inputs.jobs[job].first_task, trainer):
        if a.task_pods[task] < a.inputs.tasks[task].replicas:
            return 0
    return a.task_pods[trainer] + _succeeded(a, job)


@kernel
def _succeeded(a: Audit, job: int) -> int:
    return a.runs[a.outcomes[job].run].succeeded


@kernel
def _most_workers(a: Audit, job: int) -> int:
    spec = a.inputs.jobs[job]
    left = a.inputs.tasks[spec.end_task - 1].replicas if a.inputs.progress_model.trainers_only else spec.replicas
    return left + _succeeded(a, job)


@kernel
def _speed_with(a: Audit, job: int, workers: int) -> int:
    if len(a.inputs.speeds) == 0:
        return workers
    part = a.inputs.speeds[min(workers, _most_workers(a, job))] / a.inputs.speeds[_most_workers(a, job)]
    return max(int(part * FULL_SPEED + 0.5), 1)


@kernel
def run_of(a: Audit, job: int) -> Run:
    """Returns the job's `Run`, with its work brought up to now. The first call creates it."""
    outcome, position = a.outcomes[job], a.position
    if outcome.run != 0:
        _credit(a, job, a.runs[outcome.run])
        return a.runs[outcome.run]
    if position.free_run != 0:
        outcome.run, position.free_run = position.free_run, a.runs[position.free_run].next_free
    else:
        position.runs_used += 1
        outcome.run = position.runs_used
    outcome.start, outcome.has_started = position.now, True
    run = a.runs[outcome.run]
    run.work = run.warm_up = run.gpus = run.pods = run.succeeded = run.last_speed = 0
    run.since, run.invested, run.preempted_at, run.reported_at = position.now, 0.0, NONE, NONE
    run.is_listed_short = run.short_reported = run.has_looped = False
    return run


@kernel
def _credit(a: Audit, job: int, run: Run) -> None:
    elapsed = a.position.now - run.since
    if elapsed == 0:
        return
    spec, working, workers = a.inputs.jobs[job], 0, _workers(a, job, run.pods)
    if workers > 0:
        working = max(elapsed - run.warm_up, 0)
        run.warm_up -= elapsed - working
        run.last_speed = _speed_with(a, job, workers)
        a.outcomes[job].ran += elapsed
    if spec.duration != NEVER:
        run.work += working * run.last_speed
    run.since = a.position.now
    run.invested += float(working) * run.gpus
    tally = a.queue_tallies[a.inputs.traces[a.position.trace].first_queue + spec.queue]
    tally.held += float(elapsed) * run.gpus
    tally.lost += float(elapsed - working) * run.gpus


@kernel
def account_pods(a: Audit, event: Event, run: Run, pods: int, gpus_each: int) -> None:
    spec, was_working = a.inputs.jobs[event.job], pods < 0 and _workers(a, event.job, run.pods) > 0
    run.pods += pods
    run.gpus += pods * gpus_each
    a.task_pods[event.task] += pods
    if a.task_pods[event.task] < 0:
        report(a, ViolationKind.NEGATIVE_PODS, event.job, a.task_pods[event.task], 0)
    elif a.task_pods[event.task] > a.inputs.tasks[event.task].replicas:
        report(a, ViolationKind.TOO_MANY_PODS, event.job, a.task_pods[event.task], a.inputs.tasks[event.task].replicas)
    run.has_restarted |= pods > 0
    if (
        pods > 0
        or event.reason == Reason.FINISHED
        or event.reason == Reason.CANCELLED
        or event.reason == Reason.SUCCEEDED
    ):
        return
    if is_preemption(event):
        _count_preemption(a, event.job, run)
    if was_working and _workers(a, event.job, run.pods) == 0:
        run.warm_up = a.inputs.restart.cost
        if a.inputs.restart.from_scratch:
            a.queue_tallies[a.inputs.traces[a.position.trace].first_queue + spec.queue].lost += run.invested
            run.work, run.invested = 0, 0.0


@kernel
def _count_preemption(a: Audit, job: int, run: Run) -> None:
    if run.preempted_at != a.position.now:
        run.preempted_at, run.rounds = a.position.now, 1
        a.outcomes[job].preemptions += 1
    elif run.has_restarted:
        run.rounds += 1
        if run.rounds == MOST_ROUNDS and not run.has_looped:
            run.has_looped = True
            report(a, ViolationKind.EVICTED_IN_CIRCLES, job, run.rounds, 0)
    run.has_restarted = False


@kernel
def is_preemption(event: Event) -> bool:
    return event.reason == Reason.PREEMPTED or event.reason == Reason.RECLAIMED


@kernel
def end_job(a: Audit, event: Event) -> None:
    job, outcome = event.job, a.outcomes[event.job]
    if event.kind == Kind.FINISH:
        _judge_work(a, job, run_of(a, job))
        outcome.job_state = JobState.FINISHED
    elif event.kind == Kind.CANCEL:
        is_out_of_time = event.reason == Reason.OUT_OF_TIME and a.position.has_quotas
        if not outcome.cancel_due and not (is_out_of_time and a.ledger.admissions[job].is_inactive):
            report(a, ViolationKind.UNASKED_CANCEL, job, 0, 0)
        outcome.job_state, outcome.reason = JobState.CANCELLED, event.reason
    else:
        outcome.job_state, outcome.reason = JobState.REJECTED, event.reason
    outcome.end = a.position.now
    if outcome.run != 0:
        run = run_of(a, job)
        if run.pods > 0:
            report(a, ViolationKind.ENDED_WITH_PODS, job, run.pods, 0)
        run.next_free, a.position.free_run = a.position.free_run, outcome.run
        outcome.run = 0


@kernel
def _judge_work(a: Audit, job: int, run: Run) -> None:
    """A job must end in the millisecond in which its work is done, unless all its pods succeed before that."""
    if len(a.successes) > 0:
        due = a.successes[job]
        if due.at == a.position.now and due.pods >= a.inputs.jobs[job].replicas:
            return
    duration, full_speed = a.inputs.jobs[job].duration, _speed_with(a, job, _most_workers(a, job))
    needed = NEVER if duration == NEVER else duration * full_speed
    if not 0 <= run.work - needed < max(run.last_speed, 1):
        report(a, ViolationKind.WRONG_WORK, job, run.work // full_speed, duration)


@kernel
def close_job(a: Audit, job: int) -> None:
    """Records the outcome of a job that has not ended when its trace does."""
    spec, outcome = a.inputs.jobs[job], a.outcomes[job]
    pods = run_of(a, job).pods if outcome.run != 0 else 0
    outcome.job_state = JobState.RUNNING if pods > 0 else JobState.WAITING
    outcome.end = a.position.now
    if outcome.cancel_due or (_workers(a, job, pods) > 0 and spec.duration != NEVER):
        report(a, ViolationKind.NEVER_ENDED, job, pods, 0)


@kernel
def watch_gang(a: Audit, event: Event, run: Run) -> None:
    """Lists a gang that is below its minimum.

    A gang passes through every size as its pods start and stop, so it is judged only when the instant ends.
    """
    if not 0 < run.pods < a.inputs.jobs[event.job].minimum:
        run.short_reported = False
        return
    if event.reason == Reason.SUCCEEDED:  # it was short before
        return
    if event.reason == Reason.SNAPSHOT:
        run.short_cause = NONE
    elif event.kind == Kind.START:
        run.short_cause = ViolationKind.STARTED_SHORT
    elif event.reason == Reason.NODE_REMOVED or event.reason == Reason.TAINTED:
        run.short_cause = ViolationKind.STRANDED
    else:
        run.short_cause = ViolationKind.CUT_BY_EVICTION
    if not run.is_listed_short:
        run.is_listed_short = True
        a.short_gangs[a.position.short_gangs] = event.job
        a.position.short_gangs += 1


@kernel
def settle_gangs(a: Audit) -> None:
    for index in range(a.position.short_gangs):
        job = a.short_gangs[index]
        run, minimum = a.runs[a.outcomes[job].run], a.inputs.jobs[job].minimum
        run.is_listed_short = False
        if a.outcomes[job].run != 0 and 0 < run.pods < minimum and run.short_cause != NONE and not run.short_reported:
            run.short_reported = True
            report(a, run.short_cause, job, run.pods, minimum)
    a.position.short_gangs = 0
