"""Which jobs Kueue manages. Any other takes nodes and no quota, unless it is suspended: then nothing ever starts it."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from lab.formats import fields
from lab.formats.kubernetes.sections import Section, boolean, listing
from lab.formats.kubernetes.selectors import read_selector
from lab.model.errors import quoted
from lab.model.job_namespaces import UNKNOWN_LABELS, cells_of, namespaces_at_submit, selects
from lab.model.job_queues import moved_to_queue
from lab.model.kueue.objects import CLUSTER_QUEUE, LOCAL_QUEUE
from lab.model.kueue.table import from_text
from lab.model.labels import Requirement, Selector
from lab.model.namespaces import NAME_LABEL, NAMESPACE, Namespace, labels_of
from lab.model.trace import Notes, Row, Trace
from lab.model.units import counted

MANAGEMENT_KEYS = UNLABELLED, SELECTOR, INTEGRATIONS = (
    "manageJobsWithoutQueueName",
    "managedJobsNamespaceSelector",
    "integrations",
)
FRAMEWORK_KEYS = ("frameworks", "externalFrameworks")
UNMANAGED_QUEUE = "(unmanaged)"
"""Where results list the jobs that run without Kueue."""

_SYSTEM = ("kube-system", "kueue-system")
_OUTSIDE_THE_SYSTEM = Selector((Requirement(NAME_LABEL, "NotIn", _SYSTEM),))
_OF_PODS = ("pod", "deployment", "statefulset", "leaderworkerset.x-k8s.io/leaderworkerset")
"""Kueue holds their pods back one by one, and only in the namespaces that it manages."""


@dataclass(frozen=True)
class Management:
    manages_unlabelled: bool = False
    namespaces: Selector = _OUTSIDE_THE_SYSTEM
    frameworks: tuple[str, ...] = ()
    """Empty stands for all."""

    def as_written(self) -> dict[str, Any]:
        """Only what is not the default."""
        written: dict[str, Any] = {UNLABELLED: True} if self.manages_unlabelled else {}
        written |= {SELECTOR: self.namespaces.as_written()} if self.namespaces != _OUTSIDE_THE_SYSTEM else {}
        return written | ({INTEGRATIONS: {"frameworks": list(self.frameworks)}} if self.frameworks else {})

    def knows(self, kind: str | None) -> bool:
        """A Workload needs no integration. Volcano's kinds have none, and stand for jobs that Kueue knows."""
        if not self.frameworks or kind is None or kind.endswith("/workload") or "volcano" in kind:
            return True
        return kind in self.frameworks or (kind == "pod" and any(each in _OF_PODS for each in self.frameworks))


def read_management(body: Section, base: Management) -> Management:
    """What the configuration leaves out stays as in the base."""
    usual = Management()
    if UNLABELLED in body.written:
        base = replace(base, manages_unlabelled=bool(body.get(UNLABELLED, boolean)))
    if SELECTOR in body.written:
        base = replace(base, namespaces=read_selector(body, SELECTOR) or usual.namespaces)
        if base.namespaces.matches(labels_of(_SYSTEM[0], {})):
            problem = f"Kueue refuses a selector that matches {_SYSTEM[0]}; add the expression {_OUTSIDE_THE_SYSTEM}"
            raise body.place.at(SELECTOR).error(problem)
    if INTEGRATIONS in body.written:
        section = body.section(INTEGRATIONS)
        own, external = (section.get(key, _names) or () for key in FRAMEWORK_KEYS)
        frameworks = (*(own or ["batch/job"]), *map(_external_kind, external))
        base = replace(base, frameworks=frameworks if section.written else ())
    return base


def _names(written: Any) -> tuple[str, ...]:
    return tuple(map(fields.name, listing(written)))


def _external_kind(name: str) -> str:
    """From KIND.VERSION.GROUP."""
    kind, _, rest = name.lower().partition(".")
    return f"{rest.partition('.')[2]}/{kind}"


def with_unmanaged_jobs(trace: Trace, management: Management) -> Trace:
    """Adds the column `ignored`, which says why Kueue leaves a job alone, and `is_unmanaged` if it then runs."""
    jobs, of_kueue = trace.jobs, trace.objects.filter(pl.col("kind").is_in([CLUSTER_QUEUE, LOCAL_QUEUE]))["trace"]
    if not len(of_kueue) or not ("namespace" in jobs or "manifest_kind" in jobs):
        return trace
    said = jobs.select(
        *(cells_of(jobs, name) for name in ("namespace", "manifest_kind")),
        cells_of(jobs, "suspended", pl.Boolean).fill_null(False),
        cells_of(jobs, "is_labelled", pl.Boolean).fill_null(True),
        has_local_queue=cells_of(jobs, "local_queue").is_not_null(),
        spec=pl.lit(None, pl.String)
        if management.namespaces == _OUTSIDE_THE_SYSTEM
        else namespaces_at_submit(jobs, trace.objects),
        has_namespaces=pl.col("trace").is_in(trace.objects.filter(kind=NAMESPACE)["trace"].implode()),
        has_kueue=pl.col("trace").is_in(of_kueue.implode()),
    )
    kinds = said.filter("has_kueue").unique(maintain_order=True)
    rows = [_standing(job, management, trace.notes) for job in kinds.iter_rows(named=True)]
    if not any(why for why, _ in rows):
        return trace
    standings = kinds.hstack(pl.DataFrame(rows, {"ignored": pl.String, "is_unmanaged": pl.Boolean}, orient="row"))
    found = said.join(standings, said.columns, "left", nulls_equal=True, maintain_order="left")
    return _without_quota(
        replace(trace, jobs=jobs.with_columns(found["ignored"], found["is_unmanaged"].fill_null(False)))
    )


def _standing(job: Row, management: Management, notes: Notes) -> tuple[str | None, bool]:
    """Why Kueue leaves the job alone, and whether it then runs."""
    kind, namespace, runs = job["manifest_kind"], job["namespace"], not job["suspended"]
    if not management.knows(kind):
        return f"{INTEGRATIONS}.frameworks lacks {quoted(kind)}", runs
    if namespace and not _is_selected(job, management.namespaces, notes):
        # Its webhook still suspends a job that names a queue, except in the system's namespaces, which it never sees.
        is_held = job["is_labelled"] and kind not in _OF_PODS and namespace not in _SYSTEM
        why = f"the {SELECTOR} {management.namespaces} does not match the namespace {quoted(namespace)}"
        return why, runs and not is_held
    if job["is_labelled"] or job["has_local_queue"]:
        return None, False
    why = f"no label names a queue, and the namespace {quoted(namespace)} has no LocalQueue 'default'"
    return (f"{UNLABELLED} is set, {why}", False) if management.manages_unlabelled else (why, runs)


def _is_selected(job: Row, selector: Selector, notes: Notes) -> bool:
    namespace = from_text(NAMESPACE, job["spec"]) if job["spec"] else Namespace()
    answer = selects(selector, job["namespace"], {job["namespace"]: namespace} if job["has_namespaces"] else {})
    if answer is None:
        notes.add(Notes([UNKNOWN_LABELS.message], caveats={UNKNOWN_LABELS.name: UNKNOWN_LABELS}))
    return answer is not False


def _without_quota(trace: Trace) -> Trace:
    """Kubernetes creates all the pods of an unmanaged job, so it cannot start smaller."""
    unmanaged = trace.jobs.filter("is_unmanaged")
    if not unmanaged.height:
        return trace
    count, example = counted(unmanaged["ordinal"].n_unique(), "job"), unmanaged.row(0, named=True)
    warning = (
        f"Kueue does not manage {count}, such as {quoted(example['job'])}, so no quota applies: {example['ignored']}"
    )
    trace.notes.add(Notes([warning]))
    whole = {"min_replicas": "job_replicas", "task_min_replicas": "replicas"}
    jobs = trace.jobs.with_columns(
        *(pl.when("is_unmanaged").then(full).otherwise(least).alias(least) for least, full in whole.items()),
        *(pl.when(~pl.col("is_unmanaged")).then(name) for name in ["local_queue"] if name in trace.jobs),
    )
    return moved_to_queue(replace(trace, jobs=jobs), jobs["is_unmanaged"], UNMANAGED_QUEUE, is_missing=True)
