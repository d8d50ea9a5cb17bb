"""The admitted jobs whose pods wait for nodes. Each job class has a line, so that like jobs can be passed over together."""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.state import Kueue, Line
from lab.schedulers.kueue.kernel.waiting import job_class_of

TURNS_A_PRIORITY = 2**32


@kernel
def open_lines(s: Kueue) -> None:
    for index in range(s.status.lines):
        s.unplaced.lines[s.unplaced.listed[index]].is_listed = False
    s.status.lines = s.status.admissions = 0


@kernel
def next_turn(s: Kueue, job: int) -> int:
    s.status.admissions += 1
    return s.status.admissions - s.sim.inputs.jobs[job].priority * TURNS_A_PRIORITY


@kernel
def join_line(s: Kueue, job: int) -> None:
    line = s.unplaced.lines[job_class_of(s, job)]
    if not line.is_listed:
        line.is_listed, line.first, line.last = True, NONE, NONE
        s.unplaced.listed[s.status.lines] = job_class_of(s, job)
        s.status.lines += 1
    previous, following, s.jobs[job].is_unplaced = line.last, NONE, True
    while previous != NONE and s.jobs[job].turn < s.jobs[previous].turn:
        previous, following = s.jobs[previous].previous, previous
    _link(s, line, previous, job)
    _link(s, line, job, following)


@kernel
def leave_line(s: Kueue, job: int) -> None:
    own = s.jobs[job]
    own.is_unplaced = False
    _link(s, s.unplaced.lines[job_class_of(s, job)], own.previous, own.next)


@kernel
def _link(s: Kueue, line: Line, previous: int, following: int) -> None:
    if previous == NONE:
        line.first = following
    else:
        s.jobs[previous].next = following
    if following == NONE:
        line.last = previous
    else:
        s.jobs[following].previous = previous


@kernel
def drop_empty_lines(s: Kueue) -> None:
    count, listed = s.status.lines, s.unplaced.listed
    s.status.lines = 0
    for index in range(count):
        line = s.unplaced.lines[listed[index]]
        line.is_listed, listed[s.status.lines] = line.first != NONE, listed[index]
        s.status.lines += line.is_listed
