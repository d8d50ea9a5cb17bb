"""Reads a policy's `speedup`, and the `target` workload of the placement `fgd`."""

import itertools
from pathlib import Path
from typing import Annotated, Any

import polars as pl
from pydantic import Field, PlainValidator

from lab.formats import columns, fields, json_schema
from lab.formats.documents import Place
from lab.formats.edits import edited
from lab.formats.fields import optional
from lab.formats.files import exists
from lab.formats.raw_trace import SourceTable
from lab.formats.resolve import resolve
from lab.formats.sniff import FileHead
from lab.formats.sources import open_source
from lab.formats.table_files import read_csv
from lab.formats.tables import require_columns
from lab.model import limits, units
from lab.model.errors import quoted
from lab.model.policy import PodClass, Speedup, commonest_pods

_MOST_POINTS = 1000
_SPEEDS = (1e-6, 1e6)  # a job's time is scaled by the ratio of two, which has to stay finite


def _table(written: Any) -> tuple[tuple[int, float], ...]:
    if not 0 < len(fields.mapping(written)) <= _MOST_POINTS:
        raise ValueError(f"this has {len(written):,} points; write 1 to {_MOST_POINTS:,}, like {{1: 1, 2: 1.8, 8: 5}}")
    points = fields.by_key(_point)(written)
    for fewer, more in itertools.pairwise(sorted(points, key=points.__getitem__)):
        if points[fewer][0] == points[more][0]:
            raise fields.BadKeyError(more, f"{quoted(more)} is as many pods as {quoted(fewer)}; keep one")
        if (speed := points[more][1]) < (least := points[fewer][1]):
            raise fields.BadKeyError(more, f"the speed {speed:g} is below that of fewer pods; write {least:g} or more")
    return tuple(sorted(points.values()))


def _point(pods: Any, speed: Any) -> tuple[int, float]:
    return units.parse_whole(fields.text(pods), 1, limits.REPLICAS), units.parse_between(fields.text(speed), *_SPEEDS)


_SPEEDS_BY_PODS = json_schema.by_name(json_schema.number(*_SPEEDS))
_Table = Annotated[tuple[tuple[int, float], ...], fields.parser(_table, _SPEEDS_BY_PODS)]


class SpeedupEntry(fields.Entry):
    serial: Annotated[float, fields.number(0, 1)] | None = optional(
        "Amdahl's law: the share of the work that is no faster on more pods."
    )
    table: _Table | None = optional("Speeds by pods, like {1: 1, 2: 1.8, 8: 5}.", minProperties=1)


def read_speedup(place: Place) -> Speedup:
    if not isinstance(place.value, dict):
        if str(place.value).strip().lower() == "linear":
            return Speedup()
        found = "a list" if isinstance(place.value, list) else quoted(place.value)
        raise place.error(f"{found} is not a speed-up; write linear, {{serial: 0.05}} or {{table: {{1: 1, 8: 5}}}}")
    entry = fields.read_entry(SpeedupEntry, place)
    if entry.serial is not None and entry.table:
        raise place.error("this has both `serial` and `table`; keep one")
    return Speedup(entry.serial or 0.0, entry.table or ())


_MOST_PODS = 10**9
_MOST_GPU = limits.GPUS_A_NODE * units.MILLI


def _quantity(resource: str) -> PlainValidator:
    return fields.scalar(lambda text: units.parse_quantity(text, resource), json_schema.QUANTITY)


class ClassEntry(fields.Entry):
    cpu: Annotated[int, _quantity(units.CPU)] | None = Field(0, description="The CPUs of one such pod.")
    gpu: Annotated[int, _quantity(units.GPU)] | None = Field(0, description="Its GPUs.")
    gpu_models: fields.Models | None = fields.optional("The models that will do. Default: any.")
    count: Annotated[int, fields.whole(1, _MOST_PODS)] | None = Field(
        1, description="How many such pods there are. Default: 1."
    )


def read_target(place: Place, folder: Path) -> tuple[PodClass, ...]:
    if isinstance(place.value, list):
        entries = (fields.read_entry(ClassEntry, place.at(index)) for index in range(len(place.value)))
        classes = [PodClass(**vars(entry)) for entry in entries]
    elif isinstance(place.value, str) and exists(folder / place.value):
        classes = [PodClass(**row) for row in _classes_in(folder / place.value).iter_rows(named=True)]
    else:
        raise place.error(
            f"{quoted(place.value)} is not a file; name a trace or a table of classes, or list the classes"
        )
    if not 0 < sum(each.count for each in classes) <= _MOST_PODS or any(each.gpu > _MOST_GPU for each in classes):
        raise place.error(f"the target needs from 1 to {_MOST_PODS:,} pods, of at most {limits.GPUS_A_NODE} GPUs each")
    return tuple(classes)


def _classes_in(path: Path) -> pl.DataFrame:
    if path.suffix.lower() == ".csv" and "count" in (table := read_csv(FileHead(path))).frame.columns:
        return _listed(table, path)
    traces = (resolve(edited(part.read(), ())) for part in open_source(path).parts)
    jobs = pl.concat((trace.jobs.with_columns(trace=0) for trace in traces), how="diagonal_relaxed")
    return commonest_pods(jobs).drop("trace")


def _listed(table: SourceTable, path: Path) -> pl.DataFrame:
    """The columns are those of the FGD paper's pod lists."""
    require_columns(table, ("cpu_milli", "devices", "gpu_milli", "count"), path)
    ranges = {"cpu_milli": limits.AMOUNT, "devices": limits.GPUS_A_NODE, "gpu_milli": units.MILLI, "count": _MOST_PODS}
    read = {}
    for column, most in ranges.items():
        table.refuse(pl.col(column).is_null(), column, "this is empty; write a whole number")
        read[column] = columns.whole_numbers(table, column, least=0, most=most, dtype=pl.Int64)
    models = columns.gpu_models(table.completed({"gpu_models": pl.String}), "gpu_models")
    gpu = read["devices"] * read["gpu_milli"]
    return pl.DataFrame({"cpu": read["cpu_milli"], "gpu": gpu, "gpu_models": models, "count": read["count"]})
