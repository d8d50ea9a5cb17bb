"""`lab fuzz`."""

from contextlib import closing
from typing import Any

import click

from lab.cli import completion, options


@click.command(
    short_help="Search small traces for a scheduler's bugs.",
    epilog=options.examples(
        "lab fuzz -p strict --traces 10000",
        "lab fuzz -p volcano-0.4.0 --invariant no-queue-overuse --traces 1000 --out bugs  # exits 1",
    ),
)
@options.policy("A bundled name or a file.  [default: the cluster's, else strict]")
@click.option(
    "--cluster",
    multiple=True,
    metavar="FILE",
    shell_complete=completion.traces,
    help="Use these nodes and queues, and generate only the jobs.",
)
@click.option(
    "--invariant",
    "invariants",
    multiple=True,
    metavar="NAME",
    shell_complete=completion.invariants,
    help="Look for violations of this invariant. Repeatable, or `all`.  [default: the policy's safety invariants]",
)
@click.option(
    "--against",
    metavar="POLICY",
    shell_complete=completion.policies,
    help="Look for traces on which this second policy runs different pods.",
)
@click.option("--traces", type=int, metavar="N", help="Try N traces.  [default: 100,000; fewer on a large cluster]")
@click.option("--seconds", type=float, metavar="S", help="Search for S seconds.")
@click.option("--only", type=int, metavar="N", help="Try only trace number N, and write it as a scenario.")
@options.out("Write the findings' scenarios here.  [default: the lab's cache]")
@click.option("--keep", is_flag=True, help="Write all the traces too, as Parquet, into DIR/trace.")
@options.force
@options.settings
@options.seed
@options.threads
@options.dask
@options.output_format
def fuzz(form: str, **flags: Any) -> int:
    """Search small traces for a scheduler's bugs; exit 1 if there is one.

    Each cause is shrunk to a scenario that `lab check` repeats.
    """
    from lab.commands.fuzz.campaign import Campaign
    from lab.report.fuzz import print_fuzz
    from lab.report.progress import TerminalListener

    with closing(TerminalListener()) as listener:
        result = Campaign(listener=listener, **flags).run()
    options.emit(form, result.summary, lambda: print_fuzz(result))
    return 0 if result.ok else 1
