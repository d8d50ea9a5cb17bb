"""Devices that pods claim through a ResourceClaimTemplate. Each counts as one of a resource named after its class."""

from collections import Counter
from dataclasses import replace

from lab.formats import fields
from lab.formats.documents import Place
from lab.formats.kubernetes.inventory import Inventory, Pod
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission, Section, whole
from lab.formats.kubernetes.templates import CLAIM_TEMPLATE, template_key
from lab.model import limits
from lab.model.errors import quoted
from lab.model.units import MILLI


def add_claimed_devices(found: Inventory) -> None:
    jobs = [*found.jobs, *(each.job for each in found.workloads)]
    for job in jobs:
        for task in (task for task in job.tasks if task.pod.claims):
            task.pod = _with_devices(task.pod, job.manifest, found)
    for live in (live for live in found.pods if live.pod.claims):
        live.pod = _with_devices(live.pod, live.manifest, found)


def _with_devices(pod: Pod, owner: Manifest, found: Inventory) -> Pod:
    omissions, devices = owner.body.omissions, Counter[str]()
    for name in pod.claims:
        if template := found.templates.get(template_key(CLAIM_TEMPLATE, owner.namespace, name)):
            devices += _devices(template, omissions)
        else:
            omissions.append(Omission(f"the missing {CLAIM_TEMPLATE} {quoted(name)}", "; give it with --cluster"))
    # A Node does not list such devices: ResourceSlices do.
    for name in [name for name in devices if found.nodes and not _is_offered(name, found)]:
        omissions.append(Omission(f"claims of {quoted(name)}", "; list that resource among the nodes' allocatable"))
        del devices[name]
    first, *others = pod.containers
    first = replace(first, requests={**first.requests, **devices}, limits={**first.limits, **devices})
    return pod.with_containers([first, *others])


def _is_offered(resource: str, found: Inventory) -> bool:
    return any(resource in (node.entry.resources or ()) for node in found.nodes)


def _devices(template: Place, omissions: list[Omission]) -> Counter[str]:
    wanted, devices = Section(template, omissions).section("spec").section("devices"), Counter[str]()
    for request in wanted.sections("requests"):
        if request.written.get("firstAvailable"):
            request.omit("device request field 'firstAvailable'")
            continue
        exact = request.section("exactly") if "exactly" in request.written else request  # as v1beta1 has it
        count = exact.get("count", whole(1, limits.REPLICAS)) or 1
        devices[exact.require("deviceClassName", fields.name)] += count * MILLI
        if exact.get("capacity", fields.mapping):
            exact.omit("shared GPUs", "; a claim of part of a device's capacity takes the whole device")
        exact.omit_unread("device request", ["name"], {"allocationMode": "ExactCount"})
    wanted.omit_unread("devices", ["config"])
    return devices
