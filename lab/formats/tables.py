"""Reads a table of jobs, nodes, queues, changes or Kueue's objects into the columns of a raw trace."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from lab.formats import columns, raw_trace
from lab.formats.ambiguous_values import StoredTable
from lab.formats.column_maps import suggested_map
from lab.formats.columns import Reader, whole
from lab.formats.entries import DOCUMENTS, NodeEntry, SetFields
from lab.formats.kubernetes.object_table import from_the_start, read_objects
from lab.formats.lookalikes import Likeness, likeness
from lab.formats.node_rules import of_node_rules
from lab.formats.raw_trace import PassedOver, RawTrace, Schema, SourceTable
from lab.formats.sniff import amounts_as_known, spelt_as_known
from lab.model import limits
from lab.model.errors import InputError, nearest, quoted
from lab.model.fields import JOB_FIELDS, JOB_INSTANTS, NODE_FIELDS, Field, Kind, Source, written_in
from lab.model.trace import JOB_CHANGES, QUOTAS, RESOURCE, Notes
from lab.model.units import CPU, GPU, LEAST_BYTES, MEMORY, PODS, parse_quantity, parse_quota, resource_name

_PRIORITY = whole(-limits.PRIORITY, limits.PRIORITY)
_PLAIN_RESOURCES = (CPU, MEMORY, "gpu", GPU)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The columns that one kind of table can have, and how each is read."""

    schema: Schema
    required: tuple[str, ...]
    readers: Mapping[str, Reader]
    instants: tuple[str, ...] = ()
    plain_amounts: tuple[str, ...] = ()
    amount_prefixes: tuple[str, ...] = ()
    least_bytes: int = LEAST_BYTES

    @property
    def known(self) -> list[str]:
        return ["trace", *self.readers, *self.instants, *self.plain_amounts]

    def spellings(self, raw: SourceTable, only: list[str] | None = None) -> dict[str, str]:
        """From the table's names for its columns to the lab's."""
        written = raw.frame.columns if only is None else only
        prefixes = () if isinstance(raw, StoredTable) else self.amount_prefixes
        return spelt_as_known(written, self.known) | amounts_as_known(written, prefixes)


_READERS: dict[Kind, Reader] = {
    Kind.NAME: columns.names,
    Kind.BOOLEAN: columns.booleans,
    Kind.DURATION: columns.seconds,
    Kind.GPU_MODELS: columns.gpu_models,
    Kind.LABELS: columns.pairs("labels"),
    Kind.POD_COUNTS: columns.pairs("placed"),
}


def _readers(fields: Sequence[Field]) -> dict[str, Reader]:
    """`read_table` reads instants and amounts itself, since they depend on the time zone and on the resource."""
    return {
        each.name: _reader(each)
        for each in written_in(Source.TABLE, fields)
        if each.kind not in (Kind.INSTANT, Kind.AMOUNTS)
    }


def _reader(field: Field) -> Reader:
    if field.kind == Kind.DOCUMENT:
        return columns.checked(DOCUMENTS[field.name].parse)
    return whole(*field.bounds) if field.kind == Kind.WHOLE else _READERS[field.kind]


LAYOUTS = {
    "jobs": Layout(
        schema=raw_trace.JOBS,
        required=("submit", "duration"),
        readers=_readers(JOB_FIELDS) | {"job": columns.job_names},
        instants=tuple(JOB_INSTANTS),
        plain_amounts=_PLAIN_RESOURCES,
        amount_prefixes=(RESOURCE,),
    ),
    "nodes": Layout(
        schema=raw_trace.NODES,
        required=("name",),
        readers=_readers(NODE_FIELDS),
        plain_amounts=(*_PLAIN_RESOURCES, PODS),
        amount_prefixes=(RESOURCE,),
        least_bytes=2**25,  # a node of some terabytes, counted in megabytes
    ),
    "queues": Layout(
        schema=raw_trace.QUEUES,
        required=("name",),
        readers={
            **dict.fromkeys(("name", "parent"), columns.names),
            "weight": whole(0, limits.WEIGHT),
            "priority": _PRIORITY,
            "reclaimable": columns.booleans,
            "state": columns.one_of("open", "closed"),
            "affinity": columns.checked(DOCUMENTS["affinity"].parse),
            "is_manifest": columns.booleans,
        },
        amount_prefixes=tuple(f"{quota}:" for quota in QUOTAS),
    ),
    "changes": Layout(
        schema=raw_trace.CHANGES,
        required=("at",),
        readers={
            **dict.fromkeys(("queue", "node", *JOB_CHANGES, "task", "remove_node"), columns.names),
            "pods": whole(1, limits.REPLICAS),
            "set": columns.entry(SetFields),
            "add_node": columns.entry(NodeEntry),
            "is_manifest": columns.booleans,
        },
        instants=("at",),
    ),
    "objects": Layout(
        schema=raw_trace.OBJECTS, required=("manifest",), readers={"manifest": columns.names}, instants=("at",)
    ),
}


def read_table(kind: str, raw: SourceTable, path: Path, timezone: str, passed_over: list[PassedOver]) -> SourceTable:
    layout = LAYOUTS[kind]
    readers = {"trace": columns.trace_numbers, **layout.readers}
    for time in layout.instants:  # a cluster's clocks differ, so a job may seem to start before the first submit
        readers[time] = partial(columns.instants, timezone=timezone, signed=time.startswith("recorded"))
    if kind == "jobs":
        readers["submit"] = partial(columns.submits, timezone=timezone)
    raw = raw.holding(raw.frame.rename(layout.spellings(raw)))
    raw = _from_format_1(raw) if kind == "jobs" and "node_rules" in raw.frame.columns else raw
    require_columns(raw, layout.required, path, how_to_map=kind == "jobs")
    read: dict[str, pl.Series] = {}
    written_as: dict[str, str] = {}
    others = []
    for column in raw.frame.columns:
        own = layout.spellings(raw, [column]).get(column, column)
        name = _amount_column(own, layout) or own
        if name in read:
            raise InputError(f"{path}: {column}: this is the same as the column {written_as[name]}; keep one")
        if _amount_column(own, layout):
            resource, mapped_as = name.partition(":")[2], own if kind == "jobs" else ""
            parse = parse_quantity if name.startswith(RESOURCE) else parse_quota
            read[name] = columns.amounts(raw, column, resource, None, layout.least_bytes, mapped_as, parse).rechunk()
        elif name in readers:
            read[name] = readers[name](raw, column).rechunk()
        elif column != "origin":
            others.append(column)
        written_as[name] = column
    supplied = [name for name, values in read.items() if values.count()]
    passed_over += (each for column in others for each in unknown_column(raw, kind, column, supplied))
    raw_trace.check_resource_count(list(read), path)
    frame = raw.frame.select(raw.frame["origin"].rechunk(), **read)
    table = SourceTable(frame, lambda origin, column: raw.locate(origin, written_as.get(column, column)), raw.bad)
    if kind == "jobs":
        table = _job_defaults(table)
    if kind == "objects":
        table = read_objects(table.completed(layout.schema), passed_over)
    return table.completed(layout.schema)


def _from_format_1(jobs: SourceTable) -> SourceTable:
    """Splits the column `node_rules` into the two that hold its parts."""
    parts = {}
    for name in ("tolerations", "node_affinity"):
        if name in jobs.frame.columns:
            jobs.strict().refuse(pl.col("node_rules").is_not_null(), "node_rules", f"`{name}` says this too; keep one")
        else:
            parts[name] = columns.checked(partial(of_node_rules, name))(jobs, "node_rules")
    return jobs.holding(jobs.frame.with_columns(**parts).drop("node_rules"))


def require_columns(raw: SourceTable, required: Sequence[str], path: Path, how_to_map: bool = False) -> None:
    present = [name for name in raw.frame.columns if name != "origin"]
    for name in (name for name in required if name not in present):
        like = nearest(name, (each for each in present if each not in required))
        fix = f"if {quoted(like)} is meant, rename it" if like else f"it has {quoted(', '.join(present))}"
        if how_to_map:
            guesses = suggested_map(present)
            unknown = ["submit"] + ["duration"] * ("end" not in guesses)
            pairs = (dict.fromkeys(unknown, "COLUMN") | guesses).items()
            fix += f"; try --map {shlex.quote(','.join(f'{own}={theirs}' for own, theirs in pairs))}"
        raise InputError(f"{path}: {name}: the table needs this column, named in its first row; {fix}")


def _amount_column(column: str, layout: Layout) -> str | None:
    if column in layout.plain_amounts:
        return RESOURCE + resource_name(column)
    prefix, colon, resource = column.partition(":")
    return prefix + colon + resource_name(resource) if resource and prefix + colon in layout.amount_prefixes else None


def unknown_column(
    raw: SourceTable, kind: str, column: str, supplied: Collection[str], is_mapped: bool = False
) -> list[PassedOver]:
    """`supplied` has the lab's names for what the other columns give."""
    return unread(raw, kind, column, likeness(kind, raw.frame[column], LAYOUTS[kind].known, supplied, is_mapped))


def unread(raw: SourceTable, kind: str, column: str, like: Likeness) -> list[PassedOver]:
    """Reports a column that the lab does not read, unless it is empty."""
    filled = raw.frame["origin"].filter(raw.frame[column].is_not_null())
    name, origins = f"{kind} column {quoted(column.strip())}", filled if kind == "jobs" else None
    found = PassedOver(name, like.hint, origins=origins, looks_meant=like.looks_meant, may_matter=like.looks_meant)
    return [found] if len(filled) else []


def _job_defaults(jobs: SourceTable) -> SourceTable:
    """Applies the defaults of a table that differ from a scenario's."""
    present = jobs.frame.columns
    if "trace" not in present:
        jobs = jobs.with_columns(trace=pl.lit(0, pl.Int64))
    jobs.refuse(pl.col("trace").is_null(), "trace", "this is empty; give the number of the job's trace")
    jobs.refuse(pl.col("submit").is_null(), "submit", "this is empty; give seconds or a timestamp")
    if "job" not in present:
        return jobs.with_columns(job=pl.col("origin").cast(pl.Int64))
    row_number = pl.col("origin").cast(jobs.frame["job"].dtype, strict=False)
    return jobs.with_columns(pl.col("job").fill_null(row_number)) if jobs.frame["job"].null_count() else jobs


def start_clock(written: RawTrace) -> RawTrace:
    """The clock of a trace with timestamps starts at its first submit."""
    jobs = written.jobs
    stamped = jobs.frame["submit"].dtype == pl.Datetime
    for column in JOB_INSTANTS:
        if (jobs.frame[column].dtype == pl.Datetime) != stamped:
            jobs.refuse(
                pl.col(column).is_not_null(), column, "write this as `submit` is: both timestamps, or both seconds"
            )
    changes, objects = (_on_the_clock(table, written) for table in (written.changes, written.objects))
    times = pl.col(JOB_INSTANTS).cast(pl.Int64)
    start = pl.col("submit").cast(pl.Int64).min().over("trace")
    notes = Notes()
    notes.add(written.notes)
    if stamped and len(written.ids) == 1:
        notes.clock_start = jobs.frame.select(pl.col("submit").cast(pl.Int64).min()).item()
    jobs = jobs.with_columns(times - start if stamped else times)
    jobs.refuse(
        pl.col("submit") > limits.TIME_MS, "submit", "this is more than 3,000 years after the first; correct the date"
    )
    return replace(written, jobs=jobs, changes=changes, objects=from_the_start(objects), notes=notes)


def _on_the_clock(table: SourceTable, written: RawTrace) -> SourceTable:
    if table.frame["at"].dtype != pl.Datetime:
        return table
    stamped = written.jobs.frame["submit"].dtype == pl.Datetime
    table.refuse(pl.lit(not stamped), "at", "this is a timestamp, but `submit` is in seconds; write both alike")
    starts = written.jobs.frame.group_by("trace").agg(start=pl.col("submit").min().cast(pl.Int64))
    each = raw_trace.for_each_trace(table.frame, written.ids).join(starts, "trace", "left", maintain_order="left")
    since = (pl.col("at").cast(pl.Int64) - pl.col("start").fill_null(0)).clip(0)
    return table.holding(each.with_columns(at=since).drop("start"))
