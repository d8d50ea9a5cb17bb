"""`lab compare`."""

from contextlib import closing
from typing import Any

import click

from lab.cli import completion, options


@click.command(
    short_help="Run variants side by side: who wins, and who loses.",
    epilog=options.examples(
        "lab compare demo -p strict -p easy --report demo.html",
        "lab compare demo --vary queues.vision.capability.gpu=12..24:4",
    ),
)
@click.argument("trace", shell_complete=completion.traces_or_recipes)
@options.policies("A policy to compare. Repeatable; the first is the baseline.")
@click.option(
    "--vary",
    multiple=True,
    metavar="PATH=V1,V2",
    help="Try each value, like queues.a.capability.gpu=8,16 or nodes.gpu.count=8..64:8. Repeat it for a grid.",
)
@options.against
@click.option(
    "--seeds", type=int, default=1, metavar="N", help="Run each variant N times, to tell real changes from noise."
)
@options.warmup
@options.report
@options.charts
@click.option(
    "--force", is_flag=True, help="Let --report overwrite an HTML or Markdown file that the lab did not write."
)
@options.cluster
@options.settings
@options.invariants
@options.seed
@options.threads
@options.timezone
@options.reading
@options.accept("Continue although the lab does not read this quota, request or file. Repeatable.")
@options.output_format
def compare(form: str, **flags: Any) -> None:
    """Run the same jobs under several policies or settings, and say who wins and who loses.

    TRACE is what `lab run` takes, or a recipe, from which each seed draws jobs.
    """
    from lab.commands.compare.command import Comparison
    from lab.report.compare import print_comparison
    from lab.report.progress import TerminalListener

    with closing(TerminalListener()) as listener:
        summary = Comparison(listener=listener, **flags).run().summary
    options.emit(form, summary, lambda: print_comparison(summary))
    options.announce(flags["reports"])
