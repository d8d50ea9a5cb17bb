"""Microsoft's Philly (Jeon et al., ATC 2019): `cluster_job_log`, the digest that simulators share, and the machines."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats import columns
from lab.formats.column_maps import Reading
from lab.formats.importers.log import GPUS, GPUS_A_NODE, Log, field, joined, listed, read, records_in, table_of
from lab.formats.raw_trace import QUEUES, RawTrace
from lab.formats.sniff import FileHead
from lab.model import limits
from lab.model.trace import RESOURCE, amount
from lab.model.units import GPU, MILLI

NAME = "philly"

_DIGEST = ("timestamp", "duration", "num_gpus")
_MACHINES = ("machineId", "number of GPUs", "single GPU mem")
_SIZES = ("vc", "node num")
_TIMES = ("submitted_time", "start_time", "end_time")


def recognises(file: FileHead) -> bool:
    return _is_job_log(file) or _is_digest(file) or _has_machines(file) or file.has_columns(*_SIZES)


def _is_job_log(file: FileHead) -> bool:
    return file.has_keys("jobid", "attempts")


def _is_digest(file: FileHead) -> bool:
    return file.has_columns(*_DIGEST) and file.has_columns("gpu_time", "cluster", least=1)


def _has_machines(file: FileHead) -> bool:
    return file.has_columns(*_MACHINES[:2]) or re.match(r"m\d+[,;\t]\d+[,;\t] *\d+GB", file.text) is not None


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    return joined([(_job_log if file.is_json and not _is_digest(file) else _table)(file, how) for file in files])


def _table(file: FileHead, how: Reading) -> RawTrace:
    if _has_machines(file):
        log = Log.of(file, how, _MACHINES[:2], _MACHINES[2:], header=_MACHINES)
        log.require(*_MACHINES[:2])
        name, gpus, memory = _MACHINES
        log.put({RESOURCE + GPU: log.amounts(gpus, GPU)}, name=log.names(name), gpu_model=log.names(memory))
        return log.nodes()
    if file.has_columns(*_SIZES) and not _is_digest(file):
        return _virtual_clusters(Log.of(file, how, _SIZES))
    log = Log.of(file, how, _DIGEST, ["cluster"], ["gpu_time"])
    log.require(*_DIGEST)
    log.put(
        {GPUS: log.whole("num_gpus") * MILLI},
        submit=log.dates("timestamp"),
        duration=log.seconds("duration"),
        queue=log.names("cluster"),
    )
    return log.jobs()


def _virtual_clusters(log: Log) -> RawTrace:
    """Reads the virtual clusters. Each owns some nodes of 8 GPUs, as in the Helios simulator."""
    log.require(*_SIZES)
    count = log.whole("node num").cast(pl.Int32)
    log.put({RESOURCE + GPU: pl.lit(GPUS_A_NODE * MILLI, pl.Int64)}, name=log.names("vc"), count=count)
    written = log.nodes()
    quotas = {f"{quota}:{GPU}": pl.col("count") * amount(GPU) for quota in ("capability", "deserved")}
    queues = written.nodes.holding(written.nodes.frame.select("origin", "name", **quotas))
    return replace(written, queues=queues.completed(QUEUES))


def _job_log(file: FileHead, how: Reading) -> RawTrace:
    """Reads the job log. A job's duration is the sum of its timed attempts, on the servers of the last one."""
    records = records_in(file.path)

    def attempts(job: object) -> list[tuple[object, ...]]:
        own = [field(job, key) for key in ("jobid", "vc", "user", "submitted_time")]
        return [
            (*own, field(each, "start_time"), field(each, "end_time"), _servers(each))
            for each in listed(field(job, "attempts")) or [{}]
        ]

    log = Log(table_of(records, attempts, ("jobid", "vc", "user", *_TIMES, "detail"), how), how)
    log.blank(_TIMES, ["None", ""])
    log.require("jobid", "submitted_time")
    submit, start, end = map(log.dates, _TIMES)
    log.put(job=log.names("jobid"), queue=log.names("vc"), user=log.names("user"), submit=submit)
    log.put(recorded_start=start, recorded_end=end)
    log.skip("never-started", read("recorded_start").is_null().all().over("origin"))
    log.put(duration=(read("recorded_end") - read("recorded_start")).dt.total_milliseconds())
    log.skip("zero-duration", read("duration").is_null().all().over("origin"))
    log.table = log.table.holding(log.table.frame.filter(read("duration").is_not_null()))
    log.put(
        duration=read("duration").sum().over("origin"), recorded_start=read("recorded_start").first().over("origin")
    )
    last = log.table.frame.filter(pl.col("origin").is_last_distinct())
    servers = last.with_columns(pl.col("detail").str.split(" ")).explode("detail")
    tasks = servers.with_columns(pods=pl.len().over("origin", "detail")).unique(
        ["origin", "detail"], maintain_order=True
    )
    log.table = log.table.holding(tasks)
    gpus = columns.whole_numbers(log.table, "detail", least=0, most=limits.GPUS_A_NODE, dtype=pl.Int64)
    task = pl.when(pl.len().over("origin") > 1).then(pl.format("{}-gpu", "detail"))
    log.put({RESOURCE + GPU: gpus * MILLI}, replicas=pl.col("pods"), task=task)
    return log.jobs()


def _servers(attempt: object) -> str:
    return " ".join(str(len(listed(field(each, "gpus")))) for each in listed(field(attempt, "detail"))) or "0"
