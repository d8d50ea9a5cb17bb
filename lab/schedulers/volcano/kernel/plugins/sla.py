"""sla: a job that has waited long enough overrules later tiers. Without a waiting time, sla is in no panel."""

from lab.kernel.engine.state import Phase
from lab.kernel.jit import NEVER, kernel
from lab.schedulers.volcano.kernel.state import Job, Volcano, Vote


@kernel
def job_order(one: Job, other: Job) -> float:
    return float(one.submit - other.submit)


@kernel
def vote(s: Volcano, job: Job) -> int:
    return Vote.PERMIT if s.sim.clock.now - job.submit >= s.conf.arguments.waiting_time else Vote.ABSTAIN


@kernel
def next_alarm(s: Volcano) -> int:
    """When the next job becomes overdue."""
    sim, cycle, waiting_time = s.sim, s.cycle, s.conf.arguments.waiting_time
    while waiting_time != NEVER and cycle.next_overdue < sim.clock.next_job:
        due = sim.inputs.jobs[cycle.next_overdue].submit + waiting_time
        if due > sim.clock.now and sim.jobs[cycle.next_overdue].phase == Phase.ALIVE:
            return due
        cycle.next_overdue += 1
    return NEVER
