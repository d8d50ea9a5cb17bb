"""The commands that replay traces: `lab run`, `check`, `compare` and `sweep`."""

import os
from typing import Any

import click

from lab.cli import completion, options


@click.command(
    epilog=options.examples(
        "lab run",
        "lab run guarantee-raised -p volcano-1.9",
        "lab run demo -p easy --set queues.vision.capability.gpu=24 --out result",
    )
)
@click.argument("words", nargs=-1, metavar="[TRACE]", shell_complete=completion.traces)
@options.policy("A bundled name or a file.  [default: the scenario's own, else strict]")
@options.cluster
@options.settings
@options.invariants
@options.out("Write jobs, events, violations and the summary here.")
@options.report
@options.charts
@options.force
@options.seed
@options.threads
@options.dask
@options.timezone
@options.reading
@options.accept_unread
@options.output_format
def run(words: tuple[str, ...], form: str, **flags: Any) -> None:
    """Replay a trace, audit it, and say how it went.

    TRACE is a trace folder, a scenario, a bundled name, or anything that `lab import` reads. Without one, the demo
    runs.
    """
    traces = words[1:] if words[:1] == ("trace",) else words
    if len(traces) > 1:
        raise click.UsageError(
            f"`lab run` takes one trace, and got {len(traces)}; repeat --cluster or --set for each value"
        )
    from lab.commands.run import DEMO, Request, execute
    from lab.report.results import print_demo, print_run

    if not traces:
        click.echo("No trace is named, so this is the bundled demo.", err=True)
    with options.progress() as listener:
        summary = execute(Request(trace=traces[0] if traces else None, listener=listener, **flags))
    name = traces[0] if traces else DEMO
    is_story = not traces and not any(flags[flag] for flag in ("policy", "cluster", "settings"))
    options.emit(form, summary, lambda: (print_demo if is_story else print_run)(name, summary))
    options.announce(flags["reports"])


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
    from lab.report import verdicts

    with options.progress() as listener:
        result = Gate(listener=listener, **flags).check(paths)
    if form == "github":
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            verdicts.append_summary(result, summary)
        click.echo("\n".join(verdicts.annotations(result)))
    elif form == "junit":
        options.emit(form, result.summary, lambda: click.echo(verdicts.junit(result)))
    else:
        options.emit(form, result.summary, lambda: verdicts.print_check(result))
    return 0 if result.ok else 1


@click.command(
    short_help="Run variants side by side: who wins, and who loses.",
    epilog=options.examples(
        "lab compare demo -p strict -p easy --report demo.html",
        "lab compare demo --vary queues.vision.capability.gpu=12..24:4",
    ),
)
@click.argument("trace", shell_complete=completion.traces_or_recipes)
@options.policies("A policy to compare. Repeatable; the first is the baseline.")
@click.option(
    "--vary",
    multiple=True,
    metavar="PATH=V1,V2",
    help="Try each value, like queues.a.capability.gpu=8,16 or nodes.gpu.count=8..64:8. Repeat it for a grid.",
)
@options.against
@click.option(
    "--seeds", type=int, default=1, metavar="N", help="Run each variant N times, to tell real changes from noise."
)
@options.warmup
@options.report
@options.charts
@click.option(
    "--force", is_flag=True, help="Let --report overwrite an HTML or Markdown file that the lab did not write."
)
@options.cluster
@options.settings
@options.invariants
@options.seed
@options.threads
@options.timezone
@options.reading
@options.accept_unread
@options.output_format
def compare(form: str, **flags: Any) -> None:
    """Run the same jobs under several policies or settings, and say who wins and who loses.

    TRACE is what `lab run` takes, or a recipe, from which each seed draws jobs.
    """
    from lab.commands.compare.command import Comparison
    from lab.report.results import print_comparison

    with options.progress() as listener:
        summary = Comparison(listener=listener, **flags).run().summary
    options.emit(form, summary, lambda: print_comparison(summary))
    options.announce(flags["reports"])


@click.command(
    epilog=options.examples(
        "lab sweep demo --vary nodes.gpu.count=4..16 --minimize gpus --slo 'wait_p95 < 12h' --out sweep"
    )
)
@click.argument("trace", shell_complete=completion.traces_or_recipes)
@options.policies("A policy to try. Repeatable.")
@click.option(
    "--vary",
    multiple=True,
    metavar="PATH=VALUES",
    help="The values to try, like nodes.gpu.count=8..64:8 or load=1,1.5. Repeatable.",
)
@click.option(
    "--minimize",
    multiple=True,
    metavar="EXPR",
    help="A metric, a varied path, `gpus`, or a sum of them. Repeat it to break ties.  [default: wait_p95]",
)
@click.option(
    "--maximize", multiple=True, metavar="EXPR", help="Like --minimize, for a goal where more is better, such as load."
)
@click.option("--slo", "slos", multiple=True, metavar="EXPR", help="A bound, like '*.wait_p95 < 30m'. Repeatable.")
@click.option(
    "--search",
    type=click.Choice(["auto", "grid", "bisect"]),
    default="auto",
    help="How to search. auto bisects a single long range.  [default: auto]",
)
@click.option("--budget", type=int, metavar="N", help="Try at most N variants. A larger grid is sampled.")
@click.option(
    "--seeds", type=int, default=1, metavar="N", help="Run each variant N times. An SLO must hold in every run."
)
@options.warmup
@options.out("Write the table, the report and the best variant's files here.", required=True)
@options.force
@options.dask
@options.cluster
@options.settings
@options.invariants
@options.seed
@options.threads
@options.timezone
@options.reading
@options.accept_unread
@options.output_format
def sweep(form: str, **flags: Any) -> int:
    """Find the best of many variants; exit 1 if none meets the SLOs.

    If it is stopped, run the same command again to resume.
    """
    from lab.commands.sweep.command import Sweep
    from lab.report.sweep import print_sweep

    with options.progress() as listener:
        result = Sweep(listener=listener, **flags).run()
    options.emit(form, result.summary, lambda: print_sweep(result.summary))
    return 0 if result.ok else 1
