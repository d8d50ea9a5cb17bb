"""Follows the pods that succeed before the rest of their job, and checks that a change asked for each.

The job shrinks in the auditor's own copy of the inputs, so every other check sees only the pods that are left.
"""

from lab.kernel.audit.checking import report
from lab.kernel.audit.quotas.admissions import count_admission
from lab.kernel.audit.quotas.ledger import follow_revisions
from lab.kernel.audit.reported_state import account_asked
from lab.kernel.audit.state import Audit, Run, ViolationKind
from lab.kernel.events import Event
from lab.kernel.inputs import Change
from lab.kernel.jit import kernel


@kernel
def expect_successes(a: Audit, change: Change) -> None:
    due = a.successes[change.target]
    due.pods, due.at = change.pods + (due.pods if due.at == change.at else 0), change.at


@kernel
def follow_success(a: Audit, event: Event, run: Run) -> None:
    """Call this before the event's pods are accounted for."""
    job = event.job
    if len(a.successes) == 0 or a.successes[job].at != a.position.now or a.successes[job].pods < event.pods:
        report(a, ViolationKind.UNASKED_SUCCESS, job, event.pods, 0)
        return
    a.successes[job].pods -= event.pods
    if a.outcomes[job].was_admitted:
        account_asked(a, job, -1)
    is_admitted = a.position.has_quotas and a.ledger.admissions[job].pods > 0
    if is_admitted:
        follow_revisions(a)
        count_admission(a, job, -1)
        _reclaim(a, event)
    _shrink(a, event, run)
    if is_admitted:
        count_admission(a, job, 1)
    if a.outcomes[job].was_admitted:
        account_asked(a, job, 1)


@kernel
def _reclaim(a: Audit, event: Event) -> None:
    """A task keeps quota for no more pods than it has left. Only one task of a job can be partly admitted."""
    task, admission = a.inputs.tasks[event.task], a.ledger.admissions[event.job]
    unadmitted = a.inputs.jobs[event.job].replicas - admission.pods if task.own_minimum < task.replicas else 0
    admission.pods -= max(event.pods - unadmitted, 0)
    a.ledger.pods[event.task] = min(a.ledger.pods[event.task], task.replicas - event.pods)


@kernel
def _shrink(a: Audit, event: Event, run: Run) -> None:
    job, task, e = a.inputs.jobs[event.job], a.inputs.tasks[event.task], a.efficiency
    minimum = max(job.minimum - event.pods, 1)
    if e.progress.follows_pods and job.preemptible:
        e.queues[job.queue].surplus += int(run.pods > minimum) - int(run.pods > job.minimum)
    task.minimum = minimum if task.replicas == job.replicas else max(task.minimum - event.pods, 0)
    job.minimum = minimum
    job.replicas -= event.pods
    task.replicas -= event.pods
    if task.own_minimum > 0:
        task.own_minimum = min(max(task.own_minimum - event.pods, 1), task.replicas)
    for index in range(job.first_task, job.end_task):
        left = a.inputs.tasks[index]
        if left.own_minimum == 0 and left.replicas == job.replicas:
            left.own_minimum = 1
    if event.task == job.end_task - 1 or not a.inputs.progress_model.trainers_only:
        run.succeeded += event.pods
