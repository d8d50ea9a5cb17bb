"""`lab export`."""

from typing import Any

import click

from lab.cli import completion, options
from lab.schedulers.registry import export_targets


@click.command(
    short_help="Write a scenario as manifests for a real cluster.",
    epilog=options.examples("lab export guarantee-raised --to volcano --out repro", "lab run repro"),
)
@click.argument("scenario", shell_complete=completion.traces)
@click.option("--to", required=True, type=click.Choice(export_targets()), help="The scheduler on the cluster.")
@options.policy("A policy of that scheduler.  [default: the scenario's own]")
@click.option("--name", metavar="NAME", help="One of a file's scenarios.  [default: all, which needs --out]")
@options.out("Write manifests.yaml and steps.sh here.  [default: print them]")
@options.force
@options.cluster
@options.settings
@options.seed
@options.timezone
@options.reading
@options.output_format
def export(settings: tuple[str, ...], reading: Any, form: str, **flags: Any) -> None:
    """Write a scenario as manifests, with the steps to repeat it on a cluster.

    `lab run` on what it writes gives the same run.
    """
    from lab.commands.export import export
    from lab.report.export import print_exported

    made = export(set=settings, map=reading.map, skip_bad_rows=reading.skip_bad_rows, **flags)
    options.emit(form, made, lambda: print_exported(made))
