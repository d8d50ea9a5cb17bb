"""Sorts the jobs of the schedulable lists by what blocks them, for `fit_cache.py`. Its record is `FitCache`."""

from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.state import Blocked, Blocker, Job, Volcano


@kernel
def add_job(s: Volcano, job: Job, blocker: int) -> Blocked:
    counts = s.fit_cache.counts
    job.blocker, job.place = blocker, counts[blocker]
    counts[blocker] += 1
    entry = s.fit_cache.jobs[blocker][job.place]
    entry.job = job.row
    return entry


@kernel
def remove_job(s: Volcano, job: Job) -> None:
    """The last job with the same blocker takes its place."""
    counts, entries = s.fit_cache.counts, s.fit_cache.jobs[job.blocker]
    counts[job.blocker] -= 1
    entry, last = entries[job.place], entries[counts[job.blocker]]
    entry.job, entry.shape, entry.pods, entry.fitting = last.job, last.shape, last.pods, last.fitting
    entry.queue, entry.resource, entry.amount = last.queue, last.resource, last.amount
    s.jobs[entry.job].place, job.blocker = job.place, Blocker.NOTHING


@kernel
def unblock(s: Volcano, job: Job) -> None:
    if job.blocker != Blocker.NOTHING:
        remove_job(s, job)
        add_job(s, job, Blocker.NOTHING)


@kernel
def unblock_all(s: Volcano) -> None:
    """Call this when the nodes or the queues have changed."""
    for blocker in range(Blocker.NOTHING + 1, len(s.fit_cache.counts)):
        while s.fit_cache.counts[blocker] > 0:
            unblock(s, s.jobs[s.fit_cache.jobs[blocker][0].job])


@kernel
def note_room(s: Volcano, node: int) -> None:
    """Call this when a node may have gained room."""
    head = s.fit_cache.head
    if not s.nodes[node].has_gained_room:
        s.nodes[node].has_gained_room, s.fit_cache.vacated[head.vacated] = True, node
        head.vacated += 1
