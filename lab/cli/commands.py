"""The commands. Each imports what it needs when it runs."""

from contextlib import closing
from typing import Any

import click

from lab.cli import options


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="gpu-policy-lab", message="lab %(version)s")
def lab() -> None:
    """Replay GPU cluster traces under scheduling policies, and audit every decision.

    Start with `lab run`, which replays a bundled demo.
    """


@lab.command()
@click.argument("words", nargs=-1, metavar="[TRACE]")
@click.option(
    "-p", "--policy", metavar="POLICY", help="A bundled name or a file.  [default: the scenario's own, else strict]"
)
@options.cluster
@options.settings
@options.invariants
@click.option("--out", metavar="DIR", help="Write jobs, events, violations and the summary here.")
@options.force
@options.seed
@options.threads
@options.timezone
@options.output_format
def run(words: tuple[str, ...], form: str, **flags: Any) -> None:
    """Replay a trace, audit it, and say how it went.

    TRACE is a trace folder, a jobs file (Parquet or CSV), a Helios log, a scenario, or a bundled name. Without one, the
    demo runs.
    """
    traces = words[1:] if words[:1] == ("trace",) else words
    if len(traces) > 1:
        raise click.UsageError(
            f"`lab run` takes one trace, and got {len(traces)}; repeat --cluster or --set for each value"
        )
    from lab.report.demo import print_demo
    from lab.report.progress import TerminalWatcher
    from lab.report.run import print_run
    from lab.study.run import DEMO, Request, execute

    if not traces:
        click.echo("No trace is named, so this is the bundled demo.", err=True)
    with closing(TerminalWatcher()) as watcher:
        summary = execute(Request(traces[0] if traces else None, **flags), watcher)
    name = traces[0] if traces else DEMO
    is_story = not traces and not any(flags[flag] for flag in ("policy", "cluster", "settings"))
    options.emit(form, summary, lambda: (print_demo if is_story else print_run)(name, summary))


@lab.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "-p", "--policy", "policies", multiple=True, metavar="POLICY", help="In place of each scenario's own. Repeatable."
)
@options.invariants
@click.option("--expect-only", is_flag=True, help="Count the scenarios' expectations, and no other broken invariant.")
@options.cluster
@options.settings
@options.seed
@options.threads
@options.timezone
@options.output_format
def check(paths: tuple[str, ...], form: str, **flags: Any) -> int:
    """Check expectations and invariants; exit 1 if any fails.

    Each PATH is a scenario file, a trace, or a folder of them.
    """
    from lab.report.check import print_check
    from lab.report.progress import TerminalWatcher
    from lab.study.check import Gate

    with closing(TerminalWatcher()) as watcher:
        result = Gate(watcher=watcher, **flags).check(paths)
    options.emit(form, result.summary, lambda: print_check(result))
    return 0 if result.ok else 1


@lab.command()
@click.argument("recipe", default="research")
@click.option("--out", required=True, metavar="DIR", help="The trace folder to write.")
@click.option("--jobs", type=int, metavar="N", help="Jobs in each trace.  [default: the recipe's]")
@click.option("--traces", type=int, default=1, metavar="N", help="Independent traces.  [default: 1]")
@click.option(
    "--load", type=float, metavar="X", help="GPU time asked for, over GPU time on offer.  [default: the recipe's]"
)
@options.force
@options.seed
@options.threads
@options.output_format
def generate(form: str, threads: int | None, **flags: Any) -> None:
    """Write a synthetic trace, with its cluster.

    RECIPE is a bundled name (see `lab list`) or a file; the default is research.
    """
    from lab.report.contents import print_generated
    from lab.study.generate import generate

    made = generate(**flags)
    options.emit(form, made, lambda: print_generated(made))


@lab.command()
@click.argument("name", metavar="NAME-OR-PATH")
@click.option("-p", "--policy", metavar="POLICY", help="Show a trace as this policy sees it.  [default: its own]")
@options.cluster
@options.settings
@options.timezone
@options.output_format
def show(name: str, settings: tuple[str, ...], form: str, **flags: Any) -> None:
    """Say what a trace, a policy or a recipe holds."""
    from lab.report.contents import print_shown
    from lab.study.show import show

    shown = show(name, set=settings, **flags)
    options.emit(form, shown, lambda: print_shown(shown))


@lab.command(name="list")
@options.output_format
def list_bundled(form: str) -> None:
    """List the bundled policies, placements, traces and recipes."""
    from lab.report.contents import print_bundled
    from lab.study import show

    bundled = show.list()
    options.emit(form, bundled, lambda: print_bundled(bundled))


@lab.command(name="compile")
@click.option("-p", "--policy", "policies", multiple=True, metavar="POLICY", help="Repeatable.  [default: all]")
@options.output_format
def compile_kernels(policies: tuple[str, ...], form: str) -> None:
    """Fill the compile cache ahead of time, for images and CI.

    LAB_CACHE_DIR moves the cache.
    """
    from lab.report.progress import TerminalWatcher
    from lab.study.compile import fill_cache

    with closing(TerminalWatcher()) as watcher:
        done = fill_cache(policies, watcher)
    how = f"Compiled in {done['seconds']:.0f} s" if done["compiled"] else "Already compiled"
    options.emit(form, done, lambda: click.echo(f"{how}. The cache is {done['cache']}"))
