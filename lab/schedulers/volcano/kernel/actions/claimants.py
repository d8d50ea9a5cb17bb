"""The jobs for which preempt and reclaim evict: those that qualify when the action begins."""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.agenda import add_job, add_queue, clear_jobs, open_agenda, take_job
from lab.schedulers.volcano.kernel.session.files import job_class_of
from lab.schedulers.volcano.kernel.state import File, Job, Volcano
from lab.schedulers.volcano.kernel.tiers import is_starving, is_valid


@kernel
def list_claimants(s: Volcano, must_starve: bool, with_idle_queues: bool) -> None:
    """Marks them, and puts their queues on the agenda; or else every queue that has a valid admitted job."""
    open_agenda(s)
    s.cycle.action += 1
    for queue in range(s.cycle.queues):
        takes_part = with_idle_queues and s.files.first[File.FULL][queue] != NONE
        row = s.files.first[File.WANTING][queue]
        while row != NONE:
            job = s.jobs[row]
            if is_valid(s, job):
                claims = is_starving(s, job) if must_starve else job.pending > 0
                takes_part |= claims or with_idle_queues
                if claims:
                    job.claims_in, job.next_pod = s.cycle.action, job.first_pod
                    if job.is_in_job_class:
                        s.files.heads[job_class_of(job)].claims_in = s.cycle.action
            row = job.next
        if takes_part:
            add_queue(s, queue)


@kernel
def gather_claimants(s: Volcano, queue: int) -> None:
    clear_jobs(s, queue)
    add_claimants(s, queue)


@kernel
def add_claimants(s: Volcano, queue: int) -> None:
    row = s.files.first[File.WANTING][queue]
    while row != NONE:
        job = s.jobs[row]
        if (s.files.heads[job_class_of(job)].claims_in if job.is_in_job_class else job.claims_in) == s.cycle.action:
            add_job(s, job)
        row = job.next


@kernel
def take_claimant(s: Volcano, queue: int) -> Job:
    job = take_job(s, queue)
    job.claims_in = s.cycle.action  # in case it now leaves its job class
    return job
