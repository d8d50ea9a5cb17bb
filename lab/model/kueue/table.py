"""Objects as the rows of `Trace.objects`."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from lab.model.kueue.objects import (
    CLUSTER_QUEUE,
    COHORT,
    FLAVOR,
    LOCAL_QUEUE,
    ClusterQueue,
    Cohort,
    Flavor,
    LocalQueue,
    Objects,
)

Object = Flavor | Cohort | LocalQueue
SCHEMA = {"trace": pl.Int64, "at": pl.Int64, **dict.fromkeys(("kind", "name", "spec", "queue"), pl.String)}
FIELDS = {FLAVOR: "flavors", COHORT: "cohorts", CLUSTER_QUEUE: "cluster_queues", LOCAL_QUEUE: "local_queues"}
"""Where `Objects` has each kind."""

_TYPES = {FLAVOR: Flavor, COHORT: Cohort, CLUSTER_QUEUE: ClusterQueue, LOCAL_QUEUE: LocalQueue}


@functools.cache
def _adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TYPES[kind])


def as_text(kind: str, value: Object) -> str:
    return _adapter(kind).dump_json(value).decode()


@functools.lru_cache(maxsize=8192)
def from_text(kind: str, spec: str) -> Any:
    return _adapter(kind).validate_json(spec)


def with_rows(before: Objects, at: int, rows: Iterable[dict[str, Any]]) -> Objects:
    """Each row replaces the object of its kind and name."""
    kinds = {field: dict(getattr(before, field)) for field in FIELDS.values()}
    for row in rows:
        kinds[FIELDS[row["kind"]]][row["name"]] = from_text(row["kind"], row["spec"])
    return replace(before, at=at, **kinds)
