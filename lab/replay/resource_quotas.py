"""From a trace's ResourceQuotas over time, and its pods, to the tables of `lab.kernel.resource_quotas`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.formats.raw_trace import WORKLOAD_CLASS
from lab.kernel.jit import NEVER, NONE
from lab.kernel.resource_quotas import Charge, ResourceQuotas, no_resource_quotas
from lab.model.alike import first_alike, rows_of_firsts
from lab.model.containers import containers_of
from lab.model.errors import quoted
from lab.model.kueue.plain import amounts_in
from lab.model.kueue.table import states_of
from lab.model.labels import Requirement
from lab.model.namespaces import DEFAULT_NAMESPACE, RESOURCE_QUOTA
from lab.model.resource_quotas import CountedPod, resource_counted_by
from lab.model.trace import RESOURCE, Notes, Row, Trace, passing_over
from lab.model.units import CPU, MEMORY, MILLI, PODS

CHARGES = "charges"
"""The column of the jobs that numbers the distinct lists of charges. 0 is the empty list."""
_TEXTS = ("namespace", "priority_class", "pod_priority_class", "containers", "forbidden", "manifest_kind")
_MOST_WARNINGS = 5


class Limit(NamedTuple):
    quota: str
    """Like NAMESPACE/NAME."""
    key: str
    scopes: tuple[Requirement, ...] = ()
    forbids: str | None = None
    """Why the API server refuses some pods for another reason. They count against a limit of no pods."""

    @property
    def namespace(self) -> str:
        return self.quota.partition("/")[0]

    def __str__(self) -> str:
        return "the pods that a LimitRange forbids" if self.forbids else f"{self.key} of the ResourceQuota {self.quota}"


class _Charge(NamedTuple):
    amount: int
    limit: int
    is_in_scope: bool
    is_unspecified: bool


class _Revision(NamedTuple):
    since: int
    hard: Mapping[Limit, int]


@dataclass(frozen=True)
class PackedQuotas:
    limits: Sequence[Limit] = ()
    revisions: Sequence[_Revision] = ()
    first_revisions: Sequence[int] = ()
    charges: Sequence[Sequence[_Charge]] = ()

    def tables(self, shapes: pl.DataFrame, resources: Sequence[str]) -> ResourceQuotas:
        if not self.limits:
            return no_resource_quotas()
        ends, of_shape = np.cumsum([0, *map(len, self.charges)]), shapes[CHARGES].to_numpy()
        columns = {resource: number for number, resource in enumerate(resources) if resource != PODS}
        return ResourceQuotas(
            of_shape={"first": ends[of_shape], "end": ends[of_shape + 1]},
            charges=np.array([tuple(each) for own in self.charges for each in own], Charge.dtype),
            resources=[columns.get(resource_counted_by(limit.key) or "", NONE) for limit in self.limits],
            hard=self._hard(),
            since=[each.since for each in self.revisions],
            first_revisions=self.first_revisions,
        )

    def _hard(self) -> NDArray[np.int64]:
        return np.array(
            [[each.hard.get(limit, 0 if limit.forbids else NEVER) for limit in self.limits] for each in self.revisions]
        )


def with_resource_quotas(trace: Trace) -> tuple[Trace, PackedQuotas]:
    """Gives the jobs the column CHARGES, and adds a change for each edit of the quotas, if there are any."""
    rows = trace.objects.filter(kind=RESOURCE_QUOTA).drop("queue")
    forbidden = trace.jobs["forbidden"].drop_nulls().unique().sort() if "forbidden" in trace.jobs.columns else ()
    if not (rows.height or len(forbidden)):
        return trace, PackedQuotas()
    alike = first_alike(trace.ids, rows)
    revisions: list[_Revision] = []
    firsts, edits = {}, []
    for like, own in rows_of_firsts(rows, alike).items():
        firsts[like] = len(revisions)
        revisions += _revisions(own)
        edits += [(like, revisions[index].since, index) for index in range(firsts[like] + 1, len(revisions))]
    limits = list(dict.fromkeys(limit for each in revisions for limit in each.hard))
    limits += [Limit("", PODS, forbids=why) for why in forbidden]
    if not limits:
        return trace, PackedQuotas()
    numbers, charges = _charges(trace, limits)
    first_revisions = alike["like"].replace_strict(firsts, return_dtype=pl.Int32).to_list()
    edited = replace(trace, jobs=trace.jobs.with_columns(numbers), changes=_with_edits(trace.changes, alike, edits))
    return edited, PackedQuotas(limits, revisions, first_revisions, charges)


def _revisions(rows: Sequence[Row]) -> Iterator[_Revision]:
    for number, objects in enumerate(states_of(rows)):
        hard = {
            Limit(name, key, quota.scopes): amount // MILLI if resource == PODS else amount
            for name, quota in objects.resource_quotas.items()
            for key, amount in quota.hard.items()
            if (resource := resource_counted_by(key))
        }
        yield _Revision(objects.at if number else NONE, hard)


def _with_edits(changes: pl.DataFrame, alike: pl.DataFrame, edits: Sequence[tuple[int, int, int]]) -> pl.DataFrame:
    if not edits:
        return changes
    schema: dict[str, Any] = {"like": alike.schema["like"], "at": pl.Int64, "target": changes.schema["target"]}
    own = alike.join(pl.DataFrame(edits, schema, orient="row"), "like", maintain_order="left_right")
    own = own.drop("like").with_columns(kind=pl.lit("resource_quota"))
    return pl.concat([changes, own], how="diagonal_relaxed").sort("trace", "at", maintain_order=True)


def _charges(trace: Trace, limits: Sequence[Limit]) -> tuple[pl.Series, list[tuple[_Charge, ...]]]:
    """Each task's number among the distinct lists of charges, and those lists."""
    counted = {resource_counted_by(limit.key) for limit in limits}
    if any(limit.scopes for limit in limits):
        counted |= {CPU, MEMORY}
    texts = {name: pl.col(name) if name in trace.jobs.columns else pl.lit(None, pl.String) for name in _TEXTS}
    texts["namespace"] = texts["namespace"].fill_null(DEFAULT_NAMESPACE)
    # Pods have their job's PriorityClass unless they name one. Kueue's own classes never reach them.
    of_job = pl.when(~texts["priority_class"].str.starts_with(WORKLOAD_CLASS)).then(texts["priority_class"])
    texts["pod_priority_class"] = pl.coalesce(texts["pod_priority_class"], of_job)
    pods = trace.jobs.with_columns(**texts).select(*_TEXTS, *(RESOURCE + r for r in trace.resources if r in counted))
    by_namespace: dict[str, dict[int, Limit]] = {}
    for number, limit in enumerate(limits):
        by_namespace.setdefault(limit.namespace, {})[number] = limit
    refusals = {limit.forbids: number for number, limit in enumerate(limits) if limit.forbids}
    is_bound = pl.col("namespace").is_in(list(by_namespace)) | pl.col("forbidden").is_not_null()
    distinct = pods.filter(is_bound).unique(maintain_order=True)
    lists: dict[tuple[_Charge, ...], int] = {(): 0}
    numbers = []
    for row in distinct.iter_rows(named=True):
        own = [_Charge(1, refusals[row["forbidden"]], True, False)] if row["forbidden"] else []
        own += _charges_of(row, by_namespace.get(row["namespace"], {}))
        numbers.append(lists.setdefault(tuple(own), len(lists)))
    distinct = distinct.with_columns(pl.Series(CHARGES, numbers, pl.Int32))
    found = pods.join(distinct, pods.columns, "left", nulls_equal=True, maintain_order="left")
    _note_guesses(trace, found, limits)
    unspecified = dict.fromkeys(
        limits[each.limit] for own in lists for each in own if each.is_unspecified and each.is_in_scope
    )
    trace.notes.add(Notes(list(map(_refuses_unspecified, unspecified))[:_MOST_WARNINGS]))
    return found[CHARGES].fill_null(0), list(lists)


def _charges_of(row: Mapping[str, Any], limits: Mapping[int, Limit]) -> Iterator[_Charge]:
    requests = {resource: amount or 0 for resource, amount in amounts_in(row, "resource").items()}
    containers = containers_of(row["containers"], requests)
    if not (row["containers"] or row["manifest_kind"]):  # a table does not say what a pod's limits are
        containers = [replace(each, limits=each.requests) for each in containers]
    pod = CountedPod(requests, containers, row["pod_priority_class"])
    for number, limit in limits.items():
        amount, is_unspecified = pod.takes(limit.key), pod.leaves_unspecified(limit.key)
        if amount or is_unspecified:
            yield _Charge(amount, number, pod.is_within(limit.scopes), is_unspecified)


def _refuses_unspecified(limit: Limit) -> str:
    return (
        f"some pods do not state their {limit.key}, so the ResourceQuota {quoted(limit.quota)} refuses them; "
        "state it, or add a LimitRange with defaults"
    )


def _note_guesses(trace: Trace, pods: pl.DataFrame, limits: Sequence[Limit]) -> None:
    """Names what a quota depends on and the input does not say."""

    def note(subject: str, hint: str, quotas: Iterator[Limit], is_unknown: pl.Series) -> None:
        jobs = trace.jobs.filter(pods["namespace"].is_in([each.namespace for each in quotas]) & is_unknown)
        if jobs.height:
            trace.notes.add(passing_over(subject, hint, jobs))

    note(
        "the limits of pods",
        "; a ResourceQuota counts them, and the lab takes them to equal the requests",
        (each for each in limits if each.key.startswith("limits.")),
        pods["containers"].is_null() & pods["manifest_kind"].is_null(),
    )
    note(
        "the PriorityClass of pods",
        "; a ResourceQuota depends on it, and some jobs have a priority but name none, so they count as having none",
        (each for each in limits if any(scope.key == "PriorityClass" for scope in each.scopes)),
        pods["pod_priority_class"].is_null() & pods["manifest_kind"].is_null() & (trace.jobs["priority"] != 0),
    )
