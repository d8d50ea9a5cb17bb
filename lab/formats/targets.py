"""The `target` workload of the placement `fgd`: classes of pods, listed or taken from a trace."""

from pathlib import Path
from typing import Annotated

import polars as pl
from pydantic import Field, PlainValidator

from lab.formats import columns, fields, json_schema
from lab.formats.documents import Place
from lab.formats.edits import edited
from lab.formats.files import exists
from lab.formats.raw_trace import SourceTable
from lab.formats.resolve import resolve
from lab.formats.sniff import FileHead
from lab.formats.sources import open_source
from lab.formats.table_files import read_csv
from lab.formats.tables import require_columns
from lab.model import limits, units
from lab.model.errors import quoted
from lab.model.policy import PodClass, commonest_pods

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
