"""`lab import`."""

from typing import Any

import click

from lab.cli import completion, options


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
    from lab.report.imported import print_imported

    summary = execute(how=replace(reading, format=named, timezone=timezone), sink=None, **flags)
    options.emit(form, summary, lambda: print_imported(summary))
