"""The commands that look for causes: `lab explain`, `lint` and `fuzz`."""

from typing import Any

import click

from lab.cli import completion, options


@click.command(
    short_help="Say why a job waits, and what would let it start.",
    epilog=options.examples(
        "lab explain guarantee-raised cpu-only", "lab explain capability-after-a-job-ends d --at 50 -p kueue"
    ),
)
@click.argument("trace", shell_complete=completion.traces)
@click.argument("job", required=False)
@click.option(
    "--at",
    metavar="TIME",
    help="Seconds, a duration like 2h, a timestamp, or `now`.  [default: when its longest wait begins]",
)
@options.policy("A bundled name or a file.  [default: the scenario's own, else strict]")
@options.cluster
@options.settings
@click.option("--name", metavar="NAME", help="Pick a scenario by name, or a trace by number, if there are several.")
@click.option("--queue", is_flag=True, help="Treat JOB as a queue, even if a job has that name.")
@click.option("--remedies/--no-remedies", default=True, help="Search for edits that start the job.  [default: yes]")
@options.seed
@options.threads
@options.timezone
@options.reading
@options.output_format
def explain(form: str, **flags: Any) -> None:
    """Say why a job waits, with the numbers, and what would let it start.

    Each remedy is an edit that was replayed, and started the job by --at. With a queue's name as JOB, it says how that
    queue's share and ceiling were worked out. Without JOB, it lists the pending jobs of a snapshot by their causes.
    """
    from lab.commands.explain import Question, answer
    from lab.model.pending import PendingJobs
    from lab.report.diagnosis import print_explanation
    from lab.report.pending import print_pending

    del flags["threads"]  # it has limited Polars; the replays depend on each other, and take turns
    with options.progress() as listener:
        explanation = answer(Question(**flags), listener)

    def show() -> None:
        if isinstance(explanation, PendingJobs):
            print_pending(explanation)
        else:
            print_explanation(explanation)

    options.emit(form, explanation.summary, show)


@click.command(
    short_help="Find mistakes in queues and a scheduler's configuration.",
    epilog=options.examples("lab lint demo", "lab lint demo -p volcano-0.4.0 --out findings  # exits 1"),
)
@click.argument("files", nargs=-1, required=True, metavar="FILE...", shell_complete=completion.traces_or_policies)
@options.policy("A bundled name or a file.  [default: the policy in the FILEs]")
@options.cluster
@options.settings
@options.out("Write the findings' scenarios here.  [default: the lab's cache]")
@options.seed
@options.threads
@options.reading
@options.output_format
def lint(files: tuple[str, ...], settings: tuple[str, ...], reading: Any, form: str, **flags: Any) -> int:
    """Find mistakes in queues and a scheduler's configuration; exit 1 if there is one.

    Each FILE is a scenario, manifests, a scheduler's configuration, a policy, or a folder of them. Together they
    describe one cluster. Every finding comes with a scenario that the lab has run to confirm it.
    """
    from lab.commands.lint import lint
    from lab.report.diagnosis import print_lint

    result = lint(files, set=settings, map=reading.map, skip_bad_rows=reading.skip_bad_rows, **flags)
    options.emit(form, result.summary, lambda: print_lint(result) if result.policies else click.echo("Nothing to lint"))
    return 0 if result.ok else 1


@click.command(
    short_help="Search small traces for a scheduler's bugs.",
    epilog=options.examples(
        "lab fuzz -p strict --traces 10000",
        "lab fuzz -p volcano-0.4.0 --invariant no-queue-overuse --traces 1000 --out bugs  # exits 1",
    ),
)
@options.policy("A bundled name or a file.  [default: the cluster's, else strict]")
@click.option(
    "--cluster",
    multiple=True,
    metavar="FILE",
    shell_complete=completion.traces,
    help="Use these nodes and queues, and generate only the jobs.",
)
@click.option(
    "--invariant",
    "invariants",
    multiple=True,
    metavar="NAME",
    shell_complete=completion.invariants,
    help="Look for violations of this invariant. Repeatable, or `all`.  [default: the policy's safety invariants]",
)
@click.option(
    "--against",
    metavar="POLICY",
    shell_complete=completion.policies,
    help="Look for traces on which this second policy runs different pods.",
)
@click.option("--traces", type=int, metavar="N", help="Try N traces.  [default: 100,000; fewer on a large cluster]")
@click.option("--seconds", type=float, metavar="S", help="Search for S seconds.")
@click.option("--only", type=int, metavar="N", help="Try only trace number N, and write it as a scenario.")
@options.out("Write the findings' scenarios here.  [default: the lab's cache]")
@click.option("--keep", is_flag=True, help="Write all the traces too, as Parquet, into DIR/trace.")
@options.force
@options.settings
@options.seed
@options.threads
@options.dask
@options.output_format
def fuzz(form: str, **flags: Any) -> int:
    """Search small traces for a scheduler's bugs; exit 1 if there is one.

    Each cause is shrunk to a scenario that `lab check` repeats.
    """
    from lab.commands.fuzz.campaign import Campaign
    from lab.report.diagnosis import print_fuzz

    with options.progress() as listener:
        result = Campaign(listener=listener, **flags).run()
    options.emit(form, result.summary, lambda: print_fuzz(result))
    return 0 if result.ok else 1
