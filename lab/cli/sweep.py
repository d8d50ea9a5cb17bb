"""`lab sweep`."""

from contextlib import closing
from typing import Any

import click

from lab.cli import completion, options


@click.command(
    epilog=options.examples(
        "lab sweep demo --vary nodes.gpu.count=4..16 --minimize gpus --slo 'wait_p95 < 12h' --out sweep"
    )
)
@click.argument("trace", shell_complete=completion.traces_or_recipes)
@options.policies("A policy to try. Repeatable.")
@click.option(
    "--vary",
    multiple=True,
    metavar="PATH=VALUES",
    help="The values to try, like nodes.gpu.count=8..64:8 or load=1,1.5. Repeatable.",
)
@click.option(
    "--minimize",
    multiple=True,
    metavar="EXPR",
    help="A metric, a varied path, `gpus`, or a sum of them. Repeat it to break ties.  [default: wait_p95]",
)
@click.option(
    "--maximize", multiple=True, metavar="EXPR", help="Like --minimize, for a goal where more is better, such as load."
)
@click.option("--slo", "slos", multiple=True, metavar="EXPR", help="A bound, like '*.wait_p95 < 30m'. Repeatable.")
@click.option(
    "--search",
    type=click.Choice(["auto", "grid", "bisect"]),
    default="auto",
    help="How to search. auto bisects a single long range.  [default: auto]",
)
@click.option("--budget", type=int, metavar="N", help="Try at most N variants. A larger grid is sampled.")
@click.option(
    "--seeds", type=int, default=1, metavar="N", help="Run each variant N times. An SLO must hold in every run."
)
@options.warmup
@options.out("Write the table, the report and the best variant's files here.", required=True)
@options.force
@options.dask
@options.cluster
@options.settings
@options.invariants
@options.seed
@options.threads
@options.timezone
@options.reading
@options.accept("Continue although the lab does not read this quota, request or file. Repeatable.")
@options.output_format
def sweep(form: str, **flags: Any) -> int:
    """Find the best of many variants; exit 1 if none meets the SLOs.

    If it is stopped, run the same command again to resume.
    """
    from lab.commands.sweep.command import Sweep
    from lab.report.progress import TerminalListener
    from lab.report.sweep import print_sweep

    with closing(TerminalListener()) as listener:
        result = Sweep(listener=listener, **flags).run()
    options.emit(form, result.summary, lambda: print_sweep(result.summary))
    return 0 if result.ok else 1
