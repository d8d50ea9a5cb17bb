"""Reads and writes a ClusterQueue's admission checks, and writes an AdmissionCheck."""

from typing import Any

from lab.formats import fields
from lab.formats.kubernetes.sections import Section, listing
from lab.formats.written import Entry
from lab.model.kueue.objects import ADMISSION_CHECK, AdmissionCheck, ClusterQueue


def read_checks(spec: Section) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """From the plain list of v1beta1, and from `admissionChecksStrategy`."""
    checks: dict[str, tuple[str, ...]] = dict.fromkeys(spec.get("admissionChecks", _names) or (), ())
    strategy = spec.section("admissionChecksStrategy")
    for each in strategy.sections("admissionChecks"):
        checks[each.require("name", fields.name)] = each.get("onFlavors", _names) or ()
        each.omit_unread("admission check")
    strategy.omit_unread("admissionChecksStrategy")
    return tuple(checks.items())


def _names(written: Any) -> tuple[str, ...]:
    return tuple(map(fields.name, listing(written)))


def checks_as_written(queue: ClusterQueue) -> Entry:
    """The part of the queue's spec."""
    checks = [{"name": name} | ({"onFlavors": list(own)} if own else {}) for name, own in queue.admission_checks]
    return {"admissionChecksStrategy": {"admissionChecks": checks}} if checks else {}


def check_manifest(name: str, check: AdmissionCheck) -> Entry:
    head = {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": ADMISSION_CHECK, "metadata": {"name": name}}
    status = {} if check.is_active else {"status": {"conditions": [{"type": "Active", "status": "False"}]}}
    return head | {"spec": {"controllerName": check.controller}} | status
