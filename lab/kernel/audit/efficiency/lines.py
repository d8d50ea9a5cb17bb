"""The waiting jobs, in a line for each job class. What holds for one job of a line holds for all.

A job that runs some of its pods needs less than its like, so it waits in a line of its own.
"""

from lab.kernel.audit.efficiency.first_fit import pods_of
from lab.kernel.audit.efficiency.state import WAITING_CHECKS
from lab.kernel.audit.state import Audit, JobState
from lab.kernel.jit import NONE, kernel


@kernel
def line_of(a: Audit, job: int) -> int:
    if pods_of(a, job) > 0:
        return len(a.efficiency.lines) - 1 - job
    return a.inputs.jobs[job].job_class - a.inputs.traces[a.position.trace].first_job_class


@kernel
def waits(a: Audit, job: int) -> bool:
    if a.position.has_quotas and a.ledger.admissions[job].pods > 0:
        return False
    return a.outcomes[job].fate < JobState.FINISHED and pods_of(a, job) < a.inputs.jobs[job].minimum


@kernel
def follow_wait(a: Audit, job: int) -> None:
    if job < a.efficiency.progress.next_job:
        note, does_wait = a.efficiency.jobs[job], waits(a, job)
        if note.is_waiting and not (does_wait and note.line == line_of(a, job)):
            _leave(a, job)
        if not does_wait:
            note.reported = 0
        elif not note.is_waiting:
            _join(a, job)


@kernel
def _join(a: Audit, job: int) -> None:
    e, number = a.efficiency, line_of(a, job)
    note, line = e.jobs[job], e.lines[number]
    if pods_of(a, job) > 0:
        line.last = NONE
    note.is_waiting, note.line, note.ahead, note.behind = True, number, line.last, NONE
    if line.last != NONE:
        e.jobs[line.last].behind = job
    line.last = job
    for check in range(WAITING_CHECKS):
        e.unreported[number][check] += note.reported >> check & 1 == 0
    if not line.is_listed:
        line.is_listed, e.listed[e.progress.lines] = True, number
        e.progress.lines += 1


@kernel
def _leave(a: Audit, job: int) -> None:
    e, note = a.efficiency, a.efficiency.jobs[job]
    number = note.line
    note.is_waiting = False
    if note.ahead != NONE:
        e.jobs[note.ahead].behind = note.behind
    if note.behind != NONE:
        e.jobs[note.behind].ahead = note.ahead
    else:
        e.lines[number].last = note.ahead
    for check in range(WAITING_CHECKS):
        e.unreported[number][check] -= note.reported >> check & 1 == 0


@kernel
def drop_empty_lines(a: Audit) -> None:
    e, kept = a.efficiency, 0
    for index in range(e.progress.lines):
        line = e.lines[e.listed[index]]
        line.is_listed = line.last != NONE
        e.listed[kept] = e.listed[index]
        kept += line.is_listed
    e.progress.lines = kept


@kernel
def note_freed(a: Audit, node: int) -> None:
    e = a.efficiency
    if e.freed_at[node] != e.progress.round:
        e.freed_at[node], e.freed[e.progress.freed] = e.progress.round, node
        e.progress.freed += 1
