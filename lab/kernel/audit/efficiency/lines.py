"""The waiting jobs, in a line for each lane. What holds for one job of a line holds for all."""

from lab.kernel.audit.efficiency.first_fit import pods_of
from lab.kernel.audit.efficiency.state import WAITING_CHECKS
from lab.kernel.audit.state import Audit, Fate
from lab.kernel.jit import NONE, kernel


@kernel
def line_of(a: Audit, job: int) -> int:
    return a.inputs.jobs[job].lane - a.inputs.traces[a.position.trace].first_lane


@kernel
def waits(a: Audit, job: int) -> bool:
    return a.outcomes[job].fate < Fate.FINISHED and pods_of(a, job) < a.inputs.jobs[job].minimum


@kernel
def follow_wait(a: Audit, job: int) -> None:
    if job < a.efficiency.progress.next_job and waits(a, job) != a.efficiency.jobs[job].is_waiting:
        if waits(a, job):
            _join(a, job)
        else:
            _leave(a, job)


@kernel
def _join(a: Audit, job: int) -> None:
    e, number = a.efficiency, line_of(a, job)
    note, line = e.jobs[job], e.lines[number]
    note.is_waiting, note.reported, note.ahead, note.behind = True, 0, line.last, NONE
    if line.last != NONE:
        e.jobs[line.last].behind = job
    line.last = job
    for check in range(WAITING_CHECKS):
        e.unreported[number][check] += 1
    if not line.is_listed:
        line.is_listed, e.listed[e.progress.lines] = True, number
        e.progress.lines += 1


@kernel
def _leave(a: Audit, job: int) -> None:
    e, number = a.efficiency, line_of(a, job)
    note = e.jobs[job]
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
