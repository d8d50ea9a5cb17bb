"""`lab run`: replay, audit, and add up."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats.files import bundled
from lab.formats.output import output_folder
from lab.model.invariants import SAFETY
from lab.model.policy import Policy
from lab.model.result import FORMAT_VERSION, Result
from lab.model.trace import Notes
from lab.replay.driver import Options, Replayed, Stopwatch, Watcher
from lab.replay.metrics import Tally, summarise, tally
from lab.replay.unpack import jobs_table
from lab.study.batches import invariant_names, replay_all
from lab.study.inputs import Inputs, Named, PolicyLike, Work, listed

DEMO = "demo"
STAGES = ("load", "compile", "simulate", "audit")
_JOBS_A_PIECE = 250_000

Sink = Callable[[str, pl.DataFrame], None]


def run(
    trace: Named | None = None,
    policy: PolicyLike | None = None,
    *,
    cluster: Named | Iterable[Named] = (),
    set: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    timezone: str = "UTC",
    out: Named | None = None,
    force: bool = False,
    invariant: str | Iterable[str] = (),
) -> Result:
    """Replays a trace, or the bundled demo, under a policy. The arguments are the flags of `lab run`."""
    tables: dict[str, list[pl.DataFrame]] = {"jobs": [], "events": [], "violations": []}
    request = Request(trace, policy, cluster, set, seed, threads, timezone, out, force, invariant)
    summary = execute(request, Watcher(), lambda table, frame: tables[table].append(frame))
    return Result(summary, **{name: pl.concat(frames) for name, frames in tables.items()})


@dataclass(frozen=True)
class Request:
    trace: Named | None = None
    policy: PolicyLike | None = None
    cluster: Named | Iterable[Named] = ()
    settings: str | Iterable[str] = ()
    seed: int = 0
    threads: int | None = None
    timezone: str = "UTC"
    out: Named | None = None
    force: bool = False
    invariants: str | Iterable[str] = ()


@dataclass(frozen=True)
class _Done:
    tally: Tally
    notes: Notes
    seconds: Stopwatch
    compiled: bool


def execute(request: Request, watcher: Watcher, sink: Sink | None = None) -> dict[str, Any]:
    """Returns the summary. Tables go to the sink and to `out` as they come, and are not made if nobody takes them."""
    with (opening := Stopwatch()).timing("load"):
        named = invariant_names(request.invariants)
        asked = invariant_names(each for each in listed(request.invariants) if each != "all")
        trace = bundled("traces")[DEMO] if request.trace is None else request.trace
        inputs = Inputs(trace, request.cluster, request.settings, request.timezone)
        works = inputs.works(request.policy)
    with contextlib.ExitStack() as stack:
        output = (
            None
            if request.out is None
            else stack.enter_context(output_folder(Path(request.out), request.force, inputs.files))
        )
        sinks = [each for each in (sink, output and output.append) if each]
        batches = _replay(
            inputs,
            works,
            Options(request.seed, with_events=bool(sinks), invariants=named, watcher=watcher),
            request.threads,
            sinks,
        )
        summary = _summary(inputs, [work.policy for work in works], batches, request.seed, asked)
        summary["seconds"]["load"] += opening["load"]
        if output:
            output.write_json("summary.json", summary)
    return summary


def _replay(
    inputs: Inputs, works: Sequence[Work], options: Options, threads: int | None, sinks: list[Sink]
) -> list[_Done]:
    def digest(_: Work, replayed: Replayed) -> tuple[_Done, Iterator[tuple[str, pl.DataFrame]]]:
        done = _Done(tally(replayed), replayed.trace.notes, replayed.seconds, replayed.compiled)
        return done, _tables(replayed) if sinks else iter(())

    def pour(table: str, frame: pl.DataFrame) -> None:
        for sink in sinks:
            sink(table, frame if inputs.source.numbered else frame.drop("trace"))

    batches = []
    with contextlib.closing(replay_all(works, options, threads, digest)) as items:
        for item in items:
            if isinstance(item, pl.DataFrame):
                pour("events", item)
                continue
            for table, frame in item[1]:
                pour(table, frame)
            batches.append(item[0])
    return batches


def _tables(replayed: Replayed) -> Iterator[tuple[str, pl.DataFrame]]:
    """In pieces, since names take far more memory than numbers."""
    yield "violations", replayed.violations
    for first in range(0, max(replayed.outcomes.height, 1), _JOBS_A_PIECE):
        yield "jobs", jobs_table(replayed.outcomes.slice(first, _JOBS_A_PIECE), replayed.trace.queues["name"])


def _summary(
    inputs: Inputs, used: list[Policy], batches: list[_Done], seed: int, named: Sequence[str]
) -> dict[str, Any]:
    policies, notes = list(dict.fromkeys(used)), Notes()
    for batch in batches:
        notes.add(batch.notes)
    figures = summarise([batch.tally for batch in batches])
    if figures["unchecked"]:
        names = ", ".join(figures["unchecked"])
        notes.warnings.append(f"costly on a trace this long, and so not checked in full: {names}; ask with --invariant")
    notes.warnings += [f"{name} is not applicable here" for name in named if name not in figures["violations"]]
    resolved = [policy.as_written() for policy in policies]
    return {
        "policy": ", ".join(dict.fromkeys(policy.name for policy in policies)),
        **figures,
        "waived": {
            name: why for name, why in policies[0].waive.items() if all(name in each.waive for each in policies)
        },
        "not_applicable": [name for name in SAFETY if name not in figures["violations"]],
        "unmodelled": [asdict(each) for each in notes.unmodelled],
        "skipped": notes.skipped,
        "warnings": notes.warnings,
        "seconds": {stage: sum(batch.seconds[stage] for batch in batches) for stage in STAGES},
        "compiled": any(batch.compiled for batch in batches),
        "version": version("gpu-policy-lab"),
        "format_version": FORMAT_VERSION,
        "resolved_policy": resolved[0] if len(resolved) == 1 else resolved,
        "seed": seed,
        "set": [setting.written for setting in inputs.settings],
        "input_digest": inputs.digest(),
    }
