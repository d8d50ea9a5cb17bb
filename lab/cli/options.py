"""The flags that several commands share, and the way out for their results."""

import json
import os
from collections.abc import Callable, Iterable
from typing import Any

import click

from lab.report.text import printable

MOST_WARNINGS = 20


def _limit_polars(_: click.Context, __: click.Parameter, threads: int | None) -> int | None:
    if threads is not None and threads <= (os.cpu_count() or 1):
        os.environ["POLARS_MAX_THREADS"] = str(threads)  # Polars reads this when it is first imported
    return threads


cluster = click.option(
    "--cluster", multiple=True, metavar="FILE", help="Nodes and queues, in place of the trace's. Repeatable."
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
    help="Check this one whatever it costs; under `check`, fail on it. Repeatable, or `all`.",
)
seed = click.option("--seed", type=int, default=0, metavar="N", help="Fixes every random choice.  [default: 0]")
threads = click.option(
    "--threads", type=click.IntRange(1), callback=_limit_polars, metavar="N", help="[default: all cores]"
)
timezone = click.option(
    "--timezone", default="UTC", metavar="ZONE", help="Of timestamps that name none.  [default: UTC]"
)
force = click.option("--force", is_flag=True, help="Overwrite the lab's files in a folder that is not empty.")
output_format = click.option(
    "--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True
)


def warn(warnings: Iterable[str]) -> None:
    listed = list(warnings)
    for warning in listed[:MOST_WARNINGS]:
        click.echo(f"warning: {printable(warning)}", err=True)
    if len(listed) > MOST_WARNINGS:
        click.echo(f"warning: and {len(listed) - MOST_WARNINGS:,} more; --format json has them all", err=True)


def emit(form: str, content: dict[str, Any], print_table: Callable[[], None]) -> None:
    warn(content.get("warnings", ()))
    if form == "json":
        click.echo(json.dumps(content, indent=2))
    else:
        print_table()
