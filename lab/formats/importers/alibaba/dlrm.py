"""2025: instances that serve recommendation models (Yang et al., NSDI 2025)."""

from collections.abc import Sequence

import polars as pl

from lab.formats.column_maps import Reading
from lab.formats.importers.log import GIB, Log, joined
from lab.formats.raw_trace import RawTrace
from lab.formats.sniff import FileHead
from lab.model.trace import RESOURCE
from lab.model.units import CPU, GPU, MEMORY

NAME = "alibaba-2025"

_TIMES = ("creation_time", "scheduled_time", "deletion_time")
_REQUIRED = ("instance_sn", "cpu_request", "gpu_request", *_TIMES)
_REQUESTS = {"cpu": (CPU, 1), "gpu": (GPU, 1), "memory": (MEMORY, GIB), "disk": ("ephemeral-storage", GIB)}
_REQUESTS["rdma"] = ("rdma", 1)  # percent of a NIC
_IMPLIED = ("role", "max_instance_per_node", *(f"{name}_limit" for name in _REQUESTS))


def recognises(file: FileHead) -> bool:
    return file.has_columns("instance_sn", "app_name", "rdma_request", least=2)


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    return joined([_instances(file, how) for file in files])


def _instances(file: FileHead, how: Reading) -> RawTrace:
    log = Log.of(file, how, _REQUIRED, ["app_name", *(f"{name}_request" for name in _REQUESTS)], _IMPLIED)
    log.require(*_REQUIRED[:3])
    submit, start, end = map(log.clock, _TIMES)
    log.put(
        {RESOURCE + own: log.amounts(f"{name}_request", own, unit) for name, (own, unit) in _REQUESTS.items()},
        job=log.names("instance_sn"),
        queue=log.names("app_name"),
        submit=submit.fill_null(0),  # it was there before the log began
        recorded_start=pl.when(submit.is_null()).then(start.fill_null(0)).otherwise(start),
        recorded_end=end,
    )
    return log.started_jobs()
