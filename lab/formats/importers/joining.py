"""Joins several files of one format into one raw trace."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.model.trace import Notes

_TIMES = ("submit", "recorded_start", "recorded_end")


def joined(raw_traces: Sequence[RawTrace]) -> RawTrace:
    notes, whole = Notes(), RawTrace(raw_trace.trace_ids())
    for each in raw_traces:
        notes.add(each.notes)
    if nodes := [each.nodes for each in raw_traces if each.nodes.frame.height]:
        whole = replace(whole, nodes=SourceTable.joined(nodes))
    if queues := [each.queues for each in raw_traces if each.queues.frame.height]:
        whole = replace(whole, queues=SourceTable.joined(queues))
    if logs := [each.jobs for each in raw_traces if each.jobs.frame.height]:
        whole = replace(whole, jobs=_named_apart(logs[0] if len(logs) == 1 else _each_job_once(logs, notes)))
    passed_over = [
        one if len(logs) == 1 else replace(one, origins=None) for each in raw_traces for one in each.passed_over
    ]
    return replace(whole, notes=notes, passed_over=passed_over)


def _each_job_once(logs: Sequence[SourceTable], notes: Notes) -> SourceTable:
    """Drops duplicates. Adjacent exports both list a job that spans them, and the longer record is kept."""
    kind = logs[0].frame["submit"].dtype
    for log in logs:
        is_unlike = pl.col("submit").is_not_null() & (log.frame["submit"].dtype != kind)
        log.refuse(is_unlike, "submit", "write this as in the first file: all timestamps, or all seconds")
    unused = (pl.lit(None, kind).alias(name) for name in _TIMES)
    blank = dict(zip(_TIMES, unused, strict=True))
    jobs = SourceTable.joined(
        [
            log.with_columns(*(blank[name] for name in _TIMES if not log.frame[name].count()), file=pl.lit(number))
            for number, log in enumerate(logs)
        ]
    )
    best = pl.col("file").sort_by("duration", "file").last().over("job", "submit", "recorded_start")
    is_copy = jobs.frame.select(pl.col("job").is_not_null() & (pl.col("file") != best)).to_series()
    if is_copy.any():
        notes.add(Notes(skipped={"duplicate": jobs.frame["origin"].filter(is_copy).n_unique()}))
    return jobs.holding(jobs.frame.filter(~is_copy).drop("file"))


def _named_apart(jobs: SourceTable) -> SourceTable:
    """Makes job names unique. An unnamed job gets its number, and a repeated name becomes NAME#2."""
    number = pl.col("origin").rle_id().cast(pl.Int64)
    if not jobs.frame["job"].count():
        return jobs.with_columns(job=number)
    jobs = jobs.with_columns(pl.col("job").fill_null(number.cast(pl.String)))
    if jobs.frame["job"].n_unique() == jobs.frame["origin"].n_unique():
        return jobs
    is_new = pl.col("origin").ne_missing(pl.col("origin").shift())
    turn = jobs.frame.select("job", is_new=is_new).select(pl.col("is_new").cum_sum().over("job")).to_series()
    return jobs.with_columns(job=pl.when(turn > 1).then(pl.format("{}#{}", "job", turn)).otherwise("job"))
