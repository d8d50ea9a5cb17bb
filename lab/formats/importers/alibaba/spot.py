"""2026: jobs of high priority, spot jobs, and their nodes (Duan et al., ASPLOS 2026)."""

from collections.abc import Sequence

import polars as pl

from lab.formats import columns
from lab.formats.column_maps import Reading
from lab.formats.importers.log import Log, joined, read
from lab.formats.raw_trace import RawTrace
from lab.formats.sniff import FileHead
from lab.model.trace import RESOURCE
from lab.model.units import CPU, GPU

NAME = "alibaba-2026"

_JOBS = ("job_name", "cpu_request", "gpu_request", "worker_num", "submit_time", "duration")
_NODES = ("node_name", "gpu_capacity_num", "cpu_num")


def recognises(file: FileHead) -> bool:
    return file.has_columns("gpu_request", "worker_num", "submit_time") or file.has_columns("gpu_capacity_num")


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    return joined([(_nodes if file.has_columns("gpu_capacity_num") else _jobs)(file, how) for file in files])


def _nodes(file: FileHead, how: Reading) -> RawTrace:
    log = Log.of(file, how, _NODES, ["gpu_model"])
    log.require(*_NODES)
    amounts = {RESOURCE + CPU: log.amounts("cpu_num", CPU), RESOURCE + GPU: log.amounts("gpu_capacity_num", GPU)}
    log.put(amounts, name=log.names("node_name"), gpu_model=log.names("gpu_model"))
    return log.nodes()


def _jobs(file: FileHead, how: Reading) -> RawTrace:
    log = Log.of(file, how, _JOBS, ["organization", "gpu_model", "job_type"])
    log.require(*_JOBS[:-1])
    is_spot = log.names("job_type").str.to_lowercase().str.starts_with("spot")
    log.put(
        {RESOURCE + CPU: log.amounts("cpu_request", CPU), RESOURCE + GPU: log.amounts("gpu_request", GPU)},
        job=log.names("job_name"),
        queue=log.names("organization"),
        gpu_models=columns.gpu_models(log.table, "gpu_model"),
        replicas=log.whole("worker_num"),
        submit=log.clock("submit_time"),
        duration=log.seconds("duration"),
        preemptible=is_spot,
        priority=(~is_spot).cast(pl.Int32),
    )
    log.skip("never-started", read("duration").is_null())
    log.skip("zero-duration", read("duration") <= 0)
    log.skip("no-resources", read("replicas") == 0)
    return log.jobs()
