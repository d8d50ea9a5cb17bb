"""`--cluster`: nodes and queues from other files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from lab.formats.detection import DOCUMENTS, TABLES, format_of, logs_in
from lab.formats.documents import top_keys
from lab.formats.draft import OBJECTS, QUEUES, Draft, PassedOver, PriorityClasses, Sheet, empty_sheet
from lab.formats.frames import Frames
from lab.formats.glimpse import Glimpse
from lab.formats.kubernetes.folders import left_out, read_folder, refuse_scheduler_conf
from lab.formats.kubernetes.schedulers import ImpliedPolicy, prevailing
from lab.formats.reading import AS_IT_IS
from lab.formats.scenarios import ScenarioEntry, read_scenarios, scenarios_in
from lab.formats.sources import find, open_source
from lab.formats.trace_folders import read_cluster_tables, tables_at
from lab.model.errors import InputError
from lab.model.kueue.table import CLUSTER_QUEUE, COHORT
from lab.model.scenario import PolicyChoice, Scenario
from lab.model.trace import Notes


@dataclass(frozen=True)
class Cluster:
    """The files add up. A table that none of them fills is None."""

    nodes: Sheet | None
    queues: Sheet | None
    changes: Sheet | None
    policy: PolicyChoice | None
    files: Sequence[Path]
    passed_over: Sequence[PassedOver]
    warnings: Sequence[str]
    priority_classes: PriorityClasses
    objects: Sheet | None

    @property
    def rows(self) -> int:
        """What each trace gains. Nodes are shared between the traces, unless changes touch them."""
        rows = sum(sheet.frame.height for sheet in (self.queues, self.changes, self.objects) if sheet)
        return rows + (int(self.nodes.frame["count"].fill_null(1).sum()) if self.nodes and self.changes else 0)

    def supply(self, written: Draft) -> Draft:
        """Queues replace queues, whether plain or Kueue's. Any other object replaces that of its kind and name."""
        is_queue = pl.col("kind").is_in([CLUSTER_QUEUE, COHORT])
        given = self.objects.frame if self.objects else written.objects.frame.clear()
        has_queues = bool(self.queues or given.filter(is_queue).height)
        is_given = pl.format("{}/{}", "kind", "name").is_in((given["kind"] + "/" + given["name"]).implode())
        kept = written.objects.frame.filter(pl.col("at").is_not_null() | ~(is_given | (is_queue & has_queues)))
        return replace(
            written,
            objects=_joined([self.objects, written.objects.holding(kept)]) or empty_sheet(OBJECTS),
            nodes=self.nodes or written.nodes,
            queues=self.queues or (empty_sheet(QUEUES) if has_queues else written.queues),
            changes=_joined([written.changes, self.changes]) or written.changes,
            passed_over=[*written.passed_over, *self.passed_over],
        )


@dataclass(frozen=True)
class _Piece:
    """What one file, or one folder's tables or manifests, bring."""

    written: Draft
    files: Sequence[Path]
    policy: PolicyChoice | None = None

    @property
    def is_empty(self) -> bool:
        written = self.written
        has_rows = any(
            sheet.frame.height for sheet in (written.nodes, written.queues, written.changes, written.objects)
        )
        has_manifests = isinstance(self.policy, ImpliedPolicy) or written.priority_classes or written.notes.warnings
        return not (has_rows or has_manifests or any(each.traces for each in written.passed_over))


def read_cluster(names: Sequence[str | Path | Frames]) -> Cluster:
    pieces: list[_Piece] = []
    warnings: list[str] = []
    for path in (each if isinstance(each, Frames) else find(each) for each in names):
        own = list(_pieces(path, warnings))
        if all(piece.is_empty for piece in own):
            raise InputError(
                f"{path}: --cluster found no nodes or queues here; give a scenario with `nodes` or `queues`, "
                "Kubernetes manifests, or tables named like nodes.csv and queues.parquet"
            )
        pieces += own
    drafts = [piece.written for piece in pieces]
    nodes, queues, changes, objects = (
        _joined([getattr(each, table).with_columns(trace=pl.lit(None, pl.Int64)) for each in _numbered_on(drafts)])
        for table in ("nodes", "queues", "changes", "objects")
    )
    return Cluster(
        nodes,
        queues,
        changes,
        policy=prevailing(piece.policy for piece in pieces),
        files=[file for piece in pieces for file in piece.files],
        passed_over=[replace(each, traces=None) for written in drafts for each in written.passed_over],
        warnings=warnings + [warning for written in drafts for warning in written.notes.warnings],
        priority_classes={name: each for written in drafts for name, each in written.priority_classes.items()},
        objects=objects,
    )


def _pieces(path: Path | Frames, warnings: list[str]) -> Iterator[_Piece]:
    if isinstance(path, Frames):
        yield _Piece(*read_cluster_tables(path.as_cluster()))
        return
    refuse_scheduler_conf(path)
    if path.is_dir():
        format = TABLES if tables_at(path) or not logs_in(path, AS_IT_IS) else None
    else:
        format = format_of(Glimpse(path), AS_IT_IS, among_several=False)
    if format == DOCUMENTS:
        yield _of_scenarios(*read_scenarios(path), path, [path], warnings)
        return
    if format != TABLES:
        source = open_source(path)
        yield _of_scenarios([Scenario(path.stem)], source.parts[0].read(), path, source.files, warnings)
        return
    yield _Piece(*read_cluster_tables(tables_at(path)))
    if path.is_dir():
        yield from _of_documents(path, warnings)


def _of_documents(path: Path, warnings: list[str]) -> Iterator[_Piece]:
    """A folder's manifests, and its scenarios that describe a cluster and nothing else."""
    folder = read_folder(path)
    scenarios = [file for file in folder.others if _is_cluster(file)]
    if folder.documents or scenarios or not tables_at(path):
        warnings += (left_out(file) for file in folder.others if file not in scenarios)
    if folder.documents:
        yield _of_scenarios(*scenarios_in(folder.manifests, path, {}), path, list(folder.documents), warnings)
    for file in scenarios:
        yield _of_scenarios(*read_scenarios(file), file, [file], warnings)


def _is_cluster(path: Path) -> bool:
    try:
        keys = top_keys(path)
    except InputError:  # beside tables it may be anything; elsewhere `left_out` names the slip
        return False
    return not keys.isdisjoint(("nodes", "queues")) and keys <= ScenarioEntry.model_fields.keys() - {"jobs", "expect"}


def _of_scenarios(
    scenarios: Sequence[Scenario], written: Draft, path: Path, files: Sequence[Path], warnings: list[str]
) -> _Piece:
    sheets = (written.nodes, written.queues, written.objects)
    if len(scenarios) > 1 and any(sheet.frame["trace"].n_unique() > 1 for sheet in sheets):
        raise InputError(f"{path}: --cluster takes one cluster, and this file has {len(scenarios)} scenarios")
    if written.jobs.frame.height or written.notes.skipped or any(scenario.expectations for scenario in scenarios):
        warnings.append(
            f"{path}: --cluster takes its nodes and queues; its jobs, changes and expectations are left out"
        )
        written = Draft(
            written.ids,
            nodes=written.nodes,
            queues=written.queues,
            notes=Notes(written.notes.warnings),
            passed_over=[each for each in written.passed_over if each.origins is None],
            priority_classes=written.priority_classes,
            objects=written.objects.holding(written.objects.frame.filter(pl.col("at").is_null())),
        )
    return _Piece(written, files, scenarios[0].policy)


def _numbered_on(drafts: Sequence[Draft]) -> Iterator[Draft]:
    """So that `--set changes.N` counts through all the files."""
    first = 0
    for written in drafts:
        changes = written.changes.completed({"entry": pl.UInt32}).with_columns(pl.col("entry") + first)
        objects = written.objects.with_columns(pl.col("entry") + first)
        first = max(sheet.frame.select(pl.col("entry").max() + 1).item() or first for sheet in (changes, objects))
        yield replace(written, changes=changes, objects=objects)


def _joined(sheets: Sequence[Sheet | None]) -> Sheet | None:
    filled = [sheet for sheet in sheets if sheet and sheet.frame.height]
    return Sheet.joined(filled) if filled else None
