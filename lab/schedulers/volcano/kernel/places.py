"""A fast path for allocate: what earlier searches found out about room for a shape.

A queue is *spent* if all its admitted jobs lack places. It stays so until a job joins it, or a shape that such a job
waits for finds a node.
"""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.ranking import best_node
from lab.schedulers.volcano.kernel.state import Job, Volcano


@kernel
def note_places(s: Volcano, shape: int, pods: int) -> None:
    s.places[shape].pods, s.places[shape].as_of = pods, s.cycle.freed


@kernel
def lacks_places(s: Volcano, job: Job) -> bool:
    if not job.is_in_job_class or job.shape == NONE or s.places[job.shape].as_of != s.cycle.freed:
        return False
    return s.places[job.shape].pods < (job.minimum if s.cycle.skips_gangs else 1)


@kernel
def await_shape(s: Volcano, shape: int) -> None:
    places, cycle = s.places[shape], s.cycle
    if not places.is_awaited:
        places.is_awaited, s.awaited[cycle.awaited] = True, shape
        cycle.awaited += 1


@kernel
def review_awaited(s: Volcano) -> None:
    """Raises `Cycle.gains` if an awaited shape may have more places than it had."""
    cycle = s.cycle
    for index in range(cycle.awaited if cycle.reviewed_as_of != cycle.freed else 0):
        if best_node(s, s.awaited[index]) != NONE:
            _await_nothing(s)
            break
        note_places(s, s.awaited[index], 0)
    cycle.reviewed_as_of = cycle.freed


@kernel
def _await_nothing(s: Volcano) -> None:
    for index in range(s.cycle.awaited):
        s.places[s.awaited[index]].is_awaited = False
    s.cycle.awaited = 0
    s.cycle.gains += 1
