"""`lab explain`."""

from contextlib import closing
from typing import Any

import click

from lab.cli import completion, options


@click.command(
    short_help="Say why a job waits, and what would let it start.",
    epilog=options.examples(
        "lab explain guarantee-raised cpu-only", "lab explain capability-after-a-job-ends d --at 50 -p kueue"
    ),
)
@click.argument("trace", shell_complete=completion.traces)
@click.argument("job")
@click.option(
    "--at",
    metavar="TIME",
    help="Seconds, a duration like 2h, a timestamp, or `now`.  [default: when its longest wait begins]",
)
@options.policy("A bundled name or a file.  [default: the scenario's own, else strict]")
@options.cluster
@options.settings
@click.option("--name", metavar="NAME", help="Pick a scenario by name, or a trace by number, if there are several.")
@click.option("--queue", is_flag=True, help="Treat JOB as a queue, even if a job has that name.")
@click.option("--remedies/--no-remedies", default=True, help="Search for edits that start the job.  [default: yes]")
@options.seed
@options.threads
@options.timezone
@options.reading
@options.output_format
def explain(form: str, **flags: Any) -> None:
    """Say why a job waits, with the numbers, and what would let it start.

    Each remedy is an edit that was replayed, and started the job by --at. With a queue's name as JOB, it says how that
    queue's share and ceiling were worked out.
    """
    from lab.commands.explain import Question, answer
    from lab.report.explain import print_explanation
    from lab.report.progress import TerminalListener

    del flags["threads"]  # it has limited Polars; the replays depend on each other, and take turns
    with closing(TerminalListener()) as listener:
        explanation = answer(Question(**flags), listener)
    options.emit(form, explanation.summary, lambda: print_explanation(explanation))
