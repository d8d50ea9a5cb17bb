"""las (Tiresias; Gu et al., NSDI 2019): each job's attained service, and the ordered list of each level.

A job's key is its level and then its place in that level's list, where running jobs come before waiting ones. Places
come from one rising counter, so a job can move to either end of the waiting jobs, or behind the running ones, without
changing any other key.
"""

from lab.kernel.containers.heap import discard, pop, push, top
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NONE, kernel
from lab.schedulers.classic.kernel.state import Classic
from lab.schedulers.classic.kernel.victim_index import mark_stale

LEVEL = 2**52
WAITING = LEVEL // 2


@kernel
def to_tail(s: Classic, job: int) -> None:
    s.keys[job] = s.levels.service[job].level * LEVEL + WAITING + _next_place(s)


@kernel
def to_front_of_waiting(s: Classic, job: int) -> None:
    """Moves a job that has stopped to the front of its level's waiting jobs, unless it was just demoted."""
    if not discard(s.levels.unsorted, job):
        s.keys[job] = s.levels.service[job].level * LEVEL + WAITING - _next_place(s)


@kernel
def move_running_forward(s: Classic) -> None:
    """Puts the jobs that were started or demoted in this pass behind those that ran before, in their order."""
    while top(s.levels.unsorted) != NONE:
        job = pop(s.levels.unsorted)
        s.keys[job] = s.levels.service[job].level * LEVEL + _next_place(s)
        if discard(s.preemption.running, job):
            push(s.preemption.running, job, s.keys[job])
            mark_stale(s, s.sim.jobs[job].allocations)


@kernel
def _next_place(s: Classic) -> int:
    s.levels.order.last += 1
    return s.levels.order.last


@kernel
def begin_service(s: Classic, job: int) -> None:
    """Sets the alarm for the moment at which the running job reaches its level's threshold."""
    sim, service, spec = s.sim, s.levels.service[job], s.sim.inputs.jobs[job]
    gpus = 0
    for task in range(spec.first_task, spec.end_task):
        gpus += sim.task_pods[task] * sim.requests[sim.inputs.tasks[task].shape][GPU]
    service.since, service.gpus = sim.clock.now, gpus if gpus > 0 else DEVICE
    if not service.has_started:
        service.has_started, service.clock_began = True, sim.clock.now
    discard(s.levels.promotions, job)
    if service.level < len(s.levels.thresholds):
        missing = max(s.levels.thresholds[service.level] - service.attained, 0)
        push(s.levels.demotions, job, sim.clock.now + (missing + service.gpus - 1) // service.gpus)
    if s.keys[job] % LEVEL > WAITING // 2:
        discard(s.levels.unsorted, job)
        push(s.levels.unsorted, job, s.keys[job])


@kernel
def end_service(s: Classic, job: int) -> None:
    service = s.levels.service[job]
    elapsed = s.sim.clock.now - service.since
    service.ran += elapsed
    if discard(s.levels.demotions, job):  # on the last level service no longer matters, and could overflow
        service.attained += elapsed * service.gpus


@kernel
def await_promotion(s: Classic, job: int) -> None:
    """Schedules a stopped job's promotion, which is due once it has waited K times as long as it ran."""
    service = s.levels.service[job]
    if s.rules.promote_after > 0 and service.level > 0:
        due = service.clock_began + service.ran + int(min(s.rules.promote_after * service.ran, 2.0**60))
        push(s.levels.promotions, job, due)
