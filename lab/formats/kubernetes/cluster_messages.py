"""The cluster's own words on why a job is pending: the conditions of its Workload, its PodGroup and its pods."""

from collections.abc import Iterator

from lab.formats.kubernetes.inventory import Job, PodGroup
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Section
from lab.model import observations
from lab.model.observations import ClusterMessage

_MOST_OF_PODS = 3
_OF_WORKLOAD = {
    observations.PENDING: [("QuotaReserved", False)],
    observations.BACKING_OFF: [("Evicted", True), ("QuotaReserved", False)],
    observations.DEACTIVATED: [("Evicted", True), ("QuotaReserved", False)],
    observations.RESERVED: [("Admitted", False)],
    **{state: [("Evicted", True)] for state in (observations.ADMITTED, observations.STARTING, observations.RUNNING)},
}
"""By state, the conditions that tell why, each with the status at which it does."""


def messages_on(job: Job, group: PodGroup | None, state: str) -> tuple[ClusterMessage, ...]:
    found: list[ClusterMessage] = []
    if job.manifest.kind == "Workload":
        found += (one for each in _OF_WORKLOAD.get(state, ()) for one in _conditions(job.manifest, *each))
        found += _open_checks(job.manifest) if state == observations.RESERVED else ()
    is_placed = state in (observations.STARTING, observations.RUNNING)
    if group and not is_placed:  # Volcano leaves the condition true after it has placed the pods
        found += [*_conditions(group.manifest, "Unschedulable", True)][-1:]
    found += _distinct([one for pod in job.pods if not pod.times.end for one in _of_pod(pod.manifest)])[:_MOST_OF_PODS]
    if not found and state != observations.RUNNING:
        found += _conditions(job.manifest, "PodsReady", False)
        found += _conditions(job.manifest, "Suspended", True)
        found += _said(job.manifest, job.manifest.body.section("status").section("state"))
    return tuple(_distinct(found))


def _distinct(messages: list[ClusterMessage]) -> list[ClusterMessage]:
    firsts: dict[str | None, ClusterMessage] = {}
    for each in messages:
        firsts.setdefault(each.message or each.reason, each)
    return list(firsts.values())


def _conditions(manifest: Manifest, kind: str, holds: bool) -> Iterator[ClusterMessage]:
    for each in manifest.body.section("status").sections("conditions"):
        if each.text("type") == kind and (each.text("status") or "").lower() == str(holds).lower():
            yield from _said(manifest, each)


def _said(manifest: Manifest, section: Section) -> Iterator[ClusterMessage]:
    reason, message = _words(section, "reason"), _words(section, "message")
    if reason or message:
        yield ClusterMessage(f"{manifest.kind} {manifest.name}", reason, message)


def _words(section: Section, key: str) -> str | None:
    """Nothing depends on them, so they are never refused."""
    written = section.written.get(key)
    return written.strip() or None if isinstance(written, str) else None


def _open_checks(workload: Manifest) -> Iterator[ClusterMessage]:
    for check in workload.body.section("status").sections("admissionChecks"):
        if (state := _words(check, "state")) != "Ready":
            reason = f"the admission check {_words(check, 'name')} is {state or 'Pending'}"
            yield ClusterMessage(f"{workload.kind} {workload.name}", reason, _words(check, "message"))


def _of_pod(pod: Manifest) -> Iterator[ClusterMessage]:
    status = pod.body.section("status")
    yield from _conditions(pod, "PodScheduled", False)
    for key in ("initContainerStatuses", "containerStatuses") if status.text("phase") == "Pending" else ():
        for container in status.sections(key):
            yield from _said(pod, container.section("state").section("waiting"))
