"""`--against`: the cluster and the policy as they were before a change."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from lab.commands.change.lines import NODES, QUEUES, Lines, part_of
from lab.formats.bundled import bundled
from lab.formats.clusters import OBJECT_KEY, Cluster, joined, read_cluster
from lab.formats.documents import top_keys
from lab.formats.files import exists
from lab.formats.flags import Setting
from lab.formats.frames import Frames
from lab.formats.kubernetes.schedulers import ImpliedPolicy, prevailing
from lab.formats.raw_trace import QUEUES as QUEUE_COLUMNS
from lab.formats.raw_trace import RawTrace, SourceTable, empty_sheet, trace_ids
from lab.formats.sources import find
from lab.model.errors import InputError, quoted
from lab.model.kueue import table
from lab.model.kueue.objects import LOCAL_QUEUE, LocalQueue
from lab.model.policy import DEFAULT_POLICY
from lab.model.scenario import PolicyChoice
from lab.schedulers.policies import is_policy, named_choice


@dataclass(frozen=True)
class Base:
    """The base replaces the nodes, the queues and the policy if it has them. Everything else is shared by both runs."""

    names: Sequence[str]
    """Of what holds nodes and queues."""
    then: Cluster
    now: Cluster
    policy: str | None
    """A file, or a bundled name."""
    absent: Sequence[str]
    """The names of the empty files that stand for those which the change adds."""

    @property
    def files(self) -> list[Path]:
        is_file = self.policy and self.policy not in bundled("policies")
        return [*self.then.files, *([Path(str(self.policy))] if is_file else [])]

    @cached_property
    def added(self) -> set[Path]:
        """Today's files that were not there."""
        return {file for file in self.now.files if not set(file.parts).isdisjoint(self.absent)}

    def replaced(self, now: Lines, then: Lines) -> set[Path]:
        """Today's files of which the base is the earlier form, so that what it lacks of them is new."""
        old, parts = {keys[:2] for keys in then.values}, then.parts & {NODES, QUEUES}
        shared = {file for keys, file in now.files.items() if keys[:2] in old or part_of(keys) in parts}
        names = {file.name for file in self.files}
        found = shared | self.added | {file for file in now.files.values() if file.name in names}
        if any(Path(name).is_dir() for name in self.names):
            folders = [each for each in self.now.folders if any(file.is_relative_to(each) for file in found)]
            found |= {file for file in self.now.files if any(map(file.is_relative_to, folders))}
        return found

    @cached_property
    def cluster(self) -> Cluster:
        """Its nodes replace the nodes, and its queues the queues, as those of `--cluster` do."""
        then, now = self.then, self._without_new_settings()
        if not self.names:
            return now
        kept = replace(now, changes=None if then.changes or self.is_whole else now.changes)
        if self.is_whole:
            kept = replace(kept, objects=None, queues=empty_sheet(QUEUE_COLUMNS))
        both = then.supply(kept.supply(RawTrace(trace_ids())))
        return Cluster(
            nodes=_filled(both.nodes),
            queues=both.queues if self.is_earlier_trace and then.nodes else _filled(both.queues),
            changes=_filled(both.changes),
            objects=_filled(both.objects),
            policy=then.policy if self.is_whole else prevailing([now.policy, then.policy]),
            files=[*now.files, *then.files],
            passed_over=then.passed_over,
            warnings=then.warnings,
            priority_classes={**now.priority_classes, **then.priority_classes},
        )

    def _without_new_settings(self) -> Cluster:
        """A configuration, a priority class or a change that is added to a file is not that of the base too."""
        now, policy = self.now, self.now.policy
        is_plain = policy is None or (isinstance(policy, ImpliedPolicy) and not policy.is_configured)
        if is_plain and not now.priority_classes and not now.changes:
            return now
        lines = Lines(now.files)
        files = self.replaced(lines, Lines(self.files))
        names = {name for file in files for name in (str(file), f"{file} (rendered)")}
        if policy and policy.file in names:
            policy = policy.without_configuration() if isinstance(policy, ImpliedPolicy) else None
        classes = {name: each for name, each in now.priority_classes.items() if each.file not in names}
        changes = None if lines.files.get(("changes",)) in files else now.changes
        return replace(now, policy=policy, priority_classes=classes, changes=changes)

    def after_deletions(self, trace_files: Sequence[Path]) -> Cluster:
        """Today's cluster, which also takes from a history the objects that the change has removed."""
        then, now = self.then, self.now
        if not (then.objects and now.objects) or not set(trace_files).isdisjoint(then.files):
            return now
        deleted = frozenset(then.object_keys - now.object_keys)
        gone = then.objects.frame.filter(OBJECT_KEY.is_in(list(deleted)), kind=LOCAL_QUEUE)
        # To its jobs, a LocalQueue that is missing is one that is stopped.
        specs = [table.as_text(LOCAL_QUEUE, LocalQueue(parent, "Hold")) for parent in gone["parent"]]
        stopped = then.objects.holding(gone.with_columns(spec=pl.Series(specs, dtype=pl.String)))
        return replace(now, objects=joined([now.objects, stopped]), deleted=deleted)

    @cached_property
    def is_whole(self) -> bool:
        """If it is the old form of a file with nodes and queues, what it lacks was not there."""
        is_the_only_file = len(self.names) == len(self.now.files) == 1 and bool(self.now.nodes)
        return bool(self.then.nodes) and (is_the_only_file or self.is_earlier_trace)

    @cached_property
    def is_earlier_trace(self) -> bool:
        """Whether it is a scenario with jobs, and so stands for the trace's own file."""
        return any("jobs" in top_keys(file) for file in self.then.files)

    def choice(self, chosen: object) -> PolicyChoice | None:
        """The policy in place of that of `-p`, or of the input's own if that is None. None if it stays."""
        if self.policy is not None:
            return named_choice(self.policy)
        is_file = isinstance(chosen, str | Path) and str(chosen) not in bundled("policies")
        for name in self.names if is_file else ():
            for twin in sorted(Path(name).rglob(glob.escape(Path(str(chosen)).name)))[:1]:
                return named_choice(twin)
        then = self.then.policy
        if chosen is None and self.is_earlier_trace and (then is None or isinstance(then, ImpliedPolicy)):
            return self.cluster.policy or named_choice(DEFAULT_POLICY)  # a `policy` of today's scenario is new
        if then is None or not (chosen is None or is_file):
            return None
        if not isinstance(then, ImpliedPolicy):
            return then
        return None if not then.is_configured else then if is_file else prevailing([self.cluster.policy, then])

    def keeps(self, setting: Setting, chosen: object) -> bool:
        """An edit to what the base gives is part of the change."""
        gives = {"nodes": self.then.nodes, "queues": self.then.has_queues, "policy": self.choice(chosen)}
        return not gives.get(setting.section)


def read_base(given: Sequence[str | Path | Frames], now: Cluster) -> Base:
    frames = [each for each in given if isinstance(each, Frames)]
    names = list(dict.fromkeys(str(each) for each in given if each not in frames))
    absent = [name for name in names if _is_empty(Path(name))]
    policies = [name for name in names if name not in absent and _names_a_policy(name)]
    if len(policies) > 1:
        raise InputError(f"--against: {quoted(policies[0])} and {quoted(policies[1])} are both policies; keep one")
    clusters = [name for name in names if name not in (*policies, *absent)]
    try:
        then = read_cluster([*clusters, *frames])
    except InputError as error:
        raise InputError(str(error).replace("--cluster", "--against")) from None
    warnings = [each for each in then.warnings if "--cluster takes" not in each]
    passed_over = [each for each in then.passed_over if not each.hint.endswith("give it with -p")]
    return Base(
        names=[*clusters, *map(str, frames)],
        then=replace(then, warnings=warnings, passed_over=passed_over),
        now=now,
        policy=next(iter(policies), None),
        absent=[Path(name).name for name in absent],
    )


def _is_empty(path: Path) -> bool:
    return exists(path) and path.is_file() and not path.stat().st_size


def _names_a_policy(name: str) -> bool:
    if not exists(Path(name)) and name in bundled("policies"):
        return True
    path = find(name)
    return path.is_file() and (path.suffix == ".py" or is_policy(path))


def _filled(table: SourceTable) -> SourceTable | None:
    return table if table.frame.height else None
