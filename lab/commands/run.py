"""`lab run`: replay, audit, and add up."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from lab.commands.batches import invariant_names, replay_all
from lab.commands.inputs import BatchRequest, ClusterLike, Inputs, Named, PolicyLike, listed
from lab.commands.reports import ReportFile, command_line
from lab.commands.summary import Done, summary_of
from lab.commands.variants import CommonOptions, policy_files
from lab.formats.column_maps import MapLike, Reading
from lab.formats.files import bundled
from lab.formats.frames import TraceLike, opened
from lab.formats.output import output_folder
from lab.kernel.engine.setup import Tuning
from lab.model.errors import InputError
from lab.model.result import Result
from lab.replay.driver import Options, Replayed
from lab.replay.executors import Dask
from lab.replay.stopwatch import Stopwatch
from lab.replay.unpack import jobs_table

if TYPE_CHECKING:  # a run without a report does not wait for this import
    from lab.commands.compare.runs import Measured

DEMO = "demo"
SUMMARY = "summary.json"
_JOBS_A_PIECE = 250_000
_FOR_TABLES = Tuning(slice_size=2**18)  # each column of each slice has a fixed cost

Sink = Callable[[str, pl.DataFrame], None]


def run(
    trace: TraceLike | None = None,
    policy: PolicyLike | None = None,
    *,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    timezone: str = "UTC",
    out: Named | None = None,
    force: bool = False,
    invariant: str | Iterable[str] = (),
    map: MapLike = (),
    skip_bad_rows: bool = False,
    report: Named | Iterable[Named] = (),
    charts: bool = False,
    dask: Dask = None,
    accept: str | Iterable[str] = (),
) -> Result:
    """Replays a trace, or the bundled demo, under a policy. The arguments are the flags of `lab run`."""
    tables: dict[str, list[pl.DataFrame]] = {"jobs": [], "events": [], "violations": []}
    trace, cluster = None if trace is None else opened(trace), listed(cluster)
    request = Request(
        trace=trace,
        policy=policy,
        cluster=cluster,
        settings=listed(set),
        seed=seed,
        threads=threads,
        timezone=timezone,
        out=out,
        force=force,
        invariants=listed(invariant),
        reading=Reading(map, skip_bad_rows),
        reports=report,
        charts=charts,
        dask=dask,
        accept=listed(accept),
    )
    summary = execute(request, lambda table, frame: tables[table].append(frame))
    return Result(summary, **{name: pl.concat(frames) for name, frames in tables.items()})


@dataclass(kw_only=True)
class Request(CommonOptions):
    trace: TraceLike | None = None
    policy: PolicyLike | None = None
    out: Named | None = None
    force: bool = False
    reports: Named | Iterable[Named] = ()
    charts: bool = False
    dask: Dask = None


def execute(request: Request, sink: Sink | None = None) -> dict[str, Any]:
    """Returns the summary. Tables go to the sink and to `out` as they come, and are not made if nobody takes them."""
    with (opening := Stopwatch()).timing("load"):
        named = invariant_names(request.invariants)
        asked = request.named_invariants
        trace = bundled("traces")[DEMO] if request.trace is None else request.trace
        inputs = Inputs(trace, request.cluster, request.settings, request.timezone, request.reading, request.accept)
        shared = [] if request.dask is None else inputs.pack_up()
        batches = inputs.batches(request.policy)
        reports = ReportFile.each_of(request.reports, request.charts)
        for each in reports:
            if request.out is not None and each.path.resolve() == Path(request.out, SUMMARY).resolve():
                raise InputError(f"--report: {each.path} is where --out puts the summary; name another file")
            each.check([*inputs.files, *policy_files(listed(request.policy))])
    folder = None if request.out is None else output_folder(Path(request.out), request.force, inputs.files)
    with folder or contextlib.nullcontext() as output:
        sinks = [each for each in (sink, output and output.append) if each]
        options = Options(request.seed, with_events=bool(sinks), invariants=named, listener=request.listener)
        options = replace(options, with_requests=bool(reports), with_moves=any(each.has_charts for each in reports))
        options = replace(options, with_enums=sink is None, tuning=_FOR_TABLES if sinks else options.tuning)
        done, measured = _replay(inputs, batches, options, request, shared, sinks)
        summary = summary_of(inputs, [batch.policy for batch in batches], done, request.seed, asked)
        summary["seconds"]["load"] += opening["load"]
        if output:
            output.write_json(SUMMARY, summary)
        if reports:
            _report(request, reports, summary, measured)
    return summary


def _report(request: Request, files: list[ReportFile], summary: dict[str, Any], batches: list["Measured"]) -> None:
    from lab.commands.compare.runs import Runs, comparison

    trace, runs = DEMO if request.trace is None else request.trace, Runs(summary["policy"])
    runs.add(summary, batches)
    flags = {"-p": request.policy, "--cluster": request.cluster, "--set": request.settings}
    command = command_line(
        ["run", str(trace)],
        flags | {"--invariant": request.invariants, "--accept": request.accept, "--seed": request.seed},
        request.timezone,
        request.reading,
    )
    ReportFile.write_all(files, comparison(str(trace), [runs], command), [runs.profile])


def _replay(
    inputs: Inputs,
    batches: Sequence[BatchRequest],
    options: Options,
    request: Request,
    shared: list[Path],
    sinks: list[Sink],
) -> tuple[list[Done], list["Measured"]]:
    """Replays the batches. If the options keep the requests, it also measures each batch for a report."""
    is_remote = request.dask is not None

    def digest(
        batch: BatchRequest, replayed: Replayed
    ) -> tuple[Done, Iterable[tuple[str, pl.DataFrame]], list["Measured"]]:
        kept = []
        if options.with_requests:
            from lab.commands.compare.runs import measure

            kept.append(measure(replayed, batch.policy, 0, False, options.with_moves and batch is batches[0]))
        tables = _tables(replayed, options.with_enums) if options.with_events else iter(())
        return kept[0].done if kept else Done.of(replayed), list(tables) if is_remote else tables, kept

    def write(table: str, frame: pl.DataFrame) -> None:
        for sink in sinks:
            sink(table, frame if inputs.source.numbered else frame.drop("trace"))

    done, measured = [], []
    with contextlib.closing(replay_all(batches, options, request.threads, digest, request.dask, shared)) as items:
        for item in items:
            if isinstance(item, pl.DataFrame):
                write("events", item)
                continue
            for table, frame in item[1]:
                write(table, frame)
            done.append(item[0])
            measured += item[2]
    return done, measured


def _tables(replayed: Replayed, with_enums: bool) -> Iterator[tuple[str, pl.DataFrame]]:
    """Yields the output tables in pieces, since names take far more memory than numbers."""
    yield "violations", replayed.violations
    for first in range(0, max(replayed.outcomes.height, 1), _JOBS_A_PIECE):
        yield (
            "jobs",
            jobs_table(replayed.outcomes.slice(first, _JOBS_A_PIECE), replayed.trace.queues["name"], with_enums),
        )
