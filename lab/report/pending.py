"""What `lab explain` prints for a snapshot and no job."""

from collections.abc import Sequence

from lab.model.explanation import Cause, awaited
from lab.model.pending import PendingJob, PendingJobs
from lab.model.units import counted
from lab.report.diagnosis import print_causes, print_cluster_messages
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
        if rest := [job.job for jobs in variants[MOST_VARIANTS:] for job in jobs]:
            screen.line(("  with other figures: ", "dim"), (", ".join(rest), "yellow"))
    if answer.pending:
        screen.line()
        screen.line(("Add a job's name to the command for what would start it.", "dim"))


def _print_alike(screen: Screen, jobs: Sequence[PendingJob], causes: Sequence[Cause]) -> None:
    screen.line(("  " + ", ".join(job.job for job in jobs), "yellow"))
    print_causes(screen, causes, "    ", is_awaiting=bool(awaited(jobs[0].job, causes)))
    said = {tuple((each.reason, each.message) for each in job.cluster_messages): job for job in reversed(jobs)}
    for job in [*reversed(said.values())][:MOST_VARIANTS]:
        print_cluster_messages(screen, job.cluster_messages, "    ")
