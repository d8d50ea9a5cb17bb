"""What the status of a Workload tells of its past. Each condition has only the time of its last change."""

from dataclasses import dataclass

from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Section, timestamp, whole
from lab.model.units import SECOND

_count = whole(0, 2**31 - 1)
_BEFORE_RUNNING = ("WaitForStart", "PodsReady")
"""The reasons for which PodsReady is false until the pods first run. The second is that of old versions."""


@dataclass(frozen=True, slots=True)
class Admissions:
    last: int | None = None
    """When the admission began that it has, or finished with."""
    ready: int | None = None
    """When all the pods of that admission ran."""
    awaits_pods: bool = False
    evictions: int = 0
    earlier: int = 0
    """How long the admissions before that lasted in all, unless its pods are known not to have run in them."""
    first_eviction: int | None = None
    last_eviction: int | None = None
    """Known only while it has not been admitted again."""


def admissions_of(manifest: Manifest) -> Admissions:
    if manifest.kind != "Workload":
        return Admissions()
    status = manifest.body.section("status")
    conditions = {each.text("type"): each for each in status.sections("conditions")}
    admitted, ready, requeued = map(conditions.get, ("Admitted", "PodsReady", "Requeued"))
    causes = status.section("schedulingStats").sections("evictions")
    earlier = (status.get("accumulatedPastExecutionTimeSeconds", _count) or 0) * SECOND
    evictions = max(sum(each.get("count", _count) or 0 for each in causes), int(bool(earlier)))
    is_in_vain = causes and all(each.text("underlyingCause") == "WaitForStart" for each in causes)
    last_eviction = _since(admitted, False) if evictions else None
    # Requeued turns true at a preemption, and stays so. After other evictions it does only when a backoff is over.
    is_preempted = all(each.text("reason") == "Preempted" for each in causes)
    first_eviction = _since(requeued, True) if is_preempted else None
    return Admissions(
        last=_since(admitted, True),
        ready=_since(ready, True) if ready and ready.text("reason") != "Recovered" else None,
        awaits_pods=bool(ready and _since(ready, False) and ready.text("reason") in _BEFORE_RUNNING),
        evictions=evictions,
        earlier=0 if is_in_vain else earlier,
        first_eviction=(last_eviction if evictions == 1 else None) or first_eviction,
        last_eviction=last_eviction,
    )


def _since(condition: Section | None, holds: bool) -> int | None:
    if condition is None or ((condition.text("status") or "").lower() == "true") != holds:
        return None
    return condition.get("lastTransitionTime", timestamp)
