"""SenseTime's Helios clusters (Hu et al., SC 2021): `cluster_log.csv`, and the daily quotas beside it."""

import json
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats import raw_trace
from lab.formats.column_maps import Reading
from lab.formats.importers.log import CORES, GPUS, GPUS_A_NODE, Log, joined, read
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.formats.sniff import FileHead, spelt_as_known
from lab.formats.table_files import read_rows
from lab.formats.tables import require_columns
from lab.model import limits
from lab.model.errors import InputError
from lab.model.trace import RESOURCE, amount
from lab.model.units import CPU, GPU, MILLI

NAME = "helios"

_REQUIRED = ("job_id", "vc", "gpu_num", "cpu_num", "submit_time", "duration")
_OPTIONAL = ("user", "node_num", "start_time", "end_time")
_IMPLIED = ("state", "queue")  # a failed job held its GPUs like any other, and `queue` is start less submit
_QUOTAS = ("capability", "deserved")
_CORES_A_NODE = 512  # not published; so many never bind


def recognises(file: FileHead) -> bool:
    return (file.has_columns(*_REQUIRED[:5], least=3) and file.has_columns("vc")) or _has_quotas(file)


def _has_quotas(file: FileHead) -> bool:
    return any({"date", "total"} <= cells and any(cell.startswith("vc") for cell in cells) for cells in file.headers)


def read_files(files: Sequence[FileHead], how: Reading) -> RawTrace:
    written = joined([_jobs(file, how) for file in files if not _has_quotas(file)])
    quotas = [file for file in files if _has_quotas(file)]
    if len(quotas) > 1:
        raise InputError(f"{quotas[1].path}: {quotas[0].path} has quotas too; import one cluster at a time")
    return _with_quotas(written, quotas[0], how) if quotas else written


def put_totals(log: Log, queue: str) -> None:
    """Reads the columns that Helios and Acme have in common."""
    log.require("job_id", "gpu_num", "cpu_num", "submit_time")
    log.put(
        {GPUS: log.whole("gpu_num") * MILLI, CORES: log.amounts("cpu_num", CPU)},
        job=log.names("job_id"),
        queue=log.names(queue),
        user=log.names("user"),
        pods=log.whole("node_num"),
        submit=log.dates("submit_time", or_seconds=True),
        recorded_start=log.dates("start_time", or_seconds=True),
        recorded_end=log.dates("end_time", or_seconds=True),
    )


def _jobs(file: FileHead, how: Reading) -> RawTrace:
    log = Log.of(file, how, _REQUIRED, _OPTIONAL, _IMPLIED)
    put_totals(log, "vc")
    log.put(duration=log.seconds("duration"))
    has_starts = "start_time" in log.present
    log.skip("never-started", read("duration").is_null() | (read("recorded_start").is_null() & has_starts))
    return log.jobs()


def _with_quotas(written: RawTrace, file: FileHead, how: Reading) -> RawTrace:
    """Adds the quotas of the days on which the jobs ran, and as many nodes as the cluster had at most then."""
    days, jobs = _by_day(file, how), written.jobs.frame
    if jobs.height and jobs["submit"].dtype == pl.Datetime:
        ends = pl.col("submit") + pl.duration(milliseconds="duration")
        first, last = jobs.select(pl.col("submit").min(), last=ends.max()).row(0)
        at = pl.col("at")
        is_due = (at >= at.filter(at <= first).max().fill_null(at.min())) & ((at <= last) | (at == at.min()))
        days = days.holding(days.frame.filter(is_due))
    else:
        days = days.with_columns((pl.col("at") - pl.col("at").min()).dt.total_milliseconds())
    is_first = pl.col("at") == pl.col("at").min()
    quotas = {f"{quota}:{GPU}": pl.col("gpus") for quota in _QUOTAS}
    queues = days.frame.filter(is_first).select("origin", "name", **quotas)
    changed = days.frame.filter(pl.col("gpus") != pl.col("gpus").shift().over("name"))
    sets = [json.dumps(dict.fromkeys(quotas, gpus) | {"fields": _QUOTAS}) for gpus in changed["gpus"]]
    changes = changed.select("origin", "at", queue="name", set=pl.Series(sets, dtype=pl.String))
    most = days.frame.select(pl.col("gpus").sum().over("at").max()).item() // MILLI
    cores = jobs.select(amount(CPU).max()).item() if jobs.height else 0
    sizes = {RESOURCE + GPU: GPUS_A_NODE * MILLI, RESOURCE + CPU: max(cores, _CORES_A_NODE * MILLI)}
    node = {"origin": days.frame["origin"][0], "name": "node", "count": -(-most // GPUS_A_NODE), **sizes}
    return replace(
        written,
        nodes=days.holding(raw_trace.frame_of([node], raw_trace.NODES)),
        queues=days.holding(queues).completed(raw_trace.QUEUES),
        changes=days.holding(changes).completed(raw_trace.CHANGES),
    )


def _by_day(file: FileHead, how: Reading) -> SourceTable:
    """A row for each day and virtual cluster."""
    raw = read_rows(file, ["date", "total"])
    raw = raw.holding(raw.frame.rename(spelt_as_known(raw.frame.columns, ["date", "total"])))
    require_columns(raw, ("date",), file.path)
    if raw.frame.is_empty():
        raise InputError(f"{file.path}: there is no day below the header; is the file cut off?")
    log = Log(raw, how)
    names = [each.name for each in raw.frame.drop("origin", "date", "total", strict=False) if each.count()]
    log.require("date", *names)
    wide = raw.frame.select("origin", *(log.whole(name, limits.GPUS) * MILLI for name in names), at=log.dates("date"))
    long = wide.unpivot(index=["origin", "at"], variable_name="name", value_name="gpus")
    return raw.holding(long.sort("at", maintain_order=True))
