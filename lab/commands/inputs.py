"""A TRACE with its `--cluster`, `--set` and `--name`, ready to be read batch by batch."""

import copy
import hashlib
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from lab.commands.flags import assignments
from lab.commands.flags import listed as listed
from lab.commands.ineffective import (
    absorbed_load,
    note_namespaces,
    note_undeclared_queues,
    note_unused_profiles,
    overrides,
    replaced_configuration,
    still_matters,
)
from lab.formats.clusters import Cluster, read_cluster
from lab.formats.column_maps import AS_IT_IS, Reading
from lab.formats.edits import edited
from lab.formats.files import digest, first_bytes
from lab.formats.flags import Setting, parse_settings
from lab.formats.frames import Frames, TraceLike, opened
from lab.formats.kubernetes.schedulers import ImpliedPolicy, prevailing
from lab.formats.parquet_files import MAGIC
from lab.formats.raw_trace import RawTrace, expand
from lab.formats.resolve import resolve
from lab.formats.scenarios import check_names
from lab.formats.sources import Part, open_source
from lab.model import limits
from lab.model.errors import InputError, quoted, suggestion
from lab.model.policy import DEFAULT_POLICY, Policy
from lab.model.scenario import PolicyChoice
from lab.model.trace import Trace
from lab.schedulers.policies import beside, named_choice, read_policy

Named = str | PathLike[str]
PolicyLike = Named | dict[str, Any]
ClusterLike = TraceLike | Iterable[TraceLike]


@dataclass(frozen=True)
class BatchRequest:
    """A request to run some traces as one batch, under one policy."""

    policy: Policy
    rows: int
    load: Callable[[], Trace]
    seed: int | None = None  # None: that of the whole run


def _key(choice: PolicyChoice) -> str:
    return repr((choice.written, choice.folder, choice.under))


class Inputs:
    def __init__(
        self,
        trace: TraceLike | Sequence[TraceLike],
        cluster: ClusterLike,
        settings: str | Iterable[str],
        timezone: str,
        reading: Reading = AS_IT_IS,
        accept: Collection[str] | None = None,
    ) -> None:
        """With `accept`, a quota, a request or a file that looks meant and is not read is refused, unless named."""
        self.accept = accept
        self.settings = parse_settings(assignments("--set", settings))
        self._names = [opened(each) for each in (trace if isinstance(trace, list | tuple) else [trace])]
        clusters = [opened(each) for each in listed(cluster)]
        self.frames = [each for each in (*self._names, *clusters) if isinstance(each, Frames)]
        self.cluster = read_cluster(clusters)
        self.timezone = str(timezone)  # from Python, it may be a ZoneInfo
        self.reading = replace(reading, timezone=self.timezone, templates=self.cluster.templates)
        self.source = open_source(self._names, self.reading, self.cluster.rows, self.cluster.priority_classes)
        self._policies: dict[str, Policy] = {}
        self._misses: dict[str, set[int]] = {}
        self._replaced: dict[str, None] = {}
        """Warnings of the configurations that a `choice` has set aside."""

    def varied(self, cluster: Cluster, settings: Sequence[Setting]) -> "Inputs":
        """The same source, which is not opened again unless its jobs would be read differently."""
        other = copy.copy(self)
        other.cluster, other.settings, other._policies, other._misses = cluster, list(settings), {}, {}
        other._replaced = {}
        vars(other).pop("_all_scenarios", None)
        if cluster.priority_classes != self.cluster.priority_classes:
            other.source = open_source(self._names, self.reading, cluster.rows, cluster.priority_classes)
        return other

    @property
    def files(self) -> list[Path]:
        return [*self.source.files, *self.cluster.files]

    def digest(self) -> str:
        edits = repr(([setting.written for setting in self.settings], self.timezone))
        edits += repr(self.reading) if self.reading.map or self.reading.skip_bad_rows else ""
        contents = digest(self.files) + b"".join(each.digest for each in self.frames)
        return "sha256:" + hashlib.sha256(contents + edits.encode(errors="replace")).hexdigest()

    def read_once(self) -> None:
        """Keeps the rows of a source of one part in memory, for a command that loads it many times."""
        if len(parts := self.source.parts) == 1:
            written = parts[0].read()
            self.source = replace(self.source, parts=[replace(parts[0], read=lambda: written)])

    def pack_up(self) -> list[Path]:
        """Makes it fit to be sent to another machine, and returns the files that it will still open there."""
        parts = self.source.parts
        if len(parts) == 1:
            self.read_once()
            return []
        for count, part in enumerate(parts if self.settings else (), 1):
            self._read(part)  # no worker sees all parts, so none could tell that an edit names nothing
            if all(len(missed_in) < count for missed_in in self._misses.values()):
                break
        self._misses = {}
        return [each for each in self.source.files if first_bytes(each, len(MAGIC)) == MAGIC]

    def policies_for(self, chosen: PolicyLike | None) -> dict[str, Policy]:
        """All that `batches` would read. With them, `adopt` spares another machine the files."""
        choices = (self.choice(chosen, trace) for trace in self.source.scenarios or [None])
        return {_key(choice): self.policy(choice) for choice in choices}

    def adopt(self, policies: dict[str, Policy]) -> None:
        self._policies |= policies

    def policy(self, choice: PolicyChoice) -> Policy:
        key = _key(choice)
        if key not in self._policies:
            self._policies[key] = read_policy(choice, self.settings)
        return self._policies[key]

    def own_choice(self, trace: int | None = None) -> PolicyChoice:
        """A scenario's written policy comes before the cluster's, but the cluster's manifests before its own."""
        scenarios = self.source.scenarios
        own = scenarios[trace].policy if scenarios and trace is not None else self.source.policy
        choices = (own, self.cluster.policy) if isinstance(own, ImpliedPolicy) else (self.cluster.policy, own)
        return prevailing(choices) or named_choice(DEFAULT_POLICY)

    def choice(self, chosen: PolicyLike | None, trace: int | None = None) -> PolicyChoice:
        """What `-p` means for one scenario, or for the whole input."""
        own = self.own_choice(trace)
        used = own if chosen is None else self.beside_its_own(named_choice(chosen), trace)
        for each in (own, self._configuration(trace)):
            self._replaced |= dict.fromkeys(replaced_configuration(each, used))
        return used

    def beside_its_own(self, chosen: PolicyChoice, trace: int | None = None) -> PolicyChoice:
        return beside(chosen, self._configuration(trace))

    def _configuration(self, trace: int | None) -> PolicyChoice | None:
        """That of the cluster. A scenario's `policy` is only its default."""
        scenarios = self.source.scenarios
        own = scenarios[trace].configuration if scenarios and trace is not None else self.source.policy
        return prevailing([own, self.cluster.policy])

    def own_policy(self, trace: int | None = None) -> Policy:
        return self.policy(self.own_choice(trace))

    def batches(self, chosen: PolicyLike | None) -> list[BatchRequest]:
        """In the order of the traces. Without a chosen policy, each scenario has its own."""
        if not self.source.scenarios:
            return self.batches_under(self.policy(self.choice(chosen)))
        runs = itertools.groupby(self.source.scenarios, lambda trace: self.policy(self.choice(chosen, trace)))
        return [self.batch_for(list(ids), each) for each, ids in runs]

    def batches_under(self, policy: Policy) -> list[BatchRequest]:
        return [BatchRequest(policy, part.rows, partial(self.load, part, policy)) for part in self.source.parts]

    def batch_for(self, scenarios: Sequence[int], policy: Policy) -> BatchRequest:
        written = self._all_scenarios.only(scenarios)
        return BatchRequest(policy, written.jobs.frame.height, partial(self._resolve, written, policy))

    def edited(self, settings: Sequence[str]) -> "Inputs":
        """With further edits, and without opening the files again."""
        return self.varied(self.cluster, [*self.settings, *parse_settings(settings)])

    def one(self, trace: int, policy: Policy) -> tuple[RawTrace, BatchRequest]:
        """Returns one trace, both as it is written and as a batch request."""
        part = next(part for part in self.source.parts if trace in part.ids)
        written = self._all_scenarios if self.source.scenarios else self._read(part)
        written = written.only([trace]) if len(written.ids) > 1 else written
        return written, BatchRequest(policy, written.jobs.frame.height, partial(self._resolve, written, policy))

    def load(self, part: Part, policy: Policy | None = None) -> Trace:
        return self._resolve(self._all_scenarios if self.source.scenarios else self._read(part), policy)

    @cached_property
    def _all_scenarios(self) -> RawTrace:
        return self._read(self.source.parts[0])

    def _read(self, part: Part) -> RawTrace:
        def may_be_elsewhere(setting: Setting) -> bool:
            missed_in = self._misses.setdefault(setting.written, set())
            missed_in.add(id(part))
            return len(missed_in) < len(self.source.parts)

        return edited(self.cluster.supply(part.read()), self.settings, may_be_elsewhere)

    def _resolve(self, written: RawTrace, policy: Policy | None) -> Trace:
        read = {each.resolve() for each in self.files} if any(each.file for each in written.passed_over) else set()
        passed_over = [each for each in written.passed_over if still_matters(each, policy, read)]
        trace = self.resolve(
            replace(written, passed_over=passed_over), for_kueue=bool(policy and policy.traits.uses_quota_objects)
        )
        trace.notes.warnings += [*absorbed_load(trace, policy), *self._replaced]
        note_undeclared_queues(trace, policy)
        note_namespaces(trace, policy)
        note_unused_profiles(trace, policy)
        for each in trace.notes.caveats.values():
            if each.looks_meant and self.accept is not None and each.name not in self.accept:
                raise InputError(each.offer("go on without it"))
        return trace

    def resolve(self, written: RawTrace, for_kueue: bool) -> Trace:
        try:
            trace = resolve(written, for_kueue)
        except InputError as error:
            edits = [setting.where for setting in self.settings if setting.section != "policy"]
            is_blamed = not edits or str(error).startswith(tuple(edits))
            raise error if is_blamed else InputError(f"{error} (after {' '.join(edits)})") from None
        if self.source.scenarios:
            check_names(self.source.scenarios, trace)
        trace.notes.warnings[:0] = [*self.cluster.warnings, *overrides(written, self.cluster, self.settings)]
        trace.notes.arrival_speedup = math.prod(float(each.value) for each in self.settings if each.section == "load")
        return trace


def choose_trace(inputs: Inputs, name: str | None, job: str | None = None) -> int:
    """Picks the only trace, or the one that is named, or the only scenario that has the job."""
    source = inputs.source
    ids = pl.concat([part.ids for part in source.parts])
    names = {number: each.name for number, each in source.scenarios.items()}
    if name is not None:
        found = [number for number, each in names.items() if each == name]
        found = found or ids.filter(ids.cast(pl.String) == name).to_list()
    elif len(ids) > 1 and names:
        jobs = expand(source.parts[0].read().jobs, "job", limits.COUNTED_JOBS).frame
        found = jobs.filter(pl.col("job").cast(pl.String) == job)["trace"].unique().to_list()
    else:
        found = ids.head(2).to_list()
    if len(found) == 1:
        return int(found[0])
    known = list(names.values()) or ids.head(21).cast(pl.String).to_list()
    what = "scenario" if names else "trace"
    if name is None:
        raise InputError(f"{source.name}: this has {len(ids):,} {what}s; add --name and {suggestion('', known)}")
    if found:
        raise InputError(f"--name: {len(found)} scenarios are called {quoted(name)}; give its number, like {found[0]}")
    raise InputError(f"--name: {source.name} has no {what} {quoted(name)}; {suggestion(name, known)}")
