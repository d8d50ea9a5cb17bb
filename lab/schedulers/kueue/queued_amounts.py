"""Pods of which Kueue counts other amounts than they ask the nodes for, as it does for Spark."""

import json
from dataclasses import replace

import polars as pl

from lab.model.containers import QUEUED, containers_of
from lab.model.job_namespaces import cells_of
from lab.model.trace import Trace

EXCESS = "kueue_excess"
"""A column of jobs: how much more Kueue counts than the pod asks for, which may be negative."""


def with_queued_amounts(trace: Trace) -> Trace:
    texts = trace.jobs["containers"].drop_nulls().unique() if "containers" in trace.jobs else ()
    excess = {text: _excess(text) for text in texts if QUEUED in text}
    if not excess:
        return trace
    cells = pl.col("containers").replace_strict(excess, default=cells_of(trace.jobs, EXCESS), return_dtype=pl.String)
    return replace(trace, jobs=trace.jobs.with_columns(cells.alias(EXCESS)))


def _excess(text: str) -> str:
    first, *others = containers_of(text, {})
    counted = (pair for each in others if each.role == QUEUED for pair in each.requests.items())
    return json.dumps({name: amount - first.requests.get(name, 0) for name, amount in counted})
