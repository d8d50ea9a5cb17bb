"""`lab run`."""

from contextlib import closing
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
@options.accept("Continue although the lab does not read this quota, request or file. Repeatable.")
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
    from lab.report.demo import print_demo
    from lab.report.progress import TerminalListener
    from lab.report.run import print_run

    if not traces:
        click.echo("No trace is named, so this is the bundled demo.", err=True)
    with closing(TerminalListener()) as listener:
        summary = execute(Request(trace=traces[0] if traces else None, listener=listener, **flags))
    name = traces[0] if traces else DEMO
    is_story = not traces and not any(flags[flag] for flag in ("policy", "cluster", "settings"))
    options.emit(form, summary, lambda: (print_demo if is_story else print_run)(name, summary))
    options.announce(flags["reports"])
