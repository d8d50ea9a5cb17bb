"""Objects as the rows of `Trace.objects`."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from lab.model import kube_scheduler
from lab.model.kueue.objects import (
    ADMISSION_CHECK,
    CLUSTER_QUEUE,
    COHORT,
    FLAVOR,
    LOCAL_QUEUE,
    AdmissionCheck,
    ClusterQueue,
    Cohort,
    Flavor,
    LocalQueue,
    Objects,
)
from lab.model.namespaces import LIMIT_RANGE, NAMESPACE, RESOURCE_QUOTA, LimitRange, Namespace, ResourceQuota

Object = Flavor | Cohort | LocalQueue | AdmissionCheck | Namespace | LimitRange | ResourceQuota | kube_scheduler.Scoring
SCHEMA = {"trace": pl.Int64, "at": pl.Int64, **dict.fromkeys(("kind", "name", "spec", "queue"), pl.String)}
FIELDS = {
    FLAVOR: "flavors",
    COHORT: "cohorts",
    CLUSTER_QUEUE: "cluster_queues",
    LOCAL_QUEUE: "local_queues",
    ADMISSION_CHECK: "admission_checks",
    NAMESPACE: "namespaces",
    LIMIT_RANGE: "limit_ranges",
    RESOURCE_QUOTA: "resource_quotas",
}
"""Where `Objects` has each kind."""

_TYPES = {
    FLAVOR: Flavor,
    COHORT: Cohort,
    CLUSTER_QUEUE: ClusterQueue,
    LOCAL_QUEUE: LocalQueue,
    ADMISSION_CHECK: AdmissionCheck,
    NAMESPACE: Namespace,
    LIMIT_RANGE: LimitRange,
    RESOURCE_QUOTA: ResourceQuota,
    kube_scheduler.KIND: kube_scheduler.Scoring,
}
KINDS = tuple(_TYPES)
KUEUE_KINDS = (FLAVOR, COHORT, CLUSTER_QUEUE, LOCAL_QUEUE, ADMISSION_CHECK)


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
    for row in (row for row in rows if row["kind"] in FIELDS):
        kinds[FIELDS[row["kind"]]][row["name"]] = from_text(row["kind"], row["spec"])
    return replace(before, at=at, **kinds)


def states_of(rows: Iterable[dict[str, Any]]) -> Iterator[Objects]:
    """One trace's objects at the start, and after each time at which some change."""
    state, steps = Objects(), itertools.groupby(itertools.chain([{"at": None}], rows), lambda row: row["at"])
    for at, step in steps:
        yield (state := with_rows(state, at or 0, (row for row in step if "spec" in row)))
