"""gang-atomic. A gang passes through every size as its pods start and stop, so it is judged when the instant ends."""

from lab.kernel.audit.findings import report
from lab.kernel.audit.state import Audit, Finding, Run
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.jit import NONE, kernel


@kernel
def watch_gang(a: Audit, event: Event, run: Run) -> None:
    if not 0 < run.pods < a.inputs.jobs[event.job].minimum:
        run.short_reported = False
        return
    if event.reason == Reason.SNAPSHOT:
        run.short_cause = NONE
    elif event.kind == Kind.START:
        run.short_cause = Finding.STARTED_SHORT
    elif event.reason == Reason.NODE_REMOVED:
        run.short_cause = Finding.STRANDED
    else:
        run.short_cause = Finding.CUT_BY_EVICTION
    if not run.is_suspect:
        run.is_suspect = True
        a.suspects[a.position.suspects] = event.job
        a.position.suspects += 1


@kernel
def settle_gangs(a: Audit) -> None:
    for index in range(a.position.suspects):
        job = a.suspects[index]
        run, minimum = a.runs[a.outcomes[job].run], a.inputs.jobs[job].minimum
        run.is_suspect = False
        if a.outcomes[job].run != 0 and 0 < run.pods < minimum and run.short_cause != NONE and not run.short_reported:
            run.short_reported = True
            report(a, run.short_cause, job, run.pods, minimum)
    a.position.suspects = 0
