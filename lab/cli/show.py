"""`lab show` and `lab list`."""

from typing import Any

import click

from lab.cli import completion, options


@click.command(epilog=options.examples("lab show demo", "lab show volcano-1.9"))
@click.argument("name", metavar="NAME-OR-PATH", shell_complete=completion.anything)
@options.policy("Show a trace as this policy sees it.  [default: its own]")
@options.cluster
@options.settings
@options.timezone
@options.reading
@options.output_format
def show(name: str, settings: tuple[str, ...], reading: Any, form: str, **flags: Any) -> None:
    """Say what a trace, a policy or a recipe holds."""
    from lab.commands.show import show
    from lab.report.contents import print_shown

    shown = show(name, set=settings, map=reading.map, skip_bad_rows=reading.skip_bad_rows, **flags)
    options.emit(form, shown, lambda: print_shown(shown))


@click.command(
    name="list", short_help="List what is bundled.", epilog=options.examples("lab list", "lab list --format json")
)
@options.output_format
def list_bundled(form: str) -> None:
    """List the bundled policies, placements, speed-ups, traces and recipes."""
    from lab.commands import show
    from lab.report.contents import print_bundled

    bundled = show.list()
    options.emit(form, bundled, lambda: print_bundled(bundled))
