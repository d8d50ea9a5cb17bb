"""Which of Kueue's objects a `--set queues.NAME...` names. `resolve` applies it, as it does a change."""

import json
from typing import Any

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import SourceTable
from lab.formats.settings import EVERY, Setting
from lab.model.kueue.plain import COHORT_PREFIX
from lab.model.kueue.table import CLUSTER_QUEUE, COHORT, LOCAL_QUEUE
from lab.model.trace import DEFAULT_QUEUE


def queue_names(objects: pl.DataFrame) -> pl.DataFrame:
    """Each `name` by which a ClusterQueue or a cohort goes, with its `kind`, and when it first appears."""
    nodes = objects.filter(pl.col("kind").is_in([CLUSTER_QUEUE, COHORT]))
    above = nodes.drop_nulls("parent").with_columns(name="parent", kind=pl.lit(COHORT))
    named = pl.concat([nodes, above]).select("trace", "at", "entry", "kind", "name")
    is_cohort = pl.col("kind") == COHORT
    prefixed = named.filter(is_cohort).with_columns(name=COHORT_PREFIX + pl.col("name"))
    every = pl.concat([named.filter(~is_cohort | (pl.col("name") != DEFAULT_QUEUE)), prefixed])
    return every.sort("at", "entry", maintain_order=True).unique(["trace", "name"], keep="first", maintain_order=True)


def taken_names(objects: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The names that Kueue's objects use. A job that names one of them does not create a plain queue."""
    objects = raw_trace.for_each_trace(objects, ids)
    pointers, name = objects.filter(kind=LOCAL_QUEUE), pl.col("name")
    local = [pointers.select("trace", name=each) for each in (name, name.str.replace("^[^/]*/", ""), "parent")]
    return pl.concat([queue_names(objects).select("trace", "name"), *local])


def with_edit(objects: SourceTable, setting: Setting, name: str, edit: dict[str, Any]) -> SourceTable | None:
    """Adds an edit of the named object, or returns None if there is none. `*` is every ClusterQueue."""
    known = queue_names(objects.frame)
    named = known.filter(kind=CLUSTER_QUEUE) if name == EVERY else known.filter(name=name)
    if not named.height:
        return None
    edits = named.drop("kind").with_columns(set=pl.lit(json.dumps(edit))).with_row_index("origin")
    return SourceTable.joined([objects, SourceTable(edits, lambda *_: setting.where)])
