"""`lab import`: recorded history or manifests, as a trace."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from lab.commands.contents import describe
from lab.commands.inputs import ClusterLike, Inputs, Named, listed
from lab.formats.column_maps import MapLike, Reading
from lab.formats.edits import edited
from lab.formats.frames import TraceLike
from lab.formats.kubernetes.schedulers import ImpliedPolicy
from lab.formats.output import Kind, Output, output_folder
from lab.formats.parquet_files import CLOCK_KEY, POLICY_KEY
from lab.formats.raw_trace import PassedOver, RawTrace, expand
from lab.formats.sources import Part
from lab.formats.trace_folders import OMITTED_KEY, omitted_text
from lab.formats.writers import tables_of
from lab.model import limits
from lab.model.errors import InputError
from lab.model.policy import Policy
from lab.model.result import Imported
from lab.model.trace import Notes, Trace
from lab.model.units import iso_time
from lab.schedulers.policies import policy_as_written, read_policy

Sink = Callable[[str, pl.DataFrame], None]


def load(
    files: TraceLike | Iterable[Named],
    *,
    out: Named | None = None,
    from_: str | None = None,
    map: MapLike = (),
    skip_bad_rows: bool = False,
    cluster: ClusterLike = (),
    timezone: str = "UTC",
    force: bool = False,
) -> Imported:
    """Reads files of any format as one trace. The arguments are the flags of `lab import`."""
    pieces: dict[str, list[pl.DataFrame]] = defaultdict(list)
    how = Reading(map, skip_bad_rows, from_, timezone)
    summary = execute(listed(files), how, listed(cluster), out, force, lambda name, frame: pieces[name].append(frame))
    return Imported(summary, **{name: pl.concat(frames) for name, frames in pieces.items()})


def execute(
    files: Sequence[Named], how: Reading, cluster: Sequence[Named], out: Named | None, force: bool, sink: Sink | None
) -> dict[str, Any]:
    """Returns the summary. The tables go to the sink and to `out`."""
    if not files:
        raise InputError("there is nothing to import; name a file")
    inputs = Inputs(files, cluster, (), how.timezone, how)
    source = inputs.source
    choice = inputs.own_choice(0)
    own = read_policy(choice) if isinstance(choice, ImpliedPolicy) else None
    policy = own and policy_as_written(own)  # and not its ConfigMap, which may hold anything
    folder = None if out is None else output_folder(Path(out), force, inputs.files, Kind.TRACE)
    with folder or contextlib.nullcontext() as output:
        writer = _Writer(inputs, own, output, sink)
        summary = describe(inputs, map(writer.take, source.parts), None)
    if any(
        each.expectations or not isinstance(each.policy, ImpliedPolicy | None) for each in source.scenarios.values()
    ):
        summary["warnings"].append("tables hold no policy and no expectations, so those of the scenario stay behind")
    if not summary["jobs"] and not summary["nodes"] and not summary["queues"]:
        summary["warnings"].append("the trace has no jobs")
    del summary["mapping"], summary["about"]
    named = policy if isinstance(policy, str | None) else "its own configuration"
    return summary | {"files": [*map(str, inputs.files)], "policy": named, "out": out and str(out)}


class _Writer:
    def __init__(self, inputs: Inputs, policy: Policy | None, output: Output | None, sink: Sink | None) -> None:
        self.inputs, self.policy, self.output, self.sink = inputs, policy, output, sink

    def take(self, part: Part) -> Trace:
        """What makes no trace is refused before it is written."""
        written = self.inputs.cluster.supply(part.read())
        trace = self.inputs.resolve(
            edited(written, ()), for_kueue=bool(self.policy and self.policy.traits.uses_quota_objects)
        )
        if written.priority_classes and trace.jobs.is_empty():
            trace.notes.warnings.append("tables hold no priority classes; import them together with their jobs")
        self._write(written, trace.notes, is_first=part is self.inputs.source.parts[0])
        return trace

    def _write(self, written: RawTrace, notes: Notes, is_first: bool) -> None:
        source = self.inputs.source
        jobs = expand(written.jobs, "job", limits.COUNTED_JOBS)
        metadata = {POLICY_KEY: json.dumps(policy_as_written(self.policy))} if self.policy else {}
        if omitted := omitted_text([*written.passed_over, *_passed_over_by(self.policy)], notes):
            metadata[OMITTED_KEY] = omitted
        if written.notes.clock_start is not None:
            metadata[CLOCK_KEY] = iso_time(written.notes.clock_start) + "Z"
        for kind, frame in tables_of(replace(written, jobs=jobs), source.numbered, len(source.parts) > 1).items():
            frame = frame if is_first else frame.drop_nulls("trace")  # the rows that serve every trace come once
            if self.sink:
                self.sink(kind, frame)
            if self.output and (frame.height or kind == "jobs"):
                self.output.append(kind, frame, metadata)


def _passed_over_by(policy: Policy | None) -> list[PassedOver]:
    """The settings of a scheduler's configuration that the policy, as it is written, no longer has."""
    names = policy.config.lost_in_writing if policy else ()
    return [PassedOver(name, part_of=frozenset(["policy"])) for name in names]
