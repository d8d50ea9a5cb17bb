"""Tells what a TRACE argument is, and opens it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import polars as pl

from lab.formats import raw_trace
from lab.formats.bundled import bundled
from lab.formats.column_maps import AS_IT_IS, Reading
from lab.formats.detection import DOCUMENTS, OBJECTS, TABLES, by_format, logs_in
from lab.formats.documents import Place, read_documents, without_collecting
from lab.formats.files import STANDARD_INPUT, exists
from lab.formats.folders import holds_cluster, kind_of_table, read_folder, refuse_scheduler_conf, tables_in
from lab.formats.frames import Frames, FrameTable
from lab.formats.importers import IMPORTERS
from lab.formats.kubernetes import prometheus
from lab.formats.kubernetes.manifests import is_manifest
from lab.formats.kubernetes.schedulers import implied_by_conf, implied_by_file, prevailing, superseded
from lab.formats.raw_trace import PassedOver, PriorityClasses, RawTrace, SourceTable
from lab.formats.recipes import RECIPES
from lab.formats.rendering import KUSTOMIZATIONS
from lab.formats.scenarios import scenarios_in
from lab.formats.sniff import FileHead
from lab.formats.tables import LAYOUTS, start_clock
from lab.formats.timestamps import check_timezone
from lab.formats.trace_folders import Table, implied_by, read_cluster_tables, read_tables
from lab.model import limits
from lab.model.errors import InputError, nearest, quoted
from lab.model.scenario import PolicyChoice, Scenario
from lab.model.trace import Notes

PART_ROWS = 250_000


@dataclass(frozen=True)
class Part:
    """Some of the traces, read only when their turn comes."""

    ids: pl.Series
    rows: int
    read: Callable[[], RawTrace]


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    format: str
    files: Sequence[Path]
    parts: Sequence[Part]
    numbered: bool = False
    """Whether results need a `trace` column."""
    scenarios: Mapping[int, Scenario] = field(default_factory=dict)
    policy: PolicyChoice | None = None
    """The one that its tables imply."""


def find(name: str | Path) -> Path:
    """A path, `-` for standard input, or else the name of a bundled trace."""
    if str(name) in ("-", "/dev/stdin"):
        return STANDARD_INPUT
    path, known = Path(name), bundled("traces")
    if str(name) and exists(path):
        return path.parent if path.name in KUSTOMIZATIONS else path
    if str(name) in known:
        return known[str(name)]
    if str(name) in bundled(RECIPES):
        raise InputError(f"{name}: this is a recipe; make a trace of it with `lab generate {name} --out FOLDER`")
    beside = [str(each) for each in path.parent.glob("*")][:1000] if exists(path.parent) else []
    like = nearest(str(name), [*known, *beside])
    fix = f"did you mean {quoted(like)}?" if like else "`lab list` shows what is bundled"
    raise InputError(f"{name}: there is no such file, folder or bundled trace; {fix}")


def open_source(
    named: str | Path | Sequence[str | Path | Frames],
    how: Reading = AS_IT_IS,
    rows_a_trace: int = 0,
    classes: PriorityClasses | None = None,
) -> Source:
    """Opens a TRACE. `rows_a_trace` counts the rows that `--cluster` adds to each trace, to keep parts small."""
    check_timezone(how.timezone)
    given = [named] if isinstance(named, str | Path) else named
    for frames in (each for each in given if isinstance(each, Frames)):
        if len(given) > 1 or how.map or how.format:
            raise InputError(f"{frames}: give frames alone, as one or in a dict, and with the lab's names for columns")
        return _open_tables(str(frames), frames.as_trace(), how, rows_a_trace)
    names = [each for each in given if not isinstance(each, Frames)]
    found = _Found(how)
    with without_collecting():
        for path in dict.fromkeys(map(find, names)):
            (found.add_folder if path.is_dir() else found.files.append)(path)
        return _open(", ".join(map(str, names)), found, rows_a_trace, classes or {})


def _open(name: str, found: "_Found", rows_a_trace: int, classes: PriorityClasses) -> Source:
    how, logs = found.how, found.sort()
    sources = [_open_logs(name, format, files, how) for format, files in logs.items()]
    if "jobs" in found.tables:
        sources.append(_open_tables(name, found.tables, how, rows_a_trace))
    elif found.tables:
        sources.append(_open_cluster_tables(name, found.tables))
    if found.documents or found.metrics:
        sources.append(_open_documents(name, found, classes))
    source = _as_one(sources, found.unread)
    return _configured_by(source, found.confs[-1]) if found.confs else source


def _configured_by(source: Source, conf: Path) -> Source:
    choice = implied_by_conf(conf)
    scenarios = {
        trace: replace(
            each, policy=prevailing([each.policy, choice]), configuration=prevailing([each.configuration, choice])
        )
        for trace, each in source.scenarios.items()
    }
    return replace(source, files=[*source.files, conf], scenarios=scenarios, policy=prevailing([source.policy, choice]))


@dataclass
class _Found:
    """The files that the names stand for."""

    how: Reading
    files: list[Path] = field(default_factory=list)
    tables: dict[str, list[Path]] = field(default_factory=dict)
    documents: dict[Path, list[Place]] = field(default_factory=dict)
    metrics: list[Path] = field(default_factory=list)
    home: Path | None = None
    """The folder or file that the documents are named after."""
    confs: list[Path] = field(default_factory=list)
    unread: list[PassedOver] = field(default_factory=list)

    def add_folder(self, path: Path) -> None:
        """Adds a folder's tables, or else its logs and manifests."""
        if path.suffix == ".parquet" or (path.name == "jobs" and any(path.glob("*.parquet")) and not tables_in(path)):
            self.tables.setdefault("jobs", []).append(path)
            return
        tables = tables_in(path)
        logs = [] if "jobs" in tables and not self.how.map else logs_in(path, self.how)
        tables = {kind: each for kind, each in tables.items() if each not in logs}
        folder = read_folder(path, [*logs, *tables.values()], is_deep="jobs" not in tables)
        unread = [*folder.tables, *folder.clusters, *folder.policies, *folder.others]
        if "jobs" in tables:
            unread += [file for file, documents in folder.documents.items() if holds_cluster(documents)]
        else:
            self.files += logs
            self.documents |= folder.documents
            self.home = self.home or path
        if not (logs or folder.documents or tables):
            raise InputError(
                f"{path}: a trace folder holds one table of jobs, or manifests, and this has neither; name a file in it"
            )
        self.confs += folder.confs
        self.unread += [superseded(str(each)).passed_over for each in folder.confs[:-1]]
        self.unread += map(folder.unread, unread)
        for kind, each in tables.items():
            self.tables.setdefault(kind, []).append(each)

    def sort(self) -> dict[str, list[FileHead]]:
        """Takes in the `files`, and returns the logs among them."""
        logs = by_format(self.files, self.how, len(self.files) + len(self.tables) + len(self.documents) > 1)
        for file in logs.pop(TABLES, ()):
            self.tables.setdefault(kind_of_table(file.path), []).append(file.path)
        self.metrics = [file.path for file in logs.pop(prometheus.NAME, ())]
        for file in (file for format in OBJECTS for file in logs.pop(format, ())):
            refuse_scheduler_conf(file.path)
            self.documents[file.path] = read_documents(file.path)
            self.home = self.home or file.path
        return logs


def _open_logs(name: str, format: str, files: Sequence[FileHead], how: Reading) -> Source:
    written = start_clock(IMPORTERS[format].read_files(files, how))
    paths = list(dict.fromkeys([*(file.path for file in files), *written.more_files]))
    policy = implied_by_file(written.policy, paths[0]) if written.policy else None
    return Source(name=name, format=format, files=paths, parts=[_held(written)], policy=policy)


def _open_documents(name: str, found: _Found, classes: PriorityClasses) -> Source:
    measured, notes = prometheus.read_objects(found.metrics, found.how)
    documents = [*(document for each in found.documents.values() for document in each), *measured]
    if found.metrics and not documents:
        documents = [Place({"kind": "List", "items": []}, name)]
    scenarios, written = scenarios_in(documents, found.home or found.metrics[0], classes, found.how)
    written.notes.add(notes)
    kind = prometheus.NAME if found.metrics else DOCUMENTS if all(map(is_manifest, documents)) else "scenario"
    files = [*found.documents, *found.metrics]
    return Source(
        name=name,
        format=kind,
        files=files,
        parts=[_held(written)],
        numbered=len(scenarios) > 1,
        scenarios=dict(enumerate(scenarios)),
    )


def _open_cluster_tables(name: str, paths: Mapping[str, Sequence[Path]]) -> Source:
    for path in paths.get("changes", ()):
        raise InputError(f"{path}: a table of changes goes with a table of jobs; put both in one folder")
    written, files, policy = read_cluster_tables(paths)
    return Source(name=name, format=FileHead(files[0]).table_format, files=files, parts=[_held(written)], policy=policy)


def _held(written: RawTrace) -> Part:
    return Part(written.ids, written.jobs.frame.height, lambda: written)


def _open_tables(
    name: str, paths: Mapping[str, Sequence[Path] | FrameTable], how: Reading, rows_a_trace: int
) -> Source:
    tables = {kind: Table(kind, each, how.skip_bad_rows and kind == "jobs") for kind, each in paths.items()}
    jobs, files = tables["jobs"], [file for table in tables.values() for file in table.files]
    parts = [
        Part(ids, rows, partial(read_tables, tables, ids, how, is_first=not index))
        for index, (ids, rows) in enumerate(_divide(tables, rows_a_trace))
    ]
    return Source(
        name=name, format=jobs.format, files=files, parts=parts, numbered=jobs.numbered, policy=implied_by(tables)
    )


def _as_one(sources: Sequence[Source], unread: list[PassedOver]) -> Source:
    """Combines sources of several formats. One supplies the jobs, and the others add to its cluster."""
    if len(sources) == 1 and not unread:
        return sources[0]
    main, *others = sorted(sources, key=lambda source: not any(part.rows for part in source.parts))
    for other in (other for other in others if other.numbered or any(part.rows for part in other.parts)):
        raise InputError(
            f"{other.files[0]}: this is {other.format}, and {main.files[0]} is {main.format}; import jobs of one "
            "format at a time, and give a file for its nodes and queues alone with --cluster"
        )
    added = [other.parts[0].read() for other in others]

    def read(part: Part) -> RawTrace:
        written, notes = part.read(), Notes()
        for each in (written.notes, *(each.notes for each in added)):
            notes.add(each)
        tables = {kind: _with_shared(getattr(written, kind), added, kind) for kind in LAYOUTS if kind != "jobs"}
        passed_over = [*unread, *(replace(one, traces=None) for each in added for one in each.passed_over)]
        return replace(written, notes=notes, passed_over=[*written.passed_over, *passed_over], **tables)  # type: ignore[arg-type]

    policy = prevailing(each.scenarios[0].policy if each.scenarios else each.policy for each in sources)
    files = [file for source in (main, *others) for file in source.files]
    parts = [replace(part, read=partial(read, part)) for part in main.parts]
    return replace(main, files=files, parts=parts, policy=policy)


def _with_shared(own: SourceTable, others: Sequence[RawTrace], kind: str) -> SourceTable:
    shared = [getattr(each, kind).with_columns(trace=pl.lit(None, pl.Int64)) for each in others]
    return SourceTable.joined([each for each in (own, *shared) if each.frame.height] or [own])


def _divide(tables: dict[str, Table], rows_a_trace: int) -> list[tuple[pl.Series, int]]:
    """Ranges of traces, each with its rows of jobs. They depend on the input alone, never on the threads."""
    counts = pl.concat(table.rows_by_trace().with_columns(is_jobs=kind == "jobs") for kind, table in tables.items())
    if not tables["jobs"].numbered:
        counts = counts.with_columns(trace=pl.lit(0, pl.Int64))
    common = counts.filter(pl.col("trace").is_null())["rows"].sum()
    traces = (
        counts.drop_nulls().group_by("trace").agg(pl.col("rows").sum(), jobs=(pl.col("rows") * pl.col("is_jobs")).sum())
    )
    if (most := traces.select(pl.col("jobs").max()).item() or 0) > limits.JOBS:
        raise InputError(
            f"{tables['jobs'].path}: a trace of {most:,} rows is above the limit of {limits.JOBS:,}; split it"
        )
    size = pl.col("rows") + common + rows_a_trace
    parts = traces.sort("trace").with_columns(part=(size.cum_sum() - size) // PART_ROWS).partition_by("part")
    return [(part["trace"], int(part["jobs"].sum())) for part in parts] or [(raw_trace.trace_ids(), 0)]
