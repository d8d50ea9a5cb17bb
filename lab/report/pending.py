"""What `lab explain` prints for a snapshot and no job."""

from collections.abc import Sequence

from lab.model.explanation import Cause, awaited
from lab.model.namespaces import DEFAULT_NAMESPACE
from lab.model.pending import PendingJob, PendingJobs
from lab.model.units import counted
from lab.report.diagnosis import print_causes, print_cluster_messages, print_present
from lab.report.screen import Screen

MOST_VARIANTS = 5
"""In one group. The jobs of any further ones are listed by name alone."""


def print_pending(answer: PendingJobs) -> None:
    screen = Screen()
    screen.line((answer.message, "bold"), (f"  (under {answer.policy})", "dim"))
    for group in answer.by_cause:
        screen.line()
        screen.line((group.title, "bold"), f": {counted(len(group.jobs), 'job')}")
        alike: dict[tuple[str, ...], list[PendingJob]] = {}
        for job in group.jobs:
            alike.setdefault(tuple(each.message for each in job.causes), []).append(job)
        variants = list(alike.values())
        for jobs in variants[:MOST_VARIANTS]:
            _print_alike(screen, jobs, jobs[0].causes)
        if rest := [job for jobs in variants[MOST_VARIANTS:] for job in jobs]:
            screen.line(("  with other figures: ", "dim"), (_names(rest), "yellow"))
    print_present(screen, answer.clock_start, answer.at)
    if answer.pending:
        screen.line(("Add a job's name to the command for what would start it.", "dim"))


def _names(jobs: Sequence[PendingJob]) -> str:
    is_whole = (job.namespace == DEFAULT_NAMESPACE or "/" in job.job for job in jobs)
    return ", ".join(job.job if own else f"{job.namespace}/{job.job}" for job, own in zip(jobs, is_whole, strict=True))


def _print_alike(screen: Screen, jobs: Sequence[PendingJob], causes: Sequence[Cause]) -> None:
    screen.line(("  " + _names(jobs), "yellow"))
    print_causes(screen, causes, "    ", is_awaiting=bool(awaited(jobs[0].job, causes)))
    said = {tuple((each.reason, each.message) for each in job.cluster_messages): job for job in reversed(jobs)}
    for job in [*reversed(said.values())][:MOST_VARIANTS]:
        print_cluster_messages(screen, job.cluster_messages, "    ")
