"""What Kueue decides about a job before it looks at any quota: by its namespace, its LocalQueue and the LimitRanges."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.events import Reason
from lab.model.errors import quoted
from lab.model.job_namespaces import UNKNOWN_LABELS, cells_of, namespace_of, selects
from lab.model.kueue.objects import History, Objects
from lab.model.labels import EVERYTHING
from lab.model.namespaces import labels_of
from lab.model.trace import Notes, Row, Trace
from lab.model.units import counted
from lab.replay.quota_layouts import Verdict, Verdicts

_ADMISSIBLE = Verdict(Reason.NO_REASON, "")
_TEXTS = ("local_queue", "ignored", "kueue_refusal", "missing_pods")
_MOST_WARNINGS = 5


def verdicts_on(trace: Trace, histories: Sequence[History], history_of: NDArray[np.int32]) -> Verdicts | None:
    """None if every job is admissible at all times."""
    jobs = trace.jobs
    queues = (queue for history in histories for objects in history for queue in objects.cluster_queues.values())
    if all(queue.namespace_selector == EVERYTHING for queue in queues) and not any(name in jobs for name in _TEXTS):
        return None
    said = jobs.select(
        "trace", "queue", *(name for name in ("namespace", *_TEXTS, "is_unmanaged") if name in jobs.columns)
    )
    kinds = said.unique(maintain_order=True)
    described = kinds.join(
        trace.queues.select("trace", "name", queue="number"), ["trace", "queue"], "left", maintain_order="left"
    ).select(
        "name",
        namespace_of(kinds),
        *(cells_of(kinds, name) for name in _TEXTS),
        cells_of(kinds, "is_unmanaged", pl.Boolean),
        history=pl.col("trace").replace_strict(trace.ids, pl.Series(history_of)),
    )
    rows: dict[tuple[Verdict, ...], int] = {(_ADMISSIBLE,) * max(map(len, histories)): 0}
    numbers = {}
    for job in described.unique(maintain_order=True).iter_rows(named=True):
        own = tuple(_verdict(job, objects, trace.notes) for objects in histories[job["history"]])
        numbers[tuple(job.values())] = 0 if set(own) == {_ADMISSIBLE} else rows.setdefault(own, len(rows))
    if len(rows) == 1:
        return None
    _warn_of_the_refused(list(rows), trace.notes)
    kinds = kinds.with_columns(verdicts=pl.Series([numbers[each] for each in described.iter_rows()], dtype=pl.Int32))
    found = said.join(kinds, said.columns, "left", nulls_equal=True, maintain_order="left")
    return Verdicts(list(rows), found["verdicts"])


def _verdict(job: Row, objects: Objects, notes: Notes) -> Verdict:
    if job["is_unmanaged"]:
        return Verdict(Reason.UNMANAGED, job["ignored"])
    if job["ignored"]:
        return Verdict(Reason.SUSPENDED, job["ignored"])
    if job["missing_pods"]:
        lacking = counted(int(job["missing_pods"]), "pod")
        return Verdict(Reason.SUSPENDED, f"the pod group lacks {lacking} of its pod-group-total-count")
    if job["local_queue"] and job["local_queue"] not in objects.local_queues:
        namespace, _, name = job["local_queue"].rpartition("/")
        return Verdict(
            Reason.QUEUE_MISSING, f"there is no LocalQueue {quoted(name)} in the namespace {quoted(namespace)}"
        )
    if mismatch := namespace_mismatch(objects, job["name"], job["namespace"], notes):
        return Verdict(Reason.NAMESPACE, mismatch)
    return Verdict(Reason.LIMIT_RANGE, job["kueue_refusal"]) if job["kueue_refusal"] else _ADMISSIBLE


def namespace_mismatch(objects: Objects, queue: str, namespace: str, notes: Notes) -> str | None:
    """Why the ClusterQueue refuses the namespace, if it does."""
    if queue not in objects.cluster_queues:
        return None
    if (selector := objects.cluster_queues[queue].namespace_selector) is None:
        return f"ClusterQueue {quoted(queue)} has no namespaceSelector, so it refuses every namespace"
    if (answer := selects(selector, namespace, objects.namespaces)) is None:
        notes.add(Notes([UNKNOWN_LABELS.message], caveats={UNKNOWN_LABELS.name: UNKNOWN_LABELS}))
    if answer is not False:
        return None
    labels = labels_of(namespace, objects.namespaces)
    key = next(each.key for each in selector.requirements if not each.matches(labels))
    has = f"{key}={labels[key]}" if key in labels else f"no label {key}"
    return (
        f"the namespaceSelector of ClusterQueue {quoted(queue)} is {selector}, "
        f"and the namespace {quoted(namespace)} has {has}"
    )


def _warn_of_the_refused(rows: Sequence[Sequence[Verdict]], notes: Notes) -> None:
    lasting = (row[-1] for row in rows if row[-1].reason not in (Reason.NO_REASON, Reason.UNMANAGED))
    warnings = dict.fromkeys(f"Kueue never admits some jobs: {each.words}" for each in lasting)
    notes.add(Notes(list(warnings)[:_MOST_WARNINGS]))
