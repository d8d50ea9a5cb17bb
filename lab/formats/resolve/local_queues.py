"""Follows the LocalQueues that jobs name to their ClusterQueues."""

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.model.caveats import Caveat
from lab.model.errors import quoted
from lab.model.kueue.table import LOCAL_QUEUE
from lab.model.trace import Notes

_MOST_NAMES = 5


def through_local_queues(jobs: SourceTable, written: RawTrace, notes: Notes) -> SourceTable:
    """A manifest names a LocalQueue of its namespace. Any other job names a queue, or failing that a LocalQueue."""
    pointers = written.objects.frame.filter(kind=LOCAL_QUEUE)
    if not pointers.height:
        return jobs.holding(jobs.frame.drop("local_queue", strict=False))
    jobs = jobs.completed({"local_queue": pl.String})
    pointers = raw_trace.for_each_trace(pointers, written.ids).select("trace", key="name", target="parent").unique()
    named = ["trace", "queue", "local_queue"]
    used = jobs.frame.group_by(named).agg(pl.col("origin").min()).sort("trace", "origin")
    declared = raw_trace.for_each_trace(written.queues.frame, written.ids).select("trace", queue="name")
    loose = used.filter(pl.col("local_queue").is_null()).join(
        declared, ["trace", "queue"], "anti", maintain_order="left"
    )
    exact = used.join(pointers, left_on=["trace", "local_queue"], right_on=["trace", "key"], coalesce=False)
    found = pl.concat(each.select(*named, "key", "target") for each in (exact, _by_name(jobs.holding(loose), pointers)))
    unknown = used.drop_nulls("local_queue").join(found, named, "anti", maintain_order="left")
    notes.warnings += [
        f"there is no LocalQueue {quoted(name)}; its jobs go to the queue that has its name or that admitted them"
        for name in unknown["local_queue"].unique(maintain_order=True).head(_MOST_NAMES)
    ]
    for name in unknown.join(declared, ["trace", "queue"], "semi", maintain_order="left")["local_queue"].head(1):
        message = f"there is no LocalQueue {quoted(name)}, so Kueue would admit none of its jobs, and here they run"
        notes.add_caveat(Caveat("missing-localqueue", "LocalQueues that are missing", message))
    followed = jobs.frame.select(named).join(found, named, "left", nulls_equal=True, maintain_order="left")
    return jobs.with_columns(queue=followed["target"].fill_null(followed["queue"]), local_queue=followed["key"])


def _by_name(loose: SourceTable, pointers: pl.DataFrame) -> pl.DataFrame:
    """NAMESPACE/NAME, or the name alone: in the namespace `default`, or else in the only one that has it."""
    key = pl.col("key")
    spellings = pl.concat(pointers.with_columns(queue=name) for name in (key, key.str.replace("^[^/]*/", "")))
    found = loose.frame.join(spellings, ["trace", "queue"], maintain_order="left").sort("trace", "origin", "key")
    is_usual = key.str.starts_with("default/")
    found = found.filter(is_usual | ~is_usual.any().over("trace", "queue"))
    loose.holding(found).refuse(
        pl.len().over("trace", "queue") > 1,
        "queue",
        lambda row: f"several namespaces have a LocalQueue {quoted(row['queue'])}; write one like {quoted(row['key'])}",
    )
    return found
