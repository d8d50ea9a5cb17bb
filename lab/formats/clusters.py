"""`--cluster`: nodes and queues from other files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from lab.formats.column_maps import AS_IT_IS, Reading
from lab.formats.detection import DOCUMENTS, TABLES, format_of, logs_in
from lab.formats.documents import Place
from lab.formats.folders import read_folder, reading_order, refuse_scheduler_conf, tables_at, tables_in
from lab.formats.frames import Frames
from lab.formats.kubernetes.schedulers import ImpliedPolicy, implied_by_conf, prevailing, superseded
from lab.formats.raw_trace import (
    OBJECTS,
    QUEUES,
    PassedOver,
    PriorityClasses,
    RawTrace,
    SourceTable,
    empty_sheet,
    trace_ids,
)
from lab.formats.resolve.jobs import with_classes
from lab.formats.scenarios import read_scenarios, scenarios_in
from lab.formats.sniff import FileHead
from lab.formats.sources import find, open_source
from lab.formats.trace_folders import read_cluster_tables
from lab.model.errors import InputError
from lab.model.kueue.objects import CLUSTER_QUEUE, COHORT
from lab.model.scenario import PolicyChoice, Scenario
from lab.model.trace import Notes, resources_in

OBJECT_KEY = pl.format("{}/{}", "kind", "name")
_IS_QUEUE = pl.col("kind").is_in([CLUSTER_QUEUE, COHORT])
_OF_CLUSTER = Reading(is_of_cluster=True)


@dataclass(frozen=True)
class Cluster:
    """What all the `--cluster` files give together. A table that none of them fills is None."""

    nodes: SourceTable | None
    queues: SourceTable | None
    changes: SourceTable | None
    policy: PolicyChoice | None
    files: Sequence[Path]
    passed_over: Sequence[PassedOver]
    warnings: Sequence[str]
    priority_classes: PriorityClasses
    objects: SourceTable | None
    folders: Sequence[Path] = ()
    deleted: frozenset[str] = frozenset()
    """Objects, as `KIND/NAME`, that a change has removed, though the trace may still have them."""
    templates: Mapping[str, Place] = field(default_factory=dict)

    @property
    def has_queues(self) -> bool:
        return bool(self.queues or (self.objects and self.objects.frame.filter(_IS_QUEUE).height))

    @property
    def object_keys(self) -> set[str]:
        return set(self.objects.frame.select(OBJECT_KEY).to_series()) if self.objects else set()

    @property
    def gives(self) -> set[str]:
        """The parts of the input that this cluster replaces, named as in `PassedOver.part_of`."""
        is_configured = isinstance(self.policy, ImpliedPolicy) and self.policy.is_configured
        parts = {"nodes": self.nodes, "queues": self.has_queues, "policy": is_configured}
        return {part for part, is_given in parts.items() if is_given} | self.object_keys | set(self.priority_classes)

    @property
    def rows(self) -> int:
        """How many rows this adds to each trace. Traces share the nodes, unless changes touch them."""
        rows = sum(table.frame.height for table in (self.queues, self.changes, self.objects) if table)
        return rows + (int(self.nodes.frame["count"].fill_null(1).sum()) if self.nodes and self.changes else 0)

    def supply(self, written: RawTrace) -> RawTrace:
        """Queues replace queues, whether plain or Kueue's. Any other object replaces that of its kind and name."""
        gives, has_queues = self.gives, self.has_queues
        is_replaced = OBJECT_KEY.is_in([*self.object_keys, *self.deleted]) | (_IS_QUEUE & has_queues)
        kept = written.objects.filter(pl.col("at").is_not_null() | ~is_replaced)
        return replace(
            written,
            jobs=with_classes(written.jobs, self.priority_classes),
            objects=joined([self.objects, kept]) or empty_sheet(OBJECTS),
            nodes=self.nodes or written.nodes,
            queues=self.queues or (empty_sheet(QUEUES) if has_queues else written.queues),
            changes=joined([written.changes, self.changes]) or written.changes,
            passed_over=[*(each for each in written.passed_over if not each.is_replaced_by(gives)), *self.passed_over],
            priority_classes={**written.priority_classes, **self.priority_classes},
        )


@dataclass(frozen=True)
class _Piece:
    """The part of the cluster that comes from one file, or from one folder's tables or manifests."""

    written: RawTrace
    files: Sequence[Path]
    policy: PolicyChoice | None = None
    has_manifests: bool = False

    @property
    def is_empty(self) -> bool:
        written = self.written
        tables = (written.nodes, written.queues, written.changes, written.objects)
        has_rows = any(table.frame.height for table in tables)
        return not (has_rows or self.has_manifests or isinstance(self.policy, ImpliedPolicy) or written.notes.warnings)


def read_cluster(names: Sequence[str | Path | Frames]) -> Cluster:
    pieces: list[_Piece] = []
    warnings: list[str] = []
    unread: list[PassedOver] = []
    paths = dict.fromkeys(each if isinstance(each, Frames) else find(each) for each in names)
    for path in paths:
        own = list(_pieces(path, warnings, unread))
        if all(piece.is_empty for piece in own):
            raise InputError(
                f"{path}: --cluster found no nodes or queues here; give a scenario with `nodes` or `queues`, "
                "Kubernetes manifests, or a table with the columns of nodes or of queues"
            )
        pieces += own
    raw_traces = [piece.written for piece in pieces]
    nodes, queues, changes, objects = (
        joined([getattr(each, table).with_columns(trace=pl.lit(None, pl.Int64)) for each in _numbered_on(raw_traces)])
        for table in ("nodes", "queues", "changes", "objects")
    )
    confs = [each.policy for each in pieces if isinstance(each.policy, ImpliedPolicy) and each.policy.is_configured]
    cluster = Cluster(
        nodes=nodes,
        queues=queues,
        changes=changes,
        policy=prevailing(piece.policy for piece in pieces),
        files=[file for piece in pieces for file in piece.files],
        passed_over=[replace(each, traces=None) for written in raw_traces for each in written.passed_over],
        warnings=warnings + [warning for written in raw_traces for warning in written.notes.warnings],
        priority_classes={name: each for written in raw_traces for name, each in written.priority_classes.items()},
        objects=objects,
        templates={name: each for written in raw_traces for name, each in written.templates.items()},
        folders=[each for each in paths if isinstance(each, Path) and each.is_dir()],
    )
    # A scenario with jobs is no part of a cluster, unless no other file gives what it has.
    missed = [_as_example(each) if each.is_replaced_by(cluster.gives) else each for each in unread]
    missed += [superseded(each.file).passed_over for each in confs[:-1]]
    return replace(cluster, passed_over=[*cluster.passed_over, *missed])


def _as_example(scenario: PassedOver) -> PassedOver:
    return replace(scenario, hint="; it is a scenario with jobs of its own", looks_meant=False, may_matter=False)


def _pieces(path: Path | Frames, warnings: list[str], unread: list[PassedOver]) -> Iterator[_Piece]:
    if isinstance(path, Frames):
        yield _Piece(*read_cluster_tables(path.as_cluster()))
        return
    refuse_scheduler_conf(path)
    if path.is_dir():
        format = TABLES if tables_in(path) or not logs_in(path, AS_IT_IS) else None
    else:
        format = format_of(FileHead(path), AS_IT_IS, among_several=False)
    if format == DOCUMENTS:
        yield _of_scenarios(*read_scenarios(path, _OF_CLUSTER), path, [path], warnings)
    elif format != TABLES:
        source = open_source(path)
        yield _of_scenarios([Scenario(path.stem)], source.parts[0].read(), path, source.files, warnings)
    elif path.is_dir():
        yield from _of_folder(path, warnings, unread)
    else:
        yield _Piece(*read_cluster_tables(tables_at(path)))


def _of_folder(path: Path, warnings: list[str], unread: list[PassedOver]) -> Iterator[_Piece]:
    folder, stems = read_folder(path), set()
    for file, kind in folder.tables.items():
        if kind == "jobs":
            continue
        if (stem := reading_order(file)[:2]) in stems:
            hint = "; another file has its name, so keep one"
            unread.append(replace(folder.unread(file), hint=hint, part_of=frozenset()))
        else:
            stems.add(stem)
            yield _Piece(*read_cluster_tables({kind: [file]}))
    if folder.documents:
        yield _of_scenarios(
            *scenarios_in(folder.manifests, path, {}, _OF_CLUSTER), path, list(folder.documents), warnings
        )
    for file in folder.clusters:
        yield _of_scenarios(*read_scenarios(file, _OF_CLUSTER), file, [file], warnings)
    for file in folder.confs:
        yield _Piece(RawTrace(trace_ids()), [file], implied_by_conf(file))
    unread += [each for each in map(folder.unread, folder.scenarios) if each.part_of]
    unread += map(folder.unread, (*folder.policies, *folder.others))


def _of_scenarios(
    scenarios: Sequence[Scenario], written: RawTrace, path: Path, files: Sequence[Path], warnings: list[str]
) -> _Piece:
    tables = (written.nodes, written.queues, written.objects)
    if len(scenarios) > 1 and any(table.frame["trace"].n_unique() > 1 for table in tables):
        raise InputError(f"{path}: --cluster takes one cluster, and this file has {len(scenarios)} scenarios")
    if written.jobs.frame.height or written.notes.skipped or any(scenario.expectations for scenario in scenarios):
        # A chart's hook is a Job that asks for nothing.
        is_hook = scenarios[0].has_manifests and not (resources_in(written.jobs.frame) or written.notes.skipped)
        if not is_hook or written.changes.frame.height or scenarios[0].expectations:
            warnings.append(
                f"{path}: --cluster takes its nodes and queues; its jobs, changes and expectations are left out"
            )
        written = RawTrace(
            written.ids,
            nodes=written.nodes,
            queues=written.queues,
            notes=Notes(written.notes.warnings),
            passed_over=[each for each in written.passed_over if each.origins is None],
            priority_classes=written.priority_classes,
            templates=written.templates,
            objects=written.objects.filter(pl.col("at").is_null()),
        )
    return _Piece(written, files, scenarios[0].policy, scenarios[0].has_manifests)


def _numbered_on(raw_traces: Sequence[RawTrace]) -> Iterator[RawTrace]:
    """Numbers the changes consecutively, so that `--set changes.N` counts through all the files."""
    first = 0
    for written in raw_traces:
        changes = written.changes.completed({"entry": pl.UInt32}).with_columns(pl.col("entry") + first)
        objects = written.objects.with_columns(pl.col("entry") + first)
        first = max(table.frame.select(pl.col("entry").max() + 1).item() or first for table in (changes, objects))
        yield replace(written, changes=changes, objects=objects)


def joined(tables: Sequence[SourceTable | None]) -> SourceTable | None:
    filled = [table for table in tables if table and table.frame.height]
    return SourceTable.joined(filled) if filled else None
