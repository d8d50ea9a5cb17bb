"""Writes the containers of a task that has the column `containers`."""

from collections.abc import Sequence

from lab.formats.kubernetes.writers.values import Body, quantities
from lab.model.containers import INIT, MAIN, OVERHEAD, POD, QUEUED, SIDECAR, Amounts, Container, pod_resources


def can_be_written(containers: Sequence[Container], amounts: Amounts) -> bool:
    """An edit of the amounts leaves the containers behind, and only a RuntimeClass may give a pod its overhead."""
    has_limits = all(name in each.limits for each in containers for name in each.requests if "/" in name)
    is_plain = not any(each.role in (OVERHEAD, QUEUED) for each in containers)
    return has_limits and is_plain and pod_resources(containers).requests == amounts


def container_fields(containers: Sequence[Container]) -> Body:
    """The fields of a pod's spec."""
    spec: Body = {}
    for index, each in enumerate(containers):
        amounts = {"requests": each.requests, "limits": each.limits}
        resources = {key: quantities(own) for key, own in amounts.items() if own}
        if each.role == POD:
            spec["resources"] = resources
            continue
        command = ["true"] if each.role == INIT else ["sleep", "infinity"]
        body = {"name": f"{each.role}-{index}", "image": "busybox", "command": command, "resources": resources}
        body |= {"restartPolicy": "Always"} if each.role == SIDECAR else {}
        spec.setdefault("containers" if each.role == MAIN else "initContainers", []).append(body)
    return spec
