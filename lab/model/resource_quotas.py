"""What a pod takes of a ResourceQuota, as Kubernetes counts it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lab.model.containers import POD, Container, pod_resources, with_defaults
from lab.model.labels import Requirement
from lab.model.units import CPU, MEMORY, PODS

_COMPUTE = (CPU, MEMORY, "ephemeral-storage")


def resource_counted_by(key: str) -> str | None:
    """The resource of a pod that a key of `hard` counts, if any. Of an extended one, only the requests count."""
    prefix, _, name = key.partition(".")
    if key in (PODS, "count/pods"):
        return PODS
    if key in _COMPUTE or key.startswith("hugepages-"):
        return key
    is_requested = prefix == "requests" and ("/" in name or name.startswith("hugepages-"))
    return name if is_requested or (prefix in ("requests", "limits") and name in _COMPUTE) else None


@dataclass(frozen=True)
class CountedPod:
    requests: Mapping[str, int]
    containers: Sequence[Container]
    priority_class: str | None

    def takes(self, key: str) -> int:
        """In the lab's units, but a pod is 1."""
        resource = resource_counted_by(key)
        if resource == PODS:
            return 1
        amounts = pod_resources(self.containers).limits if key.startswith("limits.") else self.requests
        return amounts.get(resource or "", 0)

    def leaves_unspecified(self, key: str) -> bool:
        """Each container must state the CPU or memory that a quota counts, unless the pod states its own resources."""
        resource = resource_counted_by(key)
        if resource not in (CPU, MEMORY) or any(each.role == POD for each in self.containers):
            return False
        filled = (each for each in with_defaults(self.containers, {}, {}) if each.is_real)
        return any(resource not in (each.limits if key.startswith("limits.") else each.requests) for each in filled)

    def is_within(self, scopes: Sequence[Requirement]) -> bool:
        return all(map(self._has_scope, scopes))

    def _has_scope(self, scope: Requirement) -> bool:
        if scope.key == "PriorityClass":
            return scope.matches({scope.key: self.priority_class} if self.priority_class else {})
        stated = (amounts for each in self.containers for amounts in (each.requests, each.limits))
        is_best_effort = not any(amounts.get(resource) for amounts in stated for resource in (CPU, MEMORY))
        # A pod with a deadline of its own is Terminating. The readers name such a deadline as not modelled.
        return scope.key in ("NotTerminating", "BestEffort" if is_best_effort else "NotBestEffort")
