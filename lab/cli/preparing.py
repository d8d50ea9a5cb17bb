"""The commands that prepare or describe inputs: `lab import`, `generate`, `export`, `show`, `list` and `compile`."""

from typing import Any

import click

from lab.cli import completion, options
from lab.schedulers.registry import export_targets


@click.command(
    name="import",
    short_help="Read a cluster's history or manifests as a trace.",
    epilog=options.examples(
        "lab import sacct.txt --cluster nodes.yaml --out history",
        "kubectl get nodes,pods,jobs -A -o json | lab import - --out now",
        "lab import runs.csv --map submit=created,duration=runtime:min,gpu=num_gpus --out runs",
    ),
)
@click.argument("files", nargs=-1, required=True, metavar="FILE...", shell_complete=completion.files)
@options.out("The trace folder to write.  [default: only say what the files hold]")
@click.option("--from", "named", metavar="FORMAT", help="The files' format, such as sacct or swf.  [default: detected]")
@options.reading
@options.cluster
@options.timezone
@options.force
@options.threads
@options.output_format
def import_files(named: str | None, reading: Any, timezone: str, threads: int | None, form: str, **flags: Any) -> None:
    """Read a cluster's history or manifests, and write them as a trace.

    Each FILE is a file, plain or gzip, a folder, or - for standard input. It holds `kubectl get -o json|yaml`, answers
    of Prometheus, sacct, SWF, Philly, Helios, Acme, MIT Supercloud, Alibaba's traces, or with --map any table.
    """
    from dataclasses import replace

    from lab.commands.load import execute
    from lab.report.contents import print_imported

    summary = execute(how=replace(reading, format=named, timezone=timezone), sink=None, **flags)
    options.emit(form, summary, lambda: print_imported(summary))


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
    from lab.report.contents import print_generated, print_lookalike

    made = generate(map=reading.map, skip_bad_rows=reading.skip_bad_rows, **flags)
    options.emit(form, made, lambda: (print_lookalike if "like" in made else print_generated)(made))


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
    from lab.report.contents import print_exported

    made = export(set=settings, map=reading.map, skip_bad_rows=reading.skip_bad_rows, **flags)
    options.emit(form, made, lambda: print_exported(made))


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


@click.command(name="compile", epilog=options.examples("lab compile -p strict -p volcano"))
@options.policies("Compile what this policy needs. Repeatable.  [default: all]")
@options.output_format
def compile_kernels(policies: tuple[str, ...], form: str) -> None:
    """Fill the compile cache ahead of time, for images and CI.

    LAB_CACHE_DIR moves the cache.
    """
    from lab.commands.compile import fill_cache

    with options.progress() as listener:
        done = fill_cache(policies, listener)
    how = f"Compiled in {done['seconds']:.0f} s" if done["compiled"] else "Already compiled"
    options.emit(form, done, lambda: click.echo(f"{how}. The cache is {done['cache']}"))
