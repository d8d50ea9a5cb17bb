"""When a pod ran. Its phase says whether it did; the metrics that hold times say when, more exactly than a step."""

from dataclasses import dataclass
from math import inf

from lab.formats.kubernetes.prometheus import metrics
from lab.formats.kubernetes.prometheus.subjects import Subject

_LOOKBACK = 300
"""For how many seconds Prometheus may repeat a sample that is out of date."""


@dataclass(frozen=True)
class PodTimes:
    phase: str
    start: float | None = None
    end: float | None = None
    deleted: float | None = None
    is_cut: bool = False
    """Whether `end` is only its last sample."""


def times_of(pod: Subject, has_starts: bool) -> PodTimes | None:
    """None for a pod that was over before its first sample, and does not say since when."""
    over = [(span.first, phase) for phase in ("Succeeded", "Failed") for span in pod.spans(metrics.PHASE, phase=phase)]
    deleted = min(pod.values(metrics.DELETED), default=None)
    start = _start(pod, has_starts)
    if start is None:
        return PodTimes("Failed" if over or pod.is_range else "Pending")
    if over:
        end = _end(pod, min(over)[0])
        return None if end is None else PodTimes(min(over)[1], start, max(end, start), deleted)
    completions = pod.spans(metrics.COMPLETED)
    # A container that has ended may be started again, or may be only one of several.
    if metrics.PHASE not in pod.series and completions and max(each.last for each in completions) == pod.last_seen:
        return PodTimes("Succeeded", start, max(pod.values(metrics.COMPLETED)), deleted)
    if not pod.is_range:
        return PodTimes("Running", start)
    if deleted:  # it is the end of the grace period, which a pod may not need, or may outstay
        return PodTimes("Failed", start, max(deleted, pod.last_seen - _LOOKBACK), deleted)
    return PodTimes("Succeeded", start, pod.last_seen, is_cut=True)


def _last_in(pod: Subject, *phases: str) -> float:
    return max((span.last for phase in phases for span in pod.spans(metrics.PHASE, phase=phase)), default=-inf)


def _start(pod: Subject, has_starts: bool) -> float | None:
    """That of its first container, however often it was restarted."""
    bound = next(iter(pod.values(*metrics.BOUND)), None) if has_starts else pod.created
    if started := pod.spans(metrics.CONTAINER_STARTED):
        first = min(float(each.value) for each in started)
        was_restarted = any(each.first <= started[0].first for each in pod.spans(metrics.RESTARTS))
        ran_before = any(each.first < first for each in pod.spans(metrics.PHASE, phase="Running"))
        if not (bound and (was_restarted or ran_before)):
            return first
    if bound is None or not pod.spans(metrics.PHASE):
        return bound
    # Its node may refuse it, or never get its image.
    has_run = _last_in(pod, "Running", "Unknown", "Succeeded") > -inf or pod.values(metrics.COMPLETED) or started
    return max(bound, _last_in(pod, "Pending")) if has_run else None


def _end(pod: Subject, first_over: float) -> float | None:
    """The containers of a pod that was evicted, or whose node was lost, may never have ended."""
    last_alive = _last_in(pod, "Pending", "Running", "Unknown")
    completed = max(pod.values(metrics.COMPLETED), default=None)
    if completed and completed >= last_alive - _LOOKBACK:
        return completed
    return first_over if last_alive > -inf else None
