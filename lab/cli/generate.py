"""`lab generate`."""

from typing import Any

import click

from lab.cli import completion, options


@click.command(
    epilog=options.examples(
        "lab generate research --jobs 10000 --load 0.9 --out my-trace",
        "lab generate --like my-trace --jobs 1000 --out lookalike",
    )
)
@click.argument("recipe", required=False, shell_complete=completion.recipes)
@click.option(
    "--like", metavar="TRACE", shell_complete=completion.traces, help="Imitate this trace instead of using a recipe."
)
@options.out("The trace folder to write.", required=True)
@click.option("--jobs", type=int, metavar="N", help="Jobs in each trace.  [default: the recipe's or TRACE's]")
@click.option("--traces", type=int, default=1, metavar="N", help="Independent traces.  [default: 1]")
@click.option(
    "--load",
    type=float,
    metavar="X",
    help="GPU time requested, divided by GPU time available.  [default: the recipe's or TRACE's]",
)
@options.cluster
@options.reading
@options.timezone
@options.force
@options.seed
@options.threads
@options.output_format
def generate(form: str, threads: int | None, reading: Any, **flags: Any) -> None:
    """Write a synthetic trace, with its cluster.

    RECIPE is a bundled name (see `lab list`) or a file; the default is research. With --like, the jobs have the
    rhythm, sizes and durations of TRACE, and none of its names.
    """
    from lab.commands.generate import generate
    from lab.report.contents import print_generated
    from lab.report.likeness import print_lookalike

    made = generate(map=reading.map, skip_bad_rows=reading.skip_bad_rows, **flags)
    options.emit(form, made, lambda: (print_lookalike if "like" in made else print_generated)(made))
