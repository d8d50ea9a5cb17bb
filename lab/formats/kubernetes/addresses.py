"""The cells that say where a job goes: those that hold in general, and those that differ under Kueue."""

import json

from lab.formats.kubernetes.inventory import Job
from lab.formats.kubernetes.pods import priority_of
from lab.formats.kubernetes.sections import Omission
from lab.formats.raw_trace import PriorityClasses, Row


def cells_under_kueue(job: Job, row: Row, classes: PriorityClasses) -> tuple[str | None, list[Omission]]:
    """The cell of `under_kueue`, given the job's other cells."""
    if job.under_kueue is None:
        return None, []
    seen = job.sent_to(job.under_kueue)
    is_same_class = seen.priority_class == job.priority_class
    priority, omissions = (row["priority"], []) if is_same_class else priority_of(seen, classes)
    cells = {
        "queue": seen.queue or "",
        "local_queue": seen.local_queue or "",
        "priority": priority,
        "priority_class": seen.priority_class or "",
        "preemptible": True,  # only Volcano has a tag for it
        "min_replicas": seen.min_replicas or 0,
        "is_pod_by_pod": seen.is_pod_by_pod and not job.is_pod_by_pod,
    }
    differing = {name: cell for name, cell in cells.items() if (cell or None) != (row.get(name) or None)}
    return json.dumps(differing) if differing else None, omissions
