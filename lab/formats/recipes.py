"""Recipe files, for `lab generate`."""

from pathlib import Path
from typing import Annotated, Any

import polars as pl
from pydantic import PlainValidator

from lab.formats import fields, raw_trace
from lab.formats.bundled import bundled
from lab.formats.documents import Place, read_documents, top_keys
from lab.formats.edits import edited
from lab.formats.entries import NodeEntry, QueueEntry, cells
from lab.formats.files import exists
from lab.formats.raw_trace import RawTrace, Schema, SourceTable
from lab.formats.resolve import resolve
from lab.model import limits, units
from lab.model.errors import InputError, quoted, suggestion
from lab.model.recipe import JobKind, Recipe, Size
from lab.model.trace import DEFAULT_QUEUE, RESOURCE, amount

RECIPES = "traces/recipes"
LEAST_LOAD, MOST_LOAD = 0.001, 1000

Share = Annotated[float, fields.number(1e-9, 1e9)]
_read_shares = fields.by_key(lambda _, share: units.parse_between(fields.text(share), 1e-9, 1e9))
_Shares = Annotated[dict[str, float], PlainValidator(_read_shares)]


class SizeEntry(fields.Entry):
    share: Share = 1
    replicas: fields.Replicas = 1
    min_replicas: fields.Replicas | None = None
    requests: fields.Amounts


class DurationEntry(fields.Entry):
    median: fields.Duration
    spread: Annotated[float, fields.number(0, 10)] = 1
    longest: fields.Duration = 7 * units.DAY


class KindEntry(fields.Entry):
    name: fields.Name | None = None
    share: Share = 1
    queues: _Shares | None = None
    duration: DurationEntry
    sizes: list[SizeEntry]
    priority: fields.Priority = 0
    preemptible: fields.Boolean = True
    gpu_models: fields.Models = None


class RecipeEntry(fields.Entry):
    about: fields.Text | None = None
    jobs: Annotated[int, fields.whole(1, limits.JOBS)] = 10_000
    load: Annotated[float, fields.number(LEAST_LOAD, MOST_LOAD)] = 0.8
    daily_swing: Annotated[float, fields.number(0, 1)] = 0
    burst: Annotated[float, fields.number(1, 10_000)] = 1
    nodes: list[NodeEntry]
    queues: list[QueueEntry] | None = None
    kinds: list[KindEntry]


def names_a_recipe(name: str) -> bool:
    """Whether an argument that may be a trace or a recipe is a recipe."""
    if exists(Path(name)):
        return is_recipe(Path(name))
    return name in bundled(RECIPES) and name not in bundled("traces")


def is_recipe(path: Path) -> bool:
    return "kinds" in top_keys(path)


def find_recipe(name: str | Path) -> Path:
    known = bundled(RECIPES)
    if str(name) not in known and not exists(Path(name)):
        raise InputError(f"there is no bundled recipe or file {quoted(name)}; {suggestion(str(name), known)}")
    return known.get(str(name), Path(name))


def read_recipe(path: Path) -> Recipe:
    documents = read_documents(path)
    if len(documents) != 1:
        raise InputError(f"{path}: a recipe is one mapping; `lab show research` prints one")
    place = documents[0]
    entry = fields.read_entry(RecipeEntry, place)
    nodes = _table(entry.nodes, raw_trace.NODES, place.at("nodes"))
    queues = _table(entry.queues or [], raw_trace.QUEUES, place.at("queues"))
    cluster = resolve(edited(RawTrace(raw_trace.trace_ids(), nodes=nodes, queues=queues), ()))
    gpus = cluster.nodes.select(amount(units.GPU).sum()).item() / units.MILLI
    kinds = tuple(_kind(kind, place.at("kinds", index)) for index, kind in enumerate(entry.kinds))
    if not gpus or not any(size.requests.get(units.GPU) for kind in kinds for size in kind.sizes):
        raise place.at("kinds" if gpus else "nodes").error("the load is measured in GPUs, and there are none; add some")
    return Recipe(
        name=path.stem,
        about=entry.about,
        jobs=entry.jobs,
        load=entry.load,
        daily_swing=entry.daily_swing,
        burst=entry.burst,
        kinds=kinds,
        gpus=gpus,
        nodes=as_in_files(_written(nodes)),
        queues=as_in_files(_written(queues)),
    )


def _table(entries: list[Any], schema: Schema, place: Place) -> SourceTable:
    rows = [cells(each) | {"origin": index} for index, each in enumerate(entries)]
    return SourceTable(raw_trace.frame_of(rows, schema), lambda origin, _: str(place.at(origin)))


def _written(table: SourceTable) -> pl.DataFrame:
    columns = table.frame.drop("origin")
    return pl.DataFrame([each for each in columns if each.name == "name" or each.null_count() < len(each)])


def as_in_files(frame: pl.DataFrame) -> pl.DataFrame:
    """Amounts in cores and devices, under their short names."""
    columns = []
    for column in frame:
        prefix, colon, resource = column.name.partition(":")
        if colon:
            is_plain = prefix + colon == RESOURCE and resource in (units.CPU, units.MEMORY, units.GPU)
            name = ("" if is_plain else prefix + colon) + units.short_name(resource)
            is_scaled = units.scale_of(resource) > 1
            column = (
                pl.Series(name, column.to_numpy() / units.MILLI, nan_to_null=True) if is_scaled else column.alias(name)
            )
        columns.append(column)
    return pl.DataFrame(columns)


def _kind(kind: KindEntry, place: Place) -> JobKind:
    if not kind.sizes:
        raise place.at("sizes").error("this is empty; list a size, like {requests: {gpu: 1}}")
    sizes = tuple(
        Size(size.share, size.replicas, size.min_replicas or size.replicas, size.requests) for size in kind.sizes
    )
    for index, size in enumerate(sizes):
        gpu = size.requests.get(units.GPU, 0)
        if size.min_replicas > size.replicas:
            raise place.at("sizes", index, "min_replicas").error(
                f"this is more than the {size.replicas} replicas; lower it"
            )
        if gpu > units.MILLI and gpu % units.MILLI:
            raise place.at("sizes", index, "requests").error("ask for a share of one GPU, or for whole GPUs")
    return JobKind(
        share=kind.share,
        queues=kind.queues or {DEFAULT_QUEUE: 1},
        sizes=sizes,
        median=kind.duration.median,
        spread=kind.duration.spread,
        longest=kind.duration.longest,
        priority=kind.priority,
        preemptible=kind.preemptible,
        gpu_models=kind.gpu_models,
    )
