"""`lab check`."""

import os
from contextlib import closing
from typing import Any

import click

from lab.cli import completion, options


@click.command(
    epilog=options.examples(
        "lab check demo --invariant all",
        "lab check demo -p easy --slo 'wait_p95 < 1h'  # exits 1",
        "lab check demo --set nodes.gpu.count=10 --against demo",
    )
)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", shell_complete=completion.traces)
@options.policies("Use this policy instead of each scenario's own. Repeatable.")
@options.invariants
@options.slos
@options.against
@options.warmup
@options.accept("Pass even though the lab cannot judge this. Repeatable.")
@click.option("--expect-only", is_flag=True, help="Check only the scenarios' expectations.")
@options.cluster
@options.settings
@options.seed
@options.threads
@options.timezone
@options.reading
@click.option(
    "--format", "form", type=click.Choice(["table", "json", "junit", "github"]), default="table", show_default=True
)
def check(paths: tuple[str, ...], form: str, **flags: Any) -> int:
    """Check expectations, invariants and SLOs; exit 1 if any fails.

    Each PATH is a scenario file, a trace, or a folder of them. With --against, only what a change breaks counts; if
    no --slo is given, no queue or job size may wait longer than base*1.1+5m. What the lab cannot judge fails too,
    unless --accept names it.
    """
    from lab.commands.check import Gate
    from lab.report import ci
    from lab.report.check import print_check
    from lab.report.progress import TerminalListener

    with closing(TerminalListener()) as listener:
        result = Gate(listener=listener, **flags).check(paths)
    if form == "github":
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            ci.append_summary(result, summary)
        click.echo("\n".join(ci.annotations(result)))
    else:
        options.emit(
            form, result.summary, lambda: click.echo(ci.junit(result)) if form == "junit" else print_check(result)
        )
    return 0 if result.ok else 1
