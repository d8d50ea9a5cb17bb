"""2023: pods that share GPUs, and their nodes (Weng et al., ATC 2023)."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats import columns
from lab.formats.column_maps import Reading
from lab.formats.importers.log import MIB, Log, joined
from lab.formats.raw_trace import RawTrace
from lab.formats.sniff import FileHead
from lab.model.trace import RESOURCE
from lab.model.units import CPU, GPU, MEMORY, MILLI, SECOND

NAME = "alibaba-2023"
PACKING = "alibaba-2023-packing"
"""The same files, with their times set aside."""

_PODS = ("name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli")
_TIMES = ("creation_time", "scheduled_time", "deletion_time")
_NODES = ("sn", "cpu_milli", "memory_mib", "gpu")
_PACKED = "a packing run: the pods arrive one a second, never end, and by default run under `greedy`"


def recognises(file: FileHead) -> bool:
    return file.has_columns(*_PODS, least=4) or file.has_columns(*_NODES)


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    written = joined([(_nodes if file.has_columns("sn") else _pods)(file, how) for file in files])
    return replace(written, policy="greedy") if _PACKED in written.notes.warnings else written


def _put_cpu_and_memory(log: Log) -> None:
    cpu, memory = log.amounts("cpu_milli", CPU, 1 / MILLI), log.amounts("memory_mib", MEMORY, MIB)
    log.put({RESOURCE + CPU: cpu, RESOURCE + MEMORY: memory})


def _nodes(file: FileHead, how: Reading) -> RawTrace:
    log = Log.of(file, how, _NODES, ["model"])
    log.require(*_NODES)
    _put_cpu_and_memory(log)
    log.put({RESOURCE + GPU: log.amounts("gpu", GPU)}, name=log.names("sn"), gpu_model=log.names("model"))
    return log.nodes()


def _pods(file: FileHead, how: Reading) -> RawTrace:
    is_timed = how.format != PACKING and file.has_columns(*_TIMES, least=1)
    required, unused = ((*_PODS, *_TIMES), ()) if is_timed else (_PODS, _TIMES)
    log = Log.of(file, how, required, ["gpu_spec", "qos"], ["pod_phase", *unused])
    log.require(*_PODS)
    _put_cpu_and_memory(log)
    devices, share = log.whole("num_gpu"), log.whole("gpu_milli", MILLI)
    models = columns.gpu_models(log.table, "gpu_spec").str.split("|").list.unique(maintain_order=True).list.join("|")
    log.put(
        {RESOURCE + GPU: share.zip_with(devices == 1, devices * MILLI)},
        job=log.names("name"),
        queue=log.names("qos"),
        gpu_models=models,
    )
    if not is_timed:
        log.put(submit=pl.int_range(pl.len()) * SECOND, duration=pl.lit(None, pl.Int64))
        log.notes.warnings.append(_PACKED)
        return log.jobs(with_empty=True)
    log.require("creation_time")
    submit, start, end = map(log.clock, _TIMES)
    log.put(submit=submit, recorded_start=start, recorded_end=end)
    return log.started_jobs()
