"""The flags that several commands share, and the way out for their results."""

import functools
import json
import os
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from lab.cli import completion
from lab.report.text import printable

if TYPE_CHECKING:
    from lab.report.progress import TerminalListener

MOST_WARNINGS = 20

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def examples(*lines: str) -> str:
    """The end of a `--help`. A test runs the lines in order, and expects 0 of each that does not say `exits 1`."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)  # click does not wrap what follows \b


def policy(help: str) -> Decorator:
    return click.option("-p", "--policy", metavar="POLICY", shell_complete=completion.policies, help=help)


def policies(help: str) -> Decorator:
    return click.option(
        "-p", "--policy", "policies", multiple=True, metavar="POLICY", shell_complete=completion.policies, help=help
    )


def out(help: str, required: bool = False) -> Decorator:
    return click.option("--out", required=required, metavar="DIR", shell_complete=completion.folders, help=help)


def accept(help: str) -> Decorator:
    return click.option("--accept", multiple=True, metavar="NAME", help=help)


def _limit_polars(_: click.Context, __: click.Parameter, threads: int | None) -> int | None:
    if threads is not None and threads <= (os.cpu_count() or 1):
        os.environ["POLARS_MAX_THREADS"] = str(threads)  # Polars reads this when it is first imported
    return threads


def _allow_code(_: click.Context, __: click.Parameter, is_allowed: bool) -> None:
    if is_allowed:
        os.environ["LAB_ALLOW_CODE"] = "1"


allow_code = click.option(
    "--allow-code",
    is_flag=True,
    expose_value=False,
    callback=_allow_code,
    help="Allow a scenario or a policy file to load a policy written in Python.",
)
accept_unread = accept("Continue although the lab does not read this quota, request or file. Repeatable.")
cluster = click.option(
    "--cluster",
    multiple=True,
    metavar="FILE",
    shell_complete=completion.traces,
    help="Use these nodes and queues instead of the trace's. Repeatable.",
)
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="PATH=VALUE",
    help="Edit an input, like queues.a.capability.gpu=16. Repeatable.",
)
invariants = click.option(
    "--invariant",
    "invariants",
    multiple=True,
    metavar="NAME",
    shell_complete=completion.invariants,
    help="Audit this invariant in full, even if that is slow; `lab check` fails on it. Repeatable, or `all`.",
)
seed = click.option("--seed", type=int, default=0, metavar="N", help="Fixes every random choice.  [default: 0]")
threads = click.option(
    "--threads",
    type=click.IntRange(1),
    callback=_limit_polars,
    metavar="N",
    help="Use N threads.  [default: all cores]",
)
dask = click.option(
    "--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler, like tcp://HOST:8786."
)
timezone = click.option(
    "--timezone", default="UTC", metavar="ZONE", help="The time zone of timestamps that have none.  [default: UTC]"
)


def reading(command: Callable[..., Any]) -> Callable[..., Any]:
    """`--map` and `--skip-bad-rows`, which come to the command as one `reading`."""

    @click.option(
        "--map",
        multiple=True,
        metavar="NAME=COLUMN[:UNIT],...",
        help="Map the lab's column names to yours, like submit=created,duration=runtime:min,gpu=num_gpus. Repeatable.",
    )
    @click.option("--skip-bad-rows", is_flag=True, help="Skip the rows that cannot be read, and count them.")
    @functools.wraps(command)
    def with_reading(map: tuple[str, ...], skip_bad_rows: bool, **flags: Any) -> Any:
        from lab.formats.column_maps import Reading

        return command(reading=Reading(map, skip_bad_rows), **flags)

    return with_reading


force = click.option(
    "--force", is_flag=True, help="Use a folder that is not empty, and replace output of the same kind."
)
slos = click.option(
    "--slo",
    "slos",
    multiple=True,
    metavar="EXPR",
    help="A bound, like 'wait_p95 < 30m' or '*.wait_p95 <= base*1.1'. Repeatable.",
)
against = click.option(
    "--against",
    multiple=True,
    metavar="BASE",
    shell_complete=completion.traces_or_policies,
    help="A cluster or policy file as it was before a change. Repeatable.",
)
warmup = click.option(
    "--warmup",
    default="",
    metavar="TIME",
    help="Leave the jobs submitted in the first TIME out of the metrics, like 1d.",
)
report = click.option(
    "--report",
    "reports",
    multiple=True,
    metavar="FILE",
    shell_complete=completion.files,
    help="Write a report: .html, .md or .json. Repeatable.",
)
charts = click.option("--charts", is_flag=True, help="Write SVG charts beside a Markdown report.")
output_format = click.option(
    "--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True
)


def progress() -> "closing[TerminalListener]":
    from lab.report.progress import TerminalListener

    return closing(TerminalListener())


def warn(warnings: Iterable[str]) -> None:
    listed = list(warnings)
    for warning in listed[:MOST_WARNINGS]:
        click.echo(f"warning: {printable(warning)}", err=True)
    if len(listed) > MOST_WARNINGS:
        click.echo(f"warning: and {len(listed) - MOST_WARNINGS:,} more; --format json has them all", err=True)


def announce(reports: Iterable[str]) -> None:
    for name in reports:
        click.echo(f"Wrote {printable(name)}", err=True)


def emit(form: str, content: dict[str, Any], print_table: Callable[[], None]) -> None:
    warn(content.get("warnings", ()))
    if form == "json":
        click.echo(json.dumps(content, indent=2))
    else:
        print_table()
