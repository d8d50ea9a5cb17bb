"""`lab lint`."""

from typing import Any

import click

from lab.cli import completion, options


@click.command(
    short_help="Find mistakes in queues and a scheduler's configuration.",
    epilog=options.examples("lab lint demo", "lab lint demo -p volcano-0.4.0 --out findings  # exits 1"),
)
@click.argument("files", nargs=-1, required=True, metavar="FILE...", shell_complete=completion.traces_or_policies)
@options.policy("A bundled name or a file.  [default: the policy in the FILEs]")
@options.cluster
@options.settings
@options.out("Write the findings' scenarios here.  [default: the lab's cache]")
@options.seed
@options.threads
@options.reading
@options.output_format
def lint(files: tuple[str, ...], settings: tuple[str, ...], reading: Any, form: str, **flags: Any) -> int:
    """Find mistakes in queues and a scheduler's configuration; exit 1 if there is one.

    Each FILE is a scenario, manifests, a scheduler's configuration, a policy, or a folder of them. Together they
    describe one cluster. Every finding comes with a scenario that the lab has run to confirm it.
    """
    from lab.commands.lint import lint
    from lab.report.lint import print_lint

    result = lint(files, set=settings, map=reading.map, skip_bad_rows=reading.skip_bad_rows, **flags)
    options.emit(form, result.summary, lambda: print_lint(result) if result.policies else click.echo("Nothing to lint"))
    return 0 if result.ok else 1
