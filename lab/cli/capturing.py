"""The command that reads a live cluster: `lab capture`."""

from typing import Any

import click

from lab.cli import completion, options


@click.command(
    short_help="Read a live cluster, through your kubectl, as a trace.",
    epilog=options.examples(
        "lab capture --out now",
        "lab capture --context prod --watch --duration 1s --out history",
    ),
)
@options.out("The folder to write. A watch goes on with the history that is in it.", required=True)
@click.option(
    "--from",
    "from_",
    default="kubernetes",
    metavar="SYSTEM",
    shell_complete=completion.systems,
    help="What the cluster runs.  [default: kubernetes]",
)
@click.option("--context", metavar="NAME", help="The context of your kubeconfig.  [default: the current one]")
@click.option("--watch", is_flag=True, help="Keep a history, until Ctrl-C. It outlives the jobs that are deleted.")
@click.option("--duration", metavar="TIME", help="End the watch after this time, like 12h.")
@options.force
@options.output_format
def capture(form: str, **flags: Any) -> None:
    """Read a live cluster through your own kubectl, and write a folder that every command takes as its TRACE.

    It only reads, and keeps only the fields that the lab uses: no environment, arguments or Secrets. Without --watch,
    the folder is a snapshot, and `lab explain DIR` says why each pending job waits.
    """
    from lab.commands.capture import execute
    from lab.report.captures import print_captured

    with options.progress() as listener:
        taken = execute(listener=listener, **flags)
    options.emit(form, taken, lambda: print_captured(taken))
    if taken.get("interrupted"):
        raise click.Abort
