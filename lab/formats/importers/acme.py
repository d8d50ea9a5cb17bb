"""The Seren and Kalos clusters of Shanghai AI Lab's Acme (Hu et al., NSDI 2024)."""

from collections.abc import Sequence

from lab.formats.column_maps import Reading
from lab.formats.importers.helios import put_totals
from lab.formats.importers.log import GIB, Log, joined
from lab.formats.raw_trace import RawTrace
from lab.formats.sniff import FileHead
from lab.model.trace import RESOURCE
from lab.model.units import MEMORY

NAME = "acme"

_REQUIRED = ("job_id", "gpu_num", "cpu_num", "submit_time", "start_time", "end_time")
_OPTIONAL = ("user", "node_num", "type", "mem_per_pod_GB")
# Kalos counts `duration` from the submit, against its documentation.
_IMPLIED = ("state", "queue", "duration", "gpu_time", "fail_time", "stop_time", "shared_mem_per_pod")


def recognises(file: FileHead) -> bool:
    return file.has_columns(*_REQUIRED[:4]) and file.has_columns("type", "gpu_time", least=1)


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    return joined([_jobs(file, how) for file in files])


def _jobs(file: FileHead, how: Reading) -> RawTrace:
    log = Log.of(file, how, _REQUIRED, _OPTIONAL, _IMPLIED)
    put_totals(log, "type")
    log.put({RESOURCE + MEMORY: log.amounts("mem_per_pod_GB", MEMORY, GIB)})
    return log.started_jobs()
