"""greedy: start jobs in arrival order, and pass over any that does not fit."""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits
from lab.kernel.queueing.backlog import begin_search, candidate, move_past, next_job_class, rewind
from lab.schedulers.classic.kernel.books import try_start
from lab.schedulers.classic.kernel.state import Classic


@kernel
def greedy_pass(s: Classic) -> None:
    if _older_jobs_are_hopeless(s):
        for job in range(s.last_pass.next_job, s.sim.clock.next_job):
            if s.by_job_class.job_classes.entries[job].present:
                try_start(s, job)
        return
    rewind(s.by_job_class)
    job = next_that_fits(s)
    while job != NONE:
        move_past(s.by_job_class, 0, job)
        try_start(s, job)
        job = next_that_fits(s)


@kernel
def _older_jobs_are_hopeless(s: Classic) -> bool:
    """No room was made since they were passed over. Only a job of unlike pods can come to fit with less."""
    all_uniform = len(s.sim.inputs.tasks) == len(s.sim.inputs.jobs)
    return s.sim.settings.fast_paths and all_uniform and s.last_pass.releases == s.counters.releases


@kernel
def next_that_fits(s: Classic) -> int:
    best = NONE
    begin_search(s.by_job_class)
    job_class = next_job_class(s.placer, s.by_job_class, s.bounds, best)
    while job_class != NONE:
        job = candidate(s.by_job_class, job_class, NEVER, best)
        if job != NONE and fits(s.placer, s.sim.cluster, job):
            best = job
        job_class = next_job_class(s.placer, s.by_job_class, s.bounds, best)
    return best
