"""Tells a snapshot that refers to objects that it lacks, with the command that gets them."""

from collections.abc import Collection, Iterable

import polars as pl

from lab.model.errors import quoted
from lab.model.job_namespaces import namespace_of
from lab.model.kueue.objects import CLUSTER_QUEUE, COHORT, FLAVOR, Objects
from lab.model.kueue.table import with_rows
from lab.model.labels import EVERYTHING
from lab.model.namespaces import DEFAULT_NAMESPACE, NAMESPACE
from lab.model.observations import OBSERVED
from lab.model.trace import Trace

_MOST_NAMES = 5
_IMPLICIT = " (if the cluster has no such object either, nothing is missing)"


def lacking(kind: str, names: Collection[str], hint: str = "") -> list[str]:
    if not names:
        return []
    listed = ", ".join(map(quoted, sorted(names)[:_MOST_NAMES])) + (", ..." if len(names) > _MOST_NAMES else "")
    resource = kind.lower() + ("es" if kind.endswith("s") else "s")
    # Cohorts in --cluster replace all queues, so they must come with the ClusterQueues.
    fetched = f"{resource},clusterqueues" if kind == COHORT else resource
    command = f"`kubectl get {fetched} -o json > {resource}.json`"
    return [f"the dump lacks the {kind} {listed}; run {command}, and add --cluster {resource}.json{hint}"]


def warn_of_lacking_objects(trace: Trace, given: pl.DataFrame) -> None:
    """`given` has the objects as they were written, without the cohorts that are only named."""
    if OBSERVED not in trace.jobs.columns or trace.notes.is_captured:
        return
    jobs = trace.jobs.filter(pl.col(OBSERVED).is_not_null())
    rows = trace.objects.filter(pl.col("kind").is_in([CLUSTER_QUEUE, COHORT, FLAVOR, NAMESPACE]))
    objects = with_rows(Objects(), 0, rows.iter_rows(named=True))
    members = [*objects.cluster_queues.values(), *objects.cohorts.values()]
    namespaces = set(jobs.select(namespace_of(jobs)).to_series().unique())
    if all(queue.namespace_selector == EVERYTHING for queue in objects.cluster_queues.values()):
        namespaces.discard(DEFAULT_NAMESPACE)
    flavors = (flavor for each in members for group in each.groups for flavor in group)
    cohorts = set(given.filter(kind=COHORT)["name"]) if given.height else set()
    trace.notes.warnings += [
        *lacking(COHORT, _without((each.parent for each in members), cohorts), _IMPLICIT),
        *lacking(NAMESPACE, _without(namespaces, objects.namespaces)),
        *lacking(FLAVOR, _without(flavors, objects.flavors)),
    ]


def _without(names: Iterable[str | None], given: Collection[str]) -> set[str]:
    return {name for name in names if name and name not in given}
